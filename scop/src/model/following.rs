//! Lets the guard follow a pointer only after the pointer's cell has passed.
//!
//!     for t { to->layer = ..; use(now->layer->weights) }
//!
//! The guard reads `now->layer` before the nest has run. If `to` is `now`, that gives a stale
//! pointer, and the overlap check would find out only after reading `weights` through it. So
//! before a load or a division that may trap, the cells that the source has read up to there are
//! tested against the writes that it has made up to there. Those need no later value, which is
//! what lets this test come first.

use super::trusted::add_trusted;
use super::*;

/// How the source first gets to a place.
#[derive(Clone, Copy)]
pub(super) struct Arrival<'a> {
    pub place: Place,
    /// The counters of the loops around it, if that is in their first iteration. Else empty.
    pub first: &'a [Index],
}

impl<'m> Builder<'_, '_, 'm> {
    /// The tests that must pass before the guard does what the source does at a place: one for each
    /// write, against the trusted cells that it may have changed.
    pub(super) fn checks_before(&mut self, arrival: Arrival) -> Build<'m, Vec<Check>> {
        let writes: Vec<_> = self
            .writes_in_memory()
            .filter(|write| self.may_precede(self.place(write.0), arrival))
            .collect();
        let trusted = self.trace.ledger.accesses().filter(|entry| entry.1.is_trusted());
        let exposed: Vec<_> =
            trusted.filter(|entry| self.is_exposed(*entry, &writes, arrival)).collect();
        let (mut checks, mut tested) = (Vec::new(), Vec::new());
        for &write in &writes {
            self.charge(exposed.len())?;
            // A test of the first iteration says nothing of the others.
            let shared =
                |cell: CellId| (cell, self.shared_counters(self.place(cell), arrival).len());
            let key = |cell: CellId| [shared(write.0), shared(cell)];
            let is_open = |cell: &&(CellId, &Role)| {
                !self.tested.contains(&key(cell.0)) && !self.is_harmless(write, **cell)
            };
            let open: Vec<_> = exposed.iter().filter(is_open).collect();
            if open.is_empty() {
                continue;
            }
            let Some((written, exists)) = self.footprint_before(write, arrival)? else { continue };
            checks.push(Check::Holds(exists));
            let mut regions = vec![written];
            for &cell in open {
                tested.push(key(cell.0));
                if let Some((region, _)) = self.footprint_before(cell, arrival)? {
                    add_trusted(&mut regions, region);
                }
            }
            checks.push(Check::Disjoint(regions));
        }
        self.tested.extend(tested);
        Ok(checks)
    }

    pub(super) fn may_precede(&self, at: Place, arrival: Arrival) -> bool {
        self.solver.spend(1);
        if at.tick >= arrival.place.tick {
            return self.may_come_round_before(at, arrival);
        }
        let path = self.trace.path(arrival.place).filter(Cond::is_invariant);
        path.is_true() || !self.solver.all_empty(&[&path, &self.domain(at)])
    }

    /// Whether a later place may be reached before the arrival, in an earlier iteration.
    pub(super) fn may_come_round_before(&self, later: Place, arrival: Arrival) -> bool {
        arrival.first.is_empty()
            && self.trace.shared_depth(later, arrival.place) > 0
            && !self.dominates(arrival.place, later, &self.domain(later))
    }

    /// Whether the source may have read a cell after one of the writes, by the time it arrives.
    fn is_exposed(
        &self,
        (cell, role): (CellId, &Role),
        writes: &[(CellId, &Role)],
        arrival: Arrival,
    ) -> bool {
        let (place, Some(first_write)) = (self.place(cell), writes.first()) else { return false };
        if place.tick >= arrival.place.tick {
            // The guard has drawn no conclusion from a load that it has yet to make.
            let is_pending =
                matches!(role, Role::Invariant(Some(param)) if self.pending.contains(param));
            return !is_pending && self.may_come_round_before(place, arrival);
        }
        let is_read_again = self.shared_counters(place, arrival).len() < self.trace.depth(place);
        self.place(first_write.0).tick < place.tick || is_read_again
    }

    /// The counters, on arrival, of the loops that are around an earlier place too.
    pub(super) fn shared_counters<'a>(&self, earlier: Place, arrival: Arrival<'a>) -> &'a [Index] {
        &arrival.first[..self.trace.shared_depth(earlier, arrival.place).min(arrival.first.len())]
    }

    /// The iterations in which a place has been reached on arrival, and the counters that they share.
    pub(super) fn iterations_before<'a>(
        &self,
        earlier: Place,
        arrival: Arrival<'a>,
    ) -> (Cond, &'a [Index]) {
        let counters = self.shared_counters(earlier, arrival);
        let inner = self.trace.loops_around(earlier.scope).into_iter().skip(counters.len());
        let set = Cond::all(inner.map(|inner| inner.bounds.clone())).and(self.trace.path(earlier));
        (set.at(counters), counters)
    }

    /// What an access has covered on arrival, and when the guard can read the pointers to its rows.
    fn footprint_before(
        &self,
        (cell, role): (CellId, &Role),
        arrival: Arrival,
    ) -> Build<'m, Option<(Region, Cond)>> {
        let cell = &self.trace.cells[cell];
        let (set, counters) = self.iterations_before(cell.place, arrival);
        let role = match role {
            Role::Lookup(reach) => Role::Lookup(reach.at(counters)),
            role => role.clone(),
        };
        let cell = cell.at(counters);
        let Some(region) = self.footprint(&cell, &role, &set)? else { return Ok(None) };
        let exists = match (&cell.root, &region.rows) {
            (Root::Row(_, entry), Some(rows)) => {
                self.when_rows_exist(&[(entry, &set)], [&rows.first, &rows.last])?
            }
            _ => Cond::TRUE,
        };
        Ok(Some((region, exists)))
    }
}
