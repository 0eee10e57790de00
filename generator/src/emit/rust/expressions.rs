//! Operations as Rust that panics for no operands.

use super::type_name;
use crate::program::{Operation, Type};

pub fn operate(operation: Operation, operands: &[String], ty: Type) -> String {
    let name = type_name(ty);
    let arithmetic = |a: &str, operator: char, method: &str, b: &str| match ty.is_float() {
        true => format!("({a} {operator} {b})"),
        false => format!("{a}.wrapping_{method}({b})"),
    };
    match (operation, operands) {
        (Operation::Add, [a, b]) => arithmetic(a, '+', "add", b),
        (Operation::Subtract, [a, b]) => arithmetic(a, '-', "sub", b),
        (Operation::Multiply, [a, b]) => arithmetic(a, '*', "mul", b),
        (Operation::Divide, [a, b]) if ty.is_float() => format!("({a} / {b})"),
        (Operation::Divide, [a, b]) => format!("(if {b} > 0 {{ {a} / {b} }} else {{ {a} }})"),
        (Operation::Min, [a, b]) => format!("min({a}, {b})"),
        (Operation::Max, [a, b]) => format!("max({a}, {b})"),
        (Operation::Abs, [a]) if ty.is_float() => format!("{a}.abs()"),
        (Operation::Abs, [a]) => format!("({a}.abs_diff(0) as {name})"),
        (Operation::Sqrt, [a]) => format!("{a}.sqrt()"),
        (Operation::Xor, [a, b]) => format!("({a} ^ {b})"),
        (Operation::And, [a, b]) => format!("({a} & {b})"),
        (Operation::Or, [a, b]) => format!("({a} | {b})"),
        (Operation::ShiftLeft, [a, b]) => format!("{a}.wrapping_shl({b} as u32)"),
        (Operation::ShiftRight, [a, b]) => format!("{a}.wrapping_shr({b} as u32)"),
        (Operation::Remainder(divisor), [a]) => format!("({a} % {divisor})"),
        (Operation::CountOnes, [a]) => format!("({a}.count_ones() as {name})"),
        (Operation::Select, [a, b, c, d]) => format!("(if {a} < {b} {{ {c} }} else {{ {d} }})"),
        _ => panic!("Rust has no {operation:?} of {} operands", operands.len()),
    }
}
