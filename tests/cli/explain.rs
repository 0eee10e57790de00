//! `polynest explain`.

use serde_json::{Value, json};

use crate::common::{Sandbox, assert_contains};
use crate::with_product;

const SWEEP: &str = "\
void sweep(int n, double u[n][n]) {
  for (int i = 1; i < n; i++)
    for (int j = 2; j < i; j++)
      u[i][j] = (u[i - 1][j + 1] - u[i][j - 2]) * WEIGHT;
}
";

const CALLS: &str = "\
void show(double);
void print(int n, double *a) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      show(a[i * n + j]);
}
";

const VOLATILE: &str = "\
void poke(int n, volatile int *a) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      a[i * n + j] = 0;
}
";

fn json_of(sandbox: &Sandbox, arguments: &str) -> Value {
    serde_json::from_str(&sandbox.run(&format!("polynest explain --json {arguments}")).stdout)
        .unwrap()
}

#[test]
fn a_product_is_shown_under_its_source_names() {
    let text = with_product().run("polynest explain product.c --function kernel").stdout;
    for part in [
        " in kernel (nest kernel/1)\noptimized: ",
        "| ",
        "double a[][]",
        "for 0 <= i0 < n, 0 <= i1 < n, 0 <= i2 < n",
        "flow, anti, output  distance (0, 0, +)",
        "arrays do not overlap",
        "lockstep (row < ",
        "1 of 1 nest optimized",
    ] {
        assert_contains(&text, part);
    }
}

#[test]
fn the_model_has_domains_loops_and_constant_distances() {
    let sandbox = Sandbox::new();
    sandbox.write("sweep.c", SWEEP);
    let nest = &json_of(&sandbox, "sweep.c -- -DWEIGHT=0.25")["nests"][0];
    assert_eq!((&nest["file"], &nest["line"]), (&json!("sweep.c"), &json!(2)));
    assert_eq!(nest["source"][2]["statements"], json!(["S0"]));
    let dependences = nest["model"]["dependences"].as_array().unwrap().iter();
    let mut found: Vec<_> =
        dependences.map(|d| format!("{} {}", d["kinds"], d["distance"])).collect();
    found.sort();
    assert_eq!(found, [r#"["flow"] [0,2]"#, r#"["flow"] [1,-1]"#]);
    assert_contains(
        nest["model"]["loops"].as_str().unwrap(),
        "i0 < n; i0++)\n  for (i1 = 2; i1 < i0; i1++)\n    \
         S0: u[i0][i1] = (u[i0 - 1][i1 + 1] - u[i0][i1 - 2]) * 0.25;\n",
    );
}

#[test]
fn a_declined_nest_has_its_cause_marked_however_the_file_was_saved() {
    let sandbox = Sandbox::new();
    let explain = |text: &str| sandbox.write("a.c", text).run("polynest explain a.c").stdout;
    let text = explain(CALLS);
    assert_contains(&text, "not optimized: at line 5, it calls 'show'");
    assert_contains(&text, "show(a[i * n + j]);  <- the cause\n");
    assert_eq!(explain(&format!("\u{feff}{}", CALLS.replace('\n', "\r\n"))), text);
}

#[test]
fn every_language_is_read() {
    let sandbox = with_product();
    sandbox
        .copy("examples/product.c", "other.c")
        .run("clang-22 -O3 -g -S -emit-llvm -Xclang -disable-llvm-passes other.c");
    sandbox.copy("benches/programs/samples/cpp_markov.cpp", "a.cpp");
    sandbox.copy("src/doctor/samples/product.f90", "a.f90");
    sandbox.copy("src/doctor/samples/product.rs", "a.rs");
    for file in ["other.ll", "a.cpp", "a.f90", "a.rs"] {
        let answer = json_of(&sandbox, file);
        let is_shown = |nest: &Value| nest["schedule"].is_object() && nest["source"] != json!([]);
        assert!(answer["nests"].as_array().unwrap().iter().any(is_shown), "{file}: {answer:#}");
    }
}

#[test]
fn stages_show_the_ir_around_each_pass() {
    let sandbox = with_product();
    let text = sandbox.run("polynest explain --stage product.c --function kernel").stdout;
    let (before, after) = text.split_once("After polynest-canonicalize").unwrap();
    assert_contains(before, "Before polynest-canonicalize");
    assert!(before.contains("@kernel(") && after.contains("@kernel(") && !text.contains("@main("));
    assert!(
        !before.contains("phi i64") && after.contains("phi i64"),
        "indices are widened\n{text}"
    );
    let late = json_of(&sandbox, "--stage=simplified,optimized product.c");
    let has_vectors = |n: usize| late["stages"][n]["ir"].as_str().unwrap().contains(" x double>");
    assert_eq!([has_vectors(0), has_vectors(1)], [false, true]);
}

#[test]
fn a_project_has_its_reasons_ranked_and_its_build_left_alone() {
    let sandbox = with_product();
    sandbox.write("a.c", VOLATILE).write("b.c", CALLS).write("c d.c", CALLS).write("s.c", SWEEP);
    let entry = |file: &str, flags: &str| {
        let command = format!("ccache gcc -O2 {flags} -MD -MF out.d -o out.o -c '../{file}'");
        json!({ "directory": sandbox.path("build"), "file": format!("../{file}"), "command": command })
    };
    let mut entries =
        Vec::from(["a.c", "b.c", "c d.c", "product.c", "start.S"].map(|f| entry(f, "")));
    entries.push(entry("s.c", "-DWEIGHT=0.75"));
    let save = |entries: &[Value]| {
        sandbox.write("build/compile_commands.json", &format!("\u{feff}{:#}\r\n", json!(entries)))
    };
    let summary = json_of(save(&entries), "-p build");
    assert_eq!(summary["files"], 5);
    assert_eq!(summary["optimized"][0]["function"], "kernel");
    let first = &summary["declined"][0];
    assert_eq!((&first["sort"], &first["count"]), (&json!("Call"), &json!(2)));
    assert_contains(&sandbox.run("polynest explain -p build s.c").stdout, "* 0.75");
    assert_eq!(sandbox.run("ls build").stdout, "compile_commands.json\n");

    entries.push(entry("gone.c", ""));
    let text = save(&entries).fail("polynest explain -p build/compile_commands.json");
    assert_contains(&text, "2 Call");
    assert_contains(&text, "1 of 6 files did not compile");
}

#[test]
fn bad_input_is_named() {
    let sandbox = Sandbox::new();
    sandbox.write("sweep.c", SWEEP).write("notes.txt", "").write("cut.json", "[{\n");
    sandbox.write("empty.json", "[]").write("bare.json", r#"[{"directory": ".", "file": "a.c"}]"#);
    for (arguments, message) in [
        ("gone.c", "cannot read gone.c"),
        ("notes.txt", "cannot tell the language of notes.txt"),
        ("sweep.c", "undeclared identifier 'WEIGHT'"),
        ("-p .", "cannot read ./compile_commands.json"),
        (
            "-p cut.json",
            "cut.json is not a compilation database: EOF while parsing an object at line 2",
        ),
        ("-p empty.json", "lists no C, C++ or Fortran file"),
        ("-p bare.json", "a.c has no valid `arguments` or `command`"),
    ] {
        assert_contains(&sandbox.fail(&format!("polynest explain {arguments}")), message);
    }
}
