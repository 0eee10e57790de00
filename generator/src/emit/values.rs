//! Expressions and conditions.

use super::Printer;
use crate::program::{Condition, Expression, IndexType, Operation, Type};

impl Printer<'_> {
    /// An expression of type `ty` that binds at least as tightly as a cast.
    pub(super) fn value(&mut self, expression: &Expression, ty: Type) -> String {
        let syntax = self.syntax;
        match expression {
            &Expression::Constant(value) => syntax.literal(value, ty),
            // A cast even to `long`, since all the variables may be narrower.
            Expression::Index(index) => {
                syntax.cast(&format!("({})", self.signed(index, IndexType::Long)), ty)
            }
            Expression::Quotient(dividend, divisor) => {
                let [dividend, divisor] = [dividend, divisor]
                    .map(|index| self.value(&Expression::Index(index.clone()), Type::I64));
                syntax.cast(&format!("({dividend} / {divisor})"), ty)
            }
            Expression::FieldQuotient { dividend, field, unit } => {
                let [dividend, unit] = [dividend, unit]
                    .map(|index| self.value(&Expression::Index(index.clone()), Type::I64));
                let field = self.value(&Expression::Field(field.clone()), Type::I64);
                syntax.cast(&format!("({dividend} / ({field} / {unit}))"), ty)
            }
            Expression::Field(field) => syntax.cast(&self.field(field, false), ty),
            Expression::Read(place) => {
                syntax.convert(self.place(place), self.program.type_of(place), ty)
            }
            Expression::Apply(operation, operands) => match (*operation, operands.as_slice()) {
                (Operation::Via(inner), [operand]) => {
                    syntax.convert(self.value(operand, inner), inner, ty)
                }
                (Operation::Call { inlined }, [operand]) => self.call(operand, ty, inlined),
                _ => {
                    let is_small = operands.iter().all(|operand| self.is_small(operand));
                    syntax.operate(*operation, &self.values(operands, ty), ty, is_small)
                }
            },
        }
    }

    pub(super) fn condition(&mut self, condition: &Condition) -> String {
        match condition {
            Condition::NonNegative(value) => self.comparison(value, ">="),
            Condition::Zero(value) => self.comparison(value, "=="),
            Condition::Even(value) => {
                // Adding has the same parity as subtracting, and cannot wrap around.
                let (positive, negative) = value.split();
                format!("({}) % 2 == 0", self.natural(&(positive + negative)))
            }
            Condition::NonZero(value) => self.comparison(value, "!="),
            Condition::Congruent { value, modulus, remainder } => {
                format!("({}) % {modulus} == {remainder}", self.natural(value))
            }
            Condition::Not(inner) => format!("!({})", self.condition(inner)),
            Condition::Joined(operator, parts) => {
                format!(
                    "({}) {operator} ({})",
                    self.condition(&parts[0]),
                    self.condition(&parts[1])
                )
            }
            Condition::Less(ty, left, right) => {
                format!("{} < {}", self.value(left, *ty), self.value(right, *ty))
            }
        }
    }

    fn values(&mut self, expressions: &[Expression], ty: Type) -> Vec<String> {
        expressions.iter().map(|expression| self.value(expression, ty)).collect()
    }

    /// Whether it fits in 16 bits.
    fn is_small(&self, expression: &Expression) -> bool {
        match expression {
            Expression::Read(place) => self.program.type_of(place).bits() <= 16,
            &Expression::Constant(value) => i16::try_from(value).is_ok(),
            _ => false,
        }
    }

    fn call(&mut self, value: &Expression, ty: Type, inlined: bool) -> String {
        let Expression::Apply(operation, operands) = value else { return self.value(value, ty) };
        if matches!(operation, Operation::Via(_) | Operation::Call { .. }) {
            return self.value(value, ty);
        }
        let arguments = self.values(operands, ty).join(", ");
        let name = format!("helper_{}_{}", self.program.seed, self.helpers.len());
        let parameters: Vec<String> = (0..operands.len()).map(|n| format!("x{n}")).collect();
        let result = self.syntax.operate(*operation, &parameters, ty, false);
        self.helpers.push(self.syntax.helper(&name, ty, &parameters, &result, inlined));
        format!("{name}({arguments})")
    }
}
