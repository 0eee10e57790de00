//! Plans of the kinds that the scheduler makes, which must be accepted.

use crate::build::*;
use crate::interpreter;
use polynest_model::*;

pub const ALL: [fn() -> Case; 7] =
    [product, skewed_stencil, wavefront, row_sums, minimum, split_rows, pairs];

/// `C[i][j] = 0; for k: C[i][j] += A[i][k] * B[k][j]`, tiled, packed, with masked edges.
pub fn product() -> Case {
    let mut scop = scop(&["n", "m", "p"], &["C", "A", "B"]);
    let ([n, m, p], [i, j, k]) = (variables(Var::Param), variables(Var::Iter));
    let [c0, c1, c2, c3, c4] = variables(Var::Loop);
    let (c, b, plane) = (cell(0, [&i, &j]), cell(2, [&k, &j]), below(&i, &n).and(below(&j, &m)));
    assign(&mut scop, &[0, 0, 0], plane.clone(), c.clone(), &[]);
    let reads = [c.clone(), cell(1, [&i, &k]), b.clone()];
    assign(&mut scop, &[0, 0, 1, 0], plane.and(below(&k, &p)), c, &reads);

    let (last_j, last_k) = ((&c0 + 3).least(&(&m - 1)), (&c1 + 2).least(&(&p - 1)));
    let (row, column) = (&c2 + Var::Row, &c3 + Var::Lane);
    let registers = |mask: Cond| {
        let stream = each(4, along(&k), (&c1, &last_k), 1, run(1, [&row, &column, &c4], &mask));
        let body = keep(cell(0, [&row, &column]), &mask, false, stream);
        Box::new(tile(2, 2, along(&i - &c2), along(&j - &c3), body))
    };
    let full = Cond::lt(&c2 + 1, &n).and(Cond::le(&c3 + 1, &last_j));
    let edge = Cond::lt(&row, &n).and(Cond::le(&column, &last_j));
    let body = Node::If(full, registers(Cond::TRUE), registers(edge));
    let body = each(2, along(&i), (0, &n - 1), 2, each(3, along(&j), (&c0, &last_j), 2, body));
    let copy = run(1, [&0.into(), &c3, &c2], &Cond::TRUE);
    let cells = Cond::within(&j, &c0, &last_j).and(Cond::within(&k, &c1, &last_k));
    let pack = Node::Pack(Box::new(Pack {
        cells: part(1, cells.and(Cond::zero(i.clone()))),
        value: load(&mut scop, &b),
        layout: Layout { extents: vec![extent(2, &c1, 3), extent(1, &c0, 4)], panel: Some(2) },
        fill: each(2, along(&k), (&c1, &last_k), 1, each(3, along(&j), (&c0, &last_j), 1, copy)),
        body,
    }));
    let update = each(0, along(&j), (0, &m - 1), 4, each(1, along(&k), (0, &p - 1), 3, pack));
    let clear = each(1, along(&j), (0, &m - 1), 1, run(0, [&c0, &c1], &Cond::TRUE));
    let clear = each(0, along(&i), (0, &n - 1), 1, clear);
    Case { scop, root: sequence([(0, clear), (1, update)]) }.parallel(0)
}

/// `for s, i: A[i] = A[i - 1] + A[i] + A[i + 1]`
fn stencil() -> Scop {
    let mut scop = scop(&["steps", "n"], &["A"]);
    let ([steps, n], [s, i]) = (variables(Var::Param), variables(Var::Iter));
    let reads = [-1, 0, 1].map(|offset| cell(0, [&(&i + offset)]));
    assign(&mut scop, &[0, 0, 0], below(&s, &steps).and(below(&i, &n)), cell(0, [&i]), &reads);
    scop
}

pub fn skewed_stencil() -> Case {
    skewed_by(1)
}

/// Tiles of 2 steps by 3 values of `i + skew * s`.
pub fn skewed_by(skew: i64) -> Case {
    let ([steps, n], [s, i]) = (variables(Var::Param), variables(Var::Iter));
    let [c0, c1, c2, c3] = variables(Var::Loop);
    let (slant, start) = (along(&i + &s * skew), &c2 * skew);
    let body = run(0, [&c2, &(&c3 - &start)], &Cond::TRUE);
    let points = (c1.greatest(&start), (&c1 + 2).least(&(&start + &n - 1)));
    let body = each(3, slant.clone(), points, 1, body);
    let body = each(2, along(&s), (&c0, (&c0 + 1).least(&(&steps - 1))), 1, body);
    let mut body = each(1, slant, (&c0 * skew, (&c0 + 1) * skew + &n - 1), 3, body);
    if let Node::Loop(tiles) = &mut body {
        tiles.origin = Origin::Grid(0.into());
    }
    Case { scop: stencil(), root: each(0, along(&s), (0, &steps - 1), 2, body) }
}

pub fn wavefront() -> Case {
    wavefront_by(2)
}

/// Three steps in three lanes, each `lag` cells behind the one before.
pub fn wavefront_by(lag: i64) -> Case {
    let ([steps, n], [s, i]) = (variables(Var::Param), variables(Var::Iter));
    let [c0, c1] = variables(Var::Loop);
    let (step, place) = (&c0 + Var::Lane, &c1 - Index::from(Var::Lane) * lag);
    let body = run(0, [&step, &place], &Cond::lt(&step, &steps).and(below(&place, &n)));
    let body = each(1, along(&i + (&s - &c0) * lag), (0, &n - 1 + 2 * lag), 1, body);
    let body = tile(1, 3, Axis::new(), along(&s - &c0), body);
    Case { scop: stencil(), root: each(0, along(&s), (0, &steps - 1), 3, body) }
}

