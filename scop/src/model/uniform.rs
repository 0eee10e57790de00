//! Checks that a field beside the pointers of a table is the same in each row that the nest reads.

use super::*;

impl<'m> Builder<'_, '_, 'm> {
    /// The test for each such field that the nest relies on.
    pub(super) fn uniform_checks(&mut self) -> Build<'m, Vec<Assumption>> {
        let mut checks: Vec<Assumption> = Vec::new();
        for obligation in self.trace.obligations() {
            let Obligation::Uniform(number) = obligation else { continue };
            let check = self.uniform_check(&self.trace.uniforms[number].clone())?;
            if checks.iter().all(|earlier| earlier.check != check) {
                checks.push(Assumption { claim: "all rows have the same length".into(), check });
            }
        }
        Ok(checks)
    }

    /// The walk reads such a field in the first iteration. If that does not get to the place, its
    /// row may not exist. Any other row will do, since the guard compares them all.
    pub(super) fn read_in_reached_row(&mut self, param: usize, place: Place) -> Build<'m, ()> {
        let is_here = |uniform: &&Uniform| (uniform.param, uniform.place) == (param, place);
        let Some(Uniform { field, .. }) = self.trace.uniforms.iter().find(is_here).cloned() else {
            return Ok(());
        };
        let (lowest, _) = self.range(&field.offset, &self.trace.domain(place))?;
        let first = field.offset.at(&self.trace.first_iteration(place));
        if self.solver.implies(&self.context, &Cond::equal(&lowest, first)) {
            return Ok(());
        }
        if self.trace.ledger.accesses().any(|entry| *entry.1 == Role::Invariant(Some(param))) {
            return Err(Reason::ControlFlow.into());
        }
        self.scop().params[param].value = field.read(&mut self.invariants, &lowest);
        Ok(())
    }

    fn uniform_check(&mut self, Uniform { place, param, field }: &Uniform) -> Build<'m, Check> {
        let is_row = |cell: &Cell| matches!(cell.root, Root::Row(table, _) if table == field.table);
        if !self.trace.cells.iter().any(is_row) {
            return Err(Reason::DataExit.into());
        }
        let stride = field.offset.content().max(1);
        let (first, last) =
            self.range(&field.offset.div_floor(stride), &self.trace.domain(*place))?;
        self.assume_reached(&self.domain(*place))?;
        let offset = Index::iter(0) * stride + field.offset.constant().rem_euclid(stride);
        let args = vec![
            field.read(&mut self.invariants, &offset),
            self.invariants.of_index(&Var::Param(*param).into(), Scalar::INDEX),
        ];
        let same = self.scop().exprs.apply(Operator::ICmp(Predicate::Eq), args, Scalar::BOOL);
        Ok(Check::Each(same, vec![[first, last]]))
    }
}
