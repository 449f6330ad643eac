//! Mazes whose answers are known by construction. The load run uses these too.

use mazeway::proto::SolveRequest;
use mazeway::{Maze, Move, MoveSet, MovingWalls, TurnOrder};

/// A board of one row, which costs `cost` to cross.
pub fn costing(cost: u64) -> SolveRequest {
    SolveRequest::from_text(".".repeat(cost as usize + 1))
}

/// An impact maze of `side` by `side` cells that all cost `each`, as text, and its answer.
pub fn uniform(side: usize, each: u64) -> (SolveRequest, u64) {
    let row = vec![each.to_string(); side].join(" ") + "\n";
    let text = format!("{side} {side}\n1 1 {side} {side}\n{}", row.repeat(side));
    (SolveRequest::from_text(text), 2 * (side as u64 - 1) * each)
}

/// A grid whose last cell is the goal, behind one door for each of `periods`, open on its last tick only.
fn doors(periods: &[usize], (rows, columns): (u32, u32), costs: Vec<i32>) -> Maze {
    let goal = (rows - 1, columns - 1);
    let builder = Maze::builder(rows, columns).costs(costs).start((0, 0)).goal(goal);
    let builder = builder
        .move_cycle([MoveSet::STRAIGHT.with(Move::Stay)])
        .turn_order(TurnOrder::Simultaneous);
    let door =
        |&period: &usize| MovingWalls::new([goal]).solid((1..=period).map(|tick| tick < period));
    periods
        .iter()
        .map(door)
        .fold(builder, |builder, door| builder.moving_walls(door))
        .build()
        .unwrap()
}

/// It takes a search of the last lane, in no memory, to find this maze's answer.
pub fn slow() -> (SolveRequest, u64) {
    (SolveRequest::from_maze(&doors(&[181, 179, 173], (1, 3), vec![1; 3])), 181 * 179 * 173 - 1)
}

/// Its search would take days, in no memory.
pub fn endless() -> SolveRequest {
    SolveRequest::from_maze(&doors(&[1021, 1019, 1013, 1009], (1, 3), vec![1; 3]))
}

/// Its search takes all the memory that it can get.
pub fn greedy() -> SolveRequest {
    let costs = std::iter::once(0).chain([1, 2].into_iter().cycle()).take(64).collect();
    SolveRequest::from_maze(&doors(&[1021, 1019, 1013, 1009], (8, 8), costs))
}

/// A tiny request whose route has `moves` moves.
pub fn long_route(moves: u32) -> SolveRequest {
    let maze = Maze::builder(1, moves + 1).start((0, 0)).goal((0, moves)).build().unwrap();
    SolveRequest::from_maze(&maze).with_route()
}

pub fn limited(mut request: SolveRequest, millis: u64) -> SolveRequest {
    request.time_limit = std::time::Duration::from_millis(millis).try_into().ok();
    request
}
