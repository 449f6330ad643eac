//! The connected components of a map, by union-find. No route leaves its component.
//!
//! A move joins its two cells even if it goes one way, needs a key, or is allowed only at some ticks.

use crate::solver::model::{Map, Move};
use crate::solver::search::{Meter, Result};

const WALL: u32 = u32::MAX;

pub(super) struct Components {
    /// Row by row, each cell's component.
    numbers: Vec<u32>,
    count: usize,
}

/// A cell's parent is never after it, so a root is the first cell of its component.
fn root(parents: &mut [u32], mut place: u32) -> u32 {
    while parents[place as usize] != place {
        parents[place as usize] = parents[parents[place as usize] as usize];
        place = parents[place as usize];
    }
    place
}

#[inline(always)]
fn join(parents: &mut [u32], one: usize, other: usize) {
    if parents[one] != parents[other] {
        let (one, other) = (root(parents, one as u32), root(parents, other as u32));
        parents[one.max(other) as usize] = one.min(other);
    }
}

impl Components {
    pub fn of(map: &Map, meter: &mut Meter) -> Result<Self> {
        let cells = map.cell_count();
        meter.reserve(cells * (1 + size_of::<u32>()))?;
        let (open, offsets) = (map.open_moves(), map.grid().offsets());
        let mut numbers: Vec<u32> = (0..cells as u32).collect();
        let earlier = [Move::Left, Move::Up, Move::UpLeft, Move::UpRight].map(|step| {
            let [there, back] = [step, step.opposite()].map(Move::direction_bit);
            (offsets[there.trailing_zeros() as usize], there, back)
        });
        for place in 0..cells {
            meter.spend(usize::from(place % 2 == 0))?;
            for (offset, there, back) in earlier {
                let other = (place as u32).wrapping_add(offset) as usize;
                if open.get(other).is_some_and(|other| open[place] & there | other & back != 0) {
                    join(&mut numbers, place, other);
                }
            }
        }
        for &(far_end, portal) in map.fixtures().iter().flat_map(|fixtures| &fixtures.portals) {
            if map.cost(far_end).is_some() {
                join(&mut numbers, map.index(far_end), map.index(portal));
            }
        }
        let (costs, mut count) = (map.costs().unwrap_or_default(), 0);
        for place in 0..cells {
            numbers[place] = match numbers[place] as usize {
                _ if costs.get(place).is_some_and(|&cost| cost < 0) => WALL,
                parent if parent < place => numbers[parent],
                _ => {
                    count += 1;
                    count as u32 - 1
                }
            };
        }
        Ok(Self { numbers, count })
    }

    /// `None` for a fixed wall.
    #[inline]
    pub fn at(&self, place: usize) -> Option<usize> {
        Some(self.numbers[place])
            .filter(|&component| component != WALL)
            .map(|component| component as usize)
    }

    pub fn count(&self) -> usize {
        self.count
    }

    pub fn bytes(&self) -> usize {
        size_of_val(&self.numbers[..])
    }
}
