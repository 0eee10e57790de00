//! The path of one function through the optimizer: lift, rewrite, plan, verify, emit.

mod emit;
mod given;
mod print;
mod record;
mod search;

pub use print::print_scops;

use crate::miss::{Miss, Sort};
use crate::remarks::Remarks;
use crate::schedules::SCHEDULED;
use crate::target::target_of;
use crate::{admit, export, names};
use polynest_codegen::HANDLED;
use polynest_llvm::{Analyses, Block, Function, Location, catch_panic};
use polynest_model::{Plan, Scop, Target};
use polynest_options::Options;
use polynest_scop::{Cfg, Lifted, Limits, LoopId, Nest, Source, user_location};
use polynest_script::{Failure, Section};
use polynest_sets::Solver;

/// Lifting and emitting recurse along chains of instructions, and the host's threads may have
/// small stacks. So the work gets its own, of which only the pages that it touches cost memory.
const STACK_PER_INSTRUCTION: usize = 16 << 10;
const STACK_BYTES: [usize; 2] = [16 << 20, 1 << 30];

struct Optimizer<'a, 'm> {
    function: Function<'m>,
    source: Source<'a, 'm>,
    options: &'a Options,
    target: Target,
    /// Why none of the function's nests may change.
    refusal: Option<Miss<'m>>,
    remarks: Remarks<'a, 'm>,
    /// The user's schedules for this function that no nest has taken yet.
    sections: Vec<&'a Section>,
    /// Whether link-time optimization follows.
    before_link: bool,
}

/// Optimizes the nests of a function, and returns whether it changed.
pub fn optimize_function<'m>(
    function: Function<'m>,
    analyses: &Analyses<'m>,
    options: &Options,
    sections: Vec<&Section>,
    before_link: bool,
) -> bool {
    let is_scheduled = !sections.is_empty();
    if is_scheduled {
        function.set_string_attribute(SCHEDULED, "");
    }
    with_optimizer(function, analyses, options, sections, before_link, |optimizer| {
        let changed = optimizer.siblings(&optimizer.outermost(), options.max_operations);
        optimizer.reject_unused_sections();
        optimizer.remarks.emit();
        changed || is_scheduled
    })
}

fn with_optimizer<'m>(
    function: Function<'m>,
    analyses: &Analyses<'m>,
    options: &Options,
    sections: Vec<&Section>,
    before_link: bool,
    work: impl FnOnce(&mut Optimizer<'_, 'm>) -> bool,
) -> bool {
    let is_idle = || sections.is_empty() && analyses.outline(function).loops.is_empty();
    if function.string_attribute(HANDLED).is_some() || is_idle() {
        return false;
    }
    let (cfg, names) = (Cfg::new(analyses, function), function.variable_names());
    let count = |limit: u64| limit.try_into().unwrap_or(usize::MAX).min(1 << 24);
    let limits = Limits {
        depth: count(options.max_depth).min(15),
        instructions: count(options.max_instructions),
        statements: count(options.max_statements),
        params: count(options.max_params),
    };
    let stack = (limits.instructions * STACK_PER_INSTRUCTION).clamp(STACK_BYTES[0], STACK_BYTES[1]);
    let source = Source { analyses, cfg: &cfg, names: &names, limits };
    let (target, remarks) = (target_of(function, analyses, options), Remarks::new(analyses));
    let refusal = admit::function(function, analyses, options).err();
    let mut optimizer =
        Optimizer { function, source, options, target, refusal, remarks, sections, before_link };
    stacker::grow(stack, || work(&mut optimizer))
}

/// Turns a panic into a miss.
fn guarded<'m, T>(work: impl FnOnce() -> Result<T, Miss<'m>>) -> Result<T, Miss<'m>> {
    catch_panic(work).map_err(Miss::internal)?
}

/// The model after its rewrites, each of which the checker has accepted.
fn rewritten<'m>(mut scop: Scop, solver: &Solver) -> Result<Scop, Miss<'m>> {
    let steps = polynest_rewrite::rewrite(&scop, solver);
    solver.status().map_err(Failure::from)?;
    for step in steps? {
        let verdict = polynest_verify::verify_rewrite(&scop, &step, solver);
        solver.status().map_err(Failure::from)?;
        verdict.map_err(|fault| Miss::internal(format!("a rewrite is wrong: {fault}")))?;
        scop = step.scop;
    }
    Ok(scop)
}

