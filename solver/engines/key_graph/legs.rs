//! The cheapest ways from one stop to the next, by Dijkstra's search over the cells between.
//!
//! A key that opens a great many cells, as a boat does, would make too many stops. Its doors are
//! ordinary cells or walls instead, and a stop is searched from once with that key and once without.

use std::collections::BTreeMap;
use std::ops::Range;

use foldhash::HashMap;

use crate::solver::engines::grid_a_star::{NO_MOVE, onward_directions};
use crate::solver::model::{Cell, FieldDirection, Fixtures, Keys, Maze, Move, State, set_bits};
use crate::solver::search::{
    Arrays, BestFirst, CellGraph, Fifo, LabelStore, Labels, Meter, Next, Queue, Result, Scratch,
    Successor, Trail,
};

/// The most doors of one key that are stops, and the most cells that may give keys.
const MOST_DOORS: usize = 12;
const MOST_GIVERS: usize = 256;

pub(super) struct Leg {
    pub end: Cell,
    pub cost: u64,
    /// What its last move needs, and gives.
    pub needs: Keys,
    pub gives: Keys,
    /// Where its moves lie in [`Legs::moves_backwards`].
    moves: Range<usize>,
}

/// A stop, and all else on which its legs depend.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Origin {
    stop: Cell,
    /// Doors that need one of these keys are walls.
    shut: Keys,
    /// Otherwise goals are ordinary cells.
    may_end: bool,
}

/// The cheapest way to a stop: its cost, and the place and direction of its last move.
type Ending = (u64, u32, Option<u8>);

pub(super) struct Legs<'a> {
    maze: &'a Maze,
    fixtures: &'a Fixtures,
    graph: CellGraph<'a>,
    with_route: bool,
    goals: Vec<u32>,
    /// The keys that a door or the goal needs and the walker lacks at first, and those of them with many doors.
    wanted: Keys,
    wide: Keys,
    pub all: Vec<Leg>,
    known: HashMap<Origin, Range<usize>>,
    moves_backwards: Vec<Move>,
}

impl<'a> Legs<'a> {
    /// `None` where there would be too many stops.
    pub fn new(maze: &'a Maze, with_route: bool, meter: &mut Meter) -> Result<Option<Self>> {
        let (map, Some(fixtures)) = (maze.map(), maze.map().fixtures()) else { return Ok(None) };
        let graph = CellGraph::of_area(maze, map.grid(), FieldDirection::FromStart, meter)?;
        let (mut doors, mut givers) = ([0; Keys::BITS as usize], 0);
        for fixture in fixtures.key_cells.iter().map(|&cell| map.fixture(cell)) {
            givers += usize::from(fixture.gives != 0);
            set_bits(fixture.needs.into()).for_each(|key| doors[key as usize] += 1);
        }
        let with_more_doors_than =
            |count| doors.iter().rfold(0, |keys, &doors| keys << 1 | Keys::from(doors > count));
        let wanted =
            (with_more_doors_than(0) | maze.goal_keys().unwrap_or(0)) & !maze.first_state().keys;
        Ok((givers <= MOST_GIVERS).then(|| Self {
            maze,
            graph,
            fixtures,
            with_route,
            goals: maze.goals().iter().map(|&goal| map.index(goal) as u32).collect(),
            wanted,
            wide: wanted & with_more_doors_than(MOST_DOORS),
            all: Vec::new(),
            known: HashMap::default(),
            moves_backwards: Vec::new(),
        }))
    }

