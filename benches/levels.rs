//! Levels with keys or portals on one thread, route included, against a textbook breadth-first
//! search over cell and keys in the same run.
//!
//! `cargo bench --bench levels [-- PART OF A NAME]`

#[allow(dead_code, unused_imports, reason = "each benchmark uses a part")]
#[path = "support/mod.rs"]
mod support;

use std::collections::VecDeque;
use std::hint::black_box;
use std::time::Duration;

use mazeway::generators::Random;
use mazeway::{Maze, MazeBuilder, Solver, Tile};

const KEYS: usize = 8;
/// Each figure is the mean over this many levels that have a route.
const LEVELS: usize = 8;

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Floor,
    Wall,
    Key(u8),
    Door(u8),
    Portal(u32),
}

/// A square with walls all round, crossed from corner to corner by four moves.
struct Level {
    side: usize,
    cells: Vec<Kind>,
}

impl Level {
    fn cluttered(side: usize, percent: u32, random: &mut Random) -> Self {
        let is_border = |at: usize| at == 0 || at == side - 1;
        let kind = |index| {
            if is_border(index / side) || is_border(index % side) || random.below(100) < percent {
                Kind::Wall
            } else {
                Kind::Floor
            }
        };
        let mut level = Self { side, cells: (0..side * side).map(kind).collect() };
        level.ends().into_iter().for_each(|end| level.cells[end] = Kind::Floor);
        level
    }

    fn ends(&self) -> [usize; 2] {
        [self.side + 1, self.side * (self.side - 1) - 2]
    }

    /// A floor cell in `rows`.
    fn floor(&self, rows: std::ops::Range<usize>, random: &mut Random) -> usize {
        let mut cells = std::iter::repeat_with(|| {
            rows.start * self.side + random.below((rows.len() * self.side) as u32) as usize
        });
        cells.find(|&cell| self.cells[cell] == Kind::Floor && !self.ends().contains(&cell)).unwrap()
    }

    /// Nine rooms in a row with a door between each two. Each key lies in the room before its door,
    /// or if they are `scattered`, in any earlier one.
    fn rooms(scattered: bool, random: &mut Random) -> Self {
        let mut level = Self::cluttered(256, 10, random);
        for key in 0..KEYS {
            let wall = 28 * (key + 1);
            let spot = level.floor(if scattered { 1 } else { wall - 27 }..wall, random);
            let door = level.floor(wall..wall + 1, random);
            level.cells[wall * 256..][..256].fill(Kind::Wall);
            (level.cells[spot], level.cells[door]) = (Kind::Key(1 << key), Kind::Door(1 << key));
        }
        level
    }

    /// One hall that holds every key, and all the doors in a corridor before the goal.
    fn hall(random: &mut Random) -> Self {
        let mut level = Self::cluttered(256, 10, random);
        let goal = level.ends()[1];
        for key in 0..KEYS {
            let spot = level.floor(1..250, random);
            (level.cells[spot], level.cells[goal - 1 - key]) =
                (Kind::Key(1 << key), Kind::Door(1 << key));
        }
        level.cells[goal - 256 - KEYS..=goal - 256].fill(Kind::Wall);
        level
    }

    fn portals(percent: u32, random: &mut Random) -> Self {
        let mut level = Self::cluttered(512, percent, random);
        for _ in 0..50 {
            let [one, other] = [(); 2].map(|()| level.floor(1..511, random));
            (level.cells[one], level.cells[other]) =
                (Kind::Portal(other as u32), Kind::Portal(one as u32));
        }
        level
    }

