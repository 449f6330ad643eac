//! The flags that say what the walker is like.

use std::sync::Arc;

use mazeway::proto::solve_request::Input;
use mazeway::proto::{self, Reason, SolveRequest};
use mazeway::{Action, Body, TextFormat, Walker};

use super::entry::unreadable;
use super::flags::parse_amount;
use super::{Entry, Format, level};
use crate::unit::{TOLERANCE, Unit};

#[derive(Debug, Clone, Copy, clap::Args)]
#[command(next_help_heading = "Walker")]
pub struct WalkerFlags {
    /// Every change of direction costs this much more
    #[arg(long, value_name = "COST", value_parser = parse_amount, allow_negative_numbers = true)]
    turn_cost: Option<f64>,
    /// The walker is a rectangle, whose top left cell is its own
    #[arg(long, value_name = "ROWSxCOLUMNS", value_parser = parse_size)]
    size: Option<Body>,
}

impl WalkerFlags {
    #[inline]
    pub(super) fn apply(self, mut entry: Entry) -> Entry {
        if self.turn_cost.is_some() || self.size.is_some() {
            entry.request =
                entry.request.and_then(|request| self.change(request, &mut entry.format));
        }
        entry
    }

    fn change(
        self,
        mut request: SolveRequest,
        format: &mut Option<Format>,
    ) -> Result<SolveRequest, proto::Error> {
        let (mut maze, text_format) = level::message(request.input.take())?;
        // As data it would lose the judge's answer of 1 or 0.
        if text_format == Some(TextFormat::Falling) {
            return Err(unreadable(
                "--turn-cost and --size do not apply to a falling board; give --start and --goal \
                 to read it as a drawing",
            ));
        }
        if let Some(cost) = self.turn_cost {
            make_whole(cost, &mut maze, format);
        }
        let unit = format.as_ref().map_or(Unit::WHOLE, Format::unit);
        let walker = maze.walker.get_or_insert_default();
        walker.body = self.size.map(Into::into).or(walker.body);
        if let Some(cost) = self.turn_cost {
            let refuse =
                |problem| proto::Error::new(Reason::BadMaze, format!("--turn-cost {problem}"));
            let (exact, whole) = (cost * unit.scale, (cost * unit.scale).round());
            if !walker.actions.is_empty() {
                return Err(refuse(
                    "cannot change a walker that has actions; give them an extraCost",
                ));
            } else if whole > f64::from(i32::MAX) {
                return Err(refuse("is too large for a price of 31 bits"));
            } else if (exact - whole).abs() > TOLERANCE * exact {
                return Err(refuse(
                    "has finer fractions than this maze's prices can hold; round it",
                ));
            }
            let turn = Action::new().name("turn").turns((45..360).step_by(45));
            let actions = [Action::new().name("ahead").turns([0]), turn.extra_cost(whole as u32)];
            walker.actions = actions.map(Into::into).into();
        }
        request.input = Some(Input::Maze(maze));
        Ok(request)
    }
}

/// Multiplies every move's weight by the least power of ten that makes `turn_cost` a whole price.
fn make_whole(turn_cost: f64, maze: &mut proto::Maze, format: &mut Option<Format>) {
    let unit = format.as_ref().map_or(Unit::WHOLE, Format::unit);
    let tolerance = if unit.is_exact { 1e-12 } else { TOLERANCE };
    let is_whole = |factor: &u32| {
        let price = turn_cost * unit.scale * f64::from(*factor);
        (price - price.round()).abs() <= tolerance * price
    };
    let factor = [1, 10, 100, 1000, 10_000].into_iter().find(is_whole).unwrap_or(1);
    let scale = unit.scale * f64::from(factor);
    match format {
        _ if factor == 1 => return,
        // The weights of a scenario are its map's, which all its trips share.
        Some(Format::Scenario(_)) => return,
        Some(Format::Map(reading)) => Arc::make_mut(reading).unit.scale = scale,
        _ => *format = Some(Format::Scaled(Unit { scale, ..unit })),
    }
    let weights = maze.move_weights.get_or_insert_default();
    for weight in [&mut weights.straight, &mut weights.diagonal, &mut weights.stay] {
        *weight = Some(weight.unwrap_or(1).saturating_mul(factor));
    }
}

fn parse_size(text: &str) -> Result<Body, String> {
    let reach = |side: &str| {
        side.trim().parse::<u32>().ok()?.checked_sub(1).filter(|&reach| reach <= Walker::MAX_REACH)
    };
    let sides = text.split_once(['x', 'X', '×']);
    let body = sides.and_then(|(rows, columns)| {
        Some(Body { down: reach(rows)?, right: reach(columns)?, ..Body::default() })
    });
    let most = Walker::MAX_REACH + 1;
    body.ok_or_else(|| format!("expected rows and columns from 1 to {most}, such as 2x3"))
}
