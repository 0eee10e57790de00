//! `polynest report`: one page that draws what `explain` tells.
//!
//! The modules here work out coordinates. All markup is in the templates, which escape every text.

mod arrows;
mod plane;
mod route;
mod tiles;
mod tree;

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Result;
use clap::Args;
use polynest_model::Record;
use serde::Serialize;

use crate::explain::Input;
use crate::explain::nest::Nest;
use crate::explain::source::Sources;
use crate::plugin::Plugin;
use crate::{files, markup};

#[derive(Args)]
pub struct Settings {
    #[command(flatten)]
    input: Input,
    /// The page to write
    #[arg(short, long, default_value = "report.html", value_name = "FILE")]
    output: PathBuf,
    /// Also write the dependence graphs, for Graphviz
    #[arg(long, value_name = "FILE")]
    dot: Option<PathBuf>,
}

#[derive(Serialize)]
struct Page {
    title: String,
    sections: Vec<Section>,
    /// The whole source file, if a nest lies in it.
    listing: Vec<Listed>,
}

#[derive(Serialize)]
struct Section {
    place: String,
    nest: Nest,
    spaces: Vec<Space>,
    tree: Option<tree::Tree>,
}

/// The pictures of one plane of the iteration space.
#[derive(Serialize)]
struct Space {
    across: String,
    down: String,
    statements: Vec<String>,
    arrows: Option<arrows::Picture>,
    tiles: Vec<tiles::Picture>,
}

#[derive(Serialize)]
struct Listed {
    text: String,
    /// The sections whose nests start here, counted from 0.
    starts: Vec<usize>,
    /// Whether the innermost nest around it was optimized.
    optimized: Option<bool>,
}

pub fn run(plugin: &Plugin, settings: &Settings) -> Result<ExitCode> {
    let unit = settings.input.unit()?;
    let outputs = [("page.html", Some(&settings.output)), ("graph.dot", settings.dot.as_ref())];
    let outputs: Vec<_> =
        outputs.into_iter().filter_map(|(name, path)| Some((name, path?))).collect();
    for (_, path) in &outputs {
        files::check_distinct(path, &unit.source)?;
    }
    let (records, mut sources) = (settings.input.records(&unit, plugin)?, Sources::default());
    let sections: Vec<_> = records.iter().map(|record| section(record, &mut sources)).collect();
    let title = unit.source.display().to_string();
    let page = Page { listing: listing(&title, &sections, &mut sources), title, sections };

    for (name, path) in outputs {
        files::write(path, &markup::render(name, &page)?)?;
    }
    Ok(ExitCode::SUCCESS)
}

fn section(record: &Record, sources: &mut Sources) -> Section {
    let nest = Nest::new(record, sources);
    let (mut spaces, mut tree) = (Vec::new(), None);
    if let (Some(scop), Some(model)) = (&record.scop, &nest.model) {
        let dependences = model.dependences.as_deref().unwrap_or_default();
        for plane in plane::planes(scop) {
            let [down, across] = plane.names();
            spaces.push(Space {
                across,
                down,
                statements: plane.statements.iter().map(|id| format!("S{id}")).collect(),
                arrows: arrows::draw(&plane, dependences),
                tiles: record.plan.iter().flat_map(|plan| tiles::draw(&plane, plan)).collect(),
            });
        }
        spaces.retain(|space| space.arrows.is_some() || !space.tiles.is_empty());
        tree = record.plan.as_ref().map(|plan| tree::draw(scop, plan));
    }
    Section { place: nest.outcome.place(), nest, spaces, tree }
}

fn listing(file: &str, sections: &[Section], sources: &mut Sources) -> Vec<Listed> {
    let nests = sections.iter().map(|section| &section.nest).enumerate();
    let nests: Vec<(usize, &Nest)> = nests.filter(|(_, nest)| nest.outcome.file == file).collect();
    // An inner nest comes later, and replaces the outer one.
    let optimized: BTreeMap<usize, bool> = nests
        .iter()
        .flat_map(|(_, nest)| nest.source.iter().map(|line| (line.number, nest.outcome.optimized)))
        .collect();
    let lines = if nests.is_empty() { &[] } else { sources.lines(file) };
    let listed = (1..).zip(lines).map(|(number, text)| Listed {
        text: text.clone(),
        starts: nests.iter().filter(|n| n.1.outcome.line as usize == number).map(|n| n.0).collect(),
        optimized: optimized.get(&number).copied(),
    });
    listed.collect()
}
