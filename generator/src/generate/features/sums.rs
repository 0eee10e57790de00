//! Running sums whose stored value is not their last.

use super::only_if;
use crate::affine::Affine;
use crate::extents::{greatest, least};
use crate::generate::builder::Builder;
use crate::program::Operation::Add;
use crate::program::{Expression, Loop, Place, Statement};
use crate::visit::elements;

impl Builder {
    /// `s += a[i][j]; if (j <= i) b[i] = s;`
    pub(super) fn sum_stored_early(&mut self, body: &mut Vec<Statement>) -> Option<()> {
        self.rewrite(body, |builder, around, statement| {
            let Statement::Loop(header, body) = statement else { return None };
            let mut body = body.clone();
            let (start, sum, _) = builder.running_sum(around, &mut body)?;
            let store = builder.store_apart(around, &sum);
            let store = only_if(builder.counter_test(&[around, &[header]].concat()), store);
            body.insert(if builder.chance(0.8) { body.len() } else { 0 }, store);
            Some([start, vec![Statement::Loop(header.clone(), body)]].concat())
        })
    }

    /// Two loops add to one sum, and each stores it in a cell of its own: inside the loop, or after it.
    pub(super) fn sum_continued(&mut self, body: &mut Vec<Statement>) -> Option<()> {
        self.rewrite(body, |builder, around, statement| {
            let Statement::Loop(header, body) = statement else { return None };
            let mut body = body.clone();
            let (mut all, sum, update) = builder.running_sum(around, &mut body)?;
            for mut body in [body, vec![update]] {
                let mut after = Vec::new();
                let block = if builder.chance(0.7) { &mut body } else { &mut after };
                block.push(builder.store_apart(around, &sum));
                all.push(Statement::Loop(header.clone(), body));
                all.extend(after);
            }
            Some(all)
        })
    }

    /// Finds a scalar that the body of an inner loop accumulates, or adds one.
    /// Returns what must precede the loop, the scalar, and its update.
    fn running_sum(
        &mut self,
        around: &[&Loop],
        body: &mut Vec<Statement>,
    ) -> Option<(Vec<Statement>, Place, Statement)> {
        around.first()?;
        for update in body.iter() {
            if let Statement::Assign(sum @ Place::Scalar(_), _, Expression::Apply(_, operands)) =
                update
                && operands[0] == sum.read()
                && self.rng.bool()
            {
                return Some((Vec::new(), sum.clone(), update.clone()));
            }
        }
        let term = self.term_of(body)?;
        let sum = self.scalar_of(self.ty);
        let update = self.assign(&sum, Add.of([sum.read(), term]));
        body.push(update.clone());
        Some((vec![self.assign(&sum, Expression::Constant(0))], sum, update))
    }

    /// A cell that one of the block's own assignments mentions.
    pub(super) fn term_of(&mut self, block: &[Statement]) -> Option<Expression> {
        let assignments: Vec<_> =
            block.iter().filter(|s| matches!(s, Statement::Assign(..))).cloned().collect();
        let (array, subscripts) = self.rng.choice(elements(&assignments))?;
        Some(Place::Element(array, subscripts).read())
    }

    fn store_apart(&mut self, loops: &[&Loop], scalar: &Place) -> Statement {
        let cell = self.cell_per_iteration(loops);
        self.assign(&cell, scalar.read())
    }

    /// An element of a new array, which has one for each iteration of the last two loops.
    pub(super) fn cell_per_iteration(&mut self, loops: &[&Loop]) -> Place {
        let (mut axes, mut indices) = (Vec::new(), Vec::new());
        for header in &loops[loops.len().saturating_sub(2)..] {
            let counter = Affine::from(header.variable());
            let index = &counter - least(loops, &counter).constant.max(0);
            axes.push(self.axis(&(greatest(loops, &index) + 1).split().0));
            indices.push(index);
        }
        Place::element(self.new_array(&axes), indices)
    }
}
