//! Kept maps as the server promises them, through the generated client.

use futures_util::future::join_all;
use mazeway::proto::{self, FieldDirection, Reason, SolveRequest};
use mazeway::{Maze, Move, MoveSet, MoveWeights};
use tonic::Code;

use crate::support::maps::{by_id, changed, drawn, maze, moves_of, open_map, trip_on};
use crate::support::{Server, Stub, assert_fails, batch, cost};

const BYTES: &str = "mazeway_map_cache_bytes";
const PREPARING: &str = "mazeway_map_cache_preparing";
const PREPARATIONS: &str = "mazeway_map_cache_preparations_total";

async fn keep(stub: &mut Stub, map: proto::Maze) -> String {
    stub.solve(trip_on(map, 1).with_keep_map()).await.unwrap().into_inner().map_id
}

/// What `map` takes in a cache, until it is prepared.
async fn bytes_of(map: proto::Maze) -> usize {
    let server = Server::start(&[]);
    keep(&mut server.stub().await, map).await;
    server.metric(BYTES) as usize
}

async fn is_held(stub: &mut Stub, id: &str) -> bool {
    match stub.solve(by_id(id, 1)).await {
        Ok(_) => true,
        Err(status) => {
            assert_fails(&status, Code::NotFound, Reason::UnknownMap, &["maze.map_id", "keep_map"]);
            false
        }
    }
}

/// Scattered walls and true diagonals, so that many routes tie. The corners are open.
fn cluttered_map(side: u32) -> proto::Maze {
    let mut rng = fastrand::Rng::with_seed(3);
    let is_inside = |at: u32| (8..side - 8).contains(&at);
    let costs = (0..side * side).map(|cell| {
        if is_inside(cell / side) && is_inside(cell % side) && rng.u8(..10) == 0 { -1 } else { 1 }
    });
    let builder = Maze::builder(side, side).costs(costs.collect::<Vec<_>>());
    let builder = builder.move_cycle([MoveSet::ALL_NINE]);
    let builder = builder.move_weights(MoveWeights::TRUE_DIAGONALS).start((0, 0)).goal((0, 0));
    proto::Maze::from(&builder.build().unwrap()).take_map()
}

fn across(request: SolveRequest, side: u32) -> SolveRequest {
    changed(request, |maze| maze.goals = vec![mazeway::Cell::new(side - 1, side / 2).into()])
}

#[tokio::test]
async fn an_id_stands_for_the_map_in_every_rpc_and_the_trip_is_not_kept() {
    let server = Server::start(&[]);
    let mut stub = server.stub().await;
    let first = changed(drawn(&["S2G", "..."]).into(), |maze| {
        let mut wall = proto::MovingWalls::default();
        wall.cells = vec![mazeway::Cell::new(0, 1).into()];
        maze.moving_walls = vec![wall];
        maze.set_turn_order(proto::TurnOrder::WalkerFirst);
    });
    assert_eq!(stub.solve(first.clone()).await.unwrap().into_inner().map_id, "");
    let kept = stub.solve(first.with_keep_map()).await.unwrap().into_inner();
    assert_eq!(kept.cost, Some(4));

    let named = || SolveRequest::from(maze(|maze| maze.map_id = kept.map_id.clone()));
    let solved = stub.solve(named()).await.unwrap().into_inner();
    assert_eq!((solved.cost, &*solved.map_id), (Some(3), ""));
    let check = named().with_keep_map().checking([Move::Right; 2]);
    let check = stub.check_route(check).await.unwrap().into_inner();
    assert_eq!((check.verdict(), &check.map_id), (proto::Verdict::Optimal, &kept.map_id));
    let field = named().with_keep_map().field(FieldDirection::ToGoals);
    let field = stub.solve_field(field).await.unwrap().into_inner();
    assert_eq!((field.costs, &field.map_id), (vec![3, 1, 0, 3, 2, 1], &kept.map_id));

    let (fates, status) = batch(&mut stub, vec![named(), by_id("gone", 1), named()]).await;
    assert_eq!(fates, [Ok(Some(3)), Err(Reason::UnknownMap), Ok(Some(3))], "{status:?}");
    assert_eq!(server.metric("mazeway_map_cache_hits_total"), 5.0);
    assert_eq!(server.metric("mazeway_map_cache_misses_total"), 1.0);
}

