//! Tables whose cells depend on both earlier rows and earlier columns, and reductions over them.

use super::builder::{Axis, Builder, at};
use crate::program::Operation::*;
use crate::program::{Condition, Expression, Place, Statement};

impl Builder {
    pub fn table(&mut self) -> Vec<Statement> {
        if self.chance(0.15) {
            return self.by_diagonals();
        }
        if self.chance(0.15) {
            return self.rolling_rows();
        }
        let (axes, reach) = (self.axes(2), self.pick(&[1, 1, 2]));
        // One row may stand for the whole table.
        let stored = if self.chance(0.15) { &axes[1..] } else { &axes[..] };
        let fields: Vec<_> =
            (0..self.pick(&[1, 1, 1, 2])).map(|_| self.new_array(stored)).collect();
        let mut body = Vec::new();
        for &field in &fields {
            let cell = at(field, stored);
            let [one, other] = [(); 2].map(|_| {
                let value = self.entry(&axes, stored, &fields, reach);
                vec![self.assign(&cell, value)]
            });
            if self.chance(0.25) {
                let [a, b] = [&axes[..1], &axes[1..]]
                    .map(|axis| at(self.array(axis, 0.5, Some(field)), axis).read());
                let otherwise = if self.chance(0.8) { other } else { Vec::new() };
                body.push(Statement::If(Condition::Less(self.ty, a, b), one, otherwise));
            } else {
                body.extend(one);
            }
        }
        let total = self.chance(0.3).then(|| self.scalar());
        body.extend(total.iter().map(|total| self.fold_into(total, at(fields[0], stored).read())));
        let nest = axes
            .iter()
            .rfold(body, |body, axis| vec![self.over(axis, reach, &axis.extent - reach, body)]);
        nest.into_iter().chain(total.map(|total| self.live_out(&total))).collect()
    }

    /// Mixes neighbours, always with the one before and the one above.
    fn entry(
        &mut self,
        axes: &[Axis],
        stored: &[Axis],
        fields: &[usize],
        reach: i64,
    ) -> Expression {
        let mut offsets = vec![[0, -1], [-1, 0]];
        offsets.extend(self.chance(0.5).then_some([0, 1]));
        for _ in 0..self.rng.usize(..4) {
            offsets.push([(); 2].map(|_| self.rng.i64(-reach..=reach)));
        }
        let read = |offset: [i64; 2]| {
            let indices =
                stored.iter().zip(&offset[2 - stored.len()..]).map(|(axis, &by)| axis.index() + by);
            Place::element(self.pick(fields), indices).read()
        };
        let mut operands: Vec<_> = offsets.into_iter().map(read).collect();
        let some = self.some_of(axes);
        let input = self.array(&some, 0.3, Some(fields[0]));
        operands.push(self.element(input, &some).read());
        let value = self.mix(operands);
        Multiply.of([Expression::Constant(3), value])
    }

    /// Magnitudes, unlike other floating-point values, may be compared in any order.
    fn fold_into(&mut self, total: &Place, value: Expression) -> Statement {
        let value = if self.chance(0.7) { Abs.of([value]) } else { value };
        if self.chance(0.3) {
            let is_greater = Condition::Less(self.ty, total.read(), value.clone());
            return Statement::If(is_greater, vec![self.assign(total, value)], Vec::new());
        }
        let reducer = if self.rng.bool() { self.reducer() } else { self.pick(&[Min, Max]) };
        self.assign(total, reducer.of([total.read(), value]))
    }

    /// A table of which two rows are kept. They trade places, or one is copied to the other.
    fn rolling_rows(&mut self) -> Vec<Statement> {
        let axes = self.axes(2);
        let (row, column) = (&axes[0], &axes[1..]);
        let new = self.new_array(column);
        let (old, j) = (self.twin(new), column[0].index());
        let cells = [(new, -1), (old, 0), (old, self.pick(&[-1, -1, 1]))];
        let mut operands =
            cells.map(|(array, by)| Place::element(array, [&j + by]).read()).to_vec();
        operands.extend([&axes[..1], column].map(|axis| at(self.new_array(axis), axis).read()));
        let value = Multiply.of([Expression::Constant(3), self.mix(operands)]);
        let edge = self.assign(&Place::element(new, [0.into()]), Expression::Index(row.index()));
        let fill = vec![self.assign(&at(new, column), value)];
        let mut body = vec![edge, self.over(&column[0], 1, &column[0].extent, fill)];
        let copy = vec![self.assign(&at(old, column), at(new, column).read())];
        body.extend(if self.rng.bool() {
            vec![Statement::Swap(new, old)]
        } else {
            self.nest(&[], column, copy)
        });
        vec![self.over(row, 0, &row.extent, body)]
    }

    /// An interval table, filled by the length of the interval.
    fn by_diagonals(&mut self) -> Vec<Statement> {
        let size = self.extent();
        let [span, row, split] = [(); 3].map(|_| self.axis(&size));
        let table = self.new_array(&[row.clone(), row.clone()]);
        let (i, j, k) = (row.index(), row.index() + span.index(), split.index());
        let cell = Place::element(table, [i.clone(), j.clone()]);
        let parts = [[i.clone(), k.clone()], [k + self.rng.i64(0..2), j.clone()]];
        let both = self.mix(parts.map(|part| Place::element(table, part).read()).to_vec());
        let value = self.reducer().of([cell.read(), both]);
        let splits = self.over(&split, i, j, vec![self.assign(&cell, value)]);
        let rows = self.over(&row, 0, &size - span.index(), vec![splits]);
        vec![self.over(&span, 1, &size, vec![rows])]
    }
}
