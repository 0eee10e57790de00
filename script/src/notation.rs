//! The model in isl's notation, both ways.

use crate::commands::statement_id;
use crate::times::Times;
use polynest_isl::{Affine, Conjunction, Context, Relation};
use polynest_model::text::Printer;
use polynest_model::{ArrayId, Cond, Index, Param, Scop, Var};

/// The isl operations that reading one text may take.
pub const BUDGET: u64 = 50_000_000;

/// The name of an array that does not depend on debug information.
pub fn array_name(id: ArrayId) -> String {
    format!("MemRef{id}")
}

/// Turns isl's functions into the model's. Parameter number `n` goes by any of `self.0[n]`.
pub struct Reader(pub Vec<Vec<String>>);

impl Reader {
    /// Knows parameters by their source names and as `p0`, `p1`, ..
    pub fn of(scop: &Scop) -> Reader {
        let names = scop.params.iter().enumerate();
        Reader(names.map(|(n, param)| vec![param.name.clone(), format!("p{n}")]).collect())
    }

    pub fn index(&self, function: &Affine) -> Result<Index, String> {
        let inputs = (0..).zip(&function.inputs).map(|(n, &factor)| Index::iter(n) * factor);
        let mut sum = inputs.sum::<Index>() + function.constant;
        for (name, factor) in &function.params {
            let param = self.0.iter().position(|names| names.contains(name)).ok_or_else(|| {
                let known: Vec<_> = self.0.iter().map(|names| names.join(" or ")).collect();
                format!("there is no parameter '{name}' among [{}]", known.join(", "))
            })?;
            sum = sum + Index::from(Var::Param(param)) * *factor;
        }
        for (floor, factor) in &function.floors {
            sum = sum + self.index(floor)? * *factor;
        }
        Ok(sum.div_floor(function.denominator))
    }

    pub fn cond(&self, constraints: &Conjunction) -> Result<Cond, String> {
        constraints.iter().try_fold(Cond::TRUE, |all, (function, is_equation)| {
            let index = self.index(function)?;
            Ok(all.and(if *is_equation { Cond::zero(index) } else { Cond::non_negative(index) }))
        })
    }

    /// A map's outputs as functions of its inputs, or `None` if they are not.
    pub fn outputs(&self, map: &Relation) -> Result<Option<Vec<Index>>, String> {
        let Some(pieces) = map.pieces().map_err(failure)? else { return Ok(None) };
        let mut outputs = vec![Index::default(); map.outputs()];
        for (n, piece) in pieces.iter().enumerate() {
            for (output, function) in outputs.iter_mut().zip(&piece.outputs) {
                let value = self.index(function)?;
                *output = match n == 0 || value == *output {
                    true => value,
                    false => Index::select(self.cond(&piece.domain)?, value, output.clone()),
                };
            }
        }
        Ok(Some(outputs))
    }

    pub fn time(&self, map: &Relation) -> Result<Vec<Index>, String> {
        self.outputs(map)?.ok_or_else(|| format!("an instance of {} has several times", map.from))
    }
}

pub fn failure(error: polynest_isl::Error) -> String {
    match error {
        polynest_isl::Error::Budget => "it is too complex for isl".into(),
        polynest_isl::Error::Failed => "isl cannot read it, or its numbers are too large".into(),
    }
}

/// Reads a union map or a schedule tree over the statements `S0`, `S1`, ..
pub fn read_times(text: &str, scop: &Scop) -> Result<Times, String> {
    let isl = Context::new(BUDGET);
    let maps = Relation::read_schedule(&isl, text);
    let maps = maps.map_err(|error| format!("bad isl schedule: {}", failure(error)))?;
    let mut times = vec![None; scop.statements.len()];
    for map in maps {
        let name = &map.from;
        let id = statement_id(name).filter(|&id| id < times.len()).ok_or_else(|| {
            format!("there is no statement '{name}': the last is S{}", times.len() - 1)
        })?;
        let depth = scop.statements[id].depth();
        if map.inputs() != depth {
            return Err(format!("{name} has {depth} iterators, not {}", map.inputs()));
        }
        if times[id].replace(Reader::of(scop).time(&map)?).is_some() {
            return Err(format!("{name} has times of different lengths or names"));
        }
    }
    let time = |(id, time): (usize, Option<_>)| time.ok_or(format!("S{id} has no time"));
    times.into_iter().enumerate().map(time).collect()
}

/// Writes sets and maps over some parameters.
pub struct Writer {
    /// Holds only their names.
    names: Scop,
    head: String,
}

impl Writer {
    /// Calls the parameters `p0`, `p1`, ..
    pub fn numbered(count: usize) -> Writer {
        let names: Vec<_> = (0..count).map(|n| format!("p{n}")).collect();
        Writer { names: Scop::default(), head: names.join(", ") }
    }

    pub fn named(params: &[Param]) -> Writer {
        let names: Vec<_> = params.iter().map(|param| &param.name[..]).collect();
        Writer {
            names: Scop { params: params.to_vec(), ..Scop::default() },
            head: names.join(", "),
        }
    }

    /// Leaves out constraints that are not affine.
    pub fn set(&self, tuple: &str, set: &Cond) -> String {
        let text = Printer(&self.names).cond(&set.filter(Cond::is_affine));
        self.braces(&format!("{tuple} : {text}"))
    }

    /// An output that is not affine may have any value.
    pub fn map(&self, tuple: &str, name: &str, outputs: &[Index]) -> String {
        let output = |(n, index): (usize, &Index)| match index.is_affine() {
            true => Printer(&self.names).index(index),
            false => format!("o{n}"),
        };
        let outputs: Vec<_> = outputs.iter().enumerate().map(output).collect();
        self.braces(&format!("{tuple} -> {name}[{}]", outputs.join(", ")))
    }

    fn braces(&self, body: &str) -> String {
        let body = body.replace("==", "=").replace("&&", "and").replace("||", "or");
        format!("[{}] -> {{ {body} }}", self.head)
    }
}

/// A statement with its iterators, as in `S0[i0, i1]`.
pub fn tuple(name: &str, depth: usize) -> String {
    let iterators: Vec<_> = (0..depth).map(|n| format!("i{n}")).collect();
    format!("{name}[{}]", iterators.join(", "))
}
