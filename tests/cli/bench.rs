//! `polynest bench`. Nothing here depends on how long anything takes.

use std::fs;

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
    assert_eq!(o3("a.c --no-polly")["reused"], false);
    assert_eq!(o3("a.c --no-polly")["reused"], false);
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
        ("notes.txt", "cannot tell the language of notes.txt"),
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

#[test]
fn pollys_builds_are_cached() {
    let sandbox = Sandbox::new();
    sandbox.write("a.c", FIXED).write("time.inc", "#define TIME \"2\"");
    let polly = || json(&sandbox, "a.c")["programs"][0]["timings"][1].clone();
    assert_eq!(polly(), polly(), "the same compilation");
    sandbox.write("time.inc", "#define TIME \"3\"");
    assert_eq!(polly()["best_seconds"], 3.0);
}

#[test]
fn the_level_reaches_each_compiler() {
    let sandbox = Sandbox::new();
    sandbox.write("a.c", "int main(void) {}").write("b.rs", "fn main() {}");
    sandbox.write("logged", "echo \"$@\" >> log; exec \"$@\"");
    let mut command = bench(&sandbox, "a.c b.rs -O2 --no-polly");
    command.env("POLYNEST_CC", "sh logged clang-22").env("RUSTC", "sh logged rustc");
    let table = run(&mut command).stdout;
    assert!(table.contains("worst -O2") && !table.contains("-O3"), "{table}");
    let log = fs::read_to_string(sandbox.path("log")).unwrap();
    let is_level = |word: &&str| word.starts_with("-O") || word.starts_with("-Copt-level");
    let levels: Vec<_> = log.lines().filter_map(|line| line.split(' ').rfind(is_level)).collect();
    assert_eq!(levels, [["-O2"; 3], ["-Copt-level=2"; 3]].concat());
}

#[test]
fn the_memory_that_the_plugin_adds_is_measured() {
    let sandbox = Sandbox::new();
    // With the plugin, this compiler also fills a buffer of 500 MB, and without it one of 300 MB.
    let compiler = "case $* in *--config=*) size=500MB;; *) size=300MB;; esac\n\
                    dd if=/dev/zero of=/dev/null bs=$size count=1 iflag=fullblock && clang-22 \"$@\"";
    sandbox.write("a.c", "int main(void) {}").write("hungry", compiler);
    let printed = run(bench(&sandbox, "a.c --no-polly --json").env("POLYNEST_CC", "sh hungry"));
    let report: Value = serde_json::from_str(&printed.stdout).unwrap();
    let added = &report["programs"][0]["added"]["peak_megabytes"];
    assert!((190.0..210.0).contains(&added.as_f64().unwrap()), "{added}");
    assert_eq!(report["sets"][0]["added_peak_megabytes"]["most"], *added);
}

#[test]
fn a_run_and_its_json_give_the_same_chart() {
    let sandbox = Sandbox::new();
    sandbox.write("<a&b>/a.c", FIXED).write("<a&b>/time.inc", "#define TIME \"2\"");
    let mut report = json(&sandbox, "<a&b> --no-polly --chart run.svg");
    let draw = |report: &Value| {
        sandbox.write("run.json", &format!("\u{feff}{report}")).run("polynest chart run.json");
        fs::read_to_string(sandbox.path("chart.svg")).unwrap()
    };
    let chart = draw(&report);
    assert_eq!(chart, fs::read_to_string(sandbox.path("run.svg")).unwrap());
    assert_contains(&chart, ">&lt;a&amp;b&gt;<");
    assert!(!chart.contains("the best of"), "{chart}");

    // On a scale from 0.5x to 4x, a loss reaches left of the origin.
    report["programs"][0]["timings"][0]["variant"] = "polly".into();
    report["sets"][0]["speedups"] = serde_json::json!({ "o3": 4.0, "best_peer": 0.5 });
    let chart = draw(&report);
    assert_contains(&chart, r#"x="350.0" y="67" width="360.0""#);
    assert_contains(&chart, r#"x="170.0" y="82" width="180.0""#);

    sandbox.write("other.json", "{}");
    assert_contains(&sandbox.fail("polynest chart other.json"), "not from `polynest bench --json`");
    assert_contains(&sandbox.fail("polynest chart run.json -o run.json"), "is the source file");
}
