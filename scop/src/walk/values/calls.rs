//! Calls of libm, and of the runtime routine that repairs a complex product.

use super::*;
use polynest_llvm::Kind;

impl<'m> Walker<'_, '_, 'm> {
    pub fn call(
        &mut self,
        call: Value<'m>,
        name: String,
        arguments: &[Value<'m>],
        pure: bool,
        builtin: bool,
    ) -> Walk<'m, Symbol> {
        let ty = call.ty().scalar().filter(|ty| ty.is_float());
        let stem = if ty == Some(Scalar::Float) { name.strip_suffix('f') } else { Some(&name[..]) };
        let known = builtin
            && arguments.iter().all(|argument| argument.ty() == call.ty())
            && self.source.analyses.has_library_function(self.nest.header().function(), &name);
        let (Some(ty), Some(errno), true) = (ty, stem.and_then(error_of), known) else {
            return Err(Reason::Call(name).at(call).into());
        };
        let (errno, args) = (Some(errno).filter(|_| !pure), self.symbols_of(arguments)?);
        let symbol = self.compute(Operator::Library(name, errno), &args, ty);
        let Some(errno) = errno else {
            self.record_effect(call, Effect::Nothing);
            return Ok(symbol);
        };
        self.facts.learn(Fact::Error(errno));
        if self.facts.has_mixed_errors() {
            self.record_effect(call, Effect::OrderedCall);
            return Ok(self.in_source_order(symbol, ty));
        }
        self.record_effect(call, Effect::Call(symbol.term));
        Ok(symbol)
    }

    /// `errno` keeps the last of different errors. So each such call passes its result through one
    /// cell, whose dependences keep the calls in order and leave the rest of the nest free.
    fn in_source_order(&mut self, call: Symbol, ty: Scalar) -> Symbol {
        let turn = self.trace.turn.clone().unwrap_or_else(|| self.trace.new_temporary(0));
        self.trace.turn = Some(turn.clone());
        let bits = Scalar::Int(ty.bits());
        let convert = |walker: &mut Self, value, steps: [(Operator, Scalar); 2]| {
            steps.into_iter().fold(value, |value: Symbol, (operator, to)| {
                match walker.trace.terms[value.term].ty == to {
                    true => value,
                    false => walker.compute(operator, &[value], to),
                }
            })
        };
        let word =
            convert(self, call, [(Operator::BitCast, bits), (Operator::ZExt, Scalar::INDEX)]);
        self.write_scalar(turn.clone(), word.term);
        let word = self.read_scalar(turn, Scalar::INDEX);
        let value = convert(self, word, [(Operator::Trunc, bits), (Operator::BitCast, ty)]);
        let own = self.trace.new_temporary(self.frames.len());
        self.write_scalar(own.clone(), value.term);
        self.read_scalar(own, ty)
    }

    /// The arguments of a call that C makes when both parts of a complex product came out as NaN.
    pub fn complex_product(&self, call: Value<'m>) -> Option<Vec<Value<'m>>> {
        let Kind::Call { name, arguments, builtin: true, .. } = self.source.analyses.kind(call)
        else {
            return None;
        };
        let ty = arguments.first()?.ty().scalar().filter(|ty| ty.is_float())?;
        (name == Operator::complex_routine(ty) && arguments.len() == 4).then_some(arguments)
    }
}

/// What a function of libm may leave in `errno`. It has no other effect.
fn error_of(function: &str) -> Option<Errno> {
    Some(match function {
        "sqrt" | "sin" | "cos" | "tan" | "asin" | "acos" | "acosh" | "fmod" => Errno::Domain,
        "exp" | "exp2" | "exp10" | "expm1" | "sinh" | "cosh" | "tanh" | "atan" | "atan2"
        | "asinh" | "hypot" | "erf" | "erfc" | "cbrt" | "fdim" => Errno::Range,
        "log" | "log2" | "log10" | "log1p" | "pow" | "atanh" | "tgamma" => Errno::Either,
        _ => return None,
    })
}
