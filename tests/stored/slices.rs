#[unsafe(no_mangle)]
#[inline(never)]
fn flat(n: usize, c: &mut [f64], a: &[f64], b: &[f64]) {
    for i in 0..n {
        for j in 0..n {
            for k in 0..n {
                c[i * n + j] += a[i * n + k] * b[k * n + j];
            }
        }
    }
}

#[unsafe(no_mangle)]
#[inline(never)]
fn vectors(n: usize, c: &mut [Vec<f64>], a: &[Vec<f64>]) {
    for i in 0..n {
        for j in 0..n {
            for k in 0..n {
                c[i][j] += a[i][k] * a[k][j];
            }
        }
    }
}

fn main() {
    let n = std::hint::black_box(90);
    let a: Vec<f64> = (0..n * n).map(|i| (i % 19) as f64 / 17.0).collect();
    let mut c = vec![0.0; n * n];
    flat(n, &mut c, &a, &a);
    let rows: Vec<_> = c.chunks(n).map(<[f64]>::to_vec).collect();
    let mut square = rows.clone();
    vectors(n, &mut square, &rows);
    println!("{:?}", square[7]);
}
