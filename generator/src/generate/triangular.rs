//! In-place updates with triangular dependences: factorizations, substitutions and closures.
//!
//! Bounds are often off by one from the textbook's. That changes the dependences, and so catches an
//! optimizer that assumes them.

use super::builder::{Axis, Builder, at};
use crate::affine::{Affine, Variable};
use crate::program::Operation::*;
use crate::program::{Expression, Place, Statement};

struct Square {
    array: usize,
    transposed: bool,
    n: Affine,
    axes: [Axis; 3],
}

impl Square {
    fn at(&self, row: &Axis, column: &Axis) -> Place {
        let (row, column) = if self.transposed { (column, row) } else { (row, column) };
        Place::element(self.array, [row.index(), column.index()])
    }
}

impl Builder {
    pub fn triangular_update(&mut self) -> Vec<Statement> {
        let n = Affine::from(Variable::Size(0));
        let axes = [(); 3].map(|()| self.axis(&n));
        let square = Square {
            array: self.array(&axes[..2], 0.5, None),
            transposed: self.chance(0.25),
            n,
            axes,
        };
        vec![match self.rng.u32(..10) {
            0..3 => self.right_looking(&square),
            3..6 => self.left_looking(&square),
            6..8 => self.substitution(&square),
            8 => self.closure(&square),
            _ => self.intervals(&square),
        }]
    }

    /// Scales column k, then updates the trailing square or triangle.
    fn right_looking(&mut self, a: &Square) -> Statement {
        let ([i, j, k], symmetric) = (&a.axes, self.rng.bool());
        let scale = self.normalize(&a.at(i, k), &a.at(k, k));
        let update = self.eliminate(
            &a.at(i, j),
            &a.at(i, k),
            &if symmetric { a.at(j, k) } else { a.at(k, j) },
        );
        let (first_row, first_column) = (self.after(k), self.after(k));
        let row = self.over(
            j,
            first_column,
            if symmetric { i.index() + 1 } else { a.n.clone() },
            vec![update],
        );
        let step = if self.rng.bool() {
            vec![self.over(i, first_row, &a.n, vec![scale, row])]
        } else {
            vec![
                self.over(i, &first_row, &a.n, vec![scale]),
                self.over(i, first_row, &a.n, vec![row]),
            ]
        };
        self.over(k, 0, &a.n, step)
    }

    /// Finishes one row after another from the rows above it.
    fn left_looking(&mut self, a: &Square) -> Statement {
        let ([i, j, k], symmetric) = (&a.axes, self.rng.bool());
        let (cell, other) = (a.at(i, j), if symmetric { a.at(j, k) } else { a.at(k, j) });
        let range = (0.into(), self.before(j));
        let mut lower = self.dot(&cell, k, range, &a.at(i, k), &other);
        lower.push(self.normalize(&cell, &a.at(j, j)));
        let diagonal = self.before(i);
        let mut row = vec![self.over(j, 0, diagonal, lower)];
        let range = (0.into(), self.before(i));
        if symmetric {
            row.extend(self.dot(&a.at(i, i), k, range, &a.at(i, k), &a.at(i, k)));
            if self.ty.is_float() {
                row.push(self.assign(&a.at(i, i), Sqrt.of([Abs.of([a.at(i, i).read()])])));
            }
        } else {
            let upper = self.dot(&cell, k, range, &a.at(i, k), &other);
            row.push(self.over(j, i.index(), &a.n, upper));
        }
        self.over(i, 0, &a.n, row)
    }

