//! Groups of moving walls, and where a group is at any tick.

use super::timeline::{gcd, lcm, split_tick};
use super::{Area, Bitmap, Cell, Move, STRIP, bit_range};

/// What happens to a wall that drifts out of its area.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Default)]
#[non_exhaustive]
pub enum Edge {
    /// It blocks nothing while outside, and blocks again if its drift brings it back.
    #[default]
    Open,
    /// It comes in at the opposite side.
    Wrap,
}

/// Walls that move together, for [`MazeBuilder::moving_walls`](super::MazeBuilder::moving_walls).
///
/// ```
/// use mazeway::{Edge, Move, MovingWalls};
///
/// let door = MovingWalls::new([(0, 4)]).solid([true, true, false]);
/// let traffic = MovingWalls::new([(2, 0), (2, 5)]).drift([Move::Left]).edge(Edge::Wrap);
/// ```
#[derive(Debug, Clone, PartialEq, Eq)]
#[must_use]
pub struct MovingWalls {
    pub(crate) cells: Vec<Cell>,
    pub(crate) drift: Vec<Move>,
    pub(crate) solid: Vec<bool>,
    pub(crate) area: Option<Area>,
    pub(crate) edge: Edge,
}

impl MovingWalls {
    /// Walls on `cells` at tick 0. Until told otherwise they stand still and are always solid.
    pub fn new(cells: impl IntoIterator<Item = impl Into<Cell>>) -> Self {
        let cells = cells.into_iter().map(Into::into).collect();
        Self { cells, drift: Vec::new(), solid: Vec::new(), area: None, edge: Edge::Open }
    }

    /// Between tick `t` and the next, the group shifts by entry `t` modulo the length.
    pub fn drift(mut self, drift: impl IntoIterator<Item = Move>) -> Self {
        self.drift = drift.into_iter().collect();
        self
    }

    /// At tick `t`, the group covers its cells only if entry `t` modulo the length is true.
    pub fn solid(mut self, solid: impl IntoIterator<Item = bool>) -> Self {
        self.solid = solid.into_iter().collect();
        self
    }

    /// Confines the group to `area` instead of the whole grid.
    pub fn area(mut self, area: Area) -> Self {
        self.area = Some(area);
        self
    }

    /// What happens at the edge of the area. The default is [`Edge::Open`].
    pub fn edge(mut self, edge: Edge) -> Self {
        self.edge = edge;
        self
    }
}

/// A checked group that covers something at some tick.
#[derive(Debug, Clone)]
pub(crate) struct WallGroup {
    /// The walls at tick 0. Along an axis on which they wrap, the picture is stored twice over,
    /// so that any rotation of it is one plain window.
    bitmap: Bitmap,
    /// Where one copy of the picture lies at tick 0.
    home: Area,
    area: Area,
    edge: Edge,
    /// Whether the picture is doubled downwards, and rightwards.
    doubled: [bool; 2],
    /// Each drift, with the total shift before it in its round. Never empty.
    drift: Vec<(Move, [i64; 2])>,
    /// The shift of one whole round.
    lap: [i64; 2],
    solid: Vec<bool>,
}

impl WallGroup {
    /// `None` for a group that never covers anything. The cells must lie inside `area`.
    pub fn new(walls: MovingWalls, area: Area) -> Option<Self> {
        let bounds = Area::around(&walls.cells)?;
        if !walls.solid.is_empty() && !walls.solid.contains(&true) {
            return None;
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
        Some(Self {
            home,
            edge: walls.edge,
            doubled,
            solid: walls.solid,
            ..Self::filling(area, bitmap, &walls.drift)
        })
    }

    /// An open-edged, always solid group whose picture is as large as its area.
    pub fn filling(area: Area, bitmap: Bitmap, drift: &[Move]) -> Self {
        let drift = if drift.is_empty() { &[Move::Stay] } else { drift };
        let mut lap = [0; 2];
        let drift = drift.iter().map(|&step| {
            let (before, (down, right)) = (lap, step.delta());
            lap = [lap[0] + i64::from(down), lap[1] + i64::from(right)];
            (step, before)
        });
        let drift = drift.collect();
        let solid = Vec::new();
        Self { bitmap, home: area, area, edge: Edge::Open, doubled: [false; 2], drift, lap, solid }
    }

    /// The group as a caller would describe it.
    pub fn describe(&self) -> MovingWalls {
        let mut cells: Vec<Cell> = self
            .bitmap
            .cells()
            .map(|(row, column)| {
                Cell::new(self.home.top + row as u32, self.home.left + column as u32)
            })
            .filter(|&cell| self.home.contains(cell))
            .collect();
        cells.sort_unstable();
        MovingWalls::new(cells)
            .drift(self.drift.iter().map(|entry| entry.0))
            .solid(self.solid.iter().copied())
            .area(self.area)
            .edge(self.edge)
    }

    /// Where the group is at `tick`, or `None` if it is not solid then.
    #[inline(always)]
    pub fn at(&self, tick: u64) -> Option<Placement<'_>> {
        if !self.solid.is_empty() && !self.solid[split_tick(tick, self.solid.len()).0] {
            return None;
        }
        let (entry, laps) = split_tick(tick, self.drift.len());
        let (drift, before) = self.drift[entry];
        let origin = |axis: usize, home: u32, size: u32| {
            let (shift, size) = (self.lap[axis] * laps as i64 + before[axis], i64::from(size));
            i64::from(home) + if self.doubled[axis] { shift.rem_euclid(size) - size } else { shift }
        };
        Some(Placement {
            group: self,
            top: origin(0, self.home.top, self.home.rows),
            left: origin(1, self.home.left, self.home.columns),
            drift,
        })
    }

    /// A tick from which the group stays outside its area for good, if there is one.
    #[inline]
    pub fn gone_by(&self) -> Option<u64> {
        if self.edge == Edge::Wrap {
            return None;
        }
        let gone_along = |axis: usize, size: u32| {
            let lap = self.lap[axis];
            // Within a round the group may first move against its overall direction.
            let backswing = self.drift.iter().map(|entry| -entry.1[axis] * lap.signum()).max()?;
            let distance = u64::from(size) + backswing as u64;
            (lap != 0).then(|| distance.div_ceil(lap.unsigned_abs()) * self.drift.len() as u64)
        };
        gone_along(0, self.area.rows).into_iter().chain(gone_along(1, self.area.columns)).min()
    }

    /// The period of a group that never leaves for good. `None` on overflow.
    pub fn period(&self) -> Option<u64> {
        let laps = |axis: usize, size: u32| {
            u64::from(size) / gcd(size.into(), self.lap[axis].unsigned_abs())
        };
        let laps = lcm(laps(0, self.area.rows), laps(1, self.area.columns))?;
        lcm(laps.checked_mul(self.drift.len() as u64)?, self.solid.len().max(1) as u64)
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
    pub rows: std::ops::Range<i64>,
    pub columns: std::ops::Range<i64>,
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
