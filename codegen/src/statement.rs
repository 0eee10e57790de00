//! Expands a statement over the rows and vectors of its tile.

use super::*;
use crate::buffers::Content;
use crate::idle::{Gate, either};
use crate::masks::{Spot, clamp_rows};
use crate::memory::Address;
use polynest_model::fast_math::{CONTRACT, FINITE, NO_INFINITIES, NO_SIGNED_ZEROS};
use rustc_hash::FxHashSet;

/// One run while it is expanded.
#[derive(Clone)]
pub(crate) struct Expansion<'r, 'm> {
    pub run: &'r Run,
    /// The part of its mask that differs between rows or lanes.
    pub mask: Cond,
    /// Whether each expression differs between rows, and between lanes.
    pub varies: FxHashMap<ExprId, (bool, bool)>,
    /// What comes from memory.
    pub sources: FxHashMap<ExprId, Address<'m>>,
    /// What only some instances need.
    pub demands: FxHashMap<ExprId, Demand>,
    /// The gates behind which each expression is a quiet NaN.
    pub quiet: FxHashMap<ExprId, Vec<Gate>>,
    /// Kept cells that have lanes which the source does not read here.
    pub unread: FxHashSet<ExprId>,
    /// What has the value of an active row in each idle one.
    pub repeated: FxHashSet<ExprId>,
    /// The operands of each comparison, with their idle lanes silenced.
    pub compared: FxHashMap<(ExprId, Spot), [Value<'m>; 2]>,
    /// What depends on the cell, if the statement is a reduction, and whether that may be a NaN.
    partial_results: FxHashSet<ExprId>,
    meets_nans: bool,
    values: FxHashMap<(ExprId, Spot), Value<'m>>,
    loaded: FxHashMap<Address<'m>, Value<'m>>,
    pub active_lanes: FxHashMap<(Gate, Spot), Value<'m>>,
    pub idle_bits: FxHashMap<(Gate, Spot, Scalar), Value<'m>>,
}

impl Expansion<'_, '_> {
    /// The fast-math flags of an operation, less those that idle lanes or an identity would break.
    fn true_flags(&self, id: ExprId, flags: u32, args: &[ExprId]) -> u32 {
        let has_idle_lanes = !self.mask.is_true()
            || args.iter().chain([&id]).any(|id| self.demands.contains_key(id));
        match self.partial_results.contains(&id) {
            // Regrouping, reciprocals and estimates would compute on operands without the NaN.
            _ if has_idle_lanes => flags & (CONTRACT | NO_SIGNED_ZEROS),
            true if self.meets_nans => flags & !FINITE,
            true => flags & !NO_INFINITIES,
            false => flags,
        }
    }
}

impl<'m> Emitter<'_, 'm> {
    pub(crate) fn run(&mut self, run: &Run) {
        self.set_line(self.scop.statements[run.statement].line);
        let occupied = (!run.mask.is_true() && self.tile.occupied != Some(&run.mask))
            .then(|| self.union(&run.mask, Spot::WHOLE));
        self.when(occupied, |emitter| emitter.expand(run));
        self.set_line(0);
    }

    fn expand(&mut self, run: &Run) {
        let statement = &self.scop.statements[run.statement];
        let cell = statement.target.at(&run.iterators);
        let (root, when, target) = match self.tile.filling {
            Some(operand) => {
                (operand, None, self.packed(run, operand).expect("the operand has a buffer"))
            }
            None => (statement.value, statement.when, self.address(&cell)),
        };
        let mut expansion = self.analyze(run, root, when);
        for spot in Spot::all(self.tile.shape) {
            let (value, when) = (
                self.value(root, spot, &mut expansion),
                when.map(|when| self.value(when, spot, &mut expansion)),
            );
            self.save_lanes(run, spot, when);
            let registers = self.registers(&cell).filter(|_| self.tile.filling.is_none());
            // Lanes that never go back to memory may hold anything.
            let is_covered = registers.is_some_and(|registers| registers.kept.mask == run.mask);
            let stays_quiet = is_covered && registers.is_some_and(|registers| registers.is_quiet);
            let share = self
                .share(run.statement, &statement.target, spot)
                .filter(|_| self.tile.filling.is_none());
            let slot = registers.map(|registers| registers.slots[&spot]).or(share);
            let mask = if is_covered { None } else { self.mask(&expansion.mask, spot) };
            let mask = self.both(mask, when);
            if slot.is_none() && self.write_window(&cell, spot, value) {
                continue;
            }
            let Some(slot) = slot else {
                self.write_at(&target, spot, value, mask);
                continue;
            };
            let mut value = self.b.splat(value, self.tile.shape.lanes);
            if stays_quiet {
                value = self.quiet_beyond_mask(root, value, spot, &mut expansion);
            }
            self.b.store(
                mask.map_or(value, |mask| self.select(mask, value, self.b.load(value.ty(), slot))),
                slot,
            );
        }
    }

