//! Lets the guard compute a parameter that may trap only where the source would.

use super::following::Arrival;
use super::overlap::NO_OVERLAP;
use super::*;

impl<'m> Builder<'_, '_, 'm> {
    /// When the source takes none of the early exits on its way to a place.
    fn no_exit_before(&self, arrival: Arrival, earlier: &[Event]) -> Cond {
        Cond::all(earlier.iter().map(|event| match event {
            Event::Demand(at, check, NO_EXIT) if !check.is_invariant() => {
                let (set, counters) = self.iterations_before(*at, arrival);
                let check = check.at(counters);
                match check.is_invariant() && set.is_invariant() {
                    true => set.negated().or(check),
                    false => Cond::all(check.conjuncts().iter().map(|c| self.everywhere(c, &set))),
                }
            }
            _ => Cond::TRUE,
        }))
    }

    /// Notes that the source computes a parameter at a place, so that the guard may if that is reached.
    /// `pending` are the parameters that it has not computed before.
    pub(super) fn define_param(
        &mut self,
        param: usize,
        place: Place,
        pending: &FxHashSet<usize>,
        earlier: &[Event],
    ) -> Build<'m, ()> {
        let is_first = pending.contains(&param);
        if !is_first && self.scop().params[param].defined.is_true() {
            return Ok(());
        }
        self.charge(earlier.len())?;
        let (path, first) = (self.trace.path(place), self.trace.first_iteration(place));
        let at_first = |condition: &Cond| condition.at(&first);
        // A row's length is read in the first iteration, once the bounds checks before it pass.
        let checks = earlier.iter().filter_map(|event| match event {
            Event::Demand(at, check, _)
                if !check.is_invariant() && self.dominates(*at, place, &path) =>
            {
                Some(at_first(check))
            }
            _ => None,
        });
        let mut defined = self.solver.simplify(&at_first(&path), &self.context);
        let is_at_once = !defined.is_false();
        let arrival = Arrival { place, first: if is_at_once { &first } else { &[] } };
        let checks = if is_at_once { Cond::all(checks) } else { Cond::TRUE };
        let checks = checks.and(self.no_exit_before(arrival, earlier));
        if defined.is_false() {
            let domain = self.solver.simplify(&self.trace.domain(place), &self.context);
            defined = self.solver.project(&domain, &Var::is_param);
            if !self.solver.covers(&domain, &defined, &Var::is_param) {
                return Err(Reason::ControlFlow.into());
            }
        }
        let cells_first = self.checks_before(arrival)?;
        // The conditions themselves must not need a load that comes later.
        let needs_later = |visit: &dyn Fn(&dyn Fn(Var) -> bool) -> bool| {
            let sources = self.invariants.sources(Param::visited_by(visit));
            self.solver.spend(sources.len());
            sources.contains(&param) || !sources.is_disjoint(pending)
        };
        let scop = &self.invariants.scop;
        let after = scop.params[param].after;
        let checked_later = |var| matches!(var, Var::Param(p) if scop.params[p].after > after);
        let is_early = match is_first {
            true => needs_later(&|found| checks.mentions(found)),
            false => defined.mentions(&checked_later) || !cells_first.is_empty(),
        };
        let is_premature = |(regions, exists): &(Vec<Region>, Cond)| {
            // Only the checks for exits keep the guard from reading past the end of a table.
            regions[0].rows.is_some() && !defined.is_true() && !checks.is_true()
                || needs_later(&|found| {
                    exists.mentions(found) || regions.iter().any(|r| r.mentions(&scop.exprs, found))
                })
        };
        if is_early
            || needs_later(&|found| defined.mentions(found))
            || cells_first.iter().any(is_premature)
        {
            return Err(Reason::ControlFlow.into());
        }
        let before = if is_first { Cond::FALSE } else { scop.params[param].defined.clone() };
        let mut defined = before.or(defined);
        if is_first {
            self.assume(NO_EXIT.into(), defined.negated().or(checks))?;
        }
        if !path.is_invariant() || !is_first {
            self.assume("values that the nest would load are there to load".into(), defined)?;
            defined = if is_first { Cond::TRUE } else { before.or(at_first(&path)) };
        }
        for (regions, exists) in cells_first {
            self.assume_reached(&exists)?;
            let check = Check::Disjoint(regions);
            if self.scop().assumptions.iter().all(|earlier| earlier.check != check) {
                self.scop().assumptions.push(Assumption { claim: NO_OVERLAP.into(), check });
            }
        }
        let after = self.scop().assumptions.len();
        let entry = &mut self.scop().params[param];
        entry.defined = defined;
        if is_first {
            entry.after = after;
        }
        Ok(())
    }
}
