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
            let (cell, value) = self.writes[n];
            let place = self.place(cell);
            if self.holds(value, &self.accesses[&cell], place) {
                // It is redundant only if no other array covers the cell, so the guard must see it.
                self.reads.push(self.writes.remove(n).0);
            }
        }
    }

    fn writes_of(&self, array: ArrayId) -> Vec<(CellId, TermId)> {
        self.writes.iter().copied().filter(|write| self.accesses[&write.0].array == array).collect()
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
            if writes.iter().all(|&(cell, value)| {
                self.holds(value, &cell_at(self.place(cell), true), self.place(cell))
            }) {
                let reads = self.reads.iter().filter(|cell| self.accesses[cell].array == scalar);
                let reads: Vec<_> =
                    reads.map(|&cell| (cell, cell_at(self.place(cell), false))).collect();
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
        let cells = self.reads.iter().copied().chain(writes.iter().map(|write| write.0));
        let uses = cells.filter(|cell| self.accesses[cell].array == scalar.array);
        let last = uses.map(|cell| self.place(cell).tick).fold(stored.tick, usize::max);
        // A store within the scalar's loops is harmless if the scalar takes the same value anyway.
        let is_copy = |(cell, value): (CellId, TermId)| {
            self.accesses[&cell] == *destination
                && self.trace.depth(self.place(cell)) > rank
                && writes.iter().any(|own| own.1 == value && self.run_together(own.0, cell))
        };
        let inside = self.trace.depth(stored) > rank;
        if inside && !self.follows_to_the_end(store, &writes, rank) {
            return false;
        }
        let others = self.writes.iter().filter(|&&write| {
            !is_copy(write) && (write.0 != store || inside || last > stored.tick)
        });
        let others = others.map(|write| write.0).chain(self.reads.iter().copied());
        let end = Place { scope: start.scope, tick: last + 1 };
        self.solver.covers(
            &self.solver.simplify(&self.trace.domain(stored), &domain),
            &domain,
            &outer,
        ) && !self.touched(others, destination, start, end, &domain)
    }

    /// Whether a store within a loop leaves its cell with the last value of a scalar: from that
    /// loop on, each write of the scalar is copied to the cell, or is followed by one that is.
    fn follows_to_the_end(&self, store: CellId, writes: &[(CellId, TermId)], rank: usize) -> bool {
        let entry = self.trace.order(self.place(store))[rank];
        let is_copied = |&(own, value): &(CellId, TermId)| {
            let mut stores = self.writes.iter().filter(|write| write.1 == value && write.0 != own);
            stores.any(|write| {
                self.accesses[&write.0] == self.accesses[&store] && self.run_together(own, write.0)
            })
        };
        let later = writes.iter().filter(|write| self.place(write.0).tick > entry);
        let (copied, others): (Vec<&(CellId, TermId)>, Vec<_>) =
            later.partition(|write| is_copied(write));
        let is_followed = |write: &&(CellId, TermId)| {
            let place = self.place(write.0);
            copied.iter().map(|copy| self.place(copy.0)).any(|next| {
                next.tick > place.tick
                    && self.dominates(Place { tick: 0, ..next }, place, &self.domain(place))
            })
        };
        !copied.is_empty() && others.iter().all(is_followed)
    }

    /// Whether two accesses are made in just the same iterations.
    fn run_together(&self, a: CellId, b: CellId) -> bool {
        let (a, b) = (self.place(a), self.place(b));
        self.trace.scopes[a.scope].within == self.trace.scopes[b.scope].within
            && self.trace.data(a) == self.trace.data(b)
            && self.solver.implies(&self.domain(a), &self.trace.path(b))
            && self.solver.implies(&self.domain(b), &self.trace.path(a))
    }
}
