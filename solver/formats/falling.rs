//! The falling format (Baekjoon 16954): rows of `.` and `#`, in which every `#` falls.

use super::lines::Lines;
use super::{JudgeBounds, TextError, plain};
use crate::solver::model::{
    Bitmap, Cell, Map, Maze, MazeError, MoveSet, STRIP, TurnOrder, WallGroup,
};

/// Of the judge's boards.
const SIDE: u32 = JudgeBounds::FALLING.max_side;

/// `None` unless the text is nothing but rows of one length, as a program writes them.
pub(super) fn parse_plain(text: &str, max_cells: u64) -> Option<Result<Maze, TextError>> {
    let mut lines = Lines::new(text.trim_end_matches(['\n', '\r']));
    let columns = lines.rest().iter().take_while(|byte| matches!(byte, b'.' | b'#')).count();
    let first = lines.clone().pass(columns).filter(|_| columns > 0)?;
    let (mut rows, mut words) = (0, Vec::with_capacity(16));
    while !lines.rest().is_empty() {
        rows += 1;
        if rows * columns as u64 > max_cells {
            let rows = rows + lines.count() as u64 - 1;
            return Some(Err(TextError::too_large(first, rows, columns as u64, max_cells)));
        }
        for strip in lines.rest().get(..columns)?.chunks(STRIP) {
            words.push(plain::board_word(strip)?);
        }
        lines.pass(columns)?;
    }
    let map = open_board(rows as u32, columns as u32).ok()?;
    // A bitmap has its words strip by strip, not row by row.
    let strips = columns.div_ceil(STRIP);
    if strips > 1 {
        let strip = |strip| words[strip..].iter().step_by(strips).copied();
        words = (0..strips).flat_map(strip).collect();
    }
    Some(Ok(board(map, words)))
}

/// A board just as the judge's tests write it, which needs no search for a title or a size.
#[inline]
pub(super) fn parse_judges_board(text: &str, max_cells: u64) -> Option<Maze> {
    const CELLS: usize = SIDE as usize;
    let text = text.strip_suffix('\n').unwrap_or(text).as_bytes();
    if text.len() != CELLS * (CELLS + 1) - 1 || max_cells < u64::from(SIDE * SIDE) {
        return None;
    }
    let mut words = [0; CELLS];
    for (word, line) in words.iter_mut().zip(text.chunks(CELLS + 1)) {
        let (cells, [] | [b'\n']) = line.split_first_chunk::<CELLS>()? else { return None };
        *word = plain::board_word(cells)?;
    }
    Some(board(open_board(SIDE, SIDE).ok()?, words.to_vec()))
}

/// `walls` are the words of a [`Bitmap`] as large as the map.
#[inline(always)]
fn board(map: Map, walls: Vec<u64>) -> Maze {
    let grid = map.grid();
    let mut groups = Vec::new();
    if walls.iter().fold(0, |any, word| any | word) != 0 {
        let bitmap = Bitmap::from_words(grid.rows as usize, grid.columns as usize, walls);
        groups = vec![WallGroup::falling(grid, bitmap)];
    }
    let (start, goal) = (Cell::new(grid.rows - 1, 0), Cell::new(0, grid.columns - 1));
    Maze::among_walls(map, start, goal, groups, TurnOrder::WalkerFirst)
}

/// The map of a board says only its size, so the boards of the judge's size share one.
#[inline(always)]
fn open_board(rows: u32, columns: u32) -> Result<Map, MazeError> {
    fn fresh(rows: u32, columns: u32) -> Result<Map, MazeError> {
        Maze::builder(rows, columns).fixed_move_cycle(&[MoveSet::ALL_NINE]).build_map()
    }
    // One for each thread, so that no two count their uses in the same place.
    thread_local!(static SHARED: Option<Map> = fresh(SIDE, SIDE).ok());
    let shared = ((rows, columns) == (SIDE, SIDE)).then(|| SHARED.try_with(Option::clone));
    shared.and_then(Result::ok).flatten().map_or_else(|| fresh(rows, columns), Ok)
}
