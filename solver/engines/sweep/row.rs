//! A row of 16-bit costs, and how the moves of a cycle relax it.
//!
//! Rows are striped: vector `v` of a row's four holds columns `v`, `v + 4` and so on. A column's
//! neighbours are then the same element of the vectors beside it, and only one needs a shift.

use fearless_simd::prelude::*;
use fearless_simd::u16x32;

use crate::solver::model::{Maze, Move, MoveSet};

/// Additions saturate to this. It is also the cost of a wall, which therefore stays unreached.
pub(super) const UNREACHED: u16 = u16::MAX;
pub(super) const VECTOR_LENGTH: usize = 32;
pub(super) const VECTORS: usize = 4;
pub(super) const WIDTH: usize = VECTOR_LENGTH * VECTORS;

/// The kinds of cycle, for each of which the relaxation is compiled: one that can make several
/// moves along a row in one pass, that of the impact puzzle, and all others.
pub(super) const ONE_PHASE: u8 = 0;
pub(super) const IMPACT: u8 = 1;
pub(super) const ANY: u8 = 2;

const IMPACT_PHASES: [Phase; 3] = [
    Phase { plane: 2, source: 1, moves: MoveSet::of(&[Move::Up, Move::Down]) },
    Phase { plane: 3, source: 2, moves: MoveSet::of(&[Move::Left, Move::Right]) },
    Phase { plane: 1, source: 3, moves: MoveSet::STRAIGHT },
];

#[derive(Clone, Copy)]
#[repr(align(64))]
pub(super) struct Row(pub [[u16; VECTOR_LENGTH]; VECTORS]);

type Vectors<S> = [u16x32<S>; VECTORS];

impl Row {
    #[inline(always)]
    pub fn load<S: Simd>(&self, simd: S) -> Vectors<S> {
        let [a, b, c, d] = &self.0;
        [
            u16x32::from_slice(simd, a),
            u16x32::from_slice(simd, b),
            u16x32::from_slice(simd, c),
            u16x32::from_slice(simd, d),
        ]
    }
}

/// How one phase's plane is computed from the plane before it.
#[derive(Clone, Copy, PartialEq)]
struct Phase {
    /// From a row of costs to the same row of this plane.
    plane: usize,
    /// The same for the plane before it.
    source: usize,
    /// The moves that lead from that plane to this.
    moves: MoveSet,
}

/// The move cycle, as the blocks need it.
pub(super) struct Cycle {
    /// In the order in which to relax them.
    phases: Vec<Phase>,
    pub kind: u8,
    /// Whether a row that has changed can gain from being relaxed again.
    pub feeds_itself: bool,
    pub dearest: u16,
}

impl Cycle {
    pub fn of(maze: &Maze) -> Self {
        let cycle = maze.move_cycle();
        let previous = |phase: usize| (phase + cycle.len() - 1) % cycle.len();
        let has_level_source =
            |phase: usize| cycle[previous(phase)].iter().any(|step| step.delta().0 == 0);
        // Beginning where only other rows feed in, one round leaves a row with nothing to gain.
        let first = (0..cycle.len()).find(|&phase| !has_level_source(phase));
        let phases = (0..cycle.len()).map(|number| {
            let phase = (first.unwrap_or(0) + number) % cycle.len();
            Phase { plane: 1 + phase, source: 1 + previous(phase), moves: cycle[previous(phase)] }
        });
        let phases: Vec<Phase> = phases.collect();
        let kind = match phases.len() {
            1 => ONE_PHASE,
            _ if phases == IMPACT_PHASES => IMPACT,
            _ => ANY,
        };
        let dearest = maze.map().terrain().dearest as u16;
        Self { phases, kind, feeds_itself: first.is_none(), dearest }
    }

    /// Relaxes every plane of one `row` among a block's `rows`. Returns a bit for each element in
    /// which a value fell, to below `ceiling`. `KIND` is the cycle's own.
    #[inline(always)]
    pub fn relax<S: Simd, const KIND: u8>(
        &self,
        simd: S,
        rows: &mut [Row],
        row: usize,
        ceiling: u16,
    ) -> u32 {
        let phases = match KIND {
            ONE_PHASE => &self.phases[..1],
            IMPACT => &IMPACT_PHASES,
            _ => &self.phases[..],
        };
        let (zero, ceiling) = (u16x32::splat(simd, 0), u16x32::splat(simd, ceiling));
        let (stride, mut gain) = (1 + phases.len(), zero);
        let (above, rest) = rows[row * stride..][..3 * stride].split_at_mut(stride);
        let (level, below) = rest.split_at_mut(stride);
        if KIND == IMPACT {
            // Written out, so that each phase is compiled for its own moves.
            let [first, second, third] = IMPACT_PHASES;
            gain |= first.relax_apart::<S, KIND>(simd, above, level, below, ceiling);
            gain |= second.relax_apart::<S, KIND>(simd, above, level, below, ceiling);
            gain |= third.relax_apart::<S, KIND>(simd, above, level, below, ceiling);
        } else {
            for phase in phases {
                gain |= phase.relax_apart::<S, KIND>(simd, above, level, below, ceiling);
            }
        }
        !gain.simd_eq(zero).to_bitmask() as u32
    }
}

