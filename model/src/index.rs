//! Integer polynomials: subscripts, strides, bounds and guards are all of this one type.

use crate::Cond;
use rustc_hash::FxHashSet;
use serde::{Deserialize, Serialize};
use smallvec::{SmallVec, smallvec};
use std::ops::{Add, Mul, Neg, Sub};
use std::rc::Rc;

/// A polynomial over [`Atom`]s in a normal form, so that `==` compares values.
///
/// Coefficients wrap at 64 bits, like the address arithmetic that they describe.
#[derive(Clone, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Index {
    terms: Vec<(Monomial, i64)>,
    constant: i64,
}

/// A sorted, non-empty product.
pub type Monomial = SmallVec<[Atom; 1]>;

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Hash, Debug, Serialize, Deserialize)]
pub enum Atom {
    Var(Var),
    /// The quotient by a positive constant, rounded down.
    Div(Rc<(Index, i64)>),
    Min(Rc<(Index, Index)>),
    Max(Rc<(Index, Index)>),
    Select(Rc<(Cond, Index, Index)>),
}

/// Ordered from the slowest to the fastest changing.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Debug, Serialize, Deserialize)]
pub enum Var {
    /// A value that is fixed while the nest runs.
    Param(usize),
    /// The counter of a planned loop.
    Loop(usize),
    /// The source loop at this depth around a statement.
    Iter(usize),
    /// The same for the second statement of a pair.
    Other(usize),
    /// The jammed row within a register tile.
    Row,
    /// The column within a register tile.
    Lane,
}

impl Var {
    pub fn is_param(self) -> bool {
        matches!(self, Var::Param(_))
    }

    pub fn is_iter(self) -> bool {
        matches!(self, Var::Iter(_))
    }

    pub fn is_lane(self) -> bool {
        matches!(self, Var::Row | Var::Lane)
    }

    /// The substitution that makes a statement the second of a pair.
    pub fn to_other(self) -> Option<Index> {
        match self {
            Var::Iter(depth) => Some(Var::Other(depth).into()),
            _ => None,
        }
    }

    /// The substitution that gives each iterator its value in `iterators`.
    pub fn at(self, iterators: &[Index]) -> Option<Index> {
        match self {
            Var::Iter(depth) => iterators.get(depth).cloned(),
            _ => None,
        }
    }
}

impl Index {
    pub fn iter(depth: usize) -> Index {
        Var::Iter(depth).into()
    }

    pub fn from_terms(terms: impl IntoIterator<Item = (Monomial, i64)>, constant: i64) -> Index {
        let mut terms: Vec<_> = terms.into_iter().collect();
        terms.sort_by(|a, b| a.0.cmp(&b.0));
        terms.dedup_by(|next, kept| {
            let same = next.0 == kept.0;
            if same {
                kept.1 = kept.1.wrapping_add(next.1);
            }
            same
        });
        terms.retain(|term| term.1 != 0);
        Index { terms, constant }
    }

    pub fn terms(&self) -> &[(Monomial, i64)] {
        &self.terms
    }

    pub fn constant(&self) -> i64 {
        self.constant
    }

    pub fn as_constant(&self) -> Option<i64> {
        self.terms.is_empty().then_some(self.constant)
    }

    pub fn is_zero(&self) -> bool {
        self.as_constant() == Some(0)
    }

    /// The greatest common divisor of the coefficients, the constant aside.
    pub fn content(&self) -> i64 {
        self.terms.iter().fold(0, |g, term| gcd(g, term.1))
    }

    /// The largest coefficient or constant, in magnitude.
    pub fn magnitude(&self) -> u64 {
        self.terms.iter().fold(self.constant.unsigned_abs(), |m, t| m.max(t.1.unsigned_abs()))
    }

    pub fn degree(&self) -> usize {
        self.terms.iter().map(|term| term.0.len()).max().unwrap_or(0)
    }

    /// The number of nodes in its tree, with shared atoms counted wherever they occur. Comparing,
    /// hashing or rewriting it takes time in proportion, and so does this.
    pub fn size(&self) -> usize {
        1 + self.atoms().map(Atom::size).sum::<usize>()
    }

