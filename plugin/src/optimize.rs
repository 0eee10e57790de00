//! The path of one function through the optimizer: lift, plan, verify, emit.

use crate::remarks::{Miss, Remarks};
use crate::target::target_of;
use crate::{export, names};
use polynest_codegen::{HANDLED, Job, Site};
use polynest_llvm::{Analyses, Function, Kind, catch_panic};
use polynest_model::text::Printer;
use polynest_model::{Check, Missed, Plan, Record, Scop, Target};
use polynest_options::Options;
use polynest_schedule::Tuning;
use polynest_scop::{Cfg, Lifted, Limits, LoopId, Nest, Source, user_location};
use polynest_sets::Solver;

/// What the host lacks after its vectorizer starts, run on generated code only.
const CLEAN_UP: &str =
    "sroa,early-cse<memssa>,simplifycfg,loop-mssa(licm<allowspeculation>),early-cse,adce";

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

struct Optimizer<'a, 'm> {
    function: Function<'m>,
    source: Source<'a, 'm>,
    options: &'a Options,
    target: Target,
    remarks: Remarks<'a, 'm>,
}

/// Optimizes the nests of a function, and returns whether it changed.
pub fn optimize_function<'m>(
    function: Function<'m>,
    analyses: &Analyses<'m>,
    options: &Options,
) -> bool {
    with_optimizer(function, analyses, options, |optimizer| {
        let changed = optimizer.siblings(&optimizer.outermost());
        optimizer.remarks.emit();
        changed
    })
}

