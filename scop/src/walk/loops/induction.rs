//! Guesses at how a header phi depends on its loop's counter, and the checks that bear them out.

use super::*;
use crate::invariants::sign_extend;
use polynest_llvm::Kind;
use values::fits;

/// In a formula, the number of iterations done so far.
const ELAPSED: Var = Var::Row;

/// How a phi is guessed to advance. The end of the loop body confirms it, or the guess is dropped.
#[derive(Clone)]
pub enum Progression {
    Step(Index),
    /// A step of one that stops at a bound, as in Rust's inclusive ranges.
    UpTo {
        start: Index,
        bound: Index,
        unsigned: bool,
        /// Whether the loop ends as it gets there, and has no flag to go on by.
        is_last: bool,
    },
    /// The phi only delays a value that has this formula.
    Formula(View),
}

impl<'m> Walker<'_, '_, 'm> {
    pub fn first_guess(&self, phi: Value<'m>, first: &Symbol, copies: i64) -> Progression {
        let known = self.inductions.progressions.get(&phi).cloned();
        let known = self.saturation(phi, first).filter(|_| copies == 1).or(known);
        // A phi that delays another moves as that does. Inner loops are judged under this guess.
        let mut incoming = self.incoming(phi).into_iter().map(|entry| entry.1);
        let delayed = incoming.find(|next| next.is_phi() && next.block() == phi.block());
        let step = self.constant_step(delayed.unwrap_or(phi)).0;
        known.unwrap_or_else(|| Progression::Step((step * copies).into()))
    }

