//! Binds and links the static isl from LLVM's Polly package.

use std::{env, path::PathBuf, process::Command};

fn llvm_config(flag: &str) -> String {
    let tool = env::var("LLVM_CONFIG").unwrap_or_else(|_| "llvm-config-22".into());
    let output = Command::new(&tool).arg(flag).output();
    let output = output.unwrap_or_else(|error| panic!("cannot run {tool} (llvm-22-dev): {error}"));
    String::from_utf8_lossy(&output.stdout).trim().into()
}

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    println!("cargo::rerun-if-env-changed=LLVM_CONFIG");
    println!("cargo::rustc-link-search=native={}", llvm_config("--libdir"));
    println!("cargo::rustc-link-lib=static=PollyISL");
    let headers = ["ctx", "options", "val", "mat", "space", "aff", "set", "union_set", "union_map"];
    let headers = headers.iter().chain(&["schedule", "schedule_node", "map", "constraint"]);
    let source: String = headers.map(|name| format!("#include <isl/{name}.h>\n")).collect();
    bindgen::builder()
        .header_contents("isl.h", &source)
        .clang_arg(format!("-I{}/polly", llvm_config("--includedir")))
        .allowlist_function("isl_.*")
        .allowlist_var("ISL_ON_ERROR_.*")
        .prepend_enum_name(false)
        .layout_tests(false)
        .generate_comments(false)
        .generate()
        .expect("the isl headers of libpolly-22-dev")
        .write_to_file(PathBuf::from(env::var("OUT_DIR").expect("set by cargo")).join("isl.rs"))
        .expect("a writable OUT_DIR");
}
