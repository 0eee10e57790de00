//! Compiles one file with the plugin, and collects what the plugin exports.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};
use polynest_model::Record;

use crate::language::Language;
use crate::plugin::{Link, Plugin};
use crate::{files, jscop, records};

/// A translation unit.
pub struct Unit {
    pub source: PathBuf,
    /// That of the compiler, which for LLVM IR is clang.
    pub language: Language,
    pub origin: Origin,
    pub flags: Vec<String>,
}

pub enum Origin {
    /// A file by itself, to compile at -O3 for this processor.
    Alone { march: String },
    /// The flags are a whole command line, to run in this folder.
    Project { folder: PathBuf },
}

impl Unit {
    pub fn of_file(file: &Path, march: &str, flags: &[String]) -> Result<Unit> {
        let text = files::read(file)?;
        let language =
            if jscop::is_jscop(file) { Language::C } else { Language::of_program(file)? };
        let mut flags = flags.to_vec();
        let names_type = flags.iter().any(|flag| flag.starts_with("--crate-type"));
        if language == Language::Rust && !names_type && !text.contains("fn main(") {
            // Without the second flag, small functions are compiled only where they are used.
            flags.extend(
                ["--crate-type=lib", "-Zcross-crate-inline-threshold=never"].map(Into::into),
            );
        }
        Ok(Unit {
            source: file.into(),
            language,
            origin: Origin::Alone { march: march.into() },
            flags,
        })
    }

    /// The nests in source order, each with a `file` that opens from the current folder.
    pub fn records(&self, plugin: &Plugin) -> Result<Vec<Record>> {
        if jscop::is_jscop(&self.source) {
            return Ok(vec![jscop::record(&self.source, plugin.options())?]);
        }
        // Debug information names the variables, and changes no code.
        let flag = if self.language == Language::Rust { "-Cdebuginfo=2" } else { "-g" };
        Ok(self.compile(plugin, &[flag.into()])?.0)
    }

    /// Compiles with more flags. Returns the records, and what the compiler printed.
    pub fn compile(&self, plugin: &Plugin, flags: &[String]) -> Result<(Vec<Record>, String)> {
        ensure!(!jscop::is_jscop(&self.source), "a JSCoP file has no IR");
        let scratch = tempfile::tempdir().context("cannot make a temporary folder")?;
        let exported = scratch.path().join("nests");
        fs::create_dir(&exported)?;
        let mut command = self.command(&scratch.path().join("output"), flags)?;
        command.args(plugin.flags(self.language, Link { lld: false, openmp: self.links() })?);
        // Through the environment, since each set of options in the flags leaves a file behind.
        let mut options = format!("export={}", exported.display());
        if !self.links() {
            options += ";before-link";
        }
        plugin.with_options(&options).set_environment(&mut command, self.language);
        let source = self.source.display();
        let output = command.output().with_context(|| self.language.cannot_run(&command))?;
        let (status, log) = (output.status, String::from_utf8_lossy(&output.stderr).into_owned());
        ensure!(status.success(), "cannot compile {source} ({status})\n{}", log.trim_end());

        let mut records = records::read(&exported)?;
        for record in &mut records {
            record.file = self.locate(&record.file);
        }
        let own = self.source.display().to_string();
        records.sort_by_key(|r| (r.file != own, r.file.clone(), r.line, r.column, r.name.clone()));
        Ok((records, log))
    }

    /// rustc runs other pipelines when it is asked for an object file alone.
    fn links(&self) -> bool {
        self.language == Language::Rust
    }

    fn command(&self, output: &Path, more: &[String]) -> Result<Command> {
        let mut flags = [&self.flags, more].concat();
        if !self.links() {
            // Nothing after the optimizer matters here.
            flags.extend(["-c", "-emit-llvm", "-w"].map(Into::into));
        }
        let folder = match &self.origin {
            Origin::Alone { march } => {
                return self.language.build(&self.source, output, march, &flags);
            }
            Origin::Project { folder } => folder,
        };
        ensure!(folder.is_dir(), "the build folder {} does not exist", folder.display());
        let mut command = self.language.compiler()?;
        command.current_dir(folder).args(flags).arg("-o").arg(output);
        if self.language == Language::Fortran {
            command.arg("-J").arg(output.with_file_name(""));
        }
        Ok(command)
    }

    /// Debug information names a file relative to the source's folder, or to the compiler's folder
    /// or one above that.
    fn locate(&self, file: &str) -> String {
        let folder = match &self.origin {
            _ if file.is_empty() => return String::new(),
            Origin::Alone { .. } => std::env::current_dir().unwrap_or_default(),
            Origin::Project { folder } => folder.clone(),
        };
        let folders = self.source.parent().into_iter().chain(folder.ancestors());
        let found: Vec<PathBuf> =
            folders.filter_map(|folder| folder.join(file).canonicalize().ok()).collect();
        match self.source.canonicalize() {
            Ok(source) if found.contains(&source) => self.source.display().to_string(),
            _ => found.first().map_or(file.into(), |path| path.display().to_string()),
        }
    }
}
