//! The test cases that every seed ends with. Each gives a usual mistake a wrong answer.

use mazeway::{Cell, JudgeBounds, Move};

use mazeway::generators::{Draft, Rules};

/// Those that fit in `size`, and last the dearest route that does.
pub fn impact(size: (u32, u32)) -> Vec<Draft> {
    let maze = |start: (u32, u32), goal: (u32, u32), costs: &[[i32; 3]]| Draft {
        start: Cell::from(start),
        goal: Cell::from(goal),
        costs: costs.concat(),
        ..Draft::new(Rules::Impact, costs.len() as u32, 3)
    };
    let small = [
        // The only route enters cells again in another phase. The grid is not square.
        maze((1, 2), (1, 0), &[[-1, 2, 4], [0, 4, 0]]),
        // A cycle that is shifted either way, or has its axes swapped, steps onto the goal at once.
        maze((1, 1), (1, 0), &[[1, 4, 8], [0, 0, 2]]),
        // With its row and column swapped, the goal is cheaper to reach.
        maze((2, 2), (2, 1), &[[9, 4, 2], [1, 2, 3], [3, 0, 0]]),
        // The best route crosses a cell that costs 0.
        maze((1, 0), (1, 1), &[[5, 5, 5], [0, 0, 0], [5, 0, 9]]),
    ];
    let fitting = small.into_iter().filter(|maze| maze.rows <= size.0 && maze.columns <= size.1);
    // At 100×100 it costs 1,484,700, which is past any small infinity.
    fitting.chain([Draft::dear_lanes(size, JudgeBounds::IMPACT.max_cost)]).collect()
}

const BOARDS: [&str; 7] = [
    // Won only by staying put.
    "........ ........ ........ #....... .#...... ........ .#...... ........",
    // Won only with a diagonal move.
    "........ ........ #....... .##..... ........ ..#..... ........ ........",
    // Won only with a move down.
    "........ ........ ##...... ..##.... .#...... ........ ..#..... ........",
    // Lost, unless walls are checked only before they fall.
    "........ ........ ........ ........ .#...... #....... .#...... ........",
    // Lost, unless walls are checked only after they fall.
    "........ ........ ........ ........ ........ ###..... ........ ........",
    // Both are won only by coming back to a cell at a later tick.
    "........ ........ ........ .#...... #.#..... ........ ..#..... ........",
    "###..#.. ....#..# ...#.#.. .##.###. #..#.#.. ....###. ..#...#. ........",
];

pub fn falling() -> Vec<Draft> {
    let board = |rows: &str| {
        let walls = rows.bytes().filter(|&byte| byte != b' ').map(|byte| byte == b'#');
        let (start, goal) = (Cell::new(7, 0), Cell::new(0, 7));
        Draft {
            start,
            goal,
            groups: vec![(Move::Down, walls.collect())],
            ..Draft::new(Rules::Falling, 8, 8)
        }
    };
    BOARDS.map(board).into()
}
