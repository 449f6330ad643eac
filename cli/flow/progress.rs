//! Waiting with good manners: what is ready is printed, progress is shown, and Ctrl-C is heard.

use std::path::PathBuf;
use std::sync::Arc;

use futures_util::FutureExt;
use futures_util::future::OptionFuture;
use mazeway::client::ClientError;
use tokio_util::sync::CancellationToken;

use crate::exit::{CommandError, Exit};
use crate::input::{self, Origin};
use crate::output::{Screen, counted};

pub struct Progress {
    paths: Arc<[PathBuf]>,
    interrupt: CancellationToken,
    pub mazes: u64,
    /// What those mazes took up in their files.
    bytes: u64,
}

impl Progress {
    pub fn new(paths: Arc<[PathBuf]>) -> Self {
        Self { paths, interrupt: catch_interrupt(), mazes: 0, bytes: 0 }
    }

    /// Counts one more maze as finished.
    pub fn count(&mut self, bytes: usize) {
        self.mazes += 1;
        self.bytes += bytes as u64;
    }

    /// Before any real wait, prints what is ready and shows the progress.
    pub async fn wait<T>(
        &self,
        screen: &mut Screen,
        future: impl Future<Output = T>,
    ) -> Result<T, CommandError> {
        let mut future = std::pin::pin!(future);
        if !self.interrupt.is_cancelled()
            && let Some(value) = future.as_mut().now_or_never()
        {
            return Ok(value);
        }
        screen.flush()?;
        loop {
            screen.progress(self.mazes, self.bytes, || {
                let paths = self.paths.clone();
                move || input::total_bytes(&paths)
            });
            let due = screen.bar_due().map(tokio::time::Instant::from_std);
            let alarm = OptionFuture::from(due.map(tokio::time::sleep_until));
            tokio::select! {
                biased;
                () = self.interrupt.cancelled() => {
                    screen.summary(&format!("interrupted after {}", counted(self.mazes, "maze")))?;
                    return Err(CommandError::Interrupted);
                }
                value = &mut future => return Ok(value),
                Some(()) = alarm => {}
            }
        }
    }
}

/// The first Ctrl-C ends the command in good order. A second does not wait for that.
pub fn catch_interrupt() -> CancellationToken {
    let interrupt = CancellationToken::new();
    let trigger = interrupt.clone();
    tokio::spawn(async move {
        while tokio::signal::ctrl_c().await.is_ok() {
            if trigger.is_cancelled() {
                let stderr = console::Term::stderr();
                // The progress bar may be on this line.
                let _ = stderr.is_term().then(|| stderr.clear_line());
                std::process::exit(Exit::Interrupted as i32);
            }
            trigger.cancel();
        }
    });
    interrupt
}

/// Waits for a command's one long call, showing what it is `doing`, and hears Ctrl-C.
pub async fn wait_for_call<T>(
    call: impl Future<Output = Result<T, ClientError>>,
    doing: &str,
    origin: &Origin,
    screen: &mut Screen,
) -> Result<T, CommandError> {
    let (interrupt, mut call) = (catch_interrupt(), std::pin::pin!(call));
    loop {
        let due = screen.bar_due().map(tokio::time::Instant::from_std);
        tokio::select! {
            () = interrupt.cancelled() => return Err(CommandError::Interrupted),
            result = &mut call => return result.map_err(|error| CommandError::from_call(origin, error)),
            Some(()) = OptionFuture::from(due.map(tokio::time::sleep_until)) => screen.spin(doing),
        }
    }
}
