//! The checker accepts the real rewrites, and refuses each way of getting one wrong.

use crate::build::*;
use crate::contents::final_contents;
use polynest_model::*;
use polynest_verify::{Fault, verify_rewrite};

#[derive(Clone)]
struct Change {
    before: Scop,
    after: Scop,
    witness: Witness,
}

impl Change {
    /// The one rewrite that applies to a nest.
    fn of(before: Scop) -> Change {
        let mut steps = polynest_rewrite::rewrite(&before, &solver()).expect("it is not sparse");
        assert_eq!(steps.len(), 1);
        let Rewritten { scop: after, witness } = steps.remove(0);
        Change { before, after, witness }
    }

    fn verdict(&self) -> Result<(), Fault> {
        let (scop, witness) = (self.after.clone(), self.witness.clone());
        verify_rewrite(&self.before, &Rewritten { scop, witness }, &solver())
    }

    fn verdict_after(&self, edit: impl FnOnce(&mut Change)) -> Result<(), Fault> {
        let mut mutant = self.clone();
        edit(&mut mutant);
        mutant.verdict()
    }

    /// Edits both models, as if the rewrite had been made without regard to what the edit changes.
    /// `edit` also gets the old iterators in terms of the model's own.
    fn edit_both(&mut self, edit: impl Fn(&mut Scop, &[Index])) {
        self.before.exprs = self.after.exprs.clone();
        edit(&mut self.before, &[]);
        self.after.exprs = self.before.exprs.clone();
        match &self.witness {
            Witness::Reordered(reordering) => edit(&mut self.after, &reordering.old),
            _ => edit(&mut self.after, &[]),
        }
    }

    fn scan(&mut self) -> (&mut ExprId, &mut Vec<[Index; 2]>) {
        let Check::Each(test, ranges) = &mut self.after.assumptions[1].check else { panic!() };
        (test, ranges)
    }
}

/// `for span { for i { t = c[i][j]; for k: t += c[i][k] + c[k + 1][j]; c[i][j] = t } }`, where `j` is
/// `i + span`.
fn diagonals() -> Change {
    let (mut scop, [n], [span, i, k]) =
        (scop(&["n"], &["c", "t"]), variables(Var::Param), variables(Var::Iter));
    let (j, t) = (&i + &span, cell(1, [&span, &i]));
    let outer = Cond::within(&span, 1, &n - 1).and(below(&i, &(&n - &span)));
    assign(&mut scop, &[0, 0, 0], outer.clone(), t.clone(), &[cell(0, [&i, &j])]);
    let reads = [t.clone(), cell(0, [&i, &k]), cell(0, [&(&k + 1), &j])];
    let inner = outer.and(Cond::within(&k, &i, &j - 1));
    assign(&mut scop, &[0, 0, 1, 0], inner.clone(), t.clone(), &reads);
    assign(&mut scop, &[0, 0, 2, 0], inner, cell(0, [&i, &j]), &[t]);
    Change::of(scop)
}

/// `for i { for j: w[j] = a[i][j]; for j: a[i][j] = w[j] + w[m - 1 - j] }`
fn scratch() -> Change {
    let (mut scop, [n, m], [i, j]) =
        (scop(&["n", "m"], &["a", "w"]), variables(Var::Param), variables(Var::Iter));
    scop.arrays[1].strides = vec![8.into()];
    let (domain, a) = (below(&i, &n).and(below(&j, &m)), cell(0, [&i, &j]));
    assign(&mut scop, &[0, 0, 0], domain.clone(), cell(1, [&j]), std::slice::from_ref(&a));
    assign(&mut scop, &[0, 1, 0], domain, a, &[cell(1, [&j]), cell(1, [&(m - 1 - &j)])]);
    Change::of(scop)
}

