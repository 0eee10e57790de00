//! Finds the functions whose loops can end up in a nest once the host has inlined.
//!
//! A loop is *plain* if it has one exit, every call in it can be inlined away, and the loops in it
//! are plain. A nest is a plain loop with another loop inside, its own or a callee's. A wrong guess
//! costs speed or compile time, never correctness.

use polynest_llvm::{Analyses, Function, Outline, OutlineLoop};
use std::collections::{HashMap, HashSet};

/// Calls nested deeper than this count as obstacles. It also bounds our own recursion.
const MAX_CALL_DEPTH: u32 = 64;

/// The visited functions that hold a loop of a possible nest.
///
/// `before_link` says that link-time optimization may still inline functions of other files.
pub fn nest_candidates<'m>(analyses: &Analyses<'m>, before_link: bool) -> Vec<Function<'m>> {
    let mut functions = analyses.functions();
    let mut search = Search::new(analyses, &functions, before_link);
    let mut involved = HashSet::new();
    let mut callees = Vec::new();
    for &function in &functions {
        let nests = search.nests(function);
        if !nests.is_empty() {
            involved.insert(function);
            let calls = search.outlines[&function].calls.iter();
            let nested = calls.filter(|call| nests.iter().any(|l| Some(l.header) == call.within));
            callees.extend(nested.filter_map(|call| call.callee));
        }
    }
    let mut seen = HashSet::new();
    while let Some(callee) = callees.pop() {
        if let Some(outline) = search.outlines.get(&callee).filter(|_| seen.insert(callee)) {
            callees.extend(outline.calls.iter().filter_map(|call| call.callee));
        }
    }
    functions.retain(|function| {
        (involved.contains(function) || seen.contains(function))
            && !search.outlines[function].loops.is_empty()
    });
    functions
}

/// The first loop of `function` with another loop written inside it.
pub fn first_nest<'m>(analyses: &Analyses<'m>, function: Function<'m>) -> Option<OutlineLoop<'m>> {
    let loops = analyses.outline(function).loops;
    loops.iter().copied().find(|outer| {
        outer.parent.is_none() && loops.iter().any(|inner| inner.parent == Some(outer.header))
    })
}

/// What a piece of code holds after inlining. Combining pieces takes the maximum.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Content {
    StraightLine,
    PlainLoop,
    /// A call that stays, or a loop that is not plain.
    Obstacle,
}

impl Content {
    /// What a loop amounts to, apart from its body.
    fn of_loop(of: &OutlineLoop<'_>) -> Self {
        if of.exits > 1 { Self::Obstacle } else { Self::PlainLoop }
    }
}

struct Search<'m> {
    outlines: HashMap<Function<'m>, Outline<'m>>,
    contents: HashMap<Function<'m>, Content>,
    before_link: bool,
}

impl<'m> Search<'m> {
    fn new(analyses: &Analyses<'m>, functions: &[Function<'m>], before_link: bool) -> Self {
        let outlines = functions.iter().map(|&f| (f, analyses.outline(f))).collect();
        Self { outlines, contents: HashMap::new(), before_link }
    }

    /// The plain loops of `function` that have a loop inside, and the loops inside those.
    fn nests(&mut self, function: Function<'m>) -> Vec<OutlineLoop<'m>> {
        let Outline { loops, calls } = self.outlines[&function].clone();
        let parents: HashMap<_, _> = loops.iter().map(|l| (l.header, l.parent)).collect();
        let mut bodies = HashMap::new();
        let mut add = |content: Content, innermost| {
            for header in std::iter::successors(innermost, |header| parents[header]) {
                let body = bodies.entry(header).or_insert(content);
                *body = content.max(*body);
            }
        };
        for inner in &loops {
            match Content::of_loop(inner) {
                Content::Obstacle => add(Content::Obstacle, Some(inner.header)),
                plain => add(plain, inner.parent),
            }
        }
        for call in calls.iter().filter(|call| call.within.is_some()) {
            add(self.content(call.callee, 0), call.within);
        }
        let is_nest = |header| bodies.get(&header) == Some(&Content::PlainLoop);
        loops.into_iter().filter(|l| is_nest(l.header) || l.parent.is_some_and(is_nest)).collect()
    }

    /// What a call leaves in its caller.
    fn content(&mut self, callee: Option<Function<'m>>, depth: u32) -> Content {
        let Some(callee) = callee else { return Content::Obstacle };
        if let Some(&known) = self.contents.get(&callee) {
            return known;
        }
        if depth > MAX_CALL_DEPTH || callee.has_attribute("noinline") {
            return Content::Obstacle;
        }
        let Some(Outline { loops, calls }) = self.outlines.get(&callee).cloned() else {
            return if self.before_link { Content::StraightLine } else { Content::Obstacle };
        };
        // A recursive call finds this entry, and stays.
        self.contents.insert(callee, Content::Obstacle);
        let own = loops.iter().map(Content::of_loop).fold(Content::StraightLine, Ord::max);
        let content =
            calls.iter().map(|call| self.content(call.callee, depth + 1)).fold(own, Ord::max);
        self.contents.insert(callee, content);
        content
    }
}
