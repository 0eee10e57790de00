//! Products, convolutions, matrix-vector nests and searches: free loops pick a cell, and the other loops
//! reduce into it.

use super::builder::{Axis, Builder, at};
use super::values::fold;
use crate::program::Operation::{self, *};
use crate::program::{Condition, Expression, Place, Statement, Twist, Type};

struct Contraction {
    free: Vec<Axis>,
    reduced: Vec<Axis>,
    result: Place,
    reducer: Operation,
    term: Expression,
}

impl Builder {
    pub fn contraction(&mut self) -> Vec<Statement> {
        let (free, reduced) =
            self.pick(&[(2, 1), (2, 1), (2, 1), (2, 1), (1, 1), (1, 1), (3, 1), (2, 2), (1, 2)]);
        let (free, reduced) = (self.axes(free), self.axes(reduced));
        let mut stored = free.clone();
        if self.chance(0.25) {
            self.rng.shuffle(&mut stored);
        }
        let array = self.array(&stored, 0.2, None);
        let result = self.element(array, &stored);
        let term = self.term(&free, &reduced, array);
        let contraction = Contraction { free, reduced, result, reducer: self.reducer(), term };
        match self.rng.u32(..16) {
            0..5 => self.in_any_order(contraction),
            5..15 => self.cell_by_cell(contraction),
            _ => self.arg_min(contraction),
        }
    }

    fn term(&mut self, free: &[Axis], reduced: &[Axis], result: usize) -> Expression {
        let (left, right) = free.split_at(self.rng.usize(0..free.len()).max(free.len() / 2));
        let first = self.operand(&[left, reduced].concat(), result);
        let second = if right.len() == reduced.len() && self.chance(0.15) {
            self.window(right, reduced)
        } else {
            self.operand(&[reduced, right].concat(), result)
        };
        match self.rng.u32(..10) {
            0 => fold(Multiply, vec![Subtract.of([first, second]); 2]),
            1 => Multiply.of([self.scaled(first), second]),
            2 => self.mix(vec![first, second]),
            3 => {
                let axes = self.some_of(&[free, reduced].concat());
                let third = self.operand(&axes, result);
                self.mix(vec![first, second, third])
            }
            _ => Multiply.of([first, second]),
        }
    }

    fn operand(&mut self, axes: &[Axis], result: usize) -> Expression {
        let mut axes = axes.to_vec();
        if self.chance(0.4) {
            self.rng.shuffle(&mut axes);
        }
        let except = (!self.quirk(0.15)).then_some(result);
        let array = self.array(&axes, 0.4, except);
        self.element(array, &axes).read()
    }

    /// The sliding operand of a convolution: `a[i + k]`, perhaps clamped to the edge.
    fn window(&mut self, positions: &[Axis], taps: &[Axis]) -> Expression {
        let (array, stride) = (self.new_array(positions), self.pick(&[1, 1, 1, 2]));
        let indices = positions
            .iter()
            .zip(taps)
            .map(|(position, tap)| position.index() * stride + tap.index());
        let mut place = Place::element(array, indices);
        if let (true, Place::Element(_, subscripts)) = (self.quirk(0.5), &mut place) {
            for (subscript, position) in subscripts.iter_mut().zip(positions) {
                subscript.index.constant -= 2;
                subscript.twist = Some(Twist::Clamp(position.extent.clone()));
            }
        }
        place.read()
    }

    /// Accumulates in memory in a perfect nest, perhaps after a nest that clears or scales the result.
    fn in_any_order(
        &mut self,
        Contraction { free, reduced, result, reducer, term }: Contraction,
    ) -> Vec<Statement> {
        let mut statements = Vec::new();
        if self.chance(0.4) {
            let start = self.start(&result);
            statements = self.nest(&[], &free, vec![self.assign(&result, start)]);
        }
        let mut axes = [free, reduced].concat();
        self.rng.shuffle(&mut axes);
        let mut body =
            self.sometimes(&axes, self.assign(&result, reducer.of([result.read(), term.clone()])));
        if self.chance(0.15) {
            let others = self.some_of(&axes);
            let second = at(self.new_array(&others), &others);
            body.push(self.assign(&second, Add.of([second.read(), term])));
        }
        statements.extend(self.nest(&[], &axes, body));
        statements
    }

    /// Starts, accumulates and finishes each cell in turn, in a scalar or in memory.
    fn cell_by_cell(
        &mut self,
        Contraction { free, reduced, result, reducer, term }: Contraction,
    ) -> Vec<Statement> {
        let sum = if self.chance(0.7) { self.scalar() } else { result.clone() };
        let start = self.start(&result);
        // Without its reset, a scalar carries its value from cell to cell.
        let mut cell = if self.quirk(0.05) { vec![] } else { vec![self.assign(&sum, start)] };
        let update = self.assign(&sum, reducer.of([sum.read(), term]));
        let update = self.sometimes(&[free.as_slice(), &reduced].concat(), update);
        cell.extend(self.nest(&free, &reduced, update));

        let finished = match self.rng.u32(..8) {
            0 => self.unary(sum.read()),
            1 => Add.of([self.scaled(sum.read()), self.scaled(result.read())]),
            2 => Add.of([sum.read(), at(self.new_array(&free[..1]), &free[..1]).read()]),
            _ => sum.read(),
        };
        if finished != result.read() {
            cell.extend(self.sometimes(&free, self.assign(&result, finished)));
        }
        let mut after = Vec::new();
        if sum != result && self.chance(0.1) {
            after.push(self.live_out(&sum));
        } else if self.chance(0.08) {
            let (total, reducer) = (self.scalar(), self.reducer());
            cell.push(self.assign(&total, reducer.of([total.read(), sum.read()])));
            after.push(self.live_out(&total));
        }
        [self.nest(&[], &free, cell), after].concat()
    }

    fn arg_min(
        &mut self,
        Contraction { free, reduced, result, term, .. }: Contraction,
    ) -> Vec<Statement> {
        let (best, candidate, position) = (self.scalar(), self.scalar(), self.scalar_of(Type::I32));
        let set_position =
            |value: Expression| Statement::Assign(position.clone(), Type::I32, value);
        let improve = vec![
            self.assign(&best, candidate.read()),
            set_position(Expression::Index(reduced[0].index())),
        ];
        let is_better = Condition::Less(self.ty, candidate.read(), best.read());
        let search = vec![self.assign(&candidate, term), Statement::If(is_better, improve, vec![])];

        let mut cell = vec![
            self.assign(&best, Expression::Constant(1000)),
            set_position(Expression::Constant(-1)),
        ];
        cell.extend(self.nest(&free, &reduced, search));
        cell.push(self.assign(&result, best.read()));
        cell.push(Statement::Assign(
            at(self.new_array_of(Type::I32, &free), &free),
            Type::I32,
            position.read(),
        ));
        self.nest(&[], &free, cell)
    }

    fn start(&mut self, result: &Place) -> Expression {
        match self.rng.u32(..5) {
            0 => self.scaled(result.read()),
            1 => result.read(),
            _ => Expression::Constant(0),
        }
    }
}
