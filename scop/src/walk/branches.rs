//! One pass over a loop body: its blocks in order, and the side that each branch takes.

mod phis;
mod predicates;

pub use predicates::{Edge, Predicate, Test};

use super::*;
use polynest_llvm::{Block, Kind};

#[derive(Default)]
pub struct Flow<'m> {
    pub back: Vec<Edge<'m>>,
    pub exits: Vec<Edge<'m>>,
}

/// Where an edge leads, seen from the body being walked.
#[derive(Clone, Copy, PartialEq)]
pub enum Way {
    Forward,
    Back,
    Exit,
    /// Out of the nest other than by its normal end, or out of several loops.
    Abnormal,
}

impl<'m> Walker<'_, '_, 'm> {
    /// Walks one iteration of a loop, whose header phis have symbols, or the top level of the nest.
    pub fn body(&mut self, id: Option<LoopId>, mut pending: Vec<Edge<'m>>) -> Walk<'m, Flow<'m>> {
        let cfg = self.source.cfg;
        let level = id.or(cfg.loops[self.nest.loops[0]].parent);
        let mut flow = Flow::default();
        while let Some(block) =
            pending.iter().map(|edge| edge.to).min_by_key(|&to| cfg.position(to))
        {
            let incoming: Vec<_> = pending.extract_if(.., |edge| edge.to == block).collect();
            let predicate = Predicate::union(&incoming);
            self.enter(&predicate)?;
            let outgoing = match cfg.innermost(block) {
                Some(inner) if Some(inner) != level => {
                    self.inner_loop(inner, &incoming, &predicate)?
                }
                _ => {
                    if id.is_none_or(|id| cfg.loops[id].header != block) {
                        for phi in self.phis(block) {
                            let symbol = self.join_phi(phi, &incoming)?;
                            self.symbols.insert(phi, symbol);
                        }
                    }
                    let instructions = block.instructions();
                    for &value in &instructions[..instructions.len() - 1] {
                        self.instruction(value)?;
                    }
                    let edges = self.terminator(id, block, predicate)?;
                    let is_skipped = |to: &Block<'m>| edges.iter().all(|edge| edge.to != *to);
                    let skipped = block.successors().into_iter().filter(is_skipped);
                    self.trace.events.extend(skipped.map(|to| Event::Skip(block, to)));
                    edges
                }
            };
            for edge in outgoing {
                match self.way(id, edge.to) {
                    Way::Forward if cfg.position(edge.to) > cfg.position(block) => {
                        pending.push(edge)
                    }
                    Way::Back => flow.back.push(edge),
                    Way::Exit => flow.exits.push(edge),
                    _ => return Err(Reason::ControlFlow.at(edge.from.terminator()).into()),
                }
            }
        }
        Ok(flow)
    }

    pub fn way(&self, id: Option<LoopId>, to: Block<'m>) -> Way {
        let cfg = self.source.cfg;
        match id {
            None if to == self.nest.exit => Way::Exit,
            None if self.nest.contains(to) => Way::Forward,
            None => Way::Abnormal,
            Some(id) if to == cfg.loops[id].header => Way::Back,
            Some(id) if cfg.contains(id, to) => Way::Forward,
            Some(id) if self.nest.loops.contains(&id) => {
                let next = self.way(None, to) == Way::Forward
                    || Some(&id) == self.nest.loops.last() && to == self.nest.exit;
                if next { Way::Exit } else { Way::Abnormal }
            }
            Some(id) if cfg.loops[id].parent.is_some_and(|parent| cfg.contains(parent, to)) => {
                Way::Exit
            }
            Some(_) => Way::Abnormal,
        }
    }

    fn terminator(
        &mut self,
        id: Option<LoopId>,
        from: Block<'m>,
        mut predicate: Predicate,
    ) -> Walk<'m, Vec<Edge<'m>>> {
        let branch = from.terminator();
        let (tests, default) = match self.source.analyses.kind(branch) {
            Kind::Jump(to) => (Vec::new(), to),
            Kind::Branch(condition, then, otherwise) => {
                (vec![(self.symbol(condition)?, then)], otherwise)
            }
            Kind::Switch(value, cases, default) => {
                let mut tests = Vec::new();
                for (case, to) in cases {
                    let (value, case) = (self.symbol(value)?, self.symbol(case)?);
                    tests.push((self.equals(value, case), to));
                }
                (tests, default)
            }
            Kind::Call { name, arguments, builtin: true, .. } if memory::is_allocator(&name) => {
                self.allocator(branch, &name, &arguments)?;
                (Vec::new(), from.successors()[0])
            }
            Kind::Call { name, .. } => return Err(Reason::Call(name).at(branch).into()),
            _ => return Err(Reason::ControlFlow.at(branch).into()),
        };
        let mut edges = Vec::new();
        for (n, (test, to)) in tests.iter().enumerate() {
            let otherwise = (n + 1 == tests.len()).then_some(default);
            if n > 0 {
                self.enter(&predicate)?;
            }
            let condition = match self.condition(id, test, (*to, otherwise), branch)? {
                Test::Affine(condition) if condition.is_false() => continue,
                Test::Affine(condition) if condition.is_true() => {
                    edges.push(Edge { from, to: *to, predicate });
                    return Ok(edges);
                }
                condition => condition,
            };
            self.conditions.push(condition);
            edges.push(Edge {
                from,
                to: *to,
                predicate: predicate.and((self.conditions.len() - 1, true)),
            });
            predicate = predicate.and((self.conditions.len() - 1, false));
        }
        edges.push(Edge { from, to: default, predicate });
        Ok(edges)
    }

