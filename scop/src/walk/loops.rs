//! Loops: which phis count, which carry data, and which swap buffers.
//!
//! Each header phi is first guessed to advance by a fixed step. The body is walked under the
//! guesses, and again until the values at its end bear them all out.

mod exits;
mod induction;
mod periods;
mod revision;

pub use induction::Progression;

use super::branches::Flow;
use super::memory::{Slot, Swapped};
use super::*;
use periods::Swap;
use polynest_llvm::Block;

/// What the walk has found out about header phis.
#[derive(Default)]
pub struct Inductions<'m> {
    /// The best guess so far for each phi that counts.
    progressions: FxHashMap<Value<'m>, Progression>,
    /// For each scalar that a loop carries: where it gets its first value, and under what predicate.
    pub starts: FxHashMap<Root, (CellId, TermId, Predicate)>,
}

/// A loop that is being walked.
pub struct Frame<'m> {
    pub id: LoopId,
    pub record: usize,
    pub copies: i64,
    pub copy: i64,
    /// Whether the iteration has left the loop so far.
    pub exit: Cond,
    /// The range that the counter of an inclusive loop is taken to stay in.
    pub in_range: Cond,
    /// An exit that is not understood, which is no fault while guesses may still be wrong.
    pub bad_exit: Option<Value<'m>>,
}

/// How a header phi gets its value in each iteration.
pub enum Carrier {
    Scalar(Root),
    /// From a first value that has been relied on.
    Counting {
        progression: Progression,
        start: View,
    },
}

impl Carrier {
    pub fn scalar(&self) -> Option<Root> {
        if let Carrier::Scalar(root) = self { Some(root.clone()) } else { None }
    }

    pub fn progression(&self) -> Option<&Progression> {
        if let Carrier::Counting { progression, .. } = self { Some(progression) } else { None }
    }
}

/// A header phi while its loop is walked.
pub struct Carried<'m> {
    pub phi: Value<'m>,
    pub first: Symbol,
    pub how: Carrier,
    /// Its value at the start and at the end of the current copy of the body.
    pub current: Symbol,
    pub next: Option<Symbol>,
}

