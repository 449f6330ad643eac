//! A caller that is newer than its server gets an error, never the answer to another question.

use futures_util::stream;
use mazeway::client::Client;
use mazeway::proto::{Reason, SolveBatchResponse, SolveRequest};
use prost::Message;
use tonic::Code;

use crate::support::maps::drawn;
use crate::support::mazes::costing;
use crate::support::{Server, assert_fails};
use crate::transport::{fates, framed, raw_call};

/// Field 99, holding 1, inside the fields with these numbers.
fn unknown_inside(numbers: &[u32]) -> Vec<u8> {
    let mut innermost = Vec::new();
    prost::encoding::uint32::encode(99, &1, &mut innermost);
    numbers.iter().rev().fold(innermost, |inner, &number| {
        let mut outer = Vec::new();
        prost::encoding::bytes::encode(number, &inner, &mut outer);
        outer
    })
}

#[tokio::test]
async fn an_unknown_field_is_refused_at_any_depth_and_fails_alone() {
    let server = Server::start(&[]);
    let places: [(&[u32], &str); 7] = [
        (&[], "the request:"),
        (&[5], "time_limit:"),
        (&[2], "maze:"),
        (&[2, 4], "maze.start:"),
        (&[2, 13], "maze.move_weights:"),
        (&[2, 7, 4], "maze.moving_walls.area:"),
        (&[2, 12, 9], "maze.tiles.leads_to:"),
    ];
    let good = SolveRequest::from(drawn(&["S.G"])).encode_to_vec();
    for (numbers, path) in places {
        let bad = framed(&[good.clone(), unknown_inside(numbers)].concat());
        for rpc in ["Solve", "CheckRoute", "SolveField"] {
            let (_, status) = raw_call(&server, rpc, &[], bad.clone()).await;
            assert_fails(&status, Code::InvalidArgument, Reason::BadMaze, &[path, "number 99"]);
        }
        let (body, _) = raw_call(&server, "SolveBatch", &[], [bad, framed(&good)].concat()).await;
        assert_eq!(fates(&body), [Err(Reason::BadMaze), Ok(Some(2))]);
    }
}

#[tokio::test]
async fn a_request_that_is_never_decoded_still_gets_its_id_back() {
    let server = Server::start(&[]);
    let request = [unknown_inside(&[2]), costing(1).with_id("mine").encode_to_vec()].concat();
    let (body, _) = raw_call(&server, "SolveBatch", &[], framed(&request)).await;
    assert_eq!(SolveBatchResponse::decode(&body[5..]).unwrap().id, "mine");
}

#[tokio::test]
async fn a_solve_request_can_be_sent_to_check_route() {
    let server = Server::start(&[]);
    let request = costing(1).with_id("kept").with_route().encode_to_vec();
    assert_eq!(raw_call(&server, "CheckRoute", &[], framed(&request)).await.1.code(), Code::Ok);
}

#[tokio::test]
async fn every_response_has_the_documented_headers() {
    let server = Server::start(&["--max-message-size", "2MiB"]);
    let mut stub = server.stub().await;
    let headers = [
        stub.solve(costing(1)).await.unwrap().metadata().clone(),
        stub.solve(SolveRequest::default()).await.unwrap_err().metadata().clone(),
        stub.solve_batch(stream::empty()).await.unwrap().metadata().clone(),
    ];
    for headers in headers {
        assert_eq!(headers.get("mazeway-contract").unwrap(), "2");
    }
    let client = Client::builder().server(&server.address).build().unwrap();
    assert_eq!(client.max_message_size().await, Ok(Some(2 << 20)));
    assert_eq!(client.max_cells().await, Ok(Some(2048 * 2048)));
}
