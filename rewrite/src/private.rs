//! Gives each iteration of an outer loop its own copy of a scratch array.
//!
//!     for i                          for i
//!       for j: w[j] = ..      =>       for j: t[i][j] = ..
//!       for j: .. = w[j]               for j: .. = t[i][j]
//!                                      if i is last: for j: w[j] = t[i][j]
//!
//! That frees the outer loop, and the planner contracts the copies again.

use polynest_model::*;
use polynest_sets::Solver;

pub fn privatize(scop: &Scop, array: ArrayId, solver: &Solver) -> Option<Rewritten> {
    if !matches!(scop.arrays[array].base, Base::Pointer(..)) || !scop.is_written(array) {
        return None;
    }
    let depth = private_depth(scop, array, solver)?;
    let footprints = last_footprints(scop, &writers_of(scop, array), depth, solver)?;
    let witness = Witness::Privatized(Privatization { array, depth });
    Some(Rewritten { scop: with_copies(scop, array, depth, footprints), witness })
}

/// How many outer loops can have a copy for each iteration, and gain by it.
fn private_depth(scop: &Scop, array: ArrayId, solver: &Solver) -> Option<usize> {
    let uses = (0..scop.statements.len())
        .flat_map(|id| scop.accesses(id).into_iter().map(move |access| (id, access)));
    let uses: Vec<_> = uses.filter(|(_, access)| access.array == array).collect();
    let prefix = &scop.statements[uses[0].0].order;
    let is_around = |depth: &usize| {
        uses.iter().all(|(id, access)| {
            let statement = &scop.statements[*id];
            statement.depth() > *depth
                && statement.order[..=*depth] == prefix[..=*depth]
                && !access.mentions(&|var| var == Var::Iter(*depth))
        })
    };
    let mut depth = (0..prefix.len() - 1).take_while(is_around).count();
    // Only a loop that the other writes advance with has something to gain.
    let frees = |depth: usize| {
        let others = scop
            .statements
            .iter()
            .filter(|s| s.order.starts_with(&prefix[..depth]) && s.target.array != array);
        let moves = |s: &Statement| s.target.mentions(&|var| var == Var::Iter(depth - 1));
        others.clone().any(moves)
            && others.clone().all(|s| {
                let is_sum = s.target.subscripts.len() == 1
                    && scop.exprs.loads([s.value]).contains(&&s.target);
                moves(s)
                    || if scop.is_temporary(s.target.array) {
                        s.target.subscripts.is_empty()
                    } else {
                        is_sum
                            || s.depth() <= depth
                            || s.target.subscripts.len() == 1
                                && is_scratch(scop, s.target.array, depth, solver)
                    }
            })
    };
    while depth > 0 && !frees(depth) {
        depth -= 1;
    }
    let is_inner = |var| matches!(var, Var::Iter(d) if d >= depth);
    let has_inner_cells = uses.iter().any(|(_, access)| access.mentions(&is_inner));
    (depth > 0 && has_inner_cells && is_scratch(scop, array, depth, solver)).then_some(depth)
}

/// The model with private copies, and with statements that move the `footprints` back.
fn with_copies(scop: &Scop, array: ArrayId, depth: usize, footprints: Vec<Cond>) -> Scop {
    let (temporary, prefix) = (scop.arrays.len(), &writers_of(scop, array)[0].order[..depth]);
    let mut scop = scop.clone();
    let Array { name, element, strides, .. } = scop.arrays[array].clone();
    scop.arrays.push(Array {
        name: format!("private_{name}"),
        element,
        alignment: element.bytes(),
        base: Base::Temporary,
        strides: Vec::new(),
    });
    let private = |access: &Access| match access.array == array {
        true => Access::new(
            temporary,
            (0..depth).map(Index::iter).chain(access.subscripts.iter().cloned()).collect(),
        ),
        false => access.clone(),
    };
    for statement in &mut scop.statements {
        statement.target = private(&statement.target);
        statement.value = scop.exprs.map_loads(statement.value, &private);
        statement.when = statement.when.map(|when| scop.exprs.map_loads(when, &private));
    }
    let end = scop.statements.iter().flat_map(|statement| &statement.order).max().unwrap_or(&0) + 1;
    let target = Access::new(array, (depth..depth + strides.len()).map(Index::iter).collect());
    let value = scop.exprs.add(Op::Load(private(&target)), Vec::new(), element);
    for domain in footprints {
        let order = [prefix, &vec![end; strides.len() + 1]].concat();
        scop.statements.push(Statement {
            domain,
            order,
            target: target.clone(),
            value,
            when: None,
            line: 0,
        });
    }
    scop.statements.sort_by(|a, b| a.order.cmp(&b.order));
    scop
}

