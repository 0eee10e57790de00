//! The instances that are left to order at some point of the plan.

use super::*;
use crate::dependences::Edge;
use std::rc::Rc;

/// The trip count that stands in for one that is known only at run time.
pub(crate) const TYPICAL: f64 = 1000.0;

#[derive(Clone)]
pub(crate) struct Work {
    pub pieces: Vec<Piece>,
    /// The dependences that no enclosing node has ordered yet.
    pub edges: Vec<Edge>,
    /// What is known of parameters and enclosing counters.
    pub context: Cond,
    /// The number of enclosing loops.
    pub depth: usize,
    /// How often the work is estimated to run.
    pub runs: f64,
    /// Temporaries that have no buffer yet.
    pub homeless: Vec<ArrayId>,
    /// Permutable axes that isl found for this work or a superset of it.
    pub band: Option<Rc<Vec<Axis>>>,
    /// The number of free iterators when a band was last looked for.
    pub band_depth: usize,
    /// How often a reduction loop was blocked on the way here.
    pub blocked: usize,
    /// How many time steps reuse each cell while it is in the cache.
    pub reuse: f64,
    pub may_thread: bool,
    /// What an instance costs, in units of one that a register tile computes.
    pub effort: f64,
    pub tile: Option<Rc<Lanes>>,
    /// The loop that must come first in the tile, because its lanes form a wavefront.
    pub front: Option<Rc<Axis>>,
    /// The cells that are in registers already.
    pub kept: Vec<Access>,
}

/// A register tile whose body is being planned.
#[derive(Clone)]
pub(crate) struct Lanes {
    pub shape: Shape,
    pub row: Axis,
    pub lane: Axis,
}

/// A part of a statement, with what follows from its constraints.
#[derive(Clone)]
pub(crate) struct Piece {
    pub statement: StatementId,
    pub instances: Cond,
    pub as_sink: Cond,
    /// Each iterator in terms of counters, the row, the lane, and the iterators that are free.
    pub iterators: Vec<Index>,
    /// The free iterators, each with its estimated trip count.
    pub free: Vec<(usize, f64)>,
    pub volume: f64,
}

impl Piece {
    fn new(
        statement: StatementId,
        depth: usize,
        instances: Cond,
        tile: Option<&Lanes>,
        sizes: &Cond,
    ) -> Piece {
        let mut iterators: Vec<Index> = (0..depth).map(Index::iter).collect();
        let lanes = tile.map(|tile| tile.equations(statement)).unwrap_or_default();
        let equations = instances.conjuncts().iter().filter_map(|member| match member {
            Cond::Zero(index) => Some(index),
            _ => None,
        });
        for equation in lanes.iter().chain(equations) {
            let equation = equation.at(&iterators);
            let solve = |depth: usize| {
                let (var, factor) = (Var::Iter(depth), equation.coefficient(Var::Iter(depth)));
                let rest = (Index::from(var) * factor - &equation) * factor.signum();
                let is_exact = factor.abs() == 1 || !rest.mentions(&Var::is_iter);
                (factor != 0 && is_exact && !rest.uses(var))
                    .then(|| (var, rest.div_floor(factor.abs())))
            };
            if let Some((var, value)) = (0..depth).rev().find_map(solve) {
                iterators.iter_mut().for_each(|iterator| *iterator = iterator.replace(var, &value));
            }
        }
        let bounds = instances.at(&iterators).inequalities();
        let free = (0..depth).filter(|&d| iterators[d] == Index::iter(d));
        let free: Vec<_> = free.map(|d| (d, trip_count(&bounds, Var::Iter(d), sizes))).collect();
        let volume = free.iter().map(|entry| entry.1).product();
        Piece {
            statement,
            as_sink: instances.substitute(&Var::to_other),
            instances,
            iterators,
            free,
            volume,
        }
    }

    pub fn part(&self) -> Part {
        Part { statement: self.statement, instances: self.instances.clone() }
    }

    pub fn solved(&self, index: &Index) -> Index {
        index.at(&self.iterators)
    }

    pub fn cell(&self, access: &Access) -> Access {
        access.at(&self.iterators)
    }

    /// Whether a subscript follows several free iterators, as in a sliding window or a diagonal.
    pub fn is_slanted(&self, access: &Access) -> bool {
        access.subscripts.iter().any(|s| self.solved(s).part(Var::is_iter).terms().len() > 1)
    }

    /// Whether a function of the iterators still varies within the piece.
    pub fn spans(&self, index: &Index) -> bool {
        self.solved(index).mentions(&Var::is_iter)
    }

    /// The estimated number of values that a function of the iterators takes.
    pub fn extent(&self, index: &Index) -> f64 {
        let solved = self.solved(index);
        self.free
            .iter()
            .filter(|entry| solved.uses(Var::Iter(entry.0)))
            .map(|entry| entry.1)
            .fold(1.0, f64::max)
    }
}

