//! The options of the optimizer, and their one grammar: `name;name=value;no-name`.
//!
//! ```
//! let options: polynest_options::Options = "trace; no-canonicalize".parse()?;
//! assert!(options.trace && !options.canonicalize);
//! # Ok::<(), polynest_options::Error>(())
//! ```

mod grammar;
mod pattern;
mod table;

pub use grammar::{Error, Row};
pub use pattern::Pattern;
pub use table::{Options, Schedule, TABLE};

/// The environment variable that every host reads options from.
pub const VARIABLE: &str = "POLYNEST_OPTIONS";
