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

    pub(super) fn uniform_at(&self, param: usize, place: Place) -> Option<&Uniform> {
        self.trace.uniforms.iter().find(|uniform| (uniform.param, uniform.place) == (param, place))
    }

    /// Declines a nest whose scans could run off a table. That cannot happen if no short row stops
    /// the source, if the source checks its subscripts, or if the scans follow its order exactly.
    pub(super) fn check_scans_are_safe(&self) -> Build<'m, ()> {
        let uniforms =
            self.trace.obligations().into_iter().filter_map(|obligation| match obligation {
                Obligation::Uniform(number) => Some(&self.trace.uniforms[number]),
                _ => None,
            });
        let uniforms: Vec<_> =
            uniforms.filter(|uniform| !uniform.field.offset.is_invariant()).collect();
        let exits = self.trace.events.iter().filter_map(|event| match event {
            Event::Demand(place, test, NO_EXIT) => Some((*place, test)),
            _ => None,
        });
        let exits: Vec<_> = exits.collect();
        self.charge(uniforms.len() * (exits.len() + uniforms.len()))?;
        let is_length = |var| uniforms.iter().any(|uniform| var == Var::Param(uniform.param));
        let ends_at_length = |uniform: &&Uniform| {
            let mut loops = self.trace.loops_around(uniform.place.scope).into_iter().enumerate();
            loops.any(|(depth, inner)| {
                uniform.field.offset.uses(Var::Iter(depth)) && inner.bounds.mentions(&is_length)
            })
        };
        let may_stop = exits.iter().any(|exit| exit.1.mentions(&is_length))
            || uniforms.iter().any(ends_at_length);
        let is_checked = |uniform: &&Uniform| {
            let offset = uniform.field.offset.part(Var::is_iter);
            let row = offset.div_exact(offset.content()).expect("the content divides");
            exits.iter().any(|&(place, test)| {
                let bounds_row =
                    |room: &Index| (room + &row).is_invariant() && !room.mentions(&is_length);
                test.inequalities().iter().any(bounds_row)
                    && self.dominates(place, uniform.place, &self.domain(uniform.place))
            })
        };
        if !may_stop
            || uniforms.iter().all(is_checked)
            || uniforms.iter().all(|u| self.is_plain_sweep(u))
        {
            Ok(())
        } else {
            Err(Reason::DataExit.into())
        }
    }

    /// Whether one counter steps through the rows, and gets to all of them in its first run.
    fn is_plain_sweep(&self, Uniform { place, field, .. }: &Uniform) -> bool {
        let moving = field.offset.part(Var::is_iter);
        let [(monomial, _)] = moving.terms() else { return false };
        let [Atom::Var(Var::Iter(depth))] = monomial[..] else { return false };
        let loops = self.trace.loops_around(place.scope);
        let bounds = Cond::all(loops.iter().map(|inner| inner.bounds.clone()));
        // A loop that is tested at its top skips the place, but only in its last iteration.
        let is_loop_test = |test: &Cond| {
            let Some(own) = (0..loops.len()).map(Var::Iter).rfind(|&var| test.uses(var)) else {
                return true;
            };
            let before = test.replace(own, &(Index::from(own) - 1));
            self.solver.implies(&bounds, test) || self.solver.implies(&bounds, &before)
        };
        let first_run = loops[depth].bounds.at(&self.trace.first_iteration(*place)[..depth]);
        self.trace.path(*place).conjuncts().iter().all(is_loop_test)
            && self.solver.implies(&self.domain(*place), &first_run)
    }

    /// The walk reads such a field in the first iteration. If that does not get to the place, its
    /// row may not exist. Any other row will do, since the guard compares them all. Returns when
    /// that one is there.
    pub(super) fn read_in_reached_row(&mut self, param: usize, place: Place) -> Build<'m, Cond> {
        let Some(field) = self.uniform_at(param, place).map(|uniform| uniform.field.clone()) else {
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
            self.moved.insert(param);
        }
        self.when_rows_exist(&[(&field.offset, &set)], [&lowest])
    }
}
