//! One pass over a loop body: the condition under which each block runs, and phis as selections.

use super::*;
use polynest_llvm::{Block, Kind};

/// The most paths to one block that differ in their conditions.
const MAX_PATHS: usize = 48;

/// A branch, by the number of its condition, and the side taken.
type Literal = (usize, bool);

/// The paths from the start of an iteration that lead somewhere. No two can both be taken.
#[derive(Clone, Default, PartialEq)]
pub(super) struct Predicate(Vec<Vec<Literal>>);

#[derive(Clone)]
pub(super) struct Edge<'m> {
    pub from: Block<'m>,
    pub to: Block<'m>,
    pub predicate: Predicate,
}

#[derive(Default)]
pub(super) struct Flow<'m> {
    pub back: Vec<Edge<'m>>,
    pub exits: Vec<Edge<'m>>,
}

/// Where an edge leads, seen from the body being walked.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Way {
    Forward,
    Back,
    Exit,
    /// Out of the nest other than by its normal end, or out of several loops.
    Abnormal,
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

    fn excludes(&self, other: &Predicate) -> bool {
        let clash =
            |a: &[Literal], b: &[Literal]| a.iter().any(|&(n, side)| b.contains(&(n, !side)));
        self.0.iter().all(|a| other.0.iter().all(|b| clash(a, b)))
    }

    /// Leaves out what is known wherever `known` holds.
    fn given(&self, known: &Predicate) -> Predicate {
        let unknown = |literal: &Literal| !known.0.iter().all(|path| path.contains(literal));
        Predicate(
            self.0.iter().map(|path| path.iter().copied().filter(unknown).collect()).collect(),
        )
    }
}

impl<'m> Walker<'_, '_, 'm> {
    /// Walks one iteration of a loop, whose header phis have symbols, or the top level of the nest.
    pub(super) fn body(
        &mut self,
        id: Option<LoopId>,
        mut pending: Vec<Edge<'m>>,
    ) -> Walk<'m, Flow<'m>> {
        let cfg = self.source.cfg;
        let level = id.or(cfg.loops[self.nest.loops[0]].parent);
        let mut flow = Flow::default();
        while let Some(block) =
            pending.iter().map(|edge| edge.to).min_by_key(|&to| cfg.position(to))
        {
            let incoming: Vec<_> = pending.extract_if(.., |edge| edge.to == block).collect();
            let predicate = Predicate::union(&incoming);
            self.enter(&predicate)?;
            let outgoing = match cfg.innermost(block) {
                Some(inner) if Some(inner) != level => {
                    self.inner_loop(inner, &incoming, &predicate)?
                }
                _ => {
                    let instructions = block.instructions();
                    for &value in &instructions[..instructions.len() - 1] {
                        if !value.is_phi() {
                            self.instruction(value)?;
                        } else if id.is_none_or(|id| cfg.loops[id].header != block) {
                            let symbol = self.join_phi(value, &incoming)?;
                            self.symbols.insert(value, symbol);
                        }
                    }
                    self.terminator(id, block, predicate)?
                }
            };
            for edge in outgoing {
                match self.way(id, edge.to) {
                    Way::Forward if cfg.position(edge.to) > cfg.position(block) => {
                        pending.push(edge)
                    }
                    Way::Back => flow.back.push(edge),
                    Way::Exit => flow.exits.push(edge),
                    _ => return Err(Reason::ControlFlow.at(edge.from.terminator()).into()),
                }
            }
        }
        Ok(flow)
    }

    pub(super) fn way(&self, id: Option<LoopId>, to: Block<'m>) -> Way {
        let cfg = self.source.cfg;
        match id {
            None if to == self.nest.exit => Way::Exit,
            None if self.nest.contains(to) => Way::Forward,
            None => Way::Abnormal,
            Some(id) if to == cfg.loops[id].header => Way::Back,
            Some(id) if cfg.contains(id, to) => Way::Forward,
            Some(id) if self.nest.loops.contains(&id) => {
                let next = self.way(None, to) == Way::Forward
                    || Some(&id) == self.nest.loops.last() && to == self.nest.exit;
                if next { Way::Exit } else { Way::Abnormal }
            }
            Some(id) if cfg.loops[id].parent.is_some_and(|parent| cfg.contains(parent, to)) => {
                Way::Exit
            }
            Some(_) => Way::Abnormal,
        }
    }

