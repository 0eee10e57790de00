// Control: the covariance prediction of a Kalman filter, P = F P F' + Q, on Vec<Vec<f64>>.
#[path = "../harness.rs"]
mod harness;
use harness::Run;
use std::hint::black_box;

#[inline(never)]
fn kernel(
    f: &[Vec<f64>],
    p: &[Vec<f64>],
    q: &[Vec<f64>],
    fp: &mut [Vec<f64>],
    predicted: &mut [Vec<f64>],
) {
    let n = f.len();
    for i in 0..n {
        for j in 0..n {
            fp[i][j] = (0..n).map(|k| f[i][k] * p[k][j]).sum();
        }
    }
    for i in 0..n {
        for j in 0..n {
            predicted[i][j] = q[i][j];
            for k in 0..n {
                predicted[i][j] += fp[i][k] * f[j][k];
            }
        }
    }
}

fn main() {
    let (n, mut run) = Run::from_arguments([(6, 140000), (90, 47), (650, 1)]);
    let [f, p, q, mut fp, mut predicted] =
        [(); 5].map(|()| (0..n).map(|_| run.doubles(n, -1.0, 1.0)).collect::<Vec<_>>());
    run.time(|| kernel(&f, &p, &q, black_box(&mut fp), black_box(&mut predicted)));
    run.report(predicted.concat());
}
