//! Chooses the calls of a kernel: empty, tiny, around the edges of vectors and tiles, and large.

use crate::affine::{SIZES, Sizes};
use crate::exact::is_exact;
use crate::extents::Extents;
use crate::memory;
use crate::program::{Container, Input, Overlap, Program, Variety};
use fastrand::Rng;

/// Limits that keep a program's run to a few milliseconds.
const WORK: i64 = 400_000;
const LARGE_WORK: i64 = 3_000_000;
const CELLS: i64 = 300_000;
/// Enough for a nest of depth 3 to cross a cache tile of 256 in every loop. Few programs get it.
const HUGE_WORK: i64 = 40_000_000;

/// Adds the inputs that the program admits, and returns how many there are.
pub fn add(program: &mut Program, rng: &mut Rng) -> usize {
    let extents = Extents::of(program);
    let large_work = if rng.u32(..8) == 0 { HUGE_WORK } else { LARGE_WORK };
    // Containers own their cells, and the proof of exactness takes arrays to be apart.
    let may_alias = program.container == Container::Pointer && !program.dialect.exact;
    for slot in 0..10 {
        let (mut sizes, work): (Sizes, i64) = match slot {
            0 => (draw(|| if rng.bool() { 0 } else { rng.i64(1..20) }), WORK),
            1 => (draw(|| if rng.bool() { 1 } else { rng.i64(1..20) }), WORK),
            2 => (draw(|| rng.i64(2..12)), WORK),
            3 => ([near_edge(rng); SIZES], WORK),
            9 => (
                draw(|| if rng.u32(..4) == 0 { rng.i64(500..1100) } else { rng.i64(257..300) }),
                large_work,
            ),
            _ => (draw(|| near_edge(rng)), WORK),
        };
        // Only a few inputs alias, so that the others can take the fast branch.
        let aliased = matches!(slot, 4 | 5) && may_alias;
        let mut input = Input {
            sizes,
            at_end: slot % 3 != 0 || rng.bool(),
            row_gap: if slot == 6 && !program.dialect.exact {
                -rng.i64(1..4)
            } else {
                rng.choice([0, 0, 1, 3, 16]).unwrap_or(0)
            },
            descending_rows: slot == 7,
            overlap: if aliased { overlap(program, rng) } else { None },
            variety: match slot {
                3 => Variety::None,
                2 | 5 | 7 => Variety::Ragged,
                6 => Variety::OneRow,
                _ => Variety::Labels,
            },
            extremes: if matches!(slot, 2 | 5..=8) { rng.u32(1..1000) } else { 0 },
        };
        loop {
            input.sizes = sizes;
            program.inputs.push(input.clone());
            if extents.work(&sizes) <= work
                && (!program.dialect.exact || is_exact(program, &sizes))
                && fits_in_memory(program, &extents)
            {
                break;
            }
            program.inputs.pop();
            if !reduce(&mut sizes, rng) {
                break;
            }
        }
        program.inputs.retain(|input| extents.admit(&input.sizes));
    }
    program.inputs.len()
}

fn draw(mut size: impl FnMut() -> i64) -> Sizes {
    std::array::from_fn(|_| size())
}

fn near_edge(rng: &mut Rng) -> i64 {
    const EDGES: [i64; 8] = [4, 6, 8, 16, 32, 64, 128, 256];
    let edge = EDGES[rng.usize(..EDGES.len())];
    edge * rng.i64(1..=(64 / edge).clamp(1, 4)) + rng.i64(-1..=2)
}

/// Redraws one size, smaller. Big sizes are likelier to be chosen. Returns false if all are tiny.
fn reduce(sizes: &mut Sizes, rng: &mut Rng) -> bool {
    let Some(size) =
        sizes.iter_mut().filter(|size| **size > 3).max_by_key(|size| rng.i64(0..**size))
    else {
        return false;
    };
    *size =
        (0..3).map(|_| near_edge(rng)).filter(|smaller| smaller < size).max().unwrap_or(*size / 2);
    true
}

/// Checks every input, because a new one can enlarge the rows of fixed-size arrays in the others.
fn fits_in_memory(program: &Program, extents: &Extents) -> bool {
    program
        .inputs
        .iter()
        .flat_map(|input| memory::place(program, extents, input))
        .all(|array| array.cells <= CELLS)
}

fn overlap(program: &Program, rng: &mut Rng) -> Option<Overlap> {
    let arrays = || program.arrays.iter().enumerate().filter(|(_, array)| !array.restrict);
    let pairs = arrays().flat_map(|host| arrays().map(move |guest| (host, guest)));
    let pairs: Vec<_> =
        pairs.filter(|((i, host), (j, guest))| i != j && host.element == guest.element).collect();
    let ((host, _), (guest, _)) = rng.choice(pairs)?;
    let anywhere = rng.i64(2..300);
    Some(Overlap { host, guest, offset: rng.choice([0, 0, 1, 3, -1, -2, anywhere, -anywhere])? })
}
