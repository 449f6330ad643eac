//! The least cost from each of some cells to each of some others.

use super::field::solve_field;
use super::route::{Detail, solve_in};
use crate::solver::engines;
use crate::solver::model::{FieldDirection, FieldQuery, MatrixQuery};
use crate::solver::search::{Meter, Result, Scratch, UNREACHED};

/// With no more targets than this, a trip to each is likely faster than a field.
const FEW_TARGETS: usize = 3;

/// What a trip costs from each source to each target, from
/// [`Solver::solve_matrix`](crate::Solver::solve_matrix).
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Matrix {
    targets: usize,
    costs: Vec<u64>,
}

impl Matrix {
    /// The entry for the source and the target of these numbers. `None` where there is no route, or
    /// no such entry.
    pub fn cost(&self, source: usize, target: usize) -> Option<u64> {
        let row = self.costs.chunks(self.targets).nth(source)?;
        row.get(target).copied().filter(|&cost| cost != UNREACHED)
    }

    /// Every entry, with a row for each source.
    pub fn costs(&self) -> impl ExactSizeIterator<Item = Option<u64>> {
        self.costs.iter().map(|&cost| (cost != UNREACHED).then_some(cost))
    }
}

pub(crate) fn solve_matrix(
    query: &MatrixQuery,
    scratch: &mut Scratch,
    meter: &mut Meter,
) -> Result<Matrix> {
    let MatrixQuery { maze, sources, targets } = query;
    let mut costs = meter.filled(UNREACHED, sources.len().saturating_mul(targets.len()))?;
    if !meter.scoped(|meter| engines::matrix(query, &mut costs, scratch, meter))? {
        let direction = FieldDirection::FromStart;
        let mut from = FieldQuery { maze: maze.clone(), direction, max_cost: u64::MAX };
        for (&source, row) in sources.iter().zip(costs.chunks_mut(targets.len())) {
            meter.spend(1 + targets.len())?;
            from.maze.set_start(source);
            let field = |meter: &mut Meter| solve_field(&from, false, scratch, meter);
            let field = (targets.len() > FEW_TARGETS).then(|| meter.scoped(field)).transpose()?;
            for (&target, entry) in targets.iter().zip(row) {
                let cost = if let Some(field) = &field {
                    field.cost(target)
                } else {
                    from.maze.set_goals(vec![target]);
                    meter.scoped(|meter| solve_in(&from.maze, Detail::Cost, scratch, meter))?.cost()
                };
                *entry = cost.unwrap_or(UNREACHED);
            }
        }
    }
    Ok(Matrix { targets: targets.len(), costs })
}
