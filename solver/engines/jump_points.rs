//! Jump point search (Harabor and Grastien, 2011), for a map of equal costs that has no hierarchy of its own.
//!
//! Of the many equal routes it follows only those that move along a spine first and along a rib
//! after: diagonally and then straight, or with four moves, up or down and then sideways. Any other
//! turn is tried only where a wall rules out the equal way round. So a cell on a rib has one way on,
//! and is passed without being queued.

use super::alt::AltToCell;
use super::decision::{Decision, Found};
use super::grid_a_star::{Labelled, NO_MOVE};
use crate::solver::model::{Cell, CornerRule, DIRECTIONS, Features, Maze, Move};
use crate::solver::prepare::Prepared;
use crate::solver::search::{
    Arrays, BestFirst, Divisor, LabelStore, MOST_NODES, Meter, Next, Result, Scratch, UniformPrices,
};

pub(super) const HANDLES: Features = Features::of(&[Features::CORNER_RULE, Features::PRICES]);
/// A rib is queued at every row or column that is a multiple of this. That keeps it from running
/// far from the goal, and from running where a cheaper one has been.
const SPACING: u32 = 32;
const WORK_PER_CELL: usize = 6;

pub(super) fn suits(maze: &Maze) -> bool {
    maze.map().cell_count() <= MOST_NODES
}

pub(super) fn search(
    maze: &Maze,
    with_route: bool,
    scratch: &mut Scratch,
    meter: &mut Meter,
) -> Result<Decision> {
    Ok(run::<false>(maze, with_route, scratch, meter)?.map(|(found, _)| found).into())
}

/// `None` where it declines. With `LABELS_ALL`, it labels every cell that may lie on a cheapest route.
/// For that, ribs label the cells that they pass (Sturtevant and Rabin, 2016).
pub(super) fn run<'a, const LABELS_ALL: bool>(
    maze: &Maze,
    with_route: bool,
    scratch: &'a mut Scratch,
    meter: &mut Meter,
) -> Result<Option<Labelled<'a>>> {
    let (Some(uniform), &[goal]) = (UniformPrices::of(maze.map()), maze.goals()) else {
        return Ok(None);
    };
    let explore = match (uniform.has_diagonals, maze.corner_rule()) {
        (false, _) => explore::<FOUR, LABELS_ALL>,
        (true, CornerRule::AvoidFixedWalls) => explore::<AVOIDING, LABELS_ALL>,
        (true, CornerRule::Cut | CornerRule::NoSqueeze) => explore::<BRUSHING, LABELS_ALL>,
    };
    // It declines for want of memory, since the general search needs less where few cells matter.
    meter.if_it_fits(|meter| explore(maze, goal, with_route, scratch.arrays(), meter))
}

/// Four moves; eight that keep clear of walls; eight that may brush past them.
const FOUR: u8 = 0;
const AVOIDING: u8 = 1;
const BRUSHING: u8 = 2;

/// The bit of the move that goes so many rows and columns.
#[inline(always)]
fn toward(down: i32, right: i32) -> u8 {
    use Move::*;
    const MOVES: [[Move; 3]; 3] =
        [[UpLeft, Up, UpRight], [Left, Stay, Right], [DownLeft, Down, DownRight]];
    MOVES[(down + 1) as usize][(right + 1) as usize].direction_bit()
}

#[inline(always)]
fn is_rib<const KIND: u8>(step: Move) -> bool {
    step.delta().0 == 0 || (KIND != FOUR && step.delta().1 == 0)
}

