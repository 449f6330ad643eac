//! Trips over random costs of a wide range, where preparing a map does not pay.

use fastrand::Rng;
use mazeway::{Map, Scratch, Solver};

use crate::moving_ai::{Grid, Trip};
use crate::race::{Contender, race};
use crate::show;
use crate::trips::{Errand, map_of, ours};

const TRIPS: usize = 60;

fn costs_on(map: &Map, trips: &[Errand]) -> Vec<Option<u64>> {
    let mut scratch = Scratch::new();
    trips.iter().map(|trip| ours(map, trip, true, &mut scratch)).collect()
}

/// A prepared map against the same one unprepared, with four moves and the route.
pub fn table() {
    for side in [128, 512, 1024] {
        let rng = &mut Rng::with_seed(1);
        let costs = (0..side * side).map(|_| rng.i32(0..=300)).collect();
        let grid = Grid { rows: side, columns: side, costs };
        let trips = [(); TRIPS].map(|()| {
            let (start, goal) = (grid.free_spot(rng), grid.free_spot(rng));
            (Trip { start, goal, length: None }, Vec::new())
        });
        let plain = map_of(&grid, false);
        let prepared = Solver::new().prepare(&plain).unwrap();
        assert_eq!(costs_on(&prepared, &trips), costs_on(&plain, &trips));
        let contenders: Vec<Contender<_>> =
            vec![Box::new(|| costs_on(&prepared, &trips)), Box::new(|| costs_on(&plain, &trips))];
        let times = race(contenders);
        let [with, without] = [0, 1].map(|which| show(times[which] / TRIPS as f64));
        let (name, ratio) = (format!("{side}x{side}, 0 to 300"), times[1] / times[0]);
        println!("{name:<24}{ratio:>11.2}x  prepared {with}, unprepared {without}");
    }
}
