//! One command of a comparison, to run or to print in a script.

use anyhow::{Context, Result};
use std::fmt;
use std::fs::{self, File};
use std::path::Path;
use std::process::Command;
use std::time::Duration;
use wait4::{ResUse, Wait4};

/// A command that waits for ever uses no processor, so it is ended after this multiple of its limit.
const PATIENCE: u64 = 30;

/// A command line and the variables to set for it.
pub struct Step {
    pub environment: Vec<(&'static str, String)>,
    pub words: Vec<String>,
}

pub struct Finished {
    pub succeeded: bool,
    pub timed_out: bool,
    pub processor_time: Duration,
    pub stdout: String,
    /// Standard error, and the exit status of a failure.
    pub log: String,
}

impl Step {
    /// The limit is on each process's processor time, which a busy machine does not stretch.
    pub fn run(&self, directory: &Path, limit: Duration) -> Result<Finished> {
        let (stdout, stderr) = (directory.join("stdout"), directory.join("stderr"));
        let seconds = limit.as_secs().max(1);
        // Both limits reach the linker and the compiler's other children too.
        let ResUse { status, rusage } = Command::new("timeout")
            .arg(seconds.saturating_mul(PATIENCE).to_string())
            .args(["prlimit", "--core=0", &format!("--cpu={seconds}")])
            .args(&self.words)
            .envs(self.environment.clone())
            .current_dir(directory)
            .stdout(File::create(&stdout)?)
            .stderr(File::create(&stderr)?)
            .spawn()
            .context("cannot run timeout")?
            .wait4()?;
        let text = |path| fs::read(path).map(|bytes| String::from_utf8_lossy(&bytes).into_owned());
        let (succeeded, processor_time) = (status.success(), rusage.utime + rusage.stime);
        // The kernel counts more coarsely for the limit than for its report.
        let timed_out =
            !succeeded && (status.code() == Some(124) || processor_time > limit.mul_f64(0.8));
        let mut log = text(&stderr)?;
        if timed_out {
            log += &format!("no end after {processor_time:.1?} on the processor\n");
        } else if !succeeded {
            log += &format!("{status}\n");
        }
        Ok(Finished { succeeded, timed_out, processor_time, stdout: text(&stdout)?, log })
    }
}

impl fmt::Display for Step {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        for (name, value) in &self.environment {
            write!(f, "{name}={} ", shlex::try_quote(value).map_err(|_| fmt::Error)?)?;
        }
        f.write_str(
            &shlex::try_join(self.words.iter().map(String::as_str)).map_err(|_| fmt::Error)?,
        )
    }
}
