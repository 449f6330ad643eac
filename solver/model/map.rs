//! A map: all of a maze that stays the same from one trip to the next.

use std::any::Any;
use std::borrow::Cow;
use std::sync::{Arc, OnceLock};

use super::fixtures::heap_bytes;
use super::moves::split_tick;
use super::outliers::Outliers;
use super::{
    Area, Cell, CornerRule, CostRule, Fixture, Fixtures, Keys, MoveSet, MoveWeights, Terrain,
    TileRules,
};

/// A grid and the rules of moving through it, with no moving walls and no trip.
///
/// A map never changes: [`Self::changed`] makes another. Its clones and trips share its memory.
///
/// ```
/// use mazeway::{Maze, Scratch, Solver};
///
/// let map = Maze::builder(2, 2).costs([1, 5, 2, 1]).build_map()?;
/// let (solver, mut scratch) = (Solver::new(), Scratch::new());
/// for (goal, cost) in [((1, 0), 2), ((1, 1), 3)] {
///     let maze = map.trip().start((0, 0)).goal(goal).build()?;
///     assert_eq!(solver.solve_in(&maze, &mut scratch)?.cost(), Some(cost));
/// }
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Debug, Clone)]
pub struct Map {
    pub(super) parts: Arc<MapParts>,
    pub(super) attached: Option<Arc<Attached<dyn Attachment>>>,
}

#[derive(Debug)]
pub(super) struct Attached<T: ?Sized> {
    /// The map from which it was worked out. Those that have changed since are no easier to cross.
    pub origin: Map,
    data: T,
}

/// What others have worked out from a map, and keep with it. It changes none of the map's rules.
pub(crate) trait Attachment:
    Any + Send + Sync + std::fmt::Debug + std::panic::RefUnwindSafe
{
    fn bytes(&self) -> usize;
}

#[derive(Debug)]
pub(super) struct MapParts {
    pub rows: u32,
    pub columns: u32,
    pub layout: Layout,
    pub terrain: Terrain,
    pub move_cycle: Cow<'static, [MoveSet]>,
    /// The moves that the cycle allows at one tick or another.
    pub all_moves: MoveSet,
    pub corner_rule: CornerRule,
    pub move_weights: MoveWeights,
    pub cost_rule: CostRule,
    pub open_moves: OnceLock<Box<[u8]>>,
    pub outliers: OnceLock<Option<Outliers>>,
}

/// What each cell is: the part of a map that tiles change.
#[derive(Debug, Clone, Default)]
pub(super) struct Layout {
    /// Row by row; empty where every cell costs 1.
    pub costs: Vec<i32>,
    pub marks: Marks,
    pub fixtures: Option<Box<Fixtures>>,
    pub tile_rules: TileRules,
}

/// The starts and goals that the legend and the tiles mark, in order.
#[derive(Debug, Clone, Default)]
pub(super) struct Marks {
    pub starts: Vec<Cell>,
    pub goals: Vec<Cell>,
}

impl Map {
    #[inline]
    pub(super) fn new(parts: MapParts) -> Self {
        Self { parts: Arc::new(parts), attached: None }
    }

    pub(crate) fn with_attachment(&self, data: impl Attachment) -> Self {
        let attached = Arc::new(Attached { origin: self.without_attachment(), data });
        Self { parts: self.parts.clone(), attached: Some(attached) }
    }

    pub(crate) fn without_attachment(&self) -> Self {
        Self { parts: self.parts.clone(), attached: None }
    }

    /// Also the map from which it was worked out, on which no move pays more than on this one.
    #[inline]
    pub(crate) fn attachment(&self) -> Option<(&dyn Attachment, &Self)> {
        self.attached.as_deref().map(|attached| (&attached.data, &attached.origin))
    }

    /// Whether it has an attachment that was worked out from this very map.
    #[inline]
    pub(crate) fn has_own_attachment(&self) -> bool {
        self.attachment().is_some_and(|(_, origin)| Arc::ptr_eq(&origin.parts, &self.parts))
    }

