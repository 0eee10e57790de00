//! What each command does to an outline. Whether the result is legal is not asked here.

use crate::commands::{Action, Command};
use crate::words::Word;
use crate::{Error, Outline, notation, times};
use polynest_model::{Index, Scop};
use polynest_schedule::{Level, Placement};

/// Deeper plans only exhaust the solver.
const MAX_LOOPS: usize = 24;
/// Keeps the product of a coefficient and a 32-bit size within 64 bits.
const MAX_COEFFICIENT: u64 = 1 << 24;

/// For each statement that a command concerns, the depths of the loops that it names.
type Depths = [Option<Vec<usize>>];

pub fn apply(outline: &mut Outline, command: &Command, scop: &Scop) -> Result<(), Error> {
    if let Action::Isl(text) = &command.action {
        let times = notation::read_times(&text.text, scop).map_err(|error| text.at.error(error))?;
        *outline = times::outline(&times);
        times::drop_remainders(outline);
        return Ok(());
    }
    let depths = select(outline, command)?;
    let placements = &mut outline.0[..];
    match &command.action {
        Action::Fuse => fuse(placements, &depths, command)?,
        Action::Distribute => distribute(placements, &depths, command)?,
        Action::Pack(array) => pack(placements, &depths, array, scop)?,
        action => {
            regroup(placements, &depths, action);
            for (placement, depths) in concerned(placements, &depths) {
                change(&mut placement.loops, depths, action).map_err(|e| command.at.error(e))?;
            }
        }
    }
    if outline.0.iter().any(|placement| placement.loops.len() > MAX_LOOPS) {
        return Err(command.at.error(format!("a statement would be in over {MAX_LOOPS} loops")));
    }
    if outline.levels().any(|level| level.value.magnitude() > MAX_COEFFICIENT) {
        return Err(command.at.error("a coefficient would be too large"));
    }
    Ok(())
}

fn select(outline: &Outline, command: &Command) -> Result<Vec<Option<Vec<usize>>>, Error> {
    let count = outline.0.len();
    if let Some((id, at)) = command.statements.iter().find(|entry| entry.0 >= count) {
        return Err(at.error(format!("there is no S{id}: the last statement is S{}", count - 1)));
    }
    let depth = |placement: &Placement, name: &Word| {
        placement.loops.iter().position(|level| level.name == name.text)
    };
    let mut selected = Vec::new();
    for placement in &outline.0 {
        let named = command.statements.iter().find(|entry| entry.0 == placement.statement);
        let depths = command.loops.iter().map(|name| depth(placement, name)).collect();
        selected.push(match (named, depths) {
            (Some((id, at)), None) => {
                return Err(at.error(format!("S{id} is not in such loops; {}", loops(outline))));
            }
            (None, _) if !command.statements.is_empty() => None,
            (_, depths) => depths,
        });
    }
    if selected.iter().any(Option::is_some) {
        return Ok(selected);
    }
    let unknown = |name: &&Word| outline.levels().all(|level| level.name != name.text);
    Err(match command.loops.iter().find(unknown) {
        Some(name) => {
            name.at.error(format!("there is no loop '{}'; {}", name.text, loops(outline)))
        }
        None => command.at.error(format!("no statement is in all these loops; {}", loops(outline))),
    })
}

fn loops(outline: &Outline) -> String {
    let each = outline.0.iter().map(|placement| {
        let names: Vec<_> = placement.loops.iter().map(|level| &level.name[..]).collect();
        format!("S{}({})", placement.statement, names.join(", "))
    });
    format!("the nest is {}", each.collect::<Vec<_>>().join(" "))
}

fn concerned<'a>(
    placements: &'a mut [Placement],
    depths: &'a Depths,
) -> impl Iterator<Item = (&'a mut Placement, &'a [usize])> {
    placements.iter_mut().zip(depths).filter_map(|(p, depths)| Some((p, depths.as_deref()?)))
}

/// Neighbours go on sharing loops that move alike for both. Otherwise they part where those start.
fn regroup(placements: &mut [Placement], depths: &Depths, action: &Action) {
    let added = match action {
        Action::Tile(sizes) => sizes.len(),
        Action::Interchange | Action::Order => 0,
        _ => return,
    };
    for (placement, pair) in placements.iter_mut().skip(1).zip(depths.windows(2)) {
        let moved = |depths: &Vec<usize>| {
            let mut sorted = depths.clone();
            sorted.sort();
            let stays = |n: usize| matches!(action, Action::Order) && depths[n] == sorted[n];
            (0..depths.len()).find(|&n| !stays(n)).map(|n| sorted[n])
        };
        let first = pair.iter().flatten().filter_map(moved).min();
        let Some(first) = first.filter(|&first| first < placement.shared) else { continue };
        placement.shared = if pair[0] == pair[1] { placement.shared + added } else { first };
    }
}

