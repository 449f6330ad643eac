//! Short mazes among long searches.

use futures_util::future::join_all;
use mazeway::proto::{Reason, SolveRequest};
use tokio::task::JoinSet;

use crate::support::maps::changed;
use crate::support::mazes::{costing, endless, greedy, long_route, slow, uniform};
use crate::support::{Server, Stub, batch, cost, eventually};

const QUEUED: &str = "mazeway_queued_jobs";
const IN_LONG: &str = r#"mazeway_queued_jobs{lane="long"}"#;

/// Dropping the set cancels the calls.
fn burst(stub: &Stub, request: &SolveRequest, count: usize) -> JoinSet<Option<u64>> {
    let call = |_| {
        let (mut stub, request) = (stub.clone(), request.clone());
        async move { stub.solve(request).await.ok()?.into_inner().cost }
    };
    (0..count).map(call).collect()
}

#[tokio::test]
async fn ordinary_mazes_pass_128_long_calls_on_their_channel() {
    for long in [endless(), greedy()] {
        let server = Server::start(&["--workers", "1", "--max-solve-time", "1h"]);
        let mut stub = server.stub().await;
        let calls = burst(&stub, &long, 128);
        server.until("mazeway_open_calls", 128.0).await;
        for (maze, answer) in [(costing(5), 5), uniform(400, 2)] {
            assert_eq!(cost(&mut stub, maze).await, Some(answer));
        }
        assert!(
            server.metric(QUEUED) - server.metric(IN_LONG) >= 64.0,
            "they waited for the burst"
        );
        drop(calls);
        for metric in [QUEUED, "mazeway_busy_workers", "mazeway_memory_used_bytes"] {
            server.until(metric, 0.0).await;
        }
    }
}

#[tokio::test]
async fn a_seat_goes_in_turn_to_the_newest_call_and_the_oldest() {
    let server = Server::start(&["--workers", "1", "--max-solve-time", "1h"]);
    let stub = server.stub().await;
    let mut first = burst(&stub, &endless(), 1);
    server.until_searching(1).await;
    let mut calls = JoinSet::new();
    for number in 1..=4 {
        let mut stub = stub.clone();
        calls.spawn(async move { (cost(&mut stub, slow().0).await, number) });
        server.until(IN_LONG, number.into()).await;
    }
    first.abort_all();
    assert_eq!(calls.join_all().await, [4, 1, 3, 2].map(|number| (Some(slow().1), number)));
}

#[tokio::test]
async fn a_restart_reads_nothing_again() {
    let server = Server::start(&["--workers", "1", "--max-solve-time", "1h"]);
    let mut stub = server.stub().await;
    let keeping = changed(slow().0, |maze| maze.moving_walls.clear()).with_keep_map();
    let id = stub.solve(keeping).await.unwrap().into_inner().map_id;
    let mut hog = burst(&stub, &endless(), 1);
    server.until_searching(1).await;
    let by_id = changed(slow().0, |maze| {
        let _ = maze.take_map();
        maze.map_id = id;
    });
    let mut call = burst(&stub, &by_id, 1);
    server.until(IN_LONG, 1.0).await;
    assert!(server.metric(r#"mazeway_memory_used_bytes{share="parsed"}"#) > 0.0);
    hog.abort_all();
    assert_eq!(call.join_next().await.unwrap().unwrap(), Some(slow().1));
    assert_eq!(server.metric("mazeway_map_cache_hits_total"), 1.0);
}

#[tokio::test]
async fn searches_that_start_again_keep_their_answers() {
    let flags = ["--workers", "1", "--max-memory", "64MiB", "--max-message-size", "1MiB"];
    let server = Server::start(&[&flags[..], &["--max-solve-memory", "4MiB"]].concat());
    let callers = (1..=8).map(async |number| {
        let mut far = long_route(5000 * number);
        far.include_route = false;
        let requests = vec![far, greedy(), costing(5).with_id("x".repeat(600_000))];
        let (fates, _) = batch(&mut server.stub().await, requests).await;
        let far_cost = Ok(Some(5000 * u64::from(number)));
        assert_eq!(fates, [far_cost, Err(Reason::SearchTooLarge), Ok(Some(5))]);
    });
    join_all(callers).await;
    server.until("mazeway_memory_used_bytes", 0.0).await;
}

#[tokio::test]
async fn a_drain_ends_the_calls_that_wait() {
    let mut server = Server::start(&["--workers", "1", "--drain-time", "0s"]);
    let calls = burst(&server.stub().await, &endless(), 20);
    server.until("mazeway_open_calls", 20.0).await;
    server.signal("TERM");
    calls.join_all().await;
    eventually("all are logged", || server.logs().matches("code=Unavailable").count() == 20).await;
    eventually("the server exits", || server.exit_status().is_some()).await;
}
