//! The model's operators and LLVM's opcodes, side by side.

use llvm_sys::LLVMIntPredicate::{self, *};
use llvm_sys::LLVMOpcode::{self, *};
use llvm_sys::LLVMRealPredicate::{self, *};
use polynest_model::{Operator, Predicate};

pub const BINARY: &[(LLVMOpcode, Operator)] = &[
    (LLVMAdd, Operator::Add),
    (LLVMSub, Operator::Sub),
    (LLVMMul, Operator::Mul),
    (LLVMSDiv, Operator::SDiv),
    (LLVMUDiv, Operator::UDiv),
    (LLVMSRem, Operator::SRem),
    (LLVMURem, Operator::URem),
    (LLVMShl, Operator::Shl),
    (LLVMLShr, Operator::LShr),
    (LLVMAShr, Operator::AShr),
    (LLVMAnd, Operator::And),
    (LLVMOr, Operator::Or),
    (LLVMXor, Operator::Xor),
    (LLVMFAdd, Operator::FAdd),
    (LLVMFSub, Operator::FSub),
    (LLVMFMul, Operator::FMul),
    (LLVMFDiv, Operator::FDiv),
];

pub const CASTS: &[(LLVMOpcode, Operator)] = &[
    (LLVMTrunc, Operator::Trunc),
    (LLVMZExt, Operator::ZExt),
    (LLVMSExt, Operator::SExt),
    (LLVMFPTrunc, Operator::FPTrunc),
    (LLVMFPExt, Operator::FPExt),
    (LLVMFPToSI, Operator::FPToSI),
    (LLVMFPToUI, Operator::FPToUI),
    (LLVMSIToFP, Operator::SIToFP),
    (LLVMUIToFP, Operator::UIToFP),
    (LLVMBitCast, Operator::BitCast),
    (LLVMPtrToInt, Operator::PtrToInt),
    (LLVMIntToPtr, Operator::IntToPtr),
];

pub const INT_PREDICATES: &[(LLVMIntPredicate, Predicate)] = &[
    (LLVMIntEQ, Predicate::Eq),
    (LLVMIntNE, Predicate::Ne),
    (LLVMIntUGT, Predicate::Ugt),
    (LLVMIntUGE, Predicate::Uge),
    (LLVMIntULT, Predicate::Ult),
    (LLVMIntULE, Predicate::Ule),
    (LLVMIntSGT, Predicate::Sgt),
    (LLVMIntSGE, Predicate::Sge),
    (LLVMIntSLT, Predicate::Slt),
    (LLVMIntSLE, Predicate::Sle),
];

/// In the order of their codes.
pub const FLOAT_PREDICATES: [LLVMRealPredicate; 16] = [
    LLVMRealPredicateFalse,
    LLVMRealOEQ,
    LLVMRealOGT,
    LLVMRealOGE,
    LLVMRealOLT,
    LLVMRealOLE,
    LLVMRealONE,
    LLVMRealORD,
    LLVMRealUNO,
    LLVMRealUEQ,
    LLVMRealUGT,
    LLVMRealUGE,
    LLVMRealULT,
    LLVMRealULE,
    LLVMRealUNE,
    LLVMRealPredicateTrue,
];

/// Intrinsics that work lane by lane, on operands of their result type.
pub const ELEMENTWISE: &[&str] = &[
    "fmuladd",
    "fma",
    "sqrt",
    "fabs",
    "copysign",
    "minnum",
    "maxnum",
    "minimum",
    "maximum",
    "minimumnum",
    "maximumnum",
    "floor",
    "ceil",
    "trunc",
    "rint",
    "nearbyint",
    "round",
    "roundeven",
    "smin",
    "smax",
    "umin",
    "umax",
    "sadd.sat",
    "ssub.sat",
    "uadd.sat",
    "usub.sat",
    "fshl",
    "fshr",
    "ctpop",
    "bswap",
    "bitreverse",
    "sin",
    "cos",
    "tan",
    "asin",
    "acos",
    "atan",
    "atan2",
    "sinh",
    "cosh",
    "tanh",
    "exp",
    "exp2",
    "exp10",
    "log",
    "log2",
    "log10",
    "pow",
];

/// Conversions, whose operand has a type of its own.
pub const CONVERSIONS: &[&str] =
    &["fptosi.sat", "fptoui.sat", "lrint", "llrint", "lround", "llround"];

/// Element-wise, with a last operand that only says whether an edge case is poison.
pub const ELEMENTWISE_WITH_FLAG: &[&str] = &["abs", "ctlz", "cttz"];

pub fn to_model<A: PartialEq, B: Clone>(table: &[(A, B)], key: A) -> Option<B> {
    table.iter().find(|row| row.0 == key).map(|row| row.1.clone())
}

pub fn to_llvm<A: Copy, B: PartialEq>(table: &[(A, B)], key: &B) -> Option<A> {
    table.iter().find(|row| row.1 == *key).map(|row| row.0)
}