/// `t = 0; for j: t += A[i][j]; y[i] = t`, with three sums in registers.
pub fn row_sums() -> Case {
    let mut scop = scop(&["n", "m"], &["t", "A", "y"]);
    let ([n, m], [i, j], [c0, c1]) =
        (variables(Var::Param), variables(Var::Iter), variables(Var::Loop));
    let (t, rows) = (cell(0, [&i]), below(&i, &n));
    assign(&mut scop, &[0, 0], rows.clone(), t.clone(), &[]);
    let reads = [t.clone(), cell(1, [&i, &j])];
    assign(&mut scop, &[0, 1, 0], rows.and(below(&j, &m)), t.clone(), &reads);
    assign(&mut scop, &[0, 2], rows, cell(2, [&i]), &[t]);

    let row = &c0 + Var::Row;
    let mask = Cond::lt(&row, &n);
    let sum = each(1, along(&j), (0, &m - 1), 1, run(1, [&row, &c1], &mask));
    let body = sequence([(0, run(0, [&row], &mask)), (1, sum), (2, run(2, [&row], &mask))]);
    let body = keep(cell(0, [&row]), &Cond::TRUE, false, body);
    let body = Box::new(tile(3, 1, along(&i - &c0), Axis::new(), body));
    let body = Node::Buffer(0, Layout { extents: vec![extent(0, &c0, 3)], panel: None }, body);
    Case { scop, root: each(0, along(&i), (0, &n - 1), 3, body) }.parallel(0)
}

/// `if (A[i][j] < D[j]) D[j] = A[i][j]`, on aligned vectors of `D`.
pub fn minimum() -> Case {
    let mut scop = scop(&["n", "m"], &["D", "A"]);
    let ([n, m], [i, j], [c0, c1]) =
        (variables(Var::Param), variables(Var::Iter), variables(Var::Loop));
    let cells = [cell(1, [&i, &j]), cell(0, [&j])];
    assign(&mut scop, &[0, 0, 0], below(&i, &n).and(below(&j, &m)), cells[1].clone(), &cells[..1]);
    let sides = cells.iter().map(|side| load(&mut scop, side)).collect();
    scop.statements[0].when = Some(scop.exprs.apply(Operator::FCmp(4), sides, Scalar::BOOL));

    let column = &c0 + Var::Lane;
    let mask = below(&column, &m);
    let body = each(1, along(&i), (0, &n - 1), 1, run(0, [&c1, &column], &mask));
    let body =
        tile(1, 4, Axis::new(), along(&j - &c0), keep(cell(0, [&column]), &mask, true, body));
    let mut root = each(0, along(&j), (0, &m - 1), 4, body);
    if let Node::Loop(vectors) = &mut root {
        vectors.origin = Origin::Aligned(cell(0, [&c0]), 4);
    }
    Case { scop, root }
}

/// `for k, i: x[i] += x[k]`, in parallel before and after `i == k`.
pub fn split_rows() -> Case {
    let mut scop = scop(&["n"], &["x"]);
    let ([n], [k, i], [c0, c1]) =
        (variables(Var::Param), variables(Var::Iter), variables(Var::Loop));
    let reads = [cell(0, [&i]), cell(0, [&k])];
    assign(&mut scop, &[0, 0, 0], below(&k, &n).and(below(&i, &n)), cell(0, [&i]), &reads);
    let step = |first: Index, last: Index| Step {
        parts: vec![part(0, Cond::within(&i, &first, &last))],
        node: each(1, along(&i), (first, last), 1, run(0, [&c0, &c1], &Cond::TRUE)),
    };
    let steps = vec![step(0.into(), &c0 - 1), step(c0.clone(), c0.clone()), step(&c0 + 1, &n - 1)];
    Case { scop, root: each(0, along(&k), (0, &n - 1), 1, Node::Sequence(steps)) }.parallel(1)
}

/// `y[i / 2] += x[i * n]`, with a thread for each cell of `y`.
pub fn pairs() -> Case {
    let mut scop = scop(&["n"], &["y", "x"]);
    let ([n], [i], [c0, c1]) = (variables(Var::Param), variables(Var::Iter), variables(Var::Loop));
    let y = cell(0, [&i.div_floor(2)]);
    assign(&mut scop, &[0, 0], below(&i, &n), y.clone(), &[y, cell(1, [&(&i * &n)])]);
    let pair = (&c0 * 2, (&c0 * 2 + 1).least(&(&n - 1)));
    let body = each(1, along(&i), pair, 1, run(0, [&c1], &Cond::TRUE));
    let root = each(0, along(i.div_floor(2)), (0, (&n - 1).div_floor(2)), 1, body);
    Case { scop, root }.parallel(0)
}

#[test]
fn right_plans_are_accepted_and_run_right() {
    for case in ALL.map(|sample| sample()) {
        let text = text::Printer(&case.scop).plan(&case.plan());
        assert_eq!(case.verdict(), Ok(()), "{text}");
        assert_eq!(interpreter::compare(&case.scop, &case.plan()), Ok(()), "{text}");
    }
}
