//! Turns what lifting assumed into conditions on parameters, in an order that is safe to check.

use super::hoisting::LOADED;
use super::*;

pub(super) const ROWS_EXIST: &str =
    "the nest reads the first and the last row in its range of a table";

impl<'m> Builder<'_, '_, 'm> {
    pub(super) fn assume(&mut self, claim: String, condition: Cond) -> Build<'m, ()> {
        let condition = self.solver.simplify(&condition, &self.context);
        self.charge(self.invariants.scop.assumptions.len())?;
        if condition.is_false() {
            return Err(Reason::NeverValid(claim).into());
        }
        let is_plain = |member: &Cond| {
            let is_number = |var| match var {
                Var::Param(param) => self.invariants.param_type(param) != Scalar::Pointer,
                _ => false,
            };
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

    /// Adds a test that the planner has no use for, unless the guard has it already.
    pub(super) fn add_check(&mut self, claim: &str, check: Check) {
        self.solver.spend(self.invariants.scop.assumptions.len());
        let is_new = self.scop().assumptions.iter().all(|earlier| earlier.check != check);
        if is_new && check != Check::Holds(Cond::TRUE) {
            self.scop().assumptions.push(Assumption { claim: claim.into(), check });
        }
    }

    /// When the source itself reads some entries of a table, so that all between them can be read.
    /// `uses` are its subscripts, each over its iterations. A range of those may be too wide.
    pub(super) fn when_rows_exist<const N: usize>(
        &self,
        uses: &[(&Index, &Cond)],
        ends: [&Index; N],
    ) -> Build<'m, Cond> {
        let is_read = |end: &Index| {
            let mut sizes = Cond::FALSE;
            let hits = uses
                .iter()
                .flat_map(|&(row, set)| self.solver.pieces(&set.and(Cond::equal(row, end))));
            for hit in hits {
                let shadow = self.solver.project(&hit, &Var::is_param);
                if self.solver.covers(&hit, &shadow, &Var::is_param) {
                    sizes = sizes.or(self.solver.simplify(&shadow, &self.context));
                }
                if sizes.is_true() {
                    break;
                }
            }
            self.solver.simplify(&sizes, &self.context)
        };
        let exist = Cond::all(ends.map(is_read));
        if exist.is_false() { Err(Reason::NeverValid(ROWS_EXIST.into()).into()) } else { Ok(exist) }
    }

    /// Demands on parameters come first and in program order, as loads may be safe only after them.
    pub(super) fn assume_demands(&mut self) -> Build<'m, ()> {
        let events = self.trace.events.clone();
        self.pending.extend(events.iter().filter_map(|event| match event {
            Event::Hoist(_, param) => Some(*param),
            _ => None,
        }));
        for (n, event) in events.iter().enumerate() {
            match *event {
                Event::Demand(place, ref condition, claim) if condition.is_invariant() => {
                    let path = self.trace.path(place).filter(Cond::is_invariant);
                    self.assume(claim.into(), path.negated().or(condition))?;
                }
                Event::Hoist(place, param) => self.define_param(param, place, n)?,
                Event::Owed(Obligation::Ordinary(pointer)) => self.assume_ordinary(pointer),
                Event::Owed(Obligation::Reloaded(table, _)) => self.assume_table_is_read(table)?,
                Event::Owed(Obligation::Moderate(param)) => self.assume_moderate(param)?,
                _ => {}
            }
        }
        for obligation in self.trace.obligations() {
            if let Obligation::Reloaded(_, param) | Obligation::Computed(param) = obligation {
                let defined = self.scop().params[param].defined.clone();
                self.add_check(LOADED, Check::Holds(defined));
            }
        }
        let mut demands: Vec<(ScopeId, Cond, &str)> = Vec::new();
        for event in &events {
            match *event {
                Event::Demand(_, ref condition, _) if condition.is_invariant() => {}
                Event::Demand(place, ref condition, claim) => {
                    self.charge(demands.len())?;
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
    pub(super) fn everywhere(&self, claim: &Cond, set: &Cond) -> Cond {
        let atom = claim.index().filter(|index| !index.is_affine()).and_then(Index::piecewise_atom);
        let Some((atom, (case, then, otherwise))) = atom
            .and_then(|atom| Some((atom, atom.cases()?)))
            .filter(|(_, (case, ..))| case.is_affine() && !case.is_invariant())
        else {
            return self.solver.everywhere(claim, set, &self.context);
        };
        if self.charge(claim.size()).is_err() {
            return Cond::FALSE;
        }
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
}

fn admits_only_tiny_sizes(condition: &Cond) -> bool {
    let Cond::NonNegative(room) = condition else { return false };
    matches!(room.terms(), [(_, -1)]) && (1..8).contains(&room.constant())
}
