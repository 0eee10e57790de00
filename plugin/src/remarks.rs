//! Tells the user, for each nest, what was done or why not.

use polynest_llvm::{Analyses, Block, Location, RemarkKind};
use polynest_model::text::Printer;
use polynest_model::{Plan, Scop};
use polynest_schedule::Refusal;
use polynest_scop::{Decline, Nest, user_location};
use polynest_script::Failure;

/// Why a nest stays as it is.
pub struct Miss<'m> {
    /// Its sort, in optimization records.
    pub name: String,
    pub message: String,
    at: Option<Location<'m>>,
}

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
            miss.name,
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

impl Miss<'_> {
    pub fn new(name: &str, message: String) -> Self {
        Miss { name: name.into(), message, at: None }
    }

    /// The line of the cause.
    pub fn line(&self) -> Option<u32> {
        self.at.map(|cause| user_location(cause).line()).filter(|&line| line != 0)
    }

    pub fn internal(message: String) -> Self {
        Miss::new("Internal", format!("internal error, please report it: {message}"))
    }
}

impl<'m> From<Decline<'m>> for Miss<'m> {
    fn from(Decline { reason, at }: Decline<'m>) -> Self {
        Miss {
            name: reason.name(),
            message: reason.to_string(),
            at: at.and_then(|at| at.location()),
        }
    }
}

impl From<Refusal> for Miss<'_> {
    fn from(refusal: Refusal) -> Self {
        Miss::new(
            if matches!(refusal, Refusal::NoGain(_)) { "NoGain" } else { "NoPlan" },
            refusal.to_string(),
        )
    }
}

impl From<Failure> for Miss<'_> {
    fn from(failure: Failure) -> Self {
        match failure {
            Failure::Refused(refusal) => refusal.into(),
            Failure::Budget | Failure::Overflow => Miss::new("Limit", failure.to_string()),
            _ => Miss::internal(format!("the plan is wrong: {failure}")),
        }
    }
}
