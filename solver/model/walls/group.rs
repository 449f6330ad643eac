//! One group of moving walls, and where it is at any tick.

use std::borrow::Cow;
use std::collections::BTreeSet;
use std::ops::Range;

use foldhash::HashMap;

use super::{Edge, MovingWalls};
use crate::solver::model::moves::split_tick;
use crate::solver::model::{Area, Bitmap, Cell, MazeError, Move, STRIP, bit_range};

/// The end of a life that has none.
pub(crate) const NEVER: u64 = u64::MAX;

/// One entry of a drift.
#[derive(Debug, Clone, Copy)]
pub(super) struct DriftEntry {
    pub step: Move,
    /// The total shift before it in its round.
    pub before: [i32; 2],
}

/// A checked group that covers something at some tick.
#[derive(Debug, Clone)]
pub(crate) struct WallGroup {
    /// The walls at their first tick. Along an axis on which they wrap, the picture is stored twice
    /// over, so that any rotation of it is one plain window.
    bitmap: Bitmap,
    /// Where one copy of the picture lies at that tick.
    home: Area,
    pub(super) area: Area,
    pub(super) edge: Edge,
    /// Whether the picture is doubled downwards, and rightwards.
    doubled: [bool; 2],
    /// Never empty. A drift that happens once has a stay added, which lasts for ever.
    pub(super) drift: Cow<'static, [DriftEntry]>,
    pub(super) drifts_once: bool,
    /// The shift of one whole round.
    pub(super) lap: [i64; 2],
    pub(super) solid: Vec<bool>,
    /// The ticks at which it exists.
    pub(super) life: Range<u64>,
    /// A tick from which it covers nothing, having ended or drifted away.
    pub(super) end: u64,
    pub(super) stands_still: bool,
}

impl WallGroup {
    /// Checks group number `group` of a maze, and adds the cells of its symbols, which are `drawn`.
    pub(in crate::solver::model) fn check(
        mut walls: MovingWalls,
        group: usize,
        grid: Area,
        drawn: &HashMap<char, Vec<Cell>>,
    ) -> Result<Option<Self>, MazeError> {
        let (area, from_tick) = (walls.area.unwrap_or(grid), walls.from_tick);
        MazeError::require_within(grid, area, || format!("moving_walls[{group}].area"))?;
        let first_outside =
            |cells: &[Cell]| (0..).zip(cells.iter().copied()).find(|wall| !area.contains(wall.1));
        if let Some((index, cell)) = first_outside(&walls.cells) {
            return Err(MazeError::WallOutsideArea { group, index, cell, area });
        }
        if let Some(until_tick) = walls.until_tick.filter(|&tick| tick <= from_tick) {
            return Err(MazeError::EmptyLifetime { group, from_tick, until_tick });
        }
        let mut symbols = BTreeSet::new();
        for symbol in walls.symbols.chars().filter(|&symbol| symbols.insert(symbol)) {
            if let Some((_, cell)) = first_outside(&drawn[&symbol]) {
                return Err(MazeError::SymbolOutsideArea { group, symbol, cell, area });
            }
            walls.cells.extend(&drawn[&symbol]);
        }
        Ok(Self::new(walls, area))
    }

