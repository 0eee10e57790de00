//! Random subscripts and expressions. Reals tend to stay small, because an infinity or a NaN would hide
//! a wrong result.

use super::builder::{Axis, Builder};
use crate::affine::Affine;
use crate::program::Operation::{self, *};
use crate::program::{Expression, Place, Type};

impl Builder {
    /// An element of the array, now and then shifted, strided or mirrored.
    pub fn element(&mut self, array: usize, axes: &[Axis]) -> Place {
        let indices: Vec<Affine> = axes.iter().map(|axis| self.subscript(axis)).collect();
        Place::element(array, indices)
    }

    fn subscript(&mut self, axis: &Axis) -> Affine {
        if !self.quirk(0.15) {
            return axis.index();
        }
        match self.rng.u32(..4) {
            0 | 1 => axis.index() + self.rng.i64(1..4),
            2 => axis.index() * 2 + self.rng.i64(0..2),
            _ => &axis.extent - axis.index() - 1,
        }
    }

    /// A constant or a parameter.
    pub fn coefficient(&mut self) -> Expression {
        // Odd, so that integer products lose no bits.
        if self.rng.bool() {
            Expression::Constant(self.pick(&[3, 5, 7, 9, 13]))
        } else {
            self.scalar().read()
        }
    }

    pub fn scaled(&mut self, value: Expression) -> Expression {
        Multiply.of([self.coefficient(), value])
    }

    /// A quotient whose real divisor is about 2.
    pub fn divided(&mut self, value: Expression, by: Expression) -> Expression {
        Divide.of([value, Add.of([by, Expression::Constant(32)])])
    }

    /// Any expression that uses all the operands.
    pub fn mix(&mut self, mut operands: Vec<Expression>) -> Expression {
        let value = if operands.len() == 1 {
            operands.remove(0)
        } else {
            let right = operands.split_off(self.rng.usize(1..operands.len()));
            let (left, right) = (self.mix(operands), self.mix(right));
            self.binary(left, right)
        };
        if self.chance(0.2) { self.unary(value) } else { value }
    }

    pub fn unary(&mut self, value: Expression) -> Expression {
        match self.rng.u32(..10) {
            0 => Abs.of([value]),
            1 => Max.of([value, Expression::Constant(0)]),
            2 if !self.ty.is_float() => ShiftRight.of([value, Expression::Constant(1)]),
            2 if self.quirk(0.3) => Sqrt.of([Add.of([value, Expression::Constant(3)])]),
            2 => Sqrt.of([Abs.of([value])]),
            3 if self.quirk(1.0) => {
                let other = self.pick(&[Type::F32, Type::F64, Type::I32, Type::I64]);
                Via(other).of([self.scaled(Via(self.ty).of([value]))])
            }
            _ => self.scaled(value),
        }
    }

    fn binary(&mut self, left: Expression, right: Expression) -> Expression {
        match self.rng.u32(..16) {
            0 => self.divided(left, right),
            1 => self.pick(&[Min, Max]).of([left, right]),
            2 => Select.of([left.clone(), right.clone(), self.scaled(left), right]),
            3 if !self.ty.is_float() => Xor.of([left, right]),
            _ => self.pick(&[Add, Add, Subtract, Multiply, Multiply]).of([left, right]),
        }
    }

    /// How a reduction takes in each term.
    pub fn reducer(&mut self) -> Operation {
        if !self.ty.is_float() && self.chance(0.1) {
            Xor
        } else if self.dialect.exact && self.chance(0.25) {
            self.pick(&[LibraryMin, LibraryMax])
        } else {
            self.pick(&[Add, Add, Add, Add, Subtract, Subtract, Min, Max])
        }
    }
}

pub fn fold(operation: Operation, operands: impl IntoIterator<Item = Expression>) -> Expression {
    operands
        .into_iter()
        .reduce(|left, right| operation.of([left, right]))
        .expect("there is an operand")
}
