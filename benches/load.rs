//! Holds 64 connections to one server on loopback, with every kind of request and random cancels.
//! It fails on a wrong, lost or doubled answer, and on memory that passes the budget or creeps.
//! `burst` instead times mazes behind 100 long calls, `keeping` routes on maps that are being kept,
//! and `changing` one-cell changes to a prepared map.
//!
//! `cargo bench --bench load [-- SECONDS | -- burst [SIDE] | -- keeping | -- changing [FILE.map]]`

#[allow(dead_code)]
#[path = "../tests/integration/support/maps.rs"]
mod maps;
#[allow(dead_code)]
#[path = "../tests/integration/support/mazes.rs"]
mod mazes;
#[allow(dead_code)]
#[path = "../tests/integration/support/server.rs"]
mod server;

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicI32, Ordering};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use fastrand::Rng;
use futures_util::future::join_all;
use futures_util::{StreamExt, stream};
use mazeway::proto::solve_batch_response::Result as Reply;
use mazeway::proto::solver_service_client::SolverServiceClient;
use mazeway::proto::{self, FieldDirection, Reason, SolveRequest};
use server::Server;
use tonic::transport::Channel;

const CONNECTIONS: u64 = 64;
const BUDGET_MIB: f64 = 2048.0;
/// Small enough to fill early in the run, so that maps are dropped throughout.
const MAP_CACHE: &str = "128MiB";
/// The side of the kept maps, and what each of their cells costs.
const SIDE: u32 = 100;
const EACH: u64 = 3;
const NEW_MAP: &str = "new map";

type Stub = SolverServiceClient<Channel>;
type Fate = Result<Option<u64>, Reason>;

struct Kind {
    name: &'static str,
    /// How often it is picked.
    weight: u32,
    request: SolveRequest,
    fate: Fate,
}

impl Kind {
    fn request(&self) -> SolveRequest {
        static MAPS_MADE: AtomicI32 = AtomicI32::new(0);
        if self.name != NEW_MAP {
            return self.request.clone();
        }
        // No trip comes near the last cell.
        let cost = MAPS_MADE.fetch_add(1, Ordering::Relaxed) % 60_000;
        maps::changed(self.request.clone(), |map| *map.costs.last_mut().unwrap() = cost)
    }
}

fn kept_map() -> proto::Maze {
    maps::open_map(SIDE, EACH as i32)
}

fn kinds(map_id: &str) -> Vec<Kind> {
    let kind = |name, weight, request, fate| Kind { name, weight, request, fate };
    let solved = |name, weight, (request, cost)| kind(name, weight, request, Ok(Some(cost)));
    let (keeping, trip_cost) =
        (maps::trip_on(kept_map(), 20).with_keep_map(), EACH * maps::moves_of(20));
    vec![
        solved("tiny", 11_000, (mazes::costing(20).with_route(), 20)),
        solved("100x100", 3000, mazes::uniform(100, 150)),
        solved("trip by id", 1500, (maps::by_id(map_id, 20), trip_cost)),
        solved("route by id", 1000, (maps::by_id(map_id, 20).with_route(), trip_cost)),
        solved("map kept again", 300, (keeping.clone(), trip_cost)),
        solved(NEW_MAP, 100, (keeping.with_route(), trip_cost)),
        kind("unknown map", 100, maps::by_id("none", 20), Err(Reason::UnknownMap)),
        kind("no route", 1000, SolveRequest::from_text("##\n.."), Ok(None)),
        kind("bad text", 1000, SolveRequest::from_text("..\n.x"), Err(Reason::BadText)),
        kind("bad maze", 1000, SolveRequest::default(), Err(Reason::BadMaze)),
        // The most cells that are allowed, in 28 MiB of text.
        solved("near the limits", 1, mazes::uniform(2048, 100_000)),
        kind("too many cells", 20, SolveRequest::from_text("2049 2048\n"), Err(Reason::TooLarge)),
        kind("oversized", 1, mazes::costing(33 << 20), Err(Reason::TooLarge)),
        kind("endless", 2, mazes::limited(mazes::endless(), 200), Err(Reason::OutOfTime)),
    ]
}

struct Run {
    kinds: Vec<Kind>,
    map_id: String,
    end: Instant,
    counts: Mutex<BTreeMap<&'static str, u64>>,
    /// Of unary calls for tiny mazes.
    latencies: Mutex<Vec<Duration>>,
}

fn reason(status: &tonic::Status) -> Reason {
    proto::Error::from_status(status)
        .and_then(|error| error.known_reason())
        .unwrap_or_else(|| panic!("{status:?}"))
}

