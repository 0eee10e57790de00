//! A nest's model: its arrays, its loops in source order, and its assumptions.

use super::code::Code;
use super::*;

impl Printer<'_> {
    pub fn scop(self) -> String {
        let arrays = (0..self.0.arrays.len()).filter(|&array| !self.0.is_temporary(array));
        let arrays = arrays.map(|array| {
            Code::line(format!("{};", self.declaration(array))).noting(self.storage(array))
        });
        let assumptions = self.assumptions().into_iter().map(|text| format!("assume {text}\n"));
        Code::render(&arrays.collect::<Vec<_>>()) + &self.loops() + &assumptions.collect::<String>()
    }

    /// `double a[][]`
    pub fn declaration(self, array: ArrayId) -> String {
        let Array { name, element, strides, .. } = &self.0.arrays[array];
        let write = self.0.statements.iter().find(|statement| statement.target.array == array);
        let rank = write.map_or(strides.len(), |statement| statement.target.subscripts.len());
        format!("{element} {name}{}", "[]".repeat(rank))
    }

    /// How an array lies in memory.
    pub fn storage(self, array: ArrayId) -> String {
        let Array { base, strides, .. } = &self.0.arrays[array];
        let in_bytes = |strides: &[Index]| format!("byte strides ({})", self.indices(strides));
        match base {
            Base::Pointer(..) => in_bytes(strides),
            Base::Rows(..) => format!("rows by pointer, {}", in_bytes(&strides[1..])),
            Base::Temporary => "a scalar, with a cell for each iteration".into(),
            Base::Result(_) => "a value used after the nest".into(),
        }
    }

    /// Each claim once, with the conditions that the guard tests for it.
    pub fn assumptions(self) -> Vec<String> {
        let mut claims: Vec<(&str, Cond)> = Vec::new();
        for Assumption { claim, check } in &self.0.assumptions {
            let condition =
                if let Check::Holds(condition) = check { condition } else { &Cond::TRUE };
            match claims.iter_mut().find(|known| known.0 == claim) {
                Some(known) => known.1 = known.1.and(condition),
                None => claims.push((claim, condition.clone())),
            }
        }
        let text = |(claim, condition): (&str, Cond)| match condition.is_true() {
            true => claim.to_owned(),
            false => format!("{claim}: {}", self.set(&condition)),
        };
        claims.into_iter().map(text).collect()
    }

    /// The loops that run the statements in their original order.
    pub fn loops(self) -> String {
        let mut all: Vec<StatementId> = (0..self.0.statements.len()).collect();
        all.sort_by_key(|&id| &self.0.statements[id].order);
        Code::render(&self.siblings(&all, 0, &Cond::TRUE))
    }

    /// `known` is what the `depth` loops around the statements ensure.
    fn siblings(self, ids: &[StatementId], depth: usize, known: &Cond) -> Vec<Code> {
        let statements = &self.0.statements;
        let place =
            |id: StatementId| (statements[id].depth() > depth).then(|| statements[id].order[depth]);
        let groups = ids.chunk_by(|&a, &b| place(a).is_some() && place(a) == place(b));
        let code = groups.map(|group| match place(group[0]) {
            Some(_) => self.source_loop(group, depth, known),
            None => {
                let (id, known) = (group[0], known.conjuncts());
                let rest = statements[id].domain.filter(|member| !known.contains(member));
                self.only_if(&rest, Code::line(format!("S{id}: {};", self.statement(id))))
            }
        });
        code.collect()
    }

    fn source_loop(self, ids: &[StatementId], depth: usize, known: &Cond) -> Code {
        let var = Var::Iter(depth);
        // The bounds on one side that the statements share, or else the loosest of them.
        let side = |sign: i64| {
            let own: Vec<Cond> =
                ids.iter().map(|&id| bounds(&self.0.statements[id], depth, sign)).collect();
            let shared = own[0].filter(|row| own.iter().all(|o| o.conjuncts().contains(row)));
            if shared.is_true() { Cond::any(own) } else { shared }
        };
        let (lower, upper) = (side(1), side(-1));
        let firsts = lower.inequalities().into_iter().map(|row| {
            let factor = row.coefficient(var);
            (Index::from(var) * factor - row + (factor - 1)).div_floor(factor)
        });
        let range = lower.and(&upper);
        let head = match firsts.reduce(|a, b| a.greatest(&b)).filter(|first| !first.uses(var)) {
            Some(first) => self.for_head(var, &self.index(&first), &self.cond(&upper), 1),
            None => format!("for ({} : {})", self.var(var), self.cond(&range)),
        };
        Code::block(head, self.siblings(ids, depth + 1, &known.and(range)))
    }
}

/// A statement's lower or upper bounds on one loop, by the sign that the iterator has in them.
/// A domain leaves out those that follow from the bounds of inner loops.
fn bounds(statement: &Statement, depth: usize, sign: i64) -> Cond {
    const MAX_ROWS: usize = 64;
    let is_deeper = |var| matches!(var, Var::Iter(other) if other > depth);
    let stated = |rows: &[Index]| {
        let rows = rows.iter().filter(|row| row.coefficient(Var::Iter(depth)).signum() == sign);
        Cond::all(rows.filter(|row| !row.mentions(&is_deeper)).cloned().map(Cond::non_negative))
    };
    let mut rows = statement.domain.inequalities();
    for inner in (depth + 1..statement.depth()).rev().map(Var::Iter) {
        if !stated(&rows).is_true() || rows.len() > MAX_ROWS {
            break;
        }
        // One step of Fourier-Motzkin elimination.
        let (with, without): (Vec<_>, Vec<_>) = rows.into_iter().partition(|row| row.uses(inner));
        let pairs = with.iter().flat_map(|a| with.iter().map(move |b| (a, b)));
        let sums = pairs.filter_map(|(a, b)| {
            let (up, down) = (a.coefficient(inner), b.coefficient(inner));
            (up > 0 && down < 0).then(|| b * up - a * down)
        });
        rows = without.into_iter().chain(sums).collect();
    }
    stated(&rows)
}
