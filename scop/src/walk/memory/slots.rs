//! Cells at addresses that no counter changes: sizes, base pointers and swapped buffers.
//!
//! All loads from such a cell, ahead of the nest and within it, are guessed to give one value.

use super::*;
use polynest_llvm::Kind;

/// How many blocks ahead of the nest are searched for a write.
const MAX_BLOCKS_BACK: usize = 8;

/// An address, and the type that is read or written there.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Slot {
    pub base: ExprId,
    pub offset: Index,
    pub ty: Scalar,
}

/// What the walk takes the slots to hold.
#[derive(Default)]
pub struct Memory {
    /// The first load seen from each, which later ones are guessed to equal.
    loaded: FxHashMap<Slot, Symbol>,
    /// What the nest itself loads from each before it stores there.
    hoisted: FxHashMap<Slot, Symbol>,
    pub swapped: Swapped,
}

/// What the nest has stored in slots so far.
pub type Swapped = FxHashMap<Slot, Symbol>;

impl Memory {
    pub fn has_swapped(&self, base: ExprId) -> bool {
        self.swapped.keys().any(|slot| slot.base == base)
    }
}

impl<'m> Walker<'_, '_, 'm> {
    /// Executes a load without reading memory, if it seems to give the same in each iteration.
    pub(super) fn load_invariant(&mut self, slot: &Slot, at: Value<'m>) -> Option<Symbol> {
        self.give_up_unclear_swaps(slot);
        if self.facts.changes(slot) {
            return None;
        }
        let Slot { base, offset, ty } = slot.clone();
        if let Some(stored) = self.memory.swapped.get(slot).cloned() {
            self.access(Root::Fixed(base), offset, ty, Some(at), Role::Invariant(None));
            return Some(stored);
        }
        if !offset.is_invariant() || self.trace.data(self.place).is_some() {
            return None;
        }
        let value = self.invariants.peek(base, &offset, ty);
        self.invariants.label_load(value, base, &offset, self.nest.header().function());
        let role = Role::Invariant(Some(self.invariants.param(value)));
        self.access(Root::Fixed(base), offset, ty, Some(at), role);
        let value = self.hoist(value);
        let symbol = self.invariant(value);
        let symbol = self.identify(slot.clone(), symbol, None);
        self.memory.hoisted.insert(slot.clone(), symbol.clone());
        Some(symbol)
    }

    /// Takes a swapped slot for data if the guard could not tell its stores from others.
    fn give_up_unclear_swaps(&mut self, slot: &Slot) {
        let [pointer, word] =
            [Scalar::Pointer, Scalar::INDEX].map(|ty| Slot { ty, ..slot.clone() });
        let is_swapped_otherwise = |other: &Slot| other != slot && self.facts.is_swapped(other);
        if slot.ty.bytes() == 8 && (is_swapped_otherwise(&pointer) || is_swapped_otherwise(&word)) {
            for slot in [slot.clone(), pointer, word] {
                self.facts.learn(Fact::Changing(slot));
            }
        }
        if self.facts.is_swapped(slot) && self.facts.is_written_as_array(slot.base) {
            self.facts.learn(Fact::Changing(slot.clone()));
        }
    }

    /// Executes a store, and returns its role. Swapping buffers stores invariant pointers and
    /// lengths, once in each time step.
    pub(super) fn store_in_slot(&mut self, slot: Slot, value: Symbol) -> Role {
        let (term, is_word) = (value.term, matches!(slot.ty, Scalar::Pointer | Scalar::INDEX));
        let is_swap = is_word
            && self.fixed(term).is_some()
            && self.frames.len() <= 1
            && self.nest.loops.len() == 1
            && self.is_unconditional()
            && slot.offset.as_constant().is_some();
        if is_swap {
            self.facts.learn(Fact::Swapped(slot.clone()));
            self.memory.swapped.insert(slot, value);
            Role::Swap(term)
        } else {
            self.facts.learn(Fact::Changing(slot));
            Role::Write(term)
        }
    }

