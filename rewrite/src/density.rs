//! Tests a condition on data that lets the source skip whole loops.
//!
//!     for k: if (a[i][k] != 0) for j: c[i][j] += a[i][k] * b[k][j]
//!
//! A plan does the work whether or not it keeps the result, so on sparse data the source wins.
//! The guard therefore asks that the condition holds the first few times. Floating-point data
//! that has zeros mostly has many, so there the guard asks for none, and the condition goes.

use polynest_model::*;
use polynest_sets::Solver;
use rustc_hash::FxHashMap;
use std::fmt;

const SAMPLES: i64 = 8;
/// LLVM's code of C's `!=` on floating-point numbers.
const NOT_EQUAL: u8 = 14;

/// The guard cannot test the condition, so the nest is best left alone.
#[derive(Debug)]
pub struct Sparse;

impl fmt::Display for Sparse {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "it skips whole loops depending on data, which may beat running them all")
    }
}

pub fn assume_dense(scop: &Scop, solver: &Solver) -> Result<Option<Rewritten>, Sparse> {
    let skips = |statement: &Statement| {
        let innermost = Var::Iter(statement.depth().wrapping_sub(1));
        statement.depth() > 1
            && statement
                .when
                .is_some_and(|when| !scop.exprs.mentions(when, &|var| var == innermost))
    };
    let skipping = scop.statements.iter().enumerate().filter(|(_, statement)| skips(statement));
    let Some((id, _)) = skipping.max_by_key(|(_, statement)| statement.depth()) else {
        return Ok(None);
    };
    scan(scop, id, solver).or_else(|| sample(scop, id, solver)).map(Some).ok_or(Sparse)
}

/// Assumes that the first few instances exist, and that the condition holds at them.
fn sample(scop: &Scop, id: StatementId, solver: &Solver) -> Option<Rewritten> {
    let statement = &scop.statements[id];
    let when = statement.when?;
    let varying = (0..statement.depth())
        .rfind(|&depth| scop.exprs.mentions(when, &|var| var == Var::Iter(depth)))
        .unwrap_or(0);
    let corner = |ahead: i64| {
        let mut point: Vec<Index> = Vec::new();
        for depth in 0..statement.depth() {
            let outer = |var| !matches!(var, Var::Iter(other) if other >= depth);
            let (first, last) =
                solver.range(&[(&Index::iter(depth), &statement.domain)], &scop.context, &outer)?;
            let value = if depth == varying { (first + ahead).least(&last) } else { first };
            point.push(value.at(&point));
        }
        Some(point)
    };
    let (first, last) = (corner(0)?, corner(SAMPLES - 1)?);
    let exist = Cond::all([&first, &last].map(|point| statement.domain.at(point)));
    // A domain with a stride has gaps between the two, where the source reads nothing.
    let between = Cond::all(
        (0..=varying).map(|depth| Cond::within(&Index::iter(depth), &first[depth], &last[depth])),
    );
    let is_sampled = |var| !matches!(var, Var::Iter(depth) if depth > varying);
    if !solver.covers(&statement.domain, &scop.context.and(&exist).and(between), &is_sampled) {
        return None;
    }
    let probe = Probe { statement: id, fixed: first[..varying].to_vec(), scanned: vec![varying] };
    probed(scop, probe, exist, vec![[first[varying].clone(), last[varying].clone()]])
}

