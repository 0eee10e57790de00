//! `polynest reschedule`, and JSCoP files as input for `explain` and `report`.

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Error, Result, anyhow, bail};
use clap::Args;
use polynest_model::{Missed, Record, Target};
use polynest_options::Options;
use polynest_script::jscop::Jscop;
use polynest_script::{File, Section};
use polynest_sets::Solver;

use crate::files;

#[derive(Args)]
pub struct Settings {
    /// A JSCoP file, from Polly or from option export-jscop
    file: PathBuf,
    /// A schedule file with one nest, of any name
    schedule: PathBuf,
    /// Write the new JSCoP file here, and not to standard output
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
}

pub fn reschedule(options: &str, settings: &Settings) -> Result<ExitCode> {
    let file = Jscop::read(&settings.file).map_err(Error::msg)?;
    file.model().map_err(|error| anyhow!("{}: {error}", settings.file.display()))?;
    let section = only_section(&settings.schedule)?;
    let file = file.reschedule(&section, &section.options(&options.parse()?));
    let text = file.map_err(|error| anyhow!("{}:{error}", settings.schedule.display()))?.text();
    match &settings.output {
        Some(path) => files::write(path, &text)?,
        None => print!("{text}"),
    }
    Ok(ExitCode::SUCCESS)
}

pub fn is_jscop(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension == "jscop")
}

/// What the optimizer would do with the file's nest, on a processor with AVX2.
pub fn record(path: &Path, options: &str) -> Result<Record> {
    let (options, target): (Options, _) = (options.parse()?, Target::AVX2);
    let model = Jscop::read(path).map_err(Error::msg)?.model();
    let model = model.map_err(|error| anyhow!("{}: {error}", path.display()))?;
    let (is_as_written, scop) = (model.is_as_written(), model.scop);
    let plan = match &options.schedule_file[..] {
        // isl's scheduler can take minutes over the many iterators of a tiled nest.
        "" if !is_as_written => {
            Err("it is transformed already; export with -polly-optimizer=none".into())
        }
        "" => polynest_script::plan(&scop, &target, &options, &Solver::new(options.max_operations))
            .map_err(|failure| failure.to_string()),
        file => {
            let section = only_section(file.as_ref())?;
            let plan = section.plan(&scop, &target, &section.options(&options));
            Ok(plan.map_err(|error| anyhow!("{file}:{error}"))?)
        }
    };
    let stem = path.file_stem().unwrap_or_default().to_string_lossy();
    let function = stem.split("___").next().unwrap_or_default().to_owned();
    let missed = |why: String| Missed { sort: "NoPlan".into(), message: why, line: None };
    Ok(Record {
        version: Record::VERSION,
        name: format!("{function}/1"),
        function,
        module: path.display().to_string(),
        file: String::new(),
        line: 0,
        column: 0,
        target,
        scop: Some(scop),
        miss: plan.as_ref().err().map(|why| missed(why.clone())),
        plan: plan.ok(),
    })
}

fn only_section(path: &Path) -> Result<Section> {
    match <[Section; 1]>::try_from(File::read(path).map_err(Error::msg)?.sections) {
        Ok([section]) => Ok(section),
        Err(all) => bail!("{} has {} nests, and a JSCoP file one", path.display(), all.len()),
    }
}
