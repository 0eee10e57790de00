//! Loads and stores. Each gets its entry in the ledger here, and nowhere else.

mod allocations;
mod copies;
mod lookups;
mod slots;
mod tables;

pub use allocations::is_allocator;
pub use copies::Content;
pub use slots::{Memory, Slot, Swapped};

use super::*;
use crate::ledger::Mark;

impl<'m> Walker<'_, '_, 'm> {
    pub fn load(&mut self, pointer: &Symbol, ty: Scalar, at: Value<'m>) -> Walk<'m, Symbol> {
        let (root, offset) = match self.rely_on(pointer) {
            Some(View::Pointer(root, offset)) => (root, offset),
            Some(View::Indirect(base, range)) => return self.lookup(pointer, base, range, ty, at),
            Some(View::Either(condition, sides)) => {
                let load = |walker: &mut Self, side: &Symbol| walker.load(side, ty, at);
                let [then, otherwise] = self.on_each_side(pointer, (condition, &sides), load)?;
                let args = [Symbol::plain(condition), then, otherwise];
                return Ok(self.compute(Operator::Select, &args, ty));
            }
            _ => return Err(Reason::Pointer.at(at).into()),
        };
        check_type(ty, at)?;
        let slot = match root {
            Root::Fixed(base) => Some(Slot { base, offset: offset.clone(), ty }),
            _ => None,
        };
        if let Some(invariant) = slot.as_ref().and_then(|slot| self.load_invariant(slot, at)) {
            return Ok(invariant);
        }
        self.unroll_to_fix_parity(&offset);
        let (cell, term) = self.read(root, offset, ty, Some(at));
        Ok(Symbol::new(term, slot.and_then(|slot| self.table_entry(slot, cell))))
    }

    pub fn store(&mut self, pointer: &Symbol, value: Symbol, at: Value<'m>) -> Walk<'m, ()> {
        let ty = self.trace.terms[value.term].ty;
        check_type(ty, at)?;
        let (root, offset) = match self.rely_on(pointer) {
            Some(View::Pointer(root, offset)) => (root, offset),
            Some(View::Indirect(base, _)) => {
                let reason = Reason::WriteAddress(self.invariants.describe(base));
                return Err(self.unless_carried(pointer, reason).at(at).into());
            }
            Some(View::Either(condition, sides)) => {
                let store =
                    |walker: &mut Self, side: &Symbol| walker.store(side, value.clone(), at);
                return self.on_each_side(pointer, (condition, &sides), store).map(drop);
            }
            _ => return Err(Reason::Pointer.at(at).into()),
        };
        let mut role = Role::Write(value.term);
        match root {
            Root::Fixed(base) if self.facts.is_indirect(base) => {
                return Err(Reason::ReadAddress(self.invariants.describe(base)).at(at).into());
            }
            Root::Fixed(base) if offset.is_invariant() => {
                role = self.store_in_slot(Slot { base, offset: offset.clone(), ty }, value);
            }
            Root::Fixed(base) => self.facts.learn(Fact::Written(base, ty)),
            Root::Row(table, _) => self.facts.learn(Fact::WrittenTable(table)),
            Root::Temporary(..) | Root::Result(_) => unreachable!("scalars have no address"),
        }
        self.unroll_to_fix_parity(&offset);
        self.access(root, offset, ty, Some(at), role);
        Ok(())
    }

    /// Reads a scalar that the model keeps in a cell of its own.
    pub fn read_scalar(&mut self, root: Root, ty: Scalar) -> Symbol {
        Symbol::plain(self.read(root, Index::default(), ty, None).1)
    }

    pub fn write_scalar(&mut self, root: Root, value: TermId) -> CellId {
        self.access(root, Index::default(), self.trace.terms[value].ty, None, Role::Write(value))
    }

    fn read(
        &mut self,
        root: Root,
        offset: Index,
        ty: Scalar,
        source: Option<Value<'m>>,
    ) -> (CellId, TermId) {
        let cell = self.access(root, offset, ty, source, Role::Read);
        (cell, self.trace.define(Term::Load(cell), ty, self.place))
    }

    /// Enters an access into the ledger, at a place of its own.
    fn access(
        &mut self,
        root: Root,
        offset: Index,
        ty: Scalar,
        source: Option<Value<'m>>,
        role: Role,
    ) -> CellId {
        let place = self.tick();
        // Generated code finds a row by reading its table again.
        if let Root::Row(table, entry) = &root {
            let (root, offset) = (Root::Fixed(*table), entry.clone());
            let entry = self.trace.add_cell(Cell {
                root,
                offset,
                ty: Scalar::Pointer,
                place,
                source: None,
            });
            self.trace.ledger.record(Entry::Access(entry, Role::Unchanged));
        }
        let cell = self.trace.add_cell(Cell { root, offset, ty, place, source });
        self.trace.ledger.record(Entry::Access(cell, role));
        cell
    }

    /// Remembers the element types of the arrays accessed since a mark, for fills and copies.
    pub fn learn_elements(&mut self, since: Mark) {
        for (cell, role) in self.trace.ledger.accesses_since(since) {
            let Cell { root, offset, ty, .. } = &self.trace.cells[cell];
            let is_element = matches!(root, Root::Row(..)) || !offset.is_invariant();
            if is_element && matches!(role, Role::Read | Role::Write(_)) {
                self.facts.learn(Fact::Element(all_rows(root), *ty));
            }
        }
    }

    /// Accesses memory through each of two pointers, where a condition on data picks that one.
    fn on_each_side<T>(
        &mut self,
        pointer: &Symbol,
        (condition, sides): (TermId, &[View; 2]),
        mut access: impl FnMut(&mut Self, &Symbol) -> Walk<'m, T>,
    ) -> Walk<'m, [T; 2]> {
        let (scope, no) = (self.place.scope, self.constant(0, Scalar::BOOL));
        let outer = self.trace.data(self.place).map(Symbol::plain);
        let outer = outer.unwrap_or_else(|| self.constant(1, Scalar::BOOL));
        let mut side = |n: usize| {
            self.charge(values::INSTRUCTION_COST)?;
            let mut args = [Symbol::plain(condition), no.clone(), no.clone()];
            args[1 + n] = self.constant(1, Scalar::BOOL);
            let own = self.compute(Operator::Select, &args, Scalar::BOOL);
            let args = [outer.clone(), own, no.clone()];
            let data = Some(self.compute(Operator::Select, &args, Scalar::BOOL).term);
            self.trace.scopes.push(Scope { data, ..self.trace.scopes[scope].clone() });
            self.place.scope = self.trace.scopes.len() - 1;
            let view = pointer.view().map(|view| view.map(|_| sides[n].clone()));
            let found = access(self, &Symbol::new(pointer.term, view));
            self.place.scope = scope;
            found
        };
        Ok([side(0)?, side(1)?])
    }
}

/// The ledger counts whole bytes.
fn check_type(ty: Scalar, at: Value<'_>) -> Walk<'_, ()> {
    if i64::from(ty.bits()) == 8 * ty.bytes() { Ok(()) } else { Err(Reason::Type.at(at).into()) }
}

/// The same for all rows of a table.
fn all_rows(root: &Root) -> Root {
    match root {
        Root::Row(table, _) => Root::Row(*table, Index::default()),
        _ => root.clone(),
    }
}
