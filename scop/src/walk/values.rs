//! The symbol of each value, inside the nest and ahead of it.

mod calls;
mod floats;
mod instructions;
mod integers;
mod numbers;
mod pointers;

pub use instructions::INSTRUCTION_COST;
pub use numbers::fits;

use super::*;
use polynest_llvm::Kind;
use polynest_model::Predicate::Eq;

/// How far back arithmetic ahead of the nest is followed, to relate `n`, `n - 1` and `8 * n`.
const MAX_LOOK_BACK: usize = 24;

impl<'m> Walker<'_, '_, 'm> {
    pub fn symbol(&mut self, value: Value<'m>) -> Walk<'m, Symbol> {
        self.symbol_within(value, MAX_LOOK_BACK)
    }

    fn symbol_within(&mut self, value: Value<'m>, reach: usize) -> Walk<'m, Symbol> {
        if let Some(symbol) = self.symbols.get(&value) {
            return Ok(symbol.clone());
        }
        if self.nest.defines(value) {
            // Only a path that was assumed away defines it.
            return Err(Reason::ControlFlow.at(value).into());
        }
        // The source has computed it whatever path the nest takes, and the symbol serves them all.
        let scope = std::mem::replace(&mut self.place.scope, ENTRY);
        let symbol = self.outside(value, reach)?;
        self.place.scope = scope;
        self.charge(INSTRUCTION_COST + symbol.size())?;
        self.symbols.insert(value, symbol.clone());
        Ok(symbol)
    }

    pub fn scalar(&self, value: Value<'m>) -> Walk<'m, Scalar> {
        value.ty().scalar().ok_or_else(|| Reason::Type.at(value).into())
    }

    fn outside(&mut self, value: Value<'m>, reach: usize) -> Walk<'m, Symbol> {
        let (ty, kind) = (self.scalar(value)?, self.source.analyses.kind(value));
        let expr = match kind {
            Kind::Constant(bits) => self.invariants.scop.exprs.constant(bits, ty),
            _ => self.invariants.input(value, ty),
        };
        let opaque = self.invariant(expr);
        // What another loop computes is only its last value here.
        let cfg = self.source.cfg;
        let earlier = value.block().and_then(|block| cfg.innermost(block));
        let operands = match &kind {
            Kind::Apply(.., operands) => operands.clone(),
            Kind::Offset(..) | Kind::Load(_) => value.operands(),
            _ => return Ok(opaque),
        };
        if reach == 0
            || earlier.is_some_and(|id| !cfg.contains(id, self.nest.header()))
            || operands.iter().any(|operand| operand.ty().scalar().is_none())
        {
            return Ok(opaque);
        }
        let args = operands.iter().map(|&operand| self.symbol_within(operand, reach - 1));
        let args = args.collect::<Walk<Vec<_>>>()?;
        let view = match kind {
            Kind::Apply(operator, ..) => {
                Guess::derive(|owed| self.view(&operator, &args, ty, value.is_signed_exact(), owed))
            }
            Kind::Offset(base, terms, bytes) => self.offset(base, &terms, bytes)?.view().cloned(),
            _ => return Ok(self.earlier_load(value, &args[0], opaque)),
        };
        Ok(opaque.seen_as(view))
    }

    /// The symbol of an invariant that is taken as it is.
    pub fn invariant(&mut self, expr: ExprId) -> Symbol {
        let ty = self.invariants.scop.exprs[expr].ty;
        let view = Guess::new(|owed| match ty {
            Scalar::Float | Scalar::Double => View::Float(expr),
            Scalar::Pointer => View::Pointer(Root::Fixed(expr), Index::default()),
            Scalar::BOOL => View::Bool(Cond::lt(self.invariants.index(expr), 0)),
            Scalar::Int(_) => {
                let value = self.invariants.index(expr);
                let index = match (self.facts.value(expr), self.facts.factor(expr)) {
                    (Some(constant), _) => constant.into(),
                    (_, Some(factor)) => {
                        let quotient = self.invariants.of_index(&value.div_floor(factor), ty);
                        self.invariants.index(quotient) * factor
                    }
                    _ => value.clone(),
                };
                owed.require(Cond::equal(&index, value));
                View::Int { index, exact: true }
            }
        });
        Symbol::new(self.define(Term::Fixed(expr), ty), Some(view))
    }

    pub fn constant(&mut self, bits: u64, ty: Scalar) -> Symbol {
        let expr = self.invariants.scop.exprs.constant(bits, ty);
        self.invariant(expr)
    }

    pub fn symbols_of(&mut self, values: &[Value<'m>]) -> Walk<'m, Vec<Symbol>> {
        values.iter().map(|&value| self.symbol(value)).collect()
    }

    /// An operation without flags.
    pub fn compute(&mut self, operator: Operator, args: &[Symbol], ty: Scalar) -> Symbol {
        self.apply(operator, 0, args, ty, false)
    }

    pub fn apply(
        &mut self,
        operator: Operator,
        flags: u32,
        args: &[Symbol],
        ty: Scalar,
        exact: bool,
    ) -> Symbol {
        if let Some(outcome) = self.null_test(&operator, args) {
            return self.constant(outcome.into(), ty);
        }
        let seen = Guess::derive(|owed| self.view(&operator, args, ty, exact, owed));
        let picks_pointer = operator == Operator::Select && ty == Scalar::Pointer;
        let fixed: Option<Vec<_>> = args.iter().map(|arg| self.fixed(arg.term)).collect();
        let stays = matches!(operator, Operator::Library(..) | Operator::ComplexProduct(_))
            || operator.has_effects() && self.trace.data(self.place).is_some();
        let symbol = match fixed {
            Some(mut fixed) if !stays => {
                let (traps, exprs) = (operator.has_effects(), &mut self.invariants.scop.exprs);
                fixed.extend(traps.then(|| exprs.constant(1, Scalar::BOOL)));
                let expr = exprs.add(Op::Apply(operator, flags), fixed, ty);
                let expr = if traps { self.hoist(expr) } else { expr };
                self.invariant(expr)
            }
            _ => {
                let args = args.iter().map(|arg| arg.term).collect();
                Symbol::plain(self.define(Term::Apply(operator, flags, args), ty))
            }
        };
        let is_unknown = picks_pointer && seen.is_none() && symbol.view().is_none();
        symbol.seen_as(if is_unknown { Guess::derive(|owed| either(args, owed)) } else { seen })
    }

    /// Makes a parameter of an invariant that may trap, so that it is computed only if the source does.
    pub fn hoist(&mut self, expr: ExprId) -> ExprId {
        let (param, ty) = (self.invariants.param(expr), self.invariants.scop.exprs[expr].ty);
        self.trace.events.push(Event::Hoist(self.place, param));
        self.invariants.scop.exprs.add(Op::Param(param), Vec::new(), ty)
    }

    pub fn equals(&mut self, a: Symbol, b: Symbol) -> Symbol {
        self.compute(Operator::ICmp(Eq), &[a, b], Scalar::BOOL)
    }
}

/// The view of a selection between two pointers.
fn either(args: &[Symbol], owed: &mut Owed) -> Option<View> {
    let is_known = |view: &&View| matches!(view, View::Pointer(..) | View::Either(..));
    let mut side = |n: usize| args[n].take(owed).filter(is_known).cloned();
    Some(View::Either(args[0].term, Box::new([side(1)?, side(2)?])))
}
