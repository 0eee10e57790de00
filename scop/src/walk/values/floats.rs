//! Floating-point operations that the model spells otherwise than the IR: fused, expanded or called.

use super::*;
use polynest_llvm::{Kind, Platform};
use polynest_model::Predicate::Ult;
use polynest_model::fast_math::CONTRACT;

impl<'m> Walker<'_, '_, 'm> {
    /// Multiplies in the order of the back end and of its run-time library: by repeated squaring.
    pub fn power(&mut self, number: Value<'m>, exponent: i32) -> Walk<'m, Symbol> {
        let (ty, mut square) = (self.scalar(number)?, self.symbol(number)?);
        let (one, mut product) = (self.constant(ty.bits_of(1.0), ty), None);
        for bit in 0..u32::BITS - exponent.unsigned_abs().leading_zeros() {
            if exponent.unsigned_abs() >> bit & 1 == 1 {
                product = Some(match product {
                    Some(rest) => self.compute(Operator::FMul, &[rest, square.clone()], ty),
                    None => square.clone(),
                });
            }
            square = self.compute(Operator::FMul, &[square.clone(), square], ty);
        }
        Ok(match product {
            Some(product) if exponent < 0 => self.compute(Operator::FDiv, &[one, product], ty),
            _ => product.unwrap_or(one),
        })
    }

    /// Each class of numbers is a range of bit patterns.
    pub fn is_class(&mut self, number: Value<'m>, mask: u64) -> Walk<'m, Symbol> {
        let (ty, number) = (self.scalar(number)?, self.symbol(number)?);
        let (integer, sign) = (Scalar::Int(ty.bits()), 1u64 << (ty.bits() - 1));
        let normal = if ty == Scalar::Float { 1 << 23 } else { 1 << 52 };
        let (infinite, quiet) = (sign - normal, sign - normal / 2);
        // Where each starts, and its bits in the mask with and without a sign.
        let classes = [
            (0, 5, 6),
            (1, 4, 7),
            (normal, 3, 8),
            (infinite, 2, 9),
            (infinite + 1, 0, 0),
            (quiet, 1, 1),
        ];
        let bits = self.compute(Operator::BitCast, &[number], integer);
        let mut any = self.constant(0, Scalar::BOOL);
        for (n, &(start, negative, positive)) in classes.iter().enumerate() {
            let length = classes.get(n + 1).map_or(sign, |next| next.0) - start;
            for (class, start) in [(negative, start | sign), (positive, start)] {
                if mask >> class & 1 == 1 {
                    let args = [bits.clone(), self.constant(start, integer)];
                    let offset = self.compute(Operator::Sub, &args, integer);
                    let args = [Symbol::plain(offset.term), self.constant(length, integer)];
                    let inside = self.compute(Operator::ICmp(Ult), &args, Scalar::BOOL);
                    any = self.compute(Operator::Or, &[any, inside], Scalar::BOOL);
                }
            }
        }
        Ok(Symbol::plain(any.term))
    }

    /// The operands of a multiply-add, where the host's back end would form one: from a sum and a
    /// product in its block that nothing else uses, and of two such products from the first.
    pub fn fused(
        &mut self,
        operator: &Operator,
        flags: u32,
        operands: &[Value<'m>],
    ) -> Walk<'m, Option<[Symbol; 3]>> {
        if flags & CONTRACT == 0 || !matches!(operator, Operator::FAdd | Operator::FSub) {
            return Ok(None);
        }
        for (side, &operand) in operands.iter().enumerate() {
            let Some(factors) = self.fusable_factors(operand) else { continue };
            let mut args = [
                self.symbol(factors[0])?,
                self.symbol(factors[1])?,
                self.symbol(operands[1 - side])?,
            ];
            if *operator == Operator::FSub {
                let (negated, ty) = (if side == 0 { 2 } else { 0 }, self.scalar(operand)?);
                args[negated] = self.compute(Operator::FNeg, &args[negated..=negated], ty);
            }
            return Ok(Some(args));
        }
        Ok(None)
    }

    fn fusable_factors(&self, product: Value<'m>) -> Option<Vec<Value<'m>>> {
        let analyses = self.source.analyses;
        let Kind::Apply(Operator::FMul, flags, factors) = analyses.kind(product) else {
            return None;
        };
        let [sum] = product.users()[..] else { return None };
        // AArch64 fuses late: only the sum's flag counts, and `2 * x` has become `x + x`.
        let is_allowed = if analyses.module().platform() == Some(Platform::AArch64) {
            let two = product.ty().scalar()?.bits_of(2.0);
            !matches!(analyses.kind(factors[1]), Kind::Constant(bits) if bits == two)
        } else {
            flags & CONTRACT != 0
        };
        (is_allowed && sum.block() == product.block()).then_some(factors)
    }
}
