//! The schedules to try for one nest: one choice after another is changed in the best so far.

use std::collections::{BTreeMap, HashSet};
use std::panic::{AssertUnwindSafe, catch_unwind};

use polynest_model::text::Printer;
use polynest_model::{Plan, Record, Scop};
use polynest_options::Options;
use polynest_script::{File, HEADER, heading};

/// The commands for each choice that is not left to the planner.
#[derive(Clone, Default)]
pub struct Point(BTreeMap<usize, String>);

pub struct Space {
    pub record: Record,
    /// The section's lines before its commands.
    heading: String,
    /// Each choice's number and one of its values, with the choices taking turns.
    moves: Vec<(usize, String)>,
    next: usize,
    /// Many points give the same plan, which is timed once.
    seen: HashSet<String>,
}

/// The values of each choice, the likeliest first. An empty one gives it back to the planner.
fn choices() -> Vec<Vec<String>> {
    let set = |name: &str, values: &[u32]| -> Vec<String> {
        values.iter().map(|value| format!("set {name}={value}")).collect()
    };
    let shapes = [(4, 4), (8, 2), (6, 4), (4, 2), (8, 1), (2, 2), (8, 3), (2, 4), (4, 1), (6, 2)];
    let shapes = shapes.into_iter().chain([(12, 2), (3, 4), (16, 1), (4, 6), (2, 8), (2, 1)]);
    let loops =
        ["tile i0 64", "order i0", "interchange i0 i1", "tile i0 256 i1 256", "tile i1 512"];
    let loops = loops.into_iter().chain(["tile i0 8", "tile i0 32 i1 128", "order i1"]);
    let mut choices = vec![
        shapes
            .map(|(rows, vectors)| format!("set tile-rows={rows}; tile-vectors={vectors}"))
            .collect(),
        set("tile-vectors", &[2, 1, 4, 8]),
        set("stream-tile", &[128, 384, 16, 4, 64, 512, 1024]),
        set("vector-tile", &[256, 1024, 64, 16, 4096, 512, 128]),
        set("time-tile", &[8, 32, 4, 16, 64, 128]),
        ["set no-fusion", "set force"].map(Into::into).into(),
        loops.map(Into::into).collect(),
    ];
    choices.iter_mut().for_each(|values| values.push(String::new()));
    choices
}

impl Space {
    /// `source` is the file to tie the section to, if the record's module is known by that name.
    pub fn new(record: Record, source: Option<&str>) -> Space {
        let choices = choices();
        let turn =
            |n: usize| (0..).zip(&choices).filter_map(move |(id, c)| Some((id, c.get(n)?.clone())));
        let longest = choices.iter().map(Vec::len).max().unwrap_or(0);
        let mut space = Space {
            record,
            heading: String::new(),
            moves: (0..longest).flat_map(turn).collect(),
            next: 0,
            seen: HashSet::new(),
        };
        space.heading = heading(&space.record.name, space.scop());
        space.heading.extend(source.map(|name| format!("  file \"{name}\"\n")));
        space.seen.insert(space.identity(space.record.plan.as_ref()));
        space
    }

    fn scop(&self) -> &Scop {
        self.record.scop.as_ref().expect("only nests with a model are timed")
    }

    /// A legal neighbour of `best` whose plan is new, or `None` once there is none.
    pub fn next(&mut self, best: &Point, options: &Options) -> Option<Point> {
        if self.seen.insert(self.identity(None)) {
            return Some(Point([(usize::MAX, "set no-optimize".into())].into()));
        }
        for _ in 0..self.moves.len() {
            let (choice, value) = self.moves[self.next % self.moves.len()].clone();
            self.next += 1;
            let mut point = best.clone();
            point.0.insert(choice, value);
            point.0.retain(|&choice, value| choice != usize::MAX && !value.is_empty());
            let plan = self.plan(&point, options).filter(|_| !point.0.is_empty());
            if plan.is_some_and(|plan| self.seen.insert(self.identity(Some(&plan)))) {
                return Some(point);
            }
        }
        None
    }

    fn plan(&self, point: &Point, options: &Options) -> Option<Plan> {
        let file = File::parse(format!("{HEADER}\n{}", self.section(point)).as_bytes()).ok()?;
        let section = file.sections.first()?;
        let plan = || section.plan(self.scop(), &self.record.target, &section.options(options));
        catch_unwind(AssertUnwindSafe(plan)).ok()?.ok()
    }

    fn identity(&self, plan: Option<&Plan>) -> String {
        let printer = Printer(self.scop());
        plan.map(|plan| printer.cond(&plan.worthwhile) + &printer.plan(plan)).unwrap_or_default()
    }

    /// Empty for the planner's own schedule.
    pub fn section(&self, point: &Point) -> String {
        let lines: String = point.0.values().map(|line| format!("  {line}\n")).collect();
        if lines.is_empty() { lines } else { format!("\n{}{lines}", self.heading) }
    }
}

impl Point {
    pub fn is_default(&self) -> bool {
        self.0.is_empty()
    }

    pub fn describe(&self) -> String {
        self.0.values().cloned().collect::<Vec<_>>().join(", ")
    }
}
