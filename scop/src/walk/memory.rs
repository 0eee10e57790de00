//! Loads and stores: array cells, invariant loads, and row pointers.

use super::*;

impl<'m> Walker<'_, '_, 'm> {
    pub(super) fn load(&mut self, pointer: &Symbol, ty: Scalar, at: Value<'m>) -> Walk<'m, Symbol> {
        self.commit(pointer);
        let (root, offset) = match pointer.view.clone() {
            Some(View::Pointer(root, offset)) => (root, offset),
            Some(View::Indirect(root, range)) => {
                return self.indirect_load(pointer, root, range, ty, at);
            }
            Some(View::Either(condition, sides)) => {
                let load = |walker: &mut Self, side: &Symbol| walker.load(side, ty, at);
                let [then, otherwise] = self.on_each_side(pointer, (condition, &sides), load)?;
                let args = [Symbol::plain(condition), then, otherwise];
                return Ok(self.compute(Operator::Select, &args, ty));
            }
            _ => return Err(Reason::Pointer.at(at).into()),
        };
        self.check_type(ty, at)?;
        let Root::Fixed(base) = root else {
            self.note_layout(&root, &offset, ty);
            return Ok(Symbol::plain(self.read(root, offset, ty, Some(at))));
        };
        let slot = (base, offset.clone(), ty);
        let twin = (
            base,
            offset.clone(),
            if ty == Scalar::Pointer { Scalar::INDEX } else { Scalar::Pointer },
        );
        if ty.bytes() == 8
            && self
                .facts
                .swapped
                .iter()
                .any(|other| (other.0, &other.1) == (base, &offset) && other.2 != ty)
        {
            self.facts.changing.extend([slot.clone(), twin]);
        }
        // A swapped cell shares its array with what is written at other than constant offsets, so
        // the guard would not tell the two apart.
        let is_shared = || {
            self.facts.written.iter().any(|entry| entry.0 == base)
                || self.facts.changing.iter().any(|s| s.0 == base && s.1.as_constant().is_none())
        };
        if self.facts.swapped.contains(&slot) && is_shared() {
            self.facts.changing.insert(slot.clone());
        }
        let stable =
            !self.facts.written.contains(&(base, ty)) && !self.facts.changing.contains(&slot);
        if let Some(stored) = self.stored.get(&slot).filter(|_| stable) {
            return Ok(stored.clone());
        }
        if offset.is_invariant() && stable && self.trace.data(self.place).is_none() {
            let value = self.invariants.peek(base, &offset, ty);
            self.invariants.label_load(value, base, &offset, self.nest.header().function());
            let value = self.hoist(value);
            self.hoisted.insert(slot.clone());
            self.trace.events.push(Event::Frozen(
                self.place,
                base,
                offset.clone(),
                &offset + ty.bytes(),
            ));
            let symbol = self.invariant(value);
            let symbol = self.identify(slot.clone(), symbol);
            // What is stored back is compared with the view, so the view must be the loaded value.
            if self.facts.swapped.contains(&slot) {
                self.commit(&symbol);
            }
            return Ok(symbol);
        }
        if !offset.is_invariant() {
            self.note_layout(&root, &offset, ty);
        }
        let mut symbol = Symbol::plain(self.read(root, offset.clone(), ty, Some(at)));
        let in_table = stable
            && !offset.is_invariant()
            && offset.is_affine()
            && self.trace.data(self.place).is_none();
        if in_table && ty == Scalar::Pointer {
            self.facts.tables.entry(base).or_insert(false);
            symbol.view = Some(View::Pointer(Root::Row(base, offset), Index::default()));
        } else if in_table && ty == Scalar::INDEX && self.facts.tables.contains_key(&base) {
            let index = self.uniform(Field { table: base, offset, ty, minus: None });
            symbol.view = index.map(|index| View::Int { index, exact: true });
        }
        Ok(symbol)
    }

    fn indirect_load(
        &mut self,
        pointer: &Symbol,
        root: ExprId,
        range: Option<(Index, Index)>,
        ty: Scalar,
        at: Value<'m>,
    ) -> Walk<'m, Symbol> {
        let written = self.facts.written.iter().any(|entry| entry.0 == root)
            || self.facts.changing.iter().chain(self.stored.keys()).any(|slot| slot.0 == root);
        let immutable = self.invariants.input_value(root).is_some_and(Value::is_immutable);
        match range {
            _ if immutable => {}
            Some((first, last)) if !written => {
                self.trace.events.push(Event::Frozen(self.place, root, first, last + ty.bytes()));
            }
            _ => {
                let reason = Reason::ReadAddress(self.describe(root));
                return Err(self.unless_carried(pointer, reason).at(at).into());
            }
        }
        self.facts.indirect.insert(root);
        Ok(Symbol::plain(self.define(Term::Peek(pointer.term), ty)))
    }

    /// An exit that depends on a length in an array of structures may be a check on a row of a table.
    pub(super) fn suspect_tables(&mut self, test: TermId) {
        for term in self.trace.reachable(test, |_| true) {
            if let Term::Load(cell) = self.trace.terms[term].term
                && let Cell { root: Root::Fixed(table), offset, ty: Scalar::INDEX, .. } =
                    &self.trace.cells[cell]
                && offset.content() >= 16
                && offset.content() <= 64
            {
                self.facts.tables.entry(*table).or_insert(false);
            }
        }
    }

