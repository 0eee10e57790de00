//! Option `compare`: runs both branches on the same input, and notes where they differ.
//!
//!     journal = save(inputs)      // the guard, then a copy of each cell that the nest writes
//!     nest.polynest(inputs)
//!     exchange(journal)           // the cells are as before, and the journal has the fast values
//!     original nest
//!     finish(journal, results)    // compares, counts and frees
//!
//! So the program goes on with the original nest's values. Each run has its own journal, and
//! threads share only counters.

mod journal;
mod report;

pub(crate) use journal::Journal;
pub use journal::{Scan, Writes};

use super::*;
use crate::site::Carried;
use crate::stopwatch::now;
use journal::Header;
use report::{Count, Report};

const ERRNO: Scalar = Scalar::Int(32);

/// What option `compare` needs to know of a nest.
pub struct Comparison {
    /// The name under which the program reports it.
    pub name: String,
    pub writes: Writes,
    /// The type of each value that is used after the nest.
    pub results: Vec<Scalar>,
}

/// The functions that the host calls in place of the fast branch.
pub(crate) struct Hooks<'m> {
    /// Takes the inputs, runs the fast branch and undoes it. Returns the journal, or null.
    begin: Function<'m>,
    /// Takes the journal and the original nest's results.
    finish: Function<'m>,
    /// Takes the journal of a run that leaves the nest early.
    abandon: Function<'m>,
    report: Report<'m>,
}

/// Adds the functions that compare a nest to those that run it.
pub(crate) fn add_hooks<'m>(
    job: Job<'_, 'm>,
    comparison: &Comparison,
    inputs: &[Value<'m>],
    generated: &mut Generated<'m>,
) {
    let report = Report::new(job, comparison);
    let header = Header::of(comparison);
    let mut plan = job.plan.clone();
    run_on_one_thread(&mut plan.root);
    let serial = Job { plan: &plan, ..job };
    let save = behind_guard(serial, "polynest.save", inputs, generated.counters, |e| {
        let journal = e.open_journal(&comparison.writes, &header, &report);
        let results = e.results.expect("the function takes results");
        e.b.store(journal, e.offset(results, 8 * comparison.results.len() as i64));
    });

    let pointer = job.host.module().scalar_type(Scalar::Pointer);
    let types: Vec<_> = inputs.iter().map(|input| input.ty()).collect();
    let hooks = Hooks {
        begin: job.helper("polynest.begin", &types, Some(Scalar::Pointer)),
        finish: job.helper("polynest.finish", &[pointer; 2], None),
        abandon: job.helper("polynest.abandon", &[pointer], None),
        report,
    };
    let arguments = (0..inputs.len()).map(|n| hooks.begin.argument(n)).collect();
    let branches = [save.functions[0], generated.functions[0]];
    Emitter::new(job, hooks.begin.entry(), arguments).begin(branches, &header, &hooks.report);
    Emitter::new(job, hooks.finish.entry(), Vec::new()).finish(&hooks, &header);
    Emitter::new(job, hooks.abandon.entry(), Vec::new()).abandon(&hooks);

    generated.functions.extend(save.functions);
    generated.functions.extend([hooks.begin, hooks.finish, hooks.abandon]);
    generated.has_effects = true;
    generated.hooks = Some(hooks);
}

fn run_on_one_thread(node: &mut Node) {
    if let Node::Loop(inner) = node {
        inner.parallel = Cond::FALSE;
    }
    node.children_mut().into_iter().for_each(run_on_one_thread);
}

impl<'m> Hooks<'m> {
    /// Calls the hooks around the original nest. `e` is where the guard's work test has passed,
    /// and `original` is the empty block that the test falls back on. Returns the last block
    /// before the nest's exit.
    pub(crate) fn connect(
        &self,
        mut e: Emitter<'_, 'm>,
        original: Block<'m>,
        site: &Site<'m>,
    ) -> Block<'m> {
        let (small, tried) = (original.predecessors(), e.b.block());
        let begun = e.b.call(self.begin, &site.inputs);
        e.b.jump(original);
        e.b.move_to(original);
        let incoming = small.into_iter().map(|block| (block, e.null())).chain([(tried, begun)]);
        let journal = e.b.phi(begun.ty(), &incoming.collect::<Vec<_>>());
        self.report.add(&e, Count::Reached, e.b.int(1));
        e.b.jump(site.header);

