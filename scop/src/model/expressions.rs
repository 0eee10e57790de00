//! Translates terms into the expression of a statement.
//!
//! A load moves into the statement that uses it, unless its cell changes on the way. Then, or if
//! a value is too costly to compute again in an inner loop, it gets a scalar of its own.

use super::statements::{Piece, Progress, Split};
use super::*;

/// A value from an outer loop is computed again if it takes at most so many operations.
const MAX_REPEATED: usize = 3;

impl Builder<'_, '_, '_> {
    pub(super) fn resolve(&self, access: &Access, piece: &Piece) -> Result<Access, Split> {
        let subscripts: Vec<_> =
            access.subscripts.iter().map(|s| self.solver.resolve(s, &piece.domain)).collect();
        for atom in subscripts.iter().filter_map(Index::piecewise_atom) {
            self.split_by(&atom.cases().expect("the atom is piecewise").0, piece)?;
        }
        Ok(Access::new(access.array, subscripts))
    }

    /// Asks for a split if an affine condition is not the same all over the piece.
    fn split_by(&self, condition: &Cond, piece: &Piece) -> Result<(), Split> {
        let mut cut = &self.solver.simplify(condition, &piece.domain);
        while let Cond::All(members) | Cond::Any(members) = cut {
            let Some(first) = members.first() else { return Ok(()) };
            cut = first;
        }
        if cut.is_affine() { Err(Split(cut.clone())) } else { Ok(()) }
    }

    pub(super) fn expression(
        &mut self,
        term: TermId,
        piece: &mut Piece,
        progress: &mut Progress,
    ) -> Result<ExprId, Split> {
        if let Some(&expr) = piece.exprs.get(&term) {
            return Ok(expr);
        }
        let Definition { term: ref what, ty, place } = self.trace.terms[term];
        let expr = match what.clone() {
            Term::Fixed(expr) => expr,
            Term::Index(index) => {
                self.invariants.of_index(&self.solver.resolve(&index, &piece.domain), ty)
            }
            Term::Test(condition) => self.test(&condition, piece),
            what => match (self.source(term, piece, progress), what) {
                (Some(cell), _) => {
                    let load = self.load(cell, piece, progress)?;
                    self.convert(load, ty)
                }
                (_, Term::Apply(Operator::Select, flags, args)) => {
                    self.select(flags, &args, ty, piece, progress)?
                }
                (_, Term::Apply(operator, flags, args)) => {
                    let mut args = args
                        .iter()
                        .map(|&arg| self.expression(arg, piece, progress))
                        .collect::<Result<Vec<_>, _>>()?;
                    if operator.has_effects() {
                        let when = self.reached(place, piece, progress)?;
                        args.push(
                            when.unwrap_or_else(|| self.scop().exprs.constant(1, Scalar::BOOL)),
                        );
                    }
                    self.scop().exprs.add(Op::Apply(operator, flags), args, ty)
                }
                (_, Term::Peek(pointer)) => {
                    let mut args = vec![self.expression(pointer, piece, progress)?];
                    args.extend(self.reached(place, piece, progress)?);
                    self.scop().exprs.add(Op::Peek, args, ty)
                }
                _ => unreachable!("a load has a source"),
            },
        };
        piece.exprs.insert(term, expr);
        Ok(expr)
    }

    /// The cell to read a value from, if it is not to be computed in the statement.
    fn source(&mut self, term: TermId, piece: &Piece, progress: &mut Progress) -> Option<CellId> {
        let (here, Definition { term: what, place, .. }) =
            (self.place(piece.write), &self.trace.terms[term]);
        if progress.saved.get(&term) == Some(&piece.write) {
            return if let Term::Load(cell) = what { Some(*cell) } else { None };
        }
        if let Term::Load(cell) = *what {
            let reached = piece.domain.and(self.trace.path(*place));
            if !self.overwritten(&self.accesses[&cell], *place, here, &reached) {
                return Some(cell);
            }
        }
        if let Some(cell) = self
            .holders(term, here, &piece.domain)
            .find(|cell| !self.is_temporary(self.accesses[cell].array))
        {
            return Some(cell);
        }
        let weight = |term: &TermId| match &self.trace.terms[*term].term {
            Term::Apply(Operator::FDiv, ..) => MAX_REPEATED + 1,
            Term::Apply(operator, ..) if operator.has_effects() || operator.is_square_root() => {
                MAX_REPEATED + 1
            }
            Term::Apply(.., args) => args.len() / 2,
            _ => 0,
        };
        let is_stored = |inner: TermId| {
            self.solver.spend(self.writes.len() / 16);
            self.writes
                .iter()
                .any(|w| w.1 == inner && !self.is_temporary(self.accesses[&w.0].array))
        };
        let is_address = self.trace.terms[term].ty == Scalar::Pointer;
        let costly = || {
            self.trace
                .reachable(term, |inner| !is_stored(inner), self.solver)
                .iter()
                .filter(|&&t| !is_stored(t))
                .map(weight)
                .sum::<usize>()
                > MAX_REPEATED
        };
        let save = match what {
            Term::Load(_) => true,
            Term::Apply(Operator::Library(_, Some(_)), ..) if place.scope != here.scope => true,
            _ => self.trace.depth(*place) < self.trace.depth(here) && !is_address && costly(),
        };
        save.then(|| self.save(term, progress))
    }

    /// Gives a term a scalar of its own, written where the term is defined.
    pub(super) fn save(&mut self, term: TermId, progress: &mut Progress) -> CellId {
        if let Some(&cell) = progress.saved.get(&term) {
            return cell;
        }
        let Definition { ty, place, .. } = self.trace.terms[term];
        let root = self.trace.new_temporary(self.trace.depth(place));
        let offset = Index::default();
        let cell =
            self.trace.add_cell(Cell { root: root.clone(), offset, ty, place, source: None });
        assert!(self.add_array(&root, &[cell]).is_ok(), "a scalar always has a layout");
        progress.saved.insert(term, cell);
        progress.pending.push((cell, term));
        cell
    }

    fn load(
        &mut self,
        cell: CellId,
        piece: &mut Piece,
        progress: &mut Progress,
    ) -> Result<ExprId, Split> {
        let access = self.resolve(&self.accesses[&cell], piece)?;
        if self.is_temporary(access.array) && progress.live.insert(access.array) {
            progress.pending.extend(
                self.writes.iter().filter(|write| self.accesses[&write.0].array == access.array),
            );
        }
        // A cell that the source touches anyway is safe to read under any condition.
        let (here, own) = (self.place(piece.write), &self.accesses[&cell]);
        let all = self.reads.iter().copied().chain(self.writes.iter().map(|write| write.0));
        let safe = all
            .filter(|other| self.accesses[other] == *own)
            .map(|other| self.place(other))
            .any(|place| {
                self.trace.data(place).is_none()
                    && self.dominates(Place { tick: 0, ..place }, here, &piece.domain)
            });
        let when = if safe { None } else { self.reached(self.place(cell), piece, progress)? };
        let element = self.scop().arrays[access.array].element;
        Ok(self.scop().exprs.add(Op::Load(access), when.into_iter().collect(), element))
    }

    /// The condition for a place to be reached, unless that is sure.
    fn reached(
        &mut self,
        place: Place,
        piece: &mut Piece,
        progress: &mut Progress,
    ) -> Result<Option<ExprId>, Split> {
        let path = self.trace.path(place);
        let test = (!self.solver.implies(&piece.domain, &path)).then(|| self.test(&path, piece));
        let data = self
            .trace
            .data(place)
            .map(|data| self.expression(data, piece, progress))
            .transpose()?;
        let (Some(test), Some(data)) = (test, data) else { return Ok(test.or(data)) };
        let no = self.scop().exprs.constant(0, Scalar::BOOL);
        Ok(Some(self.scop().exprs.apply(Operator::Select, vec![test, data, no], Scalar::BOOL)))
    }

    fn select(
        &mut self,
        flags: u32,
        args: &[TermId],
        ty: Scalar,
        piece: &mut Piece,
        progress: &mut Progress,
    ) -> Result<ExprId, Split> {
        let condition = self.expression(args[0], piece, progress)?;
        match self.scop().exprs[condition].op.clone() {
            Op::Constant(bit) => {
                return self.expression(args[if bit == 1 { 1 } else { 2 }], piece, progress);
            }
            // Split where a branch reads memory: each side is then a plain statement.
            Op::Test(test) if ty != Scalar::BOOL && !test.is_invariant() => {
                let terms = args[1..]
                    .iter()
                    .flat_map(|&arg| self.trace.reachable(arg, |_| true, self.solver));
                let mut loads = terms
                    .map(|term| &self.trace.terms[term])
                    .filter(|d| matches!(d.term, Term::Load(_)));
                if loads
                    .any(|load| !self.solver.implies(&piece.domain, &self.trace.path(load.place)))
                {
                    self.split_by(&test, piece)?;
                }
            }
            _ => {}
        }
        let mut args = vec![
            condition,
            self.expression(args[1], piece, progress)?,
            self.expression(args[2], piece, progress)?,
        ];
        // A branch gives its second side a negated condition, where a selection has none.
        let exprs = &mut self.scop().exprs;
        let negation = [0, 1].map(|bit| exprs.constant(bit, Scalar::BOOL));
        if let Expr { op: Op::Apply(Operator::Select, _), args: inner, .. } = &exprs[condition]
            && inner[1..] == negation
        {
            args = vec![inner[0], args[2], args[1]];
        }
        Ok(self.scop().exprs.add(Op::Apply(Operator::Select, flags), args, ty))
    }

    fn test(&mut self, condition: &Cond, piece: &Piece) -> ExprId {
        match self.solver.simplify(condition, &piece.domain) {
            simple if simple.is_true() || simple.is_false() => {
                self.scop().exprs.constant(simple.is_true().into(), Scalar::BOOL)
            }
            simple => self.scop().exprs.add(Op::Test(simple), Vec::new(), Scalar::BOOL),
        }
    }

    /// The same bits in another type that takes as many bytes.
    pub(super) fn convert(&mut self, value: ExprId, to: Scalar) -> ExprId {
        let exprs = &mut self.scop().exprs;
        match (exprs[value].clone(), to) {
            (Expr { ty, .. }, _) if ty == to => value,
            (Expr { op: Op::Constant(bits), .. }, _) => exprs.constant(bits, to),
            (Expr { ty: Scalar::Int(from), .. }, Scalar::Int(bits)) => exprs.apply(
                if from < bits { Operator::ZExt } else { Operator::Trunc },
                vec![value],
                to,
            ),
            (Expr { ty: Scalar::Pointer, .. }, _) => {
                let address = exprs.apply(Operator::PtrToInt, vec![value], Scalar::INDEX);
                self.convert(address, to)
            }
            (_, Scalar::Pointer) => {
                let address = self.convert(value, Scalar::INDEX);
                self.scop().exprs.apply(Operator::IntToPtr, vec![address], to)
            }
            _ => exprs.apply(Operator::BitCast, vec![value], to),
        }
    }
}
