//! The nests of a whole project, with the reasons for declining ranked.

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashSet};
use std::fmt;
use std::process::ExitCode;

use anyhow::{Result, ensure};
use indicatif::ParallelProgressIterator;
use rayon::prelude::*;
use serde::Serialize;

use super::Input;
use super::nest::Outcome;
use super::text::{NO_NESTS, count};
use super::unit::Unit;
use crate::plugin::Plugin;

/// The nests that the text shows for each reason.
const EXAMPLES: usize = 3;

#[derive(Serialize)]
pub struct Summary {
    files: usize,
    optimized: Vec<Outcome>,
    /// The most frequent first.
    declined: Vec<Reason>,
    /// One for each file that did not compile.
    errors: Vec<String>,
}

#[derive(Serialize)]
struct Reason {
    sort: String,
    count: usize,
    nests: Vec<Outcome>,
}

pub fn summarize(units: &[Unit], input: &Input, plugin: &Plugin) -> Summary {
    let nests = |unit: &Unit| -> Result<Vec<Outcome>> {
        Ok(input.records(unit, plugin)?.iter().map(Outcome::new).collect())
    };
    let results: Vec<_> = units.par_iter().progress().map(nests).collect();

    let (mut optimized, mut errors, mut seen) = (Vec::new(), Vec::new(), HashSet::new());
    let mut reasons: BTreeMap<String, Vec<Outcome>> = BTreeMap::new();
    for result in results {
        let nests = result.inspect_err(|error| errors.push(format!("{error:#}")));
        for nest in nests.unwrap_or_default() {
            // A function in a header is compiled in each file that uses it.
            if seen.insert((nest.name.clone(), line(&nest))) {
                match &nest.declined {
                    Some(miss) => reasons.entry(miss.sort.clone()).or_default().push(nest),
                    None => optimized.push(nest),
                }
            }
        }
    }
    let reasons =
        reasons.into_iter().map(|(sort, nests)| Reason { sort, count: nests.len(), nests });
    let mut declined: Vec<Reason> = reasons.collect();
    declined.sort_by_key(|reason| Reverse(reason.count));
    Summary { files: units.len(), optimized, declined, errors }
}

impl Summary {
    pub fn status(&self) -> Result<ExitCode> {
        let (failed, files) = (self.errors.len(), count(self.files, "file"));
        ensure!(failed == 0, "{failed} of {files} did not compile\n{}", self.errors.join("\n"));
        Ok(ExitCode::SUCCESS)
    }
}

impl fmt::Display for Summary {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let files = count(self.files - self.errors.len(), "file");
        let optimized = self.optimized.len();
        match optimized + self.declined.iter().map(|reason| reason.count).sum::<usize>() {
            0 => writeln!(f, "{files}, {NO_NESTS}")?,
            total => writeln!(f, "{files}, {optimized} of {} optimized", count(total, "nest"))?,
        }
        if optimized > 0 {
            writeln!(f, "\nOptimized")?;
            self.optimized.iter().try_for_each(|nest| writeln!(f, "  {}", line(nest)))?;
        }
        if !self.declined.is_empty() {
            writeln!(f, "\nNot optimized, by reason")?;
        }
        for Reason { sort, count, nests } in &self.declined {
            writeln!(f, "  {count} {sort}")?;
            nests.iter().take(EXAMPLES).try_for_each(|nest| writeln!(f, "    {}", line(nest)))?;
            if *count > EXAMPLES {
                writeln!(f, "    and {} more", count - EXAMPLES)?;
            }
        }
        Ok(())
    }
}

fn line(nest: &Outcome) -> String {
    format!("{}: {}", nest.place(), nest.verdict)
}
