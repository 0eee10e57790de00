//! `polynest doctor`.

use crate::common::{assert_contains, fail, polynest};

#[test]
fn every_compiler_optimizes_its_sample() {
    let output = polynest().arg("doctor").output().unwrap();
    let report = String::from_utf8_lossy(&output.stdout);
    assert!(output.status.success(), "{report}");
    assert_eq!(report.lines().filter(|line| line.starts_with("ok ")).count(), 6, "{report}");
}

#[test]
fn says_how_to_mend_each_fault() {
    let faults =
        [("POLYNEST_CC", "clang-19"), ("POLYNEST_CXX", "g++"), ("POLYNEST_FC", "no-flang")];
    let report = fail(polynest().arg("doctor").envs(faults).env("POLYNEST_OPTIONS", "no-optimize"));
    assert_contains(&report, "FAILED   C: clang-19 has LLVM 19.");
    assert_contains(&report, "FAILED   C++: g++ is not built on LLVM");
    assert_contains(
        &report,
        "absent   Fortran: cannot run no-flang\n         to mend: `apt-get install flang-22",
    );
    assert_contains(&report, "FAILED   Rust: the plugin loaded, but no optimized nest ran");
}
