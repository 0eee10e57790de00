//! Runs a nest and its plan on small sizes, with hashes for values, and compares the two.
//!
//! Like generated code, it reads only bounds, masks and layouts: no axis, part, row or lane.

use polynest_model::*;
use std::collections::{BTreeMap, BTreeSet};
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher, Hash};

type Point = Vec<i64>;
type Cell = (ArrayId, Point);
type Outcome<T = ()> = Result<T, &'static str>;

const SIZES: [[i64; 3]; 5] = [[1, 1, 1], [2, 3, 1], [3, 2, 4], [4, 4, 3], [5, 7, 2]];

/// The first way in which the plan was seen to go wrong.
pub fn compare(scop: &Scop, plan: &Plan) -> Outcome {
    for sizes in SIZES {
        let mut source = Machine::new(scop, &sizes, false);
        source.run_source()?;
        for contrary in [false, true] {
            let mut planned = Machine::new(scop, &sizes, contrary);
            planned.node(&plan.root)?;
            ensure(planned.executed == source.executed, "other instances ran")?;
            ensure(planned.results().eq(source.results()), "memory differs")?;
            ensure(planned.touched.is_subset(&source.touched), "a stray cell was touched")?;
        }
    }
    Ok(())
}

struct Machine<'a> {
    scop: &'a Scop,
    /// Takes the other choice wherever the plan leaves one.
    contrary: bool,
    vars: BTreeMap<Var, i64>,
    shape: Shape,
    memory: BTreeMap<Cell, u64>,
    /// Of arrays other than temporaries. A cell that is written is also here with `true`.
    touched: BTreeSet<(Cell, bool)>,
    executed: BTreeMap<(StatementId, Point), usize>,
    /// `None` while the source runs, whose temporaries are in memory.
    buffers: Option<Vec<(ArrayId, Store<'a>)>>,
    packs: Vec<(&'a Pack, Store<'a>)>,
    filling: bool,
    registers: Vec<(&'a Kept, BTreeMap<Point, u64>)>,
}

struct Store<'a> {
    layout: &'a Layout,
    values: BTreeMap<i64, u64>,
}

