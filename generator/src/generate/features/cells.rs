//! Values that seem not to change in a nest: invariants that may trap, and cells that are set back.

use super::only_if;
use crate::generate::builder::Builder;
use crate::program::Expression::{self, Constant, Index};
use crate::program::Operation::Add;
use crate::program::{Condition, Place, Statement, Type};

impl Builder {
    /// Uses one division or load at several places, each under a condition of its own.
    pub(super) fn guarded_invariant(&mut self, body: &mut Vec<Statement>) -> Option<()> {
        self.rewrite_outer_body(body, |builder, loops, body| {
            // Where this is negative, the divisor may be zero, and the array is empty.
            let margin = builder.size() - builder.pick(&[0, 0, 1, 8]);
            let value = if builder.chance(0.6) {
                Expression::Quotient(builder.size() + 3000, &margin + 1)
            } else {
                Place::element(builder.new_array_of(Type::I64, &[]), [margin.clone()]).read()
            };
            let mut uses = Vec::new();
            for place in 0..builder.pick(&[1, 2, 2, 3]) {
                let reached = match (place == 0) == builder.chance(0.8) {
                    true => builder.size() - builder.rng.i64(2..40),
                    false => builder.counter(loops) - builder.rng.i64(1..4),
                };
                let copy = builder.scalar_of(Type::I64);
                let mut set = Statement::Assign(copy.clone(), Type::I64, value.clone());
                if !margin.is_never_negative() {
                    set = only_if(Condition::NonNegative(margin.clone()), set);
                }
                uses.push(Statement::Assign(copy.clone(), Type::I64, Constant(0)));
                uses.push(only_if(Condition::NonNegative(reached), set));
                builder.mix_in_integer(body, &copy.read(), Type::I64)?;
            }
            body.splice(..0, uses);
            Some(())
        })
    }

    /// Saves a cell and changes it, ahead of a loop or in each iteration. The loop sets it back.
    pub(super) fn cell_restored(&mut self, body: &mut Vec<Statement>) -> Option<()> {
        self.rewrite(body, |builder, around, statement| {
            let (Statement::Loop(header, mut body), []) = (statement.clone(), around) else {
                return None;
            };
            let ty = builder.pick(&[Type::I64, Type::I64, Type::I32]);
            let cell = Place::element(builder.new_array_of(ty, &[]), [0.into()]);
            let [saved, seen] = [(); 2].map(|()| builder.scalar_of(ty));
            let set = |place: &Place, value| Statement::Assign(place.clone(), ty, value);
            builder.mix_in_integer(&mut body, &seen.read(), ty)?;
            if builder.chance(0.7) {
                builder.mix_in_integer(&mut body, &saved.read(), ty)?;
            }
            let change = Add.of([cell.read(), Index(builder.size() + 3)]);
            let mut ahead = vec![set(&saved, cell.read()), set(&cell, change)];
            let restore_at = if builder.chance(0.7) { 0 } else { body.len() };
            body.insert(restore_at, set(&cell, saved.read()));
            body.insert(0, set(&seen, cell.read()));
            if builder.chance(0.7) {
                // After a call, the compiler no longer knows what the cell holds.
                ahead.push(Statement::Observe(Constant(0)));
            } else {
                body.splice(..0, ahead.drain(builder.rng.usize(..2)..));
            }
            ahead.push(Statement::Loop(header, body));
            Some(ahead)
        })
    }
}
