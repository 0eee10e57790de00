//! Finds the schedules that a user gave for a function's nests.

use crate::names;
use polynest_llvm::{Analyses, Function};
use polynest_options::Options;
use polynest_script::{File, Section};
use std::collections::BTreeMap;
use std::path::Path;

/// Marks a function that has had its schedules. Later passes would number its loops differently.
pub const SCHEDULED: &str = "polynest.scheduled";

/// The schedule files that some functions name, each read once, less the sections for other sources.
pub struct Schedules(BTreeMap<String, Vec<Section>>);

impl Schedules {
    pub fn read<'o>(
        analyses: &Analyses,
        options: impl Iterator<Item = &'o Options>,
    ) -> Result<Schedules, String> {
        let (mut files, source) = (BTreeMap::new(), analyses.module().source_file());
        for path in options.map(|options| &options.schedule_file).filter(|path| !path.is_empty()) {
            if !files.contains_key(path) {
                let mut sections = File::read(path.as_ref())?.sections;
                let is_here = |end: &String| Path::new(&source).ends_with(end);
                sections.retain(|section| section.source.as_ref().is_none_or(is_here));
                files.insert(path.clone(), sections);
            }
        }
        Ok(Schedules(files))
    }

    pub fn of(&self, function: Function, options: &Options) -> Vec<&Section> {
        let Some(sections) = self.0.get(&options.schedule_file) else { return Vec::new() };
        let name = names::function(function);
        sections.iter().filter(|section| section.function == name).collect()
    }

    /// A section without a `file` line may be for another translation unit.
    pub fn check_functions_exist(&self, analyses: &Analyses) -> Result<(), String> {
        for (path, sections) in &self.0 {
            for section in sections.iter().filter(|section| section.source.is_some()) {
                let name = &section.function;
                if !analyses.functions().into_iter().any(|f| names::function(f) == *name) {
                    let message = format!(
                        "the schedule is stale: {} has no function {name}, or it was inlined",
                        analyses.module().source_file()
                    );
                    return Err(format!("{path}:{}", section.at.error(message)));
                }
            }
        }
        Ok(())
    }
}
