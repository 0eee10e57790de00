//! How a loop ends: its bounds, and the values that are used afterwards.

use super::*;

const REACHED: &str = "counters reach their bounds without wrapping around";

/// One way out of one copy of a loop body.
pub struct Exit<'m> {
    edge: Edge<'m>,
    place: Place,
    /// The values that are used outside the loop, each with the scalar that holds it, if one does.
    values: Vec<(Value<'m>, Symbol, Option<Root>)>,
}

impl<'m> Walker<'_, '_, 'm> {
    /// Rewrites the condition for leaving the current loop so that, once true, it stays true.
    pub fn exit_condition(&mut self, condition: &Cond, branch: Value<'m>) -> Cond {
        let exit =
            if self.is_in_every_iteration() { self.monotone(condition, false, true) } else { None };
        let exit = exit.filter(Cond::is_affine);
        let frame = self.frames.last_mut().expect("a loop is open");
        let exit = exit.unwrap_or_else(|| {
            frame.bad_exit = Some(branch);
            Cond::lt(Index::iter(usize::MAX), 0)
        });
        frame.exit = frame.exit.or(&exit);
        exit
    }

    /// Comparisons that the counter does not move towards are assumed to be `neutral`.
    /// `suffices` says whether the loop ends as soon as this part of the condition holds.
    fn monotone(&mut self, condition: &Cond, neutral: bool, suffices: bool) -> Option<Cond> {
        let counter = Var::Iter(self.frames.len() - 1);
        let frame = self.frames.last()?;
        let (copies, copy, first) =
            (frame.copies, frame.copy, self.trace.loops[frame.record].first.clone());
        match condition {
            Cond::All(members) => members
                .iter()
                .map(|m| self.monotone(m, true, false))
                .collect::<Option<Vec<_>>>()
                .map(Cond::all),
            Cond::Any(members) => members
                .iter()
                .map(|m| self.monotone(m, false, suffices))
                .collect::<Option<Vec<_>>>()
                .map(Cond::any),
            Cond::NonNegative(index)
                if index.slope(counter).is_none() && index.piecewise_atom().is_some() =>
            {
                // An inclusive range also tests whether its counter has gone past the end.
                if !neutral && self.solver.all_empty(&[condition, &frame.in_range]) {
                    self.demand(condition.negated(), REACHED);
                    return Some(Cond::FALSE);
                }
                self.monotone(&self.solver.without_cases(condition), neutral, suffices)
            }
            Cond::NonNegative(index) if is_positive(&index.slope(counter)?) => {
                match index.slope(counter)?.as_constant() {
                    Some(_) => Some(condition.clone()),
                    None => self.count_steps(index, &first, false),
                }
            }
            Cond::Zero(index) if index.slope(counter)?.as_constant().is_none() => {
                let rising =
                    if is_positive(&index.slope(counter)?) { index.clone() } else { -index };
                (copies == 1 && suffices).then(|| self.count_steps(&rising, &first, true))?
            }
            Cond::Zero(index) if index.slope(counter)?.as_constant()? != 0 => {
                let slope = index.slope(counter)?.as_constant()?;
                if neutral {
                    return None;
                }
                // `==` is `>=` only if no iteration gets here past the bound.
                if copies > 1 || !suffices {
                    self.demand(Cond::le(index * slope.signum(), 0), REACHED);
                }
                // With a constant bound, only one copy of an unrolled body can meet it.
                let (copies, copy) = if slope % copies == 0 { (copies, copy) } else { (1, 0) };
                let (index, step) = (index * slope.signum(), slope.abs() / copies);
                let start = index.replace(counter, &first) - copy * step;
                self.demand(Cond::le(&start, 0).and(Cond::zero(start.rem_floor(step))), REACHED);
                Some(Cond::non_negative(index))
            }
            _ => {
                match neutral {
                    true => self.demand(condition.clone(), REACHED),
                    false => self.demand(condition.negated(), NO_EXIT),
                }
                Some(neutral.into())
            }
        }
    }

