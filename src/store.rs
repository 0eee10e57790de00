//! Per-user files whose path is a digest of their content.
//!
//! A path therefore never changes its meaning, which keeps compiler caches right and lets versions
//! live side by side. Build folders remember these paths, so they are under the data folder: a
//! cache folder may be emptied at any time.

use std::fs::{self, Permissions};
use std::io::{self, Write};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use tempfile::NamedTempFile;
use xxhash_rust::xxh3::Xxh3;

/// Makes sure that `<data folder>/polynest/<digest>/<name>` holds `content`.
pub fn put(name: &str, content: &[u8]) -> Result<PathBuf> {
    let data = dirs::data_dir().context("there is no home folder: set XDG_DATA_HOME")?;
    let path = data.join("polynest").join(digest([content])).join(name);
    if !path.exists() {
        write(&path, content).context("set XDG_DATA_HOME to a writable folder")?;
    }
    Ok(path)
}

/// Writes a file so that concurrent readers see all of it or nothing.
pub fn write(path: &Path, content: &[u8]) -> Result<()> {
    let folder = path.parent().expect("a file is in a folder");
    let attempt = || -> io::Result<()> {
        fs::create_dir_all(folder)?;
        let mut file = NamedTempFile::new_in(folder)?;
        file.write_all(content)?;
        file.as_file().set_permissions(Permissions::from_mode(0o644))?;
        file.as_file().sync_all()?;
        file.persist(path)?;
        Ok(())
    };
    attempt().with_context(|| format!("cannot write {}", path.display()))
}

/// A name for a sequence of byte strings.
pub fn digest(parts: impl IntoIterator<Item = impl AsRef<[u8]>>) -> String {
    let mut hasher = Xxh3::new();
    for part in parts {
        hasher.update(&part.as_ref().len().to_le_bytes());
        hasher.update(part.as_ref());
    }
    format!("{:032x}", hasher.digest128())
}
