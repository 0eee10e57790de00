//! Moves the scalars that loops carry back into the array cells that they stand for.
//!
//! The source, LICM and GVN all keep cells in registers. Undoing that gives the same model for
//! the same mathematics, and removes dependences that only the register has.

mod copies;
mod destinations;

use super::*;

impl Builder<'_, '_, '_> {
    pub(super) fn place_scalars(&mut self) {
        self.move_to_destinations(true);
        while (0..self.invariants.scop.arrays.len())
            .filter(|&array| self.replace_by_copy(array))
            .count()
            > 0
        {}
        self.move_to_destinations(false);
        for n in (0..self.writes.len()).rev() {
            if self.is_redundant(self.writes[n]) {
                // It is redundant only if no other array covers the cell, so the guard must see it.
                self.reads.push(self.writes.remove(n).0);
            }
        }
    }

    /// Whether a write stores what its cell holds already.
    fn is_redundant(&self, (cell, value): (CellId, TermId)) -> bool {
        self.holds(value, &self.accesses[&cell], self.place(cell))
    }

    fn writes_of(&self, array: ArrayId) -> Vec<(CellId, TermId)> {
        self.writes.iter().copied().filter(|write| self.accesses[&write.0].array == array).collect()
    }

    fn reads_of(&self, array: ArrayId) -> impl Iterator<Item = CellId> {
        self.reads.iter().copied().filter(move |cell| self.accesses[cell].array == array)
    }

    /// Whether each run of an access is followed by one of `next`, in the same iteration of its loops.
    fn is_followed_by(&self, cell: CellId, next: CellId) -> bool {
        let (place, next) = (self.place(cell), self.place(next));
        place.tick < next.tick
            && self.dominates(Place { tick: 0, ..next }, place, &self.domain(place))
    }

    /// Whether, after each run of a store, a scalar is written before it is read again.
    fn is_hidden_from(&self, scalar: ArrayId, store: CellId) -> bool {
        self.solver.spend(self.writes.len() + self.reads.len());
        let order = self.trace.order(self.place(store));
        self.writes_of(scalar).into_iter().any(|(write, _)| {
            let place = self.place(write);
            // An inner loop around the store comes back to the reads that stand before it.
            let Some(&from) = order.get(self.trace.depth(place)) else { return false };
            let is_between = |read: CellId| (from..place.tick).contains(&self.place(read).tick);
            !self.reads_of(scalar).any(is_between) && self.is_followed_by(store, write)
        })
    }

    /// Whether a cell holds a value whenever a place is reached.
    fn holds(&self, value: TermId, access: &Access, place: Place) -> bool {
        self.cases(value, &self.domain(place))
            .iter()
            .all(|(value, domain)| self.holds_within(*value, access, place, domain))
    }

    /// The values that meet in a phi after affine branches, each with its part of the domain.
    fn cases(&self, value: TermId, domain: &Cond) -> Vec<(TermId, Cond)> {
        if let Term::Apply(Operator::Select, _, args) = &self.trace.terms[value].term
            && let Term::Test(test) = &self.trace.terms[args[0]].term
            && self.charge(domain.size() + self.writes.len()).is_ok()
            && self
                .writes
                .iter()
                .all(|write| write.1 != value || self.is_temporary(self.accesses[&write.0].array))
        {
            return [
                self.cases(args[1], &domain.and(test)),
                self.cases(args[2], &domain.and(test.negated())),
            ]
            .concat();
        }
        vec![(value, domain.clone())]
    }

    fn holds_within(&self, value: TermId, access: &Access, place: Place, domain: &Cond) -> bool {
        let same = |cell: CellId| self.solver.implies(domain, &self.accesses[&cell].meets(access));
        let candidate = |cell: CellId| {
            self.accesses[&cell].array == access.array && self.place(cell).tick < place.tick
        };
        let loaded = matches!(self.trace.terms[value].term, Term::Load(cell) if candidate(cell));
        if (loaded || self.writes.iter().any(|w| w.1 == value && candidate(w.0)))
            && self.holders(value, place, domain).any(same)
        {
            return true;
        }
        let Some((pointer, offset)) = self.invariants.scop.address(access) else { return false };
        self.trace.entry_loads.contains(&(value, pointer, offset))
            && !self.overwritten(access, Place::default(), place, domain)
    }
}
