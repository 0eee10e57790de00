//! The cells that a nest writes, which option `compare` must save and compare.

use polynest_codegen::{Scan, Writes};
use polynest_model::*;
use polynest_sets::Solver;

/// `None` if the cells of some array have no bounds.
pub fn of(scop: &Scop, solver: &Solver) -> Option<Writes> {
    let mut writes = Writes { boxes: Vec::new(), scans: Vec::new(), rehearsed: Vec::new() };
    for array in (0..scop.arrays.len()).filter(|&array| outlives_nest(scop, array)) {
        let writers = scop.statements.iter().enumerate().filter(|(_, statement)| {
            statement.target.array == array
                && !solver.all_empty(&[&statement.domain, &scop.context])
        });
        let (ids, writers): (Vec<_>, Vec<_>) = writers.unzip();
        if !writers.is_empty() {
            writes.boxes.push((array, box_around(scop, &writers, solver)?));
        }
        for id in ids {
            match scan(scop, id, solver) {
                Some(scan) => writes.scans.push(scan),
                None => writes.rehearsed.push(id),
            }
        }
    }
    Some(writes)
}

/// Whether both branches write the same memory, as they do not when each allocates its own.
fn outlives_nest(scop: &Scop, array: ArrayId) -> bool {
    match scop.arrays[array].base {
        Base::Pointer(pointer, _) | Base::Rows(pointer, ..) => {
            !scop.need_allocation(Param::visited_by(|found| scop.exprs.mentions(pointer, found)))
        }
        Base::Temporary | Base::Result(_) => false,
    }
}

fn box_around(scop: &Scop, writers: &[&Statement], solver: &Solver) -> Option<Layout> {
    // Where nothing is written, the bounds mean nothing and may be huge.
    let is_reached = Cond::any(writers.iter().map(|s| solver.project(&s.domain, &Var::is_param)));
    let extent = |dimension: usize| {
        let subscripts: Vec<_> =
            writers.iter().map(|s| (&s.target.subscripts[dimension], &s.domain)).collect();
        let (first, last) = solver.range(&subscripts, &scop.context, &Var::is_param)?;
        let count = (last - &first + 1).greatest(&0.into());
        Some(Extent { dimension, first, count: Index::select(is_reached.clone(), count, 0.into()) })
    };
    let extents = (0..writers[0].target.subscripts.len()).map(extent).collect::<Option<_>>()?;
    Some(Layout { extents, panel: None })
}

/// Loops over the cells of a statement, unless data decides which of them it touches.
fn scan(scop: &Scop, id: StatementId, solver: &Solver) -> Option<Scan> {
    let statement @ Statement { domain, target, when, .. } = &scop.statements[id];
    if when.is_some() && !scop.sure_reads(id).any(|read| read == target) {
        return None;
    }
    // A loop that only comes back to the same cells is left out, if that adds no cell.
    let picks_cell = |var: Var| var.is_param() || target.mentions(&|other| other == var);
    let shadow = solver.project(domain, &picks_cell);
    let points = if solver.covers(domain, &shadow, &picks_cell) { shadow } else { domain.clone() };
    let bounds = |depth: usize| {
        let is_outer = |var: Var| var.is_param() || matches!(var, Var::Iter(d) if d < depth);
        let (first, last) =
            solver.range(&[(&Index::iter(depth), &points)], &scop.context, &is_outer)?;
        Some((Var::Iter(depth), [first, last]))
    };
    let is_needed = |&depth: &usize| points.uses(Var::Iter(depth)) || picks_cell(Var::Iter(depth));
    let loops = (0..statement.depth()).filter(is_needed).map(bounds).collect::<Option<_>>()?;
    Some(Scan { cell: target.clone(), loops, points })
}
