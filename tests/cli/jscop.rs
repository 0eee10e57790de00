//! The JSCoP files that Polly exports and imports.

use std::fs;

use crate::common::{Sandbox, assert_contains};
use crate::{experiment, hash};

const POLLY: &str = "clang-22 -O3 -mllvm -polly -mllvm -polly-process-unprofitable";

/// The file that Polly exports for the kernel, with or without its own optimization.
fn from_polly(sandbox: &Sandbox, optimizer: &str) -> String {
    let flags = format!("-mllvm -polly-export -mllvm -polly-optimizer={optimizer}");
    let log = sandbox.run(&format!("{POLLY} {flags} -mllvm -polly-only-func=kernel -c product.c"));
    log.stderr.split('\'').find(|word| word.ends_with(".jscop")).unwrap().into()
}

#[test]
fn pollys_files_are_explained() {
    let sandbox = experiment();
    let explain = |optimizer| {
        sandbox.run(&format!("polynest explain {}", from_polly(&sandbox, optimizer))).stdout
    };
    assert_contains(&explain("none"), "register tiles");
    assert_contains(&explain("isl"), "transformed already");
    sandbox.write("bad.jscop", "{ \"context\": \n 3 }");
    assert_contains(&sandbox.fail("polynest explain bad.jscop"), "at line 2 column 2");
}

#[test]
fn polly_imports_a_file_that_was_rescheduled() {
    let sandbox = experiment();
    let file = from_polly(&sandbox, "none");
    let message = sandbox.fail(&format!("polynest reschedule {file} backwards.schedule"));
    assert_contains(&message, "backwards.schedule:3:6: the schedule for kernel/1 is illegal");

    // Polly's passes would change a nest with a sum between its import and its export.
    let source = fs::read_to_string(sandbox.path("product.c")).unwrap();
    sandbox.write("product.c", &source.replace("c[i * n + j] +=", "c[i * n + k] +="));
    let file = from_polly(&sandbox, "none");
    sandbox.write("s", "polynest-schedule 1\nnest any/1\ninterchange i0 i1\ntile i2 24");
    sandbox.run(&format!("polynest reschedule {file} s -o {file}"));
    let text = fs::read_to_string(sandbox.path(&file)).unwrap();
    assert_contains(&text, "[0, i1, 0, i0, 0, floor(");
    let flags = "-mllvm -polly-import -mllvm -polly-optimizer=none -mllvm -polly-only-func=kernel";
    let log = sandbox.run(&format!("{POLLY} {flags} product.c -o imported")).stderr;
    assert!(log.contains("Reading JScop") && !log.contains("could not"), "{log}");
    sandbox.run("clang-22 -O3 product.c -o plain");
    assert_eq!(hash(&sandbox.run("./imported 90").stdout), hash(&sandbox.run("./plain 90").stdout));
}
