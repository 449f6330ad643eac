//! What the three RPCs promise, through the generated client.

use futures_util::{StreamExt, stream};
use mazeway::Move;
use mazeway::proto::{self, Reason, SolveRequest};
use tonic::Code;

use crate::support::mazes::{costing, limited, long_route, slow, uniform};
use crate::support::{Server, assert_fails, batch, fate, open_batch};

#[tokio::test]
async fn solve_gives_the_cost_the_route_and_the_judges_answer() {
    let server = Server::start(&[]);
    let mut stub = server.stub().await;
    let request = SolveRequest::from_text("2 2\n1 1 2 2\n0 9\n4 1");
    let response = stub.solve(request.clone().with_route()).await.unwrap().into_inner();
    assert_eq!(
        (response.outcome(), response.cost, &*response.judge_answer),
        (proto::Outcome::Solved, Some(5), "5")
    );
    let route = response.route.unwrap();
    assert_eq!(route.to_moves().unwrap(), [Move::Down, Move::Right]);
    let cells: Vec<_> = route.cells.iter().map(|cell| (cell.row, cell.column)).collect();
    assert_eq!(cells, [(Some(0), Some(0)), (Some(1), Some(0)), (Some(1), Some(1))]);
    assert_eq!(stub.solve(request).await.unwrap().into_inner().route, None);

    let response =
        stub.solve(SolveRequest::from_text("2 1\n1 1 2 1\n0\n-1")).await.unwrap().into_inner();
    assert_eq!(
        (response.outcome(), response.cost, &*response.judge_answer),
        (proto::Outcome::NoRoute, None, "-1")
    );
    assert_eq!(response.no_route_reason(), proto::NoRouteReason::GoalBlocked);
}

#[tokio::test]
async fn a_unary_failure_has_a_code_and_a_reason() {
    let server = Server::start(&[]);
    let mut stub = server.stub().await;
    let cases = [
        (SolveRequest::from_text("..\n.x"), Reason::BadText, "line 2, column 2"),
        (SolveRequest::default(), Reason::BadMaze, "`maze` or `text`"),
        (limited(costing(1), 0), Reason::BadMaze, "time_limit"),
    ];
    for (request, reason, part) in cases {
        assert_fails(
            &stub.solve(request).await.unwrap_err(),
            Code::InvalidArgument,
            reason,
            &[part],
        );
    }
    let mut request = costing(2).checking([Move::Right]);
    request.moves.push(0);
    assert_fails(
        &stub.check_route(request).await.unwrap_err(),
        Code::InvalidArgument,
        Reason::BadMaze,
        &["moves[1]"],
    );
}

#[tokio::test]
async fn only_a_complete_route_needs_a_search() {
    let server = Server::start(&[]);
    let mut stub = server.stub().await;
    let mut check = async |request: SolveRequest, moves: &[Move]| {
        let response =
            stub.check_route(request.checking(moves.iter().copied())).await.unwrap().into_inner();
        (response.verdict(), response.cost, response.best_cost, response.failed_move)
    };
    let endless = crate::support::mazes::endless;
    assert_eq!(
        check(endless(), &[Move::Right]).await,
        (proto::Verdict::Incomplete, Some(1), None, None)
    );
    assert_eq!(check(endless(), &[Move::Up]).await, (proto::Verdict::Illegal, None, None, Some(0)));
    assert_eq!(
        check(SolveRequest::from_text("#."), &[]).await,
        (proto::Verdict::Illegal, None, None, None)
    );
    assert_eq!(check(costing(0), &[]).await, (proto::Verdict::Optimal, Some(0), Some(0), None));
    assert_eq!(
        check(costing(1), &[Move::Stay, Move::Right]).await,
        (proto::Verdict::Suboptimal, Some(2), Some(1), None)
    );
}

#[tokio::test]
async fn a_batch_answers_each_request_once_and_in_order_whatever_its_queue() {
    let server = Server::start(&["--workers", "3"]);
    let case = |number: u64| {
        let with_cost = |(request, cost)| (request, Ok(Some(cost)));
        match number {
            5 => with_cost(slow()),
            _ if number % 1000 == 7 => with_cost(uniform(300, 1 + number)),
            _ if number % 500 == 9 => with_cost((long_route(300_000), 300_000)),
            _ if number.is_multiple_of(13) => (SolveRequest::from_text("?"), Err(Reason::BadText)),
            _ => with_cost((costing(number % 90), number % 90)),
        }
    };
    let requests =
        stream::iter(0..5000).map(move |number| case(number).0.with_id(number.to_string()));
    let mut replies = server.stub().await.solve_batch(requests).await.unwrap().into_inner();
    for number in 0..5000 {
        let reply = replies.message().await.unwrap().unwrap();
        assert_eq!((fate(&reply), reply.id), (case(number).1, number.to_string()));
    }
    assert_eq!(replies.message().await.unwrap(), None);
    server.until("mazeway_memory_used_bytes", 0.0).await;
}

#[tokio::test]
async fn an_answer_waits_for_no_later_request() {
    let server = Server::start(&[]);
    let (requests, mut replies) = open_batch(&mut server.stub().await).await;
    for cost in 0..3 {
        requests.send(costing(cost)).unwrap();
        assert_eq!(fate(&replies.message().await.unwrap().unwrap()), Ok(Some(cost)));
    }
    requests.send(costing(7)).unwrap();
    requests.send(crate::support::mazes::endless()).unwrap();
    assert_eq!(fate(&replies.message().await.unwrap().unwrap()), Ok(Some(7)));
}

#[tokio::test]
async fn one_batch_uses_every_worker() {
    let server = Server::start(&["--workers", "3"]);
    let endless = vec![crate::support::mazes::endless(); 3];
    let _replies = server.stub().await.solve_batch(stream::iter(endless)).await.unwrap();
    server.until_searching(3).await;
}

#[tokio::test]
async fn an_oversized_message_ends_the_stream_after_the_earlier_answers() {
    let server = Server::start(&["--max-message-size", "1KiB"]);
    let (fates, status) =
        batch(&mut server.stub().await, vec![costing(1), costing(2), costing(2000), costing(3)])
            .await;
    assert_eq!(fates, [Ok(Some(1)), Ok(Some(2))]);
    assert_fails(
        &status.unwrap(),
        Code::ResourceExhausted,
        Reason::TooLarge,
        &["1.0 KiB", "--max-message-size"],
    );
}

#[tokio::test]
async fn the_solver_and_the_client_can_be_shared_between_threads() {
    let service = mazeway::server::Embedded::builder().build().unwrap();
    let client =
        mazeway::client::Client::builder().pipe(move || service.connect()).build().unwrap();
    let maze = mazeway::Maze::drawn(["S.G"]).build().unwrap();
    let shared = std::sync::Arc::new((client, mazeway::Solver::new(), maze));
    let costs = tokio::spawn(async move {
        let (client, solver, maze) = &*shared;
        let single = client.solve(costing(2)).await.unwrap();
        let mut answers = client.solve_batch(stream::iter([costing(2)]));
        let answer = futures_util::StreamExt::next(&mut answers).await.unwrap().unwrap();
        [single.cost, answer.result.unwrap().cost, solver.solve(maze).unwrap().cost()]
    });
    assert_eq!(costs.await.unwrap(), [Some(2); 3]);
}