    /// The slots that the next iteration would find changed, from what they held `before` this
    /// one. Relies on the others being back at their values.
    pub fn unrestored_slots(&mut self, before: &Swapped) -> Vec<Slot> {
        let Memory { hoisted, swapped, .. } = &self.memory;
        let is_read = |slot: &&Slot| hoisted.contains_key(slot) || before.contains_key(slot);
        let mut slots: Vec<_> = swapped.keys().filter(is_read).cloned().collect();
        slots.sort();
        slots.retain(|slot| {
            let is_back = Guess::derive(|owed| {
                let then = before.get(slot).or(self.memory.hoisted.get(slot))?;
                (then.take(owed)? == self.memory.swapped[slot].take(owed)?).then_some(())
            });
            is_back.map(|guess| self.rely(&guess)).is_none()
        });
        slots
    }

    /// The symbol of a load ahead of the nest.
    pub fn earlier_load(&mut self, load: Value<'m>, pointer: &Symbol, opaque: Symbol) -> Symbol {
        // The address only says which loads to compare: the guard tests the values themselves.
        let Some(View::Pointer(Root::Fixed(base), offset)) = pointer.hint().cloned() else {
            return opaque;
        };
        let ty = self.trace.terms[opaque.term].ty;
        let input = self.fixed(opaque.term).expect("the load is invariant");
        self.invariants.label_load(input, base, &offset, self.nest.header().function());
        if pointer.view().is_some_and(Guess::is_certain) && self.holds_at_entry(load) {
            self.trace.entry_loads.push((opaque.term, base, offset.clone()));
        }
        // Two loads of one cell are often different in an array that the program writes.
        let slot = Slot { base, offset, ty };
        if self.facts.changes(&slot) { opaque } else { self.identify(slot, opaque, Some(pointer)) }
    }

    /// Whether nothing writes memory between a load and the start of the nest.
    fn holds_at_entry(&self, load: Value<'m>) -> bool {
        let mut before = self.nest.entries();
        for _ in 0..MAX_BLOCKS_BACK {
            let [block] = before[..] else { return false };
            let instructions = block.instructions();
            self.solver.spend(instructions.len());
            for instruction in instructions.into_iter().rev() {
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

    /// Gives all loads from one slot one view, which owes that they are equal.
    /// `pointer` is the address of the load, unless its view has been relied on.
    fn identify(&mut self, slot: Slot, symbol: Symbol, pointer: Option<&Symbol>) -> Symbol {
        let Slot { base, offset, ty } = slot.clone();
        let own = self.fixed(symbol.term).expect("the load is invariant");
        let first = self.memory.loaded.entry(slot).or_insert_with(|| symbol.clone()).clone();
        let other = self.fixed(first.term).expect("the load is invariant");
        let view = Guess::derive(|owed| {
            // A row that is written must be seen as part of its table, however it was reached.
            if ty == Scalar::Pointer && self.facts.is_written_table(base) {
                // The guard may read the entry before it knows that the guessed address is right.
                let now = match pointer.filter(|p| !p.view().is_some_and(Guess::is_certain)) {
                    Some(pointer) => {
                        pointer.take(owed)?;
                        self.invariants.peek(self.fixed(pointer.term)?, &0.into(), ty)
                    }
                    None => self.invariants.peek(base, &offset, ty),
                };
                let now = self.invariants.param(now);
                if pointer.is_some() {
                    owed.add(Obligation::Reloaded(base, now));
                }
                let now = Index::from(Var::Param(now));
                owed.require(Cond::equal(self.invariants.index(own), now));
                return Some(View::Pointer(Root::Row(base, offset), Index::default()));
            }
            let view = first.take(owed)?.clone();
            // A first load within the nest may lie on a path that this one does not.
            if let Op::Param(param) = self.invariants.scop.exprs[other].op
                && own != other
            {
                owed.add(Obligation::Computed(param));
            }
            if own != other {
                owed.require(Cond::equal(self.invariants.bits(own), self.invariants.bits(other)));
            }
            Some(view)
        });
        Symbol::new(symbol.term, view)
    }
}
