// Exits with 0 if the product of a matrix of ones and a matrix of twos is right.
use std::hint::black_box;

const N: usize = 256;

#[inline(never)]
fn product(c: &mut [[f64; N]; N], a: &[[f64; N]; N], b: &[[f64; N]; N]) {
    for i in 0..N {
        for j in 0..N {
            for k in 0..N {
                c[i][j] += a[i][k] * b[k][j];
            }
        }
    }
}

fn main() {
    let mut c = [[0.0; N]; N];
    product(black_box(&mut c), black_box(&[[1.0; N]; N]), black_box(&[[2.0; N]; N]));
    assert!(c.as_flattened().iter().all(|&cell| cell == 2.0 * N as f64));
}
