//! The tutorial, and schedule files in `polynest bench` and `polynest flags`.

use std::fs;

use serde_json::Value;

use crate::common::assert_contains;
use crate::experiment;

const TUTORIAL: &str = include_str!("../../docs/experiments.md");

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
fn llvm_ir_is_timed_and_tuned() {
    let sandbox = experiment();
    for (file, form) in [("a.ll", "-S"), ("a.bc", "-c")] {
        let flags = "-O3 -emit-llvm -Xclang -disable-llvm-passes";
        sandbox.run(&format!("clang-22 {flags} {form} product.c -o {file}"));
        let bench =
            format!("polynest bench {file} --size 200 --runs 1 --json --schedule ikj.schedule");
        let report: Value = serde_json::from_str(&sandbox.run(&bench).stdout).unwrap();
        let row = &report["programs"][0];
        assert_eq!([&row["output"], &row["schedules"][0]["branch"]], ["same", "fast"]);
        assert_eq!(row["timings"][1]["variant"], "polly");
        let tuned = sandbox.run(&format!("polynest tune {file} --arg 100 --budget 1s"));
        assert_contains(&tuned.stdout, "kernel/1: ");
    }
}
