//! The stack that generated functions take, estimated before the back end has laid it out.
//!
//! A frame holds the function's stack slots, and a spill slot for each live value that gets no
//! register. The estimate supposes that none gets one, at the point where most are live, and that
//! the back end keeps as many values again alive, by hoisting and reordering instructions.

use super::*;
use polynest_llvm::Type;
use rustc_hash::FxHashSet;

/// The return address, saved registers, alignment and the red zone.
const FIXED_BYTES: i64 = 512;

impl<'m> Emitter<'_, 'm> {
    /// The `number`th slot through which a loop reaches the lanes of a vector. Such a slot never
    /// becomes a register, so all those loops in a function use the same few.
    pub(crate) fn lane_slot(&mut self, ty: Type<'m>, number: usize) -> Value<'m> {
        *self.lane_slots.entry((ty, number)).or_insert_with(|| self.b.slot(ty, 1, 8))
    }
}

/// The bytes that the deepest chain of calls among a nest's functions takes: the first calls a
/// team's entry, and that a worker. The functions must be in their final form.
pub fn stack_bytes(functions: &[Function], target: &Target) -> i64 {
    depth(functions[0], functions, target)
}

fn depth<'m>(function: Function<'m>, functions: &[Function<'m>], target: &Target) -> i64 {
    let is_called = |callee: &&Function<'m>| {
        callee.calls().iter().filter_map(|call| call.block()).any(|at| at.function() == function)
    };
    let callees = functions.iter().filter(is_called);
    let deepest = callees.map(|&callee| depth(callee, functions, target)).max().unwrap_or(0);
    let slots: i64 = function.entry().instructions().iter().filter_map(|i| i.slot_bytes()).sum();
    FIXED_BYTES + slots + 2 * most_live_bytes(function, target) + deepest
}

fn most_live_bytes(function: Function, target: &Target) -> i64 {
    let (mut most, mut live_at_end) = (0, live_at_ends(function));
    for block in function.blocks() {
        let mut live = live_at_end.remove(&block).unwrap_or_default();
        let mut bytes: i64 = live.iter().map(|&value| spill_bytes(value, target)).sum();
        for instruction in block.instructions().into_iter().rev() {
            most = most.max(bytes);
            if instruction.is_phi() {
                break;
            }
            if live.remove(&instruction) {
                bytes -= spill_bytes(instruction, target);
            }
            for operand in instruction.operands() {
                if needs_register(operand, block) && live.insert(operand) {
                    bytes += spill_bytes(operand, target);
                }
            }
        }
    }
    most
}

/// A load whose only user is in its own block moves there, or becomes that user's operand.
fn needs_register<'m>(operand: Value<'m>, user: Block<'m>) -> bool {
    let is_folded = |home| home == user && operand.is_load() && operand.users().len() == 1;
    operand.block().is_some_and(|home| !is_folded(home))
}

/// For each block, the instructions whose values are still needed at its end.
fn live_at_ends<'m>(function: Function<'m>) -> FxHashMap<Block<'m>, FxHashSet<Value<'m>>> {
    let blocks = function.blocks();
    let predecessors: FxHashMap<_, _> = blocks.iter().map(|&b| (b, b.predecessors())).collect();
    let mut live = FxHashMap::<_, FxHashSet<_>>::default();
    // Each entry is a value that is needed at the end of a block.
    let mut pending = Vec::new();
    let needed_at_start = |block: Block<'m>, value: Value<'m>, pending: &mut Vec<_>| {
        if value.block().is_some_and(|home| home != block) {
            pending.extend(predecessors[&block].iter().map(|&before| (before, value)));
        }
    };
    for (block, user) in
        blocks.iter().flat_map(|&b| b.instructions().into_iter().map(move |i| (b, i)))
    {
        if user.is_phi() {
            pending.extend(user.incoming().into_iter().filter(|entry| entry.1.block().is_some()));
        } else {
            user.operands()
                .into_iter()
                .for_each(|value| needed_at_start(block, value, &mut pending));
        }
        while let Some((block, value)) = pending.pop() {
            if live.entry(block).or_default().insert(value) {
                needed_at_start(block, value, &mut pending);
            }
        }
    }
    live
}

/// A vector takes whole registers, however narrow its elements are.
fn spill_bytes(value: Value, target: &Target) -> i64 {
    let (lanes, register) = (value.ty().lanes(), target.vector_bytes.max(8));
    let bytes = (lanes * value.ty().element().map_or(8, Scalar::bytes)) as u64;
    if lanes == 1 { 8 } else { bytes.next_multiple_of(register as u64) as i64 }
}
