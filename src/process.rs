//! Running compilers and programs under a time limit.

use std::io::{self, Read};
use std::os::unix::process::ExitStatusExt;
use std::process::{Command, ExitStatus, Stdio};
use std::thread;
use std::time::Instant;

use anyhow::{Context, Result, bail};
use signal_hook::consts::SIGKILL;
use wait4::{ResUse, Wait4};

pub struct Finished {
    pub stdout: String,
    pub stderr: String,
    pub wall_seconds: f64,
    pub cpu_seconds: f64,
    /// The most memory that any one of its processes had resident.
    pub peak_bytes: u64,
}

/// Runs a command to its end. It is an error if it fails, or if one of its processes computes for
/// `limit` seconds.
///
/// The limit is on processor time, so it means the same on a busy machine, and it holds for the
/// processes that a compiler driver starts.
pub fn run(command: &Command, limit: u32) -> Result<Finished> {
    let mut limited = Command::new("prlimit");
    limited
        .args([&format!("--cpu={limit}"), "--"])
        .arg(command.get_program())
        .args(command.get_args());
    for (name, value) in command.get_envs() {
        match value {
            Some(value) => limited.env(name, value),
            None => limited.env_remove(name),
        };
    }
    if let Some(folder) = command.get_current_dir() {
        limited.current_dir(folder);
    }

    let start = Instant::now();
    limited.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::piped());
    let mut child = limited.spawn().context("cannot run prlimit, of the package util-linux")?;
    let (stdout, stderr) = child.stdout.take().zip(child.stderr.take()).expect("both are piped");
    // Either pipe may fill up first.
    let stderr = thread::spawn(|| text(stderr));
    let (stdout, stderr) = (text(stdout), stderr.join().expect("reading does not panic"));
    let ResUse { status, rusage } = child.wait4()?;
    let finished = Finished {
        wall_seconds: start.elapsed().as_secs_f64(),
        cpu_seconds: (rusage.utime + rusage.stime).as_secs_f64(),
        peak_bytes: rusage.maxrss,
        stdout: stdout?,
        stderr: stderr?,
    };
    if !status.success() {
        // The limit ends a process with SIGKILL, which a driver reports in words. So does a lack of
        // memory, but the time used tells them apart, even though the kernel counts it more
        // coarsely for the limit.
        let killed = status.signal() == Some(SIGKILL) || finished.stderr.contains("Killed");
        let timed_out = killed && finished.cpu_seconds > 0.5 * f64::from(limit);
        let program = command.get_program().display().to_string();
        let cause = if timed_out { Failure::TimedOut(limit) } else { Failure::Status(status) };
        bail!(Failed { program, cause, stderr: finished.stderr });
    }
    Ok(finished)
}

pub fn timed_out(error: &anyhow::Error) -> bool {
    matches!(error.downcast_ref(), Some(Failed { cause: Failure::TimedOut(_), .. }))
}

/// The error of a command that ran and failed.
#[derive(Debug)]
pub struct Failed {
    program: String,
    pub cause: Failure,
    stderr: String,
}

#[derive(Debug)]
pub enum Failure {
    Status(ExitStatus),
    TimedOut(u32),
}

impl std::fmt::Display for Failed {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self.cause {
            Failure::TimedOut(limit) => write!(f, "{} did not finish in {limit} s", self.program),
            Failure::Status(status) if self.stderr.is_empty() => {
                write!(f, "{} failed with {status}", self.program)
            }
            Failure::Status(status) => {
                write!(f, "{} failed with {status}\n{}", self.program, self.stderr.trim_end())
            }
        }
    }
}

impl std::error::Error for Failed {}

/// Escapes invalid bytes where a lossy conversion would make different outputs equal.
fn text(mut stream: impl Read) -> io::Result<String> {
    let mut bytes = Vec::new();
    stream.read_to_end(&mut bytes)?;
    let chunks = bytes.utf8_chunks();
    Ok(chunks.map(|chunk| format!("{}{}", chunk.valid(), chunk.invalid().escape_ascii())).collect())
}
