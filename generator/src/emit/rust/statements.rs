//! Ranges, iterators and swaps.

use super::{cast_index, index_type_name};
use crate::affine::Affine;
use crate::emit::Printer;
use crate::emit::walking::first_cell;
use crate::program::{Container, Form, Holder, IndexType, Loop, Place, Slot, Statement, Type};

pub fn open_loop(
    printer: &mut Printer,
    header: &Loop,
    walked: &[Place],
    body: &[Statement],
) -> &'static str {
    let (name, ty) = (printer.counters[&header.counter].0, index_type_name(header.index_type));
    match &header.form {
        Form::Counted => {
            let mut range = counted_range(printer, header);
            if header.reversed {
                range += ".rev()";
            }
            if header.step != 1 {
                range += &format!(".step_by({})", header.step);
            }
            printer.line(&format!("for {name} in {range} {{"));
            "}"
        }
        Form::Limited(field) => {
            let extent = printer.program.arrays[field.slot.array].last_extent();
            let limit = printer.limit(field);
            let range = range(printer, header, &(&header.upper - extent), &format!(" + {limit}"));
            printer.line(&format!("for {name} in {range} {{"));
            "}"
        }
        &Form::Offset(scalar) => {
            let (runs, [lower, upper]) =
                (printer.runs(header), printer.offset_ends(header, scalar));
            printer.line(&format!("if {runs} {{ for at in {lower}..{upper} {{"));
            printer.line(&format!("  let {name} = at.wrapping_sub(s{scalar}) as {ty};"));
            "}}"
        }
        Form::Walking => {
            let (mut pattern, mut items) =
                (name.to_string(), range(printer, header, &header.upper, ""));
            for (walker, cell) in walked.iter().enumerate() {
                let is_written =
                    body.iter().any(|s| matches!(s, Statement::Assign(to, ..) if to == cell));
                let row =
                    printer.syntax.rest_of_row(printer, &first_cell(cell, header), is_written);
                pattern = format!("({pattern}, cell{walker})");
                items += &format!(".zip({row})");
            }
            let runs = printer.runs(header);
            printer.line(&format!("if {runs} {{ for {pattern} in {items} {{"));
            "}}"
        }
    }
}

fn counted_range(printer: &mut Printer, header: &Loop) -> String {
    let (ty, last) = (header.index_type, &header.upper - 1);
    match &header.band {
        Some((from, to)) if ty.is_signed() => {
            let [lower, from, upper, to] =
                [&header.lower, from, &header.upper, to].map(|end| printer.signed(end, ty));
            format!("(max({lower}, {from})..min({upper}, {to}))")
        }
        _ if last.has_counters() && last.is_never_negative() => {
            let [lower, last] = [&header.lower, &last].map(|end| printer.natural(end));
            format!("({}..={})", as_counter(lower, header), as_counter(last, header))
        }
        _ => range(printer, header, &header.upper, ""),
    }
}

/// From the loop's start to `upper` and the terms in `more`. A negative end counts as zero.
fn range(printer: &mut Printer, header: &Loop, upper: &Affine, more: &str) -> String {
    let (positive, negative) = upper.split();
    let mut end = printer.natural(&positive) + more;
    if negative != Affine::default() {
        end = format!("usize::saturating_sub({end}, {})", printer.natural(&negative));
    }
    format!("({}..{})", as_counter(printer.natural(&header.lower), header), as_counter(end, header))
}

fn as_counter(natural: String, header: &Loop) -> String {
    // A bare number would leave the counter's type open.
    let suffix = if natural.parse::<u64>().is_ok() { "usize" } else { "" };
    cast_index(natural + suffix, IndexType::UnsignedLong, header.index_type)
}

pub fn effect(printer: &mut Printer, statement: &Statement) -> String {
    match *statement {
        Statement::Observe(ref value) => format!("observe({});", printer.value(value, Type::I64)),
        Statement::Swap(first, second) => {
            // Vectors trade their contents, and slices their addresses.
            let is_reference = printer.program.arrays[first].holder == Holder::Parameter
                && printer.program.container == Container::Vector;
            let star = if is_reference { "*" } else { "" };
            let [first, second] =
                [first, second].map(|array| printer.pointer(&Slot { array, row: None }, false));
            format!("swap(&mut {star}{first}, &mut {star}{second});")
        }
        Statement::Move { ref to, ref from, .. } => match (&to.row, &from.row) {
            (Some(first), Some(second)) if to.array == from.array => {
                let table = printer.pointer(&Slot { row: None, ..*to }, false);
                format!("{table}.swap({}, {});", printer.natural(first), printer.natural(second))
            }
            _ => format!(
                "swap(&mut {}, &mut {});",
                printer.slot(to, false),
                printer.slot(from, false)
            ),
        },
        _ => panic!("Rust has no {statement:?}"),
    }
}
