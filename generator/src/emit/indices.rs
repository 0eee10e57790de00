//! Affine expressions, printed so that none overflows.

use super::{Printer, SIZE_NAMES, rust};
use crate::affine::{Affine, Variable};
use crate::dialect::Language;
use crate::program::IndexType;

impl Printer<'_> {
    /// An expression whose value is not negative. Additions come first, so no partial sum is negative
    /// either, and signed and unsigned variables mix safely. In Rust it is a `usize`.
    pub(super) fn natural(&mut self, affine: &Affine) -> String {
        self.sum(affine, None)
    }

    /// An expression of either sign, with unsigned variables cast to the given signed type.
    pub(super) fn signed(&mut self, affine: &Affine, index_type: IndexType) -> String {
        self.sum(affine, Some(index_type))
    }

    /// Compares with zero, moving subtracted terms to the other side so that nothing wraps around.
    pub(super) fn comparison(&mut self, value: &Affine, operator: &str) -> String {
        let (positive, negative) = value.split();
        format!("{} {operator} {}", self.natural(&positive), self.natural(&negative))
    }

    fn sum(&mut self, affine: &Affine, cast: Option<IndexType>) -> String {
        let (positive, negative) = affine.split();
        let (added, subtracted) = (self.terms(&positive, cast), self.terms(&negative, cast));
        let first = if added.is_empty() { "0".to_owned() } else { added.join(" + ") };
        subtracted.iter().fold(first, |text, term| format!("{text} - {term}"))
    }

    fn terms(&mut self, affine: &Affine, cast: Option<IndexType>) -> Vec<String> {
        let mut terms = Vec::new();
        for (variable, coefficient) in affine.terms() {
            let factor = if coefficient == 1 { String::new() } else { format!("{coefficient} * ") };
            terms.push(factor + &self.variable(variable, cast));
        }
        terms.extend((affine.constant != 0).then(|| affine.constant.to_string()));
        terms
    }

    fn variable(&mut self, variable: Variable, cast: Option<IndexType>) -> String {
        let (name, from) = match variable {
            Variable::Counter(counter) => self.counters[&counter],
            Variable::Size(size) => {
                self.sizes.insert(size);
                (SIZE_NAMES[size], self.program.size_type)
            }
        };
        match (self.language(), cast) {
            (Language::Rust, _) => {
                rust::cast_index(name.to_string(), from, cast.unwrap_or(IndexType::UnsignedLong))
            }
            (_, Some(to)) if !from.is_signed() => {
                self.syntax.convert(name.to_string(), from.as_type(), to.as_type())
            }
            _ => name.to_string(),
        }
    }
}
