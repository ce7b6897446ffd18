//! The error of a dispatch.

use std::fmt::{self, Display};

/// Why a dispatch stopped: what went wrong, and in which lane, instruction, wave and group.
#[derive(Debug, Clone)]
pub struct Fault(String);

pub(crate) type Result<T> = std::result::Result<T, Fault>;

impl Fault {
    #[cold]
    pub(crate) fn new(message: impl Display) -> Self {
        Self(message.to_string())
    }

    /// Adds where it happened.
    #[cold]
    pub(crate) fn within(self, place: impl Display) -> Self {
        Self(format!("{}, in {place}", self.0))
    }
}

impl Display for Fault {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(&self.0)
    }
}

impl std::error::Error for Fault {}

/// Returns a fault with a formatted message.
macro_rules! fail {
    ($($message:tt)*) => {
        return Err($crate::Fault::new(format_args!($($message)*)))
    };
}
pub(crate) use fail;

pub(crate) fn unknown_instruction() -> Fault {
    Fault::new("unknown instruction")
}
