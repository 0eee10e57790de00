//! `polynest doctor`: tries each compiler on a sample, and says how to mend what fails.

use std::fs;
use std::process::{Command, ExitCode};

use anyhow::{Context, Result, anyhow, ensure};
use regex_lite::Regex;

use crate::language::Language;
use crate::plugin::{Link, Plugin};
use crate::{process, trace};

const LLVM_MAJOR: &str = "22";
const TIME_LIMIT: u32 = 60;

/// One way of building a sample.
struct Check {
    name: &'static str,
    language: Language,
    flags: &'static [&'static str],
    options: &'static str,
    /// Whether the installation is broken, and not just incomplete, without this compiler.
    required: bool,
    /// What provides all that this check needs.
    remedy: &'static str,
}

enum Sample {
    Optimized,
    Unchanged { remarks: String },
}

const C: Check = Check {
    name: "C",
    language: Language::C,
    flags: &[],
    options: "",
    required: true,
    remedy: "apt-get install clang-22 lld-22",
};

const CHECKS: [Check; 6] = [
    C,
    Check { name: "C++", language: Language::Cxx, ..C },
    Check { name: "ThinLTO", flags: &["-flto=thin"], ..C },
    Check {
        name: "threads",
        options: "parallel",
        remedy: "apt-get install clang-22 lld-22 libomp-22-dev",
        ..C
    },
    Check {
        name: "Fortran",
        language: Language::Fortran,
        required: false,
        remedy: "apt-get install flang-22 lld-22",
        ..C
    },
    Check {
        name: "Rust",
        language: Language::Rust,
        required: false,
        remedy: "rustup default 1.95",
        ..C
    },
];

pub fn run(plugin: &Plugin) -> Result<ExitCode> {
    println!("plugin   {}", plugin.path());
    let mut status = ExitCode::SUCCESS;
    for check @ Check { name, remedy, .. } in &CHECKS {
        let compiler = check.language.compiler()?;
        let program = compiler.get_program().display().to_string();
        let (is_fault, outcome) = match version_text(compiler, check.language) {
            Ok(text) => (
                true,
                supported_version(&program, &text).and_then(|v| Ok((v, check.sample(plugin)?))),
            ),
            Err(_) => (check.required, Err(anyhow!("cannot run {program}"))),
        };
        let (problem, remedy) = match outcome {
            Ok((version, Sample::Optimized)) => {
                println!("ok       {name}: {program} (LLVM {version}) optimized the sample");
                continue;
            }
            Ok((_, Sample::Unchanged { remarks })) => (
                format!("the plugin loaded, but no optimized nest ran\n{remarks}"),
                "unset POLYNEST_OPTIONS and POLYNEST_PLUGIN, or report a bug".to_owned(),
            ),
            Err(error) => {
                let variable = check.language.compiler_variable();
                let other = format!("name an LLVM {LLVM_MAJOR} compiler in {variable}");
                (format!("{error:#}"), format!("`{remedy}`, or {other}"))
            }
        };
        let report = format!("{name}: {}\nto mend: {remedy}", problem.trim_end());
        println!(
            "{:8} {}",
            if is_fault { "FAILED" } else { "absent" },
            report.replace('\n', "\n         ")
        );
        if is_fault {
            status = ExitCode::FAILURE;
        }
    }
    Ok(status)
}

fn version_text(mut compiler: Command, language: Language) -> Result<String> {
    compiler.arg(if language == Language::Rust { "-vV" } else { "--version" });
    Ok(process::run(&compiler, TIME_LIMIT)?.stdout)
}

fn supported_version(program: &str, text: &str) -> Result<String> {
    let pattern =
        Regex::new(r"(?:lang|LLVM) version:? ((\d+)[.\d]*)").expect("the pattern is valid");
    let found =
        pattern.captures(text).with_context(|| format!("{program} is not built on LLVM"))?;
    ensure!(
        &found[2] == LLVM_MAJOR,
        "{program} has LLVM {}, and the plugin needs {LLVM_MAJOR}",
        &found[1]
    );
    Ok(found[1].to_owned())
}

impl Check {
    /// Builds and runs a matrix product that checks its own result.
    fn sample(&self, plugin: &Plugin) -> Result<Sample> {
        let (name, text) = match self.language {
            Language::C => ("sample.c", include_str!("samples/product.c")),
            Language::Cxx => ("sample.cpp", include_str!("samples/product.c")),
            Language::Fortran => (
                "sample.f90",
                concat!(include_str!("samples/product.f90"), include_str!("samples/main.f90")),
            ),
            Language::Rust => ("sample.rs", include_str!("samples/product.rs")),
        };
        let folder = tempfile::tempdir()?;
        let (source, binary) = (folder.path().join(name), folder.path().join("sample"));
        fs::write(&source, text)?;

        let flags: Vec<String> = self.flags.iter().map(|flag| flag.to_string()).collect();
        let mut compiler = self.language.build(&source, &binary, "native", &flags)?;
        plugin.with_options("trace").with_options(self.options).load_into(
            &mut compiler,
            self.language,
            Link::ALL,
        )?;
        let remarks = process::run(compiler.args(self.language.remark_flags()), TIME_LIMIT)?.stderr;
        let finished =
            process::run(&Command::new(binary), TIME_LIMIT).context("the sample went wrong")?;
        let (nests, _) = trace::split(&finished.stderr);
        Ok(if nests.iter().any(|nest| nest.fast > 0) {
            Sample::Optimized
        } else {
            Sample::Unchanged { remarks }
        })
    }
}
