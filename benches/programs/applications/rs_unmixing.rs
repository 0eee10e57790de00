// Remote sensing: a multiplicative update of non-negative matrix factorization, with temporaries made on the way.
#[path = "../harness.rs"]
mod harness;
use harness::Run;
use std::hint::black_box;

/// One step towards `spectra = abundance * materials`, with the materials held fixed.
#[inline(never)]
fn kernel(bands: usize, rank: usize, spectra: &[f32], materials: &[f32], abundance: &mut [f32]) {
    let pixels = spectra.len() / bands;
    let mut model = vec![0.0f32; pixels * bands];
    for p in 0..pixels {
        for r in 0..rank {
            let share = abundance[p * rank + r];
            for b in 0..bands {
                model[p * bands + b] += share * materials[r * bands + b];
            }
        }
    }
    for p in 0..pixels {
        for r in 0..rank {
            let (mut observed, mut modelled) = (0.0, 0.0);
            for b in 0..bands {
                observed += spectra[p * bands + b] * materials[r * bands + b];
                modelled += model[p * bands + b] * materials[r * bands + b];
            }
            abundance[p * rank + r] *= observed / (modelled + f32::EPSILON);
        }
    }
}

fn main() {
    let (bands, mut run) = Run::from_arguments([(8, 16000), (48, 28), (224, 1)]);
    let (pixels, rank) = (bands * bands, bands / 8 + 2);
    let spectra = run.floats(pixels * bands, 0.05, 1.0);
    let materials = run.floats(rank * bands, 0.05, 1.0);
    let guess = run.floats(pixels * rank, 0.01, 0.5);
    let mut abundance = guess.clone();
    run.time(|| {
        abundance.copy_from_slice(&guess);
        kernel(bands, rank, &spectra, &materials, black_box(&mut abundance));
    });
    run.report(abundance);
}
