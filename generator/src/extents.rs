//! How far a program's subscripts reach, and which sizes keep them from going negative.
//!
//! A bound on an affine expression comes from replacing each counter, innermost first, by the end of
//! its range. That ignores steps, bands and empty loops, so it errs only on the safe side.

use crate::affine::{Affine, Sizes};
use crate::program::{
    Condition, Container, Expression, Field, Form, LABELS, Layout, Loop, Member, Place, Program,
    Slot, Statement, Subscript, Twist, Type,
};
use crate::visit::sites;
use std::collections::BTreeSet;

/// Everything here is a function of the sizes alone.
pub struct Extents {
    /// For each class of arrays that the program mentions.
    classes: Vec<Option<Use>>,
    /// None of these may be negative.
    requirements: Vec<Affine>,
    /// For each assignment, the trip counts of the loops around it.
    trip_counts: Vec<Vec<Affine>>,
    /// The arrays that may be used before a statement has bound them.
    used_unbound: BTreeSet<usize>,
}

#[derive(Clone)]
pub struct Use {
    /// One more than the greatest subscript in each dimension.
    pub reach: Vec<Affine>,
    /// The declared extents, which cover the reach.
    pub dimensions: Vec<Affine>,
    pub written: bool,
    /// Whether the program writes its pointers or records.
    pub rearranged: bool,
    /// Whether every access stays within the length that its row is found to have.
    pub heeds_lengths: bool,
    /// How many spare holders it needs.
    pub spares: Affine,
}

impl Use {
    /// Whether its rows may be shorter than the reach.
    pub fn may_be_cut(&self) -> bool {
        self.heeds_lengths && !self.rearranged
    }
}

impl Extents {
    pub fn of(program: &Program) -> Extents {
        let classes = vec![None; program.arrays.len()];
        let (requirements, trip_counts, used_unbound, loops, facts, bound, tested, divisors) =
            Default::default();
        let extents = Extents { classes, requirements, trip_counts, used_unbound };
        let mut walk = Walk { program, extents, loops, facts, bound, tested, divisors };
        walk.block(&program.body);
        // A test says nothing about a field that may have changed since.
        let may_change = |&array: &usize| {
            walk.extents.class(program.arrays[array].class).is_some_and(|used| used.rearranged)
        };
        walk.require_that(!walk.divisors.iter().any(may_change));

        let mut extents = walk.extents;
        for (array, used) in program.arrays.iter().zip(&extents.classes) {
            if let (Layout::VariableLength, Some(used)) = (array.layout, used) {
                // C has no arrays of length zero.
                extents
                    .requirements
                    .extend(used.dimensions[1..].iter().map(|dimension| dimension - 1));
            }
        }
        extents
    }

    pub fn class(&self, class: usize) -> Option<&Use> {
        self.classes[class].as_ref()
    }

    /// Whether the array's pointer must be valid when the kernel starts.
    pub fn is_used_unbound(&self, array: usize) -> bool {
        self.used_unbound.contains(&array)
    }

    /// Whether the program is well defined at these sizes.
    pub fn admit(&self, sizes: &Sizes) -> bool {
        self.requirements.iter().all(|requirement| requirement.at(sizes) >= 0)
    }

    /// A bound on the number of assignments that run.
    pub fn work(&self, sizes: &Sizes) -> i64 {
        let instances = |trips: &Vec<Affine>| {
            trips.iter().fold(1i64, |n, trip| n.saturating_mul(trip.at(sizes).max(1)))
        };
        self.trip_counts.iter().map(instances).fold(0, i64::saturating_add)
    }
}

/// An upper bound on the value, in terms of what lies outside these loops.
pub fn greatest(loops: &[&Loop], value: &Affine) -> Affine {
    loops.iter().rev().fold(value.clone(), |bound, header| {
        let rises = bound.coefficient(header.variable()) > 0;
        let end = if rises { &header.upper - 1 } else { header.lower.clone() };
        bound.substitute(header.variable(), &end)
    })
}

/// A lower bound on the value, in terms of what lies outside these loops.
pub fn least(loops: &[&Loop], value: &Affine) -> Affine {
    greatest(loops, &(value * -1)) * -1
}

