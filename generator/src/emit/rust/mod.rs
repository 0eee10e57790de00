//! Rust with vectors, slices and iterators. The kernels are safe code that never panics.

mod expressions;
mod kernel;
mod statements;

use super::{Printer, Syntax};
use crate::program::{IndexType, Loop, Operation, Place, Program, Statement, Type, Window};

pub struct Rust;

impl Syntax for Rust {
    fn file(&self, definitions: &str, calls: &str) -> String {
        format!("{}{definitions}\nfn main() {{\n{calls}}}\n", include_str!("prelude.rs.txt"))
    }

    fn run(&self, program: &Program, arrays: usize) -> String {
        let (seed, inputs) = (program.seed, program.inputs.len());
        format!(
            "  unsafe {{ run_kernel({seed}, call_{seed}, {inputs}, {arrays}, inputs_{seed}.as_ptr()) }};\n"
        )
    }

    fn functions(&self, printer: &mut Printer, arrays: &[usize]) -> String {
        kernel::functions(printer, arrays)
    }

    fn helper(
        &self,
        name: &str,
        ty: Type,
        parameters: &[String],
        value: &str,
        inlined: bool,
    ) -> String {
        let ty = type_name(ty);
        let parameters: Vec<String> =
            parameters.iter().map(|name| format!("{name}: {ty}")).collect();
        let attribute = if inlined { "" } else { "#[inline(never)] " };
        format!("{attribute}fn {name}({}) -> {ty} {{ {value} }}\n", parameters.join(", "))
    }

    fn literal(&self, value: i64, ty: Type) -> String {
        match ty.is_float() {
            true => format!("({:?}{})", value as f64 / 16.0, type_name(ty)),
            false => self.convert(format!("({value}i64)"), Type::I64, ty),
        }
    }

    fn cast(&self, value: &str, to: Type) -> String {
        format!("({value} as {})", type_name(to))
    }

    fn truncate(&self, real: &str, to: Type) -> String {
        self.cast(&format!("({real} * 64.0)"), to)
    }

    fn operate(&self, operation: Operation, operands: &[String], ty: Type, _: bool) -> String {
        expressions::operate(operation, operands, ty)
    }

    fn rest_of_row(&self, printer: &mut Printer, start: &Place, is_written: bool) -> String {
        let Place::Element(array, subscripts) = start else { panic!("a scalar is in no row") };
        let (row, column) = printer.row_and_column(*array, subscripts);
        format!("(&{}{row}[{column}..])", if is_written { "mut " } else { "" })
    }

    fn open_loop(
        &self,
        printer: &mut Printer,
        header: &Loop,
        walked: &[Place],
        body: &[Statement],
    ) -> &'static str {
        statements::open_loop(printer, header, walked, body)
    }

    fn open_switch(&self, value: &str, cases: usize) -> String {
        format!("match {value} as u32 % {cases} {{")
    }

    fn case(&self, case: usize, is_last: bool) -> (String, &'static str) {
        (if is_last { "_ => {".to_owned() } else { format!("{case} => {{") }, "}")
    }

    fn declare_table(&self, printer: &mut Printer, window: &Window) -> Option<String> {
        let (Loop { counter, upper, .. }, used) = (&window.rows, printer.used(window.array));
        let element = type_name(printer.program.arrays[window.array].element);
        let maker = if upper.is_constant() { "" } else { "vec!" };
        // The table borrows the rows.
        (!used.written && !used.rearranged).then(|| {
            format!(
                "let mut rows{counter} = {maker}[&[] as &[{element}]; {}];",
                printer.natural(upper)
            )
        })
    }

    fn effect(&self, printer: &mut Printer, statement: &Statement) -> String {
        statements::effect(printer, statement)
    }
}

pub fn cast_index(value: String, from: IndexType, to: IndexType) -> String {
    if from == to {
        value
    } else {
        format!("({} as {})", super::group(&value), index_type_name(to))
    }
}

fn index_type_name(index_type: IndexType) -> &'static str {
    if index_type == IndexType::UnsignedLong { "usize" } else { type_name(index_type.as_type()) }
}

fn type_name(ty: Type) -> &'static str {
    match ty {
        Type::I8 => "i8",
        Type::U8 => "u8",
        Type::I16 => "i16",
        Type::I32 => "i32",
        Type::U32 => "u32",
        Type::I64 => "i64",
        Type::U64 => "u64",
        Type::F32 => "f32",
        Type::F64 => "f64",
    }
}
