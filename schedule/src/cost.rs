//! Estimates the cycles that one instance takes in a register tile.
//!
//! The machine issues two vector operations and two loads per cycle. A tile is bound by those, or
//! by the latency of a recurrence. Only ratios matter.

use super::*;
use crate::axes::single_iterator;
use crate::work::Piece;
use std::collections::{BTreeMap, BTreeSet};

/// What moving a byte from beyond the private caches costs.
pub(crate) const CYCLES_PER_BYTE: f64 = 1.0 / 24.0;

/// How one statement is laid over a tile.
#[derive(Clone)]
pub(crate) struct Setting {
    pub shape: Shape,
    pub row: Option<Var>,
    pub lane: Option<Var>,
    /// The innermost loop in the tile.
    pub stream: Option<Var>,
    /// Operands that come from a buffer.
    pub packed: Vec<ExprId>,
    /// Whether each row or lane runs a step behind the one before.
    pub is_skewed: bool,
}

/// What one step of a tile takes.
#[derive(Default)]
pub(crate) struct Demand {
    pub operations: f64,
    pub loads: f64,
    pub stores: f64,
    pub latency: f64,
    pub registers: i64,
    /// Whether it runs on the integer units, which are more and have more load ports.
    pub is_integer: bool,
    /// Whether every vector is one piece of memory.
    pub is_scattered: bool,
}

impl Setting {
    pub fn new(piece: &Piece, row: Option<&Axis>, lane: Option<&Axis>, shape: Shape) -> Setting {
        let [row, lane] =
            [row, lane].map(|axis| single_iterator(&piece.solved(axis?.get(&piece.statement)?)));
        let mut streams = piece.free.iter().map(|entry| Some(Var::Iter(entry.0)));
        Setting {
            shape,
            row,
            lane,
            stream: streams.rfind(|var| ![row, lane].contains(var)).flatten(),
            packed: Vec::new(),
            is_skewed: false,
        }
    }
}

impl Demand {
    pub fn cycles(&self) -> f64 {
        // The last term breaks ties in favour of fewer loads, which also miss less.
        let (scale, memory) =
            (if self.is_integer { 0.5 } else { 1.0 }, self.loads * 0.5 + self.stores * 0.75);
        (self.operations.max(memory) * scale).max(self.latency) + 0.1 * scale * self.loads + 0.5
    }
}

