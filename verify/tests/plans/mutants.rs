//! Wrong plans, each of which must be refused for the right reason.

use crate::build::*;
use crate::interpreter;
use crate::samples::*;
use polynest_model::*;
use polynest_sets::Solver;
use polynest_verify::{Breach, Fault, verify};

/// The reason why a plan that really goes wrong is refused.
#[track_caller]
fn fault(case: Case) -> Fault {
    assert!(interpreter::compare(&case.scop, &case.plan()).is_err(), "the plan runs right");
    case.verdict().expect_err("a wrong plan was accepted")
}

/// The same for a broken dependence, whose two instances must really be one.
#[track_caller]
fn breach(case: Case) -> Breach {
    let scop = case.scop.clone();
    let conflict = match fault(case) {
        Fault::Dependence(conflict) => conflict,
        other => panic!("{other}"),
    };
    let [source, sink] = [&conflict.source, &conflict.sink].map(|instance| {
        let value = |var| match var {
            Var::Iter(depth) => instance.iterators[depth],
            var => {
                let name = text::Printer(&scop).var(var);
                conflict.params.iter().find(|param| param.0 == name).expect("it has a value").1
            }
        };
        let point = |indices: &[Index]| Vec::from_iter(indices.iter().map(|i| i.evaluate(&value)));
        let statement = &scop.statements[instance.statement];
        assert!(statement.domain.and(&scop.context).evaluate(&value), "{conflict}");
        let accesses = scop.accesses(instance.statement).into_iter();
        let cells = accesses.map(|a| (scop.arrays[a.array].name.clone(), point(&a.subscripts)));
        (point(&statement.time(Var::Iter)), Vec::from_iter(cells))
    });
    assert!(source.0 < sink.0, "{conflict}");
    let meets = |write: &(String, _), all: &[_]| write.0 == conflict.array && all.contains(write);
    assert!(meets(&source.1[0], &sink.1) || meets(&sink.1[0], &source.1), "{conflict}");
    conflict.breach
}

/// Applies `edit` to each node that matches the pattern.
macro_rules! edit {
    ($case:expr, $pattern:pat => $edit:expr) => {
        $case.edited(|node| {
            if let $pattern = node {
                $edit;
            }
        })
    };
}

/// Replaces each node that matches the pattern by its first child.
macro_rules! without {
    ($case:expr, $pattern:pat) => {
        edit!($case, node @ $pattern => *node = node.children()[0].clone())
    };
}

fn swapped_stencil() -> Case {
    let ([steps, n], [s, i], [c0, c1]) =
        (variables(Var::Param), variables(Var::Iter), variables(Var::Loop));
    let body = each(1, along(&s), (0, &steps - 1), 1, run(0, [&c1, &c0], &Cond::TRUE));
    Case { root: each(0, along(&i), (0, &n - 1), 1, body), ..skewed_stencil() }
}

#[test]
fn swapped_loops() {
    assert_eq!(breach(swapped_stencil()), Breach::Reversed);
}

#[test]
fn a_broken_dependence_is_shown_with_an_example() {
    let mut case = swapped_stencil();
    case.scop.context = Cond::all(variables::<2>(Var::Param).map(|size| Cond::equal(size, 2)));
    assert_eq!(
        case.verdict().unwrap_err().to_string(),
        "a dependence on A is broken: S0(0, 1) on line 10 must run before S0(1, 0) on line 10 \
         but could run after it, when steps = 2, n = 2"
    );
}

#[test]
fn tiles_without_a_skew() {
    assert_eq!(breach(skewed_by(0)), Breach::Reversed);
}

#[test]
fn swapped_steps() {
    for case in [product(), row_sums(), split_rows()] {
        assert_eq!(breach(edit!(case, Node::Sequence(steps) => steps.reverse())), Breach::Reversed);
    }
}

#[test]
fn dependent_lanes() {
    assert_eq!(breach(wavefront_by(1)), Breach::Lockstep);
}

#[test]
fn a_parallel_loop_that_carries_a_dependence() {
    for case in [product().parallel(1), skewed_stencil().parallel(1), pairs().parallel(1)] {
        assert_eq!(breach(case), Breach::Threads);
    }
}

