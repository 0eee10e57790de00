//! The names by which users refer to nests.

use polynest_llvm::Function;
use polynest_scop::{Cfg, LoopId};

/// The symbol name, less what changes from build to build: ThinLTO's suffix and Rust's hashes.
pub fn function(function: Function) -> String {
    let symbol = function.name();
    let symbol = symbol.split(".llvm.").next().unwrap_or_default();
    format!("{:#}", rustc_demangle::demangle(symbol))
}

/// Where neighbouring loops lie in their function: `2`, `2.1` inside that, or `1-3`.
///
/// Only the order of loops counts, so the path is the same with and without debug information.
pub fn path(cfg: &Cfg, loops: &[LoopId]) -> String {
    let mut ordinals: Vec<_> =
        cfg.ancestors(Some(loops[0])).map(|id| ordinal(cfg, id).to_string()).collect();
    ordinals.reverse();
    match loops {
        [_, .., last] => format!("{}-{}", ordinals.join("."), ordinal(cfg, *last)),
        _ => ordinals.join("."),
    }
}

fn ordinal(cfg: &Cfg, id: LoopId) -> usize {
    cfg.loops[..=id].iter().filter(|other| other.parent == cfg.loops[id].parent).count()
}
