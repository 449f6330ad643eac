//! HTTP/2 and gRPC's framing, from a client that does none of tonic's kindnesses.

use bytes::Bytes;
use futures_util::future::join_all;
use h2::client::{ResponseFuture, SendRequest};
use mazeway::client::Client;
use mazeway::proto::{Reason, SolveBatchResponse, SolveRequest};
use prost::Message;
use tonic::codec::CompressionEncoding;
use tonic::{Code, Status};

use crate::support::mazes::{costing, endless, long_route, uniform};
use crate::support::{Fate, Server, assert_fails, batch, cost, eventually, fate};

pub fn framed(message: &[u8]) -> Vec<u8> {
    [&[0][..], &(message.len() as u32).to_be_bytes(), message].concat()
}

pub fn framed_request(request: &SolveRequest) -> Vec<u8> {
    framed(&request.encode_to_vec())
}

pub async fn connect(server: &Server) -> SendRequest<Bytes> {
    let socket = tokio::net::TcpStream::connect(&server.address).await.unwrap();
    socket.set_nodelay(true).unwrap();
    let (client, connection) = h2::client::Builder::new()
        .initial_connection_window_size(256 << 20)
        .max_send_buffer_size(8 << 20)
        .handshake(socket)
        .await
        .unwrap();
    tokio::spawn(connection);
    client
}

/// `rpc` is a method of the solver, or a whole path.
pub async fn open(
    client: &SendRequest<Bytes>,
    rpc: &str,
    headers: &[(&str, &str)],
) -> (ResponseFuture, h2::SendStream<Bytes>) {
    let service = if rpc.starts_with('/') { "" } else { "/mazeway.v1.SolverService/" };
    let request = http::Request::post(format!("http://test{service}{rpc}"))
        .header("content-type", "application/grpc");
    let request =
        headers.iter().fold(request, |request, &(name, value)| request.header(name, value));
    client.clone().ready().await.unwrap().send_request(request.body(()).unwrap(), false).unwrap()
}

pub async fn read(response: ResponseFuture) -> (Vec<u8>, Status) {
    let (head, mut body) = response.await.unwrap().into_parts();
    let mut bytes = Vec::new();
    if let Some(status) = Status::from_header_map(&head.headers) {
        return (bytes, status);
    }
    while let Some(data) = body.data().await {
        let data = data.unwrap();
        body.flow_control().release_capacity(data.len()).unwrap();
        bytes.extend(data);
    }
    (bytes, Status::from_header_map(&body.trailers().await.unwrap().unwrap()).unwrap())
}

/// The body of the response, and its status.
pub async fn raw_call(
    server: &Server,
    rpc: &str,
    headers: &[(&str, &str)],
    body: Vec<u8>,
) -> (Vec<u8>, Status) {
    let (response, mut send) = open(&connect(server).await, rpc, headers).await;
    send.send_data(body.into(), true).unwrap();
    read(response).await
}

pub fn fates(mut body: &[u8]) -> Vec<Fate> {
    let replies = std::iter::from_fn(|| {
        let length = u32::from_be_bytes(body.split_off(..5)?[1..].try_into().unwrap());
        Some(fate(&SolveBatchResponse::decode(body.split_off(..length as usize).unwrap()).unwrap()))
    });
    replies.collect()
}

#[tokio::test]
async fn tiny_frames_on_every_stalled_stream_do_not_kill_the_connection() {
    const EACH: usize = 5000;
    let server = Server::start(&["--workers", "1"]);
    let client = connect(&server).await;
    let (mut responses, small) = (Vec::new(), Bytes::from(framed_request(&costing(1))));
    for _ in 0..32 {
        let (response, mut send) = open(&client, "SolveBatch", &[]).await;
        // More answer than the server will hold for a caller that is not reading.
        send.send_data(framed_request(&long_route(500_000)).into(), false).unwrap();
        responses.push((response, send));
    }
    server.until("mazeway_mazes_total", 32.0).await;
    for (_, send) in &mut responses {
        (1..=EACH).for_each(|number| send.send_data(small.clone(), number == EACH).unwrap());
    }
    // Other callers are served meanwhile, which also gives the frames time to pile up.
    let mut ping = server.stub().await;
    for _ in 0..200 {
        assert_eq!(cost(&mut ping, costing(1)).await, Some(1));
    }
    for (body, status) in join_all(responses.into_iter().map(|(response, _)| read(response))).await
    {
        assert_eq!((status.code(), fates(&body).len()), (Code::Ok, 1 + EACH));
    }
}

