//! Puts loop nests into a regular form before the host inlines.

mod candidates;
mod rolled;

pub use candidates::{first_nest, nest_candidates};

pub use rolled::ROLLED;

use polynest_llvm::{Analyses, Function};
use polynest_options::Options;

/// When a pass runs.
enum When {
    Always,
    DelayingPhiFolding,
    /// Whether the pipeline is -Oz.
    Smallest(bool),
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
    ("loop(loop-rotate)", When::Smallest(false)),
    ("loop(loop-rotate<no-header-duplication>)", When::Smallest(true)),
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
        let pipeline = pipeline(passes, options, smallest);
        functions.iter().try_for_each(|&function| analyses.run_passes(function, &pipeline))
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

fn pipeline(passes: &[(&str, When)], options: &Options, smallest: bool) -> String {
    let wanted = passes.iter().filter(|(_, when)| match when {
        When::Always => true,
        When::DelayingPhiFolding => options.delay_phi_folding,
        When::Smallest(wanted) => *wanted == smallest,
        When::Inlining => options.inliner,
    });
    wanted.map(|(pass, _)| *pass).collect::<Vec<_>>().join(",")
}
