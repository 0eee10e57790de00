//! Reading IR.
//!
//! Every call here is safe for the same reasons: handles are alive, a pass sees well-formed IR,
//! and a value's kind is checked before a kind-specific query.

mod debug;
mod decode;
mod effects;
pub(crate) mod operators;

pub use decode::Kind;

use crate::attributes::attribute_kind;
use crate::shim::*;
use crate::{Analyses, Block, Function, Type, Value};
use llvm_sys::LLVMTypeKind::*;
use llvm_sys::core::*;
use polynest_model::Scalar;
use std::iter::successors;

impl<'m> Function<'m> {
    pub fn name(self) -> String {
        self.as_value().name()
    }

    pub fn as_value(self) -> Value<'m> {
        Value::new(self.0)
    }

    pub fn blocks(self) -> Vec<Block<'m>> {
        // SAFETY: see the module comment.
        unsafe { list(LLVMGetFirstBasicBlock(self.0), |b| LLVMGetNextBasicBlock(b)) }
            .map(Block::new)
            .collect()
    }

    pub fn calls_returns_twice(self) -> bool {
        // SAFETY: see the module comment.
        unsafe { polynest_calls_returns_twice(self.0) }
    }

    pub fn argument(self, position: usize) -> Value<'m> {
        // SAFETY: the position is checked.
        unsafe {
            assert!(position < LLVMCountParams(self.0) as usize);
            Value::new(LLVMGetParam(self.0, position as u32))
        }
    }
}

impl<'m> Block<'m> {
    pub fn instructions(self) -> Vec<Value<'m>> {
        // SAFETY: see the module comment.
        unsafe { list(LLVMGetFirstInstruction(self.0), |i| LLVMGetNextInstruction(i)) }
            .map(Value::new)
            .collect()
    }

    pub fn phis(self) -> Vec<Value<'m>> {
        self.instructions().into_iter().take_while(|value| value.is_phi()).collect()
    }

    pub fn terminator(self) -> Value<'m> {
        // SAFETY: see the module comment.
        let terminator = unsafe { LLVMGetBasicBlockTerminator(self.0) };
        assert!(!terminator.is_null(), "the block is unfinished");
        Value::new(terminator)
    }

    pub fn successors(self) -> Vec<Block<'m>> {
        let terminator = self.terminator().0;
        // SAFETY: see the module comment.
        unsafe {
            let count = LLVMGetNumSuccessors(terminator);
            (0..count).map(|n| Block::new(LLVMGetSuccessor(terminator, n))).collect()
        }
    }

    /// Once for each edge.
    pub fn predecessors(self) -> Vec<Block<'m>> {
        // SAFETY: see the module comment.
        let users = Value::new(unsafe { LLVMBasicBlockAsValue(self.0) }).users();
        users.into_iter().filter_map(Value::block).collect()
    }

    pub fn function(self) -> Function<'m> {
        // SAFETY: see the module comment.
        Function::new(unsafe { LLVMGetBasicBlockParent(self.0) })
    }

    /// Whether only an exception gets here.
    pub fn is_landing_pad(self) -> bool {
        let first = self.instructions().into_iter().find(|value| !value.is_phi());
        // SAFETY: see the module comment.
        first.is_some_and(|first| unsafe { !LLVMIsALandingPadInst(first.0).is_null() })
    }

    pub fn returns(self) -> bool {
        // SAFETY: see the module comment.
        unsafe { !LLVMIsAReturnInst(self.terminator().0).is_null() }
    }
}

impl<'m> Value<'m> {
    pub fn name(self) -> String {
        let mut length = 0;
        // SAFETY: the text comes with its length and is copied at once.
        unsafe {
            let data = LLVMGetValueName2(self.0, &mut length);
            PolynestText { data, length }.read().into()
        }
    }

