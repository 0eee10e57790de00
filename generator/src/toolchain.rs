//! The commands that build and run a file.

use crate::configuration::Configuration;
use crate::dialect::Language;
use crate::step::Step;
use std::path::{Path, PathBuf};

/// What sets the tested build apart from the reference.
#[derive(Clone, Debug)]
pub enum Subject {
    Plugin(PathBuf),
    /// More flags for clang, such as sanitizers to test the generator itself. Rust, whose kernels are
    /// safe code, gets its overflow checks instead.
    Flags(Vec<String>),
}

#[derive(Clone, Copy, PartialEq)]
pub enum Build {
    /// Barely optimized, which is cheap. It settles every comparison that finds no difference.
    Quick,
    /// With all the flags of the tested build but the subject's.
    Reference,
    Tested,
}

impl Build {
    pub fn name(self) -> &'static str {
        match self {
            Build::Quick => "quick",
            Build::Reference => "reference",
            Build::Tested => "tested",
        }
    }
}

/// Its paths do not depend on the current directory.
pub struct Toolchain {
    pub clang: PathBuf,
    pub subject: Subject,
}

impl Toolchain {
    pub fn compile_runtime(&self) -> Step {
        let arguments = words(&["-O2", "-march=native", "-c", "runtime.c"]);
        Step { environment: Vec::new(), words: [self.clang(), arguments].concat() }
    }

    pub fn compile(&self, build: Build, configuration: &Configuration) -> Step {
        let configuration =
            if build == Build::Quick { &configuration.quick() } else { configuration };
        let language = configuration.language;
        let mut command = match language {
            Language::C => self.clang(),
            Language::Cpp => [self.clang(), words(&["--driver-mode=g++"])].concat(),
            Language::Rust => words(&["rustc", "--edition=2024", "-Ccodegen-units=1"]),
        };
        command.extend(configuration.flags());
        let mut environment = Vec::new();
        match (&self.subject, language) {
            _ if build != Build::Tested => {}
            (Subject::Flags(_), Language::Rust) => command.push("-Coverflow-checks".to_owned()),
            (Subject::Flags(flags), _) => command.extend(flags.clone()),
            (Subject::Plugin(path), _) => {
                command.extend(plugin_flags(path, configuration));
                environment.push(("POLYNEST_OPTIONS", configuration.plugin_options()));
                environment.extend(
                    (language == Language::Rust).then(|| ("RUSTC_BOOTSTRAP", "1".to_owned())),
                );
            }
        }
        command.extend(words(&[language.file(), "-o", build.name()]));
        command.extend(words(match language {
            Language::Rust => &["-Clink-arg=runtime.o"],
            _ => &["runtime.o", "-lm", "-w"],
        }));
        Step { environment, words: command }
    }

    pub fn run(&self, build: Build, configuration: &Configuration) -> Step {
        // More threads than most outer loops divide evenly among, and none of them spinning.
        let threads =
            [("OMP_NUM_THREADS", "3".to_owned()), ("OMP_WAIT_POLICY", "passive".to_owned())];
        let environment =
            if configuration.threads.is_some() { threads.to_vec() } else { Vec::new() };
        Step { environment, words: vec![format!("./{}", build.name())] }
    }

    /// A shell script that repeats the comparison in a directory with the kernel and `runtime.c`.
    pub fn script(&self, configuration: &Configuration) -> String {
        let mut script = format!("set -ex\ncd \"$(dirname \"$0\")\"\n{}\n", self.compile_runtime());
        for build in [Build::Reference, Build::Tested] {
            let (compile, run) =
                (self.compile(build, configuration), self.run(build, configuration));
            script += &format!("{compile}\n{run} > {}.txt\n", build.name());
        }
        script + "diff reference.txt tested.txt\n"
    }

    fn clang(&self) -> Vec<String> {
        vec![self.clang.display().to_string(), "-fno-crash-diagnostics".to_owned()]
    }
}

fn plugin_flags(plugin: &Path, configuration: &Configuration) -> Vec<String> {
    let path = plugin.display();
    if configuration.language == Language::Rust {
        return words(&[
            &format!("-Zllvm-plugins={path}"),
            "-Zverify-llvm-ir",
            "-Cremark=polynest",
        ]);
    }
    let mut flags = words(&[
        &format!("-fpass-plugin={path}"),
        "-fverify-intermediate-code",
        "-Rpass-missed=polynest",
        "-fno-caret-diagnostics",
    ]);
    if configuration.lto.is_some() {
        flags.extend(["-Xlinker".to_owned(), format!("--load-pass-plugin={path}")]);
    }
    flags
}

fn words(words: &[&str]) -> Vec<String> {
    words.iter().map(|&word| word.to_owned()).collect()
}
