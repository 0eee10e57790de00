//! The tutorial, `polynest tune`, schedules in `polynest bench`, and Polly's JSCoP files.

use std::fs;
use std::io::{BufRead, BufReader};
use std::os::unix::process::CommandExt;
use std::process::Stdio;

use serde_json::Value;

use crate::common::{Sandbox, assert_contains};
use crate::hash;

const TUTORIAL: &str = include_str!("../../docs/experiments.md");

fn experiment() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.copy("examples/experiment/.", "");
    sandbox
}

/// The page's code blocks in one language.
fn blocks(language: &str) -> impl Iterator<Item = &'static str> {
    let opening = format!("{language}\n");
    TUTORIAL.split("```").skip(1).step_by(2).filter_map(move |block| block.strip_prefix(&opening))
}

/// A command that fails is followed by its error. Output that depends on the machine is `text`.
#[test]
fn the_tutorial_is_true() {
    let sandbox = experiment();
    let files = fs::read_dir(sandbox.path("")).unwrap();
    let files: Vec<_> =
        files.map(|file| fs::read_to_string(file.unwrap().path()).unwrap()).collect();
    for block in blocks("schedule").chain(blocks("c")) {
        assert!(files.iter().any(|file| file.contains(block)), "no example holds:\n{block}");
    }
    let steps: Vec<_> = blocks("console").flat_map(|block| block.split("$ ").skip(1)).collect();
    assert!(steps.len() > 4);
    for step in steps {
        let (command, shown) = step.split_once('\n').unwrap();
        let command = command.replace("--budget 30s", "--budget 2s --arg 100");
        let command = command.replace("bench ", "bench --size 100 --no-polly ");
        let printed = match shown.contains("error: ") {
            true => sandbox.fail(&command),
            false => Some(sandbox.run(&command)).map(|run| run.stdout + &run.stderr).unwrap(),
        };
        shown
            .lines()
            .filter(|line| *line != "...")
            .for_each(|line| assert_contains(&printed, line));
    }
}

#[test]
fn bench_times_and_checks_each_schedule() {
    let sandbox = experiment();
    let bench = "polynest bench product.c --size 90 --runs 1 --no-polly --json --schedule";
    let report =
        sandbox.run(&format!("{bench} ikj.schedule --schedule blocked.schedule -- -g")).stdout;
    let report: Value = serde_json::from_str(&report).unwrap();
    for (n, file) in ["ikj.schedule", "blocked.schedule"].into_iter().enumerate() {
        let row = &report["programs"][0]["schedules"][n];
        assert_eq!([&row["file"], &row["output"], &row["branch"]], [file, "same", "fast"]);
    }
    assert_contains(&sandbox.fail(&format!("{bench} backwards.schedule")), "is illegal");
    sandbox.write("typo", "polynest-schedule 1\nnest kernl/1\nreverse i0");
    let message = sandbox.fail(&format!("{bench} typo"));
    assert_contains(
        &message,
        "typo:2:6: the program has no nest kernl/1; its nests are [kernel/1]",
    );
}

#[test]
fn the_flags_change_with_the_schedule_file() {
    let (sandbox, flags) = (experiment(), "polynest --options schedule-file=ikj.schedule flags");
    let both = || ["c", "rust"].map(|language| sandbox.run(&format!("{flags} {language}")).stdout);
    let before = both();
    sandbox.write("ikj.schedule", "polynest-schedule 1");
    assert!(before.iter().zip(both()).all(|(before, after)| *before != after));
}

#[test]
fn tune_stops_at_ctrl_c_with_a_file_that_builds() {
    let sandbox = experiment();
    let mut tune = sandbox.command("polynest tune product.c --arg 200 --budget 1h -o best");
    let mut tune =
        tune.process_group(0).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    let mut messages = BufReader::new(tune.stderr.take().unwrap()).lines();
    assert_eq!(messages.next().unwrap().unwrap(), "tuning kernel/1 of product.c");
    sandbox.run(&format!("sh -c 'kill -INT -{}'", tune.id()));
    let output = tune.wait_with_output().unwrap();
    assert!(output.status.success());
    assert_contains(&String::from_utf8_lossy(&output.stdout), "other schedules");

    sandbox.run("polynest --options schedule-file=best cc -O3 product.c -o tuned");
    sandbox.run("clang-22 -O3 product.c -o plain");
    assert_eq!(hash(&sandbox.run("./tuned 90").stdout), hash(&sandbox.run("./plain 90").stdout));
}

#[test]
fn tune_names_what_is_wrong_with_a_program() {
    let sandbox = Sandbox::new();
    sandbox.write("bad.c", "int main( {").write("crash.c", "int main(void) { __builtin_trap(); }");
    assert_contains(&sandbox.fail("polynest tune absent.c"), "cannot read absent.c");
    assert_contains(&sandbox.fail("polynest tune bad.c"), "bad.c:1:11: error");
    assert_contains(&sandbox.fail("polynest tune crash.c"), "running crash.c");
    sandbox.write("idle.c", "int main(void) {}");
    assert_contains(&sandbox.run("polynest tune idle.c").stdout, "No nest with a model ran");
}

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
