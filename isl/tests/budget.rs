//! Wherever the budget runs out, a call gives its usual answer or says so.

use polynest_isl::{BasicSet, Constraints, Context, Error, outer_band};

/// Tries each budget up to the first that is enough.
fn check_every_budget(call: impl Fn(&Context) -> Result<String, Error>) {
    let expected = call(&Context::new(u64::MAX)).unwrap();
    for budget in 0.. {
        match call(&Context::new(budget)) {
            Ok(answer) => {
                assert_eq!(answer, expected, "budget {budget}");
                assert!(budget > 0, "no budget is not an endless one");
                return;
            }
            Err(error) => assert_eq!(error, Error::Budget, "budget {budget}"),
        }
    }
}

/// `0 <= x <= 40`, and `x <= 3y + 5z <= x + 1` with `2 <= 3y - 2z <= 7`.
fn lattice(context: &Context) -> Result<BasicSet<'_>, Error> {
    let rows = [
        [0, 1, 0, 0],
        [40, -1, 0, 0],
        [0, -1, 3, 5],
        [1, 1, -3, -5],
        [-2, 0, 3, -2],
        [7, 0, -3, 2],
    ];
    let inequalities = rows.map(Vec::from).into();
    BasicSet::from_constraints(
        context,
        &Constraints { variables: 3, equalities: vec![], inequalities },
    )
}

#[test]
fn set_questions() {
    check_every_budget(|context| Ok(format!("{:?}", lattice(context)?.is_empty()?)));
    check_every_budget(|context| Ok(format!("{:?}", lattice(context)?.sample()?)));
    check_every_budget(|context| Ok(format!("{:?}", lattice(context)?.project(1)?.constraints()?)));
    check_every_budget(|context| {
        let shadow = || lattice(context)?.project(2);
        Ok(format!("{:?}", shadow()?.is_subset(&shadow()?)?))
    });
}

#[test]
fn the_scheduler() {
    let domain = "[n] -> { S[t, i] : 0 <= t < n and 0 < i < n }";
    let dependences = "[n] -> { S[t, i] -> S[t + 1, j] : i - 1 <= j <= i + 1 }";
    check_every_budget(|context| {
        Ok(format!("{:?}", outer_band(context, domain, dependences, &[("S".into(), 2)])?))
    });
}

#[test]
fn the_meter_reads_about_the_least_budget_that_is_enough() {
    let context = Context::new(0);
    let ask = |budget| context.metered(budget, || lattice(&context)?.is_empty());
    let (answer, used) = ask(u64::MAX);
    assert_eq!(answer, Ok(false));
    assert_eq!(ask(used + used / 8).0, Ok(false));
    assert_eq!(ask(used / 2).0, Err(Error::Budget));
}
