//! What the planner knows of the machine.

use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, PartialEq, Debug, Serialize, Deserialize)]
pub struct Target {
    pub vector_bytes: i64,
    pub vector_registers: i64,
    /// The narrowest element, in bytes, that masked loads and stores exist for.
    pub masked_bytes: Option<i64>,
    pub fused_multiply_add: bool,
    pub l1_bytes: i64,
    pub l2_bytes: i64,
    /// Whether generated code may call `malloc` and `free`.
    pub heap: bool,
}

impl Target {
    /// The most that buffers take from the stack. With spills, a frame stays below 32 KiB.
    pub const STACK_BYTES: i64 = 26 << 10;

    pub const SSE2: Target = Target {
        vector_bytes: 16,
        vector_registers: 16,
        masked_bytes: None,
        fused_multiply_add: false,
        l1_bytes: 32 << 10,
        l2_bytes: 256 << 10,
        heap: true,
    };
    pub const AVX2: Target = Target {
        vector_bytes: 32,
        masked_bytes: Some(4),
        fused_multiply_add: true,
        ..Target::SSE2
    };
    pub const AVX512: Target = Target {
        vector_bytes: 64,
        vector_registers: 32,
        masked_bytes: Some(1),
        l2_bytes: 1 << 20,
        ..Target::AVX2
    };
    pub const NEON: Target =
        Target { vector_registers: 32, fused_multiply_add: true, ..Target::SSE2 };
}