#[tokio::test]
async fn messages_may_be_cut_anywhere() {
    let server = Server::start(&[]);
    let (large, large_cost) = uniform(300, 1);
    let body = [costing(1), large.clone(), large, costing(2), SolveRequest::default()]
        .iter()
        .flat_map(framed_request)
        .collect::<Vec<_>>();
    for size in [3, 4099] {
        let (response, mut send) = open(&connect(&server).await, "SolveBatch", &[]).await;
        body.chunks(size)
            .for_each(|piece| send.send_data(Bytes::copy_from_slice(piece), false).unwrap());
        send.send_data(Bytes::new(), true).unwrap();
        let expected = [
            Ok(Some(1)),
            Ok(Some(large_cost)),
            Ok(Some(large_cost)),
            Ok(Some(2)),
            Err(Reason::BadMaze),
        ];
        assert_eq!(fates(&read(response).await.0), expected);
    }
}

#[tokio::test]
async fn what_is_not_protobuf_ends_the_stream_after_the_earlier_answers() {
    let server = Server::start(&[]);
    let good = framed_request(&costing(1));
    let endings = [
        ([framed(&[0xff; 3]), good.clone()].concat(), "cannot be decoded"),
        (framed(&[3 << 3 | 2, 1, 0xff]), "cannot be decoded"),
        (good[..7].to_vec(), "middle of a message"),
        (vec![0, 0, 16, 0, 0, 1], "middle of a message"),
    ];
    for (ending, cause) in endings {
        let (body, status) =
            raw_call(&server, "SolveBatch", &[], [good.clone(), ending].concat()).await;
        assert_eq!(fates(&body), [Ok(Some(1))]);
        assert_fails(&status, Code::InvalidArgument, Reason::BadMaze, &[cause]);
    }
    for path in ["Guess", "junk/Solve", "Solve/", "/junk/mazeway.v1.SolverService/Solve"] {
        assert_eq!(raw_call(&server, path, &[], good.clone()).await.1.code(), Code::Unimplemented);
    }
}

