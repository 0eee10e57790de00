//! Where a statement needs each of its expressions, and which ones raise floating-point exceptions.
//!
//! Lifting turns branches into selections, both sides of which vector code computes. In
//! `b != 0 ? a / b : 0` the quotient is needed only where `b != 0`, and must not trap elsewhere.

use crate::comparison::{EQUAL, ORDERED, UNEQUAL, UNORDERED};
use crate::*;
use rustc_hash::{FxHashMap, FxHashSet};
use std::collections::BTreeSet;

/// More alternatives than this are replaced by what they have in common.
const MAX_ALTERNATIVES: usize = 8;
const MAX_LITERALS: usize = 16;

/// A boolean expression, and the value that it must have.
pub type Literal = (ExprId, bool);

/// Holds where all literals of some alternative do. It may hold in more places than necessary.
#[derive(Clone, Default, PartialEq, Eq, Hash, Debug)]
pub struct Demand(pub BTreeSet<BTreeSet<Literal>>);

/// The operands with which an operation raises no floating-point exception.
#[derive(Clone, Copy, PartialEq, Debug)]
pub enum Harmless {
    /// Any one of them is a quiet NaN. The result is then one too.
    AnyNan,
    AllNans,
    AllZeros,
}

impl Demand {
    fn everywhere() -> Demand {
        Demand([BTreeSet::new()].into())
    }

    pub fn conditions(&self) -> impl Iterator<Item = ExprId> {
        self.0.iter().flatten().map(|literal| literal.0)
    }

    /// Adds an alternative, and keeps the set small.
    fn allow(&mut self, new: BTreeSet<Literal>) {
        if self.0.iter().any(|old| old.is_subset(&new)) {
            return;
        }
        // Where the other side of a literal is allowed already, the literal does not matter.
        for &(condition, side) in &new {
            let mut other = new.clone();
            other.remove(&(condition, side));
            let rest = other.clone();
            other.insert((condition, !side));
            if self.0.iter().any(|old| old.is_subset(&other)) {
                return self.allow(rest);
            }
        }
        self.0.retain(|old| !new.is_subset(old));
        self.0.insert(new);
        if self.0.len() > MAX_ALTERNATIVES {
            self.0 = self.0.iter().cloned().reduce(|a, b| &a & &b).into_iter().collect();
        }
    }
}

impl Exprs {
    /// The demand for each expression that is not needed everywhere, if `value` is needed where
    /// `when` holds. The conditions of a demand can be computed without the expression.
    pub fn demands(&self, value: ExprId, when: Option<ExprId>) -> FxHashMap<ExprId, Demand> {
        let mut order =
            Order { exprs: self, searched: Default::default(), ranks: Default::default() };
        when.into_iter().chain([value]).for_each(|root| order.add(root));
        let ranks = order.ranks;
        let mut demands = FxHashMap::<ExprId, Demand>::default();
        let need =
            |demands: &mut FxHashMap<_, Demand>, id, from: &Demand, test: Option<Literal>| {
                for alternative in &from.0 {
                    let literals = alternative.iter().copied().chain(test).filter(|literal| {
                        ranks[&literal.0] < ranks[&id]
                            && !matches!(self[literal.0].op, Op::Constant(_))
                    });
                    // The innermost tests of a deep chain are dropped, which bounds the work.
                    demands.entry(id).or_default().allow(literals.take(MAX_LITERALS).collect());
                }
            };
        let everywhere = Demand::everywhere();
        need(&mut demands, value, &everywhere, when.map(|when| (when, true)));
        when.into_iter().for_each(|when| need(&mut demands, when, &everywhere, None));
        let mut users_first: Vec<_> = ranks.keys().copied().collect();
        users_first.sort_by_key(|id| std::cmp::Reverse(ranks[id]));
        for id in users_first {
            let Expr { op, args, .. } = &self[id];
            // A load or a call runs where the source's does, whether or not its result is used.
            if let Some(own) = self[id].own_condition() {
                demands.remove(&id);
                need(&mut demands, id, &everywhere, Some((own, true)));
                need(&mut demands, own, &everywhere, None);
            }
            let demand = demands[&id].clone();
            for (position, &arg) in args.iter().enumerate() {
                let is_side = matches!(op, Op::Apply(Operator::Select, _)) && position > 0;
                need(&mut demands, arg, &demand, is_side.then(|| (args[0], position == 1)));
            }
        }
        demands.retain(|_, demand| *demand != everywhere);
        demands
    }

    /// How to keep an expression from raising a floating-point exception, if it can raise one.
    /// Calls of libm are left out: they are made for active lanes only.
    pub fn harmless(&self, id: ExprId) -> Option<Harmless> {
        use Operator::*;
        let Expr { op: Op::Apply(operator, _), args, ty } = &self[id] else { return None };
        let from = self[args[0]].ty;
        match operator {
            FAdd | FSub | FMul | FDiv | FPTrunc => Some(Harmless::AnyNan),
            _ if operator.is_square_root() => Some(Harmless::AnyNan),
            // No other comparison of vectors is silent on a quiet NaN, on every target.
            FCmp(EQUAL | UNEQUAL) => None,
            FCmp(ORDERED | UNORDERED) if matches!(self[args[1]].op, Op::Constant(_)) => None,
            FCmp(_) | FPToSI | FPToUI | ComplexProduct(_) => Some(Harmless::AllZeros),
            SIToFP | UIToFP => {
                let digits =
                    if *ty == Scalar::Float { f32::MANTISSA_DIGITS } else { f64::MANTISSA_DIGITS };
                (from.bits() > digits).then_some(Harmless::AllZeros)
            }
            Intrinsic(name) if from.is_float() => match &name[..] {
                "fabs" | "copysign" => None,
                _ if operator.is_call() => Some(Harmless::AllNans),
                _ if !ty.is_float() || name.starts_with("min") || name.starts_with("max") => {
                    Some(Harmless::AllZeros)
                }
                _ => Some(Harmless::AnyNan),
            },
            _ => None,
        }
    }
}

impl Expr {
    /// The argument that says where it runs.
    fn own_condition(&self) -> Option<ExprId> {
        match &self.op {
            Op::Load(_) => self.args.first().copied(),
            Op::Peek => self.args.get(1).copied(),
            Op::Apply(operator, _) if operator.has_effects() => self.args.last().copied(),
            _ => None,
        }
    }
}

/// Ranks arguments before their users, and conditions as early as that allows.
struct Order<'e> {
    exprs: &'e Exprs,
    searched: FxHashSet<ExprId>,
    ranks: FxHashMap<ExprId, usize>,
}

impl Order<'_> {
    fn add(&mut self, id: ExprId) {
        if !self.ranks.contains_key(&id) {
            self.add_conditions(id);
            self.exprs[id].args.iter().for_each(|&arg| self.add(arg));
            self.ranks.insert(id, self.ranks.len());
        }
    }

    fn add_conditions(&mut self, id: ExprId) {
        if self.searched.insert(id) {
            let expr = &self.exprs[id];
            let is_selection = matches!(expr.op, Op::Apply(Operator::Select, _));
            let condition = if is_selection { Some(expr.args[0]) } else { expr.own_condition() };
            condition.into_iter().for_each(|condition| self.add(condition));
            expr.args.iter().for_each(|&arg| self.add_conditions(arg));
        }
    }
}
