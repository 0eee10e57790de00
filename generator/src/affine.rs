//! Affine expressions over sizes and loop counters.

use std::collections::BTreeMap;
use std::ops::{Add, Mul, Sub};

/// How many size parameters a kernel may have.
pub const SIZES: usize = 4;

/// A value for each size parameter. None is negative.
pub type Sizes = [i64; SIZES];

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Variable {
    Counter(usize),
    Size(usize),
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Affine {
    /// No coefficient is zero.
    terms: BTreeMap<Variable, i64>,
    pub constant: i64,
}

impl Affine {
    pub fn terms(&self) -> impl Iterator<Item = (Variable, i64)> {
        self.terms.iter().map(|(&variable, &coefficient)| (variable, coefficient))
    }

    pub fn coefficient(&self, variable: Variable) -> i64 {
        self.terms.get(&variable).copied().unwrap_or(0)
    }

    pub fn has_counters(&self) -> bool {
        self.terms().any(|(variable, _)| matches!(variable, Variable::Counter(_)))
    }

    /// Whether no values of its variables, which are never negative, make it negative.
    pub fn is_never_negative(&self) -> bool {
        self.split().1 == Affine::default()
    }

    pub fn is_constant(&self) -> bool {
        self.terms.is_empty()
    }

    pub fn substitute(&self, variable: Variable, value: &Affine) -> Affine {
        self + (value - variable) * self.coefficient(variable)
    }

    /// The value of an expression that has no counters.
    pub fn at(&self, sizes: &Sizes) -> i64 {
        self.evaluate(|variable| match variable {
            Variable::Size(size) => sizes[size],
            Variable::Counter(_) => panic!("{self:?} uses a counter outside its loop"),
        })
    }

    pub fn evaluate(&self, value: impl Fn(Variable) -> i64) -> i64 {
        self.constant
            + self.terms().map(|(variable, coefficient)| coefficient * value(variable)).sum::<i64>()
    }

    /// An expression that is at least both of these wherever no variable is negative.
    pub fn envelope(&self, other: &Affine) -> Affine {
        self.combine(other, i64::max)
    }

    /// Two expressions with no negative coefficient, whose difference is this one.
    pub fn split(&self) -> (Affine, Affine) {
        let positive = self.envelope(&Affine::default());
        let negative = &positive - self;
        (positive, negative)
    }

    fn combine(&self, other: &Affine, operation: impl Fn(i64, i64) -> i64) -> Affine {
        let variables = self.terms.keys().chain(other.terms.keys());
        let terms = variables.map(|&v| (v, operation(self.coefficient(v), other.coefficient(v))));
        Affine {
            terms: terms.filter(|term| term.1 != 0).collect(),
            constant: operation(self.constant, other.constant),
        }
    }
}

impl From<i64> for Affine {
    fn from(constant: i64) -> Affine {
        Affine { terms: BTreeMap::new(), constant }
    }
}

impl From<Variable> for Affine {
    fn from(variable: Variable) -> Affine {
        Affine { terms: BTreeMap::from([(variable, 1)]), constant: 0 }
    }
}

impl From<&Affine> for Affine {
    fn from(affine: &Affine) -> Affine {
        affine.clone()
    }
}

macro_rules! arithmetic {
    ($($operand:ty),*) => {$(
        impl<T: Into<Affine>> Add<T> for $operand {
            type Output = Affine;
            fn add(self, other: T) -> Affine {
                self.combine(&other.into(), i64::add)
            }
        }

        impl<T: Into<Affine>> Sub<T> for $operand {
            type Output = Affine;
            fn sub(self, other: T) -> Affine {
                self.combine(&other.into(), i64::sub)
            }
        }

        impl Mul<i64> for $operand {
            type Output = Affine;
            fn mul(self, factor: i64) -> Affine {
                self.combine(&Affine::default(), |coefficient, _| coefficient * factor)
            }
        }
    )*};
}

arithmetic!(Affine, &Affine);
