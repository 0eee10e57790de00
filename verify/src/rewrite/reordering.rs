//! Statements that run along other loops.

use super::{Comparison, substituted};
use crate::{Breach, Dependence, Fault, require};
use polynest_model::{Access, Cond, Index, Op, Reordering, StatementId, Var};

impl Comparison<'_> {
    pub(super) fn reordering(&self, reordering: &Reordering) -> Result<(), Fault> {
        let Reordering { statements, old, new, temporaries } = reordering;
        self.check_bijection(old, new)?;
        let cell = |access: &Access| {
            let mut access = access.clone();
            if temporaries.contains(&access.array) {
                let renumbered: Vec<_> = new.iter().map(|i| i.at(&access.subscripts)).collect();
                access.subscripts.splice(..new.len(), renumbered);
            }
            access
        };
        for (id, (before, after)) in self.counterparts(self.after.statements.iter())? {
            let old = if statements.contains(&id) { &old[..] } else { &[] };
            let fits = |access: &&Access| {
                !temporaries.contains(&access.array)
                    || self.before.is_temporary(access.array)
                        && access.subscripts.len() >= new.len()
            };
            require(
                before.depth() >= old.len() && self.before.accesses(id).iter().all(fits),
                Fault::Malformed("a reordering is deeper than what it renumbers"),
            )?;
            let domain = before.domain.at(old);
            require(self.place.implies(&[&domain], &after.domain), Fault::Missed(id))?;
            require(self.place.implies(&[&after.domain], &domain), Fault::Extra(id))?;
            require(after.target == cell(&before.target.at(old)), Fault::Changed("a target"))?;
            self.same_values(before, after, &|op| match substituted(op, &|var| var.at(old)) {
                Op::Load(access) => Op::Load(cell(&access)),
                op => op,
            })?;
        }

        // When the new model runs an instance of the old.
        let time = |id: StatementId| -> Vec<Index> {
            let new = if statements.contains(&id) { &new[..] } else { &[] };
            self.before.statements[id].time(Var::Iter).iter().map(|part| part.at(new)).collect()
        };
        for dependence in Dependence::all(self.before, self.place.solver) {
            let sink: Vec<_> =
                time(dependence.sink).iter().map(|t| dependence.at_sink(t)).collect();
            let in_order = Cond::precedes(&time(dependence.source), &sink);
            self.place.forbid(&dependence, &in_order.negated(), Breach::Reversed)?;
        }
        Ok(())
    }

    /// Proves that two maps of the first iterators undo each other.
    fn check_bijection(&self, old: &[Index], new: &[Index]) -> Result<(), Fault> {
        let is_foreign = |var| !matches!(var, Var::Iter(depth) if depth < old.len());
        let undoes = |first: &[Index], second: &[Index]| {
            let mut parts = second.iter().enumerate();
            parts.all(|(n, part)| !part.mentions(&is_foreign) && part.at(first) == Index::iter(n))
        };
        let is_bijection = old.len() == new.len() && undoes(old, new) && undoes(new, old);
        require(is_bijection, Fault::Malformed("a reordering is not one to one"))
    }
}
