//! Loads and stores of one vector: uniform, contiguous, reversed or scattered, and masked or not.

use super::*;
use crate::buffers::{Buffer, Content};
use crate::masks::{Mask, Spot};

/// Where a value lives, as polynomials that may mention the row and lane.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(crate) struct Address<'m> {
    pointer: Value<'m>,
    /// If set, `pointer` is a table, and this the byte offset of the row's pointer in it.
    row: Option<Index>,
    pub bytes: Index,
    pub ty: Scalar,
    pub promise: Promise,
}

/// What an access may tell LLVM about its memory.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct Promise {
    scope: Option<usize>,
    /// Of each element, in bytes.
    alignment: i64,
}

impl Promise {
    pub const NONE: Promise = Promise { scope: None, alignment: 1 };
}

impl Address<'_> {
    pub fn uses(&self, var: Var) -> bool {
        self.bytes.uses(var) || self.row.as_ref().is_some_and(|row| row.uses(var))
    }

    pub fn map(&self, f: impl Fn(&Index) -> Index) -> Self {
        Address { row: self.row.as_ref().map(&f), bytes: f(&self.bytes), ..*self }
    }

    pub fn moved(&self, elements: i64) -> Self {
        Address { bytes: &self.bytes + elements * self.ty.bytes(), ..self.clone() }
    }

    pub fn lane(&self, lane: i64) -> Self {
        self.map(|index| index.replace(Var::Lane, &lane.into()))
    }

    /// How many elements it moves with each step of a variable, if that is one constant.
    pub fn step_along(&self, var: Var) -> Option<i64> {
        let slope =
            self.bytes.slope(var).filter(|_| self.row.as_ref().is_none_or(|row| !row.uses(var)))?;
        slope.div_exact(self.ty.bytes())?.as_constant()
    }

    /// The distance between lanes in elements, if it is one constant.
    pub fn step(&self, lanes: i64) -> Option<i64> {
        if self.row.as_ref().is_some_and(|row| row.uses(Var::Lane)) {
            return None;
        }
        let step = self.bytes.slope(Var::Lane).or_else(|| {
            let (first, step) = (self.lane(0).bytes, self.lane(1).bytes - self.lane(0).bytes);
            (2..lanes).all(|lane| self.lane(lane).bytes == &first + &step * lane).then_some(step)
        });
        step?.div_exact(self.ty.bytes())?.as_constant()
    }
}

