//! Checks the assumptions in order, and computes parameters as they become safe to compute.

use super::*;
use std::collections::BTreeMap;

pub(crate) struct State<'m> {
    /// Where the original nest takes over.
    refuse: Block<'m>,
    pub counters: Option<Value<'m>>,
    /// How many assumptions have been checked.
    checked: usize,
    /// While a check is computed: whether any of its arithmetic overflowed.
    overflow: Option<Value<'m>>,
    pub allocates: bool,
    /// Where each of the nest's own allocations is remembered, until it is freed.
    pub allocations: BTreeMap<ExprId, Value<'m>>,
}

impl<'m> State<'m> {
    pub fn new(refuse: Block<'m>, counters: Option<Value<'m>>) -> Self {
        State {
            refuse,
            counters,
            checked: 0,
            overflow: None,
            allocates: false,
            allocations: BTreeMap::new(),
        }
    }
}

/// Where a test of the work is made.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Side {
    Caller,
    /// For a size that can be read only after a test that goes through a table.
    Callee,
}

impl<'m> Emitter<'_, 'm> {
    /// Tests that there is enough work, as far as that falls to one side of the call.
    pub(crate) fn check_work(&mut self, side: Side) {
        let scop = self.scop;
        let has_loop = |assumption: &Assumption| match &assumption.check {
            Check::Each(_, ranges) => !ranges.is_empty(),
            check => check.lists_rows(),
        };
        let quick = scop.assumptions.iter().take_while(|assumption| !has_loop(assumption)).count();
        for member in self.job.plan.worthwhile.conjuncts() {
            let params = scop.sources(Param::visited_by(|found| member.mentions(found)));
            let is_quick = params.into_iter().all(|param| scop.params[param].after <= quick);
            if is_quick == (side == Side::Caller) {
                self.check(member, trace::WORK);
            }
        }
    }

    pub(crate) fn check_assumptions(&mut self, count: usize) {
        while self.guard.checked < count {
            let number = self.guard.checked;
            self.guard.checked += 1;
            let claim = trace::ASSUMPTIONS + number;
            match &self.scop.assumptions[number].check {
                Check::Holds(condition) => self.check(condition, claim),
                Check::Each(test, ranges) => self.check_each(*test, ranges, 0, claim),
                Check::Disjoint(regions) => self.check_disjoint(regions, claim),
            }
        }
    }

    /// Tests an expression at each point of the ranges from `depth` on.
    fn check_each(&mut self, test: ExprId, ranges: &[[Index; 2]], depth: usize, claim: usize) {
        self.prepare(|found| {
            self.scop.exprs.mentions(test, found)
                || ranges.as_flattened().iter().any(|bound| bound.mentions(found))
        });
        let Some([first, last]) = ranges.get(depth) else {
            let holds = self.invariant(test);
            return self.require(holds, claim);
        };
        let [first, last] = self.checked_values([first, last], claim);
        self.count_up(first, last, 1, |emitter, value| {
            emitter.vars.insert(Var::Iter(depth), value);
            emitter.check_each(test, ranges, depth + 1, claim);
        });
    }

    pub(crate) fn check(&mut self, condition: &Cond, claim: usize) {
        if !condition.is_true() {
            self.prepare(|found| condition.mentions(found));
            let holds = self.without_overflow(claim, |emitter| emitter.cond(condition));
            self.require(holds, claim);
        }
    }

    pub(crate) fn checked_values<const N: usize>(
        &mut self,
        values: [&Index; N],
        claim: usize,
    ) -> [Value<'m>; N] {
        self.prepare(|found| values.iter().any(|value| value.mentions(found)));
        self.without_overflow(claim, |emitter| values.map(|value| emitter.index(value)))
    }

    fn without_overflow<T>(&mut self, claim: usize, emit: impl FnOnce(&mut Self) -> T) -> T {
        let none = self.truth(false);
        self.guard.overflow = Some(none);
        let result = emit(self);
        if let Some(overflow) = self.guard.overflow.take().filter(|&overflow| overflow != none) {
            self.require(self.op(Operator::Xor, overflow, self.truth(true)), claim);
        }
        result
    }

    /// One step towards `result`. In a check, it also notes an overflow where one is possible.
    pub(crate) fn arithmetic(
        &mut self,
        operator: Operator,
        a: Value<'m>,
        b: Value<'m>,
        result: &Index,
    ) -> Value<'m> {
        let Some(so_far) = self.guard.overflow.filter(|_| self.size_bound(result) >= 2f64.powi(63))
        else {
            return self.op(operator, a, b);
        };
        let name =
            if operator == Operator::Add { "sadd.with.overflow" } else { "smul.with.overflow" };
        let pair = self.b.intrinsic(name, &[a.ty()], &[a, b]);
        self.guard.overflow = Some(self.op(Operator::Or, so_far, self.b.field(pair, 1)));
        self.b.field(pair, 0)
    }

    /// How large a polynomial can be, given only the widths of its parameters.
    fn size_bound(&self, index: &Index) -> f64 {
        index.bound(&|var| match var {
            Var::Param(p) => {
                2f64.powi(self.scop.exprs[self.scop.params[p].value].ty.bits() as i32 - 1)
            }
            _ => f64::INFINITY,
        })
    }

    /// Goes on only if `holds`, and else takes the original nest.
    pub(crate) fn require(&mut self, holds: Value<'m>, claim: usize) {
        let (next, failed) = (self.b.new_block(), self.b.new_block());
        self.b.branch(holds, next, failed);
        self.b.move_to(failed);
        self.count(claim);
        self.b.jump(self.guard.refuse);
        self.b.move_to(next);
    }

    /// Computes the parameters that `visit` comes across.
    pub(crate) fn prepare(&mut self, visit: impl Fn(&dyn Fn(Var) -> bool) -> bool) {
        for param in Param::visited_by(visit) {
            self.prepare_param(param);
        }
    }

    fn prepare_param(&mut self, number: usize) {
        let (scop, var) = (self.scop, Var::Param(number));
        let Param { value, defined, after, .. } = &scop.params[number];
        if !self.vars.contains_key(&var) {
            self.check_assumptions(*after);
            self.prepare(|found| defined.mentions(found) || scop.exprs.mentions(*value, found));
        }
        if !self.vars.contains_key(&var) {
            let (defined, ty) = (self.test(defined), scop.exprs[*value].ty);
            let value = self.value_when(defined, ty, |emitter| emitter.invariant(*value));
            // The source may compute a poison value and never use it. The guard branches on it.
            self.vars.insert(var, self.cast(Operator::Freeze, value, ty));
        }
    }

    /// Computes all that the plan's statements and loops take from outside.
    pub(crate) fn prepare_invariants(&mut self) {
        let (scop, plan) = (self.scop, self.job.plan);
        let mut roots: Vec<_> = scop.statements.iter().flat_map(Statement::roots).collect();
        for id in 0..scop.statements.len() {
            for access in scop.accesses(id) {
                let array = &scop.arrays[access.array];
                self.prepare(|found| {
                    access.mentions(found) || array.strides.iter().any(|s| s.mentions(found))
                });
                if let Base::Pointer(pointer, start) | Base::Rows(pointer, _, start) = &array.base {
                    self.prepare(|found| start.mentions(found));
                    roots.push(*pointer);
                }
            }
            self.prepare(|found| scop.statements[id].domain.mentions(found));
        }
        self.prepare(|found| roots.iter().any(|&root| scop.exprs.mentions(root, found)));
        self.prepare(|found| plan.root.descendants().iter().any(|node| node.mentions(found)));
        for id in scop.exprs.reachable(roots) {
            let expr = &scop.exprs[id];
            let is_pure = match &expr.op {
                Op::Load(_) | Op::Peek => false,
                Op::Apply(operator, _) => !operator.has_effects(),
                _ => !expr.mentions(&|var| !var.is_param()),
            };
            if is_pure && expr.args.iter().all(|arg| self.invariants.contains_key(arg)) {
                self.invariant(id);
            }
        }
    }

    /// An expression outside any statement. Its parameters must be prepared.
    pub(crate) fn invariant(&mut self, id: ExprId) -> Value<'m> {
        if let Some(&value) = self.invariants.get(&id) {
            return value;
        }
        let Expr { op, args, ty } = &self.scop.exprs[id];
        let args: Vec<_> = args.iter().map(|&arg| self.invariant(arg)).collect();
        let value = match op {
            Op::Constant(bits) => self.b.module.constant(*bits, *ty),
            Op::Input(input) => self.inputs[*input],
            Op::Param(param) => self.vars[&Var::Param(*param)],
            Op::Peek => self.value_when(args.get(1).copied(), *ty, |e| e.load(*ty, args[0])),
            // It may wrap, as the source's arithmetic does, so no check may share its value.
            Op::Index(index) => self.scoped(|emitter| {
                let value = emitter.index(index);
                emitter.cast(Operator::Trunc, value, *ty)
            }),
            Op::Test(condition) => self.cond(condition),
            Op::Apply(operator, flags) => self.compute(
                operator,
                *flags,
                &args[..args.len() - usize::from(operator.has_effects())],
                *ty,
            ),
            Op::Allocation(_) => {
                let memory = self.malloc(args[0]);
                self.b.store(memory, self.guard.allocations[&id]);
                memory
            }
            Op::Load(_) => unreachable!("only statements load cells"),
        };
        self.invariants.insert(id, value);
        value
    }
}
