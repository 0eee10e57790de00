//! Finds each memory access and side effect of the IR in the ledger.

use super::*;
use crate::ledger::{Effect, Role};
use crate::trace::Event;
use polynest_llvm::{Analyses, Block, Value};
use rustc_hash::{FxHashMap, FxHashSet};

pub fn check<'m>(
    analyses: &Analyses<'m>,
    nest: &Nest<'m>,
    trace: &Trace<'m>,
) -> Result<(), Decline<'m>> {
    let mut accesses: FxHashMap<Value<'m>, Vec<(i64, &Role)>> = FxHashMap::default();
    for (cell, role) in trace.ledger.accesses() {
        let cell = &trace.cells[cell];
        if let Some(source) = cell.source {
            accesses.entry(source).or_default().push((cell.ty.bytes(), role));
        }
    }
    let effects: FxHashMap<_, _> = trace.ledger.effects().collect();
    for instruction in reached_blocks(nest, trace).into_iter().flat_map(Block::instructions) {
        let entries = accesses.get(&instruction).map_or(&[][..], |entries| entries);
        let writes = entries.iter().any(|entry| entry.1.written().is_some());
        let is_entered = match (analyses.accessed_bytes(instruction), effects.get(&instruction)) {
            (Some(_), Some(effect)) => matches!(effect, Effect::Argument),
            (Some(bytes), None) => {
                !entries.is_empty()
                    && entries.iter().all(|entry| entry.0 == bytes)
                    && writes == instruction.may_have_side_effects()
            }
            (None, Some(_)) => true,
            // A copy, a fill or an array assignment.
            (None, None) => {
                writes || !instruction.may_read_memory() && !instruction.may_have_side_effects()
            }
        };
        if !is_entered {
            return Err(finding("an instruction is missing from the ledger", Some(instruction)));
        }
    }
    Ok(())
}

/// The blocks that can be reached without an edge that the walk has ruled out.
fn reached_blocks<'m>(nest: &Nest<'m>, trace: &Trace<'m>) -> Vec<Block<'m>> {
    let skipped = trace.events.iter().filter_map(|event| match event {
        Event::Skip(from, to) => Some((*from, *to)),
        _ => None,
    });
    let skipped: FxHashSet<_> = skipped.collect();
    let (mut reached, mut pending) = (FxHashSet::default(), vec![nest.header()]);
    while let Some(block) = pending.pop() {
        if nest.contains(block) && reached.insert(block) {
            let successors = block.successors().into_iter();
            pending.extend(successors.filter(|&to| !skipped.contains(&(block, to))));
        }
    }
    nest.blocks.iter().copied().filter(|block| reached.contains(block)).collect()
}
