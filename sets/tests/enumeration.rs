//! The solver's answers agree with counting the points of small sets.

#[path = "../../model/tests/formulas/mod.rs"]
mod formulas;

use formulas::{Formulas, Point, REACH, VARS};
use polynest_model::{Cond, Index, Var};
use polynest_sets::{Error, Solver};

/// Runs `check` on random affine sets within the box of all points.
fn for_sets(seeds: u64, check: impl Fn(&Solver, Cond, &mut Formulas)) {
    for mut random in Formulas::seeded(seeds, false) {
        let (levels, depth) = (random.rng.u32(0..3), random.rng.u32(0..2));
        let solver = Solver::new(100_000_000);
        check(&solver, bounded(&VARS).and(random.cond(levels, depth)), &mut random);
        assert_eq!(solver.status(), Ok(()));
    }
}

fn bounded(vars: &[Var]) -> Cond {
    Cond::all(vars.iter().map(|&var| Cond::within(&var.into(), -REACH, REACH)))
}

fn points(set: &Cond) -> Vec<Point> {
    Point::all().filter(|point| point.satisfies(set)).collect()
}

/// Whether the first `kept` coordinates of `point` are those of some member.
fn extends(point: Point, members: &[Point], kept: usize) -> bool {
    members.iter().any(|member| member.0[..kept] == point.0[..kept])
}

#[test]
fn emptiness_and_implication() {
    for_sets(1000, |solver, set, random| {
        let (members, claim) = (points(&set), random.cond(1, 2));
        assert_eq!(solver.is_empty(&set), members.is_empty(), "{set:?}");
        let count = members.iter().filter(|point| point.satisfies(&claim)).count();
        assert_eq!(solver.all_empty(&[&set, &claim]), count == 0, "{set:?} and {claim:?}");
        assert_eq!(solver.implies(&set, &claim), count == members.len(), "{set:?} to {claim:?}");
    });
}

#[test]
fn products_never_make_a_set_look_empty() {
    for_sets(500, |solver, set, random| {
        random.products = true;
        let set = set.and(random.cond(1, 2));
        assert!(!solver.is_empty(&set) || points(&set).is_empty(), "{set:?}");
    });
}

#[test]
fn samples_are_members() {
    for_sets(500, |solver, set, _| match solver.sample(&set) {
        None => assert_eq!(points(&set), []),
        Some(values) => {
            let value = |var| values.iter().find(|entry| entry.0 == var).expect("it has a value").1;
            assert!(set.evaluate(&value), "{values:?} of {set:?}");
        }
    });
}

#[test]
fn projections_hold_every_point() {
    for_sets(500, |solver, set, random| {
        let (kept, _) = VARS.split_at(random.rng.usize(..3));
        let shadow = solver.project(&set, &|var| kept.contains(&var));
        assert!(!shadow.mentions(&|var| !kept.contains(&var)), "{shadow:?}");
        assert!(points(&set).iter().all(|point| point.satisfies(&shadow)), "{set:?}: {shadow:?}");
    });
}

#[test]
fn covering_is_exact_on_conjunctions() {
    for_sets(1000, |solver, set, random| {
        let kept = random.rng.usize(1..3);
        let keep = |var| VARS[..kept].contains(&var);
        let Some(set) = solver.pieces(&set).pop() else { return };
        let members = points(&set);
        let other = random.cond(1, 1).substitute(&|var| (!keep(var)).then(Index::default));
        for shadow in [solver.project(&set, &keep), other] {
            let shadow = shadow.and(bounded(&VARS[..kept]));
            let expected = points(&shadow).into_iter().all(|p| extends(p, &members, kept));
            assert_eq!(solver.covers(&set, &shadow, &keep), expected, "{set:?} over {shadow:?}");
        }
    });
}

#[test]
fn ranges_hold_every_value() {
    for_sets(300, |solver, set, random| {
        let (function, members) = (random.index(1), points(&set));
        let range = solver.range(&[(&function, &set)], &Cond::TRUE, &Var::is_param);
        assert_eq!(range.is_none(), members.is_empty(), "{function:?} on {set:?}");
        let Some((lower, upper)) = range else { return };
        assert!(lower.is_invariant() && upper.is_invariant());
        let inside = Cond::within(&function, lower, upper);
        assert!(members.iter().all(|point| point.satisfies(&inside)), "{inside:?} on {set:?}");
    });
}

