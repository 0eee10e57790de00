//! Whatever the checker accepts runs right.

use crate::build::*;
use crate::{interpreter, samples};
use fastrand::Rng;
use polynest_model::text::Printer;
use polynest_model::*;
use polynest_verify::verify;

#[test]
fn random_schedules_of_random_nests() {
    check_accepted(1500, |rng| {
        let case = random_case(rng);
        (case.plan(), case.scop)
    });
}

#[test]
fn random_mutants_of_right_plans() {
    check_accepted(2500, |rng| {
        let mut case = samples::ALL[rng.usize(..samples::ALL.len())]();
        // The steps' parts follow a mutation of the draft, and contradict one of the full plan.
        (0..rng.usize(1..3)).for_each(|_| mutate(&mut case.root, rng));
        let mut plan = case.plan();
        if rng.u8(..4) == 0 {
            mutate(&mut plan.root, rng);
        }
        (plan, case.scop)
    });
}

fn check_accepted(seeds: u64, generate: impl Fn(&mut Rng) -> (Plan, Scop)) {
    let mut accepted = 0;
    for seed in 0..seeds {
        let (plan, scop) = generate(&mut Rng::with_seed(seed));
        if verify(&scop, &plan, &solver()).is_ok() {
            accepted += 1;
            let text = Printer(&scop).scop() + &Printer(&scop).plan(&plan);
            assert_eq!(interpreter::compare(&scop, &plan), Ok(()), "seed {seed}\n{text}");
        }
    }
    assert!((seeds / 10..seeds * 9 / 10).contains(&accepted), "{accepted} of {seeds} accepted");
}

/// Two statements in two loops, under a plan that runs each instance once in some order.
fn random_case(rng: &mut Rng) -> Case {
    let mut scop = scop(&["n", "m"], &["A", "B", "C", "D"]);
    let ([n, m], [i, j]) = (variables(Var::Param), variables(Var::Iter));
    let second = [[0, 0, 1], [0, 1, 0], [1, 0, 0]][rng.usize(..3)];
    for order in [[0, 0, 0], second] {
        let shapes = [Cond::TRUE, Cond::TRUE, Cond::le(&j, &i), Cond::lt(&i, &j)];
        let domain = below(&i, &n).and(below(&j, &m)).and(&shapes[rng.usize(..4)]);
        let [target, reads @ ..] = [0; 3].map(|_| random_access(rng));
        assign(&mut scop, &order, domain, target, &reads);
    }
    let (rows, lanes) = (rng.i64(1..3), rng.i64(1..4));
    let [c0, c1] = variables(Var::Loop);
    let (mut outer, mut inner, mut runs) = (Axis::new(), Axis::new(), Vec::new());
    let (swap, sign, skew) = (rng.bool(), if rng.u8(..5) == 0 { -1 } else { 1 }, rng.i64(0..2));
    let (u, v) = if swap { (&j, &i) } else { (&i, &j) };
    for (statement, source) in scop.statements.iter().enumerate() {
        let shifts = [0; 2].map(|_| rng.i64(0..2) * statement as i64);
        outer.insert(statement, u + shifts[0]);
        inner.insert(statement, v * sign + u * skew + shifts[1]);
        let first = &c0 + Var::Row - shifts[0];
        let second = (&c1 + Var::Lane - &first * skew - shifts[1]) * sign;
        let iterators = if swap { vec![second, first] } else { vec![first, second] };
        let mask = source.domain.at(&iterators);
        runs.push(Run { statement, iterators, mask });
    }
    if rng.u8(..4) == 0 {
        runs.reverse();
    }
    let mut body = sequence(runs.iter().map(|run| (run.statement, Node::Run(run.clone()))));
    let Run { statement, iterators, mask } = &runs[rng.usize(..2)];
    let access = scop.accesses(*statement)[rng.usize(..2)].clone();
    if rng.u8(..3) == 0 {
        body = keep(access.at(iterators), mask, rng.bool(), body);
    }
    let offset =
        |axis: &Axis, counter: &Index| axis.iter().map(|(&s, f)| (s, f - counter)).collect();
    let body = tile(rows, lanes, offset(&outer, &c0), offset(&inner, &c1), body);
    let body = each(1, inner, (-&n - &m, &n + &m), lanes, body);
    let mut root = each(0, outer, (0, n.greatest(&m)), rows, body);
    if rng.u8(..4) == 0 {
        let copy = run(*statement, [&c0, &c1], &Cond::TRUE);
        let cells = scop.statements[*statement].domain.clone();
        let exists = cells.at(&[c0.clone(), c1.clone()]);
        let copy = Node::If(exists, Box::new(copy), Box::new(Node::EMPTY));
        root = Node::Pack(Box::new(Pack {
            cells: part(*statement, cells),
            value: load(&mut scop, &access),
            layout: Layout { extents: vec![extent(1, 0, &m), extent(0, 0, &n)], panel: None },
            fill: each(0, along(&i), (0, &n), 1, each(1, along(&j), (0, &m), 1, copy)),
            body: root,
        }));
    }
    Case { scop, root }.parallel(rng.usize(..6))
}

