//! Source languages and their compilers.

use std::env;
use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result};
use clap::ValueEnum;

#[derive(Clone, Copy, PartialEq, Eq, Debug, ValueEnum)]
pub enum Language {
    C,
    #[value(name = "c++")]
    Cxx,
    Fortran,
    Rust,
}

impl Language {
    pub fn of(source: &Path) -> Option<Language> {
        match source.extension()?.to_str()? {
            "c" => Some(Language::C),
            "cc" | "cpp" | "cxx" | "C" => Some(Language::Cxx),
            "f" | "f90" | "f95" | "f03" | "f08" | "F" | "F90" => Some(Language::Fortran),
            "rs" => Some(Language::Rust),
            _ => None,
        }
    }

    /// For a file that the user names, which may also be LLVM IR: clang compiles that.
    pub fn of_program(source: &Path) -> Result<Language> {
        let is_ir = source.extension().is_some_and(|ending| ending == "ll" || ending == "bc");
        Language::of(source).or(is_ir.then_some(Language::C)).with_context(|| {
            let name = source.display();
            format!("cannot tell the language of {name}: expected .c, .cpp, .f90, .rs, .ll or .bc")
        })
    }

    pub fn default_compiler(self) -> &'static str {
        match self {
            Language::C => "clang-22",
            Language::Cxx => "clang++-22",
            Language::Fortran => "flang-22",
            Language::Rust => "rustc",
        }
    }

    /// The environment variable that names another compiler. It cannot be `CC`, which may well name
    /// this command.
    pub fn compiler_variable(self) -> &'static str {
        match self {
            Language::C => "POLYNEST_CC",
            Language::Cxx => "POLYNEST_CXX",
            Language::Fortran => "POLYNEST_FC",
            Language::Rust => "RUSTC",
        }
    }

    /// The compiler, with no plugin.
    pub fn compiler(self) -> Result<Command> {
        let variable = self.compiler_variable();
        let line = env::var(variable).unwrap_or_else(|_| self.default_compiler().to_owned());
        let words = shlex::split(&line).unwrap_or_default();
        let (program, args) = words
            .split_first()
            .with_context(|| format!("{variable} is not a command: `{line}`"))?;
        let mut command = Command::new(program);
        command.args(args);
        Ok(command)
    }

    /// The message for a compiler that does not start.
    pub fn cannot_run(self, compiler: &Command) -> String {
        let (program, variable) = (compiler.get_program().display(), self.compiler_variable());
        format!("cannot run {program} (install it, or name the compiler in {variable})")
    }

    /// Builds a one-file program at -O3 for the processor `march`. `flags` override the defaults.
    pub fn build(
        self,
        source: &Path,
        output: &Path,
        march: &str,
        flags: &[String],
    ) -> Result<Command> {
        let mut command = self.compiler()?;
        match self {
            Language::Rust => command.args(["-Copt-level=3", &format!("-Ctarget-cpu={march}")]),
            _ => command.args(["-O3", &format!("-march={march}")]),
        };
        // A leading `./` keeps a file name from reading as a flag.
        command.arg(Path::new(".").join(source)).arg("-o").arg(output).args(flags);
        let has = |prefix: &str| flags.iter().any(|flag| flag.starts_with(prefix));
        match self {
            Language::C if !flags.iter().any(|flag| flag == "-c") => command.arg("-lm"),
            Language::Fortran if !has("-J") => command.arg("-J").arg(output.with_file_name("")),
            Language::Rust if !has("--edition") => command.arg("--edition=2021"),
            _ => &mut command,
        };
        Ok(command)
    }

    /// Flags that make the compiler print all of the plugin's remarks.
    pub fn remark_flags(self) -> &'static [&'static str] {
        match self {
            Language::Rust => &["-Cremark=polynest", "-Cdebuginfo=line-tables-only"],
            _ => &["-Rpass=polynest", "-Rpass-missed=polynest", "-Rpass-analysis=polynest"],
        }
    }

    /// Flags without which two right compilations may round differently: flang leaves the back end
    /// free to fuse any multiplication with any addition, and its choice depends on the loop order.
    pub fn exact_rounding_flags(self) -> &'static [&'static str] {
        match self {
            Language::Fortran => &["-ffp-contract=off"],
            _ => &[],
        }
    }
}
