//! A textbook matrix product over slices. Prints the kernel's time and a hash of every bit of the result.

use std::hint::black_box;
use std::time::Instant;

#[inline(never)]
fn kernel(n: usize, c: &mut [f64], a: &[f64], b: &[f64]) {
    for i in 0..n {
        for j in 0..n {
            for k in 0..n {
                c[i * n + j] += a[i * n + k] * b[k * n + j];
            }
        }
    }
}

fn main() {
    let n = black_box(500);
    let matrix = |period: usize| (0..n * n).map(|x| 1.0 / (1 + x % period) as f64).collect::<Vec<f64>>();
    let (a, b, mut c) = (matrix(97), matrix(89), matrix(83));

    let start = Instant::now();
    kernel(n, black_box(&mut c), black_box(&a), black_box(&b));
    println!("seconds {:.6}", start.elapsed().as_secs_f64());

    let mix = |hash: u64, cell: &f64| (hash ^ hash >> 32 ^ cell.to_bits()).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    println!("hash {:016x}", c.iter().fold(0, mix));
}
