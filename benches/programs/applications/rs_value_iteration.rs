// Control: finite-horizon value iteration for a Markov decision process, with a fold over the actions.
#[path = "../harness.rs"]
mod harness;
use harness::Run;
use std::hint::black_box;

struct Process {
    states: usize,
    actions: usize,
    discount: f64,
    transition: Vec<f64>,
    reward: Vec<f64>,
}

impl Process {
    fn action_value(&self, state: usize, action: usize, value: &[f64]) -> f64 {
        let pair = state * self.actions + action;
        let row = &self.transition[pair * self.states..][..self.states];
        let expected: f64 = row.iter().zip(value).map(|(p, v)| p * v).sum();
        self.reward[pair] + self.discount * expected
    }
}

#[inline(never)]
fn kernel(process: &Process, horizon: usize) -> Vec<f64> {
    let mut value = vec![0.0; process.states];
    let mut updated = value.clone();
    for _ in 0..horizon {
        for (state, best) in updated.iter_mut().enumerate() {
            *best = (0..process.actions)
                .map(|action| process.action_value(state, action, &value))
                .fold(f64::NEG_INFINITY, f64::max);
        }
        std::mem::swap(&mut value, &mut updated);
    }
    value
}

fn main() {
    let (states, mut run) = Run::from_arguments([(6, 6900), (90, 43), (1100, 1)]);
    let (actions, horizon) = black_box((6, 50));
    let transition = run.doubles(states * actions * states, 0.0, 2.0 / states as f64);
    let reward = run.doubles(states * actions, -1.0, 1.0);
    let process = Process { states, actions, discount: 0.95, transition, reward };
    let mut value = Vec::new();
    run.time(|| value = kernel(black_box(&process), horizon));
    run.report(value);
}
