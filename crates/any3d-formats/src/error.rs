//! The crate's one error type.

use std::fmt::Display;
use std::io;
use std::path::{Path, PathBuf};

/// The result of any call in this crate.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why a file could not be read or written. The message names the file and the line, field or limit.
#[derive(Debug, thiserror::Error)]
#[error("{}{message}", .path.as_ref().map_or(String::new(), |path| format!("{}: ", path.display())))]
pub struct Error {
    kind: ErrorKind,
    path: Option<PathBuf>,
    message: String,
}

/// The class of an [`Error`], for callers that react to some of them.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ErrorKind {
    /// The operating system refused an operation.
    Io(io::ErrorKind),
    /// The file's name has no known extension.
    UnknownFormat,
    /// The content is not what the file's name says.
    Mislabelled,
    /// The file has no header: read it with [`read_raw_volume`](crate::read_raw_volume).
    RawLayoutNeeded,
    /// The file ends early.
    Truncated,
    /// The file or argument breaks the rules of its format.
    Invalid,
    /// The file uses a part of its format that is not read.
    Unsupported,
    /// The data is past a limit of the format or of this crate.
    Limit,
    /// The data does not fit in memory.
    OutOfMemory,
}

impl Error {
    /// The class of this error.
    pub fn kind(&self) -> ErrorKind {
        self.kind
    }

    /// The file that the caller named, if the call took one.
    pub fn path(&self) -> Option<&Path> {
        self.path.as_deref()
    }

    /// An error for a format that another crate defines. [`in_file`](Self::in_file) adds the file.
    pub fn new(kind: ErrorKind, message: impl Into<String>) -> Self {
        Self { kind, path: None, message: message.into() }
    }

    /// The same error, with a message that starts with `path`.
    pub fn in_file(self, path: impl AsRef<Path>) -> Self {
        Self { path: Some(path.as_ref().to_owned()), ..self }
    }

    /// Prefixes the message with a place inside the file, such as a line or a field.
    pub(crate) fn at(self, place: impl Display) -> Self {
        Self { message: format!("{place}: {}", self.message), ..self }
    }
}

impl From<io::Error> for Error {
    fn from(error: io::Error) -> Self {
        // Decoders pass their own errors up through `Read`.
        error.downcast().unwrap_or_else(|error| match error.kind() {
            io::ErrorKind::UnexpectedEof => error!(Truncated, "the file is truncated"),
            kind => Self::new(ErrorKind::Io(kind), error.to_string()),
        })
    }
}

/// An [`Error`] of the named kind with a formatted message.
macro_rules! error {
    ($kind:ident, $($message:tt)+) => {
        $crate::Error::new($crate::ErrorKind::$kind, format!($($message)+))
    };
}

/// Returns early with an [`error!`].
macro_rules! bail {
    ($($arguments:tt)+) => {
        return Err($crate::error::error!($($arguments)+))
    };
}

pub(crate) use {bail, error};

/// Text from a file, made short and printable for a message.
pub(crate) fn quoted(text: &str) -> String {
    const SHOWN: usize = 60;
    let mut chars = text.chars().map(|c| if c.is_control() { char::REPLACEMENT_CHARACTER } else { c });
    let start: String = chars.by_ref().take(SHOWN).collect();
    format!("`{start}{}`", if chars.next().is_some() { "..." } else { "" })
}
