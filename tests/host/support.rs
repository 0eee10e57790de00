//! The hosts' command lines, a folder to run them in, and their pass logs.

pub use crate::common::{Sandbox, assert_contains};
pub use polynest_cli::process::Finished;

use crate::common::plugin;
use std::fs;
use std::os::unix::fs::symlink;

pub const CLANG: &str = "clang-22 -fpass-plugin=./plugin.so";
pub const TRACED: &str = "clang-22 -fpass-plugin=./plugin.so -mllvm -polynest=trace";
pub const FLANG: &str = "flang-22 -fpass-plugin=./plugin.so";
pub const OPT: &str = "opt-22 -load-pass-plugin=./plugin.so";
pub const LINK: &str = "clang-22 -fuse-ld=lld -Wl,--load-pass-plugin=./plugin.so";
pub const RUSTC: &str = "env RUSTC_BOOTSTRAP=1 rustc -Zllvm-plugins=./plugin.so";
/// Makes clang name each pass that it runs.
pub const LOG: &str = "-Xclang -fdebug-pass-manager";

/// A folder with the test programs and `plugin.so`.
pub fn programs() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.copy("tests/host/programs/.", "");
    sandbox.copy("src/doctor/samples/product.f90", "").copy("src/doctor/samples/product.rs", "");
    symlink(plugin(), sandbox.path("plugin.so")).unwrap();
    sandbox
}

impl Sandbox {
    /// The bytes that a command writes to the file given by an appended `-o`.
    #[track_caller]
    pub fn output_of(&self, command: &str) -> Vec<u8> {
        self.run(&format!("{command} -o output"));
        fs::read(self.path("output")).unwrap()
    }
}

/// A log of the pass manager, on standard error.
pub trait PassLog {
    /// The passes in order, each as `<name> on <unit>`.
    fn passes(&self) -> Vec<&str>;

    fn runs_of(&self, pass: &str) -> usize {
        self.passes().iter().filter(|line| line.split(' ').next() == Some(pass)).count()
    }

    /// How often canonicalization and optimization ran.
    fn runs(&self) -> [usize; 2] {
        ["polynest-canonicalize", "polynest-optimize"].map(|pass| self.runs_of(pass))
    }
}

impl PassLog for Finished {
    fn passes(&self) -> Vec<&str> {
        let lines = self.stderr.lines().filter_map(|line| line.trim().strip_prefix("Running pass"));
        lines.map(|line| line.trim_start_matches(|c: char| !c.is_alphabetic())).collect()
    }
}
