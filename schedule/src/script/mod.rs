//! Plans a nest along the loops that a user asked for.
//!
//! The user's loops are opened whether or not they are legal: that is for the checker to say.
//! Below the last fixed loop, the planner takes over.

mod outline;
mod registers;

pub use outline::{Level, Outline, Placement};

use crate::work::Work;
use crate::{Planned, Planner, Refusal, Tuning};
use polynest_model::*;
use polynest_sets::Solver;
use registers::Pending;

/// A plan that follows the outline at every size. It may break dependences.
pub fn follow(
    scop: &Scop,
    target: &Target,
    tuning: &Tuning,
    solver: &Solver,
    outline: &Outline,
) -> Result<Plan, Refusal> {
    let parallel = tuning.parallel && !outline.levels().any(|level| level.parallel);
    let tuning = Tuning { force: true, parallel, ..tuning.clone() };
    let planner = Planner::new(scop, target, &tuning, solver, scop.context.clone());
    planner.note("the given schedule".into());
    let all = |work| planner.follow(work, &outline.0, 0, &Pending::default());
    let root = planner.guarded(planner.whole(), &all)?;
    planner.finish(root)
}

impl Planner<'_> {
    /// Plans statements whose first `depth` loops are open.
    fn follow(&self, work: Work, group: &[Placement], depth: usize, pending: &Pending) -> Planned {
        let is_bound = |group: &[Placement]| {
            outline::is_fixed(group, depth)
                || pending.sunk && group.iter().any(|member| member.loops.len() > depth)
        };
        if work.pieces.is_empty() || !is_bound(group) {
            return self.complete(work, pending);
        }
        let steps = outline::steps(group, depth, &is_bound);
        if steps.len() == 1 {
            return self.follow_loop(work, group, depth, pending);
        }
        let step_of = |piece: &crate::work::Piece| {
            steps.iter().position(|step| step.iter().any(|m| m.statement == piece.statement))
        };
        let members = |step: usize| -> Vec<usize> {
            (0..work.pieces.len()).filter(|&n| step_of(&work.pieces[n]) == Some(step)).collect()
        };
        let groups: Vec<_> = (0..steps.len()).map(members).filter(|g| !g.is_empty()).collect();
        self.sequence(work, &groups, &|work| {
            let step = step_of(&work.pieces[0]).expect("each statement has a place");
            self.follow(work, steps[step], depth, pending)
        })
    }

    /// Opens the loop at `depth`, which all of the group share.
    fn follow_loop(
        &self,
        work: Work,
        group: &[Placement],
        depth: usize,
        outer: &Pending,
    ) -> Planned {
        let levels = || group.iter().map(|member| &member.loops[depth]);
        let (axis, step) = outline::axis(group, depth);
        let (parallel, packs) =
            (levels().any(|l| l.parallel), levels().any(|l| !l.packs.is_empty()));
        let is_last = !outline::is_fixed(group, depth + 1) && !parallel && !packs;
        let is_innermost = is_last && group.iter().all(|member| member.loops.len() == depth + 1);
        let (mut pending, mut stride, mut origin) = (outer.clone(), step, Origin::Lower);
        let mut jammed = None;
        if step > 1 && parallel && !self.is_parallel(&work, &axis) {
            // Only a loop over the numbers of tiles shows that dependences stay within each.
            let number = axis.iter().map(|(id, value)| (*id, value.div_floor(step))).collect();
            let mut sequential = group.to_vec();
            sequential.iter_mut().for_each(|member| member.loops[depth].parallel = false);
            let tile = |work| self.follow_loop(work, &sequential, depth, outer);
            return Ok(self.threaded(self.open_loop(work, &number, 1, origin, &tile)?));
        } else if step > 1 {
            origin = Origin::Grid(0.into());
            pending.tiles.push((axis.clone(), work.depth));
        } else if let Some(vectors) = levels().find_map(|level| level.vectors) {
            let shape = self.vector_shape(group, vectors);
            pending.lane = Some((axis.clone(), shape));
            if is_last {
                return self.complete(work, &pending);
            }
            stride = shape.width();
            origin = pending.grid.clone().map_or(Origin::Lower, Origin::Grid);
            pending.grid = Some(Var::Loop(work.depth).into());
            pending.tiles.push((axis.clone(), work.depth));
        } else if let Some(rows) = levels().find_map(|level| level.rows) {
            stride = rows;
            // Rows that depend on each other cannot run in lockstep, so they take turns innermost.
            let is_free = pending.row.is_none() && self.is_parallel(&work, &axis);
            jammed = is_free.then_some(rows);
            pending.sunk |= !is_free;
        } else if is_innermost && let Some(planned) = self.vectorize(&work, &axis, &pending) {
            return planned;
        }
        let node = self.open_loop(work, &axis, stride, origin, &|work| {
            let mut pending = pending.clone();
            if let Some(rows) = jammed {
                pending.jam(&work, &axis, rows);
            }
            self.pack_operands(work, group, depth, &pending, &|work, pending| {
                self.follow(work, group, depth + 1, pending)
            })
        })?;
        Ok(if parallel { self.threaded(node) } else { node })
    }

    /// Shares out the iterations of the loop that a node is, under any buffers.
    fn threaded(&self, mut node: Node) -> Node {
        self.note("threads".into());
        let mut inner = &mut node;
        while let Node::Buffer(_, _, body) = inner {
            inner = body;
        }
        if let Node::Loop(outermost) = inner {
            outermost.parallel = Cond::TRUE;
        }
        node
    }
}
