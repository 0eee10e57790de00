//! Packing: computes an operand that many tiles share into a buffer, in the order they read it.
//!
//! An operand is any subexpression that is the same for all rows of a tile (a panel) or for all
//! its lanes (a sliver), so scaling, conversions and transposition all happen once.

use super::*;
use crate::axes::single_iterator;
use crate::shape::Choice;
use crate::tiling::relative;
use crate::tree::Rest;
use crate::work::Lanes;

/// Rows that must share a panel for copying it to pay.
const MIN_ROWS: f64 = 32.0;
/// A copy from memory takes as long as this many steps in a register tile.
const COPY_EFFORT: f64 = 10.0;

/// Where the tiles along one axis start, so that each tile's cells can be stored together.
pub(crate) struct Grid<'g> {
    pub axis: &'g Axis,
    pub origin: Index,
    pub width: i64,
    /// Whether tiles load vectors along it.
    pub is_vector: bool,
}

impl Planner<'_> {
    pub(crate) fn choose_packing(&self, work: &Work, choice: &mut Choice) {
        let (main, setting) = (work.main(), self.setting(work.main(), choice));
        let (Some(row), Some(lane), Some(stream), Some(rows)) =
            (setting.row, setting.lane, setting.stream, &choice.row)
        else {
            return;
        };
        let alone =
            work.pieces.iter().filter(|piece| piece.statement == main.statement).count() == 1;
        let is_short = work.extent(rows) < MIN_ROWS;
        let has_room = self.target.heap && !self.oversized.packs.contains(&main.statement);
        if !alone || self.is_cold(work) || !has_room {
            return;
        }
        let exprs = &self.scop.exprs;
        let is_window = |access: &&Access| main.is_slanted(access);
        choice.panels = self.operands(work, row, lane);
        // A sliding window is in the cache already, and a copy would repeat each element.
        choice.panels.retain(|&id| {
            !(self.walks(id, lane) && (is_short || exprs.loads([id]).iter().any(is_window)))
        });
        if choice.lane.as_ref().is_some_and(|axis| work.extent(axis) >= 64.0)
            && !choice.panels.is_empty()
            && self.streams(main, choice).len() == 1
        {
            choice.slivers = self.operands(work, lane, row);
            choice.slivers.retain(|&id| exprs[id].access().is_none() || !self.walks(id, stream));
        }
    }

    /// The largest subexpressions that change with `along` and a streamed loop, but not with `across`.
    fn operands(&self, work: &Work, across: Var, along: Var) -> Vec<ExprId> {
        let (main, exprs) = (work.main(), &self.scop.exprs);
        let [by_across, by_along] =
            [across, along].map(|var| self.changes(main.statement, Some(var)));
        let is_plain = |id: &ExprId| match &exprs[*id].op {
            Op::Load(access) => {
                !self.scop.is_temporary(access.array) && !self.is_overwritten(work, access)
            }
            Op::Apply(operator, _) => !operator.has_effects(),
            op => *op != Op::Peek,
        };
        let is_streamed = |id: ExprId| {
            exprs.mentions(id, &|var| var != along && var.is_iter() && self.reduces(main, var))
        };
        // A buffer is filled whatever the conditions around its operand, so that must not trap.
        let Statement { value, when, .. } = self.scop.statements[main.statement];
        let demands = exprs.demands(value, when);
        let may_trap = |id: &ExprId| demands.contains_key(id) && exprs.harmless(*id).is_some();
        let (mut pending, mut found): (Vec<_>, Vec<_>) =
            (self.scop.statements[main.statement].roots().collect(), Vec::new());
        let mut seen = std::collections::BTreeSet::new();
        while let Some(id) = pending.pop().filter(|_| self.solver.status().is_ok()) {
            if !seen.insert(id) {
                continue;
            }
            let Expr { op, args, ty } = &exprs[id];
            let is_free = matches!(op, Op::Apply(Operator::FNeg, _))
                || matches!(*ty, Scalar::BOOL | Scalar::Pointer);
            let parts = exprs.reachable([id]);
            self.solver.spend(parts.len() / 2);
            let is_speculated = demands.contains_key(&id) && parts.iter().any(may_trap);
            if by_across[&id] || is_free || is_speculated || !parts.iter().all(is_plain) {
                pending.extend(
                    args.iter()
                        .filter(|arg| by_along[arg] && !pending.contains(arg))
                        .copied()
                        .collect::<Vec<_>>(),
                );
            } else if by_along[&id] && !exprs.loads([id]).is_empty() && is_streamed(id) {
                found.push(id);
            }
        }
        found
    }

    /// Whether any of the work writes a cell that the main piece reads through `access`.
    fn is_overwritten(&self, work: &Work, access: &Access) -> bool {
        work.pieces.iter().any(|piece| {
            let meets = access.meets(&self.accesses[piece.statement][0].substitute(&Var::to_other));
            !meets.is_false()
                && !self.solver.all_empty(&[
                    &meets,
                    &work.main().instances,
                    &piece.as_sink,
                    &work.context,
                ])
        })
    }

    /// Steps of the streamed loop in a panel: as many as keep a tile's slivers in the first cache.
    pub(crate) fn panel_depth(&self, choice: &Choice) -> i64 {
        let bytes: i64 = choice.panels.iter().map(|&id| self.scop.exprs[id].ty.bytes()).sum();
        (self.target.l1_bytes / 16 / bytes).clamp(128, 512) / 32 * 32
    }

    /// Columns in a panel: as many as fill half of the second cache.
    pub(crate) fn panel_width(&self, work: &Work, choice: &Choice, depth: Option<i64>) -> i64 {
        let bytes: i64 = choice.panels.iter().map(|&id| self.scop.exprs[id].ty.bytes()).sum();
        let streams = self.streams(work.main(), choice);
        let depth = if streams.len() == 1 {
            depth.unwrap_or(streams[0].1 as i64)
        } else {
            self.panel_depth(choice)
        };
        let columns = (self.target.l2_bytes / 2 / bytes / depth).min(1024);
        let width = choice.shape.width();
        (self.tuning.vector_tile.unwrap_or(columns) / width).max(1) * width
    }

    /// Packs some operands of a statement around the rest.
    pub(crate) fn pack(
        &self,
        work: Work,
        statement: StatementId,
        operands: &[ExprId],
        grid: Option<&Grid>,
        rest: Rest,
    ) -> Planned {
        let piece = work.pieces.iter().find(|piece| piece.statement == statement);
        let (Some((&value, others)), Some(piece)) = (operands.split_first(), piece) else {
            return rest(work);
        };
        let remaining = |work| self.pack(work, statement, others, grid, rest);
        let is_used =
            |var: Var| !var.is_iter() || self.scop.exprs.mentions(value, &|other| other == var);
        let shadow =
            self.solver.simplify(&self.solver.project(&piece.instances, &is_used), &work.context);
        if shadow.conjuncts().iter().any(|member| member.index().is_none())
            || !self.solver.covers(&piece.instances, &shadow.and(&work.context), &is_used)
        {
            return remaining(work);
        }
        let (used, unused): (Vec<_>, Vec<_>) =
            (0..piece.iterators.len()).partition(|&depth| is_used(Var::Iter(depth)));
        let instances =
            shadow.and(Cond::all(unused.into_iter().map(|depth| Cond::zero(Index::iter(depth)))));
        let cells = self.piece_like(piece, instances, None);
        let extent = |&depth: &usize| {
            self.extent(depth, &[(&Index::iter(depth), &cells.instances)], &work.context)
        };
        let mut layout =
            Layout { extents: used.iter().map(extent).collect::<Result<_, _>>()?, panel: None };

        let loads = self.scop.exprs.loads([value]);
        let walks = |depth: usize| {
            loads.iter().filter(|access| self.stride(access, Var::Iter(depth)) == Some(1)).count()
        };
        let on_grid = grid.and_then(|grid| single_iterator(&grid.axis[&statement]));
        let along = on_grid.filter(|_| grid.is_some_and(|grid| grid.is_vector));
        let last = cells
            .free
            .iter()
            .map(|entry| entry.0)
            .max_by_key(|&depth| (Some(Var::Iter(depth)) == along, walks(depth), depth));
        let Some(last) = last else { return remaining(work) };
        layout.extents.sort_by_key(|extent| extent.dimension == last);
        let lanes = self.target.vector_bytes / self.widest(statement);
        let (mut origin, mut step) = (Origin::Lower, lanes);
        if let (Some(Grid { axis, origin: grid, width, .. }), Some(extent)) =
            (grid.filter(|_| on_grid == Some(Var::Iter(last))), layout.extents.last_mut())
        {
            let (shift, width) = (&axis[&statement] - Index::iter(last), *width);
            step = if width < lanes { width } else { gcd(width, lanes) };
            let offsets = Index::iter(last) + &shift - grid;
            let span = self.solver.range(
                &[(&offsets, &cells.instances.and(&work.context))],
                &Cond::TRUE,
                &|_| false,
            );
            let Some(most) = span
                .and_then(|span| span.1.as_constant())
                .filter(|_| !shift.mentions(&Var::is_iter))
            else {
                return remaining(work);
            };
            (extent.first, extent.count) = (grid - shift, ((most / width + 1) * width).into());
            (layout.panel, origin) = (Some(width), Origin::Grid(extent.first.clone()));
        }
        let filling = Work {
            pieces: vec![cells.clone()],
            edges: Vec::new(),
            homeless: Vec::new(),
            band: None,
            effort: COPY_EFFORT,
            ..work.clone()
        };
        let fill =
            self.guarded(filling, &|work| self.fill(work, last, walks(last) > 0, step, &origin))?;
        self.note("packed operands".into());
        Ok(Node::Pack(Box::new(Pack {
            cells: cells.part(),
            value,
            layout,
            fill,
            body: remaining(work)?,
        })))
    }

    /// Copies with vectors along `last`, and walks the source in its own order.
    fn fill(
        &self,
        work: Work,
        last: usize,
        is_contiguous: bool,
        step: i64,
        origin: &Origin,
    ) -> Planned {
        let piece = work.pieces[0].clone();
        let axis = |depth: usize| Axis::from([(piece.statement, Index::iter(depth))]);
        let others: Vec<_> =
            piece.free.iter().filter(|entry| entry.0 != last).map(|entry| axis(entry.0)).collect();
        let others: Vec<_> = others.iter().map(|axis| (axis, 1)).collect();
        let (before, after) = others.split_at(if is_contiguous {
            others.len()
        } else {
            others.len().saturating_sub(1)
        });
        let copy = |work: Work, shape: Shape| {
            let lanes = Lanes { shape, row: Axis::new(), lane: relative(&work, Some(&axis(last))) };
            self.open_loops(work, after, &|work| {
                let body = self.run(self.enter(&work, lanes.clone()))?;
                let Lanes { shape, row, lane } = lanes.clone();
                Ok(Node::Tile(Box::new(Tile { shape, row, lane, body })))
            })
        };
        let shape = Shape { lanes: (step as u64).next_power_of_two() as i64, ..Shape::SCALAR };
        self.open_loops(work, before, &|work| {
            self.open_loop(work, &axis(last), step, origin.clone(), &|work| {
                let edge = |work: Work| match self.has_masks(&work) {
                    true => copy(work, shape),
                    false => self.open_loop(work, &axis(last), 1, Origin::Lower, &|work| {
                        self.open_loops(work, after, &|work| self.run(work))
                    }),
                };
                let lanes =
                    Lanes { shape, row: Axis::new(), lane: relative(&work, Some(&axis(last))) };
                self.versions(work, &lanes, &|work| copy(work, shape), &edge)
            })
        })
    }
}
