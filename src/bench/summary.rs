//! Geometric means over sets of programs.

use std::collections::BTreeSet;

use serde::Serialize;

use super::row::{Branch, Row, Speedups};
use super::variant::Variant;

#[derive(Serialize)]
pub struct Summary {
    pub set: String,
    pub programs: usize,
    /// Programs in which a fast branch ran.
    pub fast: usize,
    /// Each mean is over the programs that have that peer.
    pub speedups: Speedups,
    pub worst_over_o3: Option<f64>,
    pub o3_compile_seconds: Option<f64>,
    pub polly_compile_seconds: Option<f64>,
    pub compile_seconds: Option<f64>,
    pub longest_compile_seconds: Option<f64>,
    pub added_compile_seconds: Range,
    pub added_peak_megabytes: Range,
}

#[derive(Serialize)]
pub struct Range {
    pub median: f64,
    pub most: f64,
}

/// One summary for each set and, if there are several, one named `all`.
pub fn summarize(rows: &[Row]) -> Vec<Summary> {
    let sets: BTreeSet<&str> = rows.iter().map(|row| row.set.as_str()).collect();
    let members = |set: &str| rows.iter().filter(|row| row.set == set).collect::<Vec<_>>();
    let mut summaries: Vec<Summary> = sets.iter().map(|set| summary(set, &members(set))).collect();
    if sets.len() > 1 {
        summaries.push(summary("all", &rows.iter().collect::<Vec<_>>()));
    }
    summaries
}

fn summary(set: &str, rows: &[&Row]) -> Summary {
    let speedups =
        |pick: fn(&Speedups) -> Option<f64>| rows.iter().filter_map(move |row| pick(&row.speedups));
    let compile_times =
        |variant| rows.iter().filter_map(move |row| Some(row.timing(variant)?.compile_seconds));
    Summary {
        set: set.to_owned(),
        programs: rows.len(),
        fast: rows.iter().filter(|row| matches!(row.branch, Branch::Fast | Branch::Both)).count(),
        speedups: Speedups {
            o3: geometric_mean(speedups(|over| over.o3)),
            polly: geometric_mean(speedups(|over| over.polly)),
            best_peer: geometric_mean(speedups(|over| over.best_peer)),
            openblas: geometric_mean(speedups(|over| over.openblas)),
        },
        worst_over_o3: speedups(|over| over.o3).reduce(f64::min),
        o3_compile_seconds: geometric_mean(compile_times(Variant::O3)),
        polly_compile_seconds: geometric_mean(compile_times(Variant::Polly)),
        compile_seconds: geometric_mean(compile_times(Variant::Polynest)),
        longest_compile_seconds: compile_times(Variant::Polynest).reduce(f64::max),
        added_compile_seconds: range(rows.iter().map(|row| row.added.compile_seconds).collect()),
        added_peak_megabytes: range(rows.iter().map(|row| row.added.peak_megabytes).collect()),
    }
}

/// Of at least one value.
fn range(mut values: Vec<f64>) -> Range {
    values.sort_by(f64::total_cmp);
    let last = values.len() - 1;
    Range { median: values[last / 2].midpoint(values[last.div_ceil(2)]), most: values[last] }
}

fn geometric_mean(values: impl Iterator<Item = f64>) -> Option<f64> {
    let (sum, count) =
        values.fold((0.0, 0u32), |(sum, count), value| (sum + value.ln(), count + 1));
    (count > 0).then(|| (sum / f64::from(count)).exp())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_median_of_an_even_count_lies_between_two_values() {
        let Range { median, most } = range(vec![9.0, -1.0, 2.0, 3.0]);
        assert_eq!([median, most, range(vec![9.0, 1.0, 2.0]).median], [2.5, 9.0, 2.0]);
    }

    #[test]
    fn a_gain_and_an_equal_loss_cancel() {
        assert!((geometric_mean([8.0, 0.125, 27.0].into_iter()).unwrap() - 3.0).abs() < 1e-12);
        assert_eq!(geometric_mean(std::iter::empty()), None);
    }
}
