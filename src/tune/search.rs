//! Times schedules against each other. Each build tries a new one for every nest at once.
//!
//! A schedule becomes a nest's best only after it has beaten the one before in runs that take
//! turns, so a search that is cut short has a result too.

use std::collections::BTreeSet;
use std::path::Path;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use indicatif::{ProgressBar, ProgressStyle};
use polynest_options::Options;
use polynest_script::HEADER;

use super::runner::{Build, Run, Runner};
use super::space::{Point, Space};
use crate::{files, process};

/// A schedule wins if it takes at most this share of the time. Closer times are noise.
const MARGIN: f64 = 0.96;
/// Runs of each side in a duel.
const ROUNDS: u32 = 3;
/// A nest with a smaller share of the slowest nest's time is not tuned.
const MIN_SHARE: f64 = 0.02;

pub struct Search<'a> {
    runner: Runner<'a>,
    options: Options,
    output: &'a Path,
    default: Build,
    /// `None` if the program prints something else each time.
    expected: Option<String>,
    nests: Vec<Nest>,
    /// The time for one build and one duel.
    reserve: Duration,
}

struct Nest {
    space: Space,
    default_seconds: f64,
    best: Best,
    tried: usize,
    is_exhausted: bool,
}

struct Best {
    point: Point,
    seconds: f64,
    build: Build,
}

impl<'a> Search<'a> {
    /// Times the planner's own schedules.
    pub fn start(mut runner: Runner<'a>, options: Options, output: &'a Path) -> Result<Self> {
        let start = Instant::now();
        let default = runner.build(HEADER)?;
        let building = start.elapsed();
        let runs = [runner.run(&default)?, runner.run(&default)?];
        let reserve = building + (start.elapsed() - building) * ROUNDS;
        runner.give_up_after(3.0 * runs[0].cpu_seconds);

        let (records, source) = (default.records()?, &runner.settings.file);
        let seconds = |name: &str| least(&runs, name);
        let timed = || records.iter().filter(|record| seconds(&record.name).is_finite());
        let slowest = timed().map(|record| seconds(&record.name)).fold(0.0, f64::max);
        // The instances of a generic function share one name.
        let is_unique = |name: &str| records.iter().filter(|other| other.name == name).count() == 1;
        let hot = timed().filter(|record| seconds(&record.name) > slowest * MIN_SHARE);
        let (hot, shared): (Vec<_>, Vec<_>) = hot.partition(|record| is_unique(&record.name));
        for name in shared.iter().map(|record| &record.name).collect::<BTreeSet<_>>() {
            eprintln!("polynest: warning: several nests are named {name}, so they are not tuned");
        }
        let nests = hot.into_iter().map(|record| {
            let file = source.file_name().filter(|name| Path::new(&record.module).ends_with(name));
            let seconds = seconds(&record.name);
            Nest {
                space: Space::new(record.clone(), file.and_then(|name| name.to_str())),
                default_seconds: seconds,
                best: Best { point: Point::default(), seconds, build: default.clone() },
                tried: 0,
                is_exhausted: false,
            }
        });
        let mut nests: Vec<_> = nests.collect();
        nests.sort_by(|a, b| b.default_seconds.total_cmp(&a.default_seconds));
        let expected = Some(runs[0].results.clone()).filter(|first| *first == runs[1].results);
        if expected.is_none() {
            eprintln!("polynest: warning: the output varies, so it is not compared; see --ignore");
        }
        let search = Search { runner, options, output, default, expected, nests, reserve };
        search.save().map(|()| search)
    }

    pub fn run(&mut self, start: Instant, budget: Duration, stop: &AtomicBool) -> Result<()> {
        let style = ProgressStyle::with_template("{bar:30} {pos}/{len} s  {msg}")?;
        let bar = ProgressBar::new(budget.as_secs()).with_style(style);
        let is_stopped = || stop.load(Ordering::Relaxed);
        if start.elapsed() + self.reserve >= budget && !self.nests.is_empty() {
            let least = (start.elapsed() + self.reserve).as_secs() + 1;
            eprintln!("polynest: warning: trying one schedule needs a --budget of over {least}s");
        }
        while !is_stopped() && start.elapsed() + self.reserve < budget {
            let Some(points) = self.propose() else { break };
            // Ctrl-C ends the compiler or the program too.
            match self.try_points(&points) {
                Err(error) if !is_stopped() => bar.suspend(|| {
                    eprintln!("polynest: warning: {error:#}\nwith{}", self.sections(&points));
                }),
                _ => self.save()?,
            }
            bar.set_position(start.elapsed().as_secs());
            bar.set_message(self.progress());
        }
        bar.finish_and_clear();
        if !is_stopped() && self.nests.iter().any(|nest| !nest.best.point.is_default()) {
            self.confirm().or_else(|error| if is_stopped() { Ok(()) } else { Err(error) })?;
        }
        self.save()
    }

