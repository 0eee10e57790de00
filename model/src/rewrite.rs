//! What a rewrite of a [`Scop`] claims to have done. The checker proves the claim.

use crate::{ArrayId, Index, Scop, StatementId};

/// A model after one rewrite.
#[derive(Clone, Debug)]
pub struct Rewritten {
    /// Its expressions start with those of the model before.
    pub scop: Scop,
    pub witness: Witness,
}

#[derive(Clone, Debug)]
pub enum Witness {
    Reordered(Reordering),
    Privatized(Privatization),
    Probed(Probe),
}

/// Some statements run along other loops.
#[derive(Clone, Debug)]
pub struct Reordering {
    pub statements: Vec<StatementId>,
    /// The first iterators, each as a function of those that the other model has.
    pub old: Vec<Index>,
    pub new: Vec<Index>,
    /// Temporaries with a cell for each iteration, whose cells are renumbered as the iterations are.
    pub temporaries: Vec<ArrayId>,
}

/// Each iteration of the `depth` outer loops uses a copy of `array`. The copies are a new, last
/// temporary, and new statements move the final values back.
#[derive(Clone, Debug)]
pub struct Privatization {
    pub array: ArrayId,
    pub depth: usize,
}

/// Two new assumptions, a `Holds` and an `Each`, test the condition of a statement at some of its
/// instances. Statements that run only where it was tested may lose the condition.
#[derive(Clone, Debug)]
pub struct Probe {
    pub statement: StatementId,
    /// The values, in parameters, of its first iterators.
    pub fixed: Vec<Index>,
    /// The iterator that each loop of the `Each` stands for.
    pub scanned: Vec<usize>,
}
