//! The loops and calls of a function.

use crate::ir::list;
use crate::shim::*;
use crate::{Analyses, Block, Function, Location};
use llvm_sys::LLVMOpcode;
use llvm_sys::core::*;
use llvm_sys::prelude::*;
use std::collections::{HashMap, HashSet};
use std::ffi::c_void;

/// A natural loop.
#[derive(Clone, Copy, Debug)]
pub struct OutlineLoop<'m> {
    pub header: Block<'m>,
    /// The header of the loop around this one.
    pub parent: Option<Block<'m>>,
    /// The edges that leave the loop, less those on the way to a panic or an exception.
    pub exits: usize,
}

/// A call that is neither to an intrinsic nor to a pure mathematical function.
#[derive(Clone, Copy, Debug)]
pub struct OutlineCall<'m> {
    /// `None` for an indirect call or inline assembly.
    pub callee: Option<Function<'m>>,
    /// The header of the innermost loop around the call.
    pub within: Option<Block<'m>>,
}

/// The loops of a function and its calls, less the calls on the way to a panic or an exception.
#[derive(Clone, Default, Debug)]
pub struct Outline<'m> {
    pub loops: Vec<OutlineLoop<'m>>,
    pub calls: Vec<OutlineCall<'m>>,
}

impl<'m> Analyses<'m> {
    /// The outline of a function definition.
    pub fn outline(&self, function: Function<'m>) -> Outline<'m> {
        let block_or_none = |raw: LLVMBasicBlockRef| (!raw.is_null()).then(|| Block::new(raw));
        let mut outline = Outline::default();
        // SAFETY: a pass sees well-formed IR, and nothing changes it during the walk.
        unsafe {
            let blocks: Vec<_> =
                list(LLVMGetFirstBasicBlock(function.0), |b| LLVMGetNextBasicBlock(b)).collect();
            let returning = returning_blocks(&blocks);
            for block in blocks {
                let within = block_or_none(polynest_innermost_loop(self.managers, block));
                if let Some(header) = within.filter(|header| header.0 == block) {
                    let parent = block_or_none(polynest_parent_loop(self.managers, block));
                    let leaves = |&exit: &_| returning.contains(&exit);
                    let exits = self.exit_blocks(block).into_iter().filter(leaves).count();
                    outline.loops.push(OutlineLoop { header, parent, exits });
                }
                if within.is_none() && !returning.contains(&block) {
                    continue;
                }
                for call in list(LLVMGetFirstInstruction(block), |i| LLVMGetNextInstruction(i)) {
                    let opcode = LLVMGetInstructionOpcode(call);
                    if matches!(opcode, LLVMOpcode::LLVMCall | LLVMOpcode::LLVMInvoke)
                        && LLVMIsAIntrinsicInst(call).is_null()
                        && !polynest_call_accesses_only_errno(call)
                    {
                        let callee = LLVMIsAFunction(LLVMGetCalledValue(call));
                        let callee = (!callee.is_null()).then(|| Function::new(callee));
                        outline.calls.push(OutlineCall { callee, within });
                    }
                }
            }
        }
        outline
    }

    /// The target of each edge that leaves a loop.
    ///
    /// # Safety
    /// `header` must be the header of a loop.
    unsafe fn exit_blocks(&self, header: LLVMBasicBlockRef) -> Vec<LLVMBasicBlockRef> {
        unsafe extern "C" fn push(exits: *mut c_void, exit: LLVMBasicBlockRef) {
            // SAFETY: `exits` is the vector below.
            unsafe { &mut *exits.cast::<Vec<_>>() }.push(exit);
        }
        let mut exits = Vec::new();
        // SAFETY: the caller's promise; the vector outlives the call.
        unsafe { polynest_loop_exits(self.managers, header, (&raw mut exits).cast(), Some(push)) };
        exits
    }

    /// Where a loop starts in the source.
    pub fn loop_location(&self, of: OutlineLoop<'m>) -> Option<Location<'m>> {
        // SAFETY: the block is checked to be in a loop still.
        unsafe {
            assert!(!polynest_innermost_loop(self.managers, of.header.0).is_null());
            let location = polynest_loop_location(self.managers, of.header.0);
            (!location.is_null()).then(|| Location::new(location))
        }
    }
}

/// The blocks from which a `ret` can be reached.
///
/// # Safety
/// The blocks must be alive and have terminators.
unsafe fn returning_blocks(blocks: &[LLVMBasicBlockRef]) -> HashSet<LLVMBasicBlockRef> {
    let mut predecessors: HashMap<_, Vec<_>> = HashMap::new();
    let mut pending = Vec::new();
    for &block in blocks {
        // SAFETY: the caller's promise; successor indices are in range.
        unsafe {
            let terminator = LLVMGetBasicBlockTerminator(block);
            if LLVMGetInstructionOpcode(terminator) == LLVMOpcode::LLVMRet {
                pending.push(block);
            }
            for index in 0..LLVMGetNumSuccessors(terminator) {
                predecessors.entry(LLVMGetSuccessor(terminator, index)).or_default().push(block);
            }
        }
    }
    let mut returning = HashSet::new();
    while let Some(block) = pending.pop() {
        returning.insert(block);
        pending.extend(predecessors.remove(&block).unwrap_or_default());
    }
    returning
}
