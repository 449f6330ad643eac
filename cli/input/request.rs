//! From what a file holds to its request, with the flags applied.

use mazeway::proto::solve_request::Input;
use mazeway::proto::{self, Reason, SolveRequest};
use mazeway::{Puzzle, TextErrorKind, TextFormat};

use super::entry::unreadable;
use super::flags::FileFormat;
use super::{Entry, Format, Loader, Needs, Origin, moving_ai, rules};

impl Loader {
    pub(super) fn entry_of_text(&self, origin: Origin, text: String, is_map: bool) -> Entry {
        let bytes = text.len();
        let (format, maze) = match self.rules() {
            rules if is_map => {
                let straight_weight = moving_ai::straight_weight(rules);
                (Format::MovingAiMap { straight_weight }, moving_ai::parse(&text, rules))
            }
            Some(rules) => (Format::DrawingWithRules, rules::with_drawing(rules, &text)),
            None => {
                let request = Ok(SolveRequest::from_text(text));
                return Entry { bytes, ..self.entry_of_request(origin, request) };
            }
        };
        let request = maze.and_then(|mut maze| {
            self.replace_ends(&mut maze);
            if is_map {
                self.require_ends(&maze)?;
                self.choose_land_or_water(&mut maze)?;
            }
            Ok(maze.into())
        });
        Entry { format: Some(format), source: Some(text), bytes, ..Entry::new(origin, request) }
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
        let moves_an_end = self.start.is_some() || !self.goals.is_empty();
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

    pub(super) fn replace_ends(&self, maze: &mut proto::Maze) {
        if let Some(start) = self.start {
            maze.start = Some(start.into());
        }
        if !self.goals.is_empty() {
            maze.goals = self.goals.iter().map(|&goal| goal.into()).collect();
        }
    }

    /// The flags that must still be given. The server would name a missing field, but not its flag.
    fn missing_ends(&self, has_start: bool, has_goal: bool) -> Option<&'static str> {
        match (
            has_start || self.start.is_some() || self.needs == Needs::Goal,
            has_goal || !self.goals.is_empty() || self.needs == Needs::Start,
        ) {
            (true, true) => None,
            (false, true) => Some("--start ROW,COLUMN"),
            (true, false) => Some("--goal ROW,COLUMN"),
            (false, false) => Some("--start ROW,COLUMN and --goal ROW,COLUMN"),
        }
    }

    fn require_ends(&self, map: &proto::Maze) -> Result<(), proto::Error> {
        let has_start = map.start.is_some() || map.tiles.iter().any(proto::Tile::start);
        let has_goal = !map.goals.is_empty() || map.tiles.iter().any(proto::Tile::goal);
        let Some(flags) = self.missing_ends(has_start, has_goal) else { return Ok(()) };
        let problem = format!(
            "a Moving AI map marks no start and no goal: give {flags}, or solve its scenario"
        );
        Err(proto::Error::new(Reason::BadMaze, problem))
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