#[tokio::test]
async fn a_message_is_paid_for_by_its_prefix_and_must_then_arrive() {
    let server = Server::start(&["--stall-timeout", "2s"]);
    let (response, mut send) = open(&connect(&server).await, "Solve", &[]).await;
    send.send_data(vec![0, 1, 0, 0, 0].into(), false).unwrap();
    server.until(r#"mazeway_memory_used_bytes{share="messages"}"#, f64::from((16 << 20) + 5)).await;
    assert_fails(&read(response).await.1, Code::Unavailable, Reason::Busy, &["unfinished"]);
    server.until("mazeway_memory_used_bytes", 0.0).await;
}

#[tokio::test]
async fn a_unary_deadline_gives_deadline_exceeded() {
    let server = Server::start(&[]);
    let (_, status) =
        raw_call(&server, "Solve", &[("grpc-timeout", "300m")], framed_request(&endless())).await;
    assert_fails(&status, Code::DeadlineExceeded, Reason::OutOfTime, &["deadline"]);
    server.until("mazeway_busy_workers", 0.0).await;
}

#[tokio::test]
async fn a_server_that_is_held_up_past_the_deadline_still_gives_deadline_exceeded() {
    let server = Server::start(&[]);
    let call =
        || raw_call(&server, "Solve", &[("grpc-timeout", "600m")], framed_request(&endless()));
    let hold_up = async {
        for (millis, signal) in [(300, "STOP"), (600, "CONT")] {
            tokio::time::sleep(std::time::Duration::from_millis(millis)).await;
            server.signal(signal);
        }
    };
    for (_, status) in tokio::join!(join_all((0..16).map(|_| call())), hold_up).0 {
        assert_fails(&status, Code::DeadlineExceeded, Reason::OutOfTime, &["deadline"]);
    }
    server.until(r#"mazeway_calls_total{code="DEADLINE_EXCEEDED",rpc="Solve"}"#, 16.0).await;
}

#[tokio::test]
async fn messages_beyond_four_mebibytes_pass_both_ways() {
    let server = Server::start(&[]);
    let client = Client::builder().server(&server.address).build().unwrap();
    let padded = SolveRequest::from_text("..".to_owned() + &"\n".repeat(5 << 20));
    assert_eq!(client.solve(padded).await.unwrap().cost, Some(1));
    assert!(client.solve(long_route(600_000)).await.unwrap().encoded_len() > 4 << 20);
}

#[tokio::test]
async fn compressed_requests_are_accepted_up_to_the_same_limit() {
    let server = Server::start(&["--max-message-size", "16MiB"]);
    for encoding in [CompressionEncoding::Gzip, CompressionEncoding::Zstd] {
        let mut stub = server.stub().await.send_compressed(encoding);
        let (large, large_cost) = uniform(1000, 1);
        let (fates, status) = batch(&mut stub, vec![costing(1), large, costing(17 << 20)]).await;
        assert_eq!(fates, [Ok(Some(1)), Ok(Some(large_cost))]);
        assert_fails(
            &status.unwrap(),
            Code::ResourceExhausted,
            Reason::TooLarge,
            &["uncompressed"],
        );
    }
    let (_, status) = raw_call(&server, "Solve", &[("grpc-encoding", "snappy")], framed(&[])).await;
    assert_eq!(status.code(), Code::Unimplemented);
}

#[tokio::test]
async fn replies_are_compressed_only_on_a_flag_and_only_when_large() {
    let (plain, packing) = (Server::start(&[]), Server::start(&["--compress-replies"]));
    let is_compressed = async |server, accepted, moves| {
        raw_call(
            server,
            "Solve",
            &[("grpc-accept-encoding", accepted)],
            framed_request(&long_route(moves)),
        )
        .await
        .0[0]
            == 1
    };
    assert!(is_compressed(&packing, "zstd, gzip", 1000).await);
    assert!(!is_compressed(&packing, "gzip", 10).await);
    assert!(!is_compressed(&packing, "identity", 1000).await);
    assert!(!is_compressed(&plain, "gzip", 1000).await);
    let mut stub = packing.stub().await.accept_compressed(CompressionEncoding::Gzip);
    assert_eq!(cost(&mut stub, long_route(1000)).await, Some(1000));
}

#[tokio::test]
async fn the_client_takes_a_large_reply_in_one_round_trip() {
    let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await.unwrap();
    let client = Client::builder().server(listener.local_addr().unwrap().to_string());
    let client = client.build().unwrap();
    tokio::spawn(async move { client.solve(costing(1)).await });
    let socket = listener.accept().await.unwrap().0;
    let handshake =
        h2::server::Builder::new().max_send_buffer_size(8 << 20).handshake::<_, Bytes>(socket);
    let mut connection = handshake.await.unwrap();
    let (_request, mut reply) = connection.accept().await.unwrap().unwrap();
    tokio::spawn(async move { connection.accept().await });
    let mut send = reply.send_response(http::Response::new(()), false).unwrap();
    send.reserve_capacity(8 << 20);
    eventually("a mebibyte may be sent", || send.capacity() >= 1 << 20).await;
}

#[tokio::test]
async fn large_calls_that_outnumber_their_share_of_memory_are_all_answered() {
    let server = Server::start(&["--max-memory", "64MiB", "--max-message-size", "4MiB"]);
    let request = costing(1).with_id("x".repeat(1 << 20));
    let channels = join_all((0..4).map(|_| server.stub())).await;
    let callers = channels.iter().cycle().take(100).map(async |stub| {
        for _ in 0..2 {
            assert_eq!(cost(&mut stub.clone(), request.clone()).await, Some(1));
        }
    });
    join_all(callers).await;
    server.until("mazeway_memory_used_bytes", 0.0).await;
}
