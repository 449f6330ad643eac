//! Folders: their order, which of their files are mazes, and which are answers.

use std::cmp::Ordering;
use std::ffi::OsStr;
use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

use walkdir::WalkDir;

use super::pairing::{self, ANSWER_ENDINGS, Pairing};
use super::sniff::has_ending;
use super::{answers, encoding, is_stdin, sniff};

/// Runs of digits compare as numbers, so that `2.in` comes before `10.in`.
fn natural_order(a: &OsStr, b: &OsStr) -> Ordering {
    fn parts(name: &OsStr) -> impl Iterator<Item = (u8, usize, Option<&[u8]>)> {
        let runs =
            name.as_encoded_bytes().chunk_by(|a, b| a.is_ascii_digit() && b.is_ascii_digit());
        runs.map(|run| match run[0] {
            b'0'..=b'9' => {
                let digits = &run[run.iter().take_while(|&&digit| digit == b'0').count()..];
                (b'0', digits.len(), Some(digits))
            }
            other => (other.to_ascii_lowercase(), 0, None),
        })
    }
    parts(a).cmp(parts(b)).then_with(|| a.cmp(b))
}

/// Every file under `folder` that is not hidden, in natural order.
pub fn files(folder: &Path) -> impl Iterator<Item = Result<PathBuf, (PathBuf, String)>> {
    let walk = WalkDir::new(folder)
        .follow_links(true)
        .sort_by(|a, b| natural_order(a.file_name(), b.file_name()));
    let is_visible = |entry: &walkdir::DirEntry| {
        entry.depth() == 0 || !entry.file_name().as_encoded_bytes().starts_with(b".")
    };
    walk.into_iter().filter_entry(is_visible).filter_map(move |entry| match entry {
        Ok(entry) => entry.file_type().is_file().then(|| Ok(entry.into_path())),
        Err(error) => {
            let cause = error.io_error().map_or_else(|| error.to_string(), ToString::to_string);
            Some(Err((error.path().unwrap_or(folder).to_owned(), cause)))
        }
    })
}

/// Whether a file that was found in a folder is meant to hold a maze. One that cannot be read is,
/// so that it gets an error instead of being passed over.
pub fn holds_maze(path: &Path, pairing: &mut Pairing) -> bool {
    if is_never_a_maze(path, pairing) {
        return false;
    }
    if has_ending(path, &["in"]) || has_answers(path, pairing) {
        return true;
    }
    if has_ending(path, &["json", "jsonl"]) && pairing::by_ending(path).is_some() {
        return true;
    }
    // Polygon's `01`, beside `01.a`.
    if path.extension().is_none() && path.with_extension("a").is_file() {
        return true;
    }
    File::open(path).map_or(true, |file| head(file).is_some_and(|head| sniff::is_maze(&head)))
}

/// Whether a file that was found in a folder is a drawing, given that `--rules` may name any symbol.
pub fn holds_drawing(path: &Path, pairing: &mut Pairing) -> bool {
    let is_grid = || File::open(path).ok().and_then(head).is_some_and(|head| sniff::is_grid(&head));
    !is_never_a_maze(path, pairing)
        && (is_grid() || (has_ending(path, &["txt"]) && pairing::by_ending(path).is_some()))
}

/// Moving AI's maps and scenarios are read only when they are named.
fn is_never_a_maze(path: &Path, pairing: &mut Pairing) -> bool {
    has_ending(path, &ANSWER_ENDINGS)
        || has_ending(path, &["md", "svg", "map", "scen"])
        || holds_answers(path, pairing)
}

/// `None` if it is not text.
fn head(file: File) -> Option<String> {
    let mut head = Vec::new();
    let _ = encoding::decoded(file).ok()?.take(sniff::HEAD as u64).read_to_end(&mut head);
    Some(String::from_utf8_lossy(&head).into_owned())
}

/// How many answers the fullest line of `path` has, if it is read as an answer file.
fn answers_a_line(path: &Path) -> usize {
    let head = File::open(path).ok().and_then(head).unwrap_or_default();
    answers::lines(&head).map(|line| line.len()).max().unwrap_or(0)
}

/// Whether the words of its path make `path` an answer file. A maze may be called `way-out` too,
/// or lie in a folder `out`, so it must hold what answer files do, and have none of its own.
fn holds_answers(path: &Path, pairing: &mut Pairing) -> bool {
    let mazes = pairing.mazes_of(path);
    if mazes.is_empty() && (has_ending(path, &["in"]) || !pairing::is_named_as_output(path)) {
        return false;
    }
    let is_beside_its_maze = mazes.iter().any(|maze| maze.file_name() != path.file_name());
    let most = if is_beside_its_maze { usize::MAX } else { 1 };
    pairing::by_ending(path).is_none() && (1..=most).contains(&answers_a_line(path))
}

/// Whether the words of its path pair `path` with a file of answers, which `output.py` is not.
fn has_answers(path: &Path, pairing: &mut Pairing) -> bool {
    pairing.answers_of(path).iter().any(|answers| answers_a_line(answers) > 0)
}

/// The size of all the mazes under `paths`, unless one is a pipe.
pub fn total_bytes(paths: &[PathBuf]) -> Option<u64> {
    let size = |path: &Path| path.metadata().map_or(0, |metadata| metadata.len());
    let mut pairing = Pairing::default();
    let total = |path: &PathBuf| match path {
        _ if is_stdin(path) => None,
        _ if path.is_dir() => Some(
            files(path)
                .flatten()
                .filter(|file| holds_maze(file, &mut pairing))
                .map(|file| size(&file))
                .sum(),
        ),
        _ => Some(size(path)),
    };
    paths.iter().map(total).sum::<Option<u64>>().filter(|&total| total > 0)
}
