//! A cost field as a table, as JSON, or as a NumPy array.

use std::fmt::Display;
use std::io::{self, Write};

use console::style;
use mazeway::Move;
use mazeway::proto::{self, FieldDirection, SolveFieldResponse};
use serde::Serialize;

use super::Screen;
use super::json::write_line;
use crate::exit::CommandError;
use crate::input::About;
use crate::unit::{Number, Unit};

/// The costs, and under them the moves if there are any. A cell with no entry is `-`.
pub fn table(
    screen: &mut Screen,
    field: &SolveFieldResponse,
    unit: Unit,
) -> Result<(), CommandError> {
    let Some(area) = field.area.filter(|area| area.columns > 0) else { return Ok(()) };
    let costs = field.costs.iter().map(|&cost| cost.try_into().ok().map(|cost| unit.show(cost)));
    let width = costs.clone().flatten().map(|cost| cost.len()).max();
    grid(screen, area, width.unwrap_or(1), costs)?;
    if !field.moves.is_empty() {
        writeln!(screen.out())?;
        grid(
            screen,
            area,
            2,
            field.moves().map(|step| Move::try_from(step).ok().map(Move::initials)),
        )?;
    }
    Ok(())
}

/// `entries` go row by row through `area`, and none is wider than `width`.
fn grid(
    screen: &mut Screen,
    area: proto::Area,
    width: usize,
    mut entries: impl Iterator<Item = Option<impl Display>>,
) -> Result<(), CommandError> {
    let (rows, columns) = (area.top..area.top + area.rows, area.left..area.left + area.columns);
    let margin = rows.end.saturating_sub(1).to_string().len();
    let width = width.max((columns.end - 1).to_string().len());
    let ruler: String = columns.map(|column| format!(" {column:>width$}")).collect();
    writeln!(screen.out(), "{:margin$}  {}", "", style(ruler).bold())?;
    for row in rows {
        write!(screen.out(), "{:>margin$} |", style(row).bold())?;
        for entry in entries.by_ref().take(area.columns as usize) {
            match entry {
                Some(entry) => write!(screen.out(), " {entry:>width$}")?,
                None => write!(screen.out(), " {:>width$}", '-')?,
            }
        }
        writeln!(screen.out())?;
        screen.flush_if_full()?;
    }
    Ok(())
}

/// The whole grid, so that a cell keeps its row and column. One with no entry is infinite.
pub fn npy(
    mut out: impl Write,
    (rows, columns): (usize, usize),
    field: &SolveFieldResponse,
    unit: Unit,
) -> io::Result<()> {
    // By hand, since npyz writes a number at a time. The numbers begin at byte 128.
    let header =
        format!("{{'descr': '<f8', 'fortran_order': False, 'shape': ({rows}, {columns})}}");
    out.write_all(&[b"\x93NUMPY\x01\0\x76\0", format!("{header:117}\n").as_bytes()].concat())?;
    let area = field.area.unwrap_or_default();
    let mut entries = field.costs.chunks(area.columns.max(1) as usize);
    let mut values = vec![[0; 8]; columns];
    for row in 0..rows {
        values.fill(f64::INFINITY.to_le_bytes());
        let costs = if row < area.top as usize { None } else { entries.next() };
        for (value, &cost) in
            values.iter_mut().skip(area.left as usize).zip(costs.unwrap_or_default())
        {
            *value = if cost < 0 { f64::INFINITY } else { unit.value(cost as u64) }.to_le_bytes();
        }
        out.write_all(values.as_flattened())?;
    }
    Ok(())
}

/// Every field is always there; what does not apply is null.
#[derive(Serialize)]
struct FieldObject<'a> {
    file: &'a str,
    id: &'a str,
    direction: &'static str,
    area: Option<AreaObject>,
    costs: &'a [i64],
    moves: Option<Vec<&'static str>>,
    scale: Number,
}

#[derive(Serialize)]
struct AreaObject {
    top: u32,
    left: u32,
    rows: u32,
    columns: u32,
}

pub fn json(
    out: &mut Vec<u8>,
    about: &About,
    id: &str,
    direction: FieldDirection,
    field: &SolveFieldResponse,
    has_moves: bool,
) -> io::Result<()> {
    let area =
        |proto::Area { top, left, rows, columns, .. }| AreaObject { top, left, rows, columns };
    let object = FieldObject {
        file: &about.origin.file(),
        id,
        direction: direction.as_str_name(),
        area: field.area.map(area),
        costs: &field.costs,
        moves: has_moves.then(|| field.moves().map(|step| step.as_str_name()).collect()),
        scale: Number(about.unit().scale),
    };
    write_line(out, &object)
}
