//! Which instances must stay in order, and what follows from that for a piece of work.

use super::*;
use crate::work::Piece;

/// Pairs of instances that touch one cell, at least one of them to write it.
#[derive(Clone, PartialEq, Debug)]
pub struct Dependence {
    pub source: StatementId,
    pub sink: StatementId,
    pub array: ArrayId,
    /// Both ends are steps of one reduction: they may swap, but not overlap in time.
    pub commutes: bool,
    /// A conjunction over `Var::Iter` for the source and `Var::Other` for the sink. It holds
    /// only within both domains, which it leaves out.
    pub pairs: Cond,
}

pub fn dependences(scop: &Scop, solver: &Solver) -> Vec<Dependence> {
    let accesses: Vec<_> = (0..scop.statements.len()).map(|id| scop.accesses(id)).collect();
    let folds: Vec<_> = (0..scop.statements.len()).map(|id| scop.reduction(id)).collect();
    let mut found = Vec::new();
    for (source, first) in scop.statements.iter().enumerate() {
        for (sink, second) in scop.statements.iter().enumerate() {
            let read_later = accesses[sink].iter().map(|access| (&first.target, *access));
            let written_later =
                accesses[source][1..].iter().map(|access| (*access, &second.target));
            let conflicts: Vec<_> =
                read_later.chain(written_later).filter(|(a, b)| a.array == b.array).collect();
            if !solver.afford_visits(accesses[source].len() + accesses[sink].len()) {
                return found;
            }
            if conflicts.is_empty() {
                continue;
            }
            let domains =
                scop.context.and(&first.domain).and(second.domain.substitute(&Var::to_other));
            let orders =
                solver.pieces(&Cond::precedes(&first.time(Var::Iter), &second.time(Var::Other)));
            let (start, commute) =
                (found.len(), folds[source].is_some() && folds[source] == folds[sink]);
            for (a, b) in conflicts {
                let meets = a.meets(&b.substitute(&Var::to_other));
                let commutes = *a == first.target && *b == second.target && commute;
                for order in &orders {
                    if !solver.afford_visits(meets.size() + found.len() - start) {
                        return found;
                    }
                    let dependence = Dependence {
                        source,
                        sink,
                        array: a.array,
                        commutes,
                        pairs: meets.and(order),
                    };
                    if !found[start..].contains(&dependence)
                        && !solver.all_empty(&[&dependence.pairs, &domains])
                    {
                        found.push(dependence);
                    }
                }
            }
        }
    }
    found
}

/// A dependence between two pieces of the work, by position.
#[derive(Clone, Copy)]
pub(crate) struct Edge {
    pub dependence: usize,
    pub from: usize,
    pub to: usize,
}

impl Planner<'_> {
    /// Whether some pair of an edge satisfies `condition`.
    pub(crate) fn occurs(&self, work: &Work, edge: Edge, condition: &Cond) -> bool {
        let (from, to): (&Piece, &Piece) = (&work.pieces[edge.from], &work.pieces[edge.to]);
        let pairs = &self.dependences[edge.dependence].pairs;
        !condition.is_false()
            && !self.solver.all_empty(&[
                pairs,
                condition,
                &from.instances,
                &to.as_sink,
                &work.context,
            ])
    }

    /// How far an edge's sink lies ahead of its source.
    pub(crate) fn distance(&self, edge: Edge, axis: &Axis) -> Index {
        let Dependence { source, sink, .. } = &self.dependences[edge.dependence];
        axis[sink].substitute(&Var::to_other) - &axis[source]
    }

    /// Whether a loop along the axis keeps every dependence.
    pub(crate) fn is_forward(&self, work: &Work, axis: &Axis) -> bool {
        self.ordered(work)
            .all(|edge| !self.occurs(work, edge, &Cond::lt(self.distance(edge, axis), 0)))
    }

    /// The edges whose direction must be kept.
    pub(crate) fn ordered<'w>(&'w self, work: &'w Work) -> impl Iterator<Item = Edge> + 'w {
        work.edges.iter().copied().filter(|edge| !self.dependences[edge.dependence].commutes)
    }

    pub(crate) fn carries(&self, work: &Work, edge: Edge, axis: &Axis) -> bool {
        self.occurs(work, edge, &Cond::zero(self.distance(edge, axis)).negated())
    }

    pub(crate) fn is_parallel(&self, work: &Work, axis: &Axis) -> bool {
        work.edges.iter().all(|&edge| !self.carries(work, edge, axis))
    }

    /// The strongly connected components of the pieces, in a legal order close to the source's.
    pub(crate) fn components(&self, work: &Work) -> Vec<Vec<usize>> {
        let count = work.pieces.len();
        if !self.solver.afford_visits(work.edges.len() + count.pow(3) / 4) {
            return vec![(0..count).collect()];
        }
        let mut reaches: Vec<Vec<bool>> =
            (0..count).map(|a| (0..count).map(|b| a == b).collect()).collect();
        self.ordered(work).for_each(|edge| reaches[edge.from][edge.to] = true);
        for via in 0..count {
            let onward = reaches[via].clone();
            for row in reaches.iter_mut().filter(|row| row[via]) {
                row.iter_mut().zip(&onward).for_each(|(known, new)| *known |= new);
            }
        }
        let (mut left, mut groups): (Vec<usize>, _) = ((0..count).collect(), Vec::new());
        while let Some(&ready) =
            left.iter().find(|&&b| left.iter().all(|&a| !reaches[a][b] || reaches[b][a]))
        {
            groups.push(left.extract_if(.., |&mut a| reaches[a][ready]).collect());
        }
        groups
    }
}
