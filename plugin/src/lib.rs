//! The library that clang, flang, opt, lld and rustc load.

mod admit;
mod export;
mod miss;
mod names;
mod optimize;
mod passes;
mod phases;
mod remarks;
mod schedules;
mod settings;
mod target;

use polynest_llvm::PassBuilder;
use std::ffi::{c_char, c_void};
use std::io::Write;

/// LLVM's `PassPluginLibraryInfo`.
#[repr(C)]
pub struct PluginInfo {
    api_version: u32,
    name: *const c_char,
    version: *const c_char,
    register: extern "C" fn(PassBuilder),
    before_code_generation: *const c_void,
}

/// The entry point that LLVM looks up.
#[expect(unsafe_code, reason = "the host finds the plugin by this name")]
#[unsafe(no_mangle)]
pub extern "C" fn llvmGetPassPluginInfo() -> PluginInfo {
    polynest_llvm::attach();
    warn_of_distributed_back_end();
    PluginInfo {
        api_version: 2,
        name: c"polynest".as_ptr(),
        version: concat!(env!("CARGO_PKG_VERSION"), "\0").as_ptr().cast(),
        register,
        before_code_generation: std::ptr::null(),
    }
}

extern "C" fn register(builder: PassBuilder) {
    // A plugin that is named twice, or a second copy of it, is registered twice.
    if !builder.knows_pass(passes::OPTIMIZE) {
        builder.add_hooks(phases::Phases::default());
    }
}

/// clang 22 loads plugins there but never registers them, so no pass of ours could say this.
/// The flag may be in a response file.
fn warn_of_distributed_back_end() {
    let has_flag = |word: &str| {
        let file = word.strip_prefix('@').and_then(|path| std::fs::read(path).ok());
        file.as_deref().map_or(word.into(), String::from_utf8_lossy).contains("-fthinlto-index=")
    };
    if std::env::args_os().any(|word| has_flag(&word.to_string_lossy())) {
        let _ = writeln!(
            std::io::stderr(),
            "polynest: warning: clang 22 runs no plugin under -fthinlto-index; compile the sources \
             with option before-link, and leave the plugin out of this step"
        );
    }
}
