//! Files that an earlier version wrote or read still work.

use std::collections::BTreeMap;
use std::fs;

use polynest_cli::{records, trace};
use polynest_model::Record;

use crate::common::{Sandbox, assert_contains};

/// A stored program, its compiler, and the functions that have a nest.
struct Program {
    compiler: &'static str,
    language: &'static str,
    kernels: &'static [&'static str],
}

const C: Program = Program {
    compiler: "clang-22 -O3 -march=x86-64 -ffp-contract=off grids.c",
    language: "c",
    kernels: &["product", "rows", "fields", "swapped", "scratch", "diagonals"],
};
const CPP: Program = Program {
    compiler: "clang++-22 -O3 -march=x86-64 -ffp-contract=off vectors.cpp",
    language: "c++",
    kernels: &["nested", "members"],
};
const FORTRAN: Program = Program {
    compiler: "flang-22 -O3 -march=x86-64 -ffp-contract=off columns.f90",
    language: "fortran",
    kernels: &["multiply_", "relax_"],
};
const RUST: Program = Program {
    compiler: "rustc -O -Ctarget-cpu=x86-64 slices.rs",
    language: "rust",
    kernels: &["flat", "vectors"],
};

impl Program {
    /// Builds with the options, and checks that each kernel runs its fast branch and that the
    /// output is the plain build's. Returns the plan of each function.
    fn plans(&self, sandbox: &Sandbox, options: &str) -> BTreeMap<String, String> {
        let Program { compiler, language, kernels } = self;
        if !sandbox.path("plain").exists() {
            sandbox.run(&format!("{compiler} -o plain"));
        }
        let flags = sandbox.run(&format!("polynest flags {language}")).stdout;
        let flags = shlex::try_join(flags.lines()).unwrap();
        let options = format!("POLYNEST_OPTIONS='force;trace;export=plans;{options}'");
        sandbox.run(&format!("env RUSTC_BOOTSTRAP=1 {options} {compiler} {flags} -o optimized"));

        let finished = sandbox.run("./optimized");
        assert_eq!(finished.stdout, sandbox.run("./plain").stdout);
        let (nests, _) = trace::split(&finished.stderr);
        for kernel in *kernels {
            let ran_fast = nests.iter().any(|nest| nest.function == *kernel && nest.fast > 0);
            assert!(ran_fast, "{kernel} with {options}:\n{}", finished.stderr);
        }
        let plan = |record: Record| (record.function, format!("{:?}", record.plan));
        records::read(&sandbox.path("plans")).unwrap().into_iter().map(plan).collect()
    }

    /// With each option, the given kernels get other plans than the planner's own.
    fn follows(&self, cases: &[(&str, &[&str])]) {
        let sandbox = stored();
        // Unchanged JSCoP files must fit their nests, and leave them to the planner.
        let own = self.plans(&sandbox, "import-jscop=jscop");
        for (option, kernels) in cases {
            let plans = self.plans(&sandbox, option);
            for &kernel in *kernels {
                assert_ne!(plans[kernel], own[kernel], "{kernel} ignores {option}");
            }
        }
    }
}

const BY_HAND: &str = "schedule-file=by_hand.schedule";

fn stored() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.copy("tests/stored/.", "");
    sandbox
}

#[test]
fn schedules_for_c_apply() {
    C.follows(&[
        (BY_HAND, &["product", "rows", "fields", "swapped", "scratch"]),
        ("schedule-file=grids.tuned", &["fields"]),
        ("import-jscop=edited", &["rows"]),
    ]);
}

#[test]
fn schedules_for_cpp_apply() {
    CPP.follows(&[(BY_HAND, CPP.kernels), ("schedule-file=vectors.tuned", &[])]);
}

#[test]
fn schedules_for_fortran_apply() {
    FORTRAN.follows(&[(BY_HAND, FORTRAN.kernels)]);
}

#[test]
fn schedules_for_rust_apply() {
    RUST.follows(&[(BY_HAND, RUST.kernels)]);
}

#[test]
fn exported_nests_load() {
    let records = records::read(&stored().path("nests")).unwrap();
    assert_eq!(records.len(), 12);
    assert!(records.iter().all(|record| record.scop.is_some() && record.plan.is_some()));
}

#[test]
fn jscop_files_are_explained() {
    let sandbox = stored();
    assert_contains(&sandbox.run("polynest explain jscop/rows___1.jscop").stdout, "register tiles");
}

#[test]
fn a_benchmark_run_is_drawn() {
    let sandbox = stored();
    sandbox.run("polynest chart bench.json -o chart.svg");
    assert_contains(&fs::read_to_string(sandbox.path("chart.svg")).unwrap(), "stored");
}
