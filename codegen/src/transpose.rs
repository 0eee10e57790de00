//! Cells that lie side by side in memory but belong to one lane each: moved a block at a time,
//! and transposed in registers.

use super::*;
use crate::masks::Spot;
use crate::memory::Address;

impl<'m> Emitter<'_, 'm> {
    /// Each row's vector at a spot, if the cells are contiguous along the rows and not the lanes.
    pub(crate) fn read_transposed(
        &mut self,
        source: &Address<'m>,
        spot: Spot,
    ) -> Option<Vec<Value<'m>>> {
        let shape = self.tile.shape;
        (shape.can_transpose() && self.crosswise(source, Var::Row) == Some(1)).then(|| {
            self.load_block(
                &source.map(|index| self.at(index, Spot { row: Some(0), ..spot })),
                shape.rows,
            )
        })
    }

    /// The elements that a scattered address moves per step of a variable.
    pub(crate) fn crosswise(&self, address: &Address<'m>, var: Var) -> Option<i64> {
        let is_scattered = !matches!(address.step(self.tile.shape.lanes), Some(-2..=2));
        address.step_along(var).filter(|step| is_scattered && step.abs() == 1)
    }

    /// The vectors at `count` consecutive elements from `first` on.
    pub(crate) fn load_block(&mut self, first: &Address<'m>, count: i64) -> Vec<Value<'m>> {
        let mut vectors = Vec::new();
        for row in 0..count {
            let pieces = (row..self.tile.shape.lanes).step_by(count as usize).map(|lane| {
                let pointer = self.pointer(&first.lane(lane), None);
                self.tag(
                    self.b.load(self.b.module.vector_type(first.ty, count), pointer),
                    first.promise,
                )
            });
            let mut pieces: Vec<_> = pieces.collect();
            while pieces.len() > 1 {
                pieces = pieces
                    .chunks(2)
                    .map(|pair| self.b.shuffle(pair[0], pair[1], 0..2 * pair[0].ty().lanes()))
                    .collect();
            }
            vectors.extend(pieces);
        }
        self.transpose(vectors)
    }

    pub(crate) fn store_block(&mut self, first: &Address<'m>, vectors: Vec<Value<'m>>) {
        let count = vectors.len() as i64;
        for (row, vector) in (0..).zip(self.transpose(vectors)) {
            for start in (0..self.tile.shape.lanes).step_by(count as usize) {
                let pointer = self.pointer(&first.lane(start + row), None);
                self.tag(
                    self.b.store(self.b.shuffle(vector, vector, start..start + count), pointer),
                    first.promise,
                );
            }
        }
    }

    /// Transposes each square of as many lanes as there are vectors. Each stage swaps one bit of
    /// the vector's number with the same bit of the lane's.
    fn transpose(&self, mut vectors: Vec<Value<'m>>) -> Vec<Value<'m>> {
        let (count, lanes) = (vectors.len() as i64, self.tile.shape.lanes);
        for bit in (0..count.ilog2()).map(|stage| 1 << stage) {
            for low in (0..count).filter(|row| row & bit == 0) {
                let (a, b) = (vectors[low as usize], vectors[(low + bit) as usize]);
                let pick = |shift: i64| {
                    (0..lanes).map(move |lane| {
                        (lane & !bit) + shift + if lane & bit == 0 { 0 } else { lanes }
                    })
                };
                vectors[low as usize] = self.b.shuffle(a, b, pick(0));
                vectors[(low + bit) as usize] = self.b.shuffle(a, b, pick(bit));
            }
        }
        vectors
    }
}