    /// A point for each nest: a new one, or its best if it has no more. `None` if none has.
    fn propose(&mut self) -> Option<Vec<Point>> {
        let points = self.nests.iter_mut().map(|nest| {
            let next =
                (!nest.is_exhausted).then(|| nest.space.next(&nest.best.point, &self.options));
            let next = next.flatten();
            nest.is_exhausted = next.is_none();
            nest.tried += usize::from(next.is_some());
            next.unwrap_or_else(|| nest.best.point.clone())
        });
        let points = points.collect();
        self.nests.iter().any(|nest| !nest.is_exhausted).then_some(points)
    }

    fn try_points(&mut self, points: &[Point]) -> Result<()> {
        let build = self.runner.build(&(HEADER.to_owned() + &self.sections(points)))?;
        let run = match self.runner.run(&build) {
            Err(error) if process::timed_out(&error) => return Ok(()),
            run => run?,
        };
        self.check(&run)?;
        // One duel serves all the nests whose best schedules are in the same build.
        let mut duels: Vec<(Build, [Vec<Run>; 2])> = Vec::new();
        for (n, point) in points.iter().enumerate() {
            let Nest { space, best, is_exhausted, .. } = &self.nests[n];
            let name = &space.record.name;
            if *is_exhausted || run.seconds(name) > best.seconds * MARGIN {
                continue;
            }
            let held = duels.iter().position(|(rival, _)| *rival == best.build);
            if held.is_none() {
                duels.push((best.build.clone(), self.duel(&best.build, &build)?));
            }
            let [old, new] = &duels[held.unwrap_or(duels.len() - 1)].1;
            let (before, after) = (least(old, name).min(best.seconds), least(new, name));
            let nest = &mut self.nests[n];
            nest.best.seconds = before;
            if nest.best.point.is_default() {
                nest.default_seconds = before;
            }
            if after < before * MARGIN {
                nest.best = Best { point: point.clone(), seconds: after, build: build.clone() };
            }
        }
        Ok(())
    }

    /// Times the best schedules together against the planner's, and drops those that do not win.
    fn confirm(&mut self) -> Result<()> {
        let tuned = self.runner.build(&self.file())?;
        let [old, new] = self.duel(&self.default, &tuned)?;
        self.check(&new[0])?;
        for nest in &mut self.nests {
            let name = &nest.space.record.name;
            nest.default_seconds = nest.default_seconds.min(least(&old, name));
            nest.best.seconds = least(&new, name);
            if nest.best.seconds > nest.default_seconds * MARGIN {
                nest.best.point = Point::default();
            }
        }
        Ok(())
    }

    /// Taking turns spreads a slow spell of the machine over both sides.
    fn duel(&self, old: &Build, new: &Build) -> Result<[Vec<Run>; 2]> {
        let round = |_| Ok((self.runner.run(old)?, self.runner.run(new)?));
        (0..ROUNDS).map(round).collect::<Result<(Vec<_>, Vec<_>)>>().map(Into::into)
    }

    fn check(&self, run: &Run) -> Result<()> {
        let is_same = self.expected.as_ref().is_none_or(|expected| *expected == run.results);
        ensure!(is_same, "the program's output differs, so these schedules are passed over");
        Ok(())
    }

    fn sections(&self, points: &[Point]) -> String {
        self.nests.iter().zip(points).map(|(nest, point)| nest.space.section(point)).collect()
    }

    fn file(&self) -> String {
        let sections = self.nests.iter().map(|nest| nest.space.section(&nest.best.point));
        format!("{HEADER}\n{}", sections.collect::<String>())
    }

    fn save(&self) -> Result<()> {
        files::write(self.output, &self.file())
    }

    pub fn names(&self) -> String {
        let names: Vec<_> = self.nests.iter().map(|nest| &nest.space.record.name[..]).collect();
        if names.is_empty() { "no nest".into() } else { names.join(", ") }
    }

    fn progress(&self) -> String {
        let total = |seconds: fn(&Nest) -> f64| self.nests.iter().map(seconds).sum::<f64>();
        let gain = total(|nest| nest.default_seconds) / total(|nest| nest.best.seconds);
        format!("{} schedules, {gain:.2}x", total(|nest| nest.tried as f64))
    }

    pub fn summary(&self) -> String {
        let line = |Nest { space, default_seconds: before, best, tried, .. }: &Nest| {
            let outcome = match (tried, best.point.is_default()) {
                (0, _) => "no other schedule was tried".into(),
                (_, true) => format!("of {tried} other schedules, none is faster"),
                (_, false) => {
                    let (after, how) =
                        (Duration::from_secs_f64(best.seconds), best.point.describe());
                    let gain = before / best.seconds;
                    format!("of {tried} other schedules, {after:.2?} ({gain:.2}x) with {how}")
                }
            };
            format!("{}: {:.2?}; {outcome}\n", space.record.name, Duration::from_secs_f64(*before))
        };
        match self.nests.is_empty() {
            true => "No nest that can be tuned ran. `polynest explain` shows the nests.\n".into(),
            false => self.nests.iter().map(line).collect(),
        }
    }
}

fn least(runs: &[Run], nest: &str) -> f64 {
    runs.iter().map(|run| run.seconds(nest)).fold(f64::INFINITY, f64::min)
}
