//! What one try at a nest finds out for the next.
//!
//! Facts only steer the guesses. A missing one costs the nest its model or its fast branch, never
//! its result, because the guard checks the ledger and not these.

use super::memory::Slot;
use super::*;

#[derive(Clone)]
pub enum Fact<'m> {
    /// The nest writes values of this type through this pointer, at changing places.
    Written(ExprId, Scalar),
    /// The nest stores data at this fixed address.
    Changing(Slot),
    /// The nest stores invariants at this fixed address, as it does to swap buffers.
    Swapped(Slot),
    /// The nest reads through this pointer at places that depend on data.
    Indirect(ExprId),
    /// This points to a table of row pointers.
    Table(ExprId),
    /// The same, for rows that are written or handed from one iteration to the next.
    WrittenTable(ExprId),
    /// The type of an array's elements. The first one seen counts, as with the next two.
    Element(Root, Scalar),
    /// The value of an invariant in the version of the loops that is worth optimizing.
    Equal(ExprId, i64),
    /// An invariant is a multiple of this, as a stride in bytes is.
    Multiple(ExprId, i64),
    /// A loop is to be walked as so many copies of its body.
    Period(LoopId, i64),
    /// A loop's pointers change and never come back.
    NeverRepeats(LoopId),
    /// A phi carries data.
    Carried(Value<'m>),
    /// A phi that seemed to carry data deserves another try as an induction variable.
    MayCount(Value<'m>),
    /// A call may leave this in `errno`.
    Error(Errno),
}

#[derive(Default)]
pub struct Facts<'m> {
    written: FxHashSet<(ExprId, Scalar)>,
    changing: FxHashSet<Slot>,
    swapped: FxHashSet<Slot>,
    indirect: FxHashSet<ExprId>,
    tables: FxHashSet<ExprId>,
    written_tables: FxHashSet<ExprId>,
    elements: FxHashMap<Root, Scalar>,
    equal: FxHashMap<ExprId, i64>,
    multiple: FxHashMap<ExprId, i64>,
    periods: FxHashMap<LoopId, i64>,
    never_repeats: FxHashSet<LoopId>,
    carried: FxHashSet<Value<'m>>,
    error: Option<Errno>,
    /// Whether the current try has made a guess that it would now make otherwise.
    is_outdated: bool,
}

impl<'m> Facts<'m> {
    pub fn learn(&mut self, fact: Fact<'m>) {
        let outdates = match fact {
            Fact::Written(base, ty) => self.written.insert((base, ty)),
            Fact::Changing(slot) => self.changing.insert(slot),
            Fact::Swapped(slot) => self.swapped.insert(slot),
            Fact::Indirect(base) => self.indirect.insert(base),
            Fact::Table(table) => self.tables.insert(table),
            Fact::WrittenTable(table) => {
                self.tables.insert(table);
                self.written_tables.insert(table)
            }
            Fact::Element(root, ty) => keep_first(&mut self.elements, root, ty),
            Fact::Equal(invariant, value) => keep_first(&mut self.equal, invariant, value),
            Fact::Multiple(invariant, factor) => keep_first(&mut self.multiple, invariant, factor),
            Fact::Period(id, copies) => self.periods.insert(id, copies).is_none(),
            Fact::Error(new) => {
                let was_mixed = self.has_mixed_errors();
                let is_same = self.error.is_none_or(|old| old == new);
                self.error = Some(if is_same { new } else { Errno::Either });
                self.has_mixed_errors() != was_mixed
            }
            // The loop that these are about is walked again anyway.
            Fact::NeverRepeats(id) => {
                self.never_repeats.insert(id);
                self.periods.entry(id).and_modify(|copies| *copies = 1);
                false
            }
            Fact::Carried(phi) => {
                self.carried.insert(phi);
                false
            }
            Fact::MayCount(phi) => {
                self.carried.remove(&phi);
                false
            }
        };
        self.is_outdated |= outdates;
    }

    /// Ends a try, and returns whether it learned something that calls for another.
    pub fn end_try(&mut self) -> bool {
        if self.is_outdated {
            // Under better guesses, a phi that failed may count after all.
            self.carried.clear();
        }
        std::mem::take(&mut self.is_outdated)
    }

    /// Whether a load from here should be taken for data.
    pub fn changes(&self, slot: &Slot) -> bool {
        self.written.contains(&(slot.base, slot.ty)) || self.changing.contains(slot)
    }

    /// Whether the nest stores data anywhere through a pointer.
    pub fn is_written(&self, base: ExprId) -> bool {
        self.written.iter().any(|entry| entry.0 == base)
            || self.changing.iter().any(|slot| slot.base == base)
    }

    /// The same, at other than constant offsets.
    pub fn is_written_as_array(&self, base: ExprId) -> bool {
        self.written.iter().any(|entry| entry.0 == base)
            || self.changing.iter().any(|s| s.base == base && s.offset.as_constant().is_none())
    }

    pub fn is_swapped(&self, slot: &Slot) -> bool {
        self.swapped.contains(slot)
    }

    pub fn is_indirect(&self, base: ExprId) -> bool {
        self.indirect.contains(&base)
    }

    pub fn is_table(&self, base: ExprId) -> bool {
        self.tables.contains(&base)
    }

    pub fn is_written_table(&self, base: ExprId) -> bool {
        self.written_tables.contains(&base)
    }

    pub fn element(&self, root: &Root) -> Option<Scalar> {
        self.elements.get(root).copied()
    }

    pub fn value(&self, invariant: ExprId) -> Option<i64> {
        self.equal.get(&invariant).copied()
    }

    pub fn factor(&self, invariant: ExprId) -> Option<i64> {
        self.multiple.get(&invariant).copied()
    }

    pub fn period(&self, id: LoopId) -> Option<i64> {
        self.periods.get(&id).copied()
    }

    pub fn never_repeats(&self, id: LoopId) -> bool {
        self.never_repeats.contains(&id)
    }

    pub fn is_carried(&self, phi: Value<'m>) -> bool {
        self.carried.contains(&phi)
    }

    /// Whether calls may leave different values in `errno`.
    pub fn has_mixed_errors(&self) -> bool {
        self.error == Some(Errno::Either)
    }
}

/// Returns whether the key is new.
fn keep_first<K: std::hash::Hash + Eq, V>(map: &mut FxHashMap<K, V>, key: K, value: V) -> bool {
    !map.contains_key(&key) && map.insert(key, value).is_none()
}
