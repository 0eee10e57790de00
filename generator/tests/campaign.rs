//! The generator as a whole, with compiler flags standing in for the plugin.

use polynest_generator::{Campaign, Fault, Report, Subject, generate, source};
use std::collections::BTreeSet;
use std::fs;
use std::ops::Range;
use std::process::Command;
use std::time::Duration;
use tempfile::TempDir;

fn run(flags: &[&str], seeds: Range<u64>, shrink: usize) -> (Report, TempDir) {
    let failures = TempDir::new().unwrap();
    let subject = Subject::Flags(flags.iter().map(|flag| flag.to_string()).collect());
    let campaign = Campaign {
        shrink,
        parallel: false,
        timeout: Duration::from_secs(120),
        ..Campaign::new(subject, seeds, failures.path().to_owned())
    };
    (campaign.run(|_| {}).unwrap(), failures)
}

#[test]
fn a_seed_always_gives_the_same_program() {
    for seed in (0..200).chain([u64::MAX]) {
        assert_eq!(source(&[generate(seed)]), source(&[generate(seed)]));
    }
}

#[test]
fn different_seeds_give_different_kernels() {
    let bodies: BTreeSet<String> =
        (0..200).map(|seed| format!("{:?}", generate(seed).body)).collect();
    assert!(bodies.len() > 190, "only {} of 200 kernels differ", bodies.len());
}

#[test]
fn programs_print_the_same_without_optimization_and_trip_no_undefined_behaviour_check() {
    let (report, _failures) =
        run(&["-O0", "-fsanitize=undefined,float-cast-overflow", "-fsanitize-trap=all"], 0..64, 0);
    assert_eq!(report.programs, 64);
    assert!(report.failures.is_empty(), "{report}");
}

#[test]
fn a_wrong_result_is_shrunk_and_saved_with_a_script_that_repeats_it() {
    let takes_abs = |seed: &u64| {
        let program = generate(*seed);
        program.features.is_empty() && source(&[program]).contains("__builtin_fabs(a")
    };
    let seed = (64..).find(takes_abs).unwrap();
    // A miscompilation on demand: absolute values keep their sign.
    let directory = TempDir::new().unwrap();
    let header = directory.path().join("broken.h");
    fs::write(&header, "#define __builtin_fabs(x) (x)\n#define __builtin_fabsf(x) (x)\n").unwrap();
    let (report, _failures) = run(&["-include", header.to_str().unwrap()], seed..seed + 1, 1);

    let [failure] = report.failures.as_slice() else { panic!("{report}") };
    assert_eq!(failure.fault, Fault::WrongResult);
    let kernel = fs::read_to_string(failure.directory.join("kernel.c")).unwrap();
    let assignments: Vec<&str> =
        kernel.lines().filter(|line| line.contains(" = ") && line.ends_with(';')).collect();
    assert!(
        matches!(assignments.as_slice(), [only] if only.contains("__builtin_fabs")),
        "{kernel}"
    );
    let repeated = Command::new("sh").arg(failure.directory.join("reproduce.sh")).output().unwrap();
    assert!(!repeated.status.success());
    assert!(
        String::from_utf8_lossy(&repeated.stdout)
            .contains(&format!("< kernel_{seed} input 0 hash"))
    );
}

#[test]
fn a_compilation_without_end_hides_no_other_program_of_its_file() {
    let directory = TempDir::new().unwrap();
    let header = directory.path().join("endless.h");
    // The name of one kernel expands to 2^40 empty macros.
    let doublings: String = (1..=40).map(|n| format!("#define A{n} A{0} A{0}\n", n - 1)).collect();
    fs::write(&header, format!("#define A0\n{doublings}#define kernel_1 A40 kernel_1\n")).unwrap();
    let flags = ["-O0", "-include", header.to_str().unwrap()].map(String::from).to_vec();
    let defaults = Campaign::new(Subject::Flags(flags), 0..3, directory.path().to_owned());
    let campaign = Campaign { shrink: 0, timeout: Duration::from_secs(2), ..defaults };
    let report = campaign.run(|_| {}).unwrap();

    let [failure] = report.failures.as_slice() else { panic!("{report}") };
    assert_eq!((failure.seed, failure.fault, report.programs), (1, Fault::CompilerHang, 3));
}

#[test]
fn a_missing_plugin_is_an_error_that_names_it() {
    let campaign =
        Campaign::new(Subject::Plugin("no/such/plugin.so".into()), 0..1, "unused".into());
    assert_eq!(
        campaign.run(|_| {}).unwrap_err().to_string(),
        "cannot find the plugin no/such/plugin.so"
    );
}

#[test]
fn a_build_that_never_works_is_an_error_and_not_a_failure_of_each_seed() {
    let campaign =
        Campaign::new(Subject::Flags(vec!["-fno-such-flag".to_owned()]), 0..100, "unused".into());
    let error = campaign.run(|_| {}).unwrap_err().to_string();
    assert!(error.contains("empty program") && error.contains("-fno-such-flag"), "{error}");
}
