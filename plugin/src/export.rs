//! Option `export`: one file for each nest.

use polynest_model::Record;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::io::Write;
use std::os::unix::fs::PermissionsExt;
use std::path::Path;
use std::{env, fs, io};

pub fn write(folder: &Path, record: &Record) -> Result<(), String> {
    let json = serde_json::to_vec(record).map_err(io::Error::from);
    json.and_then(|json| replace(folder, &(stem(record) + ".json"), &json))
        .map_err(|error| format!("cannot export to {}: {error}", folder.display()))
}

/// The same for each build of a translation unit, and different for any two.
fn stem(record: &Record) -> String {
    let mut hasher = DefaultHasher::new();
    (env::current_dir().ok(), &record.module, &record.name).hash(&mut hasher);
    let plain = |c: char| if c.is_ascii_alphanumeric() || "._".contains(c) { c } else { '-' };
    let name: String = record.name.chars().map(plain).take(100).collect();
    format!("{name}-{:016x}", hasher.finish())
}

/// Readers and other compilers see the whole file or none of it.
fn replace(folder: &Path, name: &str, contents: &[u8]) -> io::Result<()> {
    fs::create_dir_all(folder)?;
    let permissions = fs::Permissions::from_mode(0o666);
    let mut file = tempfile::Builder::new().permissions(permissions).tempfile_in(folder)?;
    file.write_all(contents)?;
    file.persist(folder.join(name))?;
    Ok(())
}
