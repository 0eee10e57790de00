//! Outlines from and to the form that isl and Polly use: a vector of times for each statement.

use crate::Outline;
use polynest_model::{Atom, Index, StatementId};
use polynest_schedule::{Level, Placement};

/// Instances run in the lexicographic order of their times. Missing coordinates are zero.
pub type Times = Vec<Vec<Index>>;

/// Each loop is named for its coordinate, as in `t2`. The order of equal times is left open.
pub fn outline(times: &Times) -> Outline {
    let length = times.iter().map(Vec::len).max().unwrap_or(0);
    let member = |(statement, time): (StatementId, &Vec<Index>)| {
        let mut time = time.clone();
        time.resize(length, 0.into());
        (Placement { statement, loops: Vec::new(), shared: 0, apart: false }, time)
    };
    let mut members: Vec<_> = times.iter().enumerate().map(member).collect();
    arrange(&mut members, 0);
    Outline(members.into_iter().map(|member| member.0).collect())
}

/// The coordinate that a loop of [`outline`] stands for.
pub fn coordinate(level: &Level) -> usize {
    level.name[1..].parse().expect("the name holds the coordinate")
}

/// Orders statements that the coordinates before `at` do not tell apart.
fn arrange(group: &mut [(Placement, Vec<Index>)], at: usize) {
    let Some((first, time)) = group.first() else { return };
    let (depth, before) = (first.loops.len(), (first.shared, first.apart));
    if at == time.len() {
        group[1..].iter_mut().for_each(|member| member.0.shared = depth);
    } else if group.iter().all(|member| member.1[at].as_constant().is_some()) {
        group.sort_by_key(|member| member.1[at].constant());
        for (n, step) in group.chunk_by_mut(|a, b| a.1[at] == b.1[at]).enumerate() {
            step.iter_mut().for_each(|member| member.0.apart = false);
            (step[0].0.shared, step[0].0.apart) = if n == 0 { before } else { (depth, true) };
            arrange(step, at + 1);
        }
    } else {
        for (placement, time) in group.iter_mut() {
            let (name, value) = (format!("t{at}"), time[at].clone());
            placement.loops.push(Level { name, value, fixed: true, ..Level::default() });
        }
        arrange(group, at + 1);
    }
}

/// Rewrites `i - 32 * floor(i / 32)` as `i` within the loop over `floor(i / 32)`. Adding a
/// multiple of an outer loop to an inner one, for all its statements, changes no order.
pub fn drop_remainders(outline: &mut Outline) {
    let deepest = outline.0.iter().map(|placement| placement.loops.len()).max().unwrap_or(0);
    for inner in 1..deepest {
        let groups = outline.0.chunk_by_mut(|_, next| next.shared > inner);
        for group in groups.filter(|group| group[0].loops.len() > inner) {
            for outer in (0..inner).rev() {
                let multiple = |member: &Placement| {
                    let [(quotient, 1)] = member.loops[outer].value.terms() else { return None };
                    let terms = member.loops[inner].value.terms();
                    let term = terms.iter().find(|term| term.0 == *quotient)?;
                    matches!(quotient[..], [Atom::Div(_)]).then_some(term.1)
                };
                let Some(factor) = group.iter().find_map(multiple) else { continue };
                for loops in group.iter_mut().map(|member| &mut member.loops) {
                    loops[inner].value = &loops[inner].value - &loops[outer].value * factor;
                }
            }
        }
    }
}

/// Positions and loops in turn, all of one length. Loops that are not fixed stay as they are.
pub fn of(outline: &Outline) -> Times {
    let deepest = outline.0.iter().map(|placement| placement.loops.len()).max().unwrap_or(0);
    let (mut times, mut positions) = (vec![Vec::new(); outline.0.len()], vec![0; deepest + 1]);
    for (n, placement) in outline.0.iter().enumerate() {
        if n > 0 {
            positions[placement.shared] += 1;
            positions[placement.shared + 1..].fill(0);
        }
        let value = |depth: usize| placement.loops.get(depth).map(|level| level.value.clone());
        let time = (0..=deepest).flat_map(|d| [positions[d].into(), value(d).unwrap_or_default()]);
        times[placement.statement] = time.take(2 * deepest + 1).collect();
    }
    times
}
