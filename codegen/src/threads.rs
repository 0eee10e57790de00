//! Parallel loops, on the entry points that both libgomp and libomp have.

use super::*;
use polynest_model::Operator::*;

/// The words at the start of the block that a worker gets. Captured values follow.
const NEXT: i64 = 0;
const THREADED: i64 = 8;
const ERRORS: i64 = 16;
const CONTROLS: i64 = 32;
const STATUS: i64 = 40;
const CAPTURED: i64 = 48;
/// Chunks for each thread: enough to balance a triangle, too few to contend for the counter.
const CHUNKS: i64 = 16;

impl<'a, 'm> Emitter<'a, 'm> {
    fn ask_runtime(&self, function: &str) -> Value<'m> {
        self.cast(SExt, self.b.call_named(function, &[], Some(Scalar::Int(32))), Scalar::INDEX)
    }

    /// Inside the user's own parallel region, there is no second level of threads. Nor are there
    /// any in a forked child, where libgomp would wait for those of the parent.
    pub(crate) fn thread_limit(&mut self) -> Value<'m> {
        self.in_runtime(|e| {
            let nested = e.compare(Predicate::Ne, e.ask_runtime("omp_in_parallel"), e.b.int(0));
            let forked = e.may_be_forked();
            e.select(e.op(Or, nested, forked), e.b.int(1), e.ask_runtime("omp_get_max_threads"))
        })
    }

    /// A function that runs `worker` under the caller's floating-point controls, and collects its
    /// flags. LLVM moves arithmetic across an access to those, but not out of a call.
    fn team_entry(&self, worker: Function<'m>) -> Function<'m> {
        let pointer = self.b.module.scalar_type(Scalar::Pointer);
        let function = self.job.helper("polynest.team", &[pointer], None);
        let (mut entry, block) =
            (Emitter::new(self.job, function.entry(), Vec::new()), function.argument(0));
        let (controls, status) = (entry.float_controls(), entry.float_status());
        // The flags start as the caller's, since an earlier job may have left others in this thread.
        let (collected, none) = (entry.offset(block, STATUS), entry.op(Xor, status, status));
        entry.set_float_status(entry.b.atomic_or(collected, none));
        entry.set_float_controls(entry.b.load(controls.ty(), entry.offset(block, CONTROLS)));
        entry.collecting_errors(entry.offset(block, ERRORS), |e| _ = e.b.call(worker, &[block]));
        entry.b.atomic_or(collected, entry.float_status());
        entry.set_float_status(status);
        entry.set_float_controls(controls);
        entry.b.ret(None);
        function
    }

    /// A function that adds the flags of a team to those of the current thread.
    fn flag_raiser(&self) -> Function<'m> {
        let pointer = self.b.module.scalar_type(Scalar::Pointer);
        let function = self.job.helper("polynest.flags", &[pointer], None);
        let raiser = Emitter::new(self.job, function.entry(), Vec::new());
        let own = raiser.float_status();
        let collected = raiser.b.load(own.ty(), raiser.offset(function.argument(0), STATUS));
        raiser.set_float_status(raiser.op(Or, own, collected));
        raiser.b.ret(None);
        function
    }

    pub(crate) fn parallel_loop(&mut self, inner: &'a Loop) {
        let (first, last) = self.limits(inner);
        let mut worker = Emitter::new(
            self.job,
            self.job
                .helper("polynest.worker", &[self.b.module.scalar_type(Scalar::Pointer)], None)
                .entry(),
            Vec::new(),
        );
        let function = worker.b.block().function();
        let mut captured = Vec::new();
        let mut capture = |value: Value<'m>| {
            if value.is_constant() {
                return value;
            }
            captured.push(value);
            worker.b.load(
                value.ty(),
                worker.offset(function.argument(0), CAPTURED + 8 * (captured.len() as i64 - 1)),
            )
        };
        let (first, last, results) =
            (capture(first), capture(last), self.results.map(&mut capture));
        // Counters of loops that have ended keep stale values, which must not be touched.
        let is_live = |var: &Var| {
            let is_around = |n: usize| {
                *var == Var::Loop(n)
                    || *var == nodes::steps_of(n) && self.grids.contains_key(&Var::Loop(n))
            };
            var.is_param() || (0..inner.counter).any(is_around)
        };
        let mut vars: Vec<_> = self.vars.iter().filter(|entry| is_live(entry.0)).collect();
        vars.sort_by_key(|entry| entry.0);
        let vars = vars.into_iter().map(|(&var, &value)| (var, capture(value))).collect();
        let mut invariants: Vec<_> = self.invariants.iter().collect();
        invariants.sort_by_key(|entry| entry.0);
        let invariants = invariants.into_iter().map(|(&id, &value)| (id, capture(value))).collect();
        let mut buffers = self.buffers.clone();
        buffers.heap = buffers.heap.map(&mut capture);
        buffers.open.iter_mut().for_each(|buffer| buffer.pointer = capture(buffer.pointer));
        (worker.vars, worker.invariants, worker.buffers, worker.results) =
            (vars, invariants, buffers, results);
        (worker.grids, worker.scopes) = (self.grids.clone(), self.scopes.clone());
        worker.tile.filling = self.tile.filling;
        worker.share_of(inner, first, last);
        worker.b.ret(None);
        let (entry, raiser) = (self.team_entry(function), self.flag_raiser());
        self.functions.extend([function, entry, raiser]);

        let block = self.b.slot(self.b.int(0).ty(), CAPTURED / 8 + captured.len() as i64, 64);
        let (threads, worthwhile) = (self.thread_limit(), self.cond(&inner.parallel));
        let threaded =
            self.op(And, worthwhile, self.compare(Predicate::Sgt, threads, self.b.int(1)));
        let zero = self.b.int(0);
        let header = [zero, threaded, zero, zero, self.float_controls(), self.float_status()];
        for (word, value) in (0..).zip(header.into_iter().chain(captured)) {
            self.b.store(value, self.offset(block, 8 * word));
        }
        self.either(threaded, |emitter, side| {
            if !side {
                emitter.b.call(function, &[block]);
                return;
            }
            let none = emitter.b.module.constant(0, Scalar::Int(32));
            let args = [entry.as_value(), block, none, none];
            emitter.in_runtime(|e| e.b.call_named("GOMP_parallel", &args, None));
            emitter.raise(emitter.offset(block, ERRORS));
            emitter.b.call(raiser, &[block]);
        });
    }

    /// Runs the iterations that fall to the current thread.
    fn share_of(&mut self, inner: &'a Loop, first: Value<'m>, last: Value<'m>) {
        let block = self.b.block().function().argument(0);
        let threaded = Some(self.load(Scalar::BOOL, self.offset(block, THREADED)));
        let thread = self.value_when(threaded, Scalar::INDEX, |emitter| {
            emitter.ask_runtime("omp_get_thread_num")
        });
        let team = self.value_when(threaded, Scalar::INDEX, |emitter| {
            emitter.ask_runtime("omp_get_num_threads")
        });
        let team = self.extreme("smax", team, self.b.int(1));
        if let Some(heap) = self.buffers.heap {
            let share = self.index(&self.buffers.share.clone());
            self.buffers.own = Some(self.op(Offset, heap, self.op(Mul, thread, share)));
        }
        let (step, one) = (self.b.int(inner.step), self.b.int(1));
        let count = self.op(Add, self.div_floor(self.op(Sub, last, first), inner.step), one);
        // Equal shares, or smaller chunks that threads take as they become free.
        let most = self.extreme(
            "smax",
            self.op(SDiv, self.op(Add, count, self.op(Sub, team, one)), team),
            one,
        );
        let each =
            self.extreme("smin", most, self.b.int(if self.job.dynamic { CHUNKS } else { 1 }));
        let shares = self.op(Mul, team, each);
        let dynamic = self.job.dynamic;
        let take = |emitter: &Self| emitter.b.atomic_add(emitter.offset(block, NEXT), one);
        let tickets = self.op(Sub, shares, one);
        self.repeat(if dynamic { take(self) } else { thread }, tickets, |e, ticket| {
            // Consecutive tickets are far apart, so that threads do not write neighbouring cache lines.
            let share =
                e.op(Add, e.op(Mul, e.op(SRem, ticket, team), each), e.op(SDiv, ticket, team));
            let boundary = |share| e.op(SDiv, e.op(Mul, share, count), shares);
            let (start, stop) = (boundary(share), e.op(Sub, boundary(e.op(Add, share, one)), one));
            e.count_up(start, stop, 1, |e, number| {
                e.bind(inner, e.op(Add, first, e.op(Mul, number, step)));
                e.node(&inner.body);
            });
            if dynamic { take(e) } else { shares }
        });
    }
}
