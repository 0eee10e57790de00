//! The memory that each array covers, and the checks that keep arrays and their rows apart.

use super::*;
use polynest_llvm::Kind;

/// Sizes and strides stay below this, so that loop bounds made from them cannot overflow.
const MAX_PARAM: i64 = 1 << 40;

impl<'m> Builder<'_, '_, 'm> {
    /// Assumes that sizes are moderate, that rows are long enough, and that arrays do not overlap.
    pub(super) fn assume_layout(&mut self) -> Build<'m, ()> {
        self.assume_moderate_sizes()?;
        self.check_tables_are_left_alone()?;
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
        let mut regions: Vec<_> = groups.into_iter().map(|group| group.1).collect();
        regions.extend(self.errno_region()?);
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

    /// Rows are reached through the pointers that their table holds when the nest starts.
    fn check_tables_are_left_alone(&self) -> Build<'m, ()> {
        for &row in self.accesses.keys() {
            let Root::Row(table, entry) = &self.trace.cells[row].root else { continue };
            for event in &self.trace.events {
                let Event::Write(write, _) = event else { continue };
                let Cell { root, offset, ty, .. } = &self.trace.cells[*write];
                let period = gcd(entry.content(), offset.content()).max(1);
                let gap = (offset.constant() - entry.constant()).rem_euclid(period);
                if *root == Root::Fixed(*table) && !(8..=period - ty.bytes()).contains(&gap) {
                    return Err(Reason::Pointer.into());
                }
            }
        }
        Ok(())
    }

    /// Whether two arrays are different fields of one array of structures, and so never overlap.
    fn are_interleaved(&self, a: ArrayId, b: ArrayId) -> bool {
        let cells = |array: ArrayId| {
            let own = self.accesses.iter().filter(move |entry| entry.1.array == array);
            own.map(|entry| &self.trace.cells[*entry.0])
                .filter(|cell| !matches!(cell.root, Root::Temporary(..)))
        };
        let period = cells(a).chain(cells(b)).fold(0, |g, cell| gcd(g, cell.offset.content()));
        let apart = |a: &Cell, b: &Cell| {
            let gap = (b.offset.constant() - a.offset.constant()).rem_euclid(period);
            matches!(a.root, Root::Fixed(_))
                && a.root == b.root
                && (a.ty.bytes()..=period - b.ty.bytes()).contains(&gap)
        };
        period > 0
            && cells(a).next().is_some()
            && cells(b).next().is_some()
            && cells(a).all(|a| cells(b).all(|b| apart(a, b)))
    }

    /// Calls write `errno`, which the nest may reach through any pointer to a lone `int`.
    fn errno_region(&mut self) -> Build<'m, Option<Region>> {
        const LOCATION: &str = "__errno_location";
        let mut suspects = Vec::new();
        for event in &self.trace.events {
            match event {
                Event::Frozen(_, pointer, start, end) if end - start == 4.into() => {
                    suspects.push(*pointer)
                }
                Event::Read(cell) | Event::Write(cell, _) => {
                    if let Cell { root: Root::Fixed(pointer), offset, ty: Scalar::Int(32), .. } =
                        &self.trace.cells[*cell]
                        && offset.is_invariant()
                    {
                        suspects.push(*pointer);
                    }
                }
                _ => {}
            }
        }
        let calls = self.trace.turn.is_some()
            || self.trace.events.iter().any(|e| matches!(e, Event::Call(..)));
        if suspects.is_empty() || !calls {
            return Ok(None);
        }
        let mut inputs =
            suspects.into_iter().filter_map(|pointer| self.invariants.input_value(pointer));
        let is_location = |kind| matches!(kind, Kind::Call { name, .. } if name == LOCATION);
        if inputs.any(|input| is_location(self.source.analyses.kind(input))) {
            return Err(Reason::UsesErrno.into());
        }
        let always = self.scop().exprs.constant(1, Scalar::BOOL);
        let call = Operator::Library(LOCATION.into(), None);
        let pointer = self.scop().exprs.apply(call, vec![always], Scalar::Pointer);
        Ok(Some(Region { pointer, rows: None, start: 0.into(), end: 4.into(), written: true }))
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
                // Two pointers may lie far apart, and their distance is in no arithmetic.
                Event::Branch(condition) => {
                    condition.uses(var) && !self.invariants.is_distance(param)
                }
                _ => false,
            });
            let in_value = self.trace.terms.iter().any(|definition| match &definition.term {
                Term::Index(index) => index.uses(var),
                _ => false,
            });
            ((0..scop.statements.len()).any(in_statement), in_scope || in_value)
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
        range.ok_or_else(|| Reason::Pointer.into())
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
        let check = Check::Each(same, vec![[first, last]]);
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