/// If each iteration starts with `if (row.field < least) return`, the last row's field and that least value.
fn last_row_test(header: &Loop, body: &[Statement]) -> Option<(Field, Affine)> {
    let Statement::If(
        Condition::Less(Type::I64, Expression::Field(field), Expression::Index(least)),
        then,
        _,
    ) = body.first()?
    else {
        return None;
    };
    let runs_in_full = header.form == Form::Counted
        && header.step == 1
        && header.band.is_none()
        && sites(body).iter().all(|site| *site.statement != Statement::Break);
    let row = field.slot.row.as_ref()?.substitute(header.variable(), &(&header.upper - 1));
    let last = Field { slot: Slot { row: Some(row), ..field.slot }, ..*field };
    (runs_in_full && *then == [Statement::Return] && !least.has_counters())
        .then(|| (last, least.clone()))
}

struct Walk<'a> {
    program: &'a Program,
    extents: Extents,
    loops: Vec<&'a Loop>,
    /// What enclosing conditions say is not negative.
    facts: Vec<Affine>,
    /// The arrays that have surely been bound by now.
    bound: Vec<usize>,
    /// Fields that earlier loops have found to be at least some value.
    tested: Vec<(Field, Affine)>,
    /// The arrays whose fields the program divides by.
    divisors: Vec<usize>,
}

impl<'a> Walk<'a> {
    fn block(&mut self, block: &'a [Statement]) {
        let (bound, tested) = (self.bound.len(), self.tested.len());
        block.iter().for_each(|statement| self.statement(statement));
        self.bound.truncate(bound);
        self.tested.truncate(tested);
    }

    fn statement(&mut self, statement: &'a Statement) {
        match statement {
            Statement::Loop(header, body) => {
                self.require(&header.lower);
                if header.reversed && !header.index_type.is_signed() {
                    self.require(&header.upper);
                }
                if let Form::Limited(field) = &header.form {
                    self.field(field);
                }
                self.loops.push(header);
                self.block(body);
                self.loops.pop();
                if let Some(test) = last_row_test(header, body) {
                    self.require(&(&header.upper - &header.lower - 1));
                    self.tested.push(test);
                }
            }
            Statement::If(condition, then, otherwise) => {
                let known = self.facts.len();
                condition.operands().iter().for_each(|(_, value)| self.expression(value));
                let fact = self.fact(condition);
                self.facts.extend(fact);
                self.block(then);
                self.facts.truncate(known);
                self.block(otherwise);
            }
            Statement::Switch(value, cases) => {
                self.expression(value);
                cases.iter().for_each(|case| self.block(case));
            }
            Statement::Assign(place, _, value) => {
                self.place(place, true);
                self.expression(value);
                self.count_work();
            }
            Statement::Break => self.require_that(!self.loops.is_empty()),
            Statement::Return => {}
            Statement::Observe(value) => self.expression(value),
            &Statement::Swap(first, second) => {
                for array in [first, second] {
                    self.slot(&Slot { array, row: None }).rearranged = true;
                }
            }
            Statement::Move { to, from, .. } => {
                self.require_that(to.row.is_some() || self.program.is_record(to));
                self.slot(from);
                self.slot(to).rearranged = true;
            }
            &Statement::Bind { array, ref spare, .. } => {
                let holder = Slot { array, row: None };
                self.require_that(self.program.is_record(&holder));
                self.bound.push(array);
                let spares = self.reach(spare);
                let used = self.slot(&holder);
                (used.rearranged, used.spares) = (true, used.spares.envelope(&spares));
            }
            Statement::SetField { field, value, .. } => {
                self.require(value);
                self.field(field).rearranged = true;
            }
            Statement::Window(window, body) => {
                self.require(&window.rows.upper);
                self.loops.push(&window.rows);
                self.place(&window.row_start(), false);
                self.count_work();
                self.loops.pop();
                self.block(body);
            }
        }
    }

    /// What is not negative where the condition holds.
    fn fact(&mut self, condition: &Condition) -> Option<Affine> {
        let (value, least) = match condition {
            Condition::NonNegative(fact) => return Some(fact.clone()),
            Condition::NonZero(value) => (value, 1),
            Condition::Congruent { value, remainder, .. } => (value, *remainder),
            _ => return None,
        };
        self.require(value);
        Some(value - least)
    }