impl Planner<'_> {
    pub(crate) fn cycles(&self, piece: &Piece, setting: &Setting) -> f64 {
        self.demand(piece, setting).cycles() / (setting.shape.rows * setting.shape.width()) as f64
    }

    pub(crate) fn scalar_cycles(&self, work: &Work) -> f64 {
        work.pieces
            .iter()
            .map(|piece| {
                piece.volume * self.cycles(piece, &Setting::new(piece, None, None, Shape::SCALAR))
            })
            .sum()
    }

    /// How many elements an access moves per step of an iterator, if that is a constant.
    pub(crate) fn stride(&self, access: &Access, iterator: Var) -> Option<i64> {
        let Array { element, base, strides, .. } = &self.scop.arrays[access.array];
        self.solver.spend(2 * access.subscripts.len());
        let slopes: Vec<_> = access
            .subscripts
            .iter()
            .map(|subscript| subscript.slope(iterator))
            .collect::<Option<_>>()?;
        match base {
            Base::Temporary => Some(slopes.iter().any(|slope| !slope.is_zero()).into()),
            Base::Rows(..) if !slopes[0].is_zero() => None,
            _ => slopes
                .iter()
                .zip(strides)
                .map(|(slope, stride)| slope * stride)
                .sum::<Index>()
                .div_exact(element.bytes())?
                .as_constant(),
        }
    }

    /// Whether all of a piece's accesses stand still or walk through memory along a function.
    pub(crate) fn is_contiguous(&self, piece: &Piece, along: &Index) -> bool {
        single_iterator(along).is_some_and(|var| {
            self.accesses[piece.statement]
                .iter()
                .all(|access| matches!(self.stride(access, var), Some(-1..=1)))
        })
    }

    /// Whether an operand's loads stand still or go forward through memory along an iterator.
    pub(crate) fn walks(&self, operand: ExprId, iterator: Var) -> bool {
        let loads = self.scop.exprs.loads([operand]);
        loads.iter().all(|access| matches!(self.stride(access, iterator), Some(0 | 1)))
    }

    /// Whether each expression of a statement changes with an iterator.
    pub(crate) fn changes(
        &self,
        statement: StatementId,
        iterator: Option<Var>,
    ) -> BTreeMap<ExprId, bool> {
        let mut changes = BTreeMap::new();
        for (id, expr) in self.scop.exprs_of(statement) {
            changes.insert(
                id,
                expr.mentions(&|var| Some(var) == iterator)
                    || expr.args.iter().any(|arg| changes[arg]),
            );
        }
        // Every estimate starts here, and then passes over the same expressions a few times.
        self.solver.spend(2 * changes.len());
        changes
    }

    pub(crate) fn demand(&self, piece: &Piece, setting: &Setting) -> Demand {
        let (statement, Shape { rows, vectors, lanes }) =
            (&self.scop.statements[piece.statement], setting.shape);
        let [by_row, by_lane, by_stream] = [setting.row, setting.lane, setting.stream]
            .map(|var| self.changes(piece.statement, var));
        let target = &statement.target;
        let is_sure = |id: &ExprId| {
            self.scop.exprs[*id].access() == Some(target) && self.scop.exprs[*id].args.is_empty()
        };
        let may_keep = statement.when.is_none()
            || self.scop.is_temporary(target.array)
            || by_row.keys().any(is_sure);
        let is_kept =
            may_keep && setting.stream.is_some_and(|stream| !target.mentions(&|var| var == stream));
        let scatter = |access: &Access| match setting
            .lane
            .map_or(Some(0), |lane| self.stride(access, lane))
        {
            Some(0 | 1) => 1.0,
            Some(-1 | 2) => 2.0,
            // Each lane walks a row of its own, so blocks of them are transposed.
            _ if rows == 1
                && setting
                    .stream
                    .is_some_and(|stream| matches!(self.stride(access, stream), Some(1 | -1))) =>
            {
                2.0 + lanes as f64 / 4.0
            }
            _ => 1.5 * lanes as f64,
        };
        // A block that is contiguous along the rows is loaded that way, and transposed in registers.
        let transposes = |access: &Access| {
            setting.shape.can_transpose()
                && setting.row.is_some_and(|row| self.stride(access, row) == Some(1))
        };
        let gather = |access: &Access| {
            if transposes(access) { scatter(access).min(2.0) } else { scatter(access) }
        };
        let mut demand =
            Demand { registers: if is_kept { rows * vectors + 1 } else { 4 }, ..Demand::default() };
        demand.is_integer = lanes == 1 && !self.scop.arrays[target.array].element.is_float();
        // Without masks, each lane of a conditional access is a branch.
        let branches = |access: &Access, is_conditional: bool| {
            let bytes = self.scop.arrays[access.array].element.bytes();
            let is_masked = self.target.masked_bytes.is_some_and(|narrowest| bytes >= narrowest);
            match lanes {
                _ if !is_conditional || rows * lanes == 1 => 0.0,
                1 => 3.0,
                _ if is_masked => 0.0,
                _ => 3.0 * lanes as f64,
            }
        };
        if !is_kept {
            demand.stores = (rows * vectors) as f64
                * (scatter(target) + branches(target, statement.when.is_some()));
        }
        demand.is_scattered = scatter(target) > 2.0;
        let (mut pending, mut seen) = (Vec::from_iter(statement.roots()), BTreeSet::new());
        let reads_own = self.scop.readers_of_target(statement);
        let mut windowed = BTreeSet::from([target.array]);
        while let Some(id) = pending.pop() {
            if !seen.insert(id) {
                continue;
            }
            let expr = &self.scop.exprs[id];
            let count = (if by_row[&id] { rows } else { 1 }
                * if by_lane[&id] { vectors } else { 1 }) as f64;
            let is_own = expr.access() == Some(target);
            if !(by_row[&id]
                || by_lane[&id]
                || by_stream[&id]
                || is_kept && reads_own.contains(&id))
            {
                demand.registers += i64::from(expr.ty != Scalar::BOOL);
                continue;
            }
            let is_packed = setting.packed.contains(&id);
            if (is_packed || expr.access().is_some()) && !is_own && !by_row[&id] && rows > 1 {
                demand.registers += count as i64;
            }
            match &expr.op {
                _ if is_packed => demand.loads += count,
                Op::Load(_) if is_own && is_kept => {}
                // A wavefront has all but one of an array's neighbouring cells in registers.
                Op::Load(access)
                    if setting.is_skewed && lanes > 1 && !windowed.insert(access.array) =>
                {
                    demand.operations += 0.3 * count
                }
                Op::Load(access) => {
                    demand.loads +=
                        count * (gather(access) + branches(access, !expr.args.is_empty()));
                    demand.is_scattered |= gather(access) > 2.0;
                }
                Op::Peek => demand.loads += count * if by_lane[&id] { 2 * lanes } else { 1 } as f64,
                Op::Apply(operator, _) => {
                    demand.operations +=
                        count * timing(operator, expr.ty, if by_lane[&id] { lanes } else { 1 }).0
                }
                _ => demand.operations += count * 0.5,
            }
            let rare = self.scop.exprs.is_repair(id).then(|| &expr.args[1]);
            pending.extend(expr.args.iter().filter(|&arg| !is_packed && Some(arg) != rare));
        }
        demand.registers += i64::from(!self.target.fused_multiply_add);
        demand.latency = setting.stream.map_or(0.0, |stream| self.recurrence(piece, stream));
        demand
    }

    /// The latency from reading what an earlier step of `stream` wrote to writing again.
    pub(crate) fn recurrence(&self, piece: &Piece, stream: Var) -> f64 {
        let statement = &self.scop.statements[piece.statement];
        let is_carried = |access: &Access| {
            let in_line = access
                .subscripts
                .iter()
                .zip(&statement.target.subscripts)
                .all(|(a, b)| a == b || a.uses(stream));
            let stays = !access.mentions(&|var| var == stream);
            let rewritten = access.array == statement.target.array
                && in_line
                && (stays || *access != statement.target);
            rewritten
                || stays
                    && self.scop.is_temporary(access.array)
                    && self
                        .scop
                        .statements
                        .iter()
                        .any(|s| s.target == *access && s.depth() == statement.depth())
        };
        let mut chains: BTreeMap<ExprId, f64> = BTreeMap::new();
        for id in self.scop.exprs.reachable([statement.value]) {
            let expr = &self.scop.exprs[id];
            let longest =
                expr.args.iter().filter_map(|arg| chains.get(arg).copied()).reduce(f64::max);
            match (&expr.op, longest) {
                (Op::Load(access), _) if is_carried(access) => chains.insert(id, 0.0),
                (Op::Apply(operator, _), Some(longest)) => {
                    chains.insert(id, longest + timing(operator, expr.ty, 1).1)
                }
                _ => None,
            };
        }
        chains.get(&statement.value).copied().unwrap_or(0.0)
    }
}

/// The cycles between two of an operation, and its latency.
fn timing(operator: &Operator, ty: Scalar, lanes: i64) -> (f64, f64) {
    use Operator::*;
    let each = lanes as f64;
    match operator {
        FNeg | Freeze | BitCast => (0.0, 0.0),
        FDiv => (4.0 + each / 4.0, 13.0),
        _ if operator.is_square_root() => (7.0 + each / 2.0, 18.0),
        // A vector is taken apart for the calls, and no register survives them.
        _ if operator.is_call() => (if lanes > 1 { 32.0 } else { 25.0 } * each, 0.0),
        SDiv | UDiv | SRem | URem => (2.0 * each, 12.0),
        ComplexProduct(_) => (1.0, 0.0),
        Mul => (0.5, 3.0),
        FAdd | FSub => (0.4, 2.0),
        _ if ty.is_float() => (0.5, 4.0),
        _ => (0.3, 1.0),
    }
}
