//! `polynest bench`: builds programs with the plugin and with its peers, times them in turn and
//! compares their output.

mod build;
mod cache;
mod measure;
pub(crate) mod output;
mod program;
mod report;
mod schedules;
mod settings;
mod summary;
mod variant;

use std::process::ExitCode;

use anyhow::Result;
use serde_json::json;

use crate::plugin::Plugin;
use build::Builder;
pub use settings::Settings;

pub fn run(plugin: &Plugin, settings: &Settings) -> Result<ExitCode> {
    let programs = program::find(settings)?;
    schedules::check_syntax(settings)?;
    let builder = Builder::new(plugin, settings)?;
    let show = |text: String| {
        if !settings.json {
            println!("{text}");
        }
    };
    if !settings.build_peers {
        show(report::heading(plugin, settings));
    }

    let (mut rows, mut errors) = (Vec::new(), Vec::new());
    for program in &programs {
        let outcome = if settings.build_peers {
            builder.peers(program).map(|peers| show(report::peers_built(program, &peers)))
        } else {
            measure::measure(&builder, settings, program).map(|row| {
                show(report::row(&row));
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
    if settings.json {
        let conditions = report::conditions(plugin, settings);
        let all = json!({
            "conditions": conditions,
            "quick": settings.quick,
            "programs": rows,
            "sets": summaries,
            "errors": errors,
        });
        println!("{all:#}");
    } else if rows.len() > 1 {
        println!("\n{}", report::summaries(&summaries));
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
