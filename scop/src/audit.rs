//! Checks the lifter's work against the IR, on every compilation. Shares no code with the walk.
//!
//! The model is right if it does all that the source does, and if the guard tests all that the
//! model takes for granted. The audit cannot prove that, but it finds what was left out:
//!
//! 1. Each instruction that LLVM says may touch memory or have a side effect has an entry in the
//!    ledger, of the right kind and size, unless the guard rules out every way to its block.
//! 2. Each entry lies in a region of the overlap check, and no write can reach a trusted cell
//!    unseen by being in that cell's own region.
//! 3. Each load that became a parameter has an entry.
//! 4. Each 64-bit parameter that generated code takes for a number has a range check.
//!
//! A nest that fails is declined with an internal error, and runs as it was written.

mod instructions;
mod memory;
mod ranges;
#[cfg(test)]
mod tests;

use crate::trace::Trace;
use crate::{Decline, Nest, Reason, Source};
use polynest_model::Scop;
use polynest_sets::Solver;

pub fn audit<'m>(
    source: &Source<'_, 'm>,
    nest: &Nest<'m>,
    trace: &Trace<'m>,
    scop: &Scop,
    solver: &Solver,
) -> Result<(), Decline<'m>> {
    instructions::check(source.analyses, nest, trace)?;
    memory::check(trace, scop, solver)?;
    ranges::check(scop, solver)
}

fn finding<'m>(what: &'static str, at: Option<polynest_llvm::Value<'m>>) -> Decline<'m> {
    Decline { reason: Reason::Audit(what), at }
}
