//! Writing instructions.
//!
//! Every call here is safe for the same reasons: handles are alive, the builder always has a
//! block, and slices come with their lengths. Ill-typed operands make invalid IR, which
//! [`Function::is_valid`] detects.

mod module;
mod system_call;

pub use system_call::SystemCall;

use crate::ir::operators::*;
use crate::shim::*;
use crate::{Block, Function, Location, Module, Type, Value};
use llvm_sys::core::*;
use llvm_sys::prelude::*;
use llvm_sys::{LLVMAtomicOrdering, LLVMAtomicRMWBinOp};
use polynest_model::{Operator, Scalar};
use std::ffi::c_char;

const UNNAMED: *const c_char = c"".as_ptr();

pub struct Builder<'m> {
    raw: LLVMBuilderRef,
    pub module: Module<'m>,
}

impl<'m> Builder<'m> {
    pub fn at_end(block: Block<'m>) -> Self {
        // SAFETY: see the module comment.
        let builder = unsafe {
            let module = Module::new(LLVMGetGlobalParent(block.function().0));
            Builder { raw: LLVMCreateBuilderInContext(module.context()), module }
        };
        builder.move_to(block);
        builder
    }

    pub fn move_to(&self, block: Block<'m>) {
        // SAFETY: see the module comment.
        unsafe { LLVMPositionBuilderAtEnd(self.raw, block.0) }
    }

