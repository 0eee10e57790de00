//! `polynest tune`. Nothing here depends on how long anything takes.

use std::io::{BufRead, BufReader};
use std::os::unix::process::CommandExt;
use std::process::Stdio;

use crate::common::{Sandbox, assert_contains};
use crate::{experiment, hash};

/// Adds `COST` seconds to the time of its nest, and prints `RESULT`.
const RIGGED: &str = r#"#include <stdio.h>
float a[300][300], b[300][300];
__attribute__((noinline)) void kernel(long n) {
  for (long i = 0; i < n; i++)
    for (long j = 0; j < n; j++) a[j][i] += b[j][i];
}
int main(int n, char **v) {
  kernel(299 + n);
  fprintf(stderr, "polynest: kernel/1 took %d000000000 ns in 1 runs\n%d\n", COST, RESULT);
}"#;

/// A compiler under which the planner's schedule costs 1000 s, the original loops get the flags in
/// `RIVAL`, and no other schedule builds.
const COMPILER: &str = r#"file=${POLYNEST_OPTIONS#*schedule-file=}
case $(cat "${file%%;*}") in
  *no-optimize*) exec clang-22 "$@" $RIVAL ;;
  *nest*model*) exit 1 ;;
  *) exec clang-22 "$@" -DCOST=1000 -DRESULT=0 ;;
esac"#;

#[test]
fn a_later_build_uses_a_schedule_only_if_it_was_faster_and_right() {
    let sandbox = Sandbox::new();
    sandbox.write("a.c", RIGGED).write("rigged", COMPILER);
    for (cost, result, is_kept) in [(500, 0, true), (990, 0, false), (500, 1, false)] {
        let rig = format!("POLYNEST_CC='sh rigged' RIVAL='-DCOST={cost} -DRESULT={result}'");
        let summary = sandbox.run(&format!("env {rig} polynest tune a.c --budget 1h")).stdout;
        let outcome = if is_kept { "(2.00x) with set no-optimize" } else { "none is faster" };
        assert_contains(&summary, outcome);
        let later = "polynest --options schedule-file=a.tuned explain a.c -- -DCOST=0 -DRESULT=0";
        let count = if is_kept { "0 of 1 nest optimized" } else { "1 of 1 nest optimized" };
        assert_contains(&sandbox.run(later).stdout, count);
    }
}

#[test]
fn stops_at_ctrl_c_with_a_file_that_builds() {
    let sandbox = experiment();
    let mut tune = sandbox.command("polynest tune product.c --arg 200 --budget 1h -o best");
    let mut tune =
        tune.process_group(0).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    let mut messages = BufReader::new(tune.stderr.take().unwrap()).lines();
    assert_eq!(messages.next().unwrap().unwrap(), "tuning kernel/1 of product.c");
    sandbox.run(&format!("sh -c 'kill -INT -{}'", tune.id()));
    let output = tune.wait_with_output().unwrap();
    assert!(output.status.success());
    assert_contains(&String::from_utf8_lossy(&output.stdout), "other schedule");

    sandbox.run("polynest --options schedule-file=best cc -O3 product.c -o tuned");
    sandbox.run("clang-22 -O3 product.c -o plain");
    assert_eq!(hash(&sandbox.run("./tuned 90").stdout), hash(&sandbox.run("./plain 90").stdout));
}

#[test]
fn names_what_is_wrong_with_a_program() {
    let sandbox = Sandbox::new();
    sandbox.write("bad.c", "int main( {").write("crash.c", "int main(void) { __builtin_trap(); }");
    assert_contains(&sandbox.fail("polynest tune absent.c"), "cannot read absent.c");
    assert_contains(&sandbox.fail("polynest tune bad.c"), "bad.c:1:11: error");
    assert_contains(&sandbox.fail("polynest tune crash.c"), "running crash.c");
    assert_contains(&sandbox.fail("polynest tune crash.c -o ./crash.c"), "is the source file");
    sandbox.write("idle.c", "int main(void) {}");
    assert_contains(&sandbox.run("polynest tune idle.c").stdout, "No nest that can be tuned ran");
}

#[test]
fn many_nests_of_equal_weight_are_all_taken() {
    let sandbox = Sandbox::new();
    let kernel = |n| {
        format!(
            "__attribute__((noinline, constructor)) void k{n}(void) {{\n\
               for (long i = 0, n = size; i < n; i++) for (long j = 0; j < n; j++) a[i][j] += 1;\n\
               fputs(\"polynest: k{n}/1 took 100000000000 ns in 1 runs\\n\", stderr);\n}}\n"
        )
    };
    let start = "#include <stdio.h>\nint a[9][9], size = 9;\nint main(void) {}\n".to_owned();
    sandbox.write("a.c", &(start + &(0..60).map(kernel).collect::<String>()));
    let printed = sandbox.run("polynest tune a.c --budget 0s");
    assert_eq!(printed.stdout.matches("no other schedule was tried").count(), 60);
    assert_contains(&printed.stderr, "needs a --budget of over");
}
