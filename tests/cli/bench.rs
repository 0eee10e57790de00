//! `polynest bench`. Nothing here depends on how long anything takes.

use serde_json::Value;

use crate::common::{Sandbox, assert_contains, fail, run};
use crate::with_product;

/// Reports the time that its header dictates.
const FIXED: &str =
    "#include <stdio.h>\n#include \"time.inc\"\nint main(void) { puts(\"seconds \" TIME); }";

fn bench(sandbox: &Sandbox, args: &str) -> std::process::Command {
    let mut command = sandbox.command(&format!("polynest bench --runs 2 {args}"));
    command.env("XDG_CACHE_HOME", sandbox.path("cache"));
    command
}

fn json(sandbox: &Sandbox, args: &str) -> Value {
    serde_json::from_str(&run(&mut bench(sandbox, &format!("--json {args}"))).stdout).unwrap()
}

fn variants(program: &Value) -> Vec<&str> {
    program["timings"]
        .as_array()
        .unwrap()
        .iter()
        .map(|timing| timing["variant"].as_str().unwrap())
        .collect()
}

#[test]
fn times_every_language_against_the_peers_it_has() {
    let sandbox = Sandbox::new();
    sandbox.write("all/one/a.c", FIXED).write("all/one/time.inc", "#define TIME \"2\"");
    sandbox
        .write("all/two/b.f90", "program b\nprint *, 7\nend")
        .write("all/harness.rs", "pub fn shared() {}");
    sandbox.write("all/two/c.rs", "fn main() { println!(\"took {} ms\", std::process::id()); }");
    let report = json(&sandbox, "all --lto thin --threads 2");
    let with_polly = ["O3", "polly", "polly-stripmine", "polly-early", "polynest"];
    for (index, expected) in
        [&with_polly[..], &with_polly, &["O3", "polynest"]].into_iter().enumerate()
    {
        assert_eq!(variants(&report["programs"][index]), expected, "{report:#}");
        assert_eq!(report["programs"][index]["output"], "same");
    }
    assert_eq!(report["sets"][0]["speedups"]["best_peer"], 1.0);
    assert_eq!(report["sets"][2]["programs"], 3);
    assert_eq!(json(&sandbox, "all --set two --name .rs")["programs"][0]["name"], "c.rs");
}

#[test]
fn quick_mode_reuses_timings_until_a_header_changes() {
    let sandbox = Sandbox::new();
    sandbox.write("a.c", FIXED).write("time.inc", "#define TIME \"2\"");
    let o3 = |args| json(&sandbox, args)["programs"][0]["timings"][0].clone();
    let first = o3("a.c --no-polly");
    assert_eq!(o3("a.c --no-polly"), first, "the same binary, timed again");
    assert_eq!(o3("a.c --no-polly --quick")["reused"], true);
    let table = run(&mut bench(&sandbox, "a.c --no-polly --quick")).stdout;
    assert_contains(&table, "QUICK");
    assert_contains(&table, "a.c*");

    sandbox.write("time.inc", "#define TIME \"3\"");
    let changed = o3("a.c --no-polly --quick");
    assert_eq!((&changed["reused"], &changed["best_seconds"]), (&false.into(), &3.0.into()));
}

#[test]
fn other_output_is_a_failure_unless_ignored() {
    let sandbox = Sandbox::new();
    // Each variant's binary has its own name.
    sandbox.write(
        "a.c",
        "#include <stdio.h>\nint main(int n, char **v) { printf(\"I am %s\\n\", v[0]); }",
    );
    assert_contains(&fail(&mut bench(&sandbox, "a.c --no-polly")), "DIFFERS");
    assert_eq!(json(&sandbox, "a.c --no-polly --ignore '^I am'")["programs"][0]["output"], "same");
}

#[test]
fn errors_name_their_cause() {
    let sandbox = Sandbox::new();
    sandbox.write("broken.c", "int main(void) { return missing; }").write("notes.txt", "");
    sandbox.write("crash.c", "#include <stdlib.h>\nint main(void) { abort(); }");
    sandbox.write("endless.c", "int main(void) { for (volatile int x;;) x = 0; }");
    for (args, cause) in [
        ("absent.c", "cannot read absent.c"),
        ("notes.txt", "is not C, C++, Fortran or Rust"),
        ("crash.c --set dense", "there is no set named `dense`"),
        ("broken.c", "undeclared identifier 'missing'"),
        ("crash.c", "SIGABRT"),
        ("endless.c --run-timeout 1", "did not finish in 1 s"),
    ] {
        assert_contains(&fail(&mut bench(&sandbox, &format!("--no-polly {args}"))), cause);
    }
}

#[test]
fn shows_whether_the_kernel_optimized() {
    let sandbox = with_product();
    let branch = |args| {
        json(&sandbox, &format!("product.c --size 200 --no-polly {args}"))["programs"][0]["branch"]
            .clone()
    };
    assert_eq!(branch("-- -g"), "fast");
    assert_eq!(branch("--options no-optimize"), "none");
}
