//! The nodes that every transformation is built from: loops, sequences and conditions.

use super::*;

/// Plans what is inside a node.
pub(crate) type Rest<'r> = &'r dyn Fn(Work) -> Planned;

/// Instances that are worth waking other threads for.
const THREAD_WORK: i64 = 200_000;

/// Parameters and counters are the same for all instances of a piece of work.
pub(crate) fn is_uniform(var: Var) -> bool {
    matches!(var, Var::Param(_) | Var::Loop(_))
}

impl Planner<'_> {
    /// A loop along an axis, which must be forward.
    pub(crate) fn open_loop(
        &self,
        work: Work,
        axis: &Axis,
        step: i64,
        origin: Origin,
        rest: Rest,
    ) -> Planned {
        let axis = work.restrict(axis);
        let carried = |edge: &&dependences::Edge| {
            work.homeless.contains(&self.dependences[edge.dependence].array)
                && self.carries(&work, **edge, &axis)
        };
        let cut: Vec<_> = work
            .edges
            .iter()
            .filter(carried)
            .map(|edge| self.dependences[edge.dependence].array)
            .collect();
        self.with_buffers(work, &cut, &|mut work| {
            let (lower, upper) = self.bounds(&work, &axis).ok_or(Refusal::NoOrder)?;
            let iterations = (work.extent(&axis) / step as f64).max(1.0);
            let threads = work.may_thread
                && iterations >= 8.0
                && work.main().volume * work.effort >= THREAD_WORK as f64 / 4.0
                && self.is_parallel(&work, &axis);
            let parallel = if threads { self.enough_for_threads(&work) } else { Cond::FALSE };
            let (counter, origin) = (work.depth, origin.clone());
            let mut inner = Loop {
                counter,
                axis: axis.clone(),
                lower,
                upper,
                step,
                origin,
                parallel,
                body: Node::EMPTY,
            };
            work.context = work.context.and(
                self.solver.without_cases(&inner.range()).filter(|member| member.index().is_some()),
            );
            (work.depth, work.runs) = (work.depth + 1, work.runs * iterations);
            work.may_thread &= !threads;
            inner.body = self.narrow(&work, |piece| inner.window(piece.statement), rest)?;
            Ok(Node::Loop(Box::new(inner)))
        })
    }

    /// Loops along several axes, each with its step, outermost first.
    pub(crate) fn open_loops(&self, work: Work, loops: &[(&Axis, i64)], rest: Rest) -> Planned {
        match loops.split_first() {
            None => rest(work),
            Some((&(axis, step), inner)) => {
                self.open_loop(work, axis, step, Origin::Lower, &|work| {
                    self.open_loops(work, inner, rest)
                })
            }
        }
    }

    pub(crate) fn bounds(&self, work: &Work, axis: &Axis) -> Option<(Index, Index)> {
        let functions: Vec<_> =
            work.pieces.iter().map(|piece| (&axis[&piece.statement], &piece.instances)).collect();
        self.solver.range(&functions, &work.context, &is_uniform)
    }

    fn enough_for_threads(&self, work: &Work) -> Cond {
        self.note("threads".into());
        let size = self.box_size(work.main(), &work.context).filter(|_| !self.tuning.force);
        size.map_or(Cond::TRUE, |size| Cond::le((THREAD_WORK as f64 / work.effort) as i64, size))
    }

    /// The number of points in the box around a piece.
    pub(crate) fn box_size(&self, piece: &work::Piece, context: &Cond) -> Option<Index> {
        piece.free.iter().try_fold(Index::from(1), |size, &(depth, _)| {
            let (first, last) = self.solver.range(
                &[(&Index::iter(depth), &piece.instances)],
                context,
                &is_uniform,
            )?;
            // As one atom, the product stays a chain of multiplications.
            Some(size * (last - first + 1).greatest(&0.into()))
        })
    }

    /// Runs groups of pieces one after the other.
    pub(crate) fn sequence(&self, work: Work, groups: &[Vec<usize>], rest: Rest) -> Planned {
        let apart = |edge: &&dependences::Edge| {
            groups.iter().any(|group| group.contains(&edge.from) != group.contains(&edge.to))
        };
        let cut: Vec<_> = work
            .edges
            .iter()
            .filter(apart)
            .map(|edge| self.dependences[edge.dependence].array)
            .collect();
        self.with_buffers(work, &cut, &|work| {
            let step = |group: &Vec<usize>| {
                let mut work = work.select(group);
                // With fewer statements there may be more axes.
                work.band_depth *= usize::from(groups.len() == 1);
                Ok(Step {
                    parts: work.pieces.iter().map(work::Piece::part).collect(),
                    node: self.guarded(work, rest)?,
                })
            };
            groups.iter().map(step).collect::<Result<_, _>>().map(Node::Sequence)
        })
    }

    /// Tests once, as far out as possible, what all the instances have in common.
    pub(crate) fn guarded(&self, mut work: Work, rest: Rest) -> Planned {
        let Some(first) = work.pieces.first() else { return Ok(Node::EMPTY) };
        let shadow = self.solver.project(&first.instances, &is_uniform);
        let common = shadow.filter(|member| {
            member.index().is_some()
                && work.pieces[1..]
                    .iter()
                    .all(|piece| self.solver.implies(&piece.instances.and(&work.context), member))
        });
        let condition = self.solver.simplify(&common, &work.context);
        work.context = work.context.and(&condition);
        let node = rest(work)?;
        Ok(if condition.is_true() {
            node
        } else {
            Node::If(condition, Box::new(node), Box::new(Node::EMPTY))
        })
    }

    /// Plans the instances that satisfy a condition which the enclosing node implies.
    pub(crate) fn narrow(
        &self,
        work: &Work,
        condition: impl Fn(&work::Piece) -> Cond,
        rest: Rest,
    ) -> Planned {
        let narrowed = self.refine(work, |piece| vec![condition(piece)]);
        if narrowed.pieces.len() == work.pieces.len() {
            self.guarded(narrowed, rest)
        } else {
            self.regroup(narrowed, rest)
        }
    }

    /// Plans the work again after its pieces were split. Only a sequence says what the parts are.
    pub(crate) fn regroup(&self, work: Work, rest: Rest) -> Planned {
        let all = (0..work.pieces.len()).collect();
        self.sequence(work, &[all], rest)
    }

    /// The next loop in an order that is known to be legal, or the statement if none is left.
    pub(crate) fn descend(&self, work: Work) -> Planned {
        match self.next_axis(&work) {
            Some(axis) => self.open_loop(work, &axis, 1, Origin::Lower, &|work| self.plan(work)),
            None => self.run(work),
        }
    }

    /// The source's own loops and order.
    pub(crate) fn as_written(&self, work: Work) -> Planned {
        let order = |n: usize| &self.scop.statements[work.pieces[n].statement].order;
        let loops = self.source_loops(&work);
        let shared = loops.len();
        if let Some(axis) = loops.into_iter().find(|axis| work.spans(axis)) {
            return self.open_loop(work, &axis, 1, Origin::Lower, &|work| self.as_written(work));
        }
        let members = Vec::from_iter(0..work.pieces.len());
        let groups: Vec<_> = members
            .chunk_by(|&a, &b| order(a)[shared] == order(b)[shared])
            .map(<[_]>::to_vec)
            .collect();
        if groups.len() == 1 {
            self.run(work)
        } else {
            self.sequence(work, &groups, &|work| self.as_written(work))
        }
    }

    /// Runs a single piece that has no free iterator.
    pub(crate) fn run(&self, work: Work) -> Planned {
        let ([piece], true) = (&work.pieces[..], work.edges.is_empty()) else {
            return Err(Refusal::NoOrder);
        };
        if !piece.free.is_empty() {
            return Err(Refusal::NoOrder);
        }
        // A temporary that is read only on a side that is not taken has no dependence to get it one.
        let arrays: Vec<_> =
            self.accesses[piece.statement].iter().map(|access| access.array).collect();
        self.with_buffers(work.clone(), &arrays, &|work| {
            let mask =
                self.solver.simplify(&self.in_lanes(&work, piece), &self.lane_context(&work));
            Ok(Node::Run(Run {
                statement: piece.statement,
                iterators: piece.iterators.clone(),
                mask,
            }))
        })
    }

    /// A piece's constraints on the row, the lane and its free iterators.
    pub(crate) fn in_lanes(&self, work: &Work, piece: &work::Piece) -> Cond {
        let lanes =
            work.tile.iter().flat_map(|tile| tile.equations(piece.statement)).map(Cond::zero);
        piece.instances.and(Cond::all(lanes)).map(&|index| piece.solved(index))
    }

    pub(crate) fn lane_context(&self, work: &Work) -> Cond {
        work.context.and(work.tile.as_ref().map_or(Shape::SCALAR, |tile| tile.shape).bounds())
    }
}
