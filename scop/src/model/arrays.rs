//! Recovers arrays and subscripts from byte offsets.
//!
//!     8*n*i + 8*j - 8        =>    a[i][j - 1], with strides (8*n, 8)
//!
//! Any such split adds up to the right address, so a wrong guess costs only speed: the guard
//! checks that different subscripts of a written array name different cells.

use super::*;
use polynest_llvm::Kind;

/// A constant multiple of a stride up to this is a step within its dimension.
const MAX_STEP: i64 = 4;

/// The offset of `dim[0].sm` in the `CFI_cdesc_t` of flang.
const FIRST_STRIDE: i64 = 40;

/// The cells of one array have the same root, up to the row, and the same size.
#[derive(PartialEq, Clone)]
struct Key(Root, i64, Option<i64>);

impl<'m> Builder<'_, '_, 'm> {
    pub(super) fn find_arrays(&mut self) -> Build<'m, ()> {
        let mut cells: Vec<CellId> =
            self.writes.iter().map(|write| write.0).chain(self.reads.iter().copied()).collect();
        cells.sort();
        let mut groups: Vec<(Key, Vec<CellId>)> = Vec::new();
        for &cell in &cells {
            let key = self.key(cell, &cells);
            match groups.iter_mut().find(|group| group.0 == key) {
                Some(group) => group.1.push(cell),
                None => groups.push((key, vec![cell])),
            }
        }
        groups.iter().try_for_each(|(key, cells)| self.add_array(&key.0, cells))
    }

    fn key(&self, cell: CellId, all: &[CellId]) -> Key {
        let Cell { root, offset, ty, .. } = &self.trace.cells[cell];
        let all = || all.iter().map(|&other| &self.trace.cells[other]);
        if let Root::Row(table, at) = root {
            let tables = all().filter_map(|other| match &other.root {
                Root::Row(same, at) if same == table => Some(at.content()),
                _ => None,
            });
            let stride = Some(tables.fold(0, gcd)).filter(|&stride| stride != 0).unwrap_or(8);
            let field = Index::from(Var::Row) * stride + at.constant().rem_euclid(stride);
            return Key(Root::Row(*table, field), ty.bytes(), None);
        }
        // The fields of a structure are cells of their own, so that others may lie between them.
        let mut same = all().filter(|other| other.root == *root && other.ty.bytes() == ty.bytes());
        let is_field = same.all(|other| other.offset.as_constant().is_some());
        Key(root.clone(), ty.bytes(), is_field.then_some(offset.constant()))
    }

    pub(super) fn add_array(&mut self, root: &Root, cells: &[CellId]) -> Build<'m, ()> {
        let id = self.scop().arrays.len();
        let types = cells.iter().map(|&cell| self.trace.cells[cell].ty);
        let mut element = types.min_by_key(|ty| !ty.is_float()).expect("an array has a cell");
        let (name, base, strides, subscripts) = match root {
            Root::Temporary(_, rank) => {
                // In memory, LLVM packs the bits of a vector of `i1`, but gives a scalar a byte.
                if let Scalar::Int(_) = element {
                    element = Scalar::Int((element.bytes() * 8) as _);
                }
                let subscripts = vec![(0..*rank).map(Index::iter).collect(); cells.len()];
                (format!("t{id}"), Base::Temporary, Vec::new(), subscripts)
            }
            Root::Result(number) => (
                format!("result{number}"),
                Base::Result(*number),
                Vec::new(),
                vec![Vec::new(); cells.len()],
            ),
            Root::Fixed(pointer) | Root::Row(pointer, _) => {
                let name = self.invariants.name(*pointer).unwrap_or_else(|| format!("array{id}"));
                let written =
                    cells.iter().find(|&&cell| self.writes.iter().any(|write| write.0 == cell));
                let (start, mut strides, mut subscripts) =
                    match (self.delinearize(cells, element.bytes()), written) {
                        (Some(layout), _) => layout,
                        (None, None) => (
                            Index::default(),
                            vec![1.into()],
                            cells
                                .iter()
                                .map(|&c| vec![self.trace.cells[c].offset.clone()])
                                .collect(),
                        ),
                        (None, Some(&cell)) => {
                            let reason = Reason::WriteAddress(format!("'{name}'"));
                            return Err(Decline { reason, at: self.trace.cells[cell].source });
                        }
                    };
                if subscripts.iter().all(|s| s.last().is_some_and(Index::is_zero)) {
                    if strides.iter().any(|stride| self.is_versioned(stride, element)) {
                        return Err(Reason::Strided(format!("'{name}'")).into());
                    }
                    if let Some(first) =
                        strides.iter().position(|stride| self.is_first_of_descriptor(stride))
                    {
                        let contiguous = Cond::equal(strides.remove(first), element.bytes());
                        self.assume(format!("'{name}' is contiguous"), contiguous)?;
                        for subscripts in &mut subscripts {
                            subscripts.pop();
                            subscripts[first..].rotate_left(1);
                        }
                    }
                }
                let base = match root {
                    Root::Row(_, field) => {
                        let stride = field.coefficient(Var::Row);
                        strides.insert(0, stride.into());
                        for (&cell, subscripts) in cells.iter().zip(&mut subscripts) {
                            let Root::Row(_, at) = &self.trace.cells[cell].root else {
                                unreachable!("cells share their key")
                            };
                            let row = (at - field.constant()).div_exact(stride);
                            subscripts
                                .insert(0, row.ok_or_else(|| Reason::Layout(format!("'{name}'")))?);
                        }
                        Base::Rows(*pointer, field.constant().into(), start)
                    }
                    _ => Base::Pointer(*pointer, start),
                };
                let taken = self.scop().arrays.iter().any(|array| array.name == name);
                (if taken { format!("{name}_{id}") } else { name }, base, strides, subscripts)
            }
        };
        self.scop().arrays.push(Array { name, element, base, strides });
        self.accesses.extend(
            cells
                .iter()
                .zip(subscripts)
                .map(|(&cell, subscripts)| (cell, Access::new(id, subscripts))),
        );
        Ok(())
    }

    /// Whether the program compares a stride with the element size, as flang does to pick between
    /// two versions of a loop. The version with unit strides is a nest of its own.
    fn is_versioned(&self, stride: &Index, element: Scalar) -> bool {
        let (invariants, analyses) = (&self.invariants, self.source.analyses);
        let is_test = |user: polynest_llvm::Value<'m>| match analyses.kind(user) {
            Kind::Apply(Operator::ICmp(Predicate::Eq | Predicate::Ne), _, args) => {
                matches!(analyses.kind(args[1]), Kind::Constant(size) if size as i64 == element.bytes())
            }
            _ => false,
        };
        let is_tested = |var| matches!(var, Var::Param(p) if invariants.input_value(invariants.scop.params[p].value).is_some_and(|input| input.users().into_iter().any(is_test)));
        stride.content() == 1 && stride.mentions(&is_tested)
    }

    /// Whether a stride is read from where Fortran's array descriptors keep that of the first dimension.
    fn is_first_of_descriptor(&self, stride: &Index) -> bool {
        let ([(monomial, 1)], 0) = (stride.terms(), stride.constant()) else { return false };
        let [Atom::Var(Var::Param(param))] = monomial[..] else { return false };
        let (exprs, kind) = (&self.invariants.scop.exprs, |value| self.source.analyses.kind(value));
        let value = self.invariants.scop.params[param].value;
        let offset = match self.invariants.input_value(value).map(kind) {
            Some(Kind::Load(pointer)) => {
                self.source.analyses.constant_offset(pointer).map(|found| found.1)
            }
            _ if exprs[value].op == Op::Peek => match exprs[exprs[value].args[0]].args[..] {
                [_, bytes] if let Op::Constant(bytes) = exprs[bytes].op => Some(bytes as i64),
                _ => None,
            },
            _ => None,
        };
        offset == Some(FIRST_STRIDE) && exprs[value].ty == Scalar::INDEX
    }

    /// An offset common to all cells, strides, and affine subscripts for each cell.
    fn delinearize(
        &self,
        cells: &[CellId],
        size: i64,
    ) -> Option<(Index, Vec<Index>, Vec<Vec<Index>>)> {
        let offsets: Vec<_> = cells
            .iter()
            .map(|&cell| self.invariants.expand(&self.trace.cells[cell].offset))
            .collect();
        let strides = choose_strides(&offsets, size)?;
        let is_size = |var| {
            let bounds =
                cells.iter().flat_map(|&cell| self.trace.loops_around(self.place(cell).scope));
            let ends = bounds.filter(|inner| !inner.first.uses(var)).map(|inner| &inner.last);
            ends.chain(&strides).any(|index| index.uses(var))
        };
        let (mut start, mut all) = (None, Vec::new());
        for (&cell, offset) in cells.iter().zip(&offsets) {
            let (mut rest, mut subscripts) = (offset.clone(), Vec::new());
            for stride in &strides {
                let mut subscript = divide(&rest, stride, stride.as_constant() == Some(size));
                rest = rest - &subscript * stride;
                // `a[i][n - 1]` and `a[i + 1][-1]` are one cell. The source means the first.
                let typical = stride.as_constant().map_or(1000, |bytes| bytes / size / 2);
                let middle = self.middle(&rest, self.place(cell), typical, &is_size);
                let shift = match stride.as_constant() {
                    Some(bytes) if bytes == size => 0,
                    Some(bytes) if rest.part(Var::is_param).is_affine() => middle.div_euclid(bytes),
                    _ => -i64::from(
                        middle < 0
                            && stride.evaluate(&|_| typical) + middle >= 0
                            && stride.degree() == rest.degree().max(1),
                    ),
                };
                (subscript, rest) = (subscript + shift, rest - stride * shift);
                subscripts.push(subscript);
            }
            let fits = rest.is_invariant() && *start.get_or_insert(rest.clone()) == rest;
            if !fits || subscripts.iter().any(|s| !s.is_affine() || s.magnitude() > 1 << 40) {
                return None;
            }
            all.push(subscripts);
        }
        Some((start?, strides, all))
    }

    /// The value of a polynomial halfway through the loops around a place, for typical sizes.
    /// Other parameters, such as Fortran's lower bounds, are taken to be zero.
    fn middle(
        &self,
        value: &Index,
        place: Place,
        typical: i64,
        is_size: &dyn Fn(Var) -> bool,
    ) -> i64 {
        let mut counters: Vec<i64> = Vec::new();
        let at = |index: &Index, counters: &[i64]| {
            index.evaluate(&|var| match var {
                Var::Iter(depth) => counters.get(depth).copied().unwrap_or(0),
                _ if is_size(var) => typical,
                _ => 0,
            })
        };
        for inner in self.trace.loops_around(place.scope) {
            counters.push(at(&inner.first, &counters).midpoint(at(&inner.last, &counters)));
        }
        at(value, &counters)
    }
}

