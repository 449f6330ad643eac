//! A map that is sent once for many trips, and what is known of each server's copy.
//!
//! The map goes to a server with the first trip, whose answer brings its id. Later trips name the
//! id. While that first trip is on its way the others wait, or each would carry the map too.
//! A changed map goes as the id of an earlier one that the server holds, and the tiles since then.

use std::fmt;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::task::Waker;
use std::time::Duration;

use bytes::Bytes;
use prost::Message;
use tokio::time::Instant;

use super::changes::{self, Ancestor, Changes};
use crate::proto::solve_request::Input;
use crate::proto::{self, Error, Reason, SolveRequest};

/// How long trips wait for one that carries the map. It may be a long search, or never be polled.
/// Then another carries the map too, and the rest wait twice as long.
const FIRST_PATIENCE: Duration = Duration::from_secs(5);
/// How long a server's refusal of the map stands for all its trips, which would each carry it.
const REFUSAL_STANDS: Duration = Duration::from_secs(1);
/// The limits that only a map can pass, whatever its trip.
const MAP_LIMITS: [&str; 2] = ["--max-cells", "--max-tiles"];
/// `keep_map: false`, which an encoder would leave out. It overrules an earlier `true`.
const KEEP_NO_MAP: [u8; 2] = [7 << 3, 0];

/// A map for many trips. It is encoded once, and clones share it.
///
/// The client sends it once to each replica, and again whenever a replica has lost it.
///
/// ```no_run
/// use futures_util::{StreamExt, stream};
/// use mazeway::client::{Client, KeptMap};
/// use mazeway::{Cell, proto};
///
/// # async fn run(client: Client) -> Result<(), mazeway::client::ClientError> {
/// let mut map = proto::Maze::default();
/// map.drawing = vec!["S.#.".into(), "....".into()];
/// let map = KeptMap::new(map);
///
/// let trips = (0..4).map(|column| {
///     let mut trip = proto::Maze::default();
///     trip.goals = vec![Cell::new(1, column).into()];
///     map.trip(trip.into())
/// });
/// let mut answers = client.solve_trips(stream::iter(trips));
/// while let Some(answer) = answers.next().await {
///     println!("{:?}", answer?.result.map(|response| response.cost));
/// }
/// # Ok(())
/// # }
/// ```
#[derive(Clone)]
pub struct KeptMap(Arc<Shared>);

/// A request for [`Client::solve_trips`](super::Client::solve_trips): one on a [`KeptMap`], or any
/// other by way of `From`.
#[derive(Debug, Clone)]
pub struct Trip {
    pub(super) request: SolveRequest,
    pub(super) map: Option<KeptMap>,
}

struct Shared {
    /// The map and `keep_map`, as the head of a request.
    head: Bytes,
    changes: Changes,
    copies: Arc<Copies>,
}

#[derive(Default)]
pub(super) struct Copies(Mutex<Vec<ServerCopy>>);

impl Copies {
    fn lock(&self) -> MutexGuard<'_, Vec<ServerCopy>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

struct ServerCopy {
    server: Arc<str>,
    state: CopyState,
    /// Counts changes of state, so that news of an earlier one can be told apart.
    generation: u64,
    /// The last that the server gave. It outlasts a miss.
    id: String,
    waiting: Vec<Waker>,
    /// Whether the server turned out to lack the earlier map from which this one was to be made.
    has_lost_ancestor: bool,
}

enum CopyState {
    Missing,
    OnItsWay {
        due: Instant,
        patience: Duration,
    },
    /// With the id as the head of a request.
    Held(Bytes),
    DoesNotFit,
    Refused {
        error: Error,
        until: Instant,
    },
}

/// Why a request is not to be sent now.
pub(super) enum Withheld {
    /// Its map is on its way. Ask again when woken, or else at this time.
    Until(Instant),
    /// The server has just refused its map.
    Refused(Error),
}

/// How a request stands for its map. Its answer is reported through this.
pub(super) struct Delivery {
    map: KeptMap,
    /// The index of the server's copy, and its generation when the request was sent.
    copy: usize,
    generation: u64,
    /// Whether it has the server keep the map, and whether it names this one or an earlier one.
    carries_map: bool,
    names_map: bool,
    is_errand: bool,
}

impl From<SolveRequest> for Trip {
    fn from(request: SolveRequest) -> Self {
        Self { request, map: None }
    }
}

impl Trip {
    /// Fails for a trip on a kept map whose request has a map of its own.
    #[inline]
    pub(super) fn check(&self) -> Result<(), Error> {
        let field = match (&self.map, &self.request.input) {
            (Some(_), Some(Input::Text(_))) => Some("text"),
            (Some(_), Some(Input::Maze(maze))) if !maze.map_id.is_empty() => Some("map_id"),
            (Some(_), Some(Input::Maze(maze))) => {
                changes::check(&maze.tiles)?;
                maze.first_map_field()
            }
            _ => None,
        };
        let refuse = |field| format!("{field}: may not be set in a trip on a kept map");
        field.map_or(Ok(()), |field| Err(Error::new(Reason::BadMaze, refuse(field))))
    }
}

impl fmt::Debug for KeptMap {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("KeptMap").field("bytes", &self.bytes()).finish_non_exhaustive()
    }
}

