//! The cells of a matrix: a line for each, under a header or none.

use std::path::Path;

use mazeway::Cell;

use super::grid::Point;
use super::{Frame, Reading, read_text};
use crate::exit::CommandError;
use crate::output::quoted;

pub struct Stop {
    pub cell: Cell,
    /// From the column `name`, or else its row and column.
    pub name: String,
}

/// Which fields of a line say what.
struct Layout {
    /// The row and the column, or x and y.
    place: [usize; 2],
    is_point: bool,
    name: Option<usize>,
    /// How many fields a line may have.
    width: usize,
}

impl Layout {
    const NO_HEADER: Self = Self { place: [0, 1], is_point: false, name: None, width: 2 };

    fn of_header(fields: &[&str]) -> Option<Self> {
        let find = |names: &[&str]| {
            fields.iter().position(|field| names.contains(&field.to_lowercase().as_str()))
        };
        let cell = find(&["row", "r"]).zip(find(&["column", "col", "c"]));
        let place = cell.or(find(&["x"]).zip(find(&["y"])))?.into();
        Some(Self { place, is_point: cell.is_none(), name: find(&["name"]), width: fields.len() })
    }

    /// `size` is that of the map.
    fn stop(&self, fields: &[&str], frame: Frame, size: (usize, usize)) -> Result<Stop, String> {
        let expected = if self.is_point { "an x and a y" } else { "a row and a column, from 0" };
        if fields.len() > self.width {
            let advice = "name the columns in a header, such as name,row,column or x,y";
            return Err(format!(
                "expected {} fields, and found {}; {advice}",
                self.width,
                fields.len()
            ));
        }
        let [first, second] = self.place.map(|index| {
            let field = fields.get(index).copied().unwrap_or_default();
            let is_fit = |number: &f64| self.is_point || (*number >= 0.0 && number.fract() == 0.0);
            let number = field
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

/// `size` is the map's rows and columns.
pub fn read(
    path: &Path,
    reading: Option<&Reading>,
    size: (usize, usize),
) -> Result<Vec<Stop>, CommandError> {
    let text = read_text(path).map_err(|error| CommandError::about(path.display(), error))?;
    let frame = reading.map_or(Frame::CELLS, |reading| reading.frame);
    parse(&text, frame, size).map_err(|problem| CommandError::about(path.display(), problem))
}

fn parse(text: &str, frame: Frame, size: (usize, usize)) -> Result<Vec<Stop>, String> {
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
            let header = Layout::of_header(&fields);
            // A later line may still be the header, and this one a title.
            layout = Some(header.ok_or(line));
            continue;
        }
        let layout = layout.get_or_insert(Ok(Layout::NO_HEADER)).as_ref().map_err(|line| {
            format!("line {line}: a header must name the columns row and column, or x and y")
        })?;
        stops.push(
            layout.stop(&fields, frame, size).map_err(|cause| format!("line {line}: {cause}"))?,
        );
    }
    if stops.is_empty() {
        Err("expected a line such as 3,5 for each cell".into())
    } else {
        Ok(stops)
    }
}
