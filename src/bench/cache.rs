//! The per-user cache of Polly's binaries and the peers' timings.

use std::fs;
use std::path::PathBuf;

use anyhow::{Context, Result};
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::store;

pub struct Cache {
    folder: PathBuf,
    processor: String,
}

impl Cache {
    pub fn open() -> Result<Cache> {
        let folder = dirs::cache_dir()
            .context("there is no home folder: set XDG_CACHE_HOME")?
            .join("polynest/bench");
        fs::create_dir_all(&folder)
            .with_context(|| format!("cannot create {}", folder.display()))?;
        let description =
            fs::read_to_string("/proc/cpuinfo").context("cannot read /proc/cpuinfo")?;
        let identifies = |line: &&str| {
            ["model", "flags", "Features", "CPU part"].iter().any(|f| line.starts_with(f))
        };
        let first_core = description.lines().take_while(|line| !line.is_empty());
        Ok(Cache { folder, processor: first_core.filter(identifies).collect() })
    }

    /// A key is good for one kind of processor: timings and `-march=native` depend on it.
    pub fn key(&self, parts: &[&[u8]]) -> String {
        store::digest(parts.iter().copied().chain([self.processor.as_bytes()]))
    }

    pub fn binary(&self, key: &str) -> PathBuf {
        self.folder.join(key)
    }

    /// A place from which a binary can be renamed into the cache.
    pub fn scratch(&self) -> Result<tempfile::TempDir> {
        tempfile::tempdir_in(&self.folder)
            .with_context(|| format!("cannot write in {}", self.folder.display()))
    }

    /// A record that another version wrote, and this one cannot read, is a miss.
    pub fn get<T: DeserializeOwned>(&self, key: &str) -> Option<T> {
        serde_json::from_slice(&fs::read(self.record(key)).ok()?).ok()
    }

    pub fn put(&self, key: &str, value: &impl Serialize) -> Result<()> {
        store::write(&self.record(key), &serde_json::to_vec(value)?)
    }

    fn record(&self, key: &str) -> PathBuf {
        self.folder.join(key).with_extension("json")
    }
}
