//! The table from which the runtime sets up each call of a kernel.

use crate::dialect::Language;
use crate::extents::Extents;
use crate::memory::{self, Placement};
use crate::program::{Input, Layout, Program};

/// Mirrors `struct header` and `struct placement` in `runtime.c`.
pub fn table(program: &Program, extents: &Extents, arrays: &[usize]) -> String {
    let mut lines = String::new();
    for input in &program.inputs {
        let Input { sizes, at_end, variety, extremes, .. } = *input;
        let mut words = sizes.to_vec();
        words.extend([
            at_end.into(),
            program.dialect.exact.into(),
            variety as i64,
            extremes.into(),
        ]);
        lines += &line(&words);
        let placements = memory::place(program, extents, input);
        let position =
            |array: usize| arrays.binary_search(&array).expect("the array is in use") as i64;
        for &array in arrays {
            let Placement { cells, writable, host, offset, rows, pitch, row_cells } =
                placements[array];
            let declared = &program.arrays[array];
            let used = extents.class(declared.class).expect("the array is in use");
            lines += "  ";
            lines += &line(&[
                declared.element as i64,
                cells,
                writable.into(),
                position(host),
                offset,
                rows.unwrap_or(-1),
                pitch,
                row_cells,
                declared.last_extent().at(&sizes),
                used.may_be_cut().into(),
                (declared.layout == Layout::RowRecords).into(),
                declared.holder as i64,
                used.rearranged.into(),
                (!extents.is_used_unbound(array)).into(),
                position(declared.class),
                used.spares.at(&sizes),
            ]);
        }
    }
    let seed = program.seed;
    match program.dialect.language {
        Language::Rust => format!("\nstatic inputs_{seed}: &[i64] = &[\n{lines}];\n"),
        _ => format!("\nstatic const long inputs_{seed}[] = {{\n{lines}}};\n"),
    }
}

fn line(words: &[i64]) -> String {
    format!("  {}\n", words.iter().map(|word| format!("{word},")).collect::<String>())
}
