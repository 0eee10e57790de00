//! Views of integer arithmetic.
//!
//! Sums and products are right modulo the width whatever happens. Only an operation that reads
//! the bits as a number (extension, comparison, division) needs the value to be in range.

use super::numbers::{MAX_COEFFICIENT, compare, ordered, signed, unsigned};
use super::*;
use crate::invariants::sign_extend;

/// Larger polynomials come from hashing, not from subscripts.
const MAX_TERMS: usize = 48;
const MAX_DEGREE: usize = 7;

impl<'m> Walker<'_, '_, 'm> {
    /// The view of an operation's result, and what it rests on.
    pub(super) fn view(
        &mut self,
        operator: &Operator,
        args: &[Symbol],
        ty: Scalar,
        exact: bool,
    ) -> Option<(View, Cond)> {
        let mut owed = Cond::all(args.iter().map(|arg| arg.owed.clone()));
        let fixed = args.iter().all(|arg| self.fixed(arg.term).is_some());
        let views: Vec<&View> = args.iter().map(|arg| arg.view.as_ref()).collect::<Option<_>>()?;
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
                View::Int { index: self.difference(a, b, &mut owed)?, exact: true }
            }
            (Operator::ICmp(predicate), [a @ View::Pointer(..), b @ View::Pointer(..)]) => {
                View::Bool(ordered(*predicate, &self.difference(a, b, &mut owed)?, &0.into()))
            }
            (Operator::ICmp(predicate), [a, b]) if !(fixed && bits < 32) => {
                let (a, b) = (signed(a, bits, &mut owed)?, signed(b, bits, &mut owed)?);
                View::Bool(compare(*predicate, &a, &b, &mut owed))
            }
            (Operator::And, [View::Bool(a), View::Bool(b)]) => View::Bool(a.and(b)),
            (Operator::Or, [View::Bool(a), View::Bool(b)]) => View::Bool(a.or(b)),
            (Operator::Xor, [View::Bool(a), View::Bool(b)]) => {
                View::Bool(a.and(b.negated()).or(a.negated().and(b)))
            }
            (Operator::Select, [View::Bool(condition), then, otherwise]) => {
                let when = |condition: Cond, owed: &Cond| {
                    Cond::all(owed.conjuncts().iter().map(|c| {
                        if c.is_invariant() { c.clone() } else { condition.negated().or(c) }
                    }))
                };
                owed = args[0]
                    .owed
                    .and(when(condition.clone(), &args[1].owed))
                    .and(when(condition.negated(), &args[2].owed));
                self.select(condition, then, otherwise, fixed, &mut owed)?
            }
            (Operator::ZExt | Operator::SExt, [View::Bool(condition)]) if !fixed => {
                let one = if *operator == Operator::ZExt { 1 } else { -1 };
                View::Int {
                    index: Index::select(condition.clone(), one.into(), 0.into()),
                    exact: true,
                }
            }
            (Operator::Trunc, [View::Int { index, .. }]) if ty == Scalar::BOOL && !fixed => {
                View::Bool(Cond::equal(index.rem_floor(2), 1))
            }
            // Narrow invariants wrap on purpose, and cost nothing to take as they are.
            _ if ty == Scalar::BOOL || fixed && bits.min(ty.bits()) < 32 => return None,
            _ => {
                let (index, is_number) =
                    self.arithmetic(operator, &views, bits, fixed, &mut owed)?;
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
        Some((view, owed))
    }

