//! Operations as C that is defined for all operands.

use super::type_name;
use crate::program::{Operation, Type};

pub fn operate(operation: Operation, operands: &[String], ty: Type, is_small: bool) -> String {
    let (name, is_signed) = (type_name(ty), matches!(ty, Type::I32 | Type::I64));
    let wrapping = |a: &str, operator: &str, b: &str| match is_signed {
        true => format!("({name})((unsigned {name}){a} {operator} {b})"),
        false => format!("({a} {operator} {b})"),
    };
    let arithmetic = |a: &str, operator: &str, b: &str| match is_small {
        true => format!("({a} {operator} {b})"),
        false => wrapping(a, operator, b),
    };
    let distance = |b: &str| format!("({b} & {})", ty.bits() - 1);
    let suffix = if ty == Type::F32 { "f" } else { "" };
    match (operation, operands) {
        (Operation::Add, [a, b]) => arithmetic(a, "+", b),
        (Operation::Subtract, [a, b]) => arithmetic(a, "-", b),
        (Operation::Multiply, [a, b]) => arithmetic(a, "*", b),
        (Operation::Divide, [a, b]) if ty.is_float() => format!("({a} / {b})"),
        (Operation::Divide, [a, b]) => format!("({b} > 0 ? {a} / {b} : {a})"),
        (Operation::Min, [a, b]) => format!("MIN({a}, {b})"),
        (Operation::Max, [a, b]) => format!("MAX({a}, {b})"),
        (Operation::LibraryMin, [a, b]) => format!("__builtin_fmin{suffix}({a}, {b})"),
        (Operation::LibraryMax, [a, b]) => format!("__builtin_fmax{suffix}({a}, {b})"),
        (Operation::Abs, [a]) if ty.is_float() => format!("__builtin_fabs{suffix}({a})"),
        (Operation::Abs, [a]) => format!("({a} < 0 ? {} : {a})", arithmetic("0", "-", a)),
        (Operation::Sqrt, [a]) => format!("__builtin_sqrt{suffix}({a})"),
        (Operation::Xor, [a, b]) => format!("({a} ^ {b})"),
        (Operation::And, [a, b]) => format!("({a} & {b})"),
        (Operation::Or, [a, b]) => format!("({a} | {b})"),
        (Operation::ShiftLeft, [a, b]) => wrapping(a, "<<", &distance(b)),
        (Operation::ShiftRight, [a, b]) => format!("({a} >> {})", distance(b)),
        (Operation::Remainder(divisor), [a]) => format!("({a} % {divisor})"),
        (Operation::CountOnes, [a]) if ty.bits() == 64 => {
            format!("({name})__builtin_popcountl({a})")
        }
        (Operation::CountOnes, [a]) => format!("({name})__builtin_popcount({a})"),
        (Operation::Select, [a, b, c, d]) => format!("({a} < {b} ? {c} : {d})"),
        _ => panic!("{operation:?} does not take {} operands", operands.len()),
    }
}
