//! Keeps idle lanes from raising floating-point exceptions.
//!
//! A lane is idle beyond the mask of its run, and where the statement does not need the expression.
//! Arithmetic on a quiet NaN raises nothing and gives a quiet NaN, so one operand that is a NaN in
//! the idle lanes silences a whole chain. Comparisons and conversions get zeros instead.
//!
//!     c[lane] += a / b[lane]      =>      c[lane] += a / (b[lane] | ones in idle lanes)
//!
//! A sum that stays in a register starts with NaNs in its idle lanes, so the edge of a product costs
//! nothing more. The bits that are mixed in are opaque, or LLVM would see that they change no result.

use super::*;
use crate::masks::{Spot, clamp_rows};
use crate::statement::Expansion;

/// One reason for lanes to be idle.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(crate) struct Gate {
    /// Whether it tells rows apart, and lanes.
    varies: (bool, bool),
    /// Without one, the reason is the run's mask.
    demand: Option<Demand>,
}

impl Gate {
    /// The gates of a mask. Rows and lanes have one each if they can, which many vectors then share.
    pub fn of_mask(mask: &Cond, varies: (bool, bool)) -> Vec<Gate> {
        let couples = |member: &Cond| member.uses(Var::Row) && member.uses(Var::Lane);
        let parts = if mask.conjuncts().iter().any(couples) {
            vec![varies]
        } else {
            vec![
                (varies.0 && mask.uses(Var::Row), false),
                (false, varies.1 && mask.uses(Var::Lane)),
            ]
        };
        let parts = parts.into_iter().filter(|part| part.0 || part.1);
        parts.map(|varies| Gate { varies, demand: None }).collect()
    }
}

impl<'m> Expansion<'_, 'm> {
    fn gates(&self, id: ExprId) -> Vec<Gate> {
        let varies = self.varies[&id];
        let has_own_rows = varies.0 && !self.repeated.contains(&id);
        let mut gates = Gate::of_mask(&self.mask, (has_own_rows, varies.1));
        if let Some(demand) = self.demands.get(&id) {
            let tests = self.varies_of(demand);
            let varies = if either(tests, varies) == varies { tests } else { varies };
            gates.push(Gate { varies, demand: Some(demand.clone()) });
        }
        gates
    }

    fn varies_of(&self, demand: &Demand) -> (bool, bool) {
        demand.conditions().map(|id| self.varies[&id]).fold((false, false), either)
    }

    /// Whether an expression is a quiet NaN in the lanes that a gate shuts.
    fn is_quiet(&self, id: ExprId, gate: &Gate) -> bool {
        self.quiet.get(&id).is_some_and(|gates| gates.contains(gate))
    }
}

