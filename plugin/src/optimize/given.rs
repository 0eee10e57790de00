//! Nests for which the user gave a schedule. Whatever goes wrong with one is a compiler error.

use super::*;
use polynest_script::Error;
use polynest_script::jscop::Jscop;

impl<'a, 'm> Optimizer<'a, 'm> {
    /// The section for the last of some siblings, and how many loops it takes together.
    pub(super) fn section_for(&self, loops: &[LoopId]) -> Option<(&'a Section, usize)> {
        self.sections.iter().find_map(|&section| {
            let names = |&count: &usize| {
                names::path(self.source.cfg, &loops[loops.len() - count..]) == section.path
            };
            Some((section, (1..=loops.len()).find(names)?))
        })
    }

    /// Whether a section is for a loop within this one.
    pub(super) fn has_section_inside(&self, id: LoopId) -> bool {
        let prefix = || names::path(self.source.cfg, &[id]) + ".";
        self.sections.iter().any(|section| section.path.starts_with(&prefix()))
    }

    /// Returns whether the function changed.
    pub(super) fn follow_section(&mut self, section: &'a Section, loops: &[LoopId]) -> bool {
        self.sections.retain(|other| other.at != section.at);
        let outcome = self.try_section(section, loops);
        outcome.inspect_err(|error| self.reject(error)).unwrap_or(false)
    }

    fn try_section(&mut self, section: &Section, loops: &[LoopId]) -> Result<bool, Error> {
        let (cfg, options) = (self.source.cfg, section.options(self.options));
        let refuse = |why: &str| {
            section
                .at
                .error(format!("the schedule for {} cannot be followed: {why}", section.name()))
        };
        let nests = loops.iter().map(|&id| Nest::of(cfg, id));
        let nest = nests.reduce(|joined, next| joined?.followed_by(cfg, &next?)).flatten();
        let nest = nest.ok_or_else(|| refuse("the loops do not run one right after another"))?;
        let lifted = admit::function(self.function, self.source.analyses, &options)
            .and_then(|()| guarded(|| self.lift(&nest, &Solver::new(options.max_operations))));
        let lifted = match lifted {
            Err(miss) if matches!(miss.sort, Sort::Filter | Sort::Attribute) => {
                return Ok(self.decline(&nest, None, miss));
            }
            lifted => lifted.map_err(|miss| refuse(&miss.message))?,
        };
        if !options.optimize {
            section.outline(&lifted.scop)?;
            let miss = Miss::new(Sort::Filter, "its schedule has 'set no-optimize'".into());
            return Ok(self.decline(&nest, Some(&lifted), miss));
        }
        let plan = catch_panic(|| section.plan(&lifted.scop, &self.target, &options));
        let plan = plan.map_err(|panic| refuse(&Miss::internal(panic).message))??;
        match self.install(&nest, &lifted, &plan, &options) {
            Ok(()) => Ok(true),
            // That depends on the processor, so it is no mistake in the schedule.
            Err(miss) if miss.sort == Sort::Stack => Ok(self.decline(&nest, Some(&lifted), miss)),
            Err(miss) => Err(refuse(&miss.message)),
        }
    }

    /// Reports the sections that no nest took.
    pub(super) fn reject_unused_sections(&self) {
        let cfg = self.source.cfg;
        for section in &self.sections {
            let nests = (0..cfg.loops.len()).filter(|&id| cfg.loops[id].height > 1);
            let nests: Vec<_> = nests.map(|id| names::path(cfg, &[id])).collect();
            self.reject(&section.at.error(format!(
                "the schedule is stale: {} has no nest {} of its own; its nests are [{}]",
                section.function,
                section.path,
                nests.join(", ")
            )));
        }
    }

    fn reject(&self, error: &Error) {
        self.source.analyses.error(&format!("{}:{error}", self.options.schedule_file));
    }

    /// The plan for a nest's JSCoP file, if there is one with a new schedule.
    pub(super) fn imported(&self, nest: &Nest<'m>, scop: &Scop) -> Option<Result<Plan, Miss<'m>>> {
        let folder = Some(&self.options.import_jscop).filter(|folder| !folder.is_empty())?;
        let name = self.stable_name(nest);
        let path = Some(export::jscop_path(folder, &name)).filter(|path| path.exists())?;
        let plan = Jscop::read(&path).and_then(|file| {
            let plan = |outline| {
                polynest_script::plan_outline(scop, &self.target, self.options, &outline)
                    .map_err(|failure| failure.of_schedule(&name))
            };
            let plan = file.outline(scop).and_then(|outline| outline.map(plan).transpose());
            plan.map_err(|error| format!("{}: {error}", path.display()))
        });
        let plan = plan.inspect_err(|error| self.source.analyses.error(error));
        plan.map_err(|error| Miss::new(Sort::NoPlan, error)).transpose()
    }
}
