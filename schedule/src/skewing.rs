//! Time tiles for stencils.

use super::*;
use crate::axes::single_iterator;
use crate::tree::Rest;

/// Rows or planes that advance together, and read each other from registers.
pub(crate) const JAMMED_ROWS: i64 = 2;
/// Rows of a grid in one thread's share of a time tile.
const THREAD_ROWS: i64 = 96;

impl Planner<'_> {
    /// Applies several time steps to each row while its neighbours are in the cache.
    ///
    ///     for t                  for tt step T
    ///       for i         =>       for f                  (f = i + skew * t)
    ///         row(t, i)              for t in tile
    ///                                  row(t, f - skew * t)
    pub(crate) fn tile_time(&self, work: &mut Work) -> Option<Planned> {
        let (main, iterator) =
            self.blocked_iterators(work).next().map(|(piece, var)| (piece.clone(), var))?;
        if work.reuse > 1.0 || work.blocked > 0 {
            return None;
        }
        let is_time = |axis: &Axis| single_iterator(&axis[&main.statement]) == Some(iterator);
        let time =
            self.common_axes(work, &|axis| is_time(axis) && self.is_forward(work, axis)).pop()?;
        let step = self.one_step(work, &time);
        let vectorizes = |group: &Vec<usize>| {
            let mut group = step.select(group);
            // A reduction gets its shares within the tile.
            group.edges.retain(|edge| !self.dependences[edge.dependence].commutes);
            self.is_cold(&Work { runs: work.runs * work.extent(&time), ..group.clone() })
                || self.choose(&group).is_some_and(|choice| choice.is_contiguous)
        };
        if !self.components(&step).iter().all(vectorizes) {
            return None;
        }
        let mut space = self.band(work);
        space.retain(|axis| !is_time(axis));
        if space.is_empty() {
            return None;
        }
        // The order of the array's subscripts decides which axis is which.
        let subscripts = &self.accesses[main.statement][0].subscripts;
        let dimension = |axis: &Axis| {
            subscripts
                .iter()
                .rposition(|s| s.mentions(&|var| var.is_iter() && axis[&main.statement].uses(var)))
        };
        space.sort_by_key(dimension);
        let skew = space[0][&main.statement].coefficient(iterator).abs().max(1);
        let mut arrays: Vec<_> = work
            .heavy()
            .flat_map(|piece| &self.accesses[piece.statement])
            .filter(|a| a.subscripts.len() >= main.free.len() - 1)
            .map(|a| a.array)
            .collect();
        arrays.sort();
        arrays.dedup();
        let bytes: i64 =
            arrays.iter().map(|&array| self.scop.arrays[array].element.bytes()).sum::<i64>().max(1);
        let (sweeps, cache) = match main.free.len() {
            ..=2 => (64, self.target.l1_bytes),
            3 => (24, self.target.l2_bytes),
            _ => (8, self.target.l2_bytes),
        };
        let steps = self.tuning.time_tile.unwrap_or((sweeps / skew).max(2));
        let rows = skew * steps + 1 + JAMMED_ROWS;
        let width = |cells: i64| self.tuning.vector_tile.unwrap_or(cells);
        let mut loops = vec![(&time, steps)];
        match (&space[..], main.free.len()) {
            ([line], 2) => loops.push((line, width(cache * 2 / 3 / bytes))),
            ([rows_axis, columns], 3) => loops.extend([
                (columns, width((cache * 2 / 3 / bytes / rows).max(256))),
                (rows_axis, JAMMED_ROWS),
            ]),
            ([planes, rows_axis, ..], 4..) => loops.extend([
                (rows_axis, width((cache / bytes / rows / 256).max(8))),
                (planes, JAMMED_ROWS),
            ]),
            _ => loops.push((&space[0], 1)),
        }
        loops.push((&time, 1));
        self.note(format!("time tiles of {steps} steps"));
        let work = Work { reuse: (steps * skew) as f64, ..work.clone() };
        let tile = |work: Work, loops: &[(&Axis, i64)]| {
            self.open_loops(Work { may_thread: false, ..work }, loops, &|work| {
                self.plan(Work { band: None, ..work })
            })
        };
        Some(match (work.may_thread, &loops[..]) {
            (false, _) => tile(work, &loops),
            // Rows make more tiles than columns do.
            (_, [_, _, (rows, JAMMED_ROWS), _]) if main.free.len() == 3 => {
                self.tile_wavefront(work, loops[0], (rows, THREAD_ROWS), &|work| {
                    tile(work, &loops[1..])
                })
            }
            (_, [_, (rows, 1), _]) => {
                self.tile_wavefront(work, loops[0], (rows, THREAD_ROWS), &|work| {
                    tile(work, &loops[1..])
                })
            }
            _ => self.tile_wavefront(work, loops[0], loops[1], &|work| tile(work, &loops[2..])),
        })
    }

    /// Tiles two forward axes. The tiles of one anti-diagonal are independent, and go to threads.
    fn tile_wavefront(
        &self,
        work: Work,
        (time, steps): (&Axis, i64),
        (space, size): (&Axis, i64),
        rest: Rest,
    ) -> Planned {
        let tiles: Axis = time.iter().map(|(id, value)| (*id, value.div_floor(steps))).collect();
        let front = tiles.iter().map(|(id, tile)| (*id, tile * size + &space[id])).collect();
        let (wave, tile) =
            (Index::from(Var::Loop(work.depth)), Index::from(Var::Loop(work.depth + 1)));
        let plain = work.clone();
        self.open_loops(work, &[(&front, size), (&tiles, 1)], &|inner| {
            // The same instances without the quotient, which would slow down all that follows.
            let (first_step, first_row) = (&tile * steps, &wave - &tile * size);
            let work = self.refine(
                &Work { pieces: plain.pieces.clone(), edges: plain.edges.clone(), ..inner },
                |piece| {
                    let in_time = Cond::within(
                        &time[&piece.statement],
                        &first_step,
                        &first_step + (steps - 1),
                    );
                    vec![in_time.and(Cond::within(
                        &space[&piece.statement],
                        &first_row,
                        &first_row + (size - 1),
                    ))]
                },
            );
            self.regroup(work, rest)
        })
    }
}