#[tokio::test]
async fn the_map_of_a_text_is_kept_too() {
    let server = Server::start(&[]);
    let mut stub = server.stub().await;
    let text = SolveRequest::from_text("2 2\n1 1 2 2\n0 9\n4 1").with_keep_map();
    let kept = stub.solve(text).await.unwrap().into_inner();
    assert_eq!(kept.judge_answer, "5");
    let trip = changed(by_id(&kept.map_id, 0), |maze| maze.goals[0].row = Some(1));
    assert_eq!(cost(&mut stub, trip).await, Some(4));

    let board = stub.solve(SolveRequest::from_text("..\n..").with_keep_map()).await.unwrap();
    assert_eq!(board.into_inner().judge_answer, "1");
}

#[tokio::test]
async fn replicas_agree_on_an_id_and_any_change_to_the_map_changes_it() {
    let (one, other) = (Server::start(&[]), Server::start(&[]));
    let changes: [fn(&mut proto::Maze); 7] = [
        |_| {},
        |map| map.costs[63] = 3,
        |map| (map.rows, map.columns) = (4, 16),
        |map| map.set_corner_rule(proto::CornerRule::NoSqueeze),
        |map| map.move_weights.get_or_insert_default().stay = Some(0),
        |map| map.move_cycle = cluttered_map(16).move_cycle,
        |map| {
            map.tiles.push(proto::Tile::default());
            map.tiles[0].cells = vec![mazeway::Cell::new(7, 7).into()];
            map.tiles[0].goal = Some(true);
        },
    ];
    let mut ids = std::collections::HashSet::new();
    for change in changes {
        let mut map = open_map(8, 2);
        change(&mut map);
        let id = keep(&mut one.stub().await, map.clone()).await;
        assert_eq!(id, keep(&mut other.stub().await, map).await);
        assert!(ids.insert(id));
    }
}

#[tokio::test]
async fn what_cannot_go_with_a_kept_map_is_refused_by_name() {
    let server = Server::start(&[]);
    let mut stub = server.stub().await;
    let id = keep(&mut stub, open_map(8, 1)).await;
    let with_symbols = |maze: &mut proto::Maze| {
        maze.moving_walls.push(proto::MovingWalls::default());
        maze.moving_walls[0].symbols = "x".to_owned();
        maze.set_turn_order(proto::TurnOrder::WalkerFirst);
    };
    let cases = [
        (changed(by_id(&id, 1), |maze| maze.rows = 8), "maze.rows"),
        (changed(by_id(&id, 1), |maze| maze.corner_rule = 1), "maze.corner_rule"),
        (changed(by_id(&id, 1), with_symbols), "moving_walls[0].symbols"),
        (changed(drawn(&["SxG"]).into(), with_symbols).with_keep_map(), "moving_walls[0].symbols"),
        (changed(by_id(&id, 1), |maze| maze.goals[0].row = Some(8)), "maze.goals[0]"),
    ];
    for (request, field) in cases {
        let status = stub.solve(request).await.unwrap_err();
        assert_fails(&status, Code::InvalidArgument, Reason::BadMaze, &[field]);
    }
}

#[tokio::test]
async fn the_least_recently_used_go_first_and_a_map_that_cannot_fit_evicts_none() {
    let each = bytes_of(open_map(128, 2)).await;
    assert!(each > 64 << 10);
    let server = Server::start(&["--map-cache", &(4 * each - 1).to_string()]);
    let mut stub = server.stub().await;
    let mut ids = Vec::new();
    for each in 2..5 {
        ids.push(keep(&mut stub, open_map(128, each)).await);
    }
    assert!(is_held(&mut stub, &ids[0]).await);
    ids.push(keep(&mut stub, open_map(128, 5)).await);

    let too_large = stub.solve(trip_on(open_map(300, 2), 1).with_keep_map()).await.unwrap();
    assert_eq!((too_large.get_ref().cost, &*too_large.get_ref().map_id), (Some(4), ""));
    for (id, expected) in ids.iter().zip([true, false, true, true]) {
        assert_eq!(is_held(&mut stub, id).await, expected);
    }
    assert_eq!(server.metric("mazeway_map_cache_evictions_total"), 1.0);
    assert_eq!(server.metric("mazeway_map_cache_maps"), 3.0);
    assert_eq!(server.metric(BYTES) as usize, 3 * each);
}