    /// How many different minima, maxima and selections occur in it, at any depth.
    pub fn cases(&self) -> usize {
        let mut found = FxHashSet::default();
        self.collect_cases(&mut found);
        found.len()
    }

    pub(crate) fn collect_cases<'a>(&'a self, found: &mut FxHashSet<&'a Atom>) {
        for atom in self.atoms() {
            match atom {
                Atom::Var(_) => {}
                Atom::Div(div) => div.0.collect_cases(found),
                _ if !found.insert(atom) => {}
                Atom::Min(pair) | Atom::Max(pair) => {
                    pair.0.collect_cases(found);
                    pair.1.collect_cases(found);
                }
                Atom::Select(s) => {
                    s.0.collect_cases(found);
                    s.1.collect_cases(found);
                    s.2.collect_cases(found);
                }
            }
        }
    }

    pub fn map_coefficients(&self, f: impl Fn(i64) -> i64) -> Index {
        Index::from_terms(self.terms.iter().map(|(m, c)| (m.clone(), f(*c))), f(self.constant))
    }

    /// The quotient, if `divisor` divides every coefficient.
    pub fn div_exact(&self, divisor: i64) -> Option<Index> {
        (gcd(self.content(), self.constant).checked_rem(divisor)? == 0)
            .then(|| self.map_coefficients(|c| c.wrapping_div(divisor)))
    }

    /// The quotient by a positive constant, rounded down.
    pub fn div_floor(&self, divisor: i64) -> Index {
        let (whole, rest): (Vec<_>, Vec<_>) =
            self.terms.iter().cloned().partition(|term| term.1 % divisor == 0);
        let whole = whole.into_iter().map(|(m, c)| (m, c / divisor));
        let whole = Index::from_terms(whole, self.constant.div_euclid(divisor));
        if rest.is_empty() {
            return whole;
        }
        let rest = Index { terms: rest, constant: self.constant.rem_euclid(divisor) };
        let common = gcd(rest.content(), divisor);
        whole + Atom::Div(Rc::new((rest.map_coefficients(|c| c / common), divisor / common)))
    }

    pub fn rem_floor(&self, divisor: i64) -> Index {
        self - self.div_floor(divisor) * divisor
    }

    pub fn least(&self, other: &Index) -> Index {
        self.extreme(other, true)
    }

    pub fn greatest(&self, other: &Index) -> Index {
        self.extreme(other, false)
    }

    fn extreme(&self, other: &Index, least: bool) -> Index {
        if let Some(difference) = (self - other).as_constant() {
            return if (difference <= 0) == least { self } else { other }.clone();
        }
        let pair = Rc::new((self.min(other).clone(), self.max(other).clone()));
        if least { Atom::Min(pair) } else { Atom::Max(pair) }.into()
    }

    pub fn select(condition: Cond, then: Index, otherwise: Index) -> Index {
        if condition.is_true() || then == otherwise {
            then
        } else if condition.is_false() {
            otherwise
        } else {
            Atom::Select(Rc::new((condition, then, otherwise))).into()
        }
    }

    /// The constant factor of the term that is `var` alone.
    pub fn coefficient(&self, var: Var) -> i64 {
        self.terms.iter().find(|term| term.0[..] == [Atom::Var(var)]).map_or(0, |term| term.1)
    }

    /// How much the value grows with each step of `var`, if that is the same at every step.
    pub fn slope(&self, var: Var) -> Option<Index> {
        let slope = self.replace(var, &(Index::from(var) + 1)) - self;
        (!slope.uses(var)).then_some(slope)
    }

    /// The terms that mention a variable of the given kind.
    pub fn part(&self, kind: impl Fn(Var) -> bool) -> Index {
        let terms = self.terms.iter().filter(|term| term.0.iter().any(|a| a.mentions(&kind)));
        Index { terms: terms.cloned().collect(), constant: 0 }
    }

    pub fn atoms(&self) -> impl Iterator<Item = &Atom> {
        self.terms.iter().flat_map(|term| &term.0)
    }

    pub fn mentions(&self, kind: &dyn Fn(Var) -> bool) -> bool {
        self.atoms().any(|atom| atom.mentions(kind))
    }

    pub fn uses(&self, var: Var) -> bool {
        self.mentions(&|v| v == var)
    }

    pub fn is_invariant(&self) -> bool {
        !self.mentions(&|v| !v.is_param())
    }

    /// Whether isl can describe it: no products, though quotients and cases are allowed.
    pub fn is_affine(&self) -> bool {
        self.terms.iter().all(|(monomial, _)| match &monomial[..] {
            [Atom::Var(_)] => true,
            [Atom::Div(div)] => div.0.is_affine(),
            [Atom::Min(pair) | Atom::Max(pair)] => pair.0.is_affine() && pair.1.is_affine(),
            [Atom::Select(s)] => s.0.is_affine() && s.1.is_affine() && s.2.is_affine(),
            _ => false,
        })
    }

    /// Some minimum, maximum or selection within, at any depth of quotients.
    pub fn piecewise_atom(&self) -> Option<&Atom> {
        self.atoms().find_map(|atom| match atom {
            Atom::Var(_) => None,
            Atom::Div(div) => div.0.piecewise_atom(),
            _ => Some(atom),
        })
    }

    pub fn substitute(&self, value: &dyn Fn(Var) -> Option<Index>) -> Index {
        self.rewrite(&|atom| match atom {
            Atom::Var(var) => value(*var),
            _ => None,
        })
    }

    /// With each iterator replaced by its value in `iterators`.
    pub fn at(&self, iterators: &[Index]) -> Index {
        self.substitute(&|var| var.at(iterators))
    }

    pub fn replace(&self, var: Var, value: &Index) -> Index {
        self.substitute(&|v| (v == var).then(|| value.clone()))
    }

    /// Replaces each atom for which `rule` has a value, and looks inside the others.
    pub fn rewrite(&self, rule: &dyn Fn(&Atom) -> Option<Index>) -> Index {
        let mut terms = Vec::with_capacity(self.terms.len());
        let mut constant = self.constant;
        for (monomial, coefficient) in &self.terms {
            let value = match &monomial[..] {
                [atom @ Atom::Var(_)] => rule(atom),
                atoms => atoms.iter().map(|atom| atom.rewrite(rule)).reduce(|a, b| a * b),
            };
            let Some(value) = value else {
                terms.push((monomial.clone(), *coefficient));
                continue;
            };
            constant = constant.wrapping_add(value.constant.wrapping_mul(*coefficient));
            terms.extend(value.terms.into_iter().map(|(m, c)| (m, c.wrapping_mul(*coefficient))));
        }
        Index::from_terms(terms, constant)
    }

    /// The value at a point, saturating on overflow.
    pub fn evaluate(&self, value: &dyn Fn(Var) -> i64) -> i64 {
        self.terms.iter().fold(self.constant, |sum, (monomial, coefficient)| {
            let factors = monomial.iter().map(|atom| atom.evaluate(value));
            sum.saturating_add(factors.fold(*coefficient, i64::saturating_mul))
        })
    }
}

