//! From what a file holds to its request, with the flags applied.

use std::sync::Arc;

use mazeway::proto::solve_request::Input;
use mazeway::proto::{self, Reason, SolveRequest};
use mazeway::{Puzzle, TextErrorKind, TextFormat};

use super::entry::unreadable;
use super::flags::{FileFormat, MOVE_FLAGS, POINT_FLAGS};
use super::prices::{self, Moves};
use super::{Entry, Format, Loader, Needs, Origin, Reading, moving_ai, rules};
use crate::output::quoted;

/// `--wall` means in a drawing what it does in a table: the other digits are plain floor.
fn with_digits_as_walls(rows: Vec<String>, walls: &[String]) -> Result<Vec<String>, proto::Error> {
    if walls.is_empty() {
        return Ok(rows);
    }
    if let Some(wall) = walls.iter().find(|wall| !matches!(wall.as_bytes(), [b'0'..=b'9'])) {
        let problem = format_args!("--wall: a drawing takes one digit, not {}", quoted(wall));
        return Err(unreadable(problem));
    }
    let walls = walls.concat();
    let redrawn = |symbol: char| match symbol {
        _ if walls.contains(symbol) => '#',
        '0'..='9' => '.',
        _ => symbol,
    };
    Ok(rows.iter().map(|row| row.chars().map(redrawn).collect()).collect())
}

impl Loader {
    pub(super) fn entry_of_text(&self, origin: Origin, text: String, is_map: bool) -> Entry {
        let bytes = text.len();
        let read = match self.rules() {
            _ if is_map => self.moving_ai_map(&text),
            None if self.grid.given().next().is_none() => {
                let request = Ok(SolveRequest::from_text(text));
                return Entry { bytes, ..self.entry_of_request(origin, request) };
            }
            _ => self.drawing_under_flags(&text),
        };
        let format = read.as_ref().ok().map(|(format, _)| format.clone());
        let request = read.map(|(_, maze)| maze.into());
        Entry { format, source: Some(text), bytes, ..Entry::new(origin, request) }
    }

    fn moving_ai_map(&self, text: &str) -> Result<(Format, proto::Maze), proto::Error> {
        self.grid.refuse_others(moving_ai::NAME, &[MOVE_FLAGS, POINT_FLAGS])?;
        let moves = self.moves(Moves::Diagonal);
        let (mut maze, unit) = moving_ai::parse(text, self.rules(), moves)?;
        let reading =
            Reading::of_drawing(moving_ai::NAME, &maze, moves.in_words(self.rules()), unit);
        self.place_ends(&mut maze, &reading)?;
        self.require_ends(&maze, moving_ai::NAME, "solve its scenario")?;
        self.choose_land_or_water(&mut maze)?;
        Ok((Format::Map(Arc::new(reading)), maze))
    }

    /// With `--rules`, or with a flag that only a drawing could take.
    fn drawing_under_flags(&self, text: &str) -> Result<(Format, proto::Maze), proto::Error> {
        let is_puzzle = matches!(self.format, Some(FileFormat::Impact | FileFormat::Falling));
        if is_puzzle || (self.rules.is_none() && Puzzle::parse_as(text, TextFormat::Impact).is_ok())
        {
            self.grid.refuse_others("a contest's puzzle", &[])?;
        }
        let (format, mut maze) = match self.rules() {
            Some(rules) => {
                let maze = rules::with_drawing(rules, text)?;
                self.grid.refuse_others("a drawing with --rules", &[MOVE_FLAGS])?;
                (Format::DrawingWithRules, maze)
            }
            None => {
                let rows = Puzzle::drawing(text)?;
                self.grid.refuse_others("a drawing", &[MOVE_FLAGS, &["--wall"]])?;
                let (format, maze) = self.drawing(with_digits_as_walls(rows, &self.grid.walls)?)?;
                (Format::Text(format), maze)
            }
        };
        self.replace_ends(&mut maze);
        let Some(moves) = self.grid.moves() else { return Ok((format, maze)) };
        let unit = prices::weigh_drawing(&mut maze, moves)?;
        let reading = Reading::of_drawing("a drawing", &maze, moves.in_words(self.rules()), unit);
        Ok((Format::Map(Arc::new(reading)), maze))
    }

