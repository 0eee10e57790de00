//! Loads and stores: array cells, invariant loads, row pointers, and `memset` and `memcpy`.

use super::*;
use polynest_llvm::Kind;

impl<'m> Walker<'_, '_, 'm> {
    pub(super) fn load(&mut self, pointer: &Symbol, ty: Scalar, at: Value<'m>) -> Walk<'m, Symbol> {
        self.commit(pointer);
        let (root, offset) = match pointer.view.clone() {
            Some(View::Pointer(root, offset)) => (root, offset),
            Some(View::Indirect(root, range)) => {
                return self.indirect_load(pointer, root, range, ty, at);
            }
            _ => return Err(Reason::ReadAddress("memory".into()).at(at).into()),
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
        let stable =
            !self.facts.written.contains(&(base, ty)) && !self.facts.changing.contains(&slot);
        if let Some(stored) = self.stored.get(&slot).filter(|_| stable) {
            return Ok(stored.clone());
        }
        if offset.is_invariant() && stable && self.trace.data(self.place).is_none() {
            let value = self.invariants.peek(base, &offset, ty);
            let value = self.hoist(value);
            self.hoisted.insert(slot.clone());
            self.trace.events.push(Event::Frozen(
                self.place,
                base,
                offset.clone(),
                &offset + ty.bytes(),
            ));
            let symbol = self.invariant(value);
            return Ok(self.identify(slot, symbol));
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
        let exclusive = self.invariants.input_value(root).is_some_and(Value::is_exclusive);
        match range {
            _ if exclusive && !written => {}
            Some((first, last)) if !written => {
                self.trace.events.push(Event::Frozen(self.place, root, first, last + ty.bytes()));
            }
            _ => return Err(Reason::ReadAddress(self.describe(root)).at(at).into()),
        }
        self.facts.indirect.insert(root);
        Ok(Symbol::plain(self.define(Term::Peek(pointer.term), ty)))
    }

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
    fn identify(&mut self, slot: Slot, symbol: Symbol) -> Symbol {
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
        let offset = field.offset.substitute(&|var| var.at(&first));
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
                return Err(Reason::WriteAddress(self.describe(root)).at(at).into());
            }
            _ => return Err(Reason::WriteAddress("memory".into()).at(at).into()),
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

    /// `memcpy` from a pointer, or `memset` with a byte, as a loop over elements.
    pub(super) fn block_write(
        &mut self,
        at: Value<'m>,
        to: Value<'m>,
        from: Result<Value<'m>, Value<'m>>,
        length: Value<'m>,
    ) -> Walk<'m, ()> {
        let (to, length) = (self.symbol(to)?, self.symbol(length)?);
        let source = self.symbol(from.unwrap_or_else(|byte| byte))?;
        let mut owed = length.owed.clone();
        let bits = self.trace.terms[length.term].ty.bits();
        let bytes = length.view.as_ref().and_then(|view| integers::signed(view, bits, &mut owed));
        let bytes = bytes.ok_or(Reason::BlockSize.at(at))?;
        let widest = gcd(gcd(bytes.content(), bytes.constant()), 8);
        let known = [&to, &source].into_iter().find_map(|pointer| match &pointer.view {
            Some(View::Pointer(root, _)) => self.facts.elements.get(&table_of(root)).copied(),
            _ => None,
        });
        let ty = known.unwrap_or(Scalar::Int(8 * widest as u32));
        // A whole matrix is filled row by row, as the other statements see it.
        let stride = [&to, &source].into_iter().find_map(|pointer| match &pointer.view {
            Some(View::Pointer(root, _)) => self.facts.strides.get(root),
            _ => None,
        });
        let rows =
            stride.map(|stride| (crate::model::divide(&bytes, stride, false), stride.clone()));
        let rows =
            rows.filter(|(rows, stride)| rows * stride == bytes && rows.as_constant() != Some(1));
        let bytes = self.invariants.linearize(rows.as_ref().map_or(&bytes, |rows| &rows.1));
        let count = bytes.div_floor(ty.bytes());
        if !count.is_affine() {
            return Err(Reason::BlockSize.at(at).into());
        }
        self.demand(
            owed.and(Cond::equal(&count * ty.bytes(), &bytes)),
            "whole elements are filled or copied",
        );
        // Starting the counter at the destination's column keeps subscripts simple.
        let first = match &to.view {
            Some(View::Pointer(_, offset)) => {
                let outer = (0..self.frames.len())
                    .filter(|&d| offset.slope(Var::Iter(d)) == Some(ty.bytes().into()));
                outer.map(Index::iter).sum()
            }
            _ => Index::default(),
        };
        let (outer, mut step) = (self.place.scope, Index::default());
        if let Some((rows, stride)) = rows {
            step = self.implicit_loop(Index::default(), rows) * stride;
        }
        let step = step + (self.implicit_loop(first.clone(), count) - first) * ty.bytes();
        let advance = |pointer: &Symbol| match &pointer.view {
            Some(View::Pointer(root, offset)) => Symbol {
                view: Some(View::Pointer(root.clone(), offset + &step)),
                ..pointer.clone()
            },
            _ => Symbol::plain(pointer.term),
        };
        // The guessed type must not pass for the array's own.
        let elements = self.facts.elements.clone();
        let value = match (from, &source.view) {
            (Ok(_), _) => self.load(&advance(&source), ty, at)?,
            (_, Some(View::Int { index, .. })) if index.as_constant().is_some() => {
                self.constant(u64::from_ne_bytes([index.constant() as u8; 8]), ty)
            }
            _ => return Err(Reason::BlockSize.at(at).into()),
        };
        self.store(&advance(&to), value, at)?;
        if known.is_none() {
            self.facts.elements = elements;
        }
        self.place.scope = outer;
        Ok(())
    }

    /// Enters a loop that the IR does not spell out, and returns its counter.
    fn implicit_loop(&mut self, first: Index, count: Index) -> Index {
        let (entry, last) = (self.tick(), &first + count - 1);
        let counter = Index::iter(self.trace.depth(entry));
        self.trace.loops.push(crate::trace::Loop {
            entry,
            bounds: Cond::within(&counter, &first, &last),
            first,
            last,
        });
        let within = Some(self.trace.loops.len() - 1);
        self.trace.scopes.push(Scope { within, affine: Cond::TRUE, data: self.trace.data(entry) });
        self.place.scope = self.trace.scopes.len() - 1;
        counter
    }

    /// Remembers an array's element type and row length, for fills and copies.
    fn note_layout(&mut self, root: &Root, offset: &Index, ty: Scalar) {
        let slopes = (0..self.frames.len()).filter_map(|depth| offset.slope(Var::Iter(depth)));
        let is_row = |slope: &Index| {
            slope.degree() == 1 && slope.terms().iter().all(|term| term.1 > 0)
                || slope.as_constant() > Some(16 * ty.bytes())
        };
        if let Some(stride) = slopes.filter(is_row).next_back() {
            self.facts.strides.entry(root.clone()).or_insert(stride);
        }
        self.facts.elements.entry(table_of(root)).or_insert(ty);
    }

    fn check_type(&self, ty: Scalar, at: Value<'m>) -> Walk<'m, ()> {
        if i64::from(ty.bits()) == 8 * ty.bytes() {
            Ok(())
        } else {
            Err(Reason::Type.at(at).into())
        }
    }

    fn describe(&self, pointer: ExprId) -> String {
        self.invariants.name(pointer).map_or("an array".into(), |name| format!("'{name}'"))
    }
}

/// The same for all rows of a table.
fn table_of(root: &Root) -> Root {
    match root {
        Root::Row(table, _) => Root::Row(*table, Index::default()),
        _ => root.clone(),
    }
}
