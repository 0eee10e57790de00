//! C, and C++ with `std::vector`. A C file includes no header, to compile quickly.

mod expressions;
mod kernel;
mod statements;

use super::{Printer, Syntax};
use crate::program::{Loop, Operation, Place, Program, Statement, Type, Window};

pub struct C {
    pub is_cpp: bool,
}

impl Syntax for C {
    fn file(&self, definitions: &str, calls: &str) -> String {
        let containers = if self.is_cpp { include_str!("prelude.hpp") } else { "" };
        let prelude = include_str!("prelude.h");
        format!("{prelude}{containers}{definitions}\nint main(void) {{\n{calls}}}\n")
    }

    fn run(&self, program: &Program, arrays: usize) -> String {
        let (seed, inputs) = (program.seed, program.inputs.len());
        format!("  run_kernel({seed}ul, call_{seed}, {inputs}, {arrays}, inputs_{seed});\n")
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
            parameters.iter().map(|name| format!("{ty} {name}")).collect();
        let attribute = if inlined { "" } else { "__attribute__((noinline)) " };
        format!("{attribute}static {ty} {name}({}) {{ return {value}; }}\n", parameters.join(", "))
    }

    fn literal(&self, value: i64, ty: Type) -> String {
        match ty {
            Type::F64 => format!("{:?}", value as f64 / 16.0),
            Type::F32 => format!("{:?}f", value as f64 / 16.0),
            _ => self.convert(value.to_string(), Type::I32, ty),
        }
    }

    fn cast(&self, value: &str, to: Type) -> String {
        format!("({}){value}", type_name(to))
    }

    fn truncate(&self, real: &str, to: Type) -> String {
        format!("TRUNCATE({}, {real} * 64)", type_name(to))
    }

    fn operate(
        &self,
        operation: Operation,
        operands: &[String],
        ty: Type,
        is_small: bool,
    ) -> String {
        expressions::operate(operation, operands, ty, is_small)
    }

    fn rest_of_row(&self, printer: &mut Printer, start: &Place, _is_written: bool) -> String {
        format!("&{}", printer.place(start))
    }

    fn open_loop(
        &self,
        printer: &mut Printer,
        header: &Loop,
        walked: &[Place],
        _: &[Statement],
    ) -> &'static str {
        statements::open_loop(printer, header, walked)
    }

    fn open_switch(&self, value: &str, cases: usize) -> String {
        format!("switch ((unsigned){value} % {cases}) {{")
    }

    fn case(&self, case: usize, _is_last: bool) -> (String, &'static str) {
        (format!("case {case}: {{"), "} break;")
    }

    fn declare_table(&self, printer: &mut Printer, window: &Window) -> Option<String> {
        let Loop { counter, upper, .. } = &window.rows;
        // C has no arrays of length zero.
        let length = printer.natural(&(upper + i64::from(!upper.is_constant())));
        let element = type_name(printer.program.arrays[window.array].element);
        let qualifier = if printer.used(window.array).written { "" } else { "const " };
        Some(format!("{qualifier}{element} *rows{counter}[{length}];"))
    }

    fn effect(&self, printer: &mut Printer, statement: &Statement) -> String {
        statements::effect(printer, statement)
    }
}

fn type_name(ty: Type) -> &'static str {
    match ty {
        Type::I8 => "signed char",
        Type::U8 => "unsigned char",
        Type::I16 => "short",
        Type::I32 => "int",
        Type::U32 => "unsigned",
        Type::I64 => "long",
        Type::U64 => "unsigned long",
        Type::F32 => "float",
        Type::F64 => "double",
    }
}
