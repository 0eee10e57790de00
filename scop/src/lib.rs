//! Lifts a loop nest from IR into the model. Never changes IR.
//!
//! Lifting has three steps. [`walk`] executes the nest symbolically, guessing that loads are
//! invariant and that counters do not wrap. Its [`trace`] holds what it assumed, and its [`ledger`]
//! every access to memory. [`model`] turns those into arrays, statements and a guard. [`audit`]
//! then goes over the IR again, to find what the other two left out.

mod audit;
mod cfg;
mod decline;
mod invariants;
mod ledger;
mod model;
mod nest;
mod trace;
mod walk;

pub use cfg::{Cfg, LoopId};
pub use decline::{Decline, Reason, user_location};
pub use nest::Nest;

use invariants::Invariants;
use polynest_llvm::{Analyses, Value};
use polynest_model::{Base, Op, Scop};
use polynest_sets::Solver;
use std::collections::HashMap;

/// The function that nests are lifted from.
pub struct Source<'a, 'm> {
    pub analyses: &'a Analyses<'m>,
    pub cfg: &'a Cfg<'m>,
    /// Source names from debug information.
    pub names: &'a HashMap<Value<'m>, String>,
    pub limits: Limits,
}

#[derive(Clone, Copy)]
pub struct Limits {
    pub depth: usize,
    pub instructions: usize,
    pub statements: usize,
    pub params: usize,
}

/// A nest's model, and how it connects to the IR around it.
pub struct Lifted<'m> {
    pub scop: Scop,
    /// The value of each `Op::Input`.
    pub inputs: Vec<Value<'m>>,
    /// What each `Base::Result` stands for: a phi of the exit block, or an instruction of the nest.
    pub results: Vec<Value<'m>>,
    /// Stack slots whose lifetime starts or ends in the nest.
    pub slots: Vec<Value<'m>>,
}

impl<'m> Lifted<'m> {
    /// The pointers that its arrays of several dimensions are reached from.
    pub fn matrices(&self) -> Vec<Value<'m>> {
        let inputs = self.scop.arrays.iter().filter_map(|array| match array.base {
            Base::Pointer(pointer, _) | Base::Rows(pointer, ..) if array.strides.len() > 1 => {
                match self.scop.exprs[pointer].op {
                    Op::Input(input) => Some(self.inputs[input]),
                    _ => None,
                }
            }
            _ => None,
        });
        inputs.collect()
    }
}

pub fn lift<'m>(
    source: &Source<'_, 'm>,
    nest: &Nest<'m>,
    solver: &Solver,
) -> Result<Lifted<'m>, Decline<'m>> {
    let (trace, invariants) = walk::walk(source, nest, solver)?;
    let (trace, Invariants { scop, inputs, .. }) = model::build(trace, invariants, source, solver)?;
    audit::audit(source, nest, &trace, &scop, solver)?;
    let slots = trace.ledger.effects().filter_map(|(_, effect)| match effect {
        ledger::Effect::Lifetime(slot) => Some(slot),
        _ => None,
    });
    Ok(Lifted { scop, inputs, slots: slots.collect(), results: trace.results })
}

/// Charges work to the nest's budget, which is all that bounds the time of lifting.
fn charge(solver: &Solver, operations: usize) -> Result<(), Reason> {
    solver.spend(operations);
    solver.status().map_err(|_| Reason::Limit("operations", "max-operations"))
}
