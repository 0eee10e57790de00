//! Loop nests ([`Scop`]) and the ways to run them ([`Plan`]). Knows neither LLVM nor isl.

mod bound;
pub mod comparison;
mod cond;
mod demand;
mod expr;
pub mod fast_math;
mod index;
mod plan;
mod record;
mod reduction;
mod rewrite;
mod scop;
mod scratch;
mod symbols;
mod target;
pub mod text;

pub use cond::Cond;
pub use demand::{Demand, Harmless};
pub use expr::{Errno, Expr, ExprId, Exprs, Op, Operator, Predicate, Scalar};
pub use index::{Atom, Index, Monomial, Var, gcd};
pub use plan::{
    Axis, Extent, Kept, Layout, Loop, Node, Origin, Pack, Part, Plan, Run, Shape, Shares, Step,
    Tile,
};
pub use record::{Missed, Record};
pub use reduction::Fold;
pub use rewrite::{Privatization, Probe, Reordering, Rewritten, Witness};
pub use scop::{
    Access, Array, ArrayId, Assumption, Base, Check, Param, Region, Rows, Scop, Statement,
    StatementId,
};
pub use scratch::{BUFFER_ALIGNMENT, Scratch};
pub use symbols::demangle;
pub use target::Target;
