//! Turns what lifting assumed into conditions on parameters, in an order that is safe to check.

use super::*;

impl<'m> Builder<'_, '_, 'm> {
    pub(super) fn assume(&mut self, claim: String, condition: Cond) -> Build<'m, ()> {
        let condition = self.solver.simplify(&condition, &self.context);
        if condition.is_false() {
            return Err(Reason::NeverValid(claim).into());
        }
        let is_plain = |member: &Cond| {
            let is_number = |var| matches!(var, Var::Param(p) if self.invariants.param_type(p) != Scalar::Pointer);
            let plain = |index: &Index| {
                index.magnitude() < 1 << 20
                    && index.degree() == 1
                    && index.atoms().all(|a| matches!(a, Atom::Var(v) if is_number(*v)))
            };
            member.index().is_some_and(plain)
        };
        self.context = self.context.and(condition.filter(is_plain));
        let known = |member: &Cond| {
            let mut earlier = self.invariants.scop.assumptions.iter();
            earlier.any(|earlier| matches!(&earlier.check, Check::Holds(c) if c.and(member) == *c))
        };
        let condition = condition.filter(|member| !known(member));
        if !condition.is_true() {
            self.scop().assumptions.push(Assumption { claim, check: Check::Holds(condition) });
        }
        Ok(())
    }

    /// Demands on parameters come first and in program order, as loads may be safe only after them.
    pub(super) fn assume_demands(&mut self) -> Build<'m, ()> {
        let events = self.trace.events.clone();
        let mut hoisted = rustc_hash::FxHashSet::default();
        for (n, event) in events.iter().enumerate() {
            match *event {
                Event::Demand(place, ref condition, claim) if condition.is_invariant() => {
                    let path = self.trace.path(place).filter(Cond::is_invariant);
                    self.assume(claim.into(), path.negated().or(condition))?;
                }
                Event::Hoist(place, param) => {
                    self.define_param(param, place, hoisted.insert(param), &events[..n])?
                }
                _ => {}
            }
        }
        let mut demands: Vec<(ScopeId, Cond, &str)> = Vec::new();
        for event in &events {
            match *event {
                Event::Demand(_, ref condition, _) if condition.is_invariant() => {}
                Event::Demand(place, ref condition, claim) => {
                    match demands.iter_mut().find(|d| (d.0, d.2) == (place.scope, claim)) {
                        Some(demand) => demand.1 = demand.1.and(condition),
                        None => demands.push((place.scope, condition.clone(), claim)),
                    }
                }
                _ => {}
            }
        }
        for (scope, condition, claim) in demands {
            let domain =
                self.solver.simplify(&self.trace.domain(Place { scope, tick: 0 }), &self.context);
            for member in condition.conjuncts() {
                let condition =
                    self.solver.simplify(&self.everywhere(member, &domain), &self.context);
                // Such a guard would only keep the nests inside from being optimized.
                if claim == NO_WRAP && condition.conjuncts().iter().any(admits_only_tiny_sizes) {
                    return Err(Reason::NeverValid(claim.into()).into());
                }
                self.assume(claim.into(), condition)?;
            }
        }
        Ok(())
    }

    /// A condition on parameters for a claim to hold all over a set. A polynomial with cases is
    /// bounded one case at a time.
    fn everywhere(&self, claim: &Cond, set: &Cond) -> Cond {
        let atom = claim.index().filter(|index| !index.is_affine()).and_then(Index::piecewise_atom);
        let Some((atom, (case, then, otherwise))) = atom
            .and_then(|atom| Some((atom, atom.cases()?)))
            .filter(|(_, (case, ..))| case.is_affine() && !case.is_invariant())
        else {
            return self.solver.everywhere(claim, set, &self.context);
        };
        Cond::all([(case.negated(), otherwise), (case, then)].map(|(side, value)| {
            let part = set.and(side);
            let claim =
                claim.map(&|index| index.rewrite(&|found| (found == atom).then(|| value.clone())));
            match self.solver.all_empty(&[&part, &self.context]) {
                true => Cond::TRUE,
                false => self.everywhere(&claim, &part),
            }
        }))
    }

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
                let [check, set] = [check, &set].map(|c| c.substitute(&|var| var.at(first)));
                match check.is_invariant() && set.is_invariant() {
                    true => set.negated().or(check),
                    false => Cond::all(check.conjuncts().iter().map(|c| self.everywhere(c, &set))),
                }
            }
            _ => Cond::TRUE,
        }))
    }

    /// Notes that the source computes a parameter at a place, so that the guard may if that is reached.
    fn define_param(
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
        let at_first = |condition: &Cond| condition.substitute(&|var| var.at(&first));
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
        let later = |var| matches!(var, Var::Param(p) if self.needs(p, &|q| q == param || !earlier.iter().any(|e| matches!(e, Event::Hoist(_, h) if *h == q)) && self.is_hoisted(q)));
        if defined.mentions(&later) || is_first && checks.mentions(&later) || !is_first && defined.mentions(&|var| matches!(var, Var::Param(p) if scop.params[p].after > scop.params[param].after)) {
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

    fn is_hoisted(&self, param: usize) -> bool {
        self.trace
            .events
            .iter()
            .any(|event| matches!(event, Event::Hoist(_, hoisted) if *hoisted == param))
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

fn admits_only_tiny_sizes(condition: &Cond) -> bool {
    matches!(condition, Cond::NonNegative(room) if matches!(room.terms(), [(_, -1)]) && (1..8).contains(&room.constant()))
}
