//! Which pass goes where.
//!
//! | Phase              | Canonicalize | Optimize                                    |
//! |--------------------|--------------|---------------------------------------------|
//! | no LTO             | yes          | yes                                         |
//! | ThinLTO pre-link   | yes          | only with option `before-link`              |
//! | ThinLTO post-link  | no           | yes                                         |
//! | full LTO pre-link  | yes          | yes, because the host vectorizes here       |
//! | full LTO post-link | no           | the nests that are not marked as handled    |

use crate::passes::{self, Request};
use crate::settings::Settings;
use polynest_llvm::{ExtensionPoint, Hooks, Level, Phase, Pipeline};

/// The state of one pass builder.
#[derive(Default)]
pub struct Phases {
    /// The full LTO post-link pipeline has no module hook ahead of its vectorizer, and the function
    /// hook there is not told the phase.
    in_full_post_link: bool,
}

impl Hooks for Phases {
    fn extend(&mut self, pipeline: &mut Pipeline, point: ExtensionPoint, level: Level) {
        use ExtensionPoint::*;
        match point {
            FullLtoEarly => self.in_full_post_link = true,
            FullLtoLast => self.in_full_post_link = false,
            _ => {}
        }
        let mut settings = match Settings::gather("") {
            Ok(settings) => settings,
            // Every pipeline passes one of these two, once.
            Err(error) if matches!(point, EarlySimplification(_) | FullLtoEarly) => {
                return passes::add_error(pipeline, error);
            }
            Err(_) => return,
        };
        if level == Level::O0 {
            return;
        }
        // The linker has a level of its own, and -O1 leaves no mark on a function.
        if level == Level::O1 && !settings.options.any_level && is_compile_step(point) {
            settings.forbid_optimization();
        }
        match point {
            EarlySimplification(phase)
                if is_compile_step(point) && settings.options.canonicalize =>
            {
                let request = Request::Automatic(level, phase);
                passes::add_canonicalize(pipeline, passes::CANONICALIZE, settings, request);
            }
            OptimizerEarly(phase) => add_late_passes(pipeline, settings, level, phase),
            VectorizerStart if self.in_full_post_link => {
                add_late_passes(pipeline, settings, level, Phase::FullPostLink);
            }
            _ => {}
        }
    }

    fn parse(&mut self, pipeline: &mut Pipeline, element: &str) -> bool {
        let with_parameters = element.strip_suffix('>').and_then(|rest| rest.split_once('<'));
        let (name, parameters) = match with_parameters {
            Some(parts) if element != passes::PRINT => parts,
            _ => (element, ""),
        };
        let add = match name {
            passes::CANONICALIZE => passes::add_canonicalize,
            passes::OPTIMIZE => passes::add_optimize,
            passes::PREPARE_LINK => passes::add_prepare_link,
            passes::PRINT => passes::add_print,
            _ => return false,
        };
        match Settings::gather(parameters) {
            Ok(settings) => add(pipeline, element, settings, Request::ByName),
            Err(error) => passes::add_error(pipeline, error),
        }
        true
    }
}

fn add_late_passes(pipeline: &mut Pipeline, settings: Settings, level: Level, phase: Phase) {
    let request = Request::Automatic(level, phase);
    if phase.is_pre_link() {
        passes::add_prepare_link(pipeline, passes::PREPARE_LINK, settings.clone(), request);
    }
    let waits = phase == Phase::ThinPreLink && !settings.options.before_link;
    // After the link, a function's recorded options may ask for more than the linker's do.
    if phase.is_post_link() || !waits && request.admits(&settings.options) {
        passes::add_optimize(pipeline, passes::OPTIMIZE, settings, request);
    }
}

fn is_compile_step(point: ExtensionPoint) -> bool {
    use ExtensionPoint::*;
    matches!(point, EarlySimplification(phase) | OptimizerEarly(phase) if !phase.is_post_link())
}