    pub fn ty(self) -> Type<'m> {
        // SAFETY: see the module comment.
        Type::new(unsafe { LLVMTypeOf(self.0) })
    }

    /// The block of an instruction.
    pub fn block(self) -> Option<Block<'m>> {
        // SAFETY: see the module comment.
        unsafe {
            let is_instruction = !LLVMIsAInstruction(self.0).is_null();
            is_instruction.then(|| Block::new(LLVMGetInstructionParent(self.0)))
        }
    }

    pub fn is_constant(self) -> bool {
        // SAFETY: see the module comment.
        unsafe { LLVMIsConstant(self.0) != 0 }
    }

    pub fn is_stack_slot(self) -> bool {
        // SAFETY: see the module comment.
        unsafe { !LLVMIsAAllocaInst(self.0).is_null() }
    }

    /// The size of a stack slot for one value, with the most padding that its alignment can add.
    pub fn slot_bytes(self) -> Option<i64> {
        let module = self.block().filter(|_| self.is_stack_slot())?.function().module();
        // SAFETY: see the module comment.
        unsafe {
            let layout = llvm_sys::target::LLVMGetModuleDataLayout(module.0);
            let bytes = llvm_sys::target::LLVMABISizeOfType(layout, LLVMGetAllocatedType(self.0));
            Some(bytes as i64 + i64::from(LLVMGetAlignment(self.0)) - 1)
        }
    }

    pub fn is_load(self) -> bool {
        // SAFETY: see the module comment.
        unsafe { !LLVMIsALoadInst(self.0).is_null() }
    }

    pub fn is_phi(self) -> bool {
        // SAFETY: see the module comment.
        unsafe { !LLVMIsAPHINode(self.0).is_null() }
    }

    /// The incoming values of a phi.
    pub fn incoming(self) -> Vec<(Block<'m>, Value<'m>)> {
        assert!(self.is_phi());
        // SAFETY: see the module comment.
        unsafe {
            let entry = |n| {
                let (block, value) =
                    (LLVMGetIncomingBlock(self.0, n), LLVMGetIncomingValue(self.0, n));
                (Block::new(block), Value::new(value))
            };
            (0..LLVMCountIncoming(self.0)).map(entry).collect()
        }
    }

    pub fn operands(self) -> Vec<Value<'m>> {
        // SAFETY: see the module comment.
        unsafe {
            let count = if LLVMIsAUser(self.0).is_null() { 0 } else { LLVMGetNumOperands(self.0) };
            (0..count as u32).map(|n| Value::new(LLVMGetOperand(self.0, n))).collect()
        }
    }

    /// Once for each use.
    pub fn users(self) -> Vec<Value<'m>> {
        // SAFETY: see the module comment.
        unsafe {
            let uses = list(LLVMGetFirstUse(self.0), |u| LLVMGetNextUse(u));
            uses.map(|u| Value::new(LLVMGetUser(u))).collect()
        }
    }

    /// Whether nothing that is read through this pointer changes while the function runs: it is a
    /// constant global, or an argument that is both `noalias` and `readonly`.
    pub fn is_immutable(self) -> bool {
        // SAFETY: see the module comment.
        unsafe {
            if !LLVMIsAGlobalVariable(self.0).is_null() {
                return LLVMIsGlobalConstant(self.0) != 0;
            }
            self.argument_position().is_some_and(|position| {
                let function = LLVMGetParamParent(self.0);
                ["noalias", "readonly"].map(attribute_kind).into_iter().all(|kind| {
                    !LLVMGetEnumAttributeAtIndex(function, position as u32 + 1, kind).is_null()
                })
            })
        }
    }

    pub fn argument_position(self) -> Option<usize> {
        // SAFETY: see the module comment.
        unsafe {
            let argument = LLVMIsAArgument(self.0);
            let earlier = || list(argument, |a| LLVMGetPreviousParam(a)).count() - 1;
            (!argument.is_null()).then(earlier)
        }
    }
}

impl Type<'_> {
    /// The type in the model, if it has one.
    pub fn scalar(self) -> Option<Scalar> {
        // SAFETY: see the module comment.
        unsafe {
            match LLVMGetTypeKind(self.0) {
                LLVMIntegerTypeKind => {
                    Some(LLVMGetIntTypeWidth(self.0)).filter(|&b| b <= 64).map(Scalar::Int)
                }
                LLVMFloatTypeKind => Some(Scalar::Float),
                LLVMDoubleTypeKind => Some(Scalar::Double),
                LLVMPointerTypeKind if LLVMGetPointerAddressSpace(self.0) == 0 => {
                    Some(Scalar::Pointer)
                }
                _ => None,
            }
        }
    }

    /// The type in the model of each lane of a vector, or of a scalar.
    pub fn element(self) -> Option<Scalar> {
        // SAFETY: see the module comment.
        if self.lanes() > 1 { Type::new(unsafe { LLVMGetElementType(self.0) }) } else { self }
            .scalar()
    }

    /// One, unless it is a fixed-length vector.
    pub fn lanes(self) -> i64 {
        // SAFETY: see the module comment.
        unsafe {
            let is_vector = LLVMGetTypeKind(self.0) == LLVMVectorTypeKind;
            if is_vector { LLVMGetVectorSize(self.0).into() } else { 1 }
        }
    }
}

impl<'m> Analyses<'m> {
    /// The header of the innermost loop around a block.
    pub fn innermost_loop(&self, block: Block<'m>) -> Option<Block<'m>> {
        // SAFETY: see the module comment.
        let header = unsafe { polynest_innermost_loop(self.managers, block.0) };
        (!header.is_null()).then(|| Block::new(header))
    }

    pub fn pointer_bytes(&self) -> u32 {
        // SAFETY: see the module comment.
        unsafe {
            llvm_sys::target::LLVMPointerSize(llvm_sys::target::LLVMGetModuleDataLayout(
                self.module.0,
            ))
        }
    }
}

/// Walks one of LLVM's null-terminated lists.
pub(crate) fn list<T>(
    first: *mut T,
    next: impl Fn(*mut T) -> *mut T,
) -> impl Iterator<Item = *mut T> {
    let present = |item: *mut T| (!item.is_null()).then_some(item);
    successors(present(first), move |&item| present(next(item)))
}