impl<'a> Store<'a> {
    fn new(layout: &'a Layout) -> Store<'a> {
        Store { layout, values: BTreeMap::new() }
    }

    fn at(&mut self, point: &[i64], vars: &BTreeMap<Var, i64>) -> Outcome<&mut u64> {
        let subscripts: Vec<Index> = point.iter().map(|&value| value.into()).collect();
        let position = self.layout.position(&subscripts).evaluate(&|var| vars[&var]);
        let cells = self.layout.cells().evaluate(&|var| vars[&var]);
        ensure((0..cells).contains(&position), "a buffer overflowed")?;
        Ok(self.values.entry(position).or_default())
    }
}

impl<'a> Machine<'a> {
    fn new(scop: &'a Scop, sizes: &[i64], contrary: bool) -> Machine<'a> {
        let params = (0..).map(Var::Param).zip(sizes.iter().copied());
        Machine {
            scop,
            contrary,
            vars: params.collect(),
            shape: Shape::SCALAR,
            memory: BTreeMap::new(),
            touched: BTreeSet::new(),
            executed: BTreeMap::new(),
            buffers: Some(Vec::new()),
            packs: Vec::new(),
            filling: false,
            registers: Vec::new(),
        }
    }

    fn results(&self) -> impl Iterator<Item = (&Cell, &u64)> {
        let changed = self.memory.iter().filter(|&(cell, &value)| value != hash(cell));
        changed.filter(|(cell, _)| !self.scop.is_temporary(cell.0))
    }

    fn run_source(&mut self) -> Outcome {
        self.buffers = None;
        let mut instances = Vec::new();
        for (id, statement) in self.scop.statements.iter().enumerate() {
            // Iterators lie between zero and the largest size.
            let (side, depth) = (8i64, statement.depth() as u32);
            for n in 0..side.pow(depth) {
                let point: Point = (0..depth).map(|d| n / side.pow(d) % side).collect();
                self.vars.extend((0..).map(Var::Iter).zip(point.iter().copied()));
                if self.holds(&statement.domain) {
                    let run = Run {
                        statement: id,
                        iterators: point.into_iter().map(Index::from).collect(),
                        mask: Cond::TRUE,
                    };
                    instances.push((self.point(&statement.time(Var::Iter)), run));
                }
            }
        }
        instances.sort_by(|a, b| a.0.cmp(&b.0));
        instances.iter().try_for_each(|instance| self.run(&instance.1))
    }

    fn node(&mut self, node: &'a Node) -> Outcome {
        match node {
            Node::Sequence(steps) => steps.iter().try_for_each(|step| self.node(&step.node))?,
            Node::Loop(inner) => self.iterate(inner)?,
            Node::If(test, then, otherwise) => {
                self.node(if self.holds(test) { then } else { otherwise })?;
            }
            Node::Buffer(array, layout, body) => {
                self.buffers.get_or_insert_default().push((*array, Store::new(layout)));
                self.node(body)?;
                self.buffers.get_or_insert_default().pop();
            }
            Node::Pack(pack) => {
                self.packs.push((pack, Store::new(&pack.layout)));
                self.filling = true;
                self.node(&pack.fill)?;
                self.filling = false;
                self.node(&pack.body)?;
                self.packs.pop();
            }
            Node::Tile(tile) => {
                self.shape = tile.shape;
                self.node(&tile.body)?;
                self.shape = Shape::SCALAR;
            }
            Node::Keep(cells, body) => self.keep(cells, body)?,
            Node::Accumulate(..) => unreachable!("hashes do not commute"),
            Node::Run(run) => self.run(run)?,
        }
        Ok(())
    }

    fn iterate(&mut self, node: &'a Loop) -> Outcome {
        let (lower, upper) = (self.value(&node.lower), self.value(&node.upper));
        let origin = match &node.origin {
            Origin::Lower => lower,
            Origin::Grid(origin) => self.value(origin),
            Origin::Aligned(..) => 1 + i64::from(self.contrary),
        };
        let first = lower - (lower - origin).rem_euclid(node.step);
        let mut values: Point = (first..=upper).step_by(node.step as usize).collect();
        if self.contrary && self.holds(&node.parallel) {
            values.reverse();
        }
        values.into_iter().try_for_each(|value| {
            self.vars.insert(Var::Loop(node.counter), value);
            self.node(&node.body)
        })
    }

    fn keep(&mut self, cells: &'a [Kept], body: &'a Node) -> Outcome {
        let mut loaded = Vec::new();
        for kept in cells {
            let mut values = BTreeMap::new();
            for slot in self.slots(&kept.mask) {
                self.select(&slot);
                values.insert(slot, *self.memory_cell(&kept.cell, false)?);
            }
            loaded.push(values.clone());
            self.registers.push((kept, values));
        }
        self.node(body)?;
        let registers = self.registers.split_off(self.registers.len() - cells.len());
        for ((kept, values), loaded) in registers.into_iter().zip(loaded) {
            for (slot, value) in values {
                if !kept.conditional || value != loaded[&slot] {
                    self.select(&slot);
                    *self.memory_cell(&kept.cell, true)? = value;
                }
            }
        }
        Ok(())
    }

    /// Loads in all slots before it stores in any, or runs them one by one from the last.
    fn run(&mut self, run: &Run) -> Outcome {
        let mut slots = self.slots(&run.mask);
        if self.contrary {
            slots.reverse();
        }
        for group in slots.chunks(if self.contrary { 1 } else { usize::MAX }) {
            let values: Outcome<Vec<_>> =
                group.iter().map(|slot| self.compute(run, slot)).collect();
            for (slot, value) in group.iter().zip(values?) {
                self.select(slot);
                let point = self.point(&run.iterators);
                match (value, self.packs.last_mut()) {
                    (None, _) => {}
                    (Some(value), Some((_, store))) if self.filling => {
                        *store.at(&point, &self.vars)? = value;
                    }
                    (Some(value), _) => {
                        *self.cell(run, &self.scop.statements[run.statement].target, true)? = value;
                    }
                }
            }
        }
        Ok(())
    }

    /// What a run writes in a slot, if anything.
    fn compute(&mut self, run: &Run, slot: &[i64]) -> Outcome<Option<u64>> {
        self.select(slot);
        if self.filling {
            return self.evaluate(run, self.packs[self.packs.len() - 1].0.value).map(Some);
        }
        let statement = &self.scop.statements[run.statement];
        let instance = (run.statement, self.point(&run.iterators));
        let value = hash((&instance, self.evaluate(run, statement.value)?));
        *self.executed.entry(instance).or_default() += 1;
        let when = statement.when.map_or(Ok(0), |when| self.evaluate(run, when))?;
        Ok(when.is_multiple_of(2).then_some(value))
    }

    fn evaluate(&mut self, run: &Run, id: ExprId) -> Outcome<u64> {
        let is_packed = |pack: &Pack| (pack.cells.statement, pack.value) == (run.statement, id);
        let packed = self.packs.iter().position(|entry| is_packed(entry.0) && !self.filling);
        if let Some(n) = packed {
            let point = self.point(&run.iterators);
            return self.packs[n].1.at(&point, &self.vars).copied();
        }
        let expr = &self.scop.exprs[id];
        if let Some(access) = expr.access() {
            return self.cell(run, access, false).copied();
        }
        let args: Outcome<Vec<u64>> = expr.args.iter().map(|&a| self.evaluate(run, a)).collect();
        Ok(hash((id, args?)))
    }

    fn cell(&mut self, run: &Run, access: &Access, write: bool) -> Outcome<&mut u64> {
        let access = access.at(&run.iterators);
        let slot = [self.vars[&Var::Row], self.vars[&Var::Lane]];
        match self.registers.iter().position(|register| register.0.cell == access) {
            Some(n) => self.registers[n].1.get_mut(&slot[..]).ok_or("a register was not loaded"),
            None => self.memory_cell(&access, write),
        }
    }

    fn memory_cell(&mut self, access: &Access, write: bool) -> Outcome<&mut u64> {
        let cell = (access.array, self.point(&access.subscripts));
        if !self.scop.is_temporary(cell.0) {
            self.touched.extend([(cell.clone(), false), (cell.clone(), write)]);
        } else if let Some(buffers) = &mut self.buffers {
            let buffer = buffers.iter_mut().rfind(|buffer| buffer.0 == cell.0);
            return buffer.ok_or("a temporary has no buffer")?.1.at(&cell.1, &self.vars);
        }
        Ok(self.memory.entry(cell).or_insert_with_key(|cell| hash(cell)))
    }

    fn slots(&mut self, mask: &Cond) -> Vec<Point> {
        let (rows, width) = (self.shape.rows, self.shape.width());
        let all = (0..rows * width).map(|n| vec![n / width, n % width]);
        all.filter(|slot| self.select(slot).holds(mask)).collect()
    }

    fn select(&mut self, slot: &[i64]) -> &Self {
        self.vars.extend([(Var::Row, slot[0]), (Var::Lane, slot[1])]);
        self
    }

    fn value(&self, index: &Index) -> i64 {
        index.evaluate(&|var| self.vars[&var])
    }

    fn point(&self, indices: &[Index]) -> Point {
        indices.iter().map(|index| self.value(index)).collect()
    }

    fn holds(&self, condition: &Cond) -> bool {
        condition.evaluate(&|var| self.vars[&var])
    }
}

fn ensure(holds: bool, complaint: &'static str) -> Outcome {
    holds.then_some(()).ok_or(complaint)
}

pub fn hash(value: impl Hash) -> u64 {
    BuildHasherDefault::<DefaultHasher>::default().hash_one(value)
}
