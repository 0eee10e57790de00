//! Keeps the host from unrolling a counted loop around other loops, such as one over twelve months.
//!
//! The copies would run no faster, and as many statements they would hide the loop from the planner.

use polynest_llvm::{Analyses, Block, Function, Kind, Value};
use std::collections::HashMap;

/// Shorter loops make few copies, and often index small arrays that unrolling puts in registers.
const MIN_TRIPS: u64 = 5;

/// The property that tells this ban on unrolling from the user's own.
pub const ROLLED: &str = "polynest.rolled";

pub fn keep_outer_loops<'m>(analyses: &Analyses<'m>, function: Function<'m>) {
    let loops = analyses.outline(function).loops;
    let parents: HashMap<_, _> = loops.iter().map(|found| (found.header, found.parent)).collect();
    let around = |first: Option<Block<'m>>| std::iter::successors(first, |header| parents[header]);
    let latch = |header: Block<'m>| {
        let is_inside =
            |&block: &Block<'m>| around(analyses.innermost_loop(block)).any(|h| h == header);
        Some(header.predecessors().into_iter().find(is_inside)?.terminator())
    };
    let trips = |header: Block<'m>| trip_count(analyses, header, latch(header)?);
    let unbounded = loops.iter().filter(|found| trips(found.header).is_none());
    for header in unbounded.flat_map(|found| around(found.parent)) {
        let has_hint =
            |latch: &Value| latch.loop_properties().iter().any(|p| p.0.contains("unroll"));
        if let Some(latch) = latch(header).filter(|latch| !has_hint(latch))
            && trips(header) >= Some(MIN_TRIPS)
            && !reads_table(analyses, header)
        {
            latch.add_loop_properties(&[("llvm.loop.unroll.disable", false), (ROLLED, false)]);
        }
    }
}

/// Roughly, if a counter runs from one constant to another.
fn trip_count<'m>(analyses: &Analyses<'m>, header: Block<'m>, latch: Value<'m>) -> Option<u64> {
    let constant = |value| match analyses.kind(value) {
        Kind::Constant(bits) => Some(bits as i32),
        _ => None,
    };
    let operands = |value| match analyses.kind(value) {
        Kind::Apply(_, _, operands) => operands,
        _ => vec![value],
    };
    let Kind::Branch(test, ..) = analyses.kind(latch) else { return None };
    let &[counter, end] = &operands(test)[..] else { return None };
    let phi = operands(counter).into_iter().find(|value| header.phis().contains(value))?;
    let start = phi.operands().into_iter().find_map(constant)?;
    Some(start.abs_diff(constant(end)?).into())
}

/// Whether a counter indexes a constant table, whose entries unrolling would fold into the code.
fn reads_table<'m>(analyses: &Analyses<'m>, header: Block<'m>) -> bool {
    let users = header.phis().into_iter().flat_map(Value::users);
    let mut users = users.flat_map(|user| user.users().into_iter().chain([user]));
    users.any(|user| matches!(analyses.kind(user), Kind::Offset(base, ..) if base.is_immutable()))
}
