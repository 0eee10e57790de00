//! Why a nest stays as it is.

use polynest_llvm::Location;
use polynest_rewrite::Sparse;
use polynest_schedule::Refusal;
use polynest_scop::{Decline, Reason, user_location};
use polynest_script::Failure;
use std::fmt;

#[derive(Clone)]
pub struct Miss<'m> {
    pub sort: Sort,
    pub message: String,
    at: Option<Location<'m>>,
}

/// Its name appears in optimization records and exported files.
#[derive(Clone, PartialEq, Eq, Debug)]
pub enum Sort {
    /// An option or a schedule excludes the nest.
    Filter,
    Attribute,
    Target,
    Pragma,
    /// Lifting failed, for the reason of this name.
    NoModel(String),
    NoPlan,
    NoGain,
    Limit,
    /// The generated code would not fit a small stack.
    Stack,
    Internal,
}

impl fmt::Display for Sort {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Sort::NoModel(reason) => f.write_str(reason),
            sort => write!(f, "{sort:?}"),
        }
    }
}

impl Miss<'_> {
    pub fn new(sort: Sort, message: String) -> Self {
        Miss { sort, message, at: None }
    }

    /// The line of the cause.
    pub fn line(&self) -> Option<u32> {
        self.at.map(|cause| user_location(cause).line()).filter(|&line| line != 0)
    }

    pub fn internal(message: String) -> Self {
        Miss::new(Sort::Internal, format!("internal error, please report it: {message}"))
    }
}

impl<'m> From<Decline<'m>> for Miss<'m> {
    fn from(Decline { reason, at }: Decline<'m>) -> Self {
        let at = at.and_then(|at| at.location());
        if let Reason::Audit(_) = reason {
            return Miss { at, ..Miss::internal(reason.to_string()) };
        }
        Miss { sort: Sort::NoModel(reason.name()), message: reason.to_string(), at }
    }
}

impl From<Sparse> for Miss<'_> {
    fn from(sparse: Sparse) -> Self {
        Miss::new(Sort::NoModel("Sparse".into()), sparse.to_string())
    }
}

impl From<Refusal> for Miss<'_> {
    fn from(refusal: Refusal) -> Self {
        Miss::new(
            if matches!(refusal, Refusal::NoGain(_)) { Sort::NoGain } else { Sort::NoPlan },
            refusal.to_string(),
        )
    }
}

impl From<Failure> for Miss<'_> {
    fn from(failure: Failure) -> Self {
        match failure {
            Failure::Refused(refusal) => refusal.into(),
            Failure::Budget | Failure::Overflow => Miss::new(Sort::Limit, failure.to_string()),
            _ => Miss::internal(format!("the plan is wrong: {failure}")),
        }
    }
}
