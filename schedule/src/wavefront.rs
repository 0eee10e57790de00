//! Runs several rows of a recurrence at once, each a little behind the one before.
//!
//!     for i                    for ii step 8
//!       for j           =>       for f
//!         S(i, j)                  S(ii, f); S(ii + 1, f - 1); ..
//!
//! The rows are the lanes of a vector where that pays, and else jammed scalar code.

use super::*;
use crate::cost::Setting;
use crate::work::{Lanes, Piece};
use std::collections::BTreeSet;
use std::rc::Rc;

/// Rows that are jammed, for integers and for slower floating point.
const JAMMED_ROWS: [i64; 2] = [8, 12];
/// Rows in vectors. The ramps at both ends, which are scalar, grow with their square.
const VECTOR_ROWS: i64 = 16;

const MAX_SKEW: i64 = 5;
/// Arrays whose rows two vectors can walk at once, without running out of registers and streams.
const MAX_ARRAYS: usize = 3;

struct Wavefront {
    rows: Axis,
    /// Instances that are level on it are independent.
    front: Axis,
    shape: Shape,
}

impl Planner<'_> {
    pub(crate) fn wavefront(&self, work: &mut Work) -> Option<Planned> {
        let wave = self.find_wavefront(work)?;
        let height = wave.shape.rows * wave.shape.width();
        let kind = if wave.shape.lanes > 1 { " in vectors" } else { "" };
        self.note(format!("a wavefront of {height} rows{kind}"));
        self.record_wavefront(work, &wave.rows, wave.shape);
        Some(self.open_loop(work.clone(), &wave.rows, height, Origin::Lower, &|work| {
            let slot = tiling::relative(&work, Some(&wave.rows));
            if wave.shape.lanes > 1 {
                return self.in_vectors(work, &wave, &slot);
            }
            let lanes = || Lanes { shape: wave.shape, row: slot.clone(), lane: Axis::new() };
            let tile = |work: Work| self.open_tile(work, lanes());
            self.open_loops(work, &[(&wave.front, 1)], &|work| {
                self.versions(work, &lanes(), &tile, &tile)
            })
        }))
    }

    fn find_wavefront(&self, work: &Work) -> Option<Wavefront> {
        let main = work.main();
        let is_plane = |piece: &&Piece| piece.free.len() == 2;
        if !work.heavy().all(|piece| is_plane(&piece)) || self.is_cold(work) || work.blocked > 0 {
            return None;
        }
        let rows = self.next_axis(work)?;
        let members: Vec<_> =
            (0..work.pieces.len()).filter(|&n| is_plane(&&work.pieces[n])).collect();
        let planes = work.select(&members);
        let row = self.one_step(&planes, &rows);
        if self.choose(&row).is_some() {
            return None;
        }
        let columns = self.next_axis(&row).or_else(|| self.fused_columns(&row))?;
        let skewed = |skew: i64| -> Axis {
            columns.iter().map(|(id, column)| (*id, &rows[id] * skew + column)).collect()
        };
        let front =
            skewed(1 + (0..MAX_SKEW).find(|&skew| self.is_forward(&planes, &skewed(skew)))?);

        let is_float = self.scop.arrays[self.accesses[main.statement][0].array].element.is_float();
        let jammed = Shape {
            rows: self.tuning.rows.unwrap_or(JAMMED_ROWS[usize::from(is_float)]),
            ..Shape::SCALAR
        };
        let is_table = planes.pieces.iter().all(|piece| {
            let own = |entry: &(usize, f64)| !self.reduces(piece, Var::Iter(entry.0));
            piece.statement != main.statement || piece.free.iter().all(own)
        });
        let jammed = (is_table && members.len() == work.pieces.len()).then_some(jammed);
        let widest = planes.pieces.iter().map(|piece| self.widest(piece.statement)).max()?;
        let lanes = (self.target.vector_bytes / widest).min(VECTOR_ROWS);
        let accesses = planes.pieces.iter().flat_map(|piece| &self.accesses[piece.statement]);
        let tables: BTreeSet<_> = accesses
            .filter(|a| a.subscripts.len() > 1 && !self.scop.is_temporary(a.array))
            .map(|a| a.array)
            .collect();
        let most = if tables.len() > MAX_ARRAYS { 1 } else { 2 };
        let vectors = self.tuning.vectors.unwrap_or((VECTOR_ROWS / lanes).min(most));
        let vector = Some(Shape { rows: 1, vectors, lanes }).filter(|shape| {
            lanes >= 4 && self.tuning.rows.is_none() && work.extent(&rows) >= shape.width() as f64
        });
        let cycles = |shape: &Shape| -> f64 {
            planes.pieces.iter().map(|piece| self.wavefront_cycles(piece, &rows, *shape)).sum()
        };
        let shape =
            jammed.into_iter().chain(vector).min_by(|a, b| cycles(a).total_cmp(&cycles(b)))?;
        Some(Wavefront { rows, front, shape })
    }

    /// One axis through several loops along a row, each as little behind the earlier ones as it can be.
    fn fused_columns(&self, row: &Work) -> Option<Axis> {
        let mut axis = Axis::new();
        for (n, piece) in row.pieces.iter().enumerate() {
            let (&[(depth, _)], so_far) = (&piece.free[..], row.select(&Vec::from_iter(0..=n)))
            else {
                return None;
            };
            let with = |shift: i64| {
                axis.clone()
                    .into_iter()
                    .chain([(piece.statement, Index::iter(depth) + shift)])
                    .collect()
            };
            axis = (0..MAX_SKEW).map(with).find(|axis| self.is_forward(&so_far, axis))?;
        }
        Some(axis)
    }

    pub(crate) fn wavefront_setting(&self, piece: &Piece, rows: &Axis, shape: Shape) -> Setting {
        let (row, lane) = if shape.lanes > 1 { (None, Some(rows)) } else { (Some(rows), None) };
        Setting { is_skewed: true, ..Setting::new(piece, row, lane, shape) }
    }

    fn wavefront_cycles(&self, piece: &Piece, rows: &Axis, shape: Shape) -> f64 {
        self.cycles(piece, &self.wavefront_setting(piece, rows, shape))
    }

    /// The steps at which every lane has work run in a tile, and the ramps as the source has them.
    fn in_vectors(&self, work: Work, wave: &Wavefront, slot: &Axis) -> Planned {
        let lanes = || Lanes { shape: wave.shape, row: Axis::new(), lane: slot.clone() };
        let scalar = |work: Work| self.as_written(work);
        let Some((is_full, first, last)) = self.steady_range(&work, wave, &lanes()) else {
            return scalar(work);
        };
        let full = Work { context: work.context.and(&is_full), ..work.clone() };
        let orders = wave.front.keys().map(|&id| &self.scop.statements[id].order);
        let last_loop = orders.max().expect("a wavefront has statements");
        // Before the steady steps, within them, or after.
        let stage = |piece: &Piece, stage: usize| match wave.front.get(&piece.statement) {
            Some(front) => blocking::thirds(front, &first, &last).swap_remove(stage),
            None if stage
                == 2 * usize::from(self.scop.statements[piece.statement].order > *last_loop) =>
            {
                Cond::TRUE
            }
            None => Cond::FALSE,
        };
        let split = self.refine(&full, |piece| (0..3).map(|n| stage(piece, n)).collect());
        let stages: Vec<_> = split
            .pieces
            .iter()
            .map(|piece| {
                (0..3).find(|&n| {
                    !self.solver.all_empty(&[&piece.instances, &stage(piece, n), &split.context])
                })
            })
            .collect();
        if self.ordered(&split).any(|edge| stages[edge.from] > stages[edge.to]) {
            return scalar(work);
        }
        let members =
            |n: usize| (0..stages.len()).filter(|&piece| stages[piece] == Some(n)).collect();
        let groups: Vec<Vec<usize>> =
            (0..3).map(members).filter(|group: &Vec<_>| !group.is_empty()).collect();
        let is_steady = |work: &Work| {
            let is_same = |n: usize| split.pieces[n].instances == work.pieces[0].instances;
            (0..stages.len()).any(|n| stages[n] == Some(1) && is_same(n))
        };
        let vector = self.sequence(split.clone(), &groups, &|work| match is_steady(&work) {
            true => {
                self.open_tile(Work { front: Some(Rc::new(wave.front.clone())), ..work }, lanes())
            }
            false => scalar(work),
        })?;
        Ok(Node::If(is_full, Box::new(vector), Box::new(scalar(work)?)))
    }

    /// When the front has steps that fill the tile, and the first and the last of them.
    fn steady_range(
        &self,
        work: &Work,
        wave: &Wavefront,
        lanes: &Lanes,
    ) -> Option<(Cond, Index, Index)> {
        let counter = Var::Loop(work.depth);
        let step = self.refine(work, |piece| {
            Vec::from_iter(
                wave.front.get(&piece.statement).map(|front| Cond::equal(front, counter)),
            )
        });
        let fits = self.fills(&step, lanes);
        let ends = fits.filter(|member| member.uses(counter)).inequalities();
        let end = |sign: i64| {
            let bound = ends.iter().find(|bound| bound.coefficient(counter) == sign)?;
            Some(Index::from(counter) - bound * sign)
        };
        let (first, last) = end(1).zip(end(-1)).filter(|_| ends.len() == 2)?;
        // A statement between two loops may need the first steps of the earlier one.
        let first = first + i64::from(wave.front.len() < work.pieces.len());
        Some((
            fits.filter(|member| !member.uses(counter)).and(Cond::lt(&first, &last)),
            first,
            last,
        ))
    }
}
