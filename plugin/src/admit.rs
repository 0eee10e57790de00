//! What the user or the host wants left alone.

use crate::miss::{Miss, Sort};
use crate::names;
use polynest_llvm::{Analyses, Function};
use polynest_model::Target;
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

/// Attributes of AArch64's matrix extension, whose modes forbid some vector code and some calls.
const MATRIX_MODES: &[&str] = &[
    "aarch64_in_za",
    "aarch64_inout_za",
    "aarch64_new_za",
    "aarch64_out_za",
    "aarch64_preserves_za",
    "aarch64_pstate_sm_body",
    "aarch64_pstate_sm_compatible",
    "aarch64_pstate_sm_enabled",
];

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
    if MATRIX_MODES.iter().any(|key| function.string_attribute(key).is_some()) {
        return Err(Miss::new(Sort::Attribute, "the function uses a mode of Arm's SME".into()));
    }
    if analyses.module().platform().is_none() {
        let triple = analyses.module().triple();
        let message =
            format!("the target {triple} is not x86-64 or AArch64 Linux with glibc or musl");
        return Err(Miss::new(Sort::Target, message));
    }
    if analyses.pointer_bytes() != 8 {
        return Err(Miss::new(Sort::Target, "the target does not have 64-bit pointers".into()));
    }
    Ok(())
}

pub fn rounding<'m>(
    nest: &Nest<'m>,
    analyses: &Analyses<'m>,
    target: &Target,
) -> Result<(), Miss<'m>> {
    const MESSAGE: &str = "the rounding of a constant times a counter depends on whether the \
                           compiler unrolls its loop (-ffp-contract=off settles that)";
    let may_fold = target.fused_multiply_add
        && polynest_canonicalize::may_fold_late(analyses, &nest.blocks, target.vector_bytes);
    if may_fold { Err(Miss::new(Sort::NoModel("Rounding".into()), MESSAGE.into())) } else { Ok(()) }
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
