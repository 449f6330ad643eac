//! What a kept map works out once, so that its trips are faster.
//!
//! The map alone decides what is worked out. Each part takes a fixed number of passes over the
//! cells, or counts its work and gives up at a fixed multiple of them. A limit of time or memory
//! ends the preparation with an error, and never makes a step leave something out.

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

pub(crate) struct Prepared {
    components: Arc<Components>,
    hierarchy: Option<Hierarchy>,
    /// For the trips that the hierarchy does not answer: among moving walls or doors, or after a change.
    pub(super) landmarks: Option<Arc<Landmarks>>,
    /// Whether they leave A* so few cells to expand that nothing which covers the map can be faster.
    pub(super) has_sharp_landmarks: bool,
}

/// Gives `take` the same map, ready for many trips, after each of up to two steps. The second, a
/// full hierarchy, takes most of the time.
pub(crate) fn prepare(
    map: &Map,
    mut take: impl FnMut(Map),
    meter: &mut Meter,
) -> Result<(), SolveError> {
    let cells = map.cell_count();
    if map.has_own_attachment() || cells > MOST_PREPARED_CELLS {
        return Ok(());
    }
    let components = Arc::new(Components::of(map, meter)?);
    // The smallest maps may pass their share by a few kilobytes.
    let mut room = (BYTES_PER_CELL * cells).clamp(1 << 12, MOST_BYTES) - components.bytes();
    let terrain = map.terrain();
    let is_open_ground =
        terrain.equal_cost().is_some() && !terrain.has_fixed_walls && map.fixtures().is_none();
    // Neither knows of a cycle, and landmarks add nothing to a straight line over open ground.
    let is_steady = map.move_cycle().len() == 1;
    let are_useful = is_steady && !is_open_ground && map.travel_prices().1 > 0;
    let flat = Hierarchy::flat(map, meter)?;
    meter.reserve(flat.as_ref().map_or(0, Hierarchy::bytes))?;
    let landmarks = (are_useful && Landmarks::bytes_for(cells) <= room)
        .then(|| find_landmarks(map, &components, flat.as_ref(), meter).map(Arc::new))
        .transpose()?;
    let has_sharp_landmarks = match &landmarks {
        // On equal costs A* has no rival that sweeps.
        Some(landmarks) if terrain.equal_cost().is_none() => landmarks.are_sharp(map, meter)?,
        _ => false,
    };
    room -= landmarks.as_deref().map_or(0, Landmarks::bytes);
    let fitting = |hierarchy: Option<Hierarchy>| {
        let guided = hierarchy?.guided_by(landmarks.as_deref(), map);
        (guided.bytes() <= room).then_some(guided)
    };
    let with = |hierarchy| {
        let (components, landmarks) = (components.clone(), landmarks.clone());
        map.with_attachment(Prepared { components, hierarchy, landmarks, has_sharp_landmarks })
    };
    take(with(fitting(flat)));

    let has_keys = map.fixtures().is_some_and(|all| !all.key_cells.is_empty());
    if is_steady
        && !has_keys
        && let Some(full) = fitting(Hierarchy::full(map, room, meter)?)
    {
        take(with(Some(full)));
    }
    Ok(())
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
