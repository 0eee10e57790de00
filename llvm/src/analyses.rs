//! What a running pass has from the host: its functions, target facts, and other passes.
//!
//! Every call here is safe for the same reason: an `Analyses` exists only while its pass runs, and
//! the managers and handles live at least that long.

use crate::shim::*;
use crate::{Function, Module};
use llvm_sys::core::*;

/// The host's analysis managers, for the length of one pass run.
pub struct Analyses<'m> {
    pub(crate) managers: *mut PolynestManagers,
    pub(crate) module: Module<'m>,
    /// The function being visited, if the pass runs in a function pipeline.
    pub(crate) only: Option<Function<'m>>,
}

/// What the target offers one function.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub struct TargetFacts {
    /// The preferred width of a fixed-length vector; 0 without vector registers.
    pub vector_bits: u32,
    pub vector_registers: u32,
    /// Masked loads and stores of 32-bit elements are native.
    pub masks_32_bit: bool,
    /// Masked loads and stores of 8-bit elements are native.
    pub masks_8_bit: bool,
    /// A fused multiply-add of doubles costs no more than its two parts.
    pub fast_fma: bool,
}

impl<'m> Analyses<'m> {
    pub fn module(&self) -> Module<'m> {
        self.module
    }

    /// Whether the pass visits the whole module, not one function.
    pub fn visits_module(&self) -> bool {
        self.only.is_none()
    }

    /// A snapshot of the function definitions that the pass visits.
    pub fn functions(&self) -> Vec<Function<'m>> {
        if let Some(function) = self.only {
            return vec![function];
        }
        let mut functions = Vec::new();
        // SAFETY: the list ends in null.
        unsafe {
            let mut function = LLVMGetFirstFunction(self.module.0);
            while !function.is_null() {
                if LLVMIsDeclaration(function) == 0 {
                    functions.push(Function::new(function));
                }
                function = LLVMGetNextFunction(function);
            }
        }
        functions
    }

    pub fn target(&self, function: Function<'m>) -> TargetFacts {
        let (managers, function) = (self.managers, function.0);
        // SAFETY: see the module comment.
        unsafe {
            let context = LLVMGetModuleContext(self.module.0);
            let vector_bits = polynest_vector_register_bits(managers, function);
            let has_masks = |bits: u32| {
                let lanes = (vector_bits / bits).max(2);
                let vector = LLVMVectorType(LLVMIntTypeInContext(context, bits), lanes);
                polynest_has_masked_load(managers, function, vector)
                    && polynest_has_masked_store(managers, function, vector)
            };
            let double = LLVMDoubleTypeInContext(context);
            TargetFacts {
                vector_bits,
                vector_registers: polynest_vector_register_count(managers, function),
                masks_32_bit: has_masks(32),
                masks_8_bit: has_masks(8),
                fast_fma: polynest_fma_costs_at_most_its_parts(managers, function, double),
            }
        }
    }

    /// Whether `function` may rely on the C library's `name`, which `-fno-builtin` forbids.
    pub fn has_library_function(&self, function: Function<'m>, name: &str) -> bool {
        // SAFETY: see the module comment.
        unsafe { polynest_has_library_function(self.managers, function.0, name.into()) }
    }

    /// Runs a textual function pipeline on a definition, or says why the text does not parse.
    ///
    /// Call [`Self::invalidate`] first if you changed the function. The passes may free any of its
    /// blocks and instructions: use no older handle to them afterwards.
    pub fn run_passes(&self, function: Function<'m>, pipeline: &str) -> Result<(), String> {
        // SAFETY: see the module comment; the error is ours.
        unsafe { check(polynest_run_function_passes(self.managers, function.0, pipeline.into())) }
    }

    /// Runs a textual module pipeline, which may free whatever its passes free.
    ///
    /// This fails unless [`Self::visits_module`].
    pub fn run_module_passes(&self, pipeline: &str) -> Result<(), String> {
        // SAFETY: see the module comment; the error is ours.
        unsafe { check(polynest_run_module_passes(self.managers, self.module.0, pipeline.into())) }
    }

    /// Runs the module passes `before`, then inlines bottom-up with `per_component` after each
    /// step. Functions may be freed: use no older handle afterwards.
    ///
    /// This fails unless [`Self::visits_module`].
    pub fn run_inliner(
        &self,
        threshold: i32,
        before: &str,
        per_component: &str,
    ) -> Result<(), String> {
        let (before, each) = (before.into(), per_component.into());
        // SAFETY: see the module comment; the error is ours.
        unsafe {
            check(polynest_run_inliner(self.managers, self.module.0, threshold, before, each))
        }
    }

    /// Forgets what the host knows about a function that has changed or is about to be deleted.
    pub fn invalidate(&self, function: Function<'m>) {
        // SAFETY: see the module comment; no analysis result is borrowed across calls.
        unsafe { polynest_clear_analyses(self.managers, function.0) }
    }
}
