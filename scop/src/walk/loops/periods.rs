//! Unrolls a loop by the period with which its buffers change places.

use super::*;

/// The periods of buffer swaps that are tried, each by unrolling the loop as often.
const PERIODS: [i64; 5] = [1, 2, 3, 4, 6];

/// What holds another invariant at the end of an iteration than at its start.
pub enum Swap<'m> {
    Phi(Value<'m>),
    Cell(Slot),
}

impl<'m> Walker<'_, '_, 'm> {
    /// Tries the next period. After the last, what changes is taken for data.
    pub fn unroll_until_swaps_repeat(
        &mut self,
        phis: &[Carried<'m>],
        swaps: Vec<Swap<'m>>,
    ) -> Stop<'m> {
        let frame = self.frames.last().expect("a loop is open");
        let height = self.source.cfg.loops[frame.id].height;
        match PERIODS.into_iter().find(|&period| {
            period > frame.copies && height > 1 && !self.facts.never_repeats(frame.id)
        }) {
            Some(period) => {
                self.facts.learn(Fact::Period(frame.id, period));
                phis.iter().for_each(|carried| self.facts.learn(Fact::MayCount(carried.phi)));
            }
            None => {
                self.facts.learn(Fact::NeverRepeats(frame.id));
                for swap in swaps {
                    self.facts.learn(match swap {
                        Swap::Phi(phi) => Fact::Carried(phi),
                        Swap::Cell(slot) => Fact::Changing(slot),
                    });
                }
            }
        }
        Stop::Restart
    }

    /// Unrolls a loop by two if an address follows only its parity, as in `u[t % 2][i]`.
    pub fn unroll_to_fix_parity(&mut self, offset: &Index) {
        for (depth, frame) in self.frames.iter().enumerate().rev().skip(1) {
            let counter = Var::Iter(depth);
            if self.facts.period(frame.id).is_none()
                && offset.uses(counter)
                && !offset.replace(counter, &(Index::from(counter) * 2)).uses(counter)
            {
                self.facts.learn(Fact::Period(frame.id, 2));
            }
        }
    }

    /// Unrolls a loop by two if that decides a choice between pointers, as in `t % 2 ? a : b`.
    pub fn unroll_to_decide(&mut self, condition: &Cond) {
        for (depth, frame) in self.frames.iter().enumerate() {
            let doubled = condition.replace(Var::Iter(depth), &(Index::iter(depth) * 2));
            if !condition.is_invariant() && doubled.is_invariant() && frame.copies == 1 {
                self.facts.learn(Fact::Period(frame.id, 2));
            }
        }
    }
}
