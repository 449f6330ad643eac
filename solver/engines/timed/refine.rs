//! Counterexample-guided refinement: solving a maze with only the wall groups that matter.
//!
//! Fewer walls can only help the walker. So no route among some of the groups proves no route among
//! all, and a best route among some that meets none of the others is best among all. A few groups
//! repeat far sooner than all of them together, so those searches end where the whole one cannot.
//!
//! It begins with no group, and adds one that the last route ran into. A search usually outgrows
//! its budget because the group just added has shut the way, or made it dearer. That group is then
//! a suspect, and the refinement begins again with the suspects alone.

use crate::solver::engines::decision::Decision;
use crate::solver::engines::replay::confirm;
use crate::solver::engines::{bitset, general};
use crate::solver::model::{Maze, Move};
use crate::solver::search::{Ends, Heuristic, Meter, Result, SolveError};

/// The parts of the whole budget that one search may take, and one proof by bitsets.
const SEARCH_SHARE: u64 = 6;
const PROOF_SHARE: u64 = 3;

/// `heuristic` must hold for every route that avoids the walls that stand still.
pub fn search(
    maze: &Maze,
    budget: u64,
    heuristic: &mut impl Heuristic,
    meter: &mut Meter,
) -> Result<Decision> {
    let refined = meter.within(budget, |meter| refine(maze, budget, heuristic, meter))?;
    Ok(refined.unwrap_or(Decision::Declined))
}

fn refine(
    maze: &Maze,
    budget: u64,
    heuristic: &mut impl Heuristic,
    meter: &mut Meter,
) -> Result<Decision> {
    let groups = maze.wall_groups();
    // They do not lengthen the period, and the heuristic knows them.
    let is_standing = |&number: &usize| groups[number].is_fixed_from(maze.start_tick().into());
    let mut suspects: Vec<usize> = (0..groups.len()).filter(is_standing).collect();
    let mut kept = suspects.clone();
    while kept.len() < groups.len() {
        meter.spend(kept.iter().map(|&number| groups[number].work_to_copy()).sum())?;
        let relaxed = &maze.with_groups(&kept);
        let search = |meter: &mut Meter| general::search(relaxed, true, heuristic, meter);
        let prove = |meter: &mut Meter| bitset::proves_no_route(relaxed, meter);
        match meter.within(budget / SEARCH_SHARE, search)? {
            Some(None) => return Ok(Decision::Answered(None)),
            Some(Some(found)) => match offender(maze, relaxed, &found.moves, meter)? {
                Some(number) => kept.push(number),
                // The model has the last word on whether the route is legal.
                None if confirm(&Ends::of(maze, meter)?, &found, meter)?.is_none() => break,
                None => return Ok(Decision::Answered(Some(found))),
            },
            None if meter.within(budget / PROOF_SHARE, prove)? == Some(true) => {
                return Ok(Decision::Answered(None));
            }
            None if kept.len() == suspects.len() => break,
            None => {
                suspects.extend(kept.last());
                kept.clone_from(&suspects);
            }
        }
    }
    Ok(Decision::Declined)
}

/// Among the groups of `maze` that spoil `moves`, a route of `relaxed`, the one that repeats soonest.
fn offender(
    maze: &Maze,
    relaxed: &Maze,
    moves: &[Move],
    meter: &mut Meter,
) -> Result<Option<usize>> {
    let (mut offenders, mut state) = (Vec::new(), maze.first_state());
    for &step in moves {
        meter.spend(2 + 2 * maze.walls().work())?;
        let (entered, tick) = (state.cell.after(step), state.tick);
        state = relaxed.step(state, step).or(Err(SolveError::FailedReplay))?.0;
        maze.for_each_blocker(entered, step, tick, |number, _| offenders.push(number));
        if state.cell != entered {
            maze.for_each_blocker(state.cell, step, tick, |number, is_arriving| {
                offenders.extend(is_arriving.then_some(number))
            });
        }
    }
    if maze.hold_goal() {
        let (free_from, last) =
            maze.walls().leave_for_good(state.cell, &mut |work| meter.spend(work))?;
        offenders.extend(last.filter(|_| free_from > state.tick));
    }
    let period = |&number: &usize| maze.wall_groups()[number].timeline().period.unwrap_or(u64::MAX);
    Ok(offenders.into_iter().min_by_key(period))
}
