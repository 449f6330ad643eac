//! Finds the groups that may cover a cell, with no pass over the others.
//!
//! A group with few cells or few places is traced: each cell that it passes gets a window of ticks.
//! Any other is filed by the rectangle that it sweeps, in at most four blocks of about that shape.
//! Either way the index grows with the request, and not with the period. It only narrows the
//! choice: [`WallGroup::at`] has the last word.

use super::{Edge, WallGroup};
use crate::solver::model::{Area, Cell, Move};

/// A group is traced if that takes at most this many windows for each of its cells and places.
const WINDOWS_PER_ENTRY: usize = 4;
const NO_WINDOW: u32 = u32::MAX;

/// The ticks at which a group may cover a cell or a block. `u32::MAX` stands for all from there on.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Window {
    pub first: u32,
    pub last: u32,
    pub group: u32,
    next: u32,
}

fn clamped(tick: u64) -> u32 {
    tick.try_into().unwrap_or(u32::MAX)
}

/// A number below `lists`.
#[inline(always)]
fn hashed(key: u64, lists: usize) -> usize {
    (((key.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 32) * lists as u64) >> 32) as usize
}

/// Lists of windows, chained.
#[derive(Debug, Clone)]
struct Chains {
    /// The newest window of each list, and the list's length.
    heads: Vec<(u32, u32)>,
    windows: Vec<Window>,
}

impl Chains {
    fn new(lists: usize, windows: usize) -> Self {
        Self { heads: vec![(NO_WINDOW, 0); lists], windows: Vec::with_capacity(windows) }
    }

    #[inline(always)]
    fn hashed(&self, key: u64) -> usize {
        hashed(key, self.heads.len())
    }

    /// Gives a window to each cell that one wall of a group that drifts once stands on. Among many
    /// robots, this loop is most of a trip's time.
    #[inline(never)]
    fn follow(
        &mut self,
        number: u32,
        group: &WallGroup,
        home: Cell,
        list_of: impl Fn(usize, Cell) -> usize,
    ) {
        let ((born, dies), heads) = (group.lifetime(), self.heads.as_mut_slice());
        let entries =
            &group.drift[..group.drift.len().min(((dies - born) as usize).saturating_add(1))];
        let mut windows = std::mem::take(&mut self.windows);
        let (mut arrived, area) = (born, group.area);
        for (age, entry) in (0..).zip(entries) {
            // It stays where its drift, or its life, ends.
            let last = match entry.step {
                _ if age as usize + 1 == entries.len() => dies,
                Move::Stay => continue,
                _ => born + age,
            };
            let first = std::mem::replace(&mut arrived, last.wrapping_add(1));
            if let Some(cell) = shifted(home, entry.before, area, group.edge) {
                let head = &mut heads[list_of(heads.len(), cell)];
                let next = std::mem::replace(head, (windows.len() as u32, head.1 + 1)).0;
                windows.push(Window { first, last, group: number, next });
            }
        }
        self.windows = windows;
    }

    #[inline(always)]
    fn push(&mut self, list: usize, group: u32, (first, last): (u32, u32)) {
        let head = &mut self.heads[list];
        self.windows.push(Window { first, last, group, next: head.0 });
        *head = (self.windows.len() as u32 - 1, head.1 + 1);
    }

    /// For a group whose windows are all the same.
    fn push_unless_there(&mut self, list: usize, group: u32, ticks: (u32, u32)) {
        if self.list(list).next().is_none_or(|window| window.group != group) {
            self.push(list, group, ticks);
        }
    }

    #[inline(always)]
    fn list(&self, list: usize) -> impl Iterator<Item = &Window> {
        let first = self.windows.get(self.heads[list].0 as usize);
        std::iter::successors(first, |window| self.windows.get(window.next as usize))
    }

    fn longest(&self) -> usize {
        self.heads.iter().map(|head| head.1).max().unwrap_or(0) as usize
    }
}

/// A block is 2 to these powers high and wide.
type Shape = (u32, u32);

fn block_key((down, across): Shape, row: u32, column: u32) -> u64 {
    (u64::from(row >> down) << 32 | u64::from(column >> across))
        ^ u64::from(down << 5 | across) << 52
}

#[derive(Debug, Clone)]
pub(crate) struct WallIndex {
    /// The width of the grid, where each cell has a list of its own. Otherwise cells share lists.
    own_lists: Option<usize>,
    by_cell: Chains,
    by_block: Chains,
    shapes: Vec<Shape>,
    /// Whether each window of a cell is covered at all of its ticks, and there are no others.
    pub is_exact: bool,
    /// The most windows that one question can meet.
    pub longest: usize,
}

impl WallIndex {
    pub(super) fn new(groups: &[WallGroup], grid: Area) -> Self {
        let counts: Vec<Option<usize>> = groups.iter().map(WallGroup::windows_to_trace).collect();
        let (windows, swept) = (
            counts.iter().flatten().sum::<usize>(),
            counts.iter().filter(|count| count.is_none()).count(),
        );
        let own_lists = (grid.cell_count() <= 2 * windows).then_some(grid.columns as usize);
        let mut index = Self {
            own_lists,
            by_cell: Chains::new(own_lists.map_or(windows + 1, |_| grid.cell_count()), windows),
            by_block: Chains::new(8 * swept + 1, 4 * swept),
            shapes: Vec::new(),
            is_exact: groups.iter().all(WallGroup::has_exact_windows),
            longest: 0,
        };
        for ((number, group), count) in (0..).zip(groups).zip(counts) {
            match count {
                Some(_) => index.trace(number, group),
                None => index.file_by_sweep(number, group),
            }
        }
        index.longest = index.by_cell.longest() + index.shapes.len() * index.by_block.longest();
        index
    }

