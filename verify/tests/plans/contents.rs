//! Runs a model in its own order, with hashes for values.

use crate::interpreter::hash;
use polynest_model::*;
use std::collections::BTreeMap;

type Cell = (ArrayId, Vec<i64>);

/// What the nest leaves in arrays other than temporaries, when all parameters equal `size`.
pub fn final_contents(scop: &Scop, size: i64) -> BTreeMap<Cell, u64> {
    let mut instances = Vec::new();
    for statement in &scop.statements {
        let (side, depth) = (2 * size + 1, statement.depth() as u32);
        for n in 0..side.pow(depth) {
            let at = move |var| match var {
                Var::Iter(depth) => n / side.pow(depth as u32) % side - size,
                _ => size,
            };
            if statement.domain.evaluate(&at) {
                instances.push((point(&statement.time(Var::Iter), &at), statement, at));
            }
        }
    }
    instances.sort_by(|a, b| a.0.cmp(&b.0));
    let mut memory = BTreeMap::new();
    for (_, Statement { target, value, .. }, at) in instances {
        let value = evaluate(scop, *value, &memory, &at);
        memory.insert((target.array, point(&target.subscripts, &at)), value);
    }
    memory.retain(|cell, _| !scop.is_temporary(cell.0));
    memory
}

fn evaluate(scop: &Scop, id: ExprId, memory: &BTreeMap<Cell, u64>, at: &dyn Fn(Var) -> i64) -> u64 {
    let Expr { op, args, .. } = &scop.exprs[id];
    let Op::Load(access) = op else {
        return hash((op, Vec::from_iter(args.iter().map(|&arg| evaluate(scop, arg, memory, at)))));
    };
    let cell = (access.array, point(&access.subscripts, at));
    let initial = if scop.is_temporary(access.array) { 0 } else { hash(&cell) };
    memory.get(&cell).copied().unwrap_or(initial)
}

fn point(indices: &[Index], at: &dyn Fn(Var) -> i64) -> Vec<i64> {
    indices.iter().map(|index| index.evaluate(at)).collect()
}
