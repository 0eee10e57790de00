//! Whether a plan beats the nest as written, and from what size on.

use super::*;
use crate::cost::Setting;

/// A smaller estimated gain is within the model's error.
const MIN_GAIN: f64 = 1.25;
/// The cycles that a run must save, to repay the guard, the call and the edges.
const OVERHEAD: f64 = 8000.0;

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
        if !self.target.heap && !plan.heap_buffers(self.scop).is_empty() {
            return Err(Refusal::NoHeap);
        }
        if self.tuning.max_emitted.is_some_and(|limit| self.emitted(&plan.root, 1) > limit) {
            return Err(Refusal::TooLarge);
        }
        if self.tuning.force {
            return Ok(plan);
        }
        let (main, mut least) = (whole.main(), OVERHEAD * whole.main().volume / (before - after));
        // A busy statement that stays scalar loses the overlap that it had with its neighbours.
        let is_uneven = whole.heavy().any(|piece| best(piece.statement).is_none());
        let threads_only = plan.gain < if is_uneven { MIN_GAIN * MIN_GAIN } else { MIN_GAIN };
        if threads_only && !(plan.is_parallel() && plan.gain > 0.8) {
            return Err(Refusal::NoGain(plan.gain));
        } else if threads_only {
            least = 1e6;
        }
        let long_enough = whole
            .heavy()
            .find_map(|piece| best(piece.statement).filter(|_| piece.instances == main.instances))
            .into_iter()
            .flat_map(|estimate| &estimate.least)
            .filter_map(|&(var, least)| {
                let (first, last) = self.solver.range(
                    &[(&var.into(), &main.instances)],
                    &whole.context,
                    &Var::is_param,
                )?;
                Some(Cond::le(least, last - first + 1))
            });
        let enough = self.box_size(main, &whole.context).map(|size| Cond::le(least as i64, size));
        plan.worthwhile = Cond::all(long_enough.chain(enough));
        if plan.worthwhile.is_false() { Err(Refusal::NoGain(1.0)) } else { Ok(plan) }
    }

    /// The operations that a node expands to.
    fn emitted(&self, node: &Node, copies: usize) -> usize {
        match node {
            Node::Run(run) => copies * self.scop.exprs_of(run.statement).count(),
            Node::Tile(tile) => {
                self.emitted(&tile.body, (tile.shape.rows * tile.shape.vectors) as usize)
            }
            _ => {
                10 + node
                    .children()
                    .into_iter()
                    .map(|child| self.emitted(child, copies))
                    .sum::<usize>()
            }
        }
    }
}
