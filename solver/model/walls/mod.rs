//! Moving walls: all the groups of a trip, and who covers a cell at a tick.

mod description;
mod future;
mod group;
mod index;

pub use self::description::{Edge, MovingWalls};
pub(crate) use self::group::{NEVER, Placement, WallGroup};
pub(crate) use self::index::WallIndex;
use super::{Area, Cell};

/// Asking this many groups is as fast as asking an index.
const MOST_UNINDEXED_GROUPS: usize = 4;

#[derive(Debug, Clone)]
pub(crate) struct Walls {
    pub groups: Vec<WallGroup>,
    pub index: Option<Box<WallIndex>>,
    pub have_one_off_group: bool,
}

impl Walls {
    #[inline(always)]
    pub fn new(groups: Vec<WallGroup>, grid: Area) -> Self {
        // An exact index serves more than questions: safe intervals are read from it.
        let is_indexed = groups.len() > MOST_UNINDEXED_GROUPS
            || (!groups.is_empty() && groups.iter().all(WallGroup::has_exact_windows));
        Self {
            index: is_indexed.then(|| Box::new(WallIndex::new(&groups, grid))),
            have_one_off_group: groups
                .iter()
                .any(|group| group.drifts_once || group.life != (0..NEVER)),
            groups,
        }
    }

    /// Calls `visit`, once or more, with each group that may cover `cell` at one of `ticks`, the
    /// first to the last, and with its number. The cell must be in the grid.
    #[inline(always)]
    pub fn for_each_near<'a>(
        &'a self,
        cell: Cell,
        ticks: (u64, u64),
        mut visit: impl FnMut(usize, &'a WallGroup),
    ) {
        match &self.index {
            Some(index) => {
                index.for_each_near(cell, ticks, |number| visit(number, &self.groups[number]))
            }
            None => {
                for (number, group) in self.groups.iter().enumerate() {
                    visit(number, group);
                }
            }
        }
    }

    /// The work of the questions about one move.
    #[inline]
    pub fn work(&self) -> usize {
        self.index.as_ref().map_or(self.groups.len(), |index| index.longest.div_ceil(8))
    }

    #[inline]
    pub fn cover(&self, cell: Cell, tick: u64) -> bool {
        let mut is_covered = false;
        self.for_each_near(cell, (tick, tick), |_, group| {
            is_covered |= group.at(tick).is_some_and(|walls| walls.covers(cell));
        });
        is_covered
    }

    /// The tick from which no wall ever covers `cell` again, or [`NEVER`], and the last group to
    /// leave it. `spend` is told of the work, and may stop it.
    pub fn leave_for_good<E>(
        &self,
        cell: Cell,
        spend: &mut impl FnMut(usize) -> Result<(), E>,
    ) -> Result<(u64, Option<usize>), E> {
        spend(1 + self.work())?;
        if self.index.as_ref().is_some_and(|index| index.is_exact) {
            let last = self
                .exact_windows(cell)
                .map(|(_, last, group)| (last.saturating_add(1), Some(group)))
                .max();
            return Ok(last.unwrap_or((0, None)));
        }
        let mut near = Vec::new();
        self.for_each_near(cell, (0, NEVER), |number, _| near.push(number));
        near.sort_unstable();
        near.dedup();
        near.into_iter().try_fold((0, None), |latest, number| {
            let tick = self.groups[number].leaves_for_good(cell, spend)?;
            Ok(if tick > latest.0 { (tick, Some(number)) } else { latest })
        })
    }

    /// Each stay of a group on `cell`: its first tick, its last or [`NEVER`], and the group.
    /// The index must be exact.
    #[inline(always)]
    pub fn exact_windows(&self, cell: Cell) -> impl Iterator<Item = (u64, u64, usize)> {
        self.index.iter().flat_map(move |index| {
            let windows = index.windows(cell).map(|window| {
                let last = if window.last == u32::MAX { NEVER } else { window.last.into() };
                (u64::from(window.first), last, window.group as usize)
            });
            windows.filter(move |&(first, _, group)| {
                !index.shares_lists()
                    || self.groups[group].at(first).is_some_and(|walls| walls.covers(cell))
            })
        })
    }
}
