//! Makes each write one statement for each convex piece of its domain.

use super::*;

/// Sizes below this may be assumed away, to save a statement that only they need.
const SMALL: i64 = 16;

/// One convex piece of a write being translated.
pub(super) struct Piece {
    pub write: CellId,
    pub domain: Cond,
    pub exprs: FxHashMap<TermId, ExprId>,
}

/// The piece must first be split by this comparison.
pub(super) struct Split(pub Cond);

#[derive(Default)]
pub(super) struct Progress {
    pub pending: Vec<(CellId, TermId)>,
    /// Scalars whose writes are needed.
    pub live: FxHashSet<ArrayId>,
    /// Terms that have a scalar of their own, and the cell that writes it.
    pub saved: FxHashMap<TermId, CellId>,
    /// Calls that some statement makes wherever the source does.
    called: FxHashSet<TermId>,
}

impl<'m> Builder<'_, '_, 'm> {
    pub(super) fn make_statements(&mut self) -> Build<'m, ()> {
        let mut progress = Progress::default();
        progress.pending.extend(self.writes.iter().filter(|write| {
            self.is_turn(write.0) || !self.is_temporary(self.accesses[&write.0].array)
        }));
        progress.live.extend(progress.pending.iter().map(|write| self.accesses[&write.0].array));
        let calls = self.trace.ledger.effects().filter_map(|(_, effect)| match effect {
            Effect::Call(term) => Some(term),
            _ => None,
        });
        let mut calls: Vec<_> = calls.collect();
        loop {
            while let Some((cell, value)) = progress.pending.pop() {
                self.add_statements(cell, value, &mut progress)?;
            }
            match calls.pop() {
                Some(call) if progress.called.contains(&call) => {}
                Some(call) => _ = self.save(call, &mut progress),
                None => break,
            }
        }
        self.scop().statements.sort_by(|a, b| a.order.cmp(&b.order));
        if self.scop().statements.is_empty() { Err(Reason::NoWrites.into()) } else { Ok(()) }
    }

    fn add_statements(
        &mut self,
        write: CellId,
        value: TermId,
        progress: &mut Progress,
    ) -> Build<'m, ()> {
        let place = self.place(write);
        let mut domains = self.solver.disjoint_pieces(&self.trace.domain(place), &self.context);
        let (mut is_split, mut everywhere) = (domains.len() > 1, None::<FxHashSet<TermId>>);
        while let Some(domain) = domains.pop() {
            if self.scop().statements.len() + domains.len() >= self.source.limits.statements
                || self.solver.status().is_err()
            {
                return Err(Reason::Limit("statements", "max-statements").into());
            }
            if self.solver.all_empty(&[&domain, &self.context])
                || is_split && self.assume_away(&domain)
            {
                continue;
            }
            let mut piece =
                Piece { write, domain: self.context.and(&domain), exprs: FxHashMap::default() };
            match self.statement(value, &domain, &mut piece, progress) {
                Ok(statement) => self.scop().statements.push(statement),
                Err(Split(cut)) => {
                    is_split = true;
                    for side in [cut.negated(), cut] {
                        domains
                            .extend(self.solver.disjoint_pieces(&domain.and(side), &self.context));
                    }
                    continue;
                }
            }
            let inline = |term: &TermId| {
                matches!(
                    &self.invariants.scop.exprs[piece.exprs[term]].op,
                    Op::Apply(Operator::Library(..), _)
                ) && everywhere.as_ref().is_none_or(|so_far| so_far.contains(term))
            };
            everywhere = Some(piece.exprs.keys().copied().filter(inline).collect());
        }
        progress.called.extend(everywhere.into_iter().flatten());
        Ok(())
    }

    /// Assumes that a piece is empty, if only small sizes give it any point.
    fn assume_away(&mut self, domain: &Cond) -> bool {
        let sizes =
            self.solver.simplify(&self.solver.project(domain, &Var::is_param), &self.context);
        let is_small = |bound: &Index| match bound.terms() {
            [(monomial, -1)] => {
                bound.constant() < SMALL
                    && self.solver.implies(&self.context, &Cond::le(1, monomial[0].clone()))
            }
            _ => false,
        };
        // A short loop may well be meant, if nothing else runs for its size.
        let Some(bound) =
            sizes.inequalities().into_iter().find(|b| is_small(b) && b.constant() <= 2)
        else {
            return false;
        };
        self.assume("sizes are not tiny".into(), Cond::lt(bound, 0)).is_ok()
    }

    fn statement(
        &mut self,
        value: TermId,
        domain: &Cond,
        piece: &mut Piece,
        progress: &mut Progress,
    ) -> Result<Statement, Split> {
        let place = self.place(piece.write);
        let target = self.resolve(&self.accesses[&piece.write], piece)?;
        let value = self.expression(value, piece, progress)?;
        let element = self.scop().arrays[target.array].element;
        let value = self.convert(value, element);
        let when = self
            .trace
            .data(place)
            .map(|data| self.expression(data, piece, progress))
            .transpose()?;
        let location = self.trace.cells[piece.write].source.and_then(|source| source.location());
        let line = location.map_or(0, |location| crate::user_location(location).line());
        Ok(Statement {
            domain: domain.clone(),
            order: self.trace.order(place),
            target,
            value,
            when,
            line,
        })
    }
}
