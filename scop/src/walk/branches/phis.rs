//! Phis as selections.

use super::*;

impl<'m> Walker<'_, '_, 'm> {
    pub fn join_phi(&mut self, phi: Value<'m>, edges: &[Edge<'m>]) -> Walk<'m, Symbol> {
        let incoming = self.incoming(phi);
        self.charge(incoming.len() * edges.len())?;
        let mut choices = Vec::new();
        for edge in edges {
            let (_, value) =
                incoming.iter().find(|entry| entry.0 == edge.from).ok_or(Reason::Type.at(phi))?;
            choices.push((edge.predicate.clone(), self.symbol(*value)?));
        }
        Ok(self.join(choices, &Predicate::union(edges)))
    }

    /// The value that is each symbol under its predicate, where `known` holds.
    pub fn join(&mut self, mut choices: Vec<(Predicate, Symbol)>, known: &Predicate) -> Symbol {
        if let Some(symbol) = self.join_accumulator(&choices, known) {
            return symbol;
        }
        let common = Guess::derive(|owed| self.common_view(&choices, owed));
        let (_, mut joined) = choices.pop().expect("a block has an incoming edge");
        for (predicate, symbol) in choices.into_iter().rev() {
            if symbol.term != joined.term {
                let (condition, ty) =
                    (self.truth(&predicate.given(known)), self.trace.terms[symbol.term].ty);
                joined = self.compute(Operator::Select, &[condition, symbol, joined], ty);
            }
        }
        joined.seen_as(common)
    }

    /// A view that is right on every path. On the one where `i == 0`, LLVM writes `0` for `i * n`.
    fn common_view(&self, choices: &[(Predicate, Symbol)], owed: &mut Owed) -> Option<View> {
        let bits = self.trace.terms[choices[0].1.term].ty.bits();
        let views: Vec<_> =
            choices.iter().map(|choice| choice.1.take(owed)).collect::<Option<_>>()?;
        let fits = |view: &&&View| {
            choices.iter().zip(&views).all(|((predicate, _), own)| {
                let same = self.sameness(own, view, bits);
                same.is_some_and(|same| self.follows(&self.affine(predicate), &same))
            })
        };
        let are_exact = views.iter().all(|view| matches!(view, View::Int { exact: true, .. }));
        Some(match (*views.iter().find(fits)?).clone() {
            View::Int { index, .. } => View::Int { index, exact: are_exact },
            view => view,
        })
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
                Term::Load(cell)
                    if self.inductions.starts.contains_key(&self.trace.cells[cell].root) =>
                {
                    Some((symbol.term, cell))
                }
                _ => None,
            })?;
        let Cell { root, ty, place, .. } = self.trace.cells[cell].clone();
        let (start, first, entered) = self.inductions.starts[&root].clone();
        let within = |place: Place| self.trace.scopes[place.scope].within;
        let skips = |(predicate, symbol): &(Predicate, Symbol)| {
            symbol.term == first && predicate.excludes(&entered)
        };
        if within(self.trace.cells[start].place) != within(self.place)
            || !known.covers(&entered)
            // The first value is set ahead of the loop, where a later test of data has no outcome yet.
            || self.asks_more_of_data(known, &entered)
            || !choices.iter().any(skips)
            || !choices.iter().all(|choice| choice.1.term == result || skips(choice))
        {
            return None;
        }
        self.trace.cells[start].place.scope = self.place.scope;
        self.inductions.starts.insert(root.clone(), (start, first, known.clone()));
        let term = self.read_scalar(root, ty).term;
        // The read stays right after the loop, ahead of any store on the way here.
        self.trace.terms[term].place.tick = place.tick;
        self.trace.cells.last_mut()?.place.tick = place.tick;
        Some(Symbol::plain(term))
    }
}
