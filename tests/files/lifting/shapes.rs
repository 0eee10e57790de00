// Everyday Rust.
//@ options: force
//@ fast: indexed exact_chunks loose_chunks numbered_chunks sliding inclusive reversed stepping
//@ fast: swapped_vectors swapped_slices copied_back nested_vectors subslices lagged
use std::hint::black_box;

#[inline(never)]
fn indexed(n: usize, c: &mut [f64], a: &[f64]) {
    for i in 0..n {
        for j in 0..n {
            for k in 0..n {
                c[i * n + j] += a[i * n + k] * a[k * n + j];
            }
        }
    }
}

#[inline(never)]
fn exact_chunks(n: usize, c: &mut [f64], a: &[f64]) {
    for (out, x) in c.chunks_exact_mut(n).zip(a.chunks_exact(n)) {
        for (cell, y) in out.iter_mut().zip(a.chunks_exact(n)) {
            *cell = x.iter().zip(y).map(|(x, y)| x * y).sum();
        }
    }
}

#[inline(never)]
fn loose_chunks(n: usize, c: &mut [f64], a: &[f64]) {
    for (out, x) in c.chunks_mut(n).zip(a.chunks(n)) {
        for (x, row) in x.iter().zip(a.chunks(n)) {
            for (cell, y) in out.iter_mut().zip(row) {
                *cell += x * y;
            }
        }
    }
}

#[inline(never)]
fn numbered_chunks(n: usize, c: &mut [f64], a: &[f64]) {
    for (i, row) in c.chunks_mut(n).enumerate() {
        for (j, cell) in row.iter_mut().enumerate() {
            *cell += a[j * n + i];
        }
    }
}

#[inline(never)]
fn sliding(n: usize, c: &mut [f64], a: &[f64]) {
    for (cell, window) in c.iter_mut().zip(a.windows(n)) {
        *cell = window.iter().zip(a).map(|(x, w)| x * w).sum();
    }
}

#[inline(never)]
fn inclusive(n: usize, c: &mut [f64], a: &[f64]) {
    for i in 1..=n - 1 {
        for j in 0..=i {
            c[i * n + j] += a[j * n + i];
        }
    }
}

#[inline(never)]
fn reversed(n: usize, c: &mut [f64], a: &[f64]) {
    for i in (0..n - 1).rev() {
        for j in (0..n).rev() {
            c[i * n + j] += 0.5 * c[(i + 1) * n + j] + a[j];
        }
    }
}

#[inline(never)]
fn stepping(n: usize, c: &mut [f64], a: &[f64]) {
    for i in (0..n).step_by(2) {
        for j in (1..n).step_by(3) {
            c[i * n + j] += a[j * n + i];
        }
    }
}

#[inline(always)]
fn sweep(n: usize, to: &mut [f64], from: &[f64]) {
    for i in 1..n - 1 {
        for j in 1..n - 1 {
            to[i * n + j] = 0.5 * (from[(i - 1) * n + j] + from[i * n + j + 1]);
        }
    }
}

#[inline(never)]
fn swapped_vectors(n: usize, c: &mut [f64], a: &[f64]) {
    let (mut now, mut next) = (c.to_vec(), a.to_vec());
    for _ in 0..n / 3 {
        sweep(n, &mut next, &now);
        std::mem::swap(&mut now, &mut next);
    }
    c.copy_from_slice(&now);
}

#[inline(never)]
fn swapped_slices(n: usize, c: &mut [f64], a: &[f64]) {
    let mut other = a.to_vec();
    let (mut now, mut next) = (c, &mut other[..]);
    for _ in 0..n / 3 {
        sweep(n, next, now);
        (now, next) = (next, now);
    }
}

#[inline(never)]
fn copied_back(n: usize, c: &mut [f64], a: &[f64]) {
    let mut next = a.to_vec();
    for _ in 0..n / 3 {
        sweep(n, &mut next, c);
        c.copy_from_slice(&next);
    }
}

#[inline(never)]
fn subslices(n: usize, c: &mut [f64], a: &[f64]) {
    for i in 0..n {
        let out = &mut c[i * n..(i + 1) * n];
        for k in 0..n {
            for (cell, y) in out.iter_mut().zip(&a[k * n..][..n]) {
                *cell += a[i * n + k] * y;
            }
        }
    }
}

#[inline(never)]
fn lagged(n: usize, c: &mut [f64], a: &[f64]) {
    for (i, trace) in a.chunks(n).enumerate() {
        for lag in 0..n / 2 {
            c[i * n + lag] = trace.iter().zip(&trace[lag..]).map(|(x, y)| x * y).sum();
        }
    }
}

#[inline(never)]
fn nested_vectors(c: &mut Vec<Vec<f64>>, a: &Vec<Vec<f64>>) {
    for i in 0..c.len() {
        for j in 0..a[0].len() {
            for k in 0..a.len() {
                c[i][j] += a[i][k] * a[k][j];
            }
        }
    }
}

fn numbers(count: usize, seed: usize) -> Vec<f64> {
    (0..count).map(|x| ((x * x + seed) % 11) as f64).collect()
}

fn main() {
    let n = black_box(21);
    let kernels: [fn(usize, &mut [f64], &[f64]); 13] = [
        indexed,
        exact_chunks,
        loose_chunks,
        numbered_chunks,
        sliding,
        inclusive,
        reversed,
        stepping,
        swapped_vectors,
        swapped_slices,
        copied_back,
        subslices,
        lagged,
    ];
    std::panic::set_hook(Box::new(|panic| println!("{panic}")));
    for kernel in black_box(kernels) {
        // A short last row takes the original nest, which may panic part-way.
        for missing in [0, 5] {
            let (mut c, a) = (numbers(n * n - missing, 1), numbers(n * n - missing, 2));
            let run = std::panic::AssertUnwindSafe(|| kernel(n, &mut c, &a));
            println!("{} {c:?}", std::panic::catch_unwind(run).is_ok());
        }
    }
    let rows = |seed: usize| (0..n).map(|i| numbers(n, seed + i)).collect();
    let mut c = rows(1);
    nested_vectors(black_box(&mut c), black_box(&rows(2)));
    println!("{c:?}");
}