/// `for k in rows: if (a[k] comparison 0) for j: c[j] = c[j] + a[k]`
fn skipping(comparison: u8, rows: Cond) -> Scop {
    let (mut scop, [n], [k, j]) =
        (scop(&["n"], &["a", "c"]), variables(Var::Param), variables(Var::Iter));
    scop.arrays[0].strides = vec![8.into()];
    let domain = below(&k, &n).and(below(&j, &n)).and(rows);
    assign(&mut scop, &[0, 0, 0], domain, cell(1, [&j]), &[cell(1, [&j]), cell(0, [&k])]);
    let sides = vec![load(&mut scop, &cell(0, [&k])), scop.exprs.constant(0, Scalar::Double)];
    scop.statements[0].when =
        Some(scop.exprs.apply(Operator::FCmp(comparison), sides, Scalar::BOOL));
    scop
}

/// LLVM's codes of two comparisons. Only the second is scanned for.
const GREATER: u8 = 2;
const NOT_EQUAL: u8 = 14;

fn samples() -> [Change; 4] {
    let [sampled, scanned] = [GREATER, NOT_EQUAL].map(|by| Change::of(skipping(by, Cond::TRUE)));
    [diagonals(), scratch(), sampled, scanned]
}

fn narrow(scop: &mut Scop, id: StatementId, condition: Cond) {
    scop.statements[id].domain = scop.statements[id].domain.and(condition);
}

/// Moves the last subscript of one of a statement's reads.
fn shift_read(scop: &mut Scop, id: StatementId, position: usize, distance: i64) {
    let (mut value, mut reads) = (scop.statements[id].value, Vec::new());
    while let [rest, read] = scop.exprs[value].args[..] {
        reads.extend(scop.exprs[read].access().cloned());
        value = rest;
    }
    let position = position % reads.len();
    let last = reads[position].subscripts.last_mut().expect("it is no scalar");
    *last = &*last + distance;
    for read in reads.iter().rev() {
        let operand = load(scop, read);
        value = scop.exprs.apply(Operator::FAdd, vec![value, operand], Scalar::Double);
    }
    scop.statements[id].value = value;
}

#[test]
fn real_rewrites_are_accepted() {
    for change in samples() {
        assert_eq!(change.verdict(), Ok(()));
    }
}

#[test]
fn no_rewrite_may_change_what_its_witness_does_not_explain() {
    let edits: [fn(&mut Scop); 9] = [
        |scop| scop.context = scop.context.and(Cond::le(2, Var::Param(0))),
        |scop| scop.params[0].defined = Cond::FALSE,
        |scop| scop.arrays[0].element = Scalar::Float,
        |scop| scop.statements.push(scop.statements[0].clone()),
        |scop| drop(scop.statements.remove(0)),
        |scop| narrow(scop, 0, Cond::le(2, Index::iter(1))),
        |scop| scop.statements[0].domain = Cond::TRUE,
        |scop| scop.statements[0].target.subscripts[0] = 7.into(),
        |scop| shift_read(scop, 0, 0, 1),
    ];
    for (sample, change) in samples().iter().enumerate() {
        for (n, edit) in edits.iter().enumerate() {
            assert!(change.verdict_after(|c| edit(&mut c.after)).is_err(), "{sample}, {n}");
        }
    }
}

#[test]
fn a_reordering_must_be_one_to_one_and_keep_dependences() {
    let change = diagonals();
    let with_witness = |edit: fn(&mut Reordering)| {
        change.verdict_after(|change| {
            let Witness::Reordered(reordering) = &mut change.witness else { panic!() };
            edit(reordering)
        })
    };
    assert!(matches!(with_witness(|r| r.new[0] = &r.new[0] * 2), Err(Fault::Malformed(_))));
    assert!(matches!(with_witness(|r| r.temporaries.push(0)), Err(Fault::Malformed(_))));
    assert_eq!(with_witness(|r| r.temporaries.clear()), Err(Fault::Changed("a target")));
    // The row below is now done before the cell of it that is one diagonal further out is read.
    let ahead = change.verdict_after(|c| c.edit_both(|scop, _| shift_read(scop, 1, 0, 2)));
    assert!(matches!(ahead, Err(Fault::Dependence(_))));
}

