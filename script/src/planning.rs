//! From options, and perhaps an outline, to a plan that the checker has accepted.

use crate::Outline;
use polynest_model::text::Printer;
use polynest_model::{Node, Plan, Scop, Target};
use polynest_options::Options;
use polynest_schedule::{Refusal, Tuning};
use polynest_sets::Solver;
use polynest_verify::Fault;

#[derive(Debug, thiserror::Error)]
pub enum Failure {
    #[error("{0}")]
    Refused(Refusal),
    #[error("it is past the limit on operations (option 'max-operations')")]
    Budget,
    #[error("its numbers are too large for the model")]
    Overflow,
    #[error("{0}")]
    Wrong(Fault),
    #[error("{0} cannot be packed at that loop")]
    Unpacked(String),
    #[error("'parallel' needs option 'parallel', with which the program links to OpenMP")]
    NoThreads,
}

impl From<polynest_sets::Error> for Failure {
    fn from(error: polynest_sets::Error) -> Failure {
        match error {
            polynest_sets::Error::Budget => Failure::Budget,
            polynest_sets::Error::Failed => Failure::Overflow,
        }
    }
}

impl Failure {
    /// The message for a user whose schedule this is.
    pub fn of_schedule(&self, nest: &str) -> String {
        let verdict = match self {
            Failure::Wrong(Fault::Dependence(_) | Fault::Stale(_)) => "is illegal",
            _ => "cannot be followed",
        };
        format!("the schedule for {nest} {verdict}: {self}")
    }
}

/// The planner's own plan. `solver` holds what is left of the nest's budget.
pub fn plan(
    scop: &Scop,
    target: &Target,
    options: &Options,
    solver: &Solver,
) -> Result<Plan, Failure> {
    let make = |tuning: &Tuning| polynest_schedule::plan(scop, target, tuning, solver);
    let first = checked(scop, options, solver, make)?;
    let fits = first.scratch(scop).fits;
    if fits.is_true() {
        return Ok(first);
    }
    // With a solver of its own, a plan for huge sizes cannot cost the nest the one that it has.
    let own = Solver::new(solver.budget());
    let in_strips = checked(scop, options, &own, |tuning| {
        polynest_schedule::plan_in_strips(scop, target, tuning, &own, &first)
    });
    solver.spend((solver.budget() - own.budget()) as usize);
    match in_strips {
        second if fits.is_false() => second,
        Ok(second) => Ok(first.unless_too_large(fits, second)),
        Err(wrong @ Failure::Wrong(_)) => Err(wrong),
        Err(_) => Ok(first),
    }
}

/// The planner's own plan, even if it expects no gain.
pub fn plan_regardless(scop: &Scop, target: &Target, options: &Options) -> Result<Plan, Failure> {
    let attempt = |options| plan(scop, target, options, &Solver::new(options.max_operations));
    match attempt(options) {
        Err(Failure::Refused(Refusal::NoGain(_))) => {
            attempt(&Options { force: true, ..options.clone() })
        }
        outcome => outcome,
    }
}

pub fn plan_outline(
    scop: &Scop,
    target: &Target,
    options: &Options,
    outline: &Outline,
) -> Result<Plan, Failure> {
    if !options.parallel && outline.levels().any(|level| level.parallel) {
        return Err(Failure::NoThreads);
    }
    let solver = Solver::new(options.max_operations);
    let follow =
        |tuning: &Tuning| polynest_schedule::follow(scop, target, tuning, &solver, outline);
    let plan = checked(scop, options, &solver, follow)?;
    let nodes = plan.root.descendants();
    let is_packed = |id| nodes.iter().any(|node| matches!(node, Node::Pack(p) if p.value == id));
    match outline.levels().flat_map(|level| &level.packs).find(|&&id| !is_packed(id)) {
        Some(&operand) => Err(Failure::Unpacked(Printer(scop).expr(operand))),
        None => Ok(plan),
    }
}

fn checked(
    scop: &Scop,
    options: &Options,
    solver: &Solver,
    make: impl FnOnce(&Tuning) -> Result<Plan, Refusal>,
) -> Result<Plan, Failure> {
    let bound = |option: u64| option.min(1 << 20) as i32;
    solver.set_scheduler(polynest_isl::Scheduler {
        max_coefficient: bound(options.isl_max_coefficient),
        max_constant: bound(options.isl_max_constant),
        maximize_bands: options.isl_maximize_bands,
        whole_component: options.isl_whole_component,
    });
    let plan = make(&tuning(options));
    solver.status()?;
    let plan = plan.map_err(Failure::Refused)?;
    let verdict = polynest_verify::verify(scop, &plan, solver);
    solver.status()?;
    verdict.map_err(Failure::Wrong).map(|()| plan)
}

fn tuning(options: &Options) -> Tuning {
    let size = |option: u64, most: u64| (option > 0).then_some(option.min(most) as i64);
    Tuning {
        force: options.force,
        parallel: options.parallel,
        no_fusion: !options.fusion,
        rows: size(options.tile_rows, 32),
        vectors: size(options.tile_vectors, 16),
        stream_tile: size(options.stream_tile, 4000),
        vector_tile: size(options.vector_tile, 1 << 20),
        time_tile: size(options.time_tile, 4000),
        max_emitted: options.max_emitted.try_into().ok(),
    }
}
