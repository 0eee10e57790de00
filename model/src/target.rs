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
    /// Whether generated code may ask the system for memory. A function for which `malloc` is not
    /// the C library's may be part of a kernel or of firmware, and may not.
    pub heap: bool,
}

impl Target {
    /// The most that the frames of a nest's functions may be estimated to take together. The rest
    /// of a 32 KiB stack is for the thread's own data, the callers and library calls.
    pub const FRAME_BYTES: i64 = 24 << 10;
    /// The most of that which buffers take.
    pub const STACK_BYTES: i64 = 4 << 10;
    /// What a block of scratch memory holds ahead of its buffers: one cache line.
    pub const SCRATCH_HEADER: i64 = 64;
    /// The most that the other buffers take, for each thread.
    pub const SCRATCH_BYTES: i64 = (16 << 20) - Target::SCRATCH_HEADER;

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
