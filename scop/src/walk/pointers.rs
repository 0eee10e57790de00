//! Views of pointer arithmetic.

use super::numbers::signed;
use super::*;

impl<'m> Walker<'_, '_, 'm> {
    /// `a - b` for two pointers.
    pub(super) fn difference(&mut self, a: &View, b: &View, owed: &mut Cond) -> Option<Index> {
        let (View::Pointer(to, a), View::Pointer(from, b)) = (a, b) else { return None };
        let roots = match (to, from) {
            _ if to == from => Index::default(),
            (&Root::Fixed(to), &Root::Fixed(from)) => {
                let distance = self.invariants.distance(from.min(to), from.max(to));
                self.invariants.index(distance) * if from < to { 1 } else { -1 }
            }
            (Root::Row(table, to), Root::Row(other, from)) if table == other => {
                let minus = (from - to).as_constant()?;
                let offset = if minus < 0 { to } else { from }.clone();
                let field =
                    Field { table: *table, offset, ty: Scalar::Pointer, minus: Some(-minus.abs()) };
                self.uniform(field)? * -minus.signum()
            }
            _ => return None,
        };
        signed(&View::Int { index: roots + a - b, exact: false }, 64, owed)
    }

    pub(super) fn offset(
        &mut self,
        base: Value<'m>,
        terms: &[(Value<'m>, i64)],
        constant: i64,
    ) -> Walk<'m, Symbol> {
        let base = self.symbol(base)?;
        let mut bytes = self.constant(constant as u64, Scalar::INDEX);
        let (mut known, mut range) = (Index::from(constant), Some((0i64, 0i64)));
        let mut owed = base.owed.clone();
        let mut indirect = false;
        for &(value, size) in terms {
            let mut index = self.symbol(value)?;
            if self.scalar(value)? != Scalar::INDEX {
                index = self.compute(Operator::SExt, &[index], Scalar::INDEX);
            }
            if let Some(View::Int { index: subscript, .. }) = &index.view {
                (known, owed) = (known + subscript * size, owed.and(&index.owed));
            } else {
                indirect = true;
                let values = self.data_range(index.term, 8);
                range = range
                    .zip(values)
                    .map(|((a, b), (low, high))| (a + low * size, b + high * size));
            }
            let size = self.constant(size as u64, Scalar::INDEX);
            let scaled =
                self.compute(Operator::Mul, &[Symbol::plain(index.term), size], Scalar::INDEX);
            bytes = self.compute(Operator::Add, &[bytes, scaled], Scalar::INDEX);
        }
        let widen = |(a, b): (&Index, &Index)| {
            range.map(|(low, high)| (a + &known + low, b + &known + high))
        };
        let view = match &base.view {
            Some(View::Pointer(root, offset)) if !indirect => {
                Some(View::Pointer(root.clone(), offset + &known))
            }
            Some(either @ View::Either(..)) if !indirect => Some(either.advanced(&known)),
            Some(View::Pointer(Root::Fixed(root), offset)) => {
                Some(View::Indirect(*root, widen((offset, offset))))
            }
            Some(View::Indirect(root, old)) => {
                Some(View::Indirect(*root, old.as_ref().and_then(|(a, b)| widen((a, b)))))
            }
            _ => None,
        };
        let term = self.compute(Operator::Offset, &[base, bytes], Scalar::Pointer).term;
        Ok(Symbol { term, view, owed })
    }

    /// Bounds on data that is small by its type or by masking, as in a look-up table.
    fn data_range(&self, term: TermId, reach: usize) -> Option<(i64, i64)> {
        let Term::Apply(operator, _, args) = &self.trace.terms[term].term else { return None };
        let bits = self.trace.terms[args[0]].ty.bits();
        let constant =
            args.get(1).and_then(|&arg| match self.invariants.scop.exprs[self.fixed(arg)?].op {
                Op::Constant(bits) if bits < 1 << 20 => Some(bits as i64),
                _ => None,
            });
        let inner = || self.data_range(args[0], reach.checked_sub(1)?);
        match operator {
            Operator::ZExt if bits <= 16 => Some((0, (1 << bits) - 1)),
            Operator::SExt if bits <= 16 => Some((-(1 << (bits - 1)), (1 << (bits - 1)) - 1)),
            Operator::ZExt | Operator::SExt => inner().filter(|range| range.0 >= 0),
            Operator::And | Operator::URem => Some((0, constant?)),
            _ => None,
        }
    }
}
