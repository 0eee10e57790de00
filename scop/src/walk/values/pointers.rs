//! Views of pointer arithmetic.

use super::numbers::ordered;
use super::*;
use polynest_model::Predicate as Compare;

impl<'m> Walker<'_, '_, 'm> {
    /// Compares two addresses by their distance. `ty` says whether they are pointers or integers.
    pub fn compare_pointers(
        &mut self,
        predicate: Compare,
        sides: [&View; 2],
        ty: Scalar,
        owed: &mut Owed,
    ) -> Option<Cond> {
        let distance = self.difference(sides[0], sides[1], owed)?;
        let [View::Pointer(a, a_offset), View::Pointer(b, b_offset)] = sides else { return None };
        if matches!(predicate, Compare::Eq | Compare::Ne) {
            return Some(ordered(predicate, &distance, &0.into()));
        }
        // A limit such as `(char *)-1` lies just below address zero by distance, but above all by order.
        for (root, offset) in [(a, a_offset), (b, b_offset)] {
            let Root::Fixed(pointer) = *root else { continue };
            if a != b || ty != Scalar::Pointer {
                owed.add(Obligation::Ordinary(pointer));
            }
            // An address plus a size, unlike a pointer, may wrap around.
            if ty != Scalar::Pointer && offset.is_invariant() {
                owed.add(Obligation::Ordinary(self.invariants.offset(pointer, offset)));
            }
        }
        // Of two pointers in one entry of a table, the later is taken for the row's end.
        if let (Root::Row(_, a), Root::Row(_, b)) = (a, b) {
            let length = (&distance - a_offset + b_offset) * (a - b).constant().signum();
            owed.require(Cond::non_negative(length));
        }
        Some(ordered(predicate, &distance, &0.into()))
    }

    /// `a - b` for two pointers.
    pub fn difference(&mut self, a: &View, b: &View, owed: &mut Owed) -> Option<Index> {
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
                self.uniform(field, owed)? * -minus.signum()
            }
            _ => return None,
        };
        self.signed(&View::Int { index: roots + a - b, exact: false }, 64, owed)
    }

    pub fn offset(
        &mut self,
        base: Value<'m>,
        terms: &[(Value<'m>, i64)],
        constant: i64,
    ) -> Walk<'m, Symbol> {
        let base = self.symbol(base)?;
        let mut bytes = self.constant(constant as u64, Scalar::INDEX);
        let mut indices = Vec::new();
        for &(value, size) in terms {
            let mut index = self.symbol(value)?;
            if self.scalar(value)? != Scalar::INDEX {
                index = self.compute(Operator::SExt, &[index], Scalar::INDEX);
            }
            let factors = [Symbol::plain(index.term), self.constant(size as u64, Scalar::INDEX)];
            let scaled = self.compute(Operator::Mul, &factors, Scalar::INDEX);
            bytes = self.compute(Operator::Add, &[bytes, scaled], Scalar::INDEX);
            indices.push((index, size));
        }
        let view =
            Guess::derive(|owed| self.offset_view(base.take(owed)?, &indices, constant, owed));
        Ok(Symbol::new(self.compute(Operator::Offset, &[base, bytes], Scalar::Pointer).term, view))
    }

    /// The view of a pointer plus indices times sizes plus a constant.
    fn offset_view(
        &self,
        base: &View,
        indices: &[(Symbol, i64)],
        constant: i64,
        owed: &mut Owed,
    ) -> Option<View> {
        let (mut known, mut range) = (Index::from(constant), Some((0i64, 0i64)));
        let mut is_indirect = false;
        for (index, size) in indices {
            if let Some(View::Int { .. }) = index.hint()
                && let Some(View::Int { index: subscript, .. }) = index.take(owed)
            {
                known = known + subscript * *size;
                continue;
            }
            is_indirect = true;
            range = range.zip(self.data_range(index.term, 8)).and_then(|((a, b), (low, high))| {
                let add = |sum: i64, value: i64| sum.checked_add(value.checked_mul(*size)?);
                add(a, low).zip(add(b, high))
            });
        }
        let widen = |(a, b): (&Index, &Index)| {
            range.map(|(low, high)| (a + &known + low, b + &known + high))
        };
        match base {
            View::Pointer(..) | View::Either(..) if !is_indirect => Some(base.advanced(&known)),
            View::Pointer(Root::Fixed(root), offset) => {
                Some(View::Indirect(*root, widen((offset, offset))))
            }
            View::Indirect(root, old) => {
                Some(View::Indirect(*root, old.as_ref().and_then(|(a, b)| widen((a, b)))))
            }
            _ => None,
        }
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
