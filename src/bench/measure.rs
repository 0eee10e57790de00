//! Times the variants of one program.

use std::fs;
use std::process::Command;

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};

use super::build::{Binary, Builder};
use super::program::Program;
use super::variant::Variant;
use super::{Settings, output};
use crate::process::{self, Finished};
use crate::trace::{self, Nest};

/// Everything measured of one program.
#[derive(Serialize)]
pub struct Row {
    pub set: String,
    pub name: String,
    pub timings: Vec<Timing>,
    pub speedups: Speedups,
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

#[derive(Serialize, Deserialize)]
struct Run {
    seconds: f64,
    flops: Option<f64>,
    results: String,
}

/// A variant and its runs so far.
struct Entrant {
    variant: Variant,
    binary: Binary,
    cache_key: String,
    runs: Vec<Run>,
    reused: bool,
}

pub fn measure(builder: &Builder, settings: &Settings, program: &Program) -> Result<Row> {
    let mut notes = Vec::new();
    let mut entrants = Vec::new();
    for (variant, binary) in builder.peers(program)? {
        match binary {
            Ok(binary) => entrants.push(Entrant::new(builder, settings, variant, binary)?),
            Err(error) => notes.push(format!("{error:#}")),
        }
    }
    let scheduled = (0..settings.schedules.len()).map(Variant::Scheduled);
    for variant in [Variant::Polynest].into_iter().chain(scheduled) {
        entrants.push(Entrant::new(builder, settings, variant, builder.fresh(program, variant)?)?);
    }
    run_in_turn(&mut entrants, settings, &mut notes)?;
    let (peers, ours) = entrants.split_at(entrants.len() - settings.schedules.len() - 1);
    for peer in peers.iter().filter(|peer| !peer.reused) {
        builder.cache.put(&peer.cache_key, &peer.runs)?;
    }

    let judge = Judge::new(builder, settings, program, peers, &mut notes)?;
    let check = |entrant: &Entrant| -> Result<(Agreement, Vec<Nest>)> {
        let variant = Variant::Traced(entrant.variant.schedule());
        let traced = execute(&builder.fresh(program, variant)?, variant, settings)?;
        let (nests, stderr) = trace::split(&traced.stderr);
        let results = output::results(&traced.stdout, &stderr, &settings.ignore);
        Ok((judge.compare(entrant, &results), nests))
    };
    let timings: Vec<Timing> = peers.iter().chain(&ours[..1]).map(Entrant::timing).collect();
    let own_seconds = ours[0].timing().best_seconds;
    let scheduled = |(entrant, file): (&Entrant, &String)| {
        let ((output, nests), timing) = (check(entrant)?, entrant.timing());
        Ok(Scheduled {
            file: file.clone(),
            speedups: speedups(&timings, timing.best_seconds),
            over_default: own_seconds / timing.best_seconds,
            branch: branch(program, &nests),
            timing,
            output,
        })
    };
    let (output, nests) = check(&ours[0])?;
    Ok(Row {
        set: program.set.clone(),
        name: program.name.clone(),
        speedups: speedups(&timings, own_seconds),
        gflops: peers[0].runs[0].flops.map(|flops| flops / own_seconds / 1e9),
        branch: branch(program, &nests),
        schedules: ours[1..]
            .iter()
            .zip(&settings.schedules)
            .map(scheduled)
            .collect::<Result<_>>()?,
        timings,
        output,
        nests,
        notes,
    })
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

impl Entrant {
    fn new(
        builder: &Builder,
        settings: &Settings,
        variant: Variant,
        binary: Binary,
    ) -> Result<Entrant> {
        let conditions = format!(
            "{} {:?} {} {:?}",
            variant.name(),
            settings.size,
            settings.threads,
            settings.ignore
        );
        let cache_key = builder.cache.key(&[&fs::read(&binary.path)?, conditions.as_bytes()]);
        let runs: Vec<Run> =
            settings.quick.then(|| builder.cache.get(&cache_key)).flatten().unwrap_or_default();
        Ok(Entrant { variant, binary, cache_key, reused: !runs.is_empty(), runs })
    }

    fn run(&mut self, settings: &Settings) -> Result<()> {
        let finished = execute(&self.binary, self.variant, settings)?;
        self.runs.push(Run {
            seconds: output::reported(&finished.stdout, "seconds").unwrap_or(finished.wall_seconds),
            flops: output::reported(&finished.stdout, "flops"),
            results: output::results(
                &finished.stdout,
                &trace::split(&finished.stderr).1,
                &settings.ignore,
            ),
        });
        Ok(())
    }

    fn always_gave(&self, results: &str) -> bool {
        self.runs.iter().all(|run| run.results == results)
    }

    fn timing(&self) -> Timing {
        let seconds = || self.runs.iter().map(|run| run.seconds);
        let best_seconds = seconds().fold(f64::INFINITY, f64::min);
        Timing {
            variant: self.variant,
            compile_seconds: self.binary.compile_seconds,
            best_seconds,
            spread: seconds().fold(0.0, f64::max) / best_seconds - 1.0,
            reused: self.reused,
        }
    }
}

/// Taking turns spreads a slow spell of the machine over all variants. A peer other than -O3 that
/// fails drops out.
fn run_in_turn(
    entrants: &mut Vec<Entrant>,
    settings: &Settings,
    notes: &mut Vec<String>,
) -> Result<()> {
    for _ in 0..settings.runs {
        for mut entrant in std::mem::take(entrants) {
            match if entrant.reused { Ok(()) } else { entrant.run(settings) } {
                Ok(()) => entrants.push(entrant),
                Err(error) if entrant.variant == Variant::O3 || !entrant.variant.is_peer() => {
                    return Err(error);
                }
                Err(error) => notes.push(format!("{error:#}")),
            }
        }
    }
    Ok(())
}

fn execute(binary: &Binary, variant: Variant, settings: &Settings) -> Result<Finished> {
    let mut command = Command::new(&binary.path);
    variant.set_environment(command.args(&settings.size), settings.threads);
    process::run(&command, settings.run_timeout)
        .with_context(|| format!("running {}", variant.name()))
}

/// What the plugin's builds must print.
struct Judge {
    expected: String,
    /// Whether -O3 always prints the same.
    is_stable: bool,
    /// Whether timed builds may round otherwise, so that only traced ones count.
    rounds_freely: bool,
}

impl Judge {
    /// -O3 is the first peer.
    fn new(
        builder: &Builder,
        settings: &Settings,
        program: &Program,
        peers: &[Entrant],
        notes: &mut Vec<String>,
    ) -> Result<Judge> {
        let mut expected = peers[0].runs[0].results.clone();
        let is_stable = peers[0].always_gave(&expected);
        let rounds_freely = !program.language.exact_rounding_flags().is_empty();
        if rounds_freely {
            let binary = builder.fresh(program, Variant::Exact)?;
            let mut exact = Entrant::new(builder, settings, Variant::Exact, binary)?;
            if !exact.reused {
                exact.run(settings)?;
                builder.cache.put(&exact.cache_key, &exact.runs)?;
            }
            expected = exact.runs.swap_remove(0).results;
        } else if is_stable {
            let differs =
                |p: &&Entrant| p.variant != Variant::OpenBlas && !p.always_gave(&expected);
            let names = peers.iter().filter(differs).map(|peer| peer.variant.name());
            notes.extend(names.map(|name| format!("{name} gave other output than -O3")));
        }
        Ok(Judge { expected, is_stable, rounds_freely })
    }

    fn compare(&self, timed: &Entrant, traced_results: &str) -> Agreement {
        let is_same = self.rounds_freely || timed.always_gave(&self.expected);
        match (self.is_stable, is_same && traced_results == self.expected) {
            (false, _) => Agreement::Unstable,
            (true, true) => Agreement::Same,
            (true, false) => Agreement::Differs,
        }
    }
}

fn speedups(timings: &[Timing], own_seconds: f64) -> Speedups {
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

/// In a program that calls something a kernel, only such functions count: the loops that fill its
/// arrays do not.
fn branch(program: &Program, nests: &[Nest]) -> Branch {
    let has_kernel = program.text.contains("kernel");
    let counted = || nests.iter().filter(|nest| !has_kernel || nest.function.contains("kernel"));
    match (counted().any(|nest| nest.fast > 0), counted().any(|nest| nest.original > 0)) {
        (true, false) => Branch::Fast,
        (true, true) => Branch::Both,
        (false, true) => Branch::Original,
        (false, false) => Branch::None,
    }
}
