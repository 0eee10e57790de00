//! Prints programs as a C file to link with `runtime.c`. The file includes no header, to compile quickly.

mod expressions;
mod statements;

use crate::affine::{Affine, SIZES, Variable};
use crate::extents::Extents;
use crate::memory;
use crate::program::{IndexType, Layout, Program, Type};
use std::collections::{BTreeMap, BTreeSet};

const PRELUDE: &str = "\
#define MIN(a, b) ((a) < (b) ? (a) : (b))
#define MAX(a, b) ((a) > (b) ? (a) : (b))
#define SWAP(a, b) do { __auto_type old = a; a = b; b = old; } while (0)
#define TRUNCATE(type, x) (__builtin_fabs(x) < 100 ? (type)(int)(x) : (type)0)
double scalar_value(int scalar);
void run_kernel(const char *name, void call(const long *, void **, const long *), int inputs, int arrays,
                const long *input);
";

/// A C file whose `main` runs each program on each of its inputs.
pub fn source(programs: &[Program]) -> String {
    let (mut definitions, mut calls) = (String::new(), String::new());
    for program in programs {
        let extents = Extents::of(program);
        let arrays: Vec<usize> = (0..program.arrays.len())
            .filter(|&array| extents.class(program.arrays[array].class).is_some())
            .collect();
        let (seed, inputs, count) = (program.seed, program.inputs.len(), arrays.len());
        definitions += &Printer::new(program, &extents).functions(&arrays);
        definitions += &input_table(program, &extents, &arrays);
        calls += &format!(
            "  run_kernel(\"kernel_{seed}\", call_{seed}, {inputs}, {count}, inputs_{seed});\n"
        );
    }
    format!("{PRELUDE}{definitions}\nint main(void) {{\n{calls}}}\n")
}

struct Printer<'a> {
    program: &'a Program,
    extents: &'a Extents,
    text: String,
    /// The name and type of each enclosing loop's counter.
    counters: BTreeMap<usize, (char, IndexType)>,
    /// Only the sizes and scalars that the kernel mentions become parameters.
    sizes: BTreeSet<usize>,
    scalars: BTreeSet<usize>,
}

impl<'a> Printer<'a> {
    fn new(program: &'a Program, extents: &'a Extents) -> Self {
        let (text, counters, sizes, scalars) = Default::default();
        Printer { program, extents, text, counters, sizes, scalars }
    }

    /// The kernel, and a function that calls it with the arguments that the runtime has prepared.
    fn functions(mut self, arrays: &[usize]) -> String {
        let program = self.program;
        self.block(&program.body, 1);

        let size_type = index_type_name(program.size_type);
        let mut pointers = Vec::new();
        for (slot, &array) in arrays.iter().enumerate() {
            pointers.push((self.array_parameter(array), format!("array[{slot}]")));
            if program.arrays[array].layout == Layout::Pitched {
                pointers.push((format!("{size_type} a{array}_pitch"), format!("pitch[{slot}]")));
            }
        }
        let sizes = self
            .sizes
            .iter()
            .map(|&size| (format!("{size_type} {}", SIZE_NAMES[size]), format!("size[{size}]")));
        let scalars = self.scalars.iter().map(|&scalar| {
            let ty = program.scalars[scalar];
            let scale = if ty.is_float() { "" } else { "64 * " };
            (format!("{} s{scalar}", type_name(ty)), format!("{scale}scalar_value({scalar})"))
        });
        let (parameters, arguments): (Vec<String>, Vec<String>) =
            sizes.chain(scalars).chain(pointers).unzip();
        let (seed, parameters, arguments, body) =
            (program.seed, parameters.join(", "), arguments.join(", "), self.text);
        format!(
            "\n__attribute__((noinline)) void kernel_{seed}({parameters}) {{\n{body}}}\n\n\
             static void call_{seed}(const long *size, void **array, const long *pitch) {{\n  \
             kernel_{seed}({arguments});\n}}\n"
        )
    }

