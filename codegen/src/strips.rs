//! Finds the cells that a tile's innermost loop walks with a row of memory for each lane.
//!
//! They form a grid: each lane has a row, and each iteration a column, which is skewed in a
//! wavefront. An access is then a fixed place in that grid, counted from an origin.
//!
//!     u[i + lane][c - lane]          the origin
//!     u[i + lane][c - lane - 1]      the same lane, one iteration earlier
//!     u[i + lane - 1][c - lane]      the lane before, one iteration earlier
//!
//! Where one row of memory stands for a whole table, the lanes follow each other along it. A cell
//! then passes from lane to lane, and only the first lane loads it and the last stores it.

use super::*;
use crate::memory::Address;
use std::ops::RangeInclusive;

/// How far an access may lie from its strip's origin. Each column in between takes registers.
const MAX_LANES: i64 = 2;
const MAX_COLUMNS: i64 = 6;

#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Offset {
    pub lanes: i64,
    pub columns: i64,
}

pub(crate) struct Strip<'m> {
    /// The cell that is stored, if any is.
    pub origin: Address<'m>,
    /// The elements that it moves with each iteration: 1 or -1, unless lanes share the row.
    pub direction: i64,
    pub members: Vec<(Access, Offset)>,
    pub is_written: bool,
    /// If all lanes share one row: how many iterations each is behind the one before.
    pub lag: Option<i64>,
    /// Whether the last of the columns has to come from memory.
    pub is_loaded: bool,
    /// The columns that one iteration uses, and those that it is sure to touch in every lane.
    pub used: RangeInclusive<i64>,
    pub sure: RangeInclusive<i64>,
}

/// An access of the loop's body.
#[derive(Clone)]
struct Use {
    cell: Access,
    is_store: bool,
    is_sure: bool,
}