/// Changes the loops around one statement.
fn change(loops: &mut Vec<Level>, depths: &[usize], action: &Action) -> Result<(), &'static str> {
    let first = depths[0];
    let is_marked = |level: &Level| level.rows.or(level.vectors).is_some();
    match *action {
        Action::Tile(ref sizes) => {
            let tiles: Vec<_> =
                depths.iter().zip(sizes).map(|(&d, &n)| tile(loops, d, n)).collect();
            let outermost = depths.iter().copied().fold(first, usize::min);
            loops.splice(outermost..outermost, tiles);
            return Ok(());
        }
        Action::Interchange => loops.swap(first, depths[1]),
        Action::Order => {
            let levels: Vec<_> = depths.iter().map(|&depth| loops[depth].clone()).collect();
            let mut slots = depths.to_vec();
            slots.sort();
            slots.into_iter().zip(levels).for_each(|(slot, level)| loops[slot] = level);
        }
        Action::Skew(factor) => {
            loops[first].value = &loops[first].value + &loops[depths[1]].value * factor;
        }
        Action::Reverse => loops[first].value = -&loops[first].value,
        Action::Shift(distance) => loops[first].value = &loops[first].value + distance,
        Action::Jam(_) | Action::Vectorize(_) if is_marked(&loops[first]) => {
            return Err("the loop is unrolled or vectorized already");
        }
        Action::Jam(_) | Action::Vectorize(_) if !is_linear(&loops[first].value) => {
            return Err("a loop over tiles cannot be unrolled or vectorized");
        }
        Action::Vectorize(_) if loops.iter().any(|level| level.vectors.is_some()) => {
            return Err("a statement can have only one vector loop");
        }
        Action::Jam(rows) => loops[first].rows = Some(rows),
        Action::Vectorize(vectors) => loops[first].vectors = Some(vectors),
        Action::Parallel => loops[first].parallel = true,
        Action::Fuse | Action::Distribute | Action::Pack(_) | Action::Isl(_) => {}
    }
    depths.iter().for_each(|&depth| loops[depth].fixed = true);
    Ok(())
}

fn is_linear(value: &Index) -> bool {
    value.atoms().all(|atom| matches!(atom, polynest_model::Atom::Var(_)))
}

/// The loop over tiles of another, which is the planner's again unless it is marked.
fn tile(loops: &mut [Level], depth: usize, size: i64) -> Level {
    let stem = format!("{}.tile", loops[depth].name);
    let mut names = std::iter::once(stem.clone()).chain((2..).map(|n| format!("{stem}{n}")));
    let name = names.find(|name| loops.iter().all(|level| level.name != *name));
    let point = &mut loops[depth];
    point.fixed = point.rows.or(point.vectors).is_some() || !point.packs.is_empty();
    Level {
        name: name.expect("there are enough numbers"),
        value: point.value.div_floor(size),
        fixed: true,
        parallel: std::mem::take(&mut point.parallel),
        ..Level::default()
    }
}

/// Joins neighbours that have the loop at the same depth, in it and in all around it.
fn fuse(placements: &mut [Placement], depths: &Depths, command: &Command) -> Result<(), Error> {
    let mut any = false;
    for n in 1..placements.len() {
        if let Some(depths) = depths[n].as_ref().filter(|_| depths[n - 1] == depths[n]) {
            let placement = &mut placements[n];
            placement.loops[depths[0]].fixed = true;
            placement.apart &= placement.shared > depths[0];
            placement.shared = placement.shared.max(depths[0] + 1);
            any = true;
        }
    }
    let nothing = "no two neighbouring statements have this loop at the same depth";
    if any { Ok(()) } else { Err(command.at.error(nothing)) }
}

/// Gives each thing in a loop's body its own copy of the loop, or cuts around the named statements.
fn distribute(
    placements: &mut [Placement],
    depths: &Depths,
    command: &Command,
) -> Result<(), Error> {
    let mut any = false;
    for (placement, pair) in placements.iter_mut().skip(1).zip(depths.windows(2)) {
        let Some(depth) = pair.iter().flatten().next().map(|depths| depths[0]) else { continue };
        let cuts = match command.statements.is_empty() {
            true => placement.shared == depth + 1,
            false => placement.shared > depth && pair[0].is_some() != pair[1].is_some(),
        };
        if cuts {
            (placement.shared, placement.apart, any) = (depth, true, true);
        }
    }
    let nothing = "there is nothing to cut in this loop's body; name statements with 'in'";
    if any { Ok(()) } else { Err(command.at.error(nothing)) }
}

/// Source names need debug information, so an array also goes by its number.
fn pack(
    placements: &mut [Placement],
    depths: &Depths,
    name: &Word,
    scop: &Scop,
) -> Result<(), Error> {
    let names =
        || (0..).zip(&scop.arrays).map(|(id, array)| (notation::array_name(id), &array.name));
    let array = names().position(|(fixed, own)| [&fixed, own].contains(&&name.text));
    let array = array.ok_or_else(|| {
        let names: Vec<_> = names().map(|(fixed, own)| format!("{own} or {fixed}")).collect();
        name.unexpected(&format!("one of the arrays {} (source names need -g)", names.join(", ")))
    })?;
    let mut any = false;
    for (placement, depths) in concerned(placements, depths) {
        let mut loads = scop.exprs.reachable(scop.statements[placement.statement].roots());
        loads.retain(|&id| {
            scop.exprs[id].access().is_some_and(|access| access.array == array)
                && placement.loops.iter().all(|level| !level.packs.contains(&id))
        });
        let level = &mut placement.loops[depths[0]];
        level.fixed |= !loads.is_empty();
        any |= !loads.is_empty();
        level.packs.extend(loads);
    }
    let nothing = "no statement in this loop reads the array, or it is packed already";
    if any { Ok(()) } else { Err(name.at.error(nothing)) }
}
