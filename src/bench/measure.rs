//! Times the variants of one program.

use anyhow::Result;

use super::Settings;
use super::build::Builder;
use super::entrant::{Entrant, execute, run_in_turn};
use super::judge::Judge;
use super::program::Program;
use super::row::{Added, Agreement, Branch, Row, Scheduled, Speedups, Timing};
use super::variant::Variant;
use crate::output;
use crate::trace::{self, Nest};

pub fn measure(builder: &Builder, settings: &Settings, program: &Program) -> Result<Row> {
    let mut notes = Vec::new();
    let mut entrants = Vec::new();
    for (variant, binary) in builder.peers(program)? {
        match binary {
            Ok(binary) => entrants.push(Entrant::new(builder, settings, variant, binary)?),
            Err(error) => notes.push(format!("{error:#}")),
        }
    }
    let scheduled = (0..settings.schedules.len()).map(Variant::Scheduled);
    for variant in [Variant::Polynest].into_iter().chain(scheduled) {
        entrants.push(Entrant::new(builder, settings, variant, builder.fresh(program, variant)?)?);
    }
    run_in_turn(&mut entrants, settings, &mut notes)?;
    let (peers, ours) = entrants.split_at(entrants.len() - settings.schedules.len() - 1);
    peers.iter().try_for_each(|peer| peer.remember(builder))?;

    let judge = Judge::new(builder, settings, program, peers, &mut notes)?;
    let check = |entrant: &Entrant| -> Result<(Agreement, Vec<Nest>)> {
        let variant = Variant::Traced(entrant.variant.schedule());
        let traced = execute(&builder.fresh(program, variant)?, variant, settings)?;
        let (nests, stderr) = trace::split(&traced.stderr);
        let results = output::results(&traced.stdout, &stderr, &settings.ignore);
        Ok((judge.compare(entrant, &results), nests))
    };
    let timings: Vec<Timing> = peers.iter().chain(&ours[..1]).map(Entrant::timing).collect();
    let own_seconds = ours[0].timing().best_seconds;
    let scheduled = |(entrant, file): (&Entrant, &String)| {
        let ((output, nests), timing) = (check(entrant)?, entrant.timing());
        Ok(Scheduled {
            file: file.clone(),
            speedups: Speedups::new(&timings, timing.best_seconds),
            over_default: own_seconds / timing.best_seconds,
            branch: branch(program, &nests),
            timing,
            output,
        })
    };
    let (output, nests) = check(&ours[0])?;
    let [plain, own] = [&peers[0].binary, &ours[0].binary];
    let peaks = own.peak_bytes.zip(plain.peak_bytes).expect("neither build is cached");
    Ok(Row {
        set: program.set.clone(),
        name: program.name.clone(),
        speedups: Speedups::new(&timings, own_seconds),
        added: Added {
            compile_seconds: own.compile_seconds - plain.compile_seconds,
            peak_megabytes: (peaks.0 as f64 - peaks.1 as f64) / 1e6,
        },
        gflops: peers[0].runs[0].flops.map(|flops| flops / own_seconds / 1e9),
        branch: branch(program, &nests),
        schedules: ours[1..]
            .iter()
            .zip(&settings.schedules)
            .map(scheduled)
            .collect::<Result<_>>()?,
        timings,
        output,
        nests,
        notes,
    })
}

/// In a program that calls something a kernel, only such functions count: the loops that fill its
/// arrays do not.
fn branch(program: &Program, nests: &[Nest]) -> Branch {
    let has_kernel = program.text.contains("kernel");
    let counted = || nests.iter().filter(|nest| !has_kernel || nest.function.contains("kernel"));
    match (counted().any(|nest| nest.fast > 0), counted().any(|nest| nest.original > 0)) {
        (true, false) => Branch::Fast,
        (true, true) => Branch::Both,
        (false, true) => Branch::Original,
        (false, false) => Branch::None,
    }
}
