//! Messages and calls to the application.
#![allow(unsafe_code)]

use std::ffi::{CString, c_char, c_int};
use std::fmt;
use std::mem::transmute;
use std::panic::{AssertUnwindSafe, catch_unwind};

use any3d_runtime::Error;

use crate::store::Handle;
use crate::types::{Type, UNKNOWN};

/// An `ANARIStatusSeverity`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Severity {
    Error = 2,
    Warning = 3,
    Info = 5,
    Debug = 6,
}

/// An `ANARIStatusCode`.
#[derive(Clone, Copy, Debug)]
pub enum Code {
    NoError,
    Unknown,
    InvalidArgument,
    InvalidOperation,
    OutOfMemory,
    UnsupportedDevice,
}

/// A status message.
#[derive(Debug)]
pub struct Notice {
    pub source: (Handle, Type),
    pub severity: Severity,
    pub code: Code,
    pub text: String,
}

/// The result of a call of the application's.
pub type Outcome<T> = Result<T, Notice>;

impl Notice {
    pub fn error(code: Code, text: impl Into<String>) -> Self {
        Self { source: (0, UNKNOWN), severity: Severity::Error, code, text: text.into() }
    }

    pub fn argument(text: impl Into<String>) -> Self {
        Self::error(Code::InvalidArgument, text)
    }

    pub fn operation(text: impl Into<String>) -> Self {
        Self::error(Code::InvalidOperation, text)
    }

    pub fn warning(text: impl Into<String>) -> Self {
        Self { severity: Severity::Warning, ..Self::argument(text) }
    }

    pub fn info(text: impl Into<String>) -> Self {
        Self { severity: Severity::Info, ..Self::error(Code::NoError, text) }
    }
}

impl fmt::Display for Notice {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(&self.text)
    }
}

impl From<Error> for Notice {
    fn from(error: Error) -> Self {
        let code = match error {
            Error::UnknownDevice(_) | Error::Unavailable(_) => Code::UnsupportedDevice,
            Error::OutOfMemory { .. } => Code::OutOfMemory,
            Error::Argument { .. } => Code::InvalidArgument,
            _ => Code::Unknown,
        };
        Self::error(code, error.to_string())
    }
}

/// Turns a panic into an error.
pub fn guarded<T>(work: impl FnOnce() -> Outcome<T>) -> Outcome<T> {
    catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(|panic| {
        let text = panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref().copied());
        Err(Notice::error(Code::Unknown, format!("any3d has a bug: {}", text.unwrap_or("it panicked"))))
    })
}

/// The address of a function of the application's, or zero, and its first argument.
#[derive(Clone, Copy, Debug, Default)]
#[repr(C)]
pub struct Callback {
    pub function: usize,
    pub user: usize,
}

impl Callback {
    /// Calls an `ANARIStatusCallback`. Without one, errors go to the standard error stream.
    pub fn report(self, device: Handle, Notice { source, severity, code, text }: Notice) {
        type Function = extern "C" fn(usize, Handle, Handle, Type, c_int, c_int, *const c_char);
        // SAFETY: the application gave it as that type.
        match unsafe { transmute::<usize, Option<Function>>(self.function) } {
            Some(function) => {
                let text = CString::new(text.replace('\0', "")).unwrap_or_default();
                function(
                    self.user,
                    device,
                    source.0,
                    source.1,
                    severity as c_int,
                    code as c_int,
                    text.as_ptr(),
                );
            }
            None if severity == Severity::Error => {
                std::io::Write::write_all(&mut std::io::stderr(), format!("any3d: {text}\n").as_bytes()).ok();
            }
            None => {}
        }
    }

    /// Calls an `ANARIFrameCompletionCallback`.
    pub fn complete(self, device: Handle, frame: Handle) {
        // SAFETY: the application gave it as that type.
        let function =
            unsafe { transmute::<usize, Option<extern "C" fn(usize, Handle, Handle)>>(self.function) };
        function.inspect(|function| function(self.user, device, frame));
    }

    /// Calls an `ANARIMemoryDeleter`.
    pub fn delete(self, memory: usize) {
        // SAFETY: the application gave it as that type.
        let function = unsafe { transmute::<usize, Option<extern "C" fn(usize, usize)>>(self.function) };
        function.inspect(|function| function(self.user, memory));
    }
}
