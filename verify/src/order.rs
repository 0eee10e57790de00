//! Sequences and loops: the nodes that put instances in order.

use crate::place::sets_of;
use crate::{Breach, Dependence, Fault, Place, require};
use polynest_model::{Cond, Loop, Origin, Part, StatementId, Step, Var};

impl<'a> Place<'a> {
    pub fn check_sequence(
        &self,
        steps: &'a [Step],
        parts: &[Part],
        pending: &[Dependence],
    ) -> Result<(), Fault> {
        // For each statement, its sets of instances and the steps that run them.
        let mut shares: Vec<Vec<(usize, &Cond)>> = vec![Vec::new(); self.scop.statements.len()];
        for (position, step) in steps.iter().enumerate() {
            for part in &step.parts {
                require(self.is_well_formed(part), Fault::Scope("a step"))?;
                shares[part.statement].push((position, &part.instances));
            }
        }
        for (statement, shares) in shares.iter().enumerate() {
            let outgoing = shares.iter().map(|share| share.1).collect();
            self.check_partition(statement, sets_of(parts, statement).collect(), outgoing)?;
        }
        // A statement that one step runs whole needs no condition to tell where an instance goes.
        for shares in &mut shares {
            if shares.windows(2).all(|pair| pair[0].0 == pair[1].0) {
                shares.truncate(1);
                shares.iter_mut().for_each(|share| share.1 = const { &Cond::TRUE });
            }
        }
        let mut inner: Vec<Vec<Dependence>> = vec![Vec::new(); steps.len()];
        for dependence in pending {
            for &(from, sources) in &shares[dependence.source] {
                for &(to, sinks) in shares[dependence.sink]
                    .iter()
                    .filter(|sink| sink.0 == from || sink.0 < from && !dependence.commutes)
                {
                    let ends = sources.and(dependence.sink_in(sinks));
                    if to < from {
                        self.forbid(dependence, &ends, Breach::Reversed)?;
                    } else if ends.is_true() {
                        inner[to].push(dependence.clone());
                    } else if !self.is_empty(&[&dependence.pairs, &ends]) {
                        inner[to].push(dependence.restricted(&ends, self.solver));
                    }
                }
            }
        }
        steps.iter().zip(inner).try_for_each(|(s, pending)| self.check(&s.node, &s.parts, &pending))
    }

    /// Proves that `outgoing` is disjoint and has the same union as the disjoint `incoming`.
    fn check_partition<'c>(
        &self,
        statement: StatementId,
        mut incoming: Vec<&'c Cond>,
        mut outgoing: Vec<&'c Cond>,
    ) -> Result<(), Fault> {
        let whole = incoming.clone();
        outgoing.retain(|set| {
            let same = incoming.iter().position(|other| other == set);
            same.map(|n| incoming.remove(n)).is_none()
        });
        for (n, set) in outgoing.iter().enumerate() {
            if !self.is_within(&[set], &incoming) {
                let known = self.is_within(&[set], &whole);
                return Err(if known {
                    Fault::Repeated(statement)
                } else {
                    Fault::Extra(statement)
                });
            }
            let apart = outgoing[..n].iter().all(|other| self.is_empty(&[set, other]));
            require(apart, Fault::Repeated(statement))?;
        }
        let covered = incoming.iter().all(|set| self.is_within(&[set], &outgoing));
        require(covered, Fault::Missed(statement))
    }

    pub fn check_loop(
        &self,
        node: &'a Loop,
        parts: &[Part],
        pending: &[Dependence],
    ) -> Result<(), Fault> {
        self.check_header(node)?;
        let mut windows = Vec::new();
        for &Part { statement, ref instances } in parts {
            let axis = node.axis.get(&statement);
            let axis = axis.ok_or(Fault::Malformed("a loop has no axis for a statement"))?;
            require(
                !axis.mentions(&|var| !self.is_bound(var, statement)),
                Fault::Scope("an axis"),
            )?;
            let bounds = Cond::within(axis, &node.lower, &node.upper);
            require(self.implies(&[instances], &bounds), Fault::Missed(statement))?;
            let instances = instances.and(self.solver.without_cases(&node.window(statement)));
            windows.push(Part { statement, instances });
        }
        let parallel = !node.parallel.is_false();
        let mut body = self
            .assuming(&self.solver.without_cases(&node.range()).filter(|c| c.index().is_some()));
        body.counters.push(node.counter);
        body.buffers.iter_mut().for_each(|buffer| buffer.shared |= parallel);
        let mut inner = Vec::new();
        for dependence in pending {
            let distance = dependence.distance(&node.axis);
            if parallel || !dependence.commutes {
                self.forbid(dependence, &Cond::lt(&distance, 0), Breach::Reversed)?;
            }
            if parallel {
                self.forbid(dependence, &Cond::lt(0, &distance), Breach::Threads)?;
            }
            let sinks = match distance.as_constant() {
                Some(0) => Cond::TRUE,
                Some(gap) if gap.abs() >= node.step => continue,
                _ if node.step > 1 => dependence.sink_in(&node.window(dependence.sink)),
                _ => {
                    let tied = Cond::zero(distance);
                    if self.is_empty(&[&dependence.pairs, &tied]) {
                        continue;
                    }
                    tied
                }
            };
            inner.push(
                dependence.restricted(&node.window(dependence.source).and(sinks), self.solver),
            );
        }
        body.check(&node.body, &windows, &inner)
    }

    fn check_header(&self, node: &Loop) -> Result<(), Fault> {
        require(node.step >= 1, Fault::Malformed("a loop's step is not positive"))?;
        let fresh = !self.counters.contains(&node.counter);
        require(fresh, Fault::Malformed("nested loops share a counter"))?;
        let sequential = self.tile.is_none() || node.parallel.is_false();
        require(sequential, Fault::Malformed("a loop within a register tile is parallel"))?;
        let alone = self.shares.is_empty() || node.parallel.is_false();
        require(alone, Fault::Malformed("threads have a reduction's shares in common"))?;
        let unknown = |var| !self.is_uniform(var);
        let origin = match &node.origin {
            Origin::Lower => false,
            Origin::Grid(index) => index.mentions(&unknown),
            Origin::Aligned(cell, _) => {
                cell.mentions(&|var| unknown(var) && var != Var::Loop(node.counter))
            }
        };
        let bounds = node.lower.mentions(&unknown) || node.upper.mentions(&unknown);
        require(!(origin || bounds || node.parallel.mentions(&unknown)), Fault::Scope("a loop"))
    }
}