#[tokio::test]
async fn many_callers_at_once_have_a_map_prepared_once_and_its_costs_stay() {
    const SIDE: u32 = 96;
    let server = Server::start(&["--workers", "4"]);
    let whole = across(trip_on(cluttered_map(SIDE), 1), SIDE).with_route();
    let plain_cost = cost(&mut server.stub().await, whole.clone()).await;
    for _ in 0..2 {
        let ask = async |_| cost(&mut server.stub().await, whole.clone().with_keep_map()).await;
        assert_eq!(join_all((0..24).map(ask)).await, [plain_cost; 24]);
        server.until(PREPARING, 0.0).await;
    }
    assert_eq!(server.metric(PREPARATIONS), 1.0);
    assert!(server.metric(BYTES) as usize > bytes_of(cluttered_map(SIDE)).await);
}

#[tokio::test]
async fn trips_for_a_cost_prepare_only_a_map_that_is_used_again_and_only_once() {
    let server = Server::start(&[]);
    let mut stub = server.stub().await;
    let id = keep(&mut stub, open_map(80, 3)).await;
    assert_eq!(server.metric(PREPARING) + server.metric(PREPARATIONS), 0.0);
    let (fates, _) = batch(&mut stub, (0..600).map(|number| by_id(&id, number)).collect()).await;
    assert!(fates.into_iter().eq((0..600).map(|number| Ok(Some(3 * moves_of(number))))));
    server.until(PREPARING, 0.0).await;
    assert_eq!(server.metric(PREPARATIONS), 1.0);
    assert_eq!(server.metric("mazeway_map_cache_hits_total"), 600.0);
}

fn route_keeping(map: proto::Maze) -> SolveRequest {
    trip_on(map, 1).with_keep_map().with_route()
}

#[tokio::test]
async fn routes_are_answered_while_their_map_is_prepared_which_outlives_their_calls() {
    let server = Server::start(&[]);
    let mut stub = server.stub().await;
    let id = stub.solve(route_keeping(cluttered_map(384))).await.unwrap().into_inner().map_id;
    assert_eq!(cost(&mut stub, by_id(&id, 1).with_route()).await, Some(47321));
    let (plain, preparing) = (server.metric(BYTES), server.metric(PREPARING));
    assert_eq!(preparing, 1.0, "a route waited for it");
    drop(stub);
    server.until(PREPARING, 0.0).await;
    assert!(server.metric(BYTES) > plain);
}

#[tokio::test]
async fn maps_whose_prepared_data_do_not_fit_together_both_stay_and_are_seldom_prepared() {
    let mut maps = [3, 4].map(|each| open_map(128, each));
    // Varied costs take many times the memory of the map to prepare, and the same for both.
    maps.iter_mut().for_each(|map| map.costs[9999] *= 3);
    let alone = Server::start(&[]);
    alone.stub().await.solve(route_keeping(maps[0].clone())).await.unwrap();
    alone.until(PREPARING, 0.0).await;
    let (plain, prepared) = (bytes_of(maps[0].clone()).await, alone.metric(BYTES) as usize);
    // Room for one map's prepared data, and for none.
    for (size, held) in [(prepared + 2 * plain, prepared + plain), (4 * plain, 2 * plain)] {
        let server = Server::start(&["--map-cache", &size.to_string()]);
        let mut stub = server.stub().await;
        for turn in 0..40 {
            let expected = (3 + turn as u64 % 2) * moves_of(1);
            assert_eq!(
                cost(&mut stub, route_keeping(maps[turn % 2].clone())).await,
                Some(expected)
            );
            server.until(PREPARING, 0.0).await;
        }
        assert_eq!(server.metric(PREPARATIONS), 2.0);
        assert_eq!(server.metric("mazeway_map_cache_evictions_total"), 0.0);
        assert_eq!(server.metric(BYTES) as usize, held);
    }
}

