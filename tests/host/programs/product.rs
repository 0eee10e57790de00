use std::hint::black_box;

const N: usize = 150;
type Matrix = [[f64; N]; N];

#[inline(never)]
#[no_mangle]
fn kernel(a: &Matrix, b: &Matrix, c: &mut Matrix) {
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
    kernel(black_box(&[[0.1; N]; N]), black_box(&[[0.7; N]; N]), &mut c);
    println!("{:x}", black_box(&c)[N - 1][N - 1].to_bits());
}
