//! One test for each program under `tests/files`.
//!
//! A test builds its program at -O3 without and with the plugin, runs both, and compares what they
//! print. Fortran is built with `-ffp-contract=off`. Lines that start with `//@` (`!@` in Fortran)
//! say more:
//!
//! | Directive | Meaning |
//! |---|---|
//! | `flags: -g -DN=3` | compiler flags for both builds |
//! | `march: native x86-64` | test for each of these processors; `native` if not given |
//! | `options: default force;parallel` | test with each of these option lists; `default` is the empty one |
//! | `env: OMP_NUM_THREADS=3` | environment variables for the runs |
//! | `compile-only` | compile to an object file, and run nothing |
//! | `fast: f g` | in each of these functions, an optimized nest took its fast branch |
//! | `original: f` | in each, an optimized nest took its original branch |
//! | `never-fast: f` | in none did a fast branch run, be it that the guard failed or that the nest was declined |
//! | `never-original: f` | in none did a guard fail |
//! | `failed: TEXT` | an assumption that contains this text failed at run time |
//! | `remark: TEXT` | a remark contains this text; it starts `<file>:<line>:<column>:` |
//! | `no-remark: TEXT` | no remark does |
//!
//! Directives may repeat, and the expectations must hold for every processor and every option list.
//! Those about branches are checked with option `trace`. A function is named by its symbol or, if
//! no nest has that symbol, by a part of it, which suits mangled names; keep it from being inlined.
//! Code for an x86-64 level that this machine lacks is compiled but not run.
//!
//!     cargo test --release --test files [-- PART_OF_NAME]

#[path = "../common/mod.rs"]
mod common;
mod directives;

use std::fs;
use std::path::Path;
use std::process::{Command, ExitCode};

use anyhow::{Context, Result, ensure};
use clap::ValueEnum;
use libtest_mimic::{Arguments, Trial};
use polynest_cli::language::Language;
use polynest_cli::process::{self, Finished};
use polynest_cli::trace::{self, Nest};
use walkdir::WalkDir;

use common::{Sandbox, TIME_LIMIT};
use directives::{Directives, Expectation};

fn main() -> ExitCode {
    let root = Path::new(common::ROOT).join("tests/files");
    let mut trials = Vec::new();
    for entry in WalkDir::new(&root).sort_by_file_name() {
        let source = entry.unwrap().into_path();
        let name = source.strip_prefix(&root).unwrap().display().to_string();
        if let Some(language) = Language::of(&source) {
            trials.push(Trial::test(name, move || {
                test(&source, language).map_err(|e| format!("{e:#}").into())
            }));
        }
    }
    libtest_mimic::run(&Arguments::from_args(), trials).exit_code()
}

fn test(source: &Path, language: Language) -> Result<()> {
    let directives = Directives::parse(&fs::read_to_string(source)?)?;
    for march in &directives.marches {
        let case =
            Case { source, language, march, directives: &directives, sandbox: Sandbox::new() };
        let expected =
            case.reference().with_context(|| format!("-march={march}, without the plugin"))?;
        for options in &directives.options {
            case.check(options, expected.as_ref())
                .with_context(|| format!("-march={march}, options `{options}`"))?;
        }
    }
    Ok(())
}

/// A program and a processor.
struct Case<'a> {
    source: &'a Path,
    language: Language,
    march: &'a str,
    directives: &'a Directives,
    sandbox: Sandbox,
}

