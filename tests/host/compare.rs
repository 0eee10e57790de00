//! Option `compare`.

use crate::support::*;
use regex_lite::Regex;

const COMPARED: &str = "env POLYNEST_OPTIONS='force;compare'";

/// Runs `./a.out`, which must print what `./plain` does, and returns its report without times.
#[track_caller]
fn report(sandbox: &Sandbox) -> String {
    let finished = sandbox.run("./a.out");
    assert_eq!(finished.stdout, sandbox.run("./plain").stdout);
    let times = Regex::new(r", fast \d+ ns, original \d+ ns\n").unwrap();
    times.replace_all(&finished.stderr, "\n").into_owned()
}

#[track_caller]
fn assert_same(report: &str, nest: &str, runs: u32) {
    assert_contains(report, &format!("{nest}: compared {runs} of {runs} runs, 0 values differ\n"));
}

#[test]
fn right_nests_show_no_difference() {
    let sandbox = programs();
    sandbox.run("clang-22 -O2 -march=native compared.c -lm -o plain");
    for (options, flags) in [("", "-g"), (";parallel;time;trace", "-lomp")] {
        let options = format!("-mllvm '-polynest=force;compare{options}'");
        sandbox.run(&format!("{CLANG} -O2 -march=native {options} {flags} compared.c -lm"));
        let report = report(&sandbox);
        for nest in ["rows/1", "scratch/1", "total/1", "roots/1", "masked/1", "lower/1"] {
            assert_same(&report, nest, 1);
        }
        assert_contains(&report, "product/1: compared 1 of 2 runs, 0 values differ\n");
        assert_contains(&report, "  1 not compared: the guard chose the original nest");
    }
}

#[test]
fn a_sum_in_another_order_is_reported_and_not_used() {
    let sandbox = programs();
    let flags = "-O2 -g -ffast-math -fno-vectorize -fno-slp-vectorize -fno-unroll-loops sums.c";
    sandbox.run(&format!("clang-22 {flags} -o plain"));
    sandbox.run(&format!("{COMPARED} {CLANG} {flags}"));
    let report = report(&sandbox);
    assert_contains(&report, "sums.c:6 in in_cell/1: compared 1 of 1 runs, 1 values differ\n");
    assert_contains(&report, "  1 differ, first sums[5]: fast 16777");
    assert_contains(&report, "sums.c:12 in whole/1: compared 1 of 1 runs, 1 values differ\n");
    assert_eq!(report.matches(", original 16777216\n").count(), 2, "{report}");
}

#[test]
fn a_cell_and_errno_are_reported_and_nans_are_equal() {
    let sandbox = programs();
    let flags = "-O2 -g -Wl,--wrap=tanh fickle.c";
    sandbox.run(&format!("clang-22 {flags} -DFICKLE=0 -o plain"));
    sandbox.run(&format!("{COMPARED} {CLANG} {flags} -DFICKLE=1"));
    assert_eq!(
        report(&sandbox),
        "polynest: fickle.c:8 in kernel/1: compared 1 of 1 runs, 2 values differ\n  \
         1 differ at line 9, first out[4][7]: fast 0.25, original 1\n  \
         1 differ, first errno: fast 34, original 0\n"
    );
}

#[test]
fn a_run_that_skips_the_first_of_two_joined_loops_is_not_counted() {
    let sandbox = programs();
    sandbox.run("clang-22 -O2 joined.c -o plain");
    let options = "-mllvm '-polynest=force;compare;time' -fverify-intermediate-code";
    sandbox.run(&format!("{CLANG} -O2 {options} joined.c"));
    let report = report(&sandbox);
    assert_same(&report, "kernel/1.1-2", 2);
    assert_contains(&report, " ns in 2 runs\n");
}

#[test]
fn threads_that_write_between_each_others_cells_are_undisturbed() {
    let sandbox = programs();
    sandbox.run("clang-22 -O2 -pthread interleaved.c -o plain");
    sandbox.run(&format!("{COMPARED} {CLANG} -O2 -march=native -pthread interleaved.c"));
    let report = report(&sandbox);
    assert_same(&report, "columns/1", 800);
    assert_same(&report, "owned/1", 800);
}

#[test]
fn journals_are_freed_and_a_run_that_throws_is_counted() {
    let sandbox = programs();
    sandbox.run("clang++-22 -O2 throwing.cpp throwing_main.cpp -o plain");
    let compiler = "clang++-22 -fpass-plugin=./plugin.so -O2 -Wl,--wrap=calloc,--wrap=free";
    sandbox.run(&format!("{COMPARED} {compiler} -DWRAPPED throwing.cpp throwing_main.cpp"));
    let report = report(&sandbox);
    assert_contains(&report, "kernel/1: compared 1 of 3 runs, 0 values differ\n");
    assert_contains(&report, "  1 not compared: there was no memory for it\n");
    assert_contains(&report, "  1 not compared: the fast branch ended, and the original nest");
}

#[test]
fn works_at_link_time_and_in_fortran_and_rust() {
    let sandbox = Sandbox::new();
    sandbox.copy("tests/stored/.", "");
    let compare = "polynest --options 'force;compare'";
    for (plain, wrapper, flags, nest) in [
        ("clang-22", "cc", "-flto=thin grids.c", "grids.c:51 in diagonals/1"),
        ("clang++-22", "c++", "-flto vectors.cpp", "vectors.cpp:9 in nested/1"),
        ("flang-22", "fc", "-ffp-contract=off columns.f90", "columns.f90:17 in relax_/1"),
    ] {
        sandbox.run(&format!("{plain} -O2 -fuse-ld=lld {flags} -o plain"));
        sandbox.run(&format!("{compare} {wrapper} -O2 {flags}"));
        let report = report(&sandbox);
        assert_same(&report, nest, 1);
        assert!(!report.contains(", first "), "{report}");
    }

    let sandbox = programs();
    sandbox.copy("tests/stored/slices.rs", "").run("rustc -O slices.rs -o plain");
    sandbox.run(&format!("{COMPARED} {RUSTC} -O slices.rs -o a.out"));
    let report = report(&sandbox);
    assert_same(&report, "flat/1", 1);
    assert_same(&report, "vectors/1", 1);
}
