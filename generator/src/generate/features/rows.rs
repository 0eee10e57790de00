//! Tables of rows: written by the nest, local to it, ragged, or with fields beside their pointers.

use super::as_operand;
use crate::affine::{Affine, Variable};
use crate::dialect::Language;
use crate::extents::{greatest, least};
use crate::generate::builder::Builder;
use crate::program::Operation::*;
use crate::program::{
    Condition, Expression, Field, Form, LABELS, Layout, Loop, Member, Place, Slot, Statement,
    Subscript, Transfer, Twist, Type, Window,
};
use crate::visit::{Part, elements, sites, visit};

impl Builder {
    /// `a[0] = a[n - 1]`, `swap(a[i], b[0])` and the like.
    pub(super) fn rows_moved(&mut self, body: &mut Vec<Statement>) -> Option<()> {
        use Transfer::*;
        self.rewrite_outer_body(body, |builder, loops, body| {
            let matrices =
                elements(body).into_iter().filter(|(_, subscripts)| subscripts.len() > 1);
            let (array, _) = builder.rng.choice(matrices.collect::<Vec<_>>())?;
            let layout =
                builder.pick(&[Layout::RowPointers, Layout::RowPointers, Layout::RowRecords]);
            builder.store_by_rows(array, layout);
            let source = if builder.chance(0.3) { builder.twin(array) } else { array };
            for _ in 0..builder.pick(&[1, 1, 2]) {
                let (last, counter) = (&builder.arrays[array].shape[0] - 1, builder.counter(loops));
                let to =
                    builder.pick(&[0.into(), 0.into(), 1.into(), last.clone(), counter.clone()]);
                let from = builder.pick(&[2.into(), last, &counter + 1, counter]);
                let transfer = match builder.dialect.language {
                    Language::C => builder.pick(&[Pointer, Address, Record, Memcpy, Swap]),
                    Language::Cpp | Language::Rust => Swap,
                };
                let (to, from) =
                    (Slot { array, row: Some(to) }, Slot { array: source, row: Some(from) });
                let aliased = builder.aliased();
                builder.insert(body, Statement::Move { to, from, transfer, aliased });
            }
            Some(())
        })
    }

    /// Collects the rows that the loops inside will use. Tables of a fixed size come first.
    pub(super) fn local_row_table(&mut self, body: &mut Vec<Statement>) -> Option<()> {
        let outer = |builder: &mut Builder, _: &[&Loop], body: &mut Vec<Statement>| {
            let mut windows = windows(body);
            builder.rng.shuffle(&mut windows);
            let (array, first, count) =
                windows.into_iter().min_by_key(|(_, _, count)| !count.is_constant())?;
            let rows = Loop::new(builder.axis(&count).id, builder.index_type, 0.into(), count);
            *body = vec![Statement::Window(Window { array, first, rows }, body.clone())];
            Some(())
        };
        self.rewrite_outer_body(body, outer)
    }

    /// Sums a field of each row, computes with it, or uses it as a subscript.
    pub(super) fn row_field_read(&mut self, body: &mut Vec<Statement>) -> Option<()> {
        let mut after = Vec::new();
        self.rewrite_outer_body(body, |builder, loops, body| {
            let slot = builder.current_row(loops, body)?;
            if builder.chance(0.35) {
                let field = builder.row_field(slot, Member::Label);
                return builder.mix_in(body, |builder, _, _| builder.looked_up(&field));
            }
            let member = builder.pick(&[Member::Count, Member::Label, builder.size_member()]);
            let field = Expression::Field(builder.row_field(slot, member));
            if builder.chance(0.4) {
                return builder.mix_in(body, |_, _, ty| as_operand(field.clone(), Type::I64, ty));
            }
            let total = builder.scalar_of(Type::I64);
            let sum = builder.pick(&[Add, Add, Add, Max]).of([total.read(), field]);
            after.push(builder.live_out_as(Type::I64, &total));
            builder.insert(body, Statement::Assign(total, Type::I64, sum));
            Some(())
        })?;
        body.extend(after);
        Some(())
    }

    pub(super) fn row_field_written(&mut self, body: &mut Vec<Statement>) -> Option<()> {
        self.rewrite_outer_body(body, |builder, loops, body| {
            let slot = builder.current_row(loops, body)?;
            let member = builder.pick(&[Member::Count, Member::Label]);
            let mut field = builder.row_field(slot, member);
            match member {
                Member::Label => builder.mix_in(body, |builder, _, _| builder.looked_up(&field)),
                _ => builder.reform_loop(body, |_, _, _| Some(Form::Limited(field.clone()))),
            };
            // This row's, or one that a later iteration reads.
            field.slot.row = field.slot.row.map(|row| row + builder.rng.i64(0..2));
            let (value, aliased) = (builder.counter(loops) + 1, builder.aliased());
            builder.insert(body, Statement::SetField { field, value, aliased });
            Some(())
        })
    }

    /// `j < a[i].count`, or `j < a[i].size()`
    pub(super) fn ragged_rows(&mut self, body: &mut Vec<Statement>) -> Option<()> {
        self.rewrite_outer_body(body, |builder, loops, body| {
            builder.reform_loop(body, |builder, header, body| {
                let along = |subscripts: &[Subscript]| {
                    matches!(subscripts, [row, column] if is_known(&row.index, loops)
                        && column.index.coefficient(header.variable()) == 1)
                };
                let (array, subscripts) = elements(body).into_iter().find(|(_, s)| along(s))?;
                let slot = Slot { array, row: Some(subscripts[0].index.clone()) };
                Some(Form::Limited(builder.row_field(slot, builder.size_member())))
            })
        })
    }

