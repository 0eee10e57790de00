//! Rewrites a nest's model into one that computes the same and is easier to plan. Knows no LLVM.
//!
//! Nothing here is trusted. Each rewrite returns a new model with a witness, from which
//! `polynest-verify` proves it equivalent to the model before.

mod density;
mod diagonals;
mod private;

pub use density::Sparse;

use polynest_model::{Rewritten, Scop};
use polynest_sets::Solver;

/// The rewrites that apply, each made to the result of the one before.
pub fn rewrite(lifted: &Scop, solver: &Solver) -> Result<Vec<Rewritten>, Sparse> {
    let mut steps = Vec::from_iter(density::assume_dense(lifted, solver)?);
    let mut apply = |rewrite: &dyn Fn(&Scop) -> Option<Rewritten>| {
        if solver.status().is_ok() {
            let step = rewrite(steps.last().map_or(lifted, |last| &last.scop));
            steps.extend(step);
        }
    };
    apply(&|scop| diagonals::straighten(scop, solver));
    for array in 0..lifted.arrays.len() {
        apply(&|scop| private::privatize(scop, array, solver));
    }
    Ok(steps)
}