/// Prints the models of a function's nests, with the plan for each.
pub fn print_scops<'m>(function: Function<'m>, analyses: &Analyses<'m>, options: &Options) {
    with_optimizer(function, analyses, options, |optimizer| {
        let mut pending = optimizer.outermost();
        pending.reverse();
        while let Some(id) = pending.pop() {
            let Some(nest) = optimizer.candidate(id) else { continue };
            let (name, solver) = (optimizer.name(&nest), Solver::new(options.max_operations));
            match optimizer.lift(&nest, &solver) {
                Ok(lifted) => {
                    let printer = Printer(&lifted.scop);
                    let plan = optimizer.plan(&lifted, &solver).map(|plan| printer.plan(&plan));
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
    work: impl FnOnce(&mut Optimizer<'_, 'm>) -> bool,
) -> bool {
    if function.string_attribute(HANDLED).is_some() || analyses.outline(function).loops.is_empty() {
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
    work(&mut Optimizer { function, source, options, target, remarks })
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
            loops = earlier;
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
                self.export(&nest, model.as_ref().map(|lifted| &lifted.scop), Err(&miss));
                // A nest with a model and no gain has none in its parts either.
                let inner = &self.source.cfg.loops[id].children;
                changed |= miss.name != "NoGain" && self.siblings(inner);
                self.remarks.missed(&nest, self.source.cfg.loops[id].location, miss);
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
        for &id in earlier.iter().rev().take(MAX_JOINED - 1) {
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
        self.admit(nest)?;
        let solver = Solver::new(self.options.max_operations);
        let lifted = catch_panic(|| self.lift(nest, &solver)).map_err(Miss::internal)??;
        let lifted = &*model.insert(lifted);
        let plan = catch_panic(|| self.plan(lifted, &solver)).map_err(Miss::internal)??;
        let location = self.source.cfg.loops[nest.loops[0]].location;
        self.emit(nest, &plan, lifted)?;
        self.remarks.optimized(nest, location, &lifted.scop, &plan);
        self.export(nest, Some(&lifted.scop), Ok(&plan));
        Ok(())
    }

    fn export(&self, nest: &Nest<'m>, scop: Option<&Scop>, outcome: Result<&Plan, &Miss>) {
        if self.options.export.is_empty() {
            return;
        }
        let (analyses, function) = (self.source.analyses, self.function.name());
        let at = self.source.cfg.loops[nest.loops[0]].location.map(user_location);
        let record = Record {
            version: Record::VERSION,
            name: format!("{function}/{}", names::path(self.source.cfg, &nest.loops)),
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
        if let Err(error) = export::write(self.options.export.as_ref(), &record) {
            analyses.error(&error);
        }
    }

    /// Refuses what the user or the host wants left alone.
    fn admit(&self, nest: &Nest<'m>) -> Result<(), Miss<'m>> {
        if let Some(attribute) = UNTOUCHABLE.iter().find(|name| self.function.has_attribute(name)) {
            return Err(Miss::new(
                "Attribute",
                format!("the function has the attribute '{attribute}'"),
            ));
        }
        if self.function.calls_returns_twice() {
            return Err(Miss::new(
                "Attribute",
                "the function calls one that returns twice, like setjmp".into(),
            ));
        }
        if self.source.analyses.pointer_bytes() != 8 {
            return Err(Miss::new("Target", "the target does not have 64-bit pointers".into()));
        }
        let properties = nest.blocks.iter().flat_map(|block| block.terminator().loop_properties());
        let is_hint = |(name, _): &(String, _)| {
            ["vectorize.", "interleave.", "distribute.", "unroll.count", "unroll_and_jam."]
                .iter()
                .any(|hint| name.starts_with(&format!("llvm.loop.{hint}")))
        };
        match properties.into_iter().find(is_hint) {
            Some((hint, _)) if !self.options.force => Err(Miss::new(
                "Pragma",
                format!("a loop has a pragma ({hint}), which is left to the compiler"),
            )),
            _ => Ok(()),
        }
    }

    fn lift(&self, nest: &Nest<'m>, solver: &Solver) -> Result<Lifted<'m>, Miss<'m>> {
        let lifted = polynest_scop::lift(&self.source, nest, solver);
        solver.status()?;
        let lifted = lifted?;
        let lists_rows = |check: &Check| matches!(check, Check::Disjoint(regions) if regions.iter().any(|r| r.rows.is_some()));
        if !self.target.heap
            && lifted.scop.assumptions.iter().any(|assumption| lists_rows(&assumption.check))
        {
            return Err(polynest_schedule::Refusal::NoHeap.into());
        }
        Ok(lifted)
    }

    fn plan(&self, lifted: &Lifted<'m>, solver: &Solver) -> Result<Plan, Miss<'m>> {
        let size = |option: u64, most: u64| (option > 0).then_some(option.min(most) as i64);
        let options = self.options;
        let tuning = Tuning {
            force: options.force,
            parallel: options.parallel,
            no_fusion: !options.fusion,
            rows: size(options.tile_rows, 32),
            vectors: size(options.tile_vectors, 16),
            stream_tile: size(options.stream_tile, 4000),
            vector_tile: size(options.vector_tile, 1 << 20),
            time_tile: size(options.time_tile, 4000),
            max_emitted: options.max_emitted.try_into().ok(),
        };
        let plan = polynest_schedule::plan(&lifted.scop, &self.target, &tuning, solver);
        solver.status()?;
        let plan = plan?;
        let checker = Solver::new(options.max_operations);
        let verdict = polynest_verify::verify(&lifted.scop, &plan, &checker);
        checker.status()?;
        verdict.map_err(|fault| Miss::internal(format!("the plan is wrong: {fault}")))?;
        Ok(plan)
    }

    fn emit(&self, nest: &Nest<'m>, plan: &Plan, lifted: &Lifted<'m>) -> Result<(), Miss<'m>> {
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
            dynamic: self.options.schedule == polynest_options::Schedule::Dynamic,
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
        polynest_codegen::connect(job, &generated, site);
        for function in generated.functions {
            analyses.run_passes(function, CLEAN_UP).expect("the pipeline parses");
        }
        Ok(())
    }

    /// How `trace` and the printer name a nest.
    fn name(&self, nest: &Nest<'m>) -> String {
        let location = self.source.cfg.loops[nest.loops[0]].location.map(user_location);
        location.map_or(String::new(), |at| format!("{}:{} in ", at.file(), at.line()))
            + &self.function.name()
    }
}
