//! The memory that each array covers, and the checks that keep its rows apart.

use super::guard::ROWS_EXIST;
use super::*;

impl<'m> Builder<'_, '_, 'm> {
    /// The memory that an array covers.
    pub(super) fn region(&mut self, id: ArrayId) -> Build<'m, Option<Region>> {
        let Array { name, element, base, strides, .. } = self.scop().arrays[id].clone();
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
            let (stride, (first, last)) = dimensions.remove(0);
            let subscripts: Vec<_> =
                uses.iter().map(|(access, set)| (&access.subscripts[0], set)).collect();
            let exist = self.when_rows_exist(&subscripts, [&first, &last])?;
            // The planner gains from knowing that these loops are not empty.
            let reached = uses.iter().map(|entry| self.solver.project(&entry.1, &Var::is_param));
            self.assume("inner loops run at least once".into(), Cond::all(reached))?;
            self.add_check(ROWS_EXIST, Check::Holds(self.solver.simplify(&exist, &self.context)));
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
