//! Samples a condition on data that lets the source skip whole loops.
//!
//!     for k: if (a[i][k] != 0) for j: c[i][j] += a[i][k] * b[k][j]
//!
//! A plan does the work whether or not it keeps the result, so on sparse data the source wins.
//! The guard therefore asks that the condition holds the first few times.

use crate::Reason;
use polynest_model::*;
use polynest_sets::Solver;
use rustc_hash::FxHashMap;

const SAMPLES: i64 = 8;

pub fn assume_dense(scop: &mut Scop, solver: &Solver) -> Result<(), Reason> {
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
    let checks = sample(scop, &statement, solver).ok_or(Reason::Sparse)?;
    let claim = "the data is dense, so that few loops are skipped";
    scop.assumptions.extend(checks.map(|check| Assumption { claim: claim.into(), check }));
    Ok(())
}

/// That the first few instances exist, and that the condition holds at them.
fn sample(scop: &mut Scop, statement: &Statement, solver: &Solver) -> Option<[Check; 2]> {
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
            point.push(value.substitute(&|var| var.at(&point)));
        }
        Some(point)
    };
    let (first, last) = (corner(0)?, corner(SAMPLES - 1)?);
    let exist =
        Cond::all([&first, &last].map(|point| statement.domain.substitute(&|var| var.at(point))));
    let point = [&first[..varying], &[Index::iter(0)]].concat();
    let mut sampled = FxHashMap::default();
    for id in scop.exprs.reachable([when]) {
        let Expr { op, args, ty } = scop.exprs[id].clone();
        let args: Vec<_> = args.iter().map(|arg| sampled[arg]).collect();
        let (op, args) = match op {
            Op::Load(access) if args.is_empty() => {
                let Array { base: Base::Pointer(pointer, start), strides, .. } =
                    scop.arrays[access.array].clone()
                else {
                    return None;
                };
                let bytes = start
                    + strides
                        .iter()
                        .zip(&access.subscripts)
                        .map(|(stride, s)| stride * s)
                        .sum::<Index>();
                let bytes = scop.exprs.add(
                    Op::Index(bytes.substitute(&|var| var.at(&point))),
                    Vec::new(),
                    Scalar::INDEX,
                );
                (
                    Op::Peek,
                    vec![scop.exprs.apply(Operator::Offset, vec![pointer, bytes], Scalar::Pointer)],
                )
            }
            Op::Load(_) | Op::Peek => return None,
            Op::Apply(operator, _) if operator.has_effects() => return None,
            Op::Index(index) => (Op::Index(index.substitute(&|var| var.at(&point))), args),
            Op::Test(test) => (Op::Test(test.substitute(&|var| var.at(&point))), args),
            op => (op, args),
        };
        sampled.insert(id, scop.exprs.add(op, args, ty));
    }
    let holds = scop.exprs.apply(Operator::Freeze, vec![sampled[&when]], Scalar::BOOL);
    Some([Check::Holds(exist), Check::Each(holds, first[varying].clone(), last[varying].clone())])
}
