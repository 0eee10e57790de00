//! Tells `src/main.rs` where the plugin is, so that it can embed it: `cargo install` installs only
//! executables.
//!
//! The plugin is an ordinary dependency. Cargo therefore compiles it once, and links it before it
//! compiles the command.

use std::{env, fs::File, io, path::PathBuf};

fn main() -> io::Result<()> {
    let out = PathBuf::from(env::var_os("OUT_DIR").expect("cargo sets OUT_DIR"));
    let profile = out.ancestors().nth(3).expect("OUT_DIR is <profile>/build/<package>/out");
    let plugin = profile.join("deps/libpolynest.so");
    println!("cargo::rustc-env=POLYNEST_BUILT_PLUGIN={}", plugin.display());
    println!("cargo::rerun-if-changed=build.rs");

    // `cargo check` links nothing, yet `include_bytes!` needs a file. A real build replaces the
    // empty one.
    match File::create_new(plugin) {
        Err(error) if error.kind() != io::ErrorKind::AlreadyExists => Err(error),
        _ => Ok(()),
    }
}
