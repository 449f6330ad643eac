//! Logs, metrics and reflection.

use futures_util::stream;
use mazeway::proto::SolveRequest;
use prost::Message;
use tonic_reflection::pb::v1::ServerReflectionRequest;
use tonic_reflection::pb::v1::server_reflection_client::ServerReflectionClient;
use tonic_reflection::pb::v1::server_reflection_request::MessageRequest;
use tonic_reflection::pb::v1::server_reflection_response::MessageResponse;
use tonic_reflection::pb::v1alpha;

use crate::support::mazes::costing;
use crate::support::{Server, assert_says, batch, cost, eventually};

#[tokio::test]
async fn each_call_has_a_span_and_callers_text_stays_escaped() {
    for format in ["text", "json"] {
        let server =
            Server::start_with(&["--log-format", format], &[("RUST_LOG", "mazeway=debug")]);
        let request = SolveRequest::from_text("..\n.\u{1b}").with_id("\u{1b}[31m\nFORGED \u{9b}");
        server.stub().await.solve(request).await.unwrap_err();
        eventually("the call is logged", || server.logs().contains("call ended")).await;

        let logs = server.logs();
        assert!(!logs.contains(['\u{1b}', '\u{9b}']) && !logs.contains("\nFORGED"), "{logs:?}");
        assert_says(
            logs.lines().find(|line| line.contains("FORGED")).unwrap(),
            &["Solve", "peer", "line 2, column 2"],
        );
        let last = logs.lines().last().unwrap();
        assert_says(last, &["Solve", "127.0.0.1", "InvalidArgument", "elapsed"]);
        assert_eq!(serde_json::from_str::<serde_json::Value>(last).is_ok(), format == "json");
    }
}

#[tokio::test]
async fn metrics_count_calls_mazes_time_and_memory() {
    let server = Server::start(&["--max-memory", "1GiB"]);
    let mut stub = server.stub().await;
    cost(&mut stub, costing(1)).await;
    stub.solve(SolveRequest::default()).await.unwrap_err();
    batch(&mut stub, ["..", "#", "?"].map(SolveRequest::from_text).into()).await;
    stub.check_route(costing(1).checking([])).await.unwrap();
    server.until("mazeway_calls_total", 4.0).await;
    let samples = [
        r#"mazeway_calls_total{code="OK",rpc="Solve"} 1"#,
        r#"mazeway_calls_total{code="INVALID_ARGUMENT",rpc="Solve"} 1"#,
        r#"mazeway_calls_total{code="OK",rpc="SolveBatch"} 1"#,
        r#"mazeway_mazes_total{outcome="SOLVED"} 2"#,
        r#"mazeway_mazes_total{outcome="NO_ROUTE"} 1"#,
        r#"mazeway_mazes_total{outcome="BAD_TEXT"} 1"#,
        r#"mazeway_mazes_total{outcome="CHECKED"} 1"#,
        r#"mazeway_memory_used_bytes{share="answers"}"#,
        r#"mazeway_memory_limit_bytes{share="medium"}"#,
        "mazeway_solve_seconds_count 6",
        r#"mazeway_solve_seconds_bucket{le="41.94304"} 6"#,
        r#"mazeway_solve_seconds_bucket{le="+Inf"} 6"#,
        r#"mazeway_queued_jobs{lane="quick"} 0"#,
        "mazeway_open_connections 1",
    ];
    assert_says(&server.metrics(), &samples);
    assert_eq!(server.metric("mazeway_memory_limit_bytes"), f64::from(1 << 30));
}

#[tokio::test]
async fn reflection_serves_comments_and_error_details_in_both_versions() {
    let server = Server::start(&[]);
    let ask = |symbol: &str| ServerReflectionRequest {
        host: String::new(),
        message_request: Some(MessageRequest::FileContainingSymbol(symbol.to_owned())),
    };
    let mut client = ServerReflectionClient::new(server.channel().await);
    let symbols = [
        ("mazeway.v1.SolverService", "Finds the exact cheapest route"),
        ("google.rpc.ErrorInfo", "ErrorInfo"),
    ];
    for (symbol, part) in symbols {
        let mut replies =
            client.server_reflection_info(stream::iter([ask(symbol)])).await.unwrap().into_inner();
        let reply = replies.message().await.unwrap().unwrap().message_response;
        let Some(MessageResponse::FileDescriptorResponse(files)) = reply else {
            panic!("{reply:?}")
        };
        assert_says(&String::from_utf8_lossy(&files.file_descriptor_proto[0]), &[part]);
    }

    let request =
        v1alpha::ServerReflectionRequest::decode(&ask("mazeway.v1.Maze").encode_to_vec()[..])
            .unwrap();
    let mut client =
        v1alpha::server_reflection_client::ServerReflectionClient::new(server.channel().await);
    let mut replies =
        client.server_reflection_info(stream::iter([request])).await.unwrap().into_inner();
    assert_says(
        &String::from_utf8_lossy(&replies.message().await.unwrap().unwrap().encode_to_vec()),
        &["solver.proto"],
    );
}
