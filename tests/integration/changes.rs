//! Maps that change: tiles beside a map's id, and the Rust client's changed maps.

use fastrand::Rng;
use futures_util::{StreamExt, stream};
use mazeway::client::{Client, ClientError, KeptMap};
use mazeway::proto::{
    self, FieldDirection, Reason, SolveFleetRequest, SolveMatrixRequest, SolveRequest,
};
use mazeway::{Agent, Area, Cell, Move, MoveSet};
use tonic::Code;

use crate::support::maps::{by_id, changed, drawn, maze, open_map, trip, trip_on};
use crate::support::{Server, Stub, assert_fails, assert_says, cost, mazeway, text, write};

const SIDE: u32 = 16;
const BYTES: &str = "mazeway_map_cache_bytes";
const MAPS: &str = "mazeway_map_cache_maps";
const MISSES: &str = "mazeway_map_cache_misses_total";
const PREPARING: &str = "mazeway_map_cache_preparing";
const PREPARATIONS: &str = "mazeway_map_cache_preparations_total";

fn costing(area: Area, cost: i32) -> proto::Tile {
    let mut tile = proto::Tile::default();
    (tile.area, tile.cost) = (Some(area.into()), Some(cost));
    tile
}

fn wall(row: u32, column: u32) -> proto::Tile {
    costing(Area::new(row, column, 1, 1), -1)
}

fn random_cell(rng: &mut Rng) -> proto::Cell {
    Cell::new(rng.u32(..SIDE), rng.u32(..SIDE)).into()
}

fn random_map(rng: &mut Rng) -> proto::Maze {
    let mut map = open_map(SIDE, 2);
    let dearest = if rng.bool() { 2 } else { 9 };
    map.costs.fill_with(|| if rng.u8(..12) == 0 { -1 } else { rng.i32(2..=dearest) });
    map.move_cycle = vec![MoveSet::STRAIGHT.union(MoveSet::DIAGONAL).into()];
    map.set_corner_rule(proto::CornerRule::AvoidFixedWalls);
    map
}

/// Most often a building.
fn random_tile(rng: &mut Rng) -> proto::Tile {
    let area = Area::new(rng.u32(..SIDE - 2), rng.u32(..SIDE - 2), rng.u32(1..4), rng.u32(1..4));
    let mut tile = costing(area, -1);
    match rng.u8(..8) {
        0 => tile.cost = Some(rng.i32(0..20)),
        1 => (tile.cost, tile.clear) = (Some(2), true),
        2 => (tile.cost, tile.exits) = (None, vec![proto::Move::Right.into()]),
        3 => {
            (tile.cost, tile.portal) = (None, Some(proto::tile::Portal::LeadsTo(random_cell(rng))))
        }
        _ => {}
    }
    tile
}

fn random_trip(rng: &mut Rng) -> proto::Maze {
    maze(|trip| (trip.start, trip.goals) = (Some(random_cell(rng)), vec![random_cell(rng)]))
}

/// `trip` on `map`, to which the trip's own tiles are added.
fn on(map: &proto::Maze, trip: &proto::Maze) -> SolveRequest {
    changed(map.clone().into(), |whole| {
        (whole.start, whole.goals) = (trip.start, trip.goals.clone());
        whole.tiles.extend_from_slice(&trip.tiles);
    })
}

fn named(id: &str) -> proto::Maze {
    maze(|maze| maze.map_id = id.to_owned())
}

async fn keep(stub: &mut Stub, request: SolveRequest) -> String {
    stub.solve(request.with_keep_map()).await.unwrap().into_inner().map_id
}

async fn keep_change(stub: &mut Stub, id: &str, tile: proto::Tile) -> String {
    keep(stub, changed(by_id(id, 1), |maze| maze.tiles = vec![tile])).await
}

fn client_of(servers: &[Server]) -> Client {
    let add =
        |builder: mazeway::client::ClientBuilder, server: &Server| builder.server(&server.address);
    servers.iter().fold(Client::builder(), add).build().unwrap()
}