impl Run {
    fn pick(&self, rng: &mut Rng) -> usize {
        let mut ticket = rng.u32(..self.kinds.iter().map(|kind| kind.weight).sum::<u32>());
        self.kinds
            .iter()
            .position(|kind| ticket.checked_sub(kind.weight).map(|left| ticket = left).is_none())
            .unwrap()
    }

    fn count(&self, name: &'static str) {
        *self.counts.lock().unwrap().entry(name).or_default() += 1;
    }

    fn judge(&self, kind: &Kind, fate: Fate) {
        assert_eq!(fate, kind.fate, "{}", kind.name);
        self.count(kind.name);
    }

    async fn unary(&self, stub: &mut Stub, kind: &Kind) {
        let began = Instant::now();
        let result = stub.solve(kind.request()).await;
        if kind.name == "tiny" {
            self.latencies.lock().unwrap().push(began.elapsed());
        }
        self.judge(
            kind,
            result.map(|response| response.into_inner().cost).map_err(|status| reason(&status)),
        );
    }

    /// A whole field from the corner, on the kept map or on one that is sent along.
    async fn field(&self, stub: &mut Stub, is_by_id: bool) {
        let request =
            if is_by_id { maps::by_id(&self.map_id, 0) } else { maps::trip_on(kept_map(), 0) };
        let field = stub.solve_field(request.field(FieldDirection::FromStart)).await.unwrap();
        let expected =
            (0..SIDE * SIDE).map(|cell| EACH as i64 * i64::from(cell / SIDE + cell % SIDE));
        assert!(field.into_inner().costs.into_iter().eq(expected), "a field is wrong");
        self.count("fields");
    }

    async fn batch(self: &Arc<Self>, stub: &mut Stub, picks: Vec<usize>) {
        let run = self.clone();
        let requests = stream::iter(picks.clone()).enumerate();
        let requests =
            requests.map(move |(id, pick)| run.kinds[pick].request().with_id(id.to_string()));
        let mut replies = stub.solve_batch(requests).await.unwrap().into_inner();
        for (id, pick) in picks.into_iter().enumerate() {
            let (kind, reply) = (&self.kinds[pick], replies.message().await);
            if kind.name == "oversized" {
                return self.judge(kind, Err(reason(&reply.unwrap_err())));
            }
            let reply = reply.unwrap().expect("an answer was lost");
            assert_eq!(reply.id, id.to_string());
            match reply.result.unwrap() {
                Reply::Response(response) => self.judge(kind, Ok(response.cost)),
                Reply::Error(error) => self.judge(kind, Err(error.known_reason().unwrap())),
                other => panic!("{other:?}"),
            }
        }
        assert_eq!(replies.message().await.unwrap(), None, "an answer was doubled");
    }

    async fn caller(self: Arc<Self>, mut stub: Stub, mut rng: Rng) {
        while Instant::now() < self.end {
            let count = if rng.u8(..10) == 0 { rng.usize(2..200) } else { 1 };
            let picks: Vec<usize> = (0..count).map(|_| self.pick(&mut rng)).collect();
            let patience = if rng.u8(..20) == 0 {
                Duration::from_micros(rng.u64(..20_000))
            } else {
                Duration::from_secs(120)
            };
            let (is_field, is_by_id) = (rng.u8(..10) == 0, rng.bool());
            let call = async {
                match picks[..] {
                    [_] if is_field => self.field(&mut stub, is_by_id).await,
                    [only] => self.unary(&mut stub, &self.kinds[only]).await,
                    _ => self.batch(&mut stub, picks).await,
                }
            };
            if tokio::time::timeout(patience, call).await.is_err() {
                assert!(patience.as_secs() == 0, "a call hung");
                self.count("cancelled calls");
            }
        }
    }
}

async fn connect(server: &Server) -> Stub {
    Stub::connect(format!("http://{}", server.address)).await.unwrap()
}

async fn until(server: &Server, metric: &str, value: f64) -> Duration {
    let began = Instant::now();
    while server.metric(metric) != value {
        assert!(began.elapsed().as_secs() < 30, "{metric} never became {value}");
        tokio::time::sleep(Duration::from_millis(1)).await;
    }
    began.elapsed()
}