#[test]
fn a_claim_holds_everywhere_under_its_condition() {
    for_sets(400, |solver, set, random| {
        let stride = Index::from(VARS[0]) * random.rng.i64(-1..2);
        let address = Cond::non_negative(stride * random.index(0) + random.index(1));
        let claim = if random.rng.bool() { address.or(random.cond(0, 0)) } else { address };
        let context = Cond::le(random.rng.i64(-REACH..2), VARS[0]);
        let condition = solver.everywhere(&claim, &set, &context);
        assert!(condition.is_invariant(), "{condition:?}");
        let failures = Cond::all([set.clone(), context, condition.clone(), claim.negated()]);
        assert_eq!(points(&failures), [], "{claim:?} on {set:?} if {condition:?}");
    });
}

#[test]
fn a_claim_without_exceptions_needs_no_condition() {
    let [n, i, j] = VARS.map(Index::from);
    let square = Cond::within(&i, 0, &n - 1).and(Cond::within(&j, 0, &n - 1));
    let claim = Cond::within(&(&i + &j), 0, &n * 2);
    assert_eq!(Solver::new(100_000).everywhere(&claim, &square, &Cond::TRUE), Cond::TRUE);
}

#[test]
fn simplifying_keeps_the_points_of_the_context() {
    for_sets(500, |solver, context, random| {
        let (condition, index) = (random.cond(2, 1), random.index(2));
        let simple = solver.simplify(&condition, &context);
        assert_eq!(
            points(&context.and(&simple)),
            points(&context.and(&condition)),
            "{condition:?}"
        );
        let resolved = solver.resolve(&index, &context);
        assert!(
            points(&context).iter().all(|p| p.value(&resolved) == p.value(&index)),
            "{index:?}"
        );
    });
}

#[test]
fn disjoint_pieces_hold_each_point_once() {
    for_sets(300, |solver, set, random| {
        let context = random.cond(0, 0);
        let pieces = solver.disjoint_pieces(&set, &context);
        let convex = |piece: &Cond| piece.conjuncts().iter().all(|m| m.index().is_some());
        assert!(pieces.iter().all(convex), "{pieces:?}");
        for point in points(&context) {
            let count = pieces.iter().filter(|piece| point.satisfies(piece)).count();
            assert_eq!(count, usize::from(point.satisfies(&set)), "{set:?} as {pieces:?}");
        }
    });
}

#[test]
fn answers_are_cautious_once_the_budget_is_used_up() {
    let (solver, i) = (Solver::new(100), Index::iter(0));
    let empty = Cond::within(&i, 1, 0);
    let answers = [0; 100].map(|_| solver.is_empty(&empty));
    assert!(answers[0] && !answers[99] && answers.is_sorted_by(|a, b| a >= b));
    assert_eq!(solver.status(), Err(Error::Budget));
}

/// Without its cases, the condition would have 2^40 members.
#[test]
fn cases_are_charged_before_they_are_expanded() {
    let i = Index::iter(0);
    let sum: Index = (0..40).map(|n| i.least(&Var::Param(n).into())).sum();
    let set = Cond::within(&Index::iter(1), 0, &sum);
    assert_eq!((sum.cases(), set.cases(), sum.size()), (40, 40, 201));
    let questions: [&dyn Fn(&Solver); 6] = [
        &|solver| assert!(!solver.is_empty(&set)),
        &|solver| assert_eq!(solver.simplify(&set, &Cond::TRUE), set),
        &|solver| assert_eq!(solver.project(&set, &Var::is_param), Cond::TRUE),
        &|solver| assert!(!solver.covers(&set, &Cond::TRUE, &Var::is_param)),
        &|solver| assert_eq!(solver.disjoint_pieces(&set, &Cond::TRUE), []),
        &|solver| assert_eq!(solver.resolve(&sum, &set), sum),
    ];
    for question in questions {
        let solver = Solver::new(100_000);
        question(&solver);
        assert_eq!(solver.status(), Err(Error::Budget));
    }
}

#[test]
fn a_set_of_too_many_pieces_loses_no_point() {
    let (solver, x) = (Solver::new(100_000_000), VARS[0]);
    let evens = Cond::any((0..100).map(|n| Cond::equal(x, 2 * n)));
    let shadow = solver.project(&evens, &|_| true);
    assert_eq!(solver.status(), Err(Error::Budget));
    assert!((0..100).all(|n| shadow.evaluate(&|_| 2 * n)), "{shadow:?}");
}
