//! Arrays and sizes that are kept in structures, and nests that rewrite them.

use crate::dialect::Language;
use crate::generate::builder::Builder;
use crate::program::{Field, Form, Holder, Layout, Member, Slot, Statement, Transfer};
use crate::visit::elements;

impl Builder {
    #[expect(clippy::ptr_arg, reason = "all edits have one signature")]
    pub(super) fn arrays_in_records(&mut self, body: &mut Vec<Statement>) -> Option<()> {
        for _ in 0..self.rng.usize(1..5) {
            self.held_array(body)?;
        }
        Some(())
    }

    /// `j < a->count`, or `j < a.size()`
    pub(super) fn size_in_memory(&mut self, body: &mut Vec<Statement>) -> Option<()> {
        let has_length = self.dialect.language != Language::C;
        let member = if has_length && self.rng.bool() { Member::Length } else { Member::Count };
        self.limit_by_holder(body, member).map(drop)
    }

    pub(super) fn size_rewritten(&mut self, body: &mut Vec<Statement>) -> Option<()> {
        let field = self.limit_by_holder(body, Member::Count)?;
        self.rewrite(body, |builder, loops, statement| {
            loops.first()?;
            let value = builder.counter(loops) + builder.rng.i64(0..9);
            let set =
                Statement::SetField { field: field.clone(), value, aliased: builder.aliased() };
            let mut both = vec![statement.clone()];
            builder.insert(&mut both, set);
            Some(both)
        })
    }

    /// `*a = spares[i]`
    pub(super) fn pointer_set_late(&mut self, body: &mut Vec<Statement>) -> Option<()> {
        (self.dialect.language == Language::C).then_some(())?;
        self.rewrite_outer_body(body, |builder, loops, body| {
            (loops.len() == 1 || builder.chance(0.2)).then_some(())?;
            let array = builder.held_array(body)?;
            if builder.chance(0.6) {
                builder.twin(array);
            }
            if builder.chance(0.3) {
                builder.limit_by_holder(body, Member::Count);
            }
            let spare = if builder.chance(0.8) { builder.counter(loops) } else { 1.into() };
            let transfer = builder.pick(&[Transfer::Pointer, Transfer::Record, Transfer::Memcpy]);
            body.insert(0, Statement::Bind { array, spare, transfer, aliased: builder.aliased() });
            Some(())
        })
    }

    pub(super) fn records_swapped(&mut self, body: &mut Vec<Statement>) -> Option<()> {
        self.rewrite_outer_body(body, |builder, _, body| {
            let array = builder.held_array(body)?;
            let [to, from] = [array, builder.twin(array)].map(|array| Slot { array, row: None });
            let aliased = builder.aliased();
            let swap = match builder.rng.bool() {
                true => Statement::Move { to, from, transfer: Transfer::Swap, aliased },
                false => Statement::Swap(to.array, from.array),
            };
            builder.insert(body, swap);
            Some(())
        })
    }

    fn limit_by_holder(&mut self, body: &mut Vec<Statement>, member: Member) -> Option<Field> {
        let mut limit = None;
        self.reform_loop(body, |builder, header, body| {
            let mut arrays: Vec<usize> =
                elements(body).into_iter().map(|(array, _)| array).collect();
            arrays.retain(|&array| {
                (&header.upper - builder.arrays[array].last_extent()).is_constant()
            });
            let array = builder.rng.choice(arrays)?;
            if member == Member::Count {
                builder.hold(array);
            }
            limit = Some(Field { slot: Slot { array, row: None }, member });
            limit.clone().map(Form::Limited)
        });
        limit
    }

    /// Puts one of the block's arrays in a record.
    fn held_array(&mut self, block: &[Statement]) -> Option<usize> {
        let (array, _) = self.rng.choice(elements(block))?;
        self.hold(array);
        Some(array)
    }

    fn hold(&mut self, array: usize) {
        let holder = self.pick(&[Holder::Record, Holder::Nested]);
        for array in self.class_of(array) {
            array.holder = holder;
            if matches!(array.layout, Layout::VariableLength | Layout::Fixed) {
                array.layout = Layout::Flat;
            }
        }
    }
}
