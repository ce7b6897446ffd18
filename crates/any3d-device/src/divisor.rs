//! Division by a number that is fixed for a launch.

use crate::arguments;

arguments! {
    /// Divides with a multiplication and a shift, since GPUs have no integer division (Granlund and Montgomery).
    pub struct Divisor {
        divisor: u32,
        multiplier: u32,
        shift: u32,
    }
}

impl Divisor {
    /// Dividends and divisors are below this.
    pub const LIMIT: u32 = 1 << 31;

    /// Prepares division by `divisor`. Panics if it is zero or not below [`Self::LIMIT`].
    pub const fn new(divisor: u32) -> Self {
        assert!(divisor > 0 && divisor < Self::LIMIT);
        let shift = 31 + divisor.next_power_of_two().ilog2();
        Self { divisor, multiplier: (1_u64 << shift).div_ceil(divisor as u64) as u32, shift }
    }

    /// The divisor itself.
    #[inline(always)]
    pub fn get(&self) -> u32 {
        self.divisor
    }

    /// The quotient and the remainder of a `dividend` below [`Self::LIMIT`].
    #[inline(always)]
    pub fn div_rem(&self, dividend: u32) -> (u32, u32) {
        let quotient = ((dividend as u64 * self.multiplier as u64) >> self.shift) as u32;
        (quotient, dividend - quotient * self.divisor)
    }
}

#[cfg(test)]
mod tests {
    use super::Divisor;

    #[test]
    fn agrees_with_the_division_operator_around_multiples() {
        let last = Divisor::LIMIT - 1;
        let near_powers = (2..31).flat_map(|power| [(1 << power) - 1, 1 << power, (1 << power) + 1]);
        for divisor in (1..2000).chain(near_powers).chain([last]) {
            let top = last / divisor * divisor;
            for dividend in [0, 1, divisor - 1, divisor, top - 1, top, last] {
                assert_eq!(Divisor::new(divisor).div_rem(dividend), (dividend / divisor, dividend % divisor));
            }
        }
    }
}
