//! Prints programs as a file of C, C++ or Rust, to link with `runtime.c`.
//!
//! The files beside this one print what the languages spell alike, and a [`Syntax`] prints the rest.

mod c;
mod indices;
mod inputs;
mod places;
mod rust;
mod statements;
mod values;
mod walking;

use crate::affine::{Affine, SIZES};
use crate::dialect::Language;
use crate::extents::{Extents, Use};
use crate::program::{IndexType, Loop, Operation, Place, Program, Statement, Type, Window};
use std::collections::{BTreeMap, BTreeSet};

/// A file whose `main` runs each program on each of its inputs. They must share a language.
pub fn source(programs: &[Program]) -> String {
    let syntax = syntax(programs.first().map_or(Language::C, |program| program.dialect.language));
    let (mut definitions, mut calls) = (String::new(), String::new());
    for program in programs {
        let extents = Extents::of(program);
        let arrays: Vec<usize> = (0..program.arrays.len())
            .filter(|&array| extents.class(program.arrays[array].class).is_some())
            .collect();
        let mut printer = Printer::new(program, &extents);
        printer.block(&program.body);
        let functions = syntax.functions(&mut printer, &arrays);
        definitions +=
            &format!("\n// {}\n{}", program.features.join("; "), printer.helpers.concat());
        definitions += &functions;
        definitions += &inputs::table(program, &extents, &arrays);
        calls += &syntax.run(program, arrays.len());
    }
    syntax.file(&definitions, &calls)
}

fn syntax(language: Language) -> &'static dyn Syntax {
    match language {
        Language::C => &c::C { is_cpp: false },
        Language::Cpp => &c::C { is_cpp: true },
        Language::Rust => &rust::Rust,
    }
}

/// What a language spells in its own way. Values bind at least as tightly as a cast.
trait Syntax {
    fn file(&self, definitions: &str, calls: &str) -> String;
    /// The line of `main` that hands the program to the runtime.
    fn run(&self, program: &Program, arrays: usize) -> String;
    /// The kernel around the printed body, and a function that prepares its arguments and calls it.
    fn functions(&self, printer: &mut Printer, arrays: &[usize]) -> String;
    fn helper(
        &self,
        name: &str,
        ty: Type,
        parameters: &[String],
        value: &str,
        inlined: bool,
    ) -> String;

    fn literal(&self, value: i64, ty: Type) -> String;
    fn cast(&self, value: &str, to: Type) -> String;
    /// Scales a real up, and converts it to an integer even if it is out of range.
    fn truncate(&self, real: &str, to: Type) -> String;
    fn convert(&self, value: String, from: Type, to: Type) -> String {
        if from == to {
            value
        } else if from.is_float() && !to.is_float() {
            self.truncate(&value, to)
        } else {
            self.cast(&value, to)
        }
    }
    /// `is_small` says that the operands are too small for a signed result to overflow.
    fn operate(
        &self,
        operation: Operation,
        operands: &[String],
        ty: Type,
        is_small: bool,
    ) -> String;
    /// A pointer to a cell, or the slice that starts there.
    fn rest_of_row(&self, printer: &mut Printer, start: &Place, is_written: bool) -> String;

    /// Prints the lines that open a loop, and returns the line that closes it.
    fn open_loop(
        &self,
        printer: &mut Printer,
        header: &Loop,
        walked: &[Place],
        body: &[Statement],
    ) -> &'static str;
    fn open_switch(&self, value: &str, cases: usize) -> String;
    /// The lines that open and close a case.
    fn case(&self, case: usize, is_last: bool) -> (String, &'static str);
    /// Declares the window's table, unless the language's rules forbid it.
    fn declare_table(&self, printer: &mut Printer, window: &Window) -> Option<String>;
    /// A swap, a move, a binding or a call.
    fn effect(&self, printer: &mut Printer, statement: &Statement) -> String;
}

struct Printer<'a> {
    program: &'a Program,
    extents: &'a Extents,
    syntax: &'static dyn Syntax,
    text: String,
    depth: usize,
    helpers: Vec<String>,
    /// The name and type of each enclosing loop's counter.
    counters: BTreeMap<usize, (char, IndexType)>,
    loops: Vec<&'a Loop>,
    /// Each enclosing window, and how many loops are around it.
    windows: Vec<(&'a Window, usize)>,
    /// The cells that the innermost loop's pointers or iterators stand on.
    walked: Vec<Place>,
    /// Only what the kernel mentions becomes a parameter.
    sizes: BTreeSet<usize>,
    scalars: BTreeSet<usize>,
    second_pointers: BTreeSet<usize>,
    first_rows: BTreeSet<usize>,
    spare_lists: BTreeSet<usize>,
}

impl<'a> Printer<'a> {
    fn new(program: &'a Program, extents: &'a Extents) -> Self {
        let (text, helpers, counters, loops, windows, walked) = Default::default();
        let (sizes, scalars, second_pointers, first_rows, spare_lists) = Default::default();
        Printer {
            program,
            extents,
            syntax: syntax(program.dialect.language),
            text,
            depth: 1,
            helpers,
            counters,
            loops,
            windows,
            walked,
            sizes,
            scalars,
            second_pointers,
            first_rows,
            spare_lists,
        }
    }

    fn line(&mut self, line: &str) {
        self.text += &format!("{}{line}\n", "  ".repeat(self.depth));
    }

    fn language(&self) -> Language {
        self.program.dialect.language
    }

    fn used(&self, array: usize) -> &'a Use {
        let class = self.program.arrays[array].class;
        self.extents.class(class).expect("the program mentions this array")
    }

    fn dimensions(&self, array: usize) -> &'a [Affine] {
        &self.used(array).dimensions
    }
}

const SIZE_NAMES: [char; SIZES] = ['n', 'm', 'p', 'q'];

fn group(text: &str) -> String {
    if text.contains(' ') { format!("({text})") } else { text.to_owned() }
}

impl IndexType {
    fn as_type(self) -> Type {
        match self {
            IndexType::Int => Type::I32,
            IndexType::Long => Type::I64,
            IndexType::Unsigned => Type::U32,
            IndexType::UnsignedLong => Type::U64,
        }
    }
}
