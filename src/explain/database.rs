//! Reads `compile_commands.json`.

use std::path::{self, Path, PathBuf};

use anyhow::{Context, Result, ensure};
use serde::Deserialize;

use super::unit::{Origin, Unit};
use crate::files;
use crate::language::Language;

#[derive(Deserialize)]
struct Entry {
    directory: PathBuf,
    file: PathBuf,
    arguments: Option<Vec<String>>,
    command: Option<String>,
}

/// The entries in a language that the plugin reads, each with `flags` added.
pub fn read(path: &Path, flags: &[String]) -> Result<Vec<Unit>> {
    let path = if path.is_dir() { path.join("compile_commands.json") } else { path.into() };
    let bad = || format!("{} is not a compilation database", path.display());
    let entries: Vec<Entry> = serde_json::from_str(&files::read(&path)?).with_context(bad)?;
    let home = path::absolute(&path)?.with_file_name("");
    let mut units = Vec::new();
    for Entry { directory, file, arguments, command } in entries {
        let words = arguments.or_else(|| shlex::split(&command?)).filter(|words| words.len() > 1);
        let words = words
            .with_context(|| format!("{} has no valid `arguments` or `command`", file.display()))
            .with_context(bad)?;
        let Some(language) = Language::of(&file) else { continue };
        let folder = home.join(directory);
        let source = folder.join(&file);
        units.push(Unit {
            source: source.canonicalize().unwrap_or(source),
            language,
            origin: Origin::Project { folder },
            flags: [&compiler_flags(&words, &file), flags].concat(),
        });
    }
    units.retain(|unit| unit.language != Language::Rust);
    ensure!(!units.is_empty(), "{} lists no C, C++ or Fortran file", path.display());
    Ok(units)
}

/// The first entry for a file.
pub fn find(path: &Path, file: &Path, flags: &[String]) -> Result<Unit> {
    let source = file.canonicalize().with_context(|| format!("cannot read {}", file.display()))?;
    let unit = read(path, flags)?.into_iter().find(|unit| unit.source == source);
    unit.with_context(|| format!("{} has no entry for {}", path.display(), file.display()))
}

/// A command line without its compiler and launchers, and without the flags that would write into
/// the build or load the plugin a second time.
fn compiler_flags(words: &[String], file: &Path) -> Vec<String> {
    let is_program = |word: &&String| {
        !word.starts_with(['-', '@']) && Path::new(word).file_name() != file.file_name()
    };
    let mut words = words.iter().skip_while(is_program);
    let mut flags = Vec::new();
    while let Some(word) = words.next() {
        let starts = |prefixes: &[&str]| prefixes.iter().any(|prefix| word.starts_with(prefix));
        match word.as_str() {
            "-o" | "-MF" | "-MT" | "-MQ" | "-MJ" | "--serialize-diagnostics" => _ = words.next(),
            // The project's Fortran modules are still read from there.
            "-J" | "-module-dir" => flags.push("-I".into()),
            _ if starts(&["-J"]) => flags.push(word.replacen("-J", "-I", 1)),
            "-S" => {}
            _ if starts(&["-M", "-Wp,-M", "-save-temps", "--save-temps", "-ftime-trace"]) => {}
            _ if starts(&["-fpass-plugin=", "--config="]) && word.contains("polynest") => {}
            _ => flags.push(word.clone()),
        }
    }
    flags
}

#[cfg(test)]
mod tests {
    use super::*;

    fn flags(line: &str) -> String {
        compiler_flags(&shlex::split(line).unwrap(), Path::new("/src/a.c")).join(" ")
    }

    #[test]
    fn only_flags_that_shape_the_code_stay() {
        assert_eq!(flags("ccache polynest cc -O2 -MD -MF a.d -o a.o -c a.c"), "-O2 -c a.c");
        assert_eq!(flags("gcc ../a.c -Wp,-MD,a.d -fpass-plugin=/x/libpolynest.so"), "../a.c");
        assert_eq!(flags("flang -module-dir mod -Jmore a.c"), "-I mod -Imore a.c");
    }
}
