//! `polynest bench`: builds programs with the plugin and with its peers, times them in turn and
//! compares their output.

mod build;
mod cache;
mod entrant;
mod judge;
mod measure;
mod program;
mod row;
mod schedules;
mod settings;
mod summary;
mod table;
mod variant;

use std::process::ExitCode;

use anyhow::Result;
use serde_json::json;

use crate::plugin::Plugin;
use crate::{chart, files};
use build::Builder;
pub use settings::Settings;

pub fn run(plugin: &Plugin, settings: &Settings) -> Result<ExitCode> {
    let programs = program::find(settings)?;
    if let Some(file) = &settings.chart {
        programs.iter().try_for_each(|program| files::check_distinct(file, &program.source))?;
    }
    schedules::check_syntax(settings)?;
    let builder = Builder::new(plugin, settings)?;
    let show = |text: String| {
        if !settings.json {
            println!("{text}");
        }
    };
    if !settings.build_peers {
        show(table::heading(plugin, settings));
    }

    let (mut rows, mut errors) = (Vec::new(), Vec::new());
    for program in &programs {
        let outcome = if settings.build_peers {
            builder.peers(program).map(|peers| show(table::peers_built(program, &peers)))
        } else {
            measure::measure(&builder, settings, program).map(|row| {
                show(table::row(&row, settings));
                rows.push(row);
            })
        };
        if let Err(error) = outcome {
            eprintln!("polynest: error: {}: {error:#}", program.source.display());
            let source = program.source.to_string_lossy();
            errors.push(json!({ "source": source, "error": format!("{error:#}") }));
        }
    }

    let summaries = summary::summarize(&rows);
    let all = json!({
        "conditions": table::conditions(plugin, settings),
        "baseline": settings.baseline(),
        "quick": settings.quick,
        "programs": rows,
        "sets": summaries,
        "errors": errors,
    });
    if settings.json {
        println!("{all:#}");
    } else if rows.len() > 1 {
        println!("\n{}", table::summaries(&summaries, settings));
    }
    if let Some(file) = settings.chart.as_ref().filter(|_| !rows.is_empty()) {
        chart::draw(&serde_json::from_value(all)?, file)?;
    }
    let differing = rows.iter().filter(|row| row.differs()).count();
    if differing + errors.len() == 0 {
        return Ok(ExitCode::SUCCESS);
    }
    eprintln!(
        "polynest: of {} programs, {} failed and {differing} gave other output",
        programs.len(),
        errors.len()
    );
    Ok(ExitCode::FAILURE)
}
