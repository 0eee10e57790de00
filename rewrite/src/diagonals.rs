//! Fills a table by rows where the source fills it by diagonals.
//!
//!     for span                          for i, descending
//!       for i                    =>       for j
//!         c[i][i + span] = ..               c[i][j] = ..
//!
//! Both orders then have one model, whose loops follow the subscripts as register tiles need.

use polynest_model::*;
use polynest_sets::Solver;

pub fn straighten(scop: &Scop, solver: &Solver) -> Option<Rewritten> {
    let deepest = scop.statements.iter().max_by_key(|statement| statement.depth())?;
    let [.., row, column] = &deepest.target.subscripts[..] else { return None };
    let [row, column] = [row, column].map(|subscript| subscript.part(Var::is_iter));
    let outer = (0..deepest.depth())
        .find(|&depth| row.uses(Var::Iter(depth)) || column.uses(Var::Iter(depth)))?;
    let loops = [Var::Iter(outer), Var::Iter(outer + 1)];
    let is_plain = |index: &Index| {
        let slopes = loops.map(|var| index.coefficient(var));
        slopes.iter().all(|slope| slope.abs() <= 1)
            && *index == Index::from(loops[0]) * slopes[0] + Index::from(loops[1]) * slopes[1]
    };
    let prefix = deepest.order.get(..outer + 2).filter(|_| deepest.depth() > outer + 1)?.to_vec();
    let members: Vec<_> = (0..scop.statements.len())
        .filter(|&id| scop.statements[id].order.starts_with(&prefix[..=outer]))
        .collect();
    let is_inside = |&id: &usize| {
        scop.statements[id].depth() > outer + 1 && scop.statements[id].order.starts_with(&prefix)
    };
    if !is_plain(&row)
        || !is_plain(&column)
        || row.terms().len() + column.terms().len() != 3
        || !members.iter().all(is_inside)
    {
        return None;
    }
    let orders =
        [(1, 1), (-1, 1), (1, -1), (-1, -1)].map(|signs| [&row * signs.0, &column * signs.1]);
    let new = orders.into_iter().find(|new| keeps_order(scop, &members, outer, new, solver))?;

    let [[a, b], [c, d]] = new.each_ref().map(|index| loops.map(|var| index.coefficient(var)));
    let (determinant, [u, v]) = (a * d - b * c, loops.map(Index::from));
    let old = [(&u * d - &v * b) * determinant, (v * a - u * c) * determinant];
    let after_outer = |loops: [Index; 2]| (0..outer).map(Index::iter).chain(loops).collect();
    // A scalar of the body has one cell for each iteration, however those are numbered.
    let mut temporaries: Vec<_> = (members.iter().map(|&id| &scop.statements[id].target))
        .filter(|cell| scop.is_temporary(cell.array) && cell.subscripts.len() > outer + 1)
        .map(|cell| cell.array)
        .collect();
    temporaries.sort_unstable();
    temporaries.dedup();
    let (old, new) = (after_outer(old), after_outer(new));
    let reordering = Reordering { statements: members, old, new, temporaries };
    Some(Rewritten { scop: reordered(scop, &reordering), witness: Witness::Reordered(reordering) })
}

fn reordered(scop: &Scop, reordering: &Reordering) -> Scop {
    let Reordering { statements, old, temporaries, .. } = reordering;
    let access = |access: &Access| {
        if temporaries.contains(&access.array) { access.clone() } else { access.at(old) }
    };
    let mut scop = scop.clone();
    for &id in statements {
        let mut rewrite = |root| {
            scop.exprs.rebuild(root, &mut |_, expr| {
                let op = match &expr.op {
                    Op::Load(cell) => Op::Load(access(cell)),
                    Op::Index(index) => Op::Index(index.at(old)),
                    Op::Test(test) => Op::Test(test.at(old)),
                    op => op.clone(),
                };
                Expr { op, ..expr }
            })
        };
        let statement = &mut scop.statements[id];
        statement.domain = statement.domain.at(old);
        statement.target = access(&statement.target);
        statement.value = rewrite(statement.value);
        statement.when = statement.when.map(rewrite);
    }
    scop
}

/// Whether instances that touch one cell stay in order, if two loops run along `new` instead.
fn keeps_order(
    scop: &Scop,
    members: &[StatementId],
    outer: usize,
    new: &[Index; 2],
    solver: &Solver,
) -> bool {
    let old = [Index::iter(outer), Index::iter(outer + 1)];
    let other = |time: &[Index; 2]| time.each_ref().map(|index| index.substitute(&Var::to_other));
    let same_outer =
        Cond::all((0..outer).map(|depth| Cond::equal(Var::Iter(depth), Var::Other(depth))));
    let swapped =
        Cond::precedes(&old, &other(&old)).and(Cond::precedes(&other(new), new)).and(same_outer);
    let mut pairs = members.iter().flat_map(|&a| members.iter().map(move |&b| (a, b)));
    pairs.all(|(a, b)| {
        let (first, second) = (&scop.statements[a], &scop.statements[b]);
        let after_write = scop.accesses(b).into_iter().map(|access| (&first.target, access));
        let before_write = scop.reads(a).into_iter().map(|access| (access, &second.target));
        let domains = scop.context.and(&first.domain).and(second.domain.substitute(&Var::to_other));
        after_write.chain(before_write).all(|(early, late)| {
            solver.all_empty(&[&early.meets(&late.substitute(&Var::to_other)), &domains, &swapped])
        })
    })
}
