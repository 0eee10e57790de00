//! A schedule file: a version, then a section for each nest.

use crate::commands::{Action, Command};
use crate::words::{Line, Word, lines};
use crate::{Error, Failure, Outline, Position, decode, jscop, planning, transform};
use polynest_model::{Plan, Scop, Target};
use polynest_options::Options;
use std::path::Path;

/// The first line. The number is the format's version.
pub const HEADER: &str = "polynest-schedule 1";

/// The options that can differ from nest to nest.
const SETTABLE: &[&str] = &[
    "optimize",
    "force",
    "schedule",
    "fusion",
    "tile-rows",
    "tile-vectors",
    "stream-tile",
    "vector-tile",
    "time-tile",
    "isl-max-coefficient",
    "isl-max-constant",
    "isl-maximize-bands",
    "isl-whole-component",
    "max-operations",
    "max-emitted",
];

#[derive(Clone, Debug)]
pub struct File {
    pub sections: Vec<Section>,
}

/// What a file says of one nest.
#[derive(Clone, Debug)]
pub struct Section {
    pub at: Position,
    pub function: String,
    /// Where the nest lies in the function, as in `2.1`.
    pub path: String,
    /// The end of the path of the only source file that the section is for.
    pub source: Option<String>,
    model: Option<Word>,
    settings: Vec<String>,
    commands: Vec<Command>,
}

impl File {
    /// The error names the file.
    pub fn read(path: &Path) -> Result<File, String> {
        let name = path.display();
        let bytes = std::fs::read(path)
            .map_err(|error| format!("cannot read the schedule file {name}: {error}"))?;
        File::parse(&bytes).map_err(|error| format!("{name}:{error}"))
    }

    pub fn parse(bytes: &[u8]) -> Result<File, Error> {
        let text = decode(bytes);
        let (mut lines, mut sections) = (lines(&text), Vec::<Section>::new());
        check_header(lines.next())?;
        while let Some(mut line) = lines.next() {
            let keyword = line.word("a command")?;
            match (&keyword.text[..], sections.last_mut()) {
                ("nest", _) => sections.push(Section::named(&line.word("a nest's name")?)?),
                (_, None) => return Err(keyword.unexpected("'nest' and a name")),
                ("file", Some(section)) => section.source = Some(line.word("a file's name")?.text),
                ("model", Some(section)) => section.model = Some(line.word("a fingerprint")?),
                ("set", Some(section)) => section.settings.push(settings(line.remainder())?),
                ("isl", Some(section)) => section.commands.push(Command {
                    at: keyword.at,
                    action: Action::Isl(braced(line.remainder(), &mut lines)?),
                    loops: Vec::new(),
                    statements: Vec::new(),
                }),
                (_, Some(section)) => section.commands.push(Command::parse(&keyword, &mut line)?),
            }
            line.finish()?;
        }
        for (n, section) in sections.iter().enumerate() {
            let overlaps = |other: &&Section| {
                other.name() == section.name()
                    && other
                        .source
                        .as_ref()
                        .zip(section.source.as_ref())
                        .is_none_or(|(a, b)| a == b)
            };
            if let Some(first) = sections[..n].iter().find(overlaps) {
                let message = format!("line {} has a schedule for this nest too", first.at.line);
                return Err(section.at.error(message));
            }
        }
        Ok(File { sections })
    }
}

impl Section {
    fn named(name: &Word) -> Result<Section, Error> {
        let is_path = |path: &str| path.split(['.', '-']).all(|part| part.parse::<u32>().is_ok());
        let (function, path) = (name.text.rsplit_once('/').filter(|parts| is_path(parts.1)))
            .ok_or_else(|| name.unexpected("a nest's name such as kernel/1"))?;
        Ok(Section {
            at: name.at,
            function: function.into(),
            path: path.into(),
            source: None,
            model: None,
            settings: Vec::new(),
            commands: Vec::new(),
        })
    }