/// Protobuf merges messages that follow each other, and all requests give `maze` and `keep_map`
/// the same numbers. So these bytes, and then a trip's, are a whole request to any RPC.
fn encode_head(map: proto::Maze, keep_map: bool) -> Bytes {
    SolveRequest { keep_map, ..map.into() }.encode_to_vec().into()
}

impl KeptMap {
    /// The map of `maze`. The fields of its trip are dropped.
    pub fn new(mut maze: proto::Maze) -> Self {
        let head = encode_head(maze.take_map(), true);
        Self(Arc::new(Shared { head, changes: Changes::default(), copies: Arc::default() }))
    }

    /// This map with `tiles` added after its own. This one stays as it is.
    ///
    /// A server that holds this map, or one shortly before it, is sent only the tiles. Any other is
    /// sent the map with the tiles of all its changes, which must then fit its `--max-tiles`.
    ///
    /// # Errors
    ///
    /// A tile that names a symbol. Any other fault fails the trips on the changed map.
    pub fn changed(&self, tiles: impl IntoIterator<Item = proto::Tile>) -> Result<Self, Error> {
        let tiles: Vec<_> = tiles.into_iter().collect();
        changes::check(&tiles)?;
        Ok(self.with_tiles(tiles))
    }

    /// `request` on this map. Its `maze` holds only the fields of a trip, and any `tiles` that change
    /// the map for that trip.
    pub fn trip(&self, request: SolveRequest) -> Trip {
        Trip { request, map: Some(self.clone()) }
    }

    pub(super) fn with_tiles(&self, tiles: Vec<proto::Tile>) -> Self {
        let tiles = encode_head(proto::Maze { tiles, ..Default::default() }, true);
        let changes = self.0.changes.and(&tiles, self.0.copies.clone());
        Self(Arc::new(Shared { head: self.0.head.clone(), changes, copies: Arc::default() }))
    }

    /// What it takes to send it whole.
    pub(super) fn bytes(&self) -> usize {
        self.0.head.len() + self.0.changes.tiles.len()
    }

    pub(super) fn is_same(&self, other: &Self) -> bool {
        self.0.changes.tiles == other.0.changes.tiles && self.0.head == other.0.head
    }

    /// The same for clones, and different for any other map that is alive.
    pub(super) fn identity(&self) -> usize {
        Arc::as_ptr(&self.0).addr()
    }

    /// Whether some server has given it this id.
    pub(super) fn has_id(&self, id: &str) -> bool {
        self.copies().iter().any(|copy| copy.id == id)
    }

    /// The head for a request to `server`: the map's id where it can be, or else the map.
    ///
    /// A request that `has_tiles` cannot bring the map, since the server would keep them with it. So
    /// an errand goes first, and the request has no delivery where it must carry the map itself.
    pub(super) fn deliver(
        &self,
        server: &Arc<str>,
        must_carry_map: bool,
        has_tiles: bool,
        waker: &Waker,
    ) -> Result<(Bytes, Option<Delivery>), Withheld> {
        let mut copies = self.copies();
        let index = copies.iter().position(|copy| copy.server == *server).unwrap_or_else(|| {
            copies.push(ServerCopy::missing(server.clone()));
            copies.len() - 1
        });
        let copy = &mut copies[index];
        let (mut named, mut carries_map) = (None, true);
        if !must_carry_map {
            named = copy.id_head(waker)?;
            carries_map = named.is_none();
            if carries_map && !copy.has_lost_ancestor {
                named = self.head_by_ancestor(server, waker)?;
            }
            if carries_map {
                copy.expect_map();
            }
        }
        let is_hopeless = must_carry_map || matches!(copy.state, CopyState::DoesNotFit);
        if has_tiles && is_hopeless {
            return Ok(([&self.whole_head(), &KEEP_NO_MAP[..]].concat().into(), None));
        }
        let (generation, names_map, is_errand) =
            (copy.generation, named.is_some(), has_tiles && carries_map);
        let delivery = Delivery {
            map: self.clone(),
            copy: index,
            generation,
            carries_map,
            names_map,
            is_errand,
        };
        Ok((named.unwrap_or_else(|| self.whole_head()), Some(delivery)))
    }

