//! What canonicalization runs, and on which functions.

use crate::support::*;

const INSTCOMBINE: &str = "instcombine<no-verify-fixpoint>";

/// The pass list written out, with a slot for each variation.
fn written_out(hoist: &str, rotate: &str) -> String {
    format!(
        "mem2reg,early-cse<memssa>,{hoist}{INSTCOMBINE},simplifycfg,tailcallelim,simplifycfg,\
         reassociate,loop({rotate}),{INSTCOMBINE},loop(indvars)"
    )
}

fn unoptimized(level: &str) -> Sandbox {
    let sandbox = programs();
    sandbox.run(&format!("clang-22 {level} -Xclang -disable-llvm-passes -S -emit-llvm shapes.c"));
    sandbox
}

fn after(sandbox: &Sandbox, passes: &str) -> String {
    sandbox.run(&format!("{OPT} -passes={passes} -S shapes.ll")).stdout
}

#[test]
fn the_named_pass_equals_the_list() {
    let sandbox = unoptimized("-O3");
    let expected = after(&sandbox, &written_out("", "loop-rotate"));
    assert_eq!(after(&sandbox, "polynest-canonicalize"), expected);
    assert_eq!(after(&sandbox, "function(polynest-canonicalize)"), expected);
}

#[test]
fn the_smallest_code_duplicates_no_header() {
    let sandbox = unoptimized("-Oz");
    let unduplicated = written_out("", "loop-rotate<no-header-duplication>");
    assert_eq!(after(&sandbox, "polynest-canonicalize"), after(&sandbox, &unduplicated));

    // The pipeline's level counts too, for functions that carry no mark of it.
    let sandbox = unoptimized("-O3");
    let tests_of_counters = |level: &str| {
        let print = "-print-after=polynest-canonicalize -filter-print-funcs=nest -disable-output";
        let ir = sandbox.run(&format!("{OPT} -passes=default<{level}> {print} shapes.ll")).stderr;
        ir.matches("icmp").count()
    };
    assert_eq!(["Oz", "Os"].map(tests_of_counters), [2, 4]);
}

#[test]
fn delaying_phi_folding_hoists_first() {
    let sandbox = unoptimized("-O3");
    let ir = after(&sandbox, "polynest-canonicalize<delay-phi-folding>");
    assert_eq!(ir, after(&sandbox, &written_out("gvn-hoist,", "loop-rotate")));
    assert_ne!(ir, after(&sandbox, "polynest-canonicalize"));
}

#[test]
fn the_inliner_step_runs_only_on_request() {
    let sandbox = unoptimized("-O3");
    assert!(after(&sandbox, "polynest-canonicalize").contains("@helper"));
    let inlined = after(&sandbox, "polynest-canonicalize<inliner>");
    assert!(!inlined.contains("@helper") && inlined.contains("norecurse"), "{inlined}");
    let message = sandbox
        .fail(&format!("{OPT} -passes=function(polynest-canonicalize<inliner>) -S shapes.ll"));
    assert_contains(&message, "needs a module pipeline");
}

#[test]
fn default_pipelines_visit_only_possible_nests() {
    let log = programs().run(&format!("{CLANG} {LOG} -O3 -c candidates.c"));
    let passes = log.passes();
    let ours = passes.iter().skip_while(|pass| !pass.starts_with("polynest-canonicalize"));
    let mut visited: Vec<_> = ours
        .take_while(|pass| !pass.starts_with("IPSCCPPass"))
        .filter_map(|pass| pass.strip_prefix("PromotePass on ")?.split(' ').next())
        .collect();
    visited.sort();
    assert_eq!(visited, ["yes_roots", "yes_row", "yes_rows"]);
}

#[test]
fn code_without_nests_is_unchanged() {
    let sandbox = programs();
    for level in ["-O1", "-O2", "-O3", "-Os", "-Oz"] {
        let with_plugin = sandbox.output_of(&format!("{CLANG} {level} -c main.c"));
        assert!(
            with_plugin == sandbox.output_of(&format!("clang-22 {level} -c main.c")),
            "{level}"
        );
    }
}

#[test]
fn floating_point_results_are_unchanged() {
    let sandbox = programs();
    let result = |compile: String| {
        sandbox.run(&format!("{compile} rounding.c"));
        sandbox.run("./a.out").stdout
    };
    for flags in ["-O3", "-O3 -march=native", "-Oz -march=native"] {
        let expected = result(format!("clang-22 {flags}"));
        for options in ["no-optimize", "no-optimize;inliner;delay-phi-folding"] {
            let actual = result(format!("{CLANG} {flags} -mllvm -polynest={options}"));
            assert_eq!(actual, expected, "{flags} {options}");
        }
    }
}
