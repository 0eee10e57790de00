//! Which loops are tried as a nest: the outermost first, with their neighbours, then those inside.
//!
//! A loop is thus lifted many times: in each nest around it, alone, and with its neighbours. These
//! attempts share its budget, so that together they take little longer than one.

use super::*;
use polynest_llvm::{Kind, Value};

/// The most loops that are tried as one nest.
const MAX_JOINED: usize = 4;
/// An attempt with a neighbour gets one part in so many of the budget.
const JOINED_SHARE: u64 = 4;

/// The matrices of the sibling loops that have been lifted to find them.
type Matrices<'m> = std::collections::BTreeMap<LoopId, Vec<Value<'m>>>;

impl<'m> Optimizer<'_, 'm> {
    pub(super) fn outermost(&self) -> Vec<LoopId> {
        let loops = &self.source.cfg.loops;
        (0..loops.len()).filter(|&id| loops[id].parent.is_none()).collect()
    }

    /// Last to first, so that a nest sees the uses that a later one's fast branch adds.
    pub(super) fn siblings(&mut self, loops: &[LoopId], budget: u64) -> bool {
        let (mut changed, mut matrices) = (false, Matrices::new());
        let share = || Solver::new(budget / JOINED_SHARE);
        let mut loops = loops;
        while let Some((&id, earlier)) = loops.split_last() {
            if let Some((section, count)) = self.section_for(loops) {
                let taken;
                (loops, taken) = loops.split_at(loops.len() - count);
                changed |= self.follow_section(section, taken);
                continue;
            }
            loops = earlier;
            if self.has_section_inside(id) {
                changed |= self.siblings(&self.source.cfg.loops[id].children, budget);
                continue;
            }
            let Some(nest) = self.candidate(id) else { continue };
            if let Some(joined) = self
                .with_predecessors(&nest, earlier, &mut matrices, &share)
                .filter(|joined| self.attempt(joined, &share(), &mut None).is_ok())
            {
                loops = &earlier[..earlier.len() + 1 - joined.loops.len()];
                changed = true;
                continue;
            }
            let (solver, mut model) = (Solver::new(budget), None);
            let outcome = self.attempt(&nest, &solver, &mut model);
            changed |= outcome.is_ok();
            if let Err(miss) = outcome {
                // A nest with a model and no gain has none in its parts either.
                let is_final = miss.sort == Sort::NoGain;
                // Those inside get what is left, and a quarter of what was spent.
                let left = solver.budget() + (budget - solver.budget()) / 4;
                changed |= !is_final && self.siblings(&self.source.cfg.loops[id].children, left);
                changed |= self.decline(&nest, model.as_ref(), miss);
            }
        }
        changed
    }

    /// A nest joined with those just before it that sweep the same matrix, to read that only once.
    fn with_predecessors(
        &self,
        nest: &Nest<'m>,
        earlier: &[LoopId],
        known: &mut Matrices<'m>,
        solver: &dyn Fn() -> Solver,
    ) -> Option<Nest<'m>> {
        let cfg = self.source.cfg;
        let is_sweep =
            |nest: &Nest<'m>| self.options.fusion && cfg.loops[nest.loops[0]].height == 2;
        let mut matrices = |nest: &Nest<'m>| {
            let find = || match guarded(|| self.lift(nest, &solver())) {
                Ok(lifted) => lifted.matrices(),
                Err(_) => Vec::new(),
            };
            known.entry(nest.loops[0]).or_insert_with(find).clone()
        };
        let mut joined: Option<Nest<'m>> = None;
        for (n, &id) in earlier.iter().enumerate().rev().take(MAX_JOINED - 1) {
            if self.section_for(&earlier[..=n]).is_some() || self.has_section_inside(id) {
                break;
            }
            let before = self.candidate(id).filter(|before| is_sweep(nest) && is_sweep(before));
            let longer = before.and_then(|before| {
                let longer = before.followed_by(cfg, joined.as_ref().unwrap_or(nest))?;
                let ours = matrices(nest);
                ours.iter().any(|matrix| matrices(&before).contains(matrix)).then_some(longer)
            });
            let Some(longer) = longer else { break };
            joined = Some(longer);
        }
        joined
    }

    /// The nest that starts at a loop, unless it is a single loop or has a fast branch already.
    pub(super) fn candidate(&self, id: LoopId) -> Option<Nest<'m>> {
        let cfg = self.source.cfg;
        let fills = || {
            let mut instructions =
                cfg.loops[id].blocks.iter().flat_map(|block| block.instructions());
            instructions.any(|value| {
                matches!(self.source.analyses.kind(value), Kind::Fill { .. } | Kind::Copy { .. })
            })
        };
        let is_handled = cfg
            .latches(id)
            .iter()
            .any(|latch| latch.terminator().loop_properties().iter().any(|p| p.0 == HANDLED));
        if is_handled || cfg.loops[id].height < 2 && !(self.options.force && fills()) {
            None
        } else {
            Nest::of(cfg, id)
        }
    }
}
