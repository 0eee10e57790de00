//! What the walk saw: every value, access and assumption, each at its place in the nest.

use crate::invariants::Invariants;
use crate::ledger::Ledger;
use polynest_llvm::{Block, Value};
use polynest_model::*;
use polynest_sets::Solver;
use std::collections::BTreeSet;

pub type TermId = usize;
pub type CellId = usize;
pub type ScopeId = usize;

/// The scope in which the nest starts.
pub const ENTRY: ScopeId = 0;

pub const NO_WRAP: &str = "sizes and subscripts do not wrap around or change";
pub const NO_EXIT: &str = "no bounds check or other early exit is taken";

/// The walk tries a loop body several times. The first five lists keep the entries of failed
/// tries, which nothing refers to; `ledger` and `events` have only those of the last.
#[derive(Default)]
pub struct Trace<'m> {
    pub terms: Vec<Definition>,
    pub cells: Vec<Cell<'m>>,
    pub scopes: Vec<Scope>,
    pub loops: Vec<Loop>,
    pub uniforms: Vec<Uniform>,
    pub ledger: Ledger<'m>,
    pub events: Vec<Event<'m>>,
    /// Loads ahead of the nest whose cells still hold the value when it starts.
    pub entry_loads: Vec<(TermId, ExprId, Index)>,
    pub temporaries: usize,
    /// The scalar that keeps calls in order, if they may set `errno` to different values.
    pub turn: Option<Root>,
    pub results: Vec<Value<'m>>,
}

/// Code in one loop under one condition.
#[derive(Clone)]
pub struct Scope {
    pub within: Option<usize>,
    /// The condition on counters and parameters, within an iteration of the loop.
    pub affine: Cond,
    /// The whole condition, with those of outer loops, if it depends on data.
    pub data: Option<TermId>,
}

#[derive(Clone, Copy, PartialEq, Default)]
pub struct Place {
    pub scope: ScopeId,
    /// Grows in program order.
    pub tick: usize,
}

#[derive(Clone)]
pub struct Loop {
    pub entry: Place,
    pub first: Index,
    pub last: Index,
    /// The values of the counter.
    pub bounds: Cond,
}

pub struct Definition {
    pub term: Term,
    pub ty: Scalar,
    pub place: Place,
}

#[derive(Clone)]
pub enum Term {
    Fixed(ExprId),
    Index(Index),
    Test(Cond),
    Load(CellId),
    /// A read through a pointer that depends on data.
    Peek(TermId),
    Apply(Operator, u32, Vec<TermId>),
}

/// What addresses are measured from.
#[derive(Clone, PartialEq, Eq, Hash, Debug)]
pub enum Root {
    Fixed(ExprId),
    /// The pointer stored at this byte offset in a table.
    Row(ExprId, Index),
    /// A scalar, with one cell for each iteration of so many outer loops.
    Temporary(usize, usize),
    Result(usize),
}

#[derive(Clone)]
pub struct Cell<'m> {
    pub root: Root,
    pub offset: Index,
    pub ty: Scalar,
    pub place: Place,
    pub source: Option<Value<'m>>,
}

/// What the guard must do for the model to be right, in program order.
#[derive(Clone)]
pub enum Event<'m> {
    /// A condition must hold each time the place is reached. The text says what that means.
    Demand(Place, Cond, &'static str),
    Owed(Obligation),
    /// A parameter that may trap is computed here in the source.
    Hoist(Place, usize),
    /// An edge is not taken, if the demands before it hold.
    Skip(Block<'m>, Block<'m>),
}

/// What a guess can owe, apart from conditions on counters and parameters.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Obligation {
    /// A 64-bit parameter is within its [limit](crate::invariants::Invariants::limit).
    Moderate(usize),
    /// An address is neither null nor near the top of memory, so that no offset makes it wrap.
    Ordinary(ExprId),
    /// A table that was read ahead of the nest is still there, and a parameter holds that entry.
    Reloaded(ExprId, usize),
    /// The guard computes a parameter, and does not take it for zero because the source would not.
    Computed(usize),
    /// A cell that was read holds what it held when the nest started.
    Unchanged(CellId),
    /// The entry of [`Trace::uniforms`] with this number is right.
    Uniform(usize),
}

/// A parameter stands for a field of a table that is the same in each row read at a place.
#[derive(Clone)]
pub struct Uniform {
    pub place: Place,
    pub param: usize,
    pub field: Field,
}

/// A number stored in a table, or the distance between two pointers stored there.
#[derive(Clone)]
pub struct Field {
    pub table: ExprId,
    pub offset: Index,
    pub ty: Scalar,
    /// Where the second pointer lies, from the first.
    pub minus: Option<i64>,
}

impl<'m> Trace<'m> {
    pub fn obligations(&self) -> BTreeSet<Obligation> {
        let owed = self.events.iter().filter_map(|event| match event {
            Event::Owed(obligation) => Some(*obligation),
            _ => None,
        });
        owed.collect()
    }

