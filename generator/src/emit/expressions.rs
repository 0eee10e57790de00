//! Values and array elements as C that is defined for all operands.

use super::{Printer, type_name};
use crate::program::{Expression, IndexType, Layout, Operation, Place, Subscript, Type};

impl Printer<'_> {
    pub(super) fn assignment(&mut self, place: &Place, ty: Type, value: &Expression) -> String {
        let value = convert(self.value(value, ty), ty, self.type_of(place));
        format!("{} = {value};", self.place(place))
    }

    /// An expression of type `ty` that binds at least as tightly as a cast.
    pub(super) fn value(&mut self, expression: &Expression, ty: Type) -> String {
        match expression {
            &Expression::Constant(value) => match ty {
                Type::F64 => format!("{:?}", value as f64 / 16.0),
                Type::F32 => format!("{:?}f", value as f64 / 16.0),
                _ => convert(value.to_string(), Type::I32, ty),
            },
            Expression::Index(index) => {
                format!("({})({})", type_name(ty), self.signed(index, IndexType::Long))
            }
            Expression::Read(place) => {
                convert(self.place(place), self.type_of(place).promoted(), ty)
            }
            Expression::Apply(operation, operands) => self.apply(*operation, operands, ty),
        }
    }

    fn apply(&mut self, operation: Operation, operands: &[Expression], ty: Type) -> String {
        let operand_type = if let Operation::Via(inner) = operation { inner } else { ty };
        let texts: Vec<String> =
            operands.iter().map(|operand| self.value(operand, operand_type)).collect();
        let is_narrow = |operand: &Expression| match operand {
            Expression::Read(place) => self.type_of(place) != self.type_of(place).promoted(),
            _ => matches!(operand, Expression::Constant(_)),
        };
        let may_overflow = matches!(ty, Type::I32 | Type::I64) && !operands.iter().all(is_narrow);
        let name = type_name(ty);
        let arithmetic = |a: &str, operator: char, b: &str| match may_overflow {
            true => format!("({name})((unsigned {name}){a} {operator} {b})"),
            false => format!("({a} {operator} {b})"),
        };
        let suffix = if ty == Type::F32 { "f" } else { "" };
        match (operation, texts.as_slice()) {
            (Operation::Add, [a, b]) => arithmetic(a, '+', b),
            (Operation::Subtract, [a, b]) => arithmetic(a, '-', b),
            (Operation::Multiply, [a, b]) => arithmetic(a, '*', b),
            (Operation::Divide, [a, b]) if ty.is_float() => format!("({a} / {b})"),
            (Operation::Divide, [a, b]) => format!("({b} > 0 ? {a} / {b} : {a})"),
            (Operation::Min, [a, b]) => format!("MIN({a}, {b})"),
            (Operation::Max, [a, b]) => format!("MAX({a}, {b})"),
            (Operation::Abs, [a]) if ty.is_float() => format!("__builtin_fabs{suffix}({a})"),
            (Operation::Abs, [a]) => format!("({a} < 0 ? {} : {a})", arithmetic("0", '-', a)),
            (Operation::Sqrt, [a]) => format!("__builtin_sqrt{suffix}({a})"),
            (Operation::Xor, [a, b]) => format!("({a} ^ {b})"),
            (Operation::Halve, [a]) => format!("({a} >> 1)"),
            (Operation::Select, [a, b, c, d]) => format!("({a} < {b} ? {c} : {d})"),
            (Operation::Via(inner), [a]) => convert(a.clone(), inner, ty),
            _ => panic!("{operation:?} does not take {} operands", operands.len()),
        }
    }

    fn type_of(&self, place: &Place) -> Type {
        match *place {
            Place::Scalar(scalar) => self.program.scalars[scalar],
            Place::Element(array, _) => self.program.arrays[array].element,
        }
    }

    fn place(&mut self, place: &Place) -> String {
        let (array, subscripts) = match place {
            &Place::Scalar(scalar) => {
                self.scalars.insert(scalar);
                return format!("s{scalar}");
            }
            Place::Element(array, subscripts) => (*array, subscripts),
        };
        let indices: Vec<String> =
            subscripts.iter().map(|subscript| self.subscript(subscript)).collect();
        let brackets = match self.program.arrays[array].layout {
            Layout::Flat => self.horner(array, &indices, 0),
            Layout::Pitched => format!(
                "{} * a{array}_pitch + {}",
                group(&indices[0]),
                group(&self.horner(array, &indices, 1))
            ),
            Layout::RowPointers => format!("{}][{}", indices[0], self.horner(array, &indices, 1)),
            Layout::VariableLength | Layout::Fixed => indices.join("]["),
        };
        format!("a{array}[{brackets}]")
    }

    /// The row-major offset of the indices from dimension `first` on.
    fn horner(&mut self, array: usize, indices: &[String], first: usize) -> String {
        let inner = indices.iter().zip(self.dimensions(array)).skip(first + 1);
        inner.fold(indices[first].clone(), |offset, (index, extent)| {
            // Each index adds before it subtracts, so it needs no parentheses here.
            format!("{} * {} + {index}", group(&offset), group(&self.natural(extent)))
        })
    }

    fn subscript(&mut self, subscript: &Subscript) -> String {
        let Some(extent) = &subscript.clamp else { return self.natural(&subscript.index) };
        let (index, last) = (
            self.signed(&subscript.index, IndexType::Int),
            self.signed(&(extent - 1), IndexType::Int),
        );
        format!("MIN(MAX({index}, 0), {last})")
    }
}

fn group(text: &str) -> String {
    if text.contains(' ') { format!("({text})") } else { text.to_owned() }
}

fn convert(value: String, from: Type, to: Type) -> String {
    if from == to {
        value
    } else if from.is_float() && !to.is_float() {
        format!("TRUNCATE({}, {value} * 64)", type_name(to))
    } else {
        format!("({}){value}", type_name(to))
    }
}