impl Atom {
    pub fn mentions(&self, kind: &dyn Fn(Var) -> bool) -> bool {
        match self {
            Atom::Var(var) => kind(*var),
            Atom::Div(div) => div.0.mentions(kind),
            Atom::Min(pair) | Atom::Max(pair) => pair.0.mentions(kind) || pair.1.mentions(kind),
            Atom::Select(s) => s.0.mentions(kind) || s.1.mentions(kind) || s.2.mentions(kind),
        }
    }

    fn size(&self) -> usize {
        1 + match self {
            Atom::Var(_) => 0,
            Atom::Div(div) => div.0.size(),
            Atom::Min(pair) | Atom::Max(pair) => pair.0.size() + pair.1.size(),
            Atom::Select(s) => s.0.size() + s.1.size() + s.2.size(),
        }
    }

    /// A piecewise atom as `if condition { then } else { otherwise }`.
    pub fn cases(&self) -> Option<(Cond, &Index, &Index)> {
        match self {
            Atom::Var(_) | Atom::Div(_) => None,
            Atom::Min(pair) => Some((Cond::le(&pair.0, &pair.1), &pair.0, &pair.1)),
            Atom::Max(pair) => Some((Cond::le(&pair.1, &pair.0), &pair.0, &pair.1)),
            Atom::Select(s) => Some((s.0.clone(), &s.1, &s.2)),
        }
    }

