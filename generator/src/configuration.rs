//! The compiler flags and plugin options that a file is built with.

use fastrand::Rng;

#[derive(Clone, Debug, PartialEq)]
pub struct Configuration {
    pub level: &'static str,
    pub cpu: &'static str,
    pub debug: bool,
    pub lto: Option<&'static str>,
    /// The OpenMP runtime to link, if the plugin is to use threads.
    pub threads: Option<&'static str>,
    pub force: bool,
}

impl Configuration {
    pub fn random(seed: u64) -> Configuration {
        // Not the stream that the program of the same seed was drawn from.
        let rng = &mut Rng::with_seed(!seed);
        Configuration {
            level: pick(rng, &["-O2", "-O3"]),
            cpu: pick(rng, &cpus()),
            debug: rng.u32(..4) == 0,
            lto: pick(rng, &[None, None, None, Some("thin"), Some("full")]),
            threads: pick(
                rng,
                &[None, None, None, None, None, None, Some("libomp"), Some("libgomp")],
            ),
            force: rng.u32(..5) != 0,
        }
    }

    /// The flags that both builds share.
    pub fn flags(&self) -> Vec<String> {
        let mut flags =
            vec![self.level.to_owned(), format!("-march={}", self.cpu), "-fuse-ld=lld".to_owned()];
        flags.extend(self.debug.then(|| "-g".to_owned()));
        flags.extend(self.lto.map(|mode| format!("-flto={mode}")));
        flags.extend(self.threads.map(|runtime| format!("-fopenmp={runtime}")));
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
