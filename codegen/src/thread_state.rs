//! What each thread has its own copy of: `errno`, and the floating-point controls and flags.
//!
//! The source runs on one thread, so workers borrow the caller's controls and hand their errors
//! and flags back to it.

use super::*;
use polynest_llvm::Platform;

const INT: Scalar = Scalar::Int(32);
const PTHREAD_CANCEL_DISABLE: u64 = 1;

impl<'m> Emitter<'_, 'm> {
    pub(crate) fn errno(&self) -> Value<'m> {
        let function = self.b.module.errno_function().expect("other targets are declined");
        self.b.call_named(function, &[], Some(Scalar::Pointer))
    }

    pub(crate) fn sets_errno(&self) -> bool {
        let (exprs, roots) =
            (&self.scop.exprs, self.scop.statements.iter().flat_map(Statement::roots));
        let sets =
            |id: &ExprId| matches!(exprs[*id].op, Op::Apply(Operator::Library(_, Some(_)), _));
        exprs.reachable(roots).iter().any(sets)
    }

    /// Hides what a library call of our own, such as `malloc`, leaves in `errno`.
    pub(crate) fn keeping_errno<T>(&mut self, emit: impl FnOnce(&mut Self) -> T) -> T {
        let errno = self.errno();
        let before = self.load(INT, errno).aligned(4);
        let result = emit(self);
        self.b.store(before, errno).aligned(4);
        result
    }

    /// Hides calls of the OpenMP runtime, which may set `errno`, and would act on a request to
    /// cancel the thread where it reads a file or waits. The source has no such point.
    pub(crate) fn in_runtime<T>(&mut self, emit: impl FnOnce(&mut Self) -> T) -> T {
        let old = self.variable(self.b.module.constant(0, INT));
        let set =
            |e: &Self, state| e.b.call_named("pthread_setcancelstate", &[state, old], Some(INT));
        set(self, self.b.module.constant(PTHREAD_CANCEL_DISABLE, INT));
        let result = self.keeping_errno(emit);
        set(self, self.load(INT, old));
        result
    }

    /// Adds the error that `emit` leaves, if any, to the count and the sum at `errors`.
    pub(crate) fn collecting_errors(&mut self, errors: Value<'m>, emit: impl FnOnce(&mut Self)) {
        if !self.sets_errno() {
            return emit(self);
        }
        self.keeping_errno(|e| {
            let errno = e.errno();
            e.b.store(e.b.module.constant(0, INT), errno);
            emit(e);
            let error = e.cast(Operator::ZExt, e.load(INT, errno), Scalar::INDEX);
            e.when(Some(e.compare(Predicate::Ne, error, e.b.int(0))), |e| {
                e.b.atomic_add(errors, e.b.int(1));
                e.b.atomic_add(e.offset(errors, 8), error);
            });
        });
    }

    /// Sets `errno` to what the workers collected. Calls with different errors
    /// never run side by side, so that is their mean.
    pub(crate) fn raise(&mut self, errors: Value<'m>) {
        if !self.sets_errno() {
            return;
        }
        let count = self.load(Scalar::INDEX, errors);
        self.when(Some(self.compare(Predicate::Ne, count, self.b.int(0))), |e| {
            let error = e.op(Operator::UDiv, e.load(Scalar::INDEX, e.offset(errors, 8)), count);
            e.b.store(e.cast(Operator::Trunc, error, INT), e.errno());
        });
    }

    /// The rounding mode, the handling of subnormal numbers, and the traps.
    pub(crate) fn float_controls(&self) -> Value<'m> {
        if !self.is_x86() {
            return self.b.intrinsic("aarch64.get.fpcr", &[], &[]);
        }
        let slot = self.variable(self.b.module.constant(0, INT));
        self.b.intrinsic("x86.sse.stmxcsr", &[], &[slot]);
        self.load(INT, slot)
    }

    pub(crate) fn set_float_controls(&self, controls: Value<'m>) {
        if self.is_x86() {
            self.b.intrinsic("x86.sse.ldmxcsr", &[], &[self.variable(controls)]);
        } else {
            self.b.intrinsic("aarch64.set.fpcr", &[], &[controls]);
        }
    }

    /// The register with the flags of the exceptions so far. On x86 it holds the controls too.
    pub(crate) fn float_status(&self) -> Value<'m> {
        if self.is_x86() {
            self.float_controls()
        } else {
            self.b.intrinsic("aarch64.get.fpsr", &[], &[])
        }
    }

    pub(crate) fn set_float_status(&self, status: Value<'m>) {
        if self.is_x86() {
            self.set_float_controls(status);
        } else {
            self.b.intrinsic("aarch64.set.fpsr", &[], &[status]);
        }
    }

    pub(crate) fn is_x86(&self) -> bool {
        match self.b.module.platform().expect("other targets are declined") {
            Platform::X86_64 => true,
            Platform::AArch64 => false,
        }
    }
}
