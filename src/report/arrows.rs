//! A close-up of the iteration space: a dot for each iteration, an arrow for each dependence.

use std::collections::BTreeMap;

use polynest_schedule::Dependence;
use serde::Serialize;

use super::plane::{Plane, Point, Slice, length};
use crate::explain::dependences::{Kind, Summary};

/// Iterations along each side.
const SIZE: i64 = 8;
/// Pixels between dots.
const PITCH: f64 = 37.5;
/// Pixels that an arrow keeps from the middle of a dot.
const GAP: f64 = 6.0;

#[derive(Serialize)]
pub struct Picture {
    values: String,
    /// The value and position of each row, then of each column.
    ticks: [Vec<(i64, f64)>; 2],
    dots: Vec<Dot>,
    has_arrows: bool,
}

#[derive(Serialize)]
struct Dot {
    point: Point,
    x: f64,
    y: f64,
    /// Whether its arrows stand out as an example.
    chosen: bool,
    /// Those that end here.
    arrows: Vec<(Kind, String)>,
}

pub fn draw(plane: &Plane, dependences: &[Summary]) -> Option<Picture> {
    let slice = plane.slice(SIZE)?;
    let [rows, columns] = slice.ranges.map(|range| range.0..range.0 + length(range).min(SIZE));
    let points = rows.clone().flat_map(|row| columns.clone().map(move |column| [row, column]));
    let runs =
        |point: &Point| plane.statements.iter().any(|&id| slice.contains(plane.scop, id, *point));
    let points: Vec<Point> = points.filter(runs).collect();
    let pixel = |axis: usize, value: i64| ((value - slice.ranges[axis].0) as f64 + 0.5) * PITCH;
    let place = |point: Point| (pixel(1, point[1]), pixel(0, point[0]));

    let dot = |&point: &Point| {
        let sources = sources(plane, &slice, dependences, &points, point);
        let arrows =
            sources.into_iter().map(|(from, kind)| (kind, path(place(from), place(point))));
        let (x, y) = place(point);
        Dot { point, x, y, chosen: false, arrows: arrows.collect() }
    };
    let mut dots: Vec<Dot> = points.iter().map(dot).collect();
    let middle = [&rows, &columns].map(|range| range.start.midpoint(range.end));
    let nearness =
        |dot: &Dot| -(dot.point[0] - middle[0]).pow(2) - (dot.point[1] - middle[1]).pow(2);
    let example = dots.iter_mut().max_by_key(|dot| (dot.arrows.len(), nearness(dot)))?;
    example.chosen = true;
    let has_arrows = !example.arrows.is_empty();
    let ticks =
        [(0, rows), (1, columns)].map(|(axis, all)| all.map(|v| (v, pixel(axis, v))).collect());
    Some(Picture { values: slice.values.clone(), ticks, dots, has_arrows })
}

/// For each dependence, the last iteration that `sink` waits for. The earlier ones would fill the
/// picture with arrows that mostly follow from these.
fn sources(
    plane: &Plane,
    slice: &Slice,
    dependences: &[Summary],
    points: &[Point],
    sink: Point,
) -> BTreeMap<Point, Kind> {
    let runs = |id, point| plane.statements.contains(&id) && slice.contains(plane.scop, id, point);
    let mut sources = BTreeMap::new();
    for summary in dependences {
        let is_source = |member: &Dependence, point: Point| {
            runs(member.source, point) && member.pairs.evaluate(&slice.at(point, sink))
        };
        for member in summary.members.iter().filter(|member| runs(member.sink, sink)) {
            let last = points.iter().rev().find(|&&point| is_source(member, point));
            if let (Some(&point), Some(&kind)) =
                (last.filter(|&&p| p != sink), summary.kinds.first())
            {
                let known = sources.entry(point).or_insert(kind);
                *known = kind.min(*known);
            }
        }
    }
    sources
}

/// An arrow bends as it gets longer, to pass the dots in between.
fn path((x0, y0): (f64, f64), (x1, y1): (f64, f64)) -> String {
    let length = (x1 - x0).hypot(y1 - y0);
    let (dx, dy) = ((x1 - x0) / length, (y1 - y0) / length);
    let bend = if length < 1.5 * PITCH { 0.0 } else { 0.4 * PITCH + 0.05 * length };
    let (x, y) = ((x0 + x1) / 2.0 + dy * bend, (y0 + y1) / 2.0 - dx * bend);
    let (x0, y0, x1, y1) = (x0 + dx * GAP, y0 + dy * GAP, x1 - dx * GAP, y1 - dy * GAP);
    format!("M{x0:.1} {y0:.1}Q{x:.1} {y:.1} {x1:.1} {y1:.1}")
}
