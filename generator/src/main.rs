//! The `polynest-generator` command.

use anyhow::{Context, Result};
use clap::{Args, Parser};
use polynest_generator::{Campaign, Subject, generate, source};
use std::io::Write;
use std::num::{NonZeroU64, NonZeroUsize};
use std::path::PathBuf;
use std::process::ExitCode;
use std::time::Duration;

/// Tests the polynest plugin on random loop-nest programs.
#[derive(Parser)]
#[command(version)]
enum Command {
    /// Compare programs built with and without the plugin
    Check {
        /// The plugin, as `polynest path` prints it
        plugin: PathBuf,
        #[command(flatten)]
        options: Options,
    },
    /// Check with the address and undefined-behaviour sanitizers that the programs are well defined
    Sanitize(Options),
    /// Print the source of one program
    Print { seed: u64 },
}

#[derive(Args)]
struct Options {
    /// The seed of the first program
    #[arg(long, default_value_t = 0)]
    seed: u64,
    /// How many programs to run
    #[arg(long, default_value = "1000")]
    count: NonZeroU64,
    /// How many files to build at once [default: one for each core]
    #[arg(long)]
    jobs: Option<NonZeroUsize>,
    /// Where to save failures
    #[arg(long, default_value = "target/generator")]
    failures: PathBuf,
    /// How many failures to shrink; later ones are saved as they are
    #[arg(long, default_value_t = Campaign::DEFAULT_SHRINK)]
    shrink: usize,
    /// Seconds of processor time after which one program's compilation counts as a hang
    #[arg(long, default_value_t = Campaign::DEFAULT_TIMEOUT_SECONDS, value_parser = clap::value_parser!(u64).range(1..))]
    timeout: u64,
    /// Never use the plugin's `parallel` option
    #[arg(long)]
    serial: bool,
    /// The C and C++ compiler
    #[arg(long, default_value = Campaign::DEFAULT_CLANG)]
    clang: PathBuf,
}

fn main() -> Result<ExitCode> {
    match Command::parse() {
        Command::Check { plugin, options } => run(Subject::Plugin(plugin), options),
        Command::Sanitize(options) => {
            let flags =
                ["-fsanitize=address,undefined,float-cast-overflow", "-fno-sanitize-recover=all"];
            run(Subject::Flags(flags.map(String::from).to_vec()), options)
        }
        Command::Print { seed } => {
            std::io::stdout().write_all(source(&[generate(seed)]).as_bytes())?;
            Ok(ExitCode::SUCCESS)
        }
    }
}

fn run(subject: Subject, options: Options) -> Result<ExitCode> {
    let end = options
        .seed
        .checked_add(options.count.get())
        .context("--seed plus --count exceeds the largest seed")?;
    let defaults = Campaign::new(subject, options.seed..end, options.failures);
    let campaign = Campaign {
        clang: options.clang,
        jobs: options.jobs.unwrap_or(defaults.jobs),
        timeout: Duration::from_secs(options.timeout),
        shrink: options.shrink,
        parallel: !options.serial,
        ..defaults
    };
    let report = campaign.run(|failure| eprintln!("{failure}"))?;
    write!(std::io::stdout(), "{report}")?;
    Ok(if report.failures.is_empty() { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}
