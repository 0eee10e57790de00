//! A record in the user's terms. The text, the JSON and the page all show this.

use polynest_model::text::Printer;
use polynest_model::{Missed, Plan, Record, Scop, demangle};
use serde::Serialize;

use super::dependences::{self, Summary};
use super::source::{self, Sources};

#[derive(Serialize)]
pub struct Nest {
    #[serde(flatten)]
    pub outcome: Outcome,
    pub source: Vec<Line>,
    pub model: Option<Model>,
    pub schedule: Option<Schedule>,
}

/// Where a nest is, and what became of it.
#[derive(Serialize)]
pub struct Outcome {
    /// How options refer to it.
    pub name: String,
    pub function: String,
    /// Empty without debug locations, and then the line and column are zero.
    pub file: String,
    pub line: u32,
    pub column: u32,
    pub optimized: bool,
    /// What was done, or why nothing was.
    pub verdict: String,
    pub declined: Option<Missed>,
}

#[derive(Serialize)]
pub struct Line {
    pub number: usize,
    pub text: String,
    /// The statements that come from it.
    pub statements: Vec<String>,
}

#[derive(Serialize)]
pub struct Model {
    pub parameters: Vec<String>,
    pub arrays: Vec<Array>,
    pub statements: Vec<Statement>,
    /// `None` if there are too many to work out.
    pub dependences: Option<Vec<Summary>>,
    pub assumptions: Vec<String>,
    pub loops: String,
}

#[derive(Serialize)]
pub struct Array {
    pub name: String,
    pub declaration: String,
    pub storage: String,
    pub read: bool,
    pub written: bool,
}

#[derive(Serialize)]
pub struct Statement {
    pub name: String,
    pub line: u32,
    pub text: String,
    pub domain: String,
}

#[derive(Serialize)]
pub struct Schedule {
    pub steps: Vec<String>,
    pub estimated_gain: f64,
    /// The sizes for which it runs in place of the original loops.
    pub condition: String,
    pub code: String,
}

impl Nest {
    pub fn new(record: &Record, sources: &mut Sources) -> Nest {
        let model = record.scop.as_ref().map(Model::new);
        let statements = model.as_ref().map_or(&[][..], |model| &model.statements);
        let planned = record.scop.as_ref().zip(record.plan.as_ref());
        Nest {
            source: excerpt(sources.lines(&record.file), record, statements),
            schedule: planned.map(|(scop, plan)| Schedule::new(scop, plan)),
            model,
            outcome: Outcome::new(record),
        }
    }
}

impl Outcome {
    pub fn new(record: &Record) -> Outcome {
        let verdict = match (&record.plan, &record.miss) {
            (Some(plan), _) if plan.steps.is_empty() => {
                format!("loops regenerated (estimated {:.1}x)", plan.gain)
            }
            (Some(plan), _) => format!("{} (estimated {:.1}x)", plan.steps.join(", "), plan.gain),
            (_, Some(Missed { line: Some(line), message, .. })) => {
                format!("at line {line}, {message}")
            }
            (_, miss) => miss.as_ref().map_or(String::new(), |miss| miss.message.clone()),
        };
        Outcome {
            name: record.name.clone(),
            function: demangle(&record.function),
            file: record.file.clone(),
            line: record.line,
            column: record.column,
            optimized: record.plan.is_some(),
            verdict,
            declined: record.miss.clone(),
        }
    }

    /// `file:line in function`
    pub fn place(&self) -> String {
        match self.file.is_empty() {
            true => self.function.clone(),
            false => format!("{}:{} in {}", self.file, self.line, self.function),
        }
    }
}

fn excerpt(lines: &[String], record: &Record, statements: &[Statement]) -> Vec<Line> {
    let first = record.line as usize;
    if !(1..=lines.len()).contains(&first) {
        return Vec::new();
    }
    let numbers: Vec<usize> = statements.iter().map(|statement| statement.line as usize).collect();
    let line = |number: usize| {
        let here = statements.iter().filter(|statement| statement.line as usize == number);
        let statements = here.map(|statement| statement.name.clone()).collect();
        Line { number, text: lines[number - 1].clone(), statements }
    };
    source::extent(lines, first, &numbers).map(line).collect()
}

impl Model {
    fn new(scop: &Scop) -> Model {
        let printer = Printer(scop);
        let reads: Vec<_> = (0..scop.statements.len()).flat_map(|id| scop.reads(id)).collect();
        let arrays = scop.arrays.iter().enumerate().map(|(id, array)| Array {
            name: array.name.clone(),
            declaration: printer.declaration(id),
            storage: printer.storage(id),
            read: reads.iter().any(|access| access.array == id),
            written: scop.is_written(id),
        });
        let statements = scop.statements.iter().enumerate().map(|(id, statement)| Statement {
            name: format!("S{id}"),
            line: statement.line,
            text: printer.statement(id),
            domain: printer.set(&statement.domain),
        });
        Model {
            parameters: scop.params.iter().map(|param| param.name.clone()).collect(),
            // The rest serve only to find addresses and bounds.
            arrays: arrays.filter(|array| array.read || array.written).collect(),
            statements: statements.collect(),
            dependences: dependences::summarize(scop),
            assumptions: printer.assumptions(),
            loops: printer.loops(),
        }
    }
}

impl Schedule {
    fn new(scop: &Scop, plan: &Plan) -> Schedule {
        Schedule {
            steps: plan.steps.clone(),
            estimated_gain: plan.gain,
            condition: Printer(scop).cond(&plan.worthwhile),
            code: Printer(scop).plan(plan),
        }
    }
}
