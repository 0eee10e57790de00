//! Maps of the tiles in a plane, at their real sizes.

use std::collections::{BTreeMap, HashMap};

use polynest_model::{Plan, Var};
use serde::Serialize;

use super::plane::{Plane, Point, Slice, length};
use super::route::{Level, Router};

/// The most cells along a side.
const MAX_CELLS: i64 = 160;
/// The fewest iterations along a side.
const MIN_SPAN: i64 = 16;
/// As many as the style sheet has.
const SHADES: usize = 5;

/// A grid of cells, each of which shows the tile of one iteration.
#[derive(Serialize)]
pub struct Picture {
    title: &'static str,
    values: String,
    /// Each of these is given down, then across.
    cells: [i64; 2],
    first: [i64; 2],
    last: [i64; 2],
    /// Iterations from one cell to the next.
    stride: [i64; 2],
    /// In the order in which they start.
    tiles: Vec<Tile>,
    /// The borders between tiles, as a path in cells.
    borders: String,
}

#[derive(Default, Serialize)]
struct Tile {
    /// As a path in cells.
    area: String,
    shade: usize,
    /// Where its number fits, as parts of the height and width.
    label: Option<[f64; 2]>,
}

/// The cells of a tile, row by row, and when the first of them runs.
struct Group {
    start: Vec<i64>,
    cells: Vec<[i64; 2]>,
}

pub fn draw(plane: &Plane, plan: &Plan) -> Vec<Picture> {
    let router = Router::new(plan, plane.statements[0]);
    [Level::Register, Level::Cache].into_iter().filter_map(|l| picture(plane, &router, l)).collect()
}

fn picture(plane: &Plane, router: &Router, level: Level) -> Option<Picture> {
    let statement = plane.statements[0];
    // The iterations of each loop that a tile covers.
    let sides = plane.depths.map(|depth| {
        let loops = router.strided.iter().filter(|entry| entry.1 == level);
        let sides = loops.filter_map(|(inner, _)| {
            inner.step.checked_div(inner.axis.get(&statement)?.coefficient(Var::Iter(depth)).abs())
        });
        sides.collect::<Vec<_>>()
    });
    if sides.iter().all(Vec::is_empty) {
        return None;
    }
    // Enough for two and a half of the largest tiles, unless the smallest would then be lost.
    let spans = sides.map(|sides| {
        let (least, most) = (sides.iter().min().unwrap_or(&1), sides.iter().max().unwrap_or(&1));
        (most * 5 / 2).min(least * 25).max(MIN_SPAN)
    });
    // A triangle fills only a window that is square, or that lies within it.
    let (is_coupled, longest) = (plane.is_coupled(), spans[0].max(spans[1]));
    let spans = if is_coupled && level == Level::Cache { [longest; 2] } else { spans };
    let largest = router.strided.iter().map(|entry| entry.0.step * 5 / 2).max()?;
    let slice = plane.slice(largest.max(longest))?;
    let spans = [0, 1].map(|axis| spans[axis].min(length(slice.ranges[axis])));
    let stride = spans.map(|span| (span + MAX_CELLS - 1) / MAX_CELLS);
    let cells = [0, 1].map(|axis| spans[axis] / stride[axis]);
    let within = (is_coupled && level == Level::Register).then(|| interior(plane, &slice, spans));
    let first = within.flatten().unwrap_or(slice.ranges.map(|range| range.0));

    let mut groups: BTreeMap<Vec<i64>, Group> = BTreeMap::new();
    for cell in (0..cells[0]).flat_map(|row| (0..cells[1]).map(move |column| [row, column])) {
        let point = [0, 1].map(|axis| first[axis] + cell[axis] * stride[axis]);
        let inside = slice.contains(plane.scop, statement, point);
        let Some(route) = inside.then(|| router.follow(&slice.at(point, point))).flatten() else {
            continue;
        };
        let tile = if level == Level::Cache { route.cache_tile } else { route.register_tile };
        let group =
            groups.entry(tile).or_insert(Group { start: route.time.clone(), cells: Vec::new() });
        group.start = route.time.min(std::mem::take(&mut group.start));
        group.cells.push(cell);
    }
    let untiled = groups.remove(&Vec::new());
    let mut groups: Vec<Group> = groups.into_values().collect();
    groups.sort_by(|a, b| a.start.cmp(&b.start));
    (!groups.is_empty()).then(|| Picture {
        title: if level == Level::Cache { "Cache tiles" } else { "Register tiles" },
        values: slice.values.clone(),
        cells,
        first,
        last: [0, 1].map(|axis| first[axis] + cells[axis] * stride[axis] - 1),
        stride,
        tiles: groups.iter().zip(shades(&groups)).map(|(g, shade)| g.tile(cells, shade)).collect(),
        borders: groups.iter().chain(&untiled).map(Group::border).collect(),
    })
}

