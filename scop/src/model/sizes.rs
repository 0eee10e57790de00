//! Keeps 64-bit parameters small enough that no arithmetic on them overflows.

use super::*;
use std::collections::BTreeSet;

/// Linux maps nothing below this.
const FIRST_ADDRESS: i64 = 1 << 12;

impl<'m> Builder<'_, '_, 'm> {
    /// Assumes that a parameter is within the limit that the walk reckoned with.
    pub(super) fn assume_moderate(&mut self, param: usize) -> Build<'m, ()> {
        self.assume_within(param, self.invariants.limit(param))
    }

    /// The planner adds and multiplies whatever is in a domain or a subscript.
    pub(super) fn assume_moderate_sizes(&mut self) -> Build<'m, ()> {
        let scop = &self.invariants.scop;
        let in_statement = |id: usize| {
            Param::visited_by(|found| {
                scop.statements[id].domain.mentions(found)
                    || scop.accesses(id).iter().any(|access| access.mentions(found))
            })
        };
        let sizes: BTreeSet<_> = (0..scop.statements.len()).flat_map(in_statement).collect();
        if sizes.len() > self.source.limits.params {
            return Err(Reason::Limit("parameters", "max-params").into());
        }
        sizes.into_iter().try_for_each(|param| self.assume_within(param, MAX_SIZE))
    }

    pub(super) fn assume_ordinary(&mut self, pointer: ExprId) {
        let exprs = &mut self.scop().exprs;
        let address = exprs.apply(Operator::PtrToInt, vec![pointer], Scalar::INDEX);
        // The source may never use a poison pointer, but the guard branches on it.
        let address = exprs.apply(Operator::Freeze, vec![address], Scalar::INDEX);
        let bounds =
            [(Predicate::Sge, FIRST_ADDRESS), (Predicate::Slt, 1 << 62)].map(|(order, bound)| {
                let bound = exprs.constant(bound as u64, Scalar::INDEX);
                exprs.apply(Operator::ICmp(order), vec![address, bound], Scalar::BOOL)
            });
        let is_ordinary = exprs.apply(Operator::And, bounds.into(), Scalar::BOOL);
        self.add_check(NO_WRAP, Check::Each(is_ordinary, Vec::new()));
    }

    fn assume_within(&mut self, param: usize, limit: i64) -> Build<'m, ()> {
        let is_known = self.limits.get(&param).is_some_and(|&known| known <= limit);
        if is_known || self.invariants.param_type(param) != Scalar::INDEX {
            return Ok(());
        }
        self.limits.insert(param, limit);
        let range = Cond::within(&Var::Param(param).into(), -limit, limit);
        self.assume("sizes are below 2^40".into(), range)
    }
}