    /// The condition of a branch, on counters or else on data. It is constant if a side is assumed.
    fn condition(
        &mut self,
        id: Option<LoopId>,
        test: &Symbol,
        sides: (Block<'m>, Option<Block<'m>>),
        branch: Value<'m>,
    ) -> Walk<'m, Test> {
        let ways = [self.way(id, sides.0), sides.1.map_or(Way::Forward, |to| self.way(id, to))];
        let side = |way| ways.iter().position(|&found| found == way).map(|n| n == 0);
        let guess = Guess::derive(|owed| match test.take(owed)? {
            View::Bool(condition) => Some(condition.clone()),
            _ => None,
        });
        let Some(guess) = guess else {
            return match (side(Way::Abnormal), side(Way::Exit)) {
                (None, None) => Ok(Test::Data(test.term)),
                _ => {
                    self.suspect_tables(test.term);
                    Err(Reason::DataExit.at(branch).into())
                }
            };
        };
        let oriented = |taken: bool, condition: &Cond| {
            if taken { condition.clone() } else { condition.negated() }
        };
        if let Some(taken) = side(Way::Abnormal) {
            let condition = self.rely(&guess);
            self.demand(oriented(!taken, &condition), NO_EXIT);
            return Ok(Test::Affine((!taken).into()));
        }
        let linear = Guess::new(|owed| self.linearized(guess.take(owed), owed));
        if let (Some(taken), Some(_)) = (side(Way::Exit), id) {
            let exit = oriented(taken, &self.rely(&linear));
            return Ok(Test::Affine(oriented(taken, &self.exit_condition(&exit, branch))));
        }
        if !linear.hint().is_affine() {
            return Ok(Test::Data(test.term));
        }
        let linear = self.rely(&linear);
        let assumed = sides
            .1
            .filter(|_| linear.is_invariant())
            .and_then(|to| self.likely_side(id, &linear, [sides.0, to]));
        let Some(taken) = assumed else { return Ok(Test::Affine(linear)) };
        self.trace.events.push(Event::Demand(
            self.place,
            oriented(taken, &linear),
            "inner loops run at least once",
        ));
        Ok(Test::Affine(taken.into()))
    }

    /// A condition with each product of parameters as a parameter of its own.
    fn linearized(&mut self, condition: &Cond, owed: &mut Owed) -> Cond {
        let parts = std::cell::RefCell::new((self, owed));
        condition.map(&|index| {
            let (walker, owed) = &mut *parts.borrow_mut();
            let linear = walker.invariants.linearize(index);
            walker.keep_moderate(&linear, owed);
            linear
        })
    }

    /// The side of an invariant branch that is worth optimizing: the one with the deeper loops, or
    /// the unit-stride version of two.
    fn likely_side(
        &mut self,
        id: Option<LoopId>,
        condition: &Cond,
        sides: [Block<'m>; 2],
    ) -> Option<bool> {
        let is_flag =
            |var| matches!(var, Var::Param(p) if self.invariants.param_type(p) == Scalar::BOOL);
        if condition.mentions(&is_flag) {
            return None;
        }
        let [then, otherwise] = sides.map(|side| self.reachable(id, side));
        let cfg = self.source.cfg;
        let depth = |own: &FxHashSet<Block<'m>>, other: &FxHashSet<Block<'m>>| {
            let depths =
                own.difference(other).map(|&block| cfg.ancestors(cfg.innermost(block)).count());
            depths.max().unwrap_or(0).saturating_sub(cfg.ancestors(id).count())
        };
        let depths = (depth(&then, &otherwise), depth(&otherwise, &then));
        for (taken, side) in [(true, condition.clone()), (false, condition.negated())] {
            let strides: Option<Vec<_>> = side.conjuncts().iter().map(unit_stride).collect();
            let deep = if taken { depths.0 } else { depths.1 };
            if let Some(strides) = strides.filter(|_| deep > 0 && depths.0.min(depths.1) > 0) {
                for (param, value) in strides {
                    let expr = self.param_expr(param);
                    self.facts.learn(Fact::Equal(expr, value));
                }
                return Some(taken);
            }
        }
        (depths.0 != depths.1).then_some(depths.0 > depths.1)
    }

    fn reachable(&self, id: Option<LoopId>, from: Block<'m>) -> FxHashSet<Block<'m>> {
        let (mut found, mut pending) = (FxHashSet::default(), vec![from]);
        while let Some(block) = pending.pop() {
            if self.way(id, block) == Way::Forward && found.insert(block) {
                pending.extend(block.successors());
            }
        }
        self.solver.spend(found.len() * values::INSTRUCTION_COST);
        found
    }
}

/// The parameter and value in `stride == 1` or `stride == element size`.
fn unit_stride(condition: &Cond) -> Option<(usize, i64)> {
    let Cond::Zero(index) = condition else { return None };
    let [(monomial, 1)] = index.terms() else { return None };
    let [Atom::Var(Var::Param(param))] = monomial[..] else { return None };
    matches!(-index.constant(), 1 | 2 | 4 | 8 | 16).then_some((param, -index.constant()))
}
