//! LLVM's fast-math flags, as the bits that [`crate::Op::Apply`] holds.

pub const REASSOCIATE: u32 = 1;
/// An operation with this flag gives poison if an operand or its result is a NaN.
pub const NO_NANS: u32 = 1 << 1;
/// The same for infinities.
pub const NO_INFINITIES: u32 = 1 << 2;
pub const NO_SIGNED_ZEROS: u32 = 1 << 3;
/// A product and a sum may be fused.
pub const CONTRACT: u32 = 1 << 5;

/// The flags that promise something of the source's operands, and so hold for no others.
pub const FINITE: u32 = NO_NANS | NO_INFINITIES;