    /// The polynomial of an integer operation, and whether it is sure to be the signed result.
    fn arithmetic(
        &mut self,
        operator: &Operator,
        args: &[&View],
        bits: u32,
        fixed: bool,
        owed: &mut Cond,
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
                return Some((a + 1 - a.rem_floor(2) * 2, false));
            }
            Operator::SExt => signed(args[0], bits, owed)?,
            // A counter that starts at `-radius` is widened like this if only its low half is used.
            Operator::ZExt
                if fixed
                    && bits == 32
                    && a.constant() <= 0
                    && !a.terms().is_empty()
                    && a.terms().iter().all(|term| term.1 < 0) =>
            {
                let value = signed(args[0], bits, owed)?;
                *owed = owed.and(Cond::lt(&value, 0));
                value + (1 << 32)
            }
            Operator::ZExt => unsigned(args[0], bits, owed)?,
            Operator::AShr => self.quotient(&signed(args[0], bits, owed)?, power?, fixed)?,
            Operator::LShr => self.quotient(&unsigned(args[0], bits, owed)?, power?, fixed)?,
            // C's division truncates, which is rounding down only for what is not negative.
            Operator::UDiv | Operator::SDiv => {
                self.quotient(&unsigned(args[0], bits, owed)?, divisor?, fixed)?
            }
            // A neighbour on a ring, as in `(i + n - 1) % n`.
            Operator::URem | Operator::SRem if constant.is_none() && self.goes_round(a, b?) => {
                let (a, n) = (unsigned(args[0], bits, owed)?, unsigned(args[1], bits, owed)?);
                *owed = owed.and(Cond::lt(&a, &n * 3));
                let laps = Index::select(Cond::lt(&a, &n * 2), n.clone(), &n * 2);
                &a - Index::select(Cond::lt(&a, n), 0.into(), laps)
            }
            Operator::URem | Operator::SRem => {
                let a = unsigned(args[0], bits, owed)?;
                &a - self.quotient(&a, divisor?, fixed)? * divisor?
            }
            Operator::And => return self.mask(a, constant?, bits, fixed, owed),
            Operator::Intrinsic(name) => {
                let read = if name.starts_with('u') { unsigned } else { signed };
                let a = read(args[0], bits, owed)?;
                let b = if name == "abs" { -&a } else { read(args.get(1)?, bits, owed)? };
                let (a, b) = if name == "usub.sat" { (a - b, 0.into()) } else { (a, b) };
                match &name[..] {
                    // A size clamped from below, as LLVM writes trip counts and Fortran extents.
                    "smax" | "umax" if fixed && matches!(b.as_constant(), Some(0..=2)) => {
                        *owed = owed.and(Cond::le(b, &a));
                        a
                    }
                    _ if fixed => return None,
                    // The length of a chunk, which is short only if the last one is.
                    "umin"
                        if is_rest(&a) && b.is_invariant() || is_rest(&b) && a.is_invariant() =>
                    {
                        let (size, rest) = if a.is_invariant() { (a, b) } else { (b, a) };
                        *owed = owed.and(Cond::le(&size, rest));
                        size
                    }
                    "smin" | "umin" => a.least(&b),
                    "smax" | "umax" | "abs" | "usub.sat" => a.greatest(&b),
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
        let is_bound =
            |operand: Value<'m>| match self.symbols.get(&operand).map(|symbol| &symbol.view) {
                Some(Some(View::Int { index, .. })) => (index - length).as_constant().is_some(),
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
        owed: &mut Cond,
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
                (unsigned(&View::Int { index, exact: false }, width + 1, owed)?, true)
            }
            width @ ..=16 if !fixed && a.is_affine() => (a.rem_floor(1 << width), true),
            _ => return None,
        };
        Some((self.quotient(&value, 1 << low, fixed)? * (1 << low), is_number))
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
                    self.facts.multiple.entry(expr).or_insert(divisor);
                }
            }
        }
        (!fixed && divisor <= MAX_COEFFICIENT).then_some(quotient)
    }

    /// The expression that [`Self::invariant`] sees for a parameter.
    pub(super) fn param_expr(&mut self, param: usize) -> ExprId {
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
        owed: &mut Cond,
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
            // The second value of `1..=n`, which is special for `n == 1`.
            (View::Int { index: a, .. }, View::Int { index: b, .. })
                if fixed
                    && matches!(condition, Cond::Zero(_))
                    && (a.as_constant(), b.as_constant()) == (Some(1), Some(2)) =>
            {
                *owed = owed.and(condition.negated());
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

/// Whether a length shrinks by a size in each iteration.
fn is_rest(length: &Index) -> bool {
    let varying = length.part(Var::is_iter);
    !varying.is_affine() && varying.terms().iter().all(|term| term.1 < 0)
}
