// Operations research: the 0/1 knapsack table, over a slice of item structs.
#[path = "../harness.rs"]
mod harness;
use harness::Run;
use std::hint::black_box;

struct Item {
    weight: usize,
    value: u32,
}

#[inline(never)]
fn kernel(items: &[Item], capacity: usize, best: &mut [Vec<u32>]) {
    for (i, item) in items.iter().enumerate() {
        for room in 0..=capacity {
            best[i + 1][room] = if item.weight <= room {
                best[i][room].max(best[i][room - item.weight] + item.value)
            } else {
                best[i][room]
            };
        }
    }
}

fn main() {
    let (n, mut run) = Run::from_arguments([(8, 44000), (150, 120), (1500, 8)]);
    let capacity = 10 * n;
    let items: Vec<Item> = std::iter::zip(run.integers(n, 60), run.integers(n, 1000))
        .map(|(weight, value)| Item { weight: weight as usize + 1, value })
        .collect();
    let mut best = vec![vec![1; capacity + 1]; n + 1];
    best[0].fill(0);
    run.time(|| kernel(&items, capacity, black_box(&mut best)));
    run.report(best.into_iter().flatten());
}
