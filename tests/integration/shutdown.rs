//! Draining on a signal.

use mazeway::proto::Reason;
use tokio::net::TcpStream;
use tonic::Code;
use tonic_health::pb::HealthCheckRequest;
use tonic_health::pb::health_check_response::ServingStatus;
use tonic_health::pb::health_client::HealthClient;
use tonic_reflection::pb::v1::server_reflection_client::ServerReflectionClient;

use crate::support::mazes::{costing, endless, limited, slow};
use crate::support::{Server, assert_fails, cost, drain, eventually, open_batch};
use crate::transport::{framed_request, open, read};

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
    // A search that is moving on holds two seats for a moment, so only the last lane's are counted.
    requests.send(request).unwrap();
    requests.send(limited(endless(), 3000)).unwrap();
    eventually("both are in hand", || {
        server.metric("mazeway_mazes_total") + server.metric(r#"mazeway_busy_workers{lane="long"}"#)
            >= 2.0
    })
    .await;
    server.signal("INT");

    let (fates, status) = drain(replies).await;
    assert_eq!(fates, [Ok(Some(answer)), Err(Reason::OutOfTime)]);
    assert_fails(&status.unwrap(), Code::Unavailable, Reason::Busy, &["shutting down"]);
    assert_exits_cleanly(&mut server).await;
}

/// A caller that has read the server's GOAWAY sends nothing more, and what it tells its user is its
/// own affair: tonic's says `CANCELLED`. So the server's part is a call that crosses the GOAWAY.
#[tokio::test]
async fn a_call_during_the_drain_gets_unavailable() {
    let mut server = Server::start(&["--drain-time", "1h"]);
    let (mut from_server, to_server) =
        TcpStream::connect(&server.address).await.unwrap().into_split();
    let (held_back, mut to_client) = tokio::io::duplex(64 << 10);
    let (client, connection) =
        h2::client::handshake(tokio::io::join(held_back, to_server)).await.unwrap();
    tokio::spawn(connection);
    let (in_hand, mut request) = open(&client, "Solve", &[]).await;
    server.until("mazeway_open_calls", 1.0).await;
    let mut watch = HealthClient::new(server.channel().await)
        .watch(HealthCheckRequest::default())
        .await
        .unwrap();
    server.signal("TERM");
    while watch.get_mut().message().await.unwrap().is_some() {}

    let (late, mut send) = open(&client, "Solve", &[]).await;
    send.send_data(framed_request(&costing(1)).into(), true).unwrap();
    server.until(r#"mazeway_calls_total{code="UNAVAILABLE",rpc="Solve"}"#, 1.0).await;
    tokio::spawn(async move { tokio::io::copy(&mut from_server, &mut to_client).await });
    assert_fails(&read(late).await.1, Code::Unavailable, Reason::Busy, &["shutting down"]);
    request.send_data(framed_request(&costing(1)).into(), true).unwrap();
    assert_eq!(read(in_hand).await.1.code(), Code::Ok);
    assert_exits_cleanly(&mut server).await;
}

#[tokio::test]
async fn an_idle_reflection_stream_does_not_hold_up_the_drain() {
    let mut server = Server::start(&["--drain-time", "1h", "--stall-timeout", "1h"]);
    let mut client = ServerReflectionClient::new(server.channel().await);
    let _idle = client.server_reflection_info(futures_util::stream::pending()).await.unwrap();
    server.signal("TERM");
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
    assert_eq!((fates, status.unwrap().code()), (vec![], Code::Unavailable));
    assert_fails(
        &unary.await.unwrap().unwrap_err(),
        Code::Unavailable,
        Reason::Busy,
        &["shutting down"],
    );
    assert_exits_cleanly(&mut server).await;
}
