//! Floating-point operations, in a form that leaves LLVM no choice of rounding.

use super::*;
use polynest_model::fast_math::{CONTRACT, REASSOCIATE};

impl<'m> Emitter<'_, 'm> {
    /// An operation of the source. Lifting has fused what the host would fuse, so unless the
    /// source allows any order, no later pass may fuse or split anything.
    pub(crate) fn compute(
        &self,
        operator: &Operator,
        flags: u32,
        args: &[Value<'m>],
        ty: Scalar,
    ) -> Value<'m> {
        if let Some(whole) = args.first().and_then(|&arg| self.whole_register(operator, arg)) {
            let lanes = args[0].ty().lanes();
            let repeat = |&arg: &Value<'m>| {
                self.opaque(self.b.shuffle(arg, arg, (0..whole).map(|lane| lane % lanes)))
            };
            let wide =
                self.compute(operator, flags, &args.iter().map(repeat).collect::<Vec<_>>(), ty);
            return self.b.shuffle(wide, wide, 0..lanes);
        }
        if flags & REASSOCIATE != 0 {
            return self.b.apply(operator, flags, args, ty);
        }
        let apply = |operator: &Operator, args: &[Value<'m>]| {
            self.b.apply(operator, flags & !CONTRACT, args, ty)
        };
        match operator {
            // LLVM splits `fmuladd` if the factors turn out constant, and fuses it if all three do.
            Operator::Intrinsic(name) if name == "fmuladd" => {
                if self.job.target.fused_multiply_add {
                    apply(&Operator::Intrinsic("fma".into()), args)
                } else {
                    apply(&Operator::FAdd, &[apply(&Operator::FMul, &args[..2]), args[2]])
                }
            }
            // With `-ffp-contract=fast`, the back end fuses whatever the flags say.
            Operator::FMul if flags & CONTRACT != 0 => self.opaque(apply(operator, args)),
            _ => apply(operator, args),
        }
    }

    /// The lanes of the register that holds an operand, if the back end would fill some of them with
    /// values of its own, which may raise exceptions. On x86 that happens to a pair of `float`.
    fn whole_register(&self, operator: &Operator, operand: Value<'m>) -> Option<i64> {
        let is_pair = operand.ty() == self.b.module.vector_type(Scalar::Float, 2);
        let is_quiet = matches!(
            operator,
            Operator::FPExt | Operator::FNeg | Operator::BitCast | Operator::Freeze
        );
        (is_pair && self.is_x86() && !is_quiet && !operator.is_call()).then_some(4)
    }

    /// The same floating-point value, of which the optimizer knows nothing. It takes no instruction.
    pub(crate) fn opaque(&self, value: Value<'m>) -> Value<'m> {
        self.b.intrinsic("arithmetic.fence", &[value.ty()], &[value])
    }
}
