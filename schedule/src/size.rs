//! Estimates how much code a plan expands to, which is what the host's compile time follows.

use super::*;

/// Copies of a loop's body, where the rows that its lanes walk are transposed in blocks.
const BLOCK_COPIES: usize = 9;

impl Planner<'_> {
    /// The operations for a node in a tile of this shape.
    pub(crate) fn emitted(&self, node: &Node, shape: Shape) -> usize {
        let children = |shape| {
            node.children().into_iter().map(|child| self.emitted(child, shape)).sum::<usize>()
        };
        let is_scattered = |run: &Run, access: &Access| {
            shape.lanes > 1
                && !matches!(self.stride(&access.at(&run.iterators), Var::Lane), Some(-2..=2))
        };
        let walks_rows = |run: &&Run| {
            run.mask.is_true()
                && self.accesses[run.statement].iter().any(|access| is_scattered(run, access))
        };
        match node {
            Node::Run(run) => {
                // Most targets take a branch for each lane of a conditional gather or scatter.
                let Statement { target, when, .. } = &self.scop.statements[run.statement];
                let exprs = || self.scop.exprs_of(run.statement).map(|(_, expr)| expr);
                let conditional = exprs()
                    .filter(|expr| !expr.args.is_empty())
                    .filter_map(Expr::access)
                    .chain(when.map(|_| target));
                let branches = conditional.filter(|access| is_scattered(run, access)).count()
                    * shape.lanes as usize;
                (shape.rows * shape.vectors) as usize * (exprs().count() + 2 * branches)
            }
            Node::Tile(tile) => children(tile.shape),
            Node::Loop(inner)
                if shape.rows == 1 && is_innermost(inner) && node.runs().iter().any(walks_rows) =>
            {
                10 + BLOCK_COPIES * children(shape)
            }
            _ => 10 + children(shape),
        }
    }
}

fn is_innermost(inner: &Loop) -> bool {
    inner.body.descendants().iter().all(|node| !matches!(node, Node::Loop(_)))
}
