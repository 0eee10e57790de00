//! Updates of one cell whose order does not matter.

use crate::comparison::{GREATER, LESS};
use crate::fast_math::*;
use crate::*;
use rustc_hash::FxHashSet;

/// How an update folds a value into its cell. Each is associative and commutative.
#[derive(Clone, PartialEq, Debug)]
pub enum Fold {
    /// `cell = cell op value`
    Apply(Operator),
    /// `if (value op cell) cell = value`, for a floating-point comparison.
    Prefer(Operator),
}

impl Fold {
    /// The bits of the value that changes no cell. Only a NaN leaves a NaN as it is in `minnum` and
    /// `maxnum`, so there it depends on whether the reduction may meet one.
    pub fn identity(&self, ty: Scalar, meets_nans: bool) -> u64 {
        let float = |value: f64| ty.bits_of(value);
        let (ones, sign) = (u64::MAX >> (64 - ty.bits()), 1 << (ty.bits() - 1));
        match self {
            Fold::Prefer(Operator::FCmp(GREATER)) => float(f64::NEG_INFINITY),
            Fold::Prefer(_) => float(f64::INFINITY),
            Fold::Apply(Operator::FAdd) => float(-0.0),
            Fold::Apply(Operator::FMul) => float(1.0),
            Fold::Apply(Operator::Mul) => 1,
            Fold::Apply(Operator::And) => ones,
            Fold::Apply(Operator::Intrinsic(name)) => match &name[..] {
                "smin" => ones ^ sign,
                "smax" => sign,
                "umin" => ones,
                "umax" => 0,
                _ if meets_nans => float(f64::NAN),
                "minnum" => float(f64::INFINITY),
                _ => float(f64::NEG_INFINITY),
            },
            Fold::Apply(_) => 0,
        }
    }
}

impl Operator {
    /// Whether it is a minimum or maximum that prefers a number to a NaN.
    pub fn picks_number(&self) -> bool {
        matches!(self, Operator::Intrinsic(name) if name == "minnum" || name == "maxnum")
    }
}

impl Scop {
    /// Whether two statements may update a common cell in either order.
    pub fn commute(&self, a: StatementId, b: StatementId) -> bool {
        self.reduction(a).is_some_and(|fold| self.reduction(b) == Some(fold))
    }

    /// How a statement folds into its cell a value that does not depend on the cell, if any order
    /// of its instances gives the same bits or `reassoc` allows others.
    pub fn reduction(&self, id: StatementId) -> Option<Fold> {
        let statement = &self.statements[id];
        self.chain(statement).map(Fold::Apply).or_else(|| self.preference(statement))
    }

    /// The expressions of a reduction that depend on its cell. In another order they take other
    /// values than in the source, the identity among them.
    pub fn partial_results(&self, id: StatementId) -> FxHashSet<ExprId> {
        self.reduction(id).map(|_| self.readers_of_target(&self.statements[id])).unwrap_or_default()
    }

    /// Whether the cell of a reduction may hold a NaN, in any order of the updates that commute.
    pub fn meets_nans(&self, id: StatementId) -> bool {
        let array = |id: StatementId| self.statements[id].target.array;
        let picks = |node: ExprId| match &self.exprs[node].op {
            Op::Apply(operator, flags) => operator.picks_number() && flags & NO_NANS != 0,
            _ => true,
        };
        (0..self.statements.len())
            .filter(|&other| array(other) == array(id) && self.commute(id, other))
            .any(|other| !self.partial_results(other).into_iter().all(picks))
    }

    /// The expressions of a statement that depend on the cell that it writes.
    pub fn readers_of_target(&self, statement: &Statement) -> FxHashSet<ExprId> {
        self.exprs.depending_on(statement.roots(), |expr| expr.access() == Some(&statement.target))
    }

