//! Deadlines, time limits and cancels.

use std::io::Write;
use std::time::Duration;

use futures_util::stream;
use mazeway::proto::Reason;
use serde_json::json;
use tonic::{Code, Request};

use crate::support::mazes::{costing, endless, limited};
use crate::support::{Server, assert_fails, batch, command, drain, open_batch};

fn due_soon<T>(message: T) -> Request<T> {
    let mut request = Request::new(message);
    request.set_timeout(Duration::from_millis(300));
    request
}

#[tokio::test]
async fn the_servers_limit_caps_time_limit() {
    let server = Server::start(&["--max-solve-time", "200ms"]);
    let mut stub = server.stub().await;
    for (request, source) in [
        (limited(endless(), 20), "20ms (time_limit)"),
        (limited(endless(), 1 << 40), "200ms (--max-solve-time)"),
    ] {
        assert_fails(
            &stub.solve(request).await.unwrap_err(),
            Code::DeadlineExceeded,
            Reason::OutOfTime,
            &[source],
        );
    }
    let (fates, status) = batch(&mut stub, vec![endless(), costing(4)]).await;
    assert_eq!((fates, status.is_none()), (vec![Err(Reason::OutOfTime), Ok(Some(4))], true));
}

#[tokio::test]
async fn time_limit_does_not_count_queueing() {
    let server = Server::start(&["--workers", "1"]);
    let mut stub = server.stub().await;
    // Each takes the only seat of a lane for a while; the last waits far longer than its limit.
    let mut requests = vec![limited(endless(), 200); 12];
    requests.push(limited(crate::support::mazes::long_route(300_000), 1500));
    assert_eq!(batch(&mut stub, requests).await.0[12], Ok(Some(300_000)));
}

#[tokio::test]
async fn a_deadline_ends_a_stream_and_its_searches() {
    let server = Server::start(&[]);
    let replies =
        server.stub().await.solve_batch(due_soon(stream::iter([endless()]))).await.unwrap();
    let (fates, status) = drain(replies.into_inner()).await;
    assert_eq!(fates, []);
    assert_fails(&status.unwrap(), Code::DeadlineExceeded, Reason::OutOfTime, &["deadline"]);
    server.until("mazeway_busy_workers", 0.0).await;
}

#[tokio::test]
async fn a_cancel_frees_the_worker() {
    let server = Server::start(&["--max-solve-time", "1h"]);
    let mut stub = server.stub().await;
    let (requests, replies) = open_batch(&mut stub).await;
    requests.send(endless()).unwrap();
    server.until_searching(1).await;
    drop((requests, replies));
    server.until_searching(0).await;

    let mut unary = stub.clone();
    let call = tokio::spawn(async move { unary.solve(endless()).await });
    server.until_searching(1).await;
    call.abort();
    server.until("mazeway_busy_workers", 0.0).await;
    server.until("mazeway_memory_used_bytes", 0.0).await;
}

#[tokio::test]
async fn a_dropped_connection_frees_the_worker() {
    let server = Server::start(&["--max-solve-time", "1h"]);
    // Four doors before the goal, which are first open together after 10^12 ticks.
    let doors = [1021, 1019, 1013, 1009].map(|period| {
        let solid: Vec<bool> = (1..=period).map(|tick| tick < period).collect();
        json!({"cells": [{"row": 0, "column": 2}], "solid": solid})
    });
    let maze = json!({"maze": {
        "drawing": ["S.G"],
        "moveCycle": [{"moves": ["MOVE_STAY", "MOVE_RIGHT"]}],
        "movingWalls": doors,
        "turnOrder": "TURN_ORDER_SIMULTANEOUS",
    }});
    let mut client = command(&["solve", "--server", &server.address]).spawn().unwrap();
    writeln!(client.stdin.take().unwrap(), "{maze}").unwrap();
    server.until_searching(1).await;
    client.kill().unwrap();
    client.wait().unwrap();
    server.until("mazeway_busy_workers", 0.0).await;
}
