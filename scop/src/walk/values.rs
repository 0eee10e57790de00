//! The symbol of each value, inside the nest and ahead of it.

use super::copies::Content;
use super::*;
use polynest_llvm::Kind;
use polynest_model::Predicate::Eq;

/// How far back arithmetic ahead of the nest is followed, to relate `n`, `n - 1` and `8 * n`.
const MAX_LOOK_BACK: usize = 24;

impl<'m> Walker<'_, '_, 'm> {
    pub(super) fn symbol(&mut self, value: Value<'m>) -> Walk<'m, Symbol> {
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
        let symbol = self.outside(value, reach)?;
        self.symbols.insert(value, symbol.clone());
        Ok(symbol)
    }

    pub(super) fn scalar(&self, value: Value<'m>) -> Walk<'m, Scalar> {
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
        let seen = match kind {
            Kind::Apply(operator, ..) => self.view(&operator, &args, ty, value.is_signed_exact()),
            Kind::Offset(base, terms, constant) => {
                let symbol = self.offset(base, &terms, constant)?;
                symbol.view.map(|view| (view, symbol.owed))
            }
            _ => return Ok(self.earlier_load(value, &args[0], opaque)),
        };
        Ok(match seen {
            Some((view, owed)) => Symbol { term: opaque.term, view: Some(view), owed },
            None => opaque,
        })
    }

    /// The symbol of an invariant that is taken as it is.
    pub(super) fn invariant(&mut self, expr: ExprId) -> Symbol {
        let ty = self.invariants.scop.exprs[expr].ty;
        let mut owed = Cond::TRUE;
        let view = match ty {
            Scalar::Float | Scalar::Double => View::Float(expr),
            Scalar::Pointer => View::Pointer(Root::Fixed(expr), Index::default()),
            Scalar::BOOL => View::Bool(Cond::lt(self.invariants.index(expr), 0)),
            Scalar::Int(_) => {
                let value = self.invariants.index(expr);
                let index = match (self.facts.equal.get(&expr), self.facts.multiple.get(&expr)) {
                    (Some(&constant), _) => constant.into(),
                    (_, Some(&factor)) => {
                        let quotient = self.invariants.of_index(&value.div_floor(factor), ty);
                        self.invariants.index(quotient) * factor
                    }
                    _ => value.clone(),
                };
                owed = Cond::equal(&index, value);
                View::Int { index, exact: true }
            }
        };
        Symbol { term: self.define(Term::Fixed(expr), ty), view: Some(view), owed }
    }

    pub(super) fn constant(&mut self, bits: u64, ty: Scalar) -> Symbol {
        let expr = self.invariants.scop.exprs.constant(bits, ty);
        self.invariant(expr)
    }

    /// Executes an instruction other than a terminator.
    pub(super) fn instruction(&mut self, value: Value<'m>) -> Walk<'m, ()> {
        self.fuel =
            self.fuel.checked_sub(1).ok_or(Reason::Limit("instructions", "max-instructions"))?;
        let symbol = match self.source.analyses.kind(value) {
            Kind::Apply(operator, flags, operands) => {
                let (operator, operands) = match self.as_maximum(&operator, &operands) {
                    Some(pair) => (maxima::maximum(), pair.to_vec()),
                    None => (operator, operands),
                };
                let (ty, args) = (self.scalar(value)?, self.symbols_of(&operands)?);
                match self.fused(&operator, flags, &operands)? {
                    Some(args) => {
                        self.apply(Operator::Intrinsic("fmuladd".into()), flags, &args, ty, false)
                    }
                    None => self.apply(operator, flags, &args, ty, value.is_signed_exact()),
                }
            }
            Kind::Offset(base, terms, constant) => self.offset(base, &terms, constant)?,
            Kind::Load(pointer) => {
                let (pointer, ty) = (self.symbol(pointer)?, self.scalar(value)?);
                self.load(&pointer, ty, value)?
            }
            Kind::Store { pointer, .. } if self.passed_slot(pointer).is_some() => return Ok(()),
            Kind::Call { name, arguments, .. }
                if let (assignments::ASSIGN, &[to, from, _, _]) = (&name[..], &arguments[..]) =>
            {
                return self.assignment(value, to, from);
            }
            Kind::Store { value: stored, pointer } => {
                // Rust swaps pointers as plain words.
                let stored = match self.source.analyses.kind(stored) {
                    Kind::Apply(Operator::PtrToInt, _, source)
                        if stored.ty().scalar() == Some(Scalar::INDEX) =>
                    {
                        source[0]
                    }
                    _ => stored,
                };
                let (stored, pointer) = (self.symbol(stored)?, self.symbol(pointer)?);
                return self.store(&pointer, stored, value);
            }
            Kind::Fill { pointer, byte, length } => {
                let args = self.symbols_of(&[pointer, byte, length])?;
                return self.block_write(value, &args[0], Content::Byte(&args[1]), &args[2]);
            }
            Kind::Copy { to, from, length } => {
                let args = self.symbols_of(&[to, from, length])?;
                return self.block_write(value, &args[0], Content::CopyOf(&args[1]), &args[2]);
            }
            Kind::Lifetime(slot) => {
                self.trace.slots.push(slot);
                return Ok(());
            }
            Kind::Hint | Kind::Phi | Kind::Insert(..) => return Ok(()),
            Kind::Call { name, arguments, builtin: true, .. }
                if allocations::is_allocator(&name) =>
            {
                return self.allocator(value, &name, &arguments);
            }
            Kind::Call { .. } if self.complex_product(value).is_some() => return Ok(()),
            Kind::Extract(call, part) if let Some(arguments) = self.complex_product(call) => {
                let (ty, args) = (self.scalar(value)?, self.symbols_of(&arguments)?);
                self.compute(Operator::ComplexProduct(part), &args, ty)
            }
            Kind::Extract(aggregate, field) => {
                self.symbol(self.field(aggregate, field).ok_or(Reason::Type.at(value))?)?
            }
            Kind::IsClass(number, mask) => self.is_class(number, mask)?,
            Kind::Power(number, exponent) => self.power(number, exponent)?,
            Kind::Call { name, arguments, pure, builtin } => {
                self.call(value, name, &arguments, pure, builtin)?
            }
            Kind::Ordered => return Err(Reason::Ordered.at(value).into()),
            _ if value.operands().iter().chain([&value]).any(|v| v.ty().scalar().is_none()) => {
                return Err(Reason::Type.at(value).into());
            }
            _ => return Err(Reason::Instruction.at(value).into()),
        };
        if let Some(expr) = self.fixed(symbol.term) {
            self.invariants.label(expr, value);
        }
        self.symbols.insert(value, symbol);
        Ok(())
    }

    pub(super) fn symbols_of(&mut self, values: &[Value<'m>]) -> Walk<'m, Vec<Symbol>> {
        values.iter().map(|&value| self.symbol(value)).collect()
    }

    /// An operation without flags.
    pub(super) fn compute(&mut self, operator: Operator, args: &[Symbol], ty: Scalar) -> Symbol {
        self.apply(operator, 0, args, ty, false)
    }

    pub(super) fn apply(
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
        let seen = self.view(&operator, args, ty, exact);
        let either = (operator == Operator::Select && ty == Scalar::Pointer).then(|| either(args));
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
        match seen.or(either.flatten().filter(|_| symbol.view.is_none())) {
            Some((view, owed)) => Symbol { term: symbol.term, view: Some(view), owed },
            None => symbol,
        }
    }

    /// Makes a parameter of an invariant that may trap, so that it is computed only if the source does.
    pub(super) fn hoist(&mut self, expr: ExprId) -> ExprId {
        let (param, ty) = (self.invariants.param(expr), self.invariants.scop.exprs[expr].ty);
        self.trace.events.push(Event::Hoist(self.place, param));
        self.invariants.scop.exprs.add(Op::Param(param), Vec::new(), ty)
    }

    pub(super) fn equals(&mut self, a: Symbol, b: Symbol) -> Symbol {
        self.compute(Operator::ICmp(Eq), &[a, b], Scalar::BOOL)
    }
}

/// The view of a selection between two pointers.
fn either(args: &[Symbol]) -> Option<(View, Cond)> {
    let side = |n: usize| {
        args[n].view.clone().filter(|view| matches!(view, View::Pointer(..) | View::Either(..)))
    };
    let view = View::Either(args[0].term, Box::new([side(1)?, side(2)?]));
    Some((view, args[1].owed.and(&args[2].owed)))
}
