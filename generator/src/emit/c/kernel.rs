//! A kernel's types and parameters, and the function that calls it, in C and C++.

use super::type_name;
use crate::dialect::Language;
use crate::emit::{Printer, SIZE_NAMES};
use crate::memory;
use crate::program::{Holder, Layout};

/// The pieces of text that each array adds to.
#[derive(Default)]
struct Interface {
    types: String,
    /// Each declaration, and its argument.
    parameters: Vec<(String, String)>,
    before_call: String,
    after_call: String,
}

pub fn functions(printer: &mut Printer, arrays: &[usize]) -> String {
    let program = printer.program;
    let size_type = type_name(program.size_type.as_type());
    let mut interface = Interface::default();
    for (slot, &array) in arrays.iter().enumerate() {
        match printer.language() {
            Language::Cpp => interface.add_container(printer, array, slot),
            _ => interface.add_pointer(printer, array, slot),
        }
        if program.arrays[array].layout == Layout::Pitched {
            interface.add(format!("{size_type} a{array}_pitch"), format!("array[{slot}].pitch"));
        }
    }
    let sizes = printer
        .sizes
        .iter()
        .map(|&size| (format!("{size_type} {}", SIZE_NAMES[size]), format!("size[{size}]")));
    let scalars = printer.scalars.iter().map(|&scalar| {
        let ty = program.scalars[scalar];
        let kind = if ty.is_float() { "real" } else { "integer" };
        (format!("{} s{scalar}", type_name(ty)), format!("{kind}_value({scalar})"))
    });
    let Interface { types, parameters, before_call, after_call } = interface;
    let (parameters, arguments): (Vec<String>, Vec<String>) =
        sizes.chain(scalars).chain(parameters).unzip();
    let (seed, parameters, arguments, body) =
        (program.seed, parameters.join(", "), arguments.join(", "), &printer.text);
    format!(
        "{types}KERNEL kernel_{seed}({parameters}) {{\n{body}}}\n\n\
         CALLER call_{seed}(const long *size, const struct argument *array) {{\n\
         {before_call}  kernel_{seed}({arguments});\n{after_call}}}\n"
    )
}

impl Interface {
    fn add(&mut self, declaration: String, argument: String) {
        self.parameters.push((declaration, argument));
    }

    fn add_container(&mut self, printer: &Printer, array: usize, slot: usize) {
        let (declared, used) = (&printer.program.arrays[array], printer.used(array));
        let cells = format!("vector<{}>", type_name(declared.element));
        let data = match declared.layout {
            Layout::RowPointers => format!("vector<{cells}>"),
            Layout::RowRecords => format!("vector<Record<{cells}>>"),
            _ => cells,
        };
        let (ty, declarator, address) = match declared.holder {
            Holder::Parameter => (data, '&', ""),
            Holder::Record => (format!("Record<{data}>"), '*', "&"),
            Holder::Nested => (format!("Outer<Record<{data}>>"), '*', "&"),
        };
        let qualifier = if used.written || used.rearranged { "" } else { "const " };
        self.before_call += &format!("  {ty} a{array};\n  load(a{array}, {slot}, WHOLE);\n");
        self.after_call += &format!("  observe_all(a{array}, {slot});\n");
        for name in names(printer, array) {
            self.add(format!("{qualifier}{ty} {declarator}{name}"), format!("{address}a{array}"));
        }
    }

    fn add_pointer(&mut self, printer: &mut Printer, array: usize, slot: usize) {
        let declared = &printer.program.arrays[array];
        let (element, prefix) =
            (type_name(declared.element), format!("{}_{}", printer.program.seed, declared.class));
        let mut types = String::new();
        let mut pointee = match declared.layout {
            Layout::RowPointers => format!("{element} *"),
            Layout::RowRecords => {
                types += &format!("typedef ROW({element}) row_{prefix};\n");
                format!("row_{prefix}")
            }
            _ => element.to_owned(),
        };
        if declared.holder != Holder::Parameter {
            types += &format!("typedef HOLDER({pointee}) holder_{prefix};\n");
            pointee = format!("holder_{prefix}");
        }
        if declared.holder == Holder::Nested {
            types += &format!("typedef OUTER({pointee}) outer_{prefix};\n");
            pointee = format!("outer_{prefix}");
        }
        if declared.class == array {
            self.types += &types;
        }

        let extents =
            printer.dimensions(array)[1..].iter().filter_map(|extent| match declared.layout {
                Layout::VariableLength => Some(printer.natural(extent)),
                Layout::Fixed => Some(memory::fixed_extent(printer.program, extent).to_string()),
                _ => None,
            });
        let brackets: String = extents.map(|extent| format!("[{extent}]")).collect();
        let qualifier =
            if declared.restrict && !printer.used(array).rearranged { "restrict " } else { "" };
        for name in names(printer, array) {
            let declaration = match brackets.is_empty() {
                true => format!("{pointee} *{qualifier}{name}"),
                false => format!("{pointee} (*{qualifier}{name}){brackets}"),
            };
            self.add(declaration, format!("array[{slot}].pointer"));
        }
        if printer.first_rows.contains(&array) {
            self.add(format!("{element} *a{array}_first"), format!("array[{slot}].first"));
            self.add(format!("long a{array}_step"), format!("array[{slot}].pitch"));
        }
        if printer.spare_lists.contains(&array) {
            self.add(format!("const {pointee} *a{array}_spares"), format!("array[{slot}].spares"));
        }
    }
}

/// The parameters that refer to the array.
fn names(printer: &Printer, array: usize) -> Vec<String> {
    let second = printer.second_pointers.contains(&array).then(|| format!("a{array}_again"));
    [format!("a{array}")].into_iter().chain(second).collect()
}
