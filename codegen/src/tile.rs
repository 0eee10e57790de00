//! Register tiles, and the cells that they keep in registers.

use super::*;
use crate::masks::{Mask, Spot, clamp_rows};
use crate::memory::Address;

pub(crate) struct TileState<'a, 'm> {
    pub shape: Shape,
    /// A mask that is known to hold somewhere in the tile.
    pub occupied: Option<&'a Cond>,
    registers: Vec<Registers<'a, 'm>>,
    /// The operand that runs are packing, in place of running their statement.
    pub filling: Option<ExprId>,
    /// Where idle reads go, and idle writes.
    pub spares: [Option<Value<'m>>; 2],
    pub window: Option<crate::window::Window<'m>>,
    /// Vectors that the loop around the tile has at hand.
    pub neighbours: FxHashMap<Address<'m>, Value<'m>>,
    pub accumulators: Vec<crate::shares::Accumulators<'a, 'm>>,
}

/// A stack slot for each vector of a kept cell. The host's SROA makes them registers.
pub(crate) struct Registers<'a, 'm> {
    pub kept: &'a Kept,
    pub slots: FxHashMap<Spot, Value<'m>>,
    /// Whether the lanes beyond its mask hold quiet NaNs at all times.
    pub is_quiet: bool,
}

impl Default for TileState<'_, '_> {
    fn default() -> Self {
        TileState {
            shape: Shape::SCALAR,
            occupied: None,
            registers: Vec::new(),
            filling: None,
            spares: [None; 2],
            window: None,
            neighbours: FxHashMap::default(),
            accumulators: Vec::new(),
        }
    }
}

impl<'a, 'm> Emitter<'a, 'm> {
    pub(crate) fn tile(&mut self, tile: &'a Tile) {
        self.tile.shape = tile.shape;
        // A mask that all runs share is tested once, outside the tile's loops.
        let runs = tile.body.runs();
        let is_inner = |var| {
            tile.body
                .descendants()
                .iter()
                .any(|n| matches!(n, Node::Loop(l) if Var::Loop(l.counter) == var))
        };
        let shared = runs
            .first()
            .map(|run| &run.mask)
            .filter(|&mask| runs.iter().all(|run| run.mask == *mask) && !mask.mentions(&is_inner));
        let occupied =
            shared.filter(|mask| !mask.is_true()).map(|mask| self.union(mask, Spot::WHOLE));
        self.tile.occupied = shared;
        self.when(occupied, |emitter| emitter.node(&tile.body));
        (self.tile.shape, self.tile.occupied) = (Shape::SCALAR, None);
    }

    /// The whole mask at a spot, with the conditions that are the same for all spots.
    fn exact_mask(&mut self, mask: &Cond, spot: Spot) -> Mask<'m> {
        (!mask.is_true()).then(|| self.cond_lanes(mask, spot))
    }

    pub(crate) fn keep(&mut self, cells: &'a [Kept], body: &'a Node) {
        let shape = self.tile.shape;
        for kept in cells {
            let (address, mut slots) = (self.kept_address(kept), FxHashMap::default());
            let is_quiet = self.is_in_arithmetic(&kept.cell, body);
            for spot in Spot::all(shape) {
                let mask = self.exact_mask(&kept.mask, spot);
                let value = self.read_at(&address, spot, mask);
                let value = mask.filter(|_| is_quiet).map_or(value, |mask| {
                    self.harmless_unless(mask, value, address.ty, Harmless::AnyNan)
                });
                let value = self.b.splat(value, shape.lanes);
                slots.insert(spot, self.b.slot(value.ty(), 1, 1));
                self.b.store(value, slots[&spot]);
            }
            self.tile.registers.push(Registers { kept, slots, is_quiet });
        }
        self.node(body);
        for Registers { kept, slots, .. } in
            self.tile.registers.split_off(self.tile.registers.len() - cells.len())
        {
            let address = self.kept_address(kept);
            for spot in Spot::all(shape) {
                let value =
                    self.b.load(self.b.module.vector_type(address.ty, shape.lanes), slots[&spot]);
                let mut mask = self.exact_mask(&kept.mask, spot);
                if kept.conditional {
                    let old = self.read_at(&address, spot, mask);
                    let changed = self.differ(self.b.splat(old, shape.lanes), value, address.ty);
                    mask = self.both(mask, Some(changed));
                }
                self.write_at(&address, spot, value, mask);
            }
        }
    }

    /// Whether a cell is an operand of an operation that a quiet NaN in it would silence.
    fn is_in_arithmetic(&self, cell: &Access, body: &Node) -> bool {
        let exprs = &self.scop.exprs;
        body.runs().iter().any(|run| {
            let is_cell =
                |&arg: &ExprId| exprs[arg].access().is_some_and(|a| a.at(&run.iterators) == *cell);
            self.scop.exprs_of(run.statement).any(|(id, expr)| {
                exprs.harmless(id) == Some(Harmless::AnyNan) && expr.args.iter().any(is_cell)
            })
        })
    }

    /// An idle row points at an active one: a masked access to an untouched page takes hundreds of cycles.
    fn kept_address(&mut self, kept: &Kept) -> Address<'m> {
        let (address, rows) = (self.address(&kept.cell), clamp_rows(&kept.mask));
        rows.map_or(address.clone(), |(row, _)| address.map(|index| index.replace(Var::Row, &row)))
    }

    pub(crate) fn registers(&self, cell: &Access) -> Option<&Registers<'a, 'm>> {
        self.tile.registers.iter().find(|registers| registers.kept.cell == *cell)
    }
}