impl<'m> Emitter<'_, 'm> {
    /// Changes the operands of an operation in its idle lanes, so that it raises nothing there.
    pub(crate) fn silence(
        &mut self,
        id: ExprId,
        spot: Spot,
        values: &mut [Value<'m>],
        expansion: &mut Expansion<'_, 'm>,
    ) {
        let exprs = &self.scop.exprs;
        let Expr { op: Op::Apply(operator, _), args, .. } = &exprs[id] else { return };
        let args = &args[..values.len()];
        if *operator == Operator::Select {
            return self.pick_as_compared(args, spot, values, expansion);
        }
        let Some(harmless) = exprs.harmless(id) else {
            let keeps_nans = matches!(operator, Operator::FNeg | Operator::FPExt)
                || matches!(operator, Operator::Intrinsic(name) if name == "fabs");
            if let Some(gates) = expansion.quiet.get(&args[0]).filter(|_| keeps_nans) {
                expansion.quiet.insert(id, gates.clone());
            }
            return;
        };
        let gates = expansion.gates(id);
        for gate in &gates {
            let chosen = match harmless {
                Harmless::AnyNan => self.carriers(operator, args, gate, expansion),
                _ => (0..args.len()).filter(|&n| !values[n].is_constant()).collect(),
            };
            for n in chosen {
                let ty = exprs[args[n]].ty;
                // A demand changes with the data, so its bits would take an instruction more.
                values[n] = if gate.demand.is_some() && ty.is_float() && self.has_mask_registers() {
                    let active = self.active_lanes(gate, spot, expansion);
                    let bits = if harmless == Harmless::AllZeros { 0 } else { u64::MAX };
                    self.opaque(self.select(active, values[n], self.b.module.constant(bits, ty)))
                } else {
                    let idle = self.gate_bits(gate, spot, ty, expansion);
                    self.overwrite(values[n], ty, idle, harmless)
                };
            }
        }
        if gates.is_empty() {
            return;
        }
        if harmless == Harmless::AnyNan {
            expansion.quiet.insert(id, gates);
        } else if matches!(operator, Operator::FCmp(_)) {
            // Or else LLVM would pick among them as integers.
            for value in values.iter_mut().filter(|value| !value.is_constant()) {
                *value = self.opaque(*value);
            }
            expansion.compared.insert((id, spot), [values[0], values[1]]);
        }
    }

    /// In `a < b ? a : b`, picks among the operands as they were compared. They differ only in
    /// idle lanes, and the back end then still sees a minimum.
    fn pick_as_compared(
        &self,
        args: &[ExprId],
        spot: Spot,
        values: &mut [Value<'m>],
        expansion: &Expansion<'_, 'm>,
    ) {
        let Some(&[a, b]) = expansion.compared.get(&(args[0], spot)) else { return };
        let operands = &self.scop.exprs[args[0]].args;
        if operands[..] == [args[1], args[2]] {
            values[1..].copy_from_slice(&[a, b]);
        } else if operands[..] == [args[2], args[1]] {
            values[1..].copy_from_slice(&[b, a]);
        }
    }

    /// Notes what an idle row computes just as the nearest active one does, since it reads that
    /// row's cells. There it raises nothing new, and needs no silencing.
    pub(crate) fn note_repeated_rows(&self, ids: &[ExprId], expansion: &mut Expansion<'_, 'm>) {
        if clamp_rows(&expansion.mask).is_none() || self.tile.window.is_some() {
            return;
        }
        for &id in ids {
            let Expr { op, args, .. } = &self.scop.exprs[id];
            let repeats = |arg| !expansion.varies[arg].0 || expansion.repeated.contains(arg);
            let is_repeated = match op {
                _ if expansion.sources.contains_key(&id) => args.is_empty(),
                Op::Apply(operator, _) if !operator.has_effects() => {
                    !expansion.demands.contains_key(&id) && args.iter().all(repeats)
                }
                _ => false,
            };
            if is_repeated {
                expansion.repeated.insert(id);
            }
        }
    }

    /// The operands to turn into NaNs behind a gate, for an operation that needs only one.
    fn carriers(
        &self,
        operator: &Operator,
        args: &[ExprId],
        gate: &Gate,
        expansion: &Expansion<'_, 'm>,
    ) -> Vec<usize> {
        let is_quiet = |n: &usize| expansion.is_quiet(args[*n], gate);
        // A register may hold what the source never reads, even a signalling NaN.
        let mut chosen: Vec<_> = (0..args.len())
            .filter(|n| expansion.unread.contains(&args[*n]) && !is_quiet(n))
            .collect();
        // Only x86's fused instruction lets a NaN in the addend excuse `0 * inf`.
        let is_fused = self.job.target.fused_multiply_add && self.is_x86();
        let able = 0..if operator.is_multiply_add() && !is_fused { 2 } else { args.len() };
        if !able.clone().any(|n| is_quiet(&n) || chosen.contains(&n)) {
            // The less an operand varies, the more vectors share it. An accumulator varies most.
            let cost = |&n: &usize| {
                let (row, lane) = either(expansion.varies[&args[n]], gate.varies);
                let is_carried = self.scop.exprs[args[n]].access()
                    == Some(&self.scop.statements[expansion.run.statement].target);
                (is_carried, u8::from(row) + u8::from(lane))
            };
            chosen.extend(able.min_by_key(cost));
        }
        chosen
    }

    /// The value of an expression, with quiet NaNs in all lanes beyond the run's mask.
    pub(crate) fn quiet_beyond_mask(
        &mut self,
        id: ExprId,
        mut value: Value<'m>,
        spot: Spot,
        expansion: &mut Expansion<'_, 'm>,
    ) -> Value<'m> {
        let ty = self.scop.exprs[id].ty;
        for gate in Gate::of_mask(&expansion.mask, (true, true)) {
            if !expansion.is_quiet(id, &gate) {
                let idle = self.gate_bits(&gate, spot, ty, expansion);
                value = self.overwrite(value, ty, idle, Harmless::AnyNan);
            }
        }
        value
    }

    /// Makes a value harmless wherever `active` is false.
    pub(crate) fn harmless_unless(
        &self,
        active: Value<'m>,
        value: Value<'m>,
        ty: Scalar,
        harmless: Harmless,
    ) -> Value<'m> {
        self.overwrite(value, ty, self.idle_bits(active, ty), harmless)
    }

    fn overwrite(
        &self,
        value: Value<'m>,
        ty: Scalar,
        idle: Value<'m>,
        harmless: Harmless,
    ) -> Value<'m> {
        let integer = Scalar::Int(ty.bits());
        let (operator, idle) = match harmless {
            Harmless::AllZeros => {
                let ones =
                    self.b.splat(self.b.module.constant(u64::MAX, integer), idle.ty().lanes());
                (Operator::And, self.op(Operator::Xor, idle, ones))
            }
            _ => (Operator::Or, idle),
        };
        let args = self.widen(&[self.cast(Operator::BitCast, value, integer), idle]);
        self.cast(Operator::BitCast, self.op(operator, args[0], args[1]), ty)
    }

    /// Integers as wide as `ty`: zero where `active` holds, and elsewhere all ones, a quiet NaN.
    fn idle_bits(&self, active: Value<'m>, ty: Scalar) -> Value<'m> {
        let float = if ty.bits() <= 32 { Scalar::Float } else { Scalar::Double };
        let [zero, ones] = [0, u64::MAX].map(|bits| self.b.module.constant(bits, float));
        let hidden = self.opaque(self.select(active, zero, ones));
        let bits = self.cast(Operator::BitCast, hidden, Scalar::Int(float.bits()));
        self.cast(Operator::Trunc, bits, Scalar::Int(ty.bits()))
    }

    fn gate_bits(
        &mut self,
        gate: &Gate,
        spot: Spot,
        ty: Scalar,
        expansion: &mut Expansion<'_, 'm>,
    ) -> Value<'m> {
        let key @ (_, spot, _) = (gate.clone(), spot.narrow(gate.varies), ty);
        if let Some(&bits) = expansion.idle_bits.get(&key) {
            return bits;
        }
        let active = self.active_lanes(gate, spot, expansion);
        let bits = self.idle_bits(active, ty);
        expansion.idle_bits.insert(key, bits);
        bits
    }

    /// Whether it is AVX-512, whose comparisons give one bit for each lane.
    fn has_mask_registers(&self) -> bool {
        self.is_x86() && self.job.target.vector_registers == 32
    }

    /// `test` in the lanes where an expression is needed, and false in the others.
    pub(crate) fn where_active(
        &mut self,
        id: ExprId,
        spot: Spot,
        test: Value<'m>,
        expansion: &mut Expansion<'_, 'm>,
    ) -> Value<'m> {
        expansion.gates(id).iter().fold(test, |test, gate| {
            let active = self.active_lanes(gate, spot, expansion);
            self.select(active, test, self.truth(false))
        })
    }

    fn active_lanes(
        &mut self,
        gate: &Gate,
        spot: Spot,
        expansion: &mut Expansion<'_, 'm>,
    ) -> Value<'m> {
        let key @ (_, spot) = (gate.clone(), spot.narrow(gate.varies));
        if let Some(&active) = expansion.active_lanes.get(&key) {
            return active;
        }
        let active = match &gate.demand {
            Some(demand) => self.is_needed(demand, gate.varies, spot, expansion),
            None => self.mask(&expansion.mask, spot).unwrap_or(self.truth(true)),
        };
        expansion.active_lanes.insert(key, active);
        active
    }

    /// Where a demand holds. A value that rows or lanes share is needed if any active one needs it.
    fn is_needed(
        &mut self,
        demand: &Demand,
        varies: (bool, bool),
        spot: Spot,
        expansion: &mut Expansion<'_, 'm>,
    ) -> Value<'m> {
        let finer = either(varies, expansion.varies_of(demand));
        let (mut seen, mut needed) = (Vec::new(), self.truth(false));
        for sharer in Spot::all(self.tile.shape).map(|found| found.narrow(finer)) {
            if sharer.narrow(varies) != spot || seen.contains(&sharer) {
                continue;
            }
            seen.push(sharer);
            let active = if finer == varies { None } else { self.mask(&expansion.mask, sharer) };
            for alternative in &demand.0 {
                let mut all = active.unwrap_or(self.truth(true));
                for &(condition, side) in alternative {
                    // A condition may be poison where nothing needs it.
                    let holds = self.value(condition, sharer, expansion);
                    let holds = self.cast(Operator::Freeze, holds, Scalar::BOOL);
                    let no = self.truth(false);
                    all = if side {
                        self.select(holds, all, no)
                    } else {
                        self.select(holds, no, all)
                    };
                }
                needed = self.select(all, self.truth(true), needed);
            }
        }
        if varies.1 { needed } else { self.any(needed) }
    }
}

/// What varies if either of two things does.
pub(crate) fn either(a: (bool, bool), b: (bool, bool)) -> (bool, bool) {
    (a.0 || b.0, a.1 || b.1)
}
