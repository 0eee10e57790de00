//! Finds each entry of the ledger in the guard, and each load of the guard in the ledger.

use super::*;
use crate::ledger::Role;
use crate::trace::{Cell, Root};
use polynest_model::*;
use rustc_hash::FxHashSet;

pub fn check<'m>(trace: &Trace<'m>, scop: &Scop, solver: &Solver) -> Result<(), Decline<'m>> {
    let regions = scop.regions();
    let is_guarded = |pointer: ExprId, has_rows: bool, must_be_written: bool| {
        let is_its = |region: &Region| {
            (region.pointer, region.rows.is_some()) == (pointer, has_rows)
                && (region.written || !must_be_written)
        };
        // The guard may rule out all the sizes for which the source gets there.
        let is_reached = |(cell, role): (usize, &Role)| {
            let Cell { root, place, .. } = &trace.cells[cell];
            (root.pointer(), matches!(root, Root::Row(..))) == (Some(pointer), has_rows)
                && (role.written().is_some() || !must_be_written)
                && !solver.all_empty(&[&scop.context, &trace.domain(*place)])
        };
        regions.iter().any(is_its) || !trace.ledger.accesses().any(is_reached)
    };
    for id in 0..scop.statements.len() {
        // The first is the write.
        for (n, access) in scop.accesses(id).into_iter().enumerate() {
            let is_covered = match scop.arrays[access.array].base {
                Base::Pointer(pointer, _) => is_guarded(pointer, false, n == 0),
                Base::Rows(table, ..) => {
                    is_guarded(table, true, n == 0) && is_guarded(table, false, false)
                }
                Base::Temporary | Base::Result(_) => true,
            };
            if !is_covered {
                return Err(finding("an array is missing from the overlap check", None));
            }
        }
    }
    check_fields(trace, regions)?;
    check_loaded_params(trace, scop)
}

/// The bytes of a cell at a constant offset from a pointer.
fn field(cell: &Cell) -> Option<(ExprId, i64, i64)> {
    let (Root::Fixed(pointer), Some(start)) = (&cell.root, cell.offset.as_constant()) else {
        return None;
    };
    Some((*pointer, start, start.saturating_add(cell.ty.bytes())))
}

/// A trusted cell needs a region that no write belongs to, or else writes that all miss it.
fn check_fields<'m>(trace: &Trace<'m>, regions: &[Region]) -> Result<(), Decline<'m>> {
    let entries = || trace.ledger.accesses().map(|(cell, role)| (&trace.cells[cell], role));
    let stores = entries().filter(|entry| matches!(entry.1, Role::Write(_)));
    let stored: FxHashSet<_> = stores.filter_map(|entry| field(entry.0)).collect();
    let mut seen = FxHashSet::default();
    for (cell, _) in entries().filter(|entry| matches!(entry.1, Role::Invariant(_))) {
        let Root::Fixed(pointer) = cell.root else { unreachable!("rows are never invariant") };
        if !seen.insert((pointer, &cell.offset, cell.ty)) {
            continue;
        }
        let guards = |region: &Region| {
            let Some((_, start, end)) = field(cell) else { return true };
            let is_hit = |&(to, from, until): &(ExprId, i64, i64)| {
                to == pointer && from < end && start < until
            };
            region.start.as_constant().is_none_or(|first| first <= start)
                && region.end.as_constant().is_none_or(|last| end <= last)
                && !(region.written && stored.iter().any(is_hit))
        };
        if !regions.iter().any(|r| r.pointer == pointer && r.rows.is_none() && guards(r)) {
            return Err(finding("a write may change an invariant load unseen", cell.source));
        }
    }
    Ok(())
}

/// A parameter that the statements use and the guard loads must stand for a cell that is trusted.
fn check_loaded_params<'m>(trace: &Trace<'m>, scop: &Scop) -> Result<(), Decline<'m>> {
    let loads = trace.ledger.accesses().filter_map(|(_, role)| match role {
        Role::Invariant(param) => *param,
        _ => None,
    });
    let uniforms = trace.obligations().into_iter().filter_map(|obligation| match obligation {
        crate::trace::Obligation::Uniform(number) => Some(trace.uniforms[number].param),
        _ => None,
    });
    let entered: FxHashSet<_> = loads.chain(uniforms).collect();
    let mut pending = Param::visited_by(|found| {
        (0..scop.statements.len()).any(|id| {
            let in_layout = |access: &Access| {
                let Array { base, strides, .. } = &scop.arrays[access.array];
                let in_base = match base {
                    Base::Pointer(pointer, start) | Base::Rows(pointer, _, start) => {
                        scop.exprs.mentions(*pointer, found) || start.mentions(found)
                    }
                    Base::Temporary | Base::Result(_) => false,
                };
                in_base || access.mentions(found) || strides.iter().any(|s| s.mentions(found))
            };
            scop.statements[id].domain.mentions(found)
                || scop.exprs_of(id).any(|(_, expr)| expr.mentions(found))
                || scop.accesses(id).into_iter().any(in_layout)
        })
    });
    let mut seen = FxHashSet::default();
    while let Some(param) = pending.pop() {
        if !seen.insert(param) {
            continue;
        }
        let exprs = scop.exprs.reachable([scop.params[param].value]);
        if !entered.contains(&param) && exprs.iter().any(|&id| scop.exprs[id].op == Op::Peek) {
            return Err(finding("a load became a parameter without an entry in the ledger", None));
        }
        pending.extend(Param::visited_by(|found| {
            exprs.iter().any(|&id| scop.exprs[id].mentions(found))
        }));
    }
    Ok(())
}
