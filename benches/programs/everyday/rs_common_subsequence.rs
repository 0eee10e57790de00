// Text comparison: the longest-common-subsequence table of two lists of line hashes, with inclusive ranges.
#[path = "../harness.rs"]
mod harness;
use harness::Run;
use std::hint::black_box;

#[inline(never)]
fn kernel(before: &[u32], after: &[u32], table: &mut [u32]) {
    let width = after.len() + 1;
    for i in 1..=before.len() {
        for j in 1..=after.len() {
            table[i * width + j] = if before[i - 1] == after[j - 1] {
                table[(i - 1) * width + j - 1] + 1
            } else {
                table[(i - 1) * width + j].max(table[i * width + j - 1])
            };
        }
    }
}

fn main() {
    let (n, mut run) = Run::from_arguments([(12, 160000), (400, 190), (5000, 7)]);
    let (before, after) = (run.integers(n, 50), run.integers(n + n / 10, 50));
    let mut table = run.integers((before.len() + 1) * (after.len() + 1), 1);
    run.time(|| kernel(&before, &after, black_box(&mut table)));
    run.report(table);
}
