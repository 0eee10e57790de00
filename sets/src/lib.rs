//! Questions about the integer sets that [`Cond`]s describe, answered by isl.
//!
//! A product of variables counts as one more variable. After an error, such as a used-up budget,
//! every answer is the cautious one and [`Solver::status`] reports it: callers ask once, at the end.
//! Such an answer comes at once, so a caller needs to look earlier only to cut its own work short.

mod bounds;
mod budget;
mod system;

pub use bounds::slopes;
pub use budget::Tariff;
pub use polynest_isl::Error;

use polynest_isl::{BasicSet, Constraints, Context, Scheduler};
use polynest_model::{Cond, Index, Var};
use rustc_hash::FxHashMap;
use std::cell::{Cell, RefCell};
use system::System;

/// More convex pieces than this count as a used-up budget.
const MAX_PIECES: usize = 64;

pub struct Solver {
    isl: Context,
    error: Cell<Option<Error>>,
    /// What is left of the budget.
    operations: Cell<u64>,
    answers: RefCell<FxHashMap<Constraints, bool>>,
}

impl Solver {
    pub fn new(operations: u64) -> Solver {
        Solver {
            isl: Context::new(operations),
            error: Cell::new(None),
            operations: Cell::new(operations),
            answers: RefCell::default(),
        }
    }

    pub fn status(&self) -> Result<(), Error> {
        self.error.get().map_or(Ok(()), Err)
    }

    pub fn set_scheduler(&self, options: Scheduler) {
        self.isl.set_scheduler(options);
    }

    pub fn is_empty(&self, set: &Cond) -> bool {
        self.all_empty(&[set])
    }

    /// Whether no point satisfies all the conditions.
    pub fn all_empty(&self, conditions: &[&Cond]) -> bool {
        !self.search(conditions, &mut |_| true)
    }

    pub fn implies(&self, premise: &Cond, conclusion: &Cond) -> bool {
        conclusion.conjuncts().iter().all(|member| {
            premise.conjuncts().contains(member) || self.all_empty(&[premise, &member.negated()])
        })
    }

    /// Whether `condition` is the same on all of `set`, and what it is there.
    pub fn decide(&self, set: &Cond, condition: &Cond) -> Option<bool> {
        if self.implies(set, condition) {
            Some(true)
        } else {
            self.all_empty(&[set, condition]).then_some(false)
        }
    }

    /// Conjunctions, none empty, whose union is the set. After an error it may be a superset.
    pub fn pieces(&self, set: &Cond) -> Vec<Cond> {
        let mut pieces = Vec::new();
        let too_many = self.search(&[set], &mut |piece| {
            pieces.push(Cond::all(piece.iter().map(|&member| member.clone())));
            pieces.len() > MAX_PIECES
        });
        if too_many {
            self.error.set(self.error.get().or(Some(Error::Budget)));
            return vec![Cond::TRUE];
        }
        pieces
    }

    /// Conjunctions that share no point, and whose union agrees with the set within `context`.
    ///
    /// This alone has no cautious answer: after an error, pieces may be missing.
    pub fn disjoint_pieces(&self, set: &Cond, context: &Cond) -> Vec<Cond> {
        let set = self.simplify(set, context);
        if self.status().is_err() {
            return Vec::new();
        }
        let Some(Cond::Any(choices)) = set.conjuncts().iter().find(|m| m.index().is_none()) else {
            return vec![set];
        };
        let Some(mut cut) = choices.first() else { return Vec::new() };
        while let Cond::All(members) | Cond::Any(members) = cut {
            cut = &members[0];
        }
        let sides = match cut.negated() {
            Cond::Any(sides) => sides,
            side => vec![side],
        };
        let mut pieces = Vec::new();
        for side in std::iter::once(cut.clone()).chain(sides) {
            if self.status().is_ok() {
                let rest = self.disjoint_pieces(&set, &context.and(&side));
                pieces.extend(rest.iter().map(|rest| self.simplify(&side.and(rest), context)));
            }
        }
        pieces
    }

    /// A condition without redundant parts or cases that agrees with `condition` within `context`.
    pub fn simplify(&self, condition: &Cond, context: &Cond) -> Cond {
        let (mut members, all) = match self.without_cases(condition) {
            Cond::All(members) => (members, true),
            Cond::Any(members) => (members, false),
            single => return self.decide(context, &single).map_or(single, Cond::from),
        };
        if all && self.all_empty(&[context, condition]) {
            return Cond::FALSE;
        }
        for n in (0..members.len()).rev() {
            if !self.afford(members.len() + context.conjuncts().len()) {
                return condition.clone();
            }
            let member = members.remove(n);
            let others = members.iter().map(|m| if all { m.clone() } else { m.negated() });
            // Looking for repeated members, as `Cond::all` does, would compare each with each.
            let context = Cond::All(context.conjuncts().iter().cloned().chain(others).collect());
            let member = match member.index() {
                Some(_) if all => {
                    if self.implies(&context, &member) {
                        Cond::TRUE
                    } else {
                        member
                    }
                }
                _ => self.simplify(&member, &context),
            };
            members.insert(n, member);
        }
        if all { Cond::all(members) } else { Cond::any(members) }
    }

    /// A superset of the projection of `set` on the variables that `keep` accepts.
    pub fn project(&self, set: &Cond, keep: &dyn Fn(Var) -> bool) -> Cond {
        let project = |piece: Cond| {
            let hidden = |member: &Cond| member.mentions(&|var| !keep(var));
            let system = System::new(piece.conjuncts().iter().filter(|m| hidden(m)), keep);
            let shadow = system.shadow(self).or_else(|| {
                self.with_isl(Tariff::question(system.entries()), |isl| {
                    system.to_isl(isl)?.project(system.kept)?.constraints()
                })
            });
            let shadow = shadow.map_or(Cond::TRUE, |shadow| system.to_cond(&shadow));
            piece.filter(|member| !hidden(member)).and(shadow)
        };
        Cond::any(self.pieces(set).into_iter().map(project))
    }