    fn count_work(&mut self) {
        let trips = self.loops.iter().map(|header| self.greatest(&(&header.upper - &header.lower)));
        self.extents.trip_counts.push(trips.collect());
    }

    fn expression(&mut self, expression: &Expression) {
        match expression {
            Expression::Read(place) => self.place(place, false),
            Expression::Field(field) => _ = self.field(field),
            Expression::Apply(_, operands) => {
                operands.iter().for_each(|operand| self.expression(operand))
            }
            Expression::Quotient(_, divisor) => self.require(&(divisor - 1)),
            Expression::FieldQuotient { field, unit, .. } => {
                self.field(field);
                self.require(&(unit - 1));
                self.require_that(self.tested.contains(&(field.clone(), unit.clone())));
                self.divisors.push(field.slot.array);
            }
            Expression::Constant(_) | Expression::Index(_) => {}
        }
    }

    fn place(&mut self, place: &Place, written: bool) {
        let Place::Element(array, subscripts) = place else { return };
        let reach = subscripts.iter().map(|subscript| self.subscript(subscript)).collect();
        let heeds_length = self.heeds_length(*array, subscripts);
        let used = self.record(*array, reach);
        used.written |= written;
        used.heeds_lengths &= heeds_length;
    }

    fn subscript(&mut self, Subscript { index, twist }: &Subscript) -> Affine {
        match twist {
            Some(Twist::Clamp(extent)) => self.reach(&(extent - 1)),
            Some(Twist::Label(field)) => {
                self.field(field);
                self.reach(index) + (LABELS - 1)
            }
            Some(Twist::Xor(bits)) => self.reach(index) + *bits,
            Some(Twist::And(_) | Twist::ShiftRight(_) | Twist::Remainder(_)) | None => {
                self.reach(index)
            }
        }
    }

    /// Whether a loop around the element keeps its column below the length of its row.
    fn heeds_length(&self, array: usize, subscripts: &[Subscript]) -> bool {
        let [row @ Subscript { twist: None, .. }, column @ Subscript { twist: None, .. }] =
            subscripts
        else {
            return false;
        };
        let slot = Slot { array, row: Some(row.index.clone()) };
        let limited = Form::Limited(Field { slot, member: Member::Length });
        self.loops.iter().filter(|header| header.form == limited).any(|header| {
            let margin = self.program.arrays[array].last_extent() - &header.upper;
            (margin + header.variable() - &column.index).is_never_negative()
        })
    }

    fn field(&mut self, field: &Field) -> &mut Use {
        self.require_that(match field.member {
            Member::Count | Member::Label => self.program.is_record(&field.slot),
            Member::Length => self.program.container != Container::Pointer,
        });
        self.slot(&field.slot)
    }

    fn slot(&mut self, slot: &Slot) -> &mut Use {
        let array = &self.program.arrays[slot.array];
        let mut reach = vec![Affine::from(0); array.shape.len()];
        if let Some(row) = &slot.row {
            self.require_that(array.layout.has_rows());
            reach[0] = self.reach(row);
        }
        self.record(slot.array, reach)
    }

    fn record(&mut self, array: usize, reach: Vec<Affine>) -> &mut Use {
        if !self.bound.contains(&array) {
            self.extents.used_unbound.insert(array);
        }
        let array = &self.program.arrays[array];
        let used = self.extents.classes[array.class].get_or_insert_with(|| Use {
            reach: reach.clone(),
            dimensions: array.shape.clone(),
            written: false,
            rearranged: false,
            heeds_lengths: true,
            spares: 0.into(),
        });
        for (dimension, reach) in reach.iter().enumerate() {
            used.reach[dimension] = used.reach[dimension].envelope(reach);
            used.dimensions[dimension] = used.dimensions[dimension].envelope(reach);
        }
        used
    }

    /// How many cells an index needs.
    fn reach(&mut self, index: &Affine) -> Affine {
        self.require(index);
        self.greatest(index) + 1
    }

    /// Rules out all sizes for a tree that uses a table, a record or a loop which is not there.
    fn require_that(&mut self, well_formed: bool) {
        if !well_formed {
            self.require(&Affine::from(-1));
        }
    }

