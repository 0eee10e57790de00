//! The budget of a nest, to which all work on it is charged.
//!
//! It counts operations and not time, so that builds are reproducible. The weights make an operation
//! take about as long whatever the work is: some 100 ns on a current processor.

use crate::{Error, Solver};
use polynest_isl::Context;

/// What a constraint costs in a question of emptiness.
pub(crate) const PER_CONSTRAINT: usize = 2;
/// The visits that any question is worth, and each node of its conditions.
pub(crate) const PER_QUESTION: usize = 16;
pub(crate) const PER_NODE: usize = 3;
/// So many visits to a node or a coefficient make one operation.
const VISITS: usize = 16;

/// What the steps of a call to isl cost.
///
/// isl counts a pivot as one step, however large the system is and however long its numbers have
/// become. So a step is weighed by the size of the problem. Eliminating variables also adds rows, so
/// a call costs at least the square of its steps, counted in groups.
#[derive(Clone, Copy)]
pub struct Tariff {
    weight: u64,
    group: u64,
}

impl Tariff {
    /// For the scheduler, whose system is sparse.
    pub const SCHEDULER: Tariff = Tariff { weight: 2, group: 280 };
    /// For the facets of one dependence.
    pub const FACETS: Tariff = Tariff { weight: 2, group: 16 };

    /// For a question about a system of so many coefficients.
    pub(crate) fn question(entries: usize) -> Tariff {
        Tariff { weight: (1 + entries / 16 + (entries / 96).pow(2)) as u64, group: 3 }
    }

    fn cost(self, steps: u64) -> u64 {
        (steps * self.weight).max((steps / self.group).pow(2))
    }

    fn steps_within(self, budget: u64) -> u64 {
        (budget / self.weight).min(budget.isqrt() * self.group)
    }
}

impl Solver {
    /// What is left of the budget.
    pub fn budget(&self) -> u64 {
        self.operations.get()
    }

    /// Charges work to the budget. Once that is used up, [`Solver::status`] says so.
    pub fn spend(&self, operations: usize) {
        let left = self.budget().checked_sub(operations as u64);
        self.operations.set(left.unwrap_or(0));
        if left.is_none() {
            self.error.set(self.error.get().or(Some(Error::Budget)));
        }
    }

    /// Charges work that is about to be done, and returns whether to go on with it.
    pub fn afford(&self, operations: usize) -> bool {
        self.spend(operations);
        self.status().is_ok()
    }

    /// The same for light work: a look at each of so many nodes or coefficients.
    pub fn afford_visits(&self, visits: usize) -> bool {
        self.afford(visits.div_ceil(VISITS))
    }

    /// Runs isl calls, unless there was an error.
    pub fn with_isl<'s, T>(
        &'s self,
        tariff: Tariff,
        calls: impl FnOnce(&'s Context) -> Result<T, Error>,
    ) -> Option<T> {
        self.status().ok()?;
        let allowed = tariff.steps_within(self.budget());
        let (result, steps) = self.isl.metered(allowed, || calls(&self.isl));
        self.spend(tariff.cost(steps.min(allowed)) as usize);
        result.map_err(|error| self.error.set(Some(error))).ok()
    }
}
