//! The start and the goals, as the flags give them.

use mazeway::proto::{self, Reason};

use super::grid::Point;
use super::{Loader, Needs, Reading};
use crate::unit::decimal;

impl Loader {
    /// By `--start` and `--goal`.
    pub(super) fn replace_ends(&self, maze: &mut proto::Maze) {
        if let Some(start) = self.start {
            maze.start = Some(start.into());
        }
        if !self.goals.is_empty() {
            maze.goals = self.goals.iter().map(|&goal| goal.into()).collect();
        }
    }

    /// By those, and by `--from` and `--to`.
    pub(super) fn place_ends(
        &self,
        maze: &mut proto::Maze,
        reading: &Reading,
    ) -> Result<(), proto::Error> {
        if !self.grid.to.is_empty() {
            maze.goals.clear();
        }
        self.replace_ends(maze);
        if let Some(point) = self.grid.from {
            maze.start = Some(cell_at("--from", point, reading)?);
        }
        for &point in &self.grid.to {
            maze.goals.push(cell_at("--to", point, reading)?);
        }
        Ok(())
    }

    /// The flags that must still be given. The server would name a missing field, but not its flag.
    pub(super) fn missing_ends(&self, has_start: bool, has_goal: bool) -> Option<&'static str> {
        match (
            has_start
                || self.start.is_some()
                || matches!(
                    self.needs,
                    Needs::Goal | Needs::Nothing | Needs::Fleet | Needs::Matrix
                ),
            has_goal
                || !self.goals.is_empty()
                || matches!(
                    self.needs,
                    Needs::Start | Needs::Nothing | Needs::Fleet | Needs::Matrix
                ),
        ) {
            (true, true) => None,
            (false, true) => Some("--start ROW,COLUMN"),
            (true, false) => Some("--goal ROW,COLUMN"),
            (false, false) => Some("--start ROW,COLUMN and --goal ROW,COLUMN"),
        }
    }

    /// For a `kind` of file that marks no ends.
    pub(super) fn require_ends(
        &self,
        map: &proto::Maze,
        kind: &str,
        or_else: &str,
    ) -> Result<(), proto::Error> {
        let has_start = map.start.is_some() || map.tiles.iter().any(proto::Tile::start);
        let has_goal = !map.goals.is_empty() || map.tiles.iter().any(proto::Tile::goal);
        let Some(flags) = self.missing_ends(has_start, has_goal) else { return Ok(()) };
        let problem = format!("{kind} marks no start and no goal: give {flags}, or {or_else}");
        Err(proto::Error::new(Reason::BadMaze, problem))
    }
}

fn cell_at(flag: &str, point: Point, reading: &Reading) -> Result<proto::Cell, proto::Error> {
    let &Reading { frame, rows, columns, .. } = reading;
    frame.cell_at(point, rows, columns).map(Into::into).ok_or_else(|| {
        let [point, near, far] = [point, frame.at(0.0, 0.0), frame.at(columns as f64, rows as f64)]
            .map(|Point { x, y }| format!("{},{}", decimal(x, 9), decimal(y, 9)));
        let problem =
            format!("{flag} {point} is outside the map, whose corners are at {near} and {far}");
        proto::Error::new(Reason::BadMaze, problem)
    })
}
