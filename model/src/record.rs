//! What became of one nest, as option `export` writes it.

use crate::{Plan, Scop, Target};
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Record {
    /// [`Record::VERSION`] of the writer.
    pub version: u32,
    /// The function, then the loop's position among its siblings at each depth: `kernel/2.1`.
    /// Neighbours that are modelled together have a range, as in `kernel/1-2`.
    pub name: String,
    /// The symbol name.
    pub function: String,
    /// The translation unit's source file.
    pub module: String,
    /// Empty without debug locations, and then the line and column are zero.
    pub file: String,
    pub line: u32,
    pub column: u32,
    pub target: Target,
    /// Missing if the nest has no model.
    pub scop: Option<Scop>,
    /// Present exactly if the nest was optimized.
    pub plan: Option<Plan>,
    pub miss: Option<Missed>,
}

/// Why a nest stays as it is.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Missed {
    /// As in optimization records.
    pub sort: String,
    pub message: String,
    /// The line of the cause, if it is known.
    pub line: Option<u32>,
}

impl Record {
    /// Raised whenever a field, here or in the model, changes its meaning or goes away.
    pub const VERSION: u32 = 1;
}
