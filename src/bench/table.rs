//! The tables. Columns have fixed widths, so that each row can be printed as soon as it is
//! measured.

use anyhow::Result;

use super::build::Binary;
use super::program::Program;
use super::row::{Agreement, Branch, Row, Speedups, Timing};
use super::settings::{Lto, Settings};
use super::summary::Summary;
use super::variant::Variant;
use crate::plugin::Plugin;

/// One line that says how the figures were measured.
pub fn conditions(plugin: &Plugin, settings: &Settings) -> String {
    let mut parts = vec![format!("{} -march={}", settings.baseline(), settings.march)];
    parts.extend((!settings.flags.is_empty()).then(|| settings.flags.join(" ")));
    parts.extend(settings.lto.map(|lto| match lto {
        Lto::Thin => "ThinLTO".to_owned(),
        Lto::Full => "full LTO".to_owned(),
    }));
    parts.extend(settings.size.iter().map(|size| format!("size {size}")));
    parts.extend((!plugin.options().is_empty()).then(|| format!("options {}", plugin.options())));
    parts.push(if settings.threads == 1 {
        "1 thread".to_owned()
    } else {
        format!("{} threads", settings.threads)
    });
    parts.push(format!("best of {}", settings.runs));
    parts.extend(settings.no_polly.then(|| "without Polly".to_owned()));
    parts.extend(
        settings
            .quick
            .then(|| "QUICK: rows marked * reuse peers' timings from earlier runs".to_owned()),
    );
    parts.join(", ")
}

pub fn heading(plugin: &Plugin, settings: &Settings) -> String {
    let groups = format!(
        "{:36}{:^31}{:^26}{:33}{:^21}{:>7}",
        "", "seconds (spread)", "speed-up over", "", "compile seconds", "added"
    );
    let plain = &settings.baseline()[..];
    let speedups = [plain, "Polly", "best", "of BLAS"].map(str::to_owned);
    let compile = [plain, "Polly", "plugin", "MB"].map(str::to_owned);
    let titles =
        line("program", [plain, "plugin"], &speedups, ["GFLOP/s", "branch", "output"], &compile);
    format!("{}\n\n{}\n{titles}", conditions(plugin, settings), groups.trim_end())
}

pub fn row(row: &Row, settings: &Settings) -> String {
    let mark = if row.timings.iter().any(|timing| timing.reused) { "*" } else { "" };
    let [o3, own] = [Variant::O3, Variant::Polynest].map(|variant| cell(row.timing(variant), time));
    let [branch, output] = verdicts(row.branch, row.output);
    let built = |variant| seconds(row.timing(variant).map(|timing| timing.compile_seconds));
    let memory = format!("{:.0}", row.added.peak_megabytes);
    let compile = [built(Variant::O3), built(Variant::Polly), built(Variant::Polynest), memory];
    let name = format!("{}/{}{mark}", row.set, row.name);
    let gflops = cell(row.gflops, |gflops| format!("{gflops:.1}"));
    let mut text =
        line(&name, [&o3, &own], &speedups(&row.speedups), [&gflops, branch, output], &compile);
    for schedule in &row.schedules {
        let [branch, output] = verdicts(schedule.branch, schedule.output);
        let gflops = cell(row.gflops, |gflops| format!("{:.1}", gflops * schedule.over_default));
        let compile = [None, None, Some(schedule.timing.compile_seconds), None].map(seconds);
        let (name, own) = (format!("  with {}", schedule.file), time(&schedule.timing));
        let speedups = speedups(&schedule.speedups);
        text += "\n";
        text += &line(&name, ["", &own], &speedups, [&gflops, branch, output], &compile);
    }
    for note in &row.notes {
        text += &format!("\n    {}", note.lines().next().unwrap_or_default());
    }
    if row.output == Agreement::Unstable {
        let advice = "leave those lines out with --ignore";
        text +=
            &format!("\n    {} prints something else on each run: {advice}", settings.baseline());
    }
    text
}

