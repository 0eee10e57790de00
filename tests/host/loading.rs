//! Loading the plugin: into the wrong LLVM, twice, and with nothing but the host's symbols.

use crate::support::*;
use std::collections::HashSet;
use std::fs;

#[test]
fn another_llvm_gets_one_line() {
    let sandbox = programs();
    let files = || fs::read_dir(sandbox.path("")).unwrap().count();
    let before = files();
    let message = sandbox.fail("clang-19 -fpass-plugin=./plugin.so -O3 -c product.c");
    assert_eq!(message.lines().count(), 1, "{message}");
    assert!(message.contains("needs LLVM 22.1") && message.contains("on LLVM 19."), "{message}");
    assert_eq!(files(), before, "a partial output was left behind");
}

#[test]
fn a_plugin_named_twice_acts_once() {
    let sandbox = programs();
    fs::copy(sandbox.path("plugin.so"), sandbox.path("copy.so")).unwrap();
    for second in ["plugin.so", "copy.so"] {
        let compile = format!("{CLANG} -fpass-plugin=./{second} {LOG} -O3 -c product.c");
        assert_eq!(sandbox.run(&compile).runs(), [1, 1], "{second}");
        let with_option = sandbox.run(&format!("{compile} -mllvm -polynest=no-canonicalize"));
        assert_eq!(with_option.runs(), [0, 1], "{second}");
    }
}

#[test]
fn llvm_comes_from_the_host_and_isl_does_not() {
    let sandbox = programs();
    let libraries = sandbox.run("llvm-readelf-22 --needed-libs plugin.so").stdout;
    assert!(!libraries.contains("libLLVM") && !libraries.contains("libisl"), "{libraries}");
    let exported = symbols(&sandbox, "--defined-only plugin.so");
    assert_eq!(exported, HashSet::from(["llvmGetPassPluginInfo".to_owned()]));
    let imported = symbols(&sandbox, "--undefined-only plugin.so");
    assert!(!imported.iter().any(|name| name.starts_with("isl_")));
}

/// A missing symbol would not show at load time, because the shim's references are weak.
#[test]
fn every_host_has_the_symbols_that_the_plugin_uses() {
    let sandbox = programs();
    let mut needed = symbols(&sandbox, "--undefined-only plugin.so");
    needed.retain(|name| name.to_lowercase().contains("llvm"));
    assert!(!needed.is_empty());
    let system = sandbox.run("llvm-config-22 --libdir").stdout.trim().to_owned();
    let rust = format!("{}/lib", sandbox.run("rustc --print sysroot").stdout.trim());
    for folder in [system, rust] {
        let mut files = fs::read_dir(&folder).unwrap().map(|file| file.unwrap().path());
        let llvm = files.find(|file| file.to_string_lossy().contains("/libLLVM.so.22")).unwrap();
        let defined = symbols(&sandbox, &format!("--defined-only {}", llvm.display()));
        assert_eq!(&needed - &defined, HashSet::new(), "missing in {folder}");
    }
}

fn symbols(sandbox: &Sandbox, query: &str) -> HashSet<String> {
    let names = sandbox.run(&format!("llvm-nm-22 --dynamic --no-sort -j {query}")).stdout;
    names.lines().map(|name| name.split('@').next().unwrap().to_owned()).collect()
}
