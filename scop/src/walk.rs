//! Symbolic execution of a nest.
//!
//! Each value gets a term, which replays the source's operations exactly, and where possible a
//! view as a polynomial. A view may rest on conditions, such as that nothing wraps. They become
//! part of the guard only if the view is used for an address or a branch.

mod allocations;
mod assignments;
mod branches;
mod calls;
mod copies;
mod exits;
mod floats;
mod induction;
mod integers;
mod loops;
mod maxima;
mod memory;
mod numbers;
mod periods;
mod phis;
mod pointers;
mod predicates;
mod reloads;
mod values;

use crate::invariants::Invariants;
use crate::trace::*;
use crate::{Decline, LoopId, Nest, Reason, Source};
use polynest_llvm::Value;
use polynest_model::*;
use polynest_sets::Solver;
use predicates::{Edge, Predicate, Test};
use rustc_hash::{FxHashMap, FxHashSet};

/// Each restart learns a fact, and real nests have few.
const MAX_RESTARTS: usize = 40;

#[derive(Clone)]
struct Symbol {
    term: TermId,
    view: Option<View>,
    /// What must hold for the view to be right.
    owed: Cond,
}

#[derive(Clone, PartialEq, Debug)]
enum View {
    /// Equal to the polynomial modulo its width; if exact, equal as a signed number.
    Int {
        index: Index,
        exact: bool,
    },
    Pointer(Root, Index),
    /// A pointer that depends on data, and the range of its byte offset if that is known.
    Indirect(ExprId, Option<(Index, Index)>),
    /// One of two pointers, as a condition on data picks.
    Either(TermId, Box<[View; 2]>),
    Bool(Cond),
    /// An invariant floating-point number.
    Float(ExprId),
}

/// An address that no counter changes, and the type read there.
type Slot = (ExprId, Index, Scalar);

/// What earlier tries found out. It only grows, so the walk comes to an end.
#[derive(Default)]
struct Facts<'m> {
    /// The nest writes values of this type through this pointer, at changing places.
    written: FxHashSet<(ExprId, Scalar)>,
    changing: FxHashSet<Slot>,
    swapped: FxHashSet<Slot>,
    /// Pointers that are read through at places that depend on data.
    indirect: FxHashSet<ExprId>,
    /// Tables of row pointers, and whether their rows are written.
    tables: FxHashMap<ExprId, bool>,
    elements: FxHashMap<Root, Scalar>,
    equal: FxHashMap<ExprId, i64>,
    multiple: FxHashMap<ExprId, i64>,
    /// Phis that are no induction variables.
    carried: FxHashSet<Value<'m>>,
    unrolled: FxHashMap<LoopId, i64>,
    /// Loops whose pointers change and never come back.
    never_repeats: FxHashSet<LoopId>,
    /// What the calls may leave in `errno`.
    errors: FxHashSet<Errno>,
    /// A number for each call that allocates.
    allocations: FxHashMap<Value<'m>, usize>,
}

enum Stop<'m> {
    /// A new fact makes the walk so far wrong.
    Restart,
    Decline(Decline<'m>),
}

type Walk<'m, T> = Result<T, Stop<'m>>;

struct Walker<'a, 'w, 'm> {
    source: &'w Source<'a, 'm>,
    nest: &'w Nest<'m>,
    solver: &'w Solver,
    facts: &'w mut Facts<'m>,
    invariants: &'w mut Invariants<'a, 'm>,
    trace: Trace<'m>,
    symbols: FxHashMap<Value<'m>, Symbol>,
    /// The first load seen from each invariant address, which later ones are assumed to equal.
    loaded: FxHashMap<Slot, Symbol>,
    hoisted: FxHashSet<Slot>,
    /// What the nest has stored at invariant addresses so far.
    stored: FxHashMap<Slot, Symbol>,
    /// The conditions that predicates refer to.
    conditions: Vec<Test>,
    /// The loops being walked, outermost first.
    frames: Vec<loops::Frame<'m>>,
    /// For each scalar that a loop carries: where it gets its first value, and under what predicate.
    starts: FxHashMap<Root, (CellId, TermId, Predicate)>,
    guesses: FxHashMap<Value<'m>, induction::Guess>,
    place: Place,
    /// Instructions left to visit. Retries multiply with depth, so this bounds the time.
    fuel: usize,
}

pub fn walk<'a, 'm>(
    source: &Source<'a, 'm>,
    nest: &Nest<'m>,
    solver: &Solver,
) -> Result<(Trace<'m>, Invariants<'a, 'm>), Decline<'m>> {
    let size: usize = nest.blocks.iter().map(|block| block.instructions().len()).sum();
    if size > source.limits.instructions {
        return Err(Reason::Limit("instructions", "max-instructions").into());
    }
    if nest.loops.iter().any(|&id| source.cfg.loops[id].height > source.limits.depth) {
        return Err(Reason::Limit("loop depth", "max-depth").into());
    }
    let (mut facts, mut invariants) = (Facts::default(), Invariants::new(source.names));
    let mut fuel = 30 * source.limits.instructions;
    for _ in 0..MAX_RESTARTS {
        let mut walker = Walker {
            source,
            nest,
            solver,
            facts: &mut facts,
            invariants: &mut invariants,
            trace: Trace::default(),
            symbols: FxHashMap::default(),
            loaded: FxHashMap::default(),
            hoisted: FxHashSet::default(),
            stored: FxHashMap::default(),
            conditions: Vec::new(),
            frames: Vec::new(),
            starts: FxHashMap::default(),
            guesses: FxHashMap::default(),
            place: Place::default(),
            fuel,
        };
        let known = walker.facts.count();
        let outcome = walker.whole_nest();
        fuel = walker.fuel;
        match outcome {
            // Facts that only make the model better take effect on the next try.
            _ if walker.facts.count() != known => facts.carried.clear(),
            Ok(()) => return Ok((walker.trace, invariants)),
            Err(Stop::Restart) => {}
            Err(Stop::Decline(decline)) => return Err(decline),
        }
    }
    Err(Reason::ControlFlow.into())
}

impl Facts<'_> {
    fn count(&self) -> usize {
        let tables: usize = self.tables.values().map(|&written| 1 + usize::from(written)).sum();
        let params = self.equal.len() + self.multiple.len() + self.unrolled.len();
        tables
            + params
            + self.written.len()
            + self.changing.len()
            + self.swapped.len()
            + self.indirect.len()
            + self.elements.len()
            + usize::from(self.errors.len() > 1 || self.errors.contains(&Errno::Either))
    }
}