    /// A triangular solve or product, in place, on one vector or many.
    fn substitution(&mut self, a: &Square) -> Statement {
        let ([i, _, k], sides) = (&a.axes, self.pick(&[0, 1, 1, 1]));
        let sides = self.axes(sides);
        let axes = |row: &Axis| [std::slice::from_ref(row), &sides].concat();
        let b = self.new_array(&axes(i));
        let (cell, solved) = (at(b, &axes(i)), at(b, &axes(k)));
        let from_below = self.rng.bool();
        let range =
            if from_below { (self.after(i), a.n.clone()) } else { (0.into(), self.before(i)) };
        let mut header = self.header(i, 0, &a.n);
        header.reversed |= from_below && self.rng.bool();
        let finish = self.normalize(&cell, &a.at(i, i));
        if self.chance(0.3) {
            let update = self.eliminate(&cell, &a.at(i, k), &solved);
            let (update, finish) =
                (self.nest(&[], &sides, vec![update]), self.nest(&[], &sides, vec![finish]));
            return Statement::Loop(
                header,
                [vec![self.over(k, range.0, range.1, update)], finish].concat(),
            );
        }
        let entry = [self.dot(&cell, k, range, &a.at(i, k), &solved), vec![finish]].concat();
        if self.rng.bool() {
            Statement::Loop(header, self.nest(&[], &sides, entry))
        } else {
            self.nest(&[], &sides, vec![Statement::Loop(header, entry)]).remove(0)
        }
    }

    /// Floyd-Warshall's loops. Row and column k change during step k.
    fn closure(&mut self, a: &Square) -> Statement {
        let [i, j, k] = &a.axes;
        let detour = self.pick(&[Add, Multiply]).of([a.at(i, k).read(), a.at(k, j).read()]);
        let detour = Multiply.of([Expression::Constant(7), detour]);
        let improved = self.pick(&[Min, Max]).of([a.at(i, j).read(), detour]);
        let body = self.sometimes(&a.axes, self.assign(&a.at(i, j), improved));
        self.nest(&[], &[k.clone(), i.clone(), j.clone()], body).remove(0)
    }

    /// Each interval from its splits into two shorter ones.
    fn intervals(&mut self, a: &Square) -> Statement {
        let [i, j, k] = &a.axes;
        let (cell, range) = (a.at(i, j), (self.after(i), self.before(j)));
        let entry = self.dot(&cell, k, range, &a.at(i, k), &a.at(k, j));
        let mut header = self.header(i, 0, &a.n);
        header.reversed = true;
        Statement::Loop(header, vec![self.over(j, i.index() + 1, &a.n, entry)])
    }

    /// Takes the products `left * right` from a cell, directly or through a scalar.
    fn dot(
        &mut self,
        cell: &Place,
        k: &Axis,
        (lower, upper): (Affine, Affine),
        left: &Place,
        right: &Place,
    ) -> Vec<Statement> {
        let sum = if self.rng.bool() { self.scalar() } else { cell.clone() };
        let update = self.eliminate(&sum, left, right);
        let products = self.over(k, lower, upper, vec![update]);
        if sum == *cell {
            vec![products]
        } else if self.rng.bool() {
            vec![self.assign(&sum, cell.read()), products, self.assign(cell, sum.read())]
        } else {
            vec![
                self.assign(&sum, Expression::Constant(0)),
                products,
                self.assign(cell, Add.of([cell.read(), sum.read()])),
            ]
        }
    }

    fn eliminate(&mut self, cell: &Place, left: &Place, right: &Place) -> Statement {
        let product = Multiply.of([left.read(), right.read()]);
        let reducer = if self.quirk(0.2) { self.reducer() } else { Subtract };
        self.assign(cell, reducer.of([cell.read(), product]))
    }

    fn normalize(&mut self, cell: &Place, pivot: &Place) -> Statement {
        // The offset stands for the diagonal of a dominant matrix, and keeps values finite.
        let pivot = Add.of([pivot.read(), Expression::Constant(self.pick(&[48, 64, 112]))]);
        self.assign(cell, Divide.of([cell.read(), pivot]))
    }

    /// The start of a loop over the indices beyond this one.
    fn after(&mut self, axis: &Axis) -> Affine {
        axis.index() + i64::from(!self.quirk(0.2))
    }

    /// The end of a loop over the indices short of this one.
    fn before(&mut self, axis: &Axis) -> Affine {
        axis.index() + i64::from(self.quirk(0.2))
    }
}
