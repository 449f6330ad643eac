//! From a file's numbers and moves to the whole costs and weights that the solver takes.
//!
//! A weight times a cost must fit in 31 bits, so a finer √2 leaves coarser costs. The split that
//! changes a price least is chosen.

use mazeway::proto::{self, CornerRule, CostRule};
use mazeway::{Maze, MoveSet, MoveWeights};

use super::entry::unreadable;
use crate::unit::{TOLERANCE, Unit};

/// A straight weight and a diagonal one: ever coarser convergents of √2.
const DIAGONALS: [(u32, u32); 6] =
    [(33_461, 47_321), (5741, 8119), (985, 1393), (169, 239), (70, 99), (29, 41)];

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Moves {
    Four,
    Diagonal,
    Geometric,
}

impl Moves {
    /// For the summary.
    pub fn in_words(self, rules: Option<&proto::Maze>) -> &'static str {
        match self {
            _ if rules.is_some_and(|rules| !rules.move_cycle.is_empty()) => "the moves of --rules",
            Self::Four => "four moves",
            Self::Diagonal => "eight moves",
            Self::Geometric => "eight moves that pay the mean of two cells",
        }
    }

    /// Sets the fields that the rules in `maze` have left open, but for the weights.
    fn fill(self, maze: &mut proto::Maze) {
        if self == Self::Four {
            return;
        }
        if maze.move_cycle.is_empty() {
            maze.move_cycle.push(MoveSet::STRAIGHT.union(MoveSet::DIAGONAL).into());
        }
        if self == Self::Diagonal && maze.corner_rule == i32::from(CornerRule::Unspecified) {
            maze.set_corner_rule(CornerRule::AvoidFixedWalls);
        }
        if self == Self::Geometric && maze.cost_rule == i32::from(CostRule::Unspecified) {
            maze.set_cost_rule(CostRule::BothCells);
        }
    }
}

/// Gives a drawn `maze` its moves and their weights. Its costs are whole already.
pub fn weigh_drawing(maze: &mut proto::Maze, moves: Moves) -> Result<Unit, proto::Error> {
    const DEAREST_DIGIT: f64 = 9.0;
    choose(maze, moves, &[DEAREST_DIGIT], 1)
}

/// Gives `maze`, which has its size, its moves, weights and `costs`. A wall is NaN. The costs of its
/// tiles are in the same unit, and are scaled too.
pub fn set_costs(
    maze: &mut proto::Maze,
    moves: Moves,
    costs: &[f64],
) -> Result<Unit, proto::Error> {
    let unit = choose(maze, moves, costs, maze.columns as usize)?;
    let whole =
        |cost: f64| if cost >= 0.0 { (cost * unit.cell_scale + 0.5) as i32 } else { Maze::WALL };
    maze.costs = costs.iter().map(|&cost| whole(cost)).collect();
    for cost in
        maze.tiles.iter_mut().filter_map(|tile| tile.cost.as_mut().filter(|cost| **cost > 0))
    {
        *cost = whole(f64::from(*cost));
    }
    Ok(unit)
}

/// For a number that is not negative. `f64::round` would be a call, on most targets.
fn rounded(number: f64) -> f64 {
    (number + 0.5) as i64 as f64
}

/// One way to scale.
#[derive(Clone, Copy)]
struct Choice {
    weights: MoveWeights,
    /// How far the diagonal is from √2, as a part of it.
    weight_error: f64,
    cell_scale: f64,
    are_costs_exact: bool,
}

impl Choice {
    /// The most that it can change a price, where no move pays for less than `least`.
    fn error_bound(self, least: f64) -> f64 {
        self.weight_error + if self.are_costs_exact { 0.0 } else { 0.5 / (least * self.cell_scale) }
    }
}

fn choose(
    maze: &mut proto::Maze,
    moves: Moves,
    costs: &[f64],
    columns: usize,
) -> Result<Unit, proto::Error> {
    let step_in_rules = step_price(maze);
    moves.fill(maze);
    let are_both_paid = maze.cost_rule() == CostRule::BothCells;
    let cells_paid = if are_both_paid { 2 } else { 1 };
    let tiles: Vec<f64> = maze.tiles.iter().filter_map(|tile| tile.cost).map(f64::from).collect();
    let positive = costs.iter().chain(&tiles).filter(|&&cost| cost > 0.0);
    let (least, dearest) = positive.fold((f64::INFINITY, 0.0_f64), |(least, dearest), &cost| {
        // A branch that is rarely taken, so that no cost waits for the one before.
        match cost < least || cost > dearest {
            true => (least.min(cost), dearest.max(cost)),
            false => (least, dearest),
        }
    });

    let exact_scale = decimal_scale(costs);
    let choices = weights(maze, moves).into_iter().filter_map(|(weights, weight_error)| {
        let heaviest = weights.straight.max(weights.diagonal).max(weights.stay).max(1);
        let room = (i32::MAX as u64 / (u64::from(heaviest) * cells_paid)) as f64;
        let exact = exact_scale.filter(|scale| rounded(dearest * scale) <= room);
        let most = room / dearest;
        // Whole numbers are never rounded.
        let may_round = exact_scale != Some(1.0) && most.is_normal();
        let cell_scale =
            exact.or(may_round.then(|| if most < 1e3 { most } else { most.floor() }))?;
        Some(Choice { weights, weight_error, cell_scale, are_costs_exact: exact.is_some() })
    });
    let choices: Vec<Choice> = choices.collect();
    let best = |least| {
        choices.iter().copied().min_by(|a, b| a.error_bound(least).total_cmp(&b.error_bound(least)))
    };
    // The bound is quick, and nearly always enough. A cheap cell may still be paid only with a dear one.
    let choice =
        best(least).filter(|choice| choice.error_bound(least) <= TOLERANCE).or_else(|| {
            let paid = Paid { costs, columns, tiles: &tiles, are_both_paid };
            let choice = best(paid.least())?;
            (choice.weight_error + paid.worst_error(choice.cell_scale) <= TOLERANCE)
                .then_some(choice)
        });
    let Choice { weights, weight_error, cell_scale, are_costs_exact } =
        choice.ok_or_else(|| too_wide(least, dearest, exact_scale == Some(1.0)))?;

    if moves != Moves::Four {
        maze.move_weights.get_or_insert_with(|| weights.into());
    }
    let scale = cell_scale * step_price(maze);
    // What the rules add to a move must grow as the move's own price has.
    for action in maze.walker.iter_mut().flat_map(|walker| &mut walker.actions) {
        action.extra_cost = rounded(f64::from(action.extra_cost) * scale / step_in_rules) as u32;
    }
    Ok(Unit {
        scale,
        cell_scale,
        is_exact: are_costs_exact && weight_error == 0.0 && weights.straight == 1,
        suffix: "",
    })
}

