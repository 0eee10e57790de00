//! Where a plan's buffers lie: the smallest on the stack, and the rest in scratch memory.

use crate::{Cond, Index, Layout, Node, Plan, Scop, Target};

/// Buffers start at a cache line.
pub const BUFFER_ALIGNMENT: i64 = 64;

/// One thread's scratch memory.
pub struct Scratch<'p> {
    /// Each buffer in it, and the byte at which that starts.
    pub offsets: Vec<(&'p Layout, Index)>,
    pub bytes: Index,
    /// When that is within the limit.
    pub fits: Cond,
}

impl Plan {
    pub fn scratch(&self, scop: &Scop) -> Scratch<'_> {
        let mut placer = Placer { scop, on_stack: self.stack_buffers(scop), offsets: Vec::new() };
        let (bytes, fits) = placer.versions(&self.root);
        Scratch { offsets: placer.offsets, bytes, fits }
    }

    fn stack_buffers(&self, scop: &Scop) -> Vec<&Layout> {
        let buffers = self.root.descendants().into_iter().filter_map(|node| node.buffer(scop));
        let mut fixed: Vec<_> =
            buffers.filter_map(|(layout, bytes)| Some((layout, bytes.as_constant()?))).collect();
        fixed.sort_by_key(|buffer| buffer.1);
        let mut left = Target::STACK_BYTES;
        let fitting = fixed.into_iter().take_while(|buffer| {
            left = left.saturating_sub(buffer.1);
            left >= 0
        });
        fitting.map(|buffer| buffer.0).collect()
    }
}

/// Each of its methods places some buffers, and returns the byte at which they end.
struct Placer<'s, 'p> {
    scop: &'s Scop,
    on_stack: Vec<&'p Layout>,
    offsets: Vec<(&'p Layout, Index)>,
}

impl<'p> Placer<'_, 'p> {
    /// A run takes only one version of a plan, so versions share their memory. Temporaries do not,
    /// because LLVM is told that each has its own. Also returns when they all fit.
    fn versions(&mut self, root: &'p Node) -> (Index, Cond) {
        if let Node::If(condition, then, otherwise) = root {
            let [then, otherwise] = [then, otherwise].map(|version| self.versions(version));
            let fits = condition.negated().or(then.1).and(condition.or(otherwise.1));
            return (Index::select(condition.clone(), then.0, otherwise.0), fits);
        }
        let temporaries = root.descendants().into_iter().filter(|n| matches!(n, Node::Buffer(..)));
        let end = temporaries.fold(0.into(), |end, node| self.buffer(node, end));
        let end = self.packs(root, end);
        let fits = Cond::le(&end, Target::SCRATCH_BYTES);
        (end, fits)
    }

    /// Packs share their memory unless one is within the other.
    fn packs(&mut self, node: &'p Node, start: Index) -> Index {
        let start = if matches!(node, Node::Pack(_)) { self.buffer(node, start) } else { start };
        let ends = node.children().into_iter().map(|child| self.packs(child, start.clone()));
        ends.filter(|end| *end != start).reduce(|a, b| a.greatest(&b)).unwrap_or(start)
    }

    fn buffer(&mut self, node: &'p Node, start: Index) -> Index {
        let (layout, bytes) = node.buffer(self.scop).expect("the node makes a buffer");
        if self.on_stack.iter().any(|&own| std::ptr::eq(own, layout)) {
            return start;
        }
        self.offsets.push((layout, start.clone()));
        let padded = bytes.greatest(&0.into()) + (BUFFER_ALIGNMENT - 1);
        start + padded.div_floor(BUFFER_ALIGNMENT) * BUFFER_ALIGNMENT
    }
}
