//! Limits, the memory budget, and callers that would cost others their answers.

use std::io::Read;

use futures_util::future::join_all;
use futures_util::{StreamExt, stream};
use mazeway::proto::{self, Reason, SolveRequest};
use mazeway::{Edge, Maze, Move, MoveSet, MovingWalls, TurnOrder};
use tonic::Code;

use crate::support::maps::{changed, drawn};
use crate::support::mazes::{costing, endless, greedy, long_route, slow, uniform};
use crate::support::{PATIENCE, Server, assert_fails, batch, cost, drain, fate, open_batch};

const ANSWERS: &str = r#"mazeway_memory_used_bytes{share="answers"}"#;

#[track_caller]
fn assert_peak_below(server: &Server, mebibytes: f64) {
    if cfg!(target_os = "linux") {
        let peak = server.memory("VmHWM").unwrap();
        println!("the server's peak was {peak:.0} MiB");
        assert!(peak < mebibytes, "the server's peak was {peak} MiB");
    }
}

#[tokio::test]
async fn each_limit_names_itself_and_its_flag() {
    let variables = [("MAZEWAY_MAX_CYCLE", "200"), ("MAZEWAY_MAX_WALL_GROUPS", "3")];
    let server =
        Server::start_with(&["--max-cells", "5000", "--max-message-size", "8KiB"], &variables);
    let mut stub = server.stub().await;
    let base = || slow().0;
    let cases = [
        (costing(5000), ["5000 cells", "--max-cells"]),
        (long_route(5000), ["5000 cells", "--max-cells"]),
        (long_route(4999), ["8.0 KiB", "--max-message-size"]),
        (long_route(1100), ["a reply of", "--max-message-size"]),
        (costing(9000), ["a request of", "--max-message-size"]),
        (
            changed(base(), |maze| maze.move_cycle.resize(201, maze.move_cycle[0].clone())),
            ["move_cycle: 201", "--max-cycle"],
        ),
        (
            changed(base(), |maze| maze.moving_walls[1].drift = vec![1; 201]),
            ["drift: 201", "--max-cycle"],
        ),
        (
            changed(base(), |maze| maze.moving_walls[2].solid = vec![true; 201]),
            ["solid: 201", "--max-cycle"],
        ),
        (
            changed(base(), |maze| maze.moving_walls.push(Default::default())),
            ["limit of 3", "--max-wall-groups"],
        ),
    ];
    for (request, parts) in cases {
        assert_fails(
            &stub.solve(request).await.unwrap_err(),
            Code::ResourceExhausted,
            Reason::TooLarge,
            &parts,
        );
    }
    assert_eq!(cost(&mut stub, costing(4999)).await, Some(4999));
}

#[tokio::test]
async fn each_list_of_a_drawn_maze_has_a_limit() {
    let limits = ["--max-cells=12", "--max-cycle=10", "--max-drift-once=20", "--max-tiles=2"];
    let server = Server::start(&[&limits[..], &["--max-key-names=3"]].concat());
    let mut stub = server.stub().await;
    fn names(count: usize) -> Vec<String> {
        vec!["red".to_owned(); count]
    }
    type Lengthen = fn(&mut proto::Maze, usize);
    let lists: [(&str, usize, &str, Lengthen); 8] = [
        ("drawing", 12, "--max-cells", |maze, count| {
            maze.drawing = vec!["SG".to_owned() + &"é".repeat(count - 2)];
        }),
        ("tiles", 2, "--max-tiles", |maze, count| maze.tiles.resize(count, Default::default())),
        ("keys_held", 3, "--max-key-names", |maze, count| maze.keys_held = names(count)),
        ("gives_keys", 3, "--max-key-names", |maze, count| maze.tiles[0].gives_keys = names(count)),
        ("needs_keys", 3, "--max-key-names", |maze, count| maze.tiles[0].needs_keys = names(count)),
        ("exits", 10, "--max-cycle", |maze, count| maze.tiles[0].exits = vec![1; count]),
        ("tiles.cells", 12, "--max-cells", |maze, count| {
            maze.tiles[0].cells = vec![mazeway::Cell::new(0, 0).into(); count];
        }),
        ("drift", 20, "--max-drift-once", |maze, count| {
            maze.moving_walls = vec![Default::default()];
            (maze.moving_walls[0].drift, maze.moving_walls[0].drift_once) = (vec![1; count], true);
            maze.set_turn_order(proto::TurnOrder::WalkerFirst);
        }),
    ];
    for (field, limit, flag, lengthen) in lists {
        let with = |count| {
            changed(drawn(&["SG"]).into(), |maze| {
                maze.tiles = vec![Default::default()];
                maze.tiles[0].symbols = "é".to_owned();
                lengthen(maze, count);
            })
        };
        assert_eq!(cost(&mut stub, with(limit)).await, Some(1), "{field}");
        let status = stub.solve(with(limit + 1)).await.unwrap_err();
        let count = format!("{field}: {}", limit + 1);
        assert_fails(&status, Code::ResourceExhausted, Reason::TooLarge, &[&count, flag]);
    }
}

