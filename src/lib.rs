//! The `polynest` command: compiler wrappers, diagnosis and benchmarks. It holds no optimizer
//! logic.

mod bench;
mod cargo;
mod cli;
mod doctor;
mod explain;
mod jscop;
pub mod language;
pub mod plugin;
pub mod process;
mod report;
mod store;
pub mod trace;
mod tune;
mod wrapper;

pub use cli::run;