    fn rewrite(&self, rule: &dyn Fn(&Atom) -> Option<Index>) -> Index {
        rule(self).unwrap_or_else(|| match self {
            Atom::Var(_) => self.clone().into(),
            Atom::Div(div) => div.0.rewrite(rule).div_floor(div.1),
            Atom::Min(pair) => pair.0.rewrite(rule).least(&pair.1.rewrite(rule)),
            Atom::Max(pair) => pair.0.rewrite(rule).greatest(&pair.1.rewrite(rule)),
            Atom::Select(s) => {
                Index::select(s.0.map(&|e| e.rewrite(rule)), s.1.rewrite(rule), s.2.rewrite(rule))
            }
        })
    }

    fn evaluate(&self, value: &dyn Fn(Var) -> i64) -> i64 {
        match self {
            Atom::Var(var) => value(*var),
            Atom::Div(div) => div.0.evaluate(value).div_euclid(div.1),
            Atom::Min(pair) => pair.0.evaluate(value).min(pair.1.evaluate(value)),
            Atom::Max(pair) => pair.0.evaluate(value).max(pair.1.evaluate(value)),
            Atom::Select(s) => if s.0.evaluate(value) { &s.1 } else { &s.2 }.evaluate(value),
        }
    }
}

pub fn gcd(a: i64, b: i64) -> i64 {
    let (mut a, mut b) = (a.unsigned_abs(), b.unsigned_abs());
    while b != 0 {
        (a, b) = (b, a % b);
    }
    i64::try_from(a).unwrap_or(1 << 62)
}

impl From<i64> for Index {
    fn from(constant: i64) -> Index {
        Index { terms: Vec::new(), constant }
    }
}

impl From<Atom> for Index {
    fn from(atom: Atom) -> Index {
        Index { terms: vec![(smallvec![atom], 1)], constant: 0 }
    }
}

impl From<Var> for Index {
    fn from(var: Var) -> Index {
        Atom::Var(var).into()
    }
}

impl From<&Index> for Index {
    fn from(index: &Index) -> Index {
        index.clone()
    }
}

fn sum(mut a: Index, b: Index) -> Index {
    a.constant = a.constant.wrapping_add(b.constant);
    if b.terms.is_empty() {
        return a;
    }
    a.terms.extend(b.terms);
    Index::from_terms(a.terms, a.constant)
}

fn difference(a: Index, b: Index) -> Index {
    sum(a, -b)
}

fn product(mut a: Index, b: Index) -> Index {
    if let Some(factor) = b.as_constant() {
        a.terms.iter_mut().for_each(|term| term.1 = term.1.wrapping_mul(factor));
        a.terms.retain(|term| term.1 != 0);
        a.constant = a.constant.wrapping_mul(factor);
        return a;
    }
    let mut terms = Vec::new();
    for (right, factor) in &b.terms {
        terms.push((right.clone(), factor.wrapping_mul(a.constant)));
        for (left, coefficient) in &a.terms {
            let mut monomial: Monomial = left.iter().chain(right).cloned().collect();
            monomial.sort();
            terms.push((monomial, coefficient.wrapping_mul(*factor)));
        }
    }
    sum(Index::from_terms(terms, 0), product(a, b.constant.into()))
}

macro_rules! operator {
    ($trait:ident, $method:ident, $function:ident) => {
        impl<T: Into<Index>> $trait<T> for Index {
            type Output = Index;
            fn $method(self, other: T) -> Index {
                $function(self, other.into())
            }
        }

        impl<T: Into<Index>> $trait<T> for &Index {
            type Output = Index;
            fn $method(self, other: T) -> Index {
                $function(self.clone(), other.into())
            }
        }
    };
}

operator!(Add, add, sum);
operator!(Sub, sub, difference);
operator!(Mul, mul, product);

impl Neg for Index {
    type Output = Index;
    fn neg(self) -> Index {
        self * -1
    }
}

impl Neg for &Index {
    type Output = Index;
    fn neg(self) -> Index {
        self * -1
    }
}

impl std::iter::Sum for Index {
    fn sum<I: Iterator<Item = Index>>(items: I) -> Index {
        items.fold(Index::default(), sum)
    }
}
