//! Reads a row once where a vector loop reads it at several neighbouring places.
//!
//!     for j step 8                              for j step 8
//!       .. a[j - 1] + a[j] + a[j + 1]    =>       next = a[j + 8..]
//!                                                 .. shift(last, this) + this + shift(this, next)
//!                                                 last = this; this = next
//!
//! Loads that straddle cache lines are what bounds a stencil, and this leaves at most one for each row.

use super::*;
use crate::masks::Spot;
use crate::memory::Address;

/// The reads of one row, while the loop runs.
pub(crate) struct Neighbours<'m> {
    /// The read that is loaded, in the tile's first vector.
    centre: Address<'m>,
    /// How many elements each read lies past it, in ascending order.
    shifts: Vec<i64>,
    /// Hold the vector before the tile's first, and the first if it was loaded ahead.
    carried: Vec<Value<'m>>,
}

impl<'m> Emitter<'_, 'm> {
    /// Prepares a loop along the lanes of `body`, whose counter has its first value.
    pub(crate) fn find_neighbours(&mut self, inner: &Loop, body: &Node) -> Vec<Neighbours<'m>> {
        let Some(tile) = only_tile(body) else { return Vec::new() };
        // Narrower vectors have no single instruction for the shift.
        if self.job.target.vector_bytes < 64
            || tile.shape.width() != inner.step
            || self.tile.filling.is_some()
        {
            return Vec::new();
        }
        let outer = std::mem::replace(&mut self.tile.shape, tile.shape);
        let lanes = tile.shape.lanes;
        let mut rows: Vec<Vec<(Address<'m>, i64)>> = Vec::new();
        for read in self.steady_reads(tile, Var::Loop(inner.counter)) {
            let ahead = |first: &Address<'m>| {
                let elements =
                    (&read.bytes - &first.bytes).div_exact(read.ty.bytes())?.as_constant()?;
                (first.moved(elements) == read).then_some(elements)
            };
            let is_near = |row: &&mut Vec<(Address<'m>, i64)>| {
                row.iter()
                    .all(|other| ahead(&other.0).is_some_and(|elements| elements.abs() < lanes))
            };
            match rows.iter_mut().find(is_near) {
                Some(row) => row.push((read.clone(), ahead(&row[0].0).expect("it is near"))),
                None => rows.push(vec![(read, 0)]),
            }
        }
        let stores = tile
            .body
            .runs()
            .into_iter()
            .map(|run| self.scop.statements[run.statement].target.at(&run.iterators));
        let store = stores.rev().find(|cell| !self.scop.is_temporary(cell.array));
        let store = store.map_or(0, |cell| self.address(&cell).bytes.constant());
        let mut found = Vec::new();
        for mut row in rows {
            row.sort_by_key(|read| read.1);
            row.dedup_by_key(|read| read.1);
            let [(hindmost, first), .., lead] = &row[..] else { continue };
            // The read in line with the store is likeliest to be aligned as the store is.
            let in_line =
                |read: &&(Address<'m>, i64)| (read.0.bytes.constant() - store).rem_euclid(64) == 0;
            let (centre, at) = row.iter().find(in_line).unwrap_or(lead);
            let start = self.read(hindmost, None);
            let before =
                self.b.shuffle(start, start, (0..lanes).map(|lane| (lane + at - first) % lanes));
            let own = (*at < lead.1).then(|| self.read(centre, None));
            found.push(Neighbours {
                centre: centre.clone(),
                shifts: row.iter().map(|read| read.1 - at).collect(),
                carried: [before]
                    .into_iter()
                    .chain(own)
                    .map(|value| self.variable(value))
                    .collect(),
            });
        }
        self.tile.shape = outer;
        found
    }

    /// What each row of a tile is sure to read from unchanging memory, a vector further each time.
    fn steady_reads(&mut self, tile: &Tile, counter: Var) -> Vec<Address<'m>> {
        let (runs, scop) = (tile.body.runs(), self.scop);
        let is_written =
            |array| runs.iter().any(|run| scop.statements[run.statement].target.array == array);
        let mut reads = Vec::new();
        for run in runs.iter().filter(|run| run.mask.is_true()) {
            for access in scop.sure_reads(run.statement) {
                if is_written(access.array)
                    || scop.is_temporary(access.array)
                    || scop.arrays[access.array].element.bytes() < 4
                {
                    continue;
                }
                let address = self.address(&access.at(&run.iterators));
                if [counter, Var::Lane].map(|var| address.step_along(var)) == [Some(1); 2] {
                    let spots =
                        (0..tile.shape.rows).map(|row| Spot { row: Some(row), ..Spot::FIRST });
                    reads.extend(spots.map(|spot| address.map(|index| self.at(index, spot))));
                }
            }
        }
        reads
    }

    /// Emits one iteration with its neighbours at hand. `goes_on` says whether another follows.
    pub(crate) fn with_neighbours(
        &mut self,
        rows: &[Neighbours<'m>],
        body: &Node,
        goes_on: Value<'m>,
        emit: impl FnOnce(&mut Self),
    ) {
        let Some(&Tile { shape, .. }) = only_tile(body).filter(|_| !rows.is_empty()) else {
            return emit(self);
        };
        let (outer, Shape { vectors, lanes, .. }) =
            (std::mem::replace(&mut self.tile.shape, shape), shape);
        for Neighbours { centre, shifts, carried } in rows {
            let ty = self.b.module.vector_type(centre.ty, lanes);
            let mut window: Vec<_> = carried.iter().map(|&slot| self.b.load(ty, slot)).collect();
            for vector in (0..vectors).map(|n| n + carried.len() as i64 - 1) {
                // The last iteration reads only the start of the vector beyond its own.
                let mask = (vector == vectors).then(|| {
                    let [all, start] = [lanes, shifts[shifts.len() - 1]].map(|count| {
                        self.b.module.constant((1 << count) - 1, Scalar::Int(lanes as u32))
                    });
                    self.b.bit_cast(
                        self.select(goes_on, all, start),
                        self.b.module.vector_type(Scalar::BOOL, lanes),
                    )
                });
                window.push(self.read(&centre.moved(vector * lanes), mask));
            }
            for (vector, &shift) in
                (0..vectors).flat_map(|vector| shifts.iter().map(move |shift| (vector, shift)))
            {
                let (low, start) =
                    ((vector + i64::from(shift >= 0)) as usize, shift.rem_euclid(lanes));
                let value = match start {
                    0 => window[low],
                    _ => self.b.shuffle(window[low], window[low + 1], start..start + lanes),
                };
                self.tile.neighbours.insert(centre.moved(vector * lanes + shift), value);
            }
            for (&slot, &value) in carried.iter().zip(&window[vectors as usize..]) {
                self.b.store(value, slot);
            }
        }
        self.tile.shape = outer;
        emit(self);
        self.tile.neighbours.clear();
    }
}

/// The tile that a node comes down to, if that runs its statements once each.
fn only_tile(node: &Node) -> Option<&Tile> {
    let is_flat = |node: &&Node| !matches!(node, Node::Loop(_) | Node::If(..));
    match node {
        Node::Tile(tile) => tile.body.descendants().iter().all(is_flat).then_some(tile),
        Node::Sequence(steps) if steps.len() == 1 => only_tile(&steps[0].node),
        _ => None,
    }
}