        let (mut carried, mut last) = (Carried::new(journal, e.null()), None);
        for (target, sources) in &site.ways_out {
            let edge = target.intercept(sources);
            e.b.move_to(edge);
            let journal = carried.take(&e.b);
            if *target == site.exit {
                let results = e.store_results(site, edge);
                e.b.call(self.finish, &[journal, results]);
                last = Some(carried.leave(&e.b, *target));
            } else {
                e.b.call(self.abandon, &[journal]);
                carried.leave(&e.b, *target);
            }
        }
        carried.connect();
        self.report.print_at_exit(e.job);
        last.expect("the exit is a way out")
    }
}

impl<'m> Emitter<'_, 'm> {
    fn begin(&mut self, [save, fast]: [Function<'m>; 2], header: &Header, report: &Report<'m>) {
        let slots = self.b.slot(self.b.int(0).ty(), header.results + 1, 8);
        let journal = self.offset(slots, 8 * header.results);
        self.b.store(self.null(), journal);
        self.keeping_errno(|e| e.b.call(save, &[&e.inputs[..], &[slots]].concat()));
        let journal = self.load(Scalar::Pointer, journal);
        self.return_unless(self.is_set(journal), Some(self.null()));

        // This undoes a rehearsal, and keeps first writes to a page out of the fast branch's time.
        self.restore_cells(journal, header, false);
        let done = self.keeping_errno(|e| {
            let results = e.offset(journal, Header::RESULTS);
            let start = now(&e.b);
            let done = e.b.call(fast, &[&e.inputs[..], &[results]].concat());
            let time = e.op(Operator::Sub, now(&e.b), start);
            e.b.store(time, e.offset(journal, Header::FAST_TIME));
            if e.sets_errno() {
                e.b.store(e.load(ERRNO, e.errno()), e.offset(journal, Header::ERRNO));
            }
            done
        });
        self.when(Some(self.op(Operator::Xor, done, self.truth(true))), |e| e.close(journal));
        self.return_unless(done, Some(self.null()));

        self.restore_cells(journal, header, true);
        report.add(self, Count::Begun, self.b.int(1));
        self.b.store(now(&self.b), self.offset(journal, Header::START));
        self.b.ret(Some(journal));
    }

    fn finish(&mut self, hooks: &Hooks<'m>, header: &Header) {
        let (report, [journal, results]) =
            (&hooks.report, [0, 1].map(|n| hooks.finish.argument(n)));
        self.return_unless(self.is_set(journal), None);
        let word = |at| self.load(Scalar::INDEX, self.offset(journal, at));
        let time = self.op(Operator::Sub, now(&self.b), word(Header::START));
        report.add(self, Count::OriginalTime, time);
        report.add(self, Count::FastTime, word(Header::FAST_TIME));

        if self.sets_errno() {
            let places = [self.offset(journal, Header::ERRNO), self.errno()];
            report.errno.compare(self, places, |_| Vec::new());
        }
        for (n, tally) in (0..).zip(&report.results) {
            let places =
                [self.offset(journal, Header::RESULTS + 8 * n), self.offset(results, 8 * n)];
            tally.compare(self, places, |_| Vec::new());
        }
        self.compare_cells(journal, header, &report.arrays);
        report.add(self, Count::Compared, self.b.int(1));
        self.close(journal);
        self.b.ret(None);
    }

    fn abandon(&mut self, hooks: &Hooks<'m>) {
        self.close(hooks.abandon.argument(0));
        self.b.ret(None);
    }

    fn close(&mut self, journal: Value<'m>) {
        self.keeping_errno(|e| e.b.call_named("free", &[journal], None));
    }

    /// Lays out the original nest's results as the fast branch does, in the block before the exit.
    fn store_results(&mut self, site: &Site<'m>, edge: Block<'m>) -> Value<'m> {
        let slots = self.b.slot(self.b.int(0).ty(), site.results.len().max(1) as i64, 8);
        for (n, &result) in (0..).zip(&site.results) {
            let (slot, home) = (self.offset(slots, 8 * n), result.block());
            if home == Some(site.exit) {
                let incoming = result.incoming().into_iter().find(|(from, _)| *from == edge);
                self.b.store(incoming.expect("the block leads to the exit").1, slot);
            } else {
                let definition = (home.expect("it is an instruction"), result);
                self.b.store(result, slot).rewrite_use(0, &[definition]);
            }
        }
        slots
    }

    fn return_unless(&self, goes_on: Value<'m>, value: Option<Value<'m>>) {
        let (next, end) = (self.b.new_block(), self.b.new_block());
        self.b.branch(goes_on, next, end);
        self.b.move_to(end);
        self.b.ret(value);
        self.b.move_to(next);
    }

    fn is_set(&self, pointer: Value<'m>) -> Value<'m> {
        self.compare(Predicate::Ne, pointer, self.null())
    }
}
