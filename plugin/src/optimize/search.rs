//! Which loops are tried as a nest: the outermost first, with their neighbours, then those inside.

use super::*;
use polynest_llvm::Kind;

impl<'m> Optimizer<'_, 'm> {
    pub(super) fn outermost(&self) -> Vec<LoopId> {
        let loops = &self.source.cfg.loops;
        (0..loops.len()).filter(|&id| loops[id].parent.is_none()).collect()
    }

    /// Last to first, so that a nest sees the uses that a later one's fast branch adds.
    pub(super) fn siblings(&mut self, loops: &[LoopId]) -> bool {
        let mut changed = false;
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
                changed |= self.siblings(&self.source.cfg.loops[id].children);
                continue;
            }
            let Some(nest) = self.candidate(id) else { continue };
            if let Some(joined) = self
                .with_predecessors(&nest, earlier)
                .filter(|joined| self.attempt(joined, &mut None).is_ok())
            {
                loops = &earlier[..earlier.len() + 1 - joined.loops.len()];
                changed = true;
                continue;
            }
            let mut model = None;
            let outcome = self.attempt(&nest, &mut model);
            changed |= outcome.is_ok();
            if let Err(miss) = outcome {
                // A nest with a model and no gain has none in its parts either.
                let is_final = miss.sort == Sort::NoGain;
                changed |= !is_final && self.siblings(&self.source.cfg.loops[id].children);
                changed |= self.decline(&nest, model.as_ref(), miss);
            }
        }
        changed
    }

    /// A nest joined with those just before it that sweep the same matrix, to read that only once.
    fn with_predecessors(&self, nest: &Nest<'m>, earlier: &[LoopId]) -> Option<Nest<'m>> {
        const MAX_JOINED: usize = 4;
        let cfg = self.source.cfg;
        let matrices = |nest: &Nest<'m>| {
            let is_sweep = self.options.fusion && cfg.loops[nest.loops[0]].height == 2;
            let lift = || self.lift(nest, &Solver::new(self.options.max_operations)).ok();
            Some(is_sweep.then(|| catch_panic(lift).ok())???.matrices())
        };
        let mut joined: Option<Nest<'m>> = None;
        for (n, &id) in earlier.iter().enumerate().rev().take(MAX_JOINED - 1) {
            if self.section_for(&earlier[..=n]).is_some() || self.has_section_inside(id) {
                break;
            }
            let longer = self.candidate(id).and_then(|before| {
                let longer = before.followed_by(cfg, joined.as_ref().unwrap_or(nest))?;
                let (ours, theirs) = (matrices(nest)?, matrices(&before)?);
                ours.iter().any(|matrix| theirs.contains(matrix)).then_some(longer)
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
