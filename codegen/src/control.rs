//! Structured control flow, and shorthands for integer instructions.

use super::*;

impl<'m> Emitter<'_, 'm> {
    pub(crate) fn op(&self, operator: Operator, a: Value<'m>, b: Value<'m>) -> Value<'m> {
        self.b.apply(&operator, 0, &[a, b], Scalar::INDEX)
    }

    pub(crate) fn compare(&self, predicate: Predicate, a: Value<'m>, b: Value<'m>) -> Value<'m> {
        self.op(Operator::ICmp(predicate), a, b)
    }

    pub(crate) fn cast(&self, operator: Operator, value: Value<'m>, to: Scalar) -> Value<'m> {
        self.b.apply(&operator, 0, &[value], to)
    }

    pub(crate) fn select(&self, condition: Value<'m>, a: Value<'m>, b: Value<'m>) -> Value<'m> {
        let lanes = condition.ty().lanes().max(a.ty().lanes()).max(b.ty().lanes());
        let args = [condition, self.b.splat(a, lanes), self.b.splat(b, lanes)];
        self.b.apply(&Operator::Select, 0, &args, Scalar::INDEX)
    }

    pub(crate) fn extreme(&self, name: &str, a: Value<'m>, b: Value<'m>) -> Value<'m> {
        self.op(Operator::Intrinsic(name.into()), a, b)
    }

    /// Whether two values have different bits.
    pub(crate) fn differ(&self, a: Value<'m>, b: Value<'m>, ty: Scalar) -> Value<'m> {
        let [a, b] = [a, b].map(|value| {
            if ty.is_float() {
                self.cast(Operator::BitCast, value, Scalar::Int(ty.bits()))
            } else {
                value
            }
        });
        self.cast(Operator::Freeze, self.compare(Predicate::Ne, a, b), Scalar::BOOL)
    }

    pub(crate) fn truth(&self, value: bool) -> Value<'m> {
        self.b.module.constant(value.into(), Scalar::BOOL)
    }

    pub(crate) fn offset(&self, pointer: Value<'m>, bytes: i64) -> Value<'m> {
        if bytes == 0 { pointer } else { self.op(Operator::Offset, pointer, self.b.int(bytes)) }
    }

    pub(crate) fn load(&self, ty: Scalar, pointer: Value<'m>) -> Value<'m> {
        self.b.load(self.b.module.scalar_type(ty), pointer)
    }

    pub(crate) fn variable(&self, first: Value<'m>) -> Value<'m> {
        let slot = self.b.slot(first.ty(), 1, 8);
        self.b.store(first, slot);
        slot
    }

    /// Runs `emit`, and forgets the values that it made, as they may not dominate what follows.
    pub(crate) fn scoped<T>(&mut self, emit: impl FnOnce(&mut Self) -> T) -> T {
        let (indices, invariants) = (self.indices.clone(), self.invariants.clone());
        let result = emit(self);
        (self.indices, self.invariants) = (indices, invariants);
        result
    }

    pub(crate) fn either(&mut self, condition: Value<'m>, mut emit: impl FnMut(&mut Self, bool)) {
        let (sides, join) = ([self.b.new_block(), self.b.new_block()], self.b.new_block());
        self.b.branch(condition, sides[0], sides[1]);
        for (block, side) in sides.into_iter().zip([true, false]) {
            self.b.move_to(block);
            self.scoped(|emitter| emit(emitter, side));
            self.b.jump(join);
        }
        self.b.move_to(join);
    }

    pub(crate) fn when(&mut self, condition: Option<Value<'m>>, emit: impl FnOnce(&mut Self)) {
        let Some(condition) = condition else { return emit(self) };
        let mut emit = Some(emit);
        self.either(condition, |emitter, side| {
            emit.take_if(|_| side).into_iter().for_each(|emit| emit(emitter))
        });
    }

    /// What `emit` gives where the condition holds, and zero elsewhere.
    pub(crate) fn value_when(
        &mut self,
        condition: Option<Value<'m>>,
        ty: Scalar,
        emit: impl FnOnce(&mut Self) -> Value<'m>,
    ) -> Value<'m> {
        if condition.is_none() {
            return emit(self);
        }
        let slot = self.variable(self.b.module.constant(0, ty));
        self.when(condition, |emitter| {
            let value = emit(emitter);
            emitter.b.store(value, slot);
        });
        self.load(ty, slot)
    }

    /// `for (n = first; n <= last;) n = body(n)`. Returns the first value past the end.
    pub(crate) fn repeat(
        &mut self,
        first: Value<'m>,
        last: Value<'m>,
        body: impl FnOnce(&mut Self, Value<'m>) -> Value<'m>,
    ) -> Value<'m> {
        let (before, header, after) = (self.b.block(), self.b.new_block(), self.b.new_block());
        self.b.branch(self.compare(Predicate::Sle, first, last), header, after);
        self.b.move_to(header);
        let counter = self.b.phi(first.ty(), &[(before, first)]);
        let next = self.scoped(|emitter| body(emitter, counter));
        let latch = self.b.block();
        counter.add_incoming(latch, next);
        let branch = self.b.branch(self.compare(Predicate::Sle, next, last), header, after);
        branch.add_loop_properties(&[
            ("llvm.loop.isvectorized", true),
            ("llvm.loop.unroll.disable", false),
        ]);
        self.b.move_to(after);
        self.b.phi(first.ty(), &[(before, first), (latch, next)])
    }

    /// `for (n = first; n <= last; n += step) body(n)`
    pub(crate) fn count_up(
        &mut self,
        first: Value<'m>,
        last: Value<'m>,
        step: i64,
        body: impl FnOnce(&mut Self, Value<'m>),
    ) -> Value<'m> {
        self.repeat(first, last, |emitter, counter| {
            body(emitter, counter);
            emitter.op(Operator::Add, counter, emitter.b.int(step))
        })
    }
}