    /// The legs that begin on `stop`, for a walker with `keys`.
    pub fn from(
        &mut self,
        stop: Cell,
        keys: Keys,
        scratch: &mut Scratch,
        meter: &mut Meter,
    ) -> Result<Range<usize>> {
        let may_end = self.maze.has_goal_keys(State { keys, ..self.maze.first_state() });
        let origin = Origin { stop, shut: self.wide & !keys, may_end };
        if let Some(known) = self.known.get(&origin) {
            return Ok(known.clone());
        }
        let (first, traced) = (self.all.len(), self.moves_backwards.len());
        let (map, Arrays { labels, queue, .. }) = (self.maze.map(), scratch.arrays());
        let (cells, (least, most)) = (map.cell_count(), map.travel_prices());
        meter.scoped(|meter| {
            meter.reserve(cells * size_of::<u64>())?;
            let labels = labels.begin(cells, (cells as u64 + 1) * most);
            if least == most {
                return self.add_legs(origin, BestFirst::new(labels, Fifo::default()), meter);
            }
            queue.reset(0, map.dearest_common_price().into(), true);
            self.add_legs(origin, BestFirst::new(labels, queue), meter)
        })?;
        meter.reserve(
            2 * (64 + size_of_val(&self.all[first..]) + self.moves_backwards.len() - traced),
        )?;
        self.known.insert(origin, first..self.all.len());
        Ok(first..self.all.len())
    }

    pub fn moves(&self, legs: impl Iterator<Item = usize>, meter: &mut Meter) -> Result<Vec<Move>> {
        let mut moves = Vec::new();
        for leg in legs.map(|leg| &self.moves_backwards[self.all[leg].moves.clone()]) {
            meter.make_room(&mut moves, leg.len())?;
            moves.extend(leg.iter().rev());
        }
        Ok(moves)
    }

    /// Searches from `stop` as far as the stops around it.
    fn add_legs(
        &mut self,
        Origin { stop, shut, may_end }: Origin,
        mut search: BestFirst<Labels<&mut [u64]>, impl Queue>,
        meter: &mut Meter,
    ) -> Result<()> {
        let Self { maze, ref graph, fixtures, ref goals, wanted, wide, .. } = *self;
        let (source, onward, mut trail) =
            (graph.node(stop, 0), onward_directions(maze), Trail::default());
        // By the place on which they end, and the keys that they need.
        let mut endings = BTreeMap::<(u32, Keys), Ending>::new();
        let among_goals = goals[0]..=goals[goals.len() - 1];
        search.open(source, 0, NO_MOVE, 0);
        let goal = search.run(
            1,
            meter,
            #[inline(always)]
            |search, here, _| {
                // No stop beyond a goal can lead to a cheaper route.
                if may_end
                    && among_goals.contains(&here.node)
                    && goals.binary_search(&here.node).is_ok()
                {
                    return Ok(Next::Stop);
                }
                graph.for_each_successor(
                    here.node,
                    onward[usize::from(here.note) % 16],
                    #[inline(always)]
                    |next| {
                        let cost = here.cost + u64::from(next.price);
                        if !search.labels.improves(next.node, cost) {
                            return;
                        }
                        if next.portal.is_some() || fixtures.numbers[next.node as usize] != 0 {
                            let [entered, landing] = [next.portal.unwrap_or(next.node), next.node]
                                .map(|place| fixtures.at(place as usize));
                            let needs = (entered.needs | landing.needs) & wanted;
                            if needs & shut != 0 {
                                return;
                            } else if (needs & !wide) | (landing.gives & wanted) != 0 {
                                let ending = (cost, here.node, Some(next.direction));
                                let known = endings.entry((next.node, needs)).or_insert(ending);
                                return *known = ending.min(*known);
                            }
                        }
                        search.open(next.node, cost, next.direction, 0);
                        trail.note(next);
                    },
                );
                Ok(Next::Continue)
            },
        )?;
        endings.extend(goal.map(|goal| ((goal.node, 0), (goal.cost, goal.node, None))));

        for ((end, needs), (cost, place, last)) in endings {
            let first = self.moves_backwards.len();
            if self.with_route {
                let earlier = trail.moves_back(graph, &search.labels, [source, place]);
                self.moves_backwards.extend(last.map(Successor::step).into_iter().chain(earlier));
            }
            meter.spend(1 + (self.moves_backwards.len() - first) / 2)?;
            let (gives, end) = (fixtures.at(end as usize).gives & wanted, graph.cell(end));
            let moves = first..self.moves_backwards.len();
            self.all.push(Leg { end, cost, needs, gives, moves });
        }
        Ok(())
    }
}
