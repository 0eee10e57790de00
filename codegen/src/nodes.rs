//! The plan's tree as loops and branches.

use super::*;
use crate::buffers::Content;

impl<'a, 'm> Emitter<'a, 'm> {
    pub(crate) fn node(&mut self, node: &'a Node) {
        match node {
            Node::Sequence(steps) => steps.iter().for_each(|step| self.node(&step.node)),
            Node::Loop(inner) if inner.parallel.is_false() => self.serial_loop(inner),
            Node::Loop(inner) => self.parallel_loop(inner),
            Node::If(condition, then, otherwise) => {
                let condition = self.cond(condition);
                self.either(condition, |emitter, side| {
                    emitter.node(if side { then } else { otherwise })
                });
            }
            Node::Buffer(array, layout, body) => {
                let element = self.scop.arrays[*array].element;
                self.with_buffer(Content::Temporary(*array), layout, element, |emitter| {
                    emitter.node(body)
                });
            }
            Node::Pack(pack) => {
                let (holds, element) = (
                    Content::Operand(pack.cells.statement, pack.value),
                    self.scop.exprs[pack.value].ty,
                );
                self.with_buffer(holds, &pack.layout, element, |emitter| {
                    emitter.tile.filling = Some(pack.value);
                    emitter.node(&pack.fill);
                    emitter.tile.filling = None;
                    emitter.node(&pack.body);
                });
            }
            Node::Tile(tile) => self.tile(tile),
            Node::Keep(cells, body) => self.keep(cells, body),
            Node::Accumulate(shares, body) => self.accumulate(shares, body),
            Node::Run(run) => self.run(run),
        }
    }

    /// The first and last value of a loop's counter.
    pub(crate) fn limits(&mut self, inner: &Loop) -> (Value<'m>, Value<'m>) {
        let first = match &inner.origin {
            Origin::Lower => self.index(&inner.lower),
            Origin::Grid(origin) => {
                self.index(&(origin + (&inner.lower - origin).div_floor(inner.step) * inner.step))
            }
            Origin::Aligned(cell, lanes) => {
                let lower = self.index(&inner.lower);
                let cell = cell.substitute(&|var| {
                    (var == Var::Loop(inner.counter)).then(|| inner.lower.clone())
                });
                let address = self.plain_address(&cell);
                let elements = self.div_floor(
                    self.cast(Operator::PtrToInt, address, Scalar::INDEX),
                    self.scop.arrays[cell.array].element.bytes(),
                );
                let past = self.op(Operator::And, elements, self.b.int(lanes - 1));
                let back = self.op(Operator::Add, past, self.b.int(inner.step - lanes));
                let is_aligned = self.compare(Predicate::Eq, past, self.b.int(0));
                self.select(is_aligned, lower, self.op(Operator::Sub, lower, back))
            }
        };
        (first, self.index(&inner.upper))
    }

    /// Gives the counter its value for what follows.
    pub(crate) fn bind(&mut self, inner: &Loop, value: Value<'m>) {
        let counter = Var::Loop(inner.counter);
        self.vars.insert(counter, value);
        self.indices.retain(|index, _| !index.uses(counter));
        if let Origin::Grid(origin) = &inner.origin {
            let steps = steps_of(inner.counter);
            let distance = self.index(&(Index::from(counter) - origin));
            self.vars.insert(steps, self.div_floor(distance, inner.step));
            self.indices.retain(|index, _| !index.uses(steps));
            let origin = origin.substitute(&|var| self.grids.get(&var).cloned());
            self.grids.insert(counter, origin + Index::from(steps) * inner.step);
        } else {
            self.grids.remove(&counter);
        }
    }

    fn serial_loop(&mut self, inner: &'a Loop) {
        let (first, last) = self.limits(inner);
        let steady = match &inner.body {
            Node::If(condition, then, otherwise) => {
                last_steady(condition, inner).map(|end| (condition, end, then, otherwise))
            }
            _ => None,
        };
        let Some((condition, end, then, otherwise)) = steady else {
            return self.windowed_loop(inner, first, last);
        };
        // The condition holds on an interval, so its iterations get a loop without the test.
        let [last_but_one, end] = [&end - inner.step, end].map(|bound| self.index(&bound));
        self.repeat(first, last, |emitter, counter| {
            emitter.bind(inner, counter);
            let (next, holds) = (
                emitter.variable(emitter.op(Operator::Add, counter, emitter.b.int(inner.step))),
                emitter.cond(condition),
            );
            emitter.either(holds, |emitter, side| {
                emitter.bind(inner, counter);
                if !side {
                    return emitter.node(otherwise);
                }
                let rows = emitter.find_neighbours(inner, then);
                let after = emitter.count_up(counter, end, inner.step, |emitter, counter| {
                    emitter.bind(inner, counter);
                    let goes_on = emitter.compare(Predicate::Sle, counter, last_but_one);
                    emitter.with_neighbours(&rows, then, goes_on, |emitter| emitter.node(then));
                });
                emitter.b.store(after, next);
            });
            emitter.load(Scalar::INDEX, next)
        });
    }
}

/// The number of steps from a loop's grid origin to its counter. Counters are numbered by depth from
/// zero, so the far end is free for these.
pub(crate) fn steps_of(counter: usize) -> Var {
    Var::Loop(usize::MAX - 1 - counter)
}

/// The last value of the counter up to which a condition stays true, once it is.
fn last_steady(condition: &Cond, inner: &Loop) -> Option<Index> {
    let counter = Var::Loop(inner.counter);
    condition.conjuncts().iter().filter(|member| member.uses(counter)).try_fold(
        inner.upper.clone(),
        |last, member| {
            let Cond::NonNegative(index) = member else { return None };
            let slope = index.slope(counter)?.as_constant()?;
            Some(if slope < 0 {
                last.least(&index.replace(counter, &0.into()).div_floor(-slope))
            } else {
                last
            })
        },
    )
}
