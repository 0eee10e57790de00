//! The ways in which one program is built and run.

use std::process::Command;

use serde::Serialize;

use super::program::Program;
use super::settings::{Lto, Settings};
use crate::language::Language;

#[derive(Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(into = "&str")]
pub enum Variant {
    /// The plain build, at -O3 unless the settings name another level.
    O3,
    Polly,
    PollyStripmine,
    PollyEarly,
    OpenBlas,
    Polynest,
    /// The plugin with one of the given schedule files.
    Scheduled(usize),
    /// The plugin with option `trace`, exact rounding and perhaps such a file. Not timed.
    Traced(Option<usize>),
    /// -O3 with exact rounding, for a language where that is not the default. Not timed.
    Exact,
}

impl Variant {
    /// What the plugin is timed against.
    pub fn peers(program: &Program, settings: &Settings) -> Vec<Variant> {
        let mut peers = vec![Variant::O3];
        // rustc's LLVM is built without Polly.
        if !settings.no_polly && program.language != Language::Rust {
            peers.extend([Variant::Polly, Variant::PollyStripmine, Variant::PollyEarly]);
        }
        peers.extend(program.has_openblas().then_some(Variant::OpenBlas));
        peers
    }

    pub fn name(self) -> &'static str {
        match self {
            Variant::O3 => "O3",
            Variant::Polly => "polly",
            Variant::PollyStripmine => "polly-stripmine",
            Variant::PollyEarly => "polly-early",
            Variant::OpenBlas => "openblas",
            Variant::Polynest => "polynest",
            Variant::Scheduled(_) => "schedule",
            Variant::Traced(_) => "traced",
            Variant::Exact => "exact",
        }
    }

    /// The number of its schedule file.
    pub fn schedule(self) -> Option<usize> {
        match self {
            Variant::Scheduled(n) | Variant::Traced(Some(n)) => Some(n),
            _ => None,
        }
    }

    pub fn is_peer(self) -> bool {
        !matches!(self, Variant::Polynest | Variant::Scheduled(_) | Variant::Traced(_))
    }

    pub fn is_polly(self) -> bool {
        !self.polly_options().is_empty()
    }

    /// The compiler flags, short of those that load the plugin.
    pub fn flags(self, language: Language, settings: &Settings) -> Vec<String> {
        let mut flags = match (language, settings.lto) {
            (Language::Rust, None) => vec![],
            (Language::Rust, Some(Lto::Thin)) => vec!["-Clto=thin"],
            (Language::Rust, Some(Lto::Full)) => vec!["-Clto=fat"],
            // The plugin's builds link with lld, and compile times should compare like with like.
            (_, None) => vec!["-fuse-ld=lld"],
            (_, Some(Lto::Thin)) => vec!["-fuse-ld=lld", "-flto=thin"],
            (_, Some(Lto::Full)) => vec!["-fuse-ld=lld", "-flto=full"],
        };
        if settings.level == 2 {
            flags.push(if language == Language::Rust { "-Copt-level=2" } else { "-O2" });
        }
        let mut polly = self.polly_options().to_vec();
        if !polly.is_empty() && settings.threads > 1 {
            polly.push("-polly-parallel");
            flags.push("-lgomp");
        }
        for option in polly {
            flags.extend(["-mllvm", option]);
            if settings.lto.is_some() {
                flags.extend(["-Xlinker", "-mllvm", "-Xlinker", option]);
            }
        }
        if self == Variant::OpenBlas {
            flags.extend(["-DWITH_OPENBLAS", "-lopenblas"]);
        }
        flags.extend(settings.flags.iter().map(String::as_str));
        if matches!(self, Variant::Traced(_) | Variant::Exact) {
            flags.extend(language.exact_rounding_flags());
        }
        flags.into_iter().map(str::to_owned).collect()
    }

    pub fn set_environment(self, program: &mut Command, threads: u32) {
        program.env("OMP_NUM_THREADS", threads.to_string());
        if self == Variant::OpenBlas {
            program.env("OPENBLAS_NUM_THREADS", threads.to_string()).env_remove("OPENBLAS_L2_SIZE");
            match openblas_core() {
                Some(core) => program.env("OPENBLAS_CORETYPE", core),
                None => program.env_remove("OPENBLAS_CORETYPE"),
            };
        }
    }

    fn polly_options(self) -> &'static [&'static str] {
        match self {
            Variant::Polly => &["-polly"],
            Variant::PollyStripmine => &["-polly", "-polly-vectorizer=stripmine"],
            Variant::PollyEarly => {
                &["-polly", "-polly-vectorizer=stripmine", "-polly-position=early"]
            }
            _ => &[],
        }
    }
}

impl From<Variant> for &'static str {
    fn from(variant: Variant) -> Self {
        variant.name()
    }
}

/// OpenBLAS goes by the processor's model number, and takes slow kernels on a model newer than
/// itself.
fn openblas_core() -> Option<&'static str> {
    #[cfg(target_arch = "x86_64")]
    if is_x86_feature_detected!("avx512vl") {
        return Some("SkylakeX");
    } else if is_x86_feature_detected!("avx2") {
        return Some("Haswell");
    }
    None
}