    /// The constant in `phi + constant` if that comes back to the phi, and whether it cannot overflow.
    fn constant_step(&self, phi: Value<'m>) -> (i64, bool) {
        let kind = |value| self.source.analyses.kind(value);
        let constant = |value: Value<'m>| match (kind(value), value.ty().scalar()) {
            (Kind::Constant(bits), Some(ty)) => Some(sign_extend(bits as i64, ty.bits())),
            _ => None,
        };
        let step = self.incoming(phi).into_iter().find_map(|(_, next)| match kind(next) {
            Kind::Apply(Operator::Add, _, args) if args[0] == phi => {
                Some((constant(args[1]).unwrap_or(1), next.is_signed_exact()))
            }
            Kind::Offset(base, terms, 0) if base == phi && terms.len() == 1 => {
                Some((constant(terms[0].0)?.wrapping_mul(terms[0].1), false))
            }
            _ => None,
        });
        step.filter(|step| step.0.unsigned_abs() < 1 << 32).unwrap_or((0, false))
    }

    fn elapsed(&self) -> Index {
        let record = self.frames.last().expect("a loop is open").record;
        Index::iter(self.frames.len() - 1) - &self.trace.loops[record].first
    }

    /// The view of a phi after `ahead` more iterations, if its guess is right.
    pub fn predicted(&self, carried: &Carried<'m>, ahead: i64) -> Option<View> {
        let elapsed = self.elapsed() + ahead;
        let Carrier::Counting { progression, start } = &carried.how else { return None };
        Some(match (progression, start.clone()) {
            (Progression::Formula(formula), _) => {
                formula.map(&|index| index.replace(ELAPSED, &elapsed))
            }
            (Progression::UpTo { start, is_last: true, .. }, _) if ahead == 0 => {
                View::Int { index: start + elapsed, exact: false }
            }
            (Progression::UpTo { start, bound, .. }, _) => {
                View::Int { index: (start + elapsed).least(bound), exact: false }
            }
            (Progression::Step(step), View::Int { index, exact }) => View::Int {
                index: index + step * elapsed,
                // A step that is not constant may be right only modulo the width.
                exact: exact
                    && (step.is_zero()
                        || step.as_constant().is_some() && self.constant_step(carried.phi).1),
            },
            (Progression::Step(step), View::Pointer(root, offset)) => {
                View::Pointer(root, offset + step * elapsed)
            }
            (_, view) => view,
        })
    }

    /// What each iteration must satisfy for its predicted view to be right.
    pub fn stays_right(&self, carried: &Carried<'m>) -> Cond {
        match carried.how.progression() {
            Some(Progression::UpTo { start, bound, unsigned, is_last: true }) => {
                let value = start + self.elapsed();
                Cond::le(&value, bound).and(Cond::from(!unsigned).or(Cond::le(0, value)))
            }
            _ => Cond::TRUE,
        }
    }

    /// When two views of a value of this width are the same. `None` if they cannot be compared.
    pub fn sameness(&self, a: &View, b: &View, bits: u32) -> Option<Cond> {
        Some(match (a, b) {
            _ if a == b => Cond::TRUE,
            (View::Int { index: a, exact: true }, View::Int { index: b, exact: true }) => {
                Cond::equal(a, b)
            }
            (View::Int { index: a, .. }, View::Int { index: b, .. }) => {
                Cond::zero((a - b).map_coefficients(|c| sign_extend(c, bits)))
            }
            (View::Pointer(Root::Row(t, a), x), View::Pointer(Root::Row(u, b), y)) if t == u => {
                Cond::equal(a, b).and(Cond::equal(x, y))
            }
            (View::Pointer(root, a), View::Pointer(other, b)) if root == other => Cond::equal(a, b),
            (View::Bool(a), View::Bool(b)) => a.and(b).or(a.negated().and(b.negated())),
            _ => return None,
        })
    }

    /// Like implication, but also sees that `i * n` is zero where `i` is.
    pub fn follows(&self, known: &Cond, claim: &Cond) -> bool {
        let by_substitution = |piece: &Cond| {
            let equations = piece
                .conjuncts()
                .iter()
                .filter(|member| matches!(member, Cond::Zero(_)))
                .filter_map(Cond::index);
            let claim = equations.fold(claim.clone(), |claim, equation| {
                let unit =
                    equation.terms().iter().rev().find_map(|(atoms, factor)| match atoms[..] {
                        [Atom::Var(var)] if factor.abs() == 1 => Some((var, *factor)),
                        _ => None,
                    });
                unit.map_or(claim.clone(), |(var, factor)| {
                    claim.replace(var, &(Index::from(var) - equation * factor))
                })
            });
            self.solver.implies(piece, &claim)
        };
        self.solver.spend(known.size() + claim.size());
        let resolved = || claim.map(&|index| self.solver.resolve(index, known));
        claim.is_true()
            || !claim.is_affine() && resolved().is_true()
            || !claim.is_false()
                && (self.solver.implies(known, claim)
                    || !claim.is_affine() && self.solver.pieces(known).iter().all(by_substitution))
    }

    /// Whether the value at the end of an iteration is what the guess says. If so, relies on it.
    pub fn confirm(&mut self, carried: &Carried<'m>, staying: &Cond) -> bool {
        let (next, bits) = (
            carried.next.as_ref().expect("the body was walked"),
            self.trace.terms[carried.first.term].ty.bits(),
        );
        let follows = Guess::derive(|owed| {
            let (next, expected) = (next.take(owed)?, self.predicted(carried, 1)?);
            let same = self.sameness(next, &expected, bits)?;
            if let Some(Progression::Formula(_)) = carried.how.progression() {
                owed.require(stays_exact(&expected, next, bits));
            }
            self.follows(staying, &same).then_some(())
        });
        follows.map(|guess| self.rely(&guess)).is_some()
    }

    /// What the first value must satisfy for a guess to describe the first iteration.
    pub fn starts_right(&self, progression: &Progression, first: &View, bits: u32) -> Cond {
        let start = match (progression, first) {
            (Progression::UpTo { start, bound, unsigned, .. }, View::Int { index, .. }) => {
                let signs = Cond::from(!unsigned).or(Cond::le(0, start).and(Cond::le(0, bound)));
                Some(Cond::equal(start.least(bound), index).and(signs))
            }
            (Progression::Formula(formula), view) => {
                let start = formula.map(&|index| index.replace(ELAPSED, &0.into()));
                self.sameness(&start, view, bits)
                    .map(|same| same.and(stays_exact(&start, view, bits)))
            }
            _ => Some(Cond::TRUE),
        };
        start.unwrap_or(Cond::FALSE)
    }

    /// Whether a phi's next value is computed from its current one.
    fn feeds_itself(&self, phi: Value<'m>) -> bool {
        let (cfg, id) = (self.source.cfg, self.frames.last().expect("a loop is open").id);
        let mut pending: Vec<_> = self.incoming(phi).into_iter().map(|entry| entry.1).collect();
        let mut seen = FxHashSet::default();
        while let Some(value) = pending.pop() {
            let Some(block) = value.block().filter(|&block| cfg.contains(id, block)) else {
                continue;
            };
            if seen.insert(value) && !(value.is_phi() && block == cfg.loops[id].header) {
                pending.extend(value.operands());
            }
        }
        self.solver.spend(4 * seen.len());
        seen.contains(&phi)
    }

    /// A guess that would explain the value at the end of an iteration.
    pub fn better_guess(&self, carried: &Carried<'m>, staying: &Cond) -> Option<Progression> {
        let counter = Var::Iter(self.frames.len() - 1);
        let (next, now) = (carried.next.as_ref()?, self.predicted(carried, 0)?);
        let view = next.hint()?.map(&|index| self.solver.resolve(index, staying));
        let bits = self.trace.terms[next.term].ty.bits();
        let step = match (&view, &now) {
            (View::Int { index, .. }, View::Int { index: now, .. }) => {
                Some((index - now).map_coefficients(|c| sign_extend(c, bits)))
            }
            (View::Pointer(root, offset), View::Pointer(same, now)) if root == same => {
                Some(offset - now)
            }
            _ => None,
        };
        let advances = self.feeds_itself(carried.phi);
        let shift = Index::from(counter) - self.elapsed() + ELAPSED - 1;
        let formula = Progression::Formula(view.map(&|index| index.replace(counter, &shift)));
        let starts = self.starts_right(&formula, carried.first.hint()?, bits);
        // A phi whose next value is invariant is not taken for a delay: its first value often differs.
        let moves = view != view.map(&|index| index.replace(counter, &0.into()))
            || matches!(view, View::Int { .. }) && self.fixed(next.term).is_none();
        let delays = !advances
            && moves
            && !matches!(view, View::Indirect(..) | View::Either(..))
            && !starts.is_false();
        let is_plain = |step: &Index| !step.uses(counter) && (advances || starts.is_true());
        match step {
            Some(step) if is_plain(&step) => Some(Progression::Step(step)),
            _ if delays => Some(formula),
            // Under a wrong guess, a counter's next value may look like a constant.
            Some(step) if matches!(step.as_constant(), Some(1 | -1)) => {
                Some(Progression::Step(step))
            }
            _ => None,
        }
    }
}

/// When an exact formula is right for a value that is known to equal it only modulo its width.
fn stays_exact(formula: &View, value: &View, bits: u32) -> Cond {
    match (formula, value) {
        (View::Int { index, exact: true }, View::Int { exact: false, .. }) => fits(index, bits),
        _ => Cond::TRUE,
    }
}
