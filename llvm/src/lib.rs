//! Safe handles over the LLVM that loaded the plugin.

mod handles;

pub use handles::{Block, Function, Module, Type, Value};
