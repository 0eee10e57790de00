//! Slides a window of registers along the strips that a loop walks.
//!
//!     for j                      for j step 4
//!       S(lane, j)        =>       load and transpose 4 columns
//!                                  S(lane, j) .. S(lane, j + 3)
//!                                  transpose and store them
//!
//! Columns that the next block needs stay in registers, and a neighbouring row is a shuffle away.

use super::*;
use crate::masks::{Mask, Spot};
use crate::memory::Address;
use crate::strips::Strip;
use std::rc::Rc;

/// The bytes of each lane that are moved at once.
const BLOCK_BYTES: i64 = 32;
const PREFETCH_BYTES: i64 = 256;

/// A strip, a column counted from the block's first iteration, and a vector of the tile.
type Key = (usize, i64, i64);

/// The cells of a few consecutive iterations, while those run.
pub(crate) struct Window<'m> {
    strips: Rc<Vec<Strip<'m>>>,
    columns: FxHashMap<Key, Value<'m>>,
    /// How far the current iteration is past the first.
    ahead: i64,
}

impl<'a, 'm> Emitter<'a, 'm> {
    /// Runs a loop in blocks where it can, and iteration by iteration at its ends.
    pub(crate) fn windowed_loop(&mut self, inner: &'a Loop, first: Value<'m>, last: Value<'m>) {
        self.bind(inner, first);
        let strips = Rc::new(self.strips(inner));
        let plain = |e: &mut Self, counter| {
            e.bind(inner, counter);
            e.node(&inner.body);
        };
        let Some(widest) = strips.iter().map(|strip| strip.origin.ty.bytes()).max() else {
            self.count_up(first, last, inner.step, plain);
            return;
        };
        let count = (BLOCK_BYTES / widest).min(self.tile.shape.lanes).min(8);
        // Blocks load only columns that the source touches in every lane, sooner or later.
        let most = |gap: fn(&Strip) -> i64| strips.iter().map(gap).max().unwrap_or(0);
        let lead = most(|strip| strip.sure.start() - strip.used.start());
        let trail = most(|strip| strip.used.end() - strip.sure.end());
        let start = self.op(Operator::Add, first, self.b.int(lead));
        let stop = self.op(Operator::Sub, last, self.b.int(trail + count - 1));
        self.repeat(first, last, |e, counter| {
            let next = e.variable(counter);
            let fits = e.compare(Predicate::Sle, counter, stop);
            let begins = e.op(Operator::And, fits, e.compare(Predicate::Eq, counter, start));
            e.either(begins, |e, side| {
                let after = if side {
                    e.blocks(inner, &strips, count, (counter, stop))
                } else {
                    plain(e, counter);
                    e.op(Operator::Add, counter, e.b.int(1))
                };
                e.b.store(after, next);
            });
            e.load(Scalar::INDEX, next)
        });
    }

