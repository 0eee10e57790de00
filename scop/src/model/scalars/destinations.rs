//! Scalars that end up in a cell, and may as well live there.

use super::*;

impl Builder<'_, '_, '_> {
    /// Keeps a scalar in the cell where it ends up: another scalar, or else an array.
    ///
    ///     s = 0; for k { s += .. }; c[i] = f(s)    =>    c[i] = 0; for k { c[i] += .. }; c[i] = f(c[i])
    pub(super) fn move_to_destinations(&mut self, scalars: bool) {
        for (cell, value) in self.writes.clone().into_iter().rev() {
            let destination = self.accesses[&cell].clone();
            if self.is_temporary(destination.array) != scalars
                || matches!(self.invariants.scop.arrays[destination.array].base, Base::Result(_))
            {
                continue;
            }
            let source_of = |term: TermId| match self.trace.terms[term].term {
                Term::Load(source) => Some((source, term == value)),
                _ => None,
            };
            let terms = self.trace.reachable(value, |_| !scalars, self.solver);
            let sources: Vec<_> = terms.into_iter().filter_map(source_of).collect();
            let reads_old_value =
                sources.iter().any(|(source, _)| self.accesses[source] == destination);
            let fits = |&(source, is_copy): &(CellId, bool)| {
                let scalar = &self.accesses[&source];
                let own_cell = (0..scalar.subscripts.len())
                    .all(|depth| destination.mentions(&|var| var == Var::Iter(depth)));
                !reads_old_value
                    && (is_copy || own_cell)
                    && self.can_move(scalar, &destination, cell)
            };
            if let Some((source, _)) = sources.iter().copied().find(fits) {
                let scalar = self.accesses[&source].array;
                self.accesses
                    .values_mut()
                    .filter(|access| access.array == scalar)
                    .for_each(|access| *access = destination.clone());
            }
        }
    }

    /// Whether the cell that `store` writes is free for as long as the scalar lives.
    fn can_move(&self, scalar: &Access, destination: &Access, store: CellId) -> bool {
        let arrays = &self.invariants.scop.arrays;
        let writes = self.writes_of(scalar.array);
        let (Some(&(start, _)), rank) = (writes.first(), scalar.subscripts.len()) else {
            return false;
        };
        let (start, stored) = (self.place(start), self.place(store));
        if !self.is_temporary(scalar.array)
            || scalar.array == destination.array
            || arrays[scalar.array].element != arrays[destination.array].element
            || destination.mentions(&|var| matches!(var, Var::Iter(depth) if depth >= rank))
            || self.trace.depth(start) != rank
            || self.trace.order(stored).get(..rank) != self.trace.order(start).get(..rank)
            || self.trace.data(stored) != self.trace.data(start)
        {
            return false;
        }
        // No cell may be written that the source leaves alone.
        let domain = self.domain(start);
        let outer = |var| !matches!(var, Var::Iter(depth) if depth >= rank);
        let uses = self.reads_of(scalar.array).chain(writes.iter().map(|write| write.0));
        let last = uses.map(|cell| self.place(cell).tick).fold(stored.tick, usize::max);
        // The source may store to the cell within the scalar's loops, as long as no read of the
        // scalar would see that, and the cell ends with the right value.
        let is_hidden = |write: &(CellId, TermId)| {
            let place = self.place(write.0);
            self.accesses[&write.0] == *destination
                && self.trace.depth(place) > rank
                && (start.tick..=last).contains(&place.tick)
                && self.is_hidden_from(scalar.array, write.0)
        };
        let (hidden, others): (Vec<_>, Vec<_>) = self.writes.iter().copied().partition(is_hidden);
        let is_last = self.trace.depth(stored) == rank && last == stored.tick;
        let ends_right = || {
            // An outer loop copies the scalar of an inner one, which may by now be the same.
            let changes: Vec<_> =
                writes.iter().copied().filter(|&w| !self.is_redundant(w)).collect();
            hidden.iter().any(|write| write.0 == store)
                && [&writes, &changes].iter().any(|writes| self.end_alike(&hidden, writes, rank))
        };
        if !is_last && !ends_right() {
            return false;
        }
        let others = others.iter().filter(|write| write.0 != store);
        let others = others.map(|write| write.0).chain(self.reads.iter().copied());
        let end = Place { scope: start.scope, tick: last + 1 };
        self.solver.covers(
            &self.solver.simplify(&self.trace.domain(stored), &domain),
            &domain,
            &outer,
        ) && !self.touched(others, destination, start, end, &domain)
    }

    /// Whether the last of some stores to run has the value of the last write of a scalar. Both lists
    /// are in source order, and the stores lie in loops within the scalar's life.
    fn end_alike(
        &self,
        stores: &[(CellId, TermId)],
        writes: &[(CellId, TermId)],
        rank: usize,
    ) -> bool {
        let (Some((store, earlier_stores)), Some((write, earlier_writes))) =
            (stores.split_last(), writes.split_last())
        else {
            return false;
        };
        let (at, entry) = (self.place(write.0), self.trace.order(self.place(store.0))[rank]);
        // The two run in just the same iterations, and no other comes last.
        store.1 == write.1
            && self.is_followed_by(store.0, write.0)
            && self.dominates(self.place(store.0), at, &self.domain(at))
            && earlier_stores.iter().all(|other| self.is_followed_by(other.0, store.0))
            && earlier_writes.iter().all(|other| {
                self.place(other.0).tick < entry || self.is_followed_by(other.0, write.0)
            })
    }
}
