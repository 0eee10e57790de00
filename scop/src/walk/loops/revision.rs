//! The end of a try at a loop body: which guesses stand, and what replaces the others.

use super::*;

/// A phi that has had so many progressions is taken to carry data.
const MAX_GUESSES: usize = 5;

impl<'m> Walker<'_, '_, 'm> {
    /// Checks the guesses at the end of an iteration, and improves those that fail.
    pub(super) fn guesses_hold(
        &mut self,
        phis: &[Carried<'m>],
        swapped: &Swapped,
        guessed: &mut FxHashMap<Value<'m>, usize>,
    ) -> Walk<'m, bool> {
        let started = self.trace.loops_around(self.place.scope).into_iter().enumerate();
        let staying =
            Cond::all(started.map(|(depth, inner)| Cond::le(&inner.first, Var::Iter(depth))))
                .and(self.trace.path(self.place));
        // The guard makes sure of how a saturating counter starts.
        let starts = phis.iter().filter_map(|carried| match &carried.how {
            Carrier::Counting { progression: progression @ Progression::UpTo { .. }, start } => {
                let bits = self.trace.terms[carried.first.term].ty.bits();
                Some(self.starts_right(progression, start, bits).and(self.stays_right(carried)))
            }
            _ => None,
        });
        let staying = staying.and(Cond::all(starts));
        let (mut improved, mut failed, mut swaps) = (false, Vec::new(), Vec::new());
        // Flags come first: they say when the loop goes on, which simplifies the other formulas.
        let is_flag = |carried: &Carried| matches!(carried.first.hint(), Some(View::Bool(_)));
        let mut counting: Vec<_> =
            phis.iter().filter(|carried| carried.how.progression().is_some()).collect();
        counting.sort_by_key(|carried| !is_flag(carried));
        let mut new_flag = false;
        for carried in counting {
            if new_flag && !is_flag(carried) {
                break;
            }
            if self.confirm(carried, &staying) {
                continue;
            }
            let (next, tries) = (
                carried.next.as_ref().expect("the body was walked"),
                guessed.entry(carried.phi).or_default(),
            );
            *tries += 1;
            // A row that is handed on to the next iteration starts as one loaded ahead of the nest.
            if let Some(View::Pointer(Root::Row(table, _), _)) = next.hint() {
                self.facts.learn(Fact::WrittenTable(*table));
            }
            match self.better_guess(carried, &staying).filter(|_| *tries <= MAX_GUESSES) {
                Some(guess) => {
                    self.inductions.progressions.insert(carried.phi, guess);
                    (improved, new_flag) = (true, is_flag(carried));
                }
                // Its old value moved to another phi or cell, and will come back.
                None if self.fixed(next.term).is_some()
                    && (matches!(next.hint(), Some(View::Pointer(..)))
                        || self.trace.terms[next.term].ty == Scalar::INDEX
                            && phis.iter().any(|other| other.first.term == next.term)) =>
                {
                    swaps.push(Swap::Phi(carried.phi))
                }
                None => failed.push((
                    carried.phi,
                    next.view().is_some(),
                    self.fixed(next.term).is_some(),
                )),
            }
        }
        let hold = !improved && failed.is_empty();
        for (phi, has_view, is_fixed) in failed {
            // A phi that follows another may come right once that one has.
            if is_fixed && !swaps.is_empty() {
                swaps.push(Swap::Phi(phi));
            } else if !(improved && has_view) {
                self.facts.learn(Fact::Carried(phi));
            }
        }
        if improved {
            return Ok(false);
        }
        swaps.extend(self.unrestored_slots(swapped).into_iter().map(Swap::Cell));
        if swaps.is_empty() || !hold && swaps.iter().all(|swap| matches!(swap, Swap::Cell(_))) {
            return Ok(hold);
        }
        Err(self.unroll_until_swaps_repeat(phis, swaps))
    }
}
