//! Reductions in which each row and lane has a share of its own.

use super::*;
use crate::masks::Spot;
use polynest_model::comparison::{GREATER, LESS, ORDERED};

/// A stack slot for each vector of each tile that runs the reduction.
pub(crate) struct Accumulators<'a, 'm> {
    shares: &'a Shares,
    /// By their spot and their number of lanes.
    slots: Vec<((Spot, i64), Value<'m>)>,
}

impl<'a, 'm> Emitter<'a, 'm> {
    pub(crate) fn accumulate(&mut self, shares: &'a Shares, body: &'a Node) {
        let fold = self.scop.reduction(shares.statements[0]).expect("it is a reduction");
        let ty = self.scop.arrays[shares.cell.array].element;
        let identity = fold.identity(ty, self.scop.meets_nans(shares.statements[0]));
        let identity = self.b.module.constant(identity, ty);
        let folds =
            |node: &Node| node.runs().iter().any(|run| shares.statements.contains(&run.statement));
        let shapes = body.descendants().into_iter().filter_map(|node| match node {
            Node::Tile(tile) if folds(node) => Some(tile.shape),
            _ => None,
        });
        let mut slots: Vec<((Spot, i64), Value<'m>)> = Vec::new();
        for shape in shapes.chain([Shape::SCALAR]) {
            for key in Spot::all(shape).map(|spot| (spot, shape.lanes)) {
                if slots.iter().all(|slot| slot.0 != key) {
                    slots.push((key, self.variable(self.b.splat(identity, shape.lanes))));
                }
            }
        }
        self.tile.accumulators.push(Accumulators { shares, slots });
        self.node(body);
        let slots = self.tile.accumulators.pop().expect("they are open").slots;

        let values = slots
            .iter()
            .map(|&((_, lanes), slot)| self.b.load(self.b.module.vector_type(ty, lanes), slot));
        let total = self.fold_lanes(&fold, values.collect(), ty);
        // The source may never touch the cell, or only read it.
        let pointer = self.plain_address(&shares.cell);
        self.when(Some(self.differ(total, identity, ty)), |e| {
            let old = e.load(ty, pointer);
            let new = e.fold(&fold, old, total, ty);
            e.when(Some(e.differ(old, new, ty)), |e| _ = e.b.store(new, pointer));
        });
    }

    /// The slot that stands for an access of a statement, if that is its reduction's cell.
    pub(crate) fn share(
        &self,
        statement: StatementId,
        access: &Access,
        spot: Spot,
    ) -> Option<Value<'m>> {
        let is_ours = |open: &&Accumulators| open.shares.statements.contains(&statement);
        let open = self.tile.accumulators.iter().find(is_ours)?;
        let slot = open.slots.iter().find(|slot| slot.0 == (spot, self.tile.shape.lanes))?;
        (*access == self.scop.statements[statement].target).then_some(slot.1)
    }

    /// Folds vectors of equal length together, and halves the longest, until a scalar is left.
    fn fold_lanes(&self, fold: &Fold, mut values: Vec<Value<'m>>, ty: Scalar) -> Value<'m> {
        loop {
            values.sort_by_key(|value| value.ty().lanes());
            let longest = values.pop().expect("there is a share");
            let lanes = longest.ty().lanes();
            match values.pop_if(|next| next.ty().lanes() == lanes) {
                Some(next) => values.push(self.fold(fold, next, longest, ty)),
                None if lanes == 1 => return longest,
                None if lanes % 2 == 1 || lanes == 2 => {
                    values.extend((0..lanes).map(|lane| self.b.lane(longest, lane)))
                }
                None => values.extend(
                    [0..lanes / 2, lanes / 2..lanes]
                        .map(|half| self.b.shuffle(longest, longest, half)),
                ),
            }
        }
    }

    fn fold(&self, fold: &Fold, cell: Value<'m>, value: Value<'m>, ty: Scalar) -> Value<'m> {
        match fold {
            // Shares that nothing went into are NaNs, which x86's instructions must not see.
            Fold::Apply(operator) if operator.picks_number() && self.is_x86() => {
                let are_numbers = self.op(Operator::FCmp(ORDERED), cell, value);
                let args = [cell, value]
                    .map(|side| self.harmless_unless(are_numbers, side, ty, Harmless::AllZeros));
                let picked = self.compute(operator, 0, &args, ty);
                self.select(are_numbers, picked, self.number_or(cell, value))
            }
            Fold::Apply(operator) => self.compute(operator, 0, &[cell, value], ty),
            Fold::Prefer(test) => {
                self.select(self.compute(test, 0, &[value, cell], Scalar::BOOL), value, cell)
            }
        }
    }

    /// A step of `minnum` or `maxnum` on a share that starts as a NaN, for which x86's instructions
    /// raise the invalid exception.
    pub(crate) fn pick_into_share(
        &self,
        operator: &Operator,
        share: Value<'m>,
        value: Value<'m>,
        ty: Scalar,
    ) -> Value<'m> {
        if !self.is_x86() {
            return self.compute(operator, 0, &[share, value], ty);
        }
        let order = if *operator == Operator::Intrinsic("minnum".into()) { LESS } else { GREATER };
        let share = self.opaque(self.number_or(share, value));
        self.fold(&Fold::Prefer(Operator::FCmp(order)), share, value, ty)
    }

    fn number_or(&self, value: Value<'m>, other: Value<'m>) -> Value<'m> {
        self.select(self.op(Operator::FCmp(ORDERED), value, value), value, other)
    }
}
