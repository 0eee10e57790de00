//! Lets the guard compute a parameter that may trap only where the source would.
//!
//! The source does so if it gets to the place. That is a condition on parameters, but only while
//! all that the walk assumed on the way there holds. So the guard tests those things first.

use super::following::Arrival;
use super::overlap::NO_OVERLAP;
use super::*;

pub(super) const LOADED: &str = "values that the nest would load are there to load";

impl<'m> Builder<'_, '_, 'm> {
    /// Notes that the source computes a parameter at a place, as the event with this number says.
    pub(super) fn define_param(
        &mut self,
        param: usize,
        place: Place,
        event: usize,
    ) -> Build<'m, ()> {
        let is_first = self.pending.contains(&param);
        let before = if is_first { Cond::FALSE } else { self.scop().params[param].defined.clone() };
        if before.is_true() {
            return Ok(());
        }
        let (path, first) = (self.trace.path(place), self.trace.first_iteration(place));
        let mut reached = self.solver.simplify(&path.at(&first), &self.context);
        // Only the first place can vouch for what the guard has computed already, or for one row of
        // a table if the second place reads another.
        let may_differ = self.moved.contains(&param)
            || reached.is_false() && self.uniform_at(param, place).is_some();
        if !is_first && (may_differ || self.is_in_guard(param)) {
            return self.assume(LOADED.into(), before);
        }
        self.pending.insert(param);
        let arrival = Arrival { place, first: if reached.is_false() { &[] } else { &first } };
        if reached.is_false() {
            reached = self.when_reached(place)?.and(self.read_in_reached_row(param, place)?);
        }
        let (numbers, demands): (Vec<_>, Vec<_>) =
            self.demands_before(arrival, event)?.into_iter().unzip();
        let demands = Cond::all(demands);
        let overlaps = self.checks_before(arrival)?;
        let scans = self.uniform_checks(Some(arrival))?;
        let exprs = &self.invariants.scop.exprs;
        let needed = Param::visited_by(|found| {
            reached.mentions(found)
                || demands.mentions(found)
                || overlaps.iter().chain(&scans).any(|check| check.mentions(exprs, found))
                || exprs.mentions(self.invariants.scop.params[param].value, found)
        });
        if !self.sources(needed).is_disjoint(&self.pending) {
            return Err(Reason::ControlFlow.into());
        }

        self.assume(NO_EXIT.into(), demands)?;
        self.settled.extend(numbers);
        let mut defined = before.or(reached);
        if !path.is_invariant() || !is_first {
            self.assume(LOADED.into(), std::mem::take(&mut defined))?;
        }
        // Scans need sizes that stay as they are, and show how far the source gets in a table.
        let (of_rows, of_blocks): (Vec<_>, Vec<_>) =
            overlaps.into_iter().partition(Check::lists_rows);
        of_blocks.into_iter().for_each(|check| self.add_check(NO_OVERLAP, check));
        self.add_uniform_checks(scans);
        of_rows.into_iter().for_each(|check| self.add_check(NO_OVERLAP, check));
        let after = self.scop().assumptions.len();
        let entry = &mut self.scop().params[param];
        (entry.defined, entry.after) = (defined, after);
        self.pending.remove(&param);
        Ok(())
    }

    /// Assumes that the nest itself reads a table, which may have been freed otherwise.
    pub(super) fn assume_table_is_read(&mut self, table: ExprId) -> Build<'m, ()> {
        let mut cells = self.trace.ledger.accesses().map(|(cell, _)| &self.trace.cells[cell]);
        let read = cells.find(|cell| {
            cell.root == Root::Fixed(table)
                && cell.source.is_some()
                && self.trace.data(cell.place).is_none()
        });
        let place = read.ok_or(Reason::Pointer)?.place;
        drop(cells);
        let sizes = self.solver.project(&self.domain(place), &Var::is_param);
        let is_ready = |member: &Cond| {
            self.sources(Param::visited_by(|found| member.mentions(found)))
                .is_disjoint(&self.pending)
        };
        let sizes = self.solver.simplify(&sizes, &self.context).filter(is_ready);
        self.add_check(LOADED, Check::Holds(sizes));
        Ok(())
    }

    /// The sizes for which some iteration gets to a place.
    fn when_reached(&self, place: Place) -> Build<'m, Cond> {
        let domain = self.solver.simplify(&self.trace.domain(place), &self.context);
        let sizes = self.solver.project(&domain, &Var::is_param);
        let is_exact = self.solver.covers(&domain, &sizes, &Var::is_param);
        if is_exact { Ok(sizes) } else { Err(Reason::ControlFlow.into()) }
    }

    /// The demands that the source meets on its way and the guard has not tested yet, as conditions
    /// on parameters. Each comes with its key in [`Builder::settled`].
    fn demands_before(
        &self,
        arrival: Arrival,
        event: usize,
    ) -> Build<'m, Vec<((usize, usize), Cond)>> {
        self.charge(self.trace.events.len())?;
        let mut demands = Vec::new();
        for (number, other) in self.trace.events.iter().enumerate() {
            let &Event::Demand(at, ref check, _) = other else { continue };
            let is_open = match number < event {
                true => !check.is_invariant(),
                false => self.may_come_round_before(at, arrival),
            };
            let key = (number, self.shared_counters(at, arrival).len());
            if !is_open || self.settled.contains(&key) {
                continue;
            }
            let (set, counters) = self.iterations_before(at, arrival);
            let check = check.at(counters);
            let demand = match check.is_invariant() {
                true => set.filter(Cond::is_invariant).negated().or(check),
                false => Cond::all(check.conjuncts().iter().map(|c| self.everywhere(c, &set))),
            };
            demands.push((key, demand));
        }
        Ok(demands)
    }

    /// Whether some assumption so far needs a parameter.
    fn is_in_guard(&self, param: usize) -> bool {
        let scop = &self.invariants.scop;
        let needed = Param::visited_by(|found| {
            scop.assumptions.iter().any(|assumption| assumption.check.mentions(&scop.exprs, found))
        });
        self.sources(needed).contains(&param)
    }

    fn sources(&self, params: Vec<usize>) -> FxHashSet<usize> {
        let sources = self.invariants.scop.sources(params);
        self.solver.spend(sources.len());
        sources
    }
}
