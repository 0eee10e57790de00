//! The range of a function over a set, and conditions that hold all over a set.

use crate::Solver;
use polynest_model::{Atom, Cond, Index, Var};

/// Stands for the value being bounded. No plan has this many loops.
const VALUE: Var = Var::Loop(usize::MAX);

impl Solver {
    /// Bounds on affine functions, each over its own set, in the variables that `keep` accepts.
    ///
    /// `None` if one is unbounded or all sets are empty. For values of the kept variables at
    /// which a set is empty, that set may still widen the result.
    pub fn range(
        &self,
        functions: &[(&Index, &Cond)],
        context: &Cond,
        keep: &dyn Fn(Var) -> bool,
    ) -> Option<(Index, Index)> {
        let (mut lowers, mut uppers) = (Vec::new(), Vec::new());
        for &(function, set) in functions {
            self.status().ok()?;
            let graph = set.and(Cond::equal(VALUE, function));
            for piece in self.pieces(&graph) {
                if self.all_empty(&[&piece, context]) {
                    continue;
                }
                let shadow = self.project(&piece, &|var| var == VALUE || keep(var));
                let known = context.and(shadow.filter(|member| !member.uses(VALUE)));
                let (mut lower, mut upper) = (Vec::new(), Vec::new());
                for row in shadow.inequalities() {
                    let factor = row.coefficient(VALUE);
                    let rest = row - Index::from(VALUE) * factor;
                    match factor {
                        _ if factor == 0 || rest.uses(VALUE) => {}
                        1.. => lower.push((-rest + (factor - 1)).div_floor(factor)),
                        _ => upper.push(rest.div_floor(-factor)),
                    }
                }
                lowers.push(self.extreme(lower, &known, false)?);
                uppers.push(self.extreme(upper, &known, true)?);
            }
        }
        Some((self.extreme(lowers, context, true)?, self.extreme(uppers, context, false)?))
    }

    /// The least or greatest of some values, leaving out those that never win within `context`.
    pub fn extreme(&self, mut values: Vec<Index>, context: &Cond, least: bool) -> Option<Index> {
        values.sort();
        values.dedup();
        for n in (0..values.len()).rev() {
            if self.status().is_err() {
                break;
            }
            let value = values.remove(n);
            let beats = |other: &Index| {
                let (small, large) = if least { (other, &value) } else { (&value, other) };
                self.implies(context, &Cond::le(small, large))
            };
            if !values.iter().any(beats) {
                values.insert(n, value);
            }
        }
        values.into_iter().reduce(|a, b| if least { a.least(&b) } else { a.greatest(&b) })
    }

    /// Bounds, in parameters, on a polynomial whose iterators are multiplied by parameters only.
    pub fn polynomial_range(
        &self,
        value: &Index,
        set: &Cond,
        context: &Cond,
    ) -> Option<(Index, Index)> {
        let varying = value.part(|var| !var.is_param());
        let (mut lower, mut upper) = (value - &varying, value - &varying);
        for (stride, subscript) in by_stride(&varying)? {
            let (first, last) = self.range(&[(&subscript, set)], context, &Var::is_param)?;
            let (first, last) = (first * &stride, last * &stride);
            let positive = stride
                .atoms()
                .all(|atom| self.implies(context, &Cond::non_negative(atom.clone().into())))
                && stride.constant() >= 0
                && stride.terms().iter().all(|term| term.1 > 0);
            lower = lower + if positive { first.clone() } else { first.least(&last) };
            upper = upper + if positive { last } else { first.greatest(&last) };
        }
        Some((lower, upper))
    }

    /// A condition on parameters under which `claim` holds at every point of `set`.
    pub fn everywhere(&self, claim: &Cond, set: &Cond, context: &Cond) -> Cond {
        if claim.is_invariant() {
            return claim.clone();
        }
        if !self.afford_visits(claim.size() + set.size()) {
            return Cond::FALSE;
        }
        if claim.is_affine() {
            let failures = self.project(&set.and(claim.negated()), &Var::is_param);
            return self.simplify(&failures, context).negated();
        }
        let everywhere = |claim: &Cond, set: &Cond| self.everywhere(claim, set, context);
        match self.without_cases(claim) {
            Cond::All(members) => Cond::all(members.iter().map(|member| everywhere(member, set))),
            Cond::Any(members) => {
                let (affine, rest): (Vec<_>, Vec<_>) =
                    members.into_iter().partition(Cond::is_affine);
                let affine = Cond::any(affine);
                let remaining = set.and(affine.negated());
                if rest.is_empty() || self.all_empty(&[&remaining, context]) {
                    return everywhere(&affine, set);
                }
                Cond::any(rest.iter().map(|member| everywhere(member, &remaining)))
            }
            Cond::Zero(index) => everywhere(&Cond::within(&index, 0, 0), set),
            Cond::NonNegative(index) => match self.polynomial_range(&index, set, context) {
                Some((lower, _)) => Cond::non_negative(lower),
                None => self.all_empty(&[set, context]).into(),
            },
        }
    }
}

/// Writes a polynomial as a sum of `stride * subscript`, with strides in parameters, subscripts
/// affine, and one subscript for all iterators whose strides are multiples of each other.
fn by_stride(value: &Index) -> Option<Vec<(Index, Index)>> {
    let mut groups: Vec<(Index, Index)> = Vec::new();
    for (atom, factor) in slopes(value)? {
        let sign = factor.terms().first().map_or(factor.constant(), |term| term.1).signum();
        let scale = polynest_model::gcd(factor.content(), factor.constant()) * sign;
        let (stride, subscript) = (factor.div_exact(scale)?, Index::from(atom.clone()) * scale);
        if !subscript.is_affine() {
            return None;
        }
        match groups.iter_mut().find(|group| group.0 == stride) {
            Some(group) => group.1 = &group.1 + subscript,
            None => groups.push((stride, subscript)),
        }
    }
    Some(groups)
}

/// The factor, in parameters, of each varying atom in a polynomial without fixed terms.
pub fn slopes(value: &Index) -> Option<Vec<(&Atom, Index)>> {
    let mut factors: Vec<(&Atom, Index)> = Vec::new();
    for (monomial, coefficient) in value.terms() {
        let (varying, fixed): (Vec<_>, Vec<_>) =
            monomial.iter().partition(|atom| atom.mentions(&|var| !var.is_param()));
        let [atom] = varying[..] else { return None };
        let factor = fixed.into_iter().fold(Index::from(*coefficient), |f, a| f * a.clone());
        match factors.iter_mut().find(|entry| entry.0 == atom) {
            Some(entry) => entry.1 = &entry.1 + factor,
            None => factors.push((atom, factor)),
        }
    }
    Some(factors)
}