    #[inline(always)]
    fn list_of(&self, cell: Cell) -> usize {
        match self.own_lists {
            Some(columns) => cell.row as usize * columns + cell.column as usize,
            None => self.by_cell.hashed(block_key((0, 0), cell.row, cell.column)),
        }
    }

    fn trace(&mut self, number: u32, group: &WallGroup) {
        let life = group.lifetime();
        for cell in group.cells() {
            if !group.drifts_once {
                for cell in group
                    .drift
                    .iter()
                    .filter_map(|entry| shifted(cell, entry.before, group.area, group.edge))
                {
                    self.by_cell.push_unless_there(self.list_of(cell), number, life);
                }
                continue;
            }
            match self.own_lists {
                Some(columns) => self.by_cell.follow(number, group, cell, |_, cell| {
                    cell.row as usize * columns + cell.column as usize
                }),
                None => self.by_cell.follow(number, group, cell, |lists, cell| {
                    hashed(block_key((0, 0), cell.row, cell.column), lists)
                }),
            }
        }
    }

    fn file_by_sweep(&mut self, number: u32, group: &WallGroup) {
        let (rows, columns) = (group.sweep(0), group.sweep(1));
        let power = |(first, last): (u32, u32)| (last - first + 1).next_power_of_two().ilog2();
        let shape = (power(rows), power(columns));
        if !self.shapes.contains(&shape) {
            self.shapes.push(shape);
        }
        for row in [rows.0, rows.1] {
            for column in [columns.0, columns.1] {
                let list = self.by_block.hashed(block_key(shape, row, column));
                self.by_block.push_unless_there(list, number, group.lifetime());
            }
        }
    }

    /// Whether [`Self::windows`] can give those of other cells too.
    pub fn shares_lists(&self) -> bool {
        self.own_lists.is_none()
    }

    /// The windows of the traced groups on `cell`, which is in the grid.
    #[inline(always)]
    pub fn windows(&self, cell: Cell) -> impl Iterator<Item = &Window> {
        self.by_cell.list(self.list_of(cell))
    }

    /// Calls `visit`, once or more, with each group that may cover `cell` from tick `first` to `last`.
    #[inline(never)]
    pub(super) fn for_each_near(
        &self,
        cell: Cell,
        (first, last): (u64, u64),
        mut visit: impl FnMut(usize),
    ) {
        let (first, last) = (clamped(first), clamped(last));
        let mut consider = |window: &Window| {
            if window.first <= last && first <= window.last {
                visit(window.group as usize);
            }
        };
        self.windows(cell).for_each(&mut consider);
        for &shape in &self.shapes {
            let list = self.by_block.hashed(block_key(shape, cell.row, cell.column));
            self.by_block.list(list).for_each(&mut consider);
        }
    }
}

impl WallGroup {
    fn lifetime(&self) -> (u32, u32) {
        (clamped(self.life.start), clamped(self.life.end - 1))
    }

    /// `None` for a group that travels on for ever, or would take too many.
    fn windows_to_trace(&self) -> Option<usize> {
        let outlasts_the_windows = self.life.start + self.drift.len() as u64 >= u32::MAX.into();
        if outlasts_the_windows || (!self.drifts_once && self.lap != [0; 2]) {
            return None;
        }
        let (cells, places) = (self.wall_count(), self.drift.len());
        cells.checked_mul(places).filter(|&windows| windows <= WINDOWS_PER_ENTRY * (cells + places))
    }

    pub(super) fn has_exact_windows(&self) -> bool {
        self.solid.is_empty()
            && (self.drifts_once || self.stands_still)
            && self.windows_to_trace().is_some()
    }

    /// The first and the last row, or column, that the group may ever cover.
    fn sweep(&self, axis: usize) -> (u32, u32) {
        let Area { top, left, rows, columns } = self.area;
        let (first, last) = [(top, top + rows - 1), (left, left + columns - 1)][axis];
        let extremes = |(least, most): (i64, i64), value: i64| (least.min(value), most.max(value));
        let cells = self.cells().map(|cell| i64::from([cell.row, cell.column][axis]));
        let home = cells.fold((i64::MAX, 0), extremes);
        let swing =
            self.drift.iter().map(|entry| i64::from(entry.before[axis])).fold((0, 0), extremes);
        let (least, most) = (home.0 + swing.0, home.1 + swing.1);
        let travels = !self.drifts_once && self.lap[axis] != 0;
        if travels || least < first.into() || most > last.into() {
            (first, last)
        } else {
            (least as u32, most as u32)
        }
    }
}

/// Where the wall that began on `cell` is after `shift`, unless that is outside the area.
#[inline(always)]
fn shifted(cell: Cell, shift: [i32; 2], area: Area, edge: Edge) -> Option<Cell> {
    let Area { top, left, rows, columns } = area;
    let row = (cell.row - top).wrapping_add_signed(shift[0]);
    let column = (cell.column - left).wrapping_add_signed(shift[1]);
    if row < rows && column < columns {
        return Some(Cell::new(top + row, left + column));
    }
    let wrapped = |offset: u32, size: u32| (offset as i32).rem_euclid(size as i32) as u32;
    (edge == Edge::Wrap)
        .then(|| Cell::new(top + wrapped(row, rows), left + wrapped(column, columns)))
}
