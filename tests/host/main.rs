//! The plugin inside the real clang, flang, opt, lld and rustc.

mod aarch64;
mod builds;
mod canonicalize;
#[path = "../common/mod.rs"]
mod common;
mod compare;
mod footprint;
mod generated;
mod ir;
mod jscop;
mod limits;
mod loading;
mod nests;
mod options;
mod phases;
mod safety;
mod schedules;
mod support;
mod targets;
mod threads;
