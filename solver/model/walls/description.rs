//! A group of moving walls as a caller describes it.

use crate::solver::model::{Area, Cell, Move};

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

/// Walls that move together, for [`MazeBuilder::moving_walls`](crate::MazeBuilder::moving_walls).
///
/// ```
/// use mazeway::{Edge, Move, MovingWalls};
///
/// let door = MovingWalls::new([(0, 4)]).solid([true, true, false]);
/// let traffic = MovingWalls::new([(2, 0), (2, 5)]).drift([Move::Left]).edge(Edge::Wrap);
/// let robot = MovingWalls::new([(3, 3)]).drift([Move::Up, Move::Up]).drift_once(true);
/// let closed_aisle = MovingWalls::new([(4, 1)]).from_tick(10).until_tick(50);
/// ```
#[derive(Debug, Clone, Default, PartialEq, Eq)]
#[must_use]
pub struct MovingWalls {
    pub(crate) cells: Vec<Cell>,
    pub(crate) drift: Vec<Move>,
    pub(crate) solid: Vec<bool>,
    pub(crate) area: Option<Area>,
    pub(crate) edge: Edge,
    pub(crate) symbols: String,
    pub(crate) from_tick: u32,
    pub(crate) until_tick: Option<u32>,
    pub(crate) drift_once: bool,
}

impl MovingWalls {
    /// Walls on `cells` at their first tick. Until told otherwise they stand still and are always solid.
    pub fn new(cells: impl IntoIterator<Item = impl Into<Cell>>) -> Self {
        Self { cells: cells.into_iter().map(Into::into).collect(), ..Self::default() }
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

    /// Adds the cells of the maze's drawing that are drawn with any of these characters.
    pub fn symbols(mut self, symbols: impl Into<String>) -> Self {
        self.symbols = symbols.into();
        self
    }

    /// Starts the group's own clock at `tick`. Before, it covers nothing, and its drift and its
    /// solid ticks count from there. The default is 0.
    pub fn from_tick(mut self, tick: u32) -> Self {
        self.from_tick = tick;
        self
    }

    /// From `tick` on, the group covers nothing.
    pub fn until_tick(mut self, tick: u32) -> Self {
        self.until_tick = Some(tick);
        self
    }

    /// Whether the group stands still after the last entry of its drift, instead of beginning again.
    pub fn drift_once(mut self, drift_once: bool) -> Self {
        self.drift_once = drift_once;
        self
    }

    /// What [`Self::new`] was given. A group that comes from a maze has its drawn cells here too.
    pub fn get_cells(&self) -> &[Cell] {
        &self.cells
    }

    /// What [`Self::drift`] set.
    pub fn get_drift(&self) -> &[Move] {
        &self.drift
    }

    /// What [`Self::solid`] set.
    pub fn get_solid(&self) -> &[bool] {
        &self.solid
    }

    /// What [`Self::area`] set.
    pub fn get_area(&self) -> Option<Area> {
        self.area
    }

    /// What [`Self::edge`] set.
    pub fn get_edge(&self) -> Edge {
        self.edge
    }

    /// What [`Self::symbols`] set.
    pub fn get_symbols(&self) -> &str {
        &self.symbols
    }

    /// What [`Self::from_tick`] set.
    pub fn get_from_tick(&self) -> u32 {
        self.from_tick
    }

    /// What [`Self::until_tick`] set.
    pub fn get_until_tick(&self) -> Option<u32> {
        self.until_tick
    }

    /// What [`Self::drift_once`] set.
    pub fn get_drift_once(&self) -> bool {
        self.drift_once
    }
}
