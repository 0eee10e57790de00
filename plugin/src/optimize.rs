//! The path of one function through the optimizer: lift, plan, verify, emit.

mod given;

use crate::remarks::{Miss, Remarks};
use crate::schedules::SCHEDULED;
use crate::target::target_of;
use crate::{admit, export, names};
use polynest_codegen::{HANDLED, Job, Site};
use polynest_llvm::{Analyses, Block, Function, Kind, catch_panic};
use polynest_model::text::Printer;
use polynest_model::{Check, Missed, Plan, Record, Scop, Target};
use polynest_options::Options;
use polynest_scop::{Cfg, Lifted, Limits, LoopId, Nest, Source, user_location};
use polynest_script::{Error, Failure, Section};
use polynest_sets::Solver;

/// What the host lacks after its vectorizer starts, run on generated code only.
const CLEAN_UP: &str =
    "sroa,early-cse<memssa>,simplifycfg,loop-mssa(licm<allowspeculation>),early-cse,adce";

struct Optimizer<'a, 'm> {
    function: Function<'m>,
    source: Source<'a, 'm>,
    options: &'a Options,
    target: Target,
    remarks: Remarks<'a, 'm>,
    /// The user's schedules for this function that no nest has taken yet.
    sections: Vec<&'a Section>,
}

/// Optimizes the nests of a function, and returns whether it changed.
pub fn optimize_function<'m>(
    function: Function<'m>,
    analyses: &Analyses<'m>,
    options: &Options,
    sections: Vec<&Section>,
) -> bool {
    let is_scheduled = !sections.is_empty();
    if is_scheduled {
        function.set_string_attribute(SCHEDULED, "");
    }
    with_optimizer(function, analyses, options, sections, |optimizer| {
        let changed = optimizer.siblings(&optimizer.outermost());
        optimizer.reject_unused_sections();
        optimizer.remarks.emit();
        changed || is_scheduled
    })
}

/// Prints the models of a function's nests, with the plan for each.
pub fn print_scops<'m>(function: Function<'m>, analyses: &Analyses<'m>, options: &Options) {
    with_optimizer(function, analyses, options, Vec::new(), |optimizer| {
        let mut pending = optimizer.outermost();
        pending.reverse();
        while let Some(id) = pending.pop() {
            let Some(nest) = optimizer.candidate(id) else { continue };
            let (name, solver) = (optimizer.name(&nest), Solver::new(options.max_operations));
            match optimizer.lift(&nest, &solver) {
                Ok(lifted) => {
                    let printer = Printer(&lifted.scop);
                    let plan =
                        optimizer.plan(&nest, &lifted, &solver).map(|plan| printer.plan(&plan));
                    eprintln!(
                        "nest {name}\n{}{}",
                        printer.scop(),
                        plan.unwrap_or_else(|miss| format!("no plan: {}\n", miss.message))
                    );
                }
                Err(miss) => {
                    eprintln!("nest {name}\nno model: {}\n", miss.message);
                    pending.extend(optimizer.source.cfg.loops[id].children.iter().rev());
                }
            }
        }
        false
    });
}

fn with_optimizer<'m>(
    function: Function<'m>,
    analyses: &Analyses<'m>,
    options: &Options,
    sections: Vec<&Section>,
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
    let source = Source { analyses, cfg: &cfg, names: &names, limits };
    let (target, remarks) = (target_of(function, analyses, options), Remarks::new(analyses));
    work(&mut Optimizer { function, source, options, target, remarks, sections })
}

/// Turns a panic into a miss.
fn guarded<'m, T>(work: impl FnOnce() -> Result<T, Miss<'m>>) -> Result<T, Miss<'m>> {
    catch_panic(work).map_err(Miss::internal)?
}

