//! The checker accepts right plans and rewrites, refuses wrong ones, and agrees with running them.

mod build;
mod contents;
mod interpreter;
mod mutants;
mod random;
mod rewrites;
mod samples;
mod shares;
