//! The one record of what a nest does to memory and to the world outside.
//!
//! Each load, store and copy has an entry, whatever its type and however the model treats it. The
//! statements are made from the reads and writes. The guard is made from all entries: no write may
//! overlap a cell that the walk took to stay as it is.

use crate::trace::{CellId, Place, TermId};
use polynest_llvm::Value;
use polynest_model::{ExprId, Index};

#[derive(Default)]
pub struct Ledger<'m> {
    entries: Vec<Entry<'m>>,
}

#[derive(Clone)]
pub enum Entry<'m> {
    Access(CellId, Role),
    /// Any other instruction that LLVM does not take for pure.
    Effect(Value<'m>, Effect<'m>),
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Role {
    /// A read that the model has, so that dependences keep it in order.
    Read,
    Write(TermId),
    /// A write to a fixed address, whose value the walk hands to the loads from there.
    Swap(TermId),
    /// A load that the walk replaced by this parameter, or by the value of the last swap.
    Invariant(Option<usize>),
    /// An entry of a table, taken to hold what it held when the nest started.
    Unchanged,
    /// A read at a place that depends on data, up to so many bytes beyond the cell.
    Lookup(Index),
    /// Such a read of memory that the whole function leaves alone.
    Immutable,
}

#[derive(Clone, Copy)]
pub enum Effect<'m> {
    /// A call that may set `errno`, to the same value as all others.
    Call(TermId),
    /// A call that may set `errno`, and that a cell of the model keeps in order.
    OrderedCall,
    /// The source makes, or gives back, the memory that a parameter points to.
    Allocate(Place, ExprId),
    Free(Place, ExprId),
    /// The start or end of the lifetime of a stack slot.
    Lifetime(Value<'m>),
    /// Fills a stack slot that only hands arguments to a call which the walk spells out.
    Argument,
    /// Changes nothing that a program can see.
    Nothing,
}

/// How long the ledger was at some point of the walk.
#[derive(Clone, Copy)]
pub struct Mark(usize);

impl Role {
    pub fn written(&self) -> Option<TermId> {
        match self {
            Role::Write(value) | Role::Swap(value) => Some(*value),
            _ => None,
        }
    }

    /// Whether the model is wrong if a write, other than a swap, changes the cell.
    pub fn is_trusted(&self) -> bool {
        matches!(self, Role::Invariant(_) | Role::Unchanged | Role::Lookup(_))
    }
}

impl<'m> Ledger<'m> {
    pub fn record(&mut self, entry: Entry<'m>) {
        self.entries.push(entry);
    }

    pub fn mark(&self) -> Mark {
        Mark(self.entries.len())
    }

    /// Forgets a try at a loop body that rested on a wrong guess.
    pub fn rewind(&mut self, mark: Mark) {
        self.entries.truncate(mark.0);
    }

    pub fn accesses(&self) -> impl Iterator<Item = (CellId, &Role)> {
        self.accesses_since(Mark(0))
    }

    pub fn accesses_since(&self, mark: Mark) -> impl Iterator<Item = (CellId, &Role)> {
        self.entries[mark.0..].iter().filter_map(|entry| match entry {
            Entry::Access(cell, role) => Some((*cell, role)),
            Entry::Effect(..) => None,
        })
    }

    pub fn effects(&self) -> impl Iterator<Item = (Value<'m>, Effect<'m>)> {
        self.entries.iter().filter_map(|entry| match entry {
            Entry::Effect(source, effect) => Some((*source, *effect)),
            Entry::Access(..) => None,
        })
    }
}
