//! Bit tricks and switches on counters. Some grow exponentially if they are followed symbolically.

use super::as_operand;
use crate::generate::builder::Builder;
use crate::program::Expression::{self, Constant, Index};
use crate::program::Operation::{self, *};
use crate::program::{Condition, Loop, Place, Statement, Twist, Type};
use crate::visit::{Part, visit};

const INTEGERS: [Type; 5] = [Type::I32, Type::I32, Type::U32, Type::I64, Type::U64];

impl Builder {
    /// Computes with the bits of counters, or tests them.
    pub(super) fn counter_bits(&mut self, body: &mut Vec<Statement>) -> Option<()> {
        let (ty, depth) = (self.pick(&INTEGERS), self.rng.u32(1..4));
        if self.chance(0.6) {
            return self.mix_in(body, |builder, loops, to| {
                as_operand(builder.scrambled(loops, depth), ty, to)
            });
        }
        self.rewrite(body, |builder, loops, statement| {
            loops.first()?;
            let masked =
                And.of([builder.scrambled(loops, depth), Constant(builder.pick(&[1, 3, 6]))]);
            let is_set = Condition::Less(ty, Constant(0), masked);
            Some(vec![Statement::If(is_set, vec![statement.clone()], Vec::new())])
        })
    }

    /// `a[i ^ 1]`, `a[i >> 2]`, `a[i % 5]`
    pub(super) fn subscript_bits(&mut self, body: &mut Vec<Statement>) -> Option<()> {
        self.rewrite(body, |builder, _, statement| {
            let Statement::Assign(..) = statement else { return None };
            let (mut edited, mut twisted) = (vec![statement.clone()], false);
            visit(&mut edited, &mut |part| {
                let Part::Place(Place::Element(_, subscripts)) = part else { return };
                let at = builder.rng.usize(..subscripts.len());
                if !twisted && subscripts[at].twist.is_none() && builder.chance(0.4) {
                    let (mask, small) = (builder.pick(&[1, 7, 15, 62]), builder.rng.i64(1..4));
                    let twists = [
                        Twist::And(mask),
                        Twist::Xor(small),
                        Twist::ShiftRight(small),
                        Twist::Remainder(small + 1),
                    ];
                    (subscripts[at].twist, twisted) = (Some(builder.pick(&twists)), true);
                }
            });
            twisted.then_some(edited)
        })
    }

    /// Chooses among variants of an assignment. A few switches have hundreds of cases.
    pub(super) fn switch(&mut self, body: &mut Vec<Statement>) -> Option<()> {
        self.rewrite(body, |builder, loops, statement| {
            let (Statement::Assign(place, ..), [_, _, ..]) = (statement, loops) else {
                return None;
            };
            let count =
                if builder.chance(0.06) { builder.rng.i64(40..320) } else { builder.rng.i64(2..7) };
            let cases = (0..count).map(|case| {
                let mut variant = vec![statement.clone()];
                visit(&mut variant, &mut |part| match part {
                    Part::Place(read) if read == place => {}
                    Part::Place(Place::Element(_, subscripts)) => subscripts
                        .last_mut()
                        .into_iter()
                        .for_each(|last| last.index.constant += case),
                    _ => {}
                });
                if builder.chance(0.1) { Vec::new() } else { variant }
            });
            let cases = cases.collect();
            let value = match builder.chance(0.7) {
                true => Index(builder.counter(loops) + builder.counter(loops)),
                false => builder.scrambled(loops, 1),
            };
            Some(vec![Statement::Switch(value, cases)])
        })
    }

    /// Steps in the manner of CORDIC, a CRC or a binary search: each tests what the one before has left.
    pub(super) fn shift_and_add_steps(&mut self, body: &mut Vec<Statement>) -> Option<()> {
        self.rewrite(body, |builder, loops, statement| {
            let (Statement::Assign(..), [.., outer, inner]) = (statement, loops) else {
                return None;
            };
            let ty = builder.pick(&[Type::I32, Type::I32, Type::I64]);
            let [x, y, old] = [(); 3].map(|()| builder.scalar_of(ty));
            let set =
                |place: &Place, value: Expression| Statement::Assign(place.clone(), ty, value);
            let [forth, back] = builder.pick(&[[Add, Subtract], [Add, Subtract], [Subtract, Xor]]);
            let turn = |step: i64, first: Operation, second: Operation| {
                let part = |of: &Place| ShiftRight.of([of.read(), Constant(step)]);
                vec![
                    set(&x, first.of([x.read(), part(&y)])),
                    set(&y, second.of([y.read(), part(&old)])),
                ]
            };
            let mut steps = vec![
                set(&x, Index(inner.variable().into())),
                set(&y, Index(outer.variable().into())),
            ];
            for step in 0..builder.rng.i64(3..20) {
                let is_positive = Condition::Less(ty, Constant(0), y.read());
                steps.push(set(&old, x.read()));
                steps.push(Statement::If(
                    is_positive,
                    turn(step, forth, back),
                    turn(step, back, forth),
                ));
            }
            let mut user = vec![statement.clone()];
            builder
                .mix_in(&mut user, |_, _, to| as_operand(Add.of([x.read(), y.read()]), ty, to))?;
            Some([steps, user].concat())
        })
    }

    fn scrambled(&mut self, loops: &[&Loop], depth: u32) -> Expression {
        if depth == 0 {
            return Index(self.counter(loops) - self.pick(&[0, 0, 0, 1, 20]));
        }
        let [left, right] = [(); 2].map(|()| self.scrambled(loops, depth - 1));
        let distance = Constant(self.pick(&[1, 2, 3, 5, 16, 29, 31, 60]));
        match self.rng.u32(..12) {
            0..4 => self.pick(&[Xor, And, Or, Multiply, Min, ShiftLeft]).of([left, right]),
            4 | 5 => self.pick(&[ShiftLeft, ShiftRight]).of([left, distance]),
            6 => Xor.of([left.clone(), ShiftRight.of([left, Constant(1)])]),
            7 => And.of([left.clone(), Subtract.of([Constant(0), left])]),
            8 => Multiply.of([left, Constant(self.pick(&[0x0100_0193, 0x61c8_8647]))]),
            9 => CountOnes.of([left]),
            10 => Divide.of([left, Constant(self.pick(&[2, 3, 8]))]),
            _ => Remainder(self.pick(&[2, 3, 8, 10])).of([left]),
        }
    }
}
