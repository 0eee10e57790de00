//! Loops, conditions and assignments as C.

use super::{Printer, index_type_name};
use crate::affine::Affine;
use crate::program::{Condition, Loop, Statement};

const COUNTER_NAMES: &[u8] = b"ijkluvwxyz";

impl Printer<'_> {
    pub(super) fn block(&mut self, block: &[Statement], depth: usize) {
        let indent = "  ".repeat(depth);
        for statement in block {
            let last_line = match statement {
                Statement::Loop(header, body) => {
                    let name = char::from(COUNTER_NAMES[self.counters.len()]);
                    self.counters.insert(header.counter, (name, header.index_type));
                    let clauses = self.loop_clauses(header, name);
                    self.text += &format!(
                        "{indent}for ({} {name} = {clauses}) {{\n",
                        index_type_name(header.index_type)
                    );
                    self.block(body, depth + 1);
                    self.counters.remove(&header.counter);
                    "}".to_owned()
                }
                Statement::If(condition, then, otherwise) => {
                    let condition = self.condition(condition);
                    self.text += &format!("{indent}if ({condition}) {{\n");
                    self.block(then, depth + 1);
                    if !otherwise.is_empty() {
                        self.text += &format!("{indent}}} else {{\n");
                        self.block(otherwise, depth + 1);
                    }
                    "}".to_owned()
                }
                Statement::Assign(place, ty, value) => self.assignment(place, *ty, value),
                Statement::Swap(first, second) => format!("SWAP(a{first}, a{second});"),
            };
            self.text += &format!("{indent}{last_line}\n");
        }
    }

    /// The counter's first value, the test and the step.
    fn loop_clauses(&mut self, header: &Loop, name: char) -> String {
        let advance = |sign: char| match header.step {
            1 => format!("{name}{sign}{sign}"),
            step => format!("{name} {sign}= {step}"),
        };
        if !header.index_type.is_signed() {
            let lower = self.natural(&header.lower);
            if header.reversed {
                return format!("{}; {name}-- > {lower};", self.natural(&header.upper));
            }
            let test = self.comparison(&(Affine::from(header.variable()) - &header.upper), "<");
            return format!("{lower}; {test}; {}", advance('+'));
        }

        let inclusive =
            header.reversed || (header.upper.constant == 1 && header.upper.has_counters());
        let mut lower = self.signed(&header.lower, header.index_type);
        let mut upper = self.signed(&(&header.upper - i64::from(inclusive)), header.index_type);
        if let Some((band_lower, band_upper)) = &header.band {
            lower = format!("MAX({lower}, {})", self.signed(band_lower, header.index_type));
            upper = format!(
                "MIN({upper}, {})",
                self.signed(&(band_upper - i64::from(inclusive)), header.index_type)
            );
        }
        match (header.reversed, inclusive) {
            (true, _) => format!("{upper}; {name} >= {lower}; {}", advance('-')),
            (false, true) => format!("{lower}; {name} <= {upper}; {}", advance('+')),
            (false, false) => format!("{lower}; {name} < {upper}; {}", advance('+')),
        }
    }

    fn condition(&mut self, condition: &Condition) -> String {
        match condition {
            Condition::NonNegative(value) => self.comparison(value, ">="),
            Condition::Zero(value) => self.comparison(value, "=="),
            // Wrapping around keeps the parity.
            Condition::Even(value) => format!("({}) % 2 == 0", self.natural(value)),
            Condition::Less(ty, left, right) => {
                format!("{} < {}", self.value(left, *ty), self.value(right, *ty))
            }
        }
    }

    /// Compares with zero, moving subtracted terms to the other side so that nothing wraps around.
    fn comparison(&mut self, value: &Affine, operator: &str) -> String {
        let (positive, negative) = value.split();
        format!("{} {operator} {}", self.natural(&positive), self.natural(&negative))
    }
}