    pub(super) fn entry_of_json(
        &self,
        origin: Origin,
        request: Result<SolveRequest, proto::Error>,
    ) -> Entry {
        if self.rules.is_some() && request.as_ref().is_ok_and(|request| request.input.is_some()) {
            let problem = "this request has a maze of its own, which --rules cannot change; leave \
                           --rules out, and put the rules in the request";
            return Entry::unreadable(origin, problem);
        }
        let request = self.grid.refuse_others("a JSON request", &[]).and(request);
        self.entry_of_request(origin, request)
    }

    fn entry_of_request(
        &self,
        origin: Origin,
        mut request: Result<SolveRequest, proto::Error>,
    ) -> Entry {
        let (mut format, mut source) = (None, None);
        if let Ok(SolveRequest { input: Some(input), .. }) = &mut request {
            if let Input::Text(text) = input {
                match self.text_as_data(text) {
                    Ok(Some((found, maze))) => {
                        (format, source) = (Some(Format::Text(found)), Some(std::mem::take(text)));
                        *input = Input::Maze(maze);
                    }
                    Ok(None) => {}
                    Err(error) => return Entry::new(origin, Err(error)),
                }
            }
            if let Input::Maze(maze) = input {
                self.replace_ends(maze);
            }
        }
        Entry { format, source, ..Entry::new(origin, request) }
    }

    /// The maze of `text`, where the flags ask for what text cannot say. `None` leaves it to the server.
    fn text_as_data(&self, text: &str) -> Result<Option<(TextFormat, proto::Maze)>, proto::Error> {
        let moves_an_end =
            self.start.is_some() || !self.goals.is_empty() || self.needs == Needs::Matrix;
        let may_lack_an_end = moves_an_end || self.needs != Needs::StartAndGoal;
        let puzzle = match self.format {
            Some(FileFormat::Impact) => Puzzle::parse_as(text, TextFormat::Impact)?,
            Some(FileFormat::Falling) => Puzzle::parse_as(text, TextFormat::Falling)?,
            Some(FileFormat::Drawing) => return self.drawing(Puzzle::drawing(text)?).map(Some),
            _ if !may_lack_an_end && !self.is_strict => return Ok(None),
            _ => match text.parse::<Puzzle>() {
                Ok(board) if board.format() == TextFormat::Falling && moves_an_end => {
                    return self.drawing(Puzzle::drawing(text)?).map(Some);
                }
                Ok(puzzle) => puzzle,
                Err(_) if !may_lack_an_end => return Ok(None),
                Err(error) => {
                    // Numbers alone are no drawing unless --format says so.
                    let rows = Puzzle::drawing(text)
                        .ok()
                        .filter(|_| error.kind() == TextErrorKind::Malformed);
                    let has_symbols =
                        |rows: &Vec<String>| rows.iter().any(|row| row.parse::<f64>().is_err());
                    return self.drawing(rows.filter(has_symbols).ok_or(error)?).map(Some);
                }
            },
        };
        if self.is_strict
            && let Err(error) = puzzle.check_judge_bounds()
        {
            return Err(proto::Error::new(Reason::BadMaze, error.to_string()));
        }
        if puzzle.format() == TextFormat::Drawn && moves_an_end {
            return self.drawing(Puzzle::drawing(text)?).map(Some);
        }
        Ok(moves_an_end.then(|| (puzzle.format(), puzzle.maze().into())))
    }

    fn drawing(&self, rows: Vec<String>) -> Result<(TextFormat, proto::Maze), proto::Error> {
        let has = |symbol| rows.iter().any(|row| row.contains(symbol));
        if let Some(flags) = self.missing_ends(has('S'), has('G')) {
            let is_board = rows.iter().all(|row| row.trim_matches(['.', '#']).is_empty());
            let or_else =
                if is_board { "; to make its walls fall, give --format falling" } else { "" };
            let problem =
                format_args!("as a drawing, whose walls stand still, this needs {flags}{or_else}");
            return Err(unreadable(problem));
        }
        let mut maze = proto::Maze::default();
        maze.drawing = rows;
        Ok((TextFormat::Drawn, maze))
    }

    /// A trip keeps to the water if it begins there, and so does a field to goals that lie there.
    fn choose_land_or_water(&self, map: &mut proto::Maze) -> Result<(), proto::Error> {
        let ends = if self.needs == Needs::Goal { &map.goals[..] } else { map.start.as_slice() };
        match ends.iter().filter(|end| moving_ai::is_water(map, end)).count() {
            0 => {}
            on_water if on_water == ends.len() => moving_ai::keep_to_water(map),
            _ => {
                return Err(unreadable(
                    "some goals are on water and some on land; ask for a field to each kind",
                ));
            }
        }
        Ok(())
    }
}
