//! A second plan, for sizes at which the buffers of the first would outgrow the scratch memory.
//!
//!     t[n]                              for jj step S
//!     for i, j: t[j] += ..       =>       t[S]
//!     for i, j: .. = t[j]                 for i, j in the strip: t[j] += ..
//!                                         for i, j in the strip: .. = t[j]
//!
//! It runs in strips the loops along which the large temporaries are expanded, and does without
//! the large packs.

use super::*;
use std::collections::BTreeSet;

/// What the large temporaries of one strip take together.
const STRIP_BYTES: i64 = 4 << 20;
/// A buffer of a fixed size is large if it takes more than this.
const LARGE_TEMPORARY: i64 = 1 << 20;
const LARGE_PACK: i64 = 4 << 20;
/// A strip this long streams from memory as well as a whole row does.
const LONGEST: i64 = 2048;
/// Strips hold whole register tiles, whose widths divide this.
const GRANULE: i64 = 128;
/// The strip for a temporary that also has a dimension which cannot be cut: one register tile's rows.
const NARROW: i64 = 8;

/// What an earlier plan had too large a buffer for.
#[derive(Clone, Default, PartialEq)]
pub(crate) struct Oversized {
    temporaries: BTreeSet<ArrayId>,
    /// The statements with such an operand.
    pub packs: BTreeSet<StatementId>,
}

/// A plan for the sizes at which `first` needs too much scratch memory, if there are any.
pub fn plan_in_strips(
    scop: &Scop,
    target: &Target,
    tuning: &Tuning,
    solver: &Solver,
    first: &Plan,
) -> Result<Plan, Refusal> {
    let mut oversized = Oversized::default();
    oversized.add(scop, &first.root);
    // In another order, other temporaries may grow. Each round adds one, so this ends.
    loop {
        let mut planner = Planner::new(scop, target, tuning, solver, scop.context.clone());
        planner.oversized = oversized.clone();
        let root = planner.guarded(planner.whole(), &|work| planner.plan(work))?;
        let emitted =
            planner.emitted(&root, Shape::SCALAR) + planner.emitted(&first.root, Shape::SCALAR);
        oversized.add(scop, &root);
        if oversized != planner.oversized {
            continue;
        }
        let is_too_large = tuning.max_emitted.is_some_and(|limit| emitted > limit);
        return if is_too_large { Err(Refusal::TooLarge) } else { planner.finish(root) };
    }
}

impl Oversized {
    fn add(&mut self, scop: &Scop, root: &Node) {
        for node in root.descendants() {
            let exceeds = |limit: i64| {
                let bytes = node.buffer(scop).and_then(|(_, bytes)| bytes.as_constant());
                bytes.is_none_or(|bytes| bytes > limit)
            };
            match node {
                Node::Buffer(array, ..) if exceeds(LARGE_TEMPORARY) => {
                    self.temporaries.insert(*array);
                }
                Node::Pack(pack) if exceeds(LARGE_PACK) => {
                    self.packs.insert(pack.cells.statement);
                }
                _ => {}
            }
        }
    }
}

impl Planner<'_> {
    /// Opens the strips that bound the oversized temporaries, before anything gives them a buffer.
    pub(crate) fn strip_temporaries(&self, work: &Work) -> Option<Planned> {
        let writes = self.oversized_writes(work);
        if writes.is_empty() {
            return None;
        }
        let moves = |axis: &Axis, statement: StatementId, subscript: &Index| {
            subscript.mentions(&|var| var.is_iter() && axis[&statement].uses(var))
        };
        let cuts = |axis: &Axis| {
            let is_live_across = work.edges.iter().any(|&edge| {
                let array = self.dependences[edge.dependence].array;
                writes.iter().any(|(_, access)| access.array == array)
                    && self.carries(work, edge, axis)
            });
            let expands = writes.iter().any(|(piece, access)| {
                access.subscripts.iter().any(|subscript| moves(axis, piece.statement, subscript))
            });
            expands && !is_live_across && self.is_forward(work, axis)
        };
        let axes = self.common_axes(work, &cuts);

        // The most cells that one temporary has along the dimensions that no axis cuts.
        let uncut = writes.iter().try_fold(1, |most: i64, (piece, access)| {
            let mut whole = access.subscripts.iter().filter(|subscript| {
                !axes.iter().any(|axis| moves(axis, piece.statement, subscript))
            });
            let cells = whole.try_fold(1, |cells: i64, subscript| {
                cells.checked_mul(self.fixed_count(work, subscript, &piece.instances)?)
            });
            Some(most.max(cells?))
        });
        let arrays: BTreeSet<_> = writes.iter().map(|(_, access)| access.array).collect();
        let cell_bytes: i64 = arrays.iter().map(|&id| self.scop.arrays[id].element.bytes()).sum();
        let cells = uncut.map_or(0, |uncut| STRIP_BYTES / cell_bytes / uncut);
        let side = (cells as f64).powf(1.0 / axes.len().max(1) as f64) as i64;
        let size = |axis: &Axis| match side {
            GRANULE.. => side.min(LONGEST) / GRANULE * GRANULE,
            NARROW.. => 1 << side.ilog2(),
            // Within one step of a sequential loop, more axes may be free to cut.
            _ if self.orders_heavy_pieces(work, axis) => 1,
            _ => NARROW,
        };
        let is_longer = |&(axis, size): &(&Axis, i64)| {
            work.pieces.iter().any(|piece| {
                let count = self.fixed_count(work, &axis[&piece.statement], &piece.instances);
                count.is_none_or(|count| count > size)
            })
        };
        let loops: Vec<_> = axes.iter().map(|axis| (axis, size(axis))).filter(is_longer).collect();
        (!loops.is_empty()).then(|| self.open_loops(work.clone(), &loops, &|work| self.plan(work)))
    }

    /// The writes of the oversized temporaries that have no buffer yet.
    fn oversized_writes<'w>(&'w self, work: &'w Work) -> Vec<(&'w work::Piece, &'w Access)> {
        let waits =
            |array| work.homeless.contains(array) && self.oversized.temporaries.contains(array);
        let writes = work.pieces.iter().map(|piece| (piece, self.accesses[piece.statement][0]));
        writes.filter(|&(_, access)| waits(&access.array)).collect()
    }

    /// How many values a function takes on some instances, if a constant bounds that.
    fn fixed_count(&self, work: &Work, value: &Index, instances: &Cond) -> Option<i64> {
        self.extent(0, &[(value, instances)], &work.context).ok()?.count.as_constant()
    }

    /// Whether the busiest statements must take the steps along an axis one after the other.
    fn orders_heavy_pieces(&self, work: &Work, axis: &Axis) -> bool {
        let most = work.main().volume;
        let mut groups = self.components(work).into_iter().map(|group| work.select(&group));
        groups.any(|group| group.main().volume == most && !self.is_parallel(&group, axis))
    }
}
