//! Pairs of instances that must keep their order.

use crate::{Breach, Conflict, Fault, Instance, Place};
use polynest_model::{ArrayId, Axis, Cond, Index, Scop, StatementId, Var};
use polynest_sets::Solver;

/// Pairs of instances that touch one cell of `array`, with the source running first.
#[derive(Clone, PartialEq)]
pub struct Dependence {
    pub source: StatementId,
    pub sink: StatementId,
    pub array: ArrayId,
    /// Both ends update the cell by one commutative operator: they may swap, but not overlap in time.
    pub commutes: bool,
    /// Over the source's iterators, and as `Var::Other` those of the sink's that are not solved for.
    pub pairs: Cond,
    /// The sink's iterators. Solving for them makes most distances constants, which need no solver.
    sink_iterators: Vec<Index>,
}

impl Dependence {
    /// One for each two accesses and each depth at which their times first differ.
    pub fn all(scop: &Scop, solver: &Solver) -> Vec<Dependence> {
        let ids = 0..scop.statements.len();
        let accesses: Vec<_> = ids.clone().map(|id| scop.accesses(id)).collect();
        let folds: Vec<_> = ids.clone().map(|id| scop.reduction(id)).collect();
        let mut all = Vec::new();
        for (source, sink) in ids.clone().flat_map(|a| ids.clone().map(move |b| (a, b))) {
            let (first, second) = (&scop.statements[source], &scop.statements[sink]);
            if !solver.afford_visits(accesses[source].len() + accesses[sink].len()) {
                break;
            }
            let commute = folds[source].is_some() && folds[source] == folds[sink];
            let after_write = accesses[sink].iter().map(|&access| (&first.target, access));
            let before_write = accesses[source].iter().map(|&access| (access, &second.target));
            let mut meetings: Vec<(ArrayId, Cond, bool)> = after_write
                .chain(before_write)
                .filter(|(a, b)| a.array == b.array)
                .map(|(a, b)| {
                    (
                        a.array,
                        a.meets(&b.substitute(&Var::to_other)),
                        *a == first.target && *b == second.target && commute,
                    )
                })
                .collect();
            meetings.sort();
            meetings.dedup();
            for (array, meeting, commutes) in meetings {
                if !solver.afford(meeting.size() + second.domain.size()) {
                    break;
                }
                let domains = first.domain.and(second.domain.substitute(&Var::to_other));
                let sink_iterators = (0..second.depth()).map(|d| Var::Other(d).into()).collect();
                let whole =
                    Dependence { source, sink, array, commutes, pairs: domains, sink_iterators };
                let mut tied = whole.restricted(&meeting, solver);
                for (early, late) in first.time(Var::Iter).iter().zip(second.time(Var::Iter)) {
                    let gap = tied.at_sink(&late) - early;
                    if gap.is_zero() {
                        continue;
                    }
                    let ordered = tied.restricted(&Cond::lt(0, &gap), solver);
                    if !solver.all_empty(&[&scop.context, &ordered.pairs]) {
                        all.push(ordered);
                    }
                    tied = tied.restricted(&Cond::zero(gap), solver);
                    if tied.pairs.is_false() {
                        break;
                    }
                }
            }
        }
        all
    }

    /// How much further along the axis the sink is than the source.
    pub fn distance(&self, axis: &Axis) -> Index {
        self.at_sink(&axis[&self.sink]) - &axis[&self.source]
    }

    /// The pairs whose sink is one of `instances`, as a condition on pairs.
    pub fn sink_in(&self, instances: &Cond) -> Cond {
        instances.at(&self.sink_iterators)
    }

    pub fn restricted(&self, condition: &Cond, solver: &Solver) -> Dependence {
        let mut pairs = self.pairs.and(solver.without_cases(condition));
        solver.spend(pairs.conjuncts().len());
        let mut sink_iterators = self.sink_iterators.clone();
        while let Some((var, value)) =
            pairs.conjuncts().iter().find_map(|member| solve(member, sink_iterators.len()))
        {
            solver.spend(pairs.size());
            pairs = pairs.replace(var, &value);
            sink_iterators.iter_mut().for_each(|index| *index = index.replace(var, &value));
        }
        Dependence { pairs, sink_iterators, ..*self }
    }

    /// A function of the sink's iterators, as a function on pairs.
    pub fn at_sink(&self, index: &Index) -> Index {
        index.at(&self.sink_iterators)
    }
}

/// An iterator of the sink that an equation gives the value of.
fn solve(equation: &Cond, depth: usize) -> Option<(Var, Index)> {
    let Cond::Zero(index) = equation else { return None };
    (0..depth).map(Var::Other).filter(|&var| index.coefficient(var).abs() == 1).find_map(|var| {
        let value = Index::from(var) - index * index.coefficient(var);
        (!value.uses(var)).then_some((var, value))
    })
}

impl Place<'_> {
    /// Proves that no pair satisfies `wrong`, or shows one that does.
    pub fn forbid(
        &self,
        dependence: &Dependence,
        wrong: &Cond,
        breach: Breach,
    ) -> Result<(), Fault> {
        if self.is_empty(&[&dependence.pairs, wrong]) {
            return Ok(());
        }
        let witnesses = self.context.and(&dependence.pairs).and(wrong);
        let point = self.solver.sample(&witnesses).unwrap_or_default();
        let value = |var: Var| point.iter().find(|entry| entry.0 == var).map(|entry| entry.1);
        let instance = |statement: StatementId, iterators: &[Index]| Instance {
            statement,
            line: self.scop.statements[statement].line,
            iterators: iterators.iter().map(|i| i.evaluate(&|v| value(v).unwrap_or(0))).collect(),
        };
        let depth = self.scop.statements[dependence.source].depth();
        let params = self.scop.params.iter().enumerate();
        Err(Fault::Dependence(Box::new(Conflict {
            source: instance(dependence.source, &Vec::from_iter((0..depth).map(Index::iter))),
            sink: instance(dependence.sink, &dependence.sink_iterators),
            array: self.name(dependence.array),
            params: params
                .filter_map(|(p, param)| Some((param.name.clone(), value(Var::Param(p))?)))
                .collect(),
            breach,
        })))
    }
}
