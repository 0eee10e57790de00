//! Checks that a [`Plan`] computes what its [`Scop`] does, trusting nothing of how it was made.
//! [`verify_rewrite`] does the same for a rewrite of the `Scop`, by an argument of its own.
//!
//! # Why an accepted plan is right
//!
//! Two instances *depend* on each other if they touch one cell and one of them writes it. If each
//! instance runs once, and each dependent pair in source order, every read sees the value that it
//! sees in the source, and memory ends up the same.
//!
//! The checker walks down the tree with three things: a *context* that holds whenever the node
//! starts, the *instances* that this execution of the node must run, and the dependent pairs among
//! them, which no ancestor has put in order. It proves, by induction from the leaves, that the node
//! runs just those instances, once each, and those pairs in order:
//!
//! - A sequence or a loop partitions its instances among steps or iterations. No pair may point
//!   backwards or join two threads. Those that point forwards are settled; the rest are handed on.
//! - A condition hands everything to both sides, of which one runs.
//! - A run maps its active rows and lanes one to one onto its instances, and no pair may be left.
//!
//! Four nodes move data, and each must be invisible. A buffer holds every cell of a temporary that
//! its body touches, and no pair on that temporary has just one end inside. A packed operand is
//! computed for exactly the instances that use it, from cells that none of them writes. A register
//! is the only way to its cell while it lives, and moves only cells that the source touches too.
//! A reduction's shares are the only way to its cell, and all fold their values in one way.
//!
//! Each step has the form "this set is empty", for all parameters and counters in the context. A
//! context that knows less, such as nothing of a counter's stride, only adds points to those sets,
//! and so does the solver's view of a product as one more variable. The one claim of existence,
//! that a cell is really touched, is made of affine sets only. A solver error refuses the plan.
//!
//! What is trusted: the `Scop`, the algebra in `polynest-model`, the [`Solver`], and that the code
//! generator gives each node its documented meaning.

mod dependence;
mod fault;
mod order;
mod place;
mod rewrite;
mod shares;
mod storage;
mod tile;

pub use fault::{Breach, Conflict, Fault, Instance};
pub use rewrite::verify_rewrite;

use dependence::Dependence;
use fault::require;
use place::Place;
use polynest_model::{Node, Part, Plan, Scop};
use polynest_sets::Solver;

/// Proves the plan right for all parameters in `scop.context`, or says why it could not.
pub fn verify(scop: &Scop, plan: &Plan, solver: &Solver) -> Result<(), Fault> {
    let dependences = Dependence::all(scop, solver);
    let domains = scop.statements.iter().map(|statement| solver.without_cases(&statement.domain));
    let parts: Vec<Part> =
        domains.enumerate().map(|(statement, instances)| Part { statement, instances }).collect();
    let root = Place::root(scop, solver, &dependences);
    let verdict = root.check(&plan.root, &parts, &dependences);
    solver.status().map_err(Fault::Solver)?;
    verdict?;
    require(plan.worthwhile.is_invariant(), Fault::Scope("the size threshold"))
}

impl<'a> Place<'a> {
    /// Proves that `node` runs the disjoint `parts` once each, and the `pending` pairs in order.
    fn check(&self, node: &'a Node, parts: &[Part], pending: &[Dependence]) -> Result<(), Fault> {
        // Entering a node copies what is known and what is pending.
        self.solver.spend(self.context.conjuncts().len() + parts.len() + pending.len());
        self.solver.status().map_err(Fault::Solver)?;
        match node {
            Node::Sequence(steps) => self.check_sequence(steps, parts, pending),
            Node::Loop(inner) => self.check_loop(inner, parts, pending),
            Node::If(condition, then, otherwise) => {
                let uniform = !condition.mentions(&|var| !self.is_uniform(var));
                require(uniform, Fault::Scope("a condition"))?;
                self.assuming(condition).check(then, parts, pending)?;
                self.assuming(&condition.negated()).check(otherwise, parts, pending)
            }
            Node::Buffer(..) | Node::Pack(_) | Node::Keep(..) | Node::Accumulate(..)
                if self.filling =>
            {
                Err(Fault::Malformed("the fill of a pack has storage of its own"))
            }
            Node::Buffer(array, layout, body) => {
                self.enter_buffer(*array, layout, parts)?.check(body, parts, pending)
            }
            Node::Pack(pack) => {
                let cells = std::slice::from_ref(&pack.cells);
                self.enter_fill(pack, parts)?.check(&pack.fill, cells, &[])?;
                self.check(&pack.body, parts, pending)
            }
            Node::Tile(tile) => self.enter_tile(tile, parts)?.check(&tile.body, parts, pending),
            Node::Keep(cells, body) => self.enter_keep(cells, parts)?.check(body, parts, pending),
            Node::Accumulate(shares, body) => {
                let (place, pending) = self.enter_shares(shares, parts, pending)?;
                place.check(body, parts, &pending)
            }
            Node::Run(run) => self.check_run(run, parts, pending),
        }
    }
}
