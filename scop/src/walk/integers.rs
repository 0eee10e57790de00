//! Views of integer and pointer arithmetic.
//!
//! Sums and products are right modulo the width whatever happens. Only an operation that reads
//! the bits as a number (extension, comparison, division) needs the value to be in range.

use super::*;
use crate::invariants::sign_extend;
use polynest_model::Predicate as Compare;

/// Parameters stay below 2^40 in size. With these limits, no affine form overflows 64 bits.
const MAX_COEFFICIENT: i64 = 1 << 16;
const MAX_CONSTANT: u64 = 1 << 48;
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
                let is_exact = |view: &&View| matches!(view, View::Int { exact: true, index } if index.magnitude() < 1 << 31);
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
        let is_bound = |operand: Value<'m>| {
            matches!(self.symbols.get(&operand), Some(Symbol { view: Some(View::Int { index, .. }), .. })
                if (index - length).as_constant().is_some())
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

    /// `a - b` for two pointers.
    fn difference(&mut self, a: &View, b: &View, owed: &mut Cond) -> Option<Index> {
        let (View::Pointer(to, a), View::Pointer(from, b)) = (a, b) else { return None };
        let roots = match (to, from) {
            _ if to == from => Index::default(),
            (&Root::Fixed(to), &Root::Fixed(from)) => {
                let distance = self.invariants.distance(from.min(to), from.max(to));
                self.invariants.index(distance) * if from < to { 1 } else { -1 }
            }
            (Root::Row(table, to), Root::Row(other, from)) if table == other => {
                let minus = (from - to).as_constant()?;
                let offset = if minus < 0 { to } else { from }.clone();
                let field =
                    Field { table: *table, offset, ty: Scalar::Pointer, minus: Some(-minus.abs()) };
                self.uniform(field)? * -minus.signum()
            }
            _ => return None,
        };
        signed(&View::Int { index: roots + a - b, exact: false }, 64, owed)
    }

    pub(super) fn offset(
        &mut self,
        base: Value<'m>,
        terms: &[(Value<'m>, i64)],
        constant: i64,
    ) -> Walk<'m, Symbol> {
        let base = self.symbol(base)?;
        let mut bytes = self.constant(constant as u64, Scalar::INDEX);
        let (mut known, mut range) = (Index::from(constant), Some((0i64, 0i64)));
        let mut owed = base.owed.clone();
        let mut indirect = false;
        for &(value, size) in terms {
            let mut index = self.symbol(value)?;
            if self.scalar(value)? != Scalar::INDEX {
                index = self.apply(Operator::SExt, 0, &[index], Scalar::INDEX, false);
            }
            if let Some(View::Int { index: subscript, .. }) = &index.view {
                (known, owed) = (known + subscript * size, owed.and(&index.owed));
            } else {
                indirect = true;
                let values = self.data_range(index.term, 8);
                range = range
                    .zip(values)
                    .map(|((a, b), (low, high))| (a + low * size, b + high * size));
            }
            let size = self.constant(size as u64, Scalar::INDEX);
            let scaled = self.apply(
                Operator::Mul,
                0,
                &[Symbol::plain(index.term), size],
                Scalar::INDEX,
                false,
            );
            bytes = self.apply(Operator::Add, 0, &[bytes, scaled], Scalar::INDEX, false);
        }
        let widen = |(a, b): (&Index, &Index)| {
            range.map(|(low, high)| (a + &known + low, b + &known + high))
        };
        let view = match &base.view {
            Some(View::Pointer(root, offset)) if !indirect => {
                Some(View::Pointer(root.clone(), offset + &known))
            }
            Some(either @ View::Either(..)) if !indirect => Some(either.advanced(&known)),
            Some(View::Pointer(Root::Fixed(root), offset)) => {
                Some(View::Indirect(*root, widen((offset, offset))))
            }
            Some(View::Indirect(root, old)) => {
                Some(View::Indirect(*root, old.as_ref().and_then(|(a, b)| widen((a, b)))))
            }
            _ => None,
        };
        let term = self.apply(Operator::Offset, 0, &[base, bytes], Scalar::Pointer, false).term;
        Ok(Symbol { term, view, owed })
    }

    /// Bounds on data that is small by its type or by masking, as in a look-up table.
    fn data_range(&self, term: TermId, reach: usize) -> Option<(i64, i64)> {
        let Term::Apply(operator, _, args) = &self.trace.terms[term].term else { return None };
        let bits = self.trace.terms[args[0]].ty.bits();
        let constant =
            args.get(1).and_then(|&arg| match self.invariants.scop.exprs[self.fixed(arg)?].op {
                Op::Constant(bits) if bits < 1 << 20 => Some(bits as i64),
                _ => None,
            });
        let inner = || self.data_range(args[0], reach.checked_sub(1)?);
        match operator {
            Operator::ZExt if bits <= 16 => Some((0, (1 << bits) - 1)),
            Operator::SExt if bits <= 16 => Some((-(1 << (bits - 1)), (1 << (bits - 1)) - 1)),
            Operator::ZExt | Operator::SExt => inner().filter(|range| range.0 >= 0),
            Operator::And | Operator::URem => Some((0, constant?)),
            _ => None,
        }
    }
}