fn time(timing: &Timing) -> String {
    format!("{:.4} ({:2.0}%)", timing.best_seconds, timing.spread * 100.0)
}

fn verdicts(branch: Branch, output: Agreement) -> [&'static str; 2] {
    let branch = match branch {
        Branch::Fast => "fast",
        Branch::Both => "both",
        Branch::Original => "original",
        Branch::None => "none",
    };
    let output = match output {
        Agreement::Same => "same",
        Agreement::Differs => "DIFFERS",
        Agreement::Unstable => "unstable",
    };
    [branch, output]
}

pub fn summaries(summaries: &[Summary], settings: &Settings) -> String {
    let line = |set: &str, cells: &[String]| {
        format!("{set:<16}{}", cells.iter().map(|cell| format!("{cell:>10}")).collect::<String>())
    };
    let (plain, worst) = (&settings.baseline()[..], &format!("worst {}", settings.baseline())[..]);
    let speed = ["fast", plain, "Polly", "best", "of BLAS", worst];
    let cost = [plain, "Polly", "plugin", "longest", "median", "most", "median", "most"];
    let titles: Vec<String> = speed.into_iter().chain(cost).map(str::to_owned).collect();
    let mut lines = vec![
        format!(
            "{:26}{:^50}{:^40}{:>20}{:>20}",
            "geometric means", "speed-up over", "compile seconds", "added seconds", "added MB"
        ),
        line("set", &titles),
    ];
    for summary in summaries {
        let mut cells = vec![format!("{}/{}", summary.fast, summary.programs)];
        cells.extend(speedups(&summary.speedups));
        cells.push(factor(summary.worst_over_o3));
        cells.extend([summary.o3_compile_seconds, summary.polly_compile_seconds].map(seconds));
        cells.extend([summary.compile_seconds, summary.longest_compile_seconds].map(seconds));
        let (time, memory) = (&summary.added_compile_seconds, &summary.added_peak_megabytes);
        cells.extend([Some(time.median), Some(time.most)].map(seconds));
        cells.extend([memory.median, memory.most].map(|megabytes| format!("{megabytes:.0}")));
        lines.push(line(&summary.set, &cells));
    }
    lines.join("\n")
}

pub fn peers_built(program: &Program, peers: &[(Variant, Result<Binary>)]) -> String {
    let outcomes = peers.iter().map(|(variant, binary)| match binary {
        Ok(binary) => format!("{} {:.2} s", variant.name(), binary.compile_seconds),
        Err(error) => format!("{error:#}").lines().next().unwrap_or_default().to_owned(),
    });
    format!("{}/{}: {}", program.set, program.name, outcomes.collect::<Vec<_>>().join(", "))
}

fn line(
    name: &str,
    times: [&str; 2],
    speedups: &[String; 4],
    facts: [&str; 3],
    compile: &[String; 4],
) -> String {
    let times: String = times.iter().map(|cell| format!(" {cell:>14}")).collect();
    let speedups: String = speedups.iter().map(|cell| format!(" {cell:>7}")).collect();
    let facts: String = facts.iter().map(|cell| format!(" {cell:>8}")).collect();
    let compile: String = compile.iter().map(|cell| format!(" {cell:>6}")).collect();
    format!("{name:<36}{times}{speedups}{facts}{compile}")
}

fn speedups(over: &Speedups) -> [String; 4] {
    let share = cell(over.openblas, |share| format!("{:.0}%", share * 100.0));
    [factor(over.o3), factor(over.polly), factor(over.best_peer), share]
}

fn factor(value: Option<f64>) -> String {
    cell(value, |value| format!("{value:.2}x"))
}

fn seconds(value: Option<f64>) -> String {
    cell(value, |value| format!("{value:.2}"))
}

fn cell<T>(value: Option<T>, show: impl FnOnce(T) -> String) -> String {
    value.map_or_else(|| "-".to_owned(), show)
}
