//! A snapshot of a function's blocks and loops.

use polynest_llvm::{Analyses, Block, Function, Location};
use rustc_hash::{FxHashMap, FxHashSet};

pub type LoopId = usize;

pub struct Cfg<'m> {
    /// In reverse post-order of their headers, so parents come first.
    pub loops: Vec<Loop<'m>>,
    position: FxHashMap<Block<'m>, usize>,
    innermost: FxHashMap<Block<'m>, LoopId>,
    returning: FxHashSet<Block<'m>>,
}

pub struct Loop<'m> {
    pub header: Block<'m>,
    pub parent: Option<LoopId>,
    pub children: Vec<LoopId>,
    /// In reverse post-order, with those of inner loops.
    pub blocks: Vec<Block<'m>>,
    /// One for an innermost loop.
    pub height: usize,
    pub location: Option<Location<'m>>,
}

impl<'m> Cfg<'m> {
    pub fn new(analyses: &Analyses<'m>, function: Function<'m>) -> Self {
        let order = reverse_post_order(function.entry());
        let position: FxHashMap<_, _> = order.iter().copied().zip(0..).collect();
        let mut outline = analyses.outline(function).loops;
        outline.sort_by_key(|found| position[&found.header]);
        let ids: FxHashMap<_, _> = outline.iter().map(|found| found.header).zip(0..).collect();
        let mut loops: Vec<_> = (outline.iter())
            .map(|&found| Loop {
                header: found.header,
                parent: found.parent.map(|parent| ids[&parent]),
                children: Vec::new(),
                blocks: Vec::new(),
                height: 1,
                location: analyses.loop_location(found),
            })
            .collect();
        for id in (0..loops.len()).rev() {
            if let Some(parent) = loops[id].parent {
                loops[parent].height = loops[parent].height.max(loops[id].height + 1);
                loops[parent].children.insert(0, id);
            }
        }
        let mut innermost = FxHashMap::default();
        for &block in &order {
            let mut around = analyses.innermost_loop(block).map(|header| ids[&header]);
            innermost.extend(around.map(|id| (block, id)));
            while let Some(id) = around {
                loops[id].blocks.push(block);
                around = loops[id].parent;
            }
        }
        let mut returning = FxHashSet::default();
        let mut pending: Vec<_> = order.iter().copied().filter(|block| block.returns()).collect();
        while let Some(block) = pending.pop() {
            if returning.insert(block) && !block.is_landing_pad() {
                pending.extend(block.predecessors());
            }
        }
        let mut cfg = Cfg { loops, position, innermost, returning };
        for id in 0..cfg.loops.len() {
            cfg.loops[id].location = cfg.test_location(id).or(cfg.loops[id].location);
        }
        cfg
    }

    /// Where a loop is tested, unless its metadata says where it starts. Only clang's does; for
    /// other loops LLVM takes some position in the body or ahead of the loop.
    fn test_location(&self, id: LoopId) -> Option<Location<'m>> {
        let latches = self.latches(id);
        let is_clangs = |latch: &Block<'m>| {
            latch.terminator().loop_properties().iter().any(|p| p.0 == "llvm.loop.mustprogress")
        };
        if latches.iter().any(is_clangs) {
            return None;
        }
        let ends = |block: &Block<'m>| {
            self.innermost(*block) == Some(id)
                && block
                    .successors()
                    .into_iter()
                    .any(|to| !self.contains(id, to) && self.returns(to))
        };
        let tests = self.loops[id].blocks.iter().copied().filter(ends).chain(latches);
        tests
            .filter_map(|block| block.terminator().location())
            .find(|&at| crate::user_location(at).line() != 0)
    }

    /// The place of a block in reverse post-order. Blocks newer than the snapshot come last.
    pub fn position(&self, block: Block<'m>) -> usize {
        self.position.get(&block).copied().unwrap_or(usize::MAX)
    }

    pub fn innermost(&self, block: Block<'m>) -> Option<LoopId> {
        self.innermost.get(&block).copied()
    }

    pub fn ancestors(&self, id: Option<LoopId>) -> impl Iterator<Item = LoopId> {
        std::iter::successors(id, |&id| self.loops[id].parent)
    }

    pub fn contains(&self, id: LoopId, block: Block<'m>) -> bool {
        self.ancestors(self.innermost(block)).any(|around| around == id)
    }

    /// Whether the function can return from here without an exception.
    pub fn returns(&self, block: Block<'m>) -> bool {
        self.returning.contains(&block) || !self.position.contains_key(&block)
    }

    /// The blocks that branch back to a loop's header.
    pub fn latches(&self, id: LoopId) -> Vec<Block<'m>> {
        let mut latches = self.loops[id].header.predecessors();
        latches.retain(|&block| self.contains(id, block));
        latches.sort_by_key(|&block| self.position(block));
        latches.dedup();
        latches
    }
}

fn reverse_post_order(entry: Block<'_>) -> Vec<Block<'_>> {
    let mut seen = FxHashSet::from_iter([entry]);
    let (mut stack, mut order) = (vec![(entry, entry.successors())], Vec::new());
    while let Some((block, successors)) = stack.last_mut() {
        match successors.pop() {
            Some(next) if seen.insert(next) => stack.push((next, next.successors())),
            Some(_) => {}
            None => {
                order.push(*block);
                stack.pop();
            }
        }
    }
    order.reverse();
    order
}