    /// Starts a scope in the current loop.
    pub(super) fn enter(&mut self, predicate: &Predicate) -> Walk<'m, ()> {
        if predicate.0.len() > MAX_PATHS {
            return Err(Reason::ControlFlow.into());
        }
        let within = self.frames.last().map(|frame| frame.record);
        let outer = within.and_then(|id| self.trace.data(self.trace.loops[id].entry));
        self.trace.scopes.push(Scope { within, affine: self.affine(predicate), data: outer });
        self.place.scope = self.trace.scopes.len() - 1;
        if self.depends_on_data(predicate) {
            let own = self.truth(predicate);
            let no = self.constant(0, Scalar::BOOL);
            let whole = match outer {
                Some(outer) => self.apply(
                    Operator::Select,
                    0,
                    &[Symbol::plain(outer), own, no],
                    Scalar::BOOL,
                    false,
                ),
                None => own,
            };
            self.trace.scopes[self.place.scope].data = Some(whole.term);
        }
        Ok(())
    }

    /// Whether the current block runs in every iteration that has not left the loop before it.
    pub(super) fn is_unconditional(&self) -> bool {
        let scope = &self.trace.scopes[self.place.scope];
        let staying = self.frames.last().map_or(Cond::TRUE, |frame| frame.exit.negated());
        scope.data.is_none() && self.solver.implies(&staying, &scope.affine)
    }

    pub(super) fn depends_on_data(&self, predicate: &Predicate) -> bool {
        predicate.0.iter().flatten().any(|literal| self.conditions[literal.0].is_err())
    }

    /// The predicate without its conditions on data.
    pub(super) fn affine(&self, predicate: &Predicate) -> Cond {
        let literal = |&(n, side): &Literal| match &self.conditions[n] {
            Ok(condition) => {
                if side {
                    condition.clone()
                } else {
                    condition.negated()
                }
            }
            Err(_) => Cond::TRUE,
        };
        Cond::any(predicate.0.iter().map(|path| Cond::all(path.iter().map(literal))))
    }

    /// The predicate as a value. Selections, unlike `and`, ignore what an untaken path computes.
    fn truth(&mut self, predicate: &Predicate) -> Symbol {
        let test = |walker: &mut Self, condition: Cond| Symbol {
            term: walker.define(Term::Test(condition.clone()), Scalar::BOOL),
            view: Some(View::Bool(condition)),
            owed: Cond::TRUE,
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
                    Ok(condition) => test(self, condition),
                    Err(term) => Symbol::plain(term),
                };
                let args = match (all, side) {
                    (None, true) => {
                        all = Some(condition);
                        continue;
                    }
                    (Some(rest), true) => [condition, rest, no.clone()],
                    (rest, false) => [condition, no.clone(), rest.unwrap_or(yes.clone())],
                };
                all = Some(self.apply(Operator::Select, 0, &args, Scalar::BOOL, false));
            }
            let all = all.unwrap_or(yes.clone());
            any = Some(match any {
                Some(any) => {
                    self.apply(Operator::Select, 0, &[any, yes.clone(), all], Scalar::BOOL, false)
                }
                None => all,
            });
        }
        Symbol::plain(any.unwrap_or(no).term)
    }

    pub(super) fn join_phi(&mut self, phi: Value<'m>, edges: &[Edge<'m>]) -> Walk<'m, Symbol> {
        let incoming = phi.incoming();
        let mut choices = Vec::new();
        for edge in edges {
            let (_, value) =
                incoming.iter().find(|entry| entry.0 == edge.from).expect("a phi covers its edges");
            choices.push((edge.predicate.clone(), self.symbol(*value)?));
        }
        Ok(self.join(choices, &Predicate::union(edges)))
    }

    /// The value that is each symbol under its predicate, where `known` holds.
    pub(super) fn join(
        &mut self,
        mut choices: Vec<(Predicate, Symbol)>,
        known: &Predicate,
    ) -> Symbol {
        if let Some(symbol) = self.join_accumulator(&choices, known) {
            return symbol;
        }
        let common = self.common_view(&choices);
        let (_, mut joined) = choices.pop().expect("a block has an incoming edge");
        for (predicate, symbol) in choices.into_iter().rev() {
            if symbol.term != joined.term {
                let (condition, ty) =
                    (self.truth(&predicate.given(known)), self.trace.terms[symbol.term].ty);

                joined = self.apply(Operator::Select, 0, &[condition, symbol, joined], ty, false);
            }
        }
        if let Some((view, owed)) = common {
            (joined.view, joined.owed) = (Some(view), owed);
        }
        joined
    }

    /// A view that is right on every path. On the one where `i == 0`, LLVM writes `0` for `i * n`.
    fn common_view(&self, choices: &[(Predicate, Symbol)]) -> Option<(View, Cond)> {
        let bits = self.trace.terms[choices[0].1.term].ty.bits();
        let fits = |view: &&View| {
            choices.iter().all(|(predicate, symbol)| {
                let same = symbol.view.as_ref().and_then(|own| self.sameness(own, view, bits));
                same.is_some_and(|same| self.follows(&self.affine(predicate), &same))
            })
        };
        let view =
            match choices.iter().filter_map(|choice| choice.1.view.as_ref()).find(fits)?.clone() {
                View::Int { index, exact } => {
                    let is_exact = |choice: &(Predicate, Symbol)| {
                        matches!(choice.1.view, Some(View::Int { exact: true, .. }))
                    };
                    View::Int { index, exact: exact && choices.iter().all(is_exact) }
                }
                view => view,
            };
        Some((view, Cond::all(choices.iter().map(|choice| choice.1.owed.clone()))))
    }

    /// After a loop that may be skipped, its accumulator is the loop's result or the first value.
    /// Setting the first value on both paths makes that one plain read.
    ///
    ///     if n > 0 { s = 0; for k { s += .. } }        s = 0
    ///     use(n > 0 ? s : 0)                      =>   for k { s += .. }
    ///                                                  use(s)
    fn join_accumulator(
        &mut self,
        choices: &[(Predicate, Symbol)],
        known: &Predicate,
    ) -> Option<Symbol> {
        let (result, cell) =
            choices.iter().find_map(|(_, symbol)| match self.trace.terms[symbol.term].term {
                Term::Load(cell) if self.starts.contains_key(&self.trace.cells[cell].root) => {
                    Some((symbol.term, cell))
                }
                _ => None,
            })?;
        let Cell { root, ty, place, .. } = self.trace.cells[cell].clone();
        let (start, first, entered) = self.starts[&root].clone();
        let within = |place: Place| self.trace.scopes[place.scope].within;
        let skips = |(predicate, symbol): &(Predicate, Symbol)| {
            symbol.term == first && predicate.excludes(&entered)
        };
        let covers =
            entered.0.iter().all(|path| known.0.iter().any(|k| k.iter().all(|l| path.contains(l))));
        if within(self.trace.cells[start].place) != within(self.place)
            || !covers
            || !choices.iter().any(skips)
            || !choices.iter().all(|choice| choice.1.term == result || skips(choice))
        {
            return None;
        }
        self.trace.cells[start].place.scope = self.place.scope;
        self.starts.insert(root.clone(), (start, first, known.clone()));
        let term = self.read(root, Index::default(), ty, None);
        // The read stays right after the loop, ahead of any store on the way here.
        self.trace.terms[term].place.tick = place.tick;
        self.trace.cells.last_mut()?.place.tick = place.tick;
        Some(Symbol::plain(term))
    }

    fn terminator(
        &mut self,
        id: Option<LoopId>,
        from: Block<'m>,
        mut predicate: Predicate,
    ) -> Walk<'m, Vec<Edge<'m>>> {
        let branch = from.terminator();
        let (tests, default) = match self.source.analyses.kind(branch) {
            Kind::Jump(to) => (Vec::new(), to),
            Kind::Branch(condition, then, otherwise) => {
                (vec![(self.symbol(condition)?, then)], otherwise)
            }
            Kind::Switch(value, cases, default) => {
                let mut tests = Vec::new();
                for (case, to) in cases {
                    let (value, case) = (self.symbol(value)?, self.symbol(case)?);
                    tests.push((self.equals(value, case), to));
                }
                (tests, default)
            }
            Kind::Call { name, .. } => return Err(Reason::Call(name).at(branch).into()),
            _ => return Err(Reason::ControlFlow.at(branch).into()),
        };
        let mut edges = Vec::new();
        for (n, (test, to)) in tests.iter().enumerate() {
            let otherwise = (n + 1 == tests.len()).then_some(default);
            if n > 0 {
                self.enter(&predicate)?;
            }
            let condition = match self.condition(id, test, (*to, otherwise), branch)? {
                Ok(condition) if condition.is_false() => continue,
                Ok(condition) if condition.is_true() => {
                    edges.push(Edge { from, to: *to, predicate });
                    return Ok(edges);
                }
                condition => condition,
            };
            self.conditions.push(condition);
            edges.push(Edge {
                from,
                to: *to,
                predicate: predicate.and((self.conditions.len() - 1, true)),
            });
            predicate = predicate.and((self.conditions.len() - 1, false));
        }
        edges.push(Edge { from, to: default, predicate });
        Ok(edges)
    }

    /// The condition of a branch, on counters or else on data. It is constant if a side is assumed.
    fn condition(
        &mut self,
        id: Option<LoopId>,
        test: &Symbol,
        sides: (Block<'m>, Option<Block<'m>>),
        branch: Value<'m>,
    ) -> Walk<'m, Result<Cond, TermId>> {
        let ways = [self.way(id, sides.0), sides.1.map_or(Way::Forward, |to| self.way(id, to))];
        let side = |way| ways.iter().position(|&found| found == way).map(|n| n == 0);
        let Some(View::Bool(condition)) = &test.view else {
            return match (side(Way::Abnormal), side(Way::Exit)) {
                (None, None) => Ok(Err(test.term)),
                _ => {
                    self.suspect_tables(test.term);
                    Err(Reason::DataExit.at(branch).into())
                }
            };
        };
        let oriented = |taken: bool, condition: &Cond| {
            if taken { condition.clone() } else { condition.negated() }
        };
        if let Some(taken) = side(Way::Abnormal) {
            self.commit(test);
            let claim = "no bounds check or other early exit is taken";
            self.demand(oriented(!taken, condition), claim);
            return Ok(Ok((!taken).into()));
        }
        let invariants = std::cell::RefCell::new(&mut *self.invariants);
        let linear = condition.map(&|index| invariants.borrow_mut().linearize(index));
        if let (Some(taken), Some(_)) = (side(Way::Exit), id) {
            self.commit(test);
            let exit = self.exit_condition(&oriented(taken, &linear), branch);
            return Ok(Ok(oriented(taken, &exit)));
        }
        if !linear.is_affine() {
            return Ok(Err(test.term));
        }
        self.commit(test);
        let assumed = sides
            .1
            .filter(|_| linear.is_invariant())
            .and_then(|to| self.likely_side(id, &linear, [sides.0, to]));
        let Some(taken) = assumed else { return Ok(Ok(linear)) };
        self.trace.events.push(Event::Demand(
            self.place,
            oriented(taken, &linear),
            "inner loops run at least once",
        ));
        Ok(Ok(taken.into()))
    }

    /// The side of an invariant branch that is worth optimizing: the one with the deeper loops, or
    /// the unit-stride version of two.
    fn likely_side(
        &mut self,
        id: Option<LoopId>,
        condition: &Cond,
        sides: [Block<'m>; 2],
    ) -> Option<bool> {
        let is_flag =
            |var| matches!(var, Var::Param(p) if self.invariants.param_type(p) == Scalar::BOOL);
        if condition.mentions(&is_flag) {
            return None;
        }
        let [then, otherwise] = sides.map(|side| self.reachable(id, side));
        let cfg = self.source.cfg;
        let depth = |own: &FxHashSet<Block<'m>>, other: &FxHashSet<Block<'m>>| {
            let depths =
                own.difference(other).map(|&block| cfg.ancestors(cfg.innermost(block)).count());
            depths.max().unwrap_or(0).saturating_sub(cfg.ancestors(id).count())
        };
        let depths = (depth(&then, &otherwise), depth(&otherwise, &then));
        for (taken, side) in [(true, condition.clone()), (false, condition.negated())] {
            let strides: Option<Vec<_>> = side.conjuncts().iter().map(unit_stride).collect();
            let deep = if taken { depths.0 } else { depths.1 };
            if let Some(strides) = strides.filter(|_| deep > 0 && depths.0.min(depths.1) > 0) {
                for (param, value) in strides {
                    let expr = self.param_expr(param);
                    self.facts.equal.entry(expr).or_insert(value);
                }
                return Some(taken);
            }
        }
        (depths.0 != depths.1).then_some(depths.0 > depths.1)
    }

    fn reachable(&self, id: Option<LoopId>, from: Block<'m>) -> FxHashSet<Block<'m>> {
        let (mut found, mut pending) = (FxHashSet::default(), vec![from]);
        while let Some(block) = pending.pop() {
            if self.way(id, block) == Way::Forward && found.insert(block) {
                pending.extend(block.successors());
            }
        }
        found
    }
}

/// The parameter and value in `stride == 1` or `stride == element size`.
fn unit_stride(condition: &Cond) -> Option<(usize, i64)> {
    let Cond::Zero(index) = condition else { return None };
    let [(monomial, 1)] = index.terms() else { return None };
    let [Atom::Var(Var::Param(param))] = monomial[..] else { return None };
    matches!(-index.constant(), 1 | 2 | 4 | 8 | 16).then_some((param, -index.constant()))
}
