//! Views of integer arithmetic.
//!
//! Sums and products are right modulo the width whatever happens. Only an operation that reads
//! the bits as a number (extension, comparison, division) needs the value to be in range.

use super::numbers::{MAX_COEFFICIENT, compare};
use super::*;
use crate::invariants::sign_extend;
use idioms::rustc;

/// Larger polynomials come from hashing, not from subscripts.
const MAX_TERMS: usize = 48;
const MAX_DEGREE: usize = 7;

impl<'m> Walker<'_, '_, 'm> {
    /// The view of an operation's result.
    pub fn view(
        &mut self,
        operator: &Operator,
        args: &[Symbol],
        ty: Scalar,
        exact: bool,
        owed: &mut Owed,
    ) -> Option<View> {
        let fixed = args.iter().all(|arg| self.fixed(arg.term).is_some());
        let guesses: Vec<_> = args.iter().map(Symbol::view).collect::<Option<_>>()?;
        if let (Operator::Select, [condition, then, otherwise]) = (operator, &guesses[..]) {
            let View::Bool(condition) = condition.take(owed) else { return None };
            let then = then.take_where(condition, owed);
            let otherwise = otherwise.take_where(&condition.negated(), owed);
            return self.select(condition, then, otherwise, fixed, owed);
        }
        let views: Vec<&View> = guesses.iter().map(|guess| guess.take(owed)).collect();
        let bits = self.trace.terms[args.last()?.term].ty.bits();
        let view = match (operator, &views[..]) {
            (
                Operator::Freeze | Operator::PtrToInt | Operator::IntToPtr,
                [view @ View::Pointer(..)],
            ) if ty.bits() == 64 => (*view).clone(),
            (Operator::Freeze, [view @ (View::Int { .. } | View::Bool(_))]) => (*view).clone(),
            (
                Operator::Add,
                [View::Pointer(root, offset), View::Int { index, .. }]
                | [View::Int { index, .. }, View::Pointer(root, offset)],
            ) => View::Pointer(root.clone(), offset + index),
            (Operator::Sub, [a @ View::Pointer(..), b @ View::Pointer(..)]) => {
                View::Int { index: self.difference(a, b, owed)?, exact: true }
            }
            (Operator::ICmp(predicate), [a @ View::Pointer(..), b @ View::Pointer(..)]) => {
                View::Bool(self.compare_pointers(
                    *predicate,
                    [a, b],
                    self.trace.terms[args[0].term].ty,
                    owed,
                )?)
            }
            (Operator::ICmp(predicate), [a, b]) if !(fixed && bits < 32) => {
                let (a, b) = (self.signed(a, bits, owed)?, self.signed(b, bits, owed)?);
                let condition = compare(*predicate, &a, &b, owed);
                if condition.has(&has_huge_factor) {
                    return None;
                }
                View::Bool(condition)
            }
            (Operator::And, [View::Bool(a), View::Bool(b)]) => View::Bool(a.and(b)),
            (Operator::Or, [View::Bool(a), View::Bool(b)]) => View::Bool(a.or(b)),
            (Operator::Xor, [View::Bool(a), View::Bool(b)]) => {
                View::Bool(a.and(b.negated()).or(a.negated().and(b)))
            }
            (Operator::ZExt | Operator::SExt, [View::Bool(condition)]) if !fixed => {
                let one = if *operator == Operator::ZExt { 1 } else { -1 };
                View::Int {
                    index: Index::select(condition.clone(), one.into(), 0.into()),
                    exact: true,
                }
            }
            (Operator::Trunc, [View::Int { index, .. }]) if ty == Scalar::BOOL && !fixed => {
                View::Bool(Cond::equal(self.low_bits(index, 1, owed), 1))
            }
            // Narrow invariants wrap on purpose, and cost nothing to take as they are.
            _ if ty == Scalar::BOOL || fixed && bits.min(ty.bits()) < 32 => return None,
            _ => {
                let (index, is_number) = self.arithmetic(operator, &views, bits, fixed, owed)?;
                let is_exact = |view: &&View| match view {
                    View::Int { exact, index } => *exact && index.magnitude() < 1 << 31,
                    _ => false,
                };
                let wrapped = index.map_coefficients(|c| sign_extend(c, ty.bits()));
                let exact = wrapped == index && (is_number || exact && views.iter().all(is_exact));
                if wrapped.terms().len() > MAX_TERMS || wrapped.degree() > MAX_DEGREE {
                    return None;
                }
                View::Int { index: wrapped, exact }
            }
        };
        Some(view)
    }

