//! Whether a plan beats the nest as written, and from what size on.

use super::*;
use crate::cost::Setting;
use crate::estimate::Estimate;
use crate::work::Piece;

/// A smaller estimated gain is within the model's error.
const MIN_GAIN: f64 = 1.25;
/// The cycles that a run must save, to repay the guard, the call and the edges.
const OVERHEAD: f64 = 8000.0;
/// A statement with so many times the instances of another decides alone whether the plan pays.
const DWARFS: i64 = 4;

impl Planner<'_> {
    /// Refuses at once a nest that has nothing to reorder.
    pub(crate) fn check_potential(&self, whole: &Work) -> Result<(), Refusal> {
        let tiny = self.total < 64.0 || whole.pieces.iter().all(|piece| piece.free.len() < 2);
        if tiny && !self.tuning.force { Err(Refusal::NoGain(1.0)) } else { Ok(()) }
    }

    pub(crate) fn finish(self, root: Node) -> Result<Plan, Refusal> {
        let (whole, estimates) = (self.whole(), self.estimates.borrow());
        let (mut before, mut after) = (0.0, 0.0);
        let best = |id: StatementId| {
            estimates
                .iter()
                .filter(|e| e.statement == id)
                .max_by(|a, b| a.instances.total_cmp(&b.instances))
        };
        for piece in &whole.pieces {
            let original = self.original_cycles(&whole, piece);
            let unchanged = || {
                original.max(self.cycles(piece, &Setting::new(piece, None, None, Shape::SCALAR)))
                    * 1.1
            };
            before += piece.volume * original;
            after += piece.volume
                * best(piece.statement)
                    .filter(|e| e.instances * 4.0 > piece.volume)
                    .map_or_else(unchanged, |e| e.cycles);
        }
        let mut plan =
            Plan { worthwhile: Cond::TRUE, root, steps: self.steps.take(), gain: before / after };
        if !self.target.heap && !plan.scratch(self.scop).offsets.is_empty() {
            return Err(Refusal::NoHeap);
        }
        if self
            .tuning
            .max_emitted
            .is_some_and(|limit| self.emitted(&plan.root, Shape::SCALAR) > limit)
        {
            return Err(Refusal::TooLarge);
        }
        if self.tuning.force {
            return Ok(plan);
        }
        let mut least = OVERHEAD * whole.main().volume / (before - after);
        // A busy statement that stays scalar loses the overlap that it had with its neighbours.
        let is_uneven = whole.heavy().any(|piece| best(piece.statement).is_none());
        let threads_only = plan.gain < if is_uneven { MIN_GAIN * MIN_GAIN } else { MIN_GAIN };
        if threads_only && !(plan.is_parallel() && plan.gain > 0.8) {
            return Err(Refusal::NoGain(plan.gain));
        } else if threads_only {
            least = 1e6;
        }
        plan.worthwhile = self.worthwhile(&whole, &best, least as i64);
        if plan.worthwhile.is_false() { Err(Refusal::NoGain(1.0)) } else { Ok(plan) }
    }

    /// When the busiest loops fill their tile, and run at least `least` instances.
    fn worthwhile<'e>(
        &self,
        whole: &Work,
        best: &dyn Fn(StatementId) -> Option<&'e Estimate>,
        least: i64,
    ) -> Cond {
        let is_long = |piece: &Piece| {
            let mut same = whole.heavy().filter(|other| other.instances == piece.instances);
            Some(self.fills_tile(piece, same.find_map(|other| best(other.statement))?))
        };
        let main = whole.main();
        let (long, size) =
            (is_long(main).unwrap_or(Cond::TRUE), self.box_size(main, &self.context));
        let pays = long.and(Cond::all(size.iter().map(|size| Cond::le(least, size))));
        // Between loops over different sizes, only the running program knows which is the busiest.
        let size = size.unwrap_or_default();
        let rival = whole.heavy().filter(|piece| piece.volume == main.volume).find_map(|piece| {
            let own = self
                .box_size(piece, &self.context)
                .filter(|own| own.mentions(&|var| !size.uses(var)))?;
            Some((is_long(piece)?, own))
        });
        let Some((rival_long, rival_size)) = rival else { return pays };
        let dwarfs = Cond::le((size * DWARFS).greatest(&least.into()), rival_size);
        // Trip counts come first, as they are quicker to test.
        long.or(&rival_long).and(pays.or(rival_long.and(dwarfs)))
    }

    /// When a piece's loops are long enough for its tile.
    fn fills_tile(&self, piece: &Piece, estimate: &Estimate) -> Cond {
        Cond::all(estimate.least.iter().filter_map(|&(var, least)| {
            let (first, last) = self.solver.range(
                &[(&var.into(), &piece.instances)],
                &self.context,
                &Var::is_param,
            )?;
            Some(Cond::le(least, last - first + 1))
        }))
    }
}
