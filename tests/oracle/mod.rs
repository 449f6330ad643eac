//! The naive twin of the solver, and random mazes to compare the two on.
//! It shares no code with the solver beyond the names of moves and rules.

mod naive;
mod random;

use mazeway::{Area, CornerRule, Edge, Maze, Move, MovingWalls, TurnOrder};
pub use random::{Costs, Recipe};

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
}

#[derive(Debug, Clone)]
pub struct Group {
    pub cells: Vec<Spot>,
    pub drift: Vec<Move>,
    pub solid: Vec<bool>,
    pub area: Area,
    pub edge: Edge,
}

impl Spec {
    pub fn maze(&self) -> Maze {
        let cell = |&(row, column): &Spot| (row as u32, column as u32);
        let mut builder = Maze::builder(self.rows as u32, self.columns as u32)
            .costs(self.costs.clone())
            .start(cell(&self.start))
            .move_cycle(self.cycle.iter().map(|moves| moves.iter().copied().collect()))
            .turn_order(self.turn_order)
            .corner_rule(self.corner_rule)
            .start_tick(self.start_tick);
        for goal in &self.goals {
            builder = builder.goal(cell(goal));
        }
        for group in &self.groups {
            let walls = MovingWalls::new(group.cells.iter().map(cell))
                .drift(group.drift.clone())
                .solid(group.solid.clone())
                .area(group.area)
                .edge(group.edge);
            builder = builder.moving_walls(walls);
        }
        builder.build().unwrap()
    }
}