    /// `None` for a group that never covers anything. The cells must lie inside `area`.
    fn new(mut walls: MovingWalls, area: Area) -> Option<Self> {
        let bounds = Area::around(&walls.cells)?;
        if !walls.solid.is_empty() && !walls.solid.contains(&true) {
            return None;
        }
        if !walls.solid.contains(&false) {
            walls.solid.clear();
        }
        let wraps = walls.edge == Edge::Wrap;
        let home = if wraps { area } else { bounds };
        let doubled = [
            wraps && walls.drift.iter().any(|step| step.delta().0 != 0),
            wraps && walls.drift.iter().any(|step| step.delta().1 != 0),
        ];
        let (rows, columns) = (home.rows as usize, home.columns as usize);
        let [tall, wide] = doubled.map(|doubled| 1 + usize::from(doubled));
        let cells = walls.cells.iter().flat_map(|cell| {
            let (row, column) =
                ((cell.row - home.top) as usize, (cell.column - home.left) as usize);
            (0..tall * wide)
                .map(move |copy| (row + copy / wide * rows, column + copy % wide * columns))
        });
        let bitmap = Bitmap::from_cells(
            (rows * tall, columns * wide),
            walls.cells.len() * tall * wide,
            cells,
        );
        let drifts_once = walls.drift_once && !walls.drift.is_empty();
        let rest = (drifts_once || walls.drift.is_empty()).then_some(Move::Stay);
        let mut lap = [0_i32; 2];
        let entries = walls.drift.iter().copied().chain(rest).map(|step| {
            let (before, (down, right)) = (lap, step.delta());
            lap = [lap[0].wrapping_add(down), lap[1].wrapping_add(right)];
            DriftEntry { step, before }
        });
        let group = Self {
            bitmap,
            home,
            area,
            edge: walls.edge,
            doubled,
            drift: entries.collect(),
            drifts_once,
            lap: lap.map(i64::from),
            solid: walls.solid,
            life: walls.from_tick.into()..walls.until_tick.map_or(NEVER, u64::from),
            end: NEVER,
            stands_still: walls.drift.iter().all(|&step| step == Move::Stay),
        };
        Some(Self { end: group.work_out_end(), ..group })
    }

    /// The walls of a falling board, whose picture is as large as its `grid`.
    #[inline(always)]
    pub fn falling(grid: Area, bitmap: Bitmap) -> Self {
        Self {
            bitmap,
            home: grid,
            area: grid,
            edge: Edge::Open,
            doubled: [false; 2],
            drift: Cow::Borrowed(&[DriftEntry { step: Move::Down, before: [0; 2] }]),
            drifts_once: false,
            lap: [1, 0],
            solid: Vec::new(),
            life: 0..NEVER,
            end: grid.rows.into(),
            stands_still: false,
        }
    }

    /// Where the walls are at the group's first tick.
    pub fn cells(&self) -> impl Iterator<Item = Cell> {
        let cells = self.bitmap.cells();
        let cells = cells.map(|(row, column)| {
            Cell::new(self.home.top + row as u32, self.home.left + column as u32)
        });
        cells.filter(|&cell| self.home.contains(cell))
    }

    pub fn work_to_copy(&self) -> usize {
        8 + self.wall_count() + self.drift.len()
    }

    pub fn wall_count(&self) -> usize {
        self.bitmap.count() >> self.doubled.into_iter().map(u32::from).sum::<u32>()
    }

    /// The group as a caller would describe it.
    pub fn describe(&self) -> MovingWalls {
        let mut cells: Vec<Cell> = self.cells().collect();
        cells.sort_unstable();
        let entries = &self.drift[..self.drift.len() - usize::from(self.drifts_once)];
        MovingWalls {
            cells,
            drift: entries.iter().map(|entry| entry.step).collect(),
            solid: self.solid.clone(),
            area: Some(self.area),
            edge: self.edge,
            symbols: String::new(),
            from_tick: self.life.start as u32,
            until_tick: self.life.end.try_into().ok(),
            drift_once: self.drifts_once,
        }
    }

