//! Records what each statement costs in the tile that it got, and from what trip counts on.

use super::*;
use crate::cost::{CYCLES_PER_BYTE, Setting};
use crate::shape::Choice;
use crate::work::Piece;

/// The trip count from which a loop repays long ramps and edges.
const LONG: i64 = 48;

/// The cycles per instance that the plan takes for some of a statement.
pub(crate) struct Estimate {
    pub statement: StatementId,
    pub instances: f64,
    pub cycles: f64,
    /// An iterator, and the trip count below which its tile is mostly idle.
    pub least: Vec<(Var, i64)>,
    /// The vector loop of a tile that is several vectors wide, and the lanes in a vector.
    wide: Option<(Var, i64)>,
}

impl Planner<'_> {
    fn estimate(
        &self,
        work: &Work,
        piece: &Piece,
        setting: &Setting,
        least: Vec<(Var, i64)>,
    ) -> Estimate {
        let cycles = self.cycles(piece, setting) + self.traffic(piece) / work.reuse;
        Estimate {
            statement: piece.statement,
            instances: piece.volume * work.runs,
            cycles,
            least,
            wide: None,
        }
    }

    /// A wavefront's ramps are slow, and a short integer recurrence overlaps with the next row anyway.
    pub(crate) fn record_wavefront(&self, work: &Work, rows: &Axis, shape: Shape) {
        for piece in &work.pieces {
            let setting = self.wavefront_setting(piece, rows, shape);
            let is_float =
                self.scop.arrays[self.accesses[piece.statement][0].array].element.is_float();
            let columns = if is_float || shape.lanes > 1 { 2 * LONG } else { 5 * LONG };
            let least = [
                (setting.row.or(setting.lane), 2 * shape.rows * shape.width()),
                (setting.stream, columns),
            ];
            let least = least.into_iter().filter_map(|(var, least)| Some((var?, least)));
            self.estimates.borrow_mut().push(self.estimate(work, piece, &setting, least.collect()));
        }
    }

    /// Whether a piece walks some array along a diagonal.
    fn is_diagonal(&self, piece: &Piece) -> bool {
        self.accesses[piece.statement]
            .iter()
            .any(|access| access.subscripts.iter().any(|s| s.part(Var::is_iter).terms().len() > 1))
    }

    /// The trip counts below which a tile's edges and set-up eat its gain.
    fn least_trip_counts(&self, work: &Work, piece: &Piece, choice: &Choice) -> Vec<(Var, i64)> {
        let (setting, Shape { rows, lanes, .. }) = (self.setting(piece, choice), choice.shape);
        let is_plane = work.reuse > 1.0 && piece.iterators.len() == 3;
        let gathers = !choice.is_contiguous && self.is_diagonal(piece);
        let lane = match setting.stream {
            _ if gathers && work.blocked == 0 => 3 * LONG,
            _ if work.blocked > 0 => {
                if choice.is_contiguous {
                    3 * LONG / 2
                } else {
                    2 * LONG
                }
            }
            _ if !choice.is_contiguous => LONG,
            Some(_) if rows > 1 => (lanes / 2).max(8),
            Some(_) => 2 * lanes.max(8),
            // A small grid stays in the cache without time tiles.
            None if is_plane => 4 * LONG,
            None if work.reuse > 1.0 && rows > 1 => LONG + lanes,
            None if rows > 1 => 4 * LONG,
            None => (2 * LONG).max(6 * lanes),
        };
        let row = if work.blocked > 0 { 2 * LONG } else { 2 * rows };
        let stream = setting.stream.filter(|_| self.streams(piece, choice).len() == 1);
        let scalar =
            [(setting.row, row), (stream, LONG / 2)].into_iter().filter(|_| !choice.is_contiguous);
        scalar
            .chain([(setting.lane, lane)])
            .filter_map(|(var, least)| Some((var?, least)))
            .collect()
    }

    pub(crate) fn record_tile(&self, work: &Work, choice: &Choice) {
        let Shape { rows, vectors, lanes } = choice.shape;
        for piece in &work.pieces {
            let setting = self.setting(piece, choice);
            let mut estimate =
                self.estimate(work, piece, &setting, self.least_trip_counts(work, piece, choice));
            estimate.cycles +=
                self.cycles(piece, &setting) * (1.0 / rating::occupancy(work, choice) - 1.0);
            // Many rows at once stream from memory less well than one does.
            estimate.cycles += if choice.is_contiguous { 0.0 } else { 2.0 * self.traffic(piece) };
            let is_wide = choice.is_contiguous && work.blocked == 0 && vectors > 1 && rows > 1;
            estimate.wide =
                setting.stream.and(setting.lane).filter(|_| is_wide).map(|lane| (lane, lanes));
            self.estimates.borrow_mut().push(estimate);
        }
        if !self.is_cold(work) {
            self.note(match (rows, lanes) {
                (_, 1) => format!("{rows} rows jammed"),
                _ => format!("register tiles of {rows} x {}", vectors * lanes),
            });
        }
    }

    pub(crate) fn wide_loop(&self, statement: StatementId) -> Option<(Var, i64)> {
        self.estimates
            .borrow()
            .iter()
            .filter(|estimate| estimate.statement == statement)
            .find_map(|estimate| estimate.wide)
    }

    /// The cycles per instance to bring in the arrays that a piece touches once.
    fn traffic(&self, piece: &Piece) -> f64 {
        let once = |access: &&&Access| {
            piece.free.iter().all(|entry| access.mentions(&|var| var == Var::Iter(entry.0)))
        };
        let plain = |access: &&&Access| {
            access.subscripts.iter().filter(|subscript| piece.spans(subscript)).count()
                >= piece.free.len()
        };
        self.bytes(self.accesses[piece.statement].iter().filter(once).filter(plain).copied())
            * CYCLES_PER_BYTE
    }

    pub(crate) fn bytes<'s>(&self, accesses: impl Iterator<Item = &'s Access>) -> f64 {
        let mut arrays: Vec<_> = accesses
            .filter(|access| access.subscripts.len() > 1 && !self.scop.is_temporary(access.array))
            .map(|access| access.array)
            .collect();
        arrays.sort();
        arrays.dedup();
        arrays.iter().map(|&array| self.scop.arrays[array].element.bytes() as f64).sum()
    }
}
