//! Finds each 64-bit parameter that generated code takes for a number under its range check.
//!
//! Sums and products may wrap, as they do in the source. Comparisons and quotients may not.

use super::*;
use polynest_model::*;

/// Beyond this, the difference of two numbers could overflow.
const LARGEST: i64 = 1 << 61;

pub fn check<'m>(scop: &Scop, solver: &Solver) -> Result<(), Decline<'m>> {
    let checked = scop.assumptions.iter().flat_map(|assumption| match &assumption.check {
        Check::Holds(condition) => condition.conjuncts(),
        _ => &[],
    });
    let bounds: Vec<_> =
        checked.filter(|member| member.index().is_some_and(|i| i.size() == 2)).collect();
    for param in numbers(scop) {
        let var = Var::Param(param);
        if scop.exprs[scop.params[param].value].ty != Scalar::INDEX {
            continue;
        }
        let own =
            Cond::all(bounds.iter().filter(|bound| bound.uses(var)).map(|&bound| bound.clone()));
        let range = Cond::within(&var.into(), -LARGEST, LARGEST);
        // Mostly the check is spelled out, and needs no solver.
        if own.and(&range) != own && !solver.implies(&scop.context.and(own), &range) {
            return Err(finding("a 64-bit parameter has no range check", None));
        }
    }
    Ok(())
}

fn numbers(scop: &Scop) -> Vec<usize> {
    Param::visited_by(|found| {
        let in_expr = |expr: &Expr| match &expr.op {
            Op::Test(test) => test.mentions(found),
            Op::Index(index) => index.atoms().any(|atom| match atom {
                Atom::Var(_) => false,
                // Its sides may wrap.
                Atom::Select(cases) => cases.0.mentions(found),
                _ => atom.mentions(found),
            }),
            _ => false,
        };
        (0..scop.statements.len()).any(|id| {
            scop.statements[id].domain.mentions(found)
                || scop.accesses(id).iter().any(|access| access.mentions(found))
                || scop.exprs_of(id).any(|(_, expr)| in_expr(expr))
        })
    })
}