/// The turns that walls force after `step`, given the open moves `here` and on the cell `before`.
#[inline(always)]
fn forced<const KIND: u8>(step: Move, before: u8, here: u8) -> u8 {
    let (down, right) = step.delta();
    let when = |is_so: bool, turns: u8| if is_so { turns } else { 0 };
    let turns = if is_rib::<KIND>(step) {
        let mut turns = 0;
        for side in [-1, 1] {
            let (rows, columns) = (right.abs() * side, down.abs() * side);
            let (aside, ahead) = (toward(rows, columns), toward(down + rows, right + columns));
            turns |= match KIND {
                FOUR => aside & !before,
                AVOIDING => when(aside & !before != 0, aside | ahead),
                _ => when(aside & here == 0, ahead),
            };
        }
        turns
    } else if KIND == BRUSHING {
        when(here & toward(0, -right) == 0, toward(down, -right))
            | when(here & toward(-down, 0) == 0, toward(-down, right))
    } else {
        0
    };
    turns & here
}

/// The directions to try after `step`.
#[inline(always)]
fn onward<const KIND: u8>(step: Move, before: u8, here: u8) -> u8 {
    let (down, right) = step.delta();
    let ribs = match KIND {
        _ if is_rib::<KIND>(step) => 0,
        FOUR => toward(0, -1) | toward(0, 1),
        _ => toward(down, 0) | toward(0, right),
    };
    (step.direction_bit() | ribs) & here | forced::<KIND>(step, before, here)
}

/// The open moves of a cell that has walls on both sides of `step`.
#[inline(always)]
fn corridor(step: Move) -> u8 {
    let (down, right) = step.delta();
    toward(down, right) | toward(-down, -right)
}

/// How many `step`s, which the cell at `place` allows, lead along a rib to the next cell to queue.
/// They are at most `limit`, or in a corridor, at most `to_goal`. `None` at a dead end, or at a cell that
/// it may not `pass`.
#[inline(always)]
fn jump<const KIND: u8>(
    open: &[u8],
    place: u32,
    (step, offset): (Move, u32),
    (limit, to_goal): (u32, u32),
    mut pass: impl FnMut(u32, u32) -> bool,
) -> Option<u32> {
    let (mut place, mut before) = (place, open[place as usize]);
    for steps in 1..limit {
        place = place.wrapping_add(offset);
        let here = open[place as usize];
        // Along a wall or in the open, one cell is like the last.
        if (here != before || steps == 1 && KIND == BRUSHING)
            && forced::<KIND>(step, before, here) != 0
        {
            return Some(steps);
        }
        if !pass(place, steps) || here & step.direction_bit() == 0 {
            return None;
        }
        before = here;
    }
    for steps in limit..to_goal {
        place = place.wrapping_add(offset);
        if open[place as usize] != corridor(step) {
            return Some(steps);
        } else if !pass(place, steps) {
            return None;
        }
    }
    Some(limit.max(to_goal))
}

/// The steps from `at` to the next multiple of [`SPACING`] or `goal`, and those to `goal` alone.
#[inline(always)]
fn steps_to_stop(at: u32, is_forward: bool, goal: Option<u32>) -> (u32, u32) {
    let gap = |to: u32| {
        if is_forward { to.wrapping_sub(at) } else { at.wrapping_sub(to) }.wrapping_sub(1)
    };
    let before_goal = goal.map_or(u32::MAX, gap);
    (1 + (gap(0) % SPACING).min(before_goal), before_goal.saturating_add(1))
}

