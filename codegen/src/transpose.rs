//! Cells that lie side by side in memory but belong to one lane each: moved a block at a time,
//! and transposed in registers.

use super::*;
use crate::masks::Spot;
use crate::memory::Address;

/// The bytes of each lane that are moved at once.
const BLOCK_BYTES: i64 = 32;
const PREFETCH_BYTES: i64 = 256;

/// The cells of a few consecutive iterations, while those run.
pub(crate) struct Window<'m> {
    /// By their addresses in terms of the first iteration.
    cells: FxHashMap<Address<'m>, Value<'m>>,
    counter: Var,
    /// How far the current iteration is past the first.
    ahead: i64,
    /// The arrays whose stores wait here.
    pub deferred: Vec<ArrayId>,
}

impl<'m> Window<'m> {
    pub fn get(&self, address: &Address<'m>) -> Option<Value<'m>> {
        self.cells.get(&self.key(address)).copied()
    }

    pub fn set(&mut self, address: &Address<'m>, value: Value<'m>) {
        self.cells.insert(self.key(address), value);
    }

    fn key(&self, address: &Address<'m>) -> Address<'m> {
        address.map(|index| index.replace(self.counter, &(Index::from(self.counter) + self.ahead)))
    }
}

/// An access whose lanes are far apart, and which moves one element per iteration.
struct Walker<'m> {
    cell: Access,
    address: Address<'m>,
    direction: i64,
    is_store: bool,
}

impl<'a, 'm> Emitter<'a, 'm> {
    /// Each row's vector at a spot, if the cells are contiguous along the rows and not the lanes.
    pub(crate) fn read_transposed(
        &mut self,
        source: &Address<'m>,
        spot: Spot,
    ) -> Option<Vec<Value<'m>>> {
        let shape = self.tile.shape;
        (shape.can_transpose() && self.crosswise(source, Var::Row) == Some(1)).then(|| {
            self.load_block(
                &source.map(|index| self.at(index, Spot { row: Some(0), ..spot })),
                shape.rows,
            )
        })
    }

    /// The elements that a scattered address moves per step of a variable.
    fn crosswise(&self, address: &Address<'m>, var: Var) -> Option<i64> {
        let is_scattered = !matches!(address.step(self.tile.shape.lanes), Some(-1..=2));
        address.step_along(var).filter(|step| is_scattered && step.abs() == 1)
    }

