//! Random, well-defined loop nests in C, C++ and Rust, run with and without the plugin to find a difference.
//!
//! ```no_run
//! use polynest_generator::{Campaign, Subject};
//!
//! let plugin = Subject::Plugin("target/release/libpolynest.so".into());
//! let report = Campaign::new(plugin, 0..64, "target/generator".into()).run(|_| {})?;
//! assert!(report.failures.is_empty(), "{report}");
//! assert!(report.fast * 2 > report.programs, "{report}");
//! # anyhow::Ok(())
//! ```

mod affine;
mod campaign;
mod compare;
mod configuration;
mod dialect;
mod emit;
mod exact;
mod extents;
mod generate;
mod memory;
mod program;
mod report;
mod shrink;
mod step;
mod toolchain;
mod visit;

pub use campaign::Campaign;
pub use compare::Fault;
pub use emit::source;
pub use generate::generate;
pub use program::Program;
pub use report::{Failure, Report, Tally};
pub use toolchain::Subject;