    /// `a[i - 1]` under `i > 0`, `i != 0` or `i % 2 == 1`: the row that the condition rules out lies in a guard page.
    pub(super) fn neighbouring_row(&mut self, body: &mut Vec<Statement>) -> Option<()> {
        self.rewrite_outer_body(body, |builder, loops, body| {
            let slot = builder.current_row(loops, body)?;
            let (array, row) = (slot.array, slot.row.clone()?);
            builder.store_by_rows(array, Layout::RowPointers);
            if builder.chance(0.4) {
                let limit = Form::Limited(builder.row_field(slot, builder.size_member()));
                let extent = builder.arrays[array].last_extent().clone();
                builder.reform_loop(body, |_, header, _| {
                    (&header.upper - &extent).is_constant().then(|| limit.clone())
                });
            }
            let distance: i64 = builder.pick(&[-1, -1, -2, 1, 1]);
            let neighbour = &row + distance;
            visit(body, &mut |part| {
                let index =
                    match part {
                        Part::Place(Place::Element(of, subscripts)) if *of == array => {
                            &mut subscripts[0].index
                        }
                        Part::Field(Field {
                            slot: Slot { array: of, row: Some(index) }, ..
                        }) if *of == array => index,
                        _ => return,
                    };
                if *index == row {
                    *index = neighbour.clone();
                }
            });
            // The compiler cannot know that another size is the number of rows.
            let rows = if builder.rng.bool() {
                builder.size()
            } else {
                builder.arrays[array].shape[0].clone()
            };
            let margin = if distance < 0 { neighbour } else { rows - 1 - neighbour };
            let test = builder.margin_test(margin, distance.abs());
            *body = vec![Statement::If(test, body.clone(), Vec::new())];
            Some(())
        })
    }

    /// A condition that fails where the margin is negative, which it is by at most `overhang`.
    fn margin_test(&mut self, margin: Affine, overhang: i64) -> Condition {
        match self.rng.u32(..3) {
            0 => Condition::NonNegative(margin),
            1 if overhang == 1 => Condition::NonZero(margin + 1),
            _ => {
                let modulus = overhang + self.pick(&[1, 1, 2, 3]);
                Condition::Congruent { value: margin + overhang, modulus, remainder: overhang }
            }
        }
    }

    /// Reads one row of a matrix that the nest writes. Before it is clamped, its number is far outside the table.
    pub(super) fn clamped_row(&mut self, body: &mut Vec<Statement>) -> Option<()> {
        self.rewrite(body, |builder, _, statement| {
            let Statement::Assign(Place::Element(array, subscripts), ..) = statement else {
                return None;
            };
            subscripts.get(1)?;
            builder.store_by_rows(*array, Layout::RowPointers);
            let twist = Some(Twist::Clamp(builder.arrays[*array].shape[0].clone()));
            let mut subscripts = subscripts.clone();
            subscripts[0] = Subscript {
                index: builder.size() + builder.pick(&[-2000, -2000, -20, 2000]),
                twist,
            };
            let mut reader = vec![statement.clone()];
            builder
                .mix_in(&mut reader, |_, _, _| Place::Element(*array, subscripts.clone()).read())?;
            Some(reader)
        })
    }

    /// A row that the block uses, and that changes with the loops around it.
    pub(super) fn current_row(&mut self, loops: &[&Loop], block: &[Statement]) -> Option<Slot> {
        let rows = elements(block).into_iter().filter_map(|(array, subscripts)| {
            let row = &subscripts[0].index;
            (subscripts.len() > 1 && row.has_counters() && is_known(row, loops))
                .then(|| Slot { array, row: Some(row.clone()) })
        });
        self.rng.choice(rows.collect::<Vec<_>>())
    }

    pub(super) fn size_member(&self) -> Member {
        if self.dialect.language == Language::C { Member::Count } else { Member::Length }
    }

    /// Changes the array's layout so that its rows have the member.
    pub(super) fn row_field(&mut self, slot: Slot, member: Member) -> Field {
        let layout =
            if member == Member::Length { Layout::RowPointers } else { Layout::RowRecords };
        self.store_by_rows(slot.array, layout);
        Field { slot, member }
    }

    fn store_by_rows(&mut self, array: usize, layout: Layout) {
        // Other features may need the records.
        let others = self.class_of(array).filter(|array| array.layout != Layout::RowRecords);
        others.for_each(|array| array.layout = layout);
    }

    /// `weights[label]`
    fn looked_up(&mut self, label: &Field) -> Expression {
        let labels = self.axis(&LABELS.into());
        let subscript = Subscript { index: 0.into(), twist: Some(Twist::Label(label.clone())) };
        Place::Element(self.new_array(&[labels]), vec![subscript]).read()
    }
}

/// Whether the value has no counters but those of these loops.
fn is_known(value: &Affine, loops: &[&Loop]) -> bool {
    value.terms().all(|(variable, _)| {
        matches!(variable, Variable::Size(_)) || loops.iter().any(|l| l.variable() == variable)
    })
}

/// The matrix, the first row and the number of rows, for each access that moves over rows in the block.
fn windows(block: &[Statement]) -> Vec<(usize, Affine, Affine)> {
    let mut windows = Vec::new();
    for site in sites(block).iter().filter(|site| matches!(site.statement, Statement::Assign(..))) {
        for (array, subscripts) in elements(std::slice::from_ref(site.statement)) {
            let [Subscript { index: row, twist: None }, _] = subscripts.as_slice() else {
                continue;
            };
            let first = least(&site.loops, row);
            let count = greatest(&site.loops, row) - &first + 1;
            if !count.has_counters() && count != 1.into() {
                windows.push((array, first, count));
            }
        }
    }
    windows
}
