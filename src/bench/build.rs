//! Compiles the variants of a program. Polly's builds are cached, since it can take a minute on one
//! kernel.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow};
use serde::{Deserialize, Serialize};
use tempfile::TempDir;

use super::cache::Cache;
use super::program::Program;
use super::variant::Variant;
use super::{Settings, schedules};
use crate::plugin::{Link, Plugin};
use crate::process::{self, Failed, Failure};
use crate::store;

pub struct Builder<'a> {
    plugin: Plugin,
    settings: &'a Settings,
    pub cache: Cache,
    scratch: TempDir,
}

pub struct Binary {
    pub path: PathBuf,
    /// Processor time, which depends less than the clock on what else the machine did when a cached
    /// peer was built.
    pub compile_seconds: f64,
    /// Of the compilation. `None` for a cached peer.
    pub peak_bytes: Option<u64>,
}

/// How a peer's compilation ended.
#[derive(Serialize, Deserialize)]
enum Record {
    Built { seconds: f64 },
    TimedOut { limit: u32 },
}

impl<'a> Builder<'a> {
    pub fn new(plugin: &Plugin, settings: &'a Settings) -> Result<Self> {
        let plugin = plugin.with_options(if settings.threads > 1 { "parallel" } else { "" });
        let cache = Cache::open()?;
        Ok(Builder { plugin, settings, scratch: cache.scratch()?, cache })
    }

    /// Builds every peer, -O3 first. Only its failure is an error: the others may crash or take too
    /// long.
    pub fn peers(&self, program: &Program) -> Result<Vec<(Variant, Result<Binary>)>> {
        let mut peers = Vec::new();
        for variant in Variant::peers(program, self.settings) {
            let binary = match variant.is_polly() {
                true => self.cached(program, variant),
                false => self.fresh(program, variant),
            };
            peers.push((variant, if variant == Variant::O3 { Ok(binary?) } else { binary }));
        }
        Ok(peers)
    }

    /// Builds without the cache. The binary lasts until the same variant of another program is
    /// built.
    pub fn fresh(&self, program: &Program, variant: Variant) -> Result<Binary> {
        let name = format!("{}{}", variant.name(), variant.schedule().map_or(0, |n| n + 1));
        let (language, path) = (program.language, self.scratch.path().join(name));
        let flags = variant.flags(language, self.settings);
        let mut compiler = language.build(&program.source, &path, &self.settings.march, &flags)?;
        let schedule = variant.schedule().map(|n| &self.settings.schedules[n]);
        let mut plugin = self.plugin.clone();
        if let Some(file) = schedule {
            plugin = plugin.with_options(&format!("schedule-file={file}"));
        }
        if let Variant::Traced(_) = variant {
            plugin = plugin.with_options("trace");
        }
        if !variant.is_peer() {
            plugin.load_into(&mut compiler, language, Link::ALL)?;
        }
        let nests = tempfile::tempdir()?;
        let checked = schedule.filter(|_| matches!(variant, Variant::Traced(_)));
        if checked.is_some() {
            let export = format!("export={}", nests.path().display());
            plugin.with_options(&export).set_environment(&mut compiler, language);
        }
        let finished = process::run(&compiler, self.settings.compile_timeout)
            .with_context(|| format!("building {}", variant.name()))?;
        checked.map(|file| schedules::check_use(file, nests.path())).transpose()?;
        Ok(Binary {
            path,
            compile_seconds: finished.cpu_seconds,
            peak_bytes: Some(finished.peak_bytes),
        })
    }

    fn cached(&self, program: &Program, variant: Variant) -> Result<Binary> {
        let inputs = self.inputs(program)?;
        let flags = variant.flags(program.language, self.settings).join("\0");
        let key =
            self.cache.key(&[inputs.as_bytes(), self.settings.march.as_bytes(), flags.as_bytes()]);
        let path = self.cache.binary(&key);
        match self.cache.get(&key).filter(|_| !self.settings.rebuild) {
            Some(Record::Built { seconds }) if path.exists() => {
                return Ok(Binary { path, compile_seconds: seconds, peak_bytes: None });
            }
            Some(Record::TimedOut { limit }) if limit >= self.settings.compile_timeout => {
                return Err(anyhow!(
                    "building {} took over {limit} s in an earlier run",
                    variant.name()
                ));
            }
            _ => {}
        }
        match self.fresh(program, variant) {
            Ok(built) => {
                fs::rename(&built.path, &path).context("the compiler wrote no program")?;
                self.cache.put(&key, &Record::Built { seconds: built.compile_seconds })?;
                Ok(Binary { path, ..built })
            }
            Err(error) => {
                if let Some(&Failed { cause: Failure::TimedOut(limit), .. }) = error.downcast_ref()
                {
                    self.cache.put(&key, &Record::TimedOut { limit })?;
                }
                Err(error)
            }
        }
    }

    /// A digest of the compiler's version, the source with its headers, and the files that the
    /// flags name. It leaves out where the source is, so that checkouts share their peers.
    fn inputs(&self, program: &Program) -> Result<String> {
        let ask = |args: &[&Path]| -> Result<Vec<u8>> {
            Ok(process::run(
                program.language.compiler()?.args(args),
                self.settings.compile_timeout,
            )?
            .stdout
            .into())
        };
        let mut parts = vec![ask(&["--version".as_ref()])?, fs::read(&program.source)?];
        let flags = &self.settings.flags;
        let source = Path::new(".").join(&program.source);
        let mut preprocess = ["-E", "-P", "-Qunused-arguments"].map(Path::new).to_vec();
        preprocess.push(&source);
        preprocess.extend(flags.iter().map(Path::new));
        parts.push(ask(&preprocess)?);
        parts.extend(flags.iter().filter_map(|flag| fs::read(flag).ok()));
        Ok(store::digest(parts))
    }
}
