//! A fleet: agents that share a map, under the rules of multi-agent path finding (Stern and others, 2019).

use std::time::Duration;

use foldhash::{HashMap, HashMapExt};

use super::{Cell, Features, Map, Maze, MazeError, Move, MoveSet};

const ALLOWED: Features =
    Features::of(&[Features::VARIED_COSTS, Features::PRICES, Features::EXITS]);

/// One member of a [`Fleet`].
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Agent {
    /// Where it stands at tick 0.
    pub start: Cell,
    /// Where it stays in the end.
    pub goal: Cell,
}

impl Agent {
    /// An agent that must go from `start` to `goal`.
    pub fn new(start: impl Into<Cell>, goal: impl Into<Cell>) -> Self {
        Self { start: start.into(), goal: goal.into() }
    }
}

/// What [`Solver::solve_fleet`](crate::Solver::solve_fleet) plans. It comes from
/// [`MazeBuilder::build_fleet`](crate::MazeBuilder::build_fleet).
///
/// At each tick every agent moves up, down, left or right, or stays. No two may be on one cell, or
/// swap cells. An agent pays for every move and stay until it comes to its goal for the last time.
///
/// ```
/// use mazeway::{Agent, Maze, Solver};
///
/// // Two agents must pass each other, and one of them steps into the bay.
/// let agents = [Agent::new((0, 0), (0, 4)), Agent::new((0, 4), (0, 0))];
/// let fleet = Maze::drawn([".....", "##.##"]).build_fleet(agents)?;
/// let outcome = Solver::new().solve_fleet(&fleet)?;
/// assert_eq!(outcome.plan().map(|plan| (plan.cost(), plan.is_optimal())), Some((11, true)));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Debug, Clone)]
#[must_use]
pub struct Fleet {
    map: Map,
    agents: Vec<Agent>,
    pub(crate) improve_for: Duration,
    pub(crate) seed: u64,
}

impl Fleet {
    /// What [`Self::improve_for`] is unless it is set: a second.
    pub const DEFAULT_IMPROVEMENT: Duration = Duration::from_secs(1);

    /// Of `maze`, only the map counts.
    pub(super) fn new(maze: &Maze, agents: Vec<Agent>) -> Result<Self, MazeError> {
        let map = maze.map();
        if !matches!(map.move_cycle(), [moves] if moves.with(Move::Stay) == MoveSet::STRAIGHT.with(Move::Stay))
        {
            let why = "moves up, down, left and right at every tick, and in no other way";
            return Err(MazeError::NotInFleet { field: "move_cycle", why });
        }
        if !maze.features().are_within(ALLOWED) {
            let why = "cannot have keys, doors, portals or variables";
            return Err(MazeError::NotInFleet { field: "tiles", why });
        }
        if agents.is_empty() {
            return Err(MazeError::Empty { field: "agents".to_owned() });
        }
        let mut owners = HashMap::with_capacity(2 * agents.len());
        for (second, agent) in agents.iter().enumerate() {
            for (end, cell) in [("start", agent.start), ("goal", agent.goal)] {
                MazeError::require_inside(map.grid(), cell, || format!("agents[{second}].{end}"))?;
                if let Some(first) = owners.insert((end, cell), second) {
                    return Err(MazeError::SharedByAgents { end, cell, first, second });
                }
            }
        }
        Ok(Self { map: map.clone(), agents, improve_for: Self::DEFAULT_IMPROVEMENT, seed: 0 })
    }

    /// How long to improve the first plan and the bound, unless they meet sooner. With zero,
    /// the same fleet and seed always give the same plan.
    pub fn improve_for(mut self, time: Duration) -> Self {
        self.improve_for = time;
        self
    }

    /// Decides among choices that look equally good. The default is 0.
    pub fn seed(mut self, seed: u64) -> Self {
        self.seed = seed;
        self
    }

    /// The map that the agents share.
    pub fn map(&self) -> &Map {
        &self.map
    }

    /// The agents, in the order of a plan's routes.
    pub fn agents(&self) -> &[Agent] {
        &self.agents
    }

    /// Where `step` takes an agent from `cell` and what it pays, if the map allows it. Unlike a
    /// lone walker, an agent may always stay.
    #[inline]
    pub(crate) fn step(&self, cell: Cell, step: Move) -> Option<(Cell, u32)> {
        match step {
            Move::Stay => Some((cell, self.map.price(cell, step, self.map.cost(cell)?))),
            _ if MoveSet::STRAIGHT.contains(step) => self.map.enter(cell, step).ok(),
            _ => None,
        }
    }
}
