//! Checks that no written region of memory overlaps another region.

use super::*;
use polynest_model::{Operator::*, Predicate::*};

/// The bytes of one entry in the list of rows: its start, its end, and whether it is written.
const ENTRY: i64 = 24;
/// The most bytes in that list.
const CAPACITY: i64 = Target::SCRATCH_BYTES / ENTRY * ENTRY;
/// If there are more rows than it holds, those with at most this gap between them share an entry.
const MERGED_GAP: i64 = 4096;

impl<'m> Emitter<'_, 'm> {
    pub(crate) fn check_disjoint(&mut self, regions: &[Region], claim: usize) {
        let scop = self.scop;
        let mut spans = Vec::new();
        for region in regions {
            self.prepare(|found| scop.exprs.mentions(region.pointer, found));
            let [start, end] = self.checked_values([&region.start, &region.end], claim);
            let pointer = self.invariant(region.pointer);
            spans.push((self.cast(Freeze, pointer, Scalar::Pointer), start, end));
        }
        let plain: Vec<_> = (0..regions.len()).filter(|&n| regions[n].rows.is_none()).collect();
        let bounds: Vec<_> = plain.iter().map(|&n| self.bounds(spans[n])).collect();
        let mut apart = self.truth(true);
        for (a, b) in (0..plain.len()).flat_map(|a| (0..a).map(move |b| (a, b))) {
            if regions[plain[a]].written || regions[plain[b]].written {
                apart = self.op(And, apart, self.are_apart(bounds[a], bounds[b]));
            }
        }
        self.require(apart, claim);
        if plain.len() < regions.len() {
            self.check_rows(regions, &spans, claim);
        }
    }

    fn are_apart(&self, a: (Value<'m>, Value<'m>), b: (Value<'m>, Value<'m>)) -> Value<'m> {
        self.op(Or, self.compare(Sle, a.1, b.0), self.compare(Sle, b.1, a.0))
    }

    /// Signed addresses, so that a range which starts below zero still compares rightly.
    fn bounds(
        &self,
        (pointer, start, end): (Value<'m>, Value<'m>, Value<'m>),
    ) -> (Value<'m>, Value<'m>) {
        let address = self.cast(PtrToInt, pointer, Scalar::INDEX);
        (self.extreme("sadd.sat", address, start), self.extreme("sadd.sat", address, end))
    }

    /// Lists every row and region, sorts the list by address, and looks for an overlap in one pass.
    fn check_rows(
        &mut self,
        regions: &[Region],
        spans: &[(Value<'m>, Value<'m>, Value<'m>)],
        claim: usize,
    ) {
        let count = |region: &Region| {
            region.rows.as_ref().map_or(1.into(), |rows| {
                (&rows.last - &rows.first).div_floor(rows.stride).greatest(&0.into()) + 1
            })
        };
        let [bytes] =
            self.checked_values([&(regions.iter().map(count).sum::<Index>() * ENTRY)], claim);
        let tables: Vec<_> = regions
            .iter()
            .map(|region| {
                region
                    .rows
                    .as_ref()
                    .map(|rows| self.checked_values([&rows.first, &rows.last], claim))
            })
            .collect();
        let is_crowded = self.compare(Sgt, bytes, self.b.int(CAPACITY));
        let room = self.select(is_crowded, self.b.int(CAPACITY), bytes);
        let list = self.acquire_scratch(room, self.b.int(1));
        let used = self.variable(self.b.int(0));
        // A row that covers a size may end the source's loop before the end that the size tells.
        // So written rows come first, and each is tested against the sizes before the next is read.
        let may_be_size = |region: &Region| {
            let bytes = (&region.end - &region.start).as_constant();
            region.rows.is_none() && !region.written && bytes.is_some()
        };
        let fields = regions.iter().zip(spans).filter(|(region, _)| may_be_size(region));
        let sizes: Vec<_> = fields.map(|(_, &span)| self.bounds(span)).collect();
        let mut listed: Vec<_> = regions.iter().zip(spans).zip(tables).collect();
        listed.sort_by_key(|((region, _), _)| !sizes.is_empty() && !region.written);
        for ((region, &(pointer, start, end)), table) in listed {
            let entry = |emitter: &Self, pointer| {
                let (start, end) = emitter.bounds((pointer, start, end));
                [start, end, emitter.b.int(region.written.into())]
            };
            let (Some([first, last]), Some(rows)) = (table, &region.rows) else {
                self.push_entry(list, used, entry(self, pointer));
                continue;
            };
            self.count_up(first, last, rows.stride, |e, at| {
                let row = e.load(Scalar::Pointer, e.op(Offset, pointer, at));
                let row = entry(e, e.cast(Freeze, row, Scalar::Pointer));
                for size in sizes.iter().filter(|_| region.written) {
                    e.require(e.are_apart((row[0], row[1]), *size), claim);
                }
                let may_merge = e.op(And, is_crowded, e.compare(Ne, at, first));
                let merged = e.value_when(Some(may_merge), Scalar::BOOL, |e| {
                    e.extend_last_entry(list, used, row)
                });
                e.when(Some(e.op(Xor, merged, e.truth(true))), |e| e.push_entry(list, used, row));
            });
        }
        let last = self.op(Sub, self.load(Scalar::INDEX, used), self.b.int(ENTRY));
        self.shell_sort(list, last);
        let [any_end, written_end] = [i64::MIN; 2].map(|none| self.variable(self.b.int(none)));
        let apart = self.variable(self.truth(true));
        self.count_up(self.b.int(0), last, ENTRY, |e, at| {
            let [start, end, written] = e.entry(list, at);
            let (written, [any, other]) = (
                e.compare(Ne, written, e.b.int(0)),
                [any_end, written_end].map(|v| e.load(Scalar::INDEX, v)),
            );
            let clear = e.compare(Sle, e.select(written, any, other), start);
            e.b.store(e.op(And, e.load(Scalar::BOOL, apart), clear), apart);
            e.b.store(e.extreme("smax", any, end), any_end);
            e.b.store(e.select(written, e.extreme("smax", other, end), other), written_end);
        });
        self.require(self.load(Scalar::BOOL, apart), claim);
    }

    fn push_entry(&mut self, list: Value<'m>, used: Value<'m>, entry: [Value<'m>; 3]) {
        let at = self.load(Scalar::INDEX, used);
        self.require(self.compare(Slt, at, self.b.int(CAPACITY)), trace::SCRATCH);
        self.set_entry(list, at, entry);
        self.b.store(self.op(Add, at, self.b.int(ENTRY)), used);
    }

    /// Makes the last entry cover a row that lies just behind it, and returns whether it did.
    /// The entry then covers the gap too, which can only make the test fail more often.
    fn extend_last_entry(
        &mut self,
        list: Value<'m>,
        used: Value<'m>,
        [start, end, _]: [Value<'m>; 3],
    ) -> Value<'m> {
        let at = self.op(Sub, self.load(Scalar::INDEX, used), self.b.int(ENTRY));
        let [last_start, last_end, written] = self.entry(list, at);
        let reach = self.extreme("sadd.sat", last_end, self.b.int(MERGED_GAP));
        let follows =
            self.op(And, self.compare(Sle, last_end, start), self.compare(Sle, start, reach));
        self.when(Some(follows), |e| {
            let hull = [e.extreme("smin", last_start, start), e.extreme("smax", last_end, end)];
            e.set_entry(list, at, [hull[0], hull[1], written]);
        });
        follows
    }

    /// Rows come from an allocator nearly in order, which this sort is quick on.
    fn shell_sort(&mut self, list: Value<'m>, last: Value<'m>) {
        // The loop counts up, so it runs over negated gaps, each a third of the one before.
        let widest = self.op(Or, self.op(UDiv, last, self.b.int(4 * ENTRY)), self.b.int(1));
        self.repeat(self.op(Sub, self.b.int(0), widest), self.b.int(-1), |e, negated| {
            let gap = e.op(Mul, negated, e.b.int(-ENTRY));
            e.count_up(gap, last, ENTRY, |e, from| {
                let (item, hole) = (e.entry(list, from), e.variable(from));
                e.repeat(e.op(Sub, gap, from), e.b.int(0), |e, negated| {
                    let at = e.op(Sub, e.b.int(0), negated);
                    let other = e.entry(list, at);
                    let later = e.compare(Sgt, other[0], item[0]);
                    e.when(Some(later), |e| {
                        e.set_entry(list, e.op(Add, at, gap), other);
                        e.b.store(at, hole);
                    });
                    e.select(later, e.op(Add, negated, gap), e.b.int(1))
                });
                e.set_entry(list, e.load(Scalar::INDEX, hole), item);
            });
            e.op(SDiv, e.op(Sub, negated, e.b.int(1)), e.b.int(3))
        });
    }

    fn entry(&self, list: Value<'m>, at: Value<'m>) -> [Value<'m>; 3] {
        [0, 8, 16].map(|field| {
            self.load(Scalar::INDEX, self.offset(self.op(Offset, list, at), field)).aligned(8)
        })
    }

    fn set_entry(&self, list: Value<'m>, at: Value<'m>, entry: [Value<'m>; 3]) {
        for (field, value) in [0, 8, 16].into_iter().zip(entry) {
            self.b.store(value, self.offset(self.op(Offset, list, at), field)).aligned(8);
        }
    }
}
