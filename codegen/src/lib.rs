//! Emits a plan as IR. Takes no scheduling decision and needs no isl.
//!
//!     if (enough work && nest.polynest(inputs, &results))   // the guard, then the plan
//!         goto exit;
//!     original nest

mod arithmetic;
mod buffers;
mod compare;
mod control;
mod effects;
mod fork;
mod frame;
mod guard;
mod idle;
mod index;
mod masks;
mod memory;
mod neighbours;
mod nodes;
mod overlap;
mod scratch;
mod shares;
mod site;
mod statement;
mod stopwatch;
mod strips;
mod thread_state;
mod threads;
mod tile;
mod trace;
mod transpose;
mod window;

pub use compare::{Comparison, Scan, Writes};
pub use frame::stack_bytes;
pub use site::{Site, connect};
pub use stopwatch::time;

use polynest_llvm::{Block, Builder, Function, Location, Value};
use polynest_model::*;
use rustc_hash::FxHashMap;

/// The attribute of generated functions, and the property of loops that have a fast branch.
pub const HANDLED: &str = "polynest.handled";

/// One nest, ready to emit.
#[derive(Clone, Copy)]
pub struct Job<'a, 'm> {
    pub scop: &'a Scop,
    pub plan: &'a Plan,
    pub target: &'a Target,
    pub host: Function<'m>,
    pub location: Option<Location<'m>>,
    /// The name under which to report at exit how often each branch ran.
    pub trace: Option<&'a str>,
    /// Set if each run is to take both branches and compare them.
    pub compare: Option<&'a Comparison>,
    /// Whether threads take iterations one by one, or in equal shares.
    pub dynamic: bool,
    /// Whether link-time optimization follows, which may inline the host anywhere.
    pub before_link: bool,
}

/// Functions that nothing calls yet.
pub struct Generated<'m> {
    /// The first runs the nest and returns true, or returns false and changes nothing.
    pub functions: Vec<Function<'m>>,
    counters: Option<Value<'m>>,
    hooks: Option<compare::Hooks<'m>>,
    /// Whether they touch anything but the nest's arrays.
    has_effects: bool,
    uses_scratch: bool,
}

/// Writes into one function.
struct Emitter<'a, 'm> {
    job: Job<'a, 'm>,
    scop: &'a Scop,
    b: Builder<'m>,
    inputs: Vec<Value<'m>>,
    results: Option<Value<'m>>,
    /// Parameters in their own types, and loop counters.
    vars: FxHashMap<Var, Value<'m>>,
    /// Counters that are a known multiple of their step from some origin.
    grids: FxHashMap<Var, Index>,
    /// Values that dominate the insertion point.
    indices: FxHashMap<Index, Value<'m>>,
    invariants: FxHashMap<ExprId, Value<'m>>,
    guard: guard::State<'m>,
    buffers: buffers::State<'a, 'm>,
    scratch: scratch::State<'m>,
    lane_slots: FxHashMap<(polynest_llvm::Type<'m>, usize), Value<'m>>,
    tile: tile::TileState<'a, 'm>,
    /// Where a rehearsal for option `compare` saves cells.
    journal: Option<compare::Journal<'m>>,
    /// Alias scopes: one for each array, then one for all other memory.
    scopes: Vec<[Value<'m>; 2]>,
    functions: Vec<Function<'m>>,
}

/// Emits the guard and the plan as new functions. The host function stays as it is.
pub fn generate<'m>(job: Job<'_, 'm>, inputs: &[Value<'m>]) -> Generated<'m> {
    let counters =
        job.trace.map(|_| job.host.module().add_counters(trace::claims(job.scop).len() + 1));
    let mut generated = behind_guard(job, "polynest", inputs, counters, |emitter| {
        emitter.count(trace::FAST);
        emitter.node(&job.plan.root);
    });
    if let Some(comparison) = job.compare {
        compare::add_hooks(job, comparison, inputs, &mut generated);
    }
    generated
}

