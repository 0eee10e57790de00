//! Counts how often each branch runs, and prints the counts when the program exits.

use super::*;

/// The positions of counters. Each but the first counts one way to the original nest.
pub(crate) const FAST: usize = 0;
pub(crate) const WORK: usize = 1;
pub(crate) const SCRATCH: usize = 2;
pub(crate) const ASSUMPTIONS: usize = 3;

/// What each counter after the first stands for.
pub(crate) fn claims(scop: &Scop) -> Vec<&str> {
    let own = ["there is enough work", "scratch memory is at hand"];
    own.into_iter().chain(scop.assumptions.iter().map(|assumption| &assumption.claim[..])).collect()
}

impl<'m> Emitter<'_, 'm> {
    pub(crate) fn count(&self, counter: usize) {
        if let Some(counters) = self.guard.counters {
            self.b.atomic_add(self.offset(counters, 8 * counter as i64), self.b.int(1));
        }
    }
}

pub(crate) fn report_at_exit<'m>(job: Job<'_, 'm>, name: &str, counters: Value<'m>) {
    let function = job.helper("polynest.trace", &[], None);
    let mut e = Emitter::new(job, function.entry(), Vec::new());
    let claims = claims(job.scop);
    let counts: Vec<_> = (0..=claims.len() as i64)
        .map(|n| e.load(Scalar::INDEX, e.offset(counters, 8 * n)))
        .collect();
    let original =
        counts[1..].iter().fold(e.b.int(0), |sum, &count| e.op(Operator::Add, sum, count));
    print(
        &e.b,
        "polynest: %s: fast %lld, original %lld\n",
        &[e.b.string(name), counts[FAST], original],
    );
    for (claim, &count) in claims.into_iter().zip(&counts[1..]) {
        let failed = e.compare(Predicate::Ne, count, e.b.int(0));
        e.when(Some(failed), |e| print(&e.b, "  %lld failed: %s\n", &[count, e.b.string(claim)]));
    }
    e.b.ret(None);
    function.run_at_exit();
}

/// Prints to standard error.
pub(crate) fn print<'m>(b: &Builder<'m>, format: &str, args: &[Value<'m>]) {
    let head = [b.module.constant(2, Scalar::Int(32)), b.string(format)];
    b.call_variadic("dprintf", &[&head, args].concat(), 2, Some(Scalar::Int(32)));
}
