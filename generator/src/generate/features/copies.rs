//! Scalars that a cell mirrors only some of the time, or that only some paths compute.

use super::only_if;
use crate::generate::builder::Builder;
use crate::program::Expression::Constant;
use crate::program::Operation::Add;
use crate::program::{Condition, Statement};

impl Builder {
    /// Copies between two scalars and a cell, in any order, around an inner loop that adds to one of them.
    pub(super) fn copies_around_loop(&mut self, body: &mut Vec<Statement>) -> Option<()> {
        self.rewrite(body, |builder, around, statement| {
            let Statement::Loop(header, mut body) = statement.clone() else { return None };
            around.first()?;
            let (inner, term) = body.iter_mut().find_map(|statement| match statement {
                Statement::Loop(_, inner) => builder.term_of(inner).map(|term| (inner, term)),
                _ => None,
            })?;
            let [kept, other] = [(); 2].map(|()| builder.scalar_of(builder.ty));
            let [cell, result] = [(); 2].map(|()| builder.cell_per_iteration(around));
            let sum = builder.pick(&[&cell, &other]);
            inner.push(builder.assign(sum, Add.of([sum.read(), term])));
            let copies = [(&cell, &kept), (&cell, &other), (&kept, &other)];
            let mut steps = copies.map(|(to, from)| builder.assign(to, from.read())).to_vec();
            builder.rng.shuffle(&mut steps);
            steps.retain(|_| builder.chance(0.7));
            let step = builder.assign(&kept, Add.of([kept.read(), Constant(3)]));
            if builder.rng.bool() {
                let exit = only_if(builder.counter_test(&[&header]), Statement::Break);
                steps.splice(..0, [exit, step]);
            } else {
                body.splice(..0, [step, builder.assign(&other, kept.read())]);
            }
            body.extend(steps);
            let mut all = vec![builder.assign(&kept, cell.read()), Statement::Loop(header, body)];
            all.extend(builder.chance(0.6).then(|| builder.assign(&result, kept.read())));
            Some(all)
        })
    }

    /// One branch computes a sum. The other runs a loop too, whose result decides whether the sum is stored.
    pub(super) fn sum_in_one_branch(&mut self, body: &mut Vec<Statement>) -> Option<()> {
        self.rewrite(body, |builder, around, statement| {
            let Statement::Loop(header, body) = statement else { return None };
            around.first()?;
            let term = builder.term_of(body)?;
            let [sum, scalar] = [(); 2].map(|()| builder.scalar_of(builder.ty));
            let [cell, result] = [(); 2].map(|()| builder.cell_per_iteration(around));
            let tested = builder.pick(&[cell, scalar]);
            let [summing, deciding] =
                [&sum, &tested].map(|to| builder.assign(to, Add.of([to.read(), term.clone()])));
            let store = builder.assign(&result, sum.read());
            let is_small = Condition::Less(builder.ty, tested.read(), Constant(1));
            let then = vec![Statement::Loop(header.clone(), vec![summing]), store.clone()];
            let deciding = Statement::Loop(header.clone(), [body.clone(), vec![deciding]].concat());
            let branch = Statement::If(
                builder.counter_test(around),
                then,
                vec![deciding, only_if(is_small, store)],
            );
            Some(vec![builder.assign(&sum, Constant(1)), branch])
        })
    }
}
