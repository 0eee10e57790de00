//! Which rows and lanes of a tile are active.

use super::*;

/// One vector of a tile. A missing coordinate stands for all its values at once.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct Spot {
    pub row: Option<i64>,
    pub vector: Option<i64>,
}

/// A boolean or a vector of them. `None` is true in every lane.
pub(crate) type Mask<'m> = Option<Value<'m>>;

impl Spot {
    pub const FIRST: Spot = Spot { row: Some(0), vector: Some(0) };
    pub const WHOLE: Spot = Spot { row: None, vector: None };

    pub fn all(shape: Shape) -> impl Iterator<Item = Spot> {
        (0..shape.rows).flat_map(move |row| {
            (0..shape.vectors).map(move |vector| Spot { row: Some(row), vector: Some(vector) })
        })
    }

    /// Keeps the coordinates that something depends on.
    pub fn narrow(self, (row, lane): (bool, bool)) -> Spot {
        Spot { row: self.row.filter(|_| row), vector: self.vector.filter(|_| lane) }
    }
}

impl<'m> Emitter<'_, 'm> {
    /// A polynomial at a spot, where `Var::Lane` then counts within the vector.
    pub(crate) fn at(&self, index: &Index, spot: Spot) -> Index {
        let lanes = self.tile.shape.lanes;
        index.substitute(&|var| match var {
            Var::Row => Some(spot.row.unwrap_or(0).into()),
            Var::Lane if lanes == 1 => Some(spot.vector.unwrap_or(0).into()),
            Var::Lane => Some(Index::from(var) + spot.vector.unwrap_or(0) * lanes),
            _ => None,
        })
    }

    /// A polynomial from [`Self::at`] in each lane, truncated to `ty`.
    pub(crate) fn index_lanes(&mut self, index: &Index, ty: Scalar) -> Value<'m> {
        let lanes = if index.uses(Var::Lane) { self.tile.shape.lanes } else { 1 };
        let mut each = |index: &Index, lanes: i64| {
            let values: Vec<_> = (0..lanes)
                .map(|lane| {
                    let value = self.index(&index.replace(Var::Lane, &lane.into()));
                    self.cast(Operator::Trunc, value, ty)
                })
                .collect();
            self.b.vector(&values)
        };
        let varying = index.part(|var| var == Var::Lane);
        if lanes == 1 || varying == *index {
            return each(index, lanes);
        }
        let (base, steps) = (each(&(index - &varying), 1), each(&varying, lanes));
        self.op(Operator::Add, self.b.splat(base, lanes), steps)
    }

    /// A condition at one spot.
    pub(crate) fn cond_lanes(&mut self, condition: &Cond, spot: Spot) -> Value<'m> {
        let condition = join_bounds(&condition.map(&|index| self.at(index, spot)));
        let lanes = self.tile.shape.lanes;
        self.formula(&condition, &mut |emitter, index, predicate| {
            let slope = index.slope(Var::Lane).and_then(|slope| slope.as_constant());
            let Some(slope) = slope.filter(|slope| (1..1 << 20).contains(&slope.abs())) else {
                let value = emitter.index_lanes(index, Scalar::INDEX);
                return emitter.compare(
                    predicate,
                    value,
                    emitter.b.splat(emitter.b.int(0), value.ty().lanes()),
                );
            };
            // Clamping lets the comparison use lanes as narrow as the data's.
            let narrow = lanes * 8 > emitter.job.target.vector_bytes;
            let (ty, base) = (
                if narrow { Scalar::Int(32) } else { Scalar::INDEX },
                index.replace(Var::Lane, &0.into()),
            );
            let base = if narrow {
                base.least(&(1 << 30).into()).greatest(&(-1 << 30).into())
            } else {
                base
            };
            let (base, steps) = (
                emitter.index_lanes(&base, ty),
                emitter.index_lanes(&(Index::from(Var::Lane) * -slope), ty),
            );
            emitter.compare(predicate, emitter.b.splat(base, lanes), steps)
        })
    }

    /// Where `mask` holds at a spot. For a missing coordinate that is wherever it holds for some
    /// value of it, provided that it holds somewhere in the tile.
    pub(crate) fn mask(&mut self, mask: &Cond, spot: Spot) -> Mask<'m> {
        let is_missing = |var| {
            var == Var::Row && spot.row.is_none() || var == Var::Lane && spot.vector.is_none()
        };
        let is_given = |var: Var| var.is_lane() && !is_missing(var);
        if !mask.mentions(&is_given) {
            return None;
        }
        let couples = mask
            .conjuncts()
            .iter()
            .any(|member| member.mentions(&is_given) && member.mentions(&is_missing));
        Some(if couples {
            self.union(mask, spot)
        } else {
            self.cond_lanes(&mask.filter(|member| member.mentions(&is_given)), spot)
        })
    }

    /// Whether `mask` holds for some value of the coordinates that are missing from a spot.
    pub(crate) fn union(&mut self, mask: &Cond, spot: Spot) -> Value<'m> {
        let used = (mask.uses(Var::Row), mask.uses(Var::Lane));
        let spots = Spot::all(self.tile.shape)
            .filter(|found| found.narrow((spot.row.is_some(), spot.vector.is_some())) == spot);
        let (mut seen, mut union) = (Vec::new(), None);
        for found in spots.map(|found| found.narrow(used)) {
            if !seen.contains(&found) {
                seen.push(found);
                let value = self.cond_lanes(mask, found);
                union = Some(union.map_or(value, |union: Value<'m>| {
                    let lanes = union.ty().lanes().max(value.ty().lanes());
                    self.op(Operator::Or, self.b.splat(union, lanes), self.b.splat(value, lanes))
                }));
            }
        }
        let union = union.expect("a tile has a spot");
        if spot.vector.is_none() { self.any(union) } else { union }
    }

    pub(crate) fn any(&self, mask: Value<'m>) -> Value<'m> {
        let ty = Scalar::Int(mask.ty().lanes() as u32);
        let bits = self.b.bit_cast(mask, self.b.module.scalar_type(ty));
        if ty == Scalar::BOOL {
            mask
        } else {
            self.compare(Predicate::Ne, bits, self.b.module.constant(0, ty))
        }
    }

    /// `data` may be poison in the lanes that `mask` leaves out.
    pub(crate) fn both(&self, mask: Mask<'m>, data: Mask<'m>) -> Mask<'m> {
        match (mask, data.filter(|&data| data != self.truth(true))) {
            (Some(mask), Some(data)) => Some(self.select(mask, data, self.truth(false))),
            (mask, data) => mask.or(data),
        }
    }
}