fn writers_of(scop: &Scop, array: ArrayId) -> Vec<&Statement> {
    scop.statements.iter().filter(|statement| statement.target.array == array).collect()
}

/// Whether no value in an array passes from one iteration of the outer loops to another.
fn is_scratch(scop: &Scop, array: ArrayId, depth: usize, solver: &Solver) -> bool {
    let writers = writers_of(scop, array);
    let mut reads = (0..scop.statements.len())
        .flat_map(|id| scop.reads(id).into_iter().map(move |access| (id, access)));
    writers.iter().all(|writer| writer.when.is_none())
        && reads.all(|(id, read)| {
            read.array != array
                || is_written_before(scop, &scop.statements[id], read, &writers, depth, solver)
        })
}

/// Whether each cell that a statement reads was written earlier in the same outer iteration.
fn is_written_before(
    scop: &Scop,
    reader: &Statement,
    read: &Access,
    writers: &[&Statement],
    depth: usize,
    solver: &Solver,
) -> bool {
    let (domain, is_reader) =
        (scop.context.and(&reader.domain), |var| !matches!(var, Var::Other(_)));
    let same_outer = Cond::all((0..depth).map(|d| Cond::equal(Var::Iter(d), Var::Other(d))));
    let pairs = writers.iter().flat_map(|writer| {
        let earlier = Cond::precedes(&writer.time(Var::Other), &reader.time(Var::Iter));
        let meets = read.meets(&writer.target.substitute(&Var::to_other));
        solver.pieces(&Cond::all([
            writer.domain.substitute(&Var::to_other),
            same_outer.clone(),
            meets,
            earlier,
        ]))
    });
    let shadows = pairs.filter_map(|pairs| {
        Some(solver.project(&pairs, &is_reader))
            .filter(|shadow| solver.covers(&pairs, shadow, &is_reader))
    });
    solver.all_empty(&[&domain, &Cond::any(shadows).negated()])
}

/// The cells written in the last outer iteration, as domains over the outer iterators and then the
/// subscripts. `None` unless every iteration writes the same cells.
fn last_footprints(
    scop: &Scop,
    writers: &[&Statement],
    depth: usize,
    solver: &Solver,
) -> Option<Vec<Cond>> {
    let is_outer = |var| matches!(var, Var::Iter(d) if d < depth);
    let (mut last, mut cells) = (None, Vec::new());
    for writer in writers {
        let (outer, inner) = (
            writer.domain.filter(|m| m.mentions(&is_outer)),
            writer.domain.filter(|m| !m.mentions(&is_outer)),
        );
        let at_end = |d: usize| {
            let own = outer.filter(|member| member.uses(Var::Iter(d)));
            let is_box = !own.mentions(&|var| var.is_iter() && var != Var::Iter(d));
            let (_, last) =
                solver.range(&[(&Index::iter(d), &own)], &scop.context, &Var::is_param)?;
            // With gaps between the iterations that write, the bound may lie in one.
            let is_reached =
                solver.implies(&scop.context.and(&own), &own.replace(Var::Iter(d), &last));
            (is_box && is_reached).then(|| own.and(Cond::equal(Var::Iter(d), last)))
        };
        let end = Cond::all((0..depth).map(at_end).collect::<Option<Vec<_>>>()?);
        let named = writer
            .target
            .subscripts
            .iter()
            .enumerate()
            .map(|(n, subscript)| Cond::equal(Var::Other(n), subscript));
        let (graph, is_cell) = (inner.and(Cond::all(named)), |var: Var| !var.is_iter());
        let shadow = solver.project(&graph, &is_cell);
        if *last.get_or_insert(end.clone()) != end || !solver.covers(&graph, &shadow, &is_cell) {
            return None;
        }
        cells.push(shadow.substitute(&|var| {
            if let Var::Other(n) = var { Some(Index::iter(depth + n)) } else { None }
        }));
    }
    let last = last?;
    let pieces = solver.disjoint_pieces(&Cond::any(cells), &scop.context);
    Some(
        pieces
            .iter()
            .map(|piece| solver.simplify(&last.and(piece), &scop.context).and(&last))
            .collect(),
    )
}
