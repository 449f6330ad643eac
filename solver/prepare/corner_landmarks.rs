//! Landmarks on a map whose cells all cost the same. They are searched from among its corners, which
//! are far fewer, and two sweeps then hand the heights on to the other cells.

use fearless_simd::{Level, dispatch};

use super::components::Components;
use super::corners::legs;
use super::hierarchy::Hierarchy;
use super::landmarks::{Heights, Landmarks, short};
use crate::solver::model::{Map, Move};
use crate::solver::search::{
    BestFirst, BucketQueue, Costs, Meter, Next, SolveError, UniformPrices,
};

pub(super) fn by_corners(
    map: &Map,
    components: &Components,
    (flat, prices): (&Hierarchy, UniformPrices),
    meter: &mut Meter,
) -> Result<Landmarks, SolveError> {
    // A diagonal stays within two straight moves, so that routes still bend only at corners.
    let in_units = |unit: u32| {
        let [diagonal, straight] = prices.prices.map(|price| price / u64::from(unit));
        [diagonal.min(2 * straight), straight]
    };
    let (cells, arcs) = (&flat.corner_cells, &flat.side(false).arcs);
    meter.reserve(arcs.bytes())?;
    let (mut reweighed, mut queue) = (None, BucketQueue::<16>::default());
    // Every search but the first is in the same unit.
    let find_costs = |sources: &[u32], _, unit, costs: &mut [u64], meter: &mut Meter| {
        let paid = in_units(unit);
        let weigh = |from, to| {
            legs(cells[from as usize], cells[to as usize], prices.has_diagonals).cost(paid)
        };
        let arcs =
            if unit == 1 { arcs } else { reweighed.get_or_insert_with(|| arcs.reweighed(weigh)) };
        let costs = Costs::new(costs, paid[1]);
        queue.reset(0, 0, true);
        let mut search = BestFirst::new(costs, &mut queue);
        sources.iter().for_each(|&source| search.open(source, 0, 0, 0));
        let searched = search.run(4, meter, |search, here, meter| {
            let arcs = arcs.of(here.node);
            meter.spend(arcs.len() / 8)?;
            arcs.for_each(|(to, weight)| _ = search.offer(to, here.cost + weight, 0, || 0));
            Ok(Next::Continue)
        });
        searched.map(drop)
    };
    let nodes = (cells.len(), |node: usize| map.index(cells[node]));
    let mut landmarks = Landmarks::among(map, components, nodes, find_costs, meter)?;

    let mut heights = meter.filled(Heights::UNREACHED, map.cell_count())?;
    cells.iter().zip(&landmarks.heights).for_each(|(&cell, &own)| heights[map.index(cell)] = own);
    let [diagonal, straight] = in_units(landmarks.unit).map(short);
    let diagonal = if prices.has_diagonals { diagonal } else { u16::MAX };
    // From its last corner a cheapest route goes only down or only up, and then along a row.
    let rows = 0..map.rows() as usize;
    let downward = rows.clone().map(|row| (row, [Move::Up, Move::UpLeft, Move::UpRight]));
    let upward = rows.rev().map(|row| (row, [Move::Down, Move::DownLeft, Move::DownRight]));
    for (row, [back, one, other]) in downward.chain(upward) {
        meter.spend(map.columns() as usize)?;
        let places = row * map.columns() as usize..(row + 1) * map.columns() as usize;
        let behind = [(back, straight), (one, diagonal), (other, diagonal), (Move::Left, straight)];
        dispatch!(Level::new(), _ => {
            sweep(map, places.clone(), behind, &mut heights);
            sweep(map, places.rev(), [(Move::Right, straight)], &mut heights);
        });
    }
    landmarks.heights = heights;
    Ok(landmarks)
}

/// Lowers the cell at each of `places` to where `moves` lead from it, plus their prices.
#[inline(always)]
fn sweep<const N: usize>(
    map: &Map,
    places: impl Iterator<Item = usize>,
    moves: [(Move, u16); N],
    heights: &mut [Heights],
) {
    let (open, offsets) = (map.open_moves(), map.grid().offsets());
    let moves = moves.map(|(step, price)| (step.direction_bit(), price));
    for place in places {
        let mut own = heights[place];
        for (bit, price) in moves {
            if open[place] & bit != 0 {
                let there = (place as u32).wrapping_add(offsets[bit.trailing_zeros() as usize]);
                own.lower_to(&heights[there as usize], price);
            }
        }
        heights[place] = own;
    }
}
