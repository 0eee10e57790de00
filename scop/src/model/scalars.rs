//! Moves the scalars that loops carry back into the array cells that they stand for.
//!
//! The source, LICM and GVN all keep cells in registers. Undoing that gives the same model for
//! the same mathematics, and removes dependences that only the register has.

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

    /// Replaces a scalar by a cell that always holds the same value.
    ///
    ///     p = a[0]; for i { x = a[i + 1]; use(p, x); p = x }    =>    for i { use(a[i], a[i + 1]) }
    fn replace_by_copy(&mut self, scalar: ArrayId) -> bool {
        if self.charge(self.writes.len()).is_err() {
            return false;
        }
        let writes = self.writes_of(scalar);
        let Some(&(start, _)) = writes.first().filter(|_| self.is_temporary(scalar)) else {
            return false;
        };
        let (rank, start) = (self.accesses[&start].subscripts.len(), self.place(start));
        let counter = Var::Iter(rank);
        let mut candidates = Vec::new();
        for &(cell, value) in &writes {
            let place = self.place(cell);
            let (value, domain) = self.cases(value, &self.domain(place)).swap_remove(0);
            candidates.extend(
                self.holders(value, place, &domain)
                    .map(|holder| (self.accesses[&holder].clone(), place)),
            );
        }
        candidates.retain(|(access, _)| !self.is_temporary(access.array));
        for (access, found) in candidates {
            let deeper = |var| matches!(var, Var::Iter(depth) if depth > rank);
            let moves = access.mentions(&|var| var == counter);
            let inner = self.trace.loops_around(found.scope).get(rank).map(|&inner| inner.clone());
            // A cell that moves is only understood for one plain update in each iteration.
            let plain = inner.as_ref().is_some_and(|inner| {
                writes.len() == 2
                    && inner.entry.scope == start.scope
                    && self.trace.scopes[found.scope].affine.is_true()
                    && self.trace.depth(found) == rank + 1
            });
            if access.mentions(&deeper) || moves && !plain {
                continue;
            }
            let at =
                |value: Index| access.substitute(&|var| (var == counter).then(|| value.clone()));
            let cell_at = |place: Place, is_write: bool| match (
                inner.as_ref().filter(|_| moves),
                self.trace.depth(place) > rank,
            ) {
                (None, _) => access.clone(),
                (Some(_), true) => at(Index::from(counter) - i64::from(!is_write)),
                (Some(inner), false) => {
                    at(if is_write { &inner.first - 1 } else { inner.last.clone() })
                }
            };
            let reads = self.reads_of(scalar).map(|cell| (cell, cell_at(self.place(cell), false)));
            let reads: Vec<_> = reads.collect();
            // The cell has the value whenever the scalar gets one, and keeps it until that is read.
            let is_copied = |&(cell, value): &(CellId, TermId)| {
                self.holds(value, &cell_at(self.place(cell), true), self.place(cell))
            };
            let stores = self.writes_of(access.array).into_iter().map(|write| write.0);
            let seen = stores.filter(|&store| !self.is_hidden_from(scalar, store));
            let is_kept = |(cell, access): &(CellId, Access)| {
                let place = self.place(*cell);
                !self.touched(seen.clone(), access, start, place, &self.domain(place))
            };
            if writes.iter().all(is_copied) && reads.iter().all(is_kept) {
                self.accesses.extend(reads);
                self.writes.retain(|write| !writes.contains(write));
                return true;
            }
        }
        false
    }

    /// Keeps a scalar in the cell where it ends up: another scalar, or else an array.
    ///
    ///     s = 0; for k { s += .. }; c[i] = f(s)    =>    c[i] = 0; for k { c[i] += .. }; c[i] = f(c[i])
    fn move_to_destinations(&mut self, scalars: bool) {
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
        if !is_last
            && !(hidden.iter().any(|write| write.0 == store)
                && self.end_alike(&hidden, &writes, rank))
        {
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
        // An outer loop copies the scalar of an inner one, which may by now be the same.
        let changes = |write: &&(CellId, TermId)| !self.is_redundant(**write);
        let writes: Vec<_> = writes.iter().filter(changes).collect();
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
