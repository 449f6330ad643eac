//! Seeded mazes, for `mazeway generate` and for the benchmarks. This is no stable API.

use std::fmt::Write;

use super::Puzzle;
use crate::solver::model::{Cell, Edge, Maze, MazeError, Move, MoveSet, MovingWalls, TurnOrder};

/// SplitMix64. It is ours so that a seed gives the same mazes whatever a crate does next.
pub struct Random(pub u64);

impl Random {
    /// A number below `bound`.
    pub fn below(&mut self, bound: u32) -> u32 {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let mixed = (self.0 ^ self.0 >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let mixed = (mixed ^ mixed >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
        ((((mixed ^ mixed >> 31) >> 32) * u64::from(bound)) >> 32) as u32
    }

    fn percent(&mut self, chance: u32) -> bool {
        self.below(100) < chance
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Rules {
    Impact,
    Falling,
    FourWay,
    /// Groups that wrap, with waiting and swaps allowed.
    Blizzard,
    /// Costs, four moves and a stay, and guards that move at the same time as the walker.
    Guards,
}

/// A wall of one cell, which makes `paces` moves from `post` towards `heading` and as many back.
#[derive(Debug, Clone, Copy)]
pub struct Guard {
    pub post: Cell,
    pub heading: Move,
    pub paces: u32,
}

impl Guard {
    /// Its moves, there and back.
    pub fn drift(self) -> impl Iterator<Item = Move> {
        [self.heading, self.heading.opposite()]
            .into_iter()
            .flat_map(move |step| std::iter::repeat_n(step, self.paces as usize))
    }
}

/// A maze as plain data.
#[derive(Debug, Clone)]
pub struct Draft {
    pub rules: Rules,
    pub rows: u32,
    pub columns: u32,
    /// Empty where every cell costs 1.
    pub costs: Vec<i32>,
    pub start: Cell,
    pub goal: Cell,
    /// Each group's drift, and row by row whether it covers a cell at tick 0.
    pub groups: Vec<(Move, Vec<bool>)>,
    pub guards: Vec<Guard>,
}

impl Draft {
    /// From the top left corner to the bottom right one.
    pub fn new(rules: Rules, rows: u32, columns: u32) -> Self {
        let (start, goal) = (Cell::new(0, 0), Cell::new(rows - 1, columns - 1));
        let (costs, groups, guards) = Default::default();
        Self { rules, rows, columns, costs, start, goal, groups, guards }
    }

    /// Row by row.
    pub fn cells(&self) -> impl Iterator<Item = Cell> + use<> {
        let columns = self.columns;
        (0..self.rows).flat_map(move |row| (0..columns).map(move |column| Cell::new(row, column)))
    }

    fn with_costs(mut self, at_ends: i32, mut cost: impl FnMut(Cell) -> i32) -> Self {
        let is_end = |cell| cell == self.start || cell == self.goal;
        self.costs =
            self.cells().map(|cell| if is_end(cell) { at_ends } else { cost(cell) }).collect();
        self
    }

    fn with_group(mut self, drift: Move, percent: u32, random: &mut Random) -> Self {
        let covered = self.cells().map(|cell| random.percent(percent) && cell != self.start);
        self.groups.push((drift, covered.collect()));
        self
    }

    /// Costs up to `dearest`, and `walls` percent of walls. The ends cost 0, as the judge's do.
    pub fn impact(
        size: (u32, u32),
        ends: Option<[Cell; 2]>,
        dearest: u32,
        walls: u32,
        random: &mut Random,
    ) -> Self {
        let mut draft = Self::new(Rules::Impact, size.0, size.1);
        [draft.start, draft.goal] = ends.unwrap_or([draft.start, draft.goal]);
        draft.with_costs(0, |_| {
            if random.percent(walls) { Maze::WALL } else { random.below(dearest + 1) as i32 }
        })
    }

    /// Impact rules and costs 0 to 300, in lanes three cells wide that wind from side to side.
    pub fn lanes((rows, columns): (u32, u32), random: &mut Random) -> Self {
        Self::new(Rules::Impact, rows, columns).with_costs(0, |cell| {
            if divides_lanes(cell, rows, columns, 3) {
                Maze::WALL
            } else {
                random.below(301) as i32
            }
        })
    }

    /// Impact rules and one `cost`, in lanes two cells wide: the narrowest that the cycle can follow.
    pub fn dear_lanes((rows, columns): (u32, u32), cost: u32) -> Self {
        Self::new(Rules::Impact, rows, columns).with_costs(0, |cell| {
            if divides_lanes(cell, rows, columns, 2) { Maze::WALL } else { cost as i32 }
        })
    }

    /// Four moves, costs 1 to 300, and no walls.
    pub fn four_way((rows, columns): (u32, u32), random: &mut Random) -> Self {
        Self::new(Rules::FourWay, rows, columns).with_costs(1, |_| 1 + random.below(300) as i32)
    }

    /// Four moves and equal costs, in one corridor a cell wide that winds through the whole grid.
    pub fn corridors((rows, columns): (u32, u32)) -> Self {
        Self::new(Rules::FourWay, rows, columns).with_costs(1, |cell| {
            if divides_lanes(cell, rows, columns, 1) { Maze::WALL } else { 1 }
        })
    }

    pub fn falling((rows, columns): (u32, u32), walls: u32, random: &mut Random) -> Self {
        let (start, goal) = (Cell::new(rows - 1, 0), Cell::new(0, columns - 1));
        Self { start, goal, ..Self::new(Rules::Falling, rows, columns) }.with_group(
            Move::Down,
            walls,
            random,
        )
    }

    /// Four groups that wrap four ways, each on `walls` percent of the cells.
    pub fn blizzard((rows, columns): (u32, u32), walls: u32, random: &mut Random) -> Self {
        let draft = Self::new(Rules::Blizzard, rows, columns);
        MoveSet::STRAIGHT.iter().fold(draft, |draft, drift| draft.with_group(drift, walls, random))
    }

    /// Costs 1 to 9, and `count` guards that each pace 2 to 14 cells, as far as the grid allows.
    pub fn guards((rows, columns): (u32, u32), count: u32, random: &mut Random) -> Self {
        let draft =
            Self::new(Rules::Guards, rows, columns).with_costs(1, |_| 1 + random.below(9) as i32);
        let guard = |_| {
            let is_across = rows == 1 || (columns > 1 && random.percent(50));
            let paces = (2 + random.below(13)).min(if is_across { columns } else { rows } - 1);
            let (heading, down, right) =
                if is_across { (Move::Right, 0, paces) } else { (Move::Down, paces, 0) };
            let post = Cell::new(random.below(rows - down), random.below(columns - right));
            if post == draft.start {
                // It begins at its other end, so that the start is free.
                return Guard { post: Cell::new(down, right), heading: heading.opposite(), paces };
            }
            Guard { post, heading, paces }
        };
        Self { guards: (0..count).map(guard).collect(), ..draft }
    }

    /// The maze in its text format, if its rules have one.
    pub fn text(&self) -> Option<String> {
        let mut text = String::new();
        let columns = self.columns as usize;
        match self.rules {
            Rules::Impact => {
                let [start, goal] = [self.start, self.goal]
                    .map(|end| format!("{} {}", end.row + 1, end.column + 1));
                writeln!(text, "{} {columns}\n{start} {goal}", self.rows).ok()?;
                for (index, cost) in self.costs.iter().enumerate() {
                    write!(text, "{cost}{}", if (index + 1) % columns == 0 { '\n' } else { ' ' })
                        .ok()?;
                }
            }
            Rules::Falling => {
                for row in self.groups.first()?.1.chunks(columns) {
                    text.extend(row.iter().map(|&wall| if wall { '#' } else { '.' }));
                    text.push('\n');
                }
            }
            Rules::FourWay | Rules::Blizzard | Rules::Guards => return None,
        }
        Some(text)
    }

    pub fn maze(&self) -> Result<Maze, Box<dyn std::error::Error>> {
        match self.text() {
            Some(text) => Ok(text.parse::<Puzzle>()?.into_maze()),
            None => Ok(self.build()?),
        }
    }

    fn build(&self) -> Result<Maze, MazeError> {
        let mut builder = Maze::builder(self.rows, self.columns)
            .costs(self.costs.clone())
            .start(self.start)
            .goal(self.goal);
        for (drift, covered) in &self.groups {
            let cells = self.cells().zip(covered).filter(|pair| *pair.1).map(|pair| pair.0);
            builder = builder
                .moving_walls(MovingWalls::new(cells).drift([*drift]).edge(Edge::Wrap))
                .move_cycle([MoveSet::STRAIGHT.with(Move::Stay)])
                .turn_order(TurnOrder::SimultaneousAllowSwap);
        }
        for guard in &self.guards {
            builder = builder.moving_walls(MovingWalls::new([guard.post]).drift(guard.drift()));
        }
        if self.rules == Rules::Guards {
            builder = builder
                .move_cycle([MoveSet::STRAIGHT.with(Move::Stay)])
                .turn_order(TurnOrder::Simultaneous);
        }
        builder.build()
    }
}

/// Whether `cell` is in a wall between two lanes of `width`. Each wall has a gap, at alternate ends.
fn divides_lanes(cell: Cell, rows: u32, columns: u32, width: u32) -> bool {
    let (lane, within) = (cell.row / (width + 1), cell.row % (width + 1));
    let from_gap_side = if lane % 2 == 0 { columns - 1 - cell.column } else { cell.column };
    within == width && from_gap_side >= width && cell.row + 1 < rows
}
