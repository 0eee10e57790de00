//! Finding the programs to time.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use walkdir::WalkDir;

use super::Settings;
use crate::files;
use crate::language::Language;

pub struct Program {
    pub source: PathBuf,
    pub language: Language,
    pub set: String,
    pub name: String,
    pub text: String,
}

impl Program {
    fn read(source: &Path, language: Language) -> Result<Program> {
        let name =
            |path: &Path| path.file_name().unwrap_or_default().to_string_lossy().into_owned();
        Ok(Program {
            text: files::read(source)?,
            source: source.to_owned(),
            language,
            set: source.canonicalize()?.parent().map(name).unwrap_or_default(),
            name: name(source),
        })
    }

    /// Whether `-DWITH_OPENBLAS` makes it time a library routine.
    pub fn has_openblas(&self) -> bool {
        self.language == Language::C && self.text.contains("WITH_OPENBLAS")
    }
}

pub fn find(settings: &Settings) -> Result<Vec<Program>> {
    let mut programs = Vec::new();
    for path in &settings.paths {
        let is_folder =
            fs::metadata(path).with_context(|| format!("cannot read {}", path.display()))?.is_dir();
        if !is_folder {
            programs.push(Program::read(path, Language::of_program(path)?)?);
            continue;
        }
        for entry in WalkDir::new(path).sort_by_file_name() {
            let source = entry?.into_path();
            // A harness is what the programs around it include.
            let is_harness = source.file_stem().is_some_and(|stem| stem == "harness");
            if let Some(language) =
                Language::of(&source).filter(|_| source.is_file() && !is_harness)
            {
                programs.push(Program::read(&source, language)?);
            }
        }
    }
    for set in &settings.sets {
        ensure!(
            programs.iter().any(|program| program.set == *set),
            "there is no set named `{set}`"
        );
    }
    programs.retain(|program| {
        (settings.sets.is_empty() || settings.sets.contains(&program.set))
            && (settings.names.is_empty()
                || settings.names.iter().any(|name| program.name.contains(name)))
    });
    ensure!(!programs.is_empty(), "no program matches");
    Ok(programs)
}
