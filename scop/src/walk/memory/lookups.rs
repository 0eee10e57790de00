//! Reads at places that depend on data, as in a look-up table.

use super::*;

impl<'m> Walker<'_, '_, 'm> {
    /// Reads through a pointer that lies somewhere in a range of bytes from `base`.
    pub(super) fn lookup(
        &mut self,
        pointer: &Symbol,
        base: ExprId,
        range: Option<(Index, Index)>,
        ty: Scalar,
        at: Value<'m>,
    ) -> Walk<'m, Symbol> {
        let is_written = self.facts.is_written(base) || self.memory.has_swapped(base);
        let is_immutable = self.invariants.input_value(base).is_some_and(Value::is_immutable);
        let (first, role) = match range {
            _ if is_immutable => (Index::default(), Role::Immutable),
            Some((first, last)) if !is_written => (first.clone(), Role::Lookup(last - first)),
            _ => {
                let reason = Reason::ReadAddress(self.invariants.describe(base));
                return Err(self.unless_carried(pointer, reason).at(at).into());
            }
        };
        self.facts.learn(Fact::Indirect(base));
        self.access(Root::Fixed(base), first, ty, Some(at), role);
        Ok(Symbol::plain(self.define(Term::Peek(pointer.term), ty)))
    }

    /// An address that no array's contents go into is not at fault for depending on data.
    pub(super) fn unless_carried(&self, pointer: &Symbol, reason: Reason) -> Reason {
        let is_data = |term: TermId| match self.trace.terms[term].term {
            Term::Load(cell) => !matches!(self.trace.cells[cell].root, Root::Temporary(..)),
            Term::Peek(_) => true,
            _ => false,
        };
        let terms = self.trace.reachable(pointer.term, |_| true, self.solver);
        if terms.into_iter().any(is_data) { reason } else { Reason::Pointer }
    }
}
