//! Checks that one allocation may stand for those of all iterations.

use super::*;

impl<'m> Builder<'_, '_, 'm> {
    /// Each must be freed in the iteration that made it, and its address must go nowhere.
    pub(super) fn check_allocations(&self) -> Build<'m, ()> {
        let (mut live, mut is_paired) = (FxHashMap::default(), true);
        let scope = |place: Place| self.trace.scopes[place.scope].within;
        for event in &self.trace.events {
            is_paired &= match *event {
                Event::Allocate(place, memory) => live.insert(memory, place).is_none(),
                Event::Free(place, memory) => live.remove(&memory).is_some_and(|made| {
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
        let is_address = |var| is_address(scop, var);
        let is_stored = |statement: &Statement| {
            statement.target.mentions(&is_address)
                || statement.domain.mentions(&is_address)
                || statement.roots().any(|root| scop.exprs.mentions(root, &is_address))
        };
        let is_tested = |assumption: &Assumption| match &assumption.check {
            Check::Holds(test) => test.mentions(&is_address),
            _ => false,
        };
        let escapes =
            scop.statements.iter().any(is_stored) || scop.assumptions.iter().any(is_tested);
        if is_paired && live.is_empty() && !escapes {
            Ok(())
        } else {
            Err(Reason::Call("malloc".into()).into())
        }
    }
}

/// Whether a parameter is computed from an allocation.
fn is_address(scop: &Scop, var: Var) -> bool {
    let Var::Param(param) = var else { return false };
    scop.is_allocation(param)
        || scop.exprs.mentions(scop.params[param].value, &|var| is_address(scop, var))
}
