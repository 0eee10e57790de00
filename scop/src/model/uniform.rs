//! Checks that a field beside the pointers of a table is the same in each row that the nest reads.
//!
//! A short row may make the source stop, and a table need be no longer than the source reads. So
//! the guard scans the tables in the source's order, and stops at the first row that differs.

use super::following::Arrival;
use super::guard::ROWS_EXIST;
use super::*;

/// The fields that one loop steps through together.
struct Scan {
    /// The place of the loop in the source order. Of two loops, the one that ends first sorts first.
    order: Vec<usize>,
    /// The number of rows after the first.
    steps: Index,
    /// Whether all fields so far are as in their first rows, after `Var::Iter(0)` steps.
    are_same: ExprId,
}

impl<'m> Builder<'_, '_, 'm> {
    /// The tests of the fields that the nest relies on: of all rows, or of those that the source
    /// has read by the time it arrives somewhere.
    pub(super) fn uniform_checks(&mut self, until: Option<Arrival>) -> Build<'m, Vec<Check>> {
        let (mut scans, mut exist) = (Vec::new(), Vec::new());
        let mut seen = Vec::new();
        for obligation in self.trace.obligations() {
            let Obligation::Uniform(number) = obligation else { continue };
            let Uniform { place, param, field } = self.trace.uniforms[number].clone();
            let is_row =
                |cell: &Cell| matches!(cell.root, Root::Row(table, _) if table == field.table);
            self.charge(self.trace.cells.len() / 4)?;
            if !self.trace.cells.iter().any(is_row) {
                return Err(Reason::DataExit.into());
            }
            let (set, offset) = match until {
                None => (self.trace.domain(place), field.offset.clone()),
                Some(arrival) if self.may_precede(place, arrival) => {
                    let (set, counters) = self.iterations_before(place, arrival);
                    (set, field.offset.at(counters))
                }
                Some(_) => continue,
            };
            let is_own_row = offset.is_invariant()
                && field.read(&mut self.invariants, &offset, None)
                    == self.scop().params[param].value;
            let key = (param, offset.clone(), set.clone());
            if is_own_row || seen.contains(&key) || self.solver.all_empty(&[&set, &self.context]) {
                continue;
            }
            seen.push(key);
            let uniform = Uniform { place, param, field: Field { offset, ..field } };
            exist.push(self.add_to_scans(&uniform, &set, &mut scans)?);
        }
        scans.sort_by(|a, b| a.order.cmp(&b.order));
        let exist = Some(Cond::all(exist)).filter(|exist| !exist.is_true()).map(Check::Holds);
        let scans =
            scans.into_iter().map(|scan| Check::Each(scan.are_same, vec![[0.into(), scan.steps]]));
        Ok(exist.into_iter().chain(scans).collect())
    }

    pub(super) fn add_uniform_checks(&mut self, checks: Vec<Check>) {
        for check in checks {
            let is_scan = matches!(check, Check::Each(..));
            self.add_check(
                if is_scan { "all rows have the same length" } else { ROWS_EXIST },
                check,
            );
        }
    }

    /// Returns when the rows that the scan reads are there.
    fn add_to_scans(
        &mut self,
        uniform: &Uniform,
        set: &Cond,
        scans: &mut Vec<Scan>,
    ) -> Build<'m, Cond> {
        let Uniform { place, param, field } = uniform;
        let stride = field.offset.content().max(1);
        let row = field.offset.div_floor(stride);
        let (first, last) = self.range(&row, set)?;
        let exist = self.when_rows_exist(&[(&row, set)], [&first, &last])?;
        let mut order = self.trace.order(*place);
        let depth = (0..order.len()).rfind(|&depth| row.uses(Var::Iter(depth))).unwrap_or(0);
        order.splice(depth + 1.., [usize::MAX]);
        let steps = &last - &first;
        let is_downwards = row.coefficient(Var::Iter(depth)) < 0;
        let row = if is_downwards { last - Index::iter(0) } else { first + Index::iter(0) };
        let offset = row * stride + field.offset.constant().rem_euclid(stride);

        let shared = scans.iter().position(|scan| (&scan.order, &scan.steps) == (&order, &steps));
        let so_far = shared.map(|n| scans.remove(n).are_same);
        let args = vec![
            field.read(&mut self.invariants, &offset, so_far),
            self.invariants.of_index(&Var::Param(*param).into(), Scalar::INDEX),
        ];
        let exprs = &mut self.scop().exprs;
        let is_same = exprs.apply(Operator::ICmp(Predicate::Eq), args, Scalar::BOOL);
        let are_same = so_far.map_or(is_same, |so_far| {
            exprs.apply(Operator::And, vec![so_far, is_same], Scalar::BOOL)
        });
        scans.push(Scan { order, steps, are_same });
        Ok(exist)
    }

    /// The walk reads such a field in the first iteration. If that does not get to the place, its
    /// row may not exist. Any other row will do, since the guard compares them all. Returns when
    /// that one is there.
    pub(super) fn read_in_reached_row(&mut self, param: usize, place: Place) -> Build<'m, Cond> {
        let is_here = |uniform: &&Uniform| (uniform.param, uniform.place) == (param, place);
        let Some(Uniform { field, .. }) = self.trace.uniforms.iter().find(is_here).cloned() else {
            return Ok(Cond::TRUE);
        };
        let set = self.trace.domain(place);
        let (lowest, _) = self.range(&field.offset, &set)?;
        let first = field.offset.at(&self.trace.first_iteration(place));
        if !self.solver.implies(&self.context, &Cond::equal(&lowest, first)) {
            if self.trace.ledger.accesses().any(|entry| *entry.1 == Role::Invariant(Some(param))) {
                return Err(Reason::ControlFlow.into());
            }
            self.scop().params[param].value = field.read(&mut self.invariants, &lowest, None);
        }
        self.when_rows_exist(&[(&field.offset, &set)], [&lowest])
    }
}
