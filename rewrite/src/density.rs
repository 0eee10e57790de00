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

pub fn assume_dense(scop: &mut Scop, solver: &Solver) -> Result<(), Sparse> {
    let skips = |statement: &&Statement| {
        let innermost = Var::Iter(statement.depth().wrapping_sub(1));
        statement.depth() > 1
            && statement
                .when
                .is_some_and(|when| !scop.exprs.mentions(when, &|var| var == innermost))
    };
    let Some(statement) = scop.statements.iter().filter(skips).max_by_key(|s| s.depth()).cloned()
    else {
        return Ok(());
    };
    let checks = scan(scop, &statement, solver).or_else(|| sample(scop, &statement, solver));
    let checks = checks.ok_or(Sparse)?.into_iter();
    let claim = "the data is dense, so that few loops are skipped";
    scop.assumptions.extend(checks.map(|check| Assumption { claim: claim.into(), check }));
    Ok(())
}

/// That the first few instances exist, and that the condition holds at them.
fn sample(scop: &mut Scop, statement: &Statement, solver: &Solver) -> Option<Vec<Check>> {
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
    let holds = at_point(scop, when, &[&first[..varying], &[Index::iter(0)]].concat())?;
    Some(vec![
        Check::Holds(exist),
        Check::Each(holds, vec![[first[varying].clone(), last[varying].clone()]]),
    ])
}

/// That a number is nowhere zero, if the nest leaves it alone. Drops the condition from the nest.
fn scan(scop: &mut Scop, statement: &Statement, solver: &Solver) -> Option<Vec<Check>> {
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
    if !solver.covers(&statement.domain, &scanned.and(&runs).without_cases(), &is_kept) {
        return None;
    }
    let point: Vec<_> = (0..statement.depth())
        .map(|depth| renumber(Var::Iter(depth)).unwrap_or_default())
        .collect();
    let holds = at_point(scop, when, &point)?;
    let always = scop.exprs.constant(1, Scalar::BOOL);
    for other in &mut scop.statements {
        if other.when == Some(when)
            && solver.implies(&scop.context.and(&other.domain), &scanned.without_cases())
        {
            other.when = None;
            other.value = scop.exprs.rebuild(other.value, &mut |id, expr| match expr.op {
                Op::Load(_) if expr.args == [always] => Expr { args: Vec::new(), ..expr },
                _ if id == when => Expr { op: Op::Constant(1), args: Vec::new(), ..expr },
                _ => expr,
            });
        }
    }
    Some(vec![Check::Holds(runs), Check::Each(holds, ranges)])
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
