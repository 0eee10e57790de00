//! Estimates what the host makes of the nest as written.

use super::*;
use crate::cost::{CYCLES_PER_BYTE, Setting};
use crate::work::Piece;

/// What an access costs the source when each iteration touches a new cache line.
const MISS: f64 = 1.5;

impl Planner<'_> {
    /// The cycles per instance in the source's order, where the host may vectorize the innermost loop.
    pub(crate) fn original_cycles(&self, whole: &Work, piece: &Piece) -> f64 {
        let Some(&(depth, extent)) = piece.free.last() else { return 1.0 };
        let (innermost, id) = (Var::Iter(depth), piece.statement);
        let in_loop = |other: StatementId| self.shared_depth(id, other) > depth;
        let axis: Axis =
            (0..whole.pieces.len()).map(|other| (other, Index::from(innermost))).collect();
        let same_outer =
            Cond::all((0..depth).map(|outer| Cond::equal(Var::Iter(outer), Var::Other(outer))));
        let is_recurrence = whole.edges.iter().any(|&edge| {
            let Dependence { source, sink, commutes, .. } = self.dependences[edge.dependence];
            // Vectors load before they store, so reading ahead of the writes is no obstacle.
            let accesses = &self.accesses[source];
            let carries = |access: &&Access| {
                let meets = accesses[0].meets(&access.substitute(&Var::to_other));
                self.occurs(
                    whole,
                    edge,
                    &same_outer.and(meets).and(Cond::lt(0, self.distance(edge, &axis))),
                )
            };
            in_loop(source)
                && in_loop(sink)
                && (source != sink || accesses.iter().any(carries))
                && (!commutes
                    || self.is_exact_extreme(source)
                    || self.accesses[source][0].mentions(&|var| var == innermost))
                && self.occurs(
                    whole,
                    edge,
                    &same_outer.and(Cond::lt(0, self.distance(edge, &axis))),
                )
        });
        let moving = || {
            self.accesses[id]
                .iter()
                .copied()
                .filter(|access| access.mentions(&|var| var == innermost))
        };
        let is_near = |access: &Access| matches!(self.stride(access, innermost), Some(-8..=8));
        let is_innermost = (0..whole.pieces.len())
            .all(|other| !in_loop(other) || self.scop.statements[other].depth() == depth + 1);
        // Cases along the loop are clamped or wrapped subscripts in the source.
        let along = |piece: &Piece| piece.instances.filter(|member| member.uses(innermost));
        let has_cases = whole.pieces.iter().any(|other| {
            self.scop.statements[other.statement].order == self.scop.statements[id].order
                && along(other) != along(piece)
        });
        let vectorizes =
            !is_recurrence && !has_cases && is_innermost && moving().all(is_near) && extent >= 8.0;
        // The host narrows arithmetic on small integers.
        let stored = self.accesses[id]
            .iter()
            .map(|access| self.scop.arrays[access.array].element.bytes())
            .max()
            .unwrap_or(8);
        let is_integer = self.scop.exprs_of(id).all(|(_, expr)| !expr.ty.is_float());
        let lanes = self.target.vector_bytes
            / if is_integer { self.widest(id).min(2 * stored) } else { self.widest(id) };
        let setting = match vectorizes {
            true => Setting {
                shape: Shape { rows: 1, vectors: 2, lanes },
                row: None,
                lane: Some(innermost),
                stream: None,
                packed: Vec::new(),
                is_skewed: false,
            },
            false => Setting::new(piece, None, None, Shape::SCALAR),
        };
        let misses = moving().filter(|access| !is_near(access)).count() as f64 * MISS;
        // One row at a time is too short to hide a cache line's split or the loop's edges.
        let traffic = self.bytes(moving().filter(|access| is_near(access))) * CYCLES_PER_BYTE;
        let unaligned = if vectorizes && self.reduces(piece, Var::Iter(0)) { 1.3 } else { 1.0 };
        // A statement beside a recurrence mostly runs in its shadow.
        let waits =
            |piece: &Piece| in_loop(piece.statement) && self.recurrence(piece, innermost) > 0.0;
        let shadow = if is_recurrence && !waits(piece) && whole.pieces.iter().any(waits) {
            0.4
        } else {
            1.0
        };
        let scalar = self.cycles(piece, &Setting::new(piece, None, None, Shape::SCALAR));
        (self.cycles(piece, &setting) * unaligned).min(scalar) * shadow + misses + traffic
    }

    /// The host vectorizes a floating-point maximum only under fast-math flags.
    fn is_exact_extreme(&self, id: StatementId) -> bool {
        matches!(self.scop.reduction(id), Some(Fold::Prefer(_)))
    }
}
