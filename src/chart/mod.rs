//! `polynest chart`: a benchmark's speed-ups as bars on a logarithmic scale, two for each set.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use clap::Args;
use serde::{Deserialize, Serialize};

use crate::{files, markup};

#[derive(Args)]
pub struct Settings {
    /// What `polynest bench --json` printed
    file: PathBuf,
    /// The picture to write
    #[arg(short, long, default_value = "chart.svg", value_name = "FILE")]
    output: PathBuf,
}

/// The part of a benchmark's JSON that is drawn.
#[derive(Deserialize)]
pub struct Results {
    conditions: String,
    baseline: Option<String>,
    programs: Vec<Program>,
    sets: Vec<Set>,
}

#[derive(Deserialize)]
struct Program {
    timings: Vec<Timing>,
}

#[derive(Deserialize)]
struct Timing {
    variant: String,
}

#[derive(Deserialize)]
struct Set {
    set: String,
    programs: usize,
    speedups: Speedups,
}

#[derive(Deserialize)]
struct Speedups {
    o3: f64,
    best_peer: f64,
}

#[derive(Serialize)]
struct Chart<'a> {
    conditions: &'a str,
    /// What each of a set's bars compares with.
    peers: Vec<String>,
    ticks: Vec<Mark>,
    /// The place of 1x, where the bars start.
    origin: f64,
    groups: Vec<Group<'a>>,
}

#[derive(Serialize)]
struct Group<'a> {
    name: &'a str,
    programs: usize,
    bars: Vec<Mark>,
}

#[derive(Serialize)]
struct Mark {
    label: String,
    /// Along the scale, from 0 to 1.
    place: f64,
}

pub fn run(settings: &Settings) -> Result<()> {
    files::check_distinct(&settings.output, &settings.file)?;
    let results = serde_json::from_str(&files::read(&settings.file)?).with_context(|| {
        format!("{} is not from `polynest bench --json`", settings.file.display())
    })?;
    draw(&results, &settings.output)
}

pub fn draw(results: &Results, output: &Path) -> Result<()> {
    let baseline = results.baseline.as_deref().unwrap_or("-O3");
    let mut timings = results.programs.iter().flat_map(|program| &program.timings);
    let has_polly = timings.any(|timing| timing.variant.starts_with("polly"));
    let mut peers = vec![baseline.to_owned()];
    peers.extend(has_polly.then(|| format!("the best of {baseline} and Polly")));
    let values =
        |set: &Set| [set.speedups.o3, set.speedups.best_peer].into_iter().take(peers.len());

    let all: Vec<f64> = results.sets.iter().flat_map(values).collect();
    ensure!(!all.is_empty(), "the results hold no program");
    ensure!(all.iter().all(|&value| value > 0.0), "a speed-up is not a positive number");
    // The scale runs between powers of two, and always shows 1x and 2x.
    let low = all.iter().copied().fold(1.0, f64::min).log2().floor();
    let high = all.iter().copied().fold(2.0, f64::max).log2().ceil();
    let place = |value: f64| (value.log2() - low) / (high - low);

    let tick = |value: f64| Mark { label: format!("{value}x"), place: place(value) };
    let bar = |value: f64| Mark {
        label: format!("{value:.*}x", if value < 2.0 { 2 } else { 1 }),
        place: place(value),
    };
    let groups = results.sets.iter().map(|set| Group {
        name: &set.set,
        programs: set.programs,
        bars: values(set).map(bar).collect(),
    });
    let chart = Chart {
        conditions: &results.conditions,
        ticks: (low as i32..=high as i32).map(|power| tick(2f64.powi(power))).collect(),
        origin: place(1.0),
        groups: groups.collect(),
        peers,
    };
    files::write(output, &markup::render("chart.svg", &chart)?)
}
