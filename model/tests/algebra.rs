//! Each operation on polynomials and conditions agrees with the same operation on their values.

mod formulas;

use formulas::{Formulas, Point, VARS};
use polynest_model::{Cond, Extent, Index, Layout};
use std::collections::BTreeSet;

fn points() -> impl Iterator<Item = Point> {
    Point::all().step_by(5)
}

#[test]
fn arithmetic() {
    for mut random in Formulas::seeded(500, true) {
        let (a, b, divisor) = (random.index(2), random.index(2), random.rng.i64(1..9));
        let (quotient, remainder) = (a.div_floor(divisor), a.rem_floor(divisor));
        let results =
            [&a + &b, &a - &b, &a * &b, -&a, a.least(&b), a.greatest(&b), quotient, remainder];
        for point in points() {
            let (x, y) = (point.value(&a), point.value(&b));
            let (quotient, remainder) = (x.div_euclid(divisor), x.rem_euclid(divisor));
            assert_eq!(
                results.each_ref().map(|result| point.value(result)),
                [x + y, x - y, x * y, -x, x.min(y), x.max(y), quotient, remainder],
                "{a:?}, {b:?} and {divisor} at {point:?}"
            );
        }
    }
}

#[test]
fn equal_polynomials_have_one_form() {
    for mut random in Formulas::seeded(500, true) {
        let ([a, b, c], factor) =
            ([2, 1, 1].map(|depth| random.index(depth)), random.rng.i64(1..9));
        assert_eq!(&a * (&b + &c), &c * &a + &b * &a);
        assert_eq!(&a + &b - &a, b);
        assert_eq!(a.least(&b), b.least(&a));
        assert_eq!((&a * factor).div_floor(factor), a);
        assert_eq!((&a * -factor).div_exact(-factor), Some(a));
    }
}

#[test]
fn substitution_and_slopes() {
    for mut random in Formulas::seeded(500, true) {
        let (index, condition, value) = (random.index(2), random.cond(1, 2), random.index(1));
        let replaced = (index.replace(VARS[2], &value), condition.replace(VARS[2], &value));
        let slope = index.slope(VARS[2]);
        for point @ Point([a, b, c]) in points() {
            let moved = Point([a, b, point.value(&value)]);
            assert_eq!(point.value(&replaced.0), moved.value(&index), "{index:?} with {value:?}");
            assert_eq!(point.satisfies(&replaced.1), moved.satisfies(&condition), "{condition:?}");
            let growth = Point([a, b, c + 1]).value(&index) - point.value(&index);
            assert!(slope.iter().all(|slope| point.value(slope) == growth), "{index:?}");
        }
    }
}

#[test]
fn comparisons() {
    for mut random in Formulas::seeded(500, true) {
        let [a, b, c, d] = [1, 1, 0, 0].map(|depth| random.index(depth));
        let earlier = Cond::precedes(&[a.clone(), c.clone()], &[b.clone(), d.clone()]);
        let results = [Cond::le(&a, &b), Cond::lt(&a, &b), Cond::equal(&a, &b), earlier];
        for point in points() {
            let [w, x, y, z] = [&a, &b, &c, &d].map(|index| point.value(index));
            assert_eq!(
                results.each_ref().map(|result| point.satisfies(result)),
                [w <= x, w < x, w == x, (w, y) < (x, z)],
                "{a:?} and {b:?} at {point:?}"
            );
        }
    }
}

#[test]
fn connectives() {
    for mut random in Formulas::seeded(500, true) {
        let (a, b) = (random.cond(2, 1), random.cond(1, 0));
        // Bounds on one polynomial are merged.
        let b = b.and(b.map(&|index| index + 1)).or(b.map(&|index| index - 1));
        let results = [a.and(&b), a.or(&b), a.negated(), b.negated()];
        for point in points() {
            let (x, y) = (point.satisfies(&a), point.satisfies(&b));
            let values = results.each_ref().map(|result| point.satisfies(result));
            assert_eq!(values, [x && y, x || y, !x, !y], "{a:?} and {b:?} at {point:?}");
        }
    }
}

#[test]
fn cases_can_be_removed() {
    for mut random in Formulas::seeded(3000, true) {
        let depth = random.rng.u32(1..4);
        let condition = random.cond(0, depth);
        let plain = condition.without_cases(&|_| true).unwrap();
        assert!(!plain.has(&|index| index.piecewise_atom().is_some()), "{plain:?}");
        let differs = |point: &Point| point.satisfies(&plain) != point.satisfies(&condition);
        assert_eq!(points().find(differs), None, "{condition:?} became {plain:?}");
    }
}

/// A minimum that also appears within another case, or in a product, does not act monotonically.
#[test]
fn a_repeated_minimum() {
    let [n, i, j] = VARS.map(Index::from);
    let least = i.least(&j);
    for other in
        [(&least * -3).greatest(&n), (&least * 3).least(&n) * -1, &least * &n, &least * &least]
    {
        let condition = Cond::non_negative(&least + other);
        let plain = condition.without_cases(&|_| true).unwrap();
        assert!(
            Point::all().all(|p| p.satisfies(&plain) == p.satisfies(&condition)),
            "{condition:?}"
        );
    }
}

#[test]
fn layouts_give_each_cell_its_own_position() {
    for panel in [None, Some(1), Some(2), Some(4)] {
        let extent =
            |dimension, count: i64| Extent { dimension, first: (-1).into(), count: count.into() };
        let layout = Layout { extents: vec![extent(2, 2), extent(0, 3), extent(1, 4)], panel };
        let inside = Point::all()
            .filter(|p| p.0.iter().zip([2, 3, 1]).all(|(v, end)| (-1..end).contains(v)));
        let position = layout.position(&VARS.map(Index::from));
        let positions: BTreeSet<i64> = inside.map(|point| point.value(&position)).collect();
        assert_eq!(positions, (0..24).collect());
        assert_eq!(layout.cells(), 24.into());
    }
}
