//! The naive twin of the solver, and random mazes to compare the two on.
//! It shares no code with the solver beyond the names of moves and rules.

mod extras;
mod naive;
mod random;
mod walker;

use mazeway::{
    Area, CornerRule, CostRule, Edge, Maze, MazeBuilder, Move, MoveWeights, MovingWalls, Tile,
    TurnOrder,
};
pub use random::{Costs, Recipe};
pub use walker::WalkerSpec;

pub type Spot = (i64, i64);

/// A maze as plain data.
#[derive(Debug, Clone)]
pub struct Spec {
    pub rows: i64,
    pub columns: i64,
    pub costs: Vec<i32>,
    pub start: Spot,
    pub goals: Vec<Spot>,
    pub cycle: Vec<Vec<Move>>,
    pub groups: Vec<Group>,
    pub turn_order: TurnOrder,
    pub corner_rule: CornerRule,
    pub start_tick: u32,
    /// Of a straight move, a diagonal one and a stay.
    pub weights: [u32; 3],
    pub cost_rule: CostRule,
    /// At most one for each cell.
    pub specials: Vec<Special>,
    pub keys_held: Vec<&'static str>,
    pub hold_goal: bool,
}

/// A cell with exits, keys, a lock or a portal.
#[derive(Debug, Clone, Default)]
pub struct Special {
    pub spot: Spot,
    pub exits: Vec<Move>,
    pub gives: Vec<&'static str>,
    pub needs: Vec<&'static str>,
    pub far_end: Option<Spot>,
}

#[derive(Debug, Clone)]
pub struct Group {
    pub cells: Vec<Spot>,
    pub drift: Vec<Move>,
    pub solid: Vec<bool>,
    pub area: Area,
    pub edge: Edge,
    pub from_tick: u32,
    pub until_tick: Option<u32>,
    pub drift_once: bool,
}

fn cell(&(row, column): &Spot) -> (u32, u32) {
    (row as u32, column as u32)
}

impl Spec {
    pub fn maze(&self) -> Maze {
        self.builder().build().unwrap()
    }

    pub fn builder(&self) -> MazeBuilder {
        self.builder_without_ends().start(cell(&self.start)).goals(self.goals.iter().map(cell))
    }

    pub fn builder_without_ends(&self) -> MazeBuilder {
        let mut builder = Maze::builder(self.rows as u32, self.columns as u32)
            .costs(self.costs.clone())
            .move_cycle(self.cycle.iter().map(|moves| moves.iter().copied().collect()))
            .turn_order(self.turn_order)
            .corner_rule(self.corner_rule)
            .start_tick(self.start_tick)
            .move_weights(MoveWeights::new(self.weights[0], self.weights[1], self.weights[2]))
            .cost_rule(self.cost_rule)
            .keys_held(self.keys_held.iter().copied())
            .hold_goal(self.hold_goal);
        for special in &self.specials {
            let tile = Tile::new()
                .cells([cell(&special.spot)])
                .exits(special.exits.iter().copied().collect())
                .gives_keys(special.gives.iter().copied())
                .needs_keys(special.needs.iter().copied());
            builder = builder.tile(special.far_end.iter().map(cell).fold(tile, Tile::leads_to));
        }
        for group in &self.groups {
            let walls = MovingWalls::new(group.cells.iter().map(cell))
                .drift(group.drift.clone())
                .solid(group.solid.clone())
                .area(group.area)
                .edge(group.edge)
                .from_tick(group.from_tick)
                .drift_once(group.drift_once);
            builder = builder
                .moving_walls(group.until_tick.into_iter().fold(walls, MovingWalls::until_tick));
        }
        builder
    }
}
