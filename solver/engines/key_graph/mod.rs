//! Levels with keys and no moving walls: A* over the cells at which keys matter.
//!
//! Between two cells that give or need a key, the cheapest way is the same whatever the walker
//! holds. So each such stop is searched from once, when it is first reached, and a second search
//! over stop and keys joins those legs. Only the sets of keys that a walker really holds are ever
//! seen, and each costs a few stops instead of every cell.

mod legs;

use foldhash::HashMap;

use self::legs::Legs;
use super::decision::{Decision, Found};
use crate::solver::model::{Cell, Features, Keys, Maze, State};
use crate::solver::search::{
    BestFirst, Heap, Labels, MOST_NODES, Meter, Next, Result, Scratch, SolveError, StraightLine,
};

pub(super) const HANDLES: Features =
    Features::of(&[Features::STILL, Features::KEYS, Features::GOAL_KEYS])
        .without(Features::MOVE_CYCLE);
/// A visit, its entry in the table, and room for both to grow.
const BYTES_PER_VISIT: usize = 96;

pub(super) fn suits(maze: &Maze) -> bool {
    maze.features().contain(Features::KEYS) && maze.map().cell_count() <= MOST_NODES
}

/// A stop and the keys held on it, with the last leg of the cheapest way there. Visit 0 is the start.
#[derive(Clone, Copy)]
struct Visit {
    cell: Cell,
    keys: Keys,
    parent: u32,
    leg: usize,
}

pub(super) fn search(
    maze: &Maze,
    with_route: bool,
    scratch: &mut Scratch,
    meter: &mut Meter,
) -> Result<Decision> {
    let Some(mut legs) = Legs::new(maze, with_route, meter)? else { return Ok(Decision::Declined) };
    let (start, mut line) = (maze.first_state(), StraightLine::new(maze));
    let mut visits = vec![Visit { cell: start.cell, keys: start.keys, parent: 0, leg: 0 }];
    let mut numbers = HashMap::<_, u32>::from_iter([((start.cell, start.keys), 0)]);
    let mut search = BestFirst::new(Labels::growing(), Heap::default());
    search.labels.grow_to(1, meter)?;
    search.open(0, 0, 0, 0);
    let end = search.run(4, meter, |search, here, meter| {
        let Visit { cell, keys, .. } = visits[here.node as usize];
        if maze.is_goal(cell) && maze.has_goal_keys(State { keys, ..start }) {
            return Ok(Next::Stop);
        } else if here.cost > Labels::DEAREST {
            return Err(SolveError::SearchTooLarge);
        }
        let onward = legs.from(cell, keys, scratch, meter)?;
        meter.spend(2 * onward.len())?;
        for (index, leg) in
            onward.map(|index| (index, &legs.all[index])).filter(|(_, leg)| leg.needs & !keys == 0)
        {
            let visit =
                Visit { cell: leg.end, keys: keys | leg.gives, parent: here.node, leg: index };
            let next = u32::try_from(visits.len()).or(Err(SolveError::SearchTooLarge))?;
            let node = *numbers.entry((visit.cell, visit.keys)).or_insert(next);
            if node == next {
                meter.reserve(BYTES_PER_VISIT)?;
                visits.push(visit);
                search.labels.grow_to(visits.len(), meter)?;
            }
            if search.offer(node, here.cost + leg.cost, 0, || line.at(leg.end)) {
                visits[node as usize] = visit;
            }
        }
        Ok(Next::Continue)
    })?;
    let Some(end) = end else { return Ok(Decision::Answered(None)) };
    let way = std::iter::successors(Some(end.node), |&node| Some(visits[node as usize].parent));
    let taken: Vec<usize> =
        way.take_while(|&node| node != 0).map(|node| visits[node as usize].leg).collect();
    Ok(Decision::Answered(Some(Found::new(end.cost, legs.moves(taken.into_iter().rev(), meter)?))))
}
