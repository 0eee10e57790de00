//! Builds a file twice, runs both programs, and says how they differ.

use crate::configuration::Configuration;
use crate::emit;
use crate::program::Program;
use crate::step::Step;
use anyhow::{Context, Result, bail, ensure};
use regex_lite::Regex;
use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;
use std::time::{Duration, Instant};
use tempfile::TempDir;

pub const RUNTIME: &str = include_str!("runtime.c");

/// What sets the tested build apart from the reference.
#[derive(Clone, Debug)]
pub enum Subject {
    Plugin(PathBuf),
    /// More flags for clang, such as sanitizers to test the generator itself.
    Flags(Vec<String>),
}

/// The programs of one C file, and how to build it.
#[derive(Clone, Debug, PartialEq)]
pub struct Case {
    pub programs: Vec<Program>,
    pub configuration: Configuration,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Fault {
    WrongResult,
    Crash,
    Hang,
    CompilerCrash,
    CompilerHang,
    /// The plugin caught its own mistake, and left the nest alone.
    InternalError,
}

#[derive(Default)]
pub struct Outcome {
    /// The fault, and what the compiler or the program said about it.
    pub fault: Option<(Fault, String)>,
    /// The seeds of the programs in which a fast branch ran.
    pub fast: BTreeSet<u64>,
    /// The text of each missed-optimization remark.
    pub missed: Vec<String>,
    pub compile_time: Duration,
}

pub struct Comparer {
    clang: PathBuf,
    subject: Subject,
    timeout: Duration,
    /// Holds `runtime.o`, and a directory for each comparison.
    directory: TempDir,
}

impl Comparer {
    pub fn new(clang: &Path, subject: &Subject, timeout: Duration) -> Result<Comparer> {
        // Commands run in other directories.
        let clang = if clang.components().count() > 1 {
            std::path::absolute(clang)?
        } else {
            clang.to_owned()
        };
        let subject = match subject {
            Subject::Plugin(path) => Subject::Plugin(
                path.canonicalize()
                    .with_context(|| format!("cannot find the plugin {}", path.display()))?,
            ),
            Subject::Flags(_) => subject.clone(),
        };
        let comparer = Comparer { clang, subject, timeout, directory: TempDir::new()? };
        fs::write(comparer.directory.path().join("runtime.c"), RUNTIME)?;
        let built = comparer.runtime_step().run(comparer.directory.path(), timeout)?;
        ensure!(
            built.succeeded,
            "cannot compile the runtime with {}:\n{}",
            comparer.clang.display(),
            built.log
        );
        Ok(comparer)
    }

    /// Fails only if the reference does, which is no fault of the subject.
    pub fn compare(&self, case: &Case) -> Result<Outcome> {
        let directory = TempDir::new_in(self.directory.path())?;
        let directory = directory.path();
        fs::write(directory.join("kernel.c"), emit::source(&case.programs))?;
        fs::hard_link(self.directory.path().join("runtime.o"), directory.join("runtime.o"))?;
        let [build_reference, run_reference, build, run] = self.steps(&case.configuration);

        let mut expected = String::new();
        for step in [build_reference, run_reference] {
            let finished = step.run(directory, self.timeout)?;
            if !finished.succeeded {
                let seeds: Vec<u64> = case.programs.iter().map(|program| program.seed).collect();
                bail!(
                    "the reference failed for seeds {seeds:?}: {step}\n{}{}",
                    finished.stdout,
                    finished.log
                );
            }
            expected = finished.stdout;
        }

        let start = Instant::now();
        let built = build.run(directory, self.timeout)?;
        let mut outcome = Outcome { compile_time: start.elapsed(), ..Outcome::default() };
        if !built.succeeded {
            outcome.fault = Some((
                if built.timed_out { Fault::CompilerHang } else { Fault::CompilerCrash },
                built.log,
            ));
            return Ok(outcome);
        }
        // lld prints its remarks on standard output.
        outcome.missed = missed_remarks(&(built.stdout + &built.log));

        let ran = run.run(directory, self.timeout)?;
        outcome.fast = fast_seeds(&ran.log);
        let differing = expected
            .lines()
            .zip(ran.stdout.lines().chain(["nothing"]))
            .find(|(want, got)| want != got);
        let difference = differing.map(|(want, got)| format!("expected {want}\nbut got  {got}\n"));
        let internal_error = outcome.missed.iter().find(|remark| remark.contains("internal error"));
        outcome.fault = if ran.succeeded {
            let wrong = difference.map(|difference| (Fault::WrongResult, difference));
            wrong.or(internal_error.map(|remark| (Fault::InternalError, remark.clone())))
        } else {
            Some((
                if ran.timed_out { Fault::Hang } else { Fault::Crash },
                difference.unwrap_or_default() + &ran.log,
            ))
        };
        Ok(outcome)
    }