impl<'a, 'm> Emitter<'a, 'm> {
    /// The strips of an innermost loop that are safe to hold in registers.
    pub(crate) fn strips(&mut self, inner: &Loop) -> Vec<Strip<'m>> {
        let is_flat = |node: &&Node| match node {
            Node::Run(run) => run.mask.is_true(),
            _ => matches!(node, Node::Sequence(_) | Node::Buffer(..)),
        };
        let Shape { rows, lanes, .. } = self.tile.shape;
        if !inner.body.descendants().iter().all(is_flat)
            || inner.step != 1
            || rows > 1
            || lanes < 2
            || self.tile.filling.is_some()
        {
            return Vec::new();
        }
        let (counter, mut uses, mut strips) =
            (Var::Loop(inner.counter), self.uses(inner), Vec::new());
        uses.retain(|found| !self.scop.is_temporary(found.cell.array));
        while let Some(array) = uses.first().map(|found| found.cell.array) {
            let own: Vec<_> = uses.extract_if(.., |found| found.cell.array == array).collect();
            match self.shared_row(&own, counter) {
                Some(strip) => strips.push(strip),
                None => strips.extend(self.strips_of_array(own, counter).into_iter().flatten()),
            }
        }
        strips
    }

    /// In the order in which they run.
    fn uses(&self, inner: &Loop) -> Vec<Use> {
        let mut uses = Vec::new();
        for run in inner.body.runs() {
            let statement = &self.scop.statements[run.statement];
            let reads = self
                .scop
                .exprs_of(run.statement)
                .filter_map(|(_, expr)| Some((expr.access()?, false, expr.args.is_empty())));
            let all = reads.chain([(&statement.target, true, statement.when.is_none())]);
            uses.extend(all.map(|(access, is_store, is_sure)| Use {
                cell: access.at(&run.iterators),
                is_store,
                is_sure,
            }));
        }
        uses
    }

    /// The strip of an array that all lanes walk along, if every access to it is in there.
    fn shared_row(&mut self, uses: &[Use], counter: Var) -> Option<Strip<'m>> {
        let store = uses.iter().position(|found| found.is_store);
        let first = &uses[store.or_else(|| uses.iter().position(|found| found.is_sure))?];
        let origin = self.address(&first.cell);
        let (direction, step) = (origin.step_along(counter)?, origin.step_along(Var::Lane)?);
        let lag =
            step.checked_div(direction).filter(|lag| lag * direction == step)?.checked_neg()?;
        // Vectors that are only read are as quick from memory, if their elements are close.
        if !(1..=MAX_COLUMNS).contains(&lag) || store.is_none() && step.abs() <= 2 {
            return None;
        }
        let mut members = Vec::new();
        for (n, found) in uses.iter().enumerate() {
            let address = self.address(&found.cell);
            let elements =
                (&address.bytes - &origin.bytes).div_exact(origin.ty.bytes())?.as_constant()?;
            let columns = elements / direction;
            if origin.moved(elements) != address
                || columns * direction != elements
                || columns.abs() > MAX_COLUMNS
            {
                return None;
            }
            // A cell that its own lane has yet to write holds what the lane before wrote.
            let at = match store {
                Some(_) if found.is_store && (columns != 0 || !found.is_sure) => return None,
                Some(store) if columns > 0 || columns == 0 && n < store => {
                    Offset { lanes: -1, columns: columns - lag }
                }
                _ => Offset { lanes: 0, columns },
            };
            if store.is_some()
                && (at.columns <= -lag && at.lanes == 0 || at.columns >= 0 && at.lanes < 0)
            {
                return None;
            }
            members.push((found.clone(), at));
        }
        let strip = Strip::new(origin, direction, members);
        let end = *strip.used.end();
        Some(Strip { lag: Some(lag), used: (end - lag).min(*strip.used.start())..=end, ..strip })
            .filter(|strip| strip.sure.end() == strip.used.end())
    }

    /// Stores wait in registers, so in a written array each access must be in a strip or miss it.
    fn strips_of_array(&mut self, uses: Vec<Use>, counter: Var) -> Option<Vec<Strip<'m>>> {
        let reach = MAX_LANES.min(self.tile.shape.lanes - 1);
        // For each use, the uses that are near it if it is the origin.
        let near_to = |origin: &Use| -> Vec<(usize, Offset)> {
            let grid = Grid::new(&origin.cell, counter);
            let places = uses.iter().enumerate();
            let places = places.filter_map(|(n, other)| Some((n, grid.offset(&other.cell)?)));
            places
                .filter(|(_, at)| at.lanes.abs() <= reach && at.columns.abs() <= MAX_COLUMNS)
                .collect()
        };
        let mut near: Vec<_> = uses.iter().map(near_to).collect();
        let (mut strips, mut is_left) = (Vec::new(), vec![true; uses.len()]);
        loop {
            let left = || (0..uses.len()).filter(|&n| is_left[n]);
            let rank = |&n: &usize| {
                let closeness = near[n].iter().map(|(_, at)| MAX_LANES + 1 - at.lanes.abs());
                (uses[n].is_store, closeness.sum::<i64>())
            };
            let origins = left().filter(|&n| uses[n].is_sure || uses[n].is_store);
            let Some(origin) = origins.max_by_key(rank) else { return Some(strips) };
            let (cell, members) = (&uses[origin].cell, std::mem::take(&mut near[origin]));
            let is_safe = |n: usize| match members.iter().any(|member| member.0 == n) {
                true => !uses[n].is_store || uses[n].is_sure && uses[n].cell == *cell,
                false => is_beside(cell, &uses[n].cell, counter),
            };
            if uses[origin].is_store && !(has_rows(cell, counter) && left().all(is_safe)) {
                return None;
            }
            members.iter().for_each(|member| is_left[member.0] = false);
            near.iter_mut().for_each(|others| others.retain(|other| is_left[other.0]));
            let origin = self.address(cell);
            if let Some(direction) = self.crosswise(&origin, counter) {
                let members = members.into_iter().map(|(n, at)| (uses[n].clone(), at));
                strips.push(Strip::new(origin, direction, members.collect()));
            }
        }
    }
}

