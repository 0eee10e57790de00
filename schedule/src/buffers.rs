//! Contracts each temporary to the box that its live cells fill.

use super::*;
use crate::tree::{Rest, is_uniform};

impl Planner<'_> {
    /// Gives a buffer to those of `arrays` that need one.
    pub(crate) fn with_buffers(&self, mut work: Work, arrays: &[ArrayId], rest: Rest) -> Planned {
        let Some(position) = work.homeless.iter().position(|array| arrays.contains(array)) else {
            return rest(work);
        };
        let array = work.homeless.remove(position);
        let uses = work.pieces.iter().flat_map(|piece| {
            self.accesses[piece.statement]
                .iter()
                .filter(|access| access.array == array)
                .map(move |access| (*access, &piece.instances))
        });
        let uses: Vec<_> = uses.collect();
        let extent = |dimension: usize| {
            let subscripts: Vec<_> =
                uses.iter().map(|(access, set)| (&access.subscripts[dimension], *set)).collect();
            self.extent(dimension, &subscripts, &work.context)
        };
        let mut extents =
            (0..uses[0].0.subscripts.len()).map(extent).collect::<Result<Vec<_>, _>>()?;
        let body = self.with_buffers(work, arrays, rest)?;
        if let Some(dimension) = self.vector_dimension(array, &body) {
            extents[dimension..].rotate_left(1);
        }
        Ok(Node::Buffer(array, Layout { extents, panel: None }, Box::new(body)))
    }

    /// The smallest range of fixed size that holds some functions' values.
    pub(crate) fn extent(
        &self,
        dimension: usize,
        values: &[(&Index, &Cond)],
        context: &Cond,
    ) -> Result<Extent, Refusal> {
        let count = |first: &Index, keep: &dyn Fn(Var) -> bool| {
            let offsets: Vec<_> =
                values.iter().map(|(value, set)| (*value - first, context.and(*set))).collect();
            let offsets: Vec<_> = offsets.iter().map(|(offset, set)| (offset, set)).collect();
            let (least, most) = self.solver.range(&offsets, &self.scop.context, keep)?;
            Some(Extent { dimension, first: first + &least, count: most - least + 1 })
        };
        // Any lower bound may be the one that moves with the enclosing loops.
        let (value, set) = values[0];
        let bounds = self
            .solver
            .project(&set.and(Cond::equal(Var::Row, value)), &|var| {
                is_uniform(var) || var == Var::Row
            })
            .inequalities();
        let firsts = bounds
            .iter()
            .filter(|bound| bound.coefficient(Var::Row) == 1)
            .map(|bound| Index::from(Var::Row) - bound);
        let fixed = firsts
            .filter_map(|first| count(&first, &|_| false))
            .min_by_key(|extent| extent.count.constant());
        fixed.or_else(|| count(&Index::default(), &Var::is_param)).ok_or(Refusal::NoOrder)
    }

    /// The subscript along which the busiest statement's vectors run.
    fn vector_dimension(&self, array: ArrayId, body: &Node) -> Option<usize> {
        let candidates = body.runs().into_iter().filter_map(|run| {
            let access =
                self.accesses[run.statement].iter().find(|access| access.array == array)?;
            let moves = |subscript: &Index| subscript.at(&run.iterators).uses(Var::Lane);
            Some((run.iterators.len(), access.subscripts.iter().position(moves)?))
        });
        candidates.max_by_key(|candidate| candidate.0).map(|candidate| candidate.1)
    }
}
