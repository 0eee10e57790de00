//! Loop headers, and the statements that move pointers, in C and C++.

use super::type_name;
use crate::affine::Affine;
use crate::emit::walking::first_cell;
use crate::emit::{Printer, group};
use crate::program::{Form, Holder, Loop, Place, Slot, Statement, Transfer, Type};

pub fn open_loop(printer: &mut Printer, header: &Loop, walked: &[Place]) -> &'static str {
    let (name, ty) = (printer.counters[&header.counter].0, type_name(header.index_type.as_type()));
    let beyond_end = Affine::from(header.variable()) - &header.upper;
    match &header.form {
        Form::Counted => {
            let clauses = counted_clauses(printer, header, name);
            printer.line(&format!("for ({ty} {name} = {clauses}) {{"));
            "}"
        }
        Form::Limited(field) => {
            let extent = printer.program.arrays[field.slot.array].last_extent();
            let (lower, test) =
                (printer.natural(&header.lower), printer.comparison(&(beyond_end + extent), "<"));
            let limit = printer.limit(field);
            printer.line(&format!("for ({ty} {name} = {lower}; {test} + {limit}; {name}++) {{"));
            "}"
        }
        &Form::Offset(scalar) => {
            let (runs, [lower, upper]) =
                (printer.runs(header), printer.offset_ends(header, scalar));
            let wide = type_name(printer.program.scalars[scalar]);
            printer.line(&format!("if ({runs}) for ({wide} at = {lower}; at < {upper}; at++) {{"));
            let unsigned = if printer.program.scalars[scalar].bits() == 64 {
                "unsigned long"
            } else {
                "unsigned"
            };
            printer.line(&format!("  {ty} {name} = ({unsigned})at - s{scalar};"));
            "}"
        }
        Form::Walking => {
            let runs = printer.runs(header);
            printer.line(&format!("if ({runs}) {{"));
            let mut steps = format!("{name}++");
            for (walker, cell) in walked.iter().enumerate() {
                let first = printer.place(&first_cell(cell, header));
                printer.line(&format!("__auto_type cell{walker} = &{first};"));
                steps += &format!(", cell{walker}++");
            }
            let (lower, test) =
                (printer.natural(&header.lower), printer.comparison(&beyond_end, "<"));
            printer.line(&format!("for ({ty} {name} = {lower}; {test}; {steps}) {{"));
            "}}"
        }
    }
}

/// The counter's first value, the test and the step.
fn counted_clauses(printer: &mut Printer, header: &Loop, name: char) -> String {
    let advance = |sign: char| match header.step {
        1 => format!("{name}{sign}{sign}"),
        step => format!("{name} {sign}= {step}"),
    };
    if !header.index_type.is_signed() {
        let lower = printer.natural(&header.lower);
        if header.reversed {
            return format!("{}; {name}-- > {lower};", printer.natural(&header.upper));
        }
        let test = printer.comparison(&(Affine::from(header.variable()) - &header.upper), "<");
        return format!("{lower}; {test}; {}", advance('+'));
    }

    let inclusive = header.reversed || (header.upper.constant == 1 && header.upper.has_counters());
    let mut lower = printer.signed(&header.lower, header.index_type);
    let mut upper = printer.signed(&(&header.upper - i64::from(inclusive)), header.index_type);
    if let Some((band_lower, band_upper)) = &header.band {
        lower = format!("MAX({lower}, {})", printer.signed(band_lower, header.index_type));
        upper = format!(
            "MIN({upper}, {})",
            printer.signed(&(band_upper - i64::from(inclusive)), header.index_type)
        );
    }
    match (header.reversed, inclusive) {
        (true, _) => format!("{upper}; {name} >= {lower}; {}", advance('-')),
        (false, true) => format!("{lower}; {name} <= {upper}; {}", advance('+')),
        (false, false) => format!("{lower}; {name} < {upper}; {}", advance('+')),
    }
}

pub fn effect(printer: &mut Printer, statement: &Statement) -> String {
    match *statement {
        Statement::Observe(ref value) => format!("observe({});", printer.value(value, Type::I64)),
        Statement::Swap(first, second) => {
            let [first, second] =
                [first, second].map(|array| printer.pointer(&Slot { array, row: None }, false));
            format!("SWAP({first}, {second});")
        }
        Statement::Move { ref to, ref from, transfer, aliased } => match (transfer, &from.row) {
            (Transfer::Address, Some(row)) => {
                printer.first_rows.insert(from.array);
                let (to, row, array) =
                    (printer.pointer(to, aliased), group(&printer.natural(row)), from.array);
                format!("{to} = a{array}_first + (long){row} * a{array}_step;")
            }
            (Transfer::Pointer | Transfer::Address, _) => {
                format!("{} = {};", printer.pointer(to, aliased), printer.pointer(from, false))
            }
            _ => copy(transfer, &printer.slot(to, aliased), &printer.slot(from, false)),
        },
        Statement::Bind { array, ref spare, transfer, aliased } => {
            printer.spare_lists.insert(array);
            let to = format!("(*{})", printer.parameter(array, aliased));
            let from = format!("a{array}_spares[{}]", printer.natural(spare));
            match (transfer, printer.program.arrays[array].holder) {
                (Transfer::Pointer, Holder::Nested) => format!("{to}.inner = {from}.inner;"),
                (Transfer::Pointer, _) => format!("{to}.data = {from}.data;"),
                (Transfer::Memcpy, _) => format!("__builtin_memcpy(&{to}, &{from}, sizeof {to});"),
                _ => copy(transfer, &to, &from),
            }
        }
        _ => panic!("{statement:?} is spelled alike in all languages"),
    }
}

fn copy(transfer: Transfer, to: &str, from: &str) -> String {
    match transfer {
        Transfer::Swap => format!("SWAP({to}, {from});"),
        Transfer::Memcpy => format!("__builtin_memmove(&{to}, &{from}, sizeof {to});"),
        _ => format!("{to} = {from};"),
    }
}
