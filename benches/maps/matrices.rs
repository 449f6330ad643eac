//! Cost matrices between random cells, on smooth costs with four moves.

use fastrand::Rng;
use mazeway::Solver;

use crate::moving_ai::{Grid, Scenario, Spot};
use crate::race::{Contender, race};
use crate::trips::{map_of, report, smooth};
use crate::{show, tuned};

/// The peer takes seconds for more rows than this, so it is timed on these and scaled.
const MOST_PEER_ROWS: usize = 50;

/// Dijkstra's search on Dial's buckets from each source, as far as its last target.
fn by_dijkstra(grid: &Grid, masks: &[u8], sources: &[Spot], targets: &[Spot]) -> Vec<Option<u64>> {
    let place = |&(row, column): &Spot| (row * grid.columns + column) as usize;
    let offsets = [grid.columns.wrapping_neg(), grid.columns, u32::MAX, 1];
    let prices: Vec<u8> = grid.costs.iter().map(|&cost| cost as u8).collect();
    let (mut costs, mut is_target) = (vec![0; prices.len()], vec![false; prices.len()]);
    targets.iter().for_each(|target| is_target[place(target)] = true);
    let distinct = is_target.iter().filter(|&&is_target| is_target).count();
    let (mut buckets, mut matrix) = ([const { Vec::<u32>::new() }; 16], Vec::new());
    for source in sources {
        costs.fill(u32::MAX);
        buckets.iter_mut().for_each(Vec::clear);
        costs[place(source)] = 0;
        buckets[0].push(place(source) as u32);
        let (mut level, mut lacking) = (0, distinct);
        while lacking > 0 && buckets.iter().any(|bucket| !bucket.is_empty()) {
            while let Some(here) = buckets[level as usize % 16].pop() {
                lacking -= usize::from(is_target[here as usize]);
                for (number, offset) in offsets.into_iter().enumerate() {
                    let next = here.wrapping_add(offset) as usize;
                    // Every way into a cell has one price, so the first is the best.
                    if masks[here as usize] >> number & 1 == 1 && costs[next] == u32::MAX {
                        costs[next] = level + u32::from(prices[next]);
                        buckets[costs[next] as usize % 16].push(next as u32);
                    }
                }
            }
            level += 1;
        }
        let entry = |target| Some(costs[place(target)]).filter(|&cost| cost != u32::MAX);
        matrix.extend(targets.iter().map(|target| entry(target).map(u64::from)));
    }
    matrix
}

/// Between so many `stops`, and then from those to as many others.
pub fn table(scenarios: &[Scenario], stops: usize, is_prepared: bool) {
    report(scenarios, ["same cells", "others"], |scenario| {
        let (grid, rng) = (&smooth(&scenario.grid), &mut Rng::with_seed(0));
        let (masks, plain) = (&tuned::masks(grid, 4), map_of(grid, false));
        let map = if is_prepared { Solver::new().prepare(&plain).unwrap() } else { plain };
        let [sources, others] =
            &[(); 2].map(|()| (0..stops).map(|_| grid.free_spot(rng)).collect::<Vec<_>>());
        let rows = stops.min(MOST_PEER_ROWS);
        let mut rest = String::new();
        let ratios = [sources, others].map(|targets| {
            let theirs = || by_dijkstra(grid, masks, &sources[..rows], targets);
            let ours = || {
                let query = map.trip().build_matrix(sources.clone(), targets.clone()).unwrap();
                let matrix = Solver::new().solve_matrix(&query).unwrap();
                matrix.costs().take(rows * stops).collect::<Vec<_>>()
            };
            assert!(ours() == theirs(), "{}: the matrices differ", scenario.name);
            let times = race(vec![Box::new(theirs) as Contender<_>, Box::new(ours)]);
            rest = format!("Mazeway {}", show(times[1]));
            times[0] * (stops / rows) as f64 / times[1]
        });
        (ratios, rest)
    });
}
