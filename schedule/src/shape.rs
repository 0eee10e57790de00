//! Chooses a register tile: its vector loop, its jammed loop, its size and what to pack.

use super::*;
use crate::axes::single_iterator;
use crate::cost::Setting;
use crate::skewing::JAMMED_ROWS;
use crate::work::Piece;

/// Rows of a matrix without reuse that are walked side by side.
pub(crate) const STREAMS: i64 = 8;

#[derive(Clone)]
pub(crate) struct Choice {
    pub row: Option<Axis>,
    pub lane: Option<Axis>,
    /// The other parallel axes, outermost first.
    pub outer: Vec<Axis>,
    pub shape: Shape,
    /// The main statement's operands to pack: those that all rows share, and those that all lanes do.
    pub panels: Vec<ExprId>,
    pub slivers: Vec<ExprId>,
    /// The cache tile along the outermost streamed loop.
    pub stream_tile: Option<i64>,
    pub is_contiguous: bool,
    /// For all the work.
    pub cycles: f64,
}

impl Planner<'_> {
    /// The cheapest tile over the work's parallel axes, if it has any.
    pub(crate) fn choose(&self, work: &Work) -> Option<Choice> {
        let axes = self.parallel_axes(work);
        let fits = |axis: &&Axis| {
            work.heavy()
                .all(|piece| single_iterator(&piece.solved(&axis[&piece.statement])).is_some())
        };
        // Along a loop that only repeats the nest, all lanes would compute the same.
        let moves = |axis: &&Axis| {
            let is_moved = |access: &&Access, piece: &Piece| {
                access.mentions(&|var| var.is_iter() && axis[&piece.statement].uses(var))
            };
            work.pieces.iter().any(|piece| {
                self.accesses[piece.statement]
                    .iter()
                    .any(|access| !self.scop.is_temporary(access.array) && is_moved(access, piece))
                    || self.counts(piece, axis)
            })
        };
        let only_scalars = work
            .pieces
            .iter()
            .flat_map(|piece| &self.accesses[piece.statement])
            .all(|access| self.scop.is_temporary(access.array));
        let options = || {
            axes.iter()
                .rev()
                .filter(fits)
                .filter(|axis| only_scalars || moves(axis))
                .map(Some)
                .chain([None])
        };
        let mut best: Option<Choice> = None;
        for (lane, row) in options()
            .flat_map(|lane| options().map(move |row| (lane, row)))
            .filter(|(lane, row)| lane != row)
        {
            self.solver.status().ok()?;
            let outer =
                axes.iter().filter(|axis| ![lane, row].contains(&Some(axis))).cloned().collect();
            let (shape, panels, slivers) = (Shape::SCALAR, Vec::new(), Vec::new());
            let mut choice = Choice {
                row: row.cloned(),
                lane: lane.cloned(),
                outer,
                shape,
                panels,
                slivers,
                stream_tile: None,
                is_contiguous: false,
                cycles: 0.0,
            };
            self.choose_packing(work, &mut choice);
            for shape in self.shapes(work, &choice) {
                let choice = Choice { shape, ..choice.clone() };
                let Some((cycles, is_contiguous)) = self.rate(work, &choice) else { continue };
                if best.as_ref().is_none_or(|best| cycles < best.cycles * 0.985) {
                    best = Some(Choice { cycles, is_contiguous, ..choice });
                }
            }
        }
        let mut best = best?;
        best.stream_tile = self.stream_tile(work, &best);
        Some(best)
    }

    /// Whether a piece computes with an axis's value itself.
    fn counts(&self, piece: &Piece, axis: &Axis) -> bool {
        self.scop
            .exprs_of(piece.statement)
            .map(|(_, expr)| expr)
            .filter(|expr| expr.access().is_none())
            .any(|expr| expr.mentions(&|var| var.is_iter() && axis[&piece.statement].uses(var)))
    }

    /// From small to large.
    fn shapes(&self, work: &Work, choice: &Choice) -> Vec<Shape> {
        let widest = work.heavy().map(|piece| self.widest(piece.statement)).max().unwrap_or(8);
        let lanes = if choice.lane.is_some() { self.target.vector_bytes / widest } else { 1 };
        let setting = self.setting(work.main(), choice);
        let streams = setting.stream.is_some();
        let sizes = |axis: &Option<Axis>, unit: i64, wanted: Option<i64>, all: &[i64]| match axis {
            None => vec![1],
            Some(_) if self.is_cold(work) => all[..1].to_vec(),
            Some(axis) => wanted.map_or(
                all.iter()
                    .copied()
                    .filter(|&n| n == all[0] || (n * unit) as f64 <= work.extent(axis))
                    .collect(),
                |n| vec![n],
            ),
        };
        let crosses = |var| {
            self.accesses[work.main().statement][1..].iter().any(|a| {
                self.stride(a, var) == Some(1)
                    && self.stride(a, setting.lane.unwrap_or(var)).is_none_or(|s| s.abs() > 2)
            })
        };
        let transposes = !streams && setting.row.is_some_and(crosses);
        // Short loops tend to be multiples of four.
        let is_short = choice.lane.is_some()
            && choice.row.as_ref().is_some_and(|row| (9.0..=48.0).contains(&work.extent(row)));
        if !streams && !transposes && self.shares_rows(work, choice) {
            // The rows of a cube are short, and a wider tile would have longer edges.
            let vectors =
                self.tuning.vectors.unwrap_or(if choice.outer.is_empty() { 2 } else { 1 });
            return vec![Shape { rows: self.tuning.rows.unwrap_or(JAMMED_ROWS), vectors, lanes }];
        }
        let square = [lanes.min(16)];
        let rows = sizes(
            &choice.row,
            1,
            self.tuning.rows,
            if transposes {
                &square
            } else if is_short {
                &[2, 4]
            } else {
                &[2, 3, 4, 6, 8]
            },
        );
        let vectors = sizes(
            &choice.lane,
            lanes,
            self.tuning.vectors,
            if transposes {
                &[1]
            } else if streams {
                &[1, 2, 4, 8]
            } else {
                &[1, 2, 4]
            },
        );
        if lanes < 2 && choice.lane.is_some()
            || !streams
                && (!transposes || self.is_cold(work))
                && choice.row.is_some()
                && self.tuning.rows.is_none()
        {
            return Vec::new();
        }
        rows.iter()
            .flat_map(|&rows| vectors.iter().map(move |&vectors| Shape { rows, vectors, lanes }))
            .collect()
    }

    /// Whether the rows are those that a time tile advances together.
    pub(crate) fn shares_rows(&self, work: &Work, choice: &Choice) -> bool {
        let (Some(row), Some(_)) = (&choice.row, &choice.lane) else { return false };
        work.reuse > 1.0 && work.extent(row) == JAMMED_ROWS as f64 && !self.is_cold(work)
    }

    /// The bytes in the widest number that a statement varies.
    pub(crate) fn widest(&self, statement: StatementId) -> i64 {
        let (statement, exprs) = (&self.scop.statements[statement], &self.scop.exprs);
        let data = exprs.depending_on(statement.roots(), |expr| expr.access().is_some());
        self.solver.spend(data.len());
        let numbers = data.iter().map(|&id| exprs[id].ty).filter(|&ty| ty != Scalar::Pointer);
        let stored = self.scop.arrays[statement.target.array].element;
        numbers.map(Scalar::bytes).fold(stored.bytes(), i64::max)
    }

    pub(crate) fn setting(&self, piece: &Piece, choice: &Choice) -> Setting {
        let mut setting =
            Setting::new(piece, choice.row.as_ref(), choice.lane.as_ref(), choice.shape);
        let is_outer =
            |var: &Var| choice.outer.iter().any(|axis| axis[&piece.statement].uses(*var));
        let streams =
            piece.free.iter().map(|entry| Var::Iter(entry.0)).filter(|var| !is_outer(var));
        setting.stream =
            streams.map(Some).rfind(|var| ![setting.row, setting.lane].contains(var)).flatten();
        setting.packed = [&choice.panels[..], &choice.slivers].concat();
        setting
    }

    /// Packed panels need a cache tile. So does a tall matrix, which is otherwise walked by columns.
    fn stream_tile(&self, work: &Work, choice: &Choice) -> Option<i64> {
        let (main, setting) = (work.main(), self.setting(work.main(), choice));
        let streams = self.streams(main, choice);
        let (&(outermost, extent), inner) = streams.split_first()?;
        let size = if choice.panels.is_empty() {
            let walks = |access: &&Access| {
                access
                    .subscripts
                    .iter()
                    .any(|s| single_iterator(&main.solved(s)) == Some(outermost))
                    && self.stride(access, outermost).is_none_or(|s| s.abs() > 64)
                    && access.mentions(&|var| Some(var) == setting.lane)
            };
            (inner.is_empty() && extent > 64.0 && self.accesses[main.statement].iter().any(walks))
                .then_some(if choice.is_contiguous { STREAMS } else { 8 * STREAMS })?
        } else {
            let inner: f64 = inner.iter().map(|entry| entry.1.min(32.0)).product();
            ((self.panel_depth(choice) as f64 / inner) as i64).max(1)
        };
        let size = self.tuning.stream_tile.filter(|_| work.blocked == 0).unwrap_or(size);
        (extent > 1.5 * size as f64).then_some(size)
    }

    /// A piece's iterators that are neither parallel axes nor fixed, with their trip counts.
    pub(crate) fn streams(&self, piece: &Piece, choice: &Choice) -> Vec<(Var, f64)> {
        let axes = || choice.outer.iter().chain(&choice.row).chain(&choice.lane);
        let free = piece.free.iter().map(|&(depth, extent)| (Var::Iter(depth), extent));
        free.filter(|entry| !axes().any(|axis| piece.solved(&axis[&piece.statement]).uses(entry.0)))
            .collect()
    }

    /// The main piece's outermost streamed loop, if all the statements can be tiled along it.
    pub(crate) fn stream_axis(&self, work: &Work, choice: &Choice) -> Option<Axis> {
        let (main, (outermost, _)) = (work.main(), *self.streams(work.main(), choice).first()?);
        let is_it = |axis: &Axis| {
            axis[&main.statement].uses(outermost)
                && work.pieces.iter().all(|p| p.spans(&axis[&p.statement]))
                && self.is_forward(work, axis)
        };
        self.common_axes(work, &is_it).pop()
    }
}