#[tokio::test]
async fn a_chain_of_changes_agrees_with_sending_the_whole_map() {
    let server = Server::start(&[]);
    let mut stub = server.stub().await;
    for seed in 0..8 {
        let rng = &mut Rng::with_seed(seed);
        let mut whole = random_map(rng);
        let mut first = trip_on(whole.clone(), 1);
        first.include_route = seed % 4 > 0;
        let mut id = keep(&mut stub, first).await;
        server.until(PREPARING, 0.0).await;
        for step in 0..30 {
            let mut trip = random_trip(rng);
            trip.tiles = (0..rng.u8(1..3)).map(|_| random_tile(rng)).collect();
            let (mut short, long) = (on(&named(&id), &trip), on(&whole, &trip));
            let field = async |stub: &mut Stub, request: &SolveRequest| {
                let request = request.clone().field(FieldDirection::FromStart);
                stub.solve_field(request).await.unwrap().into_inner()
            };
            assert_eq!(field(&mut stub, &short).await, field(&mut stub, &long).await);

            short.keep_map = rng.bool();
            let answer = stub.solve(short.clone().with_route()).await.unwrap().into_inner();
            assert_eq!(answer.cost, cost(&mut stub, long.clone()).await, "{seed}, {step}");
            if let Some(route) = answer.route {
                let check = stub.check_route(long.checking(route.to_moves().unwrap())).await;
                assert_eq!(check.unwrap().into_inner().verdict(), proto::Verdict::Optimal);
            }
            assert_eq!(answer.map_id.is_empty(), !short.keep_map);
            if short.keep_map {
                whole.tiles.extend(trip.tiles);
                id = answer.map_id;
            }
            let trip = random_trip(rng);
            let expected = cost(&mut stub, on(&whole, &trip)).await;
            assert_eq!(cost(&mut stub, on(&named(&id), &trip)).await, expected, "{seed}, {step}");
        }
        assert_eq!(keep(&mut stub, trip_on(whole, 1)).await, id, "the whole map has another id");
    }
}

#[tokio::test]
async fn every_rpc_takes_a_change_and_can_keep_it() {
    let server = Server::start(&[]);
    let mut stub = server.stub().await;
    let id = keep(&mut stub, drawn(&["S.G", "..."]).into()).await;
    let built_up = maze(|maze| (maze.map_id, maze.tiles) = (id.clone(), vec![wall(0, 1)]));
    let changed_id = keep(&mut stub, built_up.clone().into()).await;
    assert_eq!(cost(&mut stub, named(&changed_id).into()).await, Some(4));
    assert_eq!(cost(&mut stub, named(&id).into()).await, Some(2));

    for keep_map in [false, true] {
        let kept = if keep_map { &*changed_id } else { "" };
        let mut request = SolveRequest::from(built_up.clone());
        request.keep_map = keep_map;
        let check =
            stub.check_route(request.clone().checking([Move::Right])).await.unwrap().into_inner();
        assert_eq!((check.verdict(), &*check.map_id), (proto::Verdict::Illegal, kept));
        let field =
            stub.solve_field(request.field(FieldDirection::ToGoals)).await.unwrap().into_inner();
        assert_eq!((field.costs, &*field.map_id), (vec![4, -1, 0, 3, 2, 1], kept));
        let mut matrix = SolveMatrixRequest::new(built_up.clone(), [(0, 0), (0, 2)]);
        matrix.keep_map = keep_map;
        let matrix = stub.solve_matrix(matrix).await.unwrap().into_inner();
        assert_eq!((matrix.costs, &*matrix.map_id), (vec![0, 4, 4, 0], kept));
        let mut fleet = SolveFleetRequest::new(built_up.clone(), [Agent::new((0, 0), (0, 2))]);
        fleet.keep_map = keep_map;
        let plan = stub.solve_fleet(fleet).await.unwrap().into_inner();
        assert_eq!((plan.cost, &*plan.map_id), (Some(4), kept));
    }
    assert_eq!(server.metric(MAPS), 2.0);
}

#[tokio::test]
async fn a_bad_change_is_refused_by_name_and_a_huge_one_before_it_is_made() {
    let server = Server::start(&["--max-solve-memory", "16MiB"]);
    let mut stub = server.stub().await;
    let id = keep(&mut stub, trip_on(open_map(512, 1), 1)).await;
    let with = |spoil: fn(&mut proto::Tile)| {
        let mut tile = wall(9, 9);
        spoil(&mut tile);
        changed(by_id(&id, 1), |maze| maze.tiles = vec![wall(8, 8), tile])
    };
    let cases = [
        (with(|tile| tile.symbols = "x".into()), "maze.tiles[1].symbols"),
        (
            with(|tile| tile.portal = Some(proto::tile::Portal::LeadsToSymbol("x".into()))),
            "leads_to_symbol",
        ),
        (
            with(|tile| *tile = costing(Area::new(0, 0, u32::MAX, u32::MAX), 1)),
            "maze.tiles[1].area",
        ),
        (with(|tile| *tile = costing(Area::new(0, 0, 0, 1), 1)), "maze.tiles[1].area.rows"),
    ];
    for (request, field) in cases {
        assert_fails(
            &stub.solve(request).await.unwrap_err(),
            Code::InvalidArgument,
            Reason::BadMaze,
            &[field],
        );
    }
    let all_goals =
        with(|tile| (tile.area, tile.goal) = (Some(Area::new(0, 0, 512, 512).into()), Some(true)));
    let status = stub.solve(all_goals).await.unwrap_err();
    assert_fails(&status, Code::ResourceExhausted, Reason::TooLarge, &["--max-solve-memory"]);
    let lost = changed(by_id("gone", 1), |maze| maze.tiles = vec![wall(8, 8)]);
    assert_fails(
        &stub.solve(lost).await.unwrap_err(),
        Code::NotFound,
        Reason::UnknownMap,
        &["gone"],
    );
}

