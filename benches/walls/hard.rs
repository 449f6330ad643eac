//! Mazes on which a search by ticks needs the whole period, against Dijkstra's search over the same
//! map with no moving walls.

use mazeway::{Cell, Maze, MazeBuilder, Move, MovingWalls, TurnOrder};
use serde_json::Value;

use crate::grid::Grid;
use crate::{guards, peak, show, solve, support};
use mazeway::generators::{Draft, Random};

/// Reads as much of a request as the files in `tests/cases/slow` use.
fn read(name: &str) -> (Maze, Option<u64>) {
    let text = |ending| {
        std::fs::read_to_string(format!(
            "{}/tests/cases/slow/{name}.{ending}",
            env!("CARGO_MANIFEST_DIR")
        ))
        .unwrap()
    };
    let maze = &serde_json::from_str::<Value>(&text("json")).unwrap()["maze"];
    let list = |value: &Value| value.as_array().cloned().unwrap_or_default().into_iter();
    let number = |value: &Value| value.as_u64().unwrap() as u32;
    let cell = |value: &Value| Cell::new(number(&value["row"]), number(&value["column"]));
    let group = |group: Value| {
        MovingWalls::new(list(&group["cells"]).map(|each| cell(&each)))
            .drift(
                list(&group["drift"]).map(|step| step.as_str().unwrap().parse::<Move>().unwrap()),
            )
            .solid(list(&group["solid"]).map(|solid| solid == true))
    };
    let costs = list(&maze["costs"]).map(|cost| cost.as_i64().unwrap() as i32).collect();
    let trip = guards::map(number(&maze["rows"]), number(&maze["columns"]), costs).trip();
    let trip = trip
        .start(cell(&maze["start"]))
        .goal(cell(&maze["goals"][0]))
        .turn_order(TurnOrder::Simultaneous);
    let trip = list(&maze["movingWalls"]).map(group).fold(trip, MazeBuilder::moving_walls);
    (trip.build().unwrap(), text("out").trim().parse().ok())
}

/// A wall across the map, pierced by two doors of a long period that are never open in turn.
fn airlock(side: u32, period: u32) -> Maze {
    let mut draft = Draft::guards((side, side), 20, &mut Random(1));
    let middle = side / 2;
    for (index, cost) in (0..).zip(&mut draft.costs) {
        if (middle..middle + 2).contains(&(index / side)) && index % side != middle {
            *cost = Maze::WALL;
        }
    }
    let door =
        |row, open| MovingWalls::new([(row, middle)]).solid((0..period).map(|tick| tick != open));
    let trip = guards::trip(&draft, &guards::map(side, side, draft.costs.clone()));
    trip.moving_walls(door(middle, 0)).moving_walls(door(middle + 1, 2)).build().unwrap()
}

fn race(name: &str, (maze, answer): (Maze, Option<u64>)) {
    let grid = Grid::of(maze.map());
    let memory = peak(|| assert_eq!(solve(&maze), answer, "{name}"));
    let dijkstra =
        || Some(grid.costs_to(grid.index(maze.goals()[0]))[grid.index(maze.start())].into());
    let [ours, peer] = support::race(vec![Box::new(|| solve(&maze)), Box::new(dijkstra)])[..]
    else {
        return;
    };
    println!(
        "hard, {name:<38} {:>9} against {:>9}: {:.1}x the time, {memory:.1} MiB",
        show(ours),
        show(peer),
        ours / peer
    );
}

pub fn run() {
    for name in ["guards", "free-start", "river", "shut-door", "airlock"] {
        race(name, read(name));
    }
    for (side, period) in [(32, 37), (256, 4), (256, 37)] {
        race(&format!("airlock {side}x{side}, period {period}"), (airlock(side, period), None));
    }
}
