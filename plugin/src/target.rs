//! What the planner is told about the machine that a function is compiled for.

use polynest_llvm::{Analyses, Function, Platform};
use polynest_model::Target;
use polynest_options::Options;

/// Each family's first- and second-level data cache per core, in KiB, by the start of its name.
/// LLVM reports the same sizes for every x86 processor.
const CACHES: &[(&[&str], i64, i64)] = &[
    (&["znver5", "znver6"], 48, 1024),
    (&["znver4", "skylake-avx512", "cascadelake", "cooperlake", "x86-64-v4"], 32, 1024),
    (&["znver"], 32, 512),
    (&["sapphirerapids", "emeraldrapids", "graniterapids", "diamondrapids"], 48, 2048),
    (
        &[
            "icelake-server",
            "tigerlake",
            "alderlake",
            "raptorlake",
            "meteorlake",
            "arrowlake",
            "lunarlake",
        ],
        48,
        1280,
    ),
    (&["icelake-client", "rocketlake"], 48, 512),
    (&["neoverse", "grace"], 64, 1024),
    (&["apple"], 128, 2048),
];

/// For a generic target: what most processors in use have.
const DEFAULT_CACHES: (i64, i64) = (32, 512);

pub fn target_of<'m>(function: Function<'m>, analyses: &Analyses<'m>, options: &Options) -> Target {
    let facts = analyses.target(function);
    let cpu = function.string_attribute("target-cpu").unwrap_or_default();
    let family = CACHES.iter().find(|family| family.0.iter().any(|name| cpu.starts_with(name)));
    let (l1, l2) = family.map_or(DEFAULT_CACHES, |family| (family.1, family.2));
    let bytes =
        |option: u64, kib: i64| if option == 0 { kib } else { option.min(1 << 20) as i64 } << 10;
    // LLVM prefers narrower vectors on Intel's AVX-512 cores, but dense loops gain from the full
    // width. A width that the user asked for stands.
    let has_avx512 =
        analyses.module().platform() == Some(Platform::X86_64) && facts.vector_registers == 32;
    let is_free = function.string_attribute("prefer-vector-width").is_none();
    Target {
        vector_bytes: if has_avx512 && is_free { 64 } else { i64::from(facts.vector_bits / 8) },
        vector_registers: facts.vector_registers.into(),
        masked_bytes: facts.masks_32_bit.then_some(if facts.masks_8_bit { 1 } else { 4 }),
        fused_multiply_add: facts.fast_fma,
        l1_bytes: bytes(options.l1_cache, l1),
        l2_bytes: bytes(options.l2_cache, l2),
        heap: ["malloc", "free"].iter().all(|name| analyses.has_library_function(function, name)),
    }
}
