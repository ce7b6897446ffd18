//! Comparisons, and the test of a float's class.

use std::num::FpCategory;

use half::f16;

use super::operation::{Operation, Value, test};

/// The outcomes of a comparison that make it true.
#[derive(Clone, Copy)]
pub(crate) struct Predicate {
    less: bool,
    equal: bool,
    greater: bool,
    unordered: bool,
}

impl Predicate {
    pub fn parse(name: &str) -> Option<Self> {
        // In the hardware's order, where an index's four bits are the four outcomes.
        const NAMES: [&str; 16] = [
            "f", "lt", "eq", "le", "gt", "lg", "ge", "o", "u", "nge", "nlg", "ngt", "nle", "neq", "nlt",
            "tru",
        ];
        let name = match name {
            "ne" => "lg",
            "t" => "tru",
            _ => name,
        };
        let bits = NAMES.iter().position(|known| *known == name)?;
        Some(Self {
            less: bits & 1 != 0,
            equal: bits & 2 != 0,
            greater: bits & 4 != 0,
            unordered: bits & 8 != 0,
        })
    }

    #[inline(always)]
    pub fn holds<T: PartialOrd>(self, a: T, b: T) -> bool {
        let (less, equal, greater) = (a < b, a == b, a > b);
        self.less & less
            | self.equal & equal
            | self.greater & greater
            | self.unordered & !(less | equal | greater)
    }

    fn on<T: Value + PartialOrd>(self) -> Operation {
        test(move |a: T, b: T| self.holds(a, b))
    }
}

/// `classes` has a bit for each of: signalling NaN, quiet NaN, then -inf to +inf in eight steps.
fn is_in(classes: u32, category: FpCategory, is_negative: bool, is_quiet: bool) -> bool {
    let from_zero = match category {
        FpCategory::Nan => return classes >> u32::from(is_quiet) & 1 == 1,
        FpCategory::Zero => 0,
        FpCategory::Subnormal => 1,
        FpCategory::Normal => 2,
        FpCategory::Infinite => 3,
    };
    classes >> (if is_negative { 5 - from_zero } else { 6 + from_zero }) & 1 == 1
}

/// `name` is such as `lt_f32`.
pub(super) fn find(name: &str) -> Option<Operation> {
    Some(match name.split_once('_')? {
        ("class", "f16") => test(|bits: u16, classes: u16| {
            is_in(classes.into(), f16::from_bits(bits).classify(), bits >> 15 == 1, bits >> 9 & 1 == 1)
        }),
        ("class", "f32") => test(|a: f32, classes| {
            is_in(classes, a.classify(), a.is_sign_negative(), a.to_bits() >> 22 & 1 == 1)
        }),
        ("class", "f64") => test(|a: f64, classes| {
            is_in(classes, a.classify(), a.is_sign_negative(), a.to_bits() >> 51 & 1 == 1)
        }),
        (predicate, kind) => {
            let predicate = Predicate::parse(predicate)?;
            match kind {
                "u16" => predicate.on::<u16>(),
                "i16" => predicate.on::<i16>(),
                "u32" => predicate.on::<u32>(),
                "i32" => predicate.on::<i32>(),
                "u64" => predicate.on::<u64>(),
                "i64" => predicate.on::<i64>(),
                "f16" => super::float::on_halves(predicate.on::<f32>()),
                "f32" => predicate.on::<f32>(),
                "f64" => predicate.on::<f64>(),
                _ => return None,
            }
        }
    })
}
