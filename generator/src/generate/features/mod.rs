//! Random edits that apply to any nest, and to each other's results.
//!
//! An edit need not keep what the nest computes, nor check its own subscripts: [`Extents`] sizes the
//! arrays afterwards, and a program that no input suits is drawn again.
//!
//! [`Extents`]: crate::extents::Extents

mod bits;
mod calls;
mod cells;
mod copies;
mod counters;
mod exits;
mod records;
mod rows;
mod sums;
mod wrapping;

use super::builder::Builder;
use crate::affine::{Affine, SIZES, Variable};
use crate::dialect::Language;
use crate::program::Operation::*;
use crate::program::{Array, Condition, Expression, Form, Loop, Statement, Type};
use crate::visit::sites;

/// Edits a kernel's body, or returns `None` if it finds no place to.
type Edit = fn(&mut Builder, &mut Vec<Statement>) -> Option<()>;

/// The name of each feature, its weight, and its edit.
const FEATURES: &[(&str, usize, Edit)] = &[
    ("arrays in records", 16, Builder::arrays_in_records),
    ("size in memory", 16, Builder::size_in_memory),
    ("size rewritten", 8, Builder::size_rewritten),
    ("pointer set late", 16, Builder::pointer_set_late),
    ("records swapped", 6, Builder::records_swapped),
    ("rows moved", 20, Builder::rows_moved),
    ("local row table", 16, Builder::local_row_table),
    ("row field read", 20, Builder::row_field_read),
    ("row field written", 6, Builder::row_field_written),
    ("ragged rows", 12, Builder::ragged_rows),
    ("wide running value", 20, Builder::wide_running_value),
    ("wide loop start", 8, Builder::wide_loop_start),
    ("counter bits", 14, Builder::counter_bits),
    ("subscript bits", 6, Builder::subscript_bits),
    ("switch", 6, Builder::switch),
    ("shift-and-add steps", 3, Builder::shift_and_add_steps),
    ("helper call", 10, Builder::helper_call),
    ("call with an effect", 2, Builder::call_with_effect),
    ("walking loops", 10, Builder::walking_loops),
    ("sum stored early", 14, Builder::sum_stored_early),
    ("sum continued", 12, Builder::sum_continued),
    ("sum in one branch", 10, Builder::sum_in_one_branch),
    ("copies around a loop", 16, Builder::copies_around_loop),
    ("second counter", 10, Builder::second_counter),
    ("far start", 4, Builder::far_start),
    ("delayed value", 10, Builder::delayed_value),
    ("narrow magnitude", 8, Builder::narrow_magnitude),
    ("guarded invariant", 14, Builder::guarded_invariant),
    ("cell restored", 10, Builder::cell_restored),
    ("early exit", 14, Builder::early_exit),
    ("exit between swaps", 8, Builder::exit_between_swaps),
    ("exit at a short row", 12, Builder::exit_at_short_row),
    ("value of one exit", 12, Builder::value_of_one_exit),
    ("neighbouring row", 24, Builder::neighbouring_row),
    ("clamped row", 6, Builder::clamped_row),
];

