//! What the flags add to each request.

use std::time::Duration;

use mazeway::proto::SolveRequest;

#[derive(Debug, Clone, Copy, Default)]
pub struct RequestOptions {
    pub wants_route: bool,
    pub wants_nearest: bool,
    pub wants_fewest_turns: bool,
    /// Whether the route is for people. It then has the fewest turns where that is cheap, and a
    /// [`Case`](super::Case) with a walker keeps its request, to tell what that does.
    pub is_route_for_people: bool,
    /// Whether every case keeps its request.
    pub keeps_request: bool,
    pub time_limit: Option<Duration>,
}

impl RequestOptions {
    pub fn apply(self, mut request: SolveRequest) -> SolveRequest {
        request.include_route |= self.wants_route;
        request.fewest_turns |= self.wants_fewest_turns;
        request.or_nearest |= self.wants_nearest;
        request.time_limit =
            self.time_limit.and_then(|limit| limit.try_into().ok()).or(request.time_limit);
        request
    }
}
