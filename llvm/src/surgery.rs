//! Changes to IR that LLVM's C API cannot make.

use crate::shim::*;
use crate::{Block, Function, Location, Value};
use llvm_sys::core::*;
use llvm_sys::debuginfo::{LLVMDIBuilderCreateDebugLocation, LLVMGetSubprogram};

impl<'m> Value<'m> {
    /// Sets an operand of this instruction to whichever definition reaches it, adding phis where
    /// definitions meet. A definition in the instruction's own block counts as coming before it.
    pub fn rewrite_use(self, operand: u32, definitions: &[(Block<'m>, Value<'m>)]) {
        let (blocks, values): (Vec<_>, Vec<_>) =
            definitions.iter().map(|(block, value)| (block.0, value.0)).unzip();
        // SAFETY: the operand is checked to exist, and both arrays have the given length.
        unsafe {
            assert!(!LLVMIsAInstruction(self.0).is_null(), "only an instruction has uses to mend");
            assert!(i64::from(operand) < LLVMGetNumOperands(self.0).into(), "no such operand");
            polynest_rewrite_use(self.0, operand, blocks.as_ptr(), values.as_ptr(), blocks.len());
        }
    }
}

impl<'m> Block<'m> {
    /// Sends the edges from `predecessors` to a new block, which has no terminator yet but counts
    /// as a predecessor in this block's phis. A landing pad is split, and the new block is one.
    pub fn intercept(self, predecessors: &[Block<'m>]) -> Block<'m> {
        // SAFETY: the blocks are alive, and a handle is its raw pointer.
        let block = unsafe {
            polynest_split_predecessors(self.0, predecessors.as_ptr().cast(), predecessors.len())
        };
        assert!(!block.is_null(), "the block handles an exception");
        let block = Block::new(block);
        block.terminator().erase();
        block
    }

    /// Makes the phis of this block name `new` where they name `old`.
    pub fn rename_predecessor(self, old: Block<'m>, new: Block<'m>) {
        // SAFETY: the blocks are alive.
        unsafe { polynest_replace_phi_blocks(self.0, old.0, new.0) }
    }
}

impl<'m> Function<'m> {
    /// Gives a new function an artificial debug scope, in the file and compile unit of `location`.
    pub fn add_debug_scope(self, location: Location<'m>) {
        // SAFETY: both handles are alive and of the right kind.
        unsafe { polynest_add_subprogram(self.0, location.0) }
    }

    /// Has this `void ()` function run when the program exits or its library is unloaded.
    pub fn run_at_exit(self) {
        // It runs even where the program has found that the processor is too old for the nest.
        self.target_any_processor();
        // flang lowers `llvm.global_dtors` to a `.dtors` section, which lld never runs.
        // SAFETY: the handle is a live function, and the global is new.
        unsafe {
            let entry = LLVMAddGlobal(
                LLVMGetGlobalParent(self.0),
                LLVMTypeOf(self.0),
                c"polynest.exit".as_ptr(),
            );
            LLVMSetInitializer(entry, self.0);
            LLVMSetLinkage(entry, llvm_sys::LLVMLinkage::LLVMInternalLinkage);
            LLVMSetSection(entry, c".fini_array".as_ptr());
            polynest_mark_used(entry);
        }
    }
}

impl<'m> Location<'m> {
    /// The given line, or with zero this one, in the debug scope of `function` if it has one.
    pub fn moved_to(self, function: Function<'m>, line: u32) -> Option<Self> {
        // SAFETY: both handles are alive, and the subprogram is checked for null.
        unsafe {
            let scope = LLVMGetSubprogram(function.0);
            (!scope.is_null()).then(|| {
                Self::new(LLVMDIBuilderCreateDebugLocation(
                    LLVMGetTypeContext(function.as_value().ty().0),
                    if line == 0 { self.line() } else { line },
                    0,
                    scope,
                    std::ptr::null_mut(),
                ))
            })
        }
    }
}
