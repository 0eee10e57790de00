//! The user's files, with errors that name them.

use std::fs;
use std::path::Path;

use anyhow::{Context, Result, ensure};

/// A text file, whatever its encoding, without its byte-order mark.
pub fn read(path: &Path) -> Result<String> {
    let bytes = fs::read(path).with_context(|| format!("cannot read {}", path.display()))?;
    Ok(encoding_rs::UTF_8.decode(&bytes).0.into_owned())
}

pub fn write(path: &Path, text: &str) -> Result<()> {
    fs::write(path, text).with_context(|| format!("cannot write {}", path.display()))
}

/// Fails if writing `output` would destroy `source`.
pub fn check_distinct(output: &Path, source: &Path) -> Result<()> {
    let is_same =
        matches!((output.canonicalize(), source.canonicalize()), (Ok(a), Ok(b)) if a == b);
    ensure!(!is_same, "{} is the source file", output.display());
    Ok(())
}
