//! Hands each instruction to the part of the walk that knows its kind.

use super::*;
use idioms::{flang, maxima};
use memory::{Content, is_allocator};

/// What visiting an instruction takes from the budget, beside the size of its view.
pub const INSTRUCTION_COST: usize = 24;

impl<'m> Walker<'_, '_, 'm> {
    /// Executes an instruction other than a terminator.
    pub fn instruction(&mut self, value: Value<'m>) -> Walk<'m, ()> {
        self.charge(INSTRUCTION_COST)?;
        let Some(symbol) = self.execute(value)? else { return Ok(()) };
        self.charge(symbol.size())?;
        if let Some(expr) = self.fixed(symbol.term) {
            self.invariants.label(expr, value);
        }
        self.symbols.insert(value, symbol);
        Ok(())
    }

    /// Returns the symbol of the instruction's result, if that is a scalar that has none yet.
    fn execute(&mut self, value: Value<'m>) -> Walk<'m, Option<Symbol>> {
        let mark = self.trace.ledger.mark();
        match self.source.analyses.kind(value) {
            Kind::Load(pointer) => {
                let (pointer, ty) = (self.symbol(pointer)?, self.scalar(value)?);
                let symbol = self.load(&pointer, ty, value)?;
                self.learn_elements(mark);
                return Ok(Some(symbol));
            }
            Kind::Store { pointer, .. } if self.passed_slot(pointer).is_some() => {
                self.record_effect(value, Effect::Argument);
            }
            Kind::Store { value: stored, pointer } => {
                let (stored, pointer) =
                    (self.symbol(self.unworded(stored))?, self.symbol(pointer)?);
                self.store(&pointer, stored, value)?;
                self.learn_elements(mark);
            }
            Kind::Call { name, arguments, .. }
                if let (flang::ASSIGN, &[to, from, _, _]) = (&name[..], &arguments[..]) =>
            {
                self.assignment(value, to, from)?;
                self.learn_elements(mark);
            }
            Kind::Fill { pointer, byte, length } => {
                let args = self.symbols_of(&[pointer, byte, length])?;
                self.block_write(value, &args[0], Content::Byte(&args[1]), &args[2])?;
            }
            Kind::Copy { to, from, length } => {
                let args = self.symbols_of(&[to, from, length])?;
                self.block_write(value, &args[0], Content::CopyOf(&args[1]), &args[2])?;
            }
            Kind::Call { name, arguments, builtin: true, .. } if is_allocator(&name) => {
                self.allocator(value, &name, &arguments)?;
            }
            Kind::Lifetime(slot) => self.record_effect(value, Effect::Lifetime(slot)),
            Kind::Hint => self.record_effect(value, Effect::Nothing),
            // Each part of its result is computed where it is extracted.
            Kind::Call { .. } if self.complex_product(value).is_some() => {
                self.record_effect(value, Effect::Nothing);
            }
            Kind::Phi | Kind::Insert(..) => {}
            kind => return self.evaluate(value, kind).map(Some),
        }
        Ok(None)
    }

    /// The result of an instruction that touches no array.
    fn evaluate(&mut self, value: Value<'m>, kind: Kind<'m>) -> Walk<'m, Symbol> {
        Ok(match kind {
            Kind::Apply(operator, flags, operands) => {
                let (operator, operands) = match self.as_maximum(&operator, &operands) {
                    Some(pair) => (maxima::maximum(), pair.to_vec()),
                    None => (operator, operands),
                };
                let (ty, args) = (self.scalar(value)?, self.symbols_of(&operands)?);
                match self.fused(&operator, flags, &operands)? {
                    Some(args) => {
                        self.apply(Operator::Intrinsic("fmuladd".into()), flags, &args, ty, false)
                    }
                    None => self.apply(operator, flags, &args, ty, value.is_signed_exact()),
                }
            }
            Kind::Offset(base, terms, constant) => self.offset(base, &terms, constant)?,
            Kind::Extract(call, part) if let Some(arguments) = self.complex_product(call) => {
                let (ty, args) = (self.scalar(value)?, self.symbols_of(&arguments)?);
                self.compute(Operator::ComplexProduct(part), &args, ty)
            }
            Kind::Extract(aggregate, field) => {
                self.symbol(self.field(aggregate, field).ok_or(Reason::Type.at(value))?)?
            }
            Kind::IsClass(number, mask) => self.is_class(number, mask)?,
            Kind::Power(number, exponent) => self.power(number, exponent)?,
            Kind::Call { name, arguments, pure, builtin } => {
                self.call(value, name, &arguments, pure, builtin)?
            }
            Kind::Ordered => return Err(Reason::Ordered.at(value).into()),
            _ if value.operands().iter().chain([&value]).any(|v| v.ty().scalar().is_none()) => {
                return Err(Reason::Type.at(value).into());
            }
            _ => return Err(Reason::Instruction.at(value).into()),
        })
    }
}
