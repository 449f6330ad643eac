//! The cost left without doors and without the walls that move: the heuristic of a timed search.

use crate::solver::engines::sweep::{self, Sweeps};
use crate::solver::model::{FieldDirection, Maze, State};
use crate::solver::search::{
    BucketQueue, CellGraph, Heuristic, Meter, Result, StraightLine, UNREACHED,
};

pub enum CostLeft<'a> {
    /// The costs outward from the only goal. The way back pays for the goal instead of for its
    /// own first cell.
    Swept { outward: &'a Maze, costs: Sweeps<'a> },
    /// For each node of the graph.
    Searched { graph: CellGraph<'a>, costs: Vec<u64> },
    /// Where a table would say no more, or cannot be had.
    Straight(StraightLine),
}

impl<'a> CostLeft<'a> {
    /// The trip from the only goal, if every way out from it is a way back and no wall stands still.
    pub fn outward_trip(maze: &Maze) -> Option<Maze> {
        let (&[goal], &[moves]) = (maze.goals(), maze.move_cycle()) else { return None };
        let is_reversible = moves.iter().all(|step| moves.contains(step.opposite()));
        let outward = maze.map().trip().start(goal).goal(goal).build().ok()?;
        (is_reversible
            && outward.features().are_within(sweep::HANDLES)
            && !maze.has_standing_walls())
        .then_some(outward)
    }

    /// `outward` is the [`Self::outward_trip`] of `maze`, whose rules must be bounded by its map.
    pub fn new(maze: &'a Maze, outward: Option<&'a Maze>, meter: &mut Meter) -> Result<Self> {
        if (outward.is_none() || maze.map().costs().is_some())
            && let Some(table) = meter.if_it_fits(|meter| Self::table(maze, outward, meter))?
        {
            return Ok(table);
        }
        StraightLine::new(maze, meter).map(Self::Straight)
    }

    fn table(maze: &'a Maze, outward: Option<&'a Maze>, meter: &mut Meter) -> Result<Self> {
        if let Some(outward) = outward
            && let Some(costs) = sweep::from_start(outward, meter)?
        {
            return Ok(Self::Swept { outward, costs });
        }
        let graph = CellGraph::of_area(maze, maze.map().grid(), FieldDirection::ToGoals, meter)?;
        let mut costs = meter.filled(UNREACHED, graph.node_count())?;
        let sources: Vec<u32> = maze.free_goals().flat_map(|goal| graph.nodes(goal)).collect();
        graph.find_costs(&sources, &mut (), (&mut costs, &mut BucketQueue::default()), meter)?;
        Ok(Self::Searched { graph, costs })
    }
}

impl Heuristic for CostLeft<'_> {
    #[inline]
    fn cost_left(&mut self, state: State) -> Option<u64> {
        match self {
            Self::Swept { outward, costs } => {
                let (goal, own) = (outward.cost(outward.start())?, outward.cost(state.cell)?);
                Some(costs.cost(state.cell, 0)? + u64::from(goal) - u64::from(own))
            }
            Self::Searched { graph, costs } => {
                Some(costs[graph.node(state.cell, state.tick) as usize])
                    .filter(|&cost| cost != UNREACHED)
            }
            Self::Straight(line) => line.cost_left(state),
        }
    }
}
