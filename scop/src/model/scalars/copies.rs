//! Scalars that only repeat what a cell holds.

use super::*;

impl Builder<'_, '_, '_> {
    /// Replaces a scalar by a cell that always holds the same value.
    ///
    ///     p = a[0]; for i { x = a[i + 1]; use(p, x); p = x }    =>    for i { use(a[i], a[i + 1]) }
    pub(super) fn replace_by_copy(&mut self, scalar: ArrayId) -> bool {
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
            // The value of an exit that was not taken is read and dropped, but its cell may not exist.
            let is_set = |(cell, _): &(CellId, Access)| {
                let (domain, is_outer) = (
                    self.domain(self.place(*cell)),
                    |var| !matches!(var, Var::Iter(depth) if depth >= rank),
                );
                self.dominates(start, self.place(*cell), &domain)
                    || self.solver.covers(
                        &self.solver.simplify(&self.trace.domain(start), &domain),
                        &domain,
                        &is_outer,
                    )
            };
            if writes.iter().all(is_copied) && reads.iter().all(is_set) && reads.iter().all(is_kept)
            {
                self.accesses.extend(reads);
                self.writes.retain(|write| !writes.contains(write));
                return true;
            }
        }
        false
    }
}
