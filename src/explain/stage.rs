//! The IR of functions with nests, before and after the plugin's passes.

use std::collections::BTreeMap;
use std::fmt;

use anyhow::{Result, ensure};
use clap::ValueEnum;
use serde::Serialize;

use super::Input;
use super::unit::Unit;
use crate::language::Language;
use crate::plugin::Plugin;

#[derive(Clone, Copy, PartialEq, ValueEnum, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Stage {
    /// Before canonicalization
    Input,
    /// After canonicalization
    Canonical,
    /// After the host's inlining and simplification, as nests are lifted
    Simplified,
    /// After the optimizer, with the functions that it generated
    Optimized,
}

#[derive(Serialize)]
pub struct Dump {
    stage: Stage,
    ir: String,
}

/// Definitions by symbol.
type Functions<'a> = BTreeMap<&'a str, &'a str>;

impl Stage {
    /// The side and the name of a pass.
    fn position(self) -> (&'static str, &'static str) {
        match self {
            Stage::Input => ("Before", "polynest-canonicalize"),
            Stage::Canonical => ("After", "polynest-canonicalize"),
            Stage::Simplified => ("Before", "polynest-optimize"),
            Stage::Optimized => ("After", "polynest-optimize"),
        }
    }

    /// The stage on the other side of the same pass.
    fn partner(self) -> Stage {
        match self {
            Stage::Input => Stage::Canonical,
            Stage::Canonical => Stage::Input,
            Stage::Simplified => Stage::Optimized,
            Stage::Optimized => Stage::Simplified,
        }
    }
}

/// Each stage's functions that hold a nest, or that its pass changed or added.
pub fn dump(unit: &Unit, plugin: &Plugin, stages: &[Stage], input: &Input) -> Result<Vec<Dump>> {
    let mut options = Vec::new();
    for (_, pass) in stages.iter().map(|stage| stage.position()) {
        options.extend([format!("-print-before={pass}"), format!("-print-after={pass}")]);
    }
    let flags = options.into_iter().flat_map(|option| match unit.language {
        Language::Rust => [format!("-Cllvm-args={option}")].to_vec(),
        _ => ["-mllvm".into(), option].to_vec(),
    });
    let more: &[&str] = match unit.language {
        Language::C | Language::Cxx => &["-fno-discard-value-names"],
        // Threads would mix their dumps.
        Language::Rust => &["-Zno-parallel-backend", "-Zfewer-names=no"],
        Language::Fortran => &[],
    };
    let flags: Vec<String> = flags.chain(more.iter().map(ToString::to_string)).collect();
    let (records, log) = unit.compile(plugin, &flags)?;

    let dump = |&stage: &Stage| {
        let (mut shown, other) = (functions(&log, stage), functions(&log, stage.partner()));
        ensure!(
            !shown.is_empty(),
            "{} ran on no function: check the -O level and the options",
            stage.position().1
        );
        shown.retain(|name, text| {
            let changed = other.get(name).map(|other| shape(other)) != Some(shape(text));
            input.selects(name) && (changed || records.iter().any(|r| r.function == *name))
        });
        Ok(Dump { stage, ir: shown.into_values().map(|text| format!("{text}\n")).collect() })
    };
    stages.iter().map(dump).collect()
}

fn functions(log: &str, stage: Stage) -> Functions<'_> {
    let (side, pass) = stage.position();
    let title = format!("{side} {pass} ");
    let dumps = log.split("*** IR Dump ").filter(|dump| dump.starts_with(&title));
    let definitions = dumps.flat_map(|dump| {
        dump.match_indices("\ndefine ").filter_map(|(start, _)| {
            let text = &dump[start + 1..];
            let name = text.split_once('@')?.1;
            let name = match name.strip_prefix('"') {
                Some(quoted) => quoted.split_once('"'),
                None => name.split_once('('),
            };
            Some((name?.0, &text[..text.find("\n}\n")? + 3]))
        })
    });
    definitions.collect()
}

/// A definition without its digits: a change to one function renumbers the metadata of others.
fn shape(text: &str) -> String {
    text.replace(|c: char| c.is_ascii_digit(), "")
}

impl fmt::Display for Dump {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let (side, pass) = self.stage.position();
        let ir = if self.ir.is_empty() { "; no function with a nest\n\n" } else { &self.ir };
        write!(f, "; ---- {side} {pass} ----\n\n{ir}")
    }
}
