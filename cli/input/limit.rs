//! The size past which the server would refuse a request, so that reading it is pointless.

use std::sync::OnceLock;
use std::sync::atomic::{AtomicU64, Ordering};

use bytesize::ByteSize;
use mazeway::client::{Client, ClientError};
use mazeway::proto::{self, Reason};
use tokio::runtime::Handle;

use super::entry::unreadable;

/// The most that is read of one file or one request, whatever the server would take.
pub const MOST_BYTES: usize = 1 << 30;
/// A request of this size is cheaper to send than to ask about.
pub const SMALL_REQUEST: usize = 1 << 20;
/// A grid of so many cells is cheaper to unpack than to ask about.
const SMALL_GRID: u64 = 1 << 20;
const USUAL_MAX_CELLS: u64 = 2048 * 2048;

pub struct SizeLimit {
    client: Client,
    runtime: Handle,
    /// `None` if the server does not tell.
    told: OnceLock<Option<usize>>,
    /// The most cells that need no asking.
    accepted_cells: AtomicU64,
}

impl SizeLimit {
    pub fn new(client: &Client) -> Self {
        Self {
            client: client.clone(),
            runtime: Handle::current(),
            told: OnceLock::new(),
            accepted_cells: SMALL_GRID.into(),
        }
    }

    #[inline]
    pub fn is_passed_by(&self, bytes: usize) -> bool {
        bytes > SMALL_REQUEST && bytes > self.bytes()
    }

    /// The first call asks the server.
    pub fn bytes(&self) -> usize {
        self.told().unwrap_or(MOST_BYTES)
    }

    fn told(&self) -> Option<usize> {
        *self.told.get_or_init(|| {
            let ask = || self.runtime.block_on(self.client.max_message_size());
            // A server that cannot be reached is reported when the maze is sent.
            tokio::task::block_in_place(ask).ok().flatten().filter(|&bytes| bytes <= MOST_BYTES)
        })
    }

    /// Refuses a grid that the server would refuse for its size, before anything is allocated for it.
    pub fn check_grid(&self, rows: u64, columns: u64) -> Result<(usize, usize), proto::Error> {
        if rows == 0 || columns == 0 {
            return Err(unreadable(format_args!(
                "the grid is {rows}×{columns}, and needs at least one cell"
            )));
        }
        let cells = rows.saturating_mul(columns);
        if cells > self.accepted_cells.load(Ordering::Relaxed) {
            self.check_cells(rows, columns)?;
            if cells.saturating_mul(size_of::<i32>() as u64) > self.bytes() as u64 {
                return Err(self.error());
            }
            self.accepted_cells.fetch_max(cells, Ordering::Relaxed);
        }
        Ok((rows as usize, columns as usize))
    }

    /// A server does not tell its `--max-cells`, but checks a maze's size before anything else. So it is
    /// sent this size with too few costs, which it refuses for one reason or the other.
    fn check_cells(&self, rows: u64, columns: u64) -> Result<(), proto::Error> {
        let mut maze = proto::Maze::default();
        [maze.rows, maze.columns] = [rows, columns].map(|side| side.try_into().unwrap_or(u32::MAX));
        maze.costs = vec![0];
        let ask = || self.runtime.block_on(self.client.solve(proto::SolveRequest::from(maze)));
        match tokio::task::block_in_place(ask) {
            Err(ClientError::Failed(error)) if error.known_reason() == Some(Reason::TooLarge) => {
                Err(error)
            }
            Ok(_) | Err(ClientError::Failed(_)) => Ok(()),
            // A server that cannot be reached is reported when the maze is sent.
            Err(_) if rows.saturating_mul(columns) <= USUAL_MAX_CELLS => Ok(()),
            Err(error) => Err(unreadable(format_args!(
                "a grid of {rows}×{columns} needs a server's consent: {error}"
            ))),
        }
    }

    /// For a request that has passed the limit.
    pub fn error(&self) -> proto::Error {
        let problem = format!("the request is past the limit of {}", ByteSize(self.bytes() as u64));
        let mut error = proto::Error::new(Reason::TooLarge, problem);
        if self.told().is_some() {
            error.limit = "--max-message-size".to_owned();
            error.message += &format!(" ({})", error.limit);
        }
        error
    }
}
