//! What a candidate register tile costs for all of its work, packing and edges included.

use super::*;
use crate::shape::{Choice, STREAMS};
use crate::work::TYPICAL;

/// The most operations in one step of a tile. Beyond it, more unrolling only costs compile time.
const MAX_STEP: f64 = 110.0;
/// What is left of the time of a stencil when its rows share their loads.
const SHARED_LOADS: f64 = 0.7;

impl Planner<'_> {
    /// The cycles for all the work, and whether its vectors are contiguous. `None` if it would spill.
    pub(crate) fn rate(&self, work: &Work, choice: &Choice) -> Option<(f64, bool)> {
        let Shape { rows, vectors, lanes } = choice.shape;
        let (mut cycles, mut registers, mut size, mut scattered) = (0.0, 0, 0.0, false);
        let (main, mut latency, mut busy) = (work.main(), 0f64, 0.0);
        for piece in &work.pieces {
            let mut demand = self.demand(piece, &self.setting(piece, choice));
            // Statements of one loop body share its registers, and overlap in time.
            if piece.instances == main.instances
                && self.shared_depth(piece.statement, main.statement) == piece.iterators.len()
            {
                (registers, size) = (
                    registers + demand.registers - i64::from(registers > 0),
                    size + demand.operations * 2.0 + demand.loads,
                );
                latency = latency.max(std::mem::take(&mut demand.latency));
                busy += demand.cycles();
            } else {
                cycles += piece.volume * demand.cycles();
            }
            scattered |= demand.is_scattered && piece.volume * 4.0 > main.volume;
        }
        // Each scattered lane is a stream of its own, and prefetchers follow only so many.
        if scattered
            && vectors > 1
            && vectors * lanes > 2 * STREAMS
            && self.tuning.vectors.is_none()
        {
            return None;
        }
        // Along the diagonal of a table every access is a gather, mostly a masked one.
        let is_diagonal = |access: &Access| {
            let lane = self.setting(main, choice).lane;
            let along = access.subscripts.iter().filter(|s| lane.is_some_and(|lane| s.uses(lane)));
            along.count() > 1 || main.is_slanted(access)
        };
        if scattered
            && !self.tuning.force
            && work.heavy().any(|piece| is_diagonal(self.accesses[piece.statement][0]))
        {
            return None;
        }
        let is_smallest =
            rows <= 2 && vectors == 1 || self.tuning.rows.or(self.tuning.vectors).is_some();
        if !is_smallest
            && (registers > self.target.vector_registers && rows * vectors > 4 || size > MAX_STEP)
        {
            return None;
        }
        let per_step = (rows * vectors * lanes) as f64 * occupancy(work, choice);
        // Packing pays back only over many rows.
        let setting = self.setting(main, choice);
        let copies = |operands: &[ExprId], shared_by: &Option<Axis>, along: Option<Var>| {
            let each = operands
                .iter()
                .map(|&id| if along.is_some_and(|var| self.walks(id, var)) { 0.5 } else { 1.5 });
            shared_by.as_ref().map_or(0.0, |axis| each.sum::<f64>() / work.extent(axis))
        };
        // A kept cell is loaded and stored once for each cache tile of the stream.
        let target = self.accesses[main.statement][0];
        let is_strided = setting.lane.is_some_and(|lane| self.stride(target, lane) != Some(1));
        let steps =
            self.streams(main, choice).iter().map(|stream| stream.1).product::<f64>().min(128.0);
        let kept = if is_strided && setting.stream.is_some_and(|stream| self.reduces(main, stream))
        {
            3.0 / steps
        } else {
            0.0
        };
        // What is left over of a wide tile runs a vector at a time, with few sums in flight.
        let edges = if rows > 1 && choice.panels.is_empty() {
            1.0 + ((vectors - 1) * lanes) as f64 / TYPICAL
        } else {
            1.0
        };
        // Rows that have no operand in common only add streams.
        let is_own = |access: &&Access| access.mentions(&|var| Some(var) == setting.row);
        let is_apart = setting.stream.is_some()
            && lanes > 1
            && self.accesses[main.statement].iter().all(is_own);
        let sharing = if is_apart {
            1.0 + 0.05 * rows as f64
        } else if self.shares_rows(work, choice) {
            SHARED_LOADS
        } else {
            1.0
        };
        let packing = main.volume
            * (copies(&choice.panels, &choice.row, setting.lane)
                + copies(&choice.slivers, &choice.lane, setting.row)
                + kept);
        Some((
            (cycles + main.volume * busy.max(latency + 0.1 * busy)) * sharing * edges / per_step
                + packing,
            choice.lane.is_some() && !scattered,
        ))
    }
}

/// The share of a tile that works. Rows and lanes past the end of a short loop idle.
pub(crate) fn occupancy(work: &Work, choice: &Choice) -> f64 {
    let filled = |axis: &Option<Axis>, unit: i64| match axis.as_ref().map(|axis| work.extent(axis))
    {
        Some(extent) if extent <= 64.0 => extent / (extent / unit as f64).ceil() / unit as f64,
        _ => 1.0,
    };
    filled(&choice.row, choice.shape.rows) * filled(&choice.lane, choice.shape.lanes)
}
