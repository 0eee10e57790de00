//! Builds a file twice, runs both programs, and says how they differ.

use crate::configuration::Configuration;
use crate::emit;
use crate::program::Program;
use crate::step::Finished;
use crate::toolchain::{Build, Subject, Toolchain};
use anyhow::{Context, Result, ensure};
use regex_lite::Regex;
use std::collections::BTreeSet;
use std::fs;
use std::path::Path;
use std::sync::LazyLock;
use std::time::Duration;
use tempfile::TempDir;

pub const RUNTIME: &str = include_str!("runtime.c");

/// Only the tested compilation is held to the limit itself. The other steps get this multiple of it.
const ALLOWANCE: u32 = 6;

/// The programs of one file, and how to build it.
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
    /// The build without the subject failed, which is a fault of the generator or of the compiler.
    InvalidProgram,
}

#[derive(Default)]
pub struct Outcome {
    /// The fault, and what the compiler or the program said about it.
    pub fault: Option<(Fault, String)>,
    /// The seeds of the programs in which a fast branch ran.
    pub fast: BTreeSet<u64>,
    /// The text of each missed-optimization remark.
    pub missed: Vec<String>,
    /// The processor time of the tested build.
    pub compile_time: Duration,
}

impl Outcome {
    fn invalid(reference: Finished) -> Outcome {
        let fault = Some((Fault::InvalidProgram, reference.stdout + &reference.log));
        Outcome { fault, ..Outcome::default() }
    }
}

pub struct Comparer {
    pub toolchain: Toolchain,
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
        let (toolchain, directory) = (Toolchain { clang, subject }, TempDir::new()?);
        fs::write(directory.path().join("runtime.c"), RUNTIME)?;
        let built = toolchain.compile_runtime().run(directory.path(), timeout * ALLOWANCE)?;
        let clang = toolchain.clang.display();
        ensure!(built.succeeded, "cannot compile the runtime with {clang}:\n{}", built.log);
        Ok(Comparer { toolchain, timeout, directory })
    }

    pub fn compare(&self, case: &Case) -> Result<Outcome> {
        let directory = TempDir::new_in(self.directory.path())?;
        let (directory, configuration) = (directory.path(), &case.configuration);
        fs::write(directory.join(configuration.language.file()), emit::source(&case.programs))?;
        fs::hard_link(self.directory.path().join("runtime.o"), directory.join("runtime.o"))?;
        let mut expected = self.reference(Build::Quick, configuration, directory)?;
        if !expected.succeeded {
            return Ok(Outcome::invalid(expected));
        }

        let built =
            self.toolchain.compile(Build::Tested, configuration).run(directory, self.timeout)?;
        let mut outcome = Outcome { compile_time: built.processor_time, ..Outcome::default() };
        if !built.succeeded {
            let fault = if built.timed_out { Fault::CompilerHang } else { Fault::CompilerCrash };
            return Ok(Outcome { fault: Some((fault, built.log)), ..outcome });
        }
        // lld prints its remarks on standard output.
        outcome.missed = missed_remarks(&(built.stdout + &built.log));

        let ran = self.run(Build::Tested, configuration, directory)?;
        outcome.fast = fast_seeds(&ran.log);
        // The difference may be LLVM's own.
        if ran.succeeded && ran.stdout != expected.stdout {
            expected = self.reference(Build::Reference, configuration, directory)?;
            if !expected.succeeded {
                return Ok(Outcome::invalid(expected));
            }
        }
        let mut lines = expected.stdout.lines().zip(ran.stdout.lines().chain(["nothing"]));
        let difference = lines
            .find(|(want, got)| want != got)
            .map(|(want, got)| format!("expected {want}\nbut got  {got}\n"));
        let internal_error = outcome.missed.iter().find(|remark| remark.contains("internal error"));
        outcome.fault = if ran.succeeded {
            let wrong = difference.map(|difference| (Fault::WrongResult, difference));
            wrong.or(internal_error.map(|remark| (Fault::InternalError, remark.clone())))
        } else {
            let fault = if ran.timed_out { Fault::Hang } else { Fault::Crash };
            Some((fault, difference.unwrap_or_default() + &ran.log))
        };
        Ok(outcome)
    }

    /// The run of a build without the subject, or its compilation if that fails.
    fn reference(
        &self,
        build: Build,
        configuration: &Configuration,
        directory: &Path,
    ) -> Result<Finished> {
        let built = self
            .toolchain
            .compile(build, configuration)
            .run(directory, self.timeout * ALLOWANCE)?;
        if built.succeeded { self.run(build, configuration, directory) } else { Ok(built) }
    }

    fn run(
        &self,
        build: Build,
        configuration: &Configuration,
        directory: &Path,
    ) -> Result<Finished> {
        self.toolchain.run(build, configuration).run(directory, self.timeout * ALLOWANCE)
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
