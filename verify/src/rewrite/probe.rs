//! A condition on data that the guard tests ahead of the nest.

use super::{Comparison, Pair, substituted};
use crate::{Fault, require};
use polynest_model::{
    Access, Check, Cond, ExprId, Index, Op, Operator, Probe, Scalar, Statement, Var,
};

impl Comparison<'_> {
    pub(super) fn probe(&self, probe: &Probe) -> Result<(), Fault> {
        let added = &self.after.assumptions[self.before.assumptions.len()..];
        let (Check::Holds(given), Check::Each(test, ranges)) = (&added[0].check, &added[1].check)
        else {
            return Err(Fault::Malformed("a probe is not a condition and then a scan"));
        };
        let source = self.before.statements.get(probe.statement);
        let Some((source, when)) = source.and_then(|source| Some((source, source.when?))) else {
            return Err(Fault::Malformed("a probe is for no conditional statement"));
        };
        let is_set = |var| match var {
            Var::Iter(depth) => depth < probe.fixed.len() || probe.scanned.contains(&depth),
            _ => true,
        };
        require(
            given.is_invariant() && !self.exprs().mentions(when, &|var| !is_set(var)),
            Fault::Scope("a probe"),
        )?;
        let tested = tested_points(probe, ranges)?;
        require(self.is_test_of(when, *test, probe), Fault::Changed("the tested condition"))?;
        let domain = std::slice::from_ref(&source.domain);
        require(self.place.is_reached(&given.and(&tested), domain, &is_set), Fault::StrayTest)?;

        let mut reads = self.exprs().loads([when]).into_iter();
        let is_constant = reads.all(|cell| !self.before.is_written(cell.array));
        for (id, (before, after)) in self.counterparts(self.after.statements.iter())? {
            require(after.domain == before.domain, Fault::Changed("a domain"))?;
            require(after.target == before.target, Fault::Changed("a target"))?;
            if (after.value, after.when) != (before.value, before.when) {
                require(self.only_drops(when, before, after), Fault::Changed("a value"))?;
                let is_tested = is_constant && self.place.implies(&[&before.domain], &tested);
                require(is_tested, Fault::Untested(id))?;
            }
        }
        Ok(())
    }

    /// Whether `test`, over the guard's loops, is the condition `when` at the point they stand for.
    fn is_test_of(&self, when: ExprId, test: ExprId, probe: &Probe) -> bool {
        let in_guard = |var: Var| {
            let position = probe.scanned.iter().position(|&depth| var == Var::Iter(depth));
            position.map(Index::iter).or_else(|| var.at(&probe.fixed))
        };
        let node = |(old, new): Pair| {
            let expr = &self.exprs()[old];
            match &expr.op {
                Op::Load(cell) if expr.args.is_empty() => {
                    self.peeks_at(new, cell, &in_guard).then(Vec::new)
                }
                // The guard would run these even where the source does not.
                Op::Load(_) | Op::Peek => None,
                Op::Apply(operator, _) if operator.has_effects() => None,
                op => self.operands((old, new), &substituted(op, &in_guard)),
            }
        };
        // The guard branches on it, which it must not do on poison.
        let frozen = &self.exprs()[test];
        matches!(frozen.op, Op::Apply(Operator::Freeze, _))
            && self.matches((when, frozen.args[0]), &node)
    }

    fn peeks_at(&self, id: ExprId, cell: &Access, value: &dyn Fn(Var) -> Option<Index>) -> bool {
        let (exprs, peek) = (self.exprs(), &self.exprs()[id]);
        let (Some((pointer, bytes)), Op::Peek, &[address]) =
            (self.before.address(cell), &peek.op, &peek.args[..])
        else {
            return false;
        };
        let (Op::Apply(Operator::Offset, _), &[base, offset]) =
            (&exprs[address].op, &exprs[address].args[..])
        else {
            return false;
        };
        base == pointer
            && exprs[offset].ty == Scalar::INDEX
            && exprs[offset].op == Op::Index(bytes.substitute(value))
    }

    /// Whether the new statement is the old one with `when` taken for true.
    fn only_drops(&self, when: ExprId, old: &Statement, new: &Statement) -> bool {
        let exprs = self.exprs();
        let is_true = |id: ExprId| id == when || exprs[id].op == Op::Constant(1);
        let node = |pair: Pair| {
            let (old, new) = (&exprs[pair.0], &exprs[pair.1]);
            let is_sure_load = old.access().is_some()
                && old.op == new.op
                && new.args.is_empty()
                && old.args.iter().all(|&condition| is_true(condition));
            if is_sure_load || is_true(pair.0) && is_true(pair.1) {
                return Some(Vec::new());
            }
            self.operands(pair, &old.op)
        };
        (old.when, new.when) == (Some(when), None) && self.matches((old.value, new.value), &node)
    }
}

/// The points at which the guard tests the condition, over the statement's iterators.
fn tested_points(probe: &Probe, ranges: &[[Index; 2]]) -> Result<Cond, Fault> {
    let Probe { fixed, scanned, .. } = probe;
    let is_nest = scanned.len() == ranges.len()
        && scanned.is_sorted_by(|outer, inner| outer < inner)
        && scanned.iter().all(|&depth| depth >= fixed.len())
        && fixed.iter().all(Index::is_invariant);
    require(is_nest, Fault::Malformed("a probe's loops do not fit its scan"))?;
    let iterators: Vec<Index> = scanned.iter().map(|&depth| Index::iter(depth)).collect();
    let mut points =
        Cond::all(fixed.iter().enumerate().map(|(d, value)| Cond::equal(Index::iter(d), value)));
    for (n, [first, last]) in ranges.iter().enumerate() {
        let unknown = |var: Var| !var.is_param() && !matches!(var, Var::Iter(outer) if outer < n);
        require(!first.mentions(&unknown) && !last.mentions(&unknown), Fault::Scope("a scan"))?;
        points = points.and(Cond::within(&iterators[n], first.at(&iterators), last.at(&iterators)));
    }
    Ok(points)
}
