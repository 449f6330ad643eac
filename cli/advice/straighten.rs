//! A route that people can follow by eye, in place of one that zigzags at the same cost.

use std::time::Duration;

use mazeway::client::Client;
use mazeway::proto::{SolveRequest, SolveResponse};

/// All that a neater route is worth, where nobody asked for one.
const PATIENCE: Duration = Duration::from_millis(250);

/// Gives `response` a route with the fewest turns, if one is found quickly.
pub async fn straighten(client: &Client, request: &SolveRequest, response: &mut SolveResponse) {
    let turns = response.route.iter().flat_map(|route| route.moves.windows(2));
    if request.fewest_turns || turns.filter(|pair| pair[0] != pair[1]).count() < 2 {
        return;
    }
    let mut request = request.clone();
    (request.fewest_turns, request.time_limit) = (true, PATIENCE.try_into().ok());
    if let Ok(neater) = client.solve(request).await
        && neater.cost == response.cost
    {
        response.route = neater.route;
    }
}
