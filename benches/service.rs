//! From file or stream to answer, through the real programs, each as a ratio in the same run.
//!
//! `cargo bench --bench service [-- files|scenarios|stream|workers|memory] [FILE.scen]...`
//!
//! Without files of the Moving AI benchmarks, `scenarios` generates its maps.

#[allow(dead_code)]
#[path = "maps/moving_ai.rs"]
mod moving_ai;
#[allow(dead_code)]
#[path = "solver/peers.rs"]
mod peers;
#[allow(dead_code)]
#[path = "../tests/integration/support/server.rs"]
mod server;
mod support;
#[allow(dead_code)]
#[path = "maps/tuned.rs"]
mod tuned;

use std::io::{BufRead, BufReader, Write};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use futures_util::{StreamExt, stream};
use mazeway::client::Client;
use mazeway::generators::{Draft, Random, Rules};
use mazeway::proto::{SolveBatchResponse, SolveRequest};
use mazeway::{Cell, Solver};
use moving_ai::Scenario;
use server::Server;
use support::{Contender, name_filter, race, solvable};
use tokio::runtime::Runtime;
use tonic::transport::server::TcpIncoming;
use tonic::{Request, Response, Streaming};
use tonic_prost::ProstCodec;

const MAZEWAY: &str = env!("CARGO_BIN_EXE_mazeway");
/// The windows that Mazeway's client uses, so that the echo has the same.
const WINDOWS: (u32, u32) = (2 << 20, 256 << 20);

/// As a contest solution would read and solve it.
fn textbook_answer(path: &Path) -> String {
    let text = std::fs::read_to_string(path).unwrap();
    let mut numbers = text.split_ascii_whitespace().map(|word| word.parse::<i32>().unwrap());
    let [rows, columns, start_row, start_column, goal_row, goal_column] =
        [(); 6].map(|()| numbers.next().unwrap() as u32);
    let (start, goal) =
        (Cell::new(start_row - 1, start_column - 1), Cell::new(goal_row - 1, goal_column - 1));
    let draft = Draft {
        rules: Rules::Impact,
        rows,
        columns,
        costs: numbers.collect(),
        start,
        goal,
        groups: Vec::new(),
        guards: Vec::new(),
    };
    peers::heap::<false>(&peers::Weighted::<true>(&draft))
        .map_or("-1\n".to_owned(), |(cost, _)| format!("{cost}\n"))
}

fn files() {
    let folder = tempfile::tempdir().unwrap();
    let generate = ["-q", "generate", "impact", "--benchmark", "--count", "2000", "--out"];
    assert!(Command::new(MAZEWAY).args(generate).arg(folder.path()).status().unwrap().success());
    let (mut ours, mut theirs) = (Vec::new(), String::new());
    let solve = || {
        server::without_settings(MAZEWAY)
            .args(["-q", "solve", "--output", "judge"])
            .arg(folder.path())
            .output()
    };
    let textbook = |number| textbook_answer(&folder.path().join(format!("{number:04}.in")));
    let contenders: Vec<Contender<()>> = vec![
        Box::new(|| ours = solve().unwrap().stdout),
        Box::new(|| theirs = (1..=2000).map(textbook).collect()),
    ];
    let times = race(contenders);
    let (our_time, their_time) = (times[0], times[1]);
    assert!(ours == theirs.as_bytes(), "the answers differ");
    println!(
        "2,000 impact files: {our_time:.3} s, textbook {their_time:.3} s, {:.1}x",
        their_time / our_time
    );
}

/// Writes the map of `scenario`, and a scenario of `count` of its trips, whose path it returns.
fn write_scenario(scenario: &Scenario, count: usize, folder: &Path) -> PathBuf {
    let moving_ai::Grid { rows, columns, costs } = &scenario.grid;
    let mut map = format!("type octile\nheight {rows}\nwidth {columns}\nmap\n");
    for row in costs.chunks(*columns as usize) {
        map.extend(row.iter().map(|&cost| if cost < 0 { '@' } else { '.' }).chain(['\n']));
    }
    std::fs::write(folder.join("trips.map"), map).unwrap();
    let row = |moving_ai::Trip { start: (y, x), goal: (goal_y, goal_x), length }| {
        let length = length.unwrap_or(1.0);
        format!("0\ttrips.map\t{columns}\t{rows}\t{x}\t{y}\t{goal_x}\t{goal_y}\t{length}\n")
    };
    // Round and round, since a trip that follows itself would find all it needs in the CPU's cache.
    let trips = scenario.sample(count.min(scenario.trips.len()));
    let rows: String = trips.into_iter().cycle().take(count).map(row).collect();
    let path = folder.join("trips.map.scen");
    std::fs::write(&path, "version 1\n".to_owned() + &rows).unwrap();
    path
}

/// As a program around the tuned A* would read and solve it.
fn tuned_answers(path: &Path) -> String {
    let scenario = Scenario::read(path);
    let mut search = tuned::Octile::new(&scenario.grid);
    let answer = |trip: &moving_ai::Trip| match search.cost(trip.start, trip.goal) {
        Some(cost) => format!("{:.4}\n", cost as f64 / f64::from(tuned::STRAIGHT)),
        None => "-1\n".to_owned(),
    };
    scenario.trips.iter().map(answer).collect()
}

