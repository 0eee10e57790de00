//! Keeps the host from unrolling a counted loop around other loops, such as one over twelve months.
//!
//! The copies would run no faster, and as many statements they would hide the loop from the planner.

use crate::folding;
use crate::loops::Loops;
use polynest_llvm::{Analyses, Block, Function, Kind, Value};

/// Shorter loops make few copies, and often index small arrays that unrolling puts in registers.
const MIN_TRIPS: u64 = 5;

/// The property that tells this ban on unrolling from the user's own.
pub const ROLLED: &str = "polynest.rolled";

pub fn keep_outer_loops<'m>(analyses: &Analyses<'m>, function: Function<'m>) {
    let loops = Loops::of(analyses, function);
    let has_hint = |latch: &Value| latch.loop_properties().iter().any(|p| p.0.contains("unroll"));
    for &header in &loops.headers {
        if let Some(latch) = loops.latch(header).filter(|latch| !has_hint(latch))
            && loops.trips(header) >= Some(MIN_TRIPS)
            && loops.within(header).any(|inner| loops.trips(inner).is_none())
            && !reads_table(analyses, header)
            && !folding::may_fold_after_inlining(&loops, header)
        {
            latch.add_loop_properties(&[("llvm.loop.unroll.disable", false), (ROLLED, false)]);
        }
    }
}

/// Whether a counter indexes a constant table, whose entries unrolling would fold into the code.
fn reads_table<'m>(analyses: &Analyses<'m>, header: Block<'m>) -> bool {
    let users = header.phis().into_iter().flat_map(Value::users);
    let mut users = users.flat_map(|user| user.users().into_iter().chain([user]));
    users.any(|user| matches!(analyses.kind(user), Kind::Offset(base, ..) if base.is_immutable()))
}