#[tokio::test]
async fn the_second_step_waits_for_many_trips_a_route_or_a_matrix_and_counts_once() {
    let warmed = Server::start(&[]);
    warmed.stub().await.solve(route_keeping(cluttered_map(96))).await.unwrap();
    warmed.until(PREPARING, 0.0).await;
    let (plain, whole) = (bytes_of(cluttered_map(96)).await as f64, warmed.metric(BYTES));
    for cause in ["trips", "route", "matrix"] {
        let server = Server::start(&[]);
        let mut stub = server.stub().await;
        let id = keep(&mut stub, cluttered_map(96)).await;
        batch(&mut stub, vec![by_id(&id, 1); 100]).await;
        server.until(PREPARING, 0.0).await;
        let first = server.metric(BYTES);
        assert!(plain < first && first < whole, "{plain}, {first} and {whole} bytes");
        // A changed map, which the first step helps.
        let mut wall = proto::Tile::default();
        (wall.cells, wall.cost) = (vec![mazeway::Cell::new(2, 90).into()], Some(Maze::WALL));
        let change = changed(by_id(&id, 1), |maze| maze.tiles = vec![wall]);
        stub.solve(change.with_keep_map()).await.unwrap();
        let changed_bytes = server.metric(BYTES) - first;
        match cause {
            "trips" => _ = batch(&mut stub, vec![by_id(&id, 1); 2000]).await,
            "route" => _ = cost(&mut stub, by_id(&id, 1).with_keep_map().with_route()).await,
            _ => {
                let mut matrix = proto::SolveMatrixRequest::default();
                matrix.maze = Some(maze(|maze| maze.map_id = id.clone()));
                matrix.sources = vec![mazeway::Cell::new(0, 0).into()];
                stub.solve_matrix(matrix).await.unwrap();
            }
        }
        server.until(PREPARING, 0.0).await;
        let found = (server.metric(PREPARATIONS), server.metric(BYTES));
        assert_eq!(found, (1.0, whole + changed_bytes), "{cause}");
    }
}

#[tokio::test]
async fn a_route_asks_for_the_second_step_while_the_first_is_still_to_come() {
    let bytes_after = async |trips| {
        let server = Server::start(&[]);
        let mut stub = server.stub().await;
        let id = keep(&mut stub, cluttered_map(96)).await;
        // It keeps the preparer busy.
        stub.solve(route_keeping(cluttered_map(192))).await.unwrap();
        batch(&mut stub, vec![by_id(&id, 1); trips]).await;
        cost(&mut stub, by_id(&id, 1).with_keep_map().with_route()).await;
        server.until(PREPARING, 0.0).await;
        server.metric(BYTES)
    };
    assert_eq!(bytes_after(100).await, bytes_after(1).await);
}

#[tokio::test]
async fn the_first_step_of_a_preparation_is_kept_where_the_second_does_not_fit() {
    let bytes_within = async |size: usize| {
        let server = Server::start(&["--map-cache", &size.to_string()]);
        let mut stub = server.stub().await;
        let id = stub.solve(route_keeping(cluttered_map(96))).await.unwrap().into_inner().map_id;
        server.until(PREPARING, 0.0).await;
        let mut costs = Vec::new();
        for request in [by_id(&id, 1), trip_on(cluttered_map(96), 1)] {
            costs.push(cost(&mut stub, across(request, 96).with_route()).await.unwrap());
        }
        assert_eq!(costs[0], costs[1]);
        server.metric(BYTES) as usize
    };
    let (plain, whole) = (bytes_of(cluttered_map(96)).await, bytes_within(1 << 28).await);
    let first = bytes_within(whole - 1).await;
    assert!(plain < first && first < whole, "{plain}, {first} and {whole} bytes");
}

#[tokio::test]
async fn a_map_that_cannot_be_prepared_within_the_limits_still_gives_routes() {
    let server = Server::start(&["--max-solve-memory", "2MiB"]);
    let mut stub = server.stub().await;
    let id = keep(&mut stub, cluttered_map(256)).await;
    let plain = server.metric(BYTES);
    for _ in 0..200 {
        assert_eq!(cost(&mut stub, by_id(&id, 1).with_route()).await, Some(47321));
    }
    server.until(PREPARING, 0.0).await;
    assert_eq!((server.metric(PREPARATIONS), server.metric(BYTES)), (1.0, plain));
}