    /// A shell script that repeats the comparison in a directory with `kernel.c` and `runtime.c`.
    pub fn script(&self, configuration: &Configuration) -> String {
        let (runtime, [build_reference, run_reference, build, run]) =
            (self.runtime_step(), self.steps(configuration));
        format!(
            "set -ex\ncd \"$(dirname \"$0\")\"\n{runtime}\n{build_reference}\n{run_reference} > reference.txt\n\
             {build}\n{run} > tested.txt\ndiff reference.txt tested.txt\n"
        )
    }

    fn runtime_step(&self) -> Step {
        self.clang_step(["-O2", "-c", "runtime.c"].map(String::from).to_vec())
    }

    /// Builds and runs the reference, then the subject.
    fn steps(&self, configuration: &Configuration) -> [Step; 4] {
        let build = |output: &str, extra: Vec<String>| {
            let files =
                ["-w", "kernel.c", "runtime.o", "-lm", "-o", output].map(String::from).to_vec();
            self.clang_step([configuration.flags(), extra, files].concat())
        };
        let run = |output: &str| {
            // More threads than most outer loops divide evenly among, and none of them spinning.
            let threads =
                [("OMP_NUM_THREADS", "3".to_owned()), ("OMP_WAIT_POLICY", "passive".to_owned())];
            let environment =
                if configuration.threads.is_some() { threads.to_vec() } else { Vec::new() };
            Step { environment, words: vec![format!("./{output}")] }
        };
        let tested = match &self.subject {
            Subject::Flags(flags) => build("tested", flags.clone()),
            Subject::Plugin(path) => {
                let path = path.display();
                let checks = [
                    "-fverify-intermediate-code",
                    "-Rpass-missed=polynest",
                    "-fno-caret-diagnostics",
                ];
                let mut flags =
                    [vec![format!("-fpass-plugin={path}")], checks.map(String::from).to_vec()]
                        .concat();
                if configuration.lto.is_some() {
                    flags.extend(["-Xlinker".to_owned(), format!("--load-pass-plugin={path}")]);
                }
                Step {
                    environment: vec![("POLYNEST_OPTIONS", configuration.plugin_options())],
                    ..build("tested", flags)
                }
            }
        };
        [build("reference", Vec::new()), run("reference"), tested, run("tested")]
    }

    fn clang_step(&self, arguments: Vec<String>) -> Step {
        let clang = vec![self.clang.display().to_string(), "-fno-crash-diagnostics".to_owned()];
        Step { environment: Vec::new(), words: [clang, arguments].concat() }
    }
}

fn missed_remarks(log: &str) -> Vec<String> {
    let remarks = log.lines().filter_map(|line| line.split_once("not optimized: "));
    remarks.map(|(_, text)| text.trim_end_matches(" [-Rpass-missed=polynest]").to_owned()).collect()
}

fn fast_seeds(trace: &str) -> BTreeSet<u64> {
    static FAST: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"(?m)^polynest: .*kernel_(\d+)\S*: fast [1-9]").expect("the pattern is valid")
    });
    FAST.captures_iter(trace).filter_map(|captures| captures[1].parse().ok()).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_program_is_fast_if_any_of_its_nests_took_the_fast_branch() {
        let trace = "polynest: kernel.c:9 in kernel_3: fast 0, original 10\n  10 failed: a0 and a1 do not overlap\n\
                     polynest: kernel_4: fast 0, original 2\npolynest: kernel_4: fast 10, original 2\n\
                     polynest: kernel.c:70 in kernel_15: fast 7, original 3\n";
        assert_eq!(fast_seeds(trace), BTreeSet::from([4, 15]));
    }

    #[test]
    fn remarks_are_read_from_clang_and_from_lld() {
        let log = "kernel.c:9:3: remark: not optimized: a call [-Rpass-missed=polynest]\nnote: other\n\
                   <unknown>:0:0: not optimized: internal error: no plan\n";
        assert_eq!(missed_remarks(log), ["a call", "internal error: no plan"]);
    }
}
