//! Index-set splitting: cuts off the few rows and columns that carry the dependences, so that
//! the rest is parallel.

use super::*;
use crate::axes::single_iterator;
use crate::work::Piece;

/// Block sizes along the reduction loop, for the whole nest and then within a panel.
const BLOCKS: [i64; 2] = [128, 16];
/// Rows of a triangular matrix-vector nest that are solved together.
const ROW_BLOCK: i64 = 8;

impl Planner<'_> {
    /// The iterators along which a piece updates cells that later steps of the same iterator read,
    /// as `k` in a factorization or `t` in a stencil.
    pub(crate) fn blocked_iterators<'w>(
        &'w self,
        work: &'w Work,
    ) -> impl Iterator<Item = (&'w Piece, Var)> + 'w {
        let parallel = self.parallel_axes(work);
        let is_tangled = move |piece: &&Piece| {
            let carried = |var: Var| {
                !self.reduces(piece, var)
                    && !parallel.iter().any(|axis| axis[&piece.statement].uses(var))
            };
            piece.free.iter().any(|entry| carried(Var::Iter(entry.0)))
        };
        let iterators =
            |piece: &'w Piece| piece.free.iter().map(move |entry| (piece, Var::Iter(entry.0)));
        work.heavy()
            .filter(is_tangled)
            .flat_map(iterators)
            .filter(|&(piece, var)| self.reduces(piece, var))
    }

    /// Blocks a reduction loop, and splits the other loops where they cross the block.
    ///
    ///     for k                          for kk step B
    ///       for i > k, j > k       =>      panels: i or j within the block
    ///         a[i][j] -= ..                interior: i and j beyond it, all parallel
    pub(crate) fn block_and_split(&self, work: &mut Work) -> Option<Planned> {
        let &block = BLOCKS.get(work.blocked)?;
        // In a stencil the iterator picks no cell, and there is no pivot to split at.
        let picks_cells = |(piece, var): &(&Piece, Var)| {
            let is_updated = |access: &Access| {
                !self.scop.is_temporary(access.array) && self.scop.is_written(access.array)
            };
            let is_within = |other: &Piece| match *var {
                Var::Iter(depth) => self.shared_depth(other.statement, piece.statement) > depth,
                _ => false,
            };
            let users = work
                .pieces
                .iter()
                .filter(|other| other.statement == piece.statement || is_within(other));
            users
                .flat_map(|user| &self.accesses[user.statement])
                .any(|access| is_updated(access) && access.mentions(&|v| v == *var))
        };
        let candidates: Vec<_> = self
            .blocked_iterators(work)
            .filter(picks_cells)
            .map(|(piece, var)| (piece.clone(), var))
            .collect();
        // A panel that has vectors to work on is fast enough as it is.
        let is_fine = || self.choose(work).is_some_and(|choice| choice.is_contiguous);
        if candidates.is_empty() || work.blocked > 0 && is_fine() {
            return None;
        }
        let band = self.band(work);
        let (piece, blocked, split) = candidates.iter().find_map(|(piece, iterator)| {
            let along = |axis: &Axis| single_iterator(&axis[&piece.statement]);
            let blocked = band.iter().find(|axis| along(axis) == Some(*iterator))?;
            let split: Vec<_> = band
                .iter()
                .filter(|axis| {
                    *axis != blocked
                        && piece.spans(&axis[&piece.statement])
                        && !self.is_parallel(work, axis)
                })
                .collect();
            (!split.is_empty() && split.iter().all(|axis| along(axis).is_some()))
                .then_some((piece, blocked, split))
        })?;
        // With a matrix that is read once, long rows matter more than reuse.
        let by_rows = split.len() == 1
            && self.streamed(piece).next().is_some()
            && self.is_contiguous(piece, &blocked[&piece.statement]);
        let (blocked, split, block) =
            if by_rows { (split[0], vec![blocked], ROW_BLOCK) } else { (blocked, split, block) };
        let block = self.tuning.stream_tile.filter(|_| work.blocked == 0).unwrap_or(block);
        if work.extent(blocked) < 2.0 * block as f64 {
            work.blocked += 1;
            return self.block_and_split(work);
        }
        self.note(format!("blocks of {block} with a parallel interior"));
        let mut work = work.clone();
        work.blocked += if by_rows { BLOCKS.len() } else { 1 };
        let counter = Index::from(Var::Loop(work.depth));
        Some(self.open_loop(work, blocked, block, Origin::Lower, &|work| {
            let work = split.iter().fold(work, |work, axis| {
                let first = &counter + self.offset(piece, blocked, axis);
                self.refine(&work, |piece| {
                    thirds(&axis[&piece.statement], &first, &(&first + (block - 1)))
                })
            });
            self.regroup(work, &|work| self.plan(work))
        }))
    }

    /// The constant by which two axes differ where they index the same row or column.
    fn offset(&self, piece: &Piece, from: &Axis, to: &Axis) -> Index {
        let (from, to) = (&from[&piece.statement], &to[&piece.statement]);
        let accesses = &self.accesses[piece.statement];
        let pairs = accesses
            .iter()
            .flat_map(|a| accesses.iter().map(move |b| (a, b)))
            .filter(|(a, b)| a.array == b.array && a.array == accesses[0].array);
        let offsets = pairs
            .flat_map(|(a, b)| a.subscripts.iter().zip(&b.subscripts))
            .flat_map(|(a, b)| [1, -1].map(|sign| (to - b * sign) - (from - a * sign)));
        let mut offsets = offsets.map(|offset| piece.solved(&offset));
        let plain = || (to - to.part(Var::is_iter)) - (from - from.part(Var::is_iter));
        offsets.find(|offset| !offset.mentions(&Var::is_iter)).unwrap_or_else(plain)
    }

    /// Splits off the one row or column that all the others read, as in a step of Floyd-Warshall.
    ///
    ///     for j: d[j] = f(d[j], d[k])    =>    for j < k: ..;  j = k: ..;  for j > k: ..
    pub(crate) fn split_at_pivot(&self, work: &mut Work) -> Option<Planned> {
        let main = work.main();
        let (target, reads) = self.accesses[main.statement].split_first()?;
        let pivots = reads
            .iter()
            .filter(|read| read.array == target.array)
            .flat_map(|read| read.subscripts.iter().zip(&target.subscripts));
        let mut split = work.clone();
        for (pivot, subscript) in
            pivots.filter(|(pivot, subscript)| !main.spans(pivot) && main.spans(subscript))
        {
            let pivot = main.solved(pivot);
            split = self.refine(&split, |piece| match piece.statement == main.statement {
                true => thirds(subscript, &pivot, &pivot),
                false => vec![Cond::TRUE],
            });
        }
        let helps = split.pieces.len() > work.pieces.len()
            && split.pieces.len() <= 9
            && self.components(&split).len() > 1;
        (helps && !self.is_cold(work)).then(|| {
            // Whole rows, one after the other, pass over the matrix once.
            if let [_, .., (innermost, _)] = main.free[..]
                && self.is_contiguous(main, &Index::iter(innermost))
                && !self.reduces(main, Var::Iter(innermost))
            {
                return self.descend(work.clone());
            }
            self.note("the pivot row and column split off".into());
            self.regroup(split, &|work| self.plan(work))
        })
    }
}

/// Before, within and after a range.
pub(crate) fn thirds(value: &Index, first: &Index, last: &Index) -> Vec<Cond> {
    let within =
        if first == last { Cond::equal(value, first) } else { Cond::within(value, first, last) };
    vec![Cond::lt(value, first), within, Cond::lt(last, value)]
}