#[tokio::test]
async fn a_long_chain_stays_within_the_cache_and_outlives_its_first_map() {
    const CACHE: usize = 16 << 20;
    let server = Server::start(&["--map-cache", &CACHE.to_string()]);
    let mut stub = server.stub().await;
    let mut map = open_map(256, 2);
    map.costs[9999] = -1;
    let first = keep(&mut stub, trip_on(map, 1).with_route()).await;
    server.until(PREPARING, 0.0).await;
    let (mut id, mut early_memory) = (first.clone(), None);
    for step in 0..600 {
        id = keep_change(&mut stub, &id, wall(20 + step / 200, step % 200)).await;
        if step % 50 == 49 {
            assert!(server.metric(BYTES) as usize <= CACHE);
        }
        early_memory = early_memory.or_else(|| server.memory("VmRSS").filter(|_| step == 100));
    }
    // Those 500 maps take 160 MiB.
    let growth = server.memory("VmRSS").zip(early_memory).map(|(now, early)| now - early);
    assert!(growth < Some(60.0), "{growth:?} MiB");
    assert_eq!(stub.solve(by_id(&first, 1)).await.unwrap_err().code(), Code::NotFound);
    let down = changed(by_id(&id, 0), |maze| maze.goals = vec![Cell::new(23, 0).into()]);
    assert_eq!(cost(&mut stub, down).await, Some(2 * (23 + 2 * 200)));
}

#[tokio::test]
async fn trips_along_a_chain_count_together_and_its_maps_share_what_is_prepared() {
    let server = Server::start(&[]);
    let mut stub = server.stub().await;
    let mut id = keep(&mut stub, trip_on(open_map(64, 2), 1)).await;
    for column in 0..62 {
        id = keep_change(&mut stub, &id, wall(20, column)).await;
    }
    assert_eq!(server.metric(PREPARING) + server.metric(PREPARATIONS), 0.0);
    let each = server.metric(BYTES) / 63.0;
    cost(&mut stub, by_id(&id, 1)).await;
    server.until(PREPARING, 0.0).await;
    assert_eq!(server.metric(PREPARATIONS), 1.0);

    // A route begins no preparation for a map that its parent's helps, and that is counted once.
    let before = server.metric(BYTES);
    let route_after =
        |id: &str, tile| changed(by_id(id, 1).with_route(), |maze| maze.tiles = vec![tile]);
    id = keep(&mut stub, route_after(&id, wall(30, 30))).await;
    assert_eq!((server.metric(PREPARING), server.metric(PREPARATIONS)), (0.0, 1.0));
    assert_eq!(server.metric(BYTES), before + each);
    keep(&mut stub, route_after(&id, costing(Area::new(20, 9, 1, 1), 2))).await;
    server.until(PREPARATIONS, 2.0).await;
}

#[tokio::test]
async fn the_client_sends_only_the_tiles_of_a_change() {
    let servers = [Server::start(&[])];
    let client = client_of(&servers);
    let mut map = KeptMap::new(open_map(SIDE, 1));
    client.solve_trip(map.trip(trip(1))).await.unwrap();
    for column in 0..40 {
        // One change in two has no trip of its own.
        map = map.changed([wall(9 + column / 16, column % 16)]).unwrap();
        if column % 2 == 1 {
            assert_eq!(client.solve_trip(map.trip(trip(1))).await.unwrap().cost, Some(2));
        }
    }
    assert_eq!(servers[0].metric("mazeway_map_cache_hits_total"), 20.0);

    let mut by_symbol = wall(0, 0);
    by_symbol.symbols = "x".to_owned();
    assert_says(&map.changed([by_symbol.clone()]).unwrap_err().message, &["tiles[0]", "symbol"]);
    let refused =
        client.solve_trip(map.trip(changed(trip(1), |maze| maze.tiles = vec![by_symbol]))).await;
    assert!(matches!(refused, Err(ClientError::Failed(error)) if error.message.contains("symbol")));
}

