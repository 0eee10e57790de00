//! Options `export` and `export-jscop`: one file for each nest.

use polynest_model::Record;
use polynest_options::Options;
use polynest_script::jscop::Jscop;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::io::Write;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::{env, fs, io};

pub fn is_wanted(options: &Options) -> bool {
    !options.export.is_empty() || !options.export_jscop.is_empty()
}

pub fn write(options: &Options, record: &Record) -> Result<(), String> {
    if !options.export.is_empty() {
        let json = serde_json::to_string(record).map_err(|error| error.to_string())?;
        save(&record_path(&options.export, record), &json)?;
    }
    if let (Some(scop), false) = (&record.scop, options.export_jscop.is_empty()) {
        let location = (record.line > 0).then(|| format!("{}:{}", record.file, record.line));
        let file = Jscop { location, ..Jscop::of(&record.name, scop) };
        save(&jscop_path(&options.export_jscop, &record.name), &file.text())?;
    }
    Ok(())
}

/// As in Polly, it is the same wherever the nest is compiled.
pub fn jscop_path(folder: &str, name: &str) -> PathBuf {
    let (function, path) = name.rsplit_once('/').expect("a nest's name has a path");
    Path::new(folder).join(format!("{}___{path}.jscop", stem(function)))
}

/// The same for each build of a translation unit, and different for any two.
fn record_path(folder: &str, record: &Record) -> PathBuf {
    let unit = hash((env::current_dir().ok(), &record.module, &record.name));
    Path::new(folder).join(format!("{}-{unit:016x}.json", stem(&record.name)))
}

/// A name that any file system takes.
fn stem(name: &str) -> String {
    const LONGEST: usize = 160;
    let plain = |c: char| if c.is_ascii_alphanumeric() || "._".contains(c) { c } else { '-' };
    let stem: String = name.chars().map(plain).take(LONGEST).collect();
    if stem.len() < LONGEST { stem } else { format!("{stem}-{:016x}", hash(name)) }
}

fn hash(value: impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    value.hash(&mut hasher);
    hasher.finish()
}

/// Readers and other compilers see the whole file or none of it.
fn save(path: &Path, text: &str) -> Result<(), String> {
    let folder = path.with_file_name("");
    let replace = || -> io::Result<()> {
        fs::create_dir_all(&folder)?;
        let permissions = fs::Permissions::from_mode(0o666);
        let mut file = tempfile::Builder::new().permissions(permissions).tempfile_in(&folder)?;
        file.write_all(text.as_bytes())?;
        Ok(file.persist(path).map(drop)?)
    };
    replace().map_err(|error| format!("cannot export to {}: {error}", folder.display()))
}
