//! Checks that a rewritten [`Scop`] computes what the one before does, trusting nothing of how it
//! was made.
//!
//! # Why an accepted rewrite is right
//!
//! Suppose that the instances of two models correspond one to one, that corresponding instances
//! compute the same expression of what they read, and that corresponding reads get their values
//! from corresponding writes, or from the same cell as the nest found it. Then, by induction along
//! the order in which they run, they compute the same values. If the last write to each cell that
//! outlives the nest has the same value too, no program can tell the models apart.
//!
//! The witness only says which correspondence to try:
//!
//! - A *reordering* gives two maps of iterators, which must undo each other and take each domain to
//!   its counterpart. Cells stay, or are renumbered by the same bijection in all statements. Each
//!   dependent pair keeps its order, so each read follows the same write, and the last write is the
//!   same.
//! - A *privatization* keeps instances and order. Each read of the array follows a sure write of
//!   its cell in the same outer iteration. An iteration runs without a break, so the latest write is
//!   in it too, and went to the same copy. Moving a cell back is such a read. No write of the cell
//!   comes after it, and each cell that is written is moved back.
//! - A *probe* keeps instances, order and cells. The guard evaluates a statement's condition only
//!   where an instance does, so it reads nothing that the source does not. A statement loses the
//!   condition only if the guard has seen it true for each instance, in memory that no statement
//!   writes.
//!
//! All else must be equal. What is trusted: the model before, the algebra in `polynest-model`, and
//! the [`Solver`], whose errors refuse the rewrite.

mod privatization;
mod probe;
mod reordering;

use crate::{Fault, Place, require};
use polynest_model::{Expr, ExprId, Exprs, Index, Op, Rewritten, Scop, Statement, Var, Witness};
use polynest_sets::Solver;
use std::collections::HashSet;

/// Proves the two models equivalent wherever the new one's assumptions hold.
pub fn verify_rewrite(before: &Scop, rewritten: &Rewritten, solver: &Solver) -> Result<(), Fault> {
    let Rewritten { scop: after, witness } = rewritten;
    let check = Comparison { before, after, place: Place::root(before, solver, &[]) };
    let verdict = check.surroundings(witness).and_then(|()| match witness {
        Witness::Reordered(reordering) => check.reordering(reordering),
        Witness::Privatized(privatization) => check.privatization(privatization),
        Witness::Probed(probe) => check.probe(probe),
    });
    solver.status().map_err(Fault::Solver)?;
    verdict
}

struct Comparison<'a> {
    before: &'a Scop,
    after: &'a Scop,
    /// For questions about sets, within the context that both models have.
    place: Place<'a>,
}

/// An expression of the old model, and one of the new.
type Pair = (ExprId, ExprId);

impl Comparison<'_> {
    /// Proves that only statements have changed, apart from what the witness may add.
    fn surroundings(&self, witness: &Witness) -> Result<(), Fault> {
        let Scop { exprs, inputs, params, arrays, statements: _, assumptions, context } =
            self.after;
        let (new_arrays, new_assumptions) = match witness {
            Witness::Reordered(_) => (0, 0),
            Witness::Privatized(_) => (1, 0),
            Witness::Probed(_) => (0, 2),
        };
        let before = self.before;
        let is_same = exprs.extends(&before.exprs)
            && (inputs, params, context) == (&before.inputs, &before.params, &before.context)
            && extends(arrays, &before.arrays, new_arrays)
            && extends(assumptions, &before.assumptions, new_assumptions);
        require(is_same, Fault::Changed("what surrounds the statements"))?;
        let is_sorted = self.after.statements.is_sorted_by_key(|statement| &statement.order);
        require(is_sorted, Fault::Malformed("the statements are not in source order"))
    }

    /// Pairs the old statements with the new, which must have the same places in the source order.
    fn counterparts<'s>(
        &'s self,
        new: impl Iterator<Item = &'s Statement> + Clone,
    ) -> Result<impl Iterator<Item = (usize, (&'s Statement, &'s Statement))>, Fault> {
        let old = self.before.statements.iter();
        let is_same = old.clone().map(|old| &old.order).eq(new.clone().map(|new| &new.order));
        require(is_same, Fault::Changed("the list of statements"))?;
        Ok(old.zip(new).enumerate())
    }

    /// Holds the expressions of both models.
    fn exprs(&self) -> &Exprs {
        &self.after.exprs
    }

    /// Whether two expressions match from the roots down. `node` compares two nodes, and returns
    /// the pairs that must match in turn.
    fn matches(&self, roots: Pair, node: &dyn Fn(Pair) -> Option<Vec<Pair>>) -> bool {
        let (mut pending, mut seen) = (vec![roots], HashSet::new());
        while let Some(pair) = pending.pop() {
            if seen.insert(pair) {
                self.place.solver.spend(1);
                let is_same_type = self.exprs()[pair.0].ty == self.exprs()[pair.1].ty;
                let Some(operands) = node(pair).filter(|_| is_same_type) else { return false };
                pending.extend(operands);
            }
        }
        true
    }

    /// The pairs of operands, if the new node is `op` on as many operands as the old one has.
    fn operands(&self, (old, new): Pair, op: &Op) -> Option<Vec<Pair>> {
        let (Expr { args, .. }, new) = (&self.exprs()[old], &self.exprs()[new]);
        let pairs = args.iter().copied().zip(new.args.iter().copied());
        (new.op == *op && new.args.len() == args.len()).then(|| pairs.collect())
    }

    /// Proves that two statements write the same value under the same condition, once `translate`
    /// has put each operation of the old one in the terms of the new model.
    fn same_values(
        &self,
        old: &Statement,
        new: &Statement,
        translate: &dyn Fn(&Op) -> Op,
    ) -> Result<(), Fault> {
        let node = |pair: Pair| self.operands(pair, &translate(&self.exprs()[pair.0].op));
        let is_same = old.when.is_some() == new.when.is_some()
            && old.roots().zip(new.roots()).all(|roots| self.matches(roots, &node));
        require(is_same, Fault::Changed("a value"))
    }
}

fn extends<T: PartialEq>(longer: &[T], start: &[T], added: usize) -> bool {
    longer.len() == start.len() + added && longer.starts_with(start)
}

/// The same operation, with other values for some variables.
fn substituted(op: &Op, value: &dyn Fn(Var) -> Option<Index>) -> Op {
    match op {
        Op::Index(index) => Op::Index(index.substitute(value)),
        Op::Test(test) => Op::Test(test.substitute(value)),
        Op::Load(cell) => Op::Load(cell.substitute(value)),
        op => op.clone(),
    }
}
