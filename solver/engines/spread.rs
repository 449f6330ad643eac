//! Dijkstra's search to every cell of a rectangle, on flat arrays.
//!
//! It allows every move of the cycle at every tick, and sees neither doors nor moving walls.

use std::borrow::Cow;

use super::bucket_queue::BucketQueue;
use crate::solver::meter::Meter;
use crate::solver::model::DIRECTIONS;
use crate::solver::{Area, Cell, FieldDirection, Map, Move, MoveSet, SolveError};

pub(crate) const UNREACHED: u64 = u64::MAX;
/// The cells expanded between two reports to the meter.
const ROUND: usize = 256;

/// A rectangle of a map, laid out for searches in one direction. Its cells go by their places in it.
pub(crate) struct Ground<'a> {
    map: &'a Map,
    area: Area,
    /// Whether costs are those of going to the sources, and not of coming from them.
    is_backward: bool,
    /// The directions in which each cell can be left, or going backward, entered.
    open: Cow<'a, [u8]>,
    /// Empty where all are equal, and part of `weights`.
    costs: Cow<'a, [i32]>,
    weights: [u32; 8],
    offsets: [u32; 8],
}

/// The part of `values`, which has one for each cell of `whole`, that lies in `area`.
pub(super) fn crop<T: Copy>(
    values: &[T],
    whole: Area,
    area: Area,
    meter: &mut Meter,
) -> Result<Vec<T>, SolveError> {
    let mut part = Vec::new();
    meter.make_room(&mut part, area.cell_count())?;
    meter.spend(area.cell_count() / 16)?;
    for row in area.top..area.top + area.rows {
        let first = whole.index(Cell::new(row, area.left));
        part.extend_from_slice(&values[first..][..area.columns as usize]);
    }
    Ok(part)
}

fn towards(is_that_way: impl Fn((i32, i32)) -> bool) -> u8 {
    MoveSet::from_iter(DIRECTIONS.into_iter().filter(|step| is_that_way(step.delta()))).directions()
}

impl<'a> Ground<'a> {
    /// A map with portals must be taken whole.
    pub fn new(
        map: &'a Map,
        area: Area,
        direction: FieldDirection,
        meter: &mut Meter,
    ) -> Result<Self, SolveError> {
        let equal_cost = map.terrain().equal_cost();
        let mut costs = Cow::from(map.costs().filter(|_| equal_cost.is_none()).unwrap_or_default());
        meter.reserve(if map.prepared().is_some() { 0 } else { map.cell_count() })?;
        let mut open = Cow::from(map.open_moves());
        let columns = area.columns as usize;
        if area != map.grid() {
            if !costs.is_empty() {
                costs = crop(&costs, map.grid(), area, meter)?.into();
            }
            let mut part = crop(&open, map.grid(), area, meter)?;
            let last_row = part.len() - columns;
            part[..columns].iter_mut().for_each(|open| *open &= towards(|step| step.0 >= 0));
            part[last_row..].iter_mut().for_each(|open| *open &= towards(|step| step.0 <= 0));
            for row in part.chunks_exact_mut(columns) {
                row[0] &= towards(|step| step.1 >= 0);
                row[columns - 1] &= towards(|step| step.1 <= 0);
            }
            open = part.into();
        }
        let (mut offsets, is_backward) = (area.offsets(), direction == FieldDirection::ToGoals);
        if is_backward {
            let mut inward = meter.filled(0, open.len())?;
            for (direction, offset) in offsets.map(|offset| offset as i32).into_iter().enumerate() {
                let skip = |places: i32| open.len().min(places.max(0) as usize);
                for (inward, open) in inward[skip(offset)..].iter_mut().zip(&open[skip(-offset)..])
                {
                    *inward |= open & 1 << direction;
                }
            }
            (open, offsets) = (inward.into(), offsets.map(u32::wrapping_neg));
        }
        let weights = DIRECTIONS.map(|step| map.move_weights().of(step) * equal_cost.unwrap_or(1));
        Ok(Self { map, area, is_backward, open, costs, weights, offsets })
    }

    #[inline(always)]
    fn cost(&self, place: u32) -> u32 {
        self.costs.get(place as usize).map_or(1, |&cost| cost as u32)
    }

    fn cell(&self, place: u32) -> Cell {
        Cell::new(place / self.area.columns, place % self.area.columns)
    }

    /// Lowers `costs` to the least that is no more than `max_cost`, with each price put through
    /// `scale`, which never raises one. A cell whose cost is already 0 is as a wall, unless it is
    /// among the `sources`. `note` is told of each move that lowers a cell's cost.
    #[inline(always)]
    pub fn spread(
        &self,
        (sources, max_cost): (&[u32], u64),
        scale: impl Fn(u32) -> u32,
        mut note: impl FnMut(usize, Move),
        (costs, queue): (&mut [u64], &mut BucketQueue),
        meter: &mut Meter,
    ) -> Result<(), SolveError> {
        let portals = self.map.fixtures().filter(|fixtures| !fixtures.portals.is_empty());
        queue.reset(0, scale(self.map.dearest_common_price()).into(), true);
        for &source in sources {
            costs[source as usize] = 0;
            queue.push(0, source);
        }
        let mut expanded = 0;
        while let Some(place) = queue.pop() {
            let cost = queue.key();
            if costs[place as usize] != cost {
                continue;
            }
            expanded += 1;
            if expanded % ROUND == 0 {
                meter.spend(ROUND)?;
                queue.charge(meter)?;
            }
            let mut relax = |place: u32| {
                let mut directions = self.open[place as usize];
                while directions != 0 {
                    let direction = directions.trailing_zeros() as usize % 8;
                    directions &= directions - 1;
                    let mut next = place.wrapping_add(self.offsets[direction]);
                    let entered = if self.is_backward { place } else { next };
                    if portals.is_some()
                        && !self.is_backward
                        && let Some(far_end) = self.map.portal(self.cell(next))
                    {
                        next = self.area.index(far_end) as u32;
                    }
                    let cost =
                        cost + u64::from(scale(self.weights[direction] * self.cost(entered)));
                    if cost < costs[next as usize] && cost <= max_cost {
                        costs[next as usize] = cost;
                        note(next as usize, DIRECTIONS[direction]);
                        queue.push(cost, next);
                    }
                }
            };
            let mut entrances = portals
                .filter(|_| self.is_backward)
                .map(|fixtures| fixtures.portals_to(self.cell(place)));
            let is_entered = entrances.is_none() || self.map.portal(self.cell(place)).is_none();
            let mut own = is_entered.then_some(place);
            while let Some(entered) =
                own.take().or_else(|| Some(self.area.index(entrances.as_mut()?.next()?) as u32))
            {
                relax(entered);
            }
        }
        Ok(())
    }
}