/// Emits a function that runs `body` if the guard passes, with the plan's scratch memory at hand.
fn behind_guard<'a, 'm>(
    job: Job<'a, 'm>,
    suffix: &str,
    inputs: &[Value<'m>],
    counters: Option<Value<'m>>,
    body: impl FnOnce(&mut Emitter<'a, 'm>),
) -> Generated<'m> {
    let module = job.host.module();
    let mut types: Vec<_> = inputs.iter().map(|input| input.ty()).collect();
    types.push(module.scalar_type(Scalar::Pointer));
    let function = job.helper(suffix, &types, Some(Scalar::BOOL));
    let arguments = (0..inputs.len()).map(|n| function.argument(n)).collect();
    let refuse = function.append_block();
    let mut emitter = Emitter::new(job, function.entry(), arguments);
    emitter.results = Some(function.argument(inputs.len()));
    emitter.scopes = module.disjoint_scopes(&function.name(), job.scop.arrays.len() + 1);
    emitter.guard = guard::State::new(refuse, counters);
    emitter.expect_allocations();
    emitter.expect_scratch();
    emitter.check_work(guard::Side::Callee);
    emitter.check_assumptions(job.scop.assumptions.len());
    emitter.prepare_invariants();
    emitter.allocate();
    body(&mut emitter);
    for (block, done) in [(emitter.b.block(), true), (refuse, false)] {
        emitter.b.move_to(block);
        emitter.release_scratch();
        emitter.free_allocations();
        emitter.b.ret(Some(emitter.truth(done)));
    }
    let uses_scratch = emitter.scratch.is_used;
    let has_effects = counters.is_some()
        || uses_scratch
        || emitter.guard.allocates
        || !emitter.functions.is_empty();
    let functions = [vec![function], emitter.functions].concat();
    Generated { functions, counters, hooks: None, has_effects, uses_scratch }
}

impl<'m> Generated<'m> {
    /// Makes the functions a lasting part of the module, once they are sure to stay.
    fn adopt(&self, job: Job<'_, 'm>) {
        // Link-time optimization needs no group: it drops the functions that nothing calls.
        if !job.before_link {
            job.host.share_comdat(&self.functions);
        }
        if self.uses_scratch {
            scratch::unmap_at_exit(job);
        }
    }
}

impl<'m> Job<'_, 'm> {
    fn helper(
        &self,
        suffix: &str,
        args: &[polynest_llvm::Type<'m>],
        result: Option<Scalar>,
    ) -> Function<'m> {
        let function = self.host.add_helper(suffix, args, result);
        // The last keeps the host's vectorizers from undoing jammed scalar code.
        ["noinline", "nounwind", "noimplicitfloat"]
            .into_iter()
            .for_each(|name| function.add_attribute(name));
        function.set_string_attribute(HANDLED, "");
        // Identities and idle lanes hold values that the source never has.
        for key in ["no-nans-fp-math", "no-infs-fp-math", "no-signed-zeros-fp-math"] {
            function.set_string_attribute(key, "false");
        }
        for key in ["min-legal-vector-width", "prefer-vector-width"] {
            function.set_string_attribute(key, &(8 * self.target.vector_bytes).to_string());
        }
        if let Some(location) = self.location {
            function.add_debug_scope(location);
        }
        function
    }
}

impl<'a, 'm> Emitter<'a, 'm> {
    fn new(job: Job<'a, 'm>, block: Block<'m>, inputs: Vec<Value<'m>>) -> Self {
        let emitter = Emitter {
            job,
            scop: job.scop,
            b: Builder::at_end(block),
            inputs,
            results: None,
            vars: FxHashMap::default(),
            grids: FxHashMap::default(),
            indices: FxHashMap::default(),
            invariants: FxHashMap::default(),
            guard: guard::State::new(block, None),
            buffers: buffers::State::default(),
            scratch: scratch::State::default(),
            lane_slots: FxHashMap::default(),
            tile: tile::TileState::default(),
            journal: None,
            scopes: Vec::new(),
            functions: Vec::new(),
        };
        emitter.set_line(0);
        emitter
    }

    /// Attributes what follows to a source line, or with zero to the nest.
    fn set_line(&self, line: u32) {
        let function = self.b.block().function();
        let moved = |at: Location<'m>| {
            if function == self.job.host { Some(at) } else { at.moved_to(function, line) }
        };
        self.b.set_location(self.job.location.and_then(moved));
    }
}
