//! The checker accepts right plans, refuses wrong ones, and agrees with running them.

mod build;
mod interpreter;
mod mutants;
mod random;
mod samples;
mod shares;
