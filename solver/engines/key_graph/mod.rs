//! Levels with keys and no moving walls: A* over the cells at which keys matter.
//!
//! Between two cells that give or need a key, the cheapest way is the same whatever the walker
//! holds. So each such stop is searched from once, when it is first reached, and a second search
//! over stop and keys joins those legs. Only the sets of keys that a walker really holds are ever
//! seen, and each costs a few stops instead of every cell.

mod legs;

use self::legs::Legs;
use super::decision::{Decision, Found};
use crate::solver::model::{Features, Maze, Numbered, State};
use crate::solver::search::{
    BestFirst, Heap, Labels, MOST_NODES, Meter, Next, Result, Scratch, SolveError, StraightLine,
};

pub(super) const HANDLES: Features =
    Features::of(&[Features::STILL, Features::KEYS, Features::GOAL_KEYS])
        .without(Features::MOVE_CYCLE);

pub(super) fn suits(maze: &Maze) -> bool {
    maze.features().contain(Features::KEYS) && maze.map().cell_count() <= MOST_NODES
}

pub(super) fn search(
    maze: &Maze,
    with_route: bool,
    scratch: &mut Scratch,
    meter: &mut Meter,
) -> Result<Decision> {
    let Some(mut legs) = Legs::new(maze, with_route, meter)? else { return Ok(Decision::Declined) };
    let (start, mut line) = (maze.first_state(), StraightLine::new(maze, meter)?);
    // A node is a stop and the keys held on it. Each has its parent, and the leg from there.
    let (mut nodes, mut ways_in) = (Numbered::new(vec![(start.cell, start.keys)]), vec![(0, 0)]);
    let mut search = BestFirst::new(Labels::growing(), Heap::default());
    search.labels.grow_to(1, meter)?;
    search.open(0, 0, 0, 0);
    let end = search.run(4, meter, |search, here, meter| {
        let (cell, keys) = nodes.values[here.node as usize];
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
            let node = meter.number(&mut nodes, (leg.end, keys | leg.gives))?;
            if node as usize == ways_in.len() {
                meter.push(&mut ways_in, (0, 0))?;
                search.labels.grow_to(ways_in.len(), meter)?;
            }
            if search.offer(node, here.cost + leg.cost, 0, || line.at(leg.end)) {
                ways_in[node as usize] = (here.node, index);
            }
        }
        Ok(Next::Continue)
    })?;
    let Some(end) = end else { return Ok(Decision::Answered(None)) };
    let way = std::iter::successors(Some(end.node), |&node| Some(ways_in[node as usize].0));
    let taken: Vec<usize> =
        way.take_while(|&node| node != 0).map(|node| ways_in[node as usize].1).collect();
    Ok(Decision::Answered(Some(Found::new(end.cost, legs.moves(taken.into_iter().rev(), meter)?))))
}