    /// The same map with other `costs`, one for each cell, of which none is dearer than before.
    pub(crate) fn with_costs(&self, costs: Vec<i32>) -> Self {
        let terrain = Terrain::survey(&costs, self.cell_count()).unwrap_or(self.terrain());
        let Layout { marks, fixtures, tile_rules, .. } = &self.parts.layout;
        let (marks, fixtures, tile_rules) = (marks.clone(), fixtures.clone(), tile_rules.clone());
        self.with_layout(Layout { costs, marks, fixtures, tile_rules }, terrain)
    }

    pub(super) fn with_layout(&self, layout: Layout, terrain: Terrain) -> Self {
        Self::new(MapParts {
            layout,
            terrain,
            move_cycle: self.parts.move_cycle.clone(),
            open_moves: OnceLock::new(),
            outliers: OnceLock::new(),
            ..*self.parts
        })
    }

    /// The height of the grid.
    #[inline]
    pub fn rows(&self) -> u32 {
        self.parts.rows
    }

    /// The width of the grid.
    #[inline]
    pub fn columns(&self) -> u32 {
        self.parts.columns
    }

    /// The cost of `cell`. `None` on a fixed wall or outside the grid.
    #[inline]
    pub fn cost(&self, cell: Cell) -> Option<u32> {
        if !self.contains(cell) {
            return None;
        }
        self.parts.layout.costs.get(self.index(cell)).map_or(Some(1), |&cost| cost.try_into().ok())
    }

    /// The move sets, one for each tick of the cycle.
    #[inline]
    pub fn move_cycle(&self) -> &[MoveSet] {
        &self.parts.move_cycle
    }

    /// Whether diagonal moves may brush past fixed walls.
    #[inline]
    pub fn corner_rule(&self) -> CornerRule {
        self.parts.corner_rule
    }

    /// What each kind of move pays, as a multiple of its cell's cost.
    #[inline]
    pub fn move_weights(&self) -> MoveWeights {
        self.parts.move_weights
    }

    /// Which cells a move pays for.
    #[inline]
    pub fn cost_rule(&self) -> CostRule {
        self.parts.cost_rule
    }

    /// What each kind of move pays among cells that all cost 1.
    #[inline]
    pub(crate) fn paid_weights(&self) -> MoveWeights {
        self.move_weights().times(self.cost_rule().cells_paid())
    }

    #[inline]
    pub(crate) fn has_portals(&self) -> bool {
        self.fixtures().is_some_and(|fixtures| !fixtures.portals.is_empty())
    }

    /// The moves that `cell` lets a walker make from it: all nine, unless a tile says otherwise.
    pub fn exits(&self, cell: Cell) -> MoveSet {
        self.fixture(cell).exits
    }

    /// The far end of the portal on `cell`, if there is one.
    #[inline]
    pub fn portal(&self, cell: Cell) -> Option<Cell> {
        self.fixture(cell).far_end
    }

    /// The names of the keys that standing on `cell` gives.
    pub fn gives_keys(&self, cell: Cell) -> impl Iterator<Item = &str> {
        self.key_names(self.fixture(cell).gives)
    }

    /// The names of the keys without which no move may end on `cell`.
    pub fn needs_keys(&self, cell: Cell) -> impl Iterator<Item = &str> {
        self.key_names(self.fixture(cell).needs)
    }

    /// The [kind](crate::Tile::kind) of `cell`.
    pub fn kind(&self, cell: Cell) -> &str {
        self.tile_rules().kind_name(self.fixture(cell).kind)
    }

    pub(crate) fn tile_rules(&self) -> &TileRules {
        &self.parts.layout.tile_rules
    }

    /// The set of the one key of this `name`, if a tile names it.
    pub(crate) fn key(&self, name: &str) -> Option<Keys> {
        self.key_names(Keys::MAX).position(|known| known == name).map(|bit| 1 << bit)
    }

