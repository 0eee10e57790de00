//! Recovers strides and subscripts from byte offsets.
//!
//!     8*n*i + 8*j - 8        =>    a[i][j - 1], with strides (8*n, 8)
//!
//! Any such split adds up to the right address, so a wrong guess costs only speed: the guard
//! checks that different subscripts of a written array name different cells.

use super::*;

/// A constant multiple of a stride up to this is a step within its dimension.
const MAX_STEP: i64 = 4;

impl Builder<'_, '_, '_> {
    /// An offset common to all cells, strides, and affine subscripts for each cell.
    pub(super) fn delinearize(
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