/// The longest that a cancelled search kept its worker, in ten tries.
async fn cancel_time(server: &Server) -> Duration {
    let mut longest = Duration::ZERO;
    for _ in 0..10 {
        let replies =
            connect(server).await.solve_batch(stream::iter([mazes::endless()])).await.unwrap();
        until(server, r#"mazeway_busy_workers{lane="long"}"#, 1.0).await;
        drop(replies);
        longest = longest.max(until(server, "mazeway_busy_workers", 0.0).await);
    }
    longest
}

/// Sends 100 long calls down one channel. Until all are answered, it asks on the same channel for a
/// board and for a square maze, each ten times a second, and prints their longest waits.
async fn burst(side: usize) {
    let server = Server::start(&["--max-solve-time", "1h"]);
    let stub = connect(&server).await;
    let time = async |(maze, cost): &(SolveRequest, u64)| {
        let began = Instant::now();
        assert_eq!(stub.clone().solve(maze.clone()).await.unwrap().into_inner().cost, Some(*cost));
        began.elapsed()
    };
    let (long, is_over) = (mazes::slow(), std::cell::Cell::new(false));
    let alone = time(&long).await;
    let long_calls = async {
        let times = join_all((0..100).map(|_| time(&long))).await;
        is_over.set(true);
        println!(
            "100 calls of {alone:.1?} each were all answered in {:.1?}",
            times.iter().max().unwrap()
        );
    };
    let probe = async |side| {
        let (maze, mut longest) = (mazes::uniform(side, 100), Duration::ZERO);
        while !is_over.get() {
            longest = longest.max(time(&maze).await);
            tokio::time::sleep(Duration::from_millis(100)).await;
        }
        println!("behind them, {side}×{side} waited at most {longest:.1?}");
    };
    tokio::join!(long_calls, probe(8), probe(side));
}

/// Times a route across a new map that is kept, and then by its id, against the map sent plainly.
async fn keeping() {
    for (side, cache) in [64, 256, 1024, 2048]
        .into_iter()
        .flat_map(|side| ["0", "32MiB", "512MiB"].map(|cache| (side, cache)))
    {
        let server = Server::start(&["--map-cache", cache]);
        let (mut stub, mut rng) = (connect(&server).await, Rng::with_seed(0));
        let mut times = [const { Vec::new() }; 3];
        for _ in 0..7 {
            let mut map = maps::open_map(side, 1);
            map.costs.fill_with(|| rng.i32(1..10));
            let across = |request| {
                let goal = mazeway::Cell::new(side - 1, side - 1).into();
                maps::changed(request, |maze| maze.goals = vec![goal]).with_route()
            };
            let plain = across(maps::trip_on(map, 0));
            let (mut request, mut costs) = (plain.clone(), Vec::new());
            for times in &mut times {
                let began = Instant::now();
                let response = stub.solve(request).await.unwrap().into_inner();
                times.push(began.elapsed());
                costs.push(response.cost);
                request = match &*response.map_id {
                    "" => plain.clone().with_keep_map(),
                    id => across(maps::by_id(id, 0)),
                };
            }
            assert_eq!(costs, [costs[0]; 3]);
        }
        let [plain, kept, again] = times.map(|mut times| *times.select_nth_unstable(3).1);
        let [kept, again] = [kept, again].map(|time| time.div_duration_f64(plain));
        println!(
            "{side}×{side}, cache {cache}: {plain:.1?} plainly, {kept:.2}x to keep, {again:.2}x next"
        );
    }
}

/// Times keeping a one-cell change against preparing, and the next trip against one on an unprepared map.
async fn changing(file: Option<String>) {
    let (mut map, mut rng) = (maps::open_map(1024, 1), Rng::with_seed(0));
    map.costs.fill_with(|| if rng.u8(..10) == 0 { -1 } else { 1 });
    if let Some(text) = file.map(|file| std::fs::read_to_string(file).unwrap()) {
        let rows: Vec<&str> = text.lines().skip(4).collect();
        (map.rows, map.columns) = (rows.len() as u32, rows[0].len() as u32);
        map.costs =
            rows.concat().bytes().map(|symbol| if symbol == b'.' { 1 } else { -1 }).collect();
    }
    let octile = mazeway::MoveSet::STRAIGHT.union(mazeway::MoveSet::DIAGONAL);
    (map.move_cycle, map.move_weights) =
        (vec![octile.into()], Some(mazeway::MoveWeights::TRUE_DIAGONALS.into()));
    map.set_corner_rule(proto::CornerRule::AvoidFixedWalls);
    let mut free_cell = || loop {
        let (row, column) = (rng.u32(..map.rows), rng.u32(..map.columns));
        if map.costs[(row * map.columns + column) as usize] > 0 {
            break proto::Cell::from(mazeway::Cell::new(row, column));
        }
    };
    let ask = async |stub: &mut Stub, request| {
        let began = Instant::now();
        (stub.solve(request).await.unwrap().into_inner(), began.elapsed())
    };
    // Thirty changes and trips are too few to have the second server's maps prepared.
    let servers = [(); 2].map(|()| Server::start(&[]));
    let (mut prepared, mut plain) = (connect(&servers[0]).await, connect(&servers[1]).await);
    let keep = maps::trip_on(map.clone(), 0).with_keep_map();
    ask(&mut plain, keep.clone()).await;
    let (mut id, began) = (ask(&mut prepared, keep.with_route()).await.0.map_id, Instant::now());
    while servers[0].metric("mazeway_map_cache_preparing") > 0.0 {
        tokio::time::sleep(Duration::from_millis(10)).await;
    }
    let (preparing, [mut keeping, mut helped, mut unhelped]) =
        (began.elapsed(), [Duration::ZERO; 3]);
    for _ in 0..30 {
        let mut wall = proto::Tile::default();
        (wall.cells, wall.cost) = (vec![free_cell()], Some(-1));
        let change =
            maps::changed(maps::by_id(&id, 0), |maze| maze.tiles = vec![wall]).with_keep_map();
        ask(&mut plain, change.clone()).await;
        let (response, time) = ask(&mut prepared, change).await;
        (id, keeping) = (response.map_id, keeping + time / 30);
        let ends = (Some(free_cell()), vec![free_cell()]);
        let trip = maps::changed(maps::by_id(&id, 0), |maze| (maze.start, maze.goals) = ends);
        let (ours, theirs) = (ask(&mut prepared, trip.clone()).await, ask(&mut plain, trip).await);
        assert_eq!(ours.0.cost, theirs.0.cost);
        (helped, unhelped) = (helped + ours.1 / 30, unhelped + theirs.1 / 30);
    }
    let share = preparing.div_duration_f64(keeping);
    println!("keeping a change: {keeping:.1?}, 1/{share:.0} of the {preparing:.1?} to prepare");
    println!("the next trip: {helped:.1?}, and {unhelped:.1?} on an unprepared map");
}

#[tokio::main]
async fn main() {
    let number = std::env::args().find_map(|argument| argument.parse::<usize>().ok());
    let is_asked = |name| std::env::args().any(|argument| argument == name);
    if is_asked("burst") {
        burst(number.unwrap_or(400).clamp(2, 2048)).await;
    } else if is_asked("keeping") {
        keeping().await;
    } else if is_asked("changing") {
        changing(std::env::args().find(|argument| argument.ends_with(".map"))).await;
    } else {
        // In less than a minute, a cache that is still filling would look like memory that creeps.
        mixed_load(number.unwrap_or(60).clamp(60, 3600) as u64).await;
    }
}

async fn mixed_load(seconds: u64) {
    let server = Server::start_with(
        &["--map-cache", MAP_CACHE],
        &[("RUST_LOG", "mazeway::server::startup=info")],
    );
    let keeping = maps::trip_on(kept_map(), 0).with_keep_map();
    let map_id = connect(&server).await.solve(keeping).await.unwrap().into_inner().map_id;
    let (kinds, began) = (kinds(&map_id), Instant::now());
    let end = began + Duration::from_secs(seconds);
    let run =
        Arc::new(Run { kinds, map_id, end, counts: Mutex::default(), latencies: Mutex::default() });
    let mut callers = tokio::task::JoinSet::new();
    for seed in 0..CONNECTIONS {
        callers.spawn(run.clone().caller(connect(&server).await, Rng::with_seed(seed)));
    }
    let mut resident = Vec::new();
    while Instant::now() < end {
        resident.extend(server.memory("VmRSS"));
        tokio::time::sleep(Duration::from_millis(100)).await;
    }
    callers.join_all().await;
    let elapsed = began.elapsed().as_secs_f64();
    until(&server, "mazeway_memory_used_bytes", 0.0).await;
    until(&server, "mazeway_open_calls", 0.0).await;

    let counts = run.counts.lock().unwrap().clone();
    let mazes: u64 = run.kinds.iter().filter_map(|kind| counts.get(kind.name)).sum();
    println!(
        "{mazes} mazes in {elapsed:.1} s, {:.0} a second, all right: {counts:?}",
        mazes as f64 / elapsed
    );
    println!("the cache dropped {} maps", server.metric("mazeway_map_cache_evictions_total"));
    let mut latencies = run.latencies.lock().unwrap().clone();
    latencies.sort();
    let [p50, p99] = [50, 99].map(|percent| latencies[latencies.len() * percent / 100]);
    println!("a tiny Solve took {p50:.1?} at p50 and {p99:.1?} at p99");
    println!("a cancelled search kept its worker for at most {:.1?}", cancel_time(&server).await);

    if let Some(peak) = server.memory("VmHWM") {
        let median = |samples: &mut [f64]| {
            *samples.select_nth_unstable_by(samples.len() / 2, f64::total_cmp).1
        };
        let third = resident.len().div_ceil(3);
        let thirds: Vec<f64> = resident.chunks_mut(third).map(median).collect();
        println!("resident MiB: {thirds:.0?} by thirds of the run, {peak:.0} at the peak");
        assert!(peak < BUDGET_MIB, "the server passed its budget");
        assert!(thirds[2] < thirds[0] + 64.0, "the server's memory is still growing");
    }
}
