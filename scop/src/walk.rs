//! Symbolic execution of a nest.
//!
//! Each value gets a term, which replays the source's operations exactly, and where possible a
//! view as a polynomial. A view is a [`Guess`]: it comes with what must hold for it to be right,
//! and that goes into the guard if an address or a branch relies on the view.
//!
//! | Part | Job |
//! |---|---|
//! | [`values`] | the symbol of each instruction |
//! | [`memory`] | loads, stores and copies, and their entries in the ledger |
//! | [`branches`] | the blocks of one loop body, and the condition under which each runs |
//! | [`loops`] | induction variables, carried scalars and trip counts |
//! | [`idioms`] | what flang, rustc and LLVM's own passes make of plain source |
//! | [`facts`] | what one try learns for the next |

mod branches;
mod facts;
mod guess;
mod idioms;
mod loops;
mod memory;
mod symbol;
mod values;

use crate::invariants::Invariants;
use crate::ledger::{Effect, Entry, Role};
use crate::trace::*;
use crate::{Decline, LoopId, Nest, Reason, Source};
use branches::{Edge, Predicate, Test};
use facts::{Fact, Facts};
use guess::{Guess, Owed};
use polynest_llvm::Value;
use polynest_model::*;
use polynest_sets::Solver;
use rustc_hash::{FxHashMap, FxHashSet};
use symbol::{Symbol, View};

/// Each restart learns a fact, and real nests have few.
const MAX_RESTARTS: usize = 40;

enum Stop<'m> {
    /// A new fact makes the walk so far wrong.
    Restart,
    Decline(Decline<'m>),
}

type Walk<'m, T> = Result<T, Stop<'m>>;

/// One try at a nest.
struct Walker<'a, 'w, 'm> {
    source: &'w Source<'a, 'm>,
    nest: &'w Nest<'m>,
    solver: &'w Solver,
    facts: &'w mut Facts<'m>,
    invariants: &'w mut Invariants<'a, 'm>,
    trace: Trace<'m>,
    place: Place,
    symbols: FxHashMap<Value<'m>, Symbol>,
    memory: memory::Memory,
    inductions: loops::Inductions<'m>,
    /// The loops being walked, outermost first.
    frames: Vec<loops::Frame<'m>>,
    /// The conditions that predicates refer to.
    conditions: Vec<Test>,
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
    for _ in 0..MAX_RESTARTS {
        let mut walker = Walker {
            source,
            nest,
            solver,
            facts: &mut facts,
            invariants: &mut invariants,
            trace: Trace::default(),
            place: Place::default(),
            symbols: FxHashMap::default(),
            memory: memory::Memory::default(),
            inductions: loops::Inductions::default(),
            frames: Vec::new(),
            conditions: Vec::new(),
        };
        walker.charge(size)?;
        let outcome = walker.whole_nest();
        let trace = walker.trace;
        match outcome {
            _ if facts.end_try() => {}
            Ok(()) => return Ok((trace, invariants)),
            Err(Stop::Restart) => {}
            Err(Stop::Decline(decline)) => return Err(decline),
        }
    }
    Err(Reason::ControlFlow.into())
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
            self.write_scalar(Root::Result(number), symbol.term);
            self.trace.results.push(value);
        }
        self.record_trusted_entries();
        Ok(())
    }

    fn charge(&self, operations: usize) -> Result<(), Reason> {
        crate::charge(self.solver, operations)
    }

    fn tick(&mut self) -> Place {
        self.place.tick += 1;
        self.place
    }

    fn define(&mut self, term: Term, ty: Scalar) -> TermId {
        let place = self.tick();
        self.trace.define(term, ty, place)
    }

    fn demand(&mut self, condition: Cond, claim: &'static str) {
        let demands =
            condition.conjuncts().iter().map(|c| Event::Demand(self.place, c.clone(), claim));
        self.trace.events.extend(demands);
    }

    /// The view of a symbol, if it has one. See [`Self::rely`].
    fn rely_on(&mut self, symbol: &Symbol) -> Option<View> {
        symbol.view().map(|view| self.rely(view))
    }

    fn record_effect(&mut self, source: Value<'m>, effect: Effect<'m>) {
        self.trace.ledger.record(Entry::Effect(source, effect));
    }

    fn fixed(&self, term: TermId) -> Option<ExprId> {
        match self.trace.terms[term].term {
            Term::Fixed(expr) => Some(expr),
            _ => None,
        }
    }
}

impl<'m, T: Into<Decline<'m>>> From<T> for Stop<'m> {
    fn from(decline: T) -> Self {
        Stop::Decline(decline.into())
    }
}
