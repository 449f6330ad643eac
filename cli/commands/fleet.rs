//! `mazeway fleet`.

use std::path::PathBuf;
use std::time::Duration;

use clap::ValueEnum;

use crate::connect::ServerFlags;
use crate::exit::CommandError;
use crate::flow::wait_for_call;
use crate::input::{FleetFlags, Level};
use crate::output::picture::Scene;
use crate::output::{OutFile, Screen, counted, fleet};

/// Plan routes for many agents at once, so that none collide
#[derive(Debug, clap::Args)]
#[command(after_help = "\
Examples:
  mazeway fleet warehouse.scen --agents 300                   the first 300 rows of a scenario
  mazeway fleet warehouse.scen --agents 300 -o fleet.svg      an animation
  mazeway fleet floor.csv --trips trips.csv                   a line such as 0,0,4,9 for each agent
  mazeway fleet floor.txt --agent 0,0:4,9 --agent 4,9:0,0 --routes
  mazeway fleet request.json --improve-for 10s -o plan.json")]
pub struct Flags {
    /// A scenario, a fleet's request in JSON, or a map for --trips or --agent; - is standard input
    file: PathBuf,
    /// How long to improve the first plan and its bound; 0 gives the same plan every time [default: 1s]
    #[arg(long, value_name = "TIME", value_parser = humantime::parse_duration)]
    improve_for: Option<Duration>,
    /// Decides among choices that look equally good [default: 0]
    #[arg(long, value_name = "N")]
    seed: Option<u64>,
    /// In the table, also give each agent's moves
    #[arg(long)]
    routes: bool,
    /// The format [default: table, or what -o names]
    #[arg(long, value_enum)]
    output: Option<Output>,
    /// Write an animation to FILE.svg, JSON to FILE.json, or ticks to FILE.txt; - is standard output
    #[arg(short, long, value_name = "FILE")]
    out: Option<PathBuf>,
    #[command(flatten)]
    input: FleetFlags,
    #[command(flatten)]
    server: ServerFlags,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, ValueEnum)]
enum Output {
    /// For people
    Table,
    /// One object
    Json,
    /// An animation
    Svg,
    /// A line for each tick with every agent's x and y, as mapf-visualizer reads it
    MapfVisualizer,
}

pub async fn run(flags: Flags, screen: &mut Screen) -> Result<(), CommandError> {
    let default = if flags.out.is_some() { Output::Svg } else { Output::Table };
    let formats = [("svg", Output::Svg), ("json", Output::Json), ("txt", Output::MapfVisualizer)];
    let (out, output) = OutFile::new(flags.out, &formats, flags.output)?;
    let client = flags.server.connect()?;
    let (about, mut request) = flags.input.read(&flags.file, &client)?;
    let on_wire = |time: Duration| time.min(Duration::from_secs(u32::MAX.into())).try_into().ok();
    request.improve_for = flags.improve_for.and_then(on_wire).or(request.improve_for);
    request.time_limit = flags.server.time_limit.and_then(on_wire).or(request.time_limit);
    request.seed = flags.seed.unwrap_or(request.seed);

    let improve_for = request.improve_for.and_then(|time| time.try_into().ok());
    let doing = format!(
        "planning {}, and improving the plan for up to {}",
        counted(request.agents.len() as u64, "agent"),
        humantime::format_duration(improve_for.unwrap_or(mazeway::Fleet::DEFAULT_IMPROVEMENT))
    );
    let response =
        wait_for_call(client.solve_fleet(request.clone()), &doing, &about.origin, screen).await?;
    screen.say_how_read(&about)?;
    let (unit, mut content) = (about.unit(), Vec::new());
    let in_words = fleet::in_words(request.agents.len(), &response, unit);
    match output.unwrap_or(default) {
        Output::Table => {
            fleet::table(screen.out(), request.agents.len(), &response, unit, flags.routes)?;
            return screen.summary(&in_words);
        }
        Output::Json => fleet::json(&mut content, &about, &response)?,
        Output::MapfVisualizer => fleet::ticks(&mut content, &response)?,
        Output::Svg => {
            let level = Level::of_map(request.maze.unwrap_or_default())
                .map_err(|error| CommandError::about(&about.origin, error))?;
            let scene = Scene::of_fleet(level, &request.agents, &response, unit);
            content = scene.to_svg("", &flags.file).into_bytes();
        }
    }
    screen.summary(&in_words)?;
    out.write(screen, &content)
}
