//! The size past which the server would refuse a request, so that reading it is pointless.

use std::sync::OnceLock;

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
    told_cells: OnceLock<Result<Option<usize>, ClientError>>,
}

impl SizeLimit {
    pub fn new(client: &Client) -> Self {
        Self {
            client: client.clone(),
            runtime: Handle::current(),
            told: OnceLock::new(),
            told_cells: OnceLock::new(),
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
        if cells > SMALL_GRID {
            self.check_cells(rows, columns)?;
            if cells.saturating_mul(size_of::<i32>() as u64) > self.bytes() as u64 {
                return Err(self.error());
            }
        }
        Ok((rows as usize, columns as usize))
    }

    /// The first call asks the server.
    fn check_cells(&self, rows: u64, columns: u64) -> Result<(), proto::Error> {
        let ask = || tokio::task::block_in_place(|| self.runtime.block_on(self.client.max_cells()));
        let cells = rows.saturating_mul(columns);
        match self.told_cells.get_or_init(ask) {
            Ok(Some(most)) if cells > *most as u64 => Err(too_large(
                format!("a grid of {rows}×{columns} is past the limit of {most} cells"),
                Some("--max-cells"),
            )),
            Ok(_) => Ok(()),
            // A server that cannot be reached is reported when the maze is sent.
            Err(_) if cells <= USUAL_MAX_CELLS => Ok(()),
            Err(error) => Err(unreadable(format_args!(
                "a grid of {rows}×{columns} needs a server's consent: {error}"
            ))),
        }
    }

    /// For a request that has passed the limit.
    pub fn error(&self) -> proto::Error {
        let problem = format!("the request is past the limit of {}", ByteSize(self.bytes() as u64));
        too_large(problem, self.told().map(|_| "--max-message-size"))
    }
}

/// `flag` is the server's for that limit.
fn too_large(problem: String, flag: Option<&str>) -> proto::Error {
    let mut error = proto::Error::new(Reason::TooLarge, problem);
    if let Some(flag) = flag {
        error.limit = flag.to_owned();
        error.message += &format!(" ({flag})");
    }
    error
}
