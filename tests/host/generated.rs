//! A short run of the program generator. `docs/testing.md` has the command for a long one.

use crate::common::plugin;
use polynest_generator::{Campaign, Subject};
use std::path::Path;
use std::time::Duration;

#[test]
fn random_programs_print_the_same_and_most_run_fast() {
    let failures = Path::new(env!("CARGO_TARGET_TMPDIR")).join("generator");
    // These seeds give one file each of C, C++, C under fast-math flags, and Rust.
    let defaults = Campaign::new(Subject::Plugin(plugin().into()), 0..64, failures);
    let campaign = Campaign { shrink: 0, timeout: Duration::from_secs(120), ..defaults };
    let report = campaign.run(|_| {}).unwrap();
    assert!(report.failures.is_empty(), "{report}");
    assert!(report.fast * 2 > report.programs, "{report}");
}