fn random_access(rng: &mut Rng) -> Access {
    let [i, j] = variables(Var::Iter);
    let [first, second] = match rng.u8(..12) {
        0 => [j, i],
        1 => [i, 0.into()],
        2 => [&i + j, i],
        3 => [i, j.div_floor(2)],
        _ => [i, j],
    };
    let mut near = |index: Index| if rng.bool() { index } else { index + rng.i64(-1..2) };
    let subscripts = vec![near(first), near(second)];
    Access::new(rng.usize(..4), subscripts)
}

/// Makes one small change to one node.
fn mutate(root: &mut Node, rng: &mut Rng) {
    let mut countdown = rng.usize(..root.descendants().len()) as isize;
    visit(root, &mut |node| {
        if countdown == 0 {
            mutate_node(node, rng);
        }
        countdown -= 1;
    });
}

fn mutate_node(node: &mut Node, rng: &mut Rng) {
    let choice = rng.u8(..6);
    match node {
        _ if rng.u8(..8) == 0 => *node = node.children().pop().map_or(Node::EMPTY, Node::clone),
        Node::Sequence(steps) if choice < 3 => rng.shuffle(steps),
        Node::Sequence(steps) => {
            let parts = steps.iter_mut().flat_map(|step| &mut step.parts);
            change_one(parts.map(|part| &mut part.instances), rng, change_cond);
        }
        Node::Loop(inner) => match choice {
            0 => inner.step = rng.i64(1..5),
            1 => inner.parallel = Cond::TRUE,
            2 => inner.origin = Origin::Grid(rng.i64(0..2).into()),
            3 => change_one(inner.axis.values_mut(), rng, change_index),
            _ => change_one([&mut inner.lower, &mut inner.upper], rng, change_index),
        },
        Node::If(test, ..) => change_cond(test, rng),
        Node::Buffer(_, layout, _) => change_layout(layout, rng),
        Node::Pack(pack) if choice < 3 => change_layout(&mut pack.layout, rng),
        Node::Pack(pack) => change_cond(&mut pack.cells.instances, rng),
        Node::Tile(tile) => match choice {
            0 | 1 => tile.shape.rows = rng.i64(1..5),
            2 | 3 => tile.shape.lanes = rng.i64(1..5),
            _ => change_one(tile.row.values_mut().chain(tile.lane.values_mut()), rng, change_index),
        },
        Node::Keep(cells, _) => match choice {
            0 => cells[0].conditional ^= true,
            1 | 2 => change_one(&mut cells[0].cell.subscripts, rng, change_index),
            _ => change_cond(&mut cells[0].mask, rng),
        },
        Node::Accumulate(..) => unreachable!("no sample has shares"),
        Node::Run(run) if choice < 3 => change_cond(&mut run.mask, rng),
        Node::Run(run) => change_one(&mut run.iterators, rng, change_index),
    }
}

fn change_one<'t, T: 't>(
    items: impl IntoIterator<Item = &'t mut T>,
    rng: &mut Rng,
    change: fn(&mut T, &mut Rng),
) {
    if let Some(item) = rng.choice(Vec::from_iter(items)) {
        change(item, rng);
    }
}

fn change_layout(layout: &mut Layout, rng: &mut Rng) {
    rng.shuffle(&mut layout.extents);
    let sides = layout.extents.iter_mut().flat_map(|extent| [&mut extent.first, &mut extent.count]);
    change_one(sides, rng, change_index);
}

fn change_index(index: &mut Index, rng: &mut Rng) {
    let vars = [Var::Param(0), Var::Loop(0), Var::Loop(1), Var::Iter(0), Var::Row, Var::Lane];
    let amount = vars.get(rng.usize(..16)).map_or(1.into(), |&var| Index::from(var));
    *index = if rng.bool() { &*index + amount } else { &*index - amount };
}

fn change_cond(condition: &mut Cond, rng: &mut Rng) {
    match condition {
        _ if rng.u8(..5) == 0 => *condition = Cond::TRUE,
        Cond::NonNegative(index) | Cond::Zero(index) => change_index(index, rng),
        Cond::All(members) | Cond::Any(members) => change_one(members, rng, change_cond),
    }
    *condition = condition.map(&Index::clone);
}
