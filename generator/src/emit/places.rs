//! The paths to scalars, cells, rows and records.

use super::{Printer, group};
use crate::affine::Affine;
use crate::dialect::Language;
use crate::extents::{greatest, least};
use crate::program::Operation::{Max, Min};
use crate::program::{
    Container, Field, Holder, IndexType, Layout, Member, Operation, Place, Slot, Subscript, Twist,
    Type, Window,
};

impl Printer<'_> {
    pub(super) fn place(&mut self, place: &Place) -> String {
        if let Some(walker) = self.walked.iter().position(|walked| walked == place) {
            return format!("(*cell{walker})");
        }
        match place {
            &Place::Scalar(scalar) => {
                self.scalars.insert(scalar);
                format!("s{scalar}")
            }
            Place::Element(array, subscripts) => match self.in_window(*array, subscripts) {
                Some((row, column)) => format!("{row}[{column}]"),
                None => {
                    let (row, column) = self.row_and_column(*array, subscripts);
                    self.index(&row, &column)
                }
            },
        }
    }

    /// The pointer or the container that holds an element, and the element's position in it.
    pub(super) fn row_and_column(
        &mut self,
        array: usize,
        subscripts: &[Subscript],
    ) -> (String, String) {
        let mut indices: Vec<String> = subscripts.iter().map(|s| self.subscript(s)).collect();
        let whole = self.pointer(&Slot { array, row: None }, false);
        match self.program.arrays[array].layout {
            Layout::Flat => (whole, self.horner(array, &indices, 0)),
            Layout::Pitched => {
                let (row, column) = (group(&indices[0]), group(&self.horner(array, &indices, 1)));
                (whole, format!("{row} * a{array}_pitch + {column}"))
            }
            Layout::RowPointers => {
                (self.index(&whole, &indices[0]), self.horner(array, &indices, 1))
            }
            Layout::RowRecords => {
                (self.index(&whole, &indices[0]) + ".data", self.horner(array, &indices, 1))
            }
            Layout::VariableLength | Layout::Fixed => {
                let column = indices.pop().expect("an array has a dimension");
                (indices.iter().fold(whole, |outer, index| self.index(&outer, index)), column)
            }
        }
    }

    /// All that a slot holds: a record, or a bare pointer or container.
    pub(super) fn slot(&mut self, slot: &Slot, aliased: bool) -> String {
        if let Some(row) = &slot.row {
            let (table, row) =
                (self.pointer(&Slot { row: None, ..*slot }, aliased), self.natural(row));
            return self.index(&table, &row);
        }
        let parameter = self.parameter(slot.array, aliased);
        match (self.program.arrays[slot.array].holder, self.language()) {
            (Holder::Parameter, _) => parameter,
            (Holder::Record, _) => format!("(*{parameter})"),
            (Holder::Nested, Language::Rust) => format!("(*{parameter}.inner)"),
            (Holder::Nested, _) => format!("(*{parameter}->inner)"),
        }
    }

    /// The pointer or the container in a slot.
    pub(super) fn pointer(&mut self, slot: &Slot, aliased: bool) -> String {
        let is_record = self.program.is_record(slot);
        self.slot(slot, aliased) + if is_record { ".data" } else { "" }
    }

    pub(super) fn parameter(&mut self, array: usize, aliased: bool) -> String {
        if aliased {
            self.second_pointers.insert(array);
        }
        format!("a{array}{}", if aliased { "_again" } else { "" })
    }

    /// A `usize` in Rust, and a 64-bit integer in C and C++.
    pub(super) fn field(&mut self, field: &Field, aliased: bool) -> String {
        match (field.member, self.language()) {
            (Member::Count, _) => self.slot(&field.slot, aliased) + ".count",
            (Member::Label, _) => self.slot(&field.slot, aliased) + ".label",
            (Member::Length, Language::Rust) => self.pointer(&field.slot, aliased) + ".len()",
            (Member::Length, _) => self.pointer(&field.slot, aliased) + ".size()",
        }
    }

    /// The field, or the last extent of its array if it might exceed that.
    pub(super) fn limit(&mut self, field: &Field) -> String {
        let (array, value) = (field.slot.array, self.field(field, false));
        let is_cut = field.slot.row.is_some() && self.used(array).may_be_cut();
        if field.member == Member::Count || is_cut {
            value
        } else {
            self.at_most_extent(value, array)
        }
    }

    pub(super) fn at_most_extent(&mut self, value: String, array: usize) -> String {
        let extent = self.natural(self.program.arrays[array].last_extent());
        self.syntax.operate(Min, &[value, extent], Type::U64, false)
    }

    fn index(&self, container: &str, index: &str) -> String {
        match self.program.container {
            Container::CheckedVector => format!("{container}.at({index})"),
            _ => format!("{container}[{index}]"),
        }
    }

    /// The entry of a local table that points to the element's row, and the element's column.
    fn in_window(&mut self, array: usize, subscripts: &[Subscript]) -> Option<(String, String)> {
        let [Subscript { index: row, twist: None }, column] = subscripts else { return None };
        let &(window, _) = self.windows.iter().rfind(|&&(window, outside)| {
            let (inside, entry) = (&self.loops[outside..], row - &window.first);
            window.array == array
                && least(inside, &entry).is_never_negative()
                && (&window.rows.upper - 1 - greatest(inside, &entry)).is_never_negative()
        })?;
        Some((self.table_entry(window, &(row - &window.first)), self.subscript(column)))
    }

    pub(super) fn table_entry(&mut self, window: &Window, entry: &Affine) -> String {
        format!("rows{}[{}]", window.rows.counter, self.natural(entry))
    }

    /// The row-major offset of the indices from dimension `first` on.
    fn horner(&mut self, array: usize, indices: &[String], first: usize) -> String {
        let inner = indices.iter().zip(self.dimensions(array)).skip(first + 1);
        inner.fold(indices[first].clone(), |offset, (index, extent)| {
            // Each index adds before it subtracts, so it needs no parentheses here.
            format!("{} * {} + {index}", group(&offset), group(&self.natural(extent)))
        })
    }

    fn subscript(&mut self, Subscript { index, twist }: &Subscript) -> String {
        let (operator, operand) = match twist {
            None => return self.natural(index),
            Some(Twist::Clamp(extent)) => return self.clamped(index, extent),
            Some(Twist::Label(field)) => ("+", self.field(field, false)),
            Some(Twist::And(mask)) => ("&", mask.to_string()),
            Some(Twist::Xor(mask)) => ("^", mask.to_string()),
            Some(Twist::ShiftRight(distance)) => (">>", distance.to_string()),
            Some(Twist::Remainder(divisor)) => ("%", divisor.to_string()),
        };
        format!("({} {operator} {operand})", group(&self.natural(index)))
    }

    fn clamped(&mut self, index: &Affine, extent: &Affine) -> String {
        let [index, last] = [index, &(extent - 1)].map(|value| self.signed(value, IndexType::Int));
        let pick = |which: Operation, a, b| self.syntax.operate(which, &[a, b], Type::I32, false);
        let clamped = pick(Min, pick(Max, index, "0".to_owned()), last);
        if self.language() == Language::Rust { format!("({clamped} as usize)") } else { clamped }
    }
}
