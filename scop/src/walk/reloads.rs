//! Loads from one invariant address, ahead of the nest and within it, as one value.

use super::*;
use polynest_llvm::Kind;

impl<'m> Walker<'_, '_, 'm> {
    /// The symbol of a load ahead of the nest.
    pub(super) fn earlier_load(
        &mut self,
        load: Value<'m>,
        pointer: &Symbol,
        opaque: Symbol,
    ) -> Symbol {
        let Some(View::Pointer(Root::Fixed(base), offset)) = pointer.view.clone() else {
            return opaque;
        };
        let ty = self.trace.terms[opaque.term].ty;
        let input = self.fixed(opaque.term).expect("the load is invariant");
        self.invariants.label_load(input, base, &offset, self.nest.header().function());
        if pointer.owed.is_true() && self.holds_at_entry(load) {
            self.trace.entry_loads.push((opaque.term, base, offset.clone()));
        }
        // Two loads of one cell are often different in an array that the program writes.
        if self.facts.written.contains(&(base, ty))
            || self.facts.changing.contains(&(base, offset.clone(), ty))
        {
            return opaque;
        }
        self.identify((base, offset, ty), opaque)
    }

    /// Whether nothing writes memory between a load and the start of the nest.
    fn holds_at_entry(&self, load: Value<'m>) -> bool {
        let mut before = self.nest.entries();
        for _ in 0..8 {
            let [block] = before[..] else { return false };
            for instruction in block.instructions().into_iter().rev() {
                match self.source.analyses.kind(instruction) {
                    _ if instruction == load => return true,
                    Kind::Phi
                    | Kind::Apply(..)
                    | Kind::Offset(..)
                    | Kind::Load(_)
                    | Kind::Jump(_)
                    | Kind::Branch(..) => {}
                    _ => return false,
                }
            }
            before = block.predecessors();
        }
        false
    }

    /// Gives all loads from one invariant address one view, and assumes that they are equal.
    pub(super) fn identify(&mut self, slot: Slot, symbol: Symbol) -> Symbol {
        let (base, offset, ty) = slot.clone();
        let own = self.fixed(symbol.term).expect("the load is invariant");
        let first = self.loaded.entry(slot).or_insert_with(|| symbol.clone()).clone();
        let other = self.fixed(first.term).expect("the load is invariant");
        let mut bits = |expr: ExprId| {
            let exprs = &mut self.invariants.scop.exprs;
            let expr = if ty.is_float() {
                exprs.apply(Operator::BitCast, vec![expr], Scalar::Int(ty.bits()))
            } else {
                expr
            };
            self.invariants.index(expr)
        };
        // A row that is written must be seen as part of its table, however it was reached.
        if ty == Scalar::Pointer && self.facts.tables.get(&base) == Some(&true) {
            let now = self.invariants.peek(base, &offset, ty);
            let now = self.invariants.index(now);
            let owed = Cond::equal(self.invariants.index(own), now);
            return Symbol {
                term: symbol.term,
                view: Some(View::Pointer(Root::Row(base, offset), Index::default())),
                owed,
            };
        }
        let same = if own == other { Cond::TRUE } else { Cond::equal(bits(own), bits(other)) };
        Symbol { term: symbol.term, view: first.view, owed: first.owed.and(same) }
    }
}
