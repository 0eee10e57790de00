//! The copy of the cells that one run of a nest writes.
//!
//! After a header, each array has an entry for every cell in the box around its writes. The entry
//! holds the cell's address and a value, or stays zero if the nest does not write the cell. Such a
//! cell is never touched: it may be unmapped, or another thread's.
//!
//! Most writes follow from the sizes alone. Those that depend on data are found in a *rehearsal*:
//! a run of the plan that saves each such cell just before it writes it.

use super::report::{Count, Report, Tally};
use super::*;
use crate::masks::Spot;

/// The bytes of an entry, and where its value starts.
const ENTRY: i64 = 16;
const VALUE: i64 = 8;

/// The cells that a nest writes in memory that outlives it.
#[derive(Clone)]
pub struct Writes {
    /// For each array, a box around those cells.
    pub boxes: Vec<(ArrayId, Layout)>,
    pub scans: Vec<Scan>,
    /// The statements whose cells only a rehearsal can find.
    pub rehearsed: Vec<StatementId>,
}

/// Loops that come across each cell that a statement writes.
#[derive(Clone)]
pub struct Scan {
    pub cell: Access,
    /// Each iterator with its first and last value, the outermost first.
    pub loops: Vec<(Var, [Index; 2])>,
    /// The points within those bounds that count.
    pub points: Cond,
}

/// The journal in the function that fills it.
#[derive(Clone)]
pub(crate) struct Journal<'m> {
    pointer: Value<'m>,
    /// For each array, the offset of its entries and their order.
    places: FxHashMap<ArrayId, (Index, Layout)>,
    rehearsed: Vec<StatementId>,
}

/// Where a journal says what functions without the nest's parameters need to know. In bytes.
pub(super) struct Header {
    pub results: i64,
    shadows: Vec<Shadow>,
    bytes: i64,
}

/// The words about one array: the offsets of its first and last entry, then the first subscript
/// and the count along each dimension.
struct Shadow {
    array: ArrayId,
    at: i64,
    dimensions: i64,
}

impl Header {
    pub const FAST_TIME: i64 = 0;
    /// When the original nest started.
    pub const START: i64 = 8;
    /// The fast branch's `errno`, and then its results.
    pub const ERRNO: i64 = 16;
    pub const RESULTS: i64 = 24;

    pub fn of(comparison: &Comparison) -> Header {
        let results = comparison.results.len() as i64;
        let (mut shadows, mut at) = (Vec::new(), Header::RESULTS + 8 * results);
        for (array, layout) in &comparison.writes.boxes {
            let dimensions = layout.extents.len() as i64;
            shadows.push(Shadow { array: *array, at, dimensions });
            at += 16 * (1 + dimensions);
        }
        Header { results, shadows, bytes: at }
    }
}

