//! `mazeway field`.

use std::path::PathBuf;

use clap::ValueEnum;
use mazeway::proto::FieldDirection;

use crate::connect::ServerFlags;
use crate::exit::CommandError;
use crate::flow::RequestOptions;
use crate::input::{Level, Loader, MazeFlags, Needs, parse_amount};
use crate::output::picture::Scene;
use crate::output::{Costs, OutFile, Screen, counted, field};

/// Give every cell's least cost, from the start or to the goals
#[derive(Debug, clap::Args)]
#[command(after_help = "\
Examples:
  mazeway field level.txt --max-cost 6                   a unit's range
  mazeway field level.txt --to-goals --moves             a flow field
  mazeway field arena.map --start 10,12 -o costs.json
  mazeway field costs.npy --start 0,0 -o field.npy       a NumPy array
  mazeway field arena.map --start 10,12 -o arena.svg     a heat map")]
pub struct Flags {
    /// A file that holds one maze, or - for standard input
    maze: PathBuf,
    /// Give the cost from each cell to the nearest goal, instead of from the start
    #[arg(long)]
    to_goals: bool,
    /// Leave out the cells that cost more, in the file's own unit
    #[arg(long, value_name = "N", value_parser = parse_amount)]
    max_cost: Option<f64>,
    /// With --to-goals, also give the first move of a cheapest route from each cell
    #[arg(long, requires = "to_goals")]
    moves: bool,
    /// The format [default: table, or what -o names]
    #[arg(long, value_enum)]
    output: Option<Output>,
    /// Write a heat map to FILE.svg, JSON to FILE.json, or an array to FILE.npy; - is standard output
    #[arg(short, long, value_name = "FILE")]
    out: Option<PathBuf>,
    #[command(flatten)]
    input: MazeFlags,
    #[command(flatten)]
    server: ServerFlags,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, ValueEnum)]
enum Output {
    /// For people
    Table,
    /// One object
    Json,
    /// A NumPy array of the whole grid, in the file's own unit
    Npy,
    /// A heat map
    Svg,
}

pub async fn run(flags: Flags, screen: &mut Screen) -> Result<(), CommandError> {
    let (direction, needs) = match flags.to_goals {
        true => (FieldDirection::ToGoals, Needs::Goal),
        false => (FieldDirection::FromStart, Needs::Start),
    };
    let default = if flags.out.is_some() { Output::Svg } else { Output::Table };
    let formats = [("svg", Output::Svg), ("json", Output::Json), ("npy", Output::Npy)];
    let (out, output) = OutFile::new(flags.out, &formats, flags.output)?;
    let output = output.unwrap_or(default);
    if output == Output::Npy && (flags.moves || out.is_terminal()) {
        let problem = match flags.moves {
            true => "an array holds only costs; leave out --moves, or write JSON",
            false => "an array is not text; give -o FILE.npy, or redirect the output",
        };
        return Err(CommandError::Message(problem.to_owned()));
    }
    let client = flags.server.connect()?;
    let loader = Loader::new(flags.input, &client)?.needing(needs);
    let (about, request) = loader.read_one(&flags.maze)?;
    let (origin, unit) = (&about.origin, about.unit());
    let options =
        RequestOptions { time_limit: flags.server.time_limit, ..RequestOptions::default() };
    let id = request.id.clone();
    let size = about.reading().map(|reading| (reading.rows, reading.columns));
    let needs_level = output == Output::Svg || (output == Output::Npy && size.is_none());
    let to_parse = needs_level.then(|| request.clone());
    let mut request = options.apply(request).field(direction);
    request.max_cost = flags.max_cost.map(|cost| unit.most_within(cost));
    request.include_moves = flags.moves;
    let response = client
        .solve_field(request)
        .await
        .map_err(|error| CommandError::from_call(origin, error))?;
    screen.say_how_read(&about)?;

    let level = to_parse.map(|request| Level::of_field(request, direction)).transpose();
    let level = level.map_err(|error| CommandError::about(origin, error))?;
    if output == Output::Npy {
        let parsed =
            level.map(|Level { maze, .. }| (maze.rows() as usize, maze.columns() as usize));
        let size = size.or(parsed).unwrap_or_default();
        return out.write_with(screen, |out| field::npy(out, size, &response, unit));
    }
    if let Some(level) = level {
        let scene = Scene::of_field(level, Costs::new(response), direction, unit);
        return out.write(screen, scene.to_svg(&id, &flags.maze).as_bytes());
    }
    if output == Output::Json {
        let mut json = Vec::new();
        field::json(&mut json, &about, &id, direction, &response, flags.moves)?;
        return out.write(screen, &json);
    }
    field::table(screen, &response, unit)?;
    let costs = || response.costs.iter().filter(|&&cost| cost >= 0);
    let cells = counted(costs().count() as u64, "cell");
    let way = if flags.to_goals { "to a goal" } else { "from the start" };
    screen.summary(&match costs().max() {
        Some(&dearest) => {
            format!(
                "{cells} with a route {way}; the dearest costs {}{}",
                unit.show(dearest as u64),
                unit.suffix
            )
        }
        None => format!("no cell has a route {way}"),
    })
}
