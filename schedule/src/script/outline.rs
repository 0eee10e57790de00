//! A schedule as a user states it: the loops around each statement.

use polynest_model::*;

/// The statements in textual order.
#[derive(Clone, Debug)]
pub struct Outline(pub Vec<Placement>);

#[derive(Clone, Debug)]
pub struct Placement {
    pub statement: StatementId,
    /// Outermost first.
    pub loops: Vec<Level>,
    /// How many of them are also around the statement before.
    pub shared: usize,
    /// Whether the planner must keep the two apart within those loops.
    pub apart: bool,
}

/// A loop, as one statement sees it.
#[derive(Clone, Default, Debug)]
pub struct Level {
    pub name: String,
    /// The iteration in which an instance runs, in terms of its iterators.
    pub value: Index,
    /// Whether the planner must keep the loop, and so all those around it.
    pub fixed: bool,
    pub parallel: bool,
    /// Iterations to jam.
    pub rows: Option<i64>,
    /// Vectors to fill in each iteration.
    pub vectors: Option<i64>,
    /// Operands of the statement to copy at the start of each iteration.
    pub packs: Vec<ExprId>,
}

impl Outline {
    /// The loops as written, named `i0`, `i1`, .. by depth, and all left to the planner.
    pub fn of(scop: &Scop) -> Outline {
        let level = |depth| Level {
            name: format!("i{depth}"),
            value: Index::iter(depth),
            ..Level::default()
        };
        let place = |(id, statement): (usize, &Statement)| {
            let shared = scop.statements[..id].last().map_or(0, |before| {
                let positions = before.order[..before.depth()].iter();
                positions
                    .zip(&statement.order[..statement.depth()])
                    .take_while(|(a, b)| a == b)
                    .count()
            });
            let loops = (0..statement.depth()).map(level).collect();
            Placement { statement: id, loops, shared, apart: false }
        };
        Outline(scop.statements.iter().enumerate().map(place).collect())
    }

    pub fn levels(&self) -> impl Iterator<Item = &Level> {
        self.0.iter().flat_map(|placement| &placement.loops)
    }
}

/// Whether the user said anything of the order within `depth` shared loops.
pub(super) fn is_fixed(group: &[Placement], depth: usize) -> bool {
    group[1..].iter().any(|member| member.apart)
        || group.iter().flat_map(|member| &member.loops[depth..]).any(|level| level.fixed)
}

/// What runs in turn within `depth` shared loops. Neighbours that are not bound stay together.
pub(super) fn steps<'g>(
    group: &'g [Placement],
    depth: usize,
    is_bound: &dyn Fn(&[Placement]) -> bool,
) -> Vec<&'g [Placement]> {
    let (mut steps, mut start, mut end) = (Vec::new(), 0, 0);
    for child in group.chunk_by(|_, next| next.shared > depth) {
        if end > start && (child[0].apart || is_bound(child) || is_bound(&group[start..end])) {
            steps.push(&group[start..end]);
            start = end;
        }
        end += child.len();
    }
    steps.push(&group[start..]);
    steps
}

/// The axis and step of a shared loop. One over `floor(x / n)` runs along `x` in steps of `n`.
pub(super) fn axis(group: &[Placement], depth: usize) -> (Axis, i64) {
    let values = || group.iter().map(|member| (member.statement, &member.loops[depth].value));
    let strips = values().find_map(|(_, value)| quotients(value).next()).and_then(|(_, size)| {
        let each = values().map(|(id, value)| Some((id, dividend(value, size)?)));
        Some((each.collect::<Option<Axis>>()?, size))
    });
    strips.unwrap_or_else(|| (values().map(|(id, value)| (id, value.clone())).collect(), 1))
}

fn quotients(value: &Index) -> impl Iterator<Item = (&Index, i64)> {
    value.atoms().filter_map(|atom| match atom {
        Atom::Div(quotient) => Some((&quotient.0, quotient.1)),
        _ => None,
    })
}

/// An `x` without quotients for which `value` is `floor(x / size)`.
fn dividend(value: &Index, size: i64) -> Option<Index> {
    let candidates = quotients(value).filter(|quotient| quotient.1 == size).flat_map(|(x, _)| {
        let floor = x.div_floor(size);
        [(value - &floor) * size + x, (value + &floor) * size - x + (size - 1)]
    });
    candidates.chain([value * size]).find(|x| quotients(x).next().is_none())
}
