//! The audit finds nothing in a right model, and finds each thing that is taken out of it.

use super::*;
use crate::ledger::{Entry, Role};
use crate::trace::{Cell, Place, Root, Scope};
use polynest_model::*;

/// `for i < s->n: a[i] = 0`, with its ledger and its guard.
struct Sample {
    trace: Trace<'static>,
    scop: Scop,
    s: ExprId,
}

fn sample() -> Sample {
    let (mut trace, mut scop) = (Trace::default(), Scop::default());
    trace.scopes.push(Scope { within: None, affine: Cond::TRUE, data: None });
    let [s, a] = [0, 1].map(|n| scop.exprs.add(Op::Input(n), Vec::new(), Scalar::Pointer));
    let value = scop.exprs.add(Op::Peek, vec![s], Scalar::INDEX);
    scop.params.push(Param { name: "n".into(), value, defined: Cond::TRUE, after: 0 });
    let (n, i) = (Index::from(Var::Param(0)), Index::iter(0));
    let (base, strides) = (Base::Pointer(a, 0.into()), vec![8.into()]);
    scop.arrays.push(Array {
        name: "a".into(),
        element: Scalar::INDEX,
        base,
        strides,
        alignment: 8,
    });
    let zero = scop.exprs.constant(0, Scalar::INDEX);
    scop.statements.push(Statement {
        domain: Cond::within(&i, 0, &n - 1),
        order: vec![0, 0],
        target: Access::new(0, vec![i.clone()]),
        value: zero,
        when: None,
        line: 0,
    });
    let region =
        |pointer, end, written| Region { pointer, rows: None, start: 0.into(), end, written };
    let regions = vec![region(a, &n * 8, true), region(s, 8.into(), false)];
    let checks = [Check::Holds(Cond::within(&n, -(1 << 40), 1 << 40)), Check::Disjoint(regions)];
    scop.assumptions.extend(checks.map(|check| Assumption { claim: String::new(), check }));
    enter(&mut trace, s, 0.into(), Role::Invariant(Some(0)));
    enter(&mut trace, a, i * 8, Role::Write(0));
    Sample { trace, scop, s }
}

fn enter(trace: &mut Trace, pointer: ExprId, offset: Index, role: Role) {
    let (root, place) = (Root::Fixed(pointer), Place::default());
    let cell = trace.add_cell(Cell { root, offset, ty: Scalar::INDEX, place, source: None });
    trace.ledger.record(Entry::Access(cell, role));
}

impl Sample {
    fn regions(&mut self) -> &mut Vec<Region> {
        let Check::Disjoint(regions) = &mut self.scop.assumptions[1].check else { unreachable!() };
        regions
    }
}

fn finding_after(change: impl FnOnce(&mut Sample)) -> String {
    let mut sample = sample();
    change(&mut sample);
    let solver = Solver::new(10_000);
    let verdict = memory::check(&sample.trace, &sample.scop, &solver)
        .and_then(|()| ranges::check(&sample.scop, &solver));
    verdict.err().map_or("nothing".into(), |decline| decline.reason.to_string())
}

#[test]
fn a_right_model_passes() {
    assert_eq!(finding_after(|_| {}), "nothing");
}

#[test]
fn an_array_must_be_in_the_overlap_check_as_written() {
    let missing = "an array is missing from the overlap check";
    assert_eq!(finding_after(|sample| drop(sample.regions().remove(0))), missing);
    assert_eq!(finding_after(|sample| sample.regions()[0].written = false), missing);
}

#[test]
fn an_invariant_load_must_be_guarded_whole() {
    let unseen = "a write may change an invariant load unseen";
    assert_eq!(finding_after(|sample| drop(sample.regions().remove(1))), unseen);
    assert_eq!(finding_after(|sample| sample.regions()[1].end = 4.into()), unseen);
}

#[test]
fn a_write_must_not_share_a_region_with_a_field_that_it_hits() {
    let write_at = |offset: i64| {
        finding_after(|sample| {
            enter(&mut sample.trace, sample.s, offset.into(), Role::Write(0));
            let region = &mut sample.regions()[1];
            (region.end, region.written) = (16.into(), true);
        })
    };
    assert_eq!(write_at(8), "nothing");
    assert_eq!(write_at(4), "a write may change an invariant load unseen");
}

#[test]
fn a_loaded_parameter_must_have_an_entry() {
    assert_eq!(
        finding_after(|sample| sample.trace = Trace::default()),
        "a load became a parameter without an entry in the ledger"
    );
}

#[test]
fn a_size_must_be_checked_on_both_sides() {
    let above_zero = Check::Holds(Cond::le(0, Var::Param(0)));
    assert_eq!(
        finding_after(|sample| sample.scop.assumptions[0].check = above_zero),
        "a 64-bit parameter has no range check"
    );
}
