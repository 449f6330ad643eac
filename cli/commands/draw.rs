//! `mazeway draw`.

use std::path::PathBuf;

use crate::advice;
use crate::connect::ServerFlags;
use crate::exit::CommandError;
use crate::flow::RequestOptions;
use crate::input::{Loader, MazeFlags};
use crate::output::picture::Scene;
use crate::output::{OutFile, Screen};

/// Draw a maze and its best route as an animated SVG, or why it has none
#[derive(Debug, clap::Args)]
#[command(after_help = "\
Examples:
  mazeway draw level.json -o level.svg
  mazeway draw costs.csv --start 0,0 --goal 9,9 -o route.svg
  mazeway draw level.txt --rules game.json -o level.svg
  mazeway draw city.map --start 10,12 --goal 900,850 -o city.svg")]
pub struct Flags {
    /// A file that holds one maze, or - for standard input
    maze: PathBuf,
    /// The SVG file to write [default: standard output]
    #[arg(short, long, value_name = "FILE.svg")]
    out: Option<PathBuf>,
    /// Draw a route with the fewest changes of direction, even where that takes long
    #[arg(long)]
    fewest_turns: bool,
    #[command(flatten)]
    input: MazeFlags,
    #[command(flatten)]
    server: ServerFlags,
}

pub async fn run(flags: Flags, screen: &mut Screen) -> Result<(), CommandError> {
    let (out, _) = OutFile::new(flags.out, &[("svg", ())], None)?;
    let client = flags.server.connect()?;
    let (about, request) = Loader::new(flags.input, &client)?.read_one(&flags.maze)?;
    let origin = &about.origin;
    let options = RequestOptions {
        wants_route: true,
        wants_fewest_turns: flags.fewest_turns,
        time_limit: flags.server.time_limit,
        ..RequestOptions::default()
    };
    let (id, request) = (request.id.clone(), options.apply(request));
    let mut response = client
        .solve(request.clone())
        .await
        .map_err(|error| CommandError::from_call(origin, error))?;
    advice::straighten(&client, &request, &mut response).await;
    let scene = Scene::of_trip(&client, request, &response, about.unit())
        .await
        .map_err(|error| CommandError::about(origin, error))?;
    screen.say_how_read(&about)?;
    out.write(screen, scene.to_svg(&id, &flags.maze).as_bytes())
}
