//! Unrolls a loop by the period with which its buffers change places.

use super::loops::Carried;
use super::*;

/// The periods of buffer swaps that are tried, each by unrolling the loop as often.
const PERIODS: [i64; 5] = [1, 2, 3, 4, 6];

/// What holds another invariant at the end of an iteration than at its start.
pub(super) enum Swap<'m> {
    Phi(Value<'m>),
    Cell(Slot),
}

impl<'m> Walker<'_, '_, 'm> {
    /// Tries the next period. After the last, what changes is taken for data.
    pub(super) fn unroll_until_swaps_repeat(
        &mut self,
        phis: &[Carried<'m>],
        swaps: Vec<Swap<'m>>,
    ) -> Stop<'m> {
        let frame = self.frames.last().expect("a loop is open");
        let height = self.source.cfg.loops[frame.id].height;
        match PERIODS.into_iter().find(|&period| {
            period > frame.copies && height > 1 && !self.facts.never_repeats.contains(&frame.id)
        }) {
            Some(period) => drop(self.facts.unrolled.insert(frame.id, period)),
            None => {
                self.facts.never_repeats.insert(frame.id);
                self.facts.unrolled.entry(frame.id).and_modify(|copies| *copies = 1);
                for swap in swaps {
                    match swap {
                        Swap::Phi(phi) => self.facts.carried.insert(phi),
                        Swap::Cell(slot) => self.facts.changing.insert(slot),
                    };
                }
                return Stop::Restart;
            }
        }
        phis.iter().for_each(|carried| _ = self.facts.carried.remove(&carried.phi));
        Stop::Restart
    }

    /// Unrolls a loop by two if an address follows only its parity, as in `u[t % 2][i]`.
    pub(super) fn unroll_to_fix_parity(&mut self, offset: &Index) {
        for (depth, frame) in self.frames.iter().enumerate().rev().skip(1) {
            let counter = Var::Iter(depth);
            if frame.copies == 1
                && offset.uses(counter)
                && !offset.replace(counter, &(Index::from(counter) * 2)).uses(counter)
            {
                self.facts.unrolled.entry(frame.id).or_insert(2);
            }
        }
    }

    /// Unrolls a loop by two if that decides a choice between pointers, as in `t % 2 ? a : b`.
    pub(super) fn unroll_to_decide(&mut self, condition: &Cond) {
        for (depth, frame) in self.frames.iter().enumerate() {
            let doubled = condition.replace(Var::Iter(depth), &(Index::iter(depth) * 2));
            if !condition.is_invariant() && doubled.is_invariant() && frame.copies == 1 {
                self.facts.unrolled.insert(frame.id, 2);
            }
        }
    }
}