impl Case<'_> {
    /// The run without the plugin, if the program can run.
    fn reference(&self) -> Result<Option<Finished>> {
        if self.directives.compile_only || !machine_has(self.march) {
            return Ok(None);
        }
        process::run(&self.compiler()?, TIME_LIMIT)?;
        let finished = self.run()?;
        ensure!(!finished.stdout.is_empty(), "the program prints nothing to compare");
        Ok(Some(finished))
    }

    fn check(&self, options: &str, expected: Option<&Finished>) -> Result<()> {
        let (on_remarks, on_trace): (Vec<_>, Vec<_>) = self
            .directives
            .expectations
            .iter()
            .partition(|expectation| expectation.is_about_remarks());
        let options =
            if on_trace.is_empty() { options.to_owned() } else { format!("{options};trace") };
        let remarks = self.compile_with_plugin(&options)?;
        let explain = |failure: String| format!("{failure}\nremarks:\n{}", remarks.join("\n"));
        for expectation in on_remarks {
            ensure!(
                holds(expectation, &remarks, &[]),
                explain(format!("expected {expectation:?}"))
            );
        }

        let Some(expected) = expected else { return Ok(()) };
        let actual =
            self.run().with_context(|| explain("the optimized program failed".to_owned()))?;
        let (nests, stderr) = trace::split(&actual.stderr);
        for (expected, actual) in [(&expected.stdout, &actual.stdout), (&expected.stderr, &stderr)]
        {
            ensure!(expected == actual, explain(difference(expected, actual)));
        }
        for expectation in on_trace {
            let failure = format!("expected {expectation:?}\ntrace:\n{}", actual.stderr);
            ensure!(holds(expectation, &remarks, &nests), explain(failure));
        }
        Ok(())
    }

    /// Returns the remarks.
    fn compile_with_plugin(&self, options: &str) -> Result<Vec<String>> {
        let language = self.language.to_possible_value().expect("every language has a name");
        let flags = process::run(
            common::polynest().args(["flags", language.get_name(), "--options", options]),
            TIME_LIMIT,
        )?;
        let mut compiler = self.compiler()?;
        compiler.args(flags.stdout.lines()).args(self.language.remark_flags());
        compiler.env("POLYNEST_OPTIONS", options).env("RUSTC_BOOTSTRAP", "1");
        let stderr = process::run(&compiler, TIME_LIMIT)?.stderr;
        // The other lines quote the source.
        let is_remark = |line: &&str| line.contains("remark: ") || line.contains(" polynest (");
        Ok(stderr.lines().filter(is_remark).map(str::to_owned).collect())
    }

    fn compiler(&self) -> Result<Command> {
        let mut flags: Vec<String> =
            self.language.exact_rounding_flags().iter().map(|f| f.to_string()).collect();
        flags.extend(self.directives.flags.iter().cloned());
        if self.directives.compile_only {
            flags
                .push(if self.language == Language::Rust { "--emit=obj" } else { "-c" }.to_owned());
        }
        self.language.build(self.source, &self.sandbox.path("program"), self.march, &flags)
    }

    fn run(&self) -> Result<Finished> {
        process::run(
            self.sandbox.command("./program").envs(self.directives.environment.clone()),
            TIME_LIMIT,
        )
    }
}

fn holds(expectation: &Expectation, remarks: &[String], nests: &[Nest]) -> bool {
    let ran = |function: &str, count: fn(&Nest) -> u64| {
        let is_symbol = nests.iter().any(|nest| nest.function == function);
        let named = |nest: &&Nest| {
            if is_symbol { nest.function == function } else { nest.function.contains(function) }
        };
        nests.iter().filter(named).any(|nest| count(nest) > 0)
    };
    let remarked = |text: &str| remarks.iter().any(|remark| remark.contains(text));
    match expectation {
        Expectation::Fast(function) => ran(function, |nest| nest.fast),
        Expectation::Original(function) => ran(function, |nest| nest.original),
        Expectation::NeverFast(function) => !ran(function, |nest| nest.fast),
        Expectation::NeverOriginal(function) => !ran(function, |nest| nest.original),
        Expectation::Failed(text) => {
            nests.iter().flat_map(|nest| &nest.failed_assumptions).any(|a| a.contains(text))
        }
        Expectation::Remark(text) => remarked(text),
        Expectation::NoRemark(text) => !remarked(text),
    }
}

fn difference(expected: &str, actual: &str) -> String {
    let counts = format!(
        "the output differs ({} lines, then {})",
        expected.lines().count(),
        actual.lines().count()
    );
    let pairs = expected
        .lines()
        .zip(actual.lines())
        .filter(|(expected, actual)| expected != actual)
        .take(10);
    pairs.fold(counts, |text, (expected, actual)| format!("{text}\n- {expected}\n+ {actual}"))
}

fn machine_has(march: &str) -> bool {
    match march {
        #[cfg(target_arch = "x86_64")]
        "x86-64-v3" => is_x86_feature_detected!("avx2"),
        #[cfg(target_arch = "x86_64")]
        "x86-64-v4" => is_x86_feature_detected!("avx512vl"),
        _ => true,
    }
}