/// The caches hold about two maps, or none, so maps are lost all the time.
#[tokio::test]
async fn the_clients_changed_maps_recover_from_every_miss() {
    for (seed, cache) in [(0, "512MiB"), (1, "6KiB"), (2, "6KiB"), (3, "0")] {
        let servers = [(); 2].map(|()| Server::start(&["--map-cache", cache]));
        let (client, mut stub) = (client_of(&servers), servers[0].stub().await);
        let rng = &mut Rng::with_seed(seed);
        let first = random_map(rng);
        let mut maps = vec![(KeptMap::new(first.clone()), first)];
        let (mut trips, mut expected) = (Vec::new(), Vec::new());
        for number in 0..150 {
            let (mut kept, mut whole) =
                maps[maps.len() - 1 - rng.usize(..maps.len().min(4))].clone();
            if rng.u8(..3) == 0 {
                let tile = random_tile(rng);
                kept = kept.changed([tile.clone()]).unwrap();
                whole.tiles.push(tile);
                maps.push((kept.clone(), whole.clone()));
            }
            let mut trip = random_trip(rng);
            trip.tiles.extend(rng.bool().then(|| costing(Area::new(0, 0, SIDE, 8), 7)));
            expected.push((number.to_string(), cost(&mut stub, on(&whole, &trip)).await));
            trips.push(kept.trip(SolveRequest::from(trip).with_id(number.to_string())));
        }
        for (trip, (_, cost)) in trips.iter().zip(&expected).take(75) {
            let response = client.solve_trip(trip.clone()).await.unwrap();
            assert_eq!((response.cost, &*response.map_id), (*cost, ""), "{cache}");
        }
        let answers = client.solve_trips(stream::iter(trips)).map(Result::unwrap);
        let answers = answers.map(|answer| (answer.id, answer.result.unwrap().cost));
        assert_eq!(answers.collect::<Vec<_>>().await, expected, "{cache}");
        assert_eq!(servers[1].metric(MISSES) > 0.0, cache == "6KiB");
    }
}

#[tokio::test]
async fn a_trip_that_brings_tiles_leaves_its_map_kept_without_them() {
    let servers = [Server::start(&[])];
    let (client, map) = (client_of(&servers), KeptMap::new(drawn(&["S.G", "..."])));
    let trip = |tiles| map.trip(maze(|maze| maze.tiles = tiles).into());
    assert_eq!(client.solve_trip(trip(vec![wall(0, 1)])).await.unwrap().cost, Some(4));
    assert_eq!(client.solve_trip(trip(Vec::new())).await.unwrap().cost, Some(2));
    assert_eq!(
        (servers[0].metric(MAPS), servers[0].metric("mazeway_map_cache_hits_total")),
        (1.0, 2.0)
    );
}

#[tokio::test]
async fn the_client_recovers_for_the_id_of_a_changed_map_in_any_rpc() {
    let servers = [(); 3].map(|()| Server::start(&[]));
    let client = client_of(&servers);
    // Each call goes to the next replica, which has seen nothing of the map.
    let id = client
        .solve(SolveRequest::from(drawn(&["S.G", "..."])).with_keep_map())
        .await
        .unwrap()
        .map_id;
    let change = maze(|maze| (maze.map_id, maze.tiles) = (id, vec![wall(0, 1)]));
    let id = client.solve(SolveRequest::from(change).with_keep_map()).await.unwrap().map_id;
    let dearer =
        maze(|maze| (maze.map_id, maze.tiles) = (id, vec![costing(Area::new(1, 1, 1, 1), 5)]));
    let matrix =
        client.solve_matrix(SolveMatrixRequest::new(dearer, [(0, 0), (0, 2)])).await.unwrap();
    assert_eq!(matrix.costs, [0, 8, 8, 0]);
}

#[test]
fn the_command_reads_and_draws_areas_and_clearing() {
    let folder = tempfile::tempdir().unwrap();
    let rules = r#"{"tiles": [{"symbols": "D", "needsKeys": ["red"]},
        {"area": {"top": 1, "rows": 1, "columns": 4}, "cost": -1},
        {"area": {"left": 1, "rows": 1, "columns": 1}, "clear": true}]}"#;
    let (rules, level) = (
        write(folder.path(), "rules.json", rules),
        write(folder.path(), "level", "SD.G\n....\nD...\n"),
    );
    let shown = mazeway(&["solve", text(&level), "--rules", text(&rules), "--show"]).stdout;
    assert_says(&shown, &["route: R R R", "# # # #", r#"door for "red""#]);
    // The door that was cleared is drawn as floor.
    assert_says(&shown, &["S . . G"]);
}
