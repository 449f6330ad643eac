//! The thread that reads mazes, a bounded way ahead of the answers.

use std::ops::ControlFlow;
use std::path::PathBuf;
use std::sync::Arc;
use std::thread::JoinHandle;

use futures_util::StreamExt;
use futures_util::stream::{self, BoxStream};
use mazeway::client::Trip;
use mazeway::proto::solve_request::Input;
use mazeway::proto::{self, SolveRequest};
use mazeway::{Puzzle, TextFormat};
use tokio::runtime::Handle;
use tokio::sync::{OwnedSemaphorePermit, Semaphore, mpsc};

use super::{Case, RequestOptions};
use crate::advice::is_cheap_to_straighten;
use crate::input::{Entry, Format, Loader, ScenarioTrip};

/// More than a batch has in flight, so that this queue never holds the reader back first.
const GROUPS_AHEAD: usize = 8192;
/// Bytes that may be read before the batch has room for them.
const BYTES_AHEAD: usize = 1 << 20;
/// What even the smallest request counts for.
const BYTES_PER_REQUEST: usize = 256;
/// The most mazes that cross to the other thread at once. One at a time would cost more than a short trip.
const GROUP: usize = 256;

/// A case that has been read, and not yet given to the command.
pub struct Pending {
    pub case: Case,
    /// Why it was not sent, if it was not.
    pub error: Option<proto::Error>,
}

pub struct ReadAhead {
    /// Every case, in order.
    pub pending: BoxStream<'static, Pending>,
    /// The requests of those that have no error, in the same order.
    pub requests: BoxStream<'static, Trip>,
    /// It ends with the count of the files that it skipped.
    pub reader: JoinHandle<u64>,
}

impl ReadAhead {
    pub fn start(loader: Loader, paths: Arc<[PathBuf]>, options: RequestOptions) -> Self {
        let (pending_sender, mut pending) = mpsc::channel(GROUPS_AHEAD);
        let (request_sender, mut requests) = mpsc::unbounded_channel();
        let mut queues = Queues {
            options,
            pending: pending_sender,
            requests: request_sender,
            room: Arc::new(Semaphore::new(BYTES_AHEAD)),
            runtime: Handle::current(),
            group: Group::default(),
            is_first: true,
        };
        let reader = std::thread::spawn(move || {
            let mut take = |entry| match queues.push(entry) {
                Some(()) => ControlFlow::Continue(()),
                None => ControlFlow::Break(()),
            };
            loader.read_all(&paths, &mut take).continue_value().unwrap_or(0)
        });
        let pending =
            stream::poll_fn(move |context| pending.poll_recv(context)).flat_map(stream::iter);
        // A group gives its room back as the batch begins to take it.
        let requests = stream::poll_fn(move |context| requests.poll_recv(context))
            .flat_map(|(requests, _room)| stream::iter(requests));
        Self { pending: pending.boxed(), requests: requests.boxed(), reader }
    }
}

/// Mazes that were read with no wait between them.
#[derive(Default)]
struct Group {
    pending: Vec<Pending>,
    requests: Vec<Trip>,
    bytes: usize,
}

/// The reading thread's ends of the two queues.
struct Queues {
    options: RequestOptions,
    pending: mpsc::Sender<Vec<Pending>>,
    requests: mpsc::UnboundedSender<(Vec<Trip>, OwnedSemaphorePermit)>,
    /// A permit for each byte that `requests` may hold.
    room: Arc<Semaphore>,
    runtime: Handle,
    group: Group,
    is_first: bool,
}

impl Queues {
    /// `None` once the command wants no more.
    fn push(&mut self, entry: Entry) -> Option<()> {
        let has_more = entry.has_more;
        self.add_to_group(entry);
        if has_more && self.group.pending.len() < GROUP { Some(()) } else { self.send_group() }
    }

    fn add_to_group(&mut self, entry: Entry) {
        let Entry { origin, request, format, trip, fleet: _, source, bytes, has_more } = entry;
        let mut case =
            Case { origin, id: String::new(), format, trip, request: None, source: None, bytes };
        let is_first = std::mem::take(&mut self.is_first);
        if self.group.pending.is_empty() {
            let size = if has_more { GROUP } else { 1 };
            self.group.pending.reserve_exact(size);
            self.group.requests.reserve_exact(size);
        }
        let mut request = match request {
            Ok(request) => self.options.apply(request),
            Err(error) => return self.group.pending.push(Pending { case, error: Some(error) }),
        };
        case.id.clone_from(&request.id);
        let RequestOptions { is_route_for_people, mut keeps_request, .. } = self.options;
        if keeps_request || is_route_for_people || (is_first && bytes <= BYTES_AHEAD) {
            case.format = case.format.or_else(|| format_of_text(&request));
        }
        if is_route_for_people {
            request.fewest_turns |= match &request.input {
                Some(Input::Maze(maze)) => {
                    keeps_request |= maze.walker.is_some();
                    case.trip
                        .iter()
                        .map(ScenarioTrip::map)
                        .chain([maze])
                        .all(is_cheap_to_straighten)
                }
                _ => matches!(case.format, Some(Format::Text(TextFormat::Drawn))),
            };
        }
        if keeps_request {
            (case.request, case.source) = (Some(Box::new(request.clone())), source);
        }
        self.group.requests.push(match &case.trip {
            Some(trip) => trip.map.kept.trip(request),
            None => request.into(),
        });
        self.group.pending.push(Pending { case, error: None });
        self.group.bytes += bytes + BYTES_PER_REQUEST;
    }

    /// Waits for room.
    fn send_group(&mut self) -> Option<()> {
        let Group { pending, requests, bytes } = std::mem::take(&mut self.group);
        self.pending.blocking_send(pending).ok()?;
        if requests.is_empty() {
            return Some(());
        }
        let room = self.room.clone().acquire_many_owned(bytes.min(BYTES_AHEAD) as u32);
        self.requests.send((requests, self.runtime.block_on(room).ok()?)).ok()
    }
}

/// What the server will take the request's text for.
fn format_of_text(request: &SolveRequest) -> Option<Format> {
    let Some(Input::Text(text)) = &request.input else { return None };
    Some(Format::Text(text.parse::<Puzzle>().ok()?.format()))
}
