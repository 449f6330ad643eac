//! `mazeway check`.

use std::io::Write;
use std::path::{Path, PathBuf};

use clap::ValueEnum;
use console::style;
use mazeway::Move;
use mazeway::proto::{self, Verdict};
use serde::Serialize;

use crate::advice::{self, Hint};
use crate::connect::ServerFlags;
use crate::exit::{CommandError, Exit};
use crate::flow::RequestOptions;
use crate::input::moves::{self, TypedMove};
use crate::input::{self, Loader, MazeFlags};
use crate::output::{Screen, json, printable};
use crate::unit::Number;

/// Judge a route: is it legal, and is it the cheapest?
#[derive(Debug, clap::Args)]
#[command(
    after_help = "\
Examples:
  mazeway check level.json --moves down,right,stay,up-right
  mazeway check level.json --moves D R S UR
  mazeway check level.json --moves D R --hint",
    override_usage = "mazeway check [OPTIONS] <MAZE> --moves [MOVE]..."
)]
pub struct Flags {
    /// A file that holds one maze, or - for standard input
    maze: Option<PathBuf>,
    /// The moves, by name or initials, between spaces or commas; R:1 is by the walker's action 1
    #[arg(long, num_args = 0.., value_name = "MOVE", required_unless_present_any = ["moves_file", "hint"])]
    moves: Option<Vec<String>>,
    /// Read the moves from a file instead
    #[arg(long, value_name = "FILE", conflicts_with = "moves")]
    moves_file: Option<PathBuf>,
    /// After moves that are legal but incomplete, give the next best move and the cost left
    #[arg(long)]
    hint: bool,
    /// How to print the verdict
    #[arg(long, value_enum, default_value = "table")]
    output: Output,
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
}

#[derive(Serialize)]
struct VerdictObject<'a> {
    verdict: &'static str,
    cost: Option<u64>,
    best_cost: Option<u64>,
    failed_move: Option<u32>,
    explanation: &'a str,
    hint: Option<HintObject>,
    scale: Number,
}

/// Both are null where the level can no longer be won.
#[derive(Serialize)]
struct HintObject {
    next_move: Option<&'static str>,
    cost_left: Option<u64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    next_action: Option<u32>,
}

impl From<&Hint> for HintObject {
    fn from(hint: &Hint) -> Self {
        match *hint {
            Hint::Next { step, action, cost_left } => Self {
                next_action: action,
                next_move: Some(proto::Move::from(step).as_str_name()),
                cost_left: Some(cost_left),
            },
            Hint::Lost => Self { next_move: None, cost_left: None, next_action: None },
        }
    }
}

pub async fn run(mut flags: Flags, screen: &mut Screen) -> Result<(), CommandError> {
    let file = maze_file(&mut flags)?;
    let typed = typed_moves(&flags)?;
    let client = flags.server.connect()?;
    let (about, request) = Loader::new(flags.input, &client)?.read_one(&file)?;
    let (origin, unit) = (&about.origin, about.unit());
    let options =
        RequestOptions { time_limit: flags.server.time_limit, ..RequestOptions::default() };
    let request = options.apply(request);
    let check = async |request| {
        client.check_route(request).await.map_err(|error| CommandError::from_call(origin, error))
    };
    let maze = moves::maze_to_consult(&request, &typed);
    if maze.is_some() {
        // A short request can be a huge maze, so it is built here only once the server has taken it.
        check(request.clone().checking([])).await?;
    }
    let actions = moves::actions(maze, &typed)?;
    let moves: Vec<Move> = typed.iter().map(|step| step.0).collect();
    let for_hint = flags.hint.then(|| request.clone());
    let mut request = request.checking(moves.iter().copied());
    request.actions.clone_from(&actions);
    let response = check(request).await?;
    screen.say_how_read(&about)?;

    let (verdict, explanation) = (response.verdict(), unit.restate(&response.explanation));
    if verdict != Verdict::Optimal {
        screen.raise(Exit::Wrong);
    }
    let mut hint = None;
    if let Some(request) = for_hint.filter(|_| verdict == Verdict::Incomplete) {
        hint = Some(advice::hint(&client, request, &moves, &actions).await);
    }
    // The verdict stands even if the hint fails.
    let found = hint.as_ref().and_then(|hint| hint.as_ref().ok());
    if flags.output == Output::Json {
        let (cost, best_cost, failed_move) =
            (response.cost, response.best_cost, response.failed_move);
        let line = VerdictObject {
            verdict: verdict.as_str_name(),
            cost,
            best_cost,
            failed_move,
            explanation: &explanation,
            hint: found.map(HintObject::from),
            scale: Number(unit.scale),
        };
        json::write_line(screen.out(), &line)?;
    } else {
        let word = style(verdict.as_str_name().trim_start_matches("VERDICT_").to_lowercase());
        let word = if verdict == Verdict::Optimal { word.green() } else { word.red() };
        writeln!(screen.out(), "{word}: {}", printable(&explanation))?;
        if let Some(hint) = found {
            writeln!(screen.out(), "{}: {}", style("hint").cyan(), hint.in_words(unit))?;
        }
    }
    hint.transpose().map(drop).map_err(|error| CommandError::from_call(origin, error))
}

/// `--moves` takes every word after it, so a file that was named last is among them.
fn maze_file(flags: &mut Flags) -> Result<PathBuf, CommandError> {
    let is_file = |word: &mut String| {
        Path::new(word).is_file() || moves::words(word).any(|word| moves::parse_word(word).is_err())
    };
    let last = || Some(flags.moves.as_mut()?.pop_if(is_file)?.into());
    let missing =
        || CommandError::Message("name the maze's file, or - for standard input".to_owned());
    flags.maze.take().or_else(last).ok_or_else(missing)
}

fn typed_moves(flags: &Flags) -> Result<Vec<TypedMove>, CommandError> {
    moves::parse(&match &flags.moves_file {
        Some(path) => {
            input::read_text(path).map_err(|error| CommandError::about(path.display(), error))?
        }
        None => flags.moves.as_deref().unwrap_or_default().join(" "),
    })
}
