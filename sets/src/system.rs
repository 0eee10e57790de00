//! A conjunction as rows of coefficients, and the eliminations on it that are exact over the
//! integers. They settle most questions in a few microseconds, and isl gets what is left.

use crate::Solver;
use polynest_isl::{BasicSet, Constraints, Context, Error};
use polynest_model::{Atom, Cond, Index, Monomial, Var, gcd};

/// Rows with larger entries are left alone, so that combining two cannot overflow.
const MAX_COEFFICIENT: i64 = 1 << 12;
const MAX_CONSTANT: i64 = 1 << 49;
/// The most rows that eliminating one variable may make.
const MAX_PAIRS: usize = 64;

/// Rows are dense, so a pass over them is quicker than one over nodes.
const ENTRIES_PER_VISIT: usize = 2;

pub struct System {
    /// The first `kept` of them mention only kept variables.
    columns: Vec<Monomial>,
    pub kept: usize,
    rows: Constraints,
}

impl System {
    /// `members` are comparisons without cases.
    pub fn new<'c>(
        members: impl Iterator<Item = &'c Cond> + Clone,
        keep: &dyn Fn(Var) -> bool,
    ) -> System {
        let mut columns = Vec::new();
        members.clone().filter_map(Cond::index).for_each(|index| add_columns(index, &mut columns));
        let hidden = |column: &Monomial| column.iter().any(|a| a.mentions(&|var| !keep(var)));
        columns.sort_by_key(hidden);
        let kept = columns.iter().filter(|column| !hidden(column)).count();
        let mut system = System { columns, kept, rows: Constraints::default() };
        system.rows = system.rows_of(members);
        system
    }

    /// Other constraints over the same columns.
    pub fn with_rows(&self, members: &[Cond]) -> System {
        System {
            columns: self.columns.clone(),
            kept: self.kept,
            rows: self.rows_of(members.iter()),
        }
    }

    pub fn entries(&self) -> usize {
        self.rows.entries()
    }

    pub fn to_isl<'c>(&self, isl: &'c Context) -> Result<BasicSet<'c>, Error> {
        BasicSet::from_constraints(isl, &self.rows)
    }

    pub fn to_cond(&self, rows: &Constraints) -> Cond {
        let index = |row: &Vec<i64>| {
            Index::from_terms(self.columns.iter().cloned().zip(row[1..].iter().copied()), row[0])
        };
        let equalities = rows.equalities.iter().map(index).map(Cond::zero);
        Cond::all(equalities.chain(rows.inequalities.iter().map(index).map(Cond::non_negative)))
    }

    /// The exact projection on the kept columns, if the eliminations reach it.
    pub fn shadow(&self, solver: &Solver) -> Option<Constraints> {
        let Some(rest) = eliminate(self.rows.clone(), self.kept + 1, solver) else {
            return Some(Constraints { inequalities: vec![vec![-1]], ..Constraints::default() });
        };
        let mut rows = rest.equalities.iter().chain(&rest.inequalities);
        rows.all(|row| row[self.kept + 1..].iter().all(|&c| c == 0)).then_some(rest)
    }

    /// A smaller system that is empty exactly if this one is, or `None` if it is empty.
    pub fn reduce(self, solver: &Solver) -> Option<Constraints> {
        eliminate(self.rows, 1, solver)
    }

    fn rows_of<'c>(&self, members: impl Iterator<Item = &'c Cond>) -> Constraints {
        let row = |index: &Index| {
            let mut row = vec![0; self.columns.len() + 1];
            row[0] = index.constant();
            for (monomial, coefficient) in index.terms() {
                let column = self.columns.iter().position(|column| column == monomial);
                row[column.expect("every monomial has a column") + 1] = *coefficient;
            }
            row
        };
        let mut rows = Constraints { variables: self.columns.len(), ..Constraints::default() };
        for member in members {
            match member {
                Cond::Zero(index) => rows.equalities.push(row(index)),
                Cond::NonNegative(index) => rows.inequalities.push(row(index)),
                _ => {}
            }
        }
        for column in &self.columns {
            if let [atom @ Atom::Div(div)] = &column[..] {
                let remainder = &div.0 - Index::from(atom.clone()) * div.1;
                rows.inequalities.extend([row(&remainder), row(&(-remainder + (div.1 - 1)))]);
            }
        }
        rows
    }
}

