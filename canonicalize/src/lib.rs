//! Puts loop nests into a regular form before the host inlines.

mod candidates;
mod folding;
mod loops;
mod rolled;

pub use candidates::{first_nest, nest_candidates};
pub use folding::may_fold_late;
pub use rolled::ROLLED;

use polynest_llvm::{Analyses, Function, Kind, Value};
use polynest_options::Options;

/// When a pass runs.
enum When {
    Always,
    DelayingPhiFolding,
    /// Whether rotation may copy a loop's header.
    CopyingHeaders(bool),
    Inlining,
}

// InstCombine's default in pipeline text aborts unless one round reaches a fixed point.
const INSTCOMBINE: &str = "instcombine<no-verify-fixpoint>";

const BEFORE_INLINER: &[(&str, When)] = &[
    ("mem2reg", When::Always),
    ("early-cse<memssa>", When::Always),
    ("gvn-hoist", When::DelayingPhiFolding),
    (INSTCOMBINE, When::Always),
    ("simplifycfg", When::Always),
    ("tailcallelim", When::Always),
    ("simplifycfg", When::Always),
    ("reassociate", When::Always),
    ("loop(loop-rotate)", When::CopyingHeaders(true)),
    ("loop(loop-rotate<no-header-duplication>)", When::CopyingHeaders(false)),
];

const INLINER_THRESHOLD: i32 = 200;
const INLINER_SETUP: &str = "require<globals-aa>,function(invalidate<aa>),require<profile-summary>";
const INLINER_WALK: &str = "function-attrs";

const AFTER_INLINER: &[(&str, When)] = &[
    ("mem2reg", When::Inlining),
    ("simplifycfg", When::Inlining),
    (INSTCOMBINE, When::Inlining),
    (INSTCOMBINE, When::Always),
    ("loop(indvars)", When::Always),
];

/// Canonicalizes the functions that `select` picks, and returns whether any pass ran.
///
/// `smallest` says that the pipeline is -Oz. The inliner step covers the whole module and may
/// delete functions, so `select` is asked again after it.
pub fn canonicalize<'m>(
    analyses: &Analyses<'m>,
    options: &Options,
    smallest: bool,
    select: impl Fn() -> Vec<Function<'m>>,
) -> Result<bool, String> {
    let run = |functions: &[Function<'m>], passes: &[(&str, When)]| {
        functions.iter().try_for_each(|&function| {
            let copies_headers = !smallest && !tests_by_call(analyses, function);
            analyses.run_passes(function, &pipeline(passes, options, copies_headers))
        })
    };
    let mut functions = select();
    run(&functions, BEFORE_INLINER)?;
    if options.inliner {
        analyses.run_inliner(INLINER_THRESHOLD, INLINER_SETUP, INLINER_WALK)?;
        functions = select();
    }
    run(&functions, AFTER_INLINER)?;
    functions.iter().for_each(|&function| rolled::keep_outer_loops(analyses, function));
    Ok(options.inliner || !functions.is_empty())
}

/// Whether a loop asks an iterator if it goes on. Rotated before that call is inlined, the loop
/// carries the iterator's state twice, and runs slower than without the plugin if it is declined.
fn tests_by_call<'m>(analyses: &Analyses<'m>, function: Function<'m>) -> bool {
    let is_step = |value: Value<'m>| {
        value.ty().scalar().is_none()
            && !value.users().is_empty()
            && matches!(analyses.kind(value), Kind::Call { .. })
    };
    analyses
        .outline(function)
        .loops
        .iter()
        .any(|found| found.header.instructions().into_iter().any(is_step))
}

fn pipeline(passes: &[(&str, When)], options: &Options, copies_headers: bool) -> String {
    let wanted = passes.iter().filter(|(_, when)| match when {
        When::Always => true,
        When::DelayingPhiFolding => options.delay_phi_folding,
        When::CopyingHeaders(wanted) => *wanted == copies_headers,
        When::Inlining => options.inliner,
    });
    wanted.map(|(pass, _)| *pass).collect::<Vec<_>>().join(",")
}