    /// The operator in `cell = cell op value op ..`.
    fn chain(&self, statement: &Statement) -> Option<Operator> {
        let readers = self.readers_of_target(statement);
        let reads_cell = |id: &ExprId| readers.contains(id);
        let (mut node, mut found) = (statement.value, None);
        while let Expr { op: Op::Apply(operator, flags), args, ty } = &self.exprs[node] {
            let [operand] = args.iter().copied().filter(reads_cell).collect::<Vec<_>>()[..] else {
                return None;
            };
            let is_named = |names: &[&str]| match operator {
                Operator::Intrinsic(name) => names.contains(&&name[..]),
                _ => false,
            };
            let has_no_ties = || {
                flags & (REASSOCIATE | NO_SIGNED_ZEROS) != 0
                    || args.iter().all(|&arg| arg == operand || self.is_never_minus_zero(arg))
            };
            let operator = match operator {
                _ if operator.picks_number() && has_no_ties() => operator.clone(),
                _ if ty.is_float() && flags & REASSOCIATE == 0 => return None,
                Operator::Sub if operand == args[0] => Operator::Add,
                Operator::FSub if operand == args[0] => Operator::FAdd,
                _ if operator.is_multiply_add() && operand == args[2] => Operator::FAdd,
                Operator::Add
                | Operator::Mul
                | Operator::And
                | Operator::Or
                | Operator::Xor
                | Operator::FAdd
                | Operator::FMul => operator.clone(),
                _ if is_named(&["smin", "smax", "umin", "umax"]) => operator.clone(),
                _ => return None,
            };
            if *found.get_or_insert(operator.clone()) != operator {
                return None;
            }
            node = operand;
        }
        found.filter(|_| {
            self.exprs[node].access() == Some(&statement.target)
                && !statement.when.iter().any(reads_cell)
        })
    }

    /// Matches `cell = value > cell ? value : cell`, as a selection or a conditional store. Among
    /// floating-point values only the two zeros tie and yet differ, so one must be ruled out.
    fn preference(&self, statement: &Statement) -> Option<Fold> {
        let is_cell = |id: ExprId| {
            self.exprs[id].access() == Some(&statement.target) && self.exprs[id].args.is_empty()
        };
        let (test, value) = match (&self.exprs[statement.value], statement.when) {
            (Expr { op: Op::Apply(Operator::Select, _), args, .. }, None) if is_cell(args[2]) => {
                (args[0], args[1])
            }
            (_, when) => (when?, statement.value),
        };
        let Expr { op: Op::Apply(comparison, flags), args, .. } = &self.exprs[test] else {
            return None;
        };
        let is_direct = match args[..] {
            _ if self.readers_of_target(statement).contains(&value) => return None,
            [a, b] if a == value && is_cell(b) => true,
            [a, b] if b == value && is_cell(a) => false,
            _ => return None,
        };
        let pick = |greater: bool, names: [&str; 2]| {
            Fold::Apply(Operator::Intrinsic(names[usize::from(greater == is_direct)].into()))
        };
        match comparison {
            Operator::ICmp(order @ (Predicate::Sgt | Predicate::Slt)) => {
                Some(pick(*order == Predicate::Sgt, ["smin", "smax"]))
            }
            Operator::ICmp(order @ (Predicate::Ugt | Predicate::Ult)) => {
                Some(pick(*order == Predicate::Ugt, ["umin", "umax"]))
            }
            Operator::FCmp(order @ (GREATER | LESS))
                if flags & NO_SIGNED_ZEROS != 0 || self.is_never_minus_zero(value) =>
            {
                let greater = (*order == GREATER) == is_direct;
                Some(Fold::Prefer(Operator::FCmp(if greater { GREATER } else { LESS })))
            }
            _ => None,
        }
        .filter(|_| self.exprs[value].ty != Scalar::Pointer)
    }

    /// Holds for magnitudes and sums of squares, which are never negative either.
    fn is_never_minus_zero(&self, root: ExprId) -> bool {
        let (mut pending, mut seen) = (vec![root], FxHashSet::default());
        while let Some(id) = pending.pop() {
            let Expr { op: Op::Apply(operator, _), args, .. } = &self.exprs[id] else {
                return false;
            };
            let needed = match operator {
                Operator::Intrinsic(name) if name == "fabs" => &[],
                Operator::UIToFP => &[],
                Operator::FMul if args[0] == args[1] => &[],
                Operator::FPExt | Operator::FPTrunc => &args[..1],
                Operator::FAdd | Operator::FMul | Operator::FDiv => &args[..2],
                _ if operator.is_multiply_add() && args[0] == args[1] => &args[2..3],
                _ if operator.is_square_root() => &args[..1],
                _ => return false,
            };
            pending.extend(needed.iter().filter(|&&arg| seen.insert(arg)));
        }
        true
    }
}
