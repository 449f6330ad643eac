//! The names of the text formats.

/// The text format that a [`Puzzle`](crate::Puzzle) was written in.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum TextFormat {
    /// Baekjoon 22255: a size, a start and a goal, then rows of costs.
    Impact,
    /// Baekjoon 16954: rows of `.` and `#`, in which every `#` falls.
    Falling,
    /// Rows of the legend's symbols, with one `S` and at least one `G`.
    Drawn,
}