    /// Where the group is at `tick`, or `None` if it covers nothing then.
    #[inline(always)]
    pub fn at(&self, tick: u64) -> Option<Placement<'_>> {
        let age = tick.wrapping_sub(self.life.start);
        if self.life.contains(&tick) && self.is_solid(age) { Some(self.placed(age)) } else { None }
    }

    /// `age` is the ticks since the group's first.
    #[inline(always)]
    pub(super) fn is_solid(&self, age: u64) -> bool {
        self.solid.is_empty() || self.solid[split_tick(age, self.solid.len()).0]
    }

    /// Where the group is at `age`, solid or not.
    #[inline(always)]
    pub(super) fn placed(&self, age: u64) -> Placement<'_> {
        let (entry, laps) = match self.drift.len() {
            length @ 2.. if self.drifts_once => (age.min(length as u64 - 1) as usize, 0),
            length => split_tick(age, length),
        };
        let DriftEntry { step, before } = self.drift[entry];
        let origin = |axis: usize, home: u32, size: u32| {
            let (shift, size) =
                (self.lap[axis] * laps as i64 + i64::from(before[axis]), i64::from(size));
            i64::from(home) + if self.doubled[axis] { shift.rem_euclid(size) - size } else { shift }
        };
        Placement {
            group: self,
            top: origin(0, self.home.top, self.home.rows),
            left: origin(1, self.home.left, self.home.columns),
            drift: step,
        }
    }

    /// One copy of the picture as a single word, `stride` bits to a row. It must fit.
    #[inline]
    pub fn packed(&self, stride: u32) -> u64 {
        let one_copy = bit_range(0, self.home.columns.into());
        (0..self.home.rows).fold(0, |packed, row| {
            packed | (self.bitmap.word(0, row as usize) & one_copy) << (row * stride)
        })
    }
}

/// A solid group at one tick.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Placement<'a> {
    group: &'a WallGroup,
    /// Where the first cell of the group's bitmap lies.
    top: i64,
    left: i64,
    /// What the group does between this tick and the next.
    pub drift: Move,
}

/// The part of a picture that shows: `rows` and `columns` of the grid, for a picture whose first
/// cell lies at `top`, `left`.
pub(crate) struct Patch {
    pub top: i64,
    pub left: i64,
    pub rows: Range<i64>,
    pub columns: Range<i64>,
}

impl Placement<'_> {
    #[inline]
    pub fn covers(&self, cell: Cell) -> bool {
        let (row, column) = (i64::from(cell.row), i64::from(cell.column));
        self.group.area.contains(cell)
            && self.group.bitmap.contains(row - self.top, column - self.left)
    }

    /// Sets in `out`, one word for each row from `top`, the covered cells of `strip`.
    #[inline(always)]
    pub fn stamp(&self, strip: usize, top: usize, out: &mut [u64]) {
        let (rows, columns) = self.group.bitmap.size();
        let patch = self.patch(self.top, self.left, rows as i64, columns as i64);
        let (top, left) = (top as i64, (strip * STRIP) as i64);
        let mask = bit_range(patch.columns.start - left, patch.columns.end - left);
        let (from, to) = (patch.rows.start.max(top), patch.rows.end.min(top + out.len() as i64));
        if mask != 0 && from < to {
            let out = &mut out[(from - top) as usize..(to - top) as usize];
            self.group.bitmap.add_window((from - self.top) as usize, left - self.left, mask, out);
        }
    }

    /// Calls `visit` for each single copy of the picture that shows, at most four.
    #[inline(always)]
    pub fn for_each_copy(&self, mut visit: impl FnMut(Patch)) {
        let (rows, columns) = (i64::from(self.group.home.rows), i64::from(self.group.home.columns));
        for below in 0..1 + i64::from(self.group.doubled[0]) {
            for beside in 0..1 + i64::from(self.group.doubled[1]) {
                let patch = self.patch(
                    self.top + below * rows,
                    self.left + beside * columns,
                    rows,
                    columns,
                );
                if !patch.rows.is_empty() && !patch.columns.is_empty() {
                    visit(patch);
                }
            }
        }
    }

    #[inline(always)]
    fn patch(&self, top: i64, left: i64, rows: i64, columns: i64) -> Patch {
        let area = self.group.area;
        let clip = |start: i64, size: i64, limit: u32, extent: u32| {
            start.max(limit.into())..(start + size).min(i64::from(limit + extent))
        };
        Patch {
            top,
            left,
            rows: clip(top, rows, area.top, area.rows),
            columns: clip(left, columns, area.left, area.columns),
        }
    }
}
