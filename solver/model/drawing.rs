//! A drawing: a character for each cell, and what the legend makes of it.

use foldhash::HashMap;

use super::grid::WALL;
use super::{Cell, MazeError};

/// What a symbol costs where no tile and no wall group names it. `S` and `G` also mark their cells.
pub(super) fn legend_cost(symbol: char) -> Option<i32> {
    match symbol {
        '.' | ' ' | 'S' | 'G' => Some(1),
        '#' => Some(WALL),
        _ => symbol.to_digit(10).map(|digit| digit as i32),
    }
}

/// Why `character` cannot be a cell whatever the tiles say, in words that follow its name.
pub(crate) fn why_no_cell(character: char) -> Option<&'static str> {
    match character as u32 {
        // Combining accents, the vowels and finals of decomposed Hangul, and the voicing marks of kana.
        0x300..=0x36f | 0x1160..=0x11ff | 0x1ab0..=0x1aff | 0x1dc0..=0x1dff | 0x3099..=0x309a => {
            Some(
                "is a decomposed part of the letter before it, and would be a cell of its own; write the letter as one character (NFC)",
            )
        }
        // The joiner, enclosing marks, variation selectors and skin tones.
        0x200d | 0x20d0..=0x20ff | 0xfe00..=0xfe0f | 0x1f3fb..=0x1f3ff => {
            Some("only modifies the symbol before it, and would be a cell of its own; remove it")
        }
        _ => None,
    }
}

/// The rows and the columns of a drawing whose rows are all of one length.
pub(super) fn size(drawing: &[String]) -> Result<(u32, u32), MazeError> {
    for (row, symbols) in (0..).zip(drawing).filter(|(_, symbols)| !symbols.is_ascii()) {
        for (column, symbol) in (0..).zip(symbols.chars()) {
            if let Some(cause) = why_no_cell(symbol) {
                return Err(MazeError::NoCell { symbol, cell: Cell::new(row, column), cause });
            }
        }
    }
    let expected = drawing.first().map_or(0, |row| row.chars().count());
    for (row, found) in drawing.iter().map(|row| row.chars().count()).enumerate() {
        if found != expected {
            return Err(MazeError::RaggedDrawing { row, expected, found });
        }
    }
    if expected == 0 {
        return Err(MazeError::Empty { field: "drawing[0]".to_owned() });
    }
    let clamp = |length: usize| length.try_into().unwrap_or(u32::MAX);
    Ok((clamp(drawing.len()), clamp(expected)))
}

/// Every cell with its symbol, row by row.
pub(super) fn cells(drawing: &[String]) -> impl Iterator<Item = (Cell, char)> {
    (0..).zip(drawing).flat_map(|(row, symbols)| {
        (0..).zip(symbols.chars()).map(move |(column, symbol)| (Cell::new(row, column), symbol))
    })
}

/// For each of `symbols`, the first cells drawn with it, up to `most`.
pub(super) fn find(
    drawing: &[String],
    symbols: impl Iterator<Item = char>,
    most: usize,
) -> HashMap<char, Vec<Cell>> {
    let mut found: HashMap<char, Vec<Cell>> = symbols.map(|symbol| (symbol, Vec::new())).collect();
    if !found.is_empty() {
        for (cell, symbol) in cells(drawing) {
            if let Some(cells) = found.get_mut(&symbol).filter(|cells| cells.len() < most) {
                cells.push(cell);
            }
        }
    }
    found
}
