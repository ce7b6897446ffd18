//! Numbers in float64 that remember how they were made, for gradients in reverse mode.

use std::cell::RefCell;
use std::iter::Sum;
use std::ops::{Add, Div, Mul, Neg, Sub};

/// A constant, unless it has a node on this thread's tape.
#[derive(Clone, Copy, Default)]
pub struct Real {
    pub value: f64,
    node: Option<u32>,
}

#[derive(Clone, Copy, Default)]
struct Node {
    /// Each input's node, and the slope by it.
    inputs: [(Option<u32>, f64); 2],
    gradient: f64,
}

thread_local!(static TAPE: RefCell<Vec<Node>> = const { RefCell::new(Vec::new()) });

fn record(value: f64, inputs: [(Option<u32>, f64); 2]) -> Real {
    TAPE.with_borrow_mut(|tape| {
        tape.push(Node { inputs, gradient: 0.0 });
        Real { value, node: Some(tape.len() as u32 - 1) }
    })
}

fn derived(value: f64, inputs: [(Option<u32>, f64); 2]) -> Real {
    if inputs.iter().all(|(node, _)| node.is_none()) { value.into() } else { record(value, inputs) }
}

pub fn len() -> usize {
    TAPE.with_borrow(Vec::len)
}

/// Forgets the nodes from `first` on.
pub fn rewind(first: usize) {
    TAPE.with_borrow_mut(|tape| tape.truncate(first));
}

/// Hands the gradient of each node from `first` on to its inputs.
pub fn propagate(first: usize) {
    TAPE.with_borrow_mut(|tape| {
        for at in (first..tape.len()).rev() {
            let Node { inputs, gradient } = tape[at];
            for (input, slope) in inputs {
                // What was culled may have slopes that are not finite.
                if let Some(input) = input.filter(|_| gradient != 0.0) {
                    tape[input as usize].gradient += slope * gradient;
                }
            }
        }
    });
}

impl Real {
    pub fn variable(value: impl Into<f64>) -> Self {
        record(value.into(), Default::default())
    }

    pub fn gradient(self) -> f64 {
        self.node.map_or(0.0, |node| TAPE.with_borrow(|tape| tape[node as usize].gradient))
    }

    /// Adds this number times `weight` to the loss.
    pub fn pull(self, weight: f64) {
        if let Some(node) = self.node {
            TAPE.with_borrow_mut(|tape| tape[node as usize].gradient += weight);
        }
    }

    fn through(self, value: f64, slope: f64) -> Self {
        derived(value, [(self.node, slope), (None, 0.0)])
    }

    pub fn squared(self) -> Self {
        self * self
    }

    pub fn sqrt(self) -> Self {
        self.through(self.value.sqrt(), 0.5 / self.value.sqrt())
    }

    pub fn exp(self) -> Self {
        self.through(self.value.exp(), self.value.exp())
    }

    pub fn atan2(self, x: Self) -> Self {
        let square = self.value.powi(2) + x.value.powi(2);
        derived(self.value.atan2(x.value), [(self.node, x.value / square), (x.node, -self.value / square)])
    }

    pub fn min(self, other: impl Into<Self>) -> Self {
        Some(other.into()).filter(|other| other.value < self.value).unwrap_or(self)
    }

    pub fn max(self, other: impl Into<Self>) -> Self {
        Some(other.into()).filter(|other| other.value > self.value).unwrap_or(self)
    }
}

impl From<f64> for Real {
    fn from(value: f64) -> Self {
        Self { value, node: None }
    }
}

macro_rules! operator {
    ($name:ident, $method:ident, |$a:ident, $b:ident| $slopes:expr) => {
        impl<T: Into<Real>> $name<T> for Real {
            type Output = Self;

            fn $method(self, other: T) -> Self {
                let other: Self = other.into();
                let ($a, $b) = (self.value, other.value);
                let [left, right] = $slopes;
                derived($a.$method($b), [(self.node, left), (other.node, right)])
            }
        }
    };
}

operator!(Add, add, |a, b| [1.0, 1.0]);
operator!(Sub, sub, |a, b| [1.0, -1.0]);
operator!(Mul, mul, |a, b| [b, a]);
operator!(Div, div, |a, b| [b.recip(), -a * b.powi(-2)]);

impl Neg for Real {
    type Output = Self;

    fn neg(self) -> Self {
        self.through(-self.value, -1.0)
    }
}

impl Sum for Real {
    fn sum<I: Iterator<Item = Self>>(terms: I) -> Self {
        terms.reduce(Add::add).unwrap_or_default()
    }
}
