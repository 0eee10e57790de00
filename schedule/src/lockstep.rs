//! The body of a register tile: the source's loops, with cells kept in registers across them.

use super::*;
use crate::work::Piece;

impl Planner<'_> {
    pub(crate) fn lockstep(&self, mut work: Work) -> Planned {
        let is_single = matches!(&work.pieces[..], [piece] if piece.free.is_empty());
        let mut cells: Vec<Kept> = Vec::new();
        for piece in work.pieces.iter().filter(|_| !is_single) {
            let cell = piece.cell(self.accesses[piece.statement][0]);
            if !cell.mentions(&Var::is_iter)
                && !work.kept.contains(&cell)
                && cells.iter().all(|kept| kept.cell != cell)
            {
                cells.extend(self.keep(&work, cell));
            }
        }
        if !cells.is_empty() {
            work.kept.extend(cells.iter().map(|kept| kept.cell.clone()));
            let arrays: Vec<_> = cells.iter().map(|kept| kept.cell.array).collect();
            return self.with_buffers(work, &arrays, &|work| {
                Ok(Node::Keep(cells.clone(), Box::new(self.in_order(work)?)))
            });
        }
        self.in_order(work)
    }

    /// Keeps a cell if each row and lane has its own, and nothing reaches it by another name.
    fn keep(&self, work: &Work, cell: Access) -> Option<Kept> {
        let (context, shape) = (self.lane_context(work), work.tile.as_ref()?.shape);
        let has_own = |var: Var, count: i64| {
            let alone =
                |s: &Index| s.coefficient(var) != 0 && s.part(Var::is_lane).terms().len() == 1;
            count == 1 || cell.subscripts.iter().any(alone)
        };
        if !has_own(Var::Row, shape.rows) || !has_own(Var::Lane, shape.width()) {
            return None;
        }
        let is_outer = |var: Var| !var.is_iter();
        let uses = |piece: &&Piece| {
            self.accesses[piece.statement].iter().any(|access| piece.cell(access) == cell)
        };
        let users: Vec<_> = work
            .pieces
            .iter()
            .filter(uses)
            .map(|piece| (piece, self.in_lanes(work, piece)))
            .collect();
        // A masked store to the stack would stall the load after it.
        let is_masked =
            |instances: &Cond| self.solver.simplify(instances, &context).mentions(&Var::is_lane);
        let stalls = work.homeless.contains(&cell.array)
            && shape.lanes > 1
            && users.iter().any(|user| is_masked(&user.1));
        if !stalls && users.iter().all(|(piece, _)| piece.free.is_empty()) {
            return None;
        }
        let writes = |piece: &Piece| piece.cell(self.accesses[piece.statement][0]) == cell;
        // No other thread can see a temporary whose buffer is made here.
        let is_private = work.homeless.contains(&cell.array)
            || self.scop.is_temporary(cell.array) && !self.tuning.parallel;
        let is_sure = |piece: &Piece| {
            is_private || writes(piece) && self.scop.statements[piece.statement].when.is_none()
        };
        let reads = |piece: &Piece| {
            self.scop.sure_reads(piece.statement).any(|access| piece.cell(access) == cell)
        };
        let mut owners: Vec<_> =
            users.iter().filter(|(piece, _)| is_sure(piece) || reads(piece)).collect();
        owners.sort_by_key(|(piece, _)| !is_sure(piece));
        let (owner, mask) = owners.into_iter().find_map(|(piece, instances)| {
            let mask = self.solver.simplify(&self.solver.project(instances, &is_outer), &context);
            let holds_all =
                users.iter().all(|(_, other)| self.solver.implies(&other.and(&context), &mask));
            (holds_all && self.solver.covers(instances, &mask.and(&context), &is_outer))
                .then_some((piece, mask))
        })?;
        // The kept cell of any row and lane, against every other access of any other.
        let elsewhere = |var| match var {
            Var::Row => Some(Var::Other(0).into()),
            Var::Lane => Some(Var::Other(1).into()),
            _ => None,
        };
        let (kept, there) =
            (cell.substitute(&elsewhere), mask.and(shape.bounds()).substitute(&elsewhere));
        let conflicts = work.pieces.iter().any(|piece| {
            let mut others = self.accesses[piece.statement]
                .iter()
                .map(|access| piece.cell(access))
                .filter(|other| other.array == cell.array && *other != cell);
            others.any(|other| {
                !self.solver.all_empty(&[
                    &other.meets(&kept),
                    &there,
                    &self.in_lanes(work, piece),
                    &context,
                ])
            })
        });
        let conditional = !is_sure(owner);
        (!conflicts).then_some(Kept { cell, mask, conditional })
    }

    /// Statements share a loop if they do in the source and it has the same bounds for them, or
    /// if a temporary that is live within one iteration passes between them.
    fn in_order(&self, work: Work) -> Planned {
        let mut clusters: Vec<Vec<usize>> = Vec::new();
        for group in self.components(&work) {
            let joins = |from: usize| {
                let mut members = [clusters[from..].concat(), group.clone()].concat();
                members.sort();
                let together = work.select(&members);
                let axis = self.next_axis(&together).filter(|axis| {
                    together.pieces.iter().all(|piece| piece.spans(&axis[&piece.statement]))
                })?;
                let passes = work.edges.iter().any(|edge| {
                    clusters[from].contains(&edge.from)
                        && group.contains(&edge.to)
                        && work.homeless.contains(&self.dependences[edge.dependence].array)
                });
                let range = |members: &[usize]| self.bounds(&work.select(members), &axis);
                (passes || range(&clusters[from]) == range(&group)).then_some((from, members))
            };
            let (from, members) =
                (0..clusters.len()).rev().find_map(joins).unwrap_or((clusters.len(), group));
            clusters.truncate(from);
            clusters.push(members);
        }
        if clusters.len() == 1 {
            self.descend(work)
        } else {
            self.sequence(work, &clusters, &|work| self.plan(work))
        }
    }
}
