//! Keeps every write off the cells that the walk took to stay as they are.
//!
//! Sizes, base pointers, entries of tables and descriptors are all alike here: so many bytes from
//! some pointer. A write through the same pointer counts like any other.

use super::*;

impl<'m> Builder<'_, '_, 'm> {
    /// Adds to the arrays' regions whatever it takes for the overlap check to guard those cells.
    /// `arrays` has the arrays of each region.
    pub(super) fn add_trusted_regions(
        &self,
        arrays: &[Vec<ArrayId>],
        regions: &mut Vec<Region>,
    ) -> Build<'m, ()> {
        let mut seen = FxHashSet::default();
        for (id, role) in self.trace.ledger.accesses().filter(|entry| entry.1.is_trusted()) {
            let cell = &self.trace.cells[id];
            // The range of a fixed address does not depend on where it is read.
            let is_fixed = cell.offset.is_invariant() && !matches!(role, Role::Lookup(_));
            let scope = (!is_fixed).then_some(cell.place.scope);
            if !seen.insert((&cell.root, &cell.offset, cell.ty, role, scope)) {
                continue;
            }
            let is_spared = || self.writes_in_memory().all(|write| self.spares(write, (id, role)));
            let guards = |region: &Region| !region.written || is_spared();
            let array = self.array_that_reads(cell, role);
            let own =
                array.and_then(|array| arrays.iter().position(|group| group.contains(&array)));
            if own.is_some_and(|own| guards(&regions[own])) {
                continue;
            }
            let Some(trusted) = self.footprint(cell, role, &self.trace.domain(cell.place))? else {
                continue;
            };
            if regions.iter().any(|region| self.covers(region, &trusted) && guards(region)) {
                continue;
            }
            if regions.iter().any(|region| region.written && self.always_meet(region, &trusted)) {
                let reason = Reason::Rewrites(self.invariants.describe(trusted.pointer));
                return Err(Decline { reason, at: cell.source });
            }
            add_trusted(regions, trusted);
        }
        Ok(())
    }

    /// The array whose region holds an entry of a table, because the model reads it there or earlier.
    fn array_that_reads(&self, entry: &Cell, role: &Role) -> Option<ArrayId> {
        let is_same = |read: &&CellId| {
            let Cell { root, offset, ty, place, .. } = &self.trace.cells[**read];
            (root, offset, *ty) == (&entry.root, &entry.offset, entry.ty)
                && self.dominates(*place, entry.place, &self.domain(entry.place))
        };
        let read = self.reads.iter().filter(|_| *role == Role::Unchanged).find(is_same)?;
        Some(self.accesses[read].array)
    }

    pub(super) fn writes_in_memory(&self) -> impl Iterator<Item = (CellId, &Role)> {
        let writes = self.trace.ledger.accesses().filter(|entry| entry.1.written().is_some());
        writes.filter(|entry| self.trace.cells[entry.0].root.pointer().is_some())
    }

    /// Whether a write needs no test against a trusted cell of its own region: it goes through
    /// another pointer, so that its region is tested, or it is proved harmless.
    fn spares(&self, write: (CellId, &Role), trusted: (CellId, &Role)) -> bool {
        self.trace.cells[write.0].root != self.trace.cells[trusted.0].root
            || self.is_harmless(write, trusted)
    }

    /// Whether a write is proved to miss a trusted cell, or is a swap that the walk has followed.
    pub(super) fn is_harmless(&self, write: (CellId, &Role), trusted: (CellId, &Role)) -> bool {
        let (to, cell) = (&self.trace.cells[write.0], &self.trace.cells[trusted.0]);
        self.solver.spend(1);
        match (write.1, trusted.1) {
            _ if to.root != cell.root => false,
            (Role::Swap(_), Role::Invariant(_))
                if (&to.offset, to.ty) == (&cell.offset, cell.ty) =>
            {
                true
            }
            (_, Role::Lookup(_)) => false,
            _ => to.is_apart_from(cell, gcd(to.offset.content(), cell.offset.content())),
        }
    }

    /// The bytes that an access covers over a set of iterations. `None` if there are none.
    pub(super) fn footprint(
        &self,
        cell: &Cell,
        role: &Role,
        set: &Cond,
    ) -> Build<'m, Option<Region>> {
        let reach = if let Role::Lookup(reach) = role { reach.clone() } else { Index::default() };
        let (first, last) = (&cell.offset, &cell.offset + &reach);
        let row = if let Root::Row(_, entry) = &cell.root { Some(entry) } else { None };
        let is_fixed = first.is_invariant() && last.is_invariant() && row.is_none();
        if !is_fixed && self.solver.all_empty(&[set, &self.context]) {
            return Ok(None);
        }
        let (start, mut end) = self.range(first, set)?;
        if !reach.is_zero() {
            end = self.range(&last, set)?.1;
        }
        let rows = row.map(|entry| {
            let (first, last) = self.range(entry, set)?;
            Build::Ok(Rows { first, last, stride: entry.content().max(1) })
        });
        Ok(Some(Region {
            pointer: cell.root.pointer().expect("the cell is in memory"),
            rows: rows.transpose()?,
            start,
            end: end + cell.ty.bytes(),
            written: role.written().is_some(),
        }))
    }

    fn covers(&self, outer: &Region, inner: &Region) -> bool {
        let inside = || Cond::le(&outer.start, &inner.start).and(Cond::le(&inner.end, &outer.end));
        is_same_object(outer, inner) && self.solver.implies(&self.context, &inside())
    }

    fn always_meet(&self, a: &Region, b: &Region) -> bool {
        let meet = || Cond::lt(&a.start, &b.end).and(Cond::lt(&b.start, &a.end));
        is_same_object(a, b) && self.solver.implies(&self.context, &meet())
    }
}

fn is_same_object(a: &Region, b: &Region) -> bool {
    a.pointer == b.pointer && a.rows.is_none() && b.rows.is_none()
}

/// Fields of one object share a region, unless the object is written too.
pub(super) fn add_trusted(regions: &mut Vec<Region>, new: Region) {
    let is_field = |region: &Region| {
        is_same_object(region, &new)
            && region.start.as_constant().is_some()
            && region.end.as_constant().is_some()
    };
    let is_written = regions.iter().any(|region| region.written && is_same_object(region, &new));
    if let Some(old) = regions.iter_mut().find(|old| !is_written && is_field(old) && is_field(&new))
    {
        (old.start, old.end) = (old.start.least(&new.start), old.end.greatest(&new.end));
    } else if !regions.contains(&new) {
        regions.push(new);
    }
}
