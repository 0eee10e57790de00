//! The examples, built as their first lines say.

use crate::common::{Sandbox, assert_contains, assert_runs_fast, run};

fn with_examples() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.copy("examples", "examples");
    sandbox
}

fn configure(sandbox: &Sandbox, source: &str, compiler: &str) -> String {
    let package = sandbox.run("polynest path --cmake").stdout;
    let settings = format!("-DCMAKE_C_COMPILER={compiler} -DCMAKE_BUILD_TYPE=Release");
    format!("cmake -S {source} -B build {settings} '-DPolynest_DIR={}'", package.trim_end())
}

#[test]
fn make_optimizes() {
    let sandbox = with_examples();
    run(sandbox.command("make -B -C examples/make").env("POLYNEST_OPTIONS", "trace"));
    sandbox.assert_runs_fast("examples/make/product 200");
}

#[test]
fn cmake_optimizes() {
    let sandbox = with_examples();
    sandbox.run(&configure(&sandbox, "examples/cmake", "clang-22"));
    sandbox.run("cmake --build build");
    sandbox.assert_runs_fast("build/product 200");
}

#[test]
fn cmake_gives_the_plugin_to_the_link_of_a_library_s_user() {
    let sandbox = with_examples();
    sandbox.write("empty.c", "").write(
        "CMakeLists.txt",
        "cmake_minimum_required(VERSION 3.18)
         project(user C)
         find_package(Polynest REQUIRED)
         add_library(kernels STATIC examples/product.c)
         target_compile_options(kernels PRIVATE -flto=thin)
         polynest_optimize(kernels OPTIONS force trace)
         add_executable(user empty.c)
         target_link_libraries(user kernels -Wl,--lto-debug-pass-manager)",
    );
    sandbox.run(&configure(&sandbox, ".", "clang-22"));
    assert_contains(&sandbox.run("cmake --build build").stderr, "polynest-optimize");
}

#[test]
fn cmake_refuses_another_compiler() {
    let sandbox = with_examples();
    assert_contains(
        &sandbox.fail(&configure(&sandbox, "examples/cmake", "gcc")),
        "polynest needs clang 22",
    );
}

#[test]
fn meson_optimizes_under_thin_lto() {
    let sandbox = with_examples();
    let mut setup = sandbox
        .command("meson setup build examples/meson -Dwerror=true -Db_lto=true -Db_lto_mode=thin");
    run(setup.env("CC", "polynest cc"));
    run(sandbox.command("meson compile -C build").env("POLYNEST_OPTIONS", "trace"));
    sandbox.assert_runs_fast("build/product 200");
}

const CARGO_FLAGS: &str = "--release --manifest-path examples/cargo/Cargo.toml --target-dir target";

#[test]
fn cargo_optimizes() {
    let sandbox = with_examples();
    let mut cargo = sandbox.command(&format!("polynest cargo run {CARGO_FLAGS}"));
    assert_runs_fast(
        cargo.env("POLYNEST_OPTIONS", "trace").env("RUSTFLAGS", "-Ctarget-cpu=native"),
    );
}

#[test]
fn cargo_keeps_the_user_s_flags_and_rebuilds_when_options_change() {
    let sandbox = with_examples();
    sandbox.write(".cargo/config.toml", "build.rustflags = ['--cfg=mine']");
    let build = |options| {
        let mut cargo = sandbox.command(&format!("polynest cargo build --verbose {CARGO_FLAGS}"));
        run(cargo.env("POLYNEST_OPTIONS", options).env_remove("RUSTFLAGS")).stderr
    };
    let first = build("");
    assert_contains(&first, "--cfg=mine");
    assert_contains(&first, "-Zllvm-plugins=");
    assert_contains(&build(""), "Fresh");
    assert_contains(&build("force"), "Compiling");
}
