//! The plugin on disk, and the flags that load it into each compiler.

use std::path::PathBuf;
use std::process::Command;

use anyhow::{Context, Result};
use polynest_options::Options;

use crate::language::Language;
use crate::store;

/// A copy of `libpolynest.so` that will not change, and the options to run it with.
#[derive(Clone)]
pub struct Plugin {
    path: String,
    options: String,
}

/// What to add to a link.
#[derive(Clone, Copy)]
pub struct Link {
    /// Link with lld and load the plugin into it. No other linker can run the plugin under LTO.
    pub lld: bool,
    /// Link the OpenMP runtime if option `parallel` is on.
    pub openmp: bool,
}

impl Link {
    pub const ALL: Link = Link { lld: true, openmp: true };
}

impl Plugin {
    pub fn install(library: &[u8]) -> Result<Plugin> {
        Ok(Plugin { path: text(store::put("libpolynest.so", library)?)?, options: String::new() })
    }

    /// Appends options, which override earlier ones.
    pub fn with_options(&self, more: &str) -> Plugin {
        let parts: Vec<&str> =
            [&self.options, more].into_iter().filter(|part| !part.is_empty()).collect();
        Plugin { path: self.path.clone(), options: parts.join(";") }
    }

    pub fn path(&self) -> &str {
        &self.path
    }

    pub fn options(&self) -> &str {
        &self.options
    }

    /// Changes whenever the library, the options or their schedule file do.
    pub fn digest(&self) -> String {
        store::digest([self.path.as_bytes(), self.options.as_bytes(), &self.schedules()])
    }

    /// Makes a compiler command load the plugin.
    pub fn load_into(&self, compiler: &mut Command, language: Language, link: Link) -> Result<()> {
        compiler.args(self.flags(language, link)?);
        self.set_environment(compiler, language);
        Ok(())
    }

    pub fn set_environment(&self, command: &mut Command, language: Language) {
        command.env(polynest_options::VARIABLE, &self.options);
        if language == Language::Rust {
            // Stable rustc accepts `-Zllvm-plugins` only with this.
            command.env("RUSTC_BOOTSTRAP", "1");
        }
    }

    /// Flags for compiling and linking alike. They differ whenever the library or the options do.
    pub fn flags(&self, language: Language, link: Link) -> Result<Vec<String>> {
        let to_front_end = match language {
            Language::C | Language::Cxx => "-Xclang",
            Language::Fortran => "-Xflang",
            Language::Rust => return Ok(self.rustc_flags(link)),
        };
        // The driver never calls an argument from a configuration file unused, whatever the inputs
        // and the last phase. It reads those that start with `$` only when it links.
        let mut lines = vec![format!("-fpass-plugin={}", escape(&self.path))];
        if !self.options.is_empty() {
            // A plain `-mllvm` would also reach the assembler, which has no plugin and would reject
            // the option.
            lines.push(format!(
                "{to_front_end} -mllvm {to_front_end} -polynest={}",
                escape(&self.options)
            ));
        }
        if self.known_options().compare {
            // Its report names source lines. The user's own `-g` comes later, and wins.
            lines.push("-gline-tables-only".to_owned());
        }
        if link.lld {
            lines
                .push(format!("-fuse-ld=lld $-Xlinker $--load-pass-plugin={}", escape(&self.path)));
        }
        if link.openmp && self.is_parallel() {
            lines.push("$-lomp".to_owned());
        }
        if !self.schedules().is_empty() {
            // Compiler caches hash this file's name, and know nothing of the schedule file.
            lines.push(format!("# {}", self.digest()));
        }
        let config = store::put("polynest.cfg", (lines.join("\n") + "\n").as_bytes())?;
        Ok(vec![format!("--config={}", text(config)?)])
    }

    fn rustc_flags(&self, link: Link) -> Vec<String> {
        // rustc takes options only from the environment, which cargo does not track. It does track
        // this metadata.
        let mut flags =
            vec![format!("-Zllvm-plugins={}", self.path), format!("-Cmetadata={}", self.digest())];
        if self.known_options().compare {
            flags.push("-Cdebuginfo=line-tables-only".to_owned());
        }
        if link.openmp && self.is_parallel() {
            // rustc links through gcc, whose runtime this is.
            flags.push("-Clink-arg=-lgomp".to_owned());
        }
        flags
    }

    fn is_parallel(&self) -> bool {
        self.known_options().parallel
    }

    /// The content of the schedule file. If there is none, the plugin says so.
    fn schedules(&self) -> Vec<u8> {
        std::fs::read(self.known_options().schedule_file).unwrap_or_default()
    }

    /// Bad options are for the plugin to report: with `--plugin`, it may know more of them than
    /// this command does.
    pub fn known_options(&self) -> Options {
        let mut options = Options::default();
        for setting in self.options.split(';') {
            options.apply(setting).ok();
        }
        options
    }
}

/// Quotes a word for a clang configuration file.
fn escape(word: &str) -> String {
    word.replace('\\', r"\\")
        .replace('"', r#"\""#)
        .replace('\'', r"\'")
        .replace(char::is_whitespace, r"\ ")
}

fn text(path: PathBuf) -> Result<String> {
    path.to_str()
        .map(str::to_owned)
        .with_context(|| format!("{} is not UTF-8: set XDG_DATA_HOME", path.display()))
}