/// Assumes that a number is nowhere zero, if the nest leaves it alone, and drops the condition.
fn scan(scop: &Scop, id: StatementId, solver: &Solver) -> Option<Rewritten> {
    let statement = &scop.statements[id];
    let (when, exprs) = (statement.when?, &scop.exprs);
    let Expr { op: Op::Apply(Operator::FCmp(NOT_EQUAL), _), args, .. } = &exprs[when] else {
        return None;
    };
    if exprs[args[1]].op != Op::Constant(0)
        || exprs.loads([when]).iter().any(|read| scop.is_written(read.array))
    {
        return None;
    }
    let used: Vec<_> = (0..statement.depth())
        .filter(|&depth| exprs.mentions(when, &|var| var == Var::Iter(depth)))
        .collect();
    let renumber = |var| used.iter().position(|&depth| var == Var::Iter(depth)).map(Index::iter);
    let is_kept = |var: Var| !var.is_iter() || renumber(var).is_some();
    let (mut ranges, mut scanned) = (Vec::new(), scop.context.clone());
    for &depth in &used {
        let outer = |var: Var| is_kept(var) && !matches!(var, Var::Iter(other) if other >= depth);
        let (first, last) =
            solver.range(&[(&Index::iter(depth), &statement.domain)], &scop.context, &outer)?;
        scanned = scanned.and(Cond::within(&Index::iter(depth), &first, &last));
        ranges.push([first, last].map(|bound| bound.substitute(&renumber)));
    }
    let runs = solver.project(&statement.domain, &Var::is_param);
    if !solver.covers(&statement.domain, &scanned.and(&runs), &is_kept) {
        return None;
    }
    let probe = Probe { statement: id, fixed: Vec::new(), scanned: used };
    let Rewritten { mut scop, witness } = probed(scop, probe, runs, ranges)?;
    let always = scop.exprs.constant(1, Scalar::BOOL);
    for other in &mut scop.statements {
        if other.when == Some(when) && solver.implies(&scop.context.and(&other.domain), &scanned) {
            other.when = None;
            other.value = scop.exprs.rebuild(other.value, &mut |id, expr| match expr.op {
                Op::Load(_) if expr.args == [always] => Expr { args: Vec::new(), ..expr },
                _ if id == when => Expr { op: Op::Constant(1), args: Vec::new(), ..expr },
                _ => expr,
            });
        }
    }
    Some(Rewritten { scop, witness })
}

/// Has the guard require `given`, and then the statement's condition all over `ranges`.
fn probed(scop: &Scop, probe: Probe, given: Cond, ranges: Vec<[Index; 2]>) -> Option<Rewritten> {
    let statement = &scop.statements[probe.statement];
    let mut point = probe.fixed.clone();
    point.resize(statement.depth(), Index::default());
    for (n, &depth) in probe.scanned.iter().enumerate() {
        point[depth] = Index::iter(n);
    }
    let mut scop = scop.clone();
    let holds = at_point(&mut scop, statement.when?, &point)?;
    let claim = "the data is dense, so that few loops are skipped";
    let checks = [Check::Holds(given), Check::Each(holds, ranges)];
    scop.assumptions.extend(checks.map(|check| Assumption { claim: claim.into(), check }));
    Some(Rewritten { scop, witness: Witness::Probed(probe) })
}

/// A statement's condition at a point, as the guard can compute it.
fn at_point(scop: &mut Scop, when: ExprId, point: &[Index]) -> Option<ExprId> {
    let mut sampled = FxHashMap::default();
    for id in scop.exprs.reachable([when]) {
        let Expr { op, args, ty } = scop.exprs[id].clone();
        let args: Vec<_> = args.iter().map(|arg| sampled[arg]).collect();
        let (op, args) = match op {
            Op::Load(access) if args.is_empty() => {
                let (pointer, bytes) = scop.address(&access)?;
                let bytes = scop.exprs.add(Op::Index(bytes.at(point)), Vec::new(), Scalar::INDEX);
                (
                    Op::Peek,
                    vec![scop.exprs.apply(Operator::Offset, vec![pointer, bytes], Scalar::Pointer)],
                )
            }
            Op::Load(_) | Op::Peek => return None,
            Op::Apply(operator, _) if operator.has_effects() => return None,
            Op::Index(index) => (Op::Index(index.at(point)), args),
            Op::Test(test) => (Op::Test(test.at(point)), args),
            op => (op, args),
        };
        sampled.insert(id, scop.exprs.add(op, args, ty));
    }
    Some(scop.exprs.apply(Operator::Freeze, vec![sampled[&when]], Scalar::BOOL))
}
