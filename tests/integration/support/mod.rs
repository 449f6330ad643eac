//! What the tests share.

pub mod grids;
pub mod maps;
pub mod mazes;
mod server;
mod switchboard;

use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use futures_util::{StreamExt, stream};
use mazeway::proto::solver_service_client::SolverServiceClient;
use mazeway::proto::{self, Reason, SolveBatchResponse, SolveRequest, solve_batch_response};
pub use server::{Server, memory, signal, without_settings};
pub use switchboard::Switchboard;
use tokio::sync::mpsc;
use tonic::transport::Channel;
use tonic::{Status, Streaming};

/// Only a hang takes this long. No test passes or fails by being fast.
pub const PATIENCE: Duration = Duration::from_secs(60);

pub type Stub = SolverServiceClient<Channel>;

pub fn project(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

pub fn text(path: &Path) -> &str {
    path.to_str().unwrap()
}

pub fn write(folder: &Path, name: &str, content: impl AsRef<[u8]>) -> PathBuf {
    let path = folder.join(name);
    std::fs::create_dir_all(path.parent().unwrap()).unwrap();
    std::fs::write(&path, content).unwrap();
    path
}

/// A program that is killed when this is dropped.
pub struct Process(pub std::process::Child);

impl Process {
    pub fn start(command: &mut Command) -> Self {
        Self(command.spawn().unwrap_or_else(|error| panic!("cannot run {command:?}: {error}")))
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}

#[derive(Debug)]
pub struct Ran {
    pub status: i32,
    pub stdout: String,
    pub stderr: String,
}

/// The `mazeway` program, in the project's folder, with every stream a pipe.
pub fn command(args: &[&str]) -> Command {
    let mut command = without_settings(env!("CARGO_BIN_EXE_mazeway"));
    command.args(args).current_dir(project(""));
    command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    command
}

pub fn run(command: &mut Command, input: impl AsRef<[u8]>) -> Ran {
    let piped = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    let mut child = piped.spawn().unwrap_or_else(|error| panic!("cannot run {command:?}: {error}"));
    let (mut stdin, input) = (child.stdin.take().unwrap(), input.as_ref().to_vec());
    std::thread::spawn(move || stdin.write_all(&input));
    let output = child.wait_with_output().unwrap();
    let [stdout, stderr] =
        [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
    Ran { status: output.status.code().unwrap(), stdout, stderr }
}

pub fn mazeway(args: &[&str]) -> Ran {
    run(&mut command(args), "")
}

#[track_caller]
pub fn assert_says(text: &str, parts: &[&str]) {
    for part in parts {
        assert!(text.contains(part), "{part:?} is not in:\n{text}");
    }
}

pub async fn eventually(what: &str, mut holds: impl FnMut() -> bool) {
    let began = Instant::now();
    while !holds() {
        assert!(began.elapsed() < PATIENCE, "it never happened that {what}");
        tokio::time::sleep(Duration::from_millis(5)).await;
    }
}

impl Server {
    pub async fn channel(&self) -> Channel {
        let endpoint = Channel::from_shared(format!("http://{}", self.address)).unwrap();
        endpoint
            .initial_stream_window_size(64 << 10)
            .initial_connection_window_size(256 << 20)
            .connect()
            .await
            .unwrap()
    }

    /// The generated client, on a connection of its own. It never tries anything twice.
    pub async fn stub(&self) -> Stub {
        Stub::new(self.channel().await).max_decoding_message_size(usize::MAX)
    }

    pub async fn until(&self, metric: &str, value: f64) {
        eventually(&format!("{metric} is {value}"), || self.metric_if_any(metric) == Some(value))
            .await;
    }

    /// Waits until `count` searches have outgrown all lanes but the last.
    pub async fn until_searching(&self, count: u8) {
        self.until(r#"mazeway_busy_workers{lane="long"}"#, count.into()).await;
    }
}

/// A batch that stays open for as long as the sender lives.
pub async fn open_batch(
    stub: &mut Stub,
) -> (mpsc::UnboundedSender<SolveRequest>, Streaming<SolveBatchResponse>) {
    let (sender, mut receiver) = mpsc::unbounded_channel();
    let requests = stream::poll_fn(move |context| receiver.poll_recv(context));
    (sender, stub.solve_batch(requests).await.unwrap().into_inner())
}

/// A reply's cost, or the reason for its error.
pub type Fate = Result<Option<u64>, Reason>;

pub fn fate(reply: &SolveBatchResponse) -> Fate {
    match reply.result.as_ref().unwrap() {
        solve_batch_response::Result::Error(error) => Err(error.known_reason().unwrap()),
        solve_batch_response::Result::Response(response) => Ok(response.cost),
        other => panic!("{other:?}"),
    }
}

/// The rest of a batch's replies, and its status unless that is OK.
pub async fn drain(mut replies: Streaming<SolveBatchResponse>) -> (Vec<Fate>, Option<Status>) {
    let mut fates = Vec::new();
    loop {
        match tokio::time::timeout(PATIENCE, replies.next()).await.unwrap() {
            Some(Ok(reply)) => fates.push(fate(&reply)),
            end => return (fates, end.and_then(Result::err)),
        }
    }
}

pub async fn batch(stub: &mut Stub, requests: Vec<SolveRequest>) -> (Vec<Fate>, Option<Status>) {
    drain(stub.solve_batch(stream::iter(requests)).await.unwrap().into_inner()).await
}

pub async fn cost(stub: &mut Stub, request: SolveRequest) -> Option<u64> {
    stub.solve(request).await.unwrap().into_inner().cost
}

#[track_caller]
pub fn assert_fails(status: &Status, code: tonic::Code, reason: Reason, parts: &[&str]) {
    let found = proto::Error::from_status(status).and_then(|error| error.known_reason());
    assert_eq!((status.code(), found), (code, Some(reason)), "{status:?}");
    assert_says(status.message(), parts);
    let flag = status.message().strip_suffix(')').and_then(|rest| Some(rest.rsplit_once("--")?.1));
    let limit = proto::Error::from_status(status).unwrap().limit;
    assert_eq!(limit.strip_prefix("--"), flag, "the typed limit is not the message's");
}
