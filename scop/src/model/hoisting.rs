//! Lets the guard compute a parameter that may trap only where the source would.

use super::*;

impl<'m> Builder<'_, '_, 'm> {
    /// When the source gets to a place in the first iteration of its loops, as far as the early
    /// exits on the way go. With `first` empty, when it takes none of them in any iteration.
    fn no_exit_before(&self, place: Place, first: &[Index], earlier: &[Event]) -> Cond {
        let order = self.trace.order(place);
        Cond::all(earlier.iter().map(|event| match event {
            Event::Demand(at, check, NO_EXIT) if !check.is_invariant() => {
                let own = self.trace.order(*at);
                let shared = own.iter().zip(&order).take(own.len() - 1).take_while(|(a, b)| a == b);
                let first = &first[..shared.count().min(first.len())];
                let inner = self.trace.loops_around(at.scope).into_iter().skip(first.len());
                let set =
                    Cond::all(inner.map(|inner| inner.bounds.clone())).and(self.trace.path(*at));
                let [check, set] = [check, &set].map(|c| c.at(first));
                match check.is_invariant() && set.is_invariant() {
                    true => set.negated().or(check),
                    false => Cond::all(check.conjuncts().iter().map(|c| self.everywhere(c, &set))),
                }
            }
            _ => Cond::TRUE,
        }))
    }

    /// Notes that the source computes a parameter at a place, so that the guard may if that is reached.
    pub(super) fn define_param(
        &mut self,
        param: usize,
        place: Place,
        is_first: bool,
        earlier: &[Event],
    ) -> Build<'m, ()> {
        if !is_first && self.scop().params[param].defined.is_true() {
            return Ok(());
        }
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
        let checks = match defined.is_false() {
            true => self.no_exit_before(place, &[], earlier),
            false => Cond::all(checks).and(self.no_exit_before(place, &first, earlier)),
        };
        if defined.is_false() {
            let domain = self.solver.simplify(&self.trace.domain(place), &self.context);
            defined = self.solver.project(&domain, &Var::is_param);
            if !self.solver.covers(&domain, &defined, &Var::is_param) {
                return Err(Reason::ControlFlow.into());
            }
        }
        // The condition itself must not need a load that comes later.
        let scop = &self.invariants.scop;
        let is_pending = |other: usize| {
            other == param || hoists(&self.trace.events, other) && !hoists(earlier, other)
        };
        let later = |var| matches!(var, Var::Param(other) if self.needs(other, &is_pending));
        let after = scop.params[param].after;
        let checked_later = |var| matches!(var, Var::Param(p) if scop.params[p].after > after);
        let is_early =
            if is_first { checks.mentions(&later) } else { defined.mentions(&checked_later) };
        if is_early || defined.mentions(&later) {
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
        let after = self.scop().assumptions.len();
        let entry = &mut self.scop().params[param];
        entry.defined = defined;
        if is_first {
            entry.after = after;
        }
        Ok(())
    }

    /// Whether computing a parameter involves one that passes `test`.
    fn needs(&self, param: usize, test: &dyn Fn(usize) -> bool) -> bool {
        let scop = &self.invariants.scop;
        test(param)
            || scop.exprs.mentions(
                scop.params[param].value,
                &|var| matches!(var, Var::Param(p) if self.needs(p, test)),
            )
    }
}

fn hoists(events: &[Event], param: usize) -> bool {
    events.iter().any(|event| matches!(event, Event::Hoist(_, hoisted) if *hoisted == param))
}
