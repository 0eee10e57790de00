// Heat transfer: a cooling plate, with bounds-checked slices that trade places each step.
#[path = "../harness.rs"]
mod harness;
use harness::Run;
use std::hint::black_box;

#[inline(never)]
fn kernel<'a>(
    width: usize,
    height: usize,
    steps: u32,
    alpha: f64,
    mut old: &'a mut [f64],
    mut new: &'a mut [f64],
) {
    for _ in 0..steps {
        for y in 1..height - 1 {
            for x in 1..width - 1 {
                let i = y * width + x;
                new[i] = old[i]
                    + alpha
                        * (old[i - 1] + old[i + 1] + old[i - width] + old[i + width]
                            - 4.0 * old[i]);
            }
        }
        std::mem::swap(&mut old, &mut new);
    }
}

fn main() {
    let (n, mut run) = Run::from_arguments([(12, 2600), (300, 12), (2000, 1)]);
    let (width, steps, alpha) = black_box((n + n / 3, 90, 0.2));
    let mut old = run.doubles(width * n, 20.0, 400.0);
    let mut new = old.clone();
    run.time(|| kernel(width, n, steps, alpha, black_box(&mut old), black_box(&mut new)));
    run.report(old.into_iter().chain(new));
}
