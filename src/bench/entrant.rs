//! Runs the builds of one program in turn.

use std::fs;
use std::process::Command;

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};

use super::Settings;
use super::build::{Binary, Builder};
use super::row::Timing;
use super::variant::Variant;
use crate::process::{self, Finished};
use crate::{output, trace};

#[derive(Serialize, Deserialize)]
pub struct Run {
    seconds: f64,
    pub flops: Option<f64>,
    pub results: String,
}

/// A variant and its runs so far.
pub struct Entrant {
    pub variant: Variant,
    pub binary: Binary,
    cache_key: String,
    pub runs: Vec<Run>,
    reused: bool,
}

impl Entrant {
    pub fn new(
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

    /// Adds a run, unless those of an earlier invocation stand in.
    pub fn run(&mut self, settings: &Settings) -> Result<()> {
        if self.reused {
            return Ok(());
        }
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

    /// Keeps its runs for `--quick`.
    pub fn remember(&self, builder: &Builder) -> Result<()> {
        if self.reused { Ok(()) } else { builder.cache.put(&self.cache_key, &self.runs) }
    }

    pub fn always_gave(&self, results: &str) -> bool {
        self.runs.iter().all(|run| run.results == results)
    }

    pub fn timing(&self) -> Timing {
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
pub fn run_in_turn(
    entrants: &mut Vec<Entrant>,
    settings: &Settings,
    notes: &mut Vec<String>,
) -> Result<()> {
    for _ in 0..settings.runs {
        for mut entrant in std::mem::take(entrants) {
            match entrant.run(settings) {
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

pub fn execute(binary: &Binary, variant: Variant, settings: &Settings) -> Result<Finished> {
    let mut command = Command::new(&binary.path);
    variant.set_environment(command.args(&settings.size), settings.threads);
    process::run(&command, settings.run_timeout)
        .with_context(|| format!("running {}", variant.name()))
}
