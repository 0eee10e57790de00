//! The path of one function through the optimizer.

use polynest_llvm::{Analyses, Function};
use polynest_options::Options;

/// Optimizes the nests of a function, and returns whether it changed.
pub fn optimize_function<'m>(_: Function<'m>, _: &Analyses<'m>, _: &Options) -> bool {
    false
}

/// Prints the models of a function's nests.
pub fn print_scops<'m>(_: Function<'m>, _: &Analyses<'m>, _: &Options) {}
