//! Phis as selections.
//!
//! rustc passes slices through phis of pairs. Each extraction from one is taken for a phi of that field.

use super::*;
use polynest_llvm::{Block, Kind};

impl<'m> Walker<'_, '_, 'm> {
    pub(super) fn phis(&self, block: Block<'m>) -> Vec<Value<'m>> {
        let fields = |phi: Value<'m>| match phi.ty().scalar() {
            Some(_) => vec![phi],
            None => self.extractions(phi).map(|(user, _)| user).collect(),
        };
        block.phis().into_iter().flat_map(fields).collect()
    }

    fn extractions(&self, aggregate: Value<'m>) -> impl Iterator<Item = (Value<'m>, u32)> {
        let users = aggregate.users().into_iter().filter(|&user| self.nest.defines(user));
        users.filter_map(|user| match self.source.analyses.kind(user) {
            Kind::Extract(_, field) => Some((user, field)),
            _ => None,
        })
    }

    /// The value that a field of an aggregate is known by.
    pub(super) fn field(&self, aggregate: Value<'m>, field: u32) -> Option<Value<'m>> {
        match self.source.analyses.kind(aggregate) {
            Kind::Insert(_, inserted, value) if inserted == field => Some(value),
            Kind::Insert(rest, ..) => self.field(rest, field),
            Kind::Phi if self.nest.defines(aggregate) => {
                self.extractions(aggregate).find(|found| found.1 == field).map(|found| found.0)
            }
            _ => None,
        }
    }

    /// The incoming values of one of [`Self::phis`], as far as they are known.
    pub(super) fn incoming(&self, phi: Value<'m>) -> Vec<(Block<'m>, Value<'m>)> {
        let Kind::Extract(whole, field) = self.source.analyses.kind(phi) else {
            return phi.incoming();
        };
        let incoming = whole.incoming().into_iter();
        incoming.filter_map(|(from, value)| Some((from, self.field(value, field)?))).collect()
    }

    pub(super) fn join_phi(&mut self, phi: Value<'m>, edges: &[Edge<'m>]) -> Walk<'m, Symbol> {
        let incoming = self.incoming(phi);
        let mut choices = Vec::new();
        for edge in edges {
            let (_, value) =
                incoming.iter().find(|entry| entry.0 == edge.from).ok_or(Reason::Type.at(phi))?;
            choices.push((edge.predicate.clone(), self.symbol(*value)?));
        }
        Ok(self.join(choices, &Predicate::union(edges)))
    }

    /// The value that is each symbol under its predicate, where `known` holds.
    pub(super) fn join(
        &mut self,
        mut choices: Vec<(Predicate, Symbol)>,
        known: &Predicate,
    ) -> Symbol {
        if let Some(symbol) = self.join_accumulator(&choices, known) {
            return symbol;
        }
        let common = self.common_view(&choices);
        let (_, mut joined) = choices.pop().expect("a block has an incoming edge");
        for (predicate, symbol) in choices.into_iter().rev() {
            if symbol.term != joined.term {
                let (condition, ty) =
                    (self.truth(&predicate.given(known)), self.trace.terms[symbol.term].ty);
                joined = self.compute(Operator::Select, &[condition, symbol, joined], ty);
            }
        }
        if let Some((view, owed)) = common {
            (joined.view, joined.owed) = (Some(view), owed);
        }
        joined
    }

    /// A view that is right on every path. On the one where `i == 0`, LLVM writes `0` for `i * n`.
    fn common_view(&self, choices: &[(Predicate, Symbol)]) -> Option<(View, Cond)> {
        let bits = self.trace.terms[choices[0].1.term].ty.bits();
        let fits = |view: &&View| {
            choices.iter().all(|(predicate, symbol)| {
                let same = symbol.view.as_ref().and_then(|own| self.sameness(own, view, bits));
                same.is_some_and(|same| self.follows(&self.affine(predicate), &same))
            })
        };
        let view =
            match choices.iter().filter_map(|choice| choice.1.view.as_ref()).find(fits)?.clone() {
                View::Int { index, exact } => {
                    let is_exact = |choice: &(Predicate, Symbol)| {
                        matches!(choice.1.view, Some(View::Int { exact: true, .. }))
                    };
                    View::Int { index, exact: exact && choices.iter().all(is_exact) }
                }
                view => view,
            };
        Some((view, Cond::all(choices.iter().map(|choice| choice.1.owed.clone()))))
    }

    /// After a loop that may be skipped, its accumulator is the loop's result or the first value.
    /// Setting the first value on both paths makes that one plain read.
    ///
    ///     if n > 0 { s = 0; for k { s += .. } }        s = 0
    ///     use(n > 0 ? s : 0)                      =>   for k { s += .. }
    ///                                                  use(s)
    fn join_accumulator(
        &mut self,
        choices: &[(Predicate, Symbol)],
        known: &Predicate,
    ) -> Option<Symbol> {
        let (result, cell) =
            choices.iter().find_map(|(_, symbol)| match self.trace.terms[symbol.term].term {
                Term::Load(cell) if self.starts.contains_key(&self.trace.cells[cell].root) => {
                    Some((symbol.term, cell))
                }
                _ => None,
            })?;
        let Cell { root, ty, place, .. } = self.trace.cells[cell].clone();
        let (start, first, entered) = self.starts[&root].clone();
        let within = |place: Place| self.trace.scopes[place.scope].within;
        let skips = |(predicate, symbol): &(Predicate, Symbol)| {
            symbol.term == first && predicate.excludes(&entered)
        };
        if within(self.trace.cells[start].place) != within(self.place)
            || !known.covers(&entered)
            || !choices.iter().any(skips)
            || !choices.iter().all(|choice| choice.1.term == result || skips(choice))
        {
            return None;
        }
        self.trace.cells[start].place.scope = self.place.scope;
        self.starts.insert(root.clone(), (start, first, known.clone()));
        let term = self.read(root, Index::default(), ty, None);
        // The read stays right after the loop, ahead of any store on the way here.
        self.trace.terms[term].place.tick = place.tick;
        self.trace.cells.last_mut()?.place.tick = place.tick;
        Some(Symbol::plain(term))
    }
}