/// The least constant that the distance between a lower and an upper bound stays within. A bound
/// on several iterators counts for the innermost.
fn trip_count(bounds: &[Index], var: Var, sizes: &Cond) -> f64 {
    let limit = |distance: Index| {
        distance.as_constant().or_else(|| {
            let limits = sizes
                .conjuncts()
                .iter()
                .filter_map(|size| (size.index()? + &distance).as_constant());
            limits.filter(|&limit| limit < TYPICAL as i64).min()
        })
    };
    let side = |sign: i64| {
        bounds.iter().filter(move |bound| {
            bound.coefficient(var).signum() == sign
                && !bound.mentions(&|other| other.is_iter() && other > var)
        })
    };
    let pairs = side(1).flat_map(|lower| side(-1).map(move |upper| (lower, upper)));
    let counts =
        pairs.filter_map(|(lower, upper)| Some(limit(lower + upper)? / lower.coefficient(var) + 1));
    counts.min().map_or(TYPICAL, |count| count.max(1) as f64)
}

impl Lanes {
    /// Polynomials that are zero at an instance's own row and lane.
    pub fn equations(&self, statement: StatementId) -> Vec<Index> {
        let axes = [(&self.row, Var::Row), (&self.lane, Var::Lane)];
        axes.into_iter().filter_map(|(axis, var)| Some(axis.get(&statement)? - var)).collect()
    }
}

impl Work {
    /// The piece with the most instances, and of those the last.
    pub fn main(&self) -> &Piece {
        self.pieces.iter().max_by(|a, b| a.volume.total_cmp(&b.volume)).expect("work is not empty")
    }

    pub fn heavy(&self) -> impl Iterator<Item = &Piece> {
        let most = self.main().volume;
        self.pieces.iter().rev().filter(move |piece| piece.volume * 4.0 > most)
    }

    /// The pieces at some positions, with the edges among them.
    pub fn select(&self, members: &[usize]) -> Work {
        let position = |piece: usize| members.iter().position(|&member| member == piece);
        let edges = self.edges.iter().filter_map(|edge| {
            Some(Edge { from: position(edge.from)?, to: position(edge.to)?, ..*edge })
        });
        Work {
            pieces: members.iter().map(|&n| self.pieces[n].clone()).collect(),
            edges: edges.collect(),
            ..self.clone()
        }
    }

    /// An axis for just these statements.
    pub fn restrict(&self, axis: &Axis) -> Axis {
        self.pieces.iter().map(|piece| (piece.statement, axis[&piece.statement].clone())).collect()
    }

    pub fn spans(&self, axis: &Axis) -> bool {
        self.pieces.iter().any(|piece| piece.spans(&axis[&piece.statement]))
    }

    pub fn extent(&self, axis: &Axis) -> f64 {
        self.main().extent(&axis[&self.main().statement])
    }
}

impl Planner<'_> {
    pub(crate) fn whole(&self) -> Work {
        let statements = self.scop.statements.iter().enumerate();
        let edges = self.dependences.iter().enumerate();
        let homeless = (0..self.scop.arrays.len()).filter(|&a| self.scop.is_temporary(a));
        let is_used = |&array: &ArrayId| self.accesses.iter().flatten().any(|a| a.array == array);
        let homeless = homeless.filter(is_used).collect();
        Work {
            pieces: statements
                .map(|(id, s)| Piece::new(id, s.depth(), s.domain.clone(), None, &self.context))
                .collect(),
            edges: edges.map(|(n, d)| Edge { dependence: n, from: d.source, to: d.sink }).collect(),
            context: self.context.clone(),
            depth: 0,
            runs: 1.0,
            homeless,
            band: None,
            band_depth: 0,
            blocked: 0,
            reuse: 1.0,
            may_thread: self.tuning.parallel,
            effort: 1.0,
            tile: None,
            front: None,
            kept: Vec::new(),
        }
    }

    /// Other instances of a piece's statement, as the body of `tile` sees them.
    pub(crate) fn piece_like(&self, piece: &Piece, instances: Cond, tile: Option<&Lanes>) -> Piece {
        Piece::new(piece.statement, piece.iterators.len(), instances, tile, &self.context)
    }

    /// One step of a loop along the axis.
    pub(crate) fn one_step(&self, work: &Work, axis: &Axis) -> Work {
        self.refine(work, |piece| vec![Cond::equal(&axis[&piece.statement], Var::Loop(work.depth))])
    }

    /// Replaces each piece by its parts under the given conditions, less the empty ones.
    pub(crate) fn refine(&self, work: &Work, conditions: impl Fn(&Piece) -> Vec<Cond>) -> Work {
        let (mut pieces, mut parents) = (Vec::new(), Vec::new());
        for (parent, piece) in work.pieces.iter().enumerate() {
            for instances in
                conditions(piece).iter().map(|condition| piece.instances.and(condition))
            {
                if !self.solver.all_empty(&[&instances, &work.context]) {
                    pieces.push(self.piece_like(piece, instances, work.tile.as_deref()));
                    parents.push(parent);
                }
            }
        }
        let mut refined = Work { pieces, edges: Vec::new(), ..work.clone() };
        let children = |parent: usize| {
            (0..parents.len()).filter(|&n| parents[n] == parent).collect::<Vec<_>>()
        };
        for edge in &work.edges {
            for (from, to) in children(edge.from)
                .into_iter()
                .flat_map(|from| children(edge.to).into_iter().map(move |to| (from, to)))
            {
                let edge = Edge { from, to, ..*edge };
                if self.occurs(&refined, edge, &Cond::TRUE) {
                    refined.edges.push(edge);
                }
            }
        }
        refined
    }

    /// Whether the work is too small a share of the nest to be worth much code.
    pub(crate) fn is_cold(&self, work: &Work) -> bool {
        work.runs * work.main().volume * 100.0 < self.total
    }
}
