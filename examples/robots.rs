//! Plans a hundred robots across a warehouse in one call, and plans again when an aisle closes.
//!
//! `cargo run --example robots -- localhost:50051`

use std::error::Error;

use mazeway::client::{Client, ClientBuilder};
use mazeway::proto::{Maze, SolveFleetRequest, SolveFleetResponse};
use mazeway::{Agent, Cell};

const ROBOTS: u32 = 100;
const AISLE: &str = "........................................";
const SHELF: &str = "....########..########..########..##....";
/// The tick at which a pallet falls.
const ACCIDENT: usize = 5;

/// The robots start on even rows, half at each side, and dock on odd rows of the other side.
fn robot(number: u32) -> Agent {
    let sides = [0, AISLE.len() as u32 - 1];
    let (pair, side) = (number / 2, number as usize % 2);
    Agent::new((2 * pair, sides[side]), Cell::new((14 * pair + 1) % ROBOTS, sides[1 - side]))
}

fn report(plan: &SolveFleetResponse) -> Result<(), String> {
    let cost = plan.cost.ok_or_else(|| plan.explanation.clone())?;
    let (robots, ticks, bound) = (plan.routes.len(), plan.makespan(), plan.lower_bound());
    println!(
        "{robots} robots dock within {ticks} ticks, at a cost of {cost}; no plan costs less than {bound}"
    );
    Ok(())
}

#[tokio::main(flavor = "current_thread")]
async fn main() -> Result<(), Box<dyn Error>> {
    let client = std::env::args().skip(1).fold(Client::builder(), ClientBuilder::server).build()?;
    let mut map = Maze::default();
    map.drawing = (0..ROBOTS).map(|row| if row % 5 == 2 { AISLE } else { SHELF }.into()).collect();
    let mut request = SolveFleetRequest::new(map, (0..ROBOTS).map(robot));
    let plan = client.solve_fleet(request.clone()).await?;
    report(&plan)?;

    // Each robot starts again from where the plan has brought it.
    for (agent, route) in request.agents.iter_mut().zip(&plan.routes) {
        agent.start = route.cells.get(ACCIDENT).or(route.cells.last()).copied();
    }
    request.maze.get_or_insert_default().drawing[52].replace_range(18..19, "#");
    println!("At tick {ACCIDENT}, a pallet blocks the middle aisle.");
    Ok(report(&client.solve_fleet(request).await?)?)
}
