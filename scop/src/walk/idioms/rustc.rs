//! What rustc makes of slices, inclusive ranges, chunks and swaps.

use super::*;
use loops::Progression;
use polynest_llvm::{Block, Kind};

impl<'m> Walker<'_, '_, 'm> {
    /// The phis of a block. Slices pass through phis of pairs, and each extraction from one of
    /// those is taken for a phi of that field.
    pub fn phis(&self, block: Block<'m>) -> Vec<Value<'m>> {
        let fields = |phi: Value<'m>| match phi.ty().scalar() {
            Some(_) => vec![phi],
            None => self.extractions(phi).map(|(user, _)| user).collect(),
        };
        block.phis().into_iter().flat_map(fields).collect()
    }

    fn extractions(&self, aggregate: Value<'m>) -> impl Iterator<Item = (Value<'m>, u32)> {
        let users = aggregate.users().into_iter().filter(|&user| self.nest.defines(user));
        users.filter_map(|user| match self.source.analyses.kind(user) {
            Kind::Extract(_, field) => Some((user, field)),
            _ => None,
        })
    }

    /// The value that a field of an aggregate is known by.
    pub fn field(&self, aggregate: Value<'m>, field: u32) -> Option<Value<'m>> {
        match self.source.analyses.kind(aggregate) {
            Kind::Insert(_, inserted, value) if inserted == field => Some(value),
            Kind::Insert(rest, ..) => self.field(rest, field),
            Kind::Phi if self.nest.defines(aggregate) => {
                self.extractions(aggregate).find(|found| found.1 == field).map(|found| found.0)
            }
            _ => None,
        }
    }

    /// The incoming values of one of [`Self::phis`], as far as they are known.
    pub fn incoming(&self, phi: Value<'m>) -> Vec<(Block<'m>, Value<'m>)> {
        let Kind::Extract(whole, field) = self.source.analyses.kind(phi) else {
            return phi.incoming();
        };
        let incoming = whole.incoming().into_iter();
        incoming.filter_map(|(from, value)| Some((from, self.field(value, field)?))).collect()
    }

    /// Recognizes `phi + (phi < bound)`, the counter of an inclusive range.
    pub fn saturation(&self, phi: Value<'m>, first: &Symbol) -> Option<Progression> {
        use polynest_model::Predicate::*;
        let parts = |value| match self.source.analyses.kind(value) {
            Kind::Apply(operator, _, args) => Some((operator, args)),
            _ => None,
        };
        let (bound, unsigned) = self.incoming(phi).into_iter().find_map(|(_, next)| {
            let (Operator::Add, terms) = parts(next)? else { return None };
            let step = terms[1 - terms.iter().position(|&term| term == phi)?];
            let (Operator::ZExt, test) = parts(step)? else { return None };
            let test = match parts(test[0])? {
                (Operator::Xor, negated) => parts(negated[0])?,
                test => test,
            };
            let (Operator::ICmp(predicate), sides) = test else { return None };
            let bound = sides[1 - sides.iter().position(|&side| side == phi)?];
            Some((bound, matches!(predicate, Ult | Ule | Ugt | Uge)))
        })?;
        let bound = self.symbols.get(&bound).filter(|bound| {
            self.fixed(bound.term).is_some()
                || self.trace.depth(self.trace.terms[bound.term].place) <= self.frames.len()
        });
        let (Some(View::Int { index: bound, .. }), Some(View::Int { index: first, .. })) =
            (bound?.hint(), first.hint())
        else {
            return None;
        };
        // The first value has often taken such a step itself. Without its stop, that is linear.
        let start = first.rewrite(&|atom| match (atom, atom.cases()?) {
            (Atom::Select(_), (_, a, b)) if (a - b).as_constant().is_some() => Some(a.greatest(b)),
            _ => None,
        });
        let is_last =
            phi.block()?.phis().iter().all(|other| other.ty().scalar() != Some(Scalar::BOOL));
        Some(Progression::UpTo { start, bound: bound.clone(), unsigned, is_last })
    }

    /// The pointer behind a stored word, since `mem::swap` moves pointers as plain words.
    pub fn unworded(&self, stored: Value<'m>) -> Value<'m> {
        match self.source.analyses.kind(stored) {
            Kind::Apply(Operator::PtrToInt, _, pointer)
                if stored.ty().scalar() == Some(Scalar::INDEX) =>
            {
                pointer[0]
            }
            _ => stored,
        }
    }
}

/// Whether a selection is the second value of `1..=n`, which is special for `n == 1`.
pub fn is_second_of_range(condition: &Cond, then: &View, otherwise: &View) -> bool {
    let constant = |view: &View| match view {
        View::Int { index, .. } => index.as_constant(),
        _ => None,
    };
    matches!(condition, Cond::Zero(_)) && [then, otherwise].map(constant) == [Some(1), Some(2)]
}

/// The lesser of a chunk's size and what is left of a slice, guessing that no chunk is short.
pub fn chunk_length(a: &Index, b: &Index, owed: &mut Owed) -> Option<Index> {
    let (size, rest) = if a.is_invariant() { (a, b) } else { (b, a) };
    let taken = rest.part(Var::is_iter);
    let shrinks_by_size = !taken.is_affine() && taken.terms().iter().all(|term| term.1 < 0);
    (size.is_invariant() && shrinks_by_size).then(|| {
        owed.require(Cond::le(size, rest));
        size.clone()
    })
}
