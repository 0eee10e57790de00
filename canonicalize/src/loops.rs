//! The loops of a function, and how often each runs if that is a constant.

use polynest_llvm::{Analyses, Block, Function, Kind, Value};
use std::collections::HashMap;

/// A loop goes by its header.
pub struct Loops<'a, 'm> {
    pub analyses: &'a Analyses<'m>,
    pub headers: Vec<Block<'m>>,
    parents: HashMap<Block<'m>, Option<Block<'m>>>,
}

impl<'a, 'm> Loops<'a, 'm> {
    pub fn of(analyses: &'a Analyses<'m>, function: Function<'m>) -> Self {
        let loops = analyses.outline(function).loops;
        let parents = loops.iter().map(|found| (found.header, found.parent)).collect();
        Loops { analyses, headers: loops.iter().map(|found| found.header).collect(), parents }
    }

    /// The loops that hold a block, innermost first.
    pub fn around(&self, block: Block<'m>) -> impl Iterator<Item = Block<'m>> {
        std::iter::successors(self.analyses.innermost_loop(block), |header| self.parents[header])
    }

    pub fn contains(&self, header: Block<'m>, block: Block<'m>) -> bool {
        self.around(block).any(|found| found == header)
    }

    /// The loops inside a loop, and that loop itself.
    pub fn within(&self, header: Block<'m>) -> impl Iterator<Item = Block<'m>> {
        self.headers.iter().copied().filter(move |&inner| self.contains(header, inner))
    }

    pub fn body(&self, header: Block<'m>) -> Vec<Value<'m>> {
        let blocks = header.function().blocks().into_iter();
        blocks.filter(|&block| self.contains(header, block)).flat_map(Block::instructions).collect()
    }

    /// The branch back to the header.
    pub fn latch(&self, header: Block<'m>) -> Option<Value<'m>> {
        let mut predecessors = header.predecessors().into_iter();
        Some(predecessors.find(|&block| self.contains(header, block))?.terminator())
    }

    /// Roughly, if a counter runs from one constant to another.
    pub fn trips(&self, header: Block<'m>) -> Option<u64> {
        let constant = |value| match self.analyses.kind(value) {
            Kind::Constant(bits) => Some(bits as i32),
            _ => None,
        };
        let operands = |value| match self.analyses.kind(value) {
            Kind::Apply(_, _, operands) => operands,
            _ => vec![value],
        };
        let Kind::Branch(test, ..) = self.analyses.kind(self.latch(header)?) else { return None };
        let &[counter, end] = &operands(test)[..] else { return None };
        let phi = operands(counter).into_iter().find(|value| header.phis().contains(value))?;
        let start = phi.operands().into_iter().find_map(constant)?;
        Some(start.abs_diff(constant(end)?).into())
    }
}