/// What a straight move pays among cells that cost 1.
fn step_price(maze: &proto::Maze) -> f64 {
    let weight = maze.move_weights.and_then(|weights| weights.straight).unwrap_or(1).max(1);
    f64::from(weight) * if maze.cost_rule() == CostRule::BothCells { 2.0 } else { 1.0 }
}

/// The weights to choose from, each with its error.
fn weights(maze: &proto::Maze, moves: Moves) -> Vec<(MoveWeights, f64)> {
    if maze.move_weights.is_some() || moves == Moves::Four {
        let given = maze.move_weights.unwrap_or_default();
        let [straight, diagonal, stay] =
            [given.straight, given.diagonal, given.stay].map(|weight| weight.unwrap_or(1));
        return vec![(MoveWeights::new(straight, diagonal, stay), 0.0)];
    }
    let with_error = |(straight, diagonal)| {
        let ratio = f64::from(diagonal) / f64::from(straight) / std::f64::consts::SQRT_2;
        (MoveWeights::new(straight, diagonal, straight), (ratio - 1.0).abs())
    };
    DIAGONALS.map(with_error).into()
}

/// The least power of ten that makes every cost whole, unless that takes a fraction past 31 bits.
fn decimal_scale(costs: &[f64]) -> Option<f64> {
    let mut scale = 1.0;
    for &cost in costs.iter().filter(|&&cost| cost > 0.0 && cost < 1e18) {
        loop {
            let back = rounded(cost * scale) / scale;
            // An array of singles holds 0.1 only to their precision.
            if (back - cost).abs() <= 1e-14 * cost || f64::from(back as f32) == cost {
                break;
            }
            scale *= 10.0;
            if cost * scale > f64::from(i32::MAX) {
                return None;
            }
        }
    }
    Some(scale)
}

/// What the moves of a map pay for.
struct Paid<'a> {
    costs: &'a [f64],
    columns: usize,
    tiles: &'a [f64],
    are_both_paid: bool,
}

impl Paid<'_> {
    /// Gives `visit` the two costs whose mean a move pays, for every move that pays at all.
    fn each(&self, mut visit: impl FnMut(f64, f64)) {
        let mut visit = |a: f64, b: f64| {
            if a + b > 0.0 {
                visit(a, b);
            }
        };
        self.tiles.iter().for_each(|&cost| visit(cost, cost));
        if !self.are_both_paid {
            return self.costs.iter().for_each(|&cost| visit(cost, cost));
        }
        let rows = self.costs.chunks(self.columns);
        for row in rows.clone() {
            row.windows(2).for_each(|pair| visit(pair[0], pair[1]));
        }
        for (row, below) in rows.clone().zip(rows.skip(1)) {
            for (row, below) in [(row, below), (&row[1..], below), (row, &below[1..])] {
                row.iter().zip(below).for_each(|(&a, &b)| visit(a, b));
            }
        }
    }

    fn least(&self) -> f64 {
        let mut least = f64::INFINITY;
        self.each(|a, b| least = least.min((a + b) / 2.0));
        least
    }

    fn worst_error(&self, scale: f64) -> f64 {
        let mut worst = 0.0_f64;
        self.each(|a, b| {
            let ratio = (rounded(a * scale) + rounded(b * scale)) / ((a + b) * scale);
            worst = worst.max((ratio - 1.0).abs());
        });
        worst
    }
}

fn too_wide(least: f64, dearest: f64, are_whole: bool) -> proto::Error {
    let [least, dearest] = [least, dearest].map(|cost| format!("{cost:?}").replace(".0e", "e"));
    let [least, dearest] = [&least, &dearest].map(|cost| cost.trim_end_matches(".0"));
    let problem = match are_whole {
        true => "the dearest is too large for a price of 31 bits",
        false => "prices of 31 bits cannot hold both within 0.1%",
    };
    unreadable(format_args!(
        "the costs run from {least} to {dearest}, and {problem}; narrow the range, or give \
         --nodata {dearest} if that marks a wall"
    ))
}
