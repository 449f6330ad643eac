//! Standard output, standard error, the progress bar between them, and the exit status.

use std::io::{self, IsTerminal, Write};
use std::time::{Duration, Instant};

use console::{Term, style};
use indicatif::{ProgressBar, ProgressDrawTarget, ProgressStyle};
use mazeway::proto;

use super::bar_line::BarLine;
use super::{counted, printable};
use crate::exit::{CommandError, Exit};
use crate::input::About;

/// Work that ends sooner than this never shows a bar.
const PATIENCE: Duration = Duration::from_millis(500);
const BUFFER: usize = 32 << 10;

pub struct Screen {
    /// Whole lines, so that an interruption never leaves half of one.
    out: Vec<u8>,
    bar: Option<ProgressBar>,
    may_show_bar: bool,
    is_quiet: bool,
    began: Instant,
    exit: Exit,
}

impl Screen {
    pub fn new(is_quiet: bool) -> Self {
        let may_show_bar = !is_quiet && !ProgressDrawTarget::stderr().is_hidden();
        Self {
            out: Vec::new(),
            bar: None,
            may_show_bar,
            is_quiet,
            began: Instant::now(),
            exit: Exit::Success,
        }
    }

    pub fn out(&mut self) -> &mut Vec<u8> {
        &mut self.out
    }

    pub fn flush(&mut self) -> Result<(), CommandError> {
        if self.out.is_empty() {
            return Ok(());
        }
        let write = || io::stdout().write_all(&self.out).and_then(|()| io::stdout().flush());
        let result = match self.bar.as_ref().filter(|_| io::stdout().is_terminal()) {
            Some(bar) => bar.suspend(write),
            None => write(),
        };
        self.out.clear();
        Ok(result?)
    }

    pub fn flush_if_full(&mut self) -> Result<(), CommandError> {
        if self.out.len() < BUFFER { Ok(()) } else { self.flush() }
    }

    pub fn exit(&self) -> Exit {
        self.exit
    }

    pub fn raise(&mut self, exit: Exit) {
        self.exit = self.exit.max(exit);
    }

    pub fn error(&mut self, message: &str) {
        self.raise(Exit::Error);
        self.say(&format!("{} {}", style("error:").for_stderr().red().bold(), printable(message)));
    }

    /// The error of the maze called `name`.
    pub fn maze_error(&mut self, name: &str, error: &proto::Error) {
        self.error(&format!("{name}: {error}"));
        // The service names a limit by a flag that this command does not have.
        if let Some(limit) = error.limit.strip_prefix("--max-") {
            let variable = limit.to_uppercase().replace('-', "_");
            self.detail(&format!(
                "That is the server's flag. Without --server, set MAZEWAY_MAX_{variable}."
            ));
        }
    }

    /// For a map whose walls, moves and unit the command has chosen.
    pub fn say_how_read(&mut self, about: &About) -> Result<(), CommandError> {
        self.flush()?;
        if let Some(reading) = about.reading().filter(|_| !self.is_quiet) {
            self.say(&format!("read as {reading}"));
        }
        Ok(())
    }

    /// Something worth knowing that changes no result.
    pub fn note(&self, message: &str) {
        if !self.is_quiet {
            self.say(&format!("{} {}", style("note:").for_stderr().cyan(), printable(message)));
        }
    }

    /// A further line of the last error.
    pub fn detail(&self, message: &str) {
        self.say(&format!("  {}", printable(message)));
    }

    pub fn summary(&mut self, message: &str) -> Result<(), CommandError> {
        self.flush()?;
        self.hide_progress();
        if !self.is_quiet {
            self.say(&format!(
                "{} ({:.2} s)",
                printable(message),
                self.began.elapsed().as_secs_f64()
            ));
        }
        Ok(())
    }

    fn say(&self, line: &str) {
        // With standard error closed, there is nobody to tell.
        let write = || drop(io::stderr().write_all(format!("{line}\n").as_bytes()));
        self.bar.as_ref().map_or_else(write, |bar| bar.suspend(write));
    }

    /// When to call [`Self::progress`] even if nothing has happened, so that the bar appears.
    pub fn bar_due(&self) -> Option<Instant> {
        (self.may_show_bar && self.bar.is_none()).then(|| self.began + PATIENCE)
    }

    /// Shows `mazes` as finished, and `done` out of what `measure` finds on a thread of its own.
    pub fn progress<M: FnOnce() -> Option<u64> + Send + 'static>(
        &mut self,
        mazes: u64,
        done: u64,
        measure: impl FnOnce() -> M,
    ) {
        if self.bar_due().is_some_and(|due| due <= Instant::now()) {
            let bar = spinner();
            let (measure, measured) = (measure(), bar.clone());
            std::thread::spawn(move || {
                if let Some(total) = measure() {
                    measured.set_length(total);
                    measured.set_style(styled("{bar:30} {percent}%  {msg}, {eta} left"));
                }
            });
            self.bar = Some(bar);
        }
        if let Some(bar) = &self.bar {
            bar.set_position(done);
            bar.set_message(counted(mazes, "maze"));
        }
    }

    /// Shows what one long call is `doing`, and for how long. Call it when the bar is due.
    pub fn spin(&mut self, doing: &str) {
        self.bar.get_or_insert_with(spinner).set_message(doing.to_owned());
    }

    /// For good.
    pub fn hide_progress(&mut self) {
        self.may_show_bar = false;
        self.bar.take().inspect(ProgressBar::finish_and_clear);
    }
}

fn styled(template: &str) -> ProgressStyle {
    ProgressStyle::with_template(template).unwrap_or_else(|_| ProgressStyle::default_bar())
}

fn spinner() -> ProgressBar {
    let target =
        ProgressDrawTarget::term_like_with_hz(Box::new(BarLine(Term::buffered_stderr())), 20);
    let bar = ProgressBar::with_draw_target(None, target)
        .with_style(styled("{spinner} {msg}, {elapsed}"));
    bar.enable_steady_tick(Duration::from_millis(100));
    bar
}
