//! Tables of row pointers, and the numbers that lie beside those pointers.

use super::*;

impl<'m> Walker<'_, '_, 'm> {
    /// The view of what was read from a cell, if that may be part of a table.
    pub(super) fn table_entry(&mut self, slot: Slot, cell: CellId) -> Option<Guess<View>> {
        let is_entry = !self.facts.changes(&slot)
            && !slot.offset.is_invariant()
            && slot.offset.is_affine()
            && self.trace.data(self.place).is_none();
        let Slot { base: table, offset, ty } = slot;
        Guess::derive(|owed| {
            owed.add(Obligation::Unchanged(cell));
            match ty {
                Scalar::Pointer if is_entry => {
                    self.facts.learn(Fact::Table(table));
                    Some(View::Pointer(Root::Row(table, offset), Index::default()))
                }
                Scalar::INDEX if is_entry && self.facts.is_table(table) => {
                    let field = Field { table, offset, ty, minus: None };
                    Some(View::Int { index: self.uniform(field, owed)?, exact: true })
                }
                _ => None,
            }
        })
    }

    /// Reads the pointer that a table held when the nest started.
    pub fn row_pointer(&mut self, table: ExprId, entry: &Index) -> TermId {
        let (cell, term) = self.read(Root::Fixed(table), entry.clone(), Scalar::Pointer, None);
        self.trace.events.push(Event::Owed(Obligation::Unchanged(cell)));
        term
    }

    /// Guesses that a field of a table, such as the length of a row, is as in the first row.
    pub fn uniform(&mut self, field: Field, owed: &mut Owed) -> Option<Index> {
        let first = self.trace.first_iteration(self.place);
        let offset = field.offset.at(&first);
        if !offset.is_invariant() || self.trace.data(self.place).is_some() {
            return None;
        }
        let value = field.read(self.invariants, &offset, None);
        let param = self.invariants.param(value);
        self.trace.events.push(Event::Hoist(self.place, param));
        self.trace.uniforms.push(Uniform { place: self.place, param, field });
        owed.add(Obligation::Uniform(self.trace.uniforms.len() - 1));
        Some(Var::Param(param).into())
    }

    /// An exit that depends on a length in an array of structures may be a check on a row of a table.
    pub fn suspect_tables(&mut self, test: TermId) {
        for term in self.trace.reachable(test, |_| true, self.solver) {
            if let Term::Load(cell) = self.trace.terms[term].term
                && let Cell { root: Root::Fixed(table), offset, ty: Scalar::INDEX, .. } =
                    &self.trace.cells[cell]
                && (16..=64).contains(&offset.content())
            {
                self.facts.learn(Fact::Table(*table));
            }
        }
    }

    /// Enters into the ledger each cell of a table that the nest has come to rely on.
    pub fn record_trusted_entries(&mut self) {
        for obligation in self.trace.obligations() {
            if let Obligation::Unchanged(cell) = obligation {
                self.trace.ledger.record(Entry::Access(cell, Role::Unchanged));
            }
        }
    }
}
