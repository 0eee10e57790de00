//! Safe handles over the LLVM that loaded the plugin.

mod analyses;
mod attributes;
mod builder;
mod diagnostics;
mod handles;
mod host;
mod ir;
mod outline;
mod pass_builder;
mod platform;
#[expect(dead_code, reason = "only C++ makes the values of some enums")]
#[expect(clippy::enum_variant_names, reason = "C enums share one namespace")]
mod shim;
mod surgery;

pub use analyses::{Analyses, TargetFacts};
pub use builder::{Builder, SystemCall};
pub use diagnostics::RemarkKind;
pub use handles::{Block, Function, Location, Module, Type, Value};
pub use host::{attach, catch_panic, flag_values};
pub use ir::Kind;
pub use outline::{Outline, OutlineCall, OutlineLoop};
pub use pass_builder::{ExtensionPoint, Hooks, Level, PassBuilder, Phase, Pipeline};
pub use platform::Platform;
