//! Draining on a signal.

use mazeway::proto::Reason;
use tonic::Code;
use tonic_health::pb::HealthCheckRequest;
use tonic_health::pb::health_check_response::ServingStatus;
use tonic_health::pb::health_client::HealthClient;

use crate::support::mazes::{costing, endless, limited, slow};
use crate::support::{Server, assert_fails, cost, drain, eventually, open_batch};

async fn assert_exits_cleanly(server: &mut Server) {
    eventually("the server exits", || server.exit_status().is_some()).await;
    assert_eq!(server.exit_status().unwrap().code(), Some(0), "{}", server.logs());
}

#[tokio::test]
async fn health_turns_first_and_work_is_taken_during_the_delay() {
    let server = Server::start(&["--drain-delay", "1h"]);
    let mut health = HealthClient::new(server.channel().await);
    let mut watch = health.watch(HealthCheckRequest::default()).await.unwrap().into_inner();
    assert_eq!(watch.message().await.unwrap().unwrap().status(), ServingStatus::Serving);
    server.signal("TERM");
    assert_eq!(watch.message().await.unwrap().unwrap().status(), ServingStatus::NotServing);

    let service = HealthCheckRequest { service: "mazeway.v1.SolverService".to_owned() };
    let mut probe = HealthClient::new(server.channel().await);
    assert_eq!(
        probe.check(service).await.unwrap().into_inner().status(),
        ServingStatus::NotServing
    );
    assert_eq!(cost(&mut server.stub().await, costing(2)).await, Some(2));
}

#[tokio::test]
async fn work_in_hand_is_answered_and_an_open_batch_ends_unavailable() {
    let mut server = Server::start(&["--drain-time", "1h", "--workers", "2"]);
    let _watch = HealthClient::new(server.channel().await)
        .watch(HealthCheckRequest::default())
        .await
        .unwrap();
    let mut stub = server.stub().await;
    let (requests, replies) = open_batch(&mut stub).await;
    let (request, answer) = slow();
    requests.send(request).unwrap();
    requests.send(limited(endless(), 3000)).unwrap();
    eventually("both are in hand", || {
        server.metric("mazeway_busy_workers") + server.metric("mazeway_mazes_total") >= 2.0
    })
    .await;
    server.signal("INT");

    let (fates, status) = drain(replies).await;
    assert_eq!(fates, [Ok(Some(answer)), Err(Reason::OutOfTime)]);
    assert_fails(&status.unwrap(), Code::Unavailable, Reason::Busy, &["shutting down"]);
    assert_eq!(stub.solve(costing(1)).await.unwrap_err().code(), Code::Unavailable);
    assert_exits_cleanly(&mut server).await;
}

#[tokio::test]
async fn what_outlasts_the_drain_time_gets_busy() {
    let mut server = Server::start(&["--drain-time", "200ms", "--workers", "1"]);
    let _silent = std::net::TcpStream::connect(&server.address).unwrap();
    let mut stub = server.stub().await;
    let (requests, replies) = open_batch(&mut stub).await;
    (0..2).for_each(|_| requests.send(endless()).unwrap());
    let unary = tokio::spawn(async move { stub.solve(endless()).await });
    server.until(r#"mazeway_queued_jobs{lane="long"}"#, 2.0).await;
    server.signal("TERM");

    let (fates, status) = drain(replies).await;
    assert_eq!((fates, status.unwrap().code()), (vec![Err(Reason::Busy); 2], Code::Unavailable));
    assert_fails(
        &unary.await.unwrap().unwrap_err(),
        Code::Unavailable,
        Reason::Busy,
        &["shutting down"],
    );
    assert_exits_cleanly(&mut server).await;
}