impl<'m> Walker<'_, '_, 'm> {
    fn whole_nest(&mut self) -> Walk<'m, ()> {
        self.trace.scopes.push(Scope { within: None, affine: Cond::TRUE, data: None });
        let (header, entries) = (self.nest.header(), self.nest.entries());
        let differs = |phi: &Value<'m>| {
            let mut values = phi.incoming().into_iter().filter(|(from, _)| entries.contains(from));
            values.next().is_some_and(|(_, first)| values.any(|(_, value)| value != first))
        };
        let jumps = |block: &polynest_llvm::Block<'m>| {
            use polynest_llvm::Kind::*;
            matches!(
                self.source.analyses.kind(block.terminator()),
                Jump(_) | Branch(..) | Switch(..) | Call { .. }
            )
        };
        if header.phis().iter().any(differs)
            || !entries.iter().all(jumps)
            || header.is_landing_pad()
        {
            return Err(Reason::ControlFlow.into());
        }
        let entry = Edge { from: entries[0], to: header, predicate: Predicate::always() };
        let exits = self.body(None, vec![entry])?.exits;
        if exits.is_empty() {
            return Err(Reason::TripCount.into());
        }
        self.enter(&Predicate::always())?;
        let mut results = Vec::new();
        for phi in self.nest.exit.phis() {
            results.push((phi, self.join_phi(phi, &exits)?));
        }
        for (_, _, value) in self.nest.later_uses() {
            if results.iter().all(|result| result.0 != value) {
                results.push((value, self.symbol(value)?));
            }
        }
        for (number, (value, symbol)) in results.into_iter().enumerate() {
            self.write(Root::Result(number), Index::default(), symbol.term, None);
            self.trace.results.push(value);
        }
        Ok(())
    }

    fn tick(&mut self) -> Place {
        self.place.tick += 1;
        self.place
    }

    fn define(&mut self, term: Term, ty: Scalar) -> TermId {
        let place = self.tick();
        self.trace.define(term, ty, place)
    }

    fn cell(&mut self, root: Root, offset: Index, ty: Scalar, source: Option<Value<'m>>) -> CellId {
        let place = self.tick();
        self.trace.cells.push(Cell { root, offset, ty, place, source });
        self.trace.cells.len() - 1
    }

    fn read(&mut self, root: Root, offset: Index, ty: Scalar, source: Option<Value<'m>>) -> TermId {
        let cell = self.cell(root, offset, ty, source);
        self.trace.events.push(Event::Read(cell));
        self.trace.define(Term::Load(cell), ty, self.place)
    }

    fn write(
        &mut self,
        root: Root,
        offset: Index,
        value: TermId,
        source: Option<Value<'m>>,
    ) -> CellId {
        let cell = self.cell(root, offset, self.trace.terms[value].ty, source);
        self.trace.events.push(Event::Write(cell, value));
        cell
    }

    fn demand(&mut self, condition: Cond, claim: &'static str) {
        let demands =
            condition.conjuncts().iter().map(|c| Event::Demand(self.place, c.clone(), claim));
        self.trace.events.extend(demands);
    }

    /// Relies on a view here.
    fn commit(&mut self, symbol: &Symbol) {
        self.demand(symbol.owed.clone(), NO_WRAP);
    }

    fn fixed(&self, term: TermId) -> Option<ExprId> {
        match self.trace.terms[term].term {
            Term::Fixed(expr) => Some(expr),
            _ => None,
        }
    }
}

impl Symbol {
    fn plain(term: TermId) -> Symbol {
        Symbol { term, view: None, owed: Cond::TRUE }
    }
}

impl View {
    /// A pointer so many bytes further on.
    fn advanced(&self, bytes: &Index) -> View {
        match self {
            View::Pointer(root, offset) => View::Pointer(root.clone(), offset + bytes),
            View::Either(condition, sides) => {
                View::Either(*condition, Box::new(sides.each_ref().map(|s| s.advanced(bytes))))
            }
            _ => unreachable!("only pointers to known places advance"),
        }
    }

    fn map(&self, f: &dyn Fn(&Index) -> Index) -> View {
        match self {
            View::Int { index, exact } => View::Int { index: f(index), exact: *exact },
            View::Pointer(Root::Row(table, row), offset) => {
                View::Pointer(Root::Row(*table, f(row)), f(offset))
            }
            View::Pointer(root, offset) => View::Pointer(root.clone(), f(offset)),
            View::Indirect(base, range) => {
                View::Indirect(*base, range.as_ref().map(|(a, b)| (f(a), f(b))))
            }
            View::Either(condition, sides) => {
                View::Either(*condition, Box::new([sides[0].map(f), sides[1].map(f)]))
            }
            View::Bool(condition) => View::Bool(condition.map(f)),
            View::Float(_) => self.clone(),
        }
    }
}

impl<'m, T: Into<Decline<'m>>> From<T> for Stop<'m> {
    fn from(decline: T) -> Self {
        Stop::Decline(decline.into())
    }
}
