//! The arguments of `polynest bench`.

use std::path::PathBuf;

use clap::{Args, ValueEnum, value_parser};
use regex_lite::Regex;

#[derive(Args)]
pub struct Settings {
    /// One-file programs, or folders to search for those in C, C++, Fortran and Rust. A program's set
    /// is the name of its folder
    #[arg(required = true, value_name = "FILE")]
    pub paths: Vec<PathBuf>,
    /// Only programs of these sets
    #[arg(long = "set", value_delimiter = ',', value_name = "SET")]
    pub sets: Vec<String>,
    /// Only programs whose file name contains one of these
    #[arg(long = "name", value_delimiter = ',', value_name = "TEXT")]
    pub names: Vec<String>,
    /// Given to each program as its argument. The project's programs take small, medium, large or a
    /// number
    #[arg(long)]
    pub size: Option<String>,
    /// The processor to compile for
    #[arg(long, default_value = "native")]
    pub march: String,
    /// The optimization level of every build
    #[arg(short = 'O', long, default_value_t = 3, value_parser = value_parser!(u8).range(2..=3))]
    pub level: u8,
    /// Link-time optimization, for every build
    #[arg(long)]
    pub lto: Option<Lto>,
    /// Above 1, compare option `parallel` with -polly-parallel and threaded OpenBLAS
    #[arg(long, default_value_t = 1, value_parser = value_parser!(u32).range(1..))]
    pub threads: u32,
    /// Runs of each build, of which the fastest counts
    #[arg(long, default_value_t = 3, value_parser = value_parser!(u32).range(1..))]
    pub runs: u32,
    /// Also time the plugin with this schedule file; may be repeated
    #[arg(long = "schedule", value_name = "FILE")]
    pub schedules: Vec<String>,
    /// Leave out the Polly peers
    #[arg(long)]
    pub no_polly: bool,
    /// Reuse the peers' timings from earlier runs, where there are any
    #[arg(long)]
    pub quick: bool,
    /// Only fill the cache of Polly's binaries
    #[arg(long, conflicts_with_all = ["json", "quick", "chart"])]
    pub build_peers: bool,
    /// Build with Polly again even if the result is cached
    #[arg(long)]
    pub rebuild: bool,
    /// Processor seconds after which a compilation is given up
    #[arg(long, default_value_t = 120, value_name = "SECONDS")]
    #[arg(value_parser = value_parser!(u32).range(1..))]
    pub compile_timeout: u32,
    /// Processor seconds after which a run is given up
    #[arg(long, default_value_t = 300, value_name = "SECONDS")]
    #[arg(value_parser = value_parser!(u32).range(1..))]
    pub run_timeout: u32,
    /// Leave lines that match out of the comparison, beyond the timings that are recognized
    #[arg(long, value_name = "REGEX")]
    pub ignore: Vec<Regex>,
    /// Print JSON
    #[arg(long)]
    pub json: bool,
    /// Also draw the speed-ups of each set, as SVG
    #[arg(long, value_name = "FILE")]
    pub chart: Option<PathBuf>,
    /// Compiler flags for every build
    #[arg(last = true)]
    pub flags: Vec<String>,
}

impl Settings {
    /// What the tables call the plain build.
    pub fn baseline(&self) -> String {
        format!("-O{}", self.level)
    }
}

#[derive(Clone, Copy, ValueEnum)]
pub enum Lto {
    Thin,
    Full,
}
