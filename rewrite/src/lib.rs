//! Rewrites a nest's model into one that computes the same and is easier to plan.

mod density;
mod diagonals;
mod private;

pub use density::Sparse;

use polynest_model::Scop;
use polynest_sets::Solver;

pub fn rewrite(scop: &mut Scop, solver: &Solver) -> Result<(), Sparse> {
    density::assume_dense(scop, solver)?;
    diagonals::straighten(scop, solver);
    private::privatize(scop, solver);
    Ok(())
}