fn add_columns(index: &Index, columns: &mut Vec<Monomial>) {
    for (monomial, _) in index.terms() {
        if !columns.contains(monomial) {
            columns.push(monomial.clone());
            if let [Atom::Div(div)] = &monomial[..] {
                add_columns(&div.0, columns);
            }
        }
    }
}

/// Removes the columns from `first` on that can be removed exactly. `None` means empty.
fn eliminate(mut rows: Constraints, first: usize, solver: &Solver) -> Option<Constraints> {
    let columns = first..rows.variables + 1;
    loop {
        if !solver.afford_visits(rows.entries() / ENTRIES_PER_VISIT) || !normalize(&mut rows)? {
            return Some(rows);
        }
        let pivot = rows
            .equalities
            .iter()
            .enumerate()
            .find_map(|(r, row)| Some((r, columns.clone().find(|&c| row[c].abs() == 1)?)));
        if let Some((r, c)) = pivot {
            let pivot = rows.equalities.swap_remove(r);
            for row in rows.equalities.iter_mut().chain(&mut rows.inequalities) {
                let factor = row[c] * pivot[c];
                if factor != 0 {
                    row.iter_mut().zip(&pivot).for_each(|(a, b)| *a -= factor * b);
                }
            }
            continue;
        }
        let free = columns.clone().filter(|&c| rows.equalities.iter().all(|row| row[c] == 0));
        let costs = free.filter_map(|c| Some((exact_pairs(&rows.inequalities, c)?, c)));
        let Some((_, c)) = costs.min() else { return Some(rows) };
        let (bounds, mut rest): (Vec<_>, Vec<_>) =
            rows.inequalities.into_iter().partition(|row| row[c] != 0);
        for lower in bounds.iter().filter(|row| row[c] > 0) {
            for upper in bounds.iter().filter(|row| row[c] < 0) {
                rest.push(
                    lower.iter().zip(upper).map(|(l, u)| u * lower[c] - l * upper[c]).collect(),
                );
            }
        }
        rows.inequalities = rest;
    }
}

/// The number of rows that eliminating a column makes, if that loses nothing over the integers:
/// all its lower bounds, or all its upper bounds, must have a coefficient of one.
fn exact_pairs(rows: &[Vec<i64>], column: usize) -> Option<usize> {
    let (mut lower, mut upper, mut least, mut most) = (0, 0, 0, 0);
    for coefficient in rows.iter().map(|row| row[column]) {
        lower += usize::from(coefficient > 0);
        upper += usize::from(coefficient < 0);
        (least, most) = (coefficient.min(least), coefficient.max(most));
    }
    let exact = least >= -1 || most <= 1;
    (lower + upper > 0 && exact && lower * upper <= MAX_PAIRS).then_some(lower * upper)
}

/// Divides rows by their content and drops trivial and dominated ones. Returns whether all
/// entries are small, or `None` on a contradiction.
fn normalize(rows: &mut Constraints) -> Option<bool> {
    let (mut possible, mut small) = (true, true);
    let mut divide = |row: &mut Vec<i64>, equality: bool| {
        let content = row[1..].iter().fold(0, |g, &c| if g == 1 || c == 0 { g } else { gcd(g, c) });
        if content == 0 {
            possible &= if equality { row[0] == 0 } else { row[0] >= 0 };
            return false;
        }
        if content > 1 {
            possible &= !equality || row[0] % content == 0;
            row.iter_mut().for_each(|c| *c = c.div_euclid(content));
        }
        small &= (-MAX_CONSTANT..MAX_CONSTANT).contains(&row[0])
            && row[1..].iter().all(|c| (-MAX_COEFFICIENT..MAX_COEFFICIENT).contains(c));
        true
    };
    rows.equalities.retain_mut(|row| divide(row, true));
    rows.inequalities.retain_mut(|row| divide(row, false));
    rows.inequalities.sort_unstable_by(|a, b| a[1..].cmp(&b[1..]).then(a[0].cmp(&b[0])));
    rows.inequalities.dedup_by(|looser, tighter| looser[1..] == tighter[1..]);
    possible.then_some(small)
}
