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

    fn of(literal: Literal) -> Demand {
        Demand([[literal].into()].into())
    }

    fn or(mut self, other: Demand) -> Demand {
        other.0.into_iter().for_each(|alternative| self.allow(alternative));
        self
    }

    fn and(self, other: Demand) -> Demand {
        let mut both = Demand::default();
        for (a, b) in self.0.iter().flat_map(|a| other.0.iter().map(move |b| (a, b))) {
            if !a.iter().any(|&(condition, side)| b.contains(&(condition, !side))) {
                // The innermost tests of a deep chain are dropped, which bounds the work.
                both.allow(a.union(b).copied().take(MAX_LITERALS).collect());
            }
        }
        both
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
        let need = |demands: &mut FxHashMap<_, Demand>, id, demand: Demand| {
            let before = demands.remove(&id).unwrap_or_default();
            demands.insert(id, before.or(demand));
        };
        let everywhere = Demand::everywhere();
        let whenever = |when| self.where_is((when, true));
        need(&mut demands, value, when.map_or_else(Demand::everywhere, whenever));
        when.into_iter().for_each(|when| need(&mut demands, when, Demand::everywhere()));
        let mut users_first: Vec<_> = ranks.keys().copied().collect();
        users_first.sort_by_key(|id| std::cmp::Reverse(ranks[id]));
        for id in users_first {
            let Expr { op, args, .. } = &self[id];
            // A load or a call runs where the source's does, whether or not its result is used.
            if let Some(own) = self[id].own_condition() {
                demands.insert(id, whenever(own));
                need(&mut demands, own, Demand::everywhere());
            }
            let demand = Without::new(self, &ranks, &demands, id).demand(&demands[&id]);
            for (position, &arg) in args.iter().enumerate() {
                let is_side = matches!(op, Op::Apply(Operator::Select, _)) && position > 0;
                let side = is_side.then(|| self.where_is((args[0], position == 1)));
                need(&mut demands, arg, side.into_iter().fold(demand.clone(), Demand::and));
            }
            demands.insert(id, demand);
        }
        demands.retain(|_, demand| *demand != everywhere);
        demands
    }

    fn where_is(&self, literal @ (condition, side): Literal) -> Demand {
        match self[condition].op {
            Op::Constant(bits) if (bits != 0) == side => Demand::everywhere(),
            Op::Constant(_) => Demand::default(),
            _ => Demand::of(literal),
        }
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

/// Weakens conditions until they can be computed without one expression.
///
/// A quotient that is used where `b != 0 && a / b > 1` cannot wait for that test, but for `b != 0`.
struct Without<'e> {
    exprs: &'e Exprs,
    ranks: &'e FxHashMap<ExprId, usize>,
    /// Final for all that ranks after `avoided`.
    demands: &'e FxHashMap<ExprId, Demand>,
    avoided: ExprId,
    waits: FxHashMap<ExprId, bool>,
    weakened: FxHashMap<Literal, Demand>,
}

impl<'e> Without<'e> {
    fn new(
        exprs: &'e Exprs,
        ranks: &'e FxHashMap<ExprId, usize>,
        demands: &'e FxHashMap<ExprId, Demand>,
        avoided: ExprId,
    ) -> Self {
        let (waits, weakened) = Default::default();
        Without { exprs, ranks, demands, avoided, waits, weakened }
    }

    fn demand(&mut self, demand: &Demand) -> Demand {
        if !demand.conditions().any(|condition| self.waits(condition)) {
            return demand.clone();
        }
        let alternatives = demand.0.iter().map(|alternative| {
            let literals = alternative.iter().map(|&literal| self.literal(literal));
            literals.fold(Demand::everywhere(), Demand::and)
        });
        alternatives.fold(Demand::default(), Demand::or)
    }

    /// What holds wherever a literal does.
    fn literal(&mut self, literal @ (condition, side): Literal) -> Demand {
        if !self.waits(condition) {
            return self.exprs.where_is(literal);
        }
        if let Some(known) = self.weakened.get(&literal) {
            return known.clone();
        }
        let Expr { op, args, .. } = &self.exprs[condition];
        let mut is = |position: usize, side| self.literal((args[position], side));
        let weaker = match (op, side) {
            (Op::Apply(Operator::Select, _), _) => {
                is(0, true).and(is(1, side)).or(is(0, false).and(is(2, side)))
            }
            (Op::Apply(Operator::Xor, _), _) => {
                is(0, true).and(is(1, !side)).or(is(0, false).and(is(1, side)))
            }
            (Op::Apply(Operator::And, _), true) | (Op::Apply(Operator::Or, _), false) => {
                is(0, side).and(is(1, side))
            }
            (Op::Apply(Operator::And | Operator::Or, _), _) => is(0, side).or(is(1, side)),
            _ => Demand::everywhere(),
        };
        self.weakened.insert(literal, weaker.clone());
        weaker
    }

    /// Whether computing `id` takes the avoided expression, as an operand or to tell idle lanes.
    fn waits(&mut self, id: ExprId) -> bool {
        if self.ranks[&id] <= self.ranks[&self.avoided] {
            return id == self.avoided;
        }
        if let Some(&known) = self.waits.get(&id) {
            return known;
        }
        let (exprs, demand) = (self.exprs, &self.demands[&id]);
        let is_gated = exprs.harmless(id).is_some() || exprs.is_repair(id);
        let tests = demand.conditions().filter(|_| is_gated);
        let waits = exprs[id].args.iter().copied().chain(tests).any(|part| self.waits(part));
        self.waits.insert(id, waits);
        waits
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
