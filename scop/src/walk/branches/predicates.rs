//! The condition under which a block runs.

use super::*;
use polynest_llvm::Block;

/// The most paths to one block that differ in their conditions.
const MAX_PATHS: usize = 48;

/// What a branch asks.
#[derive(Clone)]
pub enum Test {
    /// A condition on counters and parameters.
    Affine(Cond),
    Data(TermId),
}

/// A branch, by the number of its condition, and the side taken.
type Literal = (usize, bool);

/// The paths from the start of an iteration that lead somewhere. No two can both be taken.
#[derive(Clone, Default, PartialEq)]
pub struct Predicate(Vec<Vec<Literal>>);

#[derive(Clone)]
pub struct Edge<'m> {
    pub from: Block<'m>,
    pub to: Block<'m>,
    pub predicate: Predicate,
}

impl Predicate {
    pub fn always() -> Predicate {
        Predicate(vec![Vec::new()])
    }

    pub fn and(&self, literal: Literal) -> Predicate {
        Predicate(self.0.iter().map(|path| [&path[..], &[literal]].concat()).collect())
    }

    /// Two paths that part at one branch and agree otherwise become one.
    pub fn union<'e, 'm: 'e>(edges: impl IntoIterator<Item = &'e Edge<'m>>) -> Predicate {
        let mut paths: Vec<Vec<Literal>> = Vec::new();
        for mut path in edges.into_iter().flat_map(|edge| edge.predicate.0.clone()) {
            let fork = |a: &[Literal], b: &[Literal]| {
                let mut differing = (0..a.len()).filter(|&n| a.len() == b.len() && a[n] != b[n]);
                differing.next().filter(|&n| a[n].0 == b[n].0 && differing.next().is_none())
            };
            while let Some((twin, n)) =
                (0..paths.len()).find_map(|t| Some((t, fork(&paths[t], &path)?)))
            {
                paths.remove(twin);
                path.remove(n);
            }
            paths.push(path);
        }
        Predicate(paths)
    }

    pub fn excludes(&self, other: &Predicate) -> bool {
        let clash =
            |a: &[Literal], b: &[Literal]| a.iter().any(|&(n, side)| b.contains(&(n, !side)));
        self.0.iter().all(|a| other.0.iter().all(|b| clash(a, b)))
    }

    /// Whether each path of `other` is one of these, or goes on from one.
    pub fn covers(&self, other: &Predicate) -> bool {
        other.0.iter().all(|path| self.0.iter().any(|own| own.iter().all(|l| path.contains(l))))
    }

    /// Leaves out what is known wherever `known` holds.
    pub fn given(&self, known: &Predicate) -> Predicate {
        let unknown = |literal: &Literal| !known.0.iter().all(|path| path.contains(literal));
        Predicate(
            self.0.iter().map(|path| path.iter().copied().filter(unknown).collect()).collect(),
        )
    }
}

impl<'m> Walker<'_, '_, 'm> {
    /// Starts a scope in the current loop.
    pub fn enter(&mut self, predicate: &Predicate) -> Walk<'m, ()> {
        if predicate.0.len() > MAX_PATHS {
            return Err(Reason::ControlFlow.into());
        }
        let within = self.frames.last().map(|frame| frame.record);
        let outer = within.and_then(|id| self.trace.data(self.trace.loops[id].entry));
        let affine = self.affine(predicate);
        // Joining conditions compares each with those before it.
        let literals: usize = predicate.0.iter().map(|path| path.len().pow(2)).sum();
        self.charge(affine.size() + literals)?;
        self.trace.scopes.push(Scope { within, affine, data: outer });
        self.place.scope = self.trace.scopes.len() - 1;
        if self.depends_on_data(predicate) {
            let own = self.truth(predicate);
            let no = self.constant(0, Scalar::BOOL);
            let whole = match outer {
                Some(outer) => {
                    self.compute(Operator::Select, &[Symbol::plain(outer), own, no], Scalar::BOOL)
                }
                None => own,
            };
            // The condition is computed before it holds, so it stays outside the scope it guards.
            let unguarded = self.trace.scopes[self.place.scope].clone();
            self.trace.scopes.push(Scope { data: Some(whole.term), ..unguarded });
            self.place.scope += 1;
        }
        Ok(())
    }

    /// Whether the current block runs in every iteration that has not left the loop before it.
    pub fn is_in_every_iteration(&self) -> bool {
        let scope = &self.trace.scopes[self.place.scope];
        let staying = self.frames.last().map_or(Cond::TRUE, |frame| frame.exit.negated());
        let outer = scope.within.and_then(|id| self.trace.data(self.trace.loops[id].entry));
        scope.data == outer && self.solver.implies(&staying, &scope.affine)
    }

    pub fn is_unconditional(&self) -> bool {
        self.trace.data(self.place).is_none() && self.is_in_every_iteration()
    }

    pub fn depends_on_data(&self, predicate: &Predicate) -> bool {
        predicate
            .0
            .iter()
            .flatten()
            .any(|literal| matches!(self.conditions[literal.0], Test::Data(_)))
    }

    /// Whether a predicate has a condition on data that an earlier one lacks.
    pub fn asks_more_of_data(&self, predicate: &Predicate, earlier: &Predicate) -> bool {
        let is_new = |n: usize| earlier.0.iter().flatten().all(|literal| literal.0 != n);
        let mut literals = predicate.0.iter().flatten();
        literals.any(|&(n, _)| matches!(self.conditions[n], Test::Data(_)) && is_new(n))
    }

    /// The predicate without its conditions on data.
    pub fn affine(&self, predicate: &Predicate) -> Cond {
        let literal = |&(n, side): &Literal| match &self.conditions[n] {
            Test::Affine(condition) => {
                if side {
                    condition.clone()
                } else {
                    condition.negated()
                }
            }
            Test::Data(_) => Cond::TRUE,
        };
        Cond::any(predicate.0.iter().map(|path| Cond::all(path.iter().map(literal))))
    }

    /// The predicate as a value. Selections, unlike `and`, ignore what an untaken path computes.
    pub fn truth(&mut self, predicate: &Predicate) -> Symbol {
        // The branches on the way have relied on their conditions already.
        let test = |walker: &mut Self, condition: Cond| {
            walker.solver.spend(condition.size());
            let term = walker.define(Term::Test(condition.clone()), Scalar::BOOL);
            Symbol::new(term, Some(Guess::certain(View::Bool(condition))))
        };
        if !self.depends_on_data(predicate) {
            return test(self, self.affine(predicate));
        }
        let (no, yes) = (self.constant(0, Scalar::BOOL), self.constant(1, Scalar::BOOL));
        let mut any: Option<Symbol> = None;
        for path in &predicate.0 {
            let mut all: Option<Symbol> = None;
            for &(n, side) in path.iter().rev() {
                let condition = match self.conditions[n].clone() {
                    Test::Affine(condition) => test(self, condition),
                    Test::Data(term) => Symbol::plain(term),
                };
                let args = match (all, side) {
                    (None, true) => {
                        all = Some(condition);
                        continue;
                    }
                    (Some(rest), true) => [condition, rest, no.clone()],
                    (rest, false) => [condition, no.clone(), rest.unwrap_or(yes.clone())],
                };
                all = Some(self.compute(Operator::Select, &args, Scalar::BOOL));
            }
            let all = all.unwrap_or(yes.clone());
            any = Some(match any {
                Some(any) => self.compute(Operator::Select, &[any, yes.clone(), all], Scalar::BOOL),
                None => all,
            });
        }
        Symbol::plain(any.unwrap_or(no).term)
    }
}
