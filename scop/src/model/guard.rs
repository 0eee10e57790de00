//! Turns what lifting assumed into conditions on parameters, in an order that is safe to check.

use super::*;

/// Sizes and strides stay below this, so that loop bounds made from them cannot overflow.
const MAX_PARAM: i64 = 1 << 40;

impl<'m> Builder<'_, '_, 'm> {
    pub(super) fn assume(&mut self, claim: String, condition: Cond) -> Build<'m, ()> {
        let condition = self.solver.simplify(&condition, &self.context);
        if condition.is_false() {
            return Err(Reason::NeverValid(claim).into());
        }
        let is_plain = |member: &Cond| {
            let is_number = |var| matches!(var, Var::Param(p) if self.invariants.param_type(p) != Scalar::Pointer);
            let plain = |index: &Index| {
                index.magnitude() < 1 << 20
                    && index.degree() == 1
                    && index.atoms().all(|a| matches!(a, Atom::Var(v) if is_number(*v)))
            };
            member.index().is_some_and(plain)
        };
        self.context = self.context.and(condition.filter(is_plain));
        let known = |member: &Cond| {
            let mut earlier = self.invariants.scop.assumptions.iter();
            earlier.any(|earlier| matches!(&earlier.check, Check::Holds(c) if c.and(member) == *c))
        };
        let condition = condition.filter(|member| !known(member));
        if !condition.is_true() {
            self.scop().assumptions.push(Assumption { claim, check: Check::Holds(condition) });
        }
        Ok(())
    }

    /// Demands on parameters come first and in program order, as loads may be safe only after them.
    pub(super) fn assume_demands(&mut self) -> Build<'m, ()> {
        let events = self.trace.events.clone();
        let mut hoisted = rustc_hash::FxHashSet::default();
        for (n, event) in events.iter().enumerate() {
            match *event {
                Event::Demand(place, ref condition, claim) if condition.is_invariant() => {
                    let path = self.trace.path(place).filter(Cond::is_invariant);
                    self.assume(claim.into(), path.negated().or(condition))?;
                }
                Event::Hoist(place, param) => {
                    self.define_param(param, place, hoisted.insert(param), &events[..n])?
                }
                _ => {}
            }
        }
        let mut demands: Vec<(ScopeId, Cond, &str)> = Vec::new();
        for event in &events {
            match *event {
                Event::Demand(_, ref condition, _) if condition.is_invariant() => {}
                Event::Demand(place, ref condition, claim) => {
                    match demands.iter_mut().find(|d| (d.0, d.2) == (place.scope, claim)) {
                        Some(demand) => demand.1 = demand.1.and(condition),
                        None => demands.push((place.scope, condition.clone(), claim)),
                    }
                }
                _ => {}
            }
        }
        for (scope, condition, claim) in demands {
            let domain =
                self.solver.simplify(&self.trace.domain(Place { scope, tick: 0 }), &self.context);
            for member in condition.conjuncts() {
                self.assume(claim.into(), self.solver.everywhere(member, &domain, &self.context))?;
            }
        }
        Ok(())
    }

    /// Notes that the source computes a parameter at a place, so that the guard may if that is reached.
    fn define_param(
        &mut self,
        param: usize,
        place: Place,
        is_first: bool,
        earlier: &[Event],
    ) -> Build<'m, ()> {
        if !is_first && self.scop().params[param].defined.is_true() {
            return Ok(());
        }
        let (path, first) = (self.trace.path(place), self.trace.first_iteration(place));
        let at_first = |condition: &Cond| condition.substitute(&|var| var.at(&first));
        // A row's length is read in the first iteration, once the bounds checks before it pass.
        let checks = earlier.iter().filter_map(|event| match event {
            Event::Demand(at, check, _)
                if !check.is_invariant() && self.dominates(*at, place, &path) =>
            {
                Some(at_first(check))
            }
            _ => None,
        });
        let mut defined = self.solver.simplify(&at_first(&path), &self.context);
        let checks = if defined.is_false() { Cond::TRUE } else { Cond::all(checks) };
        if defined.is_false() {
            let domain = self.solver.simplify(&self.trace.domain(place), &self.context);
            defined = self.solver.project(&domain, &Var::is_param);
            if !self.solver.covers(&domain, &defined, &Var::is_param) {
                return Err(Reason::ControlFlow.into());
            }
        }
        // The condition itself must not need a load that comes later.
        let scop = &self.invariants.scop;
        let later = |var| matches!(var, Var::Param(p) if self.needs(p, &|q| q == param || !earlier.iter().any(|e| matches!(e, Event::Hoist(_, h) if *h == q)) && self.is_hoisted(q)));
        let defined = if is_first { defined.and(checks) } else { defined };
        if defined.mentions(&later) || !is_first && defined.mentions(&|var| matches!(var, Var::Param(p) if scop.params[p].after > scop.params[param].after)) {
            return Err(Reason::ControlFlow.into());
        }
        let before = if is_first { Cond::FALSE } else { scop.params[param].defined.clone() };
        let mut defined = before.or(defined);
        if !path.is_invariant() || !is_first {
            self.assume("values that the nest would load are there to load".into(), defined)?;
            defined = if is_first { Cond::TRUE } else { before.or(at_first(&path)) };
        }
        let after = self.scop().assumptions.len();
        let entry = &mut self.scop().params[param];
        entry.defined = defined;
        if is_first {
            entry.after = after;
        }
        Ok(())
    }

    fn is_hoisted(&self, param: usize) -> bool {
        self.trace
            .events
            .iter()
            .any(|event| matches!(event, Event::Hoist(_, hoisted) if *hoisted == param))
    }

    /// Whether computing a parameter involves one that passes `test`.
    fn needs(&self, param: usize, test: &dyn Fn(usize) -> bool) -> bool {
        let scop = &self.invariants.scop;
        test(param)
            || scop.exprs.mentions(
                scop.params[param].value,
                &|var| matches!(var, Var::Param(p) if self.needs(p, test)),
            )
    }

    /// Assumes that sizes are moderate, that rows are long enough, and that arrays do not overlap.
    pub(super) fn assume_layout(&mut self) -> Build<'m, ()> {
        self.assume_moderate_sizes()?;
        let mut regions = Vec::new();
        for array in 0..self.scop().arrays.len() {
            regions.extend(self.region(array)?);
        }
        for event in self.trace.events.clone() {
            match event {
                Event::Frozen(place, pointer, start, end) => {
                    let (start, end) = (self.range(&start, place)?.0, self.range(&end, place)?.1);
                    let region = Region { pointer, rows: None, start, end, written: false };
                    // A swapped pointer is written too, and has its region already.
                    if !self.trace.swapped.contains(&(
                        pointer,
                        region.start.clone(),
                        (&region.end - &region.start).constant(),
                    )) {
                        add_frozen(&mut regions, region);
                    }
                }
                Event::Uniform(place, param, field) => self.assume_uniform(place, param, &field)?,
                _ => {}
            }
        }
        let claim = "arrays do not overlap".into();
        self.scop().assumptions.push(Assumption { claim, check: Check::Disjoint(regions) });
        Ok(())
    }

    fn assume_moderate_sizes(&mut self) -> Build<'m, ()> {
        let used = |param: usize| {
            let (var, scop) = (Var::Param(param), &self.invariants.scop);
            let in_statement = |id: usize| {
                scop.statements[id].domain.uses(var)
                    || scop.accesses(id).iter().any(|a| a.mentions(&|v| v == var))
            };
            let in_scope = self.trace.events.iter().any(|event| match event {
                Event::Read(cell) | Event::Write(cell, _) => {
                    self.trace.domain(self.place(*cell)).uses(var)
                }
                Event::Demand(_, condition, _) => !condition.is_invariant() && condition.uses(var),
                _ => false,
            });
            ((0..scop.statements.len()).any(in_statement), in_scope)
        };
        let uses: Vec<_> = (0..self.invariants.scop.params.len()).map(used).collect();
        if uses.iter().filter(|found| found.0).count() > self.source.limits.params {
            return Err(Reason::Limit("parameters", "max-params").into());
        }
        let wide = (0..uses.len()).filter(|&p| {
            uses[p] != (false, false) && self.invariants.param_type(p) == Scalar::INDEX
        });
        let limits =
            Cond::all(wide.map(|p| Cond::within(&Var::Param(p).into(), -MAX_PARAM, MAX_PARAM)));
        self.assume("sizes are below 2^40".into(), limits)
    }

    fn range(&self, value: &Index, place: Place) -> Build<'m, (Index, Index)> {
        let range = self.solver.polynomial_range(value, &self.trace.domain(place), &self.context);
        range.ok_or_else(|| Reason::ReadAddress("memory".into()).into())
    }

    /// The memory that an array covers.
    fn region(&mut self, id: ArrayId) -> Build<'m, Option<Region>> {
        let Array { name, element, base, strides } = self.scop().arrays[id].clone();
        let (pointer, start, table) = match base {
            Base::Pointer(pointer, start) => (pointer, start, None),
            Base::Rows(pointer, field, start) => (pointer, start, Some(field)),
            Base::Temporary | Base::Result(_) => return Ok(None),
        };
        let all = self.reads.iter().copied().chain(self.writes.iter().map(|write| write.0));
        let mut uses: Vec<(&Access, Cond)> = Vec::new();
        for cell in all.filter(|cell| self.accesses[cell].array == id) {
            let found = (&self.accesses[&cell], self.domain(self.place(cell)));
            if !uses.contains(&found) && !self.solver.is_empty(&found.1) {
                uses.push(found);
            }
        }
        if uses.is_empty() {
            return Ok(None);
        }
        let unknown = || Reason::Layout(format!("'{name}'"));
        let mut ranges = Vec::new();
        for dimension in 0..strides.len() {
            let subscripts: Vec<_> = uses
                .iter()
                .map(|(access, domain)| (&access.subscripts[dimension], domain))
                .collect();
            ranges.push(if subscripts.iter().all(|entry| entry.0.is_affine()) {
                self.solver.range(&subscripts, &self.context, &Var::is_param).ok_or_else(unknown)?
            } else {
                let each = subscripts.iter().map(|(subscript, domain)| {
                    self.solver.polynomial_range(subscript, domain, &self.context)
                });
                let each = each.collect::<Option<Vec<_>>>().ok_or_else(unknown)?;
                each.into_iter()
                    .reduce(|a, b| (a.0.least(&b.0), a.1.greatest(&b.1)))
                    .ok_or_else(unknown)?
            });
        }
        let mut dimensions: Vec<_> = strides.into_iter().zip(ranges).collect();
        let mut rows = None;
        if let Some(field) = table {
            // The guard reads the table, so the range of rows must not be a guess.
            let reached = Cond::all(
                uses.iter().map(|(_, domain)| self.solver.project(domain, &Var::is_param)),
            );
            self.assume("inner loops run at least once".into(), reached)?;
            let (stride, (first, last)) = dimensions.remove(0);
            rows = Some(Rows {
                first: &field + first * &stride,
                last: field + last * &stride,
                stride: stride.constant(),
            });
        }
        let forward =
            Cond::all(dimensions.iter().map(|(stride, _)| Cond::non_negative(stride.clone())));
        self.assume(format!("the strides of '{name}' are not negative"), forward)?;
        let written = self.scop().is_written(id);
        if written {
            let claim = format!("the rows of '{name}' do not overlap");
            let too_long = |(inner, (first, last)): &(Index, (Index, Index))| {
                let span = self.invariants.expand(&(last - first));
                // Of the cases of a bound, the one that grows fastest.
                let reach = inner
                    * span.rewrite(&|atom| {
                        atom.cases()
                            .map(|(_, a, b)| if a.degree() > b.degree() { a } else { b }.clone())
                    });
                dimensions.iter().any(|(outer, _)| {
                    outer.degree() > inner.degree() && reach.degree() > outer.degree()
                })
            };
            if dimensions.iter().any(too_long) {
                return Err(unknown().into());
            }
            self.assume(claim, distinct_cells(&dimensions, element.bytes()))?;
        }
        let end = &start
            + dimensions.iter().map(|(stride, range)| stride * &range.1).sum::<Index>()
            + element.bytes();
        let start =
            start + dimensions.iter().map(|(stride, range)| stride * &range.0).sum::<Index>();
        Ok(Some(Region { pointer, rows, start, end, written }))
    }

    fn assume_uniform(&mut self, place: Place, param: usize, field: &Field) -> Build<'m, ()> {
        let var = Var::Param(param);
        let scop = &self.invariants.scop;
        let in_guard =
            scop.assumptions.iter().any(|a| matches!(&a.check, Check::Holds(c) if c.uses(var)));
        let demanded = self
            .trace
            .events
            .iter()
            .any(|event| matches!(event, Event::Demand(_, c, _) if c.uses(var)));
        if !in_guard
            && !demanded
            && !self.trace.scopes.iter().any(|s| s.affine.uses(var))
            && !self.trace.cells.iter().any(|c| c.offset.uses(var))
        {
            return Ok(());
        }
        let is_table = self
            .trace
            .cells
            .iter()
            .any(|cell| matches!(cell.root, Root::Row(table, _) if table == field.table));
        if !is_table {
            return Err(Reason::DataExit.into());
        }
        let stride = field.offset.content().max(1);
        let (first, last) = self.range(&field.offset.div_floor(stride), place)?;
        self.assume(
            "inner loops run at least once".into(),
            self.solver.project(&self.domain(place), &Var::is_param),
        )?;
        let offset = Index::iter(0) * stride + field.offset.constant().rem_euclid(stride);
        let args = vec![
            field.read(&mut self.invariants, &offset),
            self.invariants.of_index(&var.into(), Scalar::INDEX),
        ];
        let same = self.scop().exprs.apply(Operator::ICmp(Predicate::Eq), args, Scalar::BOOL);
        let check = Check::Each(same, first, last);
        if self.scop().assumptions.iter().all(|earlier| earlier.check != check) {
            self.scop()
                .assumptions
                .push(Assumption { claim: "all rows have the same length".into(), check });
        }
        Ok(())
    }
}