/// The peer takes up to a minute on one scenario, so it has one turn, amid five of ours.
fn scenarios() {
    const TRIPS: usize = 20_000;
    let files = std::env::args().filter(|argument| argument.ends_with(".scen"));
    let mut scenarios: Vec<Scenario> = files.map(|file| Scenario::read(file.as_ref())).collect();
    if scenarios.is_empty() {
        scenarios = Scenario::generated();
    }
    let mut product = 1.0;
    for scenario in &scenarios {
        let folder = tempfile::tempdir().unwrap();
        let path = write_scenario(scenario, TRIPS, folder.path());
        let mut command = server::without_settings(MAZEWAY);
        command.args(["-q", "solve", "--output", "judge"]).arg(&path);
        let mut solve = || timed(|| command.output().unwrap().stdout);
        let mut ours = vec![solve(), solve()];
        let (their_time, theirs) = timed(|| tuned_answers(&path));
        ours.extend([solve(), solve(), solve()]);
        assert!(ours.iter().all(|(_, ours)| ours == theirs.as_bytes()), "the answers differ");
        ours.sort_by(|a, b| a.0.total_cmp(&b.0));
        let (name, our_time) = (&scenario.name, ours[2].0);
        let ratio = their_time / our_time;
        println!(
            "20,000 trips on {name}: {our_time:.3} s, tuned A* {their_time:.2} s, {ratio:.1}x"
        );
        product *= ratio;
    }
    println!("  geometric mean: {:.1}x", product.powf(1.0 / scenarios.len() as f64));
}

fn timed<T>(task: impl FnOnce() -> T) -> (f64, T) {
    let began = std::time::Instant::now();
    let result = task();
    (began.elapsed().as_secs_f64(), result)
}

/// Mazes as text, with the costs that they must get.
#[derive(Default)]
struct Cases {
    /// One after another, or the caller's cache misses on reading them would count as Mazeway's time.
    texts: String,
    lengths_and_costs: Vec<(usize, Option<u64>)>,
    include_route: bool,
}

impl Cases {
    fn of(drafts: impl IntoIterator<Item = Draft>) -> Self {
        let mut cases = Self::default();
        for draft in drafts {
            let text = draft.text().unwrap();
            let cost = Solver::new().solve(&draft.maze().unwrap()).unwrap().cost();
            cases.texts.push_str(&text);
            cases.lengths_and_costs.push((text.len(), cost));
        }
        cases
    }

    fn solvable(count: usize, draft: impl Fn(&mut Random) -> Draft) -> Self {
        Self::of(solvable(count, draft).0)
    }

    fn requests(&self) -> impl Iterator<Item = SolveRequest> + Clone {
        let mut rest = &self.texts[..];
        self.lengths_and_costs.iter().map(move |&(length, _)| {
            let mut request = SolveRequest::from_text(&rest[..length]);
            (rest, request.include_route) = (&rest[length..], self.include_route);
            request
        })
    }

    /// Sends `count` of them, round and round, down one stream.
    fn solve(&self, runtime: &Runtime, server: &Server, count: usize) {
        runtime.block_on(async {
            let client =
                Client::builder().server(&server.address).streams_per_server(1).build().unwrap();
            let mut answers = client.solve_batch(stream::iter(self.requests().cycle().take(count)));
            for (_, cost) in self.lengths_and_costs.iter().cycle().take(count) {
                assert_eq!(answers.next().await.unwrap().unwrap().result.unwrap().cost, *cost);
            }
        });
    }
}

#[derive(Clone)]
struct Echo;

impl tonic::server::StreamingService<SolveRequest> for Echo {
    type Response = SolveBatchResponse;
    type ResponseStream = stream::BoxStream<'static, tonic::Result<SolveBatchResponse>>;
    type Future = std::future::Ready<tonic::Result<Response<Self::ResponseStream>>>;

    fn call(&mut self, requests: Request<Streaming<SolveRequest>>) -> Self::Future {
        let replies =
            requests.into_inner().map(|request| request.map(|_| SolveBatchResponse::default()));
        std::future::ready(Ok(Response::new(replies.boxed())))
    }
}

/// A tonic server that answers each request with an empty message, and does nothing else.
async fn serve_echo() {
    let incoming =
        TcpIncoming::bind("127.0.0.1:0".parse().unwrap()).unwrap().with_nodelay(Some(true));
    println!("{}", incoming.local_addr().unwrap());
    let service = tower::service_fn(async |request: http::Request<tonic::body::Body>| {
        Ok::<_, std::convert::Infallible>(
            tonic::server::Grpc::new(ProstCodec::default()).streaming(Echo, request).await,
        )
    });
    let builder = tonic::transport::Server::builder()
        .initial_stream_window_size(WINDOWS.0)
        .initial_connection_window_size(WINDOWS.1);
    builder.serve_with_incoming(service, incoming).await.unwrap();
}

