//! Limits the size of generated code, which is what the time of the host's back end follows.

use crate::miss::Miss;
use polynest_llvm::{Analyses, Function, Kind, Value};
use polynest_model::Operator::{SDiv, SRem, UDiv, URem};
use polynest_schedule::Refusal;

/// An operation that runs lane by lane takes out two operands, computes, and puts the result back.
const PER_LANE: u64 = 4;

/// Refuses functions that give the back end more than `limit` instructions.
pub fn check<'m>(
    functions: &[Function<'m>],
    analyses: &Analyses<'m>,
    limit: u64,
) -> Result<(), Miss<'m>> {
    let expanded = |value: Value<'m>| match analyses.kind(value) {
        // No supported target divides vectors of integers.
        Kind::Apply(SDiv | UDiv | SRem | URem, _, args) if !args[1].is_constant() => {
            PER_LANE * value.ty().lanes() as u64
        }
        _ => 1,
    };
    let blocks = functions.iter().flat_map(|function| function.blocks());
    let size: u64 = blocks.flat_map(|block| block.instructions()).map(expanded).sum();
    if size <= limit { Ok(()) } else { Err(Refusal::TooLarge.into()) }
}