impl<'m> Walker<'_, '_, 'm> {
    /// Walks a loop, and returns the edges out of it.
    pub fn inner_loop(
        &mut self,
        id: LoopId,
        incoming: &[Edge<'m>],
        entered: &Predicate,
    ) -> Walk<'m, Vec<Edge<'m>>> {
        let header = self.source.cfg.loops[id].header;
        if incoming[0].to != header {
            return Err(Reason::ControlFlow.at(header.terminator()).into());
        }
        // Guesses look at the loop's bounds before the walk comes to its tests.
        for block in &self.source.cfg.loops[id].blocks {
            let instructions = block.instructions();
            self.charge(instructions.len())?;
            let tests =
                instructions.into_iter().filter(|test| test.ty().scalar() == Some(Scalar::BOOL));
            for bound in tests.flat_map(Value::operands) {
                if !self.nest.defines(bound) && matches!(bound.ty().scalar(), Some(Scalar::Int(_)))
                {
                    self.symbol(bound)?;
                }
            }
        }
        let mut firsts = Vec::new();
        for phi in self.phis(header) {
            firsts.push((phi, self.join_phi(phi, incoming)?));
        }
        let (scope, swapped) = (self.place.scope, self.memory.swapped.clone());
        let (events, entries) = (self.trace.events.len(), self.trace.ledger.mark());
        let mut guessed = FxHashMap::default();
        loop {
            let copies = self.facts.period(id).unwrap_or(1);
            let mut phis: Vec<_> = firsts
                .iter()
                .map(|(phi, first)| self.carry(*phi, first, entered, copies))
                .collect();
            let (entry, first) = (self.tick(), first_counter(&phis, copies));
            let (last, bounds) = (first.clone(), Cond::TRUE);
            let record = self.add_loop(crate::trace::Loop { entry, first, last, bounds });
            self.frames.push(Frame {
                id,
                record,
                copies,
                copy: 0,
                exit: Cond::FALSE,
                in_range: Cond::TRUE,
                bad_exit: None,
            });
            let exits = self.iteration(&mut phis, header)?;
            if self.guesses_hold(&phis, &swapped, &mut guessed)? {
                return self.leave(exits, scope, entered);
            }
            self.frames.pop();
            // The symbols of values from ahead of the nest outlast the try, and so must their loads.
            let is_kept = |event: &Event| matches!(event, Event::Hoist(at, _) if at.scope == ENTRY);
            let tried = self.trace.events.split_off(events);
            self.trace.events.extend(tried.into_iter().filter(is_kept));
            self.trace.ledger.rewind(entries);
            (self.place.scope, self.memory.swapped) = (scope, swapped.clone());
        }
    }

    /// Returns the loop's number. Views take its counter to be small, so its start must be.
    pub fn add_loop(&mut self, record: crate::trace::Loop) -> usize {
        let is_moderate = Guess::new(|owed| self.keep_moderate(&record.first, owed));
        self.rely(&is_moderate);
        self.trace.loops.push(record);
        self.trace.loops.len() - 1
    }

    fn carry(
        &mut self,
        phi: Value<'m>,
        first: &Symbol,
        entered: &Predicate,
        copies: i64,
    ) -> Carried<'m> {
        let counts = matches!(
            first.hint(),
            Some(View::Int { .. } | View::Pointer(..) | View::Float(_) | View::Bool(_))
        );
        let how = match first.view() {
            Some(start) if counts && !self.facts.is_carried(phi) => {
                let (start, bits) = (self.rely(start), self.trace.terms[first.term].ty.bits());
                let progression = self.first_guess(phi, first, copies);
                self.demand(self.starts_right(&progression, &start, bits), NO_WRAP);
                Carrier::Counting { progression, start }
            }
            _ => {
                let root = self.trace.new_temporary(self.frames.len());
                let start = self.write_scalar(root.clone(), first.term);
                self.inductions.starts.insert(root.clone(), (start, first.term, entered.clone()));
                Carrier::Scalar(root)
            }
        };
        Carried { phi, first: first.clone(), how, current: first.clone(), next: None }
    }

