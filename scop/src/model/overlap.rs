//! The guard's last step: that nothing which is written overlaps anything else in the ledger.

use super::*;
use polynest_llvm::Kind;

pub(super) const NO_OVERLAP: &str = "arrays do not overlap";

impl<'m> Builder<'_, '_, 'm> {
    pub(super) fn assume_no_overlap(&mut self) -> Build<'m, ()> {
        let (arrays, mut regions): (Vec<_>, Vec<_>) = self.array_regions()?.into_iter().unzip();
        regions.extend(self.errno_region()?);
        self.add_trusted_regions(&arrays, &mut regions)?;
        let uniform = self.uniform_checks(None)?;
        let disjoint =
            |regions| Assumption { claim: NO_OVERLAP.into(), check: Check::Disjoint(regions) };
        // A table is read only once the sizes that say how far are known to stay as they are.
        let blocks: Vec<_> =
            regions.iter().filter(|region| region.rows.is_none()).cloned().collect();
        if !uniform.is_empty() && blocks.iter().any(|region| region.written) {
            self.scop().assumptions.push(disjoint(blocks));
        }
        self.add_uniform_checks(uniform);
        self.scop().assumptions.push(disjoint(regions));
        Ok(())
    }

    /// One region for each array, or for all the fields of one array of structures.
    fn array_regions(&mut self) -> Build<'m, Vec<(Vec<ArrayId>, Region)>> {
        let mut groups: Vec<(Vec<ArrayId>, Region)> = Vec::new();
        for array in 0..self.scop().arrays.len() {
            let Some(new) = self.region(array)? else { continue };
            let fits = |group: &&mut (Vec<ArrayId>, Region)| {
                group.0.iter().all(|&other| self.are_interleaved(array, other))
            };
            match groups.iter_mut().find(fits) {
                Some((arrays, old)) => {
                    arrays.push(array);
                    (old.start, old.end) =
                        (old.start.least(&new.start), old.end.greatest(&new.end));
                    old.written |= new.written;
                }
                None => groups.push((vec![array], new)),
            }
        }
        Ok(groups)
    }

    /// Whether two arrays are different fields of one array of structures, and so never overlap.
    fn are_interleaved(&self, a: ArrayId, b: ArrayId) -> bool {
        self.solver.spend(self.accesses.len() / 4);
        let cells = |array: ArrayId| {
            let own = self.accesses.iter().filter(move |entry| entry.1.array == array);
            own.map(|entry| &self.trace.cells[*entry.0])
                .filter(|cell| !matches!(cell.root, Root::Temporary(..)))
        };
        let period = cells(a).chain(cells(b)).fold(0, |g, cell| gcd(g, cell.offset.content()));
        period > 0
            && cells(a).next().is_some()
            && cells(b).next().is_some()
            && cells(a).all(|a| cells(b).all(|b| a.is_apart_from(b, period)))
    }

    /// Calls write `errno`, which the nest may reach through any pointer to integers.
    fn errno_region(&mut self) -> Build<'m, Option<Region>> {
        let mut effects = self.trace.ledger.effects();
        let calls =
            effects.any(|(_, effect)| matches!(effect, Effect::Call(_) | Effect::OrderedCall));
        drop(effects);
        let cells = self.trace.ledger.accesses().map(|(cell, _)| &self.trace.cells[cell]);
        let integers = cells.filter(|cell| matches!(cell.ty, Scalar::Int(..=32)));
        let suspects: Vec<_> = integers.filter_map(|cell| cell.root.pointer()).collect();
        if suspects.is_empty() || !calls {
            return Ok(None);
        }
        let location = self.source.analyses.module().errno_function().ok_or(Reason::UsesErrno)?;
        let mut inputs =
            suspects.into_iter().filter_map(|pointer| self.invariants.input_value(pointer));
        let is_location = |kind| matches!(kind, Kind::Call { name, .. } if name == location);
        if inputs.any(|input| is_location(self.source.analyses.kind(input))) {
            return Err(Reason::UsesErrno.into());
        }
        let always = self.scop().exprs.constant(1, Scalar::BOOL);
        let call = Operator::Library(location.into(), None);
        let pointer = self.scop().exprs.apply(call, vec![always], Scalar::Pointer);
        Ok(Some(Region { pointer, rows: None, start: 0.into(), end: 4.into(), written: true }))
    }
}