    /// The polynomial of an integer operation, and whether it is sure to be the signed result.
    fn arithmetic(
        &mut self,
        operator: &Operator,
        args: &[&View],
        bits: u32,
        fixed: bool,
        owed: &mut Owed,
    ) -> Option<(Index, bool)> {
        let View::Int { index: a, .. } = args[0] else { return None };
        let b = match args.get(1) {
            Some(View::Int { index, .. }) => Some(index),
            Some(_) => return None,
            None => None,
        };
        let constant = b.and_then(Index::as_constant);
        let power = constant.filter(|&c| (0..i64::from(bits.min(62))).contains(&c)).map(|c| 1 << c);
        let divisor = constant.filter(|c| (1..=MAX_COEFFICIENT).contains(c));
        let number = match operator {
            Operator::Add => return Some((a + b?, false)),
            Operator::Sub => return Some((a - b?, false)),
            Operator::Mul => return Some((a * b?, false)),
            Operator::Shl => return Some((a * power?, false)),
            Operator::Trunc => return Some((a.clone(), false)),
            Operator::Xor if constant == Some(-1) => return Some((-a - 1, false)),
            Operator::Xor if constant == Some(1) && !fixed && a.is_affine() => {
                return Some((a + 1 - self.low_bits(a, 1, owed) * 2, false));
            }
            Operator::SExt => self.signed(args[0], bits, owed)?,
            // A counter that starts at `-radius` is widened like this if only its low half is used.
            Operator::ZExt
                if fixed
                    && bits == 32
                    && a.constant() <= 0
                    && !a.terms().is_empty()
                    && a.terms().iter().all(|term| term.1 < 0) =>
            {
                let value = self.signed(args[0], bits, owed)?;
                owed.require(Cond::lt(&value, 0));
                value + (1 << 32)
            }
            Operator::ZExt => self.unsigned(args[0], bits, owed)?,
            Operator::AShr => self.quotient(&self.signed(args[0], bits, owed)?, power?, fixed)?,
            Operator::LShr => self.quotient(&self.unsigned(args[0], bits, owed)?, power?, fixed)?,
            // C's division truncates, which is rounding down only for what is not negative.
            Operator::UDiv | Operator::SDiv => {
                self.quotient(&self.unsigned(args[0], bits, owed)?, divisor?, fixed)?
            }
            // A neighbour on a ring, as in `(i + n - 1) % n`.
            Operator::URem | Operator::SRem if constant.is_none() && self.goes_round(a, b?) => {
                let (a, n) =
                    (self.unsigned(args[0], bits, owed)?, self.unsigned(args[1], bits, owed)?);
                owed.require(Cond::lt(&a, &n * 3));
                let laps = Index::select(Cond::lt(&a, &n * 2), n.clone(), &n * 2);
                &a - Index::select(Cond::lt(&a, n), 0.into(), laps)
            }
            Operator::URem | Operator::SRem => {
                let a = self.unsigned(args[0], bits, owed)?;
                &a - self.quotient(&a, divisor?, fixed)? * divisor?
            }
            Operator::And => return self.mask(a, constant?, bits, fixed, owed),
            Operator::Intrinsic(name) => {
                let read = if name.starts_with('u') { Self::unsigned } else { Self::signed };
                let a = read(self, args[0], bits, owed)?;
                let b = if name == "abs" { -&a } else { read(self, args.get(1)?, bits, owed)? };
                let (a, b) = if name == "usub.sat" { (a - b, 0.into()) } else { (a, b) };
                match &name[..] {
                    // A size clamped from below, as LLVM writes trip counts and Fortran extents.
                    "smax" | "umax" if fixed && matches!(b.as_constant(), Some(0..=2)) => {
                        owed.require(Cond::le(b, &a));
                        a
                    }
                    _ if fixed => return None,
                    "umin" if let Some(length) = rustc::chunk_length(&a, &b, owed) => length,
                    "smin" | "umin" => a.least(&b),
                    // The least integer is its own magnitude.
                    "abs" => return Some((a.greatest(&b), false)),
                    "smax" | "umax" | "usub.sat" => a.greatest(&b),
                    _ => return None,
                }
            }
            _ => return None,
        };
        Some((number, true))
    }

    /// Whether a value steps by one with a loop that runs up to about `length`.
    fn goes_round(&self, value: &Index, length: &Index) -> bool {
        let cfg = self.source.cfg;
        let is_bound = |operand: Value<'m>| match self.symbols.get(&operand).and_then(Symbol::hint)
        {
            Some(View::Int { index, .. }) => (index - length).as_constant().is_some(),
            _ => false,
        };
        value.is_affine()
            && length.is_affine()
            && length.is_invariant()
            && self.frames.iter().enumerate().any(|(depth, frame)| {
                let tests = cfg
                    .latches(frame.id)
                    .into_iter()
                    .flat_map(|latch| latch.terminator().operands());
                let mut operands =
                    tests.filter(|test| test.block().is_some()).flat_map(Value::operands);
                value.coefficient(Var::Iter(depth)).abs() == 1 && operands.any(is_bound)
            })
    }