    /// Runs as many iterations as it can in blocks, and returns the first that is left.
    ///
    ///     for j                      for j step 4
    ///       S(lane, j)        =>       load and transpose 4 columns
    ///                                  S(lane, j) .. S(lane, j + 3)
    ///                                  transpose and store them
    pub(crate) fn in_blocks(
        &mut self,
        inner: &'a Loop,
        first: Value<'m>,
        last: Value<'m>,
    ) -> Value<'m> {
        let Some(walkers) = self.walkers(inner) else { return first };
        let (shape, counter) = (self.tile.shape, Var::Loop(inner.counter));
        let widest = walkers.iter().map(|walker| walker.address.ty.bytes()).max().unwrap_or(8);
        let count = (BLOCK_BYTES / widest).min(shape.lanes).min(8);
        let last = self.op(Operator::Sub, last, self.b.int(count - 1));
        self.count_up(first, last, count, |e, value| {
            e.bind(inner, value);
            let start = |e: &Self, walker: &Walker<'m>, spot| {
                walker
                    .address
                    .map(|index| e.at(index, spot))
                    .moved((walker.direction * (count - 1)).min(0))
            };
            let mut cells = FxHashMap::default();
            // A read that trails a store gets its values from that, all but the first few.
            let trails = |read: &Walker| {
                walkers.iter().any(|store| {
                    store.is_store
                        && store.cell.array == read.cell.array
                        && (&read.address.bytes - &store.address.bytes).constant() * read.direction
                            < 0
                })
            };
            for (walker, spot) in walkers
                .iter()
                .filter(|w| !w.is_store && !trails(w))
                .flat_map(|w| Spot::all(shape).map(move |spot| (w, spot)))
            {
                let start = start(e, walker, spot);
                cells.extend((0..).map(|n| start.moved(n)).zip(e.load_block(&start, count)));
            }
            e.prefetch(&walkers);
            let deferred = walkers
                .iter()
                .filter(|walker| walker.is_store)
                .map(|walker| walker.cell.array)
                .collect();
            let mut window = Window { cells, counter, ahead: 0, deferred };
            for ahead in 0..count {
                e.tile.window = Some(Window { ahead, ..window });
                e.bind(inner, e.op(Operator::Add, value, e.b.int(ahead)));
                e.node(&inner.body);
                window = e.tile.window.take().expect("it is open");
            }
            e.bind(inner, value);
            for (walker, spot) in walkers
                .iter()
                .filter(|w| w.is_store)
                .flat_map(|w| Spot::all(shape).map(move |spot| (w, spot)))
            {
                let start = start(e, walker, spot);
                e.store_block(&start, (0..count).map(|n| window.cells[&start.moved(n)]).collect());
            }
        })
    }

    /// Each lane is a stream of its own, which are more than the hardware follows.
    fn prefetch(&mut self, walkers: &[Walker<'m>]) {
        let is_first = |(n, walker): &(usize, &Walker)| {
            walkers[..*n].iter().all(|other| other.cell.array != walker.cell.array)
        };
        for (_, walker) in walkers.iter().enumerate().filter(is_first) {
            let ahead =
                walker.address.moved(walker.direction * PREFETCH_BYTES / walker.address.ty.bytes());
            for (spot, lane) in Spot::all(self.tile.shape)
                .flat_map(|spot| (0..self.tile.shape.lanes).map(move |lane| (spot, lane)))
                .collect::<Vec<_>>()
            {
                let pointer =
                    self.pointer(&ahead.map(|index| self.at(index, spot)).lane(lane), None);
                let [read, nearest, data] =
                    [0, 3, 1].map(|flag| self.b.module.constant(flag, Scalar::Int(32)));
                self.b.intrinsic("prefetch", &[pointer.ty()], &[pointer, read, nearest, data]);
            }
        }
    }

    /// The walking accesses of an innermost loop, if blocks of them are safe to hold.
    fn walkers(&mut self, inner: &'a Loop) -> Option<Vec<Walker<'m>>> {
        let is_flat = inner
            .body
            .descendants()
            .iter()
            .all(|node| matches!(node, Node::Sequence(_) | Node::Run(_) | Node::Buffer(..)));
        let (runs, scop) = (inner.body.runs(), self.scop);
        let is_plain = |run: &&Run| {
            let statement = &scop.statements[run.statement];
            let mut exprs =
                scop.exprs.reachable(statement.roots()).into_iter().map(|id| &scop.exprs[id]);
            run.mask.is_true()
                && statement.when.is_none()
                && exprs.all(|expr| expr.access().is_none() || expr.args.is_empty())
        };
        if !is_flat
            || inner.step != 1
            || self.tile.shape.rows > 1
            || self.tile.shape.lanes < 2
            || self.tile.filling.is_some()
            || !runs.iter().all(is_plain)
        {
            return None;
        }
        let accesses = runs.iter().flat_map(|run| {
            scop.accesses(run.statement)
                .into_iter()
                .enumerate()
                .map(|(n, access)| (access.substitute(&|var| var.at(&run.iterators)), n == 0))
        });
        let mut accesses: Vec<_> = accesses.collect();
        let mut seen = rustc_hash::FxHashSet::default();
        accesses.retain(|access| seen.insert(access.clone()));
        let mut walkers = Vec::new();
        for (cell, is_store) in accesses.iter().filter(|access| !scop.is_temporary(access.0.array))
        {
            // All accesses to a written array must walk in step, within one row for each lane.
            let same_array = || accesses.iter().filter(|other| other.0.array == cell.array);
            let in_step = |other: &Access| {
                let (Some((ours, rows)), Some((theirs, same))) =
                    (cell.subscripts.split_last(), other.subscripts.split_last())
                else {
                    return false;
                };
                rows == same
                    && !ours.uses(Var::Lane)
                    && (ours - theirs).as_constant().is_some()
                    && !rows.iter().any(|row| row.uses(Var::Loop(inner.counter)))
            };
            let stores = same_array().filter(|other| other.1).count();
            let address = self.address(cell);
            if let (Some(direction), true) = (
                self.crosswise(&address, Var::Loop(inner.counter)),
                stores == 0 || stores == 1 && same_array().all(|other| in_step(&other.0)),
            ) {
                walkers.push(Walker {
                    cell: cell.clone(),
                    address,
                    direction,
                    is_store: *is_store,
                });
            }
        }
        (!walkers.is_empty()).then_some(walkers)
    }

    /// The vectors at `count` consecutive elements from `first` on.
    fn load_block(&mut self, first: &Address<'m>, count: i64) -> Vec<Value<'m>> {
        let mut vectors = Vec::new();
        for row in 0..count {
            let pieces = (row..self.tile.shape.lanes).step_by(count as usize).map(|lane| {
                let pointer = self.pointer(&first.lane(lane), None);
                self.tag(
                    self.b.load(self.b.module.vector_type(first.ty, count), pointer),
                    first.scope,
                )
            });
            let mut pieces: Vec<_> = pieces.collect();
            while pieces.len() > 1 {
                pieces = pieces
                    .chunks(2)
                    .map(|pair| self.b.shuffle(pair[0], pair[1], 0..2 * pair[0].ty().lanes()))
                    .collect();
            }
            vectors.extend(pieces);
        }
        self.transpose(vectors)
    }

    fn store_block(&mut self, first: &Address<'m>, vectors: Vec<Value<'m>>) {
        let count = vectors.len() as i64;
        for (row, vector) in (0..).zip(self.transpose(vectors)) {
            for start in (0..self.tile.shape.lanes).step_by(count as usize) {
                let pointer = self.pointer(&first.lane(start + row), None);
                self.tag(
                    self.b.store(self.b.shuffle(vector, vector, start..start + count), pointer),
                    first.scope,
                );
            }
        }
    }

    /// Transposes each square of as many lanes as there are vectors. Each stage swaps one bit of
    /// the vector's number with the same bit of the lane's.
    fn transpose(&self, mut vectors: Vec<Value<'m>>) -> Vec<Value<'m>> {
        let (count, lanes) = (vectors.len() as i64, self.tile.shape.lanes);
        for bit in (0..count.ilog2()).map(|stage| 1 << stage) {
            for low in (0..count).filter(|row| row & bit == 0) {
                let (a, b) = (vectors[low as usize], vectors[(low + bit) as usize]);
                let pick = |shift: i64| {
                    (0..lanes).map(move |lane| {
                        (lane & !bit) + shift + if lane & bit == 0 { 0 } else { lanes }
                    })
                };
                vectors[low as usize] = self.b.shuffle(a, b, pick(0));
                vectors[(low + bit) as usize] = self.b.shuffle(a, b, pick(bit));
            }
        }
        vectors
    }
}
