//! How far a program's subscripts reach, and which sizes keep them from going negative.
//!
//! A bound on an affine expression comes from replacing each counter, innermost first, by the end of
//! its range. That ignores steps, bands and empty loops, so it errs only on the safe side.

use crate::affine::{Affine, Sizes};
use crate::program::{Condition, Expression, Layout, Loop, Place, Program, Statement};

/// Everything here is a function of the sizes alone.
pub struct Extents {
    /// For each class of arrays that the program mentions.
    classes: Vec<Option<Use>>,
    /// None of these may be negative.
    requirements: Vec<Affine>,
    /// For each assignment, the trip counts of the loops around it.
    trip_counts: Vec<Vec<Affine>>,
}

#[derive(Clone)]
pub struct Use {
    /// One more than the greatest subscript in each dimension.
    pub reach: Vec<Affine>,
    /// The declared extents, which cover the reach.
    pub dimensions: Vec<Affine>,
    pub written: bool,
}

impl Extents {
    pub fn of(program: &Program) -> Extents {
        let classes = vec![None; program.arrays.len()];
        let extents = Extents { classes, requirements: Vec::new(), trip_counts: Vec::new() };
        let mut walk = Walk { program, extents, loops: Vec::new(), facts: Vec::new() };
        walk.block(&program.body);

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

struct Walk<'a> {
    program: &'a Program,
    extents: Extents,
    loops: Vec<&'a Loop>,
    /// What enclosing conditions say is not negative.
    facts: Vec<&'a Affine>,
}

impl<'a> Walk<'a> {
    fn block(&mut self, block: &'a [Statement]) {
        for statement in block {
            match statement {
                Statement::Loop(header, body) => {
                    self.require(&header.lower);
                    if header.reversed && !header.index_type.is_signed() {
                        self.require(&header.upper);
                    }
                    self.loops.push(header);
                    self.block(body);
                    self.loops.pop();
                }
                Statement::If(condition, then, otherwise) => {
                    let known = self.facts.len();
                    match condition {
                        Condition::NonNegative(fact) => self.facts.push(fact),
                        Condition::Less(_, left, right) => {
                            [left, right].into_iter().for_each(|e| self.expression(e))
                        }
                        Condition::Zero(_) | Condition::Even(_) => {}
                    }
                    self.block(then);
                    self.facts.truncate(known);
                    self.block(otherwise);
                }
                Statement::Assign(place, _, value) => {
                    self.place(place, true);
                    self.expression(value);
                    let trips = self
                        .loops
                        .iter()
                        .map(|header| self.greatest(&(&header.upper - &header.lower)));
                    self.extents.trip_counts.push(trips.collect());
                }
                &Statement::Swap(array, _) => {
                    let rank = self.program.arrays[array].shape.len();
                    self.record(array, vec![Affine::from(0); rank], false);
                }
            }
        }
    }

    fn expression(&mut self, expression: &Expression) {
        match expression {
            Expression::Read(place) => self.place(place, false),
            Expression::Apply(_, operands) => {
                operands.iter().for_each(|operand| self.expression(operand))
            }
            Expression::Constant(_) | Expression::Index(_) => {}
        }
    }

    fn place(&mut self, place: &Place, written: bool) {
        let Place::Element(array, subscripts) = place else { return };
        let mut reach = Vec::new();
        for subscript in subscripts {
            let index =
                subscript.clamp.as_ref().map_or(subscript.index.clone(), |extent| extent - 1);
            self.require(&index);
            reach.push(self.greatest(&index) + 1);
        }
        self.record(*array, reach, written);
    }

    fn record(&mut self, array: usize, reach: Vec<Affine>, written: bool) {
        let array = &self.program.arrays[array];
        let first = || Use { reach: reach.clone(), dimensions: array.shape.clone(), written };
        let used = self.extents.classes[array.class].get_or_insert_with(first);
        used.written |= written;
        for (dimension, reach) in reach.iter().enumerate() {
            used.reach[dimension] = used.reach[dimension].envelope(reach);
            used.dimensions[dimension] = used.dimensions[dimension].envelope(reach);
        }
    }

    fn require(&mut self, non_negative: &Affine) {
        let least = self.greatest(&(non_negative * -1)) * -1;
        self.extents.requirements.push(least);
    }

    fn greatest(&self, value: &Affine) -> Affine {
        // Adding a fact gives an upper bound, and the exact one if the counters cancel.
        let mut bounds = self.facts.iter().map(|&fact| value + fact);
        let from_fact = bounds.find(|bound| value.has_counters() && !bound.has_counters());
        from_fact.unwrap_or_else(|| {
            self.loops.iter().rev().fold(value.clone(), |bound, header| {
                let rises = bound.coefficient(header.variable()) > 0;
                bound.substitute(
                    header.variable(),
                    &if rises { &header.upper - 1 } else { header.lower.clone() },
                )
            })
        })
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
                    Statement::If(condition, then, otherwise) => {
                        if let Condition::Less(_, left, right) = condition {
                            self.expression(left);
                            self.expression(right);
                        }
                        self.block(then);
                        self.block(otherwise);
                    }
                    Statement::Assign(place, _, value) => {
                        self.expression(&place.read());
                        self.expression(value);
                    }
                    Statement::Swap(..) => {}
                }
            }
        }

        fn expression(&mut self, expression: &Expression) {
            match expression {
                Expression::Read(Place::Element(array, subscripts)) => {
                    let used = self.extents.class(self.program.arrays[*array].class).unwrap();
                    for (subscript, reach) in subscripts.iter().zip(&used.reach) {
                        let index = self.value(&subscript.index);
                        let index = subscript
                            .clamp
                            .as_ref()
                            .map_or(index, |e| index.clamp(0, self.value(e) - 1));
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
