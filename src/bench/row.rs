//! The results for one program. The JSON output shows them as they are.

use serde::Serialize;

use super::variant::Variant;
use crate::trace::Nest;

/// Everything measured of one program.
#[derive(Serialize)]
pub struct Row {
    pub set: String,
    pub name: String,
    pub timings: Vec<Timing>,
    pub speedups: Speedups,
    pub added: Added,
    pub gflops: Option<f64>,
    pub output: Agreement,
    pub branch: Branch,
    pub nests: Vec<Nest>,
    pub schedules: Vec<Scheduled>,
    /// What went wrong with peers.
    pub notes: Vec<String>,
}

/// The plugin with one of the given schedule files.
#[derive(Serialize)]
pub struct Scheduled {
    pub file: String,
    pub timing: Timing,
    pub speedups: Speedups,
    /// The plugin's time without the file over its time with it.
    pub over_default: f64,
    pub output: Agreement,
    pub branch: Branch,
}

#[derive(Serialize)]
pub struct Timing {
    pub variant: Variant,
    pub compile_seconds: f64,
    pub best_seconds: f64,
    /// How much slower the slowest run was, as a fraction of the best.
    pub spread: f64,
    /// Whether the runs are from an earlier invocation.
    pub reused: bool,
}

/// What the plugin adds to the plain build.
#[derive(Serialize)]
pub struct Added {
    pub compile_seconds: f64,
    /// To the peak resident memory of the compiler or the linker, whichever is larger.
    pub peak_megabytes: f64,
}

/// A peer's time over the plugin's.
#[derive(Serialize)]
pub struct Speedups {
    pub o3: Option<f64>,
    pub polly: Option<f64>,
    /// Over the fastest of -O3 and Polly's settings.
    pub best_peer: Option<f64>,
    pub openblas: Option<f64>,
}

/// How the plugin's output compares with that of -O3.
#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Agreement {
    Same,
    Differs,
    /// -O3 disagrees with itself, so nothing can be said.
    Unstable,
}

/// Which branch the optimized nests took.
#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Branch {
    Fast,
    Both,
    Original,
    /// No optimized nest was reached.
    None,
}

impl Row {
    pub fn differs(&self) -> bool {
        let mut outputs = self.schedules.iter().map(|s| s.output).chain([self.output]);
        outputs.any(|output| output == Agreement::Differs)
    }

    pub fn timing(&self, variant: Variant) -> Option<&Timing> {
        self.timings.iter().find(|timing| timing.variant == variant)
    }
}

impl Speedups {
    pub fn new(timings: &[Timing], own_seconds: f64) -> Speedups {
        let over = |peers: &[Variant]| {
            let chosen = timings.iter().filter(|timing| peers.contains(&timing.variant));
            chosen.map(|timing| timing.best_seconds / own_seconds).reduce(f64::min)
        };
        Speedups {
            o3: over(&[Variant::O3]),
            polly: over(&[Variant::Polly]),
            best_peer: over(&[
                Variant::O3,
                Variant::Polly,
                Variant::PollyStripmine,
                Variant::PollyEarly,
            ]),
            openblas: over(&[Variant::OpenBlas]),
        }
    }
}