impl<'m> Optimizer<'_, 'm> {
    fn outermost(&self) -> Vec<LoopId> {
        let loops = &self.source.cfg.loops;
        (0..loops.len()).filter(|&id| loops[id].parent.is_none()).collect()
    }

    /// Last to first, so that a nest sees the uses that a later one's fast branch adds.
    fn siblings(&mut self, loops: &[LoopId]) -> bool {
        let mut changed = false;
        let mut loops = loops;
        while let Some((&id, earlier)) = loops.split_last() {
            if let Some((section, count)) = self.section_for(loops) {
                let taken;
                (loops, taken) = loops.split_at(loops.len() - count);
                changed |= self.follow_section(section, taken);
                continue;
            }
            loops = earlier;
            if self.has_section_inside(id) {
                changed |= self.siblings(&self.source.cfg.loops[id].children);
                continue;
            }
            let Some(nest) = self.candidate(id) else { continue };
            if let Some(joined) = self
                .with_predecessors(&nest, earlier)
                .filter(|joined| self.attempt(joined, &mut None).is_ok())
            {
                loops = &earlier[..earlier.len() + 1 - joined.loops.len()];
                changed = true;
                continue;
            }
            let mut model = None;
            let outcome = self.attempt(&nest, &mut model);
            changed |= outcome.is_ok();
            if let Err(miss) = outcome {
                // A nest with a model and no gain has none in its parts either.
                let is_final = miss.name == "NoGain";
                changed |= !is_final && self.siblings(&self.source.cfg.loops[id].children);
                changed |= self.decline(&nest, model.as_ref(), miss);
            }
        }
        changed
    }

    /// A nest joined with those just before it that sweep the same matrix, to read that only once.
    fn with_predecessors(&self, nest: &Nest<'m>, earlier: &[LoopId]) -> Option<Nest<'m>> {
        const MAX_JOINED: usize = 4;
        let cfg = self.source.cfg;
        let matrices = |nest: &Nest<'m>| {
            let is_sweep = self.options.fusion && cfg.loops[nest.loops[0]].height == 2;
            let lift = || self.lift(nest, &Solver::new(self.options.max_operations)).ok();
            Some(is_sweep.then(|| catch_panic(lift).ok())???.matrices())
        };
        let mut joined: Option<Nest<'m>> = None;
        for (n, &id) in earlier.iter().enumerate().rev().take(MAX_JOINED - 1) {
            if self.section_for(&earlier[..=n]).is_some() || self.has_section_inside(id) {
                break;
            }
            let longer = self.candidate(id).and_then(|before| {
                let longer = before.followed_by(cfg, joined.as_ref().unwrap_or(nest))?;
                let (ours, theirs) = (matrices(nest)?, matrices(&before)?);
                ours.iter().any(|matrix| theirs.contains(matrix)).then_some(longer)
            });
            let Some(longer) = longer else { break };
            joined = Some(longer);
        }
        joined
    }

    /// The nest that starts at a loop, unless it is a single loop or has a fast branch already.
    fn candidate(&self, id: LoopId) -> Option<Nest<'m>> {
        let cfg = self.source.cfg;
        let fills = || {
            let mut instructions =
                cfg.loops[id].blocks.iter().flat_map(|block| block.instructions());
            instructions.any(|value| {
                matches!(self.source.analyses.kind(value), Kind::Fill { .. } | Kind::Copy { .. })
            })
        };
        let is_handled = cfg
            .latches(id)
            .iter()
            .any(|latch| latch.terminator().loop_properties().iter().any(|p| p.0 == HANDLED));
        if is_handled || cfg.loops[id].height < 2 && !(self.options.force && fills()) {
            None
        } else {
            Nest::of(cfg, id)
        }
    }

    /// Leaves the nest's model in `model`, if it gets that far.
    fn attempt(&mut self, nest: &Nest<'m>, model: &mut Option<Lifted<'m>>) -> Result<(), Miss<'m>> {
        admit::function(self.function, self.source.analyses, self.options)?;
        if !self.options.force {
            admit::loops(nest)?;
        }
        let solver = Solver::new(self.options.max_operations);
        let lifted = &*model.insert(guarded(|| self.lift(nest, &solver))?);
        let plan = guarded(|| self.plan(nest, lifted, &solver))?;
        self.install(nest, lifted, &plan, self.options)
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
        let location = self.source.cfg.loops[nest.loops[0]].location;
        self.remarks.optimized(nest, location, &lifted.scop, plan);
        self.export(nest, Some(&lifted.scop), Ok(plan));
        Ok(())
    }

    /// Says why a nest stays as it is. Returns whether the function changed, which timing does.
    fn decline(&mut self, nest: &Nest<'m>, model: Option<&Lifted<'m>>, miss: Miss<'m>) -> bool {
        self.export(nest, model.map(|lifted| &lifted.scop), Err(&miss));
        // After any other miss, the nests inside may have changed its blocks.
        let is_intact = model.is_some() && ["NoGain", "Filter"].contains(&&miss.name[..]);
        self.remarks.missed(nest, self.source.cfg.loops[nest.loops[0]].location, miss);
        is_intact && self.time(nest, &nest.entries(), nest.header(), None)
    }

    fn time(
        &self,
        nest: &Nest<'m>,
        entries: &[Block<'m>],
        first: Block<'m>,
        fast: Option<Block<'m>>,
    ) -> bool {
        if self.options.time {
            let leaves = |block: &Block<'m>| block.successors().contains(&nest.exit);
            let last: Vec<_> = nest.blocks.iter().copied().filter(leaves).chain(fast).collect();
            polynest_codegen::time(&self.stable_name(nest), entries, first, &last, nest.exit);
        }
        self.options.time
    }

    fn export(&self, nest: &Nest<'m>, scop: Option<&Scop>, outcome: Result<&Plan, &Miss>) {
        if !export::is_wanted(self.options) {
            return;
        }
        let (analyses, function) = (self.source.analyses, self.function.name());
        let at = self.source.cfg.loops[nest.loops[0]].location.map(user_location);
        let record = Record {
            version: Record::VERSION,
            name: self.stable_name(nest),
            function,
            module: analyses.module().source_file(),
            file: at.map(|at| at.file()).unwrap_or_default(),
            line: at.map_or(0, |at| at.line()),
            column: at.map_or(0, |at| at.column()),
            target: self.target,
            scop: scop.cloned(),
            plan: outcome.ok().cloned(),
            miss: outcome.err().map(|miss| Missed {
                sort: miss.name.clone(),
                message: miss.message.clone(),
                line: miss.line(),
            }),
        };
        if let Err(error) = export::write(self.options, &record) {
            analyses.error(&error);
        }
    }

    fn lift(&self, nest: &Nest<'m>, solver: &Solver) -> Result<Lifted<'m>, Miss<'m>> {
        let lifted = polynest_scop::lift(&self.source, nest, solver);
        solver.status().map_err(Failure::from)?;
        let lifted = lifted?;
        let lists_rows = |check: &Check| matches!(check, Check::Disjoint(regions) if regions.iter().any(|r| r.rows.is_some()));
        if !self.target.heap
            && lifted.scop.assumptions.iter().any(|assumption| lists_rows(&assumption.check))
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

    /// Returns the block where the two branches part, and the last block of the fast one.
    fn emit(
        &self,
        nest: &Nest<'m>,
        plan: &Plan,
        lifted: &Lifted<'m>,
        options: &Options,
    ) -> Result<[Block<'m>; 2], Miss<'m>> {
        let (analyses, cfg, name) = (self.source.analyses, self.source.cfg, self.name(nest));
        let job = Job {
            scop: &lifted.scop,
            plan,
            target: &self.target,
            host: self.function,
            location: cfg.loops[nest.loops[0]]
                .location
                .or_else(|| nest.blocks.iter().find_map(|block| block.terminator().location())),
            trace: self.options.trace.then_some(&name),
            dynamic: options.schedule == polynest_options::Schedule::Dynamic,
        };
        let last = analyses.module().last_function();
        let generated = catch_panic(|| polynest_codegen::generate(job, &lifted.inputs));
        let generated = generated.and_then(|generated| {
            match generated.functions.iter().all(|f| f.is_valid()) {
                true => Ok(generated),
                false => Err("the generated code is invalid".into()),
            }
        });
        let generated = generated.map_err(|error| {
            last.delete_later_helpers();
            Miss::internal(error)
        })?;
        let inner = (0..cfg.loops.len()).skip(nest.loops[0]).take_while(|&id| {
            cfg.position(cfg.loops[id].header) <= cfg.position(nest.blocks[nest.blocks.len() - 1])
        });
        let latches =
            inner.filter(|&id| nest.contains(cfg.loops[id].header)).flat_map(|id| cfg.latches(id));
        let site = Site {
            header: nest.header(),
            entries: nest.entries(),
            exit: nest.exit,
            latches: latches.map(|latch| latch.terminator()).collect(),
            inputs: lifted.inputs.clone(),
            results: lifted.results.clone(),
            later_uses: nest.later_uses(),
            slots: lifted.slots.clone(),
        };
        let blocks = polynest_codegen::connect(job, &generated, site);
        for function in generated.functions {
            analyses.run_passes(function, CLEAN_UP).expect("the pipeline parses");
        }
        Ok(blocks)
    }

    /// How schedules and exported files name a nest.
    fn stable_name(&self, nest: &Nest<'m>) -> String {
        format!("{}/{}", names::function(self.function), names::path(self.source.cfg, &nest.loops))
    }

    /// How `trace` and the printer name a nest.
    fn name(&self, nest: &Nest<'m>) -> String {
        let location = self.source.cfg.loops[nest.loops[0]].location.map(user_location);
        location.map_or(String::new(), |at| format!("{}:{} in ", at.file(), at.line()))
            + &self.function.name()
    }
}
