//! Nests and plans as readable pseudo-C.

mod code;
mod plan;
mod source;
mod values;

use crate::*;
use std::fmt;

/// Prints the parts of one nest under their source names.
#[derive(Clone, Copy)]
pub struct Printer<'a>(pub &'a Scop);

/// The left side, the sign and the right side.
type Comparison = (String, &'static str, String);

impl Printer<'_> {
    pub fn var(self, var: Var) -> String {
        match var {
            Var::Param(p) => self.0.params.get(p).map_or(format!("p{p}"), |p| p.name.clone()),
            Var::Loop(counter) => format!("c{counter}"),
            Var::Iter(depth) => format!("i{depth}"),
            Var::Other(depth) => format!("i{depth}'"),
            Var::Row => "row".into(),
            Var::Lane => "lane".into(),
        }
    }

    /// isl reads the result too, if the index is affine.
    pub fn index(self, index: &Index) -> String {
        let mut sorted: Vec<_> = index.terms().iter().collect();
        sorted.sort_by_key(|(monomial, coefficient)| {
            (*coefficient < 0, !monomial.iter().any(|atom| atom.mentions(&|var| !var.is_param())))
        });
        let mut terms: Vec<(i64, String)> = Vec::new();
        for (monomial, coefficient) in sorted {
            let factor = coefficient.unsigned_abs();
            let factor = (factor != 1).then(|| factor.to_string());
            let factors = factor.into_iter().chain(monomial.iter().map(|atom| self.atom(atom)));
            terms.push((*coefficient, join(factors, "*")));
        }
        let constant = index.constant();
        if constant != 0 || terms.is_empty() {
            // `7 - i` rather than `-i + 7`
            let leads = constant > 0 && terms.iter().all(|term| term.0 < 0);
            let at = if leads { 0 } else { terms.len() };
            terms.insert(at, (constant, constant.unsigned_abs().to_string()));
        }
        let signed = terms.iter().enumerate().map(|(n, (sign, text))| match (n, *sign < 0) {
            (0, false) => text.clone(),
            (0, true) => format!("-{text}"),
            (_, false) => format!(" + {text}"),
            (_, true) => format!(" - {text}"),
        });
        signed.collect()
    }

    pub fn indices(self, indices: &[Index]) -> String {
        join(indices.iter().map(|index| self.index(index)), ", ")
    }

    fn atom(self, atom: &Atom) -> String {
        match atom {
            Atom::Var(var) => self.var(*var),
            Atom::Div(div) if matches!(lone_atom(&div.0), Some(Atom::Var(_))) => {
                format!("floor({}/{})", self.index(&div.0), div.1)
            }
            Atom::Div(div) => format!("floor(({})/{})", self.index(&div.0), div.1),
            Atom::Min(_) => format!("min({})", self.indices(&choices(&atom.clone().into(), true))),
            Atom::Max(_) => format!("max({})", self.indices(&choices(&atom.clone().into(), false))),
            Atom::Select(s) => {
                format!("({} ? {} : {})", self.cond(&s.0), self.index(&s.1), self.index(&s.2))
            }
        }
    }

    /// A condition as C would write it. isl reads it too, with `=` for `==`.
    pub fn cond(self, condition: &Cond) -> String {
        match condition {
            _ if condition.is_true() => "true".into(),
            _ if condition.is_false() => "false".into(),
            Cond::NonNegative(index) => {
                let (left, sign, right) = self.inequality(index);
                format!("{left} {sign} {right}")
            }
            Cond::Zero(index) => {
                // The fastest changing variable goes on the left, and the constant on the right.
                let index = index * index.terms().last().map_or(1, |term| term.1.signum());
                let left = (&index - index.constant()).map_coefficients(|c| c.max(0));
                format!("{} == {}", self.index(&left), self.index(&(&left - index)))
            }
            Cond::All(members) => join(members.iter().map(|m| self.cond(m)), " && "),
            Cond::Any(members) => {
                format!("({})", join(members.iter().map(|m| self.cond(m)), " || "))
            }
        }
    }

    /// A condition as mathematics would write it: `0 <= i0 < n, 0 <= i1 <= i0`.
    pub fn set(self, condition: &Cond) -> String {
        let (mut chains, mut last): (Vec<String>, _) = (Vec::new(), None);
        for member in condition.conjuncts() {
            let Cond::NonNegative(index) = member else {
                chains.push(self.cond(member));
                last = None;
                continue;
            };
            let (left, sign, right) = self.inequality(index);
            match chains.last_mut() {
                Some(chain) if last.take() == Some(left.clone()) => {
                    *chain += &format!(" {sign} {right}");
                }
                _ => {
                    chains.push(format!("{left} {sign} {right}"));
                    last = Some(right);
                }
            }
        }
        if chains.is_empty() { "true".into() } else { chains.join(", ") }
    }

    /// `index >= 0`, with every term on the side where it is positive.
    fn inequality(self, index: &Index) -> Comparison {
        let constant = index.constant();
        let right = (index - constant).map_coefficients(|c| c.max(0));
        let left = &right - (index - constant);
        let bounds_iterator = left.mentions(&|var| var.is_iter() || var.is_lane());
        let (left, sign, right) = match constant {
            _ if right.is_zero() && (bounds_iterator || constant < 0) => {
                (left, "<", right + constant + 1)
            }
            _ if left.is_zero() && right.mentions(&Var::is_iter) => {
                let iterators = right.part(Var::is_iter);
                (&iterators - index, "<=", iterators)
            }
            0.. => (left, "<=", right + constant),
            _ if bounds_iterator || constant == -1 && !left.is_zero() => {
                (left, "<", right + (constant + 1))
            }
            _ => (left + constant.saturating_neg(), "<=", right),
        };
        (self.index(&left), sign, self.index(&right))
    }

    pub fn access(self, access: &Access) -> String {
        let subscripts = access.subscripts.iter().map(|s| format!("[{}]", self.index(s)));
        format!("{}{}", self.0.arrays[access.array].name, subscripts.collect::<String>())
    }
}

/// The atom that is all of an index.
fn lone_atom(index: &Index) -> Option<&Atom> {
    match index.terms() {
        [(monomial, 1)] if index.constant() == 0 && monomial.len() == 1 => Some(&monomial[0]),
        _ => None,
    }
}

/// The values that an index is the least, or else the greatest, of.
fn choices(index: &Index, least: bool) -> Vec<Index> {
    match (lone_atom(index), least) {
        (Some(Atom::Min(pair)), true) | (Some(Atom::Max(pair)), false) => {
            [choices(&pair.0, least), choices(&pair.1, least)].concat()
        }
        _ => vec![index.clone()],
    }
}

fn join(items: impl Iterator<Item = String>, separator: &str) -> String {
    items.collect::<Vec<_>>().join(separator)
}

impl fmt::Display for Scalar {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Scalar::Int(1) => f.write_str("bool"),
            Scalar::Int(bits) => write!(f, "int{bits}"),
            Scalar::Float => f.write_str("float"),
            Scalar::Double => f.write_str("double"),
            Scalar::Pointer => f.write_str("pointer"),
        }
    }
}

impl fmt::Debug for Index {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&Printer(&Scop::default()).index(self))
    }
}

impl fmt::Debug for Cond {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&Printer(&Scop::default()).cond(self))
    }
}