    /// When a distance that closes by a parameter in each iteration reaches zero. The number of
    /// steps becomes a parameter too. If `lands`, the last step must end at zero.
    fn count_steps(&mut self, distance: &Index, first: &Index, lands: bool) -> Option<Cond> {
        let counter = Var::Iter(self.frames.len() - 1);
        let step = distance.slope(counter)?;
        let gap = -self.invariants.expand(distance).replace(counter, first);
        if !step.is_invariant() || !gap.is_invariant() {
            return None;
        }
        let steps = self.invariants.quotient(&(&gap + &step - 1), &step);
        let beyond = if lands { Index::default() } else { &step - 1 };
        let ends = Cond::within(&(&steps * &step - gap), 0, beyond);
        self.demand(Cond::le(1, step).and(Cond::le(0, &steps)).and(ends), REACHED);
        Some(Cond::le(first + steps, counter))
    }

    /// Notes the values that leave the loop by an edge, at the end of a copy of the body.
    pub fn exit(
        &mut self,
        edge: Edge<'m>,
        at_latch: bool,
        phis: &[Carried<'m>],
    ) -> Walk<'m, Exit<'m>> {
        let (cfg, id) = (self.source.cfg, self.frames.last().expect("a loop is open").id);
        self.enter(&edge.predicate)?;
        let blocks = cfg.loops[id].blocks.iter().filter(|&&block| {
            cfg.position(block) <= cfg.position(edge.from) || cfg.innermost(block) != Some(id)
        });
        let outside = |user: &Value<'m>| user.block().is_some_and(|block| !cfg.contains(id, block));
        let mut values = Vec::new();
        for value in blocks.flat_map(|block| block.instructions()) {
            self.charge(2)?;
            if !value.users().iter().any(outside) {
                continue;
            }
            // The fields of an aggregate are not followed out of a loop.
            self.scalar(value)?;
            let Some(symbol) = self.symbols.get(&value) else { continue };
            let holds = |carried: &&Carried<'m>| {
                let held = if at_latch { carried.next.as_ref() } else { Some(&carried.current) };
                held.is_some_and(|held| held.term == symbol.term)
            };
            values.push((
                value,
                symbol.clone(),
                phis.iter().filter(holds).find_map(|carried| carried.how.scalar()),
            ));
        }
        Ok(Exit { edge, place: self.tick(), values })
    }

    /// Closes the current loop, and returns the edges out of it.
    pub fn leave(
        &mut self,
        exits: Vec<Exit<'m>>,
        scope: ScopeId,
        entered: &Predicate,
    ) -> Walk<'m, Vec<Edge<'m>>> {
        let frame = self.frames.pop().expect("a loop is open");
        let (depth, header) = (self.frames.len(), self.source.cfg.loops[frame.id].header);
        self.charge(frame.exit.size() << frame.exit.cases().min(32))?;
        let (counter, exit) = (Var::Iter(depth), self.solver.without_cases(&frame.exit));
        let last = first_true(&frame.exit, counter).filter(|_| frame.bad_exit.is_none());
        let last = last
            .ok_or_else(|| Reason::TripCount.at(frame.bad_exit.unwrap_or(header.terminator())))?;
        // The bounds know only the exits that a test was seen for. A switch may have another.
        let is_known =
            |way: &&Exit<'m>| self.solver.implies(&self.affine(&way.edge.predicate), &exit);
        if let Some(way) = exits.iter().find(|way| !is_known(way)) {
            return Err(Reason::TripCount.at(way.edge.from.terminator()).into());
        }
        let reached = exit.negated().replace(counter, &(Index::from(counter) - 1));
        let record = &mut self.trace.loops[frame.record];
        record.bounds = Cond::le(&record.first, counter).and(&reached);
        record.last = last.clone();
        let first = record.first.clone();
        self.place.scope = scope;
        self.demand(
            reached.replace(counter, &first),
            "each loop that is entered has a first iteration",
        );

        // Which exit is taken is a condition on the last iteration.
        let (mut edges, mut rest) = (Vec::new(), entered.clone());
        for (n, Exit { edge, .. }) in exits.iter().enumerate() {
            let mut predicate = rest.clone();
            if n + 1 < exits.len() {
                self.conditions
                    .push(Test::Affine(self.affine(&edge.predicate).replace(counter, &last)));
                predicate = rest.and((self.conditions.len() - 1, true));
                rest = rest.and((self.conditions.len() - 1, false));
            }
            edges.push(Edge { predicate, ..*edge });
        }
        let mut seen = FxHashSet::default();
        let values = exits
            .iter()
            .flat_map(|exit| &exit.values)
            .map(|entry| entry.0)
            .filter(|&v| seen.insert(v));
        for value in values.collect::<Vec<_>>() {
            let ways = exits.iter().zip(&edges).filter_map(|(exit, edge)| {
                exit.values
                    .iter()
                    .find(|entry| entry.0 == value)
                    .map(|entry| (exit.place, &edge.predicate, entry))
            });
            let ways: Vec<_> = ways.collect();
            let (ty, scalar) = (self.scalar(value)?, &ways[0].2.2);
            let symbol = match scalar {
                Some(root) if ways.iter().all(|way| way.2.2 == *scalar) => {
                    self.read_scalar(root.clone(), ty)
                }
                _ => {
                    let is_sure = exits.len() == 1;
                    let last_values = ways.iter().map(|&(place, predicate, (_, symbol, _))| {
                        (predicate.clone(), self.last_value(symbol, place, &last, is_sure))
                    });
                    let last_values = last_values.collect();
                    self.join(last_values, entered)
                }
            };
            self.symbols.insert(value, symbol);
        }
        Ok(edges)
    }

