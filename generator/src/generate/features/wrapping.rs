//! Integers that wrap around: tagged, shifted, negated, or counted up from a huge start.

use super::as_operand;
use crate::affine::Affine;
use crate::generate::builder::Builder;
use crate::program::Expression::{self, Constant};
use crate::program::Operation::*;
use crate::program::{Condition, Form, Loop, Place, Statement, Type};

impl Builder {
    /// A value that starts before a loop, and takes a step in each iteration.
    pub(super) fn wide_running_value(&mut self, body: &mut Vec<Statement>) -> Option<()> {
        self.rewrite(body, |builder, around, statement| {
            let Statement::Loop(header, body) = statement else { return None };
            let ty = builder.pick(&[Type::I64, Type::I64, Type::U64]);
            let (running, mut body) = (builder.scalar_of(ty), body.clone());
            if builder.chance(0.8) {
                builder.mix_in(&mut body, |_, _, to| as_operand(running.read(), ty, to))?;
            } else {
                let below = Condition::Less(ty, running.read(), builder.wide_value(around, ty));
                body = vec![Statement::If(below, body, Vec::new())];
            }
            let step = match builder.rng.u32(..6) {
                0 => builder.scalar_of(ty).read(),
                1 => Constant(builder.pick(&[1 << 32, 1 << 58, 0x61c8_8646_80b5_83eb])),
                _ => Constant(builder.pick(&[1, 1, 3, 8, -1])),
            };
            body.push(Statement::Assign(running.clone(), ty, Add.of([running.read(), step])));
            let start = Statement::Assign(running, ty, builder.wide_value(around, ty));
            Some(vec![start, Statement::Loop(header.clone(), body)])
        })
    }

    pub(super) fn wide_loop_start(&mut self, body: &mut Vec<Statement>) -> Option<()> {
        self.reform_loop(body, |builder, header, _| {
            let ty = if header.index_type.is_signed() { Type::I64 } else { Type::U64 };
            let Place::Scalar(start) = builder.scalar_of(ty) else { return None };
            Some(Form::Offset(start))
        })
    }

    /// `d = d < 0 ? -d : d`, which leaves the least value of a narrow type negative.
    pub(super) fn narrow_magnitude(&mut self, body: &mut Vec<Statement>) -> Option<()> {
        self.rewrite(body, |builder, loops, statement| {
            let (Statement::Assign(..), [.., outer, inner]) = (statement, loops) else {
                return None;
            };
            let ty = builder.pick(&[Type::I8, Type::I8, Type::I16, Type::I32]);
            let (least, narrow) = (-1 << (ty.bits() - 1), builder.scalar_of(ty));
            let value = match builder.chance(0.3) {
                true => Expression::Index(Affine::from(outer.variable()) - inner.variable()),
                false => Add.of([Expression::Index(builder.counter(loops)), Constant(least)]),
            };
            let steps = [value, Abs.of([narrow.read()])]
                .map(|value| Statement::Assign(narrow.clone(), Type::I32, value));
            let (mut user, limit) = (vec![statement.clone()], Constant(builder.pick(&[5, 100])));
            builder.depend_on(&mut user, narrow.read(), Type::I32, limit)?;
            Some([steps.to_vec(), user].concat())
        })
    }

    /// Arithmetic on a parameter that is harmless only while the parameter is small.
    fn wide_value(&mut self, loops: &[&Loop], ty: Type) -> Expression {
        let parameter = self.scalar_of(ty).read();
        let bits = Constant(self.pick(&[1, 4, 8, 8, 16, 20, 32]));
        let value = match self.rng.u32(..8) {
            0..3 => ShiftRight.of([ShiftLeft.of([parameter, bits.clone()]), bits]),
            3 => ShiftRight.of([Add.of([parameter, self.scalar_of(ty).read()]), bits]),
            4 => {
                Divide.of([Multiply.of([parameter, Constant(self.pick(&[6, 1000]))]), Constant(4)])
            }
            5 => Max.of([ShiftLeft.of([parameter, bits]), Constant(0)]),
            6 => Remainder(self.pick(&[7, 1000])).of([Multiply.of([parameter, Constant(5)])]),
            _ => parameter,
        };
        if self.chance(0.3) {
            Add.of([value, Expression::Index(self.counter(loops))])
        } else {
            value
        }
    }
}
