//! The cheapest ways from one stop to the next, by Dijkstra's search over the cells between.
//!
//! A key that opens a great many cells, as a boat does, would make too many stops. Its doors are
//! ordinary cells or walls instead, and a stop is searched from once with that key and once without.

use std::collections::{BTreeMap, HashMap, VecDeque};
use std::ops::Range;

use foldhash::fast::RandomState;

use crate::solver::engines::Scratch;
use crate::solver::engines::labels::dearer;
use crate::solver::engines::scratch::Arrays;
use crate::solver::engines::trail::{BY_PORTAL, CLOSED, DIRECTION, Portals, moves_back};
use crate::solver::meter::Meter;
use crate::solver::model::{DIRECTIONS, Fixtures, Keys};
use crate::solver::{Cell, Maze, Move, SolveError};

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

/// The cheapest way to a stop: its cost, and the place and direction of its last move.
type Ending = (u64, u32, Option<usize>);

pub(super) struct Legs<'a> {
    maze: &'a Maze,
    fixtures: &'a Fixtures,
    with_route: bool,
    goals: Vec<u32>,
    /// The keys that some door needs and the walker lacks at first, and those of them with many doors.
    wanted: Keys,
    wide: Keys,
    pub all: Vec<Leg>,
    known: HashMap<(Cell, Keys), Range<usize>, RandomState>,
    moves_backwards: Vec<Move>,
}

impl<'a> Legs<'a> {
    /// `None` where there would be too many stops.
    pub fn new(maze: &'a Maze, with_route: bool) -> Option<Self> {
        let (map, fixtures) = (maze.map(), maze.map().fixtures()?);
        let (mut doors, mut givers) = ([0; Keys::BITS as usize], 0);
        for fixture in fixtures.key_cells.iter().map(|&cell| map.fixture(cell)) {
            givers += usize::from(fixture.gives != 0);
            doors
                .iter_mut()
                .enumerate()
                .for_each(|(key, doors)| *doors += (fixture.needs >> key & 1) as usize);
        }
        let with_more_doors_than =
            |count| doors.iter().rfold(0, |keys, &doors| keys << 1 | Keys::from(doors > count));
        let wanted = with_more_doors_than(0) & !maze.first_state().keys;
        (givers <= MOST_GIVERS).then(|| Self {
            maze,
            fixtures,
            with_route,
            goals: maze.goals().iter().map(|&goal| map.index(goal) as u32).collect(),
            wanted,
            wide: wanted & with_more_doors_than(MOST_DOORS),
            all: Vec::new(),
            known: HashMap::default(),
            moves_backwards: Vec::new(),
        })
    }

    /// The legs that begin on `stop`, for a walker with `keys`.
    pub fn from(
        &mut self,
        stop: Cell,
        keys: Keys,
        scratch: &mut Scratch,
        meter: &mut Meter,
    ) -> Result<Range<usize>, SolveError> {
        let shut = self.wide & !keys;
        if let Some(known) = self.known.get(&(stop, shut)) {
            return Ok(known.clone());
        }
        let (first, traced) = (self.all.len(), self.moves_backwards.len());
        let (least, most) = self.maze.map().travel_prices();
        meter.scoped(|meter| match least == most && least > 0 {
            true => self.search::<true>(stop, shut, scratch.arrays(), meter),
            false => self.search::<false>(stop, shut, scratch.arrays(), meter),
        })?;
        meter.reserve(
            2 * (64 + size_of_val(&self.all[first..]) + self.moves_backwards.len() - traced),
        )?;
        self.known.insert((stop, shut), first..self.all.len());
        Ok(first..self.all.len())
    }

    pub fn moves(
        &self,
        legs: impl Iterator<Item = usize>,
        meter: &mut Meter,
    ) -> Result<Vec<Move>, SolveError> {
        let mut moves = Vec::new();
        for leg in legs.map(|leg| &self.moves_backwards[self.all[leg].moves.clone()]) {
            meter.make_room(&mut moves, leg.len())?;
            moves.extend(leg.iter().rev());
        }
        Ok(moves)
    }

