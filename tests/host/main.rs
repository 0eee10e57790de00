//! The plugin inside the real clang, flang, opt, lld and rustc.

mod builds;
mod canonicalize;
#[path = "../common/mod.rs"]
mod common;
mod loading;
mod nests;
mod options;
mod phases;
mod support;
