//! What is exported of a nest.

use super::*;
use polynest_model::{Missed, Record};

impl<'m> Optimizer<'_, 'm> {
    pub(super) fn export(
        &self,
        nest: &Nest<'m>,
        scop: Option<&Scop>,
        outcome: Result<&Plan, &Miss>,
    ) {
        if !export::is_wanted(self.options) {
            return;
        }
        let (analyses, function) = (self.source.analyses, self.function.name());
        let at = self.location(nest).map(user_location);
        let record = Record {
            version: Record::VERSION,
            name: self.stable_name(nest),
            function,
            module: analyses.module().source_file(),
            file: at.map(|at| at.file()).unwrap_or_default(),
            line: at.map_or(0, |at| at.line()),
            column: at.map_or(0, |at| at.column()),
            target: self.target,
            scop: scop.cloned(),
            plan: outcome.ok().cloned(),
            miss: outcome.err().map(|miss| Missed {
                sort: miss.sort.to_string(),
                message: miss.message.clone(),
                line: miss.line(),
            }),
        };
        if let Err(error) = export::write(self.options, &record) {
            analyses.error(&error);
        }
    }
}
