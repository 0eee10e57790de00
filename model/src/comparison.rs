//! LLVM's codes of floating-point comparisons, as [`crate::Operator::FCmp`] holds them.

pub const EQUAL: u8 = 1;
pub const GREATER: u8 = 2;
pub const LESS: u8 = 4;
/// Neither side is a NaN.
pub const ORDERED: u8 = 7;
/// Either side is a NaN.
pub const UNORDERED: u8 = 8;
pub const UNEQUAL: u8 = 14;