/// Strides that explain how far each counter moves the offsets, the largest first.
fn choose_strides(offsets: &[Index], size: i64) -> Option<Vec<Index>> {
    // A stride that stands beside others is likelier than one alone, which may be a diagonal.
    let mut candidates: Vec<(Index, usize)> = Vec::new();
    for offset in offsets {
        let varying = offset.part(|var| !var.is_param());
        let slopes = polynest_sets::slopes(&varying)?;
        let count = slopes.len();
        // With mixed signs, as in `w - k + 1`, the counter is taken to move forward.
        let upright = |slope: Index| {
            let mut highest = slope.terms().iter().filter(|term| term.0.len() == slope.degree());
            if leading(&slope).1 < 0 && highest.all(|term| term.1 < 0) { -slope } else { slope }
        };
        candidates.extend(slopes.into_iter().map(|(_, slope)| (upright(slope), count)));
    }
    candidates.sort_by_key(|(slope, count)| {
        (
            slope.degree(),
            leading(slope).1.abs(),
            usize::MAX - count,
            slope.terms().len(),
            slope.constant().abs(),
        )
    });
    let mut strides = vec![Index::from(size)];
    for (slope, _) in candidates {
        let rest = strides.iter().fold(slope.clone(), |rest, stride| {
            let steps =
                divide(&rest, stride, false).as_constant().filter(|steps| steps.abs() <= MAX_STEP);
            rest - stride * steps.unwrap_or(0)
        });
        if !rest.is_zero() {
            // In a loop that steps by two rows, a neighbouring row shows the true stride.
            let (monomial, factor) = leading(&slope);
            let seen =
                offsets.iter().flat_map(Index::terms).filter(|term| Some(&term.0) == monomial);
            let smaller =
                slope.div_exact(factor.abs() / seen.fold(factor.abs(), |g, term| gcd(g, term.1)));
            let stride = smaller.filter(|s| s.div_exact(size).is_some()).unwrap_or(slope);
            if !strides.contains(&stride) {
                strides.push(stride);
            }
            strides.sort_by_key(|stride| {
                std::cmp::Reverse((stride.degree(), leading(stride).1.abs()))
            });
        }
    }
    Some(strides)
}

