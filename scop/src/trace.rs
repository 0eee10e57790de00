//! What the walk saw: every value, access and assumption, each at its place in the nest.

use polynest_llvm::Value;
use polynest_model::*;

pub type TermId = usize;
pub type CellId = usize;
pub type ScopeId = usize;

pub const NO_WRAP: &str = "sizes and subscripts do not wrap around or change";
pub const NO_EXIT: &str = "no bounds check or other early exit is taken";

/// The walk tries a loop body several times. The first four lists keep the entries of failed
/// tries, which nothing refers to; `events` has only those of the last.
#[derive(Default)]
pub struct Trace<'m> {
    pub terms: Vec<Definition>,
    pub cells: Vec<Cell<'m>>,
    pub scopes: Vec<Scope>,
    pub loops: Vec<Loop>,
    pub events: Vec<Event>,
    /// Loads ahead of the nest whose cells still hold the value when it starts.
    pub entry_loads: Vec<(TermId, ExprId, Index)>,
    /// Invariant addresses, with their sizes, whose changes the walk followed.
    pub swapped: Vec<(ExprId, Index, i64)>,
    pub temporaries: usize,
    /// The scalar that keeps calls in order, if they may set `errno` to different values.
    pub turn: Option<Root>,
    pub results: Vec<Value<'m>>,
    pub slots: Vec<Value<'m>>,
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

#[derive(Clone)]
pub enum Event {
    Read(CellId),
    Write(CellId, TermId),
    /// A condition must hold each time the place is reached. The text says what that means.
    Demand(Place, Cond, &'static str),
    /// A branch tests this condition, whose arithmetic must not overflow.
    Branch(Cond),
    /// A parameter that may trap is computed here in the source.
    Hoist(Place, usize),
    /// The bytes `start..end` from a pointer are read, and must not be written.
    Frozen(Place, ExprId, Index, Index),
    /// The source makes, or gives back, the memory that a parameter points to.
    Allocate(Place, ExprId),
    Free(Place, ExprId),
    /// A call that may set `errno`, to the same value as all others.
    Call(TermId),
    /// A parameter stands for a field of a table that must be the same in each row read.
    Uniform(Place, usize, Field),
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

impl Trace<'_> {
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

    /// A term and those that it is computed from, as far as `enter` allows.
    pub fn reachable(&self, root: TermId, enter: impl Fn(TermId) -> bool) -> Vec<TermId> {
        let (mut found, mut pending) = (std::collections::BTreeSet::new(), vec![root]);
        while let Some(term) = pending.pop() {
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

    pub fn depends(&self, term: TermId, on: TermId) -> bool {
        self.reachable(term, |inner| inner > on).contains(&on)
    }

    pub fn define(&mut self, term: Term, ty: Scalar, place: Place) -> TermId {
        self.terms.push(Definition { term, ty, place });
        self.terms.len() - 1
    }

    pub fn new_temporary(&mut self, rank: usize) -> Root {
        self.temporaries += 1;
        Root::Temporary(self.temporaries - 1, rank)
    }
}

impl Field {
    /// Reads the field of the row at `offset`.
    pub fn read(&self, invariants: &mut crate::invariants::Invariants, offset: &Index) -> ExprId {
        let value = invariants.peek(self.table, offset, self.ty);
        let Some(minus) = self.minus else { return value };
        let start = invariants.peek(self.table, &(offset + minus), self.ty);
        invariants.distance(start, value)
    }
}
