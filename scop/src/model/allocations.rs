//! Checks that one allocation may stand for those of all iterations.

use super::*;

impl<'m> Builder<'_, '_, 'm> {
    /// Each must be freed in the iteration that made it, and its address must go nowhere.
    pub(super) fn check_allocations(&self) -> Build<'m, ()> {
        let (mut live, mut is_paired) = (FxHashMap::default(), true);
        let scope = |place: Place| self.trace.scopes[place.scope].within;
        for (_, effect) in self.trace.ledger.effects() {
            is_paired &= match effect {
                Effect::Allocate(place, memory) => live.insert(memory, place).is_none(),
                Effect::Free(place, memory) => live.remove(&memory).is_some_and(|made| {
                    scope(made) == scope(place)
                        && self.solver.implies(&self.domain(made), &self.trace.path(place))
                }),
                _ => true,
            };
        }
        let scop = &self.invariants.scop;
        if is_paired && !(0..scop.params.len()).any(|param| scop.is_allocation(param)) {
            return Ok(());
        }
        let used = Param::visited_by(|found| {
            let is_stored = |statement: &Statement| {
                statement.target.mentions(found)
                    || statement.domain.mentions(found)
                    || statement.roots().any(|root| scop.exprs.mentions(root, found))
            };
            let is_tested = |assumption: &Assumption| match &assumption.check {
                Check::Holds(test) => test.mentions(found),
                _ => false,
            };
            scop.statements.iter().any(is_stored) || scop.assumptions.iter().any(is_tested)
        });
        let escapes = scop.need_allocation(used);
        if is_paired && live.is_empty() && !escapes {
            Ok(())
        } else {
            Err(Reason::Call("malloc".into()).into())
        }
    }
}
