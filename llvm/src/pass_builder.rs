//! Adding passes to the host's pipelines, at extension points or by name.

use crate::host::catch_panic;
use crate::shim::*;
use crate::{Analyses, Function, Module};
use llvm_sys::prelude::*;
use std::ffi::{c_uint, c_void};

/// What a plugin does with one pass builder.
pub trait Hooks: 'static {
    /// Adds passes at an extension point of a default pipeline.
    fn extend(&mut self, pipeline: &mut Pipeline, point: ExtensionPoint, level: Level);

    /// Adds the pass that an element of a textual pipeline names, or returns false.
    fn parse(&mut self, pipeline: &mut Pipeline, element: &str) -> bool;
}

/// A place in the default pipelines.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum ExtensionPoint {
    /// After the front end's output is cleaned up, before inlining.
    EarlySimplification(Phase),
    /// After inlining, ahead of the vectorizer.
    OptimizerEarly(Phase),
    /// Just ahead of the vectorizer, in a function pipeline.
    VectorizerStart,
    FullLtoEarly,
    FullLtoLast,
}

/// The part of link-time optimization that a pipeline is built for.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Phase {
    NoLto,
    ThinPreLink,
    ThinPostLink,
    FullPreLink,
    FullPostLink,
}

impl Phase {
    pub fn is_pre_link(self) -> bool {
        matches!(self, Self::ThinPreLink | Self::FullPreLink)
    }

    pub fn is_post_link(self) -> bool {
        matches!(self, Self::ThinPostLink | Self::FullPostLink)
    }
}

/// The `-O` level of a pipeline.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Level {
    O0,
    O1,
    O2,
    O3,
    Os,
    Oz,
}

/// The host's `PassBuilder`. Every host keeps it until the pipeline that it built has run.
#[repr(transparent)]
pub struct PassBuilder(*mut PolynestBuilder);

impl PassBuilder {
    /// Whether LLVM or a plugin already provides this pass.
    pub fn knows_pass(&self, name: &str) -> bool {
        // SAFETY: only the host makes a `PassBuilder`, from a live reference.
        unsafe { polynest_can_parse(self.0, name.into()) }
    }

    pub fn add_hooks<H: Hooks>(&self, hooks: H) {
        let hooks = PolynestHooks {
            state: Box::into_raw(Box::new(hooks)).cast(),
            extend: Some(extend::<H>),
            parse: Some(parse::<H>),
            drop: Some(drop_box::<H>),
        };
        // SAFETY: the builder takes the box and hands it to callbacks of the same type.
        unsafe { polynest_add_hooks(self.0, hooks) }
    }
}

/// A module or function pipeline that is being built.
pub struct Pipeline(*mut PolynestPipeline);

impl Pipeline {
    /// Appends a pass. `element` is its spelling in a textual pipeline.
    ///
    /// The pass returns whether it changed IR, and invalidates the functions that it changed.
    pub fn add<P>(&mut self, name: &'static str, element: &str, pass: P)
    where
        P: Fn(&Analyses<'_>) -> bool + 'static,
    {
        let pass = PolynestPass {
            state: Box::into_raw(Box::new(pass)).cast(),
            name: name.into(),
            element: element.into(),
            run: Some(run::<P>),
            drop: Some(drop_box::<P>),
        };
        // SAFETY: the pipeline takes the box and hands it to callbacks of the same type.
        unsafe { polynest_add_pass(self.0, pass) }
    }
}

unsafe extern "C" fn extend<H: Hooks>(
    state: *mut c_void,
    pipeline: *mut PolynestPipeline,
    point: PolynestPoint,
    speed: c_uint,
    size: c_uint,
    phase: c_uint,
) {
    let level = match (speed, size) {
        (0, _) => Level::O0,
        (1, _) => Level::O1,
        (2, 0) => Level::O2,
        (2, 1) => Level::Os,
        (2, _) => Level::Oz,
        _ => Level::O3,
    };
    let phase = match phase {
        0 => Phase::NoLto,
        1 => Phase::ThinPreLink,
        2 => Phase::ThinPostLink,
        3 => Phase::FullPreLink,
        4 => Phase::FullPostLink,
        _ => return,
    };
    let point = match point {
        PolynestPoint::PolynestEarlySimplification => ExtensionPoint::EarlySimplification(phase),
        PolynestPoint::PolynestOptimizerEarly => ExtensionPoint::OptimizerEarly(phase),
        PolynestPoint::PolynestVectorizerStart => ExtensionPoint::VectorizerStart,
        PolynestPoint::PolynestFullLtoEarly => ExtensionPoint::FullLtoEarly,
        PolynestPoint::PolynestFullLtoLast => ExtensionPoint::FullLtoLast,
    };
    // SAFETY: `state` is the box from `add_hooks`, and a builder calls one hook at a time.
    let hooks = unsafe { &mut *state.cast::<H>() };
    if let Err(panic) = catch_panic(|| hooks.extend(&mut Pipeline(pipeline), point, level)) {
        Pipeline(pipeline).add("polynest", "polynest", move |analyses| {
            report_panic(analyses, &panic);
            false
        });
    }
}

unsafe extern "C" fn parse<H: Hooks>(
    state: *mut c_void,
    pipeline: *mut PolynestPipeline,
    element: PolynestText,
) -> bool {
    // SAFETY: as in `extend`; the text outlives this call.
    let (hooks, element) = unsafe { (&mut *state.cast::<H>(), element.read()) };
    catch_panic(|| hooks.parse(&mut Pipeline(pipeline), &element)).unwrap_or(false)
}

unsafe extern "C" fn run<P: Fn(&Analyses<'_>) -> bool>(
    state: *mut c_void,
    managers: *mut PolynestManagers,
    module: LLVMModuleRef,
    function: LLVMValueRef,
) -> bool {
    // SAFETY: `state` is the box from `Pipeline::add`.
    let pass = unsafe { &*state.cast::<P>() };
    let only = (!function.is_null()).then(|| Function::new(function));
    let analyses = Analyses { managers, module: Module::new(module), only };
    catch_panic(|| pass(&analyses)).unwrap_or_else(|panic| {
        report_panic(&analyses, &panic);
        analyses.functions().into_iter().for_each(|function| analyses.invalidate(function));
        true
    })
}

/// The compilation goes on, unless the panic came halfway through a change.
fn report_panic(analyses: &Analyses<'_>, panic: &str) {
    let is_broken = !analyses.functions().into_iter().all(Function::is_valid);
    analyses.diagnose(is_broken, &format!("internal error: {panic}"));
}

unsafe extern "C" fn drop_box<T>(state: *mut c_void) {
    // SAFETY: the shim calls this once, with the box that it was given.
    drop(unsafe { Box::from_raw(state.cast::<T>()) });
}
