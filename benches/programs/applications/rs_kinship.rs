// Population genetics: the alleles that each pair of people shares, from marker-major genotypes with missing calls.
#[path = "../harness.rs"]
mod harness;
use harness::Run;
use std::hint::black_box;

const MISSING: u8 = 3;

#[inline(never)]
fn kernel(people: usize, genotypes: &[u8], shared: &mut [u32], compared: &mut [u32]) {
    shared.fill(0);
    compared.fill(0);
    for marker in genotypes.chunks_exact(people) {
        for (i, &a) in marker.iter().enumerate() {
            if a == MISSING {
                continue;
            }
            for (j, &b) in marker[..i].iter().enumerate() {
                if b != MISSING {
                    shared[i * people + j] += u32::from(2 - a.abs_diff(b));
                    compared[i * people + j] += 1;
                }
            }
        }
    }
}

fn main() {
    let (people, mut run) = Run::from_arguments([(8, 46000), (80, 43), (600, 1)]);
    // One call in a hundred is missing.
    let draws = run.integers(3 * people * people, 100);
    let genotypes: Vec<u8> = draws.into_iter().map(|draw| (draw / 33) as u8).collect();
    let (mut shared, mut compared) = (vec![0; people * people], vec![0; people * people]);
    run.time(|| kernel(people, &genotypes, black_box(&mut shared), black_box(&mut compared)));
    run.report(shared.into_iter().chain(compared));
}
