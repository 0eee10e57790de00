//! Divisions and calls, which only active lanes may trap on or set `errno` in.

use super::*;
use crate::masks::Mask;

/// Branch weights for a path that only errors and NaNs take.
const RARE: [u32; 2] = [1, 1 << 20];

impl<'m> Emitter<'_, 'm> {
    pub(crate) fn with_effects(
        &mut self,
        operator: &Operator,
        flags: u32,
        args: &[Value<'m>],
        ty: Scalar,
        active: Mask<'m>,
    ) -> Value<'m> {
        match operator {
            Operator::Library(_, errno) if operator.is_square_root() => {
                if errno.is_some() {
                    self.report_negative(operator, args[0], ty, active);
                }
                self.compute(&Operator::Intrinsic("sqrt".into()), flags, args, ty)
            }
            Operator::Library(..) => self.call_each(operator, flags, args, ty, active),
            Operator::ComplexProduct(part) => self.complex_product(*part, args, ty, active),
            _ => {
                let divisor = args[1];
                let is_safe = divisor.is_constant()
                    && ![0, u64::MAX]
                        .map(|bits| self.b.module.constant(bits, ty))
                        .contains(&divisor);
                let divisor = active.filter(|_| !is_safe).map_or(divisor, |active| {
                    self.select(active, divisor, self.b.module.constant(1, ty))
                });
                self.b.apply(operator, flags, &self.widen(&[args[0], divisor]), ty)
            }
        }
    }

    /// Lets the library set `errno` if the square root of an active lane fails. It tests bits, since
    /// a comparison of vectors raises the invalid exception for a NaN, and a square root does not.
    fn report_negative(
        &mut self,
        root: &Operator,
        number: Value<'m>,
        ty: Scalar,
        active: Mask<'m>,
    ) {
        let integer = Scalar::Int(ty.bits());
        let bits = self.cast(Operator::BitCast, number, integer);
        let is = |e: &Self, predicate, bound: f64| {
            let bound = e.b.module.constant(ty.bits_of(bound), integer);
            Some(e.compare(predicate, bits, e.b.splat(bound, bits.ty().lanes())))
        };
        self.rarely(self.both(active, is(self, Predicate::Slt, 0.0)), |e| {
            let negative =
                e.both(is(e, Predicate::Ugt, -0.0), is(e, Predicate::Ule, f64::NEG_INFINITY));
            let minus_one = e.b.module.constant(ty.bits_of(-1.0), ty);
            e.rarely(e.both(active, negative), |e| {
                // LLVM would add an instruction for this root, and move that ahead of the test.
                e.b.apply(root, 0, &[minus_one], ty).add_call_attribute("nobuiltin");
            });
        });
    }

    /// Runs `emit` if any lane is active, which is not expected.
    pub(crate) fn rarely(&mut self, active: Mask<'m>, emit: impl FnOnce(&mut Self)) {
        let (any, before) = (active.map(|active| self.any(active)), self.b.block());
        self.when(any, emit);
        any.iter().for_each(|_| before.terminator().set_weights(RARE));
    }

    fn call_each(
        &mut self,
        operator: &Operator,
        flags: u32,
        args: &[Value<'m>],
        ty: Scalar,
        active: Mask<'m>,
    ) -> Value<'m> {
        let lanes = args.iter().map(|arg| arg.ty().lanes()).max().unwrap_or(1);
        let each = (0..lanes).map(|lane| {
            let active =
                active.map(
                    |active| if lanes == 1 { self.any(active) } else { self.b.lane(active, lane) },
                );
            let args: Vec<_> = args.iter().map(|&arg| self.b.lane(arg, lane)).collect();
            self.value_when(active, ty, |emitter| emitter.b.apply(operator, flags, &args, ty))
        });
        let each: Vec<_> = each.collect();
        self.b.vector(&each)
    }

    /// The routine is pure, so once any lane needs it, a loop calls it for all.
    fn complex_product(
        &mut self,
        part: u32,
        args: &[Value<'m>],
        ty: Scalar,
        active: Mask<'m>,
    ) -> Value<'m> {
        let args = self.widen(args);
        let result = self.lane_slot(args[0].ty(), args.len());
        let found =
            self.variable(self.b.splat(self.b.module.constant(0, ty), args[0].ty().lanes()));
        self.rarely(active, |e| {
            let routine =
                e.b.module.function(Operator::complex_routine(ty)).expect("the source calls it");
            let slots: Vec<_> = (0..args.len()).map(|n| e.lane_slot(args[n].ty(), n)).collect();
            args.iter().zip(&slots).for_each(|(&arg, &slot)| _ = e.b.store(arg, slot));
            let last = e.b.int((args[0].ty().lanes() - 1) * ty.bytes());
            e.count_up(e.b.int(0), last, ty.bytes(), |e, bytes| {
                let at = |slot| e.op(Operator::Offset, slot, bytes);
                let args: Vec<_> = slots.iter().map(|&slot| e.load(ty, at(slot))).collect();
                let pair = e.b.call(routine, &args);
                let value = match pair.ty().lanes() {
                    1 => e.b.field(pair, part),
                    _ => e.b.lane(pair, part.into()),
                };
                e.b.store(value, at(result));
            });
            e.b.store(e.b.load(args[0].ty(), result), found);
        });
        self.b.load(args[0].ty(), found)
    }
}