    /// The value that a symbol had when the loop was left at `place`. `is_sure` if it was.
    fn last_value(&mut self, symbol: &Symbol, place: Place, last: &Index, is_sure: bool) -> Symbol {
        let (counter, ty) = (Var::Iter(self.frames.len()), self.trace.terms[symbol.term].ty);
        let view = symbol.view().filter(|view| !matches!(view.hint(), View::Either(..)));
        let last = Symbol::new(symbol.term, view.map(|view| view.at(counter, last)));
        let is_outer = self.fixed(symbol.term).is_some()
            || self.trace.depth(self.trace.terms[symbol.term].place) <= self.frames.len();
        let counts = match last.hint() {
            // Its table is read again, at an entry that may exist only if this exit was taken.
            Some(View::Pointer(Root::Row(..), _)) => is_sure,
            view => matches!(view, Some(View::Int { .. } | View::Pointer(..))),
        };
        let term = match last.view() {
            _ if is_outer => symbol.term,
            Some(view) if counts && view.is_unconditional() => {
                let view = self.rely(view);
                self.of_view(view, ty).term
            }
            _ => {
                let root = self.trace.new_temporary(self.frames.len());
                let cell = self.write_scalar(root.clone(), symbol.term);
                self.trace.cells[cell].place.scope = place.scope;
                self.read_scalar(root, ty).term
            }
        };
        Symbol::new(term, last.view().cloned())
    }
}

/// Whether a slope is positive for large sizes.
fn is_positive(slope: &Index) -> bool {
    let mut highest = slope.terms().iter().filter(|term| term.0.len() == slope.degree());
    slope.as_constant().map_or_else(|| highest.any(|term| term.1 > 0), |slope| slope > 0)
}

/// The least value of the counter at which a monotone condition holds.
fn first_true(condition: &Cond, counter: Var) -> Option<Index> {
    let members = |members: &[Cond]| {
        members.iter().map(|m| first_true(m, counter)).collect::<Option<Vec<_>>>()
    };
    match condition {
        Cond::NonNegative(index) => {
            let slope = index.slope(counter)?.as_constant().filter(|&slope| slope > 0)?;
            Some((-index.replace(counter, &0.into()) + (slope - 1)).div_floor(slope))
        }
        Cond::Any(any) => members(any)?.into_iter().reduce(|a, b| a.least(&b)),
        Cond::All(all) => members(all)?.into_iter().reduce(|a, b| a.greatest(&b)),
        Cond::Zero(_) => None,
    }
}
