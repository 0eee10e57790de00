//! What the user or the host wants left alone.

use crate::miss::{Miss, Sort};
use crate::names;
use polynest_llvm::{Analyses, Function};
use polynest_options::Options;
use polynest_scop::Nest;

/// Attributes under which a function's memory accesses or arithmetic must stay as they are.
const UNTOUCHABLE: &[&str] = &[
    "sanitize_address",
    "sanitize_hwaddress",
    "sanitize_memory",
    "sanitize_memtag",
    "sanitize_thread",
    "sanitize_type",
    "sanitize_numerical_stability",
    "sanitize_realtime",
    "strictfp",
    "noimplicitfloat",
    "presplitcoroutine",
    "naked",
];

/// The 64-bit, little-endian processors. Accelerators lack a heap, checked arithmetic or calls.
const ARCHITECTURES: &[&str] =
    &["x86_64", "x86_64h", "aarch64", "arm64", "arm64e", "riscv64", "powerpc64le", "loongarch64"];

/// The loop properties that only a pragma gives. `unroll.disable` is none: -fno-unroll-loops and
/// -O1 put it on every loop.
const HINTS: &[&str] = &[
    "vectorize.",
    "interleave.",
    "distribute.",
    "pipeline.",
    "unroll.count",
    "unroll.enable",
    "unroll.full",
    "unroll_and_jam.",
];

pub fn function<'m>(
    function: Function,
    analyses: &Analyses,
    options: &Options,
) -> Result<(), Miss<'m>> {
    let name = names::function(function);
    if options.only.matches(&name) == Some(false) {
        return Err(Miss::new(Sort::Filter, "the function does not match option 'only'".into()));
    }
    if options.skip.matches(&name) == Some(true) {
        return Err(Miss::new(Sort::Filter, "the function matches option 'skip'".into()));
    }
    if let Some(attribute) = UNTOUCHABLE.iter().find(|name| function.has_attribute(name)) {
        return Err(Miss::new(
            Sort::Attribute,
            format!("the function has the attribute '{attribute}'"),
        ));
    }
    if function.calls_returns_twice() {
        let message = "the function calls one that returns twice, like setjmp";
        return Err(Miss::new(Sort::Attribute, message.into()));
    }
    if function.string_attribute("interrupt").is_some() {
        return Err(Miss::new(Sort::Attribute, "the function handles an interrupt".into()));
    }
    if function.uses_funclets() {
        return Err(Miss::new(Sort::Attribute, "the function handles Windows exceptions".into()));
    }
    let triple = analyses.module().triple();
    let architecture = triple.split('-').next().unwrap_or_default();
    // IR that is written by hand often names no target.
    if !triple.is_empty() && !ARCHITECTURES.contains(&architecture) {
        return Err(Miss::new(Sort::Target, format!("the target {architecture} is not supported")));
    }
    if analyses.pointer_bytes() != 8 {
        return Err(Miss::new(Sort::Target, "the target does not have 64-bit pointers".into()));
    }
    Ok(())
}

pub fn loops<'m>(nest: &Nest<'m>) -> Result<(), Miss<'m>> {
    let properties = nest.blocks.iter().map(|block| block.terminator().loop_properties());
    let is_ours = |(name, _): &(String, _)| name == polynest_canonicalize::ROLLED;
    let is_unrolling = |(name, _): &(String, _)| name.contains("unroll");
    let mut properties = properties.flat_map(|mut own| {
        let is_rolled = own.iter().any(is_ours);
        own.retain(|property| !(is_rolled && is_unrolling(property)));
        own
    });
    let is_hint = |name: &str| HINTS.iter().any(|hint| name.starts_with(hint));
    match properties.find(|(name, _)| name.strip_prefix("llvm.loop.").is_some_and(is_hint)) {
        Some((hint, _)) => Err(Miss::new(
            Sort::Pragma,
            format!("a loop has a pragma ({hint}), which is left to the compiler"),
        )),
        None => Ok(()),
    }
}
