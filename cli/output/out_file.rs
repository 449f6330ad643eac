//! Where `-o` sends a command's result.

use std::fs::{self, File};
use std::io::{self, BufWriter, IsTerminal, Write};
use std::path::{Path, PathBuf};

use super::Screen;
use crate::exit::CommandError;
use crate::input;

/// A file, or standard output. Make it before any input is opened, so that it can be none of them.
pub struct OutFile(Option<PathBuf>);

impl OutFile {
    /// `formats` gives the format of each extension that the command writes, and `asked` is its
    /// `--output`. Also returns the format that either of them names.
    pub fn new<F: Copy + PartialEq>(
        path: Option<PathBuf>,
        formats: &[(&str, F)],
        asked: Option<F>,
    ) -> Result<(Self, Option<F>), CommandError> {
        let Some(path) = path.filter(|path| path.as_os_str() != "-") else {
            return Ok((Self(None), asked));
        };
        let refuse = |problem| CommandError::about(format_args!("-o {}", path.display()), problem);
        let extension = path.extension().unwrap_or_default();
        let Some(&(name, format)) =
            formats.iter().find(|(name, _)| extension.eq_ignore_ascii_case(name))
        else {
            let names: Vec<_> = formats.iter().map(|(name, _)| format!(".{name}")).collect();
            let names = names.join(" or ");
            return Err(refuse(format!("the extension picks the format, and must be {names}")));
        };
        if asked.is_some_and(|asked| asked != format) {
            return Err(refuse(format!(
                "--output names another format than .{name}; leave it out"
            )));
        }
        // The folder comes first, because `new/../maze.json` names no file until `new` exists.
        fs::create_dir_all(folder(&path))
            .and_then(|()| input::exclude(&path))
            .map_err(|error| refuse(error.to_string()))?;
        Ok((Self(Some(path)), Some(format)))
    }

    pub fn is_terminal(&self) -> bool {
        self.0.is_none() && io::stdout().is_terminal()
    }

    pub fn write(self, screen: &mut Screen, content: &[u8]) -> Result<(), CommandError> {
        self.write_with(screen, |out| out.write_all(content))
    }

    /// For content that need not be in memory all at once.
    pub fn write_with(
        self,
        screen: &mut Screen,
        fill: impl FnOnce(&mut BufWriter<&mut dyn Write>) -> io::Result<()>,
    ) -> Result<(), CommandError> {
        let fill = |out: &mut dyn Write| {
            let mut out = BufWriter::with_capacity(1 << 18, out);
            fill(&mut out).and_then(|()| out.flush())
        };
        let Some(path) = self.0 else {
            screen.hide_progress();
            screen.flush()?;
            return Ok(fill(&mut io::stdout().lock())?);
        };
        replace(&path, fill).map_err(|error| CommandError::about(path.display(), error))?;
        screen.summary(&format!("wrote {}", path.display()))
    }
}

fn folder(path: &Path) -> &Path {
    path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

/// Writes a new file beside the old one and renames it, so that a failure leaves the old one whole.
fn replace(path: &Path, fill: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> io::Result<()> {
    let path = path.canonicalize().unwrap_or_else(|_| path.to_owned());
    let old = path.metadata().ok();
    match &old {
        Some(old) if !old.is_file() => return fill(&mut File::create(path)?),
        Some(old) if old.permissions().readonly() => {
            return Err(io::Error::other("the file is read-only"));
        }
        _ => {}
    }
    let mut new = tempfile::Builder::new().make_in(folder(&path), |path| File::create_new(path))?;
    if let Some(old) = old {
        new.as_file().set_permissions(old.permissions())?;
    }
    fill(new.as_file_mut())?;
    new.as_file().sync_all()?;
    new.persist(path)?;
    Ok(())
}
