//! Builds the program with a schedule, and runs it to time its nests.

use std::collections::HashMap;
use std::fs;
use std::process::Command;
use std::rc::Rc;
use std::sync::LazyLock;

use anyhow::{Context, Result};
use polynest_model::Record;
use regex_lite::Regex;
use tempfile::TempDir;

use super::Settings;
use crate::language::Language;
use crate::plugin::{Link, Plugin};
use crate::{output, process, records};

/// Processor seconds for a compilation, and for the program as the planner builds it.
const LIMIT: u32 = 300;

/// What option `time` prints.
static REPORT: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"polynest: (.*) took (\d+) ns in \d+ runs\n").expect("the pattern is valid")
});

pub struct Runner<'a> {
    plugin: &'a Plugin,
    pub settings: &'a Settings,
    language: Language,
    /// Processor seconds after which a run cannot be a gain.
    limit: u32,
}

/// A folder with the program and its exported nests.
#[derive(Clone)]
pub struct Build(Rc<TempDir>);

pub struct Run {
    seconds: HashMap<String, f64>,
    /// A digest of the output.
    pub results: String,
    pub cpu_seconds: f64,
}

impl<'a> Runner<'a> {
    pub fn new(plugin: &'a Plugin, settings: &'a Settings) -> Result<Self> {
        let name = settings.file.display();
        fs::metadata(&settings.file).with_context(|| format!("cannot read {name}"))?;
        let language = Language::of_program(&settings.file)?;
        Ok(Runner { plugin, settings, language, limit: LIMIT })
    }

    pub fn give_up_after(&mut self, cpu_seconds: f64) {
        self.limit = cpu_seconds.ceil() as u32 + 1;
    }

    pub fn build(&self, schedule: &str) -> Result<Build> {
        let (folder, Settings { file, march, flags, .. }) = (tempfile::tempdir()?, self.settings);
        let [program, path, nests] =
            ["program", "schedule", "nests"].map(|n| folder.path().join(n));
        fs::write(&path, schedule)?;
        fs::create_dir(&nests)?;
        let mut compiler = self.language.build(file, &program, march, flags)?;
        compiler.args(self.plugin.flags(self.language, Link::ALL)?);
        let options = format!("time;schedule-file={};export={}", path.display(), nests.display());
        self.plugin.with_options(&options).set_environment(&mut compiler, self.language);
        process::run(&compiler, LIMIT).with_context(|| format!("building {}", file.display()))?;
        Ok(Build(Rc::new(folder)))
    }

    pub fn run(&self, build: &Build) -> Result<Run> {
        let mut program = Command::new(build.0.path().join("program"));
        let finished = process::run(program.args(&self.settings.args), self.limit)
            .with_context(|| format!("running {}", self.settings.file.display()))?;
        let mut seconds = HashMap::new();
        for found in REPORT.captures_iter(&finished.stderr) {
            *seconds.entry(found[1].to_owned()).or_default() += found[2].parse::<f64>()? / 1e9;
        }
        let stderr = REPORT.replace_all(&finished.stderr, "");
        let results = output::results(&finished.stdout, &stderr, &self.settings.ignore);
        Ok(Run { seconds, results, cpu_seconds: finished.cpu_seconds })
    }
}

impl Build {
    pub fn records(&self) -> Result<Vec<Record>> {
        records::read(&self.0.path().join("nests"))
    }
}

impl PartialEq for Build {
    fn eq(&self, other: &Build) -> bool {
        Rc::ptr_eq(&self.0, &other.0)
    }
}

impl Run {
    /// Infinite for a nest that was not timed.
    pub fn seconds(&self, nest: &str) -> f64 {
        self.seconds.get(nest).copied().unwrap_or(f64::INFINITY)
    }
}
