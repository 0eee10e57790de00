//! Measures the time that a nest takes, on either branch, and prints it when the program exits.

use super::*;

/// Times the way from `first` to `exit`, which comes from `entries` and leaves by `last`.
pub fn time<'m>(
    name: &str,
    entries: &[Block<'m>],
    first: Block<'m>,
    last: &[Block<'m>],
    exit: Block<'m>,
) {
    let host = first.function();
    let b = Builder::at_end(first.intercept(entries));
    let (nanoseconds, runs) = (b.module.add_counters(1), b.module.add_counters(1));
    let mut carried = site::Carried::new(now(&b), b.int(0));
    b.jump(first);
    b.move_to(exit.intercept(last));
    let start = carried.take(&b);
    let apply = |operator, args: &[Value<'m>]| b.apply(&operator, 0, args, Scalar::INDEX);
    let started =
        apply(Operator::ZExt, &[apply(Operator::ICmp(Predicate::Ne), &[start, b.int(0)])]);
    let elapsed = apply(Operator::Sub, &[now(&b), start]);
    b.atomic_add(nanoseconds, apply(Operator::Mul, &[elapsed, started]));
    b.atomic_add(runs, started);
    carried.leave(&b, exit);
    carried.connect();
    site::weaken_attributes(host, true);

    let report = host.add_helper("polynest.time", &[], None);
    let b = Builder::at_end(report.entry());
    let [nanoseconds, runs] = [nanoseconds, runs].map(|counter| b.load(b.int(0).ty(), counter));
    trace::print(
        &b,
        "polynest: %s took %lld ns in %lld runs\n",
        &[b.string(name), nanoseconds, runs],
    );
    b.ret(None);
    report.run_at_exit();
}

pub(crate) fn now<'m>(b: &Builder<'m>) -> Value<'m> {
    const CLOCK_MONOTONIC: u64 = 1;
    let (word, int) = (b.int(0).ty(), Scalar::Int(32));
    let time = b.slot(word, 2, 8);
    b.call_named("clock_gettime", &[b.module.constant(CLOCK_MONOTONIC, int), time], Some(int));
    let fraction = b.apply(&Operator::Offset, 0, &[time, b.int(8)], Scalar::Pointer);
    let whole =
        b.apply(&Operator::Mul, 0, &[b.load(word, time), b.int(1_000_000_000)], Scalar::INDEX);
    b.apply(&Operator::Add, 0, &[whole, b.load(word, fraction)], Scalar::INDEX)
}
