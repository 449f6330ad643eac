//! Batches that finish.

use std::io::{BufRead, BufReader, Write};
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Duration;

use futures_util::{StreamExt, stream};
use mazeway::client::{Client, ClientBuilder, ClientError};
use mazeway::proto::Reason;

use crate::support::mazes::{costing, endless, limited, long_route};
use crate::support::{PATIENCE, Server, assert_says, command, mazeway, open_batch};

fn client(servers: &[&Server]) -> ClientBuilder {
    servers.iter().fold(Client::builder(), |builder, server| builder.server(&server.address))
}

/// Streams mazes through `mazeway solve`, calls `midway` among them, and checks every line.
pub fn assert_all_printed_once_in_order(servers: &[&str], midway: impl FnOnce()) {
    const MAZES: usize = 40_000;
    let mut args = vec!["solve", "--output", "judge", "--retry-for", "60s"];
    args.extend(servers.iter().flat_map(|server| ["--server", server]));
    let mut child = command(&args).spawn().unwrap();
    let mut stdin = std::io::BufWriter::new(child.stdin.take().unwrap());
    std::thread::spawn(move || {
        (0..MAZES).try_for_each(|cost| writeln!(stdin, r#"{{"text": "2 1 1 1 2 1 0 {cost}"}}"#))
    });
    let mut lines = BufReader::new(child.stdout.take().unwrap()).lines().map(Result::unwrap);
    assert!(lines.by_ref().take(MAZES / 4).eq((0..MAZES / 4).map(|cost| cost.to_string())));
    midway();
    assert!(lines.eq((MAZES / 4..MAZES).map(|cost| cost.to_string())));
    assert!(child.wait().unwrap().success());
}

#[test]
fn with_one_of_two_replicas_lost_every_maze_is_printed_once_in_order() {
    // Killed, drained, and frozen with its connections open.
    for signal in ["KILL", "TERM", "STOP"] {
        let (lost, kept) = (Server::start(&[]), Server::start(&[]));
        assert_all_printed_once_in_order(&[&lost.address, &kept.address], || {
            assert!(
                lost.metric("mazeway_mazes_total") > 0.0
                    && kept.metric("mazeway_mazes_total") > 0.0
            );
            lost.signal(signal);
        });
    }
}

#[tokio::test]
async fn a_maze_that_was_being_solved_on_a_lost_replica_is_sent_again() {
    let (lost, kept) = (Server::start(&[]), Server::start(&[]));
    let answers = client(&[&lost, &kept])
        .build()
        .unwrap()
        .solve_batch(stream::iter([limited(endless(), 3000)]));
    let answers = tokio::spawn(answers.collect::<Vec<_>>());
    crate::support::eventually("the search begins", || lost.metric("mazeway_busy_workers") > 0.0)
        .await;
    lost.signal("KILL");
    let [Ok(answer)] = &answers.await.unwrap()[..] else { panic!("expected one answer") };
    assert_eq!(answer.result.as_ref().unwrap_err().known_reason(), Some(Reason::OutOfTime));
    assert_eq!(kept.metric("mazeway_mazes_total"), 1.0);
}

#[tokio::test]
async fn an_oversized_maze_fails_alone() {
    let server = Server::start(&["--max-message-size", "1KiB"]);
    let cost = |number: u64| if number % 10 == 3 { 200_000 } else { number };
    let requests =
        stream::iter(0..300).map(|number| costing(cost(number)).with_id(number.to_string()));
    let answers: Vec<_> = client(&[&server])
        .build()
        .unwrap()
        .solve_batch(requests)
        .map(Result::unwrap)
        .collect()
        .await;
    assert_eq!(answers.len(), 300);
    for (number, answer) in (0..).zip(answers) {
        let fate =
            answer.result.map(|response| response.cost).map_err(|error| error.known_reason());
        let expected =
            if cost(number) == number { Ok(Some(number)) } else { Err(Some(Reason::TooLarge)) };
        assert_eq!((answer.id, fate), (number.to_string(), expected));
    }
}

#[tokio::test]
async fn a_busy_server_is_tried_again() {
    let server = Server::start(&["--max-calls", "1"]);
    let holder = open_batch(&mut server.stub().await).await;
    let client = client(&[&server]).retry_for(PATIENCE).build().unwrap();
    let batch = tokio::spawn(client.solve_batch(stream::iter([costing(3)])).collect::<Vec<_>>());
    let unary = tokio::spawn(async move { client.solve(costing(4)).await });
    for rpc in ["Solve", "SolveBatch"] {
        let refusals = format!(r#"mazeway_calls_total{{code="UNAVAILABLE",rpc="{rpc}"}}"#);
        crate::support::eventually("it is refused twice", || {
            server.metric_if_any(&refusals) >= Some(2.0)
        })
        .await;
    }
    drop(holder);
    assert_eq!(batch.await.unwrap().remove(0).unwrap().result.unwrap().cost, Some(3));
    assert_eq!(unary.await.unwrap().unwrap().cost, Some(4));
}

#[tokio::test]
async fn answers_that_outgrow_the_servers_memory_are_asked_for_again() {
    let server = Server::start(&["--max-memory", "64MiB", "--max-message-size", "4MiB"]);
    let answers = client(&[&server])
        .build()
        .unwrap()
        .solve_batch(stream::repeat(long_route(300_000)).take(24));
    let costs: Vec<_> = answers.map(|answer| answer.unwrap().result.unwrap().cost).collect().await;
    assert_eq!(costs, [Some(300_000); 24]);
}

#[tokio::test]
async fn the_window_is_bounded_behind_a_slow_maze() {
    let server = Server::start(&[]);
    let taken = AtomicU64::new(0);
    let requests =
        stream::iter([limited(endless(), 1000)]).chain(stream::repeat(costing(1)).take(1_000_000));
    let requests = requests.inspect(|_| _ = taken.fetch_add(1, Ordering::Relaxed));
    let first = client(&[&server]).build().unwrap().solve_batch(requests).next().await;
    assert!(first.unwrap().unwrap().result.is_err());
    assert!((2..=4096).contains(&taken.load(Ordering::Relaxed)));
}

#[tokio::test]
async fn with_no_usable_server_the_client_says_what_to_check() {
    // Bound but not listening, so that the port is ours and refuses connections.
    let socket = tokio::net::TcpSocket::new_v4().unwrap();
    socket.bind("127.0.0.1:0".parse().unwrap()).unwrap();
    let address = socket.local_addr().unwrap().to_string();
    let ran = mazeway(&["solve", "examples/mazes", "--server", &address]);
    assert_eq!((ran.status, ran.stdout.as_str()), (3, ""));
    assert_says(&ran.stderr, &[&address, "refused", "Check that mazeway-server is running"]);

    let client = Client::builder().server(&address).retry_for(Duration::ZERO).build().unwrap();
    assert!(matches!(client.solve(costing(1)).await, Err(ClientError::NoServer { .. })));
    let answers: Vec<_> = client.solve_batch(stream::repeat(costing(1))).collect().await;
    assert!(matches!(answers[..], [Err(ClientError::NoServer { .. })]));
    assert_eq!(mazeway(&["solve", "examples/mazes", "--server", "ftp://127.0.0.1"]).status, 2);
}

#[tokio::test]
async fn a_mistyped_address_is_refused() {
    // Building a client connects to nothing.
    let build = |address: &str| Client::builder().server(address).build();
    let typos = ["50051", "http://50051", ":50051", "127.1:1", "localhost", "localhost:", "a@b:1"];
    for address in typos.into_iter().chain(["http://localhost:50052x", "localhost:65536"]) {
        assert!(matches!(build(address), Err(ClientError::InvalidSetting(_))), "{address}");
    }
    for address in ["localhost:1", "127.0.0.1:1", "[::1]:1", "http://localhost", "http://[::1]/"] {
        assert!(build(address).is_ok(), "{address}");
    }
}