    fn require(&mut self, non_negative: &Affine) {
        let follows_from = |fact| least(&self.loops, &(non_negative - fact)).is_never_negative();
        if !non_negative.is_constant() && self.facts.iter().any(follows_from) {
            return;
        }
        let least = self.greatest(&(non_negative * -1)) * -1;
        if !least.is_never_negative() && !self.extents.requirements.contains(&least) {
            self.extents.requirements.push(least);
        }
    }

    fn greatest(&self, value: &Affine) -> Affine {
        // Adding a fact gives an upper bound, and the exact one if the counters or all variables cancel.
        let mut bounds = self.facts.iter().map(|fact| value + fact);
        let from_fact = bounds.find(|bound| {
            if value.has_counters() {
                !bound.has_counters()
            } else {
                bound.is_constant() && !value.is_constant()
            }
        });
        from_fact.unwrap_or_else(|| greatest(&self.loops, value))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::affine::Variable;
    use std::collections::BTreeMap;

    /// Runs the loops and affine conditions, and checks each subscript against the computed reach.
    struct Enumeration<'a> {
        program: &'a Program,
        extents: &'a Extents,
        sizes: Sizes,
        counters: BTreeMap<usize, i64>,
        checked: usize,
    }

    impl Enumeration<'_> {
        fn value(&self, affine: &Affine) -> i64 {
            affine.evaluate(|variable| match variable {
                Variable::Size(size) => self.sizes[size],
                Variable::Counter(counter) => self.counters[&counter],
            })
        }

        fn block(&mut self, block: &[Statement]) {
            for statement in block {
                match statement {
                    Statement::Loop(header, body) => {
                        for value in self.value(&header.lower)..self.value(&header.upper) {
                            assert!(value >= 0, "seed {}", self.program.seed);
                            self.counters.insert(header.counter, value);
                            self.block(body);
                        }
                    }
                    Statement::If(Condition::NonNegative(fact), then, otherwise) => {
                        self.block(if self.value(fact) >= 0 { then } else { otherwise });
                    }
                    Statement::If(Condition::NonZero(value), then, otherwise) => {
                        self.block(if self.value(value) != 0 { then } else { otherwise });
                    }
                    Statement::If(
                        Condition::Congruent { value, modulus, remainder },
                        then,
                        otherwise,
                    ) => {
                        let holds = self.value(value) % modulus == *remainder;
                        self.block(if holds { then } else { otherwise });
                    }
                    Statement::If(condition, then, otherwise) => {
                        condition.operands().iter().for_each(|(_, value)| self.expression(value));
                        self.block(then);
                        self.block(otherwise);
                    }
                    Statement::Assign(place, _, value) => {
                        self.expression(&place.read());
                        self.expression(value);
                    }
                    _ => statement.blocks().into_iter().for_each(|block| self.block(block)),
                }
            }
        }

        fn expression(&mut self, expression: &Expression) {
            match expression {
                Expression::Read(Place::Element(array, subscripts)) => {
                    let used = self.extents.class(self.program.arrays[*array].class).unwrap();
                    for (subscript, reach) in subscripts.iter().zip(&used.reach) {
                        let index = self.value(&subscript.index);
                        let index = match &subscript.twist {
                            Some(Twist::Clamp(extent)) => index.clamp(0, self.value(extent) - 1),
                            Some(Twist::Label(_)) => index + LABELS - 1,
                            Some(Twist::Xor(bits)) => index ^ bits,
                            _ => index,
                        };
                        assert!(
                            (0..reach.at(&self.sizes)).contains(&index),
                            "seed {}",
                            self.program.seed
                        );
                        self.checked += 1;
                    }
                }
                Expression::Apply(_, operands) => {
                    operands.iter().for_each(|operand| self.expression(operand))
                }
                _ => {}
            }
        }
    }

    #[test]
    fn subscripts_stay_within_their_reach() {
        let mut checked = 0;
        for seed in 0..300 {
            let program = &crate::generate(seed);
            let extents = &Extents::of(program);
            for input in program.inputs.iter().filter(|input| extents.work(&input.sizes) < 1000) {
                let mut run = Enumeration {
                    program,
                    extents,
                    sizes: input.sizes,
                    counters: BTreeMap::new(),
                    checked,
                };
                run.block(&program.body);
                checked = run.checked;
            }
        }
        assert!(checked > 100_000, "only {checked} subscripts were checked");
    }
}
