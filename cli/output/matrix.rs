//! A cost matrix as a table, as CSV, or as JSON.

use std::io::{self, Write};

use console::{Alignment, measure_text_width, pad_str, style};
use serde::Serialize;

use super::json::write_line;
use super::{Screen, printable};
use crate::exit::CommandError;
use crate::input::{About, Stop};
use crate::unit::{Number, Unit};

/// Each stop, and the costs from it. Where there is no route the entry is `none`.
fn rows<'a>(
    stops: &'a [Stop],
    costs: &'a [i64],
    unit: Unit,
    none: &'a str,
) -> impl Iterator<Item = (&'a Stop, impl Iterator<Item = String>)> {
    let show = move |&cost: &i64| cost.try_into().map_or(none.to_owned(), |cost| unit.show(cost));
    stops.iter().zip(costs.chunks(stops.len()).map(move |row| row.iter().map(show)))
}

pub fn table(
    screen: &mut Screen,
    stops: &[Stop],
    costs: &[i64],
    unit: Unit,
) -> Result<(), CommandError> {
    let names: Vec<_> = stops.iter().map(|stop| printable(&stop.name)).collect();
    let margin = names.iter().map(|name| measure_text_width(name)).max().unwrap_or(0);
    let entries = rows(stops, costs, unit, "-").flat_map(|(_, row)| row);
    let width = entries.map(|entry| entry.len()).fold(margin, usize::max);
    let right = |text: &str, width| pad_str(text, width, Alignment::Right, None).into_owned();
    let ruler: String = names.iter().map(|name| right(name, width + 2)).collect();
    writeln!(screen.out(), "{:margin$}  {}", "", style(ruler).bold())?;
    for (name, (_, row)) in names.iter().zip(rows(stops, costs, unit, "-")) {
        write!(screen.out(), "{} |", style(right(name, margin)).bold())?;
        for entry in row {
            write!(screen.out(), "  {entry:>width$}")?;
        }
        writeln!(screen.out())?;
        screen.flush_if_full()?;
    }
    Ok(())
}

/// With the names as a header and an index, as pandas writes a table.
pub fn csv(out: &mut Vec<u8>, stops: &[Stop], costs: &[i64], unit: Unit) -> io::Result<()> {
    let mut writer = csv::Writer::from_writer(out);
    let name = |stop: &Stop| printable(&stop.name).into_owned();
    writer.write_record([String::new()].into_iter().chain(stops.iter().map(name)))?;
    for (stop, row) in rows(stops, costs, unit, "") {
        writer.write_record([name(stop)].into_iter().chain(row))?;
    }
    writer.flush()
}

#[derive(Serialize)]
struct MatrixObject<'a> {
    file: &'a str,
    cells: Vec<StopObject<'a>>,
    costs: Vec<&'a [i64]>,
    scale: Number,
}

#[derive(Serialize)]
struct StopObject<'a> {
    name: &'a str,
    row: u32,
    column: u32,
}

pub fn json(out: &mut Vec<u8>, about: &About, stops: &[Stop], costs: &[i64]) -> io::Result<()> {
    let cells = stops.iter().map(|Stop { name, cell }| StopObject {
        name,
        row: cell.row,
        column: cell.column,
    });
    let object = MatrixObject {
        file: &about.origin.file(),
        cells: cells.collect(),
        costs: costs.chunks(stops.len()).collect(),
        scale: Number(about.unit().scale),
    };
    write_line(out, &object)
}
