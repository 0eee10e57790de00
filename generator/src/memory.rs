//! Where each array lies in memory for one input.

use crate::affine::{Affine, Sizes};
use crate::extents::Extents;
use crate::program::{Input, Layout, Overlap, Program};

/// Mirrors `struct placement` in `runtime.c`. Lengths count elements.
#[derive(Clone, Copy, Default)]
pub struct Placement {
    /// The length of this array's own block, which ends at the last element that a subscript may reach.
    pub cells: i64,
    pub writable: bool,
    /// The array whose block this one points into. Usually itself.
    pub host: usize,
    pub offset: i64,
    /// The length of its table of row pointers, if it has one.
    pub rows: Option<i64>,
    pub pitch: i64,
    /// How much of each row a subscript may reach.
    pub row_cells: i64,
}

/// One placement for each of the program's arrays.
pub fn place(program: &Program, extents: &Extents, input: &Input) -> Vec<Placement> {
    let mut placements: Vec<Placement> = (0..program.arrays.len())
        .map(|array| place_alone(program, extents, input, array))
        .collect();
    let is_used = |array: usize| extents.class(program.arrays[array].class).is_some();
    if let Some(Overlap { host, guest, offset }) =
        input.overlap.filter(|o| is_used(o.host) && is_used(o.guest))
    {
        let Placement { cells, writable, .. } = placements[guest];
        let offset = if offset < 0 { (placements[host].cells + offset).max(0) } else { offset };
        placements[host].cells = placements[host].cells.max(offset + cells);
        placements[host].writable |= writable;
        placements[guest].host = host;
        placements[guest].offset += offset;
        placements[guest].cells = 0;
    }
    placements
}

/// The extent that a fixed-size array needs to serve all of the program's inputs.
pub fn fixed_extent(program: &Program, dimension: &Affine) -> i64 {
    program.inputs.iter().map(|input| dimension.at(&input.sizes)).fold(1, i64::max)
}

fn place_alone(program: &Program, extents: &Extents, input: &Input, array: usize) -> Placement {
    let (layout, sizes): (Layout, &Sizes) = (program.arrays[array].layout, &input.sizes);
    let Some(used) = extents.class(program.arrays[array].class) else {
        return Placement::default();
    };
    let reach: Vec<i64> = used.reach.iter().map(|reach| reach.at(sizes).max(0)).collect();
    let rows = layout.has_rows().then_some(reach[0]);
    let empty = Placement { writable: used.written, host: array, rows, ..Placement::default() };
    if reach.contains(&0) {
        return empty;
    }

    let (mut row_length, mut last_in_row) = (1, 0);
    for (dimension, reach) in used.dimensions.iter().zip(&reach).skip(1) {
        let extent = if layout == Layout::Fixed {
            fixed_extent(program, dimension)
        } else {
            dimension.at(sizes)
        };
        row_length *= extent;
        last_in_row = last_in_row * extent + reach - 1;
    }
    let has_gaps = layout == Layout::Pitched || layout.has_rows();
    let pitch = if has_gaps { (row_length + input.row_gap).max(0) } else { row_length };
    let last_row = (reach[0] - 1) * pitch;
    let (offset, pitch) =
        if rows.is_some() && input.descending_rows { (last_row, -pitch) } else { (0, pitch) };
    Placement {
        cells: last_row + last_in_row + 1,
        offset,
        pitch,
        row_cells: last_in_row + 1,
        ..empty
    }
}
