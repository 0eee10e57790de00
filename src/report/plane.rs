//! Two-dimensional slices of an iteration space, at sizes that suit a picture.

use polynest_model::text::Printer;
use polynest_model::{Cond, Index, Scop, StatementId, Var};
use polynest_options::Options;
use polynest_sets::Solver;

const MAX_PLANES: usize = 6;

/// Two loops around the deepest statements of a nest.
pub struct Plane<'a> {
    pub scop: &'a Scop,
    /// The one whose tiles are drawn comes first. The rest are as deep, in the same outer loop.
    pub statements: Vec<StatementId>,
    /// The depths of the loops that run down and across.
    pub depths: [usize; 2],
}

/// A plane with a value for each parameter and each other iterator.
pub struct Slice {
    params: Vec<i64>,
    iterators: Vec<i64>,
    depths: [usize; 2],
    /// The first and last value of the two loops.
    pub ranges: [(i64, i64); 2],
    /// The values, as a caption.
    pub values: String,
}

/// Down, then across.
pub type Point = [i64; 2];

/// The innermost loops first.
pub fn planes(scop: &Scop) -> Vec<Plane<'_>> {
    let all = 0..scop.statements.len();
    let weight = |&id: &StatementId| (scop.statements[id].depth(), scop.reads(id).len());
    let Some(main) = all.clone().rev().max_by_key(weight) else { return Vec::new() };
    let place = |id: StatementId| (scop.statements[id].depth(), scop.statements[id].order[0]);
    let others = all.filter(|&id| id != main && place(id) == place(main));
    let statements: Vec<_> = [main].into_iter().chain(others).collect();
    let pairs = (0..place(main).0)
        .rev()
        .flat_map(|inner| (0..inner).rev().map(move |outer| [outer, inner]));
    let plane = |depths| Plane { scop, statements: statements.clone(), depths };
    pairs.take(MAX_PLANES).map(plane).collect()
}

impl Plane<'_> {
    pub fn names(&self) -> [String; 2] {
        self.depths.map(|depth| Printer(self.scop).var(Var::Iter(depth)))
    }

    /// Whether the bounds of either loop depend on another loop.
    pub fn is_coupled(&self) -> bool {
        self.scop.statements[self.statements[0]].domain.has(&|row| {
            row.part(Var::is_iter).terms().len() > 1
                && self.depths.iter().any(|&depth| row.uses(Var::Iter(depth)))
        })
    }

    /// A slice in which the loops run about `size` times, if the nest leaves that open.
    pub fn slice(&self, size: i64) -> Option<Slice> {
        let solver = Solver::new(Options::default().max_operations);
        let main = &self.scop.statements[self.statements[0]];
        let mut set = main.domain.and(&self.scop.context);
        let mut values = Vec::new();
        let mut fix = |set: &mut Cond, var: Var, value: i64| {
            if main.domain.uses(var) {
                values.push(format!("{} = {value}", Printer(self.scop).var(var)));
            }
            *set = set.replace(var, &value.into());
            value
        };

        let mut params = Vec::new();
        for var in (0..self.scop.params.len()).map(Var::Param) {
            let wish = wish(&main.domain, var, size);
            let value = match solver.is_empty(&set.replace(var, &wish.into())) {
                true => solver.sample(&set)?.into_iter().find(|value| value.0 == var)?.1,
                false => wish,
            };
            params.push(fix(&mut set, var, value));
        }

        let range = |set: &Cond, depth: usize| {
            let (first, last) =
                solver.range(&[(&Index::iter(depth), set)], &Cond::TRUE, &|_| false)?;
            first.as_constant().zip(last.as_constant())
        };
        let mut iterators = vec![0; main.depth()];
        for depth in (0..main.depth()).filter(|depth| !self.depths.contains(depth)) {
            let (first, last) = range(&set, depth)?;
            let area = |&value: &i64| {
                let set = set.replace(Var::Iter(depth), &value.into());
                let [down, across] = self.depths.map(|d| range(&set, d).map_or(0, length));
                down.min(size) * across.min(size)
            };
            let value = [last, first.midpoint(last), first].into_iter().max_by_key(area)?;
            iterators[depth] = fix(&mut set, Var::Iter(depth), value);
        }
        let ranges = [range(&set, self.depths[0])?, range(&set, self.depths[1])?];
        Some(Slice { params, iterators, depths: self.depths, ranges, values: values.join(", ") })
    }
}

pub fn length((first, last): (i64, i64)) -> i64 {
    last.saturating_sub(first).saturating_add(1)
}

/// Zero for a parameter at which a loop starts. Any other is a size, perhaps in bytes.
fn wish(domain: &Cond, var: Var, size: i64) -> i64 {
    let rows = domain.inequalities();
    let steps = |sign: i64| {
        let rows = rows.iter().filter(|row| row.coefficient(var).signum() == sign);
        rows.map(|row| row.part(Var::is_iter)).collect::<Vec<_>>()
    };
    let starts = steps(-1).iter().any(|step| step.terms().iter().any(|term| term.1 > 0));
    let ends = steps(1).iter().map(|step| step.content()).max();
    match ends {
        _ if starts => 0,
        Some(step) => size.saturating_mul(step.max(1)),
        None if steps(-1).is_empty() => size,
        // It is subtracted from a size, like the width of a filter.
        None => 2,
    }
}

impl Slice {
    /// The value of each variable at a point, with `Var::Other` at a second point.
    pub fn at(&self, point: Point, other: Point) -> impl Fn(Var) -> i64 {
        move |var| {
            let iterator =
                |depth: usize, point: Point| match self.depths.iter().position(|&d| d == depth) {
                    Some(axis) => point[axis],
                    None => self.iterators[depth],
                };
            match var {
                Var::Param(param) => self.params[param],
                Var::Iter(depth) => iterator(depth, point),
                Var::Other(depth) => iterator(depth, other),
                Var::Loop(_) | Var::Row | Var::Lane => 0,
            }
        }
    }

    pub fn contains(&self, scop: &Scop, statement: StatementId, point: Point) -> bool {
        scop.statements[statement].domain.evaluate(&self.at(point, point))
    }
}
