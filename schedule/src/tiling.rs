//! Register tiling: the one mechanism behind every fast inner loop.
//!
//!     for i                   for jj, kk: pack panel        (cache tiles)
//!       for j         =>        for i step rows
//!         for k                   for j step width
//!           S(i, j, k)              for k: S(i + row, j + lane, k)
//!
//! Rows and lanes carry no dependence, and the streamed loops keep their order, so each cell sees
//! its updates as before and rounding is unchanged.

use super::*;
use crate::packing::Grid;
use crate::shape::Choice;
use crate::tree::{Rest, is_uniform};
use crate::work::Lanes;
use std::rc::Rc;

/// Rows of a transposed operand that are read side by side, a page each.
const TRANSPOSED_ROWS: i64 = 64;
/// Slivers that are packed together.
const SLIVERS: i64 = 256;

impl Planner<'_> {
    pub(crate) fn tile_registers(&self, work: &mut Work) -> Option<Planned> {
        let choice = self.choose(work)?;
        if !choice.is_contiguous && work.heavy().all(|piece| self.reduces_along_rows(piece)) {
            return None;
        }
        // A sequential loop on the outside may leave better axes within it.
        let inside = self
            .next_axis(work)
            .filter(|axis| !choice.is_contiguous && !self.is_parallel(work, axis))
            .map(|axis| {
                let step = self.one_step(work, &axis);
                let step = Work { runs: work.runs * work.extent(&axis), ..step };
                let cycles = self.components(&step).into_iter().map(|group| {
                    let group = step.select(&group);
                    self.choose(&group)
                        .map_or_else(|| self.scalar_cycles(&group), |choice| choice.cycles)
                });
                cycles.sum::<f64>() * work.extent(&axis)
            });
        inside
            .is_none_or(|inside| choice.cycles < 2.0 * inside)
            .then(|| self.register_tile(work.clone(), &choice))
    }

    pub(crate) fn register_tile(&self, work: Work, choice: &Choice) -> Planned {
        self.record_tile(&work, choice);
        let (main, is_stencil) = (work.main().statement, self.shares_rows(&work, choice));
        let in_panel = |axis: &&Axis| {
            choice.panels.is_empty()
                || choice.panels.iter().any(|&panel| {
                    self.scop.exprs.mentions(panel, &|var| var.is_iter() && axis[&main].uses(var))
                })
        };
        let (mut outside, mut inside): (Vec<_>, Vec<_>) =
            choice.outer.iter().map(|axis| (axis, 1)).partition(|entry| in_panel(&entry.0));
        // The largest strides go outermost.
        let subscripts = &self.accesses[main][0].subscripts;
        for loops in [&mut outside, &mut inside] {
            loops.sort_by_key(|(axis, _)| {
                subscripts
                    .iter()
                    .position(|s| s.mentions(&|var| var.is_iter() && axis[&main].uses(var)))
            });
        }
        let stream = self.stream_axis(&work, choice).zip(choice.stream_tile);
        let mut along_stream: Vec<_> = stream.iter().map(|(axis, size)| (axis, *size)).collect();
        let width = if !choice.panels.is_empty() {
            Some(self.panel_width(&work, choice, stream.as_ref().map(|stream| stream.1)))
        } else {
            let transposes = choice.row.is_some()
                && self.setting(work.main(), choice).stream.is_none()
                && !is_stencil;
            transposes.then(|| self.tuning.vector_tile.unwrap_or(TRANSPOSED_ROWS))
        };
        // Slivers are packed for many rows at once if no other loop lies between the two packs.
        let (early, late) =
            choice.slivers.split_at(if inside.is_empty() { choice.slivers.len() } else { 0 });
        if let (Some(row), false) = (&choice.row, early.is_empty()) {
            outside.append(&mut along_stream);
            outside.push((row, SLIVERS * choice.shape.rows));
        }
        let mut tiles: Vec<_> = choice.lane.iter().zip(width).collect();
        tiles.append(&mut along_stream);
        inside.extend(choice.row.iter().map(|row| (row, choice.shape.rows)));
        let rows = |work: Work, grid: Option<&Index>| {
            let row = relative(&work, choice.row.as_ref());
            self.pack(work, main, late, None, &|work| {
                let shape = Shape { rows: choice.shape.rows, ..Shape::SCALAR };
                // Short rows are mostly edges, which are cheaper if they need not mask rows too.
                if let (true, Some(axis)) = (is_stencil, &choice.row) {
                    let lanes = Lanes { shape, row: row.clone(), lane: Axis::new() };
                    let single = |work| {
                        self.open_loops(Work { runs: 0.0, ..work }, &[(axis, 1)], &|work| {
                            self.plan(work)
                        })
                    };
                    return self.versions(
                        work,
                        &lanes,
                        &|work| self.columns(work, choice, &row, grid),
                        &single,
                    );
                }
                self.split_corner(
                    work,
                    choice,
                    Lanes { shape, row: row.clone(), lane: Axis::new() },
                    &|work| self.columns(work, choice, &row, grid),
                )
            })
        };
        self.open_loops(work, &outside, &|work| {
            let row_grid = choice.row.as_ref().filter(|_| !early.is_empty()).map(|row| Grid {
                axis: row,
                origin: Var::Loop(work.depth - 1).into(),
                width: choice.shape.rows,
                is_vector: false,
            });
            self.pack(work, main, early, row_grid.as_ref(), &|work| {
                let lane = choice.lane.as_ref().filter(|_| !choice.panels.is_empty());
                let grid = lane.map(|lane| Grid {
                    axis: lane,
                    origin: Var::Loop(work.depth).into(),
                    width: choice.shape.width(),
                    is_vector: true,
                });
                self.open_loops(work, &tiles, &|work| {
                    self.pack(work, main, &choice.panels, grid.as_ref(), &|work| {
                        let rows = |work| rows(work, grid.as_ref().map(|grid| &grid.origin));
                        match &row_grid {
                            Some(on) => self.open_loop(
                                work,
                                on.axis,
                                on.width,
                                Origin::Grid(on.origin.clone()),
                                &rows,
                            ),
                            None => self.open_loops(work, &inside, &rows),
                        }
                    })
                })
            })
        })
    }

    /// Where a streamed loop's bound depends on the row or the lane, runs the steps that all of
    /// them take apart from the small triangle that only some do.
    fn split_corner(&self, work: Work, choice: &Choice, lanes: Lanes, rest: Rest) -> Planned {
        let (shape, main) = (lanes.shape, work.main());
        let tiled = self.enter(&work, lanes);
        let is_stream = |var| self.streams(main, choice).iter().any(|entry| entry.0 == var);
        let bounds = self.in_lanes(&tiled, tiled.main()).inequalities();
        let coupled = |bound: &&Index| {
            let is_plain = bound
                .atoms()
                .all(|atom| matches!(atom, Atom::Var(var) if !var.is_iter() || is_stream(*var)));
            is_plain && bound.mentions(&Var::is_lane) && bound.mentions(&is_stream)
        };
        let [bound] = bounds.iter().filter(coupled).collect::<Vec<_>>()[..] else {
            return rest(work);
        };
        let shared = Cond::non_negative(worst(bound, shape));
        let split = self.refine(&work, |piece| match piece.instances == main.instances {
            true => vec![shared.clone(), shared.negated()],
            false => vec![Cond::TRUE],
        });
        let groups = self.components(&split);
        let divides = |group: &Vec<usize>| {
            group.iter().all(|&a| {
                group
                    .iter()
                    .all(|&b| a == b || split.pieces[a].statement != split.pieces[b].statement)
            })
        };
        if split.pieces.len() == work.pieces.len()
            || work.heavy().count() > 1
            || !groups.iter().all(divides)
        {
            return rest(work);
        }
        self.sequence(split, &groups, rest)
    }

    /// The loop along the lanes, with a full tile where that fits and masked vectors elsewhere.
    pub(crate) fn columns(
        &self,
        work: Work,
        choice: &Choice,
        row: &Axis,
        grid: Option<&Index>,
    ) -> Planned {
        let lanes = |work: &Work, shape| Lanes {
            shape,
            row: row.clone(),
            lane: relative(work, choice.lane.as_ref()),
        };
        let (Some(lane), shape) = (&choice.lane, choice.shape) else {
            let tile = |work: Work| self.open_tile(work.clone(), lanes(&work, choice.shape));
            return self.versions(work.clone(), &lanes(&work, choice.shape), &tile, &tile);
        };
        let origin = grid
            .cloned()
            .map(Origin::Grid)
            .or_else(|| self.aligned(&work, choice, row))
            .unwrap_or(Origin::Lower);
        // In a short loop the edge is most of the work, and needs as many sums in flight.
        let is_short = work.extent(lane) <= 3.0 * shape.lanes as f64;
        let edge = match self.has_masks(&work) {
            true if is_short => shape,
            true => Shape { vectors: 1, ..shape },
            false => Shape { vectors: 1, lanes: 1, ..shape },
        };
        self.open_loop(work, lane, shape.width(), origin, &|work| {
            let start =
                grid.map_or(Origin::Lower, |_| Origin::Grid(Var::Loop(work.depth - 1).into()));
            let tile = |work: Work, shape| self.open_tile(work.clone(), lanes(&work, shape));
            let edge = |work: Work| match edge == shape {
                true => tile(work, edge),
                false => self.open_loop(
                    Work { may_thread: false, ..work },
                    lane,
                    edge.lanes,
                    start.clone(),
                    &|work| tile(work, edge),
                ),
            };
            let across = Lanes { row: Axis::new(), ..lanes(&work, Shape { rows: 1, ..shape }) };
            self.split_corner(work, choice, across, &|work| {
                self.versions(work.clone(), &lanes(&work, shape), &|work| tile(work, shape), &edge)
            })
        })
    }

    pub(crate) fn has_masks(&self, work: &Work) -> bool {
        let sizes = work
            .pieces
            .iter()
            .flat_map(|piece| &self.accesses[piece.statement])
            .map(|a| self.scop.arrays[a.array].element.bytes());
        self.target.masked_bytes.is_some_and(|narrowest| sizes.min() >= Some(narrowest))
    }

    /// Lines vectors up with the stores of a statement that streams nothing.
    fn aligned(&self, work: &Work, choice: &Choice, row: &Axis) -> Option<Origin> {
        let (main, lane) = (work.main(), choice.lane.as_ref()?);
        let first_row =
            main.instances.and(Cond::all(row.get(&main.statement).cloned().map(Cond::zero)));
        let main = &self.piece_like(main, first_row, None);
        let (target, value) = (self.accesses[main.statement][0], &lane[&main.statement]);
        let iterator = axes::single_iterator(value).filter(|&var| value.coefficient(var) == 1)?;
        let cell = target.substitute(&|var| {
            if var == iterator {
                Some(Index::from(Var::Loop(work.depth)) - value + var)
            } else {
                var.at(&main.iterators)
            }
        });
        let is_plain = matches!(self.scop.arrays[target.array].base, Base::Pointer(..))
            && self.stride(target, iterator) == Some(1);
        let is_long = work.extent(lane) >= 2.0 * choice.shape.width() as f64 && !self.is_cold(work);
        // The first tile is then masked, which for a transposed operand means gathers.
        (is_plain
            && is_long
            && (row.is_empty() || self.shares_rows(work, choice))
            && main.free.len() == 1
            && self.has_masks(work)
            && !cell.mentions(&Var::is_iter))
        .then_some(Origin::Aligned(cell, choice.shape.lanes))
    }

    /// One version for where the busiest statements fill the tile, and one for the rest.
    pub(crate) fn versions(&self, work: Work, lanes: &Lanes, full: Rest, edge: Rest) -> Planned {
        let fits = self.fills(&work, lanes);
        if fits.is_false() {
            return edge(work);
        }
        let full = self.narrow(
            &Work { context: work.context.and(&fits), ..work.clone() },
            |_| Cond::TRUE,
            full,
        )?;
        Ok(if fits.is_true() {
            full
        } else {
            Node::If(fits, Box::new(full), Box::new(edge(work)?))
        })
    }

    /// Where the busiest statements fill the tile.
    pub(crate) fn fills(&self, work: &Work, lanes: &Lanes) -> Cond {
        let tiled = self.enter(work, lanes.clone());
        let mut fits = Cond::TRUE;
        for (n, piece) in tiled.heavy().enumerate() {
            let instances = self.in_lanes(&tiled, piece);
            let streamed = instances.filter(|member| !member.mentions(&Var::is_lane));
            let known = work.context.and(self.solver.project(&streamed, &is_uniform));
            let bounds = instances.inequalities().into_iter().filter(|bound| {
                bound.mentions(&Var::is_lane) && bound.atoms().all(|a| matches!(a, Atom::Var(_)))
            });
            let each = bounds.map(|bound| {
                let fails = self
                    .solver
                    .project(&streamed.and(Cond::lt(worst(&bound, lanes.shape), 0)), &is_uniform);
                self.solver.simplify(&fails, &known).negated()
            });
            let own = Cond::all(each.filter(|holds| holds.index().is_some() || holds.is_false()));
            if n == 0 || !self.solver.all_empty(&[&fits, &own, &work.context]) {
                fits = fits.and(own);
            }
        }
        self.solver.simplify(&fits, &work.context)
    }

    /// The work as a tile's body sees it.
    pub(crate) fn enter(&self, work: &Work, lanes: Lanes) -> Work {
        let pieces =
            work.pieces.iter().map(|p| self.piece_like(p, p.instances.clone(), Some(&lanes)));
        Work {
            pieces: pieces.collect(),
            tile: Some(Rc::new(lanes)),
            may_thread: false,
            ..work.clone()
        }
    }

    pub(crate) fn open_tile(&self, work: Work, lanes: Lanes) -> Planned {
        let Lanes { shape, row, lane } = lanes.clone();
        Ok(Node::Tile(Box::new(Tile {
            shape,
            row,
            lane,
            body: self.plan(self.enter(&work, lanes))?,
        })))
    }
}

/// An axis measured from the counter of the innermost loop.
pub(crate) fn relative(work: &Work, axis: Option<&Axis>) -> Axis {
    axis.into_iter().flatten().map(|(id, value)| (*id, value - Var::Loop(work.depth - 1))).collect()
}

/// The least value of a bound over the rows and lanes of a tile.
fn worst(bound: &Index, shape: Shape) -> Index {
    let end =
        |var: Var, count: i64| Index::from(if bound.coefficient(var) < 0 { count - 1 } else { 0 });
    bound
        .replace(Var::Row, &end(Var::Row, shape.rows))
        .replace(Var::Lane, &end(Var::Lane, shape.width()))
}
