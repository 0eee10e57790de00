//! Reads the bits of an integer as a number, and says what must hold for that to be right.

use super::*;
use crate::invariants::sign_extend;
use polynest_model::Predicate as Compare;

/// The largest factor or divisor that is taken for part of a subscript.
pub const MAX_COEFFICIENT: i64 = 1 << 16;
const MAX_CONSTANT: u64 = 1 << 48;
/// Numbers stay below 2^61, so that the difference of two cannot overflow.
const MAX_BITS: u32 = 61;

impl Walker<'_, '_, '_> {
    /// The signed value of an integer.
    pub fn signed(&self, view: &View, bits: u32, owed: &mut Owed) -> Option<Index> {
        let View::Int { index, exact } = view else { return None };
        // LLVM extends in place by shifting left and then right.
        let zeros = gcd(index.content(), index.constant()).trailing_zeros();
        let shift =
            if !exact && index.content() != 0 && (16..bits).contains(&zeros) { zeros } else { 0 };
        let (value, width) =
            (index.map_coefficients(|c| sign_extend(c >> shift, bits - shift)), bits - shift);
        if value.constant().unsigned_abs() > MAX_CONSTANT
            || value.terms().iter().any(|t| t.1.unsigned_abs() > MAX_COEFFICIENT as u64)
                && value.magnitude() > 1 << 31
        {
            return None;
        }
        self.keep_moderate(&value, owed);
        let cannot_wrap = match width {
            64 => value.is_affine() && self.invariants.bound(&value) < 2f64.powi(MAX_BITS as i32),
            _ => *exact && value == *index,
        };
        if !cannot_wrap {
            owed.require(fits(&value, width));
        }
        Some(value * (1 << shift))
    }

    /// The value of an integer whose sign bit must be clear.
    pub fn unsigned(&self, view: &View, bits: u32, owed: &mut Owed) -> Option<Index> {
        let value = self.signed(view, bits, owed)?;
        owed.require(Cond::non_negative(value.clone()));
        (!owed.is_hopeless()).then_some(value)
    }

    /// Owes that the 64-bit parameters of a polynomial are within their limits.
    pub fn keep_moderate(&self, value: &Index, owed: &mut Owed) {
        for param in Param::visited_by(|found| value.mentions(found)) {
            if self.invariants.param_type(param) == Scalar::INDEX {
                owed.add(Obligation::Moderate(param));
            }
        }
    }
}

/// When a polynomial is in the range of a signed integer of this width.
pub fn fits(value: &Index, bits: u32) -> Cond {
    let half = 1i64 << (bits - 1).min(MAX_BITS);
    Cond::within(value, -half, half - 1)
}

/// A comparison of two signed values as LLVM's predicate sees their bits.
pub fn compare(predicate: Compare, a: &Index, b: &Index, owed: &mut Owed) -> Cond {
    // Whether `small < large` as unsigned numbers. The sign of one side is assumed, and that of the
    // other is modelled, because LLVM folds `0 <= x && x < n` into one unsigned comparison.
    let mut below = |small: &Index, large: &Index| {
        let deepest = |index: &Index| (0..16).rev().find(|&depth| index.uses(Var::Iter(depth)));
        let signs = (Cond::non_negative(small.clone()), Cond::non_negative(large.clone()));
        let less = Cond::lt(small, large);
        if signs.1.is_false() {
            signs.0.or(less)
        } else if signs.0.is_false() {
            signs.1.negated().and(less)
        } else if small.is_invariant() && large.is_invariant() {
            owed.require(signs.0.and(signs.1));
            less
        } else if deepest(large) <= deepest(small) {
            owed.require(signs.1);
            signs.0.and(less)
        } else {
            owed.require(signs.0);
            signs.1.negated().or(less)
        }
    };
    match predicate {
        Compare::Ult => below(a, b),
        Compare::Ugt => below(b, a),
        Compare::Ule => below(b, a).negated(),
        Compare::Uge => below(a, b).negated(),
        _ => ordered(predicate, a, b),
    }
}

/// A comparison of numbers, whatever the predicate's signedness.
pub fn ordered(predicate: Compare, a: &Index, b: &Index) -> Cond {
    match predicate {
        Compare::Eq => Cond::equal(a, b),
        Compare::Ne => Cond::equal(a, b).negated(),
        Compare::Slt | Compare::Ult => Cond::lt(a, b),
        Compare::Sle | Compare::Ule => Cond::le(a, b),
        Compare::Sgt | Compare::Ugt => Cond::lt(b, a),
        Compare::Sge | Compare::Uge => Cond::le(b, a),
    }
}
