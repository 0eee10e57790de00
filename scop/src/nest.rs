//! The blocks that one model replaces: a loop, or several that follow each other.

use crate::{Cfg, LoopId};
use polynest_llvm::{Block, Value};
use rustc_hash::{FxHashMap, FxHashSet};

pub struct Nest<'m> {
    /// Siblings, in the order in which they run.
    pub loops: Vec<LoopId>,
    /// In reverse post-order, so the first is the first loop's header.
    pub blocks: Vec<Block<'m>>,
    /// Where the nest ends normally. Any other way out is assumed not to be taken.
    pub exit: Block<'m>,
    members: FxHashSet<Block<'m>>,
}

/// The most blocks between two loops that are modelled together.
const MAX_GAP: usize = 8;

impl<'m> Nest<'m> {
    /// `None` if the loop never ends.
    pub fn of(cfg: &Cfg<'m>, id: LoopId) -> Option<Self> {
        let blocks = cfg.loops[id].blocks.clone();
        let members: FxHashSet<_> = blocks.iter().copied().collect();
        let latches = cfg.latches(id);
        let exits =
            blocks.iter().flat_map(|&from| from.successors().into_iter().map(move |to| (from, to)));
        let exits = exits.filter(|(_, to)| !members.contains(to) && !to.is_landing_pad());
        let (_, exit) =
            exits.max_by_key(|&(from, to)| (cfg.returns(to), latches.contains(&from)))?;
        Some(Nest { loops: vec![id], blocks, exit, members })
    }

    /// This nest and the next as one, if a short path leads from one to the other.
    pub fn followed_by(&self, cfg: &Cfg<'m>, next: &Nest<'m>) -> Option<Self> {
        let parent = cfg.loops[self.loops[0]].parent;
        let mut paths = vec![vec![self.exit]];
        // The shortest path on which each block has been tried. A longer one would fail there too.
        let mut tried = FxHashMap::default();
        let gap = loop {
            let mut path = paths.pop()?;
            let last = *path.last()?;
            if last == next.header() {
                path.pop();
                break path;
            }
            let forward = (cfg.position(self.header())..cfg.position(next.header()))
                .contains(&cfg.position(last));
            let shortest = tried.entry(last).or_insert(MAX_GAP + 1);
            if path.len() < *shortest && forward && cfg.innermost(last) == parent {
                *shortest = path.len();
                paths.extend(last.successors().into_iter().map(|to| [&path[..], &[to]].concat()));
            }
        };
        let mut blocks = [&self.blocks[..], &gap, &next.blocks].concat();
        blocks.sort_by_key(|&block| cfg.position(block));
        let members = blocks.iter().copied().collect();
        Some(Nest {
            loops: [&self.loops[..], &next.loops].concat(),
            blocks,
            exit: next.exit,
            members,
        })
    }

    pub fn header(&self) -> Block<'m> {
        self.blocks[0]
    }

    pub fn contains(&self, block: Block<'m>) -> bool {
        self.members.contains(&block)
    }

    pub fn defines(&self, value: Value<'m>) -> bool {
        value.block().is_some_and(|block| self.contains(block))
    }

    /// The blocks from which the nest starts.
    pub fn entries(&self) -> Vec<Block<'m>> {
        let mut seen = FxHashSet::default();
        let mut entries = self.header().predecessors();
        entries.retain(|&block| !self.contains(block) && seen.insert(block));
        entries
    }

    /// The operands that use a value of the nest after its normal end, the exit's phis aside.
    pub fn later_uses(&self) -> Vec<(Value<'m>, usize, Value<'m>)> {
        let abnormal = self.abnormal_blocks();
        let later = |block: Block<'m>| !self.contains(block) && !abnormal.contains(&block);
        let mut uses = Vec::new();
        for value in self.blocks.iter().flat_map(|block| block.instructions()) {
            let mut seen = FxHashSet::default();
            for user in value.users().into_iter().filter(|&user| seen.insert(user)) {
                let blocks = |n: usize| {
                    if user.is_phi() { Some(user.incoming()[n].0) } else { user.block() }
                };
                let operands = user.operands().into_iter().enumerate();
                let operands = operands
                    .filter(|&(n, operand)| operand == value && blocks(n).is_some_and(later));
                uses.extend(operands.map(|(n, _)| (user, n, value)));
            }
        }
        uses
    }

    /// The blocks that only the nest's other ways out lead to.
    fn abnormal_blocks(&self) -> FxHashSet<Block<'m>> {
        let mut found = FxHashSet::default();
        let mut pending: Vec<_> = self.blocks.iter().flat_map(|block| block.successors()).collect();
        while let Some(block) = pending.pop() {
            let inside = |from: &Block<'m>| self.contains(*from) || found.contains(from);
            if block != self.exit && !inside(&block) && block.predecessors().iter().all(inside) {
                found.insert(block);
                pending.extend(block.successors());
            }
        }
        found
    }
}
