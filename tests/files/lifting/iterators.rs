// Rust that walks matrices through structures, iterator chains and inclusive ranges.
//@ options: force
//@ fast: through_struct square_inclusive triangle_inclusive row_iterators filled
//@ fast: neighbours swapped_fields saturating indexed_rows closest signed_offsets
use std::hint::black_box;

#[derive(Clone, Debug)]
struct Matrix {
    rows: usize,
    columns: usize,
    cells: Vec<f32>,
}

impl std::ops::Index<(usize, usize)> for Matrix {
    type Output = f32;
    fn index(&self, (i, j): (usize, usize)) -> &f32 {
        assert!(i < self.rows && j < self.columns);
        &self.cells[i * self.columns + j]
    }
}

#[inline(never)]
fn through_struct(c: &mut Matrix, a: &mut Matrix) {
    for i in 0..c.rows {
        for j in 0..c.columns {
            c.cells[i * c.columns + j] = (0..a.columns).map(|k| a[(i, k)] * a[(k, j)]).sum();
        }
    }
}

#[inline(never)]
fn square_inclusive(c: &mut Matrix, a: &mut Matrix) {
    let n = c.columns;
    for i in 1..=n - 2 {
        for j in 1..=n - 2 {
            c.cells[i * n + j] += a.cells[(i - 1) * n + j + 1];
        }
    }
}

#[inline(never)]
fn triangle_inclusive(c: &mut Matrix, a: &mut Matrix) {
    let n = c.columns;
    for i in 0..n {
        for j in 0..=i {
            for k in 0..n {
                c.cells[i * n + j] += a.cells[i * n + k] * a.cells[j * n + k];
            }
        }
    }
}

#[inline(never)]
fn row_iterators(c: &mut Matrix, a: &mut Matrix) {
    c.cells.chunks_exact_mut(c.columns).enumerate().for_each(|(i, row)| {
        for (k, other) in a.cells.chunks_exact(a.columns).enumerate() {
            let factor = a.cells[i * a.columns + k];
            row.iter_mut().zip(other).for_each(|(x, y)| *x += factor * y);
        }
    });
}

#[inline(never)]
fn filled(c: &mut Matrix, a: &mut Matrix) {
    for row in c.cells.chunks_mut(c.columns) {
        row.fill(0.0);
        for other in a.cells.chunks(a.columns) {
            for (x, y) in row.iter_mut().zip(other.iter().rev()) {
                *x = x.max(*y) + y.powi(2);
            }
        }
    }
}

#[inline(never)]
fn neighbours(c: &mut Matrix, a: &mut Matrix) {
    for (out, row) in c.cells.chunks_exact_mut(c.columns).zip(a.cells.chunks_exact(a.columns)) {
        for (x, three) in out[1..].iter_mut().zip(row.windows(3)) {
            *x += three[0] - 2.0 * three[1] + three[2];
        }
    }
}

#[inline(never)]
fn swapped_fields(c: &mut Matrix, a: &mut Matrix) {
    let n = c.columns;
    for _ in 0..c.rows / 3 {
        for i in 1..n - 1 {
            for j in 1..n - 1 {
                a.cells[i * n + j] = 0.5 * (c.cells[(i - 1) * n + j] + c.cells[i * n + j + 1]);
            }
        }
        std::mem::swap(&mut c.cells, &mut a.cells);
    }
}

#[inline(never)]
fn saturating(c: &mut Matrix, a: &mut Matrix) {
    let n = c.columns;
    for i in 0..n {
        for j in 0..n {
            for k in j.saturating_sub(c.rows / 7)..(j + c.rows / 7 + 1).min(n) {
                c.cells[i * n + j] += a.cells[i * n + k];
            }
        }
    }
}

#[inline(never)]
fn indexed_rows(c: &mut Matrix, a: &mut Matrix) {
    let rows: Vec<Vec<f32>> = a.cells.chunks(a.columns).map(<[f32]>::to_vec).collect();
    for (x, out) in rows.iter().zip(c.cells.chunks_mut(c.columns)) {
        for (y, cell) in rows.iter().zip(out) {
            *cell = x.iter().zip(y).map(|(x, y)| (x - y).abs()).fold(0.0, f32::max);
        }
    }
}

#[inline(never)]
fn closest(c: &mut Matrix, a: &mut Matrix) {
    for point in c.cells.chunks_exact_mut(c.columns) {
        let mut best = (0, f32::INFINITY);
        for (number, centre) in a.cells.chunks_exact(a.columns).enumerate() {
            let distance: f32 = point.iter().zip(centre).map(|(x, y)| (x - y) * (x - y)).sum();
            if distance < best.1 {
                best = (number, distance);
            }
        }
        point[0] = best.0 as f32;
    }
}

#[inline(never)]
fn signed_offsets(c: &mut Matrix, a: &mut Matrix) {
    let (n, reach) = (c.columns as i32, c.rows as i32 / 7);
    for y in 0..n {
        for x in 0..n {
            for d in -reach..=reach {
                let at = (x + d).clamp(0, n - 1);
                c.cells[(y * n + x) as usize] += a.cells[(y * n + at) as usize];
            }
        }
    }
}

fn main() {
    let n = black_box(21);
    let matrix = |seed: usize| {
        let cells = (0..n * n).map(|x| ((x * x + seed) % 11) as f32).collect();
        Matrix { rows: n, columns: n, cells }
    };
    let kernels: [fn(&mut Matrix, &mut Matrix); 11] = [
        through_struct,
        square_inclusive,
        triangle_inclusive,
        row_iterators,
        filled,
        neighbours,
        swapped_fields,
        saturating,
        indexed_rows,
        closest,
        signed_offsets,
    ];
    for kernel in black_box(kernels) {
        let (mut c, mut a) = (matrix(1), matrix(2));
        kernel(&mut c, &mut a);
        println!("{c:?} {a:?}");
    }
}