impl<'m> Emitter<'_, 'm> {
    /// Makes a journal and saves the cells in it. A rehearsal leaves them changed.
    pub(super) fn open_journal(
        &mut self,
        writes: &Writes,
        header: &Header,
        report: &Report<'m>,
    ) -> Value<'m> {
        let (mut places, mut end) = (FxHashMap::default(), Index::from(header.bytes));
        for (array, layout) in &writes.boxes {
            places.insert(*array, (end.clone(), layout.clone()));
            end = end + layout.cells() * ENTRY;
        }
        report.add(self, Count::Admitted, self.b.int(1));
        let [bytes] = self.checked_values([&end], trace::SCRATCH);
        let pointer = self.b.call_named("calloc", &[bytes, self.b.int(1)], Some(Scalar::Pointer));
        self.require(self.is_set(pointer), trace::SCRATCH);

        for shadow in &header.shadows {
            let (start, layout) = &places[&shadow.array];
            let entries = [start.clone(), start + (layout.cells() - 1) * ENTRY];
            let extents = layout.extents.iter().flat_map(|e| [e.first.clone(), e.count.clone()]);
            for (n, word) in (0..).zip(entries.into_iter().chain(extents)) {
                let word = self.index(&word);
                self.b.store(word, self.offset(pointer, shadow.at + 8 * n));
            }
        }
        let journal = Journal { pointer, places, rehearsed: writes.rehearsed.clone() };
        for scan in &writes.scans {
            let is_reached = self.test(&scan.points.filter(Cond::is_invariant));
            self.when(is_reached, |e| e.scan(&journal, scan, 0));
        }
        if !writes.rehearsed.is_empty() {
            self.journal = Some(journal);
            self.node(&self.job.plan.root);
        }
        pointer
    }

    fn scan(&mut self, journal: &Journal<'m>, scan: &Scan, depth: usize) {
        let Some((iterator, [first, last])) = scan.loops.get(depth) else {
            let counts = self.test(&scan.points);
            return self.when(counts, |e| e.save_cell(journal, &scan.cell));
        };
        let (first, last) = (self.index(first), self.index(last));
        self.count_up(first, last, 1, |e, value| {
            e.vars.insert(*iterator, value);
            e.scan(journal, scan, depth + 1);
        });
    }

    /// In a rehearsal, saves the cells that a run is about to write at one spot of its tile.
    pub(crate) fn save_lanes(&mut self, run: &Run, spot: Spot, when: Option<Value<'m>>) {
        let is_rehearsed = |journal: &&Journal| journal.rehearsed.contains(&run.statement);
        let journal = self.journal.as_ref().filter(is_rehearsed).cloned();
        let Some(journal) = journal.filter(|_| self.tile.filling.is_none()) else { return };
        let mut cell = self.scop.statements[run.statement].target.at(&run.iterators);
        cell.subscripts = cell.subscripts.iter().map(|index| self.at(index, spot)).collect();

        let (lanes, byte) = (self.tile.shape.lanes, Scalar::Int(8));
        let when = self.cast(Operator::Freeze, when.unwrap_or(self.truth(true)), Scalar::BOOL);
        let flags = self.variable(self.cast(Operator::ZExt, self.b.splat(when, lanes), byte));
        let mask = run.mask.map(&|index| self.at(index, spot));
        self.count_up(self.b.int(0), self.b.int(lanes - 1), 1, |e, lane| {
            e.vars.insert(Var::Lane, lane);
            let flag = e.load(byte, e.op(Operator::Offset, flags, lane));
            let (flag, is_active) = (e.cast(Operator::Trunc, flag, Scalar::BOOL), e.cond(&mask));
            e.when(Some(e.op(Operator::And, flag, is_active)), |e| e.save_cell(&journal, &cell));
        });
    }

    /// Copies a cell into its entry, the first time.
    fn save_cell(&mut self, journal: &Journal<'m>, cell: &Access) {
        let (start, layout) = &journal.places[&cell.array];
        let offset = start + layout.position(&cell.subscripts) * ENTRY;
        let entry = self.advance(journal.pointer, &offset);
        let is_new = self.compare(Predicate::Eq, self.load(Scalar::Pointer, entry), self.null());
        self.when(Some(is_new), |e| {
            let address = e.plain_address(cell);
            e.b.store(address, entry);
            e.b.store(
                e.load_bits(e.scop.arrays[cell.array].element, address),
                e.offset(entry, VALUE),
            );
        });
    }

    /// Gives each cell its entry's value. With `exchange`, the entry gets the cell's.
    pub(super) fn restore_cells(&mut self, journal: Value<'m>, header: &Header, exchange: bool) {
        for shadow in &header.shadows {
            let ty = self.scop.arrays[shadow.array].element;
            // An update that depends on data may only read its cell, which may then be read-only.
            let is_conditional = |s: &Statement| s.target.array == shadow.array && s.when.is_some();
            let may_be_read_only = self.scop.statements.iter().any(is_conditional);
            self.each_entry(journal, shadow, |e, _, places| {
                let [value, cell] = places;
                let [saved, current] = places.map(|place| e.load_bits(ty, place));
                if exchange {
                    e.b.store(current, value);
                }
                let changed = may_be_read_only.then(|| e.compare(Predicate::Ne, saved, current));
                e.when(changed, |e| _ = e.b.store(saved, cell));
            });
        }
    }

    /// Compares each entry with its cell.
    pub(super) fn compare_cells(&mut self, journal: Value<'m>, header: &Header, all: &[Tally<'m>]) {
        for (shadow, tally) in header.shadows.iter().zip(all) {
            self.each_entry(journal, shadow, |e, offset, places| {
                tally.compare(e, places, |e| e.subscripts_of(journal, shadow, offset));
            });
        }
    }

    /// Gives `body` the offset of each entry in use, and the addresses of its value and its cell.
    fn each_entry(
        &mut self,
        journal: Value<'m>,
        shadow: &Shadow,
        body: impl FnOnce(&mut Self, Value<'m>, [Value<'m>; 2]),
    ) {
        let [first, last] = [0, 1].map(|n| self.word(journal, shadow, n));
        self.count_up(first, last, ENTRY, |e, offset| {
            let entry = e.op(Operator::Offset, journal, offset);
            let cell = e.load(Scalar::Pointer, entry);
            e.when(Some(e.is_set(cell)), |e| body(e, offset, [e.offset(entry, VALUE), cell]));
        });
    }

    fn subscripts_of(
        &self,
        journal: Value<'m>,
        shadow: &Shadow,
        offset: Value<'m>,
    ) -> Vec<Value<'m>> {
        let mut rest =
            self.div_floor(self.op(Operator::Sub, offset, self.word(journal, shadow, 0)), ENTRY);
        let mut subscripts = Vec::new();
        for dimension in (0..shadow.dimensions).rev() {
            let [first, count] = [2, 3].map(|n| self.word(journal, shadow, 2 * dimension + n));
            subscripts
                .insert(0, self.op(Operator::Add, first, self.op(Operator::URem, rest, count)));
            rest = self.op(Operator::UDiv, rest, count);
        }
        subscripts
    }

    fn word(&self, journal: Value<'m>, shadow: &Shadow, number: i64) -> Value<'m> {
        self.load(Scalar::INDEX, self.offset(journal, shadow.at + 8 * number))
    }

    /// Loads a value as an integer, which no NaN can raise a flag in. It may never have been set.
    pub(super) fn load_bits(&self, ty: Scalar, pointer: Value<'m>) -> Value<'m> {
        let ty = Scalar::Int(ty.bits());
        self.cast(Operator::Freeze, self.load(ty, pointer), ty)
    }
}