/// Where a window starts that lies within the domain, as near to its middle as will do.
fn interior(plane: &Plane, slice: &Slice, spans: [i64; 2]) -> Option<Point> {
    let [downs, acrosses] = slice.ranges.map(|(first, last)| [first.midpoint(last), first]);
    let mut starts = downs.into_iter().flat_map(|down| acrosses.map(|across| [down, across]));
    starts.find(|start| {
        [[0, 0], [0, 1], [1, 0], [1, 1]].iter().all(|corner| {
            let point = [0, 1].map(|axis| start[axis] + corner[axis] * (spans[axis] - 1));
            slice.contains(plane.scop, plane.statements[0], point)
        })
    })
}

/// For each tile, the first shade that no earlier neighbour has.
fn shades(groups: &[Group]) -> Vec<usize> {
    let mut painted: HashMap<[i64; 2], usize> = HashMap::new();
    let shade = |group: &Group| {
        let around = |&[y, x]: &[i64; 2]| [[y - 1, x], [y + 1, x], [y, x - 1], [y, x + 1]];
        let neighbours = group.cells.iter().flat_map(around);
        let taken: Vec<usize> = neighbours.filter_map(|cell| painted.get(&cell).copied()).collect();
        let shade = (0..SHADES).find(|shade| !taken.contains(shade)).unwrap_or(0);
        painted.extend(group.cells.iter().map(|&cell| (cell, shade)));
        shade
    };
    groups.iter().map(shade).collect()
}

impl Group {
    fn has(&self, cell: [i64; 2]) -> bool {
        self.cells.binary_search(&cell).is_ok()
    }

    fn tile(&self, grid: [i64; 2], shade: usize) -> Tile {
        let runs: Vec<_> = self.cells.chunk_by(|a, b| *b == [a[0], a[1] + 1]).collect();
        let area = runs.iter().map(|run| {
            format!("M{} {}h{length}v1h-{length}z", run[0][1], run[0][0], length = run.len())
        });
        let (middle, top, bottom) =
            (runs[runs.len() / 2], runs[0][0][0], runs[runs.len() - 1][0][0]);
        let row = (runs[(runs.len() - 1) / 2][0][0] + middle[0][0] + 1) as f64 / 2.0;
        let column = middle[0][1] as f64 + middle.len() as f64 / 2.0;
        let fits = (bottom - top + 1) * 25 >= grid[0] && middle.len() as i64 * 14 >= grid[1];
        Tile {
            area: area.collect(),
            shade,
            label: fits.then(|| [row / grid[0] as f64, column / grid[1] as f64]),
        }
    }

    fn border(&self) -> String {
        let sides = self.cells.iter().flat_map(|&[y, x]| {
            let sides = [
                ([y - 1, x], x, y, 'h'),
                ([y + 1, x], x, y + 1, 'h'),
                ([y, x - 1], x, y, 'v'),
                ([y, x + 1], x + 1, y, 'v'),
            ];
            sides.into_iter().filter(|side| !self.has(side.0))
        });
        sides.map(|(_, x, y, direction)| format!("M{x} {y}{direction}1")).collect()
    }
}
