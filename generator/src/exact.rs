//! Proves that no floating-point operation of a program rounds, however its sums are ordered.
//!
//! Each value is a multiple of a power of two, and has a greatest magnitude. It is exact if their
//! quotient fits the significand. A variable's magnitude is that of what is stored in it, plus that of
//! every term that is ever added to it. Any other feedback counts as inexact.

use crate::affine::{Affine, Sizes};
use crate::extents::greatest;
use crate::program::{Expression, Operation, Place, Program, Statement, Type};
use crate::visit::{Site, sites};

/// In an exact program, `runtime.c` starts reals as integers no larger than this.
const LARGEST_INPUT: f64 = 7.0;

pub fn is_exact(program: &Program, sizes: &Sizes) -> bool {
    let sites = sites(&program.body);
    let mut proof = Proof { program, sizes, sites: &sites, open: Vec::new(), known: Vec::new() };
    sites.iter().all(|site| match site.statement {
        Statement::Assign(place, ty, value) => {
            proof.value(value, *ty).and(proof.value(&place.read(), *ty)).is_some()
        }
        Statement::If(condition, ..) => {
            condition.operands().iter().all(|&(ty, value)| proof.value(value, ty).is_some())
        }
        _ => true,
    })
}

#[derive(Clone, Copy)]
struct Range {
    largest: f64,
    unit: f64,
}

impl Range {
    fn integers(largest: f64) -> Range {
        Range { largest: largest.max(1.0), unit: 1.0 }
    }

    fn either(self, other: Range) -> Range {
        Range { largest: self.largest.max(other.largest), unit: self.unit.min(other.unit) }
    }

    fn plus(self, other: Range) -> Range {
        Range { largest: self.largest + other.largest, ..self.either(other) }
    }

    fn times(self, other: Range) -> Range {
        Range { largest: self.largest * other.largest, unit: self.unit * other.unit }
    }

    fn exact_in(self, ty: Type) -> Option<Range> {
        let digits = if ty == Type::F32 { f32::MANTISSA_DIGITS } else { f64::MANTISSA_DIGITS };
        (!ty.is_float() || self.largest / self.unit < f64::from(digits).exp2()).then_some(self)
    }
}

/// All cells of a class of arrays count as one variable.
#[derive(Clone, Copy, PartialEq)]
enum Variable {
    Scalar(usize),
    Class(usize),
}

struct Proof<'a> {
    program: &'a Program,
    sizes: &'a Sizes,
    sites: &'a [Site<'a>],
    /// The variables whose ranges are being worked out.
    open: Vec<Variable>,
    known: Vec<(Variable, Range)>,
}