/// Each stride must pass all that the smaller strides span. Which those are is known only at run
/// time, for strides of the same degree.
fn distinct_cells(dimensions: &[(Index, (Index, Index))], size: i64) -> Cond {
    Cond::all(dimensions.iter().enumerate().map(|(n, (stride, (first, last)))| {
        let spans = dimensions.iter().enumerate().filter(|entry| entry.0 != n).map(
            |(m, (other, (first, last)))| {
                let smaller = match other.degree() == stride.degree() {
                    true => Cond::le(other + i64::from(m < n), stride),
                    false => (m > n).into(),
                };
                Index::select(smaller, other * (last - first), Index::default())
            },
        );
        Cond::le(spans.sum::<Index>() + size, stride).or(Cond::le(last, first))
    }))
}

/// Fields of one object share a region, unless the object is written too.
fn add_frozen(regions: &mut Vec<Region>, new: Region) {
    let is_field = |region: &Region| {
        region.pointer == new.pointer
            && region.start.as_constant().is_some()
            && region.end.as_constant().is_some()
            && region.rows.is_none()
    };
    let written = regions
        .iter()
        .any(|region| region.pointer == new.pointer && region.written && region.rows.is_none());
    if let Some(old) = regions.iter_mut().find(|old| !written && is_field(old) && is_field(&new)) {
        (old.start, old.end) = (old.start.least(&new.start), old.end.greatest(&new.end));
    } else if !regions.contains(&new) {
        regions.push(new);
    }
}