#[test]
fn a_private_array_must_be_written_first_and_moved_back() {
    let (change, [i, j]) = (scratch(), variables(Var::Iter));
    let (carried, unrestored) =
        (Err(Fault::Carried("w".into())), Err(Fault::Unrestored("w".into())));
    let both = |edit: &dyn Fn(&mut Scop)| change.verdict_after(|c| c.edit_both(|s, _| edit(s)));
    assert_eq!(both(&|scop| shift_read(scop, 1, 0, 1)), carried);
    assert_eq!(both(&|scop| narrow(scop, 0, Cond::le(&j, &i))), carried);
    let conditional = |scop: &mut Scop| {
        scop.statements[0].when = Some(scop.exprs.add(Op::Input(9), Vec::new(), Scalar::BOOL));
    };
    assert_eq!(both(&conditional), carried);

    let moves = |edit: &dyn Fn(&mut Scop)| change.verdict_after(|c| edit(&mut c.after));
    assert_eq!(moves(&|scop| drop(scop.statements.pop())), unrestored);
    assert_eq!(moves(&|scop| narrow(scop, 2, Cond::le(1, &j))), unrestored);
    let from_first = Cond::zero(i).and(below(&j, &Var::Param(1).into()));
    assert_eq!(moves(&|scop| scop.statements[2].domain = from_first.clone()), unrestored);
}

#[test]
fn a_condition_may_go_only_where_the_guard_has_tested_it() {
    let [.., sampled, scanned] = samples();
    assert_eq!(scanned.after.statements[0].when, None);
    let untested = Err(Fault::Untested(0));
    assert_eq!(sampled.verdict_after(|c| c.after.statements[0].when = None), untested);
    assert_eq!(scanned.verdict_after(|c| c.scan().1[0][0] = 1.into()), untested);
    let overwrite = |scop: &mut Scop, _: &[Index]| scop.statements[0].target.array = 0;
    assert_eq!(scanned.verdict_after(|c| c.edit_both(overwrite)), untested);
    let always = |change: &mut Change| {
        let yes = change.after.exprs.constant(1, Scalar::BOOL);
        *change.scan().0 = change.after.exprs.apply(Operator::Freeze, vec![yes], Scalar::BOOL);
    };
    assert_eq!(scanned.verdict_after(always), Err(Fault::Changed("the tested condition")));
}

#[test]
fn the_guard_may_read_only_what_the_source_does() {
    let [.., sampled, scanned] = samples();
    for change in [sampled, scanned] {
        let too_far = |change: &mut Change| change.scan().1[0][1] = Var::Param(0).into();
        assert_eq!(change.verdict_after(too_far), Err(Fault::StrayTest));
    }
    let every_seventh = skipping(GREATER, Cond::zero(Index::iter(0).rem_floor(7)));
    assert!(polynest_rewrite::rewrite(&every_seventh, &solver()).is_err());
}

#[test]
fn accepted_mutants_leave_memory_as_the_source_does() {
    let mut random = fastrand::Rng::with_seed(13);
    for change in [diagonals(), scratch()] {
        let (mut accepted, mut wrong) = (0, 0);
        for round in 0..150 {
            let (mut mutant, count) = (change.clone(), change.before.statements.len());
            for _ in 0..random.usize(1..3) {
                let (id, position) = (random.usize(..count), random.usize(..3));
                let [a, b, c] = [(); 3].map(|()| random.i64(-1..=1));
                let cut = Cond::non_negative(Index::iter(0) * a + Index::iter(1) * b + c);
                let shifts = random.bool();
                mutant.edit_both(|scop, old| match shifts {
                    true => shift_read(scop, id, position, a + b),
                    false => narrow(scop, id, cut.at(old)),
                });
            }
            let is_right = (1..5).all(|size| {
                final_contents(&mutant.before, size) == final_contents(&mutant.after, size)
            });
            let is_accepted = mutant.verdict().is_ok();
            assert!(is_right || !is_accepted, "round {round}");
            accepted += usize::from(is_accepted);
            wrong += usize::from(!is_right);
        }
        assert!(accepted > 20 && wrong > 5, "{accepted} accepted, {wrong} wrong");
    }
}
