//! Gives each lane its own share of a reduction, so that the reduced loops can run in vectors.
//!
//!     for j                          shares[..] = 0
//!       sum += f(j)          =>      for j step width: shares[lane] += f(j + lane)
//!                                    sum += shares[..]

use super::*;
use crate::work::Piece;

/// Instances of a reduction that repay folding its shares together.
const MIN_INSTANCES: f64 = 64.0;

impl Planner<'_> {
    pub(crate) fn accumulate(&self, work: &Work) -> Option<Planned> {
        let shares = work.heavy().find_map(|piece| self.shares(work, piece))?;
        let mut work = work.clone();
        self.note("a reduction in lanes".into());
        work.kept.push(shares.cell.clone());
        Some(self.with_buffers(work, &[shares.cell.array], &|mut work| {
            work.edges.retain(|edge| {
                let Dependence { source, sink, commutes, .. } = &self.dependences[edge.dependence];
                !(*commutes && [source, sink].iter().all(|end| shares.statements.contains(end)))
            });
            let body = self.plan(Work { may_thread: false, band: None, band_depth: 0, ..work })?;
            Ok(Node::Accumulate(shares.clone(), Box::new(body)))
        }))
    }

    /// Whether a piece could run in vectors along a loop that it reduces.
    pub(crate) fn reduces_along_rows(&self, piece: &Piece) -> bool {
        self.scop.reduction(piece.statement).is_some()
            && piece.free.last().is_some_and(|&(depth, extent)| {
                extent >= MIN_INSTANCES
                    && self.reduces(piece, Var::Iter(depth))
                    && self.is_contiguous(piece, &Index::iter(depth))
            })
    }

    /// The one cell that a piece reduces into, if the work touches it in no other way.
    fn shares(&self, work: &Work, piece: &Piece) -> Option<Shares> {
        let cell = piece.cell(self.accesses[piece.statement][0]);
        if cell.mentions(&Var::is_iter)
            || work.kept.contains(&cell)
            || !self.reduces_along_rows(piece)
        {
            return None;
        }
        let folds = |other: &Piece| {
            self.scop.commute(piece.statement, other.statement)
                && other.cell(self.accesses[other.statement][0]) == cell
        };
        let mut statements: Vec<_> =
            work.pieces.iter().filter(|other| folds(other)).map(|other| other.statement).collect();
        statements.dedup();
        let is_apart = |other: &Piece| {
            let accesses = &self.accesses[other.statement];
            let is_share = statements.contains(&other.statement);
            is_share == folds(other)
                && accesses.iter().filter(|&&access| !is_share || access != accesses[0]).all(
                    |access| {
                        self.solver.all_empty(&[
                            &access.meets(&cell),
                            &other.instances,
                            &work.context,
                        ])
                    },
                )
        };
        work.pieces.iter().all(is_apart).then_some(Shares { cell, statements })
    }
}
