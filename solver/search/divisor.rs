//! Division by one number many times, as a multiplication (Lemire, Kaser and Kurz, 2019).

#[derive(Debug, Clone, Copy)]
pub(crate) struct Divisor {
    divisor: u32,
    reciprocal: u64,
}

impl Divisor {
    #[inline]
    pub fn new(divisor: u32) -> Self {
        Self { divisor, reciprocal: (1 << 63) / u64::from(divisor) + 1 }
    }

    /// Exact, rounding down, for a `number` below 2³¹.
    #[inline(always)]
    pub fn divide(self, number: u32) -> u32 {
        ((u128::from(2 * number) * u128::from(self.reciprocal)) >> 64) as u32
    }

    /// The quotient and the remainder, such as the row and the column of a cell's place.
    #[inline(always)]
    pub fn split(self, number: u32) -> (u32, u32) {
        let quotient = self.divide(number);
        (quotient, number - quotient * self.divisor)
    }
}
