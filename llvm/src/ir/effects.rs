//! What LLVM itself says an instruction does to memory. For safety, see the parent module.

use crate::attributes::attribute_kind;
use crate::shim::*;
use crate::{Analyses, Value};
use llvm_sys::LLVMOpcode::*;
use llvm_sys::core::*;
use llvm_sys::target::*;

impl Value<'_> {
    pub fn may_read_memory(self) -> bool {
        // SAFETY: it is an instruction.
        self.block().is_some() && unsafe { polynest_may_read_memory(self.0) }
    }

    /// Whether it may write memory, throw, or never return.
    pub fn may_have_side_effects(self) -> bool {
        // SAFETY: it is an instruction.
        self.block().is_some() && unsafe { polynest_may_have_side_effects(self.0) }
    }

    /// The least alignment, in bytes, that a load, a store or a call states for its pointers.
    pub fn alignment(self) -> Option<i64> {
        self.block()?;
        // SAFETY: each query is made of the opcodes that answer it.
        unsafe {
            match LLVMGetInstructionOpcode(self.0) {
                LLVMLoad | LLVMStore => Some(LLVMGetAlignment(self.0).into()),
                LLVMCall | LLVMInvoke => {
                    let count = LLVMGetNumArgOperands(self.0) as usize;
                    let pointers =
                        (1..).zip(self.operands()).take(count).filter(|(_, argument)| {
                            argument.ty().scalar() == Some(polynest_model::Scalar::Pointer)
                        });
                    let stated = |position: u32| {
                        let kind = attribute_kind("align");
                        let align = LLVMGetCallSiteEnumAttribute(self.0, position, kind);
                        if align.is_null() { 1 } else { LLVMGetEnumAttributeValue(align) as i64 }
                    };
                    pointers.map(|(position, _)| stated(position)).min()
                }
                _ => None,
            }
        }
    }
}

impl<'m> Analyses<'m> {
    /// The bytes that a load reads or a store writes. `None` for any other value.
    pub fn accessed_bytes(&self, instruction: Value<'m>) -> Option<i64> {
        instruction.block()?;
        // SAFETY: what is loaded or stored has a size.
        unsafe {
            let moved = match LLVMGetInstructionOpcode(instruction.0) {
                LLVMLoad => instruction,
                LLVMStore => instruction.operands()[0],
                _ => return None,
            };
            let layout = LLVMGetModuleDataLayout(self.module.0);
            Some(LLVMStoreSizeOfType(layout, moved.ty().0) as i64)
        }
    }
}