impl Proof<'_> {
    fn value(&mut self, value: &Expression, ty: Type) -> Option<Range> {
        let range = match value {
            &Expression::Constant(constant) => {
                let unit = if ty.is_float() { 1.0 / 16.0 } else { 1.0 };
                Range::integers(constant.unsigned_abs() as f64).times(Range { largest: unit, unit })
            }
            Expression::Index(index) | Expression::Quotient(index, _) => self.index(index),
            Expression::Field(_) | Expression::FieldQuotient { .. } => {
                Range::integers(f64::INFINITY)
            }
            Expression::Read(place) => self.read(place)?,
            Expression::Apply(operation, operands) => self.apply(*operation, operands, ty)?,
        };
        let is_masked =
            matches!(value, Expression::Apply(Operation::And, _) | Expression::Constant(0..));
        if ty.is_float() || is_masked {
            range.exact_in(ty)
        } else {
            Some(Range::integers(f64::INFINITY))
        }
    }

    fn apply(&mut self, operation: Operation, operands: &[Expression], ty: Type) -> Option<Range> {
        use Operation::*;
        let inner = if let Via(inner) = operation { inner } else { ty };
        let ranges: Vec<Range> =
            operands.iter().map(|operand| self.value(operand, inner)).collect::<Option<_>>()?;
        match operation {
            And => Some(ranges[1]),
            _ if !ty.is_float() => Some(Range::integers(f64::INFINITY)),
            Add | Subtract => Some(ranges[0].plus(ranges[1])),
            Multiply => Some(ranges[0].times(ranges[1])),
            Min | Max | LibraryMin | LibraryMax | Abs | Select | Via(_) | Call { .. } => {
                ranges.into_iter().reduce(Range::either)
            }
            _ => None,
        }
    }

    fn index(&self, index: &Affine) -> Range {
        let counters = self.sites.iter().filter_map(|site| match site.statement {
            Statement::Loop(header, _) => Some(greatest(&site.loops, &header.upper).at(self.sizes)),
            _ => None,
        });
        let largest = counters.chain(*self.sizes).max().unwrap_or(0);
        let (positive, negative) = index.split();
        Range::integers((positive + negative).evaluate(|_| largest) as f64)
    }

    fn read(&mut self, place: &Place) -> Option<Range> {
        let (variable, ty) = (self.variable(place), self.program.type_of(place));
        if !ty.is_float() {
            return Some(Range::integers(f64::from(ty.bits()).exp2()));
        }
        if let Some(&(_, range)) = self.known.iter().find(|(known, _)| *known == variable) {
            return Some(range);
        }
        if self.open.contains(&variable) {
            return None;
        }
        self.open.push(variable);
        let range = self.contents(variable).and_then(|range| range.exact_in(ty));
        self.open.pop();
        self.known.push((variable, range?));
        range
    }

    fn contents(&mut self, variable: Variable) -> Option<Range> {
        use Operation::*;
        let (mut stored, mut added) = (Range::integers(LARGEST_INPUT), Range::integers(0.0));
        for site in self.sites {
            let Statement::Assign(place, ty, value) = site.statement else { continue };
            if self.variable(place) != variable {
                continue;
            }
            match value {
                _ if !ty.is_float() => return None,
                Expression::Apply(Add | Subtract, operands) if operands[0] == place.read() => {
                    added = added.plus(self.value(&operands[1], *ty)?.times(self.instances(site)));
                }
                Expression::Apply(Min | Max | LibraryMin | LibraryMax, operands) => {
                    for operand in operands.iter().filter(|operand| **operand != place.read()) {
                        stored = stored.either(self.value(operand, *ty)?);
                    }
                }
                _ => stored = stored.either(self.value(value, *ty)?),
            }
        }
        Some(stored.plus(added))
    }

    fn instances(&self, site: &Site) -> Range {
        let trips =
            site.loops.iter().map(|header| greatest(&site.loops, &(&header.upper - &header.lower)));
        Range::integers(trips.map(|trips| trips.at(self.sizes).max(1) as f64).product())
    }

    fn variable(&self, place: &Place) -> Variable {
        match *place {
            Place::Scalar(scalar) => Variable::Scalar(scalar),
            Place::Element(array, _) => Variable::Class(self.program.arrays[array].class),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::affine::Variable::{Counter, Size};
    use crate::program::Operation::*;
    use crate::program::{IndexType, Loop};

    /// Whether `for (i = 0; i < n; i++) s0 = value` is exact in `float`.
    fn holds(value: Expression, n: i64) -> bool {
        let header = Loop::new(0, IndexType::Int, 0.into(), Size(0).into());
        let update = Statement::Assign(Place::Scalar(0), Type::F32, value);
        let body = vec![Statement::Loop(header, vec![update])];
        is_exact(
            &Program { scalars: vec![Type::F32; 2], body, ..crate::generate(0) },
            &[n, 0, 0, 0],
        )
    }

    #[test]
    fn a_sum_is_exact_until_it_may_outgrow_the_significand() {
        let sum = Add.of([Place::Scalar(0).read(), Expression::Index(Counter(0).into())]);
        assert!(holds(sum.clone(), 4000));
        assert!(!holds(sum, 6000));
    }

    #[test]
    fn quotients_and_running_products_are_not_exact() {
        let [s0, s1] = [0, 1].map(|scalar| Place::Scalar(scalar).read());
        assert!(holds(Max.of([s0.clone(), s1.clone()]), 1 << 30));
        assert!(!holds(Divide.of([s1.clone(), Expression::Constant(48)]), 1));
        assert!(!holds(Multiply.of([s0, s1]), 100));
    }
}