/// Whether a length shrinks by a size in each iteration.
fn is_rest(length: &Index) -> bool {
    let varying = length.part(Var::is_iter);
    !varying.is_affine() && varying.terms().iter().all(|term| term.1 < 0)
}

/// The signed value of an integer.
pub(super) fn signed(view: &View, bits: u32, owed: &mut Cond) -> Option<Index> {
    let View::Int { index, exact } = view else { return None };
    // LLVM extends in place by shifting left and then right.
    let zeros = gcd(index.content(), index.constant()).trailing_zeros();
    let shift =
        if !exact && index.content() != 0 && (16..bits).contains(&zeros) { zeros } else { 0 };
    let value = index.map_coefficients(|c| sign_extend(c >> shift, bits - shift));
    if value.constant().unsigned_abs() > MAX_CONSTANT
        || value.terms().iter().any(|t| t.1.unsigned_abs() > MAX_COEFFICIENT as u64)
            && value.magnitude() > 1 << 31
    {
        return None;
    }
    let small =
        value.is_affine() && value.terms().iter().all(|term| term.1.abs() <= MAX_COEFFICIENT);
    if !(*exact || bits - shift == 64 && small) {
        let half = 1i64 << (bits - shift - 1).min(61);
        *owed = owed.and(Cond::within(&value, -half, half - 1));
    }
    Some(value * (1 << shift))
}

/// The value of an integer whose sign bit must be clear.
fn unsigned(view: &View, bits: u32, owed: &mut Cond) -> Option<Index> {
    let value = signed(view, bits, owed)?;
    *owed = owed.and(Cond::non_negative(value.clone()));
    (!owed.is_false()).then_some(value)
}

/// A comparison of two signed values as LLVM's predicate sees their bits.
fn compare(predicate: Compare, a: &Index, b: &Index, owed: &mut Cond) -> Cond {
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
            *owed = owed.and(signs.0).and(signs.1);
            less
        } else if deepest(large) <= deepest(small) {
            *owed = owed.and(signs.1);
            signs.0.and(less)
        } else {
            *owed = owed.and(signs.0);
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
fn ordered(predicate: Compare, a: &Index, b: &Index) -> Cond {
    match predicate {
        Compare::Eq => Cond::equal(a, b),
        Compare::Ne => Cond::equal(a, b).negated(),
        Compare::Slt | Compare::Ult => Cond::lt(a, b),
        Compare::Sle | Compare::Ule => Cond::le(a, b),
        Compare::Sgt | Compare::Ugt => Cond::lt(b, a),
        Compare::Sge | Compare::Uge => Cond::le(b, a),
    }
}
