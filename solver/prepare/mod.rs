//! What a kept map works out once, so that its trips are faster.
//!
//! The map alone decides what is worked out. Each part takes a fixed number of passes over the
//! cells, or counts its work and gives up at a fixed multiple of them. A limit of time or memory
//! ends the preparation with an error, and never makes it leave something out.

mod arcs;
mod components;
mod contraction;
mod corner_landmarks;
mod corners;
mod graph;
mod hierarchy;
mod hub_labels;
mod hub_order;
mod landmarks;
mod network;
mod numbering;
mod via;

use std::sync::Arc;

use self::components::Components;
pub(super) use self::corners::Sight;
pub(super) use self::hierarchy::Hierarchy;
pub(super) use self::landmarks::{Heights, LandmarkBound, Landmarks};
pub(super) use self::network::Nodes;
pub(super) use self::via::{Legs, Via};
use crate::solver::model::{Attachment, Cell, Features, Map, Maze};
use crate::solver::search::{Meter, SolveError, UniformPrices};

/// The most that prepared data may take, for each cell and in all.
const BYTES_PER_CELL: usize = 320;
const MOST_BYTES: usize = 320 << 20;
/// A larger map stays as it is.
const MOST_PREPARED_CELLS: usize = 1 << 24;
/// On the Moving AI maps, a full hierarchy saves a trip the time of working on 10 to 80 links.
const LINKS_PER_TRIP: usize = 20;

pub(crate) struct Prepared {
    components: Arc<Components>,
    hierarchy: Option<Hierarchy>,
    /// For the trips that the hierarchy does not answer: among moving walls or doors, or after a change.
    pub(super) landmarks: Option<Arc<Landmarks>>,
    /// Whether they leave A* so few cells to expand that nothing which covers the map can be faster.
    pub(super) has_sharp_landmarks: bool,
}

/// The same map after both steps. It depends on nothing but `map`.
pub(crate) fn prepare(map: &Map, meter: &mut Meter) -> Result<Map, SolveError> {
    if map.has_own_attachment() {
        return Ok(map.clone());
    }
    let first = meter.scoped(|meter| first_step(map, meter))?;
    meter.reserve(Prepared::of(&first).map_or(0, Prepared::bytes))?;
    Ok(second_step(&first, meter)?.unwrap_or(first))
}

/// The same map with what takes little time to work out: all but a full hierarchy.
pub(crate) fn first_step(map: &Map, meter: &mut Meter) -> Result<Map, SolveError> {
    let cells = map.cell_count();
    if cells > MOST_PREPARED_CELLS {
        return Ok(map.clone());
    }
    let components = Arc::new(Components::of(map, meter)?);
    let mut own =
        Prepared { components, hierarchy: None, landmarks: None, has_sharp_landmarks: false };
    // Without landmarks, a flat hierarchy is slower than jump point search.
    let do_landmarks_fit = Landmarks::bytes_for(cells) <= own.room(map);
    let flat = if do_landmarks_fit { Hierarchy::flat(map, meter)? } else { None };
    meter.reserve(flat.as_ref().map_or(0, Hierarchy::bytes))?;
    let terrain = map.terrain();
    let is_open_ground =
        terrain.equal_cost().is_some() && !terrain.has_fixed_walls && map.fixtures().is_none();
    // Landmarks know of no cycle, and add nothing to a straight line over open ground.
    let are_useful = map.move_cycle().len() == 1 && !is_open_ground && map.travel_prices().1 > 0;
    if are_useful && do_landmarks_fit {
        let landmarks = find_landmarks(map, &own.components, flat.as_ref(), meter)?;
        // On equal costs A* has no rival that sweeps.
        own.has_sharp_landmarks =
            terrain.equal_cost().is_none() && landmarks.are_sharp(map, meter)?;
        own.landmarks = Some(Arc::new(landmarks));
    }
    Ok(map.with_attachment(flat.and_then(|flat| own.with(flat, map)).unwrap_or(own)))
}

