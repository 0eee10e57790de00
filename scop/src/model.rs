//! From a trace to a `Scop`.

mod allocations;
mod arrays;
mod expressions;
mod flat;
mod following;
mod guard;
mod hoisting;
mod overlap;
mod regions;
mod scalars;
mod sizes;
mod statements;
mod strides;
mod trusted;
mod uniform;

use crate::invariants::{Invariants, MAX_SIZE};
use crate::ledger::{Effect, Role};
use crate::trace::*;
use crate::{Decline, Reason, Source};
use polynest_model::*;
use polynest_sets::Solver;
use rustc_hash::{FxHashMap, FxHashSet};

type Build<'m, T> = Result<T, Decline<'m>>;

struct Builder<'a, 's, 'm> {
    trace: Trace<'m>,
    invariants: Invariants<'a, 'm>,
    solver: &'s Solver,
    source: &'s Source<'a, 'm>,
    /// What is assumed of parameters, as far as it is affine and convex.
    context: Cond,
    /// The array cell behind each cell that the nest reads or writes.
    accesses: FxHashMap<CellId, Access>,
    reads: Vec<CellId>,
    writes: Vec<(CellId, TermId)>,
    /// The magnitude that the guard has held each parameter to so far.
    limits: FxHashMap<usize, i64>,
    /// The pairs of a write and a trusted cell that it has tested so far, each with the number of
    /// its loops of which only the first iteration was tested.
    tested: FxHashSet<[(CellId, usize); 2]>,
    /// Likewise the demands that it has tested ahead of their turn, by the numbers of their events.
    settled: FxHashSet<(usize, usize)>,
    /// The parameters that may trap, and that it cannot compute yet.
    pending: FxHashSet<usize>,
    /// The fields of tables that it reads in another row than the walk did.
    moved: FxHashSet<usize>,
}

pub fn build<'a, 'm>(
    trace: Trace<'m>,
    invariants: Invariants<'a, 'm>,
    source: &Source<'a, 'm>,
    solver: &Solver,
) -> Build<'m, (Trace<'m>, Invariants<'a, 'm>)> {
    let (mut reads, mut writes) = (Vec::new(), Vec::new());
    for (cell, role) in trace.ledger.accesses() {
        reads.extend((*role == Role::Read).then_some(cell));
        writes.extend(role.written().map(|value| (cell, value)));
    }
    let (context, accesses, limits, tested, settled, pending, moved) = Default::default();
    let mut builder = Builder {
        trace,
        invariants,
        solver,
        source,
        context,
        accesses,
        reads,
        writes,
        limits,
        tested,
        settled,
        pending,
        moved,
    };
    // Several steps go through all accesses for each access.
    builder.charge((builder.reads.len() + builder.writes.len()).pow(2) / 4)?;
    builder.check_scans_are_safe()?;
    builder.assume_demands()?;
    builder.split_flat_loops()?;
    builder.find_arrays()?;
    builder.place_scalars();
    builder.make_statements()?;
    builder.assume_moderate_sizes()?;
    builder.assume_no_overlap()?;
    builder.check_allocations()?;
    builder.invariants.scop.context = builder.context;
    Ok((builder.trace, builder.invariants))
}

impl<'m> Builder<'_, '_, 'm> {
    fn charge(&self, operations: usize) -> Result<(), Reason> {
        crate::charge(self.solver, operations)
    }

    /// The least and the greatest value of a polynomial over a set of iterations.
    fn range(&self, value: &Index, set: &Cond) -> Build<'m, (Index, Index)> {
        self.solver
            .polynomial_range(value, set, &self.context)
            .ok_or_else(|| Reason::Pointer.into())
    }

    fn scop(&mut self) -> &mut Scop {
        &mut self.invariants.scop
    }

    fn place(&self, cell: CellId) -> Place {
        self.trace.cells[cell].place
    }

    fn is_temporary(&self, array: ArrayId) -> bool {
        self.invariants.scop.is_temporary(array)
    }

    /// Whether a cell is the one that keeps calls in order. It must stay as it is.
    fn is_turn(&self, cell: CellId) -> bool {
        self.trace.turn.as_ref() == Some(&self.trace.cells[cell].root)
    }

    /// Where a place is reached, under what is assumed.
    fn domain(&self, place: Place) -> Cond {
        self.context.and(self.trace.domain(place))
    }

    /// Whether `earlier` is sure to have been reached, in the current iteration of its loops,
    /// whenever `later` is reached within `domain`.
    fn dominates(&self, earlier: Place, later: Place, domain: &Cond) -> bool {
        self.solver.spend(4);
        let (outer, inner) = (self.trace.order(earlier), self.trace.order(later));
        earlier.tick <= later.tick
            && inner.starts_with(&outer[..outer.len() - 1])
            && inner.len() >= outer.len()
            && self.trace.data(earlier).is_none_or(|data| Some(data) == self.trace.data(later))
            && (earlier.scope == later.scope
                || self.solver.implies(domain, &self.trace.path(earlier)))
    }

    /// Whether one of `cells` may touch `access` between two places, for some point of `domain`.
    /// The loops around `from` are around `to` as well.
    fn touched(
        &self,
        cells: impl Iterator<Item = CellId>,
        access: &Access,
        from: Place,
        to: Place,
        domain: &Cond,
    ) -> bool {
        let time = |place, iterator| Statement::time_at(&self.trace.order(place), iterator);
        cells.filter(|cell| self.accesses[cell].array == access.array).any(|cell| {
            let place = self.place(cell);
            if place.tick < from.tick && self.trace.depth(from) == self.trace.depth(to)
                || place.tick == to.tick && from.scope == to.scope
            {
                return false;
            }
            let during = time(place, Var::Other);
            let between = Cond::precedes(&time(from, Var::Iter), &during)
                .and(Cond::precedes(&during, &time(to, Var::Iter)));
            let meets = access.meets(&self.accesses[&cell].substitute(&Var::to_other));
            !self.solver.all_empty(&[
                &meets,
                &between,
                domain,
                &self.trace.domain(place).substitute(&Var::to_other),
            ])
        })
    }

    fn overwritten(&self, access: &Access, from: Place, to: Place, domain: &Cond) -> bool {
        self.touched(self.writes.iter().map(|write| write.0), access, from, to, domain)
    }

    /// The cells that hold a value when `place` is reached: where it came from or was stored.
    fn holders(&self, value: TermId, place: Place, domain: &Cond) -> impl Iterator<Item = CellId> {
        let source = match self.trace.terms[value].term {
            Term::Load(cell) => Some(cell),
            _ => None,
        };
        self.solver.spend(self.writes.len() / 16);
        let stores = self.writes.iter().filter(move |write| write.1 == value).map(|write| write.0);
        source.into_iter().chain(stores).filter(move |&cell| {
            let from = self.place(cell);
            // A condition on data that comes after the value may itself need the value.
            let data = self.trace.data(from);
            from.tick < place.tick
                && (data.is_none() || data == self.trace.data(self.trace.terms[value].place))
                && self.dominates(from, place, domain)
                && !self.overwritten(&self.accesses[&cell], from, place, domain)
        })
    }
}
