//! One command of a comparison, to run or to print in a script.

use anyhow::{Context, Result};
use std::fmt;
use std::path::Path;
use std::process::Command;
use std::time::Duration;

/// A command line and the variables to set for it.
pub struct Step {
    pub environment: Vec<(&'static str, String)>,
    pub words: Vec<String>,
}

pub struct Finished {
    pub succeeded: bool,
    pub timed_out: bool,
    pub stdout: String,
    /// Standard error, and the exit status of a failure.
    pub log: String,
}

impl Step {
    pub fn run(&self, directory: &Path, timeout: Duration) -> Result<Finished> {
        // `timeout` ends the linker and clang's other children too.
        let output = Command::new("timeout")
            .arg(timeout.as_secs_f64().to_string())
            .args(&self.words)
            .envs(self.environment.clone())
            .current_dir(directory)
            .output()
            .context("cannot run timeout")?;
        let (succeeded, timed_out) = (output.status.success(), output.status.code() == Some(124));
        let mut log = String::from_utf8_lossy(&output.stderr).into_owned();
        if !succeeded {
            log += &if timed_out {
                format!("no end after {timeout:?}\n")
            } else {
                format!("{}\n", output.status)
            };
        }
        Ok(Finished {
            succeeded,
            timed_out,
            stdout: String::from_utf8_lossy(&output.stdout).into_owned(),
            log,
        })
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
