//! The `polynest` command: compiler wrappers, diagnosis, experiments and benchmarks. It holds no
//! optimizer logic.

mod bench;
mod cargo;
mod chart;
mod cli;
mod doctor;
mod explain;
mod files;
mod jscop;
pub mod language;
mod markup;
mod output;
pub mod plugin;
pub mod process;
pub mod records;
mod report;
mod store;
pub mod trace;
mod tune;
mod wrapper;

pub use cli::run;
