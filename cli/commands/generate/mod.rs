//! `mazeway generate`.

mod traps;

use std::error::Error;
use std::io::Write;
use std::path::{Path, PathBuf};

use clap::{ValueEnum, ValueHint};
use mazeway::proto::SolveRequest;
use mazeway::{Cell, JudgeBounds, Maze, Move, MoveSet, Puzzle, Solver};

use crate::exit::CommandError;
use crate::flow::catch_interrupt;
use crate::input;
use crate::output::{Screen, counted};
use mazeway::generators::{Draft, Random};

/// Make seeded mazes, or a folder of test cases with their answers
#[derive(Debug, clap::Args)]
#[command(after_help = "\
Examples:
  mazeway generate impact --out cases       cases within the judge's bounds, smallest first
  mazeway generate falling --seed 7         one board, on standard output
  mazeway generate impact --size 1000 --seed 1 | mazeway solve")]
pub struct Flags {
    kind: Kind,
    /// The same seed gives the same mazes
    #[arg(long, default_value_t = 0, value_name = "N")]
    seed: u64,
    /// How many mazes [default: 1; with --out, 200 and then a contest's fixed cases]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..))]
    count: Option<u32>,
    /// The size, as N or ROWSxCOLUMNS; for test cases, the largest [default: the kind's usual]
    #[arg(long, value_name = "N", value_parser = parse_size)]
    size: Option<(u32, u32)>,
    /// The percentage of cells that are walls [default: the kind's usual]
    #[arg(long, value_name = "PERCENT", value_parser = parse_percent)]
    walls: Option<u32>,
    /// How many guards, for that kind [default: 5]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(..=65_536))]
    guards: Option<u32>,
    /// Write mazes and their answers into this folder, instead of mazes to standard output
    #[arg(long, value_name = "DIR", value_hint = ValueHint::DirPath)]
    out: Option<PathBuf>,
    /// With --out, write full-size mazes from corner to corner, as the benchmarks use
    #[arg(long, requires = "out")]
    benchmark: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, ValueEnum)]
enum Kind {
    /// Baekjoon 22255: costs, and moves that cycle (100x100, 10% walls)
    Impact,
    /// Baekjoon 16954: walls that fall (8x8, 15% walls)
    Falling,
    /// Impact rules in winding lanes (100x100)
    Lanes,
    /// Four moves and costs 1 to 300 (100x100)
    FourWay,
    /// Four moves in one winding corridor (100x100)
    Corridors,
    /// Four groups of walls that wrap four ways (25x120, 20% walls each)
    Blizzard,
    /// Costs 1 to 9, waiting allowed, and guards that pace to and fro (256x256, 5 guards)
    Guards,
}

fn parse_percent(text: &str) -> Result<u32, &'static str> {
    let number = text.strip_suffix('%').unwrap_or(text).parse().ok();
    number.filter(|&number| number <= 100).ok_or("expected a whole number from 0 to 100")
}

fn parse_size(text: &str) -> Result<(u32, u32), String> {
    const MOST_CELLS: u64 = 1 << 26;
    let (rows, columns) = text.split_once(['x', 'X', '×']).unwrap_or((text, text));
    let size = rows.parse::<u32>().ok().zip(columns.parse::<u32>().ok());
    size.filter(|&(rows, columns)| {
        (2..=MOST_CELLS).contains(&(u64::from(rows) * u64::from(columns)))
    })
    .ok_or_else(|| format!("expected N or ROWSxCOLUMNS, of 2 to {MOST_CELLS} cells"))
}

/// Mazes drawn in search of one with a wanted trait, before any will do.
const TRIES: usize = 5000;

