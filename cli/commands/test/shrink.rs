//! Delta debugging: makes a contest's maze smaller and plainer while a program still gets it wrong.

use std::ops::Range;

use mazeway::{Cell, Maze, Move, Puzzle, TextFormat};

use mazeway::generators::{Draft, Rules};

/// The maze of a contest's `text`, as data that can be edited.
pub fn draft_of(text: &str) -> Option<Draft> {
    let puzzle: Puzzle = text.parse().ok()?;
    let maze = puzzle.maze();
    let rules = match puzzle.format() {
        TextFormat::Impact => Rules::Impact,
        TextFormat::Falling => Rules::Falling,
        _ => return None,
    };
    let mut draft = Draft::new(rules, maze.rows(), maze.columns());
    (draft.start, draft.goal) = (maze.start(), maze.goals()[0]);
    if rules == Rules::Impact {
        let cost = |cell| maze.cost(cell).map_or(Maze::WALL, |cost| cost as i32);
        draft.costs = draft.cells().map(cost).collect();
    } else {
        draft.groups =
            vec![(Move::Down, draft.cells().map(|cell| maze.is_covered(cell, 0)).collect())];
    }
    Some(draft)
}

/// A way to simplify a run of rows, of columns or of cells.
#[derive(Clone, Copy)]
enum Edit {
    DropRows,
    DropColumns,
    /// Removes walls, and makes costs 0.
    Clear,
    /// Makes every cost above this one equal to it.
    Cap(i32),
}

impl Edit {
    /// How many rows, columns or cells it can choose from.
    fn extent(self, draft: &Draft) -> u32 {
        match self {
            Self::DropRows => draft.rows,
            Self::DropColumns => draft.columns,
            Self::Clear | Self::Cap(_) => draft.rows * draft.columns,
        }
    }

    /// `None` if nothing would change, or nothing be left.
    fn apply(self, draft: &Draft, run: Range<u32>) -> Option<Draft> {
        let (mut edited, cells) = (draft.clone(), run.start as usize..run.end as usize);
        match (self, edited.groups.first_mut()) {
            (Self::Clear, Some((_, walls))) => walls[cells].fill(false),
            (_, Some(_)) => return None,
            (Self::Clear, None) => edited.costs[cells].fill(0),
            (Self::Cap(most), None) => {
                edited.costs[cells].iter_mut().for_each(|cost| *cost = most.min(*cost))
            }
            (Self::DropRows, None) => return without(draft, run, 0..0),
            (Self::DropColumns, None) => return without(draft, 0..0, run),
        }
        (edited.costs != draft.costs || edited.groups != draft.groups).then_some(edited)
    }
}

/// An end that was in `rows` or `columns` moves to the next cell that is left.
fn without(draft: &Draft, rows: Range<u32>, columns: Range<u32>) -> Option<Draft> {
    let last_row = (draft.rows - rows.len() as u32).checked_sub(1)?;
    let last_column = (draft.columns - columns.len() as u32).checked_sub(1)?;
    let is_kept = |cell: &Cell| !rows.contains(&cell.row) && !columns.contains(&cell.column);
    let kept = draft.cells().zip(&draft.costs).filter(|(cell, _)| is_kept(cell));
    let mut smaller = Draft::new(draft.rules, last_row + 1, last_column + 1);
    smaller.costs = kept.map(|(_, &cost)| cost).collect();

    let moved =
        |at: u32, dropped: &Range<u32>| at - (at.clamp(dropped.start, dropped.end) - dropped.start);
    [smaller.start, smaller.goal] = [draft.start, draft.goal].map(|end| {
        Cell::new(moved(end.row, &rows).min(last_row), moved(end.column, &columns).min(last_column))
    });
    for end in [smaller.start, smaller.goal] {
        smaller.costs[(end.row * smaller.columns + end.column) as usize] = 0;
    }
    Some(smaller)
}

/// Offers ever simpler mazes within the judge's bounds to `is_still_wrong`, and goes on from each
/// that it accepts, until no edit helps or it gives `None`.
pub async fn shrink(
    mut draft: Draft,
    mut is_still_wrong: impl AsyncFnMut(&str, &Puzzle) -> Option<bool>,
) {
    // Cells are simplified only once the grid will get no smaller.
    let stages: [&[Edit]; 2] =
        [&[Edit::DropRows, Edit::DropColumns], &[Edit::Cap(1), Edit::Cap(9), Edit::Clear]];
    let mut stage = 0;
    while let Some(&edits) = stages.get(stage) {
        let (mut length, mut has_shrunk) =
            (edits.iter().map(|edit| edit.extent(&draft)).fold(1, u32::max), false);
        loop {
            for &edit in edits {
                let mut end = edit.extent(&draft);
                while end > 0 {
                    let run = end.saturating_sub(length)..end;
                    end = run.start;
                    let Some(edited) = edit.apply(&draft, run) else { continue };
                    let Some((text, puzzle)) = within_bounds(&edited) else { continue };
                    let Some(is_wrong) = is_still_wrong(&text, &puzzle).await else { return };
                    if is_wrong {
                        (draft, has_shrunk) = (edited, true);
                    }
                }
            }
            if length == 1 {
                break;
            }
            length = length.div_ceil(2);
        }
        stage = if has_shrunk { 0 } else { stage + 1 };
    }
}

fn within_bounds(draft: &Draft) -> Option<(String, Puzzle)> {
    let text = draft.text()?;
    let puzzle: Puzzle = text.parse().ok()?;
    puzzle.check_judge_bounds().is_ok().then_some((text, puzzle))
}
