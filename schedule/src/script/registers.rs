//! The register tile and the packed operands that a user's marks on loops add up to.

use super::Placement;
use crate::packing::Grid;
use crate::shape::Choice;
use crate::tiling::relative;
use crate::work::Work;
use crate::{Planned, Planner};
use polynest_model::*;

/// What enclosing loops have begun.
#[derive(Clone, Default)]
pub(super) struct Pending {
    pub row: Option<Rows>,
    pub lane: Option<(Axis, Shape)>,
    /// Where vectors must start.
    pub grid: Option<Index>,
    /// The tile loops, with their counters.
    pub tiles: Vec<(Axis, usize)>,
    /// Whether some loop's unrolled iterations wait to run within all the others.
    pub sunk: bool,
}

#[derive(Clone)]
pub(super) struct Rows {
    axis: Axis,
    /// The axis, measured from the first row.
    offsets: Axis,
    count: i64,
}

type Rest<'r> = &'r dyn Fn(Work, &Pending) -> Planned;

impl Pending {
    /// Takes the iterations of the loop that was just opened as rows.
    pub fn jam(&mut self, work: &Work, axis: &Axis, count: i64) {
        self.row = Some(Rows { axis: axis.clone(), offsets: relative(work, Some(axis)), count });
    }

    fn choice(&self, work: &Work) -> Choice {
        let shape = self.lane.as_ref().map_or(Shape::SCALAR, |lane| lane.1);
        Choice {
            row: self.row.as_ref().map(|row| work.restrict(&row.axis)),
            lane: self.lane.as_ref().map(|lane| work.restrict(&lane.0)),
            outer: Vec::new(),
            shape: Shape { rows: self.row.as_ref().map_or(1, |row| row.count), ..shape },
            panels: Vec::new(),
            slivers: Vec::new(),
            stream_tile: None,
            is_contiguous: true,
            cycles: 0.0,
        }
    }
}

impl Planner<'_> {
    /// Plans what the user left open.
    pub(super) fn complete(&self, work: Work, pending: &Pending) -> Planned {
        match (&pending.row, &pending.lane) {
            _ if work.pieces.is_empty() => Ok(Node::EMPTY),
            (None, None) => self.plan(work),
            (Some(row), None) => {
                let along_rows = |lane: &Axis| is_along(&work, lane, &row.axis);
                let choice = self.choose(&work).filter(|choice| choice.is_contiguous);
                let lane = choice.and_then(|c| Some((c.lane.filter(|l| !along_rows(l))?, c.shape)));
                self.user_tile(work, &Pending { lane, ..pending.clone() })
            }
            _ => self.user_tile(work, pending),
        }
    }

    /// Runs an innermost loop in vectors, if the planner would.
    pub(super) fn vectorize(&self, work: &Work, axis: &Axis, pending: &Pending) -> Option<Planned> {
        if pending.lane.is_some() || !self.is_parallel(work, axis) {
            return None;
        }
        let choice = self.choose(work).filter(|choice| choice.is_contiguous)?;
        let lane = Some((choice.lane.filter(|lane| is_along(work, lane, axis))?, choice.shape));
        Some(self.user_tile(work.clone(), &Pending { lane, ..pending.clone() }))
    }

    fn user_tile(&self, work: Work, pending: &Pending) -> Planned {
        let choice = pending.choice(&work);
        let row = pending.row.as_ref().map(|row| work.restrict(&row.offsets)).unwrap_or_default();
        let tile = |work| self.columns(work, &choice, &row, pending.grid.as_ref());
        self.record_tile(&work, &choice);
        tile(work.clone()).or_else(|refusal| {
            // Lanes that depend on each other have no order. Given a plan that ignores this, the
            // checker names two such iterations.
            let lane = choice.lane.as_ref().ok_or(refusal)?;
            let mut blind = work.clone();
            blind.edges.retain(|&edge| !self.carries(&work, edge, lane));
            self.with_buffers(blind, &work.homeless, &tile)
        })
    }

    pub(super) fn vector_shape(&self, group: &[Placement], vectors: i64) -> Shape {
        let widest = group.iter().map(|member| self.widest(member.statement)).fold(1, i64::max);
        Shape { rows: 1, vectors, lanes: (self.target.vector_bytes / widest).max(1) }
    }

    /// Packs what the group wants at its loop at `depth`, as far as that is possible.
    pub(super) fn pack_operands(
        &self,
        work: Work,
        group: &[Placement],
        depth: usize,
        pending: &Pending,
        rest: Rest,
    ) -> Planned {
        let wanted = group.iter().flat_map(|member| {
            member.loops[depth].packs.iter().map(move |&operand| (member, operand))
        });
        self.pack_each(work, group, &wanted.collect::<Vec<_>>(), pending, rest)
    }

    /// An operand that varies along a tiled vector loop is laid out in panels of the tile's width.
    fn pack_each(
        &self,
        work: Work,
        group: &[Placement],
        wanted: &[(&Placement, ExprId)],
        pending: &Pending,
        rest: Rest,
    ) -> Planned {
        let Some((&(member, operand), others)) = wanted.split_first() else {
            return rest(work, pending);
        };
        let (id, mut inner) = (member.statement, pending.clone());
        let lane = member.loops.iter().find_map(|level| Some((&level.value, level.vectors?)));
        let grid = lane.and_then(|(lane, vectors)| {
            let iterator = crate::axes::single_iterator(lane)?;
            let varies = self.scop.exprs.mentions(operand, &|var| var == iterator);
            let tile = pending.tiles.iter().rfind(|tile| varies && tile.0[&id] == *lane)?;
            let origin = inner.grid.get_or_insert(Var::Loop(tile.1).into()).clone();
            let width = self.vector_shape(group, vectors).width();
            Some(Grid { axis: &tile.0, origin, width, is_vector: true })
        });
        self.pack(work, id, &[operand], grid.as_ref(), &|work| {
            self.pack_each(work, group, others, &inner, rest)
        })
    }
}

/// Whether two axes move the main piece in the same way.
fn is_along(work: &Work, a: &Axis, b: &Axis) -> bool {
    let main = work.main();
    !main.spans(&(&a[&main.statement] - &b[&main.statement]))
}