pub fn run(flags: &Flags, screen: &mut Screen) -> Result<(), CommandError> {
    if flags.walls.is_some()
        && matches!(flags.kind, Kind::Lanes | Kind::FourWay | Kind::Corridors | Kind::Guards)
    {
        return Err(CommandError::about("--walls", "this kind of maze has no random walls"));
    }
    if flags.guards.is_some() && flags.kind != Kind::Guards {
        return Err(CommandError::about("--guards", "this kind of maze has no guards"));
    }
    let random = &mut Random(flags.seed);
    let failed = |error| CommandError::about("cannot generate a maze", error);
    let Some(folder) = &flags.out else {
        let count = flags.count.unwrap_or(1);
        for _ in 0..count {
            // A text file holds one maze, so several go out as lines of JSON.
            let text = file_text(&full_size(flags, random), count > 1).map_err(failed)?;
            screen.out().write_all(text.as_bytes())?;
            screen.flush_if_full()?;
        }
        return Ok(());
    };

    let (count, size) = (flags.count.unwrap_or(200), size(flags));
    let is_for_judge = !flags.benchmark && matches!(flags.kind, Kind::Impact | Kind::Falling);
    let bounds =
        if flags.kind == Kind::Falling { JudgeBounds::FALLING } else { JudgeBounds::IMPACT };
    if is_for_judge && let Err(error) = bounds.check_size(size.0, size.1) {
        let problem = format_args!("{error}; add --benchmark for other sizes");
        return Err(CommandError::about("--size", problem));
    }
    std::fs::create_dir_all(folder)
        .map_err(|error| CommandError::about(folder.display(), error))?;
    let traps = match flags.kind {
        _ if !is_for_judge || flags.count.is_some() => Vec::new(),
        Kind::Falling => traps::falling(),
        _ => traps::impact(size),
    };
    let (total, mut no_route, interrupt) = (count + traps.len() as u32, 0, catch_interrupt());
    for number in 0..total {
        if interrupt.is_cancelled() {
            screen.summary(&format!("interrupted after {}", counted(number.into(), "maze")))?;
            return Err(CommandError::Interrupted);
        }
        let draft = if number >= count {
            Ok(traps[(number - count) as usize].clone())
        } else if is_for_judge {
            test_case(flags, number, count, random)
        } else {
            Ok(full_size(flags, random))
        };
        let Pair { text, ending, answer, has_route } =
            draft.and_then(|draft| Pair::of(&draft)).map_err(failed)?;
        no_route += u64::from(!has_route);
        let name = folder.join(format!("{:0width$}", number + 1, width = count.to_string().len()));
        write_new(&name.with_extension(ending), &text)?;
        write_new(&name.with_extension("out"), &format!("{answer}\n"))?;
        screen.progress(number.into(), number.into(), || move || Some(total.into()));
    }
    screen.summary(&format!(
        "wrote {} to {}, {no_route} with no route",
        counted(total.into(), "maze"),
        folder.display()
    ))
}

fn size(flags: &Flags) -> (u32, u32) {
    flags.size.unwrap_or(match flags.kind {
        Kind::Falling => (JudgeBounds::FALLING.max_side, JudgeBounds::FALLING.max_side),
        Kind::Blizzard => (25, 120),
        Kind::Guards => (256, 256),
        _ => (JudgeBounds::IMPACT.max_side, JudgeBounds::IMPACT.max_side),
    })
}

fn full_size(flags: &Flags, random: &mut Random) -> Draft {
    match flags.kind {
        Kind::Impact => Draft::impact(
            size(flags),
            None,
            JudgeBounds::IMPACT.max_cost,
            flags.walls.unwrap_or(10),
            random,
        ),
        Kind::Falling => Draft::falling(size(flags), flags.walls.unwrap_or(15), random),
        Kind::Lanes => Draft::lanes(size(flags), random),
        Kind::FourWay => Draft::four_way(size(flags), random),
        Kind::Corridors => Draft::corridors(size(flags)),
        Kind::Blizzard => Draft::blizzard(size(flags), flags.walls.unwrap_or(20), random),
        Kind::Guards => Draft::guards(size(flags), flags.guards.unwrap_or(5), random),
    }
}

