//! Tells the user, for each nest, what was done or why not.

use crate::miss::Miss;
use polynest_llvm::{Analyses, Block, Location, RemarkKind};
use polynest_model::text::Printer;
use polynest_model::{Plan, Scop};
use polynest_scop::{Nest, user_location};

/// Nests are visited last to first, so their remarks wait here to come out in source order.
pub struct Remarks<'a, 'm> {
    analyses: &'a Analyses<'m>,
    waiting: Vec<(RemarkKind, String, String, Block<'m>, Option<Location<'m>>)>,
}

impl<'a, 'm> Remarks<'a, 'm> {
    pub fn new(analyses: &'a Analyses<'m>) -> Self {
        Remarks { analyses, waiting: Vec::new() }
    }

    pub fn optimized(
        &mut self,
        nest: &Nest<'m>,
        at: Option<Location<'m>>,
        scop: &Scop,
        plan: &Plan,
    ) {
        if self.analyses.wants_remarks() {
            let printer = Printer(scop);
            let model = format!(
                "model and plan:\n{}run if {}\n{}",
                printer.scop(),
                printer.cond(&plan.worthwhile),
                printer.plan(plan)
            );
            let steps = if plan.steps.is_empty() {
                "loops regenerated".into()
            } else {
                plan.steps.join(", ")
            };
            let done = format!("optimized: {steps} (estimated {:.1}x)", plan.gain);
            self.waiting.push((RemarkKind::Analysis, "Plan".into(), model, nest.header(), at));
            self.waiting.push((RemarkKind::Passed, "Optimized".into(), done, nest.header(), at));
        }
    }

    pub fn missed(&mut self, nest: &Nest<'m>, at: Option<Location<'m>>, miss: Miss<'m>) {
        let cause = miss.line().map_or(String::new(), |line| format!("at line {line}, "));
        self.waiting.push((
            RemarkKind::Missed,
            miss.sort.to_string(),
            format!("not optimized: {cause}{}", miss.message),
            nest.header(),
            at,
        ));
    }

    pub fn emit(&mut self) {
        for (kind, name, message, block, at) in self.waiting.drain(..).rev() {
            self.analyses.remark(kind, &name, &message, block, at.map(user_location));
        }
    }
}
