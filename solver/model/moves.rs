//! The nine moves, and sets of them.

use std::fmt;
use std::str::FromStr;

/// What a walker, or a group of walls, does in one tick.
///
/// Parses from its name (`up-left`, `MOVE_UP_LEFT`) or its initials (`UL`), in either case.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
#[allow(missing_docs)]
pub enum Move {
    Stay,
    Up,
    Down,
    Left,
    Right,
    UpLeft,
    UpRight,
    DownLeft,
    DownRight,
}

impl Move {
    /// Every move, in the order that the searches try them.
    pub(crate) const ALL: [Self; 9] = [
        Self::Stay,
        Self::Up,
        Self::Down,
        Self::Left,
        Self::Right,
        Self::UpLeft,
        Self::UpRight,
        Self::DownLeft,
        Self::DownRight,
    ];

    /// The change of row, then of column.
    #[inline]
    pub const fn delta(self) -> (i32, i32) {
        const DOWN: [i32; 9] = [0, -1, 1, 0, 0, -1, -1, 1, 1];
        const RIGHT: [i32; 9] = [0, 0, 0, -1, 1, -1, 1, -1, 1];
        (DOWN[self as usize], RIGHT[self as usize])
    }

    /// The move that undoes this one.
    #[inline]
    pub const fn opposite(self) -> Self {
        use Move::*;
        [Stay, Down, Up, Right, Left, DownRight, DownLeft, UpRight, UpLeft][self as usize]
    }

    /// One or two capitals, such as `S` for stay and `UL` for up-left.
    pub const fn initials(self) -> &'static str {
        ["S", "U", "D", "L", "R", "UL", "UR", "DL", "DR"][self as usize]
    }

    const fn name(self) -> &'static str {
        ["stay", "up", "down", "left", "right", "up-left", "up-right", "down-left", "down-right"]
            [self as usize]
    }
}

impl fmt::Display for Move {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

/// A word that names no [`Move`].
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error(
    "{0:?} is not a move: use stay, up, down, left, right, up-left, up-right, down-left or \
     down-right, or their initials"
)]
pub struct ParseMoveError(String);

impl FromStr for Move {
    type Err = ParseMoveError;

    fn from_str(word: &str) -> Result<Self, Self::Err> {
        let lower = word.to_ascii_lowercase().replace('_', "-");
        let name = lower.strip_prefix("move-").unwrap_or(&lower);
        Self::ALL
            .into_iter()
            .find(|step| step.name() == name || step.initials().eq_ignore_ascii_case(name))
            .ok_or_else(|| ParseMoveError(word.to_owned()))
    }
}

/// The moves allowed at one tick.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Default)]
pub struct MoveSet(u16);

impl MoveSet {
    /// Up, down, left and right.
    pub const STRAIGHT: Self = Self::of(&[Move::Up, Move::Down, Move::Left, Move::Right]);
    /// The four diagonal moves.
    pub const DIAGONAL: Self =
        Self::of(&[Move::UpLeft, Move::UpRight, Move::DownLeft, Move::DownRight]);
    /// Every move but the stay.
    pub(crate) const EIGHT: Self = Self::STRAIGHT.union(Self::DIAGONAL);
    /// The eight neighbours, and staying put.
    pub const ALL_NINE: Self = Self::of(&Move::ALL);

    /// The set of `moves`. Repeats are harmless.
    #[inline(always)]
    pub const fn of(moves: &[Move]) -> Self {
        let mut set = Self(0);
        let mut index = 0;
        while index < moves.len() {
            set = set.with(moves[index]);
            index += 1;
        }
        set
    }

    /// This set and `step`.
    #[must_use]
    #[inline(always)]
    pub const fn with(self, step: Move) -> Self {
        Self(self.0 | 1 << step as u16)
    }

    /// The moves of either set.
    #[must_use]
    pub const fn union(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }

    /// Whether `step` is allowed.
    #[inline]
    pub const fn contains(self, step: Move) -> bool {
        self.0 >> step as u16 & 1 == 1
    }

    /// Whether no move is allowed.
    pub const fn is_empty(self) -> bool {
        self.0 == 0
    }

    /// The moves, always in the same order.
    #[inline]
    pub fn iter(self) -> impl Iterator<Item = Move> + Clone {
        let mut left = self.0;
        std::iter::from_fn(move || {
            let step = Move::ALL.get(left.trailing_zeros() as usize)?;
            left &= left - 1;
            Some(*step)
        })
    }

    /// It asks about every move, without a branch that could be mispredicted.
    #[inline(always)]
    pub(crate) fn those_that(holds: impl Fn(Move) -> bool) -> Self {
        Self(Move::ALL.iter().rfold(0, |bits, &step| bits << 1 | u16::from(holds(step))))
    }

    /// A bit for each move, in the order of [`Move::ALL`].
    #[inline(always)]
    pub(crate) const fn bits(self) -> u16 {
        self.0
    }

    pub(crate) const fn intersection(self, other: Self) -> Self {
        Self(self.0 & other.0)
    }

    pub(crate) const fn without(self, other: Self) -> Self {
        Self(self.0 & !other.0)
    }
}

impl FromIterator<Move> for MoveSet {
    fn from_iter<I: IntoIterator<Item = Move>>(moves: I) -> Self {
        moves.into_iter().fold(Self(0), Self::with)
    }
}

impl fmt::Debug for MoveSet {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_set().entries(self.iter()).finish()
    }
}

impl fmt::Display for MoveSet {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&self.iter().map(Move::name).collect::<Vec<_>>().join(", "))
    }
}

/// The entry of a repeating list that applies at `tick`, and how many whole rounds came before.
#[inline]
pub(super) fn split_tick(tick: u64, length: usize) -> (usize, u64) {
    // Most lists have one entry, and a division costs as much as a whole move.
    if length == 1 { (0, tick) } else { ((tick % length as u64) as usize, tick / length as u64) }
}
