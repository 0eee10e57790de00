//! Sums, norms and extrema of a whole array, or along some of its dimensions.

use super::builder::{Builder, at};
use crate::program::Operation::*;
use crate::program::{Expression, Statement};

impl Builder {
    pub fn reduction(&mut self) -> Vec<Statement> {
        let rank = self.pick(&[2, 2, 2, 3]);
        let axes = self.axes(rank);
        let [first, second] = [(); 2].map(|()| {
            let array = self.array(&axes, 0.3, None);
            self.element(array, &axes).read()
        });
        let term = match self.rng.u32(..6) {
            0 => first,
            1 => Multiply.of([first, second]),
            2 => Abs.of([Subtract.of([first, second])]),
            _ => Abs.of([first]),
        };
        let reducer = match self.rng.bool() {
            true if self.dialect.exact => self.pick(&[LibraryMax, LibraryMax, LibraryMin]),
            true => self.pick(&[Max, Max, Min]),
            false => self.reducer(),
        };
        let total = self.scalar();
        let mut operands = [total.read(), term];
        if !matches!(reducer, Add | Subtract) {
            self.rng.shuffle(&mut operands);
        }
        let update = self.sometimes(&axes, self.assign(&total, reducer.of(operands)));

        let (kept, reduced) = axes.split_at(self.pick(&[0, 0, 1]));
        let mut cell = vec![self.assign(&total, Expression::Constant(0))];
        cell.extend(self.nest(kept, reduced, update));
        cell.push(if kept.is_empty() {
            self.live_out(&total)
        } else {
            let result = at(self.new_array(kept), kept);
            self.assign(&result, total.read())
        });
        self.nest(&[], kept, cell)
    }
}