    fn maze(&self) -> Maze {
        let cell = |index: usize| ((index / self.side) as u32, (index % self.side) as u32);
        let tiles = self.cells.iter().enumerate().filter_map(|(index, kind)| match *kind {
            Kind::Floor | Kind::Wall => None,
            Kind::Key(key) => Some(Tile::new().cells([cell(index)]).gives_keys([key.to_string()])),
            Kind::Door(key) => Some(Tile::new().cells([cell(index)]).needs_keys([key.to_string()])),
            Kind::Portal(far_end) => {
                Some(Tile::new().cells([cell(index)]).leads_to(cell(far_end as usize)))
            }
        });
        let costs: Vec<i32> =
            self.cells.iter().map(|&kind| if kind == Kind::Wall { -1 } else { 1 }).collect();
        let builder = Maze::builder(self.side as u32, self.side as u32).costs(costs);
        let [start, goal] = self.ends().map(cell);
        tiles.fold(builder, MazeBuilder::tile).start(start).goal(goal).build().unwrap()
    }

    /// On flat arrays, with one for a set of keys only once it is held.
    fn breadth_first(&self) -> Option<u64> {
        let ([start, goal], side) = (self.ends().map(|end| end as u32), self.side as u32);
        // A state is the keys in the top byte, and the cell. No state is 0, which is a corner.
        let mut parents: Vec<Vec<u32>> = vec![Vec::new(); 1 << KEYS];
        parents[0] = vec![0; self.cells.len()];
        parents[0][start as usize] = start;
        let mut queue = VecDeque::from([start]);
        while let Some(state) = queue.pop_front() {
            let (keys, here) = ((state >> 24) as u8, state & 0xff_ffff);
            if here == goal {
                let parent = |&state: &u32| {
                    (state != start)
                        .then(|| parents[state as usize >> 24][state as usize & 0xff_ffff])
                };
                return Some(
                    black_box(std::iter::successors(Some(state), parent).collect::<Vec<_>>()).len()
                        as u64
                        - 1,
                );
            }
            for next in [here - side, here + side, here - 1, here + 1] {
                let (keys, next) = match self.cells[next as usize] {
                    Kind::Floor => (keys, next),
                    Kind::Key(key) => (keys | key, next),
                    Kind::Door(key) if keys & key != 0 => (keys, next),
                    Kind::Portal(far_end) => (keys, far_end),
                    Kind::Wall | Kind::Door(_) => continue,
                };
                let layer = &mut parents[usize::from(keys)];
                if layer.is_empty() {
                    *layer = vec![0; self.cells.len()];
                }
                if layer[next as usize] == 0 {
                    layer[next as usize] = state;
                    queue.push_back(u32::from(keys) << 24 | next);
                }
            }
        }
        None
    }
}

fn main() {
    type Make = fn(&mut Random) -> Level;
    let kinds: [(&str, Make); 5] = [
        ("keys 256x256, each beside its door", |random| Level::rooms(false, random)),
        ("keys 256x256, scattered", |random| Level::rooms(true, random)),
        ("keys 256x256, in one hall", Level::hall),
        ("portals 512x512, 10% walls", |random| Level::portals(10, random)),
        ("portals 512x512, 30% walls", |random| Level::portals(30, random)),
    ];
    let (filter, solver) = (support::name_filter(), Solver::new().include_route(true));
    for (name, make) in kinds.into_iter().filter(|kind| kind.0.contains(&filter)) {
        let random = &mut Random(0);
        let levels =
            std::iter::repeat_with(|| make(random)).filter(|level| level.breadth_first().is_some());
        let levels: Vec<Level> = levels.take(LEVELS).collect();
        let mazes: Vec<Maze> = levels.iter().map(Level::maze).collect();
        let ours =
            || mazes.iter().map(|maze| solver.solve(maze).unwrap().cost()).collect::<Vec<_>>();
        let peer = || levels.iter().map(Level::breadth_first).collect::<Vec<_>>();
        assert_eq!(ours(), peer(), "{name}: the peer disagrees");
        let times = support::race(vec![Box::new(ours), Box::new(peer)]);
        let [ours, peer] =
            [times[0], times[1]].map(|time| Duration::from_secs_f64(time / LEVELS as f64));
        println!(
            "{name:<36} {ours:>9.1?} against {peer:>9.1?}: {:.1}x as fast",
            peer.div_duration_f64(ours)
        );
    }
}
