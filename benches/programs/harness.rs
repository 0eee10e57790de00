//! Sizes, inputs, timing and output hashing for the Rust benchmark programs.
//!
//! A program takes `[small|medium|large|N] [CALLS]`.
#![allow(dead_code, reason = "each program uses a part of the harness")]

use std::time::Instant;

/// A problem size, and how many calls of the kernel make its time measurable.
type Size = (usize, usize);

pub struct Run {
    calls: usize,
    seconds: f64,
    random_state: u64,
}

impl Run {
    /// The main size that the command line asks for, and the run that times it.
    pub fn from_arguments([small, medium, large]: [Size; 3]) -> (usize, Run) {
        let mut arguments = std::env::args().skip(1);
        let (n, calls) = match arguments.next().as_deref() {
            Some("small") => small,
            Some("medium") => medium,
            Some("large") | None => large,
            Some(text) => {
                let n = parse_count(
                    text,
                    4,
                    "the size must be small, medium, large or a number from 4 up",
                );
                (n, interpolate_calls(n, medium, if n < medium.0 { small } else { large }))
            }
        };
        let calls = arguments
            .next()
            .map_or(calls, |text| parse_count(&text, 1, "the number of calls must be 1 or more"));
        (std::hint::black_box(n), Run { calls, seconds: 0.0, random_state: 0 })
    }

    pub fn doubles(&mut self, count: usize, low: f64, high: f64) -> Vec<f64> {
        (0..count)
            .map(|_| low + (high - low) * (self.random_bits() as f64 / (1u64 << 53) as f64))
            .collect()
    }

    pub fn floats(&mut self, count: usize, low: f64, high: f64) -> Vec<f32> {
        self.doubles(count, low, high).into_iter().map(|value| value as f32).collect()
    }

    pub fn integers(&mut self, count: usize, bound: u32) -> Vec<u32> {
        (0..count)
            .map(|_| (self.random_bits() >> 21) as u32 % std::hint::black_box(bound))
            .collect()
    }

    pub fn time(&mut self, mut call: impl FnMut()) {
        let start = Instant::now();
        for _ in 0..self.calls {
            call();
        }
        self.seconds = start.elapsed().as_secs_f64();
    }

    /// Prints the time of all calls and the hash of the output.
    pub fn report<T: Into<f64>>(self, output: impl IntoIterator<Item = T>) {
        let hash = output.into_iter().map(Into::into).fold(0u64, |hash, value: f64| {
            if !value.is_normal() && value != 0.0 {
                fail("the output holds a NaN, an infinity or a subnormal number");
            }
            let mixed =
                hash.wrapping_add(value.to_bits()).wrapping_add(1).wrapping_mul(0x9e3779b97f4a7c15);
            mixed ^ (mixed >> 29)
        });
        println!("seconds {:.6}\nhash {hash:016x}", self.seconds);
    }

    fn random_bits(&mut self) -> u64 {
        self.random_state =
            self.random_state.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
        self.random_state >> 11
    }
}

/// Follows the power law through two sizes.
fn interpolate_calls(n: usize, a: Size, b: Size) -> usize {
    let exponent = (b.1 as f64 / a.1 as f64).log(b.0 as f64 / a.0 as f64);
    (a.1 as f64 * (n as f64 / a.0 as f64).powf(exponent)).round().max(1.0) as usize
}

fn parse_count(text: &str, least: usize, message: &str) -> usize {
    text.parse().ok().filter(|&count| count >= least).unwrap_or_else(|| fail(message))
}

fn fail(message: &str) -> ! {
    eprintln!("error: {message}");
    std::process::exit(1)
}
