//! Our nests to JSCoP and back.

use crate::schedules::Experiment;
use crate::support::*;
use serde_json::Value;
use std::fs;

const FILE: &str = "nests/sweep___1.jscop";
const IMPORT: &str = "import-jscop=nests";

/// Exports the nests without debug information, and replaces a part of `sweep`'s statement.
fn edited(key: &str, text: &str) -> Experiment {
    let experiment = Experiment::new();
    experiment.sandbox.run(&(Experiment::compiler("export-jscop=nests") + " -g0 -c"));
    let path = experiment.sandbox.path(FILE);
    let mut file: Value = serde_json::from_slice(&fs::read(&path).unwrap()).unwrap();
    file["statements"][0][key] = text.into();
    fs::write(path, file.to_string()).unwrap();
    experiment
}

#[test]
fn an_edited_schedule_is_followed() {
    let experiment = edited("schedule", "{ S0[i, j] -> [2i + j, i] }");
    assert_contains(&experiment.plan("sweep", IMPORT, ""), "c0 - 2*c1");
    // The other files are as they were exported, which leaves their nests to the planner.
    assert_contains(&experiment.plan("product", IMPORT, ""), "in_registers");
}

#[test]
fn an_illegal_or_stale_file_is_an_error() {
    for (key, text, expected) in [
        ("schedule", "{ S0[i, j] -> [j, i] }", "the schedule for sweep/1 is illegal: a dependence"),
        ("schedule", "{ S0[i, j] -> [j, ", "the schedule of S0: isl cannot read it"),
        (
            "domain",
            "{ S0[i, j] : 0 <= i, j < 9 }",
            "it does not fit the nest: S0 has another domain",
        ),
    ] {
        let message = edited(key, text).sandbox.fail(&Experiment::compiler(IMPORT));
        assert_contains(&message, &format!("{FILE}: {expected}"));
    }
}