#[tokio::test]
async fn a_small_request_that_would_build_a_huge_maze_is_refused_before_it_is_built() {
    let server = Server::start(&["--max-solve-memory", "16MiB"]);
    let row = "x".repeat(256);
    let many_groups = changed(drawn(&[&row[..]; 256]).into(), |maze| {
        maze.moving_walls = vec![Default::default(); 2000];
        maze.moving_walls.iter_mut().for_each(|walls| walls.symbols = "x".to_owned());
    });
    let one_tile = changed(long_route(1), |maze| {
        (maze.rows, maze.columns, maze.tiles) = (2048, 2048, vec![Default::default()]);
    });
    for request in [many_groups, one_tile] {
        let status = server.stub().await.solve(request).await.unwrap_err();
        assert_fails(&status, Code::ResourceExhausted, Reason::TooLarge, &["--max-solve-memory"]);
    }
    assert_peak_below(&server, 100.0);
}

#[tokio::test]
async fn sixteen_mebibytes_of_empty_messages_are_refused_before_they_are_decoded() {
    let server = Server::start(&["--max-solve-memory", "256MiB"]);
    // Field 2, the maze, holding nothing but empty wall groups, or empty goals.
    for field in [7, 5] {
        let mut message = vec![2 << 3 | 2, 0x80, 0x80, 0x80, 0x08];
        message.extend([field << 3 | 2, 0].repeat(8 << 20));
        let status =
            crate::transport::raw_call(&server, "Solve", &[], crate::transport::framed(&message))
                .await
                .1;
        assert_fails(&status, Code::ResourceExhausted, Reason::TooLarge, &["--max-solve-memory"]);
    }
    assert_peak_below(&server, 150.0);
}

#[tokio::test]
async fn memory_follows_what_the_search_reaches() {
    let rng = &mut fastrand::Rng::with_seed(1);
    let mut row = |row| {
        (0..1000)
            .map(|column| if (row < 995 || column > 5) && rng.u8(..100) < 5 { '#' } else { '.' })
            .collect::<String>()
    };
    let falling = SolveRequest::from_text((0..1000).map(&mut row).collect::<Vec<_>>().join("\n"));

    let cycle = [
        MoveSet::of(&[Move::Up, Move::Down]),
        MoveSet::of(&[Move::Left, Move::Right]),
        MoveSet::STRAIGHT,
    ];
    let costs: Vec<i32> = (0..10_000).map(|_| rng.i32(0..=300)).collect();
    let mut walls = |drift| {
        MovingWalls::new((0..300).map(|_| (rng.u32(3..100), rng.u32(3..100))))
            .drift([drift])
            .edge(Edge::Wrap)
    };
    let maze = Maze::builder(100, 100).costs(costs).start((0, 0)).goal((99, 99)).move_cycle(cycle);
    let maze = maze
        .moving_walls(walls(Move::Left))
        .moving_walls(walls(Move::Down))
        .turn_order(TurnOrder::Simultaneous);

    for request in [falling, SolveRequest::from_maze(&maze.build().unwrap())] {
        let server = Server::start(&[]);
        assert!(cost(&mut server.stub().await, request.with_route()).await.is_some());
        assert_peak_below(&server, 250.0);
    }
}

#[tokio::test]
async fn searches_that_want_all_the_memory_take_turns_and_fail_alone() {
    let server =
        Server::start(&["--max-memory", "64MiB", "--max-message-size", "1MiB", "--workers", "4"]);
    let (large, large_cost) = uniform(600, 1);
    let calls = (0..4).map(async |_| {
        let requests =
            vec![greedy(), large.clone(), costing(3), large.clone(), greedy(), large.clone()];
        batch(&mut server.stub().await, requests).await
    });
    let (large, failed) = (Ok(Some(large_cost)), Err(Reason::SearchTooLarge));
    for (fates, status) in join_all(calls).await {
        assert_eq!(fates, [failed, large, Ok(Some(3)), large, failed, large], "{status:?}");
    }
    server.until("mazeway_memory_used_bytes", 0.0).await;
    let status = server.stub().await.solve(greedy()).await.unwrap_err();
    assert_fails(
        &status,
        Code::ResourceExhausted,
        Reason::SearchTooLarge,
        &["32.0 MiB", "--max-memory"],
    );
}

#[tokio::test]
async fn idle_streams_keep_no_buffers() {
    let server = Server::start(&["--workers", "1"]);
    let mut streams = Vec::new();
    for _ in 0..64 {
        let (requests, mut replies) = open_batch(&mut server.stub().await).await;
        requests
            .send(SolveRequest::from_text("1000000 1000000\n".to_owned() + &" ".repeat(4 << 20)))
            .unwrap();
        assert_eq!(fate(&replies.message().await.unwrap().unwrap()), Err(Reason::TooLarge));
        streams.push((requests, replies));
    }
    server.until("mazeway_memory_used_bytes", 0.0).await;
    assert_peak_below(&server, 150.0);
}

