//! Any JSCoP file as a model, to explain it or to give it a new schedule.
//!
//! The model's statements have one write and a convex domain, and run in the order of their
//! iterators. So a statement of the file may become several, whose iterators are the coordinates
//! of its schedule that vary. For loops as written, those are its own iterators.

use super::{Jscop, Kind};
use crate::notation::{BUDGET, Reader, Writer, failure, tuple};
use crate::{Outline, Section, plan_outline, times};
use polynest_isl::{Context, Relation};
use polynest_model::*;
use polynest_options::Options;

/// The deepest statement that the planner handles.
const MAX_DEPTH: usize = 15;

pub struct Model {
    /// The file has no arithmetic, so each value is a call named for the file's statement.
    pub scop: Scop,
    /// For each statement of the model, the one in the file that it is a part of.
    pub origins: Vec<usize>,
    /// For each statement of the file: the model's iterators in terms of its own, and how many
    /// of those it has.
    iterators: Vec<(Vec<Index>, usize)>,
    /// How many parameters are the file's. The rest stand for sizes of arrays.
    params: usize,
}

/// A statement of the file, as isl read it.
struct Parsed<'c> {
    schedule: Relation<'c>,
    accesses: Vec<(Kind, Relation<'c>)>,
}

impl Jscop {
    pub fn model(&self) -> Result<Model, String> {
        let isl = Context::new(BUDGET);
        let context = Relation::read_set(&isl, &self.context);
        let context = context.map_err(|error| format!("the context: {}", failure(error)))?;
        let parsed = self.statements.iter().map(|statement| parse(&isl, statement));
        let parsed: Vec<_> = parsed.collect::<Result<_, _>>()?;
        let reader = Reader(context.params().into_iter().map(|name| vec![name]).collect());
        let mut scop = Scop::default();
        for name in context.params() {
            let value = scop.exprs.add(Op::Input(scop.inputs.len()), Vec::new(), Scalar::INDEX);
            scop.inputs.push(Scalar::INDEX);
            scop.params.push(Param { name, value, defined: Cond::TRUE, after: 0 });
        }
        if let Some([piece]) = context.pieces().map_err(|_| ()).ok().flatten().as_deref() {
            // The bounds of the parameters' types say nothing, and overflow.
            let is_small = |member: &Cond| !member.has(&|index| index.magnitude() >= 1 << 30);
            scop.context = reader.cond(&piece.domain)?.filter(is_small);
        }
        let accesses = self.add_arrays(&mut scop, &parsed, &reader)?;
        let times = parsed.iter().map(|statement| reader.time(&statement.schedule));
        let outline = times::outline(&times.collect::<Result<_, _>>()?);
        let positions = times::of(&outline);
        let iterators = vec![(Vec::new(), 0); parsed.len()];
        let mut model = Model { scop, origins: Vec::new(), iterators, params: reader.0.len() };
        for placement in &outline.0 {
            let (id, loops) = (placement.statement, &placement.loops);
            let schedule = &parsed[id].schedule;
            let coordinates: Vec<_> = loops.iter().map(times::coordinate).collect();
            if coordinates.iter().any(|&coordinate| coordinate >= schedule.outputs()) {
                return Err(format!("the schedule of {} is shorter than others", schedule.from));
            }
            let inverse = schedule.inverse(&coordinates).map_err(failure)?;
            let depth = inverse.inputs();
            if depth > MAX_DEPTH {
                return Err(format!("{} is in over {MAX_DEPTH} loops", schedule.from));
            }
            let own = loops.iter().map(|level| level.value.clone()).chain((0..).map(Index::iter));
            model.iterators[id] = (own.take(depth).collect(), schedule.inputs());
            let shared = positions[id].iter().step_by(2).take(loops.len() + 1);
            let order: Vec<_> = shared.map(|position| position.constant() as usize).collect();
            for piece in inverse.pieces().map_err(failure)?.unwrap_or_default() {
                let old = piece.outputs.iter().map(|function| reader.index(function));
                let old: Vec<_> = old.collect::<Result<_, _>>()?;
                let moved = |(kind, access): &(Kind, Access)| (*kind, access.at(&old));
                let accesses: Vec<_> = accesses[id].iter().map(moved).collect();
                let domain = reader.cond(&piece.domain)?;
                model.add_writes(&schedule.from, &domain, &order, depth, &accesses);
                model.origins.resize(model.scop.statements.len(), id);
            }
        }
        if model.origins.is_empty() {
            Err("no statement writes anything".into())
        } else {
            Ok(model)
        }
    }

    /// The accesses of each statement. An array whose cells cannot be told apart becomes one cell.
    fn add_arrays(
        &self,
        scop: &mut Scop,
        parsed: &[Parsed],
        reader: &Reader,
    ) -> Result<Vec<Vec<(Kind, Access)>>, String> {
        let (mut all, mut blurred) = (Vec::new(), Vec::new());
        for statement in parsed {
            let mut accesses = Vec::new();
            for (kind, relation) in &statement.accesses {
                let known = scop.arrays.iter().position(|array| array.name == relation.to);
                let array = known.unwrap_or_else(|| self.add_array(scop, relation));
                if scop.arrays[array].strides.len() != relation.outputs() {
                    return Err(format!("{} has different numbers of subscripts", relation.to));
                }
                let subscripts = reader.outputs(relation)?;
                blurred.extend(subscripts.is_none().then_some(array));
                accesses.push((*kind, Access::new(array, subscripts.unwrap_or_default())));
            }
            all.push(accesses);
        }
        for (_, access) in all.iter_mut().flatten().filter(|entry| blurred.contains(&entry.1.array))
        {
            access.subscripts.clear();
            scop.arrays[access.array].strides.clear();
        }
        Ok(all)
    }

