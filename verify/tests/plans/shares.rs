//! Reductions in lanes. The interpreter's hashes do not commute, so only verdicts are checked.

use crate::build::*;
use polynest_model::*;
use polynest_verify::{Breach, Fault};

/// `for i: s[0] = s[0] op A[i]`, or with `s[i]` for `A[i]`, in four lanes with shares of `s[held]`.
fn total(operator: Operator, operand: ArrayId, held: i64) -> Case {
    let mut scop = scop(&["n"], &["s", "A"]);
    let ([n], [i], [c0]) = (variables(Var::Param), variables(Var::Iter), variables(Var::Loop));
    let cells = [cell(0, [&0.into()]), cell(operand, [&i])];
    assign(&mut scop, &[0, 0], below(&i, &n), cells[0].clone(), &[]);
    let args = cells.iter().map(|side| load(&mut scop, side)).collect();
    let ty = if operator == Operator::FAdd { Scalar::Double } else { Scalar::INDEX };
    scop.statements[0].value = scop.exprs.apply(operator, args, ty);

    let place = &c0 + Var::Lane;
    let body = tile(1, 4, Axis::new(), along(&i - &c0), run(0, [&place], &Cond::lt(&place, &n)));
    let shares = Shares { cell: cell(0, [&held.into()]), statements: vec![0] };
    let root = Node::Accumulate(shares, Box::new(each(0, along(&i), (0, &n - 1), 4, body)));
    Case { scop, root }
}

#[test]
fn lanes_of_a_sum_need_shares() {
    let case = total(Operator::Add, 1, 0);
    assert_eq!(case.verdict(), Ok(()));
    let bare = Case { root: case.root.children()[0].clone(), ..case };
    assert!(matches!(bare.verdict(), Err(Fault::Dependence(c)) if c.breach == Breach::Lockstep));
}

#[test]
fn wrong_shares_are_refused() {
    assert!(matches!(total(Operator::FAdd, 1, 0).verdict(), Err(Fault::Malformed(_))));
    assert!(matches!(total(Operator::Add, 1, 0).parallel(0).verdict(), Err(Fault::Malformed(_))));
    assert_eq!(total(Operator::Add, 0, 0).verdict(), Err(Fault::Aliased("s".into())));
    assert_eq!(total(Operator::Add, 1, 1).verdict(), Err(Fault::Aliased("s".into())));
}
