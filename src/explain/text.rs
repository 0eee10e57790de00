//! Nests as text for a terminal.

use std::fmt::{self, Display};

use super::nest::{Line, Model, Nest};

/// The source lines shown of a nest.
const MAX_LINES: usize = 40;

pub const NO_NESTS: &str = "no loop nests: the plugin looks at loops within loops, from -O2 on, \
                            in functions that are compiled and not marked optnone";

pub fn nests(nests: &[Nest]) -> String {
    let optimized = nests.iter().filter(|nest| nest.outcome.optimized).count();
    let total = match nests.len() {
        0 => NO_NESTS.into(),
        total => format!("{optimized} of {} optimized", count(total, "nest")),
    };
    nests.iter().map(|nest| format!("{nest}\n")).collect::<String>() + &total + "\n"
}

pub fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

impl Display for Nest {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let outcome = &self.outcome;
        let not = if outcome.optimized { "" } else { "not " };
        writeln!(
            f,
            "{} (nest {})\n{not}optimized: {}",
            outcome.place(),
            outcome.name,
            outcome.verdict
        )?;
        let cause = outcome.declined.as_ref().and_then(|miss| miss.line);
        section(f, "Source", excerpt(&self.source, cause))?;
        if let Some(model) = &self.model {
            write!(f, "{model}")?;
        }
        if let Some(schedule) = &self.schedule {
            let title = match schedule.condition.as_str() {
                "true" => "Schedule".into(),
                condition => format!("Schedule, used if {condition}"),
            };
            section(f, &title, schedule.code.lines().map(String::from).collect())?;
        }
        Ok(())
    }
}

impl Display for Model {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let arrays = self.arrays.iter().map(|array| {
            let role = match (array.read, array.written) {
                (true, true) => "read and written",
                (true, false) => "read",
                (false, _) => "written",
            };
            [array.declaration.clone(), role.into(), array.storage.clone()]
        });
        section(f, "Arrays", table(arrays.collect()))?;
        let statements = self.statements.iter().flat_map(|statement| {
            let name = &statement.name;
            let domain = format!("{:1$}  for {2}", "", name.len(), statement.domain);
            let domain = (statement.domain != "true").then_some(domain);
            [format!("{name}: {}", statement.text)].into_iter().chain(domain)
        });
        section(f, "Statements and their domains", statements.collect())?;
        let dependences = self.dependences.iter().flatten().map(|dependence| {
            let distance = match dependence.distance.is_empty() {
                true => "no common loop".into(),
                false => format!("distance ({})", list(&dependence.distance)),
            };
            let ends = format!("{} -> {}", dependence.source, dependence.sink);
            [ends, dependence.array.clone(), list(&dependence.kinds), distance]
        });
        let dependences = match &self.dependences {
            None => vec!["too many to work out".into()],
            Some(all) if all.is_empty() => vec!["none".into()],
            Some(_) => table(dependences.collect()),
        };
        section(f, "Dependences", dependences)?;
        section(f, "Assumptions, tested at run time", self.assumptions.clone())
    }
}

fn excerpt(lines: &[Line], cause: Option<u32>) -> Vec<String> {
    let width = lines.last().map_or(0, |line| line.number.to_string().len());
    let line = |Line { number, text, statements }: &Line| {
        let note =
            if Some(*number as u32) == cause { "the cause".into() } else { list(statements) };
        format!("{number:width$} | {text}{}{note}", if note.is_empty() { "" } else { "  <- " })
    };
    let more = lines.len().saturating_sub(MAX_LINES);
    let more = (more > 0).then(|| format!("and {}", count(more, "more line")));
    lines.iter().take(MAX_LINES).map(line).chain(more).collect()
}

fn section(f: &mut fmt::Formatter, title: &str, lines: Vec<String>) -> fmt::Result {
    if !lines.is_empty() {
        writeln!(f, "\n  {title}")?;
    }
    lines.iter().try_for_each(|line| writeln!(f, "    {line}"))
}

fn table<const N: usize>(rows: Vec<[String; N]>) -> Vec<String> {
    let width = |column: usize| rows.iter().map(|row| row[column].chars().count()).max();
    let widths: Vec<usize> = (0..N).filter_map(width).collect();
    let line = |row: &[String; N]| {
        let cells = row.iter().zip(&widths).map(|(cell, width)| format!("{cell:width$}  "));
        cells.collect::<String>().trim_end().to_owned()
    };
    rows.iter().map(line).collect()
}

fn list(items: &[impl Display]) -> String {
    items.iter().map(ToString::to_string).collect::<Vec<_>>().join(", ")
}
