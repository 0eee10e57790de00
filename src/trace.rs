//! Reads what a program built with option `trace` prints at exit.

use regex_lite::Regex;
use serde::Serialize;

/// How often each branch of one optimized nest ran.
#[derive(Debug, PartialEq, Serialize)]
pub struct Nest {
    /// The symbol name.
    pub function: String,
    pub fast: u64,
    pub original: u64,
    pub failed_assumptions: Vec<String>,
}

/// Splits a program's standard error into the trace and the program's own text.
pub fn split(stderr: &str) -> (Vec<Nest>, String) {
    let pattern = concat!(
        r"polynest: (?:.* in )?(\S+): fast (\d{1,19}), original (\d{1,19})\n",
        r"((?:  \d+ failed: .*\n)*)"
    );
    let entry = Regex::new(pattern).expect("the pattern is valid");
    let nests = entry.captures_iter(stderr).map(|found| {
        let count = |group: usize| found[group].parse().expect("19 digits fit");
        let failed = found[4].lines().filter_map(|line| line.split_once(" failed: "));
        Nest {
            function: found[1].to_owned(),
            fast: count(2),
            original: count(3),
            failed_assumptions: failed.map(|(_, assumption)| assumption.to_owned()).collect(),
        }
    });
    (nests.collect(), entry.replace_all(stderr, "").into_owned())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reads_nests_with_and_without_locations() {
        let (nests, rest) = split(
            "warming up\n\
             polynest: all in one.c:12 in kernel: fast 3, original 1\n  \
             1 failed: a and b do not overlap\n\
             polynest: _Z4stepv: fast 0, original 7\n",
        );
        let failed_assumptions = vec!["a and b do not overlap".to_owned()];
        let first = Nest { function: "kernel".into(), fast: 3, original: 1, failed_assumptions };
        let second =
            Nest { function: "_Z4stepv".into(), fast: 0, original: 7, failed_assumptions: vec![] };
        assert_eq!(nests, [first, second]);
        assert_eq!(rest, "warming up\n");
    }
}