    fn whole_head(&self) -> Bytes {
        let Shared { head, changes, .. } = &*self.0;
        if changes.tiles.is_empty() {
            head.clone()
        } else {
            [&head[..], &changes.tiles].concat().into()
        }
    }

    /// By the nearest earlier map that `server` holds. If it holds none, it waits for one on its way.
    fn head_by_ancestor(
        &self,
        server: &Arc<str>,
        waker: &Waker,
    ) -> Result<Option<Bytes>, Withheld> {
        let (Changes { tiles, ancestors }, mut wait) = (&self.0.changes, Ok(None));
        for Ancestor { copies, length } in ancestors {
            let mut copies = copies.lock();
            match copies
                .iter_mut()
                .find(|copy| copy.server == *server)
                .map(|copy| copy.id_head(waker))
            {
                Some(Ok(Some(id))) => return Ok(Some([&id, &tiles[*length..]].concat().into())),
                Some(Err(until @ Withheld::Until(_))) => wait = Err(until),
                _ => {}
            }
        }
        wait
    }

    fn copies(&self) -> MutexGuard<'_, Vec<ServerCopy>> {
        self.0.copies.lock()
    }
}

impl ServerCopy {
    fn missing(server: Arc<str>) -> Self {
        let state = CopyState::Missing;
        Self {
            server,
            state,
            generation: 0,
            id: String::new(),
            waiting: Vec::new(),
            has_lost_ancestor: false,
        }
    }

    /// `None` if the next request is to carry the map.
    fn id_head(&mut self, waker: &Waker) -> Result<Option<Bytes>, Withheld> {
        match self.state {
            CopyState::Held(ref head) => Ok(Some(head.clone())),
            CopyState::OnItsWay { due, .. } if Instant::now() < due => {
                if !self.waiting.iter().any(|waiting| waiting.will_wake(waker)) {
                    self.waiting.push(waker.clone());
                }
                Err(Withheld::Until(due))
            }
            CopyState::Refused { ref error, until } if Instant::now() < until => {
                Err(Withheld::Refused(error.clone()))
            }
            _ => Ok(None),
        }
    }

    /// Makes other requests wait for the one that now carries the map.
    fn expect_map(&mut self) {
        let patience = match self.state {
            CopyState::DoesNotFit => return,
            CopyState::OnItsWay { patience, .. } => 2 * patience,
            _ => FIRST_PATIENCE,
        };
        self.change(CopyState::OnItsWay { due: Instant::now() + patience, patience });
    }

    fn change(&mut self, state: CopyState) {
        self.state = state;
        self.generation += 1;
        self.waiting.drain(..).for_each(Waker::wake);
    }
}

impl Delivery {
    pub fn carries_map(&self) -> bool {
        self.carries_map
    }

    /// Whether the map went with an empty trip, so that the request itself is still to be sent.
    pub fn is_errand(&self) -> bool {
        self.is_errand
    }

    /// Reports an answer, and the id that came with it.
    pub fn answered(self, id: &str) {
        if !self.carries_map {
            return;
        }
        let copy = &mut self.map.copies()[self.copy];
        if id.is_empty() {
            return copy.change(CopyState::DoesNotFit);
        }
        let named = proto::Maze { map_id: id.to_owned(), ..Default::default() };
        copy.id = id.to_owned();
        copy.change(CopyState::Held(encode_head(named, false)));
    }

    /// Reports an error. Returns whether the server had lost the map, so that sending again helps.
    pub fn failed(self, error: &Error) -> bool {
        let is_miss = self.names_map && error.known_reason() == Some(Reason::UnknownMap);
        let copy = &mut self.map.copies()[self.copy];
        copy.has_lost_ancestor |= is_miss && self.carries_map;
        if is_miss && copy.generation == self.generation {
            copy.change(CopyState::Missing);
        } else if self.carries_map && MAP_LIMITS.contains(&error.limit.as_str()) {
            let until = Instant::now() + REFUSAL_STANDS;
            copy.change(CopyState::Refused { error: error.clone(), until });
        }
        is_miss
    }
}

/// A request that was to bring the map and did not leaves that to the next.
impl Drop for Delivery {
    fn drop(&mut self) {
        if self.carries_map {
            let copy = &mut self.map.copies()[self.copy];
            let is_awaited = matches!(copy.state, CopyState::OnItsWay { .. });
            if is_awaited && copy.generation == self.generation {
                copy.change(CopyState::Missing);
            }
        }
    }
}
