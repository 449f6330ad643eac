//! A small group's cheapest paths, by A* through the positions of all its agents at once.
//!
//! Conflict-based search tries every way to be late, which takes too long where agents must make
//! room for each other, and for ever where stays are free. This search has no ticks, so it ends.

use foldhash::HashMap;

use super::attempt::{Attempt, Finding};
use crate::solver::engines::fleet::distances::Distances;
use crate::solver::engines::fleet::floor::{Floor, NONE, Path, Vertex, trim};
use crate::solver::search::{BestFirst, Heap, Labels, Meter, Next, Result};

const MOST_AGENTS: usize = 6;
/// More than three agents are worth a try only with at most so many positions.
const FEW_POSITIONS: u64 = 1 << 28;
const WORK_PER_SUCCESSOR: usize = 4;
const BYTES_PER_ENTRY: usize = 96;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct State {
    vertices: [Vertex; MOST_AGENTS],
    /// A bit for each agent that has arrived for the last time. It pays no more, and never moves.
    resting: u8,
}

/// A state in which the first few agents have made their moves.
#[derive(Clone, Copy)]
struct Successor {
    state: State,
    cost: u64,
    /// The distances that those agents have left.
    heuristic: u64,
}

pub(super) fn suits(agents: usize, floor: &Floor) -> bool {
    agents <= 3
        || (agents <= MOST_AGENTS
            && (floor.vertex_count() as u64).saturating_pow(agents as u32) <= FEW_POSITIONS)
}

/// Every way in which `agents` can make one move each from `from`, which has cost so much.
fn successors(
    from: State,
    cost: u64,
    agents: &[usize],
    distances: &mut Distances,
    meter: &mut Meter,
) -> Result<Vec<Successor>> {
    let floor = distances.floor;
    let mut partial = vec![Successor { state: from, cost, heuristic: 0 }];
    for (place, &agent) in agents.iter().enumerate() {
        let (here, bit) = (from.vertices[place], 1 << place);
        let moves = floor.choices(here).filter(|_| from.resting & bit == 0);
        let moves = moves.map(|(next, price)| (next, price, 0));
        let rest = (here == floor.goal(agent)).then_some((here, 0, bit));
        let mut longer = Vec::with_capacity(5 * partial.len());
        for (next, price, resting) in moves.chain(rest) {
            let Some(distance) = distances.get(agent, next, meter)? else { continue };
            for &Successor { mut state, cost, heuristic } in &partial {
                let mut earlier = from.vertices.iter().zip(&state.vertices[..place]);
                if earlier.all(|(&was, &is)| is != next && (was, is) != (next, here)) {
                    (state.vertices[place], state.resting) = (next, state.resting | resting);
                    let (cost, heuristic) = (cost + u64::from(price), heuristic + distance);
                    longer.push(Successor { state, cost, heuristic });
                }
            }
        }
        partial = longer;
    }
    meter.spend(WORK_PER_SUCCESSOR * partial.len())?;
    Ok(partial)
}

/// The group must [suit](suits).
pub(super) fn search(
    attempt: &Attempt,
    distances: &mut Distances,
    meter: &mut Meter,
) -> Result<Finding> {
    let (agents, floor) = (&attempt.group.agents[..], distances.floor);
    let positions = |end: fn(&Floor, usize) -> Vertex| -> [Vertex; MOST_AGENTS] {
        std::array::from_fn(|place| agents.get(place).map_or(NONE, |&agent| end(floor, agent)))
    };
    let (first, goals) =
        (State { vertices: positions(Floor::start), resting: 0 }, positions(Floor::goal));
    // Each node's state and parent.
    let (mut nodes, mut numbers) = (vec![(first, NONE)], HashMap::from_iter([(first, 0)]));
    let mut search = BestFirst::new(Labels::growing(), Heap::default());
    search.labels.grow_to(1, meter)?;
    search.open(0, 0, 0, 0);

    let end = search.run(1, meter, |search, here, meter| {
        let state = nodes[here.node as usize].0;
        if state.vertices == goals || attempt.is_over(meter) || here.cost > Labels::DEAREST {
            return Ok(Next::Stop);
        }
        for next in successors(state, here.cost, agents, distances, meter)? {
            if next.cost + next.heuristic >= attempt.enough {
                continue;
            }
            let node = *numbers.entry(next.state).or_insert(nodes.len() as u32);
            if node as usize == nodes.len() {
                meter.reserve(BYTES_PER_ENTRY)?;
                meter.push(&mut nodes, (next.state, NONE))?;
                search.labels.grow_to(nodes.len(), meter)?;
            }
            if search.offer(node, next.cost, 0, || next.heuristic) {
                nodes[node as usize].1 = here.node;
            }
        }
        Ok(Next::Continue)
    })?;
    let Some(end) = end else { return Ok(Finding::AtLeast(attempt.enough)) };
    if nodes[end.node as usize].0.vertices != goals {
        return Ok(Finding::AtLeast(end.estimate));
    }
    let path_of = |place: usize| {
        let lineage =
            std::iter::successors(nodes.get(end.node as usize), |node| nodes.get(node.1 as usize));
        let mut path: Path = lineage.map(|(state, _)| state.vertices[place]).collect();
        path.reverse();
        trim(&mut path);
        path
    };
    Ok(Finding::Cheapest((0..agents.len()).map(path_of).collect()))
}