    /// A parameter for a field of a table, such as the length of a row: its value in the first row.
    pub(super) fn uniform(&mut self, field: Field) -> Option<Index> {
        let first = self.trace.first_iteration(self.place);
        let offset = field.offset.at(&first);
        if !offset.is_invariant() || self.trace.data(self.place).is_some() {
            return None;
        }
        let value = field.read(self.invariants, &offset);
        let param = self.invariants.param(value);
        self.trace
            .events
            .extend([Event::Hoist(self.place, param), Event::Uniform(self.place, param, field)]);
        Some(Var::Param(param).into())
    }

    pub(super) fn store(&mut self, pointer: &Symbol, value: Symbol, at: Value<'m>) -> Walk<'m, ()> {
        let ty = self.trace.terms[value.term].ty;
        self.check_type(ty, at)?;
        let (root, offset) = match pointer.view.clone() {
            Some(View::Pointer(root, offset)) => (root, offset),
            Some(View::Indirect(root, _)) => {
                let reason = Reason::WriteAddress(self.describe(root));
                return Err(self.unless_carried(pointer, reason).at(at).into());
            }
            Some(View::Either(condition, sides)) => {
                let store =
                    |walker: &mut Self, side: &Symbol| walker.store(side, value.clone(), at);
                return self.on_each_side(pointer, (condition, &sides), store).map(drop);
            }
            _ => return Err(Reason::Pointer.at(at).into()),
        };
        self.commit(pointer);
        match root {
            Root::Fixed(base) if self.facts.indirect.contains(&base) => {
                return Err(Reason::ReadAddress(self.describe(base)).at(at).into());
            }
            Root::Fixed(base) if offset.is_invariant() => {
                // Swapping buffers stores invariant pointers and lengths, once per time step.
                let slot = (base, offset.clone(), ty);
                let swap = matches!(ty, Scalar::Pointer | Scalar::INDEX)
                    && self.fixed(value.term).is_some();
                if swap
                    && self.frames.len() <= 1
                    && self.nest.loops.len() == 1
                    && self.is_unconditional()
                    && offset.as_constant().is_some()
                {
                    self.facts.swapped.insert(slot.clone());
                    self.trace.swapped.push((base, offset.clone(), ty.bytes()));
                    self.stored.insert(slot, value.clone());
                } else {
                    self.facts.changing.insert(slot);
                }
            }
            Root::Fixed(base) => {
                self.facts.written.insert((base, ty));
                self.note_layout(&root, &offset, ty);
            }
            Root::Row(table, _) => {
                self.facts.tables.insert(table, true);
                self.note_layout(&root, &offset, ty);
            }
            _ => {}
        }
        self.write(root, offset, value.term, Some(at));
        Ok(())
    }

    /// Remembers an array's element type, for fills and copies.
    fn note_layout(&mut self, root: &Root, offset: &Index, ty: Scalar) {
        self.facts.elements.entry(table_of(root)).or_insert(ty);
        self.unroll_to_fix_parity(offset);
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
            let mut args = [Symbol::plain(condition), no.clone(), no.clone()];
            args[1 + n] = self.constant(1, Scalar::BOOL);
            let own = self.compute(Operator::Select, &args, Scalar::BOOL);
            let args = [outer.clone(), own, no.clone()];
            let data = Some(self.compute(Operator::Select, &args, Scalar::BOOL).term);
            self.trace.scopes.push(Scope { data, ..self.trace.scopes[scope].clone() });
            self.place.scope = self.trace.scopes.len() - 1;
            let found = access(self, &Symbol { view: Some(sides[n].clone()), ..pointer.clone() });
            self.place.scope = scope;
            found
        };
        Ok([side(0)?, side(1)?])
    }

    fn check_type(&self, ty: Scalar, at: Value<'m>) -> Walk<'m, ()> {
        if i64::from(ty.bits()) == 8 * ty.bytes() {
            Ok(())
        } else {
            Err(Reason::Type.at(at).into())
        }
    }

    /// An address that no array's contents go into is not at fault for depending on data.
    fn unless_carried(&self, pointer: &Symbol, reason: Reason) -> Reason {
        let is_data = |term: TermId| match self.trace.terms[term].term {
            Term::Load(cell) => !matches!(self.trace.cells[cell].root, Root::Temporary(..)),
            Term::Peek(_) => true,
            _ => false,
        };
        let terms = self.trace.reachable(pointer.term, |_| true);
        if terms.into_iter().any(is_data) { reason } else { Reason::Pointer }
    }

    fn describe(&self, pointer: ExprId) -> String {
        self.invariants.name(pointer).map_or("an array".into(), |name| format!("'{name}'"))
    }
}

/// The same for all rows of a table.
pub(super) fn table_of(root: &Root) -> Root {
    match root {
        Root::Row(table, _) => Root::Row(*table, Index::default()),
        _ => root.clone(),
    }
}