    pub fn block(&self) -> Block<'m> {
        // SAFETY: see the module comment.
        Block::new(unsafe { LLVMGetInsertBlock(self.raw) })
    }

    pub fn new_block(&self) -> Block<'m> {
        self.block().function().append_block()
    }

    pub fn set_location(&self, location: Option<Location<'m>>) {
        // SAFETY: see the module comment; null clears the location.
        unsafe {
            LLVMSetCurrentDebugLocation2(self.raw, location.map_or(std::ptr::null_mut(), |l| l.0))
        }
    }

    pub fn int(&self, value: i64) -> Value<'m> {
        self.module.constant(value as u64, Scalar::INDEX)
    }

    /// An operator on scalars or vectors. `ty` is the type of each lane of the result.
    pub fn apply(
        &self,
        operator: &Operator,
        flags: u32,
        args: &[Value<'m>],
        ty: Scalar,
    ) -> Value<'m> {
        let lanes = args.iter().map(|arg| arg.ty().lanes()).max().unwrap_or(1);
        let result = self.module.vector_type(ty, lanes);
        let (b, arg) = (self.raw, |n: usize| args[n].0);
        // SAFETY: see the module comment.
        let value = unsafe {
            match operator {
                Operator::FNeg => LLVMBuildFNeg(b, arg(0), UNNAMED),
                Operator::Freeze => LLVMBuildFreeze(b, arg(0), UNNAMED),
                Operator::Select => LLVMBuildSelect(b, arg(0), arg(1), arg(2), UNNAMED),
                Operator::Offset => {
                    let byte = self.module.scalar_type(Scalar::Int(8));
                    LLVMBuildGEP2(b, byte.0, arg(0), &mut arg(1), 1, UNNAMED)
                }
                Operator::ICmp(predicate) => {
                    let predicate = to_llvm(INT_PREDICATES, predicate).expect("the table is whole");
                    LLVMBuildICmp(b, predicate, arg(0), arg(1), UNNAMED)
                }
                Operator::FCmp(code) => {
                    LLVMBuildFCmp(b, FLOAT_PREDICATES[*code as usize], arg(0), arg(1), UNNAMED)
                }
                Operator::Intrinsic(name) if CONVERSIONS.contains(&name.as_str()) => {
                    self.intrinsic(name, &[result, args[0].ty()], args).0
                }
                Operator::Intrinsic(name) => {
                    let flag = ELEMENTWISE_WITH_FLAG.contains(&name.as_str());
                    let flag = flag.then(|| self.module.constant(0, Scalar::BOOL));
                    self.intrinsic(name, &[result], &[args, flag.as_slice()].concat()).0
                }
                Operator::Library(name, _) => self.call_named(name, args, Some(ty)).0,
                _ => match (to_llvm(BINARY, operator), to_llvm(CASTS, operator)) {
                    (Some(opcode), _) => LLVMBuildBinOp(b, opcode, arg(0), arg(1), UNNAMED),
                    (_, cast) => LLVMBuildCast(
                        b,
                        cast.expect("the tables are whole"),
                        arg(0),
                        result.0,
                        UNNAMED,
                    ),
                },
            }
        };
        let value = Value::new(value);
        // SAFETY: flags go only on a new instruction that can have them.
        unsafe {
            if flags != 0 && value.block().is_some() && polynest_takes_fast_math_flags(value.0) {
                polynest_set_fast_math_flags(value.0, flags);
            }
        }
        value
    }

    /// Reinterprets the bits of a scalar or vector.
    pub fn bit_cast(&self, value: Value<'m>, ty: Type<'m>) -> Value<'m> {
        // SAFETY: see the module comment.
        Value::new(unsafe { LLVMBuildBitCast(self.raw, value.0, ty.0, UNNAMED) })
    }

    /// Calls `llvm.<name>`, overloaded on `types`.
    pub fn intrinsic(&self, name: &str, types: &[Type<'m>], args: &[Value<'m>]) -> Value<'m> {
        let name = format!("llvm.{name}");
        // SAFETY: see the module comment; the name is checked, and a handle is its raw pointer.
        let function = unsafe {
            let id = LLVMLookupIntrinsicID(name.as_ptr().cast(), name.len());
            assert!(id != 0, "no intrinsic {name}");
            LLVMGetIntrinsicDeclaration(
                self.module.0,
                id,
                types.as_ptr().cast_mut().cast(),
                types.len(),
            )
        };
        self.call(Function::new(function), args)
    }

    pub fn call(&self, function: Function<'m>, args: &[Value<'m>]) -> Value<'m> {
        // SAFETY: see the module comment.
        self.call_as(
            Type::new(unsafe { LLVMGlobalGetValueType(function.0) }),
            function.as_value(),
            args,
        )
    }

    /// Calls an external function, declaring it if the module has not.
    pub fn call_named(&self, name: &str, args: &[Value<'m>], result: Option<Scalar>) -> Value<'m> {
        self.call_variadic(name, args, args.len(), result)
    }

    /// The same, where the arguments after the first `fixed` are passed as `...`.
    pub fn call_variadic(
        &self,
        name: &str,
        args: &[Value<'m>],
        fixed: usize,
        result: Option<Scalar>,
    ) -> Value<'m> {
        let types: Vec<_> = args[..fixed].iter().map(|arg| arg.ty()).collect();
        let ty = self.module.function_type(&types, result, fixed < args.len());
        // SAFETY: see the module comment.
        let callee = unsafe { polynest_get_or_insert_function(self.module.0, name.into(), ty.0) };
        let call = self.call_as(ty, Value::new(callee), args);
        call.add_call_attribute("nounwind");
        call
    }

    fn call_as(&self, ty: Type<'m>, callee: Value<'m>, args: &[Value<'m>]) -> Value<'m> {
        let (count, args) = (args.len() as u32, args.as_ptr().cast_mut().cast());
        // SAFETY: see the module comment; a handle is its raw pointer.
        Value::new(unsafe { LLVMBuildCall2(self.raw, ty.0, callee.0, args, count, UNNAMED) })
    }

    pub fn field(&self, aggregate: Value<'m>, position: u32) -> Value<'m> {
        // SAFETY: see the module comment.
        Value::new(unsafe { LLVMBuildExtractValue(self.raw, aggregate.0, position, UNNAMED) })
    }

    /// One lane of a vector, or a scalar as it is.
    pub fn lane(&self, vector: Value<'m>, lane: i64) -> Value<'m> {
        if vector.ty().lanes() == 1 {
            return vector;
        }
        // SAFETY: see the module comment.
        Value::new(unsafe {
            LLVMBuildExtractElement(self.raw, vector.0, self.int(lane).0, UNNAMED)
        })
    }

    /// The vector of some scalars, or the only one.
    pub fn vector(&self, lanes: &[Value<'m>]) -> Value<'m> {
        if let [only] = lanes {
            return *only;
        }
        // SAFETY: see the module comment.
        unsafe {
            let empty = LLVMGetPoison(LLVMVectorType(lanes[0].ty().0, lanes.len() as u32));
            Value::new((0..).zip(lanes).fold(empty, |vector, (n, lane)| {
                LLVMBuildInsertElement(self.raw, vector, lane.0, self.int(n).0, UNNAMED)
            }))
        }
    }

    /// Repeats a scalar, and leaves a vector as it is.
    pub fn splat(&self, value: Value<'m>, lanes: i64) -> Value<'m> {
        if value.ty().lanes() == lanes {
            return value;
        }
        // SAFETY: see the module comment.
        let first = Value::new(unsafe {
            let empty = LLVMGetPoison(LLVMVectorType(value.ty().0, lanes as u32));
            LLVMBuildInsertElement(self.raw, empty, value.0, self.int(0).0, UNNAMED)
        });
        self.shuffle(first, first, (0..lanes).map(|_| 0))
    }

    /// Picks lanes from two vectors of one type, laid end to end.
    pub fn shuffle(
        &self,
        a: Value<'m>,
        b: Value<'m>,
        picks: impl Iterator<Item = i64>,
    ) -> Value<'m> {
        let mut picks: Vec<_> =
            picks.map(|n| self.module.constant(n as u64, Scalar::Int(32)).0).collect();
        // SAFETY: see the module comment.
        Value::new(unsafe {
            let picks = LLVMConstVector(picks.as_mut_ptr(), picks.len() as u32);
            LLVMBuildShuffleVector(self.raw, a.0, b.0, picks, UNNAMED)
        })
    }

    /// Like [`Self::store`], it states no alignment. [`Value::aligned`] adds one.
    pub fn load(&self, ty: Type<'m>, pointer: Value<'m>) -> Value<'m> {
        // SAFETY: see the module comment.
        unsafe { unaligned(LLVMBuildLoad2(self.raw, ty.0, pointer.0, UNNAMED)) }
    }

    pub fn store(&self, value: Value<'m>, pointer: Value<'m>) -> Value<'m> {
        // SAFETY: see the module comment.
        unsafe { unaligned(LLVMBuildStore(self.raw, value.0, pointer.0)) }
    }

    /// Adds to a 64-bit counter that threads share.
    pub fn atomic_add(&self, pointer: Value<'m>, amount: Value<'m>) -> Value<'m> {
        self.atomic(LLVMAtomicRMWBinOp::LLVMAtomicRMWBinOpAdd, pointer, amount)
    }

    /// Sets bits in a word that threads share.
    pub fn atomic_or(&self, pointer: Value<'m>, bits: Value<'m>) -> Value<'m> {
        self.atomic(LLVMAtomicRMWBinOp::LLVMAtomicRMWBinOpOr, pointer, bits)
    }

    fn atomic(&self, change: LLVMAtomicRMWBinOp, pointer: Value<'m>, by: Value<'m>) -> Value<'m> {
        let relaxed = LLVMAtomicOrdering::LLVMAtomicOrderingMonotonic;
        // SAFETY: see the module comment.
        Value::new(unsafe { LLVMBuildAtomicRMW(self.raw, change, pointer.0, by.0, relaxed, 0) })
    }

    /// Swaps a pointer that threads share, and with it the right to the memory behind it.
    pub fn atomic_exchange(&self, pointer: Value<'m>, value: Value<'m>) -> Value<'m> {
        let exchange = LLVMAtomicRMWBinOp::LLVMAtomicRMWBinOpXchg;
        let order = LLVMAtomicOrdering::LLVMAtomicOrderingAcquireRelease;
        // SAFETY: see the module comment.
        Value::new(unsafe { LLVMBuildAtomicRMW(self.raw, exchange, pointer.0, value.0, order, 0) })
    }

    /// A stack slot for `count` values, made at the start of the function.
    pub fn slot(&self, ty: Type<'m>, count: i64, alignment: u32) -> Value<'m> {
        let entry = self.block().function().entry();
        let builder = Builder::at_end(entry);
        // SAFETY: see the module comment.
        unsafe {
            polynest_move_to_start(builder.raw, entry.0);
            let ty = if count == 1 { ty.0 } else { polynest_array_type(ty.0, count as usize) };
            let slot = LLVMBuildAlloca(builder.raw, ty, UNNAMED);
            LLVMSetAlignment(slot, alignment);
            Value::new(slot)
        }
    }

    /// A stack slot that holds a constant from the start of the function.
    pub fn filled_slot(&self, constant: Value<'m>) -> Value<'m> {
        let (slot, entry) = (self.slot(constant.ty(), 1, 8), self.block().function().entry());
        let builder = Builder::at_end(entry);
        // SAFETY: see the module comment; with null for an instruction, the builder stays at the end.
        unsafe { LLVMPositionBuilder(builder.raw, entry.0, LLVMGetNextInstruction(slot.0)) };
        builder.store(constant, slot);
        slot
    }

    pub fn phi(&self, ty: Type<'m>, incoming: &[(Block<'m>, Value<'m>)]) -> Value<'m> {
        // SAFETY: see the module comment.
        let phi = Value::new(unsafe { LLVMBuildPhi(self.raw, ty.0, UNNAMED) });
        incoming.iter().for_each(|&(block, value)| phi.add_incoming(block, value));
        phi
    }

    pub fn jump(&self, to: Block<'m>) -> Value<'m> {
        // SAFETY: see the module comment.
        Value::new(unsafe { LLVMBuildBr(self.raw, to.0) })
    }

    pub fn branch(&self, condition: Value<'m>, then: Block<'m>, otherwise: Block<'m>) -> Value<'m> {
        // SAFETY: see the module comment.
        Value::new(unsafe { LLVMBuildCondBr(self.raw, condition.0, then.0, otherwise.0) })
    }

    pub fn ret(&self, value: Option<Value<'m>>) {
        // SAFETY: see the module comment.
        unsafe {
            match value {
                Some(value) => LLVMBuildRet(self.raw, value.0),
                None => LLVMBuildRetVoid(self.raw),
            };
        }
    }

    /// A constant C string.
    pub fn string(&self, text: &str) -> Value<'m> {
        let text = std::ffi::CString::new(text.replace('\0', "")).expect("it has no NUL");
        // SAFETY: see the module comment.
        Value::new(unsafe { LLVMBuildGlobalString(self.raw, text.as_ptr(), UNNAMED) })
    }
}

impl Drop for Builder<'_> {
    fn drop(&mut self) {
        // SAFETY: the builder is ours.
        unsafe { LLVMDisposeBuilder(self.raw) }
    }
}

/// # Safety
/// `access` must be a load or store.
unsafe fn unaligned<'m>(access: LLVMValueRef) -> Value<'m> {
    // SAFETY: the caller's promise.
    unsafe { LLVMSetAlignment(access, 1) };
    Value::new(access)
}
