//! A guess and its obligations, as one value.
//!
//! The fields are private to this file, which leaves three ways to get at a guess:
//! - [`Guess::take`], while deriving another guess, which then owes all that this one owed;
//! - [`Walker::rely`], which hands the obligations to the guard;
//! - [`Guess::hint`], for a choice that is right either way, such as which guess to try next.
//!
//! Nothing removes an obligation but the solver's proof, when the guard is made.

use super::*;
use std::collections::BTreeSet;

#[derive(Clone)]
pub struct Guess<T> {
    value: T,
    owed: Owed,
}

/// What must hold for a guess to be right. Only [`Guess::derive`] makes one.
#[derive(Clone)]
pub struct Owed {
    /// On counters and parameters, wherever the guess is relied on.
    condition: Cond,
    obligations: BTreeSet<Obligation>,
}

impl Owed {
    fn nothing() -> Owed {
        Owed { condition: Cond::TRUE, obligations: BTreeSet::new() }
    }

    pub fn require(&mut self, condition: impl Into<Cond>) {
        self.condition = self.condition.and(condition);
    }

    pub fn add(&mut self, obligation: Obligation) {
        self.obligations.insert(obligation);
    }

    pub fn is_hopeless(&self) -> bool {
        self.condition.is_false()
    }
}

impl<T> Guess<T> {
    /// A value that is right whatever the program's input.
    pub fn certain(value: T) -> Self {
        Guess { value, owed: Owed::nothing() }
    }

    /// A guess that owes whatever `make` requires, and whatever the guesses that it takes owe.
    pub fn derive(make: impl FnOnce(&mut Owed) -> Option<T>) -> Option<Self> {
        let mut owed = Owed::nothing();
        make(&mut owed).map(|value| Guess { value, owed })
    }

    /// The same for a `make` that cannot fail.
    pub fn new(make: impl FnOnce(&mut Owed) -> T) -> Self {
        let mut owed = Owed::nothing();
        Guess { value: make(&mut owed), owed }
    }

    pub fn take(&self, owed: &mut Owed) -> &T {
        owed.require(&self.owed.condition);
        owed.obligations.extend(&self.owed.obligations);
        &self.value
    }

    /// For a value that counts only where `case` holds, as one side of a selection does.
    pub fn take_where(&self, case: &Cond, owed: &mut Owed) -> &T {
        for member in self.owed.condition.conjuncts() {
            // A condition on parameters is worth more unweakened: the planner may use it.
            let is_general = member.is_invariant();
            owed.require(if is_general { member.clone() } else { case.negated().or(member) });
        }
        owed.obligations.extend(&self.owed.obligations);
        &self.value
    }

    pub fn hint(&self) -> &T {
        &self.value
    }

    pub fn map<U>(&self, change: impl FnOnce(&T) -> U) -> Guess<U> {
        Guess { value: change(&self.value), owed: self.owed.clone() }
    }

    pub fn is_certain(&self) -> bool {
        self.owed.condition.is_true() && self.owed.obligations.is_empty()
    }

    /// Whether it is right for all values of counters and parameters within their limits.
    pub fn is_unconditional(&self) -> bool {
        self.owed.condition.is_true()
    }

    /// How much there is to check.
    pub fn debt(&self) -> usize {
        self.owed.condition.size() + self.owed.obligations.len()
    }
}

impl Guess<View> {
    /// The guess for one value of a counter.
    pub fn at(&self, counter: Var, value: &Index) -> Self {
        let condition = self.owed.condition.replace(counter, value);
        Guess {
            value: self.value.map(&|index| index.replace(counter, value)),
            owed: Owed { condition, obligations: self.owed.obligations.clone() },
        }
    }
}

impl Walker<'_, '_, '_> {
    /// The value of a guess, which the guard will check for the current place.
    pub fn rely<T: Clone>(&mut self, guess: &Guess<T>) -> T {
        self.rely_claiming(guess, NO_WRAP)
    }

    pub fn rely_claiming<T: Clone>(&mut self, guess: &Guess<T>, claim: &'static str) -> T {
        self.trace.events.extend(guess.owed.obligations.iter().copied().map(Event::Owed));
        self.demand(guess.owed.condition.clone(), claim);
        guess.value.clone()
    }
}
