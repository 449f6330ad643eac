//! NumPy's `.npy`: an array of two dimensions.

use std::io::{self, Read};

use npyz::{DType, NpyFile, Order, TypeChar, TypeRead};

use super::{Grid, Result, Source, numbers};
use crate::input::entry::unreadable;
use crate::output::quoted;

/// Room for any header of two dimensions. NumPy itself refuses much longer ones.
const MOST_HEADER: u64 = 4096;
const NUMBERS_PER_READ: usize = 1 << 13;

pub fn read(mut file: impl Read, source: Source) -> Result<Grid> {
    let mut head = Vec::new();
    file.by_ref().take(MOST_HEADER).read_to_end(&mut head).map_err(unreadable)?;
    check_header(&head)?;
    let array = NpyFile::new(head.chain(file)).map_err(|_| damaged_header())?;
    let &[rows, columns] = array.shape() else {
        let shape = array.shape();
        return Err(unreadable(format_args!(
            "expected an array of two dimensions, found the shape {shape:?}"
        )));
    };
    let (rows, columns) = source.limit.check_grid(rows, columns)?;
    let order = array.order();
    let mut numbers = numbers_of(array).map_err(|error| match error.kind() {
        io::ErrorKind::UnexpectedEof => {
            unreadable(format_args!("the file ends before its {rows}×{columns} numbers do"))
        }
        _ => unreadable(error),
    })?;
    if order == Order::Fortran {
        let row = |row| numbers[row..].iter().step_by(rows);
        numbers = (0..rows).flat_map(row).copied().collect();
    }
    numbers::into_grid(columns, numbers, source.flags)
}

fn damaged_header() -> mazeway::proto::Error {
    unreadable("the array's header is damaged, or describes no grid of numbers")
}

/// `npyz` trusts a header: it allocates its length, recurses into its brackets and multiplies its shape.
fn check_header(head: &[u8]) -> Result<()> {
    let text = match head.get(6..) {
        Some([1, _, low, high, rest @ ..] | [2 | 3, _, low, high, 0, 0, rest @ ..]) => {
            rest.get(..usize::from(u16::from_le_bytes([*low, *high])))
        }
        _ => None,
    };
    let text = String::from_utf8_lossy(text.ok_or_else(damaged_header)?);
    let sides =
        text.split(|character: char| !character.is_ascii_digit()).filter(|run| !run.is_empty());
    let product = sides
        .map(|side| side.parse::<u64>().ok())
        .try_fold(1_u64, |product, side| product.checked_mul(side?.max(1)));
    let is_sound = product.is_some() && text.matches(['(', '[', '{']).count() == 2;
    if is_sound { Ok(()) } else { Err(damaged_header()) }
}

fn numbers_of(array: NpyFile<impl Read>) -> io::Result<Vec<f64>> {
    fn all<T: npyz::Deserialize>(
        array: NpyFile<impl Read>,
        widen: impl Fn(T) -> f64,
    ) -> io::Result<Vec<f64>> {
        let (count, reader) =
            (array.len() as usize, T::reader(&array.dtype()).map_err(io::Error::other)?);
        let (mut file, mut numbers, mut bytes) =
            (array.into_inner(), Vec::with_capacity(count), Vec::new());
        while numbers.len() < count {
            bytes.resize(NUMBERS_PER_READ.min(count - numbers.len()) * size_of::<T>(), 0);
            file.read_exact(&mut bytes)?;
            for number in bytes.chunks_exact(size_of::<T>()) {
                numbers.push(widen(reader.read_one(number)?));
            }
        }
        Ok(numbers)
    }
    let kind = match array.dtype() {
        DType::Plain(kind) => Some((kind.type_char(), kind.size_field())),
        _ => None,
    };
    match kind {
        Some((TypeChar::Float, 8)) => all::<f64>(array, f64::from),
        Some((TypeChar::Float, 4)) => all::<f32>(array, f64::from),
        Some((TypeChar::Int, 8)) => all::<i64>(array, |number| number as f64),
        Some((TypeChar::Int, 4)) => all::<i32>(array, f64::from),
        Some((TypeChar::Int, 2)) => all::<i16>(array, f64::from),
        Some((TypeChar::Int, 1)) => all::<i8>(array, f64::from),
        Some((TypeChar::Uint, 8)) => all::<u64>(array, |number| number as f64),
        Some((TypeChar::Uint, 4)) => all::<u32>(array, f64::from),
        Some((TypeChar::Uint, 2)) => all::<u16>(array, f64::from),
        Some((TypeChar::Uint, 1)) => all::<u8>(array, f64::from),
        Some((TypeChar::Bool, 1)) => all::<bool>(array, f64::from),
        _ => Err(io::Error::other(format!(
            "the array's type is {}; save it with `.astype(float)`",
            quoted(array.dtype().descr().trim_matches('\''))
        ))),
    }
}
