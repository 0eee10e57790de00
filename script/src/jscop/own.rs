//! Our nests as JSCoP, and the way back for their schedules.

use super::{Access, Array, Jscop, Kind, Statement, VERSION};
use crate::notation::{BUDGET, Reader, Writer, array_name, failure, tuple};
use crate::{Outline, times};
use polynest_isl::{Context, Relation};
use polynest_model::text::Printer;
use polynest_model::{Scalar, Scop};

impl Jscop {
    /// A nest with its loops as written.
    pub fn of(name: &str, scop: &Scop) -> Jscop {
        let array = |(id, array): (usize, &polynest_model::Array)| Array {
            name: array_name(id),
            more: [("source".into(), array.name.clone().into())].into_iter().collect(),
            sizes: sizes(scop, id),
            element: match array.element {
                Scalar::Float => "float".into(),
                Scalar::Double => "double".into(),
                Scalar::Pointer => "ptr".into(),
                other => format!("i{}", other.bits()),
            },
        };
        Jscop {
            arrays: scop.arrays.iter().enumerate().map(array).collect(),
            context: Writer::numbered(scop.params.len()).set("", &scop.context),
            location: None,
            name: name.into(),
            statements: statements(scop),
            version: Some(VERSION),
        }
    }

    /// The schedules of a file that was exported from `scop`, or `None` if they are unchanged.
    pub fn outline(&self, scop: &Scop) -> Result<Option<Outline>, String> {
        let (isl, ours) = (Context::new(BUDGET), statements(scop));
        let stale = |what: String| format!("it does not fit the nest: {what}; export it again");
        if !ours.iter().map(|s| &s.name).eq(self.statements.iter().map(|s| &s.name)) {
            return Err(stale(format!("the statements are not S0 to S{}", ours.len() - 1)));
        }
        let (mut all, mut changed) = (Vec::new(), false);
        for (ours, theirs) in ours.iter().zip(&self.statements) {
            let name = &ours.name;
            let bad = |part: &str, error| format!("the {part} of {name}: {}", failure(error));
            let same = |read: Read, part: &str, a: &str, b: &str| {
                let equal = || read(&isl, a)?.is_equal(&read(&isl, b)?);
                if a == b { Ok(true) } else { equal().map_err(|error| bad(part, error)) }
            };
            if !same(|c, t| Relation::read_set(c, t), "domain", &ours.domain, &theirs.domain)? {
                return Err(stale(format!("{name} has another domain")));
            }
            let mut fits = ours.accesses.len() == theirs.accesses.len();
            for (a, b) in ours.accesses.iter().zip(&theirs.accesses) {
                fits &= a.kind == b.kind && same(MAP, "accesses", &a.relation, &b.relation)?;
            }
            if !fits {
                return Err(stale(format!("{name} has other accesses")));
            }
            let read = |text| MAP(&isl, text).map_err(|error| bad("schedule", error));
            let (schedule, before) = (read(&theirs.schedule)?, read(&ours.schedule)?);
            if (&schedule.from, schedule.inputs()) != (name, before.inputs()) {
                return Err(format!("the schedule of {name} is not over its iterators"));
            }
            changed |= schedule.is_equal(&before) != Ok(true);
            all.push(Reader::of(scop).time(&schedule)?);
        }
        let mut outline = times::outline(&all);
        times::drop_remainders(&mut outline);
        Ok(changed.then_some(outline))
    }
}

type Read = for<'c> fn(&'c Context, &str) -> Result<Relation<'c>, polynest_isl::Error>;
const MAP: Read = |isl, text| Relation::read(isl, text);

pub fn statements(scop: &Scop) -> Vec<Statement> {
    let writer = Writer::numbered(scop.params.len());
    let times = times::of(&Outline::of(scop));
    let statement = |(id, statement): (usize, &polynest_model::Statement)| {
        let name = format!("S{id}");
        let tuple = tuple(&name, statement.depth());
        let reads = scop.reads(id).into_iter().map(|access| (Kind::Read, access));
        let accesses =
            reads.chain([(Kind::Write, &statement.target)]).map(|(kind, access)| Access {
                kind,
                relation: writer.map(&tuple, &array_name(access.array), &access.subscripts),
            });
        Statement {
            accesses: accesses.collect(),
            domain: writer.set(&tuple, &statement.domain),
            name,
            schedule: writer.map(&tuple, "", &times[id]),
        }
    };
    scop.statements.iter().enumerate().map(statement).collect()
}

/// The model has strides. A size is known where one is a constant multiple of the next.
fn sizes(scop: &Scop, array: usize) -> Vec<String> {
    let mut accesses = (0..scop.statements.len()).flat_map(|id| scop.accesses(id));
    let rank = accesses.find(|access| access.array == array).map_or(0, |a| a.subscripts.len());
    let strides = &scop.arrays[array].strides;
    let size = |dimension: usize| {
        let next = strides.get(dimension)?.as_constant().filter(|&next| next > 0)?;
        let size = strides[dimension.checked_sub(1)?].div_exact(next)?;
        Some(Printer(&Scop::default()).index(&size))
    };
    (0..rank).map(|dimension| size(dimension).unwrap_or("*".into())).collect()
}
