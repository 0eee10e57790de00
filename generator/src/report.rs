//! What a campaign found.

use crate::compare::{Case, Fault, Outcome};
use regex_lite::Regex;
use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};
use std::fmt;
use std::path::PathBuf;
use std::sync::LazyLock;
use std::time::Duration;

#[derive(Debug, Default)]
pub struct Report {
    pub programs: usize,
    /// How many programs took a fast branch on at least one input.
    pub fast: usize,
    /// The same counts for each language and each feature.
    pub kinds: BTreeMap<&'static str, Tally>,
    pub failures: Vec<Failure>,
    /// How often each missed-optimization remark appeared, with `#` for its numbers.
    pub missed: BTreeMap<String, usize>,
    /// The most processor time to compile and link one file, and the seeds in that file.
    pub slowest_build: (Duration, Vec<u64>),
}

#[derive(Debug, Default)]
pub struct Tally {
    pub programs: usize,
    pub fast: usize,
    pub failed: usize,
}

#[derive(Debug)]
pub struct Failure {
    pub seed: u64,
    /// What the program was drawn with, before it was shrunk.
    pub features: Vec<&'static str>,
    pub fault: Fault,
    pub detail: String,
    /// Holds the kernel, `runtime.c`, `fault.txt` and `reproduce.sh`.
    pub directory: PathBuf,
}

const FAULTS: [Fault; 7] = [
    Fault::WrongResult,
    Fault::Crash,
    Fault::Hang,
    Fault::CompilerCrash,
    Fault::CompilerHang,
    Fault::InternalError,
    Fault::InvalidProgram,
];

impl Report {
    pub(crate) fn count(&mut self, case: &Case, outcome: &Outcome) {
        static NUMBER: LazyLock<Regex> =
            LazyLock::new(|| Regex::new(r"\d+").expect("the pattern is valid"));
        self.programs += case.programs.len();
        self.fast += outcome.fast.len();
        for program in &case.programs {
            let mut kinds = BTreeSet::from([program.dialect.language.name()]);
            kinds.extend(program.dialect.exact.then_some("fast-math flags"));
            kinds.extend(&program.features);
            for kind in kinds {
                let tally = self.kinds.entry(kind).or_default();
                tally.programs += 1;
                tally.fast += usize::from(outcome.fast.contains(&program.seed));
                tally.failed += usize::from(outcome.fault.is_some());
            }
        }
        for remark in &outcome.missed {
            *self.missed.entry(NUMBER.replace_all(remark, "#").into_owned()).or_default() += 1;
        }
        if outcome.compile_time > self.slowest_build.0 {
            self.slowest_build =
                (outcome.compile_time, case.programs.iter().map(|program| program.seed).collect());
        }
    }
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let share = 100.0 * self.fast as f64 / self.programs.max(1) as f64;
        writeln!(f, "{:<16}{}", "programs", self.programs)?;
        writeln!(f, "{:<16}{} ({share:.1}%)", "fast branch", self.fast)?;
        for fault in FAULTS {
            writeln!(
                f,
                "{fault:<16}{}",
                self.failures.iter().filter(|failure| failure.fault == fault).count()
            )?;
        }
        let (time, seeds) = &self.slowest_build;
        writeln!(f, "{:<16}{time:.2?} for seeds {seeds:?}", "slowest build")?;

        writeln!(f, "\nprograms    fast  failed")?;
        for (kind, Tally { programs, fast, failed }) in &self.kinds {
            writeln!(f, "{programs:>8}{fast:>8}{failed:>8}  {kind}")?;
        }

        let mut missed: Vec<(&String, &usize)> = self.missed.iter().collect();
        missed.sort_by_key(|&(_, count)| Reverse(count));
        if !missed.is_empty() {
            writeln!(f, "\nnests not optimized:")?;
        }
        for (remark, count) in missed {
            writeln!(
                f,
                "{} {count:>6}  {remark}",
                if remark.contains("internal error") { '!' } else { ' ' }
            )?;
        }
        if !self.failures.is_empty() {
            writeln!(f, "\nfailures:")?;
        }
        self.failures.iter().try_for_each(|failure| writeln!(f, "  {failure}"))
    }
}

impl fmt::Display for Failure {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let Failure { seed, features, fault, directory, .. } = self;
        write!(
            f,
            "seed {seed} [{}]: {fault}, saved in {}",
            features.join("; "),
            directory.display()
        )
    }
}

impl fmt::Display for Fault {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.pad(match self {
            Fault::WrongResult => "wrong result",
            Fault::Crash => "crash",
            Fault::Hang => "hang",
            Fault::CompilerCrash => "compiler crash",
            Fault::CompilerHang => "compiler hang",
            Fault::InternalError => "internal error",
            Fault::InvalidProgram => "invalid program",
        })
    }
}