    fn array_parameter(&mut self, array: usize) -> String {
        let declared = &self.program.arrays[array];
        let element = type_name(declared.element);
        let name = format!("{}a{array}", if declared.restrict { "restrict " } else { "" });
        let inner = self.dimensions(array)[1..].iter();
        let brackets: String = match declared.layout {
            Layout::Flat | Layout::Pitched => return format!("{element} *{name}"),
            Layout::RowPointers => return format!("{element} **{name}"),
            Layout::VariableLength => {
                inner.map(|extent| format!("[{}]", self.natural(extent))).collect()
            }
            Layout::Fixed => inner
                .map(|extent| format!("[{}]", memory::fixed_extent(self.program, extent)))
                .collect(),
        };
        format!("{element} (*{name}){brackets}")
    }

    fn dimensions(&self, array: usize) -> &'a [Affine] {
        &self
            .extents
            .class(self.program.arrays[array].class)
            .expect("the program mentions this array")
            .dimensions
    }

    /// An expression whose value is not negative. Additions come first, so no partial sum is negative
    /// either, and signed and unsigned variables mix safely.
    fn natural(&mut self, affine: &Affine) -> String {
        self.sum(affine, None)
    }

    /// An expression of either sign, with unsigned variables cast to the given signed type.
    fn signed(&mut self, affine: &Affine, index_type: IndexType) -> String {
        self.sum(affine, Some(index_type))
    }

    fn sum(&mut self, affine: &Affine, cast: Option<IndexType>) -> String {
        let (positive, negative) = affine.split();
        let (added, subtracted) = (self.terms(&positive, cast), self.terms(&negative, cast));
        let first = if added.is_empty() { "0".to_owned() } else { added.join(" + ") };
        subtracted.iter().fold(first, |text, term| format!("{text} - {term}"))
    }

    fn terms(&mut self, affine: &Affine, cast: Option<IndexType>) -> Vec<String> {
        let mut terms = Vec::new();
        for (variable, coefficient) in affine.terms() {
            let (name, index_type) = match variable {
                Variable::Counter(counter) => self.counters[&counter],
                Variable::Size(size) => {
                    self.sizes.insert(size);
                    (SIZE_NAMES[size], self.program.size_type)
                }
            };
            let cast = cast
                .filter(|_| !index_type.is_signed())
                .map(|to| format!("({})", index_type_name(to)));
            let factor = if coefficient == 1 { String::new() } else { format!("{coefficient} * ") };
            terms.push(format!("{factor}{}{name}", cast.unwrap_or_default()));
        }
        terms.extend((affine.constant != 0).then(|| affine.constant.to_string()));
        terms
    }
}

const SIZE_NAMES: [char; SIZES] = ['n', 'm', 'p', 'q'];

fn input_table(program: &Program, extents: &Extents, arrays: &[usize]) -> String {
    let mut table = format!(
        "\n// n, m, p, q, at end; then for each array: type, cells, writable, host, offset, rows, pitch\n\
         static const long inputs_{}[] = {{\n",
        program.seed
    );
    for input in &program.inputs {
        let placements = memory::place(program, extents, input);
        table += &format!(
            "  {}, {},",
            input.sizes.map(|size| size.to_string()).join(", "),
            u8::from(input.at_end)
        );
        for &array in arrays {
            let memory::Placement { cells, writable, host, offset, rows, pitch } =
                placements[array];
            let host = arrays.binary_search(&host).expect("only arrays in use are hosts");
            let (ty, writable, rows) =
                (program.arrays[array].element as u8, u8::from(writable), rows.unwrap_or(-1));
            table += &format!("  {ty},{cells},{writable},{host},{offset},{rows},{pitch},");
        }
        table.push('\n');
    }
    table + "};\n"
}

fn type_name(ty: Type) -> &'static str {
    match ty {
        Type::I8 => "signed char",
        Type::U8 => "unsigned char",
        Type::I16 => "short",
        Type::I32 => "int",
        Type::U32 => "unsigned",
        Type::I64 => "long",
        Type::F32 => "float",
        Type::F64 => "double",
    }
}

fn index_type_name(index_type: IndexType) -> &'static str {
    match index_type {
        IndexType::Int => "int",
        IndexType::Long => "long",
        IndexType::Unsigned => "unsigned",
        IndexType::UnsignedLong => "unsigned long",
    }
}