    /// The loops around a scope, outermost first.
    pub fn loops_around(&self, scope: ScopeId) -> Vec<&Loop> {
        let around = |scope: ScopeId| self.scopes[scope].within.map(|id| &self.loops[id]);
        let mut loops: Vec<_> =
            std::iter::successors(around(scope), |inner| around(inner.entry.scope)).collect();
        loops.reverse();
        loops
    }

    pub fn depth(&self, place: Place) -> usize {
        self.loops_around(place.scope).len()
    }

    /// How many loops are around both places.
    pub fn shared_depth(&self, a: Place, b: Place) -> usize {
        let pairs = self.loops_around(a.scope).into_iter().zip(self.loops_around(b.scope));
        pairs.take_while(|(a, b)| std::ptr::eq(*a, *b)).count()
    }

    /// The conditions on the way to a place, without the bounds of loops.
    pub fn path(&self, place: Place) -> Cond {
        let scopes = self.loops_around(place.scope).into_iter().map(|inner| inner.entry.scope);
        Cond::all(scopes.chain([place.scope]).map(|scope| self.scopes[scope].affine.clone()))
    }

    pub fn domain(&self, place: Place) -> Cond {
        let bounds = self.loops_around(place.scope).into_iter().map(|inner| inner.bounds.clone());
        Cond::all(bounds).and(self.path(place))
    }

    pub fn order(&self, place: Place) -> Vec<usize> {
        let entries = self.loops_around(place.scope).into_iter().map(|inner| inner.entry.tick);
        entries.chain([place.tick]).collect()
    }

    /// The counters in the first iteration of the loops around a place.
    pub fn first_iteration(&self, place: Place) -> Vec<Index> {
        let mut counters: Vec<Index> = Vec::new();
        for inner in self.loops_around(place.scope) {
            counters.push(inner.first.at(&counters));
        }
        counters
    }

    pub fn data(&self, place: Place) -> Option<TermId> {
        self.scopes[place.scope].data
    }

    /// A term and those that it is computed from, as far as `enter` allows and the budget lasts.
    pub fn reachable(
        &self,
        root: TermId,
        enter: impl Fn(TermId) -> bool,
        budget: &Solver,
    ) -> Vec<TermId> {
        let (mut found, mut pending) = (BTreeSet::new(), vec![root]);
        while let Some(term) = pending.pop().filter(|_| budget.status().is_ok()) {
            budget.spend(1);
            if found.insert(term) && enter(term) {
                match &self.terms[term].term {
                    Term::Apply(.., args) => pending.extend(args),
                    Term::Peek(pointer) => pending.push(*pointer),
                    _ => {}
                }
            }
        }
        found.into_iter().collect()
    }

    pub fn depends(&self, term: TermId, on: TermId, budget: &Solver) -> bool {
        self.reachable(term, |inner| inner > on, budget).contains(&on)
    }

    pub fn define(&mut self, term: Term, ty: Scalar, place: Place) -> TermId {
        self.terms.push(Definition { term, ty, place });
        self.terms.len() - 1
    }

    pub fn add_cell(&mut self, cell: Cell<'m>) -> CellId {
        self.cells.push(cell);
        self.cells.len() - 1
    }

    pub fn new_temporary(&mut self, rank: usize) -> Root {
        self.temporaries += 1;
        Root::Temporary(self.temporaries - 1, rank)
    }
}

impl Root {
    /// The pointer or table that it is reached from, unless it is a scalar.
    pub fn pointer(&self) -> Option<ExprId> {
        match self {
            Root::Fixed(pointer) | Root::Row(pointer, _) => Some(*pointer),
            Root::Temporary(..) | Root::Result(_) => None,
        }
    }
}

impl Cell<'_> {
    /// The cell for some values of the outer counters.
    pub fn at(&self, counters: &[Index]) -> Self {
        let root = match &self.root {
            Root::Row(table, entry) => Root::Row(*table, entry.at(counters)),
            root => root.clone(),
        };
        Cell { root, offset: self.offset.at(counters), ..self.clone() }
    }

    /// Whether two cells are different fields of structures that lie `period` bytes apart. Both
    /// offsets must move by multiples of that, and so not at all if it is zero.
    pub fn is_apart_from(&self, other: &Cell, period: i64) -> bool {
        let gap = other.offset.constant().wrapping_sub(self.offset.constant());
        let is_clear = match period {
            0 => gap >= self.ty.bytes() || gap <= -other.ty.bytes(),
            _ => (self.ty.bytes()..=period - other.ty.bytes()).contains(&gap.rem_euclid(period)),
        };
        is_clear && matches!(self.root, Root::Fixed(_)) && self.root == other.root
    }
}

impl Field {
    /// Reads the field of the row at `offset`. With a condition, it does so only where that holds.
    pub fn read(
        &self,
        invariants: &mut Invariants,
        offset: &Index,
        when: Option<ExprId>,
    ) -> ExprId {
        let mut peek = |offset: &Index| {
            let args = [invariants.offset(self.table, offset)].into_iter().chain(when).collect();
            invariants.scop.exprs.add(Op::Peek, args, self.ty)
        };
        let value = peek(offset);
        let Some(minus) = self.minus else { return value };
        let start = peek(&(offset + minus));
        invariants.distance(start, value)
    }
}
