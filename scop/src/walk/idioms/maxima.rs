//! Restores the running maximum of clamped values, which InstCombine takes apart.
//!
//!     x > best ? max(x, 0) : best      =>      max(best, max(x, 0))      if best >= 0

use super::*;
use polynest_llvm::Kind;
use polynest_model::Predicate;

/// How many values are searched for a negative one.
const MAX_VALUES: usize = 32;

impl<'m> Walker<'_, '_, 'm> {
    /// The operands of a selection, if it is such a maximum.
    pub fn as_maximum(
        &self,
        operator: &Operator,
        operands: &[Value<'m>],
    ) -> Option<[Value<'m>; 2]> {
        let (Operator::Select, &[test, clamped, best]) = (operator, operands) else { return None };
        let kind = |value| self.source.analyses.kind(value);
        let (
            Kind::Apply(Operator::ICmp(order), _, compared),
            Kind::Apply(clamp, _, clamp_operands),
        ) = (kind(test), kind(clamped))
        else {
            return None;
        };
        let &[value, floor] = &clamp_operands[..] else { return None };
        let is_greater = order == Predicate::Sgt && compared == [value, best]
            || order == Predicate::Slt && compared == [best, value];
        (is_greater
            && clamp == maximum()
            && matches!(kind(floor), Kind::Constant(0))
            && self.is_never_negative(best, &mut Vec::new()))
        .then_some([best, clamped])
    }

    /// A value that comes round again is no new source of negative numbers.
    fn is_never_negative(&self, value: Value<'m>, seen: &mut Vec<Value<'m>>) -> bool {
        if seen.contains(&value) {
            return true;
        }
        seen.push(value);
        let is_positive_constant = |value: Value<'m>| {
            let sign = value.ty().scalar().map_or(0, |ty| ty.bits() - 1);
            matches!(self.source.analyses.kind(value), Kind::Constant(bits) if bits >> sign == 0)
        };
        let sources = match self.source.analyses.kind(value) {
            Kind::Phi => value.operands(),
            Kind::Apply(Operator::Select, _, operands) => operands[1..].to_vec(),
            Kind::Apply(operator, _, operands) if operator == maximum() => {
                return operands.into_iter().any(is_positive_constant);
            }
            _ => return is_positive_constant(value),
        };
        seen.len() <= MAX_VALUES
            && sources.into_iter().all(|source| self.is_never_negative(source, seen))
    }
}

pub fn maximum() -> Operator {
    Operator::Intrinsic("smax".into())
}
