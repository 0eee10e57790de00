//! The `polynest` command, with the real compilers and build tools.

mod bench;
mod build_systems;
mod caching;
#[path = "../common/mod.rs"]
mod common;
mod doctor;
mod experiments;
mod explain;
mod jscop;
mod packages;
mod report;
mod stored;
mod tune;
mod wrappers;

use common::Sandbox;

/// A folder with the matrix product of the examples in `product.c`.
fn with_product() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.copy("examples/product.c", "product.c");
    sandbox
}

/// A folder with the files of the tutorial.
fn experiment() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.copy("examples/experiment/.", "");
    sandbox
}

/// The line that a run of an example prints about its result.
fn hash(stdout: &str) -> &str {
    stdout.lines().find(|line| line.starts_with("hash ")).expect("the program prints a hash")
}
