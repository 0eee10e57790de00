//! Loops that end early, on a test of their counter or of a row's length.

use super::only_if;
use crate::generate::builder::Builder;
use crate::program::Expression::{self, Constant, Index};
use crate::program::Operation::Add;
use crate::program::{Condition, Loop, Place, Statement, Type};
use crate::visit::elements;

impl Builder {
    pub(super) fn early_exit(&mut self, body: &mut Vec<Statement>) -> Option<()> {
        self.rewrite(body, |builder, around, statement| {
            let Statement::Loop(header, mut body) = statement.clone() else { return None };
            let depth = builder.pick(&[0, 1, 2, 2]);
            let test = builder.compound_test(&[around, &[&header]].concat(), depth);
            builder.add_exit(&mut body, test);
            Some(vec![Statement::Loop(header, body)])
        })
    }

    /// The buffers are back in place after two iterations, which need not make the same test.
    pub(super) fn exit_between_swaps(&mut self, body: &mut Vec<Statement>) -> Option<()> {
        self.rewrite_outer_body(body, |builder, loops, body| {
            let [header] = loops else { return None };
            if !body.iter().any(|statement| matches!(statement, Statement::Swap(..))) {
                let (array, _) = builder.rng.choice(elements(body))?;
                body.push(Statement::Swap(array, builder.twin(array)));
            }
            let mut test = Condition::Zero(builder.size() - header.variable());
            if builder.chance(0.7) {
                let parity = Condition::Even(
                    header.lower.clone() + header.variable() + builder.rng.i64(0..2),
                );
                test = Condition::Joined(builder.pick(&["&", "&&"]), Box::new([parity, test]));
            }
            builder.add_exit(body, test);
            Some(())
        })
    }

    /// One loop returns at a short row. A second uses a quotient that traps if the last row is short.
    pub(super) fn exit_at_short_row(&mut self, body: &mut Vec<Statement>) -> Option<()> {
        self.rewrite(body, |builder, around, statement| {
            let Statement::Loop(header, mut body) = statement.clone() else { return None };
            let slot = builder.current_row(&[&header], &body)?;
            let extent = builder.arrays[slot.array].last_extent().clone();
            let unit = builder.pick(&[1.into(), 2.into(), 3.into(), extent]);
            let mut field = builder.row_field(slot, builder.size_member());
            let is_short =
                Condition::Less(Type::I64, Expression::Field(field.clone()), Index(unit.clone()));
            let testing = [vec![only_if(is_short, Statement::Return)], body.clone()].concat();

            field.slot.row =
                field.slot.row.map(|row| row.substitute(header.variable(), &(&header.upper - 1)));
            let value = Expression::FieldQuotient { dividend: builder.size(), field, unit };
            let quotient = builder.scalar_of(Type::I64);
            builder.depend_on(
                &mut body,
                quotient.read(),
                Type::I64,
                Index(header.variable().into()),
            )?;
            let all = vec![
                Statement::Loop(header.clone(), testing),
                Statement::Assign(quotient, Type::I64, value),
                Statement::Loop(header, body),
            ];
            // A loop around both keeps them in one nest.
            let time = builder.time_axis();
            Some(if around.is_empty() { builder.nest(&[], &[time], all) } else { all })
        })
    }

    /// `if (j >= p) { x = 0; break; } x = u[p - 1];`, and a store of `x` after the loop. `u` may be empty.
    pub(super) fn value_of_one_exit(&mut self, body: &mut Vec<Statement>) -> Option<()> {
        self.rewrite(body, |builder, around, statement| {
            let Statement::Loop(header, mut body) = statement.clone() else { return None };
            around.first()?;
            let end = if builder.chance(0.7) { builder.size() } else { builder.counter(around) };
            let margin = &end - 1 - header.variable();
            let index = if builder.chance(0.7) { end - 1 } else { margin.clone() };
            let loaded = Place::element(builder.new_array_of(builder.ty, &[]), [index]);
            let value = builder.scalar_of(builder.ty);
            let total = builder.cell_per_iteration(&[around, &[&header]].concat());
            let stay = vec![
                builder.assign(&value, loaded.read()),
                builder.assign(&total, Add.of([total.read(), value.read()])),
            ];
            let clear = builder.assign(&value, Constant(0));
            let leave = vec![clear.clone(), Statement::Break];
            body.push(Statement::If(Condition::NonNegative(margin), stay, leave));
            let result = builder.cell_per_iteration(around);
            Some(vec![clear, Statement::Loop(header, body), builder.assign(&result, value.read())])
        })
    }

    fn add_exit(&mut self, body: &mut Vec<Statement>, test: Condition) {
        let position = if self.rng.bool() { body.len() } else { self.rng.usize(..=body.len()) };
        body.insert(position, only_if(test, Statement::Break));
    }

    fn compound_test(&mut self, loops: &[&Loop], depth: u32) -> Condition {
        let test = match depth {
            0 => self.counter_test(loops),
            _ => {
                let parts = [depth - 1, 0].map(|depth| self.compound_test(loops, depth));
                Condition::Joined(self.pick(&["&", "&", "|", "|", "&&", "||"]), Box::new(parts))
            }
        };
        if self.chance(0.1) { Condition::Not(Box::new(test)) } else { test }
    }
}