fn echo_all(runtime: &Runtime, address: &str, request: SolveRequest, count: usize) {
    runtime.block_on(async {
        let endpoint = tonic::transport::Channel::from_shared(format!("http://{address}")).unwrap();
        let channel = endpoint
            .initial_stream_window_size(WINDOWS.0)
            .initial_connection_window_size(WINDOWS.1)
            .connect_lazy();
        let mut stub = mazeway::proto::solver_service_client::SolverServiceClient::new(channel);
        let replies =
            stub.solve_batch(stream::repeat(request).take(count)).await.unwrap().into_inner();
        assert_eq!(replies.map(Result::unwrap).count().await, count);
    });
}

fn small_stream(runtime: &Runtime) {
    const COUNT: usize = 1_000_000;
    let mut random = Random(0);
    let boards = Cases::of((0..4096).map(|_| Draft::falling((8, 8), 15, &mut random)));
    let server = Server::start(&[]);
    let mut echo = Command::new(std::env::current_exe().unwrap())
        .arg("--serve-echo")
        .stdout(Stdio::piped())
        .spawn()
        .unwrap();
    let address = BufReader::new(echo.stdout.take().unwrap()).lines().next().unwrap().unwrap();
    let times = race(vec![
        Box::new(|| boards.solve(runtime, &server, COUNT)),
        Box::new(|| echo_all(runtime, &address, boards.requests().next().unwrap(), COUNT)),
        Box::new(|| echo_all(runtime, &address, SolveRequest::default(), COUNT)),
    ]);
    let (ours, same, empty) = (times[0], times[1], times[2]);
    echo.kill().unwrap();
    echo.wait().unwrap();
    let rate = |seconds| COUNT as f64 / seconds / 1e6;
    println!("8x8 stream: {:.2} M/s", rate(ours));
    println!("  echo, sent the same requests: {:.2} M/s, {:.2}x", rate(same), same / ours);
    println!("  echo, sent empty requests: {:.2} M/s, {:.2}x", rate(empty), empty / ours);
}

fn workers(runtime: &Runtime) {
    let [one, two] = ["1", "2"].map(|workers| Server::start(&["--workers", workers]));
    let impact = Cases::solvable(4, |random| Draft::impact((1000, 1000), None, 300, 10, random));
    let lanes = Cases::solvable(4, |random| Draft::lanes((1000, 1000), random));
    for (name, mazes) in [("impact", impact), ("lanes", lanes)] {
        let times = race(vec![
            Box::new(|| mazes.solve(runtime, &one, 48)),
            Box::new(|| mazes.solve(runtime, &two, 48)),
        ]);
        let (one, two) = (times[0], times[1]);
        println!(
            "48 of {name} 1000x1000: one worker {one:.2} s, two {two:.2} s, {:.2}x",
            one / two
        );
    }
}

/// The peak memory of `mazeway solve`, in MiB, once it has answered `count` boards from a pipe.
fn client_peak(count: usize) -> Option<f64> {
    let mut command = server::without_settings(MAZEWAY);
    let mut child = command
        .args(["-q", "solve", "--output", "judge"])
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .spawn()
        .unwrap();
    let mut stdin = std::io::BufWriter::new(child.stdin.take().unwrap());
    let writer = std::thread::spawn(move || {
        (0..count)
            .for_each(|_| writeln!(stdin, r#"{{"text": "{}"}}"#, r"..#.....\n".repeat(8)).unwrap());
        stdin.into_inner().unwrap()
    });
    assert_eq!(BufReader::new(child.stdout.take().unwrap()).lines().take(count).count(), count);
    let peak = server::memory(&child, "VmHWM");
    drop(writer.join());
    child.wait().unwrap();
    peak
}

fn memory(runtime: &Runtime) {
    let (server, mut maze) = (
        Server::start(&[]),
        Cases::solvable(1, |random| Draft::impact((2048, 2048), None, 300, 10, random)),
    );
    maze.include_route = true;
    maze.solve(runtime, &server, 1);
    if let (Some(peak), Some(few), Some(many)) =
        (server.memory("VmHWM"), client_peak(1000), client_peak(1_000_000))
    {
        println!("server's peak for impact 2048x2048 with its route: {peak:.0} MiB");
        println!(
            "mazeway solve's peak: {few:.0} MiB for 1,000 boards, {many:.0} MiB for 1,000,000"
        );
    }
}

fn main() {
    let runtime = Runtime::new().unwrap();
    if std::env::args().any(|argument| argument == "--serve-echo") {
        return runtime.block_on(serve_echo());
    }
    let filter = name_filter();
    type Part = fn(&Runtime);
    let parts: [(&str, Part); 5] = [
        ("files", |_| files()),
        ("scenarios", |_| scenarios()),
        ("stream", small_stream),
        ("workers", workers),
        ("memory", memory),
    ];
    parts.iter().filter(|(name, _)| name.contains(&filter)).for_each(|(_, part)| part(&runtime));
}
