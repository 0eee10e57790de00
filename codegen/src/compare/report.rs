//! What the comparisons of one nest found, summed over its runs and printed at exit.

use super::*;
use crate::trace::print;

/// The first four count the runs that got ever further.
#[derive(Clone, Copy)]
pub(super) enum Count {
    Reached,
    /// The guard passed.
    Admitted,
    /// The fast branch ran.
    Begun,
    /// The original nest ended too.
    Compared,
    /// In nanoseconds, over the compared runs.
    FastTime,
    OriginalTime,
}

pub(super) struct Report<'m> {
    name: String,
    counters: Value<'m>,
    /// In the order of [`Writes::boxes`].
    pub arrays: Vec<Tally<'m>>,
    pub results: Vec<Tally<'m>>,
    pub errno: Tally<'m>,
}

/// The differences in one array or scalar.
pub(super) struct Tally<'m> {
    name: String,
    /// The source line of a write, or zero.
    line: u32,
    ty: Scalar,
    dimensions: usize,
    /// Their count, and of the first one the fast value, the original value and the subscripts.
    words: Value<'m>,
}

impl<'m> Report<'m> {
    pub fn new(job: Job<'_, 'm>, comparison: &Comparison) -> Self {
        let (scop, module) = (job.scop, job.host.module());
        let tally = |name: &str, line, ty, dimensions| {
            let words = module.add_counters(3 + dimensions);
            Tally { name: name.into(), line, ty, dimensions, words }
        };
        let line_of = |is_target: &dyn Fn(ArrayId) -> bool| {
            let writers = scop.statements.iter().filter(|s| is_target(s.target.array));
            writers.map(|statement| statement.line).max().unwrap_or(0)
        };
        let arrays = comparison.writes.boxes.iter().map(|(id, layout)| {
            let Array { name, element, .. } = &scop.arrays[*id];
            tally(name, line_of(&|array| array == *id), *element, layout.extents.len())
        });
        let results = comparison.results.iter().enumerate().map(|(n, &ty)| {
            let line = line_of(&|array| scop.arrays[array].base == Base::Result(n));
            let array = scop.arrays.iter().find(|array| array.base == Base::Result(n));
            tally(array.map_or("result", |array| &array.name), line, ty, 0)
        });
        Report {
            name: comparison.name.clone(),
            counters: module.add_counters(Count::OriginalTime as usize + 1),
            arrays: arrays.collect(),
            results: results.collect(),
            errno: tally("errno", 0, ERRNO, 0),
        }
    }

    pub fn add(&self, e: &Emitter<'_, 'm>, count: Count, amount: Value<'m>) {
        e.b.atomic_add(e.offset(self.counters, 8 * count as i64), amount);
    }

    pub fn print_at_exit(&self, job: Job<'_, 'm>) {
        use Count::*;
        let function = job.helper("polynest.compare", &[], None);
        let mut e = Emitter::new(job, function.entry(), Vec::new());
        let [reached, admitted, begun, compared, fast, original] =
            [Reached, Admitted, Begun, Compared, FastTime, OriginalTime]
                .map(|count| e.load(Scalar::INDEX, e.offset(self.counters, 8 * count as i64)));
        let is_positive = |e: &Emitter<'_, 'm>, n| e.compare(Predicate::Sgt, n, e.b.int(0));
        e.return_unless(is_positive(&e, reached), None);

        let tallies = || self.arrays.iter().chain(&self.results).chain([&self.errno]);
        let count = |e: &Emitter<'_, 'm>, tally: &Tally<'m>| e.load(Scalar::INDEX, tally.words);
        let total = tallies().fold(e.b.int(0), |sum, t| e.op(Operator::Add, sum, count(&e, t)));
        print(
            &e.b,
            "polynest: %s: compared %lld of %lld runs, %lld values differ, \
             fast %lld ns, original %lld ns\n",
            &[e.b.string(&self.name), compared, reached, total, fast, original],
        );
        for tally in tallies() {
            e.when(Some(is_positive(&e, count(&e, tally))), |e| tally.print(e));
        }
        for (before, after, reason) in [
            (reached, admitted, "the guard chose the original nest; option trace says why"),
            (admitted, begun, "there was no memory for it"),
            (begun, compared, "the fast branch ended, and the original nest did not"),
        ] {
            let lost = e.op(Operator::Sub, before, after);
            e.when(Some(is_positive(&e, lost)), |e| {
                print(&e.b, "  %lld not compared: %s\n", &[lost, e.b.string(reason)]);
            });
        }
        e.b.ret(None);
        function.run_at_exit();
    }
}

impl<'m> Tally<'m> {
    /// Counts a difference if the fast and the original value, at `places`, have other bits and
    /// are not both NaN.
    pub fn compare<'a>(
        &self,
        e: &mut Emitter<'a, 'm>,
        places: [Value<'m>; 2],
        subscripts: impl FnOnce(&mut Emitter<'a, 'm>) -> Vec<Value<'m>>,
    ) {
        let values = places.map(|place| e.load_bits(self.ty, place));
        let mut differs = e.compare(Predicate::Ne, values[0], values[1]);
        if self.ty.is_float() {
            let [fast, original] = values.map(|bits| self.is_number(e, bits));
            differs = e.op(Operator::And, differs, e.op(Operator::Or, fast, original));
        }
        e.when(Some(differs), |e| {
            let earlier = e.b.atomic_add(self.words, e.b.int(1));
            e.when(Some(e.compare(Predicate::Eq, earlier, e.b.int(0))), |e| {
                for (n, word) in (1..).zip(values.into_iter().chain(subscripts(e))) {
                    e.b.store(word, e.offset(self.words, 8 * n));
                }
            });
        });
    }

    /// Whether the bits are no NaN's. Without its sign, a NaN is greater than infinity.
    fn is_number(&self, e: &Emitter<'_, 'm>, bits: Value<'m>) -> Value<'m> {
        let infinity = match self.ty {
            Scalar::Float => f32::INFINITY.to_bits().into(),
            _ => f64::INFINITY.to_bits(),
        };
        let constant = |value| e.b.module.constant(value, Scalar::Int(self.ty.bits()));
        e.compare(Predicate::Ule, e.op(Operator::Shl, bits, constant(1)), constant(infinity << 1))
    }

    fn print(&self, e: &Emitter<'_, 'm>) {
        let (conversion, widen, wide) = match self.ty {
            Scalar::Float => ("%.9g", Operator::FPExt, Scalar::Double),
            Scalar::Double => ("%.17g", Operator::FPExt, Scalar::Double),
            Scalar::Pointer => ("%#llx", Operator::PtrToInt, Scalar::INDEX),
            Scalar::BOOL => ("%lld", Operator::ZExt, Scalar::INDEX),
            Scalar::Int(_) => ("%lld", Operator::SExt, Scalar::INDEX),
        };
        let word = |ty, n: usize| e.load(ty, e.offset(self.words, 8 * n as i64));
        let mut args = vec![word(Scalar::INDEX, 0), e.b.string(&self.name)];
        args.extend((0..self.dimensions).map(|n| word(Scalar::INDEX, 3 + n)));
        args.extend([1, 2].map(|n| e.cast(widen.clone(), word(self.ty, n), wide)));
        let subscripts = "[%lld]".repeat(self.dimensions);
        let line = if self.line == 0 { String::new() } else { format!(" at line {}", self.line) };
        let values = format!("fast {conversion}, original {conversion}");
        print(&e.b, &format!("  %lld differ{line}, first %s{subscripts}: {values}\n"), &args);
    }
}
