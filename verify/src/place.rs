//! What is known at a node of the plan, and questions about sets under that knowledge.

use crate::Dependence;
use polynest_model::{ArrayId, Cond, Kept, Layout, Part, Scop, Shares, StatementId, Tile, Var};
use polynest_sets::Solver;

/// A node's surroundings.
#[derive(Clone)]
pub struct Place<'a> {
    pub scop: &'a Scop,
    pub solver: &'a Solver,
    /// Those of the whole nest, settled or not.
    pub dependences: &'a [Dependence],
    /// Holds whenever the node starts. Over parameters and counters.
    pub context: Cond,
    pub counters: Vec<usize>,
    pub buffers: Vec<Buffer<'a>>,
    pub tile: Option<&'a Tile>,
    pub kept: Vec<&'a Kept>,
    pub shares: Vec<&'a Shares>,
    /// Whether runs fill a packed buffer instead of executing their statement.
    pub filling: bool,
}

#[derive(Clone, Copy)]
pub struct Buffer<'a> {
    pub array: ArrayId,
    pub layout: &'a Layout,
    /// Whether a parallel loop lies between the buffer and the node.
    pub shared: bool,
}

impl<'a> Place<'a> {
    pub fn root(scop: &'a Scop, solver: &'a Solver, dependences: &'a [Dependence]) -> Place<'a> {
        Place {
            scop,
            solver,
            dependences,
            context: solver.without_cases(&scop.context),
            counters: Vec::new(),
            buffers: Vec::new(),
            tile: None,
            kept: Vec::new(),
            shares: Vec::new(),
            filling: false,
        }
    }

    pub fn assuming(&self, condition: &Cond) -> Place<'a> {
        let mut inner = self.clone();
        inner.context = Cond::all([inner.context, self.solver.without_cases(condition)]);
        inner
    }

    pub fn name(&self, array: ArrayId) -> String {
        self.scop.arrays[array].name.clone()
    }

    /// Whether `var` has one value for the whole execution of the node.
    pub fn is_uniform(&self, var: Var) -> bool {
        match var {
            Var::Param(param) => param < self.scop.params.len(),
            Var::Loop(counter) => self.counters.contains(&counter),
            _ => false,
        }
    }

    /// Whether `var` has a value at each instance of the statement.
    pub fn is_bound(&self, var: Var, statement: StatementId) -> bool {
        match var {
            Var::Iter(depth) => depth < self.scop.statements[statement].depth(),
            _ => self.is_uniform(var),
        }
    }

    pub fn is_well_formed(&self, part: &Part) -> bool {
        part.statement < self.scop.statements.len()
            && !part.instances.mentions(&|var| !self.is_bound(var, part.statement))
    }

    /// Whether no point of the context satisfies all the conditions.
    pub fn is_empty(&self, conditions: &[&Cond]) -> bool {
        conditions.iter().any(|condition| condition.is_false())
            || self.solver.all_empty(&[conditions, &[&self.context]].concat())
    }

    pub fn implies(&self, premises: &[&Cond], conclusion: &Cond) -> bool {
        self.is_within(premises, &[&self.solver.without_cases(conclusion)])
    }

    /// Whether each point that satisfies all the `premises` lies in some member of `union`.
    pub fn is_within(&self, premises: &[&Cond], union: &[&Cond]) -> bool {
        let is_given = |claim: &Cond| {
            premises.iter().chain([&&self.context]).any(|given| given.conjuncts().contains(claim))
        };
        if union.iter().any(|member| member.conjuncts().iter().all(is_given)) {
            return true;
        }
        let Some((first, rest)) = union.split_first() else { return self.is_empty(premises) };
        if !rest.is_empty() && self.is_empty(&[premises, &[first]].concat()) {
            return self.is_within(premises, rest);
        }
        // What lies outside the first member, cut into disjoint slices, must lie in the others.
        let mut inside = premises.to_vec();
        first.conjuncts().iter().filter(|claim| !is_given(claim)).all(|claim| {
            let outside = claim.negated();
            let slice = [&inside[..], &[&outside]].concat();
            inside.push(claim);
            self.is_empty(&slice)
                || !rest.is_empty() && self.solver.status().is_ok() && self.is_within(&slice, rest)
        })
    }

    /// Whether each point of `shadow`, which is over the variables that `keep` accepts, extends to
    /// a point of one of the `sets`.
    pub fn is_reached(&self, shadow: &Cond, sets: &[Cond], keep: &dyn Fn(Var) -> bool) -> bool {
        // The solver could pick any value for a product of hidden variables.
        let is_exact = |set: &&Cond| {
            set.conjuncts().iter().all(|c| c.is_affine() || !c.mentions(&|var| !keep(var)))
        };
        let sets: Vec<&Cond> = sets.iter().filter(is_exact).collect();
        let whole = self.context.and(shadow);
        if sets.iter().any(|set| self.solver.covers(set, &whole, keep)) {
            return true;
        }
        let pieces = sets.iter().flat_map(|set| self.solver.pieces(set));
        let shares: Vec<Cond> = pieces
            .filter_map(|piece| {
                let share = self.solver.project(&piece, keep);
                self.solver.covers(&piece, &whole.and(&share), keep).then_some(share)
            })
            .collect();
        self.is_within(&[shadow], &Vec::from_iter(&shares))
    }
}

/// The sets that make up a statement's instances.
pub fn sets_of(parts: &[Part], statement: StatementId) -> impl Iterator<Item = &Cond> {
    parts.iter().filter(move |part| part.statement == statement).map(|part| &part.instances)
}
