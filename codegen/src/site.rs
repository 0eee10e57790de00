//! Puts the fast branch beside the original nest.

use super::*;
use rustc_hash::FxHashSet;

/// How a nest sits in its function.
pub struct Site<'m> {
    pub header: Block<'m>,
    pub entries: Vec<Block<'m>>,
    pub exit: Block<'m>,
    /// Each block that the nest can leave to, the exit among them, and from which blocks.
    pub ways_out: Vec<(Block<'m>, Vec<Block<'m>>)>,
    /// The branches that close its loops.
    pub latches: Vec<Value<'m>>,
    pub inputs: Vec<Value<'m>>,
    /// For each result: a phi of the exit block, or an instruction of the nest.
    pub results: Vec<Value<'m>>,
    /// Each user, operand number and value, where an instruction of the nest is used after it.
    pub later_uses: Vec<(Value<'m>, usize, Value<'m>)>,
    /// Stack slots whose lifetime starts or ends in the nest.
    pub slots: Vec<Value<'m>>,
}

/// Returns the block where the two branches part, and the last block of the fast one.
pub fn connect<'m>(
    job: Job<'_, 'm>,
    generated: &Generated<'m>,
    mut site: Site<'m>,
) -> [Block<'m>; 2] {
    let start = site.header.intercept(&site.entries);
    let original = job.host.append_block();
    site.header.rename_predecessor(start, original);

    // Small problems leave here, without the cost of a call.
    let mut e = Emitter::new(job, start, site.inputs.clone());
    e.guard = guard::State::new(original, generated.counters);
    e.check_work(guard::Side::Caller);
    // The back end fuses a product only if it has one use, so a call must not add a needless one.
    for (position, input) in site.inputs.iter_mut().enumerate() {
        if let Some(ty) = input.ty().scalar().filter(|ty| ty.is_float())
            && generated.functions[0].argument(position).users().is_empty()
        {
            *input = e.b.module.constant(0, ty);
        }
    }
    let last = match &generated.hooks {
        Some(hooks) => hooks.connect(e, original, &site),
        None => branch(e, generated.functions[0], original, &site),
    };

    site.latches.iter().for_each(|latch| latch.add_loop_properties(&[(HANDLED, false)]));
    // The fast branch uses these slots too, so they now live as long as the function.
    for slot in site.slots {
        let is_marker = |user: &Value| {
            user.operands().last().is_some_and(|callee| callee.name().starts_with("llvm.lifetime."))
        };
        slot.users().into_iter().filter(is_marker).for_each(Value::erase);
    }
    // A cell that the source only writes may now hold a running sum.
    job.host.remove_argument_attribute("writeonly");
    generated.adopt(job);
    weaken_attributes(job.host, generated.has_effects);
    if let (Some(name), Some(counters)) = (job.trace, generated.counters) {
        trace::report_at_exit(job, name, counters);
    }
    [start, last]
}

/// Calls the fast branch, and goes on at the exit or else at `original`. Returns its last block.
fn branch<'m>(
    e: Emitter<'_, 'm>,
    function: Function<'m>,
    original: Block<'m>,
    site: &Site<'m>,
) -> Block<'m> {
    let fast = e.b.new_block();
    let results = match site.results.len() {
        0 => e.b.module.constant(0, Scalar::Pointer),
        count => e.b.slot(e.b.int(0).ty(), count as i64, 8),
    };
    let done = e.b.call(function, &[&site.inputs[..], &[results]].concat());
    e.b.branch(done, fast, original);
    e.b.move_to(original);
    e.b.jump(site.header);

    e.b.move_to(fast);
    let values: Vec<_> = (0..)
        .zip(&site.results)
        .map(|(n, result)| e.b.load(result.ty(), e.offset(results, 8 * n)))
        .collect();
    e.b.jump(site.exit);
    let pairs = || site.results.iter().copied().zip(values.iter().copied());
    for (phi, value) in pairs().filter(|(result, _)| result.block() == Some(site.exit)) {
        phi.add_incoming(fast, value);
    }
    for &(user, operand, old) in &site.later_uses {
        let (_, new) = pairs().find(|pair| pair.0 == old).expect("each later use has a result");
        user.rewrite_use(
            operand as u32,
            &[(old.block().expect("it is an instruction"), old), (fast, new)],
        );
    }
    fast
}

/// A value on its way from the start of a nest to its ways out.
///
/// The code between two joined loops can also be reached past the first of them. A run that comes
/// that way must find no value, and not that of an earlier run.
pub(crate) struct Carried<'m> {
    none: Value<'m>,
    definitions: Vec<(Block<'m>, Value<'m>)>,
    users: Vec<Value<'m>>,
}

impl<'m> Carried<'m> {
    pub fn new(value: Value<'m>, none: Value<'m>) -> Self {
        let start = value.block().expect("it is an instruction");
        let definitions = vec![(start, value), (start.function().entry(), none)];
        Carried { none, definitions, users: Vec::new() }
    }

    /// The value, in a new block on a way out.
    pub fn take(&mut self, b: &Builder<'m>) -> Value<'m> {
        // Any instruction that passes its operand on would do.
        let user = b.apply(&Operator::Freeze, 0, &[self.definitions[0].1], Scalar::INDEX);
        self.users.push(user);
        user
    }

    /// Ends such a block, and returns the one that now leads to `target`.
    pub fn leave(&mut self, b: &Builder<'m>, target: Block<'m>) -> Block<'m> {
        let (edge, after) = (b.block(), b.new_block());
        b.jump(after);
        b.move_to(after);
        b.jump(target);
        target.rename_predecessor(edge, after);
        self.definitions.push((after, self.none));
        after
    }

    /// Adds the phis, once all blocks are in place.
    pub fn connect(self) {
        self.users.iter().for_each(|user| user.rewrite_use(0, &self.definitions));
    }
}

/// Drops the promises that a function no longer keeps, and with them those of its callers.
pub(crate) fn weaken_attributes(function: Function, has_effects: bool) {
    let (mut pending, mut seen) = (vec![function], FxHashSet::default());
    while let Some(function) = pending.pop() {
        if seen.insert(function) {
            let broken: &[&str] = if has_effects {
                &["memory", "nosync", "nofree", "speculatable"]
            } else {
                &["memory"]
            };
            broken.iter().for_each(|name| function.remove_attribute(name));
            if has_effects {
                pending.extend(
                    function.calls().into_iter().filter_map(Value::block).map(Block::function),
                );
            }
        }
    }
}