    pub fn name(&self) -> String {
        format!("{}/{}", self.function, self.path)
    }

    /// The options for this nest.
    pub fn options(&self, general: &Options) -> Options {
        let mut options = general.clone();
        options.apply(&self.settings.join(";")).expect("settings were checked when they were read");
        options
    }

    /// The loops after the section's commands.
    pub fn outline(&self, scop: &Scop) -> Result<Outline, Error> {
        if let Some(model) = self.model.as_ref().filter(|model| model.text != fingerprint(scop)) {
            return Err(model.at.error(format!(
                "the schedule is stale: {} has changed, and its model is now {}",
                self.name(),
                fingerprint(scop)
            )));
        }
        let mut outline = Outline::of(scop);
        self.commands.iter().try_for_each(|c| transform::apply(&mut outline, c, scop))?;
        Ok(outline)
    }

    /// The checked plan, whether or not it is estimated to gain. `options` are this nest's.
    pub fn plan(&self, scop: &Scop, target: &Target, options: &Options) -> Result<Plan, Error> {
        let outline = self.outline(scop)?;
        let plan = match self.commands.is_empty() {
            true => planning::plan_regardless(scop, target, options),
            false => planning::plan_outline(scop, target, options, &outline),
        };
        plan.map_err(|failure| self.refuse(&failure))
    }

    pub(crate) fn refuse(&self, failure: &Failure) -> Error {
        self.at.error(failure.of_schedule(&self.name()))
    }
}

/// The lines that open a section for a nest, and that notice when it changes.
pub fn heading(name: &str, scop: &Scop) -> String {
    let quote = if name.contains([' ', '#']) { "\"" } else { "" };
    format!("nest {quote}{name}{quote}\n  model {}\n", fingerprint(scop))
}

/// A digest of the domains, the accesses and the order. Names and line numbers do not count.
pub fn fingerprint(scop: &Scop) -> String {
    let text = jscop::statements(scop).into_iter().map(|statement| {
        let accesses = statement.accesses.iter().map(|access| &access.relation[..]);
        statement.domain + &statement.schedule + &accesses.collect::<String>()
    });
    format!("{:08x}", xxhash_rust::xxh3::xxh3_64(text.collect::<String>().as_bytes()) as u32)
}

fn check_header(line: Option<Line>) -> Result<(), Error> {
    let (what, start) = (format!("'{HEADER}'"), Position { line: 1, column: 1 });
    let mut line = line.ok_or_else(|| start.error(format!("expected {what}, found nothing")))?;
    let (magic, version) = HEADER.split_once(' ').expect("the header has two words");
    let word = line.word(&what)?;
    if word.text != magic {
        return Err(word.unexpected(&what));
    }
    let word = line.word("the format's version")?;
    if word.text != version {
        return Err(word.unexpected(&format!("version {version}, which this polynest reads")));
    }
    line.finish()
}

fn settings(list: Word) -> Result<String, Error> {
    for setting in list.text.split(';').filter(|setting| !setting.trim().is_empty()) {
        let name = setting.split('=').next().unwrap_or_default().trim();
        if !SETTABLE.contains(&name.strip_prefix("no-").unwrap_or(name)) {
            let word = Word { text: name.into(), at: list.at };
            return Err(word.unexpected(&format!("one of {}", SETTABLE.join(", "))));
        }
    }
    list.text.parse::<Options>().map_err(|error| list.at.error(error.to_string()))?;
    Ok(list.text)
}

/// Adds lines to some text until its braces are closed.
fn braced<'t>(mut text: Word, lines: &mut impl Iterator<Item = Line<'t>>) -> Result<Word, Error> {
    while text.text.matches('}').count() < text.text.matches('{').count().max(1) {
        let mut line = lines.next().ok_or_else(|| text.at.error("the isl schedule lacks a '}'"))?;
        text.text = text.text + "\n" + &line.remainder().text;
    }
    Ok(text)
}