    /// Runs blocks of `count` iterations, and returns the first iteration that is left.
    fn blocks(
        &mut self,
        inner: &'a Loop,
        strips: &Rc<Vec<Strip<'m>>>,
        count: i64,
        (first, last): (Value<'m>, Value<'m>),
    ) -> Value<'m> {
        let vectors = 0..self.tile.shape.vectors;
        let parts: Vec<_> =
            (0..strips.len()).flat_map(|n| vectors.clone().map(move |v| (n, v))).collect();
        let cells = |e: &Self, (n, column, vector): Key| {
            let (strip, spot) = (&strips[n], Spot { row: Some(0), vector: Some(vector) });
            strip.origin.map(|index| e.at(index, spot)).moved(column * strip.direction)
        };
        // The columns of a block, in the order of memory.
        let block = |n: usize, from: i64| -> Vec<i64> {
            let forward = strips[n].direction > 0;
            (0..count).map(|step| from + if forward { step } else { count - 1 - step }).collect()
        };
        self.bind(inner, first);
        let mut carried = Vec::new();
        for &(n, vector) in &parts {
            for column in *strips[n].used.start()..*strips[n].used.end() {
                let value = self.read(&cells(self, (n, column, vector)), None);
                carried.push(((n, column, vector), value.ty(), self.variable(value)));
            }
        }
        let after = self.count_up(first, last, count, |e, counter| {
            e.bind(inner, counter);
            let mut columns: FxHashMap<_, _> =
                carried.iter().map(|&(key, ty, slot)| (key, e.b.load(ty, slot))).collect();
            for &(n, vector) in parts.iter().filter(|part| strips[part.0].lag.is_none()) {
                let order = block(n, *strips[n].used.end());
                let start = cells(e, (n, order[0], vector));
                if strips[n].is_loaded {
                    let keys = order.into_iter().map(|column| (n, column, vector));
                    columns.extend(keys.zip(e.load_block(&start, count)));
                }
                e.prefetch(&start.moved(strips[n].direction * PREFETCH_BYTES / start.ty.bytes()));
            }
            for ahead in 0..count {
                e.tile.window = Some(Window { strips: strips.clone(), columns, ahead });
                e.bind(inner, e.op(Operator::Add, counter, e.b.int(ahead)));
                e.pass_on(&cells);
                e.node(&inner.body);
                columns = e.tile.window.take().expect("it is open").columns;
                for (n, _) in strips
                    .iter()
                    .enumerate()
                    .filter(|(_, strip)| strip.is_written && strip.lag.is_some())
                {
                    let (vector, lane) = (e.tile.shape.vectors - 1, e.tile.shape.lanes - 1);
                    e.write(
                        &cells(e, (n, 0, vector)).lane(lane),
                        e.b.lane(columns[&(n, ahead, vector)], lane),
                        None,
                    );
                }
            }
            e.bind(inner, counter);
            for &(n, vector) in parts
                .iter()
                .filter(|part| strips[part.0].is_written && strips[part.0].lag.is_none())
            {
                let order = block(n, 0);
                let values = order.iter().map(|&column| columns[&(n, column, vector)]).collect();
                e.store_block(&cells(e, (n, order[0], vector)), values);
            }
            for &((n, column, vector), _, slot) in &carried {
                e.b.store(columns[&(n, column + count, vector)], slot);
            }
        });
        // Cells that are on their way to the last lane go back to memory.
        self.bind(inner, after);
        for &(key @ (n, column, _), ty, slot) in &carried {
            if strips[n].is_written && strips[n].lag.is_some_and(|lag| column >= -lag) {
                self.write(&cells(self, key), self.b.load(ty, slot), None);
            }
        }
        after
    }

    /// Gives each shared row that is only read its next column, from the lanes before.
    fn pass_on(&mut self, cells: &impl Fn(&Self, Key) -> Address<'m>) {
        let Window { strips, mut columns, ahead } = self.tile.window.take().expect("it is open");
        let Shape { vectors, lanes, .. } = self.tile.shape;
        for (n, strip) in strips.iter().enumerate() {
            let (Some(lag), false, end) = (strip.lag, strip.is_written, *strip.used.end()) else {
                continue;
            };
            let first = self.read(&cells(self, (n, end, 0)).lane(0), None);
            let mut before = self.b.splat(first, lanes);
            for vector in 0..vectors {
                let old = columns[&(n, ahead + end - lag, vector)];
                columns.insert(
                    (n, ahead + end, vector),
                    self.b.shuffle(before, old, lanes - 1..2 * lanes - 1),
                );
                before = old;
            }
        }
        self.tile.window = Some(Window { strips, columns, ahead });
    }

    /// Each lane is a stream of its own, which are more than the hardware follows.
    fn prefetch(&mut self, cells: &Address<'m>) {
        for lane in 0..self.tile.shape.lanes {
            let pointer = self.pointer(&cells.lane(lane), None);
            let [read, nearest, data] =
                [0, 3, 1].map(|flag| self.b.module.constant(flag, Scalar::Int(32)));
            self.b.intrinsic("prefetch", &[pointer.ty()], &[pointer, read, nearest, data]);
        }
    }

    /// The key of a cell at a spot, and how many lanes further on it is, if the window holds it.
    fn find(&self, cell: &Access, spot: Spot) -> Option<(Key, i64)> {
        let (window, vector) = (self.tile.window.as_ref()?, spot.vector?);
        let places = window.strips.iter().enumerate().flat_map(|(n, strip)| {
            let members = strip.members.iter().filter(|member| member.0 == *cell);
            members.map(move |(_, at)| ((n, window.ahead + at.columns, vector), at.lanes))
        });
        // In a shared row, the stored cell is with the lane before until it is written.
        places.max_by_key(|place| (window.columns.contains_key(&place.0), place.0.1))
    }

    /// Reads a cell from the window. Lanes beyond the tile's come from memory, where `active` holds.
    pub(crate) fn read_window(
        &mut self,
        cell: &Access,
        spot: Spot,
        active: Mask<'m>,
    ) -> Option<Value<'m>> {
        let ((n, column, vector), shift) = self.find(cell, spot)?;
        let (columns, lanes) = (&self.tile.window.as_ref()?.columns, self.tile.shape.lanes);
        let mut value = columns[&(n, column, vector)];
        let join = |e: &Self, own, next, shift: i64| match shift {
            0 => own,
            1.. => e.b.shuffle(own, next, shift..shift + lanes),
            _ => e.b.shuffle(next, own, lanes + shift..2 * lanes + shift),
        };
        if let Some(&next) = columns.get(&(n, column, vector + shift.signum())) {
            return Some(join(self, value, next, shift));
        }
        let address = self.address(cell).map(|index| self.at(index, spot));
        for left in (0..shift.abs()).rev() {
            let lane = if shift > 0 { lanes - 1 - left } else { left };
            let outer = self.read(&address.lane(lane), active.map(|mask| self.b.lane(mask, lane)));
            value = join(self, value, self.b.splat(outer, lanes), shift.signum());
        }
        Some(value)
    }

    /// Keeps a store in the window until its block ends, if the cell is in one of the strips.
    pub(crate) fn write_window(&mut self, cell: &Access, spot: Spot, value: Value<'m>) -> bool {
        let value = self.b.splat(value, self.tile.shape.lanes);
        let (Some(window), Some(vector)) = (&mut self.tile.window, spot.vector) else {
            return false;
        };
        let holds = |strip: &Strip| strip.members.iter().any(|member| member.0 == *cell);
        let Some(n) = window.strips.iter().position(holds) else { return false };
        window.columns.insert((n, window.ahead, vector), value);
        true
    }
}
