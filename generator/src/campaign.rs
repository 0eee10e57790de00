//! Compares a range of seeds on several threads, and saves what fails.

use crate::compare::{Case, Comparer, Fault, Outcome, RUNTIME};
use crate::configuration::Configuration;
use crate::dialect::PROGRAMS_PER_FILE;
use crate::report::{Failure, Report};
use crate::shrink::shrink;
use crate::toolchain::Subject;
use crate::{generate, source};
use anyhow::{Context, Result, bail};
use std::fs;
use std::num::NonZeroUsize;
use std::ops::Range;
use std::path::PathBuf;
use std::sync::Mutex;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::thread;
use std::time::Duration;

#[derive(Clone, Debug)]
pub struct Campaign {
    pub subject: Subject,
    /// One program for each.
    pub seeds: Range<u64>,
    /// Gets a directory for each failure.
    pub failures: PathBuf,
    pub clang: PathBuf,
    pub jobs: NonZeroUsize,
    /// The processor time in which the tested build of one program must end.
    pub timeout: Duration,
    /// How many failures to shrink. Later ones are saved as they are.
    pub shrink: usize,
    /// Whether some files are built with the `parallel` option.
    pub parallel: bool,
}

impl Campaign {
    pub const DEFAULT_CLANG: &str = "clang-22";
    pub const DEFAULT_TIMEOUT_SECONDS: u64 = 5;
    pub const DEFAULT_SHRINK: usize = 3;

    pub fn new(subject: Subject, seeds: Range<u64>, failures: PathBuf) -> Campaign {
        Campaign {
            subject,
            seeds,
            failures,
            clang: Self::DEFAULT_CLANG.into(),
            jobs: thread::available_parallelism().unwrap_or(NonZeroUsize::MIN),
            timeout: Duration::from_secs(Self::DEFAULT_TIMEOUT_SECONDS),
            shrink: Self::DEFAULT_SHRINK,
            parallel: true,
        }
    }

    /// Calls `found` as each failure is saved. An error means that the comparison itself could not be made.
    pub fn run(&self, found: impl Fn(&Failure) + Sync) -> Result<Report> {
        let run = Run {
            campaign: self,
            comparer: Comparer::new(&self.clang, &self.subject, self.timeout)?,
            seeds: Mutex::new(self.seeds.clone()),
            report: Mutex::default(),
            failures: AtomicUsize::new(0),
            found: &found,
        };
        run.check_subject()?;
        thread::scope(|scope| {
            let workers: Vec<_> =
                (0..self.jobs.get()).map(|_| scope.spawn(|| run.work())).collect();
            workers.into_iter().try_for_each(|worker| worker.join().expect("a worker panicked"))
        })?;
        let mut report = run.report.into_inner().expect("no worker panicked");
        report.failures.sort_by_key(|failure| failure.seed);
        Ok(report)
    }
}

struct Run<'a> {
    campaign: &'a Campaign,
    comparer: Comparer,
    /// Those that no worker has taken yet.
    seeds: Mutex<Range<u64>>,
    report: Mutex<Report>,
    failures: AtomicUsize,
    found: &'a (dyn Fn(&Failure) + Sync),
}

impl Run<'_> {
    /// A plugin that does not load, or lacks an option, would otherwise fail on every seed.
    fn check_subject(&self) -> Result<()> {
        let threads = self.campaign.parallel.then_some("libomp");
        let configuration = Configuration { threads, force: true, ..Configuration::random(0) };
        match self.comparer.compare(&Case { programs: Vec::new(), configuration })?.fault {
            Some((_, log)) => bail!("the tested build fails even on an empty program:\n{log}"),
            None => Ok(()),
        }
    }

    fn work(&self) -> Result<()> {
        let rest_of_file = || -> Vec<u64> {
            let mut seeds = self.seeds.lock().expect("no worker panicked");
            let count = PROGRAMS_PER_FILE - seeds.start % PROGRAMS_PER_FILE;
            seeds.by_ref().take(count as usize).collect()
        };
        while let seeds @ [first, ..] = rest_of_file().as_slice() {
            let mut configuration = Configuration::random(*first);
            configuration.threads = configuration.threads.filter(|_| self.campaign.parallel);
            let case =
                Case { programs: seeds.iter().copied().map(generate).collect(), configuration };
            if let Err(error) = self.check(case) {
                // Leaves nothing for the other workers, so that they stop too.
                *self.seeds.lock().expect("no worker panicked") = 0..0;
                return Err(error);
            }
        }
        Ok(())
    }

    fn check(&self, mut case: Case) -> Result<()> {
        let outcome = self.comparer.compare(&case)?;
        if outcome.fault.is_none() {
            return self.record(case, outcome);
        }
        case.configuration.hasty = false;
        let mut results = Vec::new();
        for program in &case.programs {
            let single =
                Case { programs: vec![program.clone()], configuration: case.configuration.clone() };
            results.push((self.comparer.compare(&single)?, single));
        }
        // A fault that no program shows alone belongs to the whole file, unless it is only the sum of
        // their compile times.
        let is_slow = |outcome: &Outcome| matches!(outcome.fault, Some((Fault::CompilerHang, _)));
        if !is_slow(&outcome) && results.iter().all(|(outcome, _)| outcome.fault.is_none()) {
            let outcome = self.comparer.compare(&case)?;
            if !is_slow(&outcome) {
                results = vec![(outcome, case)];
            }
        }
        results.into_iter().try_for_each(|(outcome, case)| self.record(case, outcome))
    }

    fn record(&self, case: Case, outcome: Outcome) -> Result<()> {
        self.report.lock().expect("no worker panicked").count(&case, &outcome);
        if let Some((fault, detail)) = outcome.fault {
            let failure = self.save(case, fault, detail)?;
            (self.found)(&failure);
            self.report.lock().expect("no worker panicked").failures.push(failure);
        }
        Ok(())
    }

    fn save(&self, case: Case, fault: Fault, mut detail: String) -> Result<Failure> {
        let (seed, features) = (case.programs[0].seed, case.programs[0].features.clone());
        let attempts = match fault {
            _ if self.failures.fetch_add(1, Ordering::Relaxed) >= self.campaign.shrink => 0,
            // Each attempt that still fails takes the whole timeout.
            Fault::Hang | Fault::CompilerHang => 20,
            _ => 500,
        };
        let case = shrink(case, attempts, |candidate| {
            let found = self.comparer.compare(candidate).ok().and_then(|outcome| outcome.fault);
            found.filter(|(other, _)| *other == fault).map(|(_, newer)| detail = newer).is_some()
        });

        let directory = self.campaign.failures.join(format!("seed-{seed}"));
        let (kernel, script) =
            (source(&case.programs), self.comparer.toolchain.script(&case.configuration));
        let files = [
            (case.configuration.language.file(), kernel.as_str()),
            ("runtime.c", RUNTIME),
            ("reproduce.sh", &script),
            ("fault.txt", &detail),
        ];
        fs::create_dir_all(&directory)
            .and_then(|()| {
                files.iter().try_for_each(|(name, text)| fs::write(directory.join(name), text))
            })
            .with_context(|| format!("cannot save a failure in {}", directory.display()))?;
        Ok(Failure { seed, features, fault, detail, directory })
    }
}
