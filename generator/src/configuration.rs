//! The compiler flags and plugin options that a file is built with.

use crate::dialect::{Dialect, Language, PROGRAMS_PER_FILE};
use fastrand::Rng;

const MATH_FLAGS: [&[&str]; 7] = [
    &["-ffinite-math-only"],
    &["-ffinite-math-only"],
    &["-fno-signed-zeros"],
    &["-ffinite-math-only", "-fno-signed-zeros"],
    &["-fassociative-math", "-fno-signed-zeros", "-fno-trapping-math"],
    &["-ffast-math"],
    &["-ffast-math"],
];

/// Options of LLVM that skip the back end's slowest passes, which take a third of a build's time.
const HASTY_BACK_END: [&str; 6] = [
    "-disable-lsr",
    "-disable-cgp",
    "-disable-machine-licm",
    "-enable-misched=0",
    "-optimize-regalloc=0",
    "-post-RA-scheduler=0",
];

#[derive(Clone, Debug, PartialEq)]
pub struct Configuration {
    pub language: Language,
    pub level: u8,
    /// Flags that relax floating-point arithmetic, for exact programs.
    pub math: &'static [&'static str],
    pub cpu: &'static str,
    pub debug: bool,
    pub lto: Option<&'static str>,
    /// The OpenMP runtime to link, if the plugin is to use threads.
    pub threads: Option<&'static str>,
    pub force: bool,
    /// Whether to build with [`HASTY_BACK_END`]. A fault counts only if it shows without.
    pub hasty: bool,
}

impl Configuration {
    /// The same for all seeds of one file.
    pub fn random(seed: u64) -> Configuration {
        // Not the stream that the program of the same seed was drawn from.
        let rng = &mut Rng::with_seed(!(seed / PROGRAMS_PER_FILE));
        let Dialect { language, exact } = Dialect::of(seed);
        let any = Configuration {
            language,
            level: pick(rng, &[2, 3]),
            math: if exact { pick(rng, &MATH_FLAGS) } else { &[] },
            cpu: pick(rng, &cpus()),
            debug: rng.u32(..4) == 0,
            lto: pick(rng, &[None, None, None, Some("thin"), Some("full")]),
            threads: pick(
                rng,
                &[None, None, None, None, None, None, Some("libomp"), Some("libgomp")],
            ),
            force: rng.u32(..5) != 0,
            hasty: rng.u32(..10) != 0,
        };
        if language == Language::Rust {
            Configuration { lto: None, threads: None, ..any }
        } else {
            any
        }
    }

    /// The cheapest build that computes the same. The processor decides which products are fused.
    pub fn quick(&self) -> Configuration {
        // Containers are too slow until their methods are inlined.
        let level = u8::from(self.language != Language::C);
        Configuration {
            level,
            math: &[],
            debug: false,
            lto: None,
            threads: None,
            hasty: false,
            ..*self
        }
    }

    /// The flags that both builds share.
    pub fn flags(&self) -> Vec<String> {
        let (level, cpu) = (self.level, self.cpu);
        let mut flags = match self.language {
            Language::Rust => vec![format!("-Copt-level={level}"), format!("-Ctarget-cpu={cpu}")],
            _ => vec![format!("-O{level}"), format!("-march={cpu}"), "-fuse-ld=lld".to_owned()],
        };
        flags.extend(self.math.iter().map(|&flag| flag.to_owned()));
        flags.extend(self.debug.then(|| "-g".to_owned()));
        flags.extend(self.lto.map(|mode| format!("-flto={mode}")));
        flags.extend(self.threads.map(|runtime| format!("-fopenmp={runtime}")));
        for option in HASTY_BACK_END.iter().filter(|_| self.hasty) {
            if self.language == Language::Rust {
                flags.push(format!("-Cllvm-args={option}"));
            } else if self.lto.is_some() {
                flags.push(format!("-Wl,-mllvm,{option}"));
            } else {
                flags.extend(["-mllvm", option].map(String::from));
            }
        }
        flags
    }

    pub fn plugin_options(&self) -> String {
        let options =
            [self.force.then_some("force"), Some("trace"), self.threads.map(|_| "parallel")];
        options.into_iter().flatten().collect::<Vec<_>>().join(";")
    }

    /// Configurations with one feature fewer.
    pub fn simplifications(&self) -> Vec<Configuration> {
        let mut simpler = vec![
            Configuration { lto: None, ..*self },
            Configuration { threads: None, ..*self },
            Configuration { debug: false, ..*self },
            Configuration { math: &[], ..*self },
        ];
        simpler.retain(|configuration| configuration != self);
        simpler
    }
}

fn pick<T: Copy>(rng: &mut Rng, choices: &[T]) -> T {
    choices[rng.usize(..choices.len())]
}

/// The values of `-march` whose code this machine can run.
fn cpus() -> Vec<&'static str> {
    #[cfg(target_arch = "x86_64")]
    {
        use std::arch::is_x86_feature_detected as has;
        let middle =
            if has!("avx2") && has!("fma") && has!("bmi2") { "x86-64-v3" } else { "x86-64" };
        vec!["x86-64", middle, "native", "native"]
    }
    #[cfg(not(target_arch = "x86_64"))]
    vec!["native"]
}
