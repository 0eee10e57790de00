//! Schedules that users write: scripts, isl schedules and JSCoP files. Knows no LLVM.
//!
//! Each becomes an [`Outline`], which the planner completes and the checker judges.
//!
//! ```
//! let file = polynest_script::File::parse(b"polynest-schedule 1\nnest kernel/1\n  tile i0 64\n")?;
//! assert_eq!(file.sections[0].function, "kernel");
//! # Ok::<(), polynest_script::Error>(())
//! ```

mod commands;
mod file;
pub mod jscop;
mod notation;
mod planning;
mod times;
mod transform;
mod words;

pub use file::{File, HEADER, Section, fingerprint, heading};
pub use planning::{Failure, plan, plan_outline};
pub use polynest_schedule::Outline;

/// What is wrong with a schedule file, and where.
#[derive(Clone, PartialEq, Debug, thiserror::Error)]
#[error("{}:{}: {message}", at.line, at.column)]
pub struct Error {
    pub at: Position,
    pub message: String,
}

/// Counted from one, in characters.
#[derive(Clone, Copy, PartialEq, Debug)]
pub struct Position {
    pub line: usize,
    pub column: usize,
}

impl Position {
    pub fn error(self, message: impl Into<String>) -> Error {
        Error { at: self, message: message.into() }
    }
}

fn decode(bytes: &[u8]) -> std::borrow::Cow<'_, str> {
    encoding_rs::UTF_8.decode(bytes).0
}
