//! What gRPC's specifications ask of a server, from a bare HTTP/2 client.

use std::io::Write;
use std::time::Duration;

use mazeway::proto::{Reason, SolveResponse};
use prost::Message;
use tonic::Code;
use tonic_health::pb::health_check_response::ServingStatus;
use tonic_health::pb::health_client::HealthClient;
use tonic_health::pb::{HealthCheckRequest, HealthCheckResponse};
use tonic_reflection::pb::v1::ServerReflectionRequest;
use tonic_reflection::pb::v1::server_reflection_request::MessageRequest;

use crate::support::mazes::costing;
use crate::support::{Server, assert_fails, assert_says};
use crate::transport::{connect, fates, framed, framed_request, open, raw_call, read};

const CHECK: &str = "/grpc.health.v1.Health/Check";
const REFLECTIONS: [&str; 2] = [
    "/grpc.reflection.v1.ServerReflection/ServerReflectionInfo",
    "/grpc.reflection.v1alpha.ServerReflection/ServerReflectionInfo",
];

fn compress(encoding: &str, plain: &[u8]) -> Vec<u8> {
    if encoding == "zstd" {
        return zstd::encode_all(plain, 1).unwrap();
    }
    let mut encoder = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    encoder.write_all(plain).unwrap();
    encoder.finish().unwrap()
}

fn flagged(flag: u8, message: &[u8]) -> Vec<u8> {
    [&[flag], &framed(message)[1..]].concat()
}

#[tokio::test]
async fn every_member_of_a_compressed_message_is_read() {
    let server = Server::start(&[]);
    // Protobuf keeps the last of two texts, so the first member alone is another maze.
    let parts = [costing(1), costing(5)].map(|request| request.encode_to_vec());
    for encoding in ["gzip", "zstd"] {
        let call = async |packed: &[u8]| {
            raw_call(&server, "Solve", &[("grpc-encoding", encoding)], flagged(1, packed)).await
        };
        let [first, second] = parts.each_ref().map(|part| compress(encoding, part));
        let (reply, _) = call(&[&first[..], &compress(encoding, &[]), &second].concat()).await;
        assert_eq!(SolveResponse::decode(&reply[5..]).unwrap().cost, Some(5));
        for rest in [&second[..second.len() - 1], &second[..1], &parts[1]] {
            let (_, status) = call(&[&first, rest].concat()).await;
            assert_fails(&status, Code::InvalidArgument, Reason::BadMaze, &["cannot be decoded"]);
        }
    }
}

#[tokio::test]
async fn health_and_reflection_take_compressed_requests_of_a_bounded_size() {
    let server = Server::start(&[]);
    let list = ServerReflectionRequest {
        host: String::new(),
        message_request: Some(MessageRequest::ListServices(String::new())),
    };
    for encoding in ["gzip", "zstd"] {
        let call = async |rpc, plain: &[u8]| {
            let packed = compress(encoding, plain);
            raw_call(&server, rpc, &[("grpc-encoding", encoding)], flagged(1, &packed)).await
        };
        let check = |service: String| HealthCheckRequest { service }.encode_to_vec();
        let (reply, status) = call(CHECK, &check("mazeway.v1.SolverService".to_owned())).await;
        assert_eq!(status.code(), Code::Ok);
        let health = HealthCheckResponse::decode(&reply[5..]).unwrap();
        assert_eq!(health.status(), ServingStatus::Serving);
        assert_eq!(call(CHECK, &check("x".repeat(99_999))).await.1.code(), Code::ResourceExhausted);
        for rpc in REFLECTIONS {
            let (reply, _) = call(rpc, &list.encode_to_vec()).await;
            assert_says(&String::from_utf8_lossy(&reply), &["mazeway.v1.SolverService"]);
        }
    }
}

async fn http_status(server: &Server, method: &str, path: &str, content_type: Option<&str>) -> u16 {
    let request = http::Request::builder().method(method).uri(format!("http://test{path}"));
    let request =
        content_type.iter().fold(request, |request, &name| request.header("content-type", name));
    let mut client = connect(server).await.ready().await.unwrap();
    let (response, _) = client.send_request(request.body(()).unwrap(), true).unwrap();
    response.await.unwrap().status().as_u16()
}

