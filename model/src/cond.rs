//! Conditions over integer polynomials: domains, masks and guards.

use crate::{Atom, Index, Var};
use rustc_hash::FxHashSet;
use serde::{Deserialize, Serialize};

/// Rewriting a node takes as long as visiting this many.
const REWRITE_COST: usize = 16;

/// A formula without negations. The constructors fold constants and flatten.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub enum Cond {
    /// `index >= 0`
    NonNegative(Index),
    /// `index == 0`
    Zero(Index),
    All(Vec<Cond>),
    Any(Vec<Cond>),
}

impl Cond {
    pub const TRUE: Cond = Cond::All(Vec::new());
    pub const FALSE: Cond = Cond::Any(Vec::new());

    pub fn non_negative(index: Index) -> Cond {
        match index.content() {
            0 => (index.constant() >= 0).into(),
            1 => Cond::NonNegative(index),
            content => Cond::NonNegative(index.div_floor(content)),
        }
    }

    pub fn zero(index: Index) -> Cond {
        let Some(first) = index.terms().first() else { return index.is_zero().into() };
        index.div_exact(index.content() * first.1.signum()).map_or(Cond::FALSE, Cond::Zero)
    }

    pub fn le(a: impl Into<Index>, b: impl Into<Index>) -> Cond {
        Cond::non_negative(b.into() - a)
    }

    pub fn lt(a: impl Into<Index>, b: impl Into<Index>) -> Cond {
        Cond::non_negative(b.into() - a - 1)
    }

    pub fn equal(a: impl Into<Index>, b: impl Into<Index>) -> Cond {
        Cond::zero(b.into() - a)
    }

    /// `first <= value <= last`
    pub fn within(value: &Index, first: impl Into<Index>, last: impl Into<Index>) -> Cond {
        Cond::le(first, value).and(Cond::le(value, last))
    }

    /// Lexicographic `a < b`, on as many positions as both have.
    pub fn precedes(a: &[Index], b: &[Index]) -> Cond {
        a.iter()
            .zip(b)
            .rev()
            .fold(Cond::FALSE, |later, (a, b)| Cond::lt(a, b).or(Cond::equal(a, b).and(later)))
    }

    pub fn all(conditions: impl IntoIterator<Item = Cond>) -> Cond {
        Cond::join(conditions, true)
    }

    pub fn any(conditions: impl IntoIterator<Item = Cond>) -> Cond {
        Cond::join(conditions, false)
    }

    fn join(conditions: impl IntoIterator<Item = Cond>, all: bool) -> Cond {
        let mut members: Vec<Cond> = Vec::new();
        for condition in conditions {
            match (condition, all) {
                (Cond::All(inner), true) | (Cond::Any(inner), false) if members.is_empty() => {
                    members = inner;
                }
                (Cond::All(inner), true) | (Cond::Any(inner), false) => {
                    inner.into_iter().for_each(|member| add_member(&mut members, member, all));
                }
                (Cond::All(inner) | Cond::Any(inner), _) if inner.is_empty() => {
                    return (!all).into();
                }
                (member, _) => add_member(&mut members, member, all),
            }
        }
        match (members.len(), all) {
            (1, _) => members.remove(0),
            (_, true) => Cond::All(members),
            (_, false) => Cond::Any(members),
        }
    }

    pub fn and(&self, other: impl Into<Cond>) -> Cond {
        Cond::all([self.clone(), other.into()])
    }

    pub fn or(&self, other: impl Into<Cond>) -> Cond {
        Cond::any([self.clone(), other.into()])
    }

    pub fn negated(&self) -> Cond {
        match self {
            Cond::NonNegative(index) => Cond::lt(index, 0),
            Cond::Zero(index) => Cond::lt(index, 0).or(Cond::lt(0, index)),
            Cond::All(members) => Cond::any(members.iter().map(Cond::negated)),
            Cond::Any(members) => Cond::all(members.iter().map(Cond::negated)),
        }
    }

    pub fn is_true(&self) -> bool {
        matches!(self, Cond::All(members) if members.is_empty())
    }

    pub fn is_false(&self) -> bool {
        matches!(self, Cond::Any(members) if members.is_empty())
    }

    pub fn conjuncts(&self) -> &[Cond] {
        match self {
            Cond::All(members) => members,
            _ => std::slice::from_ref(self),
        }
    }

    /// The conjunction of the conjuncts that `keep` accepts.
    pub fn filter(&self, keep: impl Fn(&Cond) -> bool) -> Cond {
        Cond::all(self.conjuncts().iter().filter(|member| keep(member)).cloned())
    }

    /// The polynomial of a single comparison.
    pub fn index(&self) -> Option<&Index> {
        match self {
            Cond::NonNegative(index) | Cond::Zero(index) => Some(index),
            _ => None,
        }
    }

    /// The conjuncts that are comparisons, each as `index >= 0`.
    pub fn inequalities(&self) -> Vec<Index> {
        let sides = self.conjuncts().iter().flat_map(|member| match member {
            Cond::NonNegative(index) => vec![index.clone()],
            Cond::Zero(index) => vec![index.clone(), -index],
            _ => Vec::new(),
        });
        sides.collect()
    }

    /// Whether some comparison within has a polynomial that passes `test`.
    pub fn has(&self, test: &dyn Fn(&Index) -> bool) -> bool {
        match self {
            Cond::NonNegative(index) | Cond::Zero(index) => test(index),
            Cond::All(members) | Cond::Any(members) => members.iter().any(|m| m.has(test)),
        }
    }

    pub fn mentions(&self, kind: &dyn Fn(Var) -> bool) -> bool {
        self.has(&|index| index.mentions(kind))
    }

