//! Reads a program's output: the time that it reports, and the results without any timings.

use std::sync::LazyLock;

use regex_lite::Regex;

use crate::store;

/// A number after a word for time, or before a unit of time or speed. Only the number and its
/// padding are dropped, so a result on the same line still counts.
static TIMING: LazyLock<Regex> = LazyLock::new(|| {
    let number = r"\d*\.?\d+(?:e[-+]?\d+)?";
    let label = r"\b(?:seconds|(?:run)?time|elapsed|took|[mg]flops?(?:/s)?)(?: *[(\[]\w+[)\]])?";
    let unit = r"(?:[mun]?s|µs|secs?|(?:milli|micro|nano)?seconds|[mg]flops?(?:/s)?|[mg]i?b/s)\b";
    Regex::new(&format!(r"(?i)({label})[ \t:=]+{number}(?: *{unit}|\b)|[ \t]*\b{number} *{unit}"))
        .expect("the pattern is valid")
});

/// The sum of the numbers on lines `<label> <number>`, if there are any.
pub fn reported(stdout: &str, label: &str) -> Option<f64> {
    let value = |line: &str| line.trim().strip_prefix(label)?.trim().parse::<f64>().ok();
    stdout
        .lines()
        .filter_map(value)
        .reduce(|a, b| a + b)
        .filter(|sum| sum.is_finite() && *sum > 0.0)
}

/// A digest of both streams that does not depend on how long the program took.
pub fn results(stdout: &str, stderr: &str, ignore: &[Regex]) -> String {
    store::digest([stdout, stderr].map(|stream| {
        let kept =
            stream.lines().filter(|line| !ignore.iter().any(|pattern| pattern.is_match(line)));
        kept.map(|line| TIMING.replace_all(line, "$1") + "\n").collect::<String>()
    }))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn agree(a: &str, b: &str) -> bool {
        results(a, "", &[]) == results(b, "", &[])
    }

    #[test]
    fn timings_do_not_count() {
        assert!(agree("seconds 0.25\nhash 12", "seconds .031\nhash 12"));
        assert!(agree("Time (ms): 12, sum 3", "Time (ms):  7, sum 3"));
        assert!(agree("done in 12.5ms at 3 GFLOP/s", "done in  1e-3 s at 41.2 GFLOP/s"));
    }

    #[test]
    fn results_count() {
        assert!(!agree("seconds 1\nhash 12", "seconds 1\nhash 13"));
        assert!(!agree("took 3 ms, sum 1.5", "took 3 ms, sum 1.6"));
        assert!(!agree("time step 4: 12 samples", "time step 4: 13 samples"));
    }

    #[test]
    fn reported_times_add_up() {
        assert_eq!(reported("seconds 1.5\r\n seconds 2\nhash 3\n", "seconds"), Some(3.5));
        assert_eq!(reported("seconds to go: 3\n", "seconds"), None);
    }
}