    /// Walks each copy of the body once, and returns the exits.
    fn iteration(
        &mut self,
        phis: &mut [Carried<'m>],
        header: Block<'m>,
    ) -> Walk<'m, Vec<exits::Exit<'m>>> {
        let (id, copies) =
            self.frames.last().map(|frame| (frame.id, frame.copies)).expect("a loop is open");
        let (mut predicate, mut exits) = (Predicate::always(), Vec::new());
        for copy in 0..copies {
            self.frames.last_mut().expect("a loop is open").copy = copy;
            for block in &self.source.cfg.loops[id].blocks {
                block.instructions().iter().for_each(|value| drop(self.symbols.remove(value)));
            }
            self.enter(&predicate)?;
            let in_range = Cond::all(phis.iter().map(|carried| self.stays_right(carried)));
            self.demand(in_range.clone(), NO_WRAP);
            self.frames.last_mut().expect("a loop is open").in_range = in_range;
            for carried in phis.iter_mut() {
                let ty = self.scalar(carried.phi)?;
                carried.current = match (&carried.how, carried.next.take()) {
                    (Carrier::Scalar(root), _) => self.read_scalar(root.clone(), ty),
                    (_, Some(next)) => next,
                    (Carrier::Counting { progression: Progression::Step(step), start }, None)
                        if step.is_zero() =>
                    {
                        Symbol::new(carried.first.term, Some(Guess::certain(start.clone())))
                    }
                    (_, None) => self.of_view(self.predicted(carried, 0).expect("it counts"), ty),
                };
                self.symbols.insert(carried.phi, carried.current.clone());
            }
            let Flow { back, exits: out } =
                self.body(Some(id), vec![Edge { from: header, to: header, predicate }])?;
            if back.is_empty() {
                return Err(Reason::TripCount.at(header.terminator()).into());
            }
            predicate = Predicate::union(&back);
            // Scalars are updated on the way out too, so that their last value is at hand afterwards.
            let at_latch = |edge: &&Edge<'m>| back.iter().any(|latch| latch.from == edge.from);
            let ends: Vec<_> = back.iter().chain(out.iter().filter(at_latch)).cloned().collect();
            self.enter(&Predicate::union(&ends))?;
            for carried in phis.iter_mut() {
                carried.next = Some(self.join_phi(carried.phi, &ends)?);
            }
            self.update_scalars(phis)?;
            for edge in &out {
                let exit = self.exit(edge.clone(), at_latch(&edge), phis)?;
                exits.push(exit);
            }
            self.enter(&predicate)?;
        }
        Ok(exits)
    }

    /// Writes the next values, each before any other that it reads where the order allows.
    fn update_scalars(&mut self, phis: &[Carried<'m>]) -> Walk<'m, ()> {
        let scalars = phis
            .iter()
            .filter_map(|c| Some((c.how.scalar()?, c.current.term, c.next.as_ref()?.term)));
        let mut scalars: Vec<_> = scalars.collect();
        while !scalars.is_empty() {
            let is_read = |n: usize| {
                (0..scalars.len())
                    .any(|m| m != n && self.trace.depends(scalars[m].2, scalars[n].1, self.solver))
            };
            let (root, _, next) =
                scalars.remove((0..scalars.len()).find(|&n| !is_read(n)).unwrap_or(0));
            self.write_scalar(root, next);
            self.charge(scalars.len())?;
        }
        Ok(())
    }

    /// The symbol of a counter, or of a pointer that counts, from a view that has been relied on.
    pub fn of_view(&mut self, view: View, ty: Scalar) -> Symbol {
        let mut index = |index: &Index, ty| match index.is_invariant() {
            true => {
                let expr = self.invariants.of_index(index, ty);
                self.define(Term::Fixed(expr), ty)
            }
            false => self.define(Term::Index(index.clone()), ty),
        };
        let term = match &view {
            View::Int { index: value, .. } => index(value, ty),
            View::Pointer(root, offset) => {
                let offset = Symbol::plain(index(offset, Scalar::INDEX));
                let base = match root {
                    Root::Fixed(base) => self.define(Term::Fixed(*base), Scalar::Pointer),
                    Root::Row(table, row) => self.row_pointer(*table, row),
                    _ => unreachable!("scalars have no address"),
                };
                let pointer =
                    self.compute(Operator::Offset, &[Symbol::plain(base), offset], Scalar::Pointer);
                if ty == Scalar::Pointer {
                    pointer.term
                } else {
                    self.compute(Operator::PtrToInt, &[pointer], ty).term
                }
            }
            View::Bool(condition) => self.define(Term::Test(condition.clone()), ty),
            _ => unreachable!("floats and indirect pointers do not count"),
        };
        Symbol::new(term, Some(Guess::certain(view)))
    }
}

/// The counter follows the phi that counts by one, so that subscripts look as in the source.
fn first_counter(phis: &[Carried], copies: i64) -> Index {
    let candidates =
        phis.iter().filter(|carried| !only_counts(carried.phi)).filter_map(|carried| {
            let Some(Progression::Step(step)) = carried.how.progression() else { return None };
            match (carried.first.hint(), step.as_constant()?) {
                (Some(View::Int { index, .. }), step @ (1 | -1))
                    if copies == 1
                        && index.is_affine()
                        && index.piecewise_atom().is_none()
                        && index.magnitude() < 1 << 31 =>
                {
                    Some(index * step)
                }
                _ => None,
            }
        });
    let weight = |index: &Index| {
        (index.part(Var::is_iter).terms().len(), index.terms().len(), index.constant().abs())
    };
    let simple = |index: &Index| index.terms().iter().all(|term| term.1.abs() == 1);
    candidates.filter(simple).max_by_key(weight).unwrap_or_default()
}

/// Whether a phi feeds only itself and branches, like the count of trips left in a Fortran loop.
fn only_counts(phi: Value) -> bool {
    let is_test = |user: &Value| user.ty().scalar() == Some(Scalar::BOOL);
    let is_step = |user: &Value| {
        user.users().iter().all(|next| *next == phi || is_test(next)) && !user.users().is_empty()
    };
    phi.users().iter().all(|user| is_test(user) || is_step(user))
}