/// The greatest term in graded lexicographic order.
fn leading(index: &Index) -> (Option<&Monomial>, i64) {
    let greatest =
        index.terms().iter().max_by(|a, b| a.0.len().cmp(&b.0.len()).then(b.0.cmp(&a.0)));
    greatest.map_or((None, index.constant()), |term| (Some(&term.0), term.1))
}

/// The affine multiple of a stride in a polynomial. Constant strides round to the nearest.
pub(super) fn divide(value: &Index, stride: &Index, is_unit: bool) -> Index {
    let (monomial, factor) = leading(stride);
    let Some(monomial) = monomial else {
        let linear = value.terms().iter().filter(|term| term.0.len() == 1).cloned();
        let round = |c: i64| {
            if is_unit {
                c.div_euclid(factor)
            } else {
                c.saturating_add(factor / 2).div_euclid(factor)
            }
        };
        return Index::from_terms(linear, value.constant()).map_coefficients(round);
    };
    let quotients = value.terms().iter().filter(|term| term.1 % factor == 0).filter_map(
        |(atoms, coefficient)| {
            let mut rest = atoms.clone();
            for atom in monomial {
                rest.remove(rest.iter().position(|found| found == atom)?);
            }
            (rest.len() <= 1).then(|| {
                rest.into_iter().fold(Index::from(coefficient / factor), |q, atom| q * atom)
            })
        },
    );
    quotients.sum()
}