/// Case `number` of `count`. The cases grow, and take turns at the traits that catch mistakes.
fn test_case(
    flags: &Flags,
    number: u32,
    count: u32,
    random: &mut Random,
) -> Result<Draft, Box<dyn Error>> {
    // In thousandths. Most cases are small, since those are the ones that a person can follow.
    let progress = if count == 1 { 1000 } else { u64::from(number) * 1000 / u64::from(count - 1) };
    let mut candidate = || {
        if flags.kind == Kind::Falling {
            return Draft::falling(
                size(flags),
                flags.walls.unwrap_or(10 + (progress / 30) as u32),
                random,
            );
        }
        let grown = |most: u32| {
            most.min(
                2 + (progress / 100 + u64::from(most) * progress.pow(5) / 1000_u64.pow(5)) as u32,
            )
        };
        let (rows, columns) = (grown(size(flags).0), grown(size(flags).1));
        let start = random.below(rows * columns);
        let goal = (start + 1 + random.below(rows * columns - 1)) % (rows * columns);
        let ends = [start, goal].map(|index| Cell::new(index / columns, index % columns));
        let walls = flags.walls.unwrap_or_else(|| 10 * random.below(5));
        Draft::impact(
            (rows, columns),
            Some(ends),
            if rows.max(columns) <= 8 { 9 } else { JudgeBounds::IMPACT.max_cost },
            walls,
            random,
        )
    };
    let mut draft = candidate();
    for _ in 0..(TRIES * 64 / (draft.rows * draft.columns) as usize).min(TRIES) {
        let maze = draft.maze()?;
        let has_route = Solver::new().solve(&maze)?.cost().is_some();
        let is_wanted = match number % 5 {
            4 => !has_route,
            2 if flags.kind == Kind::Falling => {
                has_route && Solver::new().solve(&without_waiting(&maze)?)?.cost().is_none()
            }
            _ => has_route,
        };
        if is_wanted {
            break;
        }
        draft = candidate();
    }
    Ok(draft)
}

fn without_waiting(maze: &Maze) -> Result<Maze, mazeway::MazeError> {
    let moves: MoveSet = maze.moves_at(0).iter().filter(|&step| step != Move::Stay).collect();
    let builder =
        Maze::builder(maze.rows(), maze.columns()).start(maze.start()).goal(maze.goals()[0]);
    let builder = builder.move_cycle([moves]).turn_order(maze.turn_order());
    maze.moving_walls().fold(builder, mazeway::MazeBuilder::moving_walls).build()
}

fn file_text(draft: &Draft, must_be_json: bool) -> Result<String, Box<dyn Error>> {
    let request = match draft.text() {
        Some(text) if !must_be_json => return Ok(text),
        Some(text) => SolveRequest::from_text(text),
        None => SolveRequest::from_maze(&draft.maze()?),
    };
    Ok(input::to_json(&request)? + "\n")
}

/// A maze's file and its answer.
struct Pair {
    text: String,
    ending: &'static str,
    answer: String,
    has_route: bool,
}

impl Pair {
    fn of(draft: &Draft) -> Result<Self, Box<dyn Error>> {
        let text = file_text(draft, false)?;
        let (maze, format, ending) = if draft.text().is_some() {
            let puzzle: Puzzle = text.parse()?;
            (puzzle.maze().clone(), Some(puzzle.format()), "in")
        } else {
            (draft.maze()?, None, "json")
        };
        let outcome = Solver::new().solve(&maze)?;
        let answer = mazeway::judge_answer(format, outcome.cost());
        Ok(Self { text, ending, answer, has_route: outcome.cost().is_some() })
    }
}

/// Never replaces a file with something else: it may be a test that somebody wrote.
fn write_new(path: &Path, text: &str) -> Result<(), CommandError> {
    let written = match std::fs::File::create_new(path) {
        Ok(mut file) => file.write_all(text.as_bytes()),
        Err(_) if std::fs::read(path).is_ok_and(|there| there == text.as_bytes()) => Ok(()),
        Err(error) if error.kind() == std::io::ErrorKind::AlreadyExists => {
            return Err(CommandError::about(
                path.display(),
                "a different file is already there; choose another folder",
            ));
        }
        Err(error) => Err(error),
    };
    written.map_err(|error| CommandError::about(path.display(), error))
}
