//! The `polynest` command: compiler wrappers, diagnosis and benchmarks. It holds no optimizer
//! logic.

mod bench;
mod cargo;
mod cli;
mod doctor;
pub mod language;
pub mod plugin;
pub mod process;
mod store;
pub mod trace;
mod wrapper;

pub use cli::run;
