//! Chooses how to run a nest. Knows no LLVM, and is a pure function.
//!
//! Planning is one recursion over [`Work`], a set of statement instances. Each transformation
//! looks at the work, and either passes or wraps a loop or a sequence around smaller work.

mod accumulation;
mod axes;
mod band;
mod baseline;
mod blocking;
mod buffers;
mod cost;
mod dependences;
mod estimate;
mod fusion;
mod lockstep;
mod packing;
mod profit;
mod rating;
mod script;
mod shape;
mod size;
mod skewing;
mod strips;
mod tiling;
mod tree;
mod versions;
mod wavefront;
mod work;

pub use dependences::{Dependence, dependences};
pub use script::{Level, Outline, Placement, follow};
pub use strips::plan_in_strips;

use polynest_model::*;
use polynest_sets::Solver;
use std::cell::{Cell, RefCell};
use std::fmt;
use work::Work;

/// What the user may set.
#[derive(Clone, Default, Debug)]
pub struct Tuning {
    /// Transform whatever is legal, at any size.
    pub force: bool,
    pub parallel: bool,
    /// Keep statements apart wherever that is legal.
    pub no_fusion: bool,
    /// Each of the rest replaces the planner's own choice.
    pub rows: Option<i64>,
    pub vectors: Option<i64>,
    /// Cache tile sizes: along the streamed loop, along the vector loop, and in time.
    pub stream_tile: Option<i64>,
    pub vector_tile: Option<i64>,
    pub time_tile: Option<i64>,
    /// The most operations that the plan may expand to.
    pub max_emitted: Option<usize>,
}

#[derive(Clone, Copy, PartialEq, Debug)]
pub enum Refusal {
    /// The estimated speed-up, which is too small.
    NoGain(f64),
    NoOrder,
    NoHeap,
    TooLarge,
}

type Planned = Result<Node, Refusal>;

struct Planner<'a> {
    scop: &'a Scop,
    solver: &'a Solver,
    target: &'a Target,
    tuning: &'a Tuning,
    /// What is known of parameters.
    context: Cond,
    dependences: Vec<Dependence>,
    /// Each statement's write, then its reads.
    accesses: Vec<Vec<&'a Access>>,
    /// The estimated number of instances of the busiest statement.
    total: f64,
    oversized: strips::Oversized,
    steps: RefCell<Vec<String>>,
    estimates: RefCell<Vec<estimate::Estimate>>,
    /// Calls of the recursion left, which bounds time and code size.
    fuel: Cell<usize>,
}

pub fn plan(
    scop: &Scop,
    target: &Target,
    tuning: &Tuning,
    solver: &Solver,
) -> Result<Plan, Refusal> {
    let planner = Planner::new(scop, target, tuning, solver, scop.context.clone());
    let work = planner.whole();
    planner.check_potential(&work)?;
    let root = planner.guarded(work, &|work| planner.plan(work))?;
    let root = planner.with_short_version(root)?;
    planner.finish(root)
}

impl<'a> Planner<'a> {
    fn new(
        scop: &'a Scop,
        target: &'a Target,
        tuning: &'a Tuning,
        solver: &'a Solver,
        context: Cond,
    ) -> Self {
        let mut planner = Planner {
            scop,
            solver,
            target,
            tuning,
            context,
            dependences: dependences(scop, solver),
            accesses: (0..scop.statements.len()).map(|id| scop.accesses(id)).collect(),
            total: 0.0,
            oversized: strips::Oversized::default(),
            steps: RefCell::default(),
            estimates: RefCell::default(),
            fuel: Cell::new(600),
        };
        let whole = planner.whole();
        planner.total = whole.main().volume;
        planner
    }

    fn plan(&self, work: Work) -> Planned {
        self.fuel.set(self.fuel.get().checked_sub(1).ok_or(Refusal::TooLarge)?);
        if !self.solver.afford(work.pieces.len() + work.edges.len()) {
            return Err(Refusal::TooLarge);
        }
        if work.pieces.is_empty() {
            return Ok(Node::EMPTY);
        }
        if work.tile.is_some() {
            return self.lockstep(work);
        }
        if let Some(planned) = self.strip_temporaries(&work).or_else(|| self.accumulate(&work)) {
            return planned;
        }
        let groups = self.components(&work);
        if groups.len() > 1 {
            return self.distribute(work, groups);
        }
        let transformations = [
            Self::split_at_pivot,
            Self::block_and_split,
            Self::tile_time,
            Self::tile_registers,
            Self::wavefront,
        ];
        let mut work = work;
        for transformation in transformations {
            if let Some(planned) = transformation(self, &mut work) {
                return planned;
            }
        }
        self.descend(work)
    }

    fn note(&self, step: String) {
        let mut steps = self.steps.borrow_mut();
        if !steps.contains(&step) {
            steps.push(step);
        }
    }
}

impl fmt::Display for Refusal {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Refusal::NoGain(gain) => {
                write!(
                    f,
                    "no schedule is clearly faster than the loops as written (estimated {gain:.2}x)"
                )
            }
            Refusal::NoOrder => write!(f, "no loop order was found for its dependences"),
            Refusal::NoHeap => {
                write!(
                    f,
                    "it needs scratch memory, and this function may not ask the system for any"
                )
            }
            Refusal::TooLarge => {
                write!(f, "it is past the limit on emitted instructions (option 'max-emitted')")
            }
        }
    }
}
