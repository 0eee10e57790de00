//! A Rust kernel's parameters, and the function that calls it.

use super::{index_type_name, type_name};
use crate::emit::{Printer, SIZE_NAMES};
use crate::program::{Container, Holder, Layout};

pub fn functions(printer: &Printer, arrays: &[usize]) -> String {
    let program = printer.program;
    let size_type = index_type_name(program.size_type);
    let mut parameters = Vec::new();
    for &size in &printer.sizes {
        parameters
            .push((format!("{}: {size_type}", SIZE_NAMES[size]), format!("size[{size}] as _")));
    }
    for &scalar in &printer.scalars {
        let ty = program.scalars[scalar];
        let kind = if ty.is_float() { "real" } else { "integer" };
        parameters.push((
            format!("mut s{scalar}: {}", type_name(ty)),
            format!("{kind}_value({scalar}) as _"),
        ));
    }

    let (mut before_call, mut after_call) = (String::new(), String::new());
    for (slot, &array) in arrays.iter().enumerate() {
        let ((owned, lent), used) = (types(printer, array), printer.used(array));
        let access = if used.written || used.rearranged { "mut " } else { "" };
        // Leaking spares the compiler the code that would drop the containers.
        before_call +=
            &format!("  let a{array} = Box::leak(Box::new(<{owned}>::load({slot}, WHOLE)));\n");
        after_call += &format!("  a{array}.observe_all({slot});\n");
        parameters.push((format!("mut a{array}: &'a {access}{lent}"), format!("a{array}")));
        if program.arrays[array].layout == Layout::Pitched {
            parameters.push((format!("a{array}_pitch: usize"), format!("pitch_of({slot})")));
        }
    }
    let (parameters, arguments): (Vec<String>, Vec<String>) = parameters.into_iter().unzip();
    let (seed, body) = (program.seed, &printer.text);
    format!(
        "#[unsafe(no_mangle)]\n#[inline(never)]\npub fn kernel_{seed}<'a>({}) {{\n{body}}}\n\n\
         extern \"C\" fn call_{seed}(size: &[i64; 4], _: *const u8) {{\n\
         {before_call}  kernel_{seed}({});\n{after_call}}}\n",
        parameters.join(", "),
        arguments.join(", ")
    )
}

/// The type that owns the array, and the one that the kernel borrows.
fn types(printer: &Printer, array: usize) -> (String, String) {
    let declared = &printer.program.arrays[array];
    let element = type_name(declared.element);
    let item = match declared.layout {
        Layout::RowPointers => format!("Vec<{element}>"),
        Layout::RowRecords => format!("Record<Vec<{element}>>"),
        _ => element.to_owned(),
    };
    let owned = match declared.holder {
        Holder::Parameter => format!("Vec<{item}>"),
        Holder::Record => format!("Record<Vec<{item}>>"),
        Holder::Nested => format!("Outer<Record<Vec<{item}>>>"),
    };
    let is_slice =
        declared.holder == Holder::Parameter && printer.program.container == Container::Slice;
    (owned.clone(), if is_slice { format!("[{item}]") } else { owned })
}