impl<'m> Optimizer<'_, 'm> {
    /// Leaves the nest's model in `model`, if it gets that far.
    fn attempt(
        &mut self,
        nest: &Nest<'m>,
        solver: &Solver,
        model: &mut Option<Lifted<'m>>,
    ) -> Result<(), Miss<'m>> {
        self.refusal.clone().map_or(Ok(()), Err)?;
        if !self.options.force {
            admit::loops(nest)?;
        }
        admit::rounding(nest, self.source.analyses, &self.target)?;
        let lifted = &*model.insert(guarded(|| self.lift(nest, solver))?);
        self.plan_and_install(nest, lifted, solver)
    }

    /// Spilled vectors make frames large, so code that needs too much stack gets narrower ones.
    fn plan_and_install(
        &mut self,
        nest: &Nest<'m>,
        lifted: &Lifted<'m>,
        solver: &Solver,
    ) -> Result<(), Miss<'m>> {
        let plan = guarded(|| self.plan(nest, lifted, solver))?;
        let (outcome, width) =
            (self.install(nest, lifted, &plan, self.options), self.target.vector_bytes);
        match outcome {
            Err(miss) if miss.sort == Sort::Stack && width > Target::SSE2.vector_bytes => {
                self.target.vector_bytes = width / 2;
                let narrower = self.plan_and_install(nest, lifted, solver);
                self.target.vector_bytes = width;
                narrower.or(Err(miss))
            }
            outcome => outcome,
        }
    }

    fn install(
        &mut self,
        nest: &Nest<'m>,
        lifted: &Lifted<'m>,
        plan: &Plan,
        options: &Options,
    ) -> Result<(), Miss<'m>> {
        let entries = nest.entries();
        let [first, fast] = self.emit(nest, plan, lifted, options)?;
        self.time(nest, &entries, first, Some(fast));
        self.remarks.optimized(nest, self.location(nest), &lifted.scop, plan);
        self.export(nest, Some(&lifted.scop), Ok(plan));
        Ok(())
    }

    /// Says why a nest stays as it is. Returns whether the function changed, which timing does.
    fn decline(&mut self, nest: &Nest<'m>, model: Option<&Lifted<'m>>, miss: Miss<'m>) -> bool {
        self.export(nest, model.map(|lifted| &lifted.scop), Err(&miss));
        // After any other miss, the nests inside may have changed its blocks.
        let is_intact = model.is_some() && matches!(miss.sort, Sort::NoGain | Sort::Filter);
        self.remarks.missed(nest, self.location(nest), miss);
        is_intact && self.time(nest, &nest.entries(), nest.header(), None)
    }

    fn lift(&self, nest: &Nest<'m>, solver: &Solver) -> Result<Lifted<'m>, Miss<'m>> {
        let lifted = polynest_scop::lift(&self.source, nest, solver);
        solver.status().map_err(Failure::from)?;
        let mut lifted = lifted?;
        lifted.scop = rewritten(lifted.scop, solver)?;
        let scop = &lifted.scop;
        let allocates = (0..scop.params.len()).any(|param| scop.is_allocation(param));
        if !self.target.heap && (allocates || scop.assumptions.iter().any(|a| a.check.lists_rows()))
        {
            return Err(polynest_schedule::Refusal::NoHeap.into());
        }
        Ok(lifted)
    }

    fn plan(
        &self,
        nest: &Nest<'m>,
        lifted: &Lifted<'m>,
        solver: &Solver,
    ) -> Result<Plan, Miss<'m>> {
        let own = || Ok(polynest_script::plan(&lifted.scop, &self.target, self.options, solver)?);
        self.imported(nest, &lifted.scop).unwrap_or_else(own)
    }

    fn location(&self, nest: &Nest<'m>) -> Option<Location<'m>> {
        self.source.cfg.loops[nest.loops[0]].location
    }

    /// How schedules and exported files name a nest.
    fn stable_name(&self, nest: &Nest<'m>) -> String {
        format!("{}/{}", names::function(self.function), names::path(self.source.cfg, &nest.loops))
    }

    /// How `trace` and the printer name a nest.
    fn name(&self, nest: &Nest<'m>) -> String {
        self.source_line(nest) + &self.function.name()
    }

    /// What comes before a nest's name in a report, if the module has lines.
    fn source_line(&self, nest: &Nest<'m>) -> String {
        let location = self.location(nest).map(user_location);
        location.map_or(String::new(), |at| format!("{}:{} in ", at.file(), at.line()))
    }
}
