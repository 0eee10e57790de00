//! A nest's dependences, summed up by kind and distance.

use std::fmt;

use polynest_model::text::Printer;
use polynest_model::{Access, Cond, Index, Scop, Var};
use polynest_options::Options;
use polynest_schedule::Dependence;
use polynest_sets::Solver;
use serde::Serialize;

/// All dependences between two statements on one array at one distance.
#[derive(Serialize)]
pub struct Summary {
    pub source: String,
    pub sink: String,
    pub array: String,
    pub kinds: Vec<Kind>,
    /// For each loop around both statements, outermost first.
    pub distance: Vec<Distance>,
    /// The pairs of instances, in which the sink's iterators are primed.
    pub pairs: Vec<String>,
    #[serde(skip)]
    pub members: Vec<Dependence>,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Kind {
    /// A write, then a read.
    Flow,
    /// A read, then a write.
    Anti,
    /// Two writes.
    Output,
}

#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(untagged)]
pub enum Distance {
    Constant(i64),
    /// The signs that it takes: `+`, `0+`, `-`, `0-` or `*`.
    Varying(&'static str),
}

/// `None` if they take more work than the plugin would spend.
pub fn summarize(scop: &Scop) -> Option<Vec<Summary>> {
    let (solver, printer) = (Solver::new(Options::default().max_operations), Printer(scop));
    let mut summaries: Vec<Summary> = Vec::new();
    for dependence in polynest_schedule::dependences(scop, &solver) {
        let (source, sink) = (format!("S{}", dependence.source), format!("S{}", dependence.sink));
        let array = scop.arrays[dependence.array].name.clone();
        let distance = distance(scop, &dependence, &solver);
        let known = summaries.iter().position(|s| {
            (&s.source, &s.sink, &s.array, &s.distance) == (&source, &sink, &array, &distance)
        });
        let position = known.unwrap_or_else(|| {
            let (kinds, pairs, members) = Default::default();
            summaries.push(Summary { source, sink, array, kinds, distance, pairs, members });
            summaries.len() - 1
        });
        let summary = &mut summaries[position];
        summary.kinds.extend(kinds(scop, &dependence));
        summary.kinds.sort();
        summary.kinds.dedup();
        summary.pairs.push(printer.set(&dependence.pairs));
        summary.members.push(dependence);
    }
    solver.status().ok().map(|()| summaries)
}

fn kinds(scop: &Scop, dependence: &Dependence) -> impl Iterator<Item = Kind> {
    let Dependence { source, sink, array, pairs, .. } = dependence;
    let meet = |first: &Access, second: &Access| {
        first.array == *array
            && pairs.and(first.meets(&second.substitute(&Var::to_other))) == *pairs
    };
    let (first, second) = (&scop.statements[*source].target, &scop.statements[*sink].target);
    let kinds = [
        scop.reads(*sink).iter().any(|read| meet(first, read)).then_some(Kind::Flow),
        scop.reads(*source).iter().any(|read| meet(read, second)).then_some(Kind::Anti),
        meet(first, second).then_some(Kind::Output),
    ];
    kinds.into_iter().flatten()
}

fn distance(scop: &Scop, dependence: &Dependence, solver: &Solver) -> Vec<Distance> {
    let (source, sink) = (&scop.statements[dependence.source], &scop.statements[dependence.sink]);
    let sinks = sink.domain.substitute(&Var::to_other);
    let pairs = dependence.pairs.and(&scop.context).and(&source.domain).and(sinks);
    let shared = (0..source.depth().min(sink.depth()))
        .take_while(|&depth| source.order[depth] == sink.order[depth]);
    shared.map(|depth| along(depth, &pairs, solver)).collect()
}

fn along(depth: usize, pairs: &Cond, solver: &Solver) -> Distance {
    let step = Index::from(Var::Other(depth)) - Var::Iter(depth);
    // Most distances can be read off an equation, with no question to the solver.
    let stated = pairs.conjuncts().iter().find_map(|member| match member {
        Cond::Zero(index) => (&step + index).as_constant().or((&step - index).as_constant()),
        _ => None,
    });
    let sampled = || {
        let point = solver.sample(pairs)?;
        let value = step.evaluate(&|var| point.iter().find(|p| p.0 == var).map_or(0, |p| p.1));
        solver.implies(pairs, &Cond::equal(&step, value)).then_some(value)
    };
    if let Some(value) = stated.or_else(sampled) {
        return Distance::Constant(value);
    }
    let signs = [
        ("+", Cond::lt(0, &step)),
        ("-", Cond::lt(&step, 0)),
        ("0+", Cond::le(0, &step)),
        ("0-", Cond::le(&step, 0)),
    ];
    let sign = signs.iter().find(|sign| solver.implies(pairs, &sign.1));
    Distance::Varying(sign.map_or("*", |sign| sign.0))
}

impl fmt::Display for Kind {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(match self {
            Kind::Flow => "flow",
            Kind::Anti => "anti",
            Kind::Output => "output",
        })
    }
}

impl fmt::Display for Distance {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Distance::Constant(value) => write!(f, "{value}"),
            Distance::Varying(signs) => f.write_str(signs),
        }
    }
}
