//! Running compilers and programs under a time limit.

use std::os::unix::process::ExitStatusExt;
use std::process::{Command, ExitStatus, Stdio};
use std::time::Instant;

use anyhow::{Context, Result, bail};
use nix::libc::SIGKILL;
use nix::sys::resource::{UsageWho, getrusage};
use nix::sys::time::TimeValLike;

pub struct Finished {
    pub stdout: String,
    pub stderr: String,
    pub wall_seconds: f64,
    /// Includes any other child of this process that ended meanwhile.
    pub cpu_seconds: f64,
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

    let (start, cpu_before) = (Instant::now(), children_cpu_seconds()?);
    let output = limited
        .stdin(Stdio::null())
        .output()
        .context("cannot run prlimit, of the package util-linux")?;
    let finished = Finished {
        wall_seconds: start.elapsed().as_secs_f64(),
        cpu_seconds: children_cpu_seconds()? - cpu_before,
        stdout: text(&output.stdout),
        stderr: text(&output.stderr),
    };
    if !output.status.success() {
        // The limit ends a process with SIGKILL, which a driver reports in words. So does a lack of
        // memory, but the time used tells them apart, even though the kernel counts it more
        // coarsely for the limit.
        let killed = output.status.signal() == Some(SIGKILL) || finished.stderr.contains("Killed");
        let timed_out = killed && finished.cpu_seconds > 0.5 * f64::from(limit);
        let program = command.get_program().display().to_string();
        let cause =
            if timed_out { Failure::TimedOut(limit) } else { Failure::Status(output.status) };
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
fn text(bytes: &[u8]) -> String {
    bytes
        .utf8_chunks()
        .map(|chunk| format!("{}{}", chunk.valid(), chunk.invalid().escape_ascii()))
        .collect()
}

fn children_cpu_seconds() -> Result<f64> {
    let usage = getrusage(UsageWho::RUSAGE_CHILDREN)?;
    Ok((usage.user_time() + usage.system_time()).num_microseconds() as f64 / 1e6)
}
