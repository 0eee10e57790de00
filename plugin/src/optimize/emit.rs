//! The only steps that change IR: adding a nest's fast branch, and its stopwatch.

mod size;
mod writes;

use super::*;
use polynest_codegen::{Comparison, Generated, Job, Site};

/// What the host lacks after its vectorizer starts, run on generated code only.
const CLEAN_UP: &str =
    "sroa,early-cse<memssa>,simplifycfg,loop-mssa(licm<allowspeculation>),early-cse,adce";
/// That seldom shrinks code by more than this factor, and takes long on code that is far too large.
const SHRINKAGE: u64 = 2;

impl<'m> Optimizer<'_, 'm> {
    /// Returns the block where the two branches part, and the last block of the fast one.
    pub(super) fn emit(
        &self,
        nest: &Nest<'m>,
        plan: &Plan,
        lifted: &Lifted<'m>,
        options: &Options,
    ) -> Result<[Block<'m>; 2], Miss<'m>> {
        let name = self.name(nest);
        let any_location = || nest.blocks.iter().find_map(|block| block.terminator().location());
        let comparison = self.options.compare.then(|| guarded(|| self.comparison(nest, lifted)));
        let comparison = comparison.transpose()?;
        let job = Job {
            scop: &lifted.scop,
            plan,
            target: &self.target,
            host: self.function,
            location: self.location(nest).or_else(any_location),
            trace: self.options.trace.then_some(&name),
            compare: comparison.as_ref(),
            dynamic: options.schedule == polynest_options::Schedule::Dynamic,
            before_link: self.before_link,
        };
        let generated = self.generate(job, lifted, options)?;
        Ok(polynest_codegen::connect(job, &generated, self.site(nest, lifted)))
    }

    fn comparison(&self, nest: &Nest<'m>, lifted: &Lifted<'m>) -> Result<Comparison, Miss<'m>> {
        let refuse = || Miss::new(Sort::NoPlan, "option compare cannot save what it writes".into());
        let writes = writes::of(&lifted.scop, &Solver::new(self.options.max_operations));
        let results = lifted.results.iter().map(|result| result.ty().scalar());
        Ok(Comparison {
            name: self.source_line(nest) + &self.stable_name(nest),
            writes: writes.ok_or_else(refuse)?,
            results: results.collect::<Option<_>>().ok_or_else(refuse)?,
        })
    }

    /// Makes valid functions that fit a small stack, or leaves none behind.
    fn generate(
        &self,
        job: Job<'_, 'm>,
        lifted: &Lifted<'m>,
        options: &Options,
    ) -> Result<Generated<'m>, Miss<'m>> {
        let last = self.source.analyses.module().last_function();
        let generated = guarded(|| {
            let generated = polynest_codegen::generate(job, &lifted.inputs);
            check(&generated.functions)?;
            let (functions, analyses) = (&generated.functions, self.source.analyses);
            size::check(functions, analyses, options.max_emitted.saturating_mul(SHRINKAGE))?;
            self.clean_up(functions)?;
            size::check(functions, analyses, options.max_emitted).map(|()| generated)
        });
        generated.inspect_err(|_| last.delete_later_helpers())
    }

    /// Brings the functions into the form that shows their use of the stack, and checks that.
    fn clean_up(&self, functions: &[Function<'m>]) -> Result<(), Miss<'m>> {
        for &function in functions {
            self.source.analyses.run_passes(function, CLEAN_UP).expect("the pipeline parses");
            self.source.analyses.invalidate(function);
        }
        if polynest_codegen::stack_bytes(functions, &self.target) <= Target::FRAME_BYTES {
            return Ok(());
        }
        let limit = Target::FRAME_BYTES >> 10;
        Err(Miss::new(Sort::Stack, format!("its code may need more than {limit} KiB of stack")))
    }

    fn site(&self, nest: &Nest<'m>, lifted: &Lifted<'m>) -> Site<'m> {
        let cfg = self.source.cfg;
        let inner = (0..cfg.loops.len()).skip(nest.loops[0]).take_while(|&id| {
            cfg.position(cfg.loops[id].header) <= cfg.position(nest.blocks[nest.blocks.len() - 1])
        });
        let latches =
            inner.filter(|&id| nest.contains(cfg.loops[id].header)).flat_map(|id| cfg.latches(id));
        Site {
            header: nest.header(),
            entries: nest.entries(),
            exit: nest.exit,
            ways_out: ways_out(nest),
            latches: latches.map(|latch| latch.terminator()).collect(),
            inputs: lifted.inputs.clone(),
            results: lifted.results.clone(),
            later_uses: nest.later_uses(),
            slots: lifted.slots.clone(),
        }
    }

    /// Under option `time`, times a nest from `first` on. Returns whether it did.
    pub(super) fn time(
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
}

/// Each block that the nest can leave to, with the blocks that it does so from.
fn ways_out<'m>(nest: &Nest<'m>) -> Vec<(Block<'m>, Vec<Block<'m>>)> {
    let mut ways: Vec<(Block, Vec<Block>)> = Vec::new();
    for target in nest.blocks.iter().flat_map(|block| block.successors()) {
        if !nest.contains(target) && ways.iter().all(|way| way.0 != target) {
            let leaves = |block: &Block<'m>| block.successors().contains(&target);
            ways.push((target, nest.blocks.iter().copied().filter(leaves).collect()));
        }
    }
    ways
}

fn check<'m>(functions: &[Function<'m>]) -> Result<(), Miss<'m>> {
    if !functions.iter().all(|function| function.is_valid()) {
        return Err(Miss::internal("the generated code is invalid".into()));
    }
    let mut callees = functions.iter().flat_map(|function| function.local_callees());
    match callees.find(|&callee| functions.iter().all(|own| own.as_value() != callee)) {
        Some(callee) => Err(Miss::new(
            Sort::NoPlan,
            format!(
                "it needs the library's '{}', a name that this file gives to something else",
                callee.name()
            ),
        )),
        None => Ok(()),
    }
}
