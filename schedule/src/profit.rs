//! Whether a plan beats the nest as written, and from what size on.

use super::*;
use crate::cost::{CYCLES_PER_BYTE, Setting};
use crate::shape::Choice;
use crate::work::Piece;

/// A smaller estimated gain is within the model's error.
const MIN_GAIN: f64 = 1.25;
/// The cycles that a run must save, to repay the guard, the call and the edges.
const OVERHEAD: f64 = 8000.0;
/// The trip count from which a loop repays long ramps and edges.
const LONG: i64 = 48;
/// What an access costs the source when each iteration touches a new cache line.
const MISS: f64 = 1.5;

/// The cycles per instance that the plan takes for some of a statement.
pub(crate) struct Estimate {
    statement: StatementId,
    instances: f64,
    cycles: f64,
    /// An iterator, and the trip count below which its tile is mostly idle.
    least: Vec<(Var, i64)>,
    /// The vector loop of a tile that is several vectors wide, and the lanes in a vector.
    wide: Option<(Var, i64)>,
}

impl Planner<'_> {
    fn estimate(
        &self,
        work: &Work,
        piece: &Piece,
        setting: &Setting,
        least: Vec<(Var, i64)>,
    ) -> Estimate {
        let cycles = self.cycles(piece, setting) + self.traffic(piece) / work.reuse;
        Estimate {
            statement: piece.statement,
            instances: piece.volume * work.runs,
            cycles,
            least,
            wide: None,
        }
    }

    /// A wavefront's ramps are slow, and a short integer recurrence overlaps with the next row anyway.
    pub(crate) fn record_wavefront(&self, work: &Work, rows: &Axis, shape: Shape) {
        for piece in &work.pieces {
            let setting = self.wavefront_setting(piece, rows, shape);
            let is_float =
                self.scop.arrays[self.accesses[piece.statement][0].array].element.is_float();
            let columns = if is_float || shape.lanes > 1 { 2 * LONG } else { 5 * LONG };
            let least = [
                (setting.row.or(setting.lane), 2 * shape.rows * shape.width()),
                (setting.stream, columns),
            ];
            let least = least.into_iter().filter_map(|(var, least)| Some((var?, least)));
            self.estimates.borrow_mut().push(self.estimate(work, piece, &setting, least.collect()));
        }
    }

    /// Whether a piece walks some array along a diagonal.
    fn is_diagonal(&self, piece: &Piece) -> bool {
        self.accesses[piece.statement]
            .iter()
            .any(|access| access.subscripts.iter().any(|s| s.part(Var::is_iter).terms().len() > 1))
    }

    /// The trip counts below which a tile's edges and set-up eat its gain.
    fn least_trip_counts(&self, work: &Work, piece: &Piece, choice: &Choice) -> Vec<(Var, i64)> {
        let (setting, Shape { rows, lanes, .. }) = (self.setting(piece, choice), choice.shape);
        let is_plane = work.reuse > 1.0 && piece.iterators.len() == 3;
        let gathers = !choice.is_contiguous && self.is_diagonal(piece);
        let lane = match setting.stream {
            _ if gathers && work.blocked == 0 => 3 * LONG,
            _ if work.blocked > 0 => {
                if choice.is_contiguous {
                    3 * LONG / 2
                } else {
                    2 * LONG
                }
            }
            _ if !choice.is_contiguous => LONG,
            Some(_) if rows > 1 => (lanes / 2).max(8),
            Some(_) => 2 * lanes.max(8),
            // A small grid stays in the cache without time tiles.
            None if is_plane => 4 * LONG,
            None if work.reuse > 1.0 && rows > 1 => LONG + lanes,
            None if rows > 1 => 4 * LONG,
            None => (2 * LONG).max(6 * lanes),
        };
        let row = if work.blocked > 0 { 2 * LONG } else { 2 * rows };
        let stream = setting.stream.filter(|_| self.streams(piece, choice).len() == 1);
        let scalar =
            [(setting.row, row), (stream, LONG / 2)].into_iter().filter(|_| !choice.is_contiguous);
        scalar
            .chain([(setting.lane, lane)])
            .filter_map(|(var, least)| Some((var?, least)))
            .collect()
    }

    pub(crate) fn record_tile(&self, work: &Work, choice: &Choice) {
        let Shape { rows, vectors, lanes } = choice.shape;
        for piece in &work.pieces {
            let setting = self.setting(piece, choice);
            let mut estimate =
                self.estimate(work, piece, &setting, self.least_trip_counts(work, piece, choice));
            estimate.cycles +=
                self.cycles(piece, &setting) * (1.0 / shape::occupancy(work, choice) - 1.0);
            // Many rows at once stream from memory less well than one does.
            estimate.cycles += if choice.is_contiguous { 0.0 } else { 2.0 * self.traffic(piece) };
            let is_wide = choice.is_contiguous && work.blocked == 0 && vectors > 1 && rows > 1;
            estimate.wide =
                setting.stream.and(setting.lane).filter(|_| is_wide).map(|lane| (lane, lanes));
            self.estimates.borrow_mut().push(estimate);
        }
        if !self.is_cold(work) {
            self.note(match (rows, lanes) {
                (_, 1) => format!("{rows} rows jammed"),
                _ => format!("register tiles of {rows} x {}", vectors * lanes),
            });
        }
    }

    pub(crate) fn wide_loop(&self, statement: StatementId) -> Option<(Var, i64)> {
        self.estimates
            .borrow()
            .iter()
            .filter(|estimate| estimate.statement == statement)
            .find_map(|estimate| estimate.wide)
    }

    /// The cycles per instance to bring in the arrays that a piece touches once.
    fn traffic(&self, piece: &Piece) -> f64 {
        let once = |access: &&&Access| {
            piece.free.iter().all(|entry| access.mentions(&|var| var == Var::Iter(entry.0)))
        };
        let plain = |access: &&&Access| {
            access.subscripts.iter().filter(|subscript| piece.spans(subscript)).count()
                >= piece.free.len()
        };
        self.bytes(self.accesses[piece.statement].iter().filter(once).filter(plain).copied())
            * CYCLES_PER_BYTE
    }

    fn bytes<'s>(&self, accesses: impl Iterator<Item = &'s Access>) -> f64 {
        let mut arrays: Vec<_> = accesses
            .filter(|access| access.subscripts.len() > 1 && !self.scop.is_temporary(access.array))
            .map(|access| access.array)
            .collect();
        arrays.sort();
        arrays.dedup();
        arrays.iter().map(|&array| self.scop.arrays[array].element.bytes() as f64).sum()
    }

    /// The cycles per instance in the source's order, where the host may vectorize the innermost loop.
    fn original_cycles(&self, whole: &Work, piece: &Piece) -> f64 {
        let Some(&(depth, extent)) = piece.free.last() else { return 1.0 };
        let (innermost, id) = (Var::Iter(depth), piece.statement);
        let in_loop = |other: StatementId| self.shared_depth(id, other) > depth;
        let axis: Axis =
            (0..whole.pieces.len()).map(|other| (other, Index::from(innermost))).collect();
        let same_outer =
            Cond::all((0..depth).map(|outer| Cond::equal(Var::Iter(outer), Var::Other(outer))));
        let is_recurrence = whole.edges.iter().any(|&edge| {
            let Dependence { source, sink, commutes, .. } = self.dependences[edge.dependence];
            // Vectors load before they store, so reading ahead of the writes is no obstacle.
            let accesses = &self.accesses[source];
            let carries = |access: &&Access| {
                let meets = accesses[0].meets(&access.substitute(&Var::to_other));
                self.occurs(
                    whole,
                    edge,
                    &same_outer.and(meets).and(Cond::lt(0, self.distance(edge, &axis))),
                )
            };
            in_loop(source)
                && in_loop(sink)
                && (source != sink || accesses.iter().any(carries))
                && (!commutes
                    || self.is_exact_extreme(source)
                    || self.accesses[source][0].mentions(&|var| var == innermost))
                && self.occurs(
                    whole,
                    edge,
                    &same_outer.and(Cond::lt(0, self.distance(edge, &axis))),
                )
        });
        let moving = || {
            self.accesses[id]
                .iter()
                .copied()
                .filter(|access| access.mentions(&|var| var == innermost))
        };
        let is_near = |access: &Access| matches!(self.stride(access, innermost), Some(-8..=8));
        let is_innermost = (0..whole.pieces.len())
            .all(|other| !in_loop(other) || self.scop.statements[other].depth() == depth + 1);
        // Cases along the loop are clamped or wrapped subscripts in the source.
        let along = |piece: &Piece| piece.instances.filter(|member| member.uses(innermost));
        let has_cases = whole.pieces.iter().any(|other| {
            self.scop.statements[other.statement].order == self.scop.statements[id].order
                && along(other) != along(piece)
        });
        let vectorizes =
            !is_recurrence && !has_cases && is_innermost && moving().all(is_near) && extent >= 8.0;
        // The host narrows arithmetic on small integers.
        let stored = self.accesses[id]
            .iter()
            .map(|access| self.scop.arrays[access.array].element.bytes())
            .max()
            .unwrap_or(8);
        let is_integer = self
            .scop
            .exprs
            .reachable(self.scop.statements[id].roots())
            .iter()
            .all(|&id| !self.scop.exprs[id].ty.is_float());
        let lanes = self.target.vector_bytes
            / if is_integer { self.widest(id).min(2 * stored) } else { self.widest(id) };
        let setting = match vectorizes {
            true => Setting {
                shape: Shape { rows: 1, vectors: 2, lanes },
                row: None,
                lane: Some(innermost),
                stream: None,
                packed: Vec::new(),
                is_skewed: false,
            },
            false => Setting::new(piece, None, None, Shape::SCALAR),
        };
        let misses = moving().filter(|access| !is_near(access)).count() as f64 * MISS;
        // One row at a time is too short to hide a cache line's split or the loop's edges.
        let traffic = self.bytes(moving().filter(|access| is_near(access))) * CYCLES_PER_BYTE;
        let unaligned = if vectorizes && self.reduces(piece, Var::Iter(0)) { 1.3 } else { 1.0 };
        // A statement beside a recurrence mostly runs in its shadow.
        let waits =
            |piece: &Piece| in_loop(piece.statement) && self.recurrence(piece, innermost) > 0.0;
        let shadow = if is_recurrence && !waits(piece) && whole.pieces.iter().any(waits) {
            0.4
        } else {
            1.0
        };
        let scalar = self.cycles(piece, &Setting::new(piece, None, None, Shape::SCALAR));
        (self.cycles(piece, &setting) * unaligned).min(scalar) * shadow + misses + traffic
    }

    /// The host vectorizes a floating-point maximum only under fast-math flags.
    fn is_exact_extreme(&self, id: StatementId) -> bool {
        matches!(self.scop.reduction(id), Some(Fold::Prefer(_)))
    }

    /// Refuses at once a nest that has nothing to reorder.
    pub(crate) fn check_potential(&self, whole: &Work) -> Result<(), Refusal> {
        let tiny = self.total < 64.0 || whole.pieces.iter().all(|piece| piece.free.len() < 2);
        if tiny && !self.tuning.force { Err(Refusal::NoGain(1.0)) } else { Ok(()) }
    }

    pub(crate) fn finish(self, root: Node) -> Result<Plan, Refusal> {
        let (whole, estimates) = (self.whole(), self.estimates.borrow());
        let (mut before, mut after) = (0.0, 0.0);
        let best = |id: StatementId| {
            estimates
                .iter()
                .filter(|e| e.statement == id)
                .max_by(|a, b| a.instances.total_cmp(&b.instances))
        };
        for piece in &whole.pieces {
            let original = self.original_cycles(&whole, piece);
            let unchanged = || {
                original.max(self.cycles(piece, &Setting::new(piece, None, None, Shape::SCALAR)))
                    * 1.1
            };
            before += piece.volume * original;
            after += piece.volume
                * best(piece.statement)
                    .filter(|e| e.instances * 4.0 > piece.volume)
                    .map_or_else(unchanged, |e| e.cycles);
        }
        let mut plan =
            Plan { worthwhile: Cond::TRUE, root, steps: self.steps.take(), gain: before / after };
        if !self.target.heap && !plan.heap_buffers(self.scop).is_empty() {
            return Err(Refusal::NoHeap);
        }
        if self.tuning.max_emitted.is_some_and(|limit| self.emitted(&plan.root, 1) > limit) {
            return Err(Refusal::TooLarge);
        }
        if self.tuning.force {
            return Ok(plan);
        }
        let (main, mut least) = (whole.main(), OVERHEAD * whole.main().volume / (before - after));
        // A busy statement that stays scalar loses the overlap that it had with its neighbours.
        let is_uneven = whole.heavy().any(|piece| best(piece.statement).is_none());
        let threads_only = plan.gain < if is_uneven { MIN_GAIN * MIN_GAIN } else { MIN_GAIN };
        if threads_only && !(plan.is_parallel() && plan.gain > 0.8) {
            return Err(Refusal::NoGain(plan.gain));
        } else if threads_only {
            least = 1e6;
        }
        let long_enough = whole
            .heavy()
            .find_map(|piece| best(piece.statement).filter(|_| piece.instances == main.instances))
            .into_iter()
            .flat_map(|estimate| &estimate.least)
            .filter_map(|&(var, least)| {
                let (first, last) = self.solver.range(
                    &[(&var.into(), &main.instances)],
                    &whole.context,
                    &Var::is_param,
                )?;
                Some(Cond::le(least, last - first + 1))
            });
        let enough = self.box_size(main, &whole.context).map(|size| Cond::le(least as i64, size));
        plan.worthwhile = Cond::all(long_enough.chain(enough));
        if plan.worthwhile.is_false() { Err(Refusal::NoGain(1.0)) } else { Ok(plan) }
    }

    /// The operations that a node expands to.
    fn emitted(&self, node: &Node, copies: usize) -> usize {
        match node {
            Node::Run(run) => {
                copies
                    * self.scop.exprs.reachable(self.scop.statements[run.statement].roots()).len()
            }
            Node::Tile(tile) => {
                self.emitted(&tile.body, (tile.shape.rows * tile.shape.vectors) as usize)
            }
            _ => {
                10 + node
                    .children()
                    .into_iter()
                    .map(|child| self.emitted(child, copies))
                    .sum::<usize>()
            }
        }
    }
}
