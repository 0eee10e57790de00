//! What a value is, in the terms that lifting needs. For safety, see the parent module.

use super::operators::*;
use crate::attributes::attribute_kind;
use crate::shim::*;
use crate::{Analyses, Block, Function, Value};
use llvm_sys::LLVMOpcode::*;
use llvm_sys::LLVMTypeKind::*;
use llvm_sys::core::*;
use llvm_sys::target::*;
use llvm_sys::{LLVMAtomicOrdering, LLVMAttributeFunctionIndex};
use polynest_model::{Operator, Scalar};

pub enum Kind<'m> {
    Constant(u64),
    /// An argument, a global, or a constant that is no plain number.
    Opaque,
    Phi,
    /// An operator, its fast-math flags and its operands.
    Apply(Operator, u32, Vec<Value<'m>>),
    /// A pointer, plus indices times sizes, plus a constant, in bytes.
    Offset(Value<'m>, Vec<(Value<'m>, i64)>, i64),
    /// A field of an aggregate.
    Extract(Value<'m>, u32),
    /// An aggregate with a new value in one field.
    Insert(Value<'m>, u32, Value<'m>),
    /// A number, and the mask of the classes that it is tested for.
    IsClass(Value<'m>, u64),
    /// A number to a constant power.
    Power(Value<'m>, i32),
    Load(Value<'m>),
    Store {
        value: Value<'m>,
        pointer: Value<'m>,
    },
    Fill {
        pointer: Value<'m>,
        byte: Value<'m>,
        length: Value<'m>,
    },
    /// `memcpy` or `memmove`.
    Copy {
        to: Value<'m>,
        from: Value<'m>,
        length: Value<'m>,
    },
    /// The start or end of the lifetime of a stack slot.
    Lifetime(Value<'m>),
    /// Has no effect on what the program computes.
    Hint,
    /// `pure` if it touches no memory, not even `errno`, and `builtin` unless that is forbidden.
    Call {
        name: String,
        arguments: Vec<Value<'m>>,
        pure: bool,
        builtin: bool,
    },
    Jump(Block<'m>),
    Branch(Value<'m>, Block<'m>, Block<'m>),
    /// The value, its cases, and the default.
    Switch(Value<'m>, Vec<(Value<'m>, Block<'m>)>, Block<'m>),
    /// A volatile or atomic operation.
    Ordered,
    Other,
}

impl<'m> Value<'m> {
    /// Whether an arithmetic instruction promises not to overflow as a signed number.
    pub fn is_signed_exact(self) -> bool {
        // SAFETY: each flag is read from the opcodes that have it.
        self.block().is_some()
            && unsafe {
                match LLVMGetInstructionOpcode(self.0) {
                    LLVMAdd | LLVMSub | LLVMMul | LLVMShl | LLVMTrunc => {
                        polynest_has_no_signed_wrap(self.0)
                    }
                    LLVMZExt => polynest_is_non_negative(self.0),
                    LLVMOr => polynest_is_disjoint(self.0),
                    _ => false,
                }
            }
    }
}

impl<'m> Analyses<'m> {
    pub fn kind(&self, value: Value<'m>) -> Kind<'m> {
        let raw = value.0;
        // SAFETY: see the parent module.
        unsafe {
            if value.block().is_none() {
                return self.constant(value);
            }
            let operands = value.operands();
            let flags =
                if polynest_takes_fast_math_flags(raw) { polynest_fast_math_flags(raw) } else { 0 };
            let apply = |operator| Kind::Apply(operator, flags, operands.clone());
            let successor = |n| Block::new(LLVMGetSuccessor(raw, n));
            let ordered = || {
                LLVMGetVolatile(raw) != 0
                    || LLVMGetOrdering(raw) != LLVMAtomicOrdering::LLVMAtomicOrderingNotAtomic
            };
            match LLVMGetInstructionOpcode(raw) {
                LLVMPHI => Kind::Phi,
                LLVMOr
                    if polynest_is_disjoint(raw) && value.ty().scalar() != Some(Scalar::BOOL) =>
                {
                    apply(Operator::Add)
                }
                LLVMFNeg => apply(Operator::FNeg),
                LLVMSelect => apply(Operator::Select),
                LLVMFreeze => apply(Operator::Freeze),
                LLVMICmp => to_model(INT_PREDICATES, LLVMGetICmpPredicate(raw))
                    .map_or(Kind::Other, |predicate| apply(Operator::ICmp(predicate))),
                LLVMFCmp => apply(Operator::FCmp(LLVMGetFCmpPredicate(raw) as u8)),
                LLVMGetElementPtr => self.offset(value).unwrap_or(Kind::Other),
                LLVMExtractValue if LLVMGetNumIndices(raw) == 1 => {
                    Kind::Extract(operands[0], *LLVMGetIndices(raw))
                }
                LLVMInsertValue if LLVMGetNumIndices(raw) == 1 => {
                    Kind::Insert(operands[0], *LLVMGetIndices(raw), operands[1])
                }
                LLVMExtractElement if let Kind::Constant(lane @ 0..2) = self.kind(operands[1]) => {
                    Kind::Extract(operands[0], lane as u32)
                }
                LLVMLoad | LLVMStore if ordered() => Kind::Ordered,
                LLVMFence | LLVMAtomicRMW | LLVMAtomicCmpXchg => Kind::Ordered,
                LLVMLoad => Kind::Load(operands[0]),
                LLVMStore => Kind::Store { value: operands[0], pointer: operands[1] },
                LLVMCall | LLVMInvoke => self.call(value, operands, flags),
                LLVMBr if LLVMIsConditional(raw) == 0 => Kind::Jump(successor(0)),
                LLVMBr => {
                    Kind::Branch(Value::new(LLVMGetCondition(raw)), successor(0), successor(1))
                }
                LLVMSwitch => {
                    let case = |n| (Value::new(polynest_switch_case_value(raw, n)), successor(n));
                    let cases = (1..LLVMGetNumSuccessors(raw)).map(case).collect();
                    Kind::Switch(operands[0], cases, successor(0))
                }
                opcode => {
                    to_model(BINARY, opcode).or(to_model(CASTS, opcode)).map_or(Kind::Other, apply)
                }
            }
        }
    }

    /// The base and the bytes of a pointer that lies a constant distance from another.
    pub fn constant_offset(&self, pointer: Value<'m>) -> Option<(Value<'m>, i64)> {
        let Kind::Offset(base, terms, bytes) = self.kind(pointer) else { return None };
        let bytes = terms.iter().try_fold(bytes, |sum, &(index, size)| match self.kind(index) {
            Kind::Constant(bits) if index.ty().scalar() == Some(Scalar::INDEX) => {
                Some(sum.wrapping_add(size.wrapping_mul(bits as i64)))
            }
            _ => None,
        });
        Some((base, bytes?))
    }

    fn constant(&self, value: Value<'m>) -> Kind<'m> {
        let (raw, Some(ty)) = (value.0, value.ty().scalar()) else { return Kind::Opaque };
        // SAFETY: see the parent module.
        unsafe {
            if !LLVMIsAConstantInt(raw).is_null() {
                Kind::Constant(LLVMConstIntGetZExtValue(raw))
            } else if LLVMIsUndef(raw) != 0 || !LLVMIsAConstantPointerNull(raw).is_null() {
                Kind::Constant(0)
            } else if !LLVMIsAConstantFP(raw).is_null() && ty != Scalar::Pointer {
                let integer = LLVMIntTypeInContext(LLVMGetModuleContext(self.module.0), ty.bits());
                self.constant(Value::new(LLVMConstBitCast(raw, integer)))
            } else if !LLVMIsAConstantExpr(raw).is_null()
                && LLVMGetConstOpcode(raw) == LLVMGetElementPtr
            {
                self.offset(value).unwrap_or(Kind::Opaque)
            } else {
                Kind::Opaque
            }
        }
    }

    fn offset(&self, gep: Value<'m>) -> Option<Kind<'m>> {
        gep.ty().scalar()?;
        let operands = gep.operands();
        let (mut terms, mut constant) = (Vec::new(), 0i64);
        // SAFETY: see the parent module; indices into structures are constants.
        unsafe {
            let layout = LLVMGetModuleDataLayout(self.module.0);
            let mut ty = LLVMGetGEPSourceElementType(gep.0);
            for (position, index) in operands[1..].iter().enumerate() {
                match LLVMGetTypeKind(ty) {
                    LLVMScalableVectorTypeKind | LLVMTargetExtTypeKind => return None,
                    _ if position == 0 => {}
                    LLVMStructTypeKind => {
                        let field = LLVMConstIntGetZExtValue(index.0) as u32;
                        constant =
                            constant.wrapping_add(LLVMOffsetOfElement(layout, ty, field) as i64);
                        ty = LLVMStructGetTypeAtIndex(ty, field);
                        continue;
                    }
                    _ => ty = LLVMGetElementType(ty),
                }
                if polynest_is_scalable(ty) {
                    return None;
                }
                terms.push((*index, LLVMABISizeOfType(layout, ty) as i64));
            }
        }
        Some(Kind::Offset(operands[0], terms, constant))
    }

    fn call(&self, call: Value<'m>, mut arguments: Vec<Value<'m>>, flags: u32) -> Kind<'m> {
        // SAFETY: see the parent module.
        let (callee, pure, builtin) = unsafe {
            arguments.truncate(LLVMGetNumArgOperands(call.0) as usize);
            let callee = LLVMIsAFunction(LLVMGetCalledValue(call.0));
            let call_has = |name| {
                let kind = attribute_kind(name);
                !LLVMGetCallSiteEnumAttribute(call.0, LLVMAttributeFunctionIndex, kind).is_null()
            };
            let is_external = !callee.is_null() && LLVMIsDeclaration(callee) != 0;
            let is_forbidden =
                || call_has("nobuiltin") || Function::new(callee).has_attribute("nobuiltin");
            // C++ declares `operator new` as `nobuiltin`, and marks the calls that may be elided.
            let builtin = is_external && (call_has("builtin") || !is_forbidden());
            (callee, polynest_call_is_pure(call.0), builtin)
        };
        let name = if callee.is_null() { String::new() } else { Value::new(callee).name() };
        // Drops the suffixes that name types, which unlike words hold a digit after one letter.
        let is_word = |part: &&str| !part.as_bytes().get(1).is_some_and(u8::is_ascii_digit);
        let intrinsic = name.strip_prefix("llvm.").unwrap_or_default();
        let intrinsic = intrinsic.split('.').filter(is_word).collect::<Vec<_>>().join(".");
        let is_plain = |flag: Value<'m>| matches!(self.kind(flag), Kind::Constant(0));
        match (intrinsic.as_str(), &arguments[..]) {
            (word, _) if ELEMENTWISE.contains(&word) || CONVERSIONS.contains(&word) => {
                Kind::Apply(Operator::Intrinsic(intrinsic), flags, arguments)
            }
            (word, &[operand, _]) if ELEMENTWISE_WITH_FLAG.contains(&word) => {
                Kind::Apply(Operator::Intrinsic(intrinsic), 0, vec![operand])
            }
            ("memset" | "memcpy" | "memmove", &[.., volatile]) if !is_plain(volatile) => {
                Kind::Ordered
            }
            ("memset", &[pointer, byte, length, _]) => Kind::Fill { pointer, byte, length },
            ("memcpy" | "memmove", &[to, from, length, _]) => Kind::Copy { to, from, length },
            ("is.fpclass", &[number, mask]) if let Kind::Constant(mask) = self.kind(mask) => {
                Kind::IsClass(number, mask)
            }
            ("powi", &[number, power]) if let Kind::Constant(power) = self.kind(power) => {
                Kind::Power(number, power as i32)
            }
            ("lifetime.start" | "lifetime.end", &[.., slot]) => Kind::Lifetime(slot),
            ("assume" | "experimental.noalias.scope.decl" | "prefetch" | "donothing", _) => {
                Kind::Hint
            }
            _ => Kind::Call { name, arguments, pure, builtin },
        }
    }
}
