//! Directions that several statements have in common, found without the scheduler.

use super::*;

impl Planner<'_> {
    /// For each free iterator of the main piece, outermost first: an axis along it through all
    /// the statements that passes `test`.
    pub(crate) fn common_axes(&self, work: &Work, test: &dyn Fn(&Axis) -> bool) -> Vec<Axis> {
        let along = |&(depth, _): &(usize, f64)| {
            let by_loop = self.extend(work, depth, true);
            by_loop.clone().filter(test).or_else(|| {
                self.extend(work, depth, false)
                    .filter(|axis| Some(axis) != by_loop.as_ref() && test(axis))
            })
        };
        work.main().free.iter().filter_map(along).collect()
    }

    pub(crate) fn parallel_axes(&self, work: &Work) -> Vec<Axis> {
        self.common_axes(work, &|axis| self.is_parallel(work, axis))
    }

    /// Follows shared source loops, if `by_loop`, and else shared subscripts from one iterator.
    fn extend(&self, work: &Work, depth: usize, by_loop: bool) -> Option<Axis> {
        let mut axis = Axis::from([(work.main().statement, Index::iter(depth))]);
        while work.pieces.iter().any(|piece| !axis.contains_key(&piece.statement)) {
            let mut missing =
                work.pieces.iter().filter(|piece| !axis.contains_key(&piece.statement));
            let (statement, value) = missing.find_map(|piece| {
                let in_loop = || {
                    axis.iter().find_map(|(&known, value)| {
                        self.same_loop(known, piece.statement, value).filter(|_| by_loop)
                    })
                };
                let in_array = || {
                    axis.iter().find_map(|(&known, value)| {
                        self.same_subscript(known, piece.statement, value)
                    })
                };
                Some((piece.statement, in_loop().or_else(in_array)?))
            })?;
            axis.insert(statement, value);
        }
        Some(axis)
    }

    fn same_loop(&self, known: StatementId, other: StatementId, value: &Index) -> Option<Index> {
        let shared = self.shared_depth(known, other);
        (!value.mentions(&|var| matches!(var, Var::Iter(depth) if depth >= shared)))
            .then(|| value.clone())
    }

    /// The number of source loops around both statements.
    pub(crate) fn shared_depth(&self, a: StatementId, b: StatementId) -> usize {
        let (a, b) = (&self.scop.statements[a], &self.scop.statements[b]);
        a.order
            .iter()
            .zip(&b.order)
            .take(a.depth().min(b.depth()))
            .take_while(|(x, y)| x == y)
            .count()
    }

    /// The source loops around all the work, outermost first.
    pub(crate) fn source_loops(&self, work: &Work) -> Vec<Axis> {
        let statements = || work.pieces.iter().map(|piece| piece.statement);
        let shared = statements().map(|id| self.shared_depth(work.pieces[0].statement, id)).min();
        let along = |depth| statements().map(|id| (id, Index::iter(depth))).collect();
        (0..shared.unwrap_or(0)).map(along).collect()
    }

    /// Matches a subscript that moves with `value` to the same subscript in another statement.
    fn same_subscript(
        &self,
        known: StatementId,
        other: StatementId,
        value: &Index,
    ) -> Option<Index> {
        let count = self.accesses[known].len() * self.accesses[other].len();
        self.solver.afford_visits(count).then_some(())?;
        let pairs = self.accesses[known]
            .iter()
            .flat_map(|a| self.accesses[other].iter().map(move |b| (*a, *b)));
        let mut pairs: Vec<_> = pairs.filter(|(a, b)| a.array == b.array).collect();
        self.solver.afford(4 * pairs.len()).then_some(())?;
        pairs.sort_by_cached_key(|(a, _)| {
            std::cmp::Reverse((self.scop.is_written(a.array), a.subscripts.len()))
        });
        pairs.into_iter().flat_map(|(a, b)| a.subscripts.iter().zip(&b.subscripts)).find_map(
            |(ours, theirs)| {
                let sign = [1, -1]
                    .into_iter()
                    .find(|&sign| !(ours * sign - value).mentions(&Var::is_iter))?;
                single_iterator(theirs).map(|_| (theirs - ours) * sign + value)
            },
        )
    }

    /// The axis of the next sequential loop around all the work.
    pub(crate) fn next_axis(&self, work: &Work) -> Option<Axis> {
        let mut band: Vec<Axis> =
            work.band.iter().flat_map(|band| band.iter()).map(|axis| work.restrict(axis)).collect();
        // In a tile a reduction goes innermost, to keep its cell in registers. Outside one it goes
        // outermost, which leaves parallel loops within.
        let main = work.main();
        let reduces = |axis: &Axis| {
            single_iterator(&axis[&main.statement]).is_some_and(|var| self.reduces(main, var))
        };
        band.sort_by_key(|axis| reduces(axis) == work.tile.is_some());
        let (early, late) = if work.blocked > 0 { (band, Vec::new()) } else { (Vec::new(), band) };
        work.front
            .iter()
            .map(|front| work.restrict(front))
            .chain(early)
            .chain(self.source_loops(work))
            .chain(late)
            .find(|axis| work.spans(axis) && self.is_forward(work, axis))
    }

    /// Whether a piece writes the same cell all along one of its iterators.
    pub(crate) fn reduces(&self, piece: &work::Piece, iterator: Var) -> bool {
        piece.spans(&iterator.into())
            && !self.accesses[piece.statement][0].mentions(&|var| var == iterator)
    }
}

/// The iterator in `±iterator + constant`, where the constant may involve parameters and counters.
pub(crate) fn single_iterator(index: &Index) -> Option<Var> {
    match index.part(Var::is_iter).terms() {
        [(monomial, 1 | -1)] => match monomial[..] {
            [Atom::Var(var)] => Some(var),
            _ => None,
        },
        _ => None,
    }
}