#[test]
fn a_missing_edge() {
    assert_eq!(
        fault(edit!(product(), Node::If(_, _, edge) => **edge = Node::EMPTY)),
        Fault::Missed(1)
    );
}

#[test]
fn an_edge_without_its_mask() {
    let unmasked = edit!(wavefront(), Node::Run(run) => run.mask = Cond::TRUE);
    assert_eq!(fault(unmasked), Fault::Extra(0));
}

#[test]
fn a_loop_that_stops_early() {
    let short = edit!(skewed_stencil(), Node::Loop(inner) => inner.upper = &inner.upper - 1);
    assert_eq!(fault(short), Fault::Missed(0));
}

#[test]
fn a_step_left_out_or_run_twice() {
    let fewer = edit!(split_rows(), Node::Sequence(steps) => steps.remove(1));
    assert_eq!(fault(fewer), Fault::Missed(0));
    for case in [split_rows(), row_sums()] {
        let more = edit!(case, Node::Sequence(steps) => steps.insert(0, steps[0].clone()));
        assert_eq!(fault(more), Fault::Repeated(0));
    }
}

#[test]
fn an_instance_in_every_row() {
    let taller = edit!(wavefront(), Node::Tile(tile) => tile.shape.rows = 2);
    assert_eq!(fault(taller), Fault::Repeated(0));
}

#[test]
fn a_stale_packed_copy() {
    let mut case = split_rows();
    let ([n], [k, i], [c0]) = (variables(Var::Param), variables(Var::Iter), variables(Var::Loop));
    case.root = Node::Pack(Box::new(Pack {
        cells: part(0, below(&k, &n).and(Cond::zero(i))),
        value: load(&mut case.scop, &cell(0, [&k])),
        layout: Layout { extents: vec![extent(0, 0, &n)], panel: None },
        fill: each(0, along(&k), (0, &n - 1), 1, run(0, [&c0, &0.into()], &Cond::TRUE)),
        body: case.root,
    }));
    assert_eq!(fault(case), Fault::Stale("x".into()));
}

#[test]
fn a_pack_of_too_few_or_too_many_cells() {
    let [_, m] = variables(Var::Param);
    let fewer = edit!(product(), Node::Pack(pack) => {
        pack.cells.instances = Cond::FALSE;
        pack.fill = Node::EMPTY
    });
    let more = edit!(product(), Node::Pack(pack) => {
        pack.cells.instances = pack.cells.instances.replace(Var::Param(1), &(&m + 1));
        visit(&mut pack.fill, &mut |node| if let Node::Loop(inner) = node {
            inner.upper = inner.upper.replace(Var::Param(1), &(&m + 1));
        })
    });
    for case in [fewer, more] {
        assert_eq!(fault(case), Fault::PackedCells("B[i2][i1]".into()));
    }
}

#[test]
fn buffers_that_are_too_small() {
    let pack = edit!(product(), Node::Pack(pack) => pack.layout.extents[0].count = 2.into());
    assert_eq!(fault(pack), Fault::Overflow("B[i2][i1]".into()));
    let buffer =
        edit!(row_sums(), Node::Buffer(_, layout, _) => layout.extents[0].count = 2.into());
    assert_eq!(fault(buffer), Fault::Overflow("t".into()));
}

#[test]
fn registers_loaded_from_beyond_a_buffer() {
    let exact = edit!(row_sums(), Node::Buffer(_, layout, _) => {
        layout.extents[0] = extent(0, 0, Var::Param(0))
    });
    assert_eq!(fault(exact), Fault::Overflow("t".into()));
}

#[test]
fn a_temporary_without_a_buffer() {
    assert_eq!(fault(without!(row_sums(), Node::Buffer(..))), Fault::NoBuffer("t".into()));
}

#[test]
fn a_buffer_that_dies_too_early() {
    let layout = Layout { extents: vec![extent(0, 0, Var::Param(0))], panel: None };
    let case = without!(row_sums(), Node::Buffer(..) | Node::Keep(..));
    let case = edit!(case, node @ Node::Run(_) => {
        *node = Node::Buffer(0, layout.clone(), Box::new(node.clone()))
    });
    assert_eq!(fault(case), Fault::Escapes("t".into()));
}

