//! Helper functions, calls with effects, and loops that walk with pointers or iterators.

use crate::generate::builder::Builder;
use crate::program::{Expression, Form, Operation, Statement};

impl Builder {
    pub(super) fn helper_call(&mut self, body: &mut Vec<Statement>) -> Option<()> {
        self.rewrite(body, |builder, _, statement| {
            let Statement::Assign(place, ty, value @ Expression::Apply(..)) = statement else {
                return None;
            };
            let mut value = value.clone();
            builder.leave_to_helper(&mut value);
            Some(vec![Statement::Assign(place.clone(), *ty, value)])
        })
    }

    /// The runtime sees in which order the iterations make the call.
    pub(super) fn call_with_effect(&mut self, body: &mut Vec<Statement>) -> Option<()> {
        self.rewrite_outer_body(body, |builder, loops, body| {
            let call = Statement::Observe(Expression::Index(builder.counter(loops)));
            builder.insert(body, call);
            Some(())
        })
    }

    pub(super) fn walking_loops(&mut self, body: &mut Vec<Statement>) -> Option<()> {
        let mut walk_one = || {
            self.reform_loop(body, |_, _, body| {
                body.iter().all(|s| matches!(s, Statement::Assign(..))).then_some(Form::Walking)
            })
        };
        walk_one()?;
        while walk_one().is_some() {}
        Some(())
    }

    fn leave_to_helper(&mut self, value: &mut Expression) {
        if let Expression::Apply(_, operands) = value
            && let Some(last @ Expression::Apply(..)) = operands.last_mut()
            && self.rng.bool()
        {
            return self.leave_to_helper(last);
        }
        *value = Operation::Call { inlined: self.chance(0.8) }.of([value.clone()]);
    }
}