#[tokio::test]
async fn what_is_not_grpc_gets_an_error_of_http() {
    let server = Server::start(&[]);
    for path in ["/mazeway.v1.SolverService/Solve", CHECK, REFLECTIONS[0], "/"] {
        for name in [None, Some("application/json"), Some("application/grpc-web"), Some("")] {
            assert_eq!(http_status(&server, "POST", path, name).await, 415, "{path} {name:?}");
        }
        for name in ["application/grpc", "application/grpc+proto", "Application/GRPC; a=b"] {
            assert_eq!(http_status(&server, "POST", path, Some(name)).await, 200, "{path} {name}");
        }
        assert_eq!(http_status(&server, "PUT", path, Some("application/grpc")).await, 405);
    }
}

#[tokio::test]
async fn a_method_of_one_request_refuses_none_or_two() {
    let server = Server::start(&[]);
    for rpc in ["Solve", "CheckRoute", "SolveField"] {
        for (count, cause) in [(0, "holds none"), (2, "holds more")] {
            let (reply, status) = raw_call(&server, rpc, &[], framed(&[]).repeat(count)).await;
            assert_eq!((reply.len(), status.code()), (0, Code::Unimplemented), "{rpc} {count}");
            assert_says(status.message(), &[cause]);
        }
    }
    // The second may come late, or after a large first.
    for first in [costing(1), costing(1).with_id("x".repeat(200_000))] {
        let (response, mut send) = open(&connect(&server).await, "Solve", &[]).await;
        send.send_data(framed_request(&first).into(), false).unwrap();
        tokio::time::sleep(Duration::from_millis(100)).await;
        send.send_data(framed_request(&costing(2)).into(), true).unwrap();
        assert_eq!(read(response).await.1.code(), Code::Unimplemented);
    }
    assert_eq!(server.metric("mazeway_mazes_total"), 0.0);
}

#[tokio::test]
async fn a_wrong_compressed_flag_is_internal() {
    let server = Server::start(&[]);
    let cases: [(&[_], u8); 3] =
        [(&[], 1), (&[("grpc-encoding", "identity")], 1), (&[("grpc-encoding", "gzip")], 2)];
    for (headers, flag) in cases {
        let bad = flagged(flag, &compress("gzip", &[]));
        for (rpc, before) in [("Solve", 0), ("SolveBatch", 2)] {
            let body = [framed_request(&costing(1)).repeat(before), bad.clone()].concat();
            let (replies, status) = raw_call(&server, rpc, headers, body).await;
            assert_eq!(
                (fates(&replies), status.code()),
                (vec![Ok(Some(1)); before], Code::Internal)
            );
            assert_says(status.message(), &["compressed flag"]);
        }
    }
}

#[tokio::test]
async fn health_knows_only_the_servers_own_names() {
    let server = Server::start(&[]);
    let mut health = HealthClient::new(server.channel().await);
    let request = HealthCheckRequest { service: "other".to_owned() };
    assert_eq!(health.watch(request.clone()).await.unwrap_err().code(), Code::NotFound);
    assert_eq!(health.check(request).await.unwrap_err().code(), Code::NotFound);
}

#[tokio::test]
async fn the_health_page_turns_with_the_health_service() {
    let server = Server::start(&["--drain-delay", "1h"]);
    assert_eq!(http_status(&server, "GET", "/health", None).await, 200);
    let mut health = HealthClient::new(server.channel().await);
    let mut watch = health.watch(HealthCheckRequest::default()).await.unwrap().into_inner();
    server.signal("TERM");
    while watch.message().await.unwrap().unwrap().status() == ServingStatus::Serving {}
    assert_eq!(http_status(&server, "GET", "/health", None).await, 503);
}

#[tokio::test]
async fn many_calls_cancelled_at_once_cost_no_other_call_its_answer() {
    let server = Server::start(&[]);
    let client = connect(&server).await;
    let (survivor, mut requests) = open(&client, "SolveBatch", &[]).await;
    server.until("mazeway_open_calls", 1.0).await;
    // Held up, the server finds each call cancelled before it has accepted it.
    server.signal("STOP");
    let flush = || tokio::time::sleep(Duration::from_millis(20));
    for _ in 0..10 {
        let mut calls = Vec::new();
        for _ in 0..31 {
            calls.push(open(&client, "Solve", &[]).await);
        }
        flush().await;
        calls.iter_mut().for_each(|(_, send)| send.send_reset(h2::Reason::CANCEL));
        flush().await;
    }
    server.signal("CONT");
    requests.send_data(framed_request(&costing(3)).into(), true).unwrap();
    assert_eq!(fates(&read(survivor).await.0), [Ok(Some(3))]);
}