    fn mask(
        &mut self,
        a: &Index,
        mask: i64,
        bits: u32,
        fixed: bool,
        owed: &mut Owed,
    ) -> Option<(Index, bool)> {
        let (low, ones) =
            (mask.trailing_zeros(), mask.checked_shr(mask.trailing_zeros())?.trailing_ones());
        if low > 16 || mask >> low != -1 && mask >> low >> ones != 0 {
            return None;
        }
        let (value, is_number) = match low + ones {
            _ if mask < 0 => (a.clone(), false),
            // What LLVM makes of a truncation and a zero extension.
            width @ 31.. if width < bits => {
                let index = a.map_coefficients(|c| sign_extend(c, width));
                (self.unsigned(&View::Int { index, exact: false }, width + 1, owed)?, true)
            }
            width @ ..=16 if !fixed && a.is_affine() => (self.low_bits(a, width, owed), true),
            _ => return None,
        };
        if low > 0 {
            self.keep_moderate(&value, owed);
        }
        Some((self.quotient(&value, 1 << low, fixed)? * (1 << low), is_number))
    }

    /// The number in the lowest bits of an integer.
    fn low_bits(&self, value: &Index, bits: u32, owed: &mut Owed) -> Index {
        let low = value.rem_floor(1 << bits);
        self.keep_moderate(&low, owed);
        low
    }

    /// Rounds down. Fortran divides a sum of byte strides by the element size, which is exact if
    /// each stride is a multiple of it.
    fn quotient(&mut self, value: &Index, divisor: i64, fixed: bool) -> Option<Index> {
        let quotient = value.div_floor(divisor);
        let rest = value - &quotient * divisor;
        if rest.as_constant().is_some() {
            return Some(quotient);
        }
        if !fixed && !value.is_affine() && divisor <= 16 {
            for (monomial, _) in value.terms().iter().filter(|term| term.1 % divisor != 0) {
                if let Atom::Var(Var::Param(param)) = monomial[0] {
                    let expr = self.param_expr(param);
                    self.facts.learn(Fact::Multiple(expr, divisor));
                }
            }
        }
        (!fixed && divisor <= MAX_COEFFICIENT).then_some(quotient)
    }

    /// The expression that [`Self::invariant`] sees for a parameter.
    pub fn param_expr(&mut self, param: usize) -> ExprId {
        let (value, ty) =
            (self.invariants.scop.params[param].value, self.invariants.param_type(param));
        match &self.invariants.scop.exprs[value].op {
            Op::Peek => {}
            Op::Apply(operator, _) if operator.has_effects() => {}
            _ => return value,
        }
        self.invariants.scop.exprs.add(Op::Param(param), Vec::new(), ty)
    }

    fn select(
        &mut self,
        condition: &Cond,
        then: &View,
        otherwise: &View,
        fixed: bool,
        owed: &mut Owed,
    ) -> Option<View> {
        let pick = |a: &Index, b: &Index| Index::select(condition.clone(), a.clone(), b.clone());
        Some(match (then, otherwise) {
            _ if condition.is_true() || then == otherwise => then.clone(),
            _ if condition.is_false() => otherwise.clone(),
            (View::Bool(a), View::Bool(b)) if b.is_false() => View::Bool(condition.and(a)),
            (View::Bool(a), View::Bool(b)) if a.is_true() => View::Bool(condition.or(b)),
            (View::Bool(a), View::Bool(b)) => {
                View::Bool(condition.and(a).or(condition.negated().and(b)))
            }
            _ if fixed && rustc::is_second_of_range(condition, then, otherwise) => {
                owed.require(condition.negated());
                otherwise.clone()
            }
            _ if fixed => return None,
            (View::Int { index: a, exact: x }, View::Int { index: b, exact: y }) => {
                View::Int { index: pick(a, b), exact: *x && *y }
            }
            (View::Pointer(root, a), View::Pointer(other, b)) if root == other => {
                View::Pointer(root.clone(), pick(a, b))
            }
            (View::Pointer(..), View::Pointer(..)) => {
                self.unroll_to_decide(condition);
                return None;
            }
            _ => return None,
        })
    }
}

/// Whether multiplying two of its coefficients, as planning does to combine bounds, could overflow.
fn has_huge_factor(index: &Index) -> bool {
    index.terms().iter().any(|term| term.1.unsigned_abs() > 1 << 31)
}
