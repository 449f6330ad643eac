//! Streams generated boards through one or more replicas, and goes on if one is lost.
//!
//! `cargo run --example batch -- localhost:50051 localhost:50052`

use futures_util::{StreamExt, stream};
use mazeway::client::{Client, ClientBuilder, ClientError};
use mazeway::proto::SolveRequest;

#[tokio::main(flavor = "current_thread")]
async fn main() -> Result<(), ClientError> {
    let client = std::env::args().skip(1).fold(Client::builder(), ClientBuilder::server).build()?;

    // Every way to put walls on the top two rows of a board 8 wide. The batch takes them as it
    // has room, so they are never all in memory.
    let boards = (0..=u16::MAX).map(|walls| {
        let cells = format!("{walls:016b}").replace('0', ".").replace('1', "#");
        let text = format!("{}\n{}\n........", &cells[..8], &cells[8..]);
        SolveRequest::from_text(text).with_id(walls.to_string())
    });

    let mut winnable = 0;
    let mut answers = client.solve_batch(stream::iter(boards));
    while let Some(answer) = answers.next().await {
        // The outer error means that no server is left. The inner one is this board's alone.
        let answer = answer?;
        match answer.result {
            Ok(response) => winnable += u32::from(response.cost.is_some()),
            Err(error) => eprintln!("board {}: {error}", answer.id),
        }
    }
    println!("{winnable} of 65536 boards can be won");
    Ok(())
}
