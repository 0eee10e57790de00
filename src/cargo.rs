//! `polynest cargo`: cargo with the plugin in every rustc that it runs.

use std::convert::Infallible;
use std::ffi::OsString;
use std::os::unix::process::CommandExt;
use std::process::Command;

use anyhow::{Context, Result};

use crate::language::Language;
use crate::plugin::{Link, Plugin};

/// Replaces this process with cargo.
pub fn exec(plugin: &Plugin, args: &[OsString]) -> Result<Infallible> {
    let mut cargo = Command::new("cargo");
    plugin.set_environment(&mut cargo, Language::Rust);
    // rustup reads `+toolchain` only in first place.
    let names_toolchain = args.first().is_some_and(|arg| arg.as_encoded_bytes().starts_with(b"+"));
    let (toolchain, args) = args.split_at(names_toolchain.into());
    cargo.args(toolchain).arg("-Zprofile-rustflags");

    // A profile's flags add to the user's own, where RUSTFLAGS would replace those of
    // `.cargo/config.toml`. Every other profile inherits from one of these two. A JSON array of
    // strings is also TOML.
    let flags = serde_json::to_string(&plugin.flags(Language::Rust, Link::ALL)?)?;
    for profile in ["dev", "release"] {
        cargo.arg("--config").arg(format!("profile.{profile}.rustflags={flags}"));
    }
    Err(cargo.args(args).exec()).context("cannot run cargo")
}
