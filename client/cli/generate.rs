//! `mazeway generate`.

use std::error::Error;
use std::io::Write;
use std::path::Path;

use mazeway::proto::SolveRequest;
use mazeway::{Cell, Maze, Move, MoveSet, Puzzle, Solver};

use super::args::{Generate, Kind};
use super::generators::{Draft, Random};
use super::screen::{Screen, counted};
use super::{Stop, input};

/// Mazes drawn in search of one with a wanted trait, before any will do.
const TRIES: usize = 5000;

pub fn run(args: &Generate, screen: &mut Screen) -> Result<(), Stop> {
    if args.walls.is_some() && matches!(args.kind, Kind::Lanes | Kind::FourWay | Kind::Corridors) {
        return Err(Stop::about("--walls", "this kind of maze has no random walls"));
    }
    let random = &mut Random(args.seed);
    let failed = |error| Stop::about("cannot generate a maze", error);
    let Some(folder) = &args.out else {
        let count = args.count.unwrap_or(1);
        for _ in 0..count {
            // A text file holds one maze, so several go out as lines of JSON.
            let text = file_text(&full_size(args, random), count > 1).map_err(failed)?;
            screen.out().write_all(text.as_bytes())?;
            screen.flush_if_full()?;
        }
        return Ok(());
    };

    let (count, size) = (args.count.unwrap_or(200), size(args));
    let is_for_judge = !args.benchmark && matches!(args.kind, Kind::Impact | Kind::Falling);
    let is_in_bounds =
        if args.kind == Kind::Falling { size == (8, 8) } else { size.0.max(size.1) <= 100 };
    if is_for_judge && !is_in_bounds {
        let problem = "the judge's impact mazes are at most 100×100, and its boards 8×8; add --benchmark for other sizes";
        return Err(Stop::about("--size", problem));
    }
    std::fs::create_dir_all(folder).map_err(|error| Stop::about(folder.display(), error))?;
    let mut no_route = 0;
    for number in 0..count {
        let draft = if is_for_judge {
            test_case(args, number, count, random)
        } else {
            Ok(full_size(args, random))
        };
        let Pair { text, ending, answer, has_route } =
            draft.and_then(|draft| Pair::of(&draft)).map_err(failed)?;
        no_route += u64::from(!has_route);
        let name = folder.join(format!("{:0width$}", number + 1, width = count.to_string().len()));
        write_new(&name.with_extension(ending), &text)?;
        write_new(&name.with_extension("out"), &format!("{answer}\n"))?;
        screen.progress(number.into(), number.into(), || move || Some(count.into()));
    }
    screen.summary(&format!(
        "wrote {} to {}, {no_route} with no route",
        counted(count.into(), "maze"),
        folder.display()
    ))
}

fn size(args: &Generate) -> (u32, u32) {
    args.size.unwrap_or(match args.kind {
        Kind::Falling => (8, 8),
        Kind::Blizzard => (25, 120),
        _ => (100, 100),
    })
}

fn full_size(args: &Generate, random: &mut Random) -> Draft {
    match args.kind {
        Kind::Impact => Draft::impact(size(args), None, 300, args.walls.unwrap_or(10), random),
        Kind::Falling => Draft::falling(size(args), args.walls.unwrap_or(15), random),
        Kind::Lanes => Draft::lanes(size(args), random),
        Kind::FourWay => Draft::four_way(size(args), random),
        Kind::Corridors => Draft::corridors(size(args)),
        Kind::Blizzard => Draft::blizzard(size(args), args.walls.unwrap_or(20), random),
    }
}

/// Case `number` of `count`. The cases grow, and take turns at the traits that catch mistakes.
fn test_case(
    args: &Generate,
    number: u32,
    count: u32,
    random: &mut Random,
) -> Result<Draft, Box<dyn Error>> {
    // In thousandths. Most cases are small, since those are the ones that a person can follow.
    let progress = if count == 1 { 1000 } else { u64::from(number) * 1000 / u64::from(count - 1) };
    let mut candidate = || {
        if args.kind == Kind::Falling {
            return Draft::falling(
                (8, 8),
                args.walls.unwrap_or(10 + (progress / 30) as u32),
                random,
            );
        }
        let grown = |most: u32| {
            most.min(
                2 + (progress / 100 + u64::from(most) * progress.pow(5) / 1000_u64.pow(5)) as u32,
            )
        };
        let (rows, columns) = (grown(size(args).0), grown(size(args).1));
        let start = random.below(rows * columns);
        let goal = (start + 1 + random.below(rows * columns - 1)) % (rows * columns);
        let ends = [start, goal].map(|index| Cell::new(index / columns, index % columns));
        let walls = args.walls.unwrap_or_else(|| 10 * random.below(5));
        Draft::impact(
            (rows, columns),
            Some(ends),
            if rows.max(columns) <= 8 { 9 } else { 300 },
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
            2 if args.kind == Kind::Falling => {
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
        if let Some(text) = draft.text() {
            let puzzle: Puzzle = text.parse()?;
            let outcome = Solver::new().solve(puzzle.maze())?;
            let (answer, has_route) = (puzzle.judge_answer(&outcome), outcome.cost().is_some());
            return Ok(Self { text, ending: "in", answer, has_route });
        }
        let cost = Solver::new().solve(&draft.maze()?)?.cost();
        let answer = cost.map_or("-1".to_owned(), |cost| cost.to_string());
        Ok(Self {
            text: file_text(draft, true)?,
            ending: "json",
            answer,
            has_route: cost.is_some(),
        })
    }
}

/// Never replaces a file with something else: it may be a test that somebody wrote.
fn write_new(path: &Path, text: &str) -> Result<(), Stop> {
    let written = match std::fs::File::create_new(path) {
        Ok(mut file) => file.write_all(text.as_bytes()),
        Err(_) if std::fs::read(path).is_ok_and(|there| there == text.as_bytes()) => Ok(()),
        Err(error) if error.kind() == std::io::ErrorKind::AlreadyExists => {
            return Err(Stop::about(
                path.display(),
                "a different file is already there; choose another folder",
            ));
        }
        Err(error) => Err(error),
    };
    written.map_err(|error| Stop::about(path.display(), error))
}
