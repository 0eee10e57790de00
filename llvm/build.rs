//! Compiles the C++ shim and generates its Rust declarations.

use std::env;
use std::error::Error;
use std::path::{Path, PathBuf};
use std::process::Command;

type Result<T> = std::result::Result<T, Box<dyn Error>>;

fn main() -> Result<()> {
    println!("cargo::rerun-if-changed=shim");
    println!("cargo::rerun-if-env-changed=LLVM_CONFIG");
    let out = PathBuf::from(env::var("OUT_DIR")?);
    let include = llvm_config("--includedir")?;

    let mut shim = cc::Build::new();
    shim.cpp(true).debug(false).opt_level(1);
    shim.files(["shim/passes.cpp", "shim/queries.cpp", "shim/recent.cpp"]);
    shim.flags(llvm_config("--cxxflags")?.split_whitespace());
    // rustc's LLVM is built without RTTI.
    shim.flags(["-fno-rtti", "-fvisibility=hidden", "-isystem", &include]);
    shim.compile("shim");

    // With weak references, loading into another LLVM gets as far as the version check.
    let objcopy = Path::new(&llvm_config("--bindir")?).join("llvm-objcopy");
    run(Command::new(objcopy)
        .args(["--wildcard", "--weaken-symbol=*llvm*", "--weaken-symbol=LLVM*"])
        .arg(out.join("libshim.a")))?;

    bindgen::builder()
        .header("shim/shim.h")
        .clang_arg(format!("-I{include}"))
        .allowlist_file("shim/shim.h")
        .allowlist_recursively(false)
        .rustified_enum("Polynest.*")
        .generate()?
        .write_to_file(out.join("shim.rs"))?;
    Ok(())
}

fn llvm_config(query: &str) -> Result<String> {
    run(Command::new(env::var_os("LLVM_CONFIG").unwrap_or("llvm-config-22".into())).arg(query))
}

fn run(command: &mut Command) -> Result<String> {
    let output = command.output().map_err(|error| {
        format!("cannot run {command:?}: {error}; install llvm-22-dev or set LLVM_CONFIG")
    })?;
    if !output.status.success() {
        return Err(format!("{command:?}: {}", String::from_utf8_lossy(&output.stderr)).into());
    }
    Ok(String::from_utf8(output.stdout)?.trim().to_owned())
}
