//! Checks the schedule files that are to be timed.

use std::path::Path;

use anyhow::{Error, Result, ensure};
use polynest_script::File;

use super::Settings;
use crate::records;

/// Fails before the peers are built, which can take minutes.
pub fn check_syntax(settings: &Settings) -> Result<()> {
    settings.schedules.iter().try_for_each(|file| read(file).map(drop))
}

/// The plugin passes over a section for another translation unit. A one-file program has none.
pub fn check_use(file: &str, exported: &Path) -> Result<()> {
    let mut names: Vec<_> =
        records::read(exported)?.into_iter().map(|record| record.name).collect();
    names.sort();
    for section in read(file)?.sections {
        let (name, known) = (section.name(), names.join(", "));
        let message = format!("the program has no nest {name}; its nests are [{known}]");
        ensure!(names.contains(&name), "{file}:{}", section.at.error(message));
    }
    Ok(())
}

fn read(file: &str) -> Result<File> {
    File::read(file.as_ref()).map_err(Error::msg)
}