impl Phase {
    /// In a debug build, with a stack frame of its own. Inlined calls share no slots there, and all of
    /// them together would overflow a thread's 2 MiB.
    #[inline(always)]
    fn relax_apart<S: Simd, const KIND: u8>(
        self,
        simd: S,
        above: &[Row],
        level: &mut [Row],
        below: &[Row],
        ceiling: u16x32<S>,
    ) -> u16x32<S> {
        #[cfg(debug_assertions)]
        return simd.vectorize(
            #[inline(always)]
            || self.relax::<S, KIND>(simd, above, level, below, ceiling),
        );
        #[cfg(not(debug_assertions))]
        self.relax::<S, KIND>(simd, above, level, below, ceiling)
    }

    /// Relaxes its plane of the `level` row. The result is not zero where a value fell.
    #[inline(always)]
    fn relax<S: Simd, const KIND: u8>(
        self,
        simd: S,
        above: &[Row],
        level: &mut [Row],
        below: &[Row],
        ceiling: u16x32<S>,
    ) -> u16x32<S> {
        let Self { plane, source, moves } = self;
        let mut least = [u16x32::splat(simd, UNREACHED); VECTORS];
        let sources = [&below[source], &level[source], &above[source]];
        // Written out, since a loop over the moves spills `least` from AVX2's registers.
        offer(simd, &mut least, sources, moves, Move::Up);
        offer(simd, &mut least, sources, moves, Move::Down);
        offer(simd, &mut least, sources, moves, Move::Left);
        offer(simd, &mut least, sources, moves, Move::Right);
        if !moves.without(MoveSet::STRAIGHT).is_empty() {
            offer(simd, &mut least, sources, moves, Move::Stay);
            offer(simd, &mut least, sources, moves, Move::UpLeft);
            offer(simd, &mut least, sources, moves, Move::UpRight);
            offer(simd, &mut least, sources, moves, Move::DownLeft);
            offer(simd, &mut least, sources, moves, Move::DownRight);
        }
        let costs = level[0].load(simd);
        for vector in 0..VECTORS {
            least[vector] = least[vector].saturating_add(costs[vector]);
        }
        if KIND == ONE_PHASE && moves.contains(Move::Left) {
            for vector in (1..VECTORS).rev() {
                least[vector - 1] =
                    least[vector - 1].min(least[vector].saturating_add(costs[vector - 1]));
            }
        }
        if KIND == ONE_PHASE && moves.contains(Move::Right) {
            for vector in 1..VECTORS {
                least[vector] = least[vector].min(least[vector - 1].saturating_add(costs[vector]));
            }
        }
        let mut gain = u16x32::splat(simd, 0);
        for (offered, target) in least.into_iter().zip(&mut level[plane].0) {
            let old = u16x32::from_slice(simd, target);
            gain |= old.min(ceiling).saturating_sub(offered);
            old.min(offered).store_slice(target);
        }
        gain
    }
}

/// Lowers `least` to the values that `step` brings, if it is among `moves`, from the row below,
/// the same row or the row above.
#[inline(always)]
fn offer<S: Simd>(simd: S, least: &mut Vectors<S>, sources: [&Row; 3], moves: MoveSet, step: Move) {
    if moves.contains(step) {
        let (down, right) = step.delta();
        let [a, b, c, d] = sources[(down + 1) as usize].load(simd);
        let offered = match right {
            0 => [a, b, c, d],
            1 => [d.shift_elements_right::<1>(UNREACHED), a, b, c],
            _ => [b, c, d, a.shift_elements_left::<1>(UNREACHED)],
        };
        for vector in 0..VECTORS {
            least[vector] = least[vector].min(offered[vector]);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Puzzle;

    /// No answer would show it if the two came to differ: the puzzle would only get slower.
    #[test]
    fn the_compiled_phases_are_those_of_the_impact_puzzle() {
        let puzzle: Puzzle = "1 2\n1 1 1 2\n0 0".parse().unwrap();
        assert_eq!(Cycle::of(puzzle.maze()).kind, IMPACT);
    }
}
