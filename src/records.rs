//! Reads what the plugin writes under option `export`.

use std::fs;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use polynest_model::Record;
use serde::Deserialize;

pub fn read(folder: &Path) -> Result<Vec<Record>> {
    fs::read_dir(folder)?.map(|entry| parse(&fs::read(entry?.path())?)).collect()
}

fn parse(json: &[u8]) -> Result<Record> {
    #[derive(Deserialize)]
    struct Header {
        version: u32,
    }
    let context = "cannot read what the plugin exported";
    let Header { version } = serde_json::from_slice(json).context(context)?;
    ensure!(
        version == Record::VERSION,
        "the plugin exports version {version} of its records, and this command reads version {}",
        Record::VERSION
    );
    serde_json::from_slice(json).context(context)
}