impl<'m> Strip<'m> {
    fn new(origin: Address<'m>, direction: i64, members: Vec<(Use, Offset)>) -> Self {
        let store = members.iter().position(|member| member.0.is_store);
        let is_old = |(n, (_, at)): (usize, &(Use, Offset))| {
            at.columns > 0 || at.columns == 0 && store.is_none_or(|store| n < store)
        };
        let range = |keep: &dyn Fn(&(Use, Offset)) -> bool| {
            let columns = members.iter().filter(|member| keep(member)).map(|m| m.1.columns);
            let (first, last) = columns.fold((0, 0), |(a, b), c| (c.min(a), c.max(b)));
            first..=last
        };
        Strip {
            origin,
            direction,
            is_written: store.is_some(),
            lag: None,
            is_loaded: members.iter().enumerate().any(is_old),
            used: range(&|_| true),
            sure: range(&|(found, at)| found.is_sure && at.lanes == 0),
            members: members.into_iter().map(|(found, at)| (found.cell, at)).collect(),
        }
    }
}

fn slope(subscript: &Index, var: Var) -> Option<i64> {
    subscript.slope(var)?.as_constant()
}

/// Whether each lane has a row to itself, which the counter moves along.
fn has_rows(cell: &Access, counter: Var) -> bool {
    cell.subscripts.split_last().is_some_and(|(_, rows)| {
        rows.iter().all(|row| !row.uses(counter) && slope(row, Var::Lane).is_some())
            && rows.iter().any(|row| row.uses(Var::Lane))
    })
}

/// The rows and columns around an origin.
struct Grid<'c> {
    origin: &'c Access,
    /// How each subscript moves with the lane.
    by_lane: Vec<Option<i64>>,
    /// The subscript that tells the rows of two lanes apart, if each has its own.
    row: Option<usize>,
    /// How the last subscript moves with the counter, if that is by one and no other moves.
    step: Option<i64>,
}

impl<'c> Grid<'c> {
    fn new(origin: &'c Access, counter: Var) -> Self {
        let subscripts = &origin.subscripts;
        let step = subscripts.split_last().and_then(|(column, rows)| {
            slope(column, counter).filter(|_| rows.iter().all(|row| !row.uses(counter)))
        });
        let row = subscripts.iter().position(|row| row.uses(Var::Lane));
        Grid {
            origin,
            by_lane: subscripts.iter().map(|subscript| slope(subscript, Var::Lane)).collect(),
            row: row.filter(|_| has_rows(origin, counter)),
            step: step.filter(|step| step.abs() == 1),
        }
    }

    /// Where `cell` lies in the grid, if it does.
    fn offset(&self, cell: &Access) -> Option<Offset> {
        if self.origin == cell {
            return Some(Offset { lanes: 0, columns: 0 });
        }
        let gap = |n: usize| {
            let (ours, theirs) = (&self.origin.subscripts[n], &cell.subscripts[n]);
            (ours.terms() == theirs.terms())
                .then(|| theirs.constant().wrapping_sub(ours.constant()))
        };
        let (step, column) = (self.step?, cell.subscripts.len().checked_sub(1)?);
        let lanes = self.row.map_or(Some(0), |n| gap(n)?.checked_div(self.by_lane[n]?))?;
        let rest = |n: usize| Some(gap(n)? - if lanes == 0 { 0 } else { lanes * self.by_lane[n]? });
        let in_grid = (0..column).all(|n| rest(n) == Some(0));
        Some(Offset { lanes, columns: rest(column)? * step }).filter(|_| in_grid)
    }
}

/// Whether `cell` lies in another plane than the grid of `origin`.
fn is_beside(origin: &Access, cell: &Access, counter: Var) -> bool {
    origin.subscripts.iter().zip(&cell.subscripts).any(|(ours, theirs)| {
        !ours.uses(Var::Lane)
            && !ours.uses(counter)
            && (ours - theirs).as_constant().is_some_and(|gap| gap != 0)
    })
}