    pub fn uses(&self, var: Var) -> bool {
        self.mentions(&|v| v == var)
    }

    pub fn is_invariant(&self) -> bool {
        !self.mentions(&|v| !v.is_param())
    }

    pub fn is_affine(&self) -> bool {
        !self.has(&|index| !index.is_affine())
    }

    /// The number of nodes in its tree. See [`Index::size`].
    pub fn size(&self) -> usize {
        match self {
            Cond::NonNegative(index) | Cond::Zero(index) => index.size(),
            Cond::All(members) | Cond::Any(members) => {
                1 + members.iter().map(Cond::size).sum::<usize>()
            }
        }
    }

    /// How many different minima, maxima and selections occur in it, at any depth.
    pub fn cases(&self) -> usize {
        let mut found = FxHashSet::default();
        self.collect_cases(&mut found);
        found.len()
    }

    pub(crate) fn collect_cases<'a>(&'a self, found: &mut FxHashSet<&'a Atom>) {
        match self {
            Cond::NonNegative(index) | Cond::Zero(index) => index.collect_cases(found),
            Cond::All(members) | Cond::Any(members) => {
                members.iter().for_each(|member| member.collect_cases(found));
            }
        }
    }

    pub fn map(&self, f: &dyn Fn(&Index) -> Index) -> Cond {
        match self {
            Cond::NonNegative(index) => Cond::non_negative(f(index)),
            Cond::Zero(index) => Cond::zero(f(index)),
            Cond::All(members) => Cond::all(members.iter().map(|member| member.map(f))),
            Cond::Any(members) => Cond::any(members.iter().map(|member| member.map(f))),
        }
    }

    pub fn substitute(&self, value: &dyn Fn(Var) -> Option<Index>) -> Cond {
        self.map(&|index| index.substitute(value))
    }

    pub fn at(&self, iterators: &[Index]) -> Cond {
        self.map(&|index| index.at(iterators))
    }

    pub fn replace(&self, var: Var, value: &Index) -> Cond {
        self.map(&|index| index.replace(var, value))
    }

    pub fn evaluate(&self, value: &dyn Fn(Var) -> i64) -> bool {
        match self {
            Cond::NonNegative(index) => index.evaluate(value) >= 0,
            Cond::Zero(index) => index.evaluate(value) == 0,
            Cond::All(members) => members.iter().all(|member| member.evaluate(value)),
            Cond::Any(members) => members.iter().any(|member| member.evaluate(value)),
        }
    }

    /// The same condition with no minimum, maximum or selection left in it. Each of those may double
    /// its size, so `afford` is asked before each step, with the number of nodes that it visits.
    pub fn without_cases(&self, afford: &dyn Fn(usize) -> bool) -> Option<Cond> {
        let join = |members: Vec<Cond>, all: bool| {
            afford(join_cost(&members)).then(|| Cond::join(members, all))
        };
        let index = match self {
            Cond::All(members) | Cond::Any(members) => {
                let plain = members.iter().map(|member| member.without_cases(afford));
                return join(plain.collect::<Option<_>>()?, matches!(self, Cond::All(_)));
            }
            Cond::NonNegative(index) | Cond::Zero(index) => index,
        };
        let Some(atom) = index.piecewise_atom() else { return Some(self.clone()) };
        let (condition, then, otherwise) = atom.cases().expect("the atom is piecewise");
        let with = |value: &Index| {
            let rule = |other: &Atom| (other == atom).then(|| value.clone());
            afford(REWRITE_COST * index.size())
                .then(|| self.map(&|index| index.rewrite(&rule)))?
                .without_cases(afford)
        };
        let (then, otherwise) = (with(then)?, with(otherwise)?);
        // A bound on a minimum or maximum needs no case split, which keeps domains convex.
        // That takes a polynomial in which it appears only as a term of its own.
        let sign = index.terms().iter().find(|t| t.0[..] == *std::slice::from_ref(atom));
        let once = |sign: i64| {
            let rest = index - Index::from(atom.clone()) * sign;
            rest.rewrite(&|a| (a == atom).then(Index::default)) == rest
        };
        match (self, atom, sign) {
            (Cond::NonNegative(_), Atom::Min(_) | Atom::Max(_), Some((_, sign))) if once(*sign) => {
                let both = matches!(atom, Atom::Min(_)) == (*sign > 0);
                join(vec![then, otherwise], both)
            }
            _ => {
                let condition = condition.without_cases(afford)?;
                let otherwise = join(vec![condition.negated(), otherwise], true)?;
                join(vec![join(vec![condition, then], true)?, otherwise], false)
            }
        }
    }
}

/// Joining compares each member with those before it, mostly by a first node only.
fn join_cost(conditions: &[Cond]) -> usize {
    let members = conditions.iter().map(|condition| match condition {
        Cond::All(members) | Cond::Any(members) => members.len(),
        _ => 1,
    });
    2 * members.sum::<usize>().pow(2) + conditions.iter().map(Cond::size).sum::<usize>()
}

/// Of two bounds on the same polynomial, a conjunction needs the tighter, a disjunction the looser.
fn add_member(members: &mut Vec<Cond>, new: Cond, all: bool) {
    for member in members.iter_mut() {
        if let (Cond::NonNegative(old), Cond::NonNegative(bound)) = (&*member, &new)
            && old.terms() == bound.terms()
        {
            if (bound.constant() < old.constant()) == all {
                *member = new;
            }
            return;
        }
        if *member == new {
            return;
        }
    }
    members.push(new);
}

impl From<bool> for Cond {
    fn from(value: bool) -> Cond {
        if value { Cond::TRUE } else { Cond::FALSE }
    }
}

impl From<&Cond> for Cond {
    fn from(condition: &Cond) -> Cond {
        condition.clone()
    }
}