/// The nearest active row, and the rest of a mask, if its rows are a range apart from the lanes.
pub(crate) fn clamp_rows(mask: &Cond) -> Option<(Index, Cond)> {
    let rows = mask.filter(|member| member.uses(Var::Row));
    let row = rows.conjuncts().iter().try_fold(Index::from(Var::Row), |row, member| {
        let Cond::NonNegative(bound) = member else { return None };
        let rest = bound.replace(Var::Row, &0.into());
        match bound.slope(Var::Row)?.as_constant().filter(|_| !bound.uses(Var::Lane))? {
            1 => Some(row.greatest(&-rest)),
            -1 => Some(row.least(&rest)),
            _ => None,
        }
    })?;
    Some((row, mask.filter(|member| !member.uses(Var::Row))))
}

/// Joins the bounds on each side of the lanes, so that each side takes one vector comparison.
fn join_bounds(condition: &Cond) -> Cond {
    let slope = |member: &Cond| match member {
        Cond::NonNegative(bound) => {
            bound.slope(Var::Lane)?.as_constant().filter(|slope| slope.abs() == 1)
        }
        _ => None,
    };
    let sides = [1, -1].into_iter().filter_map(|side| {
        let bounds = condition
            .conjuncts()
            .iter()
            .filter(|member| slope(member) == Some(side))
            .filter_map(Cond::index);
        let tightest =
            bounds.map(|bound| bound.replace(Var::Lane, &0.into())).reduce(|a, b| a.least(&b))?;
        Some(Cond::NonNegative(tightest + Index::from(Var::Lane) * side))
    });
    Cond::all(sides).and(condition.filter(|member| slope(member).is_none()))
}