impl<'m> Emitter<'_, 'm> {
    pub(crate) fn address(&mut self, access: &Access) -> Address<'m> {
        let Array { element, base, strides, alignment, .. } = &self.scop.arrays[access.array];
        let mut terms =
            strides.iter().zip(&access.subscripts).map(|(stride, subscript)| stride * subscript);
        let (pointer, row, bytes) = match base {
            Base::Pointer(pointer, start) => {
                (self.invariant(*pointer), None, start + terms.sum::<Index>())
            }
            Base::Rows(table, field, start) => (
                self.invariant(*table),
                terms.next().map(|row| row + field),
                start + terms.sum::<Index>(),
            ),
            Base::Result(number) => (
                self.results.expect("the plan has its own function"),
                None,
                (8 * *number as i64).into(),
            ),
            Base::Temporary => {
                let buffer = self
                    .buffer(Content::Temporary(access.array))
                    .expect("a temporary has a buffer");
                let address = self.buffer_address(buffer, &access.subscripts, *element);
                let promise = Promise { scope: Some(access.array), ..address.promise };
                return Address { promise, ..address };
            }
        };
        let promise = Promise { scope: Some(access.array), alignment: *alignment };
        Address { pointer, row, bytes, ty: *element, promise }
    }

    pub(crate) fn buffer_address(
        &self,
        buffer: Buffer<'_, 'm>,
        subscripts: &[Index],
        ty: Scalar,
    ) -> Address<'m> {
        let mut position = buffer.layout.position(subscripts);
        if buffer.layout.panel.is_some() {
            // Knowing where tiles start turns the quotient by the panel's width into a counter.
            position = position.substitute(&|var| self.grids.get(&var).cloned());
        }
        Address {
            pointer: buffer.pointer,
            row: None,
            bytes: position * ty.bytes(),
            ty,
            promise: Promise { scope: Some(self.scop.arrays.len()), alignment: ty.bytes() },
        }
    }

    /// The address of a cell that the nest accesses, outside a tile.
    pub(crate) fn plain_address(&mut self, cell: &Access) -> Value<'m> {
        let address = self.address(cell);
        self.pointer(&address, None)
    }

    /// The pointer for an address without lanes. A row is looked up only if some lane is active.
    pub(crate) fn pointer(&mut self, address: &Address<'m>, mask: Mask<'m>) -> Value<'m> {
        let mut pointer = address.pointer;
        if let Some(row) = &address.row {
            let entry = self.advance(pointer, row);
            pointer = self.read_scalar(
                Scalar::Pointer,
                entry,
                mask.map(|mask| self.any(mask)),
                Promise { scope: Some(self.scop.arrays.len()), ..Promise::NONE },
            );
        }
        self.advance(pointer, &address.bytes)
    }

    /// An idle access goes to a spare stack slot, which needs no branch. Reads have one of their
    /// own, so that they never find a signalling NaN.
    fn or_spare(&mut self, pointer: Value<'m>, active: Mask<'m>, is_write: bool) -> Value<'m> {
        let Some(active) = active else { return pointer };
        let spare = &mut self.tile.spares[usize::from(is_write)];
        let spare = *spare.get_or_insert_with(|| self.b.filled_slot(self.b.int(0)));
        self.select(active, pointer, spare)
    }

    pub(crate) fn tag(&self, access: Value<'m>, promise: Promise) -> Value<'m> {
        promise.scope.into_iter().for_each(|scope| access.set_scopes(self.scopes[scope]));
        access.aligned(promise.alignment)
    }

    pub(crate) fn read_scalar(
        &mut self,
        ty: Scalar,
        pointer: Value<'m>,
        active: Mask<'m>,
        promise: Promise,
    ) -> Value<'m> {
        let pointer = self.or_spare(pointer, active, false);
        self.tag(self.load(ty, pointer), promise)
    }

    pub(crate) fn read_at(
        &mut self,
        address: &Address<'m>,
        spot: Spot,
        mask: Mask<'m>,
    ) -> Value<'m> {
        self.read(&address.map(|index| self.at(index, spot)), mask)
    }

    /// A scalar if the address is the same in all lanes, else a vector.
    pub(crate) fn read(&mut self, address: &Address<'m>, mask: Mask<'m>) -> Value<'m> {
        let (lanes, ty) = (self.tile.shape.lanes, address.ty);
        if !address.uses(Var::Lane) {
            let (pointer, active) = (self.pointer(address, mask), mask.map(|mask| self.any(mask)));
            return self.read_scalar(ty, pointer, active, address.promise);
        }
        let reversed = mask
            .filter(|_| address.step(lanes) == Some(-1))
            .map(|mask| self.reverse(self.b.splat(mask, lanes)));
        let mut contiguous = |first: Address<'m>, mask: Mask<'m>| {
            let (pointer, vector) =
                (self.pointer(&first, mask), self.b.module.vector_type(ty, lanes));
            let Some(mask) = mask else {
                return self.tag(self.b.load(vector, pointer), address.promise);
            };
            let args = [
                pointer,
                self.b.splat(mask, lanes),
                self.b.splat(self.b.module.constant(0, ty), lanes),
            ];
            self.tag(
                self.b.intrinsic("masked.load", &[vector, pointer.ty()], &args),
                address.promise,
            )
        };
        match (address.step(lanes), mask) {
            (Some(1), _) => contiguous(address.lane(0), mask),
            (Some(-1), _) => {
                let value = contiguous(address.lane(lanes - 1), reversed);
                self.reverse(value)
            }
            // Both loads stay between the first and the last element that is wanted.
            (Some(step @ (2 | -2)), None) => {
                let first = address.lane(if step > 0 { 0 } else { lanes - 1 });
                let (high, low) =
                    (contiguous(first.moved(lanes - 1), None), contiguous(first, None));
                let picks = (0..lanes).map(|lane| if step > 0 { lane } else { lanes - 1 - lane });
                self.b.shuffle(low, high, picks.map(|n| 2 * n + i64::from(2 * n >= lanes)))
            }
            (_, Some(mask)) if address.row.is_none() => {
                let pointers = self.pointers(address);
                self.gather(ty, pointers, Some(mask), address.promise)
            }
            _ => {
                let each = (0..lanes).map(|lane| {
                    self.read(&address.lane(lane), mask.map(|mask| self.b.lane(mask, lane)))
                });
                let each: Vec<_> = each.collect();
                self.b.vector(&each)
            }
        }
    }

    /// Reads through a pointer or a vector of them.
    pub(crate) fn gather(
        &mut self,
        ty: Scalar,
        pointers: Value<'m>,
        mask: Mask<'m>,
        promise: Promise,
    ) -> Value<'m> {
        let lanes = pointers.ty().lanes();
        if lanes == 1 {
            return self.read_scalar(ty, pointers, mask.map(|mask| self.any(mask)), promise);
        }
        let zero = self.b.splat(self.b.module.constant(0, ty), lanes);
        let args = [pointers, self.b.splat(mask.unwrap_or(self.truth(true)), lanes), zero];
        self.tag(self.b.intrinsic("masked.gather", &[zero.ty(), pointers.ty()], &args), promise)
    }

    fn pointers(&mut self, address: &Address<'m>) -> Value<'m> {
        let varying = address.bytes.part(|var| var == Var::Lane);
        let (base, offsets) = (
            self.advance(address.pointer, &(&address.bytes - &varying)),
            self.index_lanes(&varying, Scalar::INDEX),
        );
        self.op(Operator::Offset, base, offsets)
    }

    fn reverse(&self, vector: Value<'m>) -> Value<'m> {
        self.b.shuffle(vector, vector, (0..vector.ty().lanes()).rev())
    }

    pub(crate) fn write_at(
        &mut self,
        address: &Address<'m>,
        spot: Spot,
        value: Value<'m>,
        mask: Mask<'m>,
    ) {
        self.write(&address.map(|index| self.at(index, spot)), value, mask);
    }

    pub(crate) fn write(&mut self, address: &Address<'m>, value: Value<'m>, mask: Mask<'m>) {
        let lanes = self.tile.shape.lanes;
        if !address.uses(Var::Lane) && value.ty().lanes() == 1 {
            let pointer = self.pointer(address, mask);
            let pointer = self.or_spare(pointer, mask.map(|mask| self.any(mask)), true);
            self.tag(self.b.store(value, pointer), address.promise);
            return;
        }
        let value = self.b.splat(value, lanes);
        let store = match (address.step(lanes), mask.map(|mask| self.b.splat(mask, lanes))) {
            (Some(1), None) => {
                let pointer = self.pointer(&address.lane(0), None);
                self.b.store(value, pointer)
            }
            (Some(-1), None) => {
                let pointer = self.pointer(&address.lane(lanes - 1), None);
                self.b.store(self.reverse(value), pointer)
            }
            (Some(1), Some(lane_mask)) => {
                let pointer = self.pointer(&address.lane(0), mask);
                self.b.intrinsic(
                    "masked.store",
                    &[value.ty(), pointer.ty()],
                    &[value, pointer, lane_mask],
                )
            }
            (_, Some(mask)) if address.row.is_none() && address.uses(Var::Lane) => {
                let pointers = self.pointers(address);
                self.b.intrinsic(
                    "masked.scatter",
                    &[value.ty(), pointers.ty()],
                    &[value, pointers, mask],
                )
            }
            _ => {
                for lane in 0..lanes {
                    self.write(
                        &address.lane(lane),
                        self.b.lane(value, lane),
                        mask.map(|mask| self.b.lane(mask, lane)),
                    );
                }
                return;
            }
        };
        self.tag(store, address.promise);
    }
}
