//! Runs a flat loop over a whole matrix row by row, as the other statements see that matrix.
//!
//!     for x < n*m: a[x] = b[x]    =>    for i < n: for j < m: a[i*m + j] = b[i*m + j]

use super::strides::divide;
use super::*;
use crate::trace::Loop;

/// A constant stride of fewer elements is a field or a channel, not a row.
const MIN_ROW: i64 = 16;

impl<'m> Builder<'_, '_, 'm> {
    pub(super) fn split_flat_loops(&mut self) -> Build<'m, ()> {
        let cells: Vec<_> =
            self.writes.iter().map(|write| write.0).chain(self.reads.clone()).collect();
        let loops = cells.iter().filter_map(|&cell| self.loop_of(self.place(cell)));
        for id in loops.collect::<std::collections::BTreeSet<_>>() {
            if let Some(extents) = self.extents(id, &cells) {
                self.split(id, extents)?;
            }
        }
        Ok(())
    }

    fn loop_of(&self, place: Place) -> Option<usize> {
        self.trace.scopes[place.scope].within
    }

    /// The extents of the matrix that a loop runs through, the outermost first.
    fn extents(&mut self, id: usize, cells: &[CellId]) -> Option<Vec<Index>> {
        let Loop { entry, first, last, .. } = &self.trace.loops[id];
        let counter = Var::Iter(self.trace.depth(*entry));
        let all = cells.iter().map(|&cell| &self.trace.cells[cell]);
        let (own, others): (Vec<_>, Vec<_>) =
            all.partition(|cell| self.loop_of(cell.place) == Some(id));
        let is_flat = |cell: &&Cell| {
            matches!(cell.root, Root::Fixed(_))
                && cell.offset.slope(counter).is_some_and(|slope| slope.as_constant().is_some())
                && cell.offset.replace(counter, &0.into()).is_invariant()
                && !self.trace.scopes[cell.place.scope].affine.uses(counter)
        };
        let has_inner = self.trace.loops.iter().any(|inner| self.loop_of(inner.entry) == Some(id));
        // What the guard reads of a table is worked out later, from the loop as it is.
        let is_scanned =
            |place: Place, offset: &Index| offset.uses(counter) && self.loop_of(place) == Some(id);
        let scans = self
            .trace
            .uniforms
            .iter()
            .any(|uniform| is_scanned(uniform.place, &uniform.field.offset))
            || self.trace.ledger.accesses().any(|(cell, role)| match role {
                Role::Lookup(reach) => [reach, &self.trace.cells[cell].offset]
                    .iter()
                    .any(|part| is_scanned(self.place(cell), part)),
                _ => false,
            });
        self.solver.spend(self.trace.cells.len() / 8);
        if has_inner
            || scans
            || !own.iter().all(is_flat)
            || !first.is_invariant()
            || !last.is_invariant()
        {
            return None;
        }
        let mut rows = own.iter().filter(|cell| cell.offset.uses(counter)).flat_map(|cell| {
            others
                .iter()
                .filter(|other| other.root == cell.root)
                .map(|other| self.row_lengths(other))
        });
        let rows = rows.find(|rows| !rows.is_empty())?;
        let count = self.invariants.expand(&(last - first + 1));
        let exact =
            |value: &Index, by: &Index| Some(divide(value, by, false)).filter(|q| q * by == *value);
        let mut extents = vec![rows[0].clone()];
        for pair in rows.windows(2) {
            extents.insert(0, exact(&pair[1], &pair[0])?);
        }
        let plane = rows.last()?;
        // A length that no other loop knows is that of a container.
        let is_known = |var| {
            plane.uses(var)
                || others.iter().any(|cell| {
                    self.trace
                        .loops_around(cell.place.scope)
                        .iter()
                        .any(|other| other.last.uses(var))
                        && cell.offset.part(Var::is_iter).terms().len() > 1
                })
        };
        let outer = match exact(&count, plane) {
            Some(outer) if outer.as_constant() != Some(1) => outer,
            None if count.as_constant().is_none() && !count.mentions(&is_known) => {
                self.invariants.quotient(&count, plane)
            }
            _ => return None,
        };
        extents.insert(0, outer);
        extents.iter().all(Index::is_affine).then_some(extents)
    }

    /// The elements from one row to the next, then from one plane to the next, and so on.
    fn row_lengths(&self, cell: &Cell) -> Vec<Index> {
        let slopes =
            (0..self.trace.depth(cell.place)).filter_map(|d| cell.offset.slope(Var::Iter(d)));
        let mut rows: Vec<_> =
            slopes.filter_map(|slope| slope.div_exact(cell.ty.bytes())).collect();
        rows.retain(|row| match row.as_constant() {
            Some(length) => length > MIN_ROW,
            None => row.is_invariant() && row.terms().iter().all(|term| term.1 > 0),
        });
        rows.sort_by_key(|row| (row.degree(), row.magnitude()));
        rows.dedup();
        rows
    }

    /// Replaces a loop by one for each extent. It stays on as the innermost of them.
    fn split(&mut self, id: usize, extents: Vec<Index>) -> Build<'m, ()> {
        let Loop { mut entry, first, last, .. } = self.trace.loops[id].clone();
        let cells = extents.iter().fold(Index::from(1), |product, extent| product * extent);
        let count = self.invariants.expand(&(last - &first + 1));
        let rows = Cond::all(extents[1..].iter().map(|extent| Cond::le(1, extent)));
        self.assume("flat loops cover whole rows".into(), rows.and(Cond::equal(cells, count)))?;
        let (depth, mut flat) = (self.trace.depth(entry), Index::default());
        for (n, extent) in extents.iter().enumerate() {
            let (counter, last) = (Index::iter(depth + n), extent - 1);
            let bounds = Cond::within(&counter, 0, &last);
            let level = Loop { entry, first: 0.into(), last, bounds };
            flat = flat * extent + counter;
            if n + 1 == extents.len() {
                self.trace.loops[id] = level;
                break;
            }
            let (within, data) = (Some(self.trace.loops.len()), self.trace.data(entry));
            self.trace.loops.push(level);
            self.trace.scopes.push(Scope { within, affine: Cond::TRUE, data });
            entry.scope = self.trace.scopes.len() - 1;
        }
        let (counter, flat) = (Var::Iter(depth), flat + first);
        let Trace { cells, terms, scopes, .. } = &mut self.trace;
        for cell in cells.iter_mut().filter(|cell| scopes[cell.place.scope].within == Some(id)) {
            cell.offset = cell.offset.replace(counter, &flat);
        }
        for term in terms.iter_mut().filter(|term| scopes[term.place.scope].within == Some(id)) {
            match &mut term.term {
                Term::Index(index) => *index = index.replace(counter, &flat),
                Term::Test(test) => *test = test.replace(counter, &flat),
                _ => {}
            }
        }
        for scope in scopes.iter_mut().filter(|scope| scope.within == Some(id)) {
            scope.affine = scope.affine.replace(counter, &flat);
        }
        Ok(())
    }
}