/// The same for a map that has had its first step, with a full hierarchy. `None` if it gets none.
pub(crate) fn second_step(map: &Map, meter: &mut Meter) -> Result<Option<Map>, SolveError> {
    let has_keys = map.fixtures().is_some_and(|all| !all.key_cells.is_empty());
    let may_get_one = map.has_own_attachment() && map.move_cycle().len() == 1 && !has_keys;
    let Some(first) = Prepared::of(map).filter(|_| may_get_one) else { return Ok(None) };
    let full = Hierarchy::full(map, first.room(map), meter)?;
    Ok(full.and_then(|full| first.with(full, map)).map(|own| map.with_attachment(own)))
}

/// About how many trips it takes for the second step to save the time that it costs.
#[cfg_attr(not(feature = "server"), allow(dead_code))]
pub(crate) fn trips_to_repay_second_step(map: &Map) -> u64 {
    let flat_links = Prepared::hierarchy(map).map(|(flat, _)| flat.side(false).arcs.count());
    (flat_links.unwrap_or(4 * map.cell_count()) / LINKS_PER_TRIP) as u64
}

fn find_landmarks(
    map: &Map,
    components: &Components,
    flat: Option<&Hierarchy>,
    meter: &mut Meter,
) -> Result<Landmarks, SolveError> {
    let landmarks = meter.scoped(|meter| match flat.zip(UniformPrices::of(map)) {
        Some(corners) => corner_landmarks::by_corners(map, components, corners, meter),
        None => Landmarks::by_cells(map, components, meter),
    })?;
    meter.reserve(landmarks.bytes())?;
    Ok(landmarks)
}

impl Attachment for Prepared {
    fn bytes(&self) -> usize {
        size_of::<Self>()
            + self.components.bytes()
            + self.hierarchy.as_ref().map_or(0, Hierarchy::bytes)
            + self.landmarks.as_deref().map_or(0, Landmarks::bytes)
    }
}

impl Prepared {
    /// The bytes that are left beside the components and the landmarks.
    fn room(&self, map: &Map) -> usize {
        // The smallest maps may pass their share by a few kilobytes.
        (BYTES_PER_CELL * map.cell_count()).clamp(1 << 12, MOST_BYTES)
            - self.components.bytes()
            - self.landmarks.as_deref().map_or(0, Landmarks::bytes)
    }

    /// The same with another `hierarchy`, if that fits.
    fn with(&self, hierarchy: Hierarchy, map: &Map) -> Option<Self> {
        let hierarchy = hierarchy.guided_by(self.landmarks.as_deref(), map);
        (hierarchy.bytes() <= self.room(map)).then(|| Self {
            components: self.components.clone(),
            hierarchy: Some(hierarchy),
            landmarks: self.landmarks.clone(),
            has_sharp_landmarks: self.has_sharp_landmarks,
        })
    }

    #[inline]
    pub(super) fn of(map: &Map) -> Option<&Self> {
        (map.attachment()?.0 as &dyn std::any::Any).downcast_ref()
    }

    /// Also the map for which it is exact, which is `map` or one that it comes from.
    #[inline]
    pub(super) fn hierarchy(map: &Map) -> Option<(&Hierarchy, &Map)> {
        Some((Self::of(map)?.hierarchy.as_ref()?, map.attachment()?.1))
    }

    /// What was prepared for the map of `maze`, if it holds under all of the maze's rules.
    #[inline]
    pub(super) fn for_maze(maze: &Maze) -> Option<&Self> {
        Self::of(maze.map()).filter(|_| maze.features().are_within(Features::BOUNDED_BY_MAP))
    }

    /// The goals of `maze`, whose start is free, that lie in the component of its start. There is no
    /// route to any other.
    #[inline]
    pub(super) fn goals_in_reach(&self, maze: &Maze) -> impl Iterator<Item = Cell> {
        let component = |cell| self.components.at(maze.map().index(cell));
        let own = component(maze.start());
        maze.goals().iter().copied().filter(move |&goal| component(goal) == own)
    }
}

impl std::fmt::Debug for Prepared {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Prepared").field("bytes", &self.bytes()).finish_non_exhaustive()
    }
}