    /// With `EQUAL` prices, the search is breadth first. Doors that need a `shut` key are walls.
    fn search<const EQUAL: bool>(
        &mut self,
        stop: Cell,
        shut: Keys,
        Arrays { labels, queue, .. }: &mut Arrays,
        meter: &mut Meter,
    ) -> Result<(), SolveError> {
        let (map, Fixtures { numbers, kinds, .. }) = (self.maze.map(), self.fixtures);
        let (cells, dearest) = (map.cell_count(), map.travel_prices().1);
        meter.reserve(cells * (1 + size_of::<u64>()))?;
        let (labels, top) = labels.begin(cells, (cells as u64 + 1) * dearest);
        let (open_moves, offsets, costs) =
            (map.open_moves(), map.grid().offsets(), map.costs().unwrap_or_default());
        let weights = DIRECTIONS.map(|step| u64::from(map.move_weights().of(step)));
        let backwards = DIRECTIONS.map(|step| step.opposite().direction_bit());
        let has_portals = !self.fixtures.portals.is_empty();
        let mut portals = Portals::default();
        // By the place on which they end, and the keys that they need.
        let mut endings = BTreeMap::<(u32, Keys), Ending>::new();

        let source = map.index(stop) as u32;
        let mut in_order = VecDeque::from([source]);
        queue.reset(0, map.dearest_common_price().into(), true);
        queue.push(0, source);
        labels[source as usize] = top.label(0);
        let (among_goals, mut expanded) =
            (self.goals[0]..=self.goals[self.goals.len() - 1], 0_usize);
        while let Some(place) = if EQUAL { in_order.pop_front() } else { queue.pop() } {
            let label = labels[place as usize];
            if !EQUAL
                && std::mem::replace(&mut labels[place as usize], label | CLOSED) & CLOSED != 0
            {
                continue;
            }
            if among_goals.contains(&place) && self.goals.binary_search(&place).is_ok() {
                // No farther stop can lead to a cheaper route.
                endings.insert((place, 0), (top.cost(label), place, None));
                break;
            }
            expanded += 1;
            if expanded.is_multiple_of(256) {
                meter.spend(256)?;
                queue.charge(meter)?;
            }
            // With no portal, the way back leads to a cell that is already settled.
            let back = if has_portals || place == source {
                0
            } else {
                backwards[(label & DIRECTION) as usize]
            };
            let mut directions = open_moves[place as usize] & !back;
            while directions != 0 {
                let direction = directions.trailing_zeros() as usize % 8;
                directions &= directions - 1;
                let entered = place.wrapping_add(offsets[direction]);
                let price = if EQUAL {
                    dearest
                } else {
                    weights[direction] * costs.get(entered as usize).map_or(1, |&cost| cost as u64)
                };
                let (offer, mut next, mut notes) =
                    (dearer(label, price), entered, direction as u64);
                if !has_portals && offer <= labels[entered as usize] {
                    continue;
                }
                if let number @ 1.. = numbers[entered as usize] {
                    let fixture = &kinds[number as usize];
                    next = fixture.far_end.map_or(entered, |far_end| map.index(far_end) as u32);
                    let landing = &kinds[numbers[next as usize] as usize];
                    let needs = (fixture.needs | landing.needs) & self.wanted;
                    if needs & shut != 0 {
                        continue;
                    }
                    if (needs & !self.wide) | (landing.gives & self.wanted) != 0 {
                        let ending = (top.cost(offer), place, Some(direction));
                        endings
                            .entry((next, needs))
                            .and_modify(|known| *known = ending.min(*known))
                            .or_insert(ending);
                        continue;
                    }
                    if next != entered && offer > labels[next as usize] {
                        notes |= BY_PORTAL;
                        portals.insert(next, entered);
                    }
                }
                if offer > labels[next as usize] {
                    labels[next as usize] = offer | notes;
                    if EQUAL { in_order.push_back(next) } else { queue.push(top.cost(offer), next) }
                }
            }
        }

        for ((end, needs), (cost, place, last)) in endings {
            let first = self.moves_backwards.len();
            if self.with_route {
                self.moves_backwards.extend(last.map(|direction| DIRECTIONS[direction]));
                self.moves_backwards.extend(moves_back(labels, &portals, offsets, [source, place]));
            }
            meter.spend(1 + (self.moves_backwards.len() - first) / 2)?;
            let gives = kinds[numbers[end as usize] as usize].gives & self.wanted;
            let end = Cell::new(end / map.columns(), end % map.columns());
            self.all.push(Leg {
                end,
                cost,
                needs,
                gives,
                moves: first..self.moves_backwards.len(),
            });
        }
        Ok(())
    }
}
