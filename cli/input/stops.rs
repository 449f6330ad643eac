//! Lists of cells, under a header or none: a matrix's stops, or the start and the goal of each of a fleet's trips.

use std::path::Path;

use mazeway::{Cell, proto};

use super::grid::{Point, plain};
use super::{Frame, Reading, read_text};
use crate::exit::CommandError;
use crate::output::quoted;

pub struct Stop {
    pub cell: Cell,
    /// From the column `name`, or else its row and column.
    pub name: String,
}

/// What a line of a list holds.
pub struct List {
    /// For each cell, the words that a header may put before or after `row` and its like.
    cells: &'static [&'static [&'static str]],
    /// For messages.
    line: &'static str,
    headers: &'static str,
}

pub const STOPS: List =
    List { cells: &[&[""]], line: "3,5 for each cell", headers: "row,column or x,y" };
/// Each gives two stops.
pub const TRIPS: List = List {
    cells: &[&["start", "from", "source", "s", "1"], &["goal", "to", "target", "end", "g", "2"]],
    line: "0,0,3,5 for each trip",
    headers: "start_row,start_column,goal_row,goal_column or start_x,start_y,goal_x,goal_y",
};

/// Which fields of a line say what.
struct Layout {
    /// For each cell, the row and the column, or x and y.
    places: Vec<[usize; 2]>,
    is_point: bool,
    name: Option<usize>,
    /// How many fields a line may have.
    width: usize,
}

impl Layout {
    fn without_header(list: &List) -> Self {
        let places = (0..list.cells.len()).map(|cell| [2 * cell, 2 * cell + 1]).collect();
        Self { places, is_point: false, name: None, width: 2 * list.cells.len() }
    }

    fn of_header(list: &List, fields: &[&str]) -> Option<Self> {
        let names: Vec<_> = fields
            .iter()
            .map(|field| field.to_lowercase().replace([' ', '_', '-', '.'], ""))
            .collect();
        let find = |words: &[&str], axes: &[&str]| {
            names.iter().position(|name| {
                let rests = words
                    .iter()
                    .flat_map(|word| [name.strip_prefix(word), name.strip_suffix(word)]);
                rests.flatten().any(|rest| axes.contains(&rest))
            })
        };
        let places = |first, second| -> Option<Vec<_>> {
            list.cells
                .iter()
                .map(|words| Some([find(words, first)?, find(words, second)?]))
                .collect()
        };
        let cells = places(&["row", "r"], &["column", "col", "c"]);
        let (is_point, name) = (cells.is_none(), find(&[""], &["name"]));
        Some(Self {
            places: cells.or_else(|| places(&["x"], &["y"]))?,
            is_point,
            name,
            width: fields.len(),
        })
    }

    /// `size` is that of the map.
    fn stop(
        &self,
        place: [usize; 2],
        fields: &[&str],
        frame: Frame,
        size: (usize, usize),
    ) -> Result<Stop, String> {
        let expected = if self.is_point { "an x and a y" } else { "a row and a column, from 0" };
        let [first, second] = place.map(|index| {
            let field = fields.get(index).copied().unwrap_or_default();
            let is_fit = |number: &f64| self.is_point || (*number >= 0.0 && number.fract() == 0.0);
            let number = plain(field)
                .replace(',', if self.is_point { "." } else { "," })
                .parse()
                .ok()
                .filter(is_fit);
            number.ok_or_else(|| format!("expected {expected}, and found {}", quoted(field)))
        });
        let (first, second, (rows, columns)) = (first?, second?, size);
        let cell = match self.is_point {
            true => frame.cell_at(Point { x: first, y: second }, rows, columns),
            false => Frame::CELLS.cell_at(Point { x: second, y: first }, rows, columns),
        };
        let outside = || format!("{first},{second} is outside the map of {rows}×{columns} cells");
        let cell = cell.ok_or_else(outside)?;
        let name = self.name.and_then(|index| fields.get(index)).filter(|name| !name.is_empty());
        Ok(Stop {
            cell,
            name: name.map_or_else(|| format!("{first},{second}"), |&name| name.into()),
        })
    }
}

/// The cells of the `list` at `path`, which lie on `map`.
pub fn read(
    list: &List,
    path: &Path,
    map: &proto::Maze,
    reading: Option<&Reading>,
) -> Result<Vec<Stop>, CommandError> {
    let size = match map.drawing.first() {
        Some(row) => (map.drawing.len(), row.chars().count()),
        None if map.map_id.is_empty() => (map.rows as usize, map.columns as usize),
        // Only the server knows.
        None => (u32::MAX as usize, u32::MAX as usize),
    };
    let text = read_text(path).map_err(|error| CommandError::about(path.display(), error))?;
    let frame = reading.map_or(Frame::CELLS, |reading| reading.frame);
    parse(list, &text, frame, size).map_err(|problem| CommandError::about(path.display(), problem))
}

fn parse(list: &List, text: &str, frame: Frame, size: (usize, usize)) -> Result<Vec<Stop>, String> {
    let is_data = |line: &&str| line.contains(|character: char| character.is_ascii_digit());
    let delimiter_of =
        |line: &str| b"\t;,".iter().copied().find(|&byte| line.trim().contains(char::from(byte)));
    // From the end, since a title may have a comma.
    let delimiter = text.rsplit(['\r', '\n']).filter(is_data).find_map(delimiter_of);
    let mut reader = csv::ReaderBuilder::new();
    reader.delimiter(delimiter.unwrap_or(b' ')).has_headers(false).flexible(true);

    let (mut layout, mut stops) = (None, Vec::new());
    for record in reader.from_reader(text.as_bytes()).records() {
        let record = record.map_err(|error| error.to_string())?;
        let line = record.position().map_or(0, csv::Position::line);
        let fields = record.iter().map(|field| field.trim().trim_matches(['(', ')', '[', ']']));
        let mut fields: Vec<_> =
            fields.filter(|field| delimiter.is_some() || !field.is_empty()).collect();
        while fields.pop_if(|field| field.is_empty()).is_some() {}
        let has_number = fields.iter().any(|field| field.replace(',', ".").parse::<f64>().is_ok());
        let is_title = stops.is_empty()
            && matches!(fields[..], [only] if only.starts_with(char::is_alphabetic));
        if fields.first().is_none_or(|first| first.starts_with("```")) || is_title {
            continue;
        }
        if stops.is_empty() && !has_number {
            let header = Layout::of_header(list, &fields);
            // A later line may still be the header, and this one a title.
            layout = Some(header.ok_or(line));
            continue;
        }
        let headers = list.headers;
        let layout = layout.get_or_insert_with(|| Ok(Layout::without_header(list))).as_ref();
        let layout = layout
            .map_err(|line| format!("line {line}: a header must name the columns {headers}"))?;
        if fields.len() > layout.width {
            let (width, found) = (layout.width, fields.len());
            return Err(format!(
                "line {line}: expected {width} fields, and found {found}; name the columns in a header, such as {headers}"
            ));
        }
        for &place in &layout.places {
            let stop = layout.stop(place, &fields, frame, size);
            stops.push(stop.map_err(|cause| format!("line {line}: {cause}"))?);
        }
    }
    if stops.is_empty() { Err(format!("expected a line such as {}", list.line)) } else { Ok(stops) }
}
