//! Maps and their trips: read from the files of the Moving AI benchmarks, or generated.

use std::path::Path;

use fastrand::Rng;
use mazeway::{Cell, Map, moving_ai};

/// A row and a column.
pub type Spot = (u32, u32);

#[derive(Clone)]
pub struct Grid {
    pub rows: u32,
    pub columns: u32,
    /// Row by row; -1 is a wall.
    pub costs: Vec<i32>,
}

#[derive(Clone, Copy)]
pub struct Trip {
    pub start: Spot,
    pub goal: Spot,
    /// With eight moves and true diagonals, where a file records it.
    pub length: Option<f64>,
}

pub struct Scenario {
    pub name: String,
    pub grid: Grid,
    pub trips: Vec<Trip>,
}

impl Grid {
    fn of(map: &Map) -> Self {
        let (rows, columns) = (map.rows(), map.columns());
        let cost = |place| map.cost((place / columns, place % columns).into()).map_or(-1, |_| 1);
        Self { rows, columns, costs: (0..rows * columns).map(cost).collect() }
    }

    pub fn is_free(&self, (row, column): Spot) -> bool {
        row < self.rows
            && column < self.columns
            && self.costs[(row * self.columns + column) as usize] >= 0
    }

    pub fn free_spot(&self, rng: &mut Rng) -> Spot {
        let mut spots = std::iter::repeat_with(|| (rng.u32(..self.rows), rng.u32(..self.columns)));
        spots.find(|&spot| self.is_free(spot)).unwrap()
    }

    fn fill(&mut self, (top, left): Spot, (rows, columns): Spot, cost: i32) {
        for row in top..self.rows.min(top + rows) {
            for column in left..self.columns.min(left + columns) {
                self.costs[(row * self.columns + column) as usize] = cost;
            }
        }
    }
}

impl Scenario {
    /// Reads a `.scen` file, and the map beside it.
    pub fn read(path: &Path) -> Self {
        let text = |path: &Path| {
            std::fs::read_to_string(path)
                .unwrap_or_else(|error| panic!("{}: {error}", path.display()))
        };
        let (scenario, spot) = (text(path), |cell: Cell| (cell.row, cell.column));
        let rows: Vec<_> = moving_ai::trips(&scenario).map(|row| row.1.unwrap()).collect();
        let trips = rows
            .iter()
            .map(|row| Trip {
                start: spot(row.start),
                goal: spot(row.goal),
                length: Some(row.length),
            })
            .collect();
        let map = rows[0].map.rsplit('/').next().unwrap();
        let grid = Grid::of(
            &moving_ai::map(&text(&path.with_file_name(map))).unwrap().build_map().unwrap(),
        );
        Self { name: map.trim_end_matches(".map").to_owned(), grid, trips }
    }

    /// `count` of its trips, evenly spread, or over and over if it has fewer.
    pub fn sample(&self, count: usize) -> Vec<Trip> {
        (0..count).map(|number| self.trips[number * self.trips.len() / count]).collect()
    }

    /// A town, rooms, a maze and clutter, each with 1,000 trips between cells that are connected.
    pub fn generated() -> Vec<Self> {
        type Kind = (&'static str, fn(&mut Grid, &mut Rng));
        let kinds: [Kind; 4] =
            [("town", town), ("rooms", rooms), ("maze", maze), ("clutter", clutter)];
        let generate = |(name, draw): Kind| {
            let rng = &mut Rng::with_seed(0);
            let mut grid = Grid { rows: 512, columns: 512, costs: vec![1; 512 * 512] };
            draw(&mut grid, rng);
            let mut parts = (0..4).map(|_| connected_to(&grid, grid.free_spot(rng)));
            let part = parts.by_ref().max_by_key(Vec::len).unwrap();
            let mut spot = || part[rng.usize(..part.len())];
            let trips = (0..1000).map(|_| Trip { start: spot(), goal: spot(), length: None });
            Self { name: name.to_owned(), trips: trips.collect(), grid }
        };
        kinds.map(generate).into()
    }
}

fn connected_to(grid: &Grid, first: Spot) -> Vec<Spot> {
    let (mut left, mut open, mut part) = (grid.clone(), vec![first], Vec::new());
    while let Some(spot @ (row, column)) = open.pop() {
        if left.is_free(spot) {
            left.fill(spot, (1, 1), -1);
            part.push(spot);
            let (above, before) = (row.wrapping_sub(1), column.wrapping_sub(1));
            open.extend([(above, column), (row + 1, column), (row, before), (row, column + 1)]);
        }
    }
    part
}

fn town(grid: &mut Grid, rng: &mut Rng) {
    for _ in 0..260 {
        grid.fill(grid.free_spot(rng), (rng.u32(4..32), rng.u32(4..32)), -1);
    }
}

fn rooms(grid: &mut Grid, rng: &mut Rng) {
    for top in (0..grid.rows).step_by(16) {
        for left in (0..grid.columns).step_by(16) {
            grid.fill((top, left), (1, 16), -1);
            grid.fill((top, left), (16, 1), -1);
            grid.fill((top, left + rng.u32(1..16)), (1, u32::from(rng.u8(..5) > 0)), 1);
            grid.fill((top + rng.u32(1..16), left), (u32::from(rng.u8(..5) > 0), 1), 1);
        }
    }
}

/// Corridors three cells wide, dug depth first.
fn maze(grid: &mut Grid, rng: &mut Rng) {
    grid.costs.fill(-1);
    let mut trail: Vec<Spot> = vec![(0, 0)];
    while let Some(&(row, column)) = trail.last() {
        let (above, before) = (row.wrapping_sub(4), column.wrapping_sub(4));
        let mut ways = vec![(above, column), (row + 4, column), (row, before), (row, column + 4)];
        ways.retain(|&way| way.0 < grid.rows && way.1 < grid.columns && !grid.is_free(way));
        let Some(next) = rng.choice(ways) else {
            trail.pop();
            continue;
        };
        let size = (3 + row.abs_diff(next.0), 3 + column.abs_diff(next.1));
        grid.fill((row.min(next.0), column.min(next.1)), size, 1);
        trail.push(next);
    }
}

fn clutter(grid: &mut Grid, rng: &mut Rng) {
    grid.costs.iter_mut().filter(|_| rng.u8(..5) == 0).for_each(|cost| *cost = -1);
}