/// Storing back a cell that the body leaves alone could undo another thread's write.
#[test]
fn idle_registers_of_a_buffer_that_threads_share() {
    let mut case = without!(row_sums(), Node::Buffer(..));
    let layout =
        Layout { extents: vec![extent(0, 0, Index::from(Var::Param(0)) + 2)], panel: None };
    case.root = Node::Buffer(0, layout, Box::new(case.root));
    assert_eq!(case.verdict(), Err(Fault::Speculated("t".into())));
    assert_eq!(edit!(case, Node::Loop(inner) => inner.parallel = Cond::FALSE).verdict(), Ok(()));
}

#[test]
fn a_kept_cell_that_is_also_read_from_memory() {
    let mut case = row_sums();
    // On the domain this is `t[i]`, but it is written differently.
    let same = cell(0, [&Index::iter(0).greatest(&0.into())]);
    case.scop.statements[2].value = load(&mut case.scop, &same);
    assert_eq!(without!(case.clone(), Node::Keep(..)).verdict(), Ok(()));
    assert_eq!(fault(case), Fault::Aliased("t".into()));
}

#[test]
fn one_cell_in_two_registers() {
    let twice = edit!(minimum(), Node::Keep(cells, _) => {
        cells.push(Kept { conditional: false, ..cells[0].clone() })
    });
    assert_eq!(fault(twice), Fault::Aliased("D".into()));
}

#[test]
fn registers_with_the_wrong_mask() {
    let wide = edit!(product(), Node::Keep(cells, _) => cells[0].mask = Cond::TRUE);
    assert_eq!(fault(wide), Fault::Speculated("C".into()));
    let narrow = edit!(product(), Node::Keep(cells, _) => {
        cells[0].mask = cells[0].mask.and(Cond::equal(Var::Lane, 0))
    });
    assert_eq!(fault(narrow), Fault::Unloaded("C".into()));
}

#[test]
fn a_conditional_write_that_is_always_stored_back() {
    let always = edit!(minimum(), Node::Keep(cells, _) => cells[0].conditional = false);
    assert_eq!(fault(always), Fault::Speculated("D".into()));
}

#[test]
fn malformed_trees() {
    let lane = Index::from(Var::Lane);
    let cases = [
        edit!(wavefront(), Node::Loop(inner) => inner.counter = 0),
        edit!(wavefront(), Node::Loop(inner) => inner.step = 0),
        edit!(wavefront(), Node::Loop(inner) => inner.axis.clear()),
        edit!(wavefront(), Node::Loop(inner) => inner.upper = &inner.upper + &lane),
        edit!(wavefront(), Node::Run(run) => run.statement = 7),
        edit!(wavefront(), Node::Run(run) => run.iterators.pop()),
        edit!(wavefront(), Node::Tile(outer) => outer.body = Node::Tile(outer.clone())),
        edit!(product(), Node::If(test, ..) => *test = Cond::zero(Index::iter(0))),
        edit!(product(), Node::Pack(pack) => pack.layout.panel = Some(3)),
        edit!(product(), Node::Pack(pack) => pack.layout.extents.pop()),
        edit!(product(), Node::Pack(pack) => pack.value = ExprId(1000)),
        edit!(row_sums(), Node::Buffer(array, ..) => *array = 2),
        edit!(minimum(), Node::Keep(cells, _) => cells[0].mask = Cond::equal(Var::Loop(1), 0)),
        without!(minimum(), Node::Tile(_)),
        minimum().parallel(1),
    ];
    for (n, verdict) in cases.iter().map(Case::verdict).enumerate() {
        assert!(matches!(verdict, Err(Fault::Malformed(_) | Fault::Scope(_))), "{n}: {verdict:?}");
    }
}

#[test]
fn no_budget_lets_a_wrong_plan_pass() {
    let case = product().parallel(1);
    let verdicts = (0..400).map(|n| verify(&case.scop, &case.plan(), &Solver::new(50 * n + 1)));
    let mut faults: Vec<bool> =
        verdicts.map(|v| matches!(v.unwrap_err(), Fault::Solver(_))).collect();
    faults.dedup();
    assert_eq!(faults, [true, false]);
}
