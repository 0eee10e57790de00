//! `polynest tune`: searches for each nest's fastest schedule, and writes a schedule file.

mod runner;
mod search;
mod space;

use std::path::PathBuf;
use std::process::ExitCode;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use clap::Args;
use polynest_options::Options;
use regex_lite::Regex;
use signal_hook::consts::{SIGINT, SIGTERM};

use crate::files;
use crate::plugin::Plugin;
use runner::Runner;
use search::Search;

#[derive(Args)]
pub struct Settings {
    /// A one-file program in C, C++, Fortran, Rust or LLVM IR
    file: PathBuf,
    /// How long to search, as in 90s or 5m
    #[arg(long, default_value = "60s", value_parser = humantime::parse_duration)]
    budget: Duration,
    /// The schedule file to write [default: the program's name, ending in .tuned]
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// An argument for the program; may be repeated
    #[arg(long = "arg", allow_hyphen_values = true, value_name = "TEXT")]
    args: Vec<String>,
    /// The processor to compile for
    #[arg(long, default_value = "native")]
    march: String,
    /// Leave lines that match out of the comparison of outputs, beyond recognized timings
    #[arg(long, value_name = "REGEX")]
    ignore: Vec<Regex>,
    /// Compiler flags for every build
    #[arg(last = true)]
    flags: Vec<String>,
}

pub fn run(plugin: &Plugin, settings: &Settings) -> Result<ExitCode> {
    let options: Options = plugin.options().parse()?;
    ensure!(
        options.schedule_file.is_empty() && options.import_jscop.is_empty(),
        "tune starts from the planner's schedules: leave out 'schedule-file' and 'import-jscop'"
    );
    let stem = PathBuf::from(settings.file.file_name().unwrap_or_default());
    let output = settings.output.clone().unwrap_or(stem.with_extension("tuned"));
    files::check_distinct(&output, &settings.file)?;
    let (start, runner) = (Instant::now(), Runner::new(plugin, settings)?);
    let mut search = Search::start(runner, options, &output)?;

    let stop = Arc::new(AtomicBool::new(false));
    for signal in [SIGINT, SIGTERM] {
        signal_hook::flag::register(signal, Arc::clone(&stop))?;
    }
    eprintln!("tuning {} of {}", search.names(), settings.file.display());
    search.run(start, settings.budget, &stop)?;
    print!("{}", search.summary());
    println!("Build with option schedule-file={}", output.display());
    Ok(ExitCode::SUCCESS)
}