    /// A size that is not a number becomes a parameter.
    fn add_array(&self, scop: &mut Scop, access: &Relation) -> ArrayId {
        let (name, rank) = (&access.to, access.outputs());
        let declared = self.arrays.iter().find(|array| array.name == *name);
        let element = match declared.map_or("double", |array| &array.element) {
            "float" => Scalar::Float,
            "i8" => Scalar::Int(8),
            "i16" => Scalar::Int(16),
            "i32" => Scalar::Int(32),
            "i64" => Scalar::Int(64),
            _ => Scalar::Double,
        };
        let input = |scop: &mut Scop, ty| {
            scop.inputs.push(ty);
            scop.exprs.add(Op::Input(scop.inputs.len() - 1), Vec::new(), ty)
        };
        let mut strides = vec![Index::from(element.bytes()); rank];
        for dimension in (1..rank).rev() {
            let size = declared.and_then(|array| array.sizes.get(dimension)?.parse::<u32>().ok());
            let size = size.map(|size| Index::from(i64::from(size))).unwrap_or_else(|| {
                let (name, value) = (format!("{name}_size{dimension}"), input(scop, Scalar::INDEX));
                scop.params.push(Param { name, value, defined: Cond::TRUE, after: 0 });
                Var::Param(scop.params.len() - 1).into()
            });
            strides[dimension - 1] = &strides[dimension] * size;
        }
        let base = Base::Pointer(input(scop, Scalar::Pointer), Index::default());
        scop.arrays.push(Array { name: name.clone(), element, base, strides, alignment: 1 });
        scop.arrays.len() - 1
    }

    /// This file with the schedule that a script makes of its own, if that is legal.
    pub fn reschedule(&self, section: &Section, options: &Options) -> Result<Jscop, crate::Error> {
        let Model { scop, origins, iterators, params } =
            self.model().map_err(|e| section.at.error(e))?;
        let wanted = times::of(&section.outline(&scop)?);
        // The parts of a statement stay together, at the time of the first.
        let first = |origin: usize| origins.iter().position(|&other| other == origin);
        let together = origins.iter().map(|&origin| wanted[first(origin).unwrap_or(0)].clone());
        let outline: Outline = times::outline(&together.collect());
        plan_outline(&scop, &Target::AVX2, options, &outline).map_err(|f| section.refuse(&f))?;
        let (mut file, writer) = (self.clone(), Writer::named(&scop.params[..params]));
        for (origin, statement) in file.statements.iter_mut().enumerate() {
            let (values, depth) = &iterators[origin];
            let id = first(origin).ok_or_else(|| {
                section.at.error(format!("{} never writes, so it has no place", statement.name))
            })?;
            let time: Vec<_> = wanted[id].iter().map(|t| t.substitute(&|v| v.at(values))).collect();
            statement.schedule = writer.map(&tuple(&statement.name, *depth), "", &time);
        }
        // Polly 22 aborts on importing a size that is no number, and needs no list of arrays.
        let is_symbolic = |size: &String| size != "*" && size.parse::<u32>().is_err();
        if file.version.is_none() && file.arrays.iter().flat_map(|a| &a.sizes).any(is_symbolic) {
            file.arrays.clear();
        }
        Ok(file)
    }
}

impl Model {
    /// Whether the file's schedule has no loops but those over each statement's own iterators.
    pub fn is_as_written(&self) -> bool {
        let is_own = |value: &Index| (0..MAX_DEPTH).any(|depth| *value == Index::iter(depth));
        self.iterators
            .iter()
            .all(|(values, depth)| values.len() <= *depth && values.iter().all(is_own))
    }

    /// Adds a statement for each write, which may depend on every read.
    fn add_writes(
        &mut self,
        name: &str,
        domain: &Cond,
        order: &[usize],
        depth: usize,
        accesses: &[(Kind, Access)],
    ) {
        /// Room for the parts of one statement among its siblings.
        const SPACING: usize = 1 << 16;
        let scop = &mut self.scop;
        let of = |kind| accesses.iter().filter(move |entry| entry.0 == kind).map(|entry| &entry.1);
        let mut load = |access: &Access| {
            scop.exprs.add(Op::Load(access.clone()), Vec::new(), scop.arrays[access.array].element)
        };
        let loads: Vec<_> = of(Kind::Read).map(&mut load).collect();
        for target in of(Kind::Write).cloned() {
            let (call, ty) = (Operator::Intrinsic(name.into()), scop.arrays[target.array].element);
            let mut order: Vec<_> = order.iter().map(|position| position * SPACING).collect();
            order.resize(depth + 1, 0);
            order[depth] += scop.statements.len();
            let (value, domain) = (scop.exprs.apply(call, loads.clone(), ty), domain.clone());
            scop.statements.push(Statement { domain, order, target, value, when: None, line: 0 });
        }
    }
}

fn parse<'c>(isl: &'c Context, statement: &super::Statement) -> Result<Parsed<'c>, String> {
    let bad =
        |part: &'static str| move |e| format!("the {part} of {}: {}", statement.name, failure(e));
    let domain = Relation::read_set(isl, &statement.domain).map_err(bad("domain"))?;
    let read = |part, text: &str| {
        let map = Relation::read(isl, text).map_err(bad(part))?;
        let fits = map.inputs() == domain.inputs();
        fits.then_some(map)
            .ok_or(format!("the {part} of {} is not over its iterators", statement.name))
    };
    let accesses = statement.accesses.iter().map(|a| Ok((a.kind, read("access", &a.relation)?)));
    Ok(Parsed {
        schedule: read("schedule", &statement.schedule)?
            .within(&domain)
            .map_err(bad("schedule"))?,
        accesses: accesses.collect::<Result<_, String>>()?,
    })
}
