//! Loops that `break` on a test of their counter.

use super::only_if;
use crate::generate::builder::Builder;
use crate::program::{Condition, Loop, Statement};
use crate::visit::elements;

impl Builder {
    pub(super) fn early_exit(&mut self, body: &mut Vec<Statement>) -> Option<()> {
        self.rewrite(body, |builder, around, statement| {
            let Statement::Loop(header, mut body) = statement.clone() else { return None };
            let depth = builder.pick(&[0, 1, 2, 2]);
            let test = builder.compound_test(&[around, &[&header]].concat(), depth);
            builder.add_exit(&mut body, test);
            Some(vec![Statement::Loop(header, body)])
        })
    }

    /// The buffers are back in place after two iterations, which need not make the same test.
    pub(super) fn exit_between_swaps(&mut self, body: &mut Vec<Statement>) -> Option<()> {
        self.rewrite_outer_body(body, |builder, loops, body| {
            let [header] = loops else { return None };
            if !body.iter().any(|statement| matches!(statement, Statement::Swap(..))) {
                let (array, _) = builder.rng.choice(elements(body))?;
                body.push(Statement::Swap(array, builder.twin(array)));
            }
            let mut test = Condition::Zero(builder.size() - header.variable());
            if builder.chance(0.7) {
                let parity = Condition::Even(
                    header.lower.clone() + header.variable() + builder.rng.i64(0..2),
                );
                test = Condition::Joined(builder.pick(&["&", "&&"]), Box::new([parity, test]));
            }
            builder.add_exit(body, test);
            Some(())
        })
    }

    fn add_exit(&mut self, body: &mut Vec<Statement>, test: Condition) {
        let position = if self.rng.bool() { body.len() } else { self.rng.usize(..=body.len()) };
        body.insert(position, only_if(test, Statement::Break));
    }

    fn compound_test(&mut self, loops: &[&Loop], depth: u32) -> Condition {
        let test = match depth {
            0 => self.counter_test(loops),
            _ => {
                let parts = [depth - 1, 0].map(|depth| self.compound_test(loops, depth));
                Condition::Joined(self.pick(&["&", "&", "|", "|", "&&", "||"]), Box::new(parts))
            }
        };
        if self.chance(0.1) { Condition::Not(Box::new(test)) } else { test }
    }
}