#[inline(never)]
fn explore<'a, const KIND: u8, const LABELS_ALL: bool>(
    maze: &Maze,
    goal: Cell,
    with_route: bool,
    Arrays { labels, queue, .. }: &'a mut Arrays,
    meter: &mut Meter,
) -> Result<Labelled<'a>> {
    let map = maze.map();
    let (cells, cost) = (map.cell_count(), map.terrain().dearest);
    let prices = DIRECTIONS.map(|step| u64::from(map.paid_weights().of(step) * cost));
    let dearest = prices[if KIND == FOUR { 0 } else { 7 }];
    meter.reserve(cells * (1 + size_of::<u64>()))?;
    let labels = labels.begin(cells, 2 * cells as u64 * dearest);
    let (open, offsets) = (map.open_moves(), map.grid().offsets());
    let rows_in = Divisor::new(map.columns());
    let alt = AltToCell::new(map, Prepared::for_maze(maze), goal);

    let [start, end] = [maze.start(), goal].map(|cell| map.index(cell) as u32);
    let left = alt.at(start, maze.start());
    queue.reset(left, 8 * dearest, false);
    let mut search = BestFirst::new(labels, queue);
    search.open(start, 0, NO_MOVE, left);
    let mut least = None;
    let found = search.run(WORK_PER_CELL, meter, #[inline(always)] |search, settled, _| {
        let place = settled.node;
        if LABELS_ALL && place == end {
            least = Some(settled.cost);
        } else if place == end || least.is_some_and(|least| settled.estimate > least) {
            return Ok(Next::Stop);
        }
        let ((row, column), here) = (rows_in.split(place), open[place as usize]);
        let directions = if place == start {
            here
        } else {
            let came = usize::from(settled.note) % 8;
            let before = open[place.wrapping_sub(offsets[came]) as usize];
            match came {
                0 => onward::<KIND>(DIRECTIONS[0], before, here),
                1 => onward::<KIND>(DIRECTIONS[1], before, here),
                2 => onward::<KIND>(DIRECTIONS[2], before, here),
                3 => onward::<KIND>(DIRECTIONS[3], before, here),
                4 => onward::<KIND>(DIRECTIONS[4], before, here),
                5 => onward::<KIND>(DIRECTIONS[5], before, here),
                6 => onward::<KIND>(DIRECTIONS[6], before, here),
                _ => onward::<KIND>(DIRECTIONS[7], before, here),
            }
        };
        // Written out, so that each direction is compiled for itself.
        macro_rules! try_each {
            ($($direction:literal)*) => {$(
                let (step, offset) = (DIRECTIONS[$direction], offsets[$direction]);
                let (down, right) = step.delta();
                let pass = |place, steps: u32| {
                    let cost = settled.cost + prices[$direction] * u64::from(steps);
                    let labels = &mut search.labels;
                    !LABELS_ALL || labels.improves(place, cost).then(|| labels.set(place, cost, $direction)).is_some()
                };
                if directions & step.direction_bit() != 0
                    && let Some(steps) = match (is_rib::<KIND>(step), down) {
                        (false, _) => Some(1),
                        (true, 0) => {
                            let goal = (row == goal.row).then_some(goal.column);
                            jump::<KIND>(open, place, (step, offset), steps_to_stop(column, right > 0, goal), pass)
                        }
                        (true, _) => {
                            let goal = (column == goal.column).then_some(goal.row);
                            jump::<KIND>(open, place, (step, offset), steps_to_stop(row, down > 0, goal), pass)
                        }
                    }
                {
                    let next = place.wrapping_add(offset.wrapping_mul(steps));
                    let cost = settled.cost + prices[$direction] * u64::from(steps);
                    search.offer(next, cost, $direction, #[inline(always)] || {
                        let row = row.wrapping_add_signed(down * steps as i32);
                        alt.at(next, Cell::new(row, column.wrapping_add_signed(right * steps as i32)))
                    });
                }
            )*};
        }
        try_each!(0 1 2 3);
        if KIND != FOUR {
            try_each!(4 5 6 7);
        }
        Ok(Next::Continue)
    })?;
    let Some(least) = least.or(found.map(|found| found.cost)) else {
        return Ok((None, search.labels));
    };

    // Back along each jump, as far as a cell whose label accounts for the cost.
    let (mut moves, mut place, mut cost, mut direction) = (Vec::new(), end, least, 0);
    while with_route && place != start {
        let may_turn = place == end || open[place as usize] != corridor(DIRECTIONS[direction]);
        if may_turn
            && let Some((_, note)) = search.labels.get(place).filter(|label| label.0 == cost)
        {
            direction = usize::from(note);
        }
        meter.push(&mut moves, DIRECTIONS[direction])?;
        (place, cost) = (place.wrapping_sub(offsets[direction]), cost - prices[direction]);
    }
    Ok((Some(Found::new(least, moves).reversed()), search.labels))
}
