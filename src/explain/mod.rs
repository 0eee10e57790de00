//! `polynest explain`: what the plugin saw in each nest, and what it did.
//!
//! The real compiler runs the real plugin with option `export`, so the answer is that of a build.

mod database;
pub(crate) mod dependences;
pub(crate) mod nest;
mod project;
pub(crate) mod source;
mod stage;
mod text;
mod unit;

use std::io::{self, Write};
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Context, Result};
use clap::Args;
use polynest_model::Record;
use serde_json::json;

use crate::plugin::Plugin;
use nest::Nest;
use source::Sources;
use stage::Stage;
use unit::Unit;

#[derive(Args)]
pub struct Settings {
    #[command(flatten)]
    input: Input,
    /// Print JSON
    #[arg(long)]
    json: bool,
    /// Print LLVM IR instead [default: input,canonical]
    #[arg(long, num_args = 0..=1, require_equals = true, value_delimiter = ',')]
    #[arg(default_missing_values = ["input", "canonical"], requires = "file")]
    stage: Vec<Stage>,
}

/// What to compile, and which of its nests to show.
#[derive(Args)]
pub struct Input {
    /// C, C++, Fortran, Rust, LLVM IR or JSCoP
    #[arg(required_unless_present = "project")]
    pub file: Option<PathBuf>,
    /// Take files and their flags from this compile_commands.json, or from the one in this folder
    #[arg(short, long, value_name = "PATH")]
    project: Option<PathBuf>,
    /// Only functions whose name contains this
    #[arg(long, value_name = "TEXT")]
    function: Option<String>,
    /// The processor to compile for
    #[arg(long, default_value = "native", conflicts_with = "project")]
    march: String,
    /// Compiler flags. They follow -O3, or the project's own flags
    #[arg(last = true)]
    flags: Vec<String>,
}

impl Input {
    /// The one file that the arguments name.
    pub fn unit(&self) -> Result<Unit> {
        let file = self.file.as_ref().context("name a source file of the project")?;
        match &self.project {
            Some(project) => database::find(project, file, &self.flags),
            None => Unit::of_file(file, &self.march, &self.flags),
        }
    }

    pub fn records(&self, unit: &Unit, plugin: &Plugin) -> Result<Vec<Record>> {
        let mut records = unit.records(plugin)?;
        records.retain(|record| self.selects(&record.function));
        Ok(records)
    }

    fn selects(&self, symbol: &str) -> bool {
        let matches =
            |text: &str| symbol.contains(text) || polynest_model::demangle(symbol).contains(text);
        self.function.as_deref().is_none_or(matches)
    }
}

pub fn run(plugin: &Plugin, settings: &Settings) -> Result<ExitCode> {
    let input = &settings.input;
    if let (Some(project), None) = (&input.project, &input.file) {
        let summary = project::summarize(&database::read(project, &input.flags)?, input, plugin);
        print(if settings.json { format!("{:#}\n", json!(summary)) } else { summary.to_string() })?;
        return summary.status();
    }
    let unit = input.unit()?;
    if !settings.stage.is_empty() {
        let dumps = stage::dump(&unit, plugin, &settings.stage, input)?;
        print(match settings.json {
            true => format!("{:#}\n", json!({ "stages": dumps })),
            false => dumps.iter().map(ToString::to_string).collect(),
        })?;
        return Ok(ExitCode::SUCCESS);
    }
    let (records, mut sources) = (input.records(&unit, plugin)?, Sources::default());
    let nests: Vec<Nest> = records.iter().map(|record| Nest::new(record, &mut sources)).collect();
    print(match settings.json {
        true => format!("{:#}\n", json!({ "nests": nests })),
        false => text::nests(&nests),
    })?;
    Ok(ExitCode::SUCCESS)
}

/// A reader such as `head` may stop early.
fn print(text: String) -> Result<()> {
    match io::stdout().write_all(text.as_bytes()) {
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(()),
        result => result.context("cannot print"),
    }
}
