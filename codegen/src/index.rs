//! Polynomials and conditions as 64-bit scalar arithmetic.

use super::*;

impl<'m> Emitter<'_, 'm> {
    /// Adds the slowest-changing terms first, so that the host can hoist and share partial sums.
    pub(crate) fn index(&mut self, index: &Index) -> Value<'m> {
        if let Some(constant) = index.as_constant() {
            return self.b.int(constant);
        }
        if let Some(&value) = self.indices.get(index) {
            return value;
        }
        let value = match index.terms() {
            _ if index.constant() != 0 => {
                let (rest, constant) =
                    (self.index(&(index - index.constant())), self.b.int(index.constant()));
                self.arithmetic(Operator::Add, rest, constant, index)
            }
            [(monomial, 1)] if monomial.len() == 1 => self.atom(&monomial[0]),
            [(monomial, coefficient)] => {
                let (last, rest) = monomial.split_last().expect("a monomial has an atom");
                let factor = rest
                    .iter()
                    .fold(Index::from(*coefficient), |product, atom| product * atom.clone());
                let (factor, last) = (self.index(&factor), self.index(&last.clone().into()));
                self.arithmetic(Operator::Mul, last, factor, index)
            }
            terms => {
                let last = terms.iter().max_by_key(|term| fastest(&term.0)).expect("it has terms");
                let last = Index::from_terms([last.clone()], 0);
                let (rest, last) = (self.index(&(index - &last)), self.index(&last));
                self.arithmetic(Operator::Add, rest, last, index)
            }
        };
        self.indices.insert(index.clone(), value);
        value
    }

    fn atom(&mut self, atom: &Atom) -> Value<'m> {
        match atom {
            Atom::Var(var) => {
                let value = *self.vars.get(var).unwrap_or_else(|| panic!("{var:?} has no value"));
                match value.ty().scalar() {
                    Some(Scalar::Pointer) => self.cast(Operator::PtrToInt, value, Scalar::INDEX),
                    _ => self.cast(Operator::SExt, value, Scalar::INDEX),
                }
            }
            Atom::Div(div) => {
                let value = self.index(&div.0);
                self.div_floor(value, div.1)
            }
            Atom::Min(pair) | Atom::Max(pair) => {
                let (a, b) = (self.index(&pair.0), self.index(&pair.1));
                self.extreme(if matches!(atom, Atom::Min(_)) { "smin" } else { "smax" }, a, b)
            }
            Atom::Select(cases) => {
                let (condition, a, b) =
                    (self.cond(&cases.0), self.index(&cases.1), self.index(&cases.2));
                self.select(condition, a, b)
            }
        }
    }

    pub(crate) fn div_floor(&self, value: Value<'m>, divisor: i64) -> Value<'m> {
        if divisor.count_ones() == 1 {
            return self.op(Operator::AShr, value, self.b.int(divisor.trailing_zeros().into()));
        }
        // For a negative value, `floor(v / d) == !(!v / d)`.
        let sign = self.op(Operator::AShr, value, self.b.int(63));
        let quotient =
            self.op(Operator::UDiv, self.op(Operator::Xor, value, sign), self.b.int(divisor));
        self.op(Operator::Xor, quotient, sign)
    }

    pub(crate) fn cond(&mut self, condition: &Cond) -> Value<'m> {
        self.formula(condition, &mut |emitter, index, predicate| {
            let value = emitter.index(index);
            emitter.compare(predicate, value, emitter.b.int(0))
        })
    }

    /// `None` for a condition that always holds.
    pub(crate) fn test(&mut self, condition: &Cond) -> Option<Value<'m>> {
        (!condition.is_true()).then(|| self.cond(condition))
    }

    /// Joins the scalars or vectors that `comparison` gives for comparing each polynomial with zero.
    pub(crate) fn formula(
        &mut self,
        condition: &Cond,
        comparison: &mut dyn FnMut(&mut Self, &Index, Predicate) -> Value<'m>,
    ) -> Value<'m> {
        let (members, operator) = match condition {
            Cond::NonNegative(index) => return comparison(self, index, Predicate::Sge),
            Cond::Zero(index) => return comparison(self, index, Predicate::Eq),
            Cond::All(members) => (members, Operator::And),
            Cond::Any(members) => (members, Operator::Or),
        };
        let mut values: Vec<_> =
            members.iter().map(|member| self.formula(member, comparison)).collect();
        values.sort_by_key(|value| value.ty().lanes());
        let join = |a: Value<'m>, b: Value<'m>| {
            self.op(operator.clone(), self.b.splat(a, b.ty().lanes()), b)
        };
        values.into_iter().reduce(join).unwrap_or(self.truth(operator == Operator::And))
    }

    /// `pointer + bytes`, with the constant last so that it folds into the instruction.
    pub(crate) fn advance(&mut self, pointer: Value<'m>, bytes: &Index) -> Value<'m> {
        let varying = bytes - bytes.constant();
        let fastest = varying.terms().iter().map(|term| fastest(&term.0)).max().flatten();
        let inner = varying.part(|var| Some(var) == fastest);
        let pointer = [varying - &inner, inner].iter().filter(|part| !part.is_zero()).fold(
            pointer,
            |pointer, part| {
                let part = self.index(part);
                self.op(Operator::Offset, pointer, part)
            },
        );
        self.offset(pointer, bytes.constant())
    }
}

/// The fastest-changing variable in a term.
fn fastest(monomial: &Monomial) -> Option<Var> {
    let found = std::cell::Cell::new(None);
    for atom in monomial {
        atom.mentions(&|var| {
            found.set(found.get().max(Some(var)));
            false
        });
    }
    found.get()
}