    pub(crate) fn key_names(&self, keys: Keys) -> impl Iterator<Item = &str> {
        self.fixtures().into_iter().flat_map(move |fixtures| fixtures.names(keys))
    }

    #[inline]
    pub(crate) fn fixtures(&self) -> Option<&Fixtures> {
        self.parts.layout.fixtures.as_deref()
    }

    #[inline]
    pub(crate) fn fixture(&self, cell: Cell) -> &Fixture {
        match self.fixtures() {
            Some(fixtures) if self.contains(cell) => fixtures.at(self.index(cell)),
            _ => &Fixture::NONE,
        }
    }

    /// The least and the most that a move can pay.
    #[inline]
    pub(crate) fn price_range(&self) -> (u64, u64) {
        self.prices_of(self.all_moves())
    }

    /// The same for a move other than a stay.
    #[inline]
    pub(crate) fn travel_prices(&self) -> (u64, u64) {
        self.prices_of(self.travel_moves())
    }

    #[inline]
    fn prices_of(&self, moves: MoveSet) -> (u64, u64) {
        let (terrain, (lightest, heaviest)) = (self.terrain(), self.paid_weights().range(moves));
        let least = u64::from(lightest.min(heaviest)) * u64::from(terrain.cheapest);
        (least, u64::from(heaviest) * u64::from(terrain.dearest))
    }

    /// The memory that the map holds, less an attachment that it has from another map.
    #[cfg_attr(not(feature = "server"), allow(dead_code))]
    pub(crate) fn bytes(&self) -> usize {
        let Layout { costs, marks, fixtures, tile_rules } = &self.parts.layout;
        size_of::<MapParts>()
            + heap_bytes(costs)
            // The open moves, which the first trip may add.
            + self.cell_count()
            + size_of_val(self.move_cycle())
            + tile_rules.bytes()
            + heap_bytes(&marks.starts)
            + heap_bytes(&marks.goals)
            + fixtures.as_ref().map_or(0, |fixtures| fixtures.bytes())
            + self.attachment().filter(|_| self.has_own_attachment()).map_or(0, |own| own.0.bytes())
    }

    #[inline]
    pub(crate) fn grid(&self) -> Area {
        Area::new(0, 0, self.rows(), self.columns())
    }

    #[inline]
    pub(crate) fn contains(&self, cell: Cell) -> bool {
        cell.row < self.rows() && cell.column < self.columns()
    }

    /// The place of `cell`, row by row.
    #[inline]
    pub(crate) fn index(&self, cell: Cell) -> usize {
        self.grid().index(cell)
    }

    #[inline]
    pub(crate) fn cell_count(&self) -> usize {
        self.grid().cell_count()
    }

    /// Row by row, or `None` where every cell costs 1.
    #[inline]
    pub(crate) fn costs(&self) -> Option<&[i32]> {
        Some(&self.parts.layout.costs[..]).filter(|costs| !costs.is_empty())
    }

    #[inline]
    pub(crate) fn terrain(&self) -> Terrain {
        self.parts.terrain
    }

    /// The index of the move set that applies at `tick`.
    #[inline]
    pub(crate) fn phase_at(&self, tick: u64) -> usize {
        split_tick(tick, self.move_cycle().len()).0
    }

    /// The moves that the cycle allows at one tick or another.
    #[inline]
    pub(crate) fn all_moves(&self) -> MoveSet {
        self.parts.all_moves
    }

    /// The same without the stay.
    #[inline]
    pub(crate) fn travel_moves(&self) -> MoveSet {
        self.all_moves().intersection(MoveSet::EIGHT)
    }

    /// The moves that the corner rule can forbid somewhere on this map.
    #[inline]
    pub(crate) fn corner_bound_moves(&self) -> MoveSet {
        if self.terrain().has_fixed_walls {
            self.corner_rule().restricted().intersection(self.all_moves())
        } else {
            MoveSet::default()
        }
    }
}