impl Builder {
    /// Returns the names of the features that it added.
    pub fn add_features(&mut self, body: &mut Vec<Statement>) -> Vec<&'static str> {
        let choices: Vec<_> = FEATURES
            .iter()
            .flat_map(|&(name, weight, edit)| std::iter::repeat_n((name, edit), weight))
            .collect();
        let count = self.pick(&[0, 0, 0, 1, 1, 1, 1, 2, 2, 3]);
        let mut chosen: Vec<_> = (0..count).map(|_| self.pick(&choices)).collect();
        if self.dialect.language == Language::Rust && self.chance(0.4) {
            chosen.push(("walking loops", Builder::walking_loops));
        }
        chosen.into_iter().filter_map(|(name, edit)| edit(self, body).map(|()| name)).collect()
    }

    /// Offers statements to `edit` in random order, each with the loops around it, until it replaces one.
    fn rewrite(
        &mut self,
        block: &mut Vec<Statement>,
        mut edit: impl FnMut(&mut Builder, &[&Loop], &Statement) -> Option<Vec<Statement>>,
    ) -> Option<()> {
        let original = block.clone();
        let mut sites = sites(&original);
        self.rng.shuffle(&mut sites);
        sites.iter().find_map(|site| {
            edit(self, &site.loops, site.statement).map(|new| site.replace(block, new))
        })
    }

    /// Edits the body of a loop that has loops inside. The last of the loops that `edit` gets is that one.
    fn rewrite_outer_body(
        &mut self,
        block: &mut Vec<Statement>,
        mut edit: impl FnMut(&mut Builder, &[&Loop], &mut Vec<Statement>) -> Option<()>,
    ) -> Option<()> {
        self.rewrite(block, |builder, around, statement| {
            let Statement::Loop(header, body) = statement else { return None };
            sites(body).iter().find(|site| !site.loops.is_empty())?;
            let mut body = body.clone();
            edit(builder, &[around, &[header]].concat(), &mut body)?;
            Some(vec![Statement::Loop(header.clone(), body)])
        })
    }

    /// Gives a counted loop the form that `choose` finds for its header and its body.
    fn reform_loop(
        &mut self,
        block: &mut Vec<Statement>,
        mut choose: impl FnMut(&mut Builder, &Loop, &[Statement]) -> Option<Form>,
    ) -> Option<()> {
        self.rewrite(block, |builder, _, statement| {
            let Statement::Loop(header @ Loop { form: Form::Counted, .. }, body) = statement else {
                return None;
            };
            let form = choose(builder, header, body)?;
            Some(vec![Statement::Loop(Loop { form, ..header.clone() }, body.clone())])
        })
    }

    /// Makes an assignment in the block's deepest loops depend on a value that `make` builds for its type.
    fn mix_in(
        &mut self,
        block: &mut Vec<Statement>,
        mut make: impl FnMut(&mut Builder, &[&Loop], Type) -> Expression,
    ) -> Option<()> {
        let depth = sites(block).iter().map(|site| site.loops.len()).max()?;
        self.rewrite(block, |builder, loops, statement| {
            let Statement::Assign(place, ty, value) = statement else { return None };
            (loops.len() == depth).then_some(())?;
            let (extra, mut value) = (make(builder, loops, *ty), value.clone());
            // A reduction stays one.
            let term = match &mut value {
                Expression::Apply(_, operands)
                    if operands.len() == 2 && operands[0] == place.read() =>
                {
                    &mut operands[1]
                }
                whole => whole,
            };
            let operation = builder.pick(&[Add, if ty.is_float() { Multiply } else { Xor }]);
            *term = operation.of([term.clone(), extra]);
            Some(vec![Statement::Assign(place.clone(), *ty, value)])
        })
    }

    /// Makes the block depend on an integer, as an operand or through a comparison with `limit`.
    fn depend_on(
        &mut self,
        block: &mut Vec<Statement>,
        value: Expression,
        ty: Type,
        limit: Expression,
    ) -> Option<()> {
        if self.chance(0.25) {
            return self.mix_in_integer(block, &value, ty);
        }
        let below = Condition::Less(ty, value, limit);
        self.rewrite(block, |_, _, statement| {
            matches!(statement, Statement::Assign(..))
                .then(|| vec![only_if(below.clone(), statement.clone())])
        })
    }

    fn mix_in_integer(
        &mut self,
        block: &mut Vec<Statement>,
        value: &Expression,
        ty: Type,
    ) -> Option<()> {
        self.mix_in(block, |_, _, to| as_operand(value.clone(), ty, to))
    }

    /// Compares the counter of the last loop with a size, a constant or another counter.
    fn counter_test(&mut self, loops: &[&Loop]) -> Condition {
        let (last, around) = loops.split_last().expect("there is a loop");
        let own = Affine::from(last.variable());
        let (size, small, outer) = (self.size(), self.rng.i64(0..9), self.counter(around));
        let difference = &own - self.pick(&[size.clone(), size, small.into(), outer]);
        match self.rng.u32(..8) {
            0..3 => Condition::Zero(difference),
            3 | 4 => Condition::NonNegative(difference),
            5 | 6 => Condition::NonNegative(difference * -1),
            _ => Condition::Even(own),
        }
    }

    fn size(&mut self) -> Affine {
        Variable::Size(self.rng.usize(..SIZES)).into()
    }

    /// Puts the statement first or last.
    fn insert(&mut self, block: &mut Vec<Statement>, statement: Statement) {
        block.insert(if self.chance(0.7) { 0 } else { block.len() }, statement);
    }

    fn counter(&mut self, loops: &[&Loop]) -> Affine {
        self.rng.choice(loops).map_or(1.into(), |header| header.variable().into())
    }

    /// Whether to write through a second pointer to the same object, which Rust forbids.
    fn aliased(&mut self) -> bool {
        self.dialect.language != Language::Rust && self.chance(0.3)
    }

    /// The arrays that can take this one's place, and so must all be stored in the same way.
    fn class_of(&mut self, array: usize) -> impl Iterator<Item = &mut Array> {
        let class = self.arrays[array].class;
        self.arrays.iter_mut().filter(move |array| array.class == class)
    }
}

fn only_if(condition: Condition, statement: Statement) -> Statement {
    Statement::If(condition, vec![statement], Vec::new())
}

/// An integer of type `from` as an operand of type `to`. A real gets a few of its low and high bits.
fn as_operand(value: Expression, from: Type, to: Type) -> Expression {
    let high = ShiftRight.of([value.clone(), Expression::Constant(i64::from(from.bits()) - 8)]);
    let folded = if from.bits() == 64 { Xor.of([value.clone(), high]) } else { value.clone() };
    if to.is_float() {
        let few = Via(from).of([And.of([folded, Expression::Constant(15)])]);
        Multiply.of([few, Expression::Constant(1)])
    } else {
        Via(from).of([if to.bits() < from.bits() { folded } else { value }])
    }
}
