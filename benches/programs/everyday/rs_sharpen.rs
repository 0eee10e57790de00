// Photography: a square convolution of an 8-bit image, through Index on a grid type, with saturating output.
#[path = "../harness.rs"]
mod harness;
use harness::Run;
use std::hint::black_box;
use std::ops::{Index, IndexMut};

struct Grid<T> {
    rows: usize,
    cols: usize,
    cells: Vec<T>,
}

impl<T> Index<(usize, usize)> for Grid<T> {
    type Output = T;
    fn index(&self, (row, col): (usize, usize)) -> &T {
        &self.cells[row * self.cols + col]
    }
}

impl<T> IndexMut<(usize, usize)> for Grid<T> {
    fn index_mut(&mut self, (row, col): (usize, usize)) -> &mut T {
        &mut self.cells[row * self.cols + col]
    }
}

#[inline(never)]
fn kernel(photo: &Grid<u8>, mask: &Grid<f32>, out: &mut Grid<u8>) {
    for row in 0..out.rows {
        for col in 0..out.cols {
            let mut sum = 0.0;
            for dr in 0..mask.rows {
                for dc in 0..mask.cols {
                    sum += mask[(dr, dc)] * f32::from(photo[(row + dr, col + dc)]);
                }
            }
            out[(row, col)] = sum.round().clamp(0.0, 255.0) as u8;
        }
    }
}

fn main() {
    let (n, mut run) = Run::from_arguments([(12, 59000), (300, 8), (2400, 1)]);
    let side = black_box(if n < 50 { 3 } else { 9 });
    let cells = run.integers(n * n, 256).into_iter().map(|level| level as u8).collect();
    let photo = Grid { rows: n, cols: n, cells };
    let mut mask = Grid {
        rows: side,
        cols: side,
        cells: run.floats(side * side, -0.5 / (side * side) as f64, 0.0),
    };
    mask[(side / 2, side / 2)] = 1.25;
    let inner = n - side + 1;
    let mut out = Grid { rows: inner, cols: inner, cells: vec![1; inner * inner] };
    run.time(|| kernel(&photo, &mask, black_box(&mut out)));
    run.report(out.cells.into_iter().map(u32::from));
}
