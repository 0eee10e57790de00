//! The command line.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::{env, fs, io};

use anyhow::{Context, Result, ensure};
use clap::{Args, CommandFactory, Parser, Subcommand};

use crate::language::Language;
use crate::plugin::{Link, Plugin};
use crate::{bench, cargo, chart, doctor, explain, jscop, report, store, tune, wrapper};

/// A polyhedral loop optimizer for LLVM 22.
#[derive(Parser)]
#[command(name = "polynest", version)]
struct Cli {
    /// Use this libpolynest.so in place of the built-in one
    #[arg(long, global = true, env = "POLYNEST_PLUGIN", value_name = "FILE")]
    plugin: Option<PathBuf>,
    /// Plugin options, as in 'name;name=value;no-name'
    #[arg(long, global = true, env = polynest_options::VARIABLE)]
    #[arg(default_value = "", hide_default_value = true)]
    options: String,
    #[command(subcommand)]
    action: Action,
}

#[derive(Subcommand)]
enum Action {
    /// Run clang with the plugin
    Cc(Forwarded),
    /// Run clang++ with the plugin
    #[command(name = "c++")]
    Cxx(Forwarded),
    /// Run flang with the plugin
    Fc(Forwarded),
    /// Run cargo with the plugin
    Cargo(Forwarded),
    /// Print the flags that turn the plugin on, for compiling and linking alike
    Flags {
        #[arg(default_value = "c")]
        language: Language,
    },
    /// Print the plugin's path
    Path {
        /// Print the folder of the CMake package, for -DPolynest_DIR
        #[arg(long)]
        cmake: bool,
    },
    /// Show each loop nest's model and schedule, or why it was left alone
    Explain(explain::Settings),
    /// Write a page with the nests of a file, and pictures of their dependences and tiles
    Report(report::Settings),
    /// Time programs with -O3, Polly and the plugin, and compare their output
    Bench(Box<bench::Settings>),
    /// Draw the speed-ups that `bench --json` printed, as SVG
    Chart(chart::Settings),
    /// Search for the fastest schedules of a program's nests, and write them to a file
    Tune(tune::Settings),
    /// Apply a schedule file to a JSCoP file, if that is legal
    Reschedule(jscop::Settings),
    /// Check the compilers and the plugin, and say how to mend what is wrong
    Doctor,
    /// Print a completion script
    Completions { shell: clap_complete::Shell },
}

#[derive(Args)]
#[command(disable_help_flag = true)]
struct Forwarded {
    /// Passed on unchanged
    #[arg(trailing_var_arg = true, allow_hyphen_values = true)]
    args: Vec<OsString>,
}

/// Runs the command that the process's arguments name. `built_in` is the content of
/// `libpolynest.so`.
pub fn run(built_in: &[u8]) -> Result<ExitCode> {
    let cli = Cli::parse_from(arguments());
    let plugin = || -> Result<Plugin> {
        let plugin = match &cli.plugin {
            Some(file) => Plugin::install(
                &fs::read(file)
                    .with_context(|| format!("cannot read the plugin {}", file.display()))?,
            ),
            None => {
                ensure!(
                    !built_in.is_empty(),
                    "this build holds no plugin: run `cargo clean` and build again"
                );
                Plugin::install(built_in)
            }
        };
        Ok(plugin?.with_options(&cli.options))
    };
    match &cli.action {
        Action::Cc(forwarded) => match wrapper::exec(plugin()?, Language::C, &forwarded.args)? {},
        Action::Cxx(forwarded) => {
            match wrapper::exec(plugin()?, Language::Cxx, &forwarded.args)? {}
        }
        Action::Fc(forwarded) => {
            match wrapper::exec(plugin()?, Language::Fortran, &forwarded.args)? {}
        }
        Action::Cargo(forwarded) => match cargo::exec(&plugin()?, &forwarded.args)? {},
        Action::Flags { language } => {
            println!("{}", plugin()?.flags(*language, Link::ALL)?.join("\n"))
        }
        Action::Path { cmake: false } => println!("{}", plugin()?.path()),
        Action::Path { cmake: true } => println!("{}", cmake_package()?.display()),
        Action::Explain(settings) => return explain::run(&plugin()?, settings),
        Action::Report(settings) => return report::run(&plugin()?, settings),
        Action::Bench(settings) => return bench::run(&plugin()?, settings),
        Action::Chart(settings) => chart::run(settings)?,
        Action::Tune(settings) => return tune::run(&plugin()?, settings),
        Action::Reschedule(settings) => return jscop::reschedule(&cli.options, settings),
        Action::Doctor => return doctor::run(&plugin()?),
        Action::Completions { shell } => {
            clap_complete::generate(*shell, &mut Cli::command(), "polynest", &mut io::stdout());
        }
    }
    Ok(ExitCode::SUCCESS)
}

/// A link named `polynest-cc` stands for `polynest cc`, for build tools whose compiler must be a
/// single word.
fn arguments() -> Vec<OsString> {
    let mut args: Vec<OsString> = env::args_os().collect();
    let name = args.first().and_then(|program| Path::new(program).file_name()?.to_str());
    if let Some(action @ ("cc" | "c++" | "fc")) =
        name.and_then(|name| name.strip_prefix("polynest-"))
    {
        args.insert(1, action.into());
    }
    args
}

fn cmake_package() -> Result<PathBuf> {
    let mut path =
        store::put("PolynestConfig.cmake", include_bytes!("../packaging/PolynestConfig.cmake"))?;
    path.pop();
    Ok(path)
}