    fn packed(&self, run: &Run, operand: ExprId) -> Option<Address<'m>> {
        let buffer = self.buffer(Content::Operand(run.statement, operand))?;
        Some(self.buffer_address(buffer, &run.iterators, self.scop.exprs[operand].ty))
    }

    fn analyze<'r>(
        &mut self,
        run: &'r Run,
        root: ExprId,
        when: Option<ExprId>,
    ) -> Expansion<'r, 'm> {
        let (mut varies, mut sources) = (FxHashMap::default(), FxHashMap::default());
        let ids = self.scop.exprs.reachable([root].into_iter().chain(when));
        for &id in &ids {
            let expr = &self.scop.exprs[id];
            let uses = |lane: Var| {
                expr.mentions(&|var| var.at(&run.iterators).is_some_and(|value| value.uses(lane)))
            };
            let mut own = (uses(Var::Row), uses(Var::Lane));
            let cell = expr.access().map(|access| access.at(&run.iterators));
            let source = match (self.packed(run, id).filter(|_| self.tile.filling.is_none()), &cell)
            {
                (Some(packed), _) => Some(packed),
                (_, Some(cell))
                    if self.registers(cell).is_some()
                        || expr.access().is_some_and(|access| {
                            self.share(run.statement, access, Spot::FIRST).is_some()
                        }) =>
                {
                    own = (true, true);
                    None
                }
                _ => cell.map(|cell| self.address(&cell)),
            };
            if let Some(source) = source {
                own = (source.uses(Var::Row), source.uses(Var::Lane));
                sources.insert(id, source);
            }
            varies.insert(id, expr.args.iter().map(|arg| varies[arg]).fold(own, either));
        }
        let mut expansion = Expansion {
            run,
            mask: run.mask.filter(|member| member.mentions(&Var::is_lane)),
            varies,
            sources,
            demands: self.scop.exprs.demands(root, when),
            quiet: Default::default(),
            unread: Default::default(),
            repeated: Default::default(),
            compared: Default::default(),
            partial_results: self.scop.partial_results(run.statement),
            meets_nans: self.scop.meets_nans(run.statement),
            values: Default::default(),
            loaded: Default::default(),
            active_lanes: Default::default(),
            idle_bits: Default::default(),
        };
        self.note_kept_cells(&mut expansion);
        self.note_repeated_rows(&ids, &mut expansion);
        expansion
    }

    /// Notes what the idle lanes of kept cells hold.
    fn note_kept_cells(&self, expansion: &mut Expansion<'_, 'm>) {
        let run = expansion.run;
        for (id, expr) in self.scop.exprs_of(run.statement) {
            let kept = expr.access().and_then(|access| self.registers(&access.at(&run.iterators)));
            let Some(registers) = kept.filter(|_| !expansion.sources.contains_key(&id)) else {
                continue;
            };
            let is_covered = registers.kept.mask == run.mask;
            if is_covered && registers.is_quiet {
                expansion.quiet.insert(id, Gate::of_mask(&expansion.mask, (true, true)));
            }
            if !is_covered || !expr.args.is_empty() {
                expansion.unread.insert(id);
            }
        }
    }

    pub(crate) fn value(
        &mut self,
        id: ExprId,
        spot: Spot,
        expansion: &mut Expansion<'_, 'm>,
    ) -> Value<'m> {
        let spot = spot.narrow(expansion.varies[&id]);
        if let Some(&value) = self.invariants.get(&id).or(expansion.values.get(&(id, spot))) {
            return value;
        }
        let (Expr { op, args, ty }, run) = (&self.scop.exprs[id], expansion.run);
        let is_packed = self.tile.filling.is_none() && self.packed(run, id).is_some();
        if !is_packed && self.scop.exprs.is_repair(id) {
            return self.repaired(id, spot, expansion);
        }
        let mut args: Vec<_> = args
            .iter()
            .filter(|_| !is_packed)
            .map(|&arg| self.value(arg, spot, expansion))
            .collect();
        let mask = |emitter: &mut Self, when: Option<&Value<'m>>| {
            let mask = emitter.mask(&expansion.mask, spot);
            emitter.both(mask, when.copied())
        };
        let cell = self.scop.exprs[id]
            .access()
            .filter(|_| !is_packed && expansion.sources.contains_key(&id));
        let cell = cell.map(|access| access.at(&run.iterators));
        if let Some(value) =
            cell.and_then(|cell| self.read_window(&cell, spot, args.first().copied()))
        {
            expansion.values.insert((id, spot), value);
            return value;
        }
        let value = match (expansion.sources.get(&id).cloned(), op) {
            (Some(source), _) if expansion.mask.is_true() && args.is_empty() => {
                self.read_shared(&source, spot, expansion)
            }
            (Some(source), _) => match clamp_rows(&expansion.mask).filter(|_| args.is_empty()) {
                // An idle row reads an active one again, which needs no test inside the loop.
                Some((row, lanes)) => {
                    let mask = self.mask(&lanes, spot);
                    self.read_at(&source.map(|index| index.replace(Var::Row, &row)), spot, mask)
                }
                None => {
                    let mask = mask(self, args.first());
                    self.read_at(&source, spot, mask)
                }
            },
            (_, Op::Load(access)) => {
                let kept = self.registers(&access.at(&run.iterators));
                let slot = kept
                    .map(|registers| registers.slots[&spot])
                    .or_else(|| self.share(run.statement, access, spot));
                self.b.load(
                    self.b.module.vector_type(*ty, self.tile.shape.lanes),
                    slot.expect("the cell is kept"),
                )
            }
            (_, Op::Index(index)) => {
                self.index_lanes(&self.at(&index.at(&run.iterators), spot), *ty)
            }
            (_, Op::Test(condition)) => self.cond_lanes(&condition.at(&run.iterators), spot),
            (_, Op::Peek) => {
                let mask = mask(self, args.get(1));
                self.gather(*ty, args[0], mask, memory::Promise::NONE)
            }
            (_, Op::Apply(operator, flags)) if operator.has_effects() => {
                let when = args.pop().expect("it says where it runs");
                let active = mask(self, Some(&when));
                self.silence(id, spot, &mut args, expansion);
                let flags = expansion.true_flags(id, *flags, &[]);
                self.with_effects(operator, flags, &args, *ty, active)
            }
            (_, Op::Apply(operator, flags)) => {
                self.silence(id, spot, &mut args, expansion);
                let (operands, args) = (&self.scop.exprs[id].args, self.widen(&args));
                let flags = expansion.true_flags(id, *flags, operands);
                let target = &self.scop.statements[run.statement].target;
                match operands.iter().position(|arg| expansion.partial_results.contains(arg)) {
                    Some(share)
                        if operator.picks_number()
                            && expansion.meets_nans
                            && self.share(run.statement, target, spot).is_some() =>
                    {
                        self.pick_into_share(operator, args[share], args[1 - share], *ty)
                    }
                    _ => self.compute(operator, flags, &args, *ty),
                }
            }
            _ => unreachable!("invariants are prepared"),
        };
        expansion.values.insert((id, spot), value);
        value
    }

    /// A selection whose first side is computed only if some lane takes it.
    fn repaired(&mut self, id: ExprId, spot: Spot, expansion: &mut Expansion<'_, 'm>) -> Value<'m> {
        let args = &self.scop.exprs[id].args;
        let [test, usual] = [args[0], args[2]].map(|arg| self.value(arg, spot, expansion));
        // The NaNs of idle lanes need no repair.
        let test = self.where_active(id, spot, test, expansion);
        let test = self.cast(Operator::Freeze, test, Scalar::BOOL);
        let usual =
            self.b.splat(usual, if expansion.varies[&id].1 { self.tile.shape.lanes } else { 1 });
        let slot = self.variable(usual);
        self.rarely(Some(test), |e| {
            let repair = e.value(args[1], spot, &mut expansion.clone());
            e.b.store(e.select(test, repair, usual), slot);
        });
        let value = self.b.load(usual.ty(), slot);
        expansion.values.insert((id, spot), value);
        value
    }

    /// An unmasked read, which rows share.
    fn read_shared(
        &mut self,
        source: &Address<'m>,
        spot: Spot,
        expansion: &mut Expansion<'_, 'm>,
    ) -> Value<'m> {
        let address = source.map(|index| self.at(index, spot));
        if let Some(&value) = self.tile.neighbours.get(&address) {
            return value;
        }
        if !expansion.loaded.contains_key(&address) {
            let rows = self.read_transposed(source, spot).into_iter().flatten();
            let at = |row| source.map(|index| self.at(index, Spot { row: Some(row), ..spot }));
            expansion.loaded.extend((0..).map(at).zip(rows));
        }
        *expansion.loaded.entry(address).or_insert_with_key(|address| self.read(address, None))
    }

    pub(crate) fn widen(&self, args: &[Value<'m>]) -> Vec<Value<'m>> {
        let lanes = args.iter().map(|arg| arg.ty().lanes()).max().unwrap_or(1);
        args.iter().map(|&arg| self.b.splat(arg, lanes)).collect()
    }
}
