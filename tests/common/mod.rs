//! Helpers shared by the integration tests.

#![allow(dead_code, reason = "each test program uses some of them")]

use std::ffi::OsStr;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;

use polynest_cli::process::{self, Finished};
use polynest_cli::trace;
use tempfile::TempDir;

pub const POLYNEST: &str = env!("CARGO_BIN_EXE_polynest");
pub const ROOT: &str = env!("CARGO_MANIFEST_DIR");

/// Processor seconds for any one command. It only ends a hang.
pub const TIME_LIMIT: u32 = 300;

/// The plugin under test: the one built with these tests, or the one that `POLYNEST_PLUGIN` names.
pub fn plugin() -> &'static str {
    static PATH: LazyLock<String> =
        LazyLock::new(|| run(polynest().arg("path")).stdout.trim_end().to_owned());
    &PATH
}

pub fn polynest() -> Command {
    command(POLYNEST)
}

/// A command that has `polynest` on its PATH, and neither reads the user's options nor writes to
/// their folders.
pub fn command(program: impl AsRef<OsStr>) -> Command {
    let home = Path::new(env!("CARGO_TARGET_TMPDIR"));
    let path = std::env::var_os("PATH").unwrap_or_default();
    let folders =
        std::iter::once(Path::new(POLYNEST).with_file_name("")).chain(std::env::split_paths(&path));
    let mut command = Command::new(program);
    command.env("PATH", std::env::join_paths(folders).unwrap()).env_remove("POLYNEST_OPTIONS");
    command.env("XDG_DATA_HOME", home.join("data")).env("XDG_CACHE_HOME", home.join("cache"));
    command
}

/// Runs a command that must succeed.
#[track_caller]
pub fn run(command: &mut Command) -> Finished {
    match process::run(command, TIME_LIMIT) {
        Ok(finished) => finished,
        Err(error) => panic!("{command:?}\n{error:#}"),
    }
}

/// Runs a command that must fail, and returns its standard output and error.
#[track_caller]
pub fn fail(command: &mut Command) -> String {
    let output = command.output().unwrap();
    let text = String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned();
    assert!(
        output.status.code().is_some_and(|code| code != 0),
        "{command:?} ended with {}\n{text}",
        output.status
    );
    text
}

#[track_caller]
pub fn assert_contains(text: &str, part: &str) {
    assert!(text.contains(part), "`{part}` is not in:\n{text}");
}

/// Runs a program built with option `trace`, in which some optimized nest must take its fast
/// branch.
#[track_caller]
pub fn assert_runs_fast(program: &mut Command) -> Finished {
    let finished = run(program);
    let (nests, _) = trace::split(&finished.stderr);
    assert!(
        nests.iter().any(|nest| nest.fast > 0),
        "no fast branch ran in {program:?}\n{}",
        finished.stderr
    );
    finished
}

/// A temporary folder to compile and run in.
pub struct Sandbox(TempDir);

impl Sandbox {
    pub fn new() -> Sandbox {
        Sandbox(tempfile::tempdir().unwrap())
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, text: &str) -> &Sandbox {
        fs::create_dir_all(self.path(name).with_file_name("")).unwrap();
        fs::write(self.path(name), text).unwrap();
        self
    }

    /// Copies a file or folder of the repository to `name`.
    pub fn copy(&self, from: &str, name: &str) -> &Sandbox {
        run(Command::new("cp").arg("-r").arg(Path::new(ROOT).join(from)).arg(self.path(name)));
        self
    }

    /// A command in this folder, from a line that is split into words as a shell would.
    pub fn command(&self, line: &str) -> Command {
        let words = shlex::split(line).expect("quotes are balanced");
        let mut command = command(&words[0]);
        command.args(&words[1..]).current_dir(self.0.path());
        command
    }

    #[track_caller]
    pub fn run(&self, line: &str) -> Finished {
        run(&mut self.command(line))
    }

    #[track_caller]
    pub fn fail(&self, line: &str) -> String {
        fail(&mut self.command(line))
    }

    #[track_caller]
    pub fn assert_runs_fast(&self, line: &str) -> Finished {
        assert_runs_fast(&mut self.command(line))
    }
}
