// Seismology: the autocorrelation of each trace at many lags, with subslices, enumerate and f32 summed in f64.
#[path = "../harness.rs"]
mod harness;
use harness::Run;
use std::hint::black_box;

#[inline(never)]
fn kernel(length: usize, lags: usize, traces: &[f32], correlation: &mut [f64]) {
    for (index, trace) in traces.chunks(length).enumerate() {
        for lag in 0..lags {
            let mut sum = 0.0;
            for (early, late) in trace.iter().zip(&trace[lag..]) {
                sum += f64::from(*early) * f64::from(*late);
            }
            correlation[index * lags + lag] = sum / (length - lag) as f64;
        }
    }
}

fn main() {
    let (n, mut run) = Run::from_arguments([(16, 740000), (600, 9), (10000, 1)]);
    let (count, lags) = black_box((if n < 50 { 2 } else { 80 }, (n / 4).min(700)));
    let traces = run.floats(count * n, -1.0, 1.0);
    let mut correlation = vec![1.0; count * lags];
    run.time(|| kernel(n, lags, &traces, black_box(&mut correlation)));
    run.report(correlation);
}