    /// Whether each point of the conjunction `shadow`, over the variables that `keep` accepts,
    /// extends to a point of the conjunction `set`.
    pub fn covers(&self, set: &Cond, shadow: &Cond, keep: &dyn Fn(Var) -> bool) -> bool {
        let (set, shadow) = (self.without_cases(set), self.without_cases(shadow));
        let hidden = |member: &Cond| member.mentions(&|var| !keep(var));
        if self.status().is_err()
            || set.conjuncts().iter().any(|member| hidden(member) && member.index().is_none())
            || !self.implies(&shadow, &set.filter(|member| !hidden(member)))
        {
            return false;
        }
        let set = set.filter(hidden);
        let system = System::new(set.conjuncts().iter(), keep);
        if let Some(exact) = system.shadow(self) {
            return self.implies(&shadow, &system.to_cond(&exact));
        }
        self.pieces(&shadow).iter().all(|piece| {
            let both = System::new(set.conjuncts().iter().chain(piece.conjuncts()), keep);
            let piece = both.with_rows(piece.conjuncts());
            let test = |isl| {
                let set = both.to_isl(isl)?.project(both.kept)?;
                piece.to_isl(isl)?.project(both.kept)?.is_subset(&set)
            };
            self.with_isl(Tariff::question(both.entries()), test) == Some(true)
        })
    }

    /// Some point of the set, as the value of each variable that it mentions.
    pub fn sample(&self, set: &Cond) -> Option<Vec<(Var, i64)>> {
        let piece = self.pieces(set).into_iter().next()?;
        let system = System::new(piece.conjuncts().iter(), &|_| true);
        let point = system
            .to_cond(&self.with_isl(Tariff::question(system.entries()), |isl| {
                system.to_isl(isl)?.sample()
            })?);
        let values = point.conjuncts().iter().filter_map(Cond::index).filter_map(|equation| {
            let [(monomial, 1)] = equation.terms() else { return None };
            let [polynest_model::Atom::Var(var)] = monomial[..] else { return None };
            Some((var, -equation.constant()))
        });
        Some(values.collect())
    }

    /// Replaces each case in `index` that is decided on `set` by its value.
    pub fn resolve(&self, index: &Index, set: &Cond) -> Index {
        index.rewrite(&|atom| {
            if self.status().is_err() {
                return Some(atom.clone().into());
            }
            let (condition, then, otherwise) = atom.cases()?;
            let equal = || self.implies(&set.and(&condition), &Cond::equal(then, otherwise));
            let side = self.decide(set, &condition).or_else(|| equal().then_some(false))?;
            Some(self.resolve(if side { then } else { otherwise }, set))
        })
    }

    /// The same condition with no minimum, maximum or selection left in it, but for an error.
    pub fn without_cases(&self, condition: &Cond) -> Cond {
        let plain = condition.without_cases(&|nodes| self.afford_visits(nodes));
        plain.unwrap_or_else(|| condition.clone())
    }

    /// Calls `found` on each non-empty convex piece, until it returns true.
    fn search(&self, conditions: &[&Cond], found: &mut dyn FnMut(&[&Cond]) -> bool) -> bool {
        // This also pays for what the caller did to build the conditions.
        let size = || conditions.iter().map(|condition| condition.size()).sum::<usize>();
        if self.status().is_err()
            || !self.afford_visits(budget::PER_QUESTION + budget::PER_NODE * size())
        {
            return found(&[]);
        }
        let piecewise = |c: &Cond| c.has(&|index| index.piecewise_atom().is_some());
        let plain: Vec<Cond> =
            conditions.iter().filter(|c| piecewise(c)).map(|c| self.without_cases(c)).collect();
        let pending = conditions.iter().copied().filter(|c| !piecewise(c)).chain(&plain);
        self.branch(Vec::new(), pending.rev().collect(), found)
    }

    fn branch<'c>(
        &self,
        mut piece: Vec<&'c Cond>,
        mut pending: Vec<&'c Cond>,
        found: &mut dyn FnMut(&[&Cond]) -> bool,
    ) -> bool {
        let mut choices = Vec::new();
        while let Some(condition) = pending.pop() {
            match condition {
                Cond::All(members) => pending.extend(members.iter().rev()),
                Cond::Any(members) if members.is_empty() => return false,
                Cond::Any(_) => choices.push(condition),
                _ => piece.push(condition),
            }
        }
        self.afford_visits(choices.len());
        if self.convex_is_empty(&piece) {
            return false;
        }
        match choices.pop() {
            Some(Cond::Any(members)) if self.status().is_ok() => members.iter().any(|member| {
                self.branch(piece.clone(), [&choices[..], &[member]].concat(), found)
            }),
            _ => found(&piece),
        }
    }

    fn convex_is_empty(&self, piece: &[&Cond]) -> bool {
        if !self.afford(budget::PER_CONSTRAINT * (piece.len() + 1)) {
            return false;
        }
        let system = System::new(piece.iter().copied(), &|_| false);
        let rest = match system.reduce(self) {
            None => return true,
            Some(rest) if rest.equalities.is_empty() && rest.inequalities.is_empty() => {
                return false;
            }
            Some(rest) => rest,
        };
        *self.answers.borrow_mut().entry(rest).or_insert_with_key(|rest| {
            self.with_isl(Tariff::question(rest.entries()), |isl| {
                BasicSet::from_constraints(isl, rest)?.is_empty()
            }) == Some(true)
        })
    }
}
