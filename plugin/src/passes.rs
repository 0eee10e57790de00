//! The plugin's passes: which functions each one visits, and with which options.

use crate::optimize::{optimize_function, print_scops};
use crate::schedules::{SCHEDULED, Schedules};
use crate::settings::Settings;
use polynest_canonicalize::{canonicalize, first_nest, nest_candidates};
use polynest_llvm::{Analyses, Function, Level, Phase, Pipeline, RemarkKind};
use polynest_options::Options;
use std::path::Path;

pub const CANONICALIZE: &str = "polynest-canonicalize";
pub const OPTIMIZE: &str = "polynest-optimize";
pub const PREPARE_LINK: &str = "polynest-prepare-link";
pub const PRINT: &str = "print<polynest-scops>";
const REJECT_OPTIONS: &str = "polynest-reject-options";

/// How a pass came into its pipeline.
#[derive(Clone, Copy)]
pub enum Request {
    /// The user named it, so it runs on every function.
    ByName,
    /// The phase table put it into a default pipeline.
    Automatic(Level, Phase),
}

impl Request {
    /// Whether a pipeline with these options optimizes nests.
    pub fn admits(self, options: &Options) -> bool {
        match self {
            Self::ByName => true,
            Self::Automatic(Level::O2 | Level::O3, _) => options.optimize,
            Self::Automatic(..) => options.optimize && options.any_level,
        }
    }
}

pub fn add_canonicalize(pipeline: &mut Pipeline, element: &str, settings: Settings, how: Request) {
    pipeline.add(CANONICALIZE, element, move |analyses| {
        let smallest = matches!(how, Request::Automatic(Level::Oz, _));
        let select = || match how {
            Request::ByName => analyses.functions(),
            Request::Automatic(_, phase) => nest_candidates(analyses, phase.is_pre_link()),
        };
        report(analyses, canonicalize(analyses, &settings.options, smallest, select))
    });
}

pub fn add_optimize(pipeline: &mut Pipeline, element: &str, settings: Settings, how: Request) {
    pipeline.add(OPTIMIZE, element, move |analyses| {
        report(analyses, optimize(analyses, &settings, how))
    });
}

pub fn add_print(pipeline: &mut Pipeline, element: &str, settings: Settings, how: Request) {
    pipeline.add(PRINT, element, move |analyses| {
        let printed = admitted(analyses, &settings, how).map(|functions| {
            functions.iter().for_each(|(f, options)| print_scops(*f, analyses, options));
            false
        });
        report(analyses, printed)
    });
}

/// Records the options for the link, and says which nests wait for it.
pub fn add_prepare_link(pipeline: &mut Pipeline, element: &str, settings: Settings, how: Request) {
    pipeline.add(PREPARE_LINK, element, move |analyses| {
        let waiting = matches!(how, Request::Automatic(_, Phase::ThinPreLink));
        if waiting && !settings.options.before_link && analyses.wants_remarks() {
            report(analyses, remark_on_waiting_nests(analyses, &settings, how).map(|()| false));
        }
        analyses.functions().into_iter().fold(false, |any, f| settings.record(f) | any)
    });
}

/// Only a running pass has a context to report bad options to.
pub fn add_error(pipeline: &mut Pipeline, error: String) {
    pipeline
        .add(REJECT_OPTIONS, REJECT_OPTIONS, move |analyses| report(analyses, Err(error.clone())));
}

fn optimize(analyses: &Analyses<'_>, settings: &Settings, how: Request) -> Result<bool, String> {
    let mut changed = false;
    let mut functions = admitted(analyses, settings, how)?;
    functions.retain(|(function, _)| function.string_attribute(SCHEDULED).is_none());
    let schedules = Schedules::read(analyses, functions.iter().map(|entry| &entry.1))?;
    // A link has moved functions between modules, and dropped some.
    let is_linked = matches!(how, Request::Automatic(_, Phase::ThinPostLink | Phase::FullPostLink));
    if analyses.visits_module() && !is_linked {
        schedules.check_functions_exist(analyses)?;
    }
    let before_link = matches!(how, Request::Automatic(_, phase) if phase.is_pre_link());
    for (function, options) in functions {
        let folder = &options.import_jscop;
        if !folder.is_empty() && !Path::new(folder).is_dir() {
            return Err(format!("option 'import-jscop' names {folder}, which is no folder"));
        }
        let sections = schedules.of(function, &options);
        if optimize_function(function, analyses, &options, sections, before_link) {
            analyses.invalidate(function);
            changed = true;
        }
    }
    if changed && analyses.visits_module() {
        // Callers have lost attributes, from which their analyses drew conclusions.
        analyses.functions().into_iter().for_each(|function| analyses.invalidate(function));
        // This one outlives every invalidation, and generated code takes the addresses of globals.
        analyses.run_module_passes("recompute-globalsaa")?;
    }
    Ok(changed)
}

fn remark_on_waiting_nests(
    analyses: &Analyses<'_>,
    settings: &Settings,
    how: Request,
) -> Result<(), String> {
    const MESSAGE: &str = "not optimized: ThinLTO leaves nests to the link step, which must load \
                           the plugin too (rustc does; lld needs -Wl,--load-pass-plugin=<plugin>; \
                           a distributed link cannot, and needs option 'before-link')";
    for (function, _) in admitted(analyses, settings, how)? {
        if let Some(nest) = first_nest(analyses, function) {
            let location = analyses.loop_location(nest);
            analyses.remark(RemarkKind::Missed, "WaitsForLink", MESSAGE, nest.header, location);
        }
    }
    Ok(())
}

/// The functions to optimize, each with its own options.
fn admitted<'m>(
    analyses: &Analyses<'m>,
    settings: &Settings,
    how: Request,
) -> Result<Vec<(Function<'m>, Options)>, String> {
    let mut admitted = Vec::new();
    for function in analyses.functions() {
        let has = |attribute| function.has_attribute(attribute);
        let options = settings.of(function)?;
        // A linker runs -Os and -Oz code through its -O2 pipeline.
        let how = match how {
            Request::Automatic(_, phase) if has("optsize") || has("minsize") => {
                Request::Automatic(Level::Os, phase)
            }
            _ => how,
        };
        if !has("optnone") && how.admits(&options) {
            admitted.push((function, options));
        }
    }
    Ok(admitted)
}

/// Turns a failure into a compiler error. Returns whether IR changed.
fn report(analyses: &Analyses<'_>, changed: Result<bool, String>) -> bool {
    changed.inspect_err(|error| analyses.error(error)).unwrap_or(false)
}