#[tokio::test]
async fn hours_of_queued_work_do_not_starve_a_small_maze() {
    let server = Server::start(&["--workers", "1", "--max-solve-time", "1h", "--max-queue", "0"]);
    let _hog = server.stub().await.solve_batch(stream::iter(vec![endless(); 200])).await.unwrap();
    server.until_searching(1).await;
    server.until(r#"mazeway_queued_jobs{lane="long"}"#, 1.0).await;

    let mut stub = server.stub().await;
    assert_eq!(cost(&mut stub, costing(5)).await, Some(5));
    let (medium, medium_cost) = uniform(400, 2);
    assert_eq!(cost(&mut stub, medium).await, Some(medium_cost));
    // Only another long search has to queue, and the queue has no room.
    assert_fails(
        &stub.solve(endless()).await.unwrap_err(),
        Code::Unavailable,
        Reason::Busy,
        &["--max-queue"],
    );
}

#[tokio::test]
async fn a_caller_that_never_reads_is_slowed_and_then_ended() {
    let server = Server::start(&["--stall-timeout", "2s"]);
    let requests = stream::repeat(long_route(2000).with_id("x".repeat(1000))).take(100_000);
    let replies = server.stub().await.solve_batch(requests).await.unwrap().into_inner();
    assert_eq!(cost(&mut server.stub().await, costing(5)).await, Some(5));

    server.until("mazeway_open_calls", 0.0).await;
    assert!(server.metric(ANSWERS) > 0.0, "the replies that the connection holds are not counted");
    assert!(
        server.metric("mazeway_mazes_total") < 2000.0,
        "flow control did not hold the caller back"
    );
    assert_fails(
        &drain(replies).await.1.unwrap(),
        Code::Unavailable,
        Reason::Busy,
        &["read nothing", "--stall-timeout"],
    );
    server.until("mazeway_memory_used_bytes", 0.0).await;
}

#[tokio::test]
async fn unread_replies_fill_their_share_and_no_more() {
    let server = Server::start(&["--max-memory", "16MiB", "--max-message-size", "1MiB"]);
    let (mut stub, mut unread) = (server.stub().await, Vec::new());
    let refusal = loop {
        assert!(unread.len() < 60, "the replies pile up");
        match stub.solve_batch(stream::iter([long_route(14_000)])).await {
            Ok(replies) => unread.push(replies),
            Err(status) => break status,
        }
        server.until("mazeway_open_calls", 0.0).await;
    };
    assert_fails(&refusal, Code::Unavailable, Reason::Busy, &["unsent answers", "--max-memory"]);
    drop(unread);
    server.until(ANSWERS, 0.0).await;
    assert_eq!(cost(&mut stub, costing(1)).await, Some(1));
}

#[tokio::test]
async fn a_caller_that_never_sends_is_ended_but_not_while_it_waits_for_an_answer() {
    let server = Server::start(&["--stall-timeout", "1s"]);
    let (requests, replies) = open_batch(&mut server.stub().await).await;
    requests.send(crate::support::mazes::limited(endless(), 2500)).unwrap();
    let (fates, status) = drain(replies).await;
    assert_eq!(fates, [Err(Reason::OutOfTime)]);
    assert_fails(&status.unwrap(), Code::Unavailable, Reason::Busy, &["sent nothing"]);
}

#[tokio::test]
async fn open_calls_are_capped() {
    let server = Server::start(&["--max-calls", "1"]);
    let mut stub = server.stub().await;
    let open = open_batch(&mut stub).await;
    assert_fails(
        &stub.solve(costing(1)).await.unwrap_err(),
        Code::Unavailable,
        Reason::Busy,
        &["--max-calls"],
    );
    drop(open);
    server.until("mazeway_open_calls", 0.0).await;
    assert_eq!(cost(&mut stub, costing(1)).await, Some(1));
}

#[tokio::test]
async fn connections_are_capped_and_a_silent_one_gives_its_place_back() {
    let server = Server::start(&["--max-connections", "1", "--stall-timeout", "1s"]);
    let until_closed = |mut socket: std::net::TcpStream| {
        socket.set_read_timeout(Some(PATIENCE)).unwrap();
        socket.read_to_end(&mut Vec::new()).unwrap()
    };
    let [silent, extra] = [(); 2].map(|()| std::net::TcpStream::connect(&server.address).unwrap());
    assert_eq!(until_closed(extra), 0, "the extra connection was served");
    // Half of HTTP/2's greeting is no better than none.
    std::io::Write::write_all(&mut &silent, b"PRI * HTTP").unwrap();
    until_closed(silent);
    server.until("mazeway_open_connections", 0.0).await;
    assert_eq!(cost(&mut server.stub().await, costing(1)).await, Some(1));
}
