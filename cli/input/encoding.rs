//! From bytes to text: UTF-8, or what a byte-order mark says.

use std::io::{self, BufRead, BufReader, Read};

use encoding_rs_io::DecodeReaderBytesBuilder;

/// Enough for a whole contest maze, so that most files take one read.
const READ_SIZE: usize = 48 << 10;

/// Reads `file` as valid UTF-8, with U+FFFD for whatever could not be decoded.
pub fn decoded(file: impl Read + 'static) -> io::Result<Box<dyn BufRead>> {
    let decoder = DecodeReaderBytesBuilder::new()
        .encoding(Some(encoding_rs::UTF_8))
        .bom_override(true)
        .strip_bom(true)
        .build_with_buffer(file, vec![0; READ_SIZE])?;
    let mut text = BufReader::with_capacity(READ_SIZE, decoder);
    refuse_binary(text.fill_buf()?)?;
    Ok(Box::new(text))
}

/// Spreadsheets, UTF-32 and UTF-16 with no mark all have zero bytes near their beginning.
pub fn refuse_binary(head: &[u8]) -> io::Result<()> {
    let problem = "this is not a text file, or not in UTF-8; save the maze as UTF-8 text";
    if head[..head.len().min(512)].contains(&0) { Err(io::Error::other(problem)) } else { Ok(()) }
}
