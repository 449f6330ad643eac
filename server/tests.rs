//! What cannot be provoked from outside at will.

use futures_util::FutureExt;
use http_body_util::{BodyExt, Full};
use prost::Message;

use super::calls::{deadline, respond};
use super::rpc::RPCS;
use super::{config::Limits, framing::put_message, memory::Share, state::State};
use crate::proto::{SolveBatchResponse, SolveRequest, solve_batch_response::Result as Reply};

#[tokio::test]
async fn a_panic_fails_one_maze() {
    let mut batch = RPCS[1];
    batch.read = |message, worker| {
        let question = (RPCS[1].read)(message, worker)?;
        Ok(if message.ends_with(b"...") { Box::new(|_| panic!("planted")) } else { question })
    };
    let mut body = Vec::new();
    for request in ["..", "...", "."].map(|text| SolveRequest::from_text(text).with_id(text)) {
        put_message(&mut body, &request, request.encoded_len(), false);
    }
    let request = http::Request::new(tonic::body::Body::new(Full::new(bytes::Bytes::from(body))));
    let (state, deadline) =
        (State::new(Limits::from_flags(&[]).unwrap()), deadline::of(request.headers()));
    let response = respond(state.unwrap().into(), batch, request, deadline).await.unwrap();
    let mut replies = &response.collect().await.unwrap().to_bytes()[..];
    for expected in [".. 1", "... INTERNAL", ". 0"] {
        replies = &replies[4..]; // A short message's length is the last byte of its prefix.
        let SolveBatchResponse { id, result } =
            Message::decode_length_delimited(&mut replies).unwrap();
        let fate = match result.unwrap() {
            Reply::Response(response) => response.cost().to_string(),
            Reply::Error(error) => error.reason,
        };
        assert_eq!(format!("{id} {fate}"), expected);
    }
}

/// On a thread of its own, since a waiter that never yields would stop the timer too.
#[test]
fn a_wait_for_memory_gives_up_its_thread() {
    let (sender, polled) = std::sync::mpsc::channel();
    std::thread::spawn(move || {
        let share = Share::new(10);
        let (held, mut wait) = (share.force(8), std::pin::pin!(share.take(5)));
        let before = wait.as_mut().now_or_never().is_some();
        drop(held);
        sender.send((before, wait.now_or_never().is_some())).unwrap();
    });
    assert_eq!(polled.recv_timeout(std::time::Duration::from_secs(30)), Ok((false, true)));
}
