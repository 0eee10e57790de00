//! Follows one instance down a plan, to find the tiles that run it.

use polynest_model::{Loop, Node, Origin, Plan, StatementId, Var};

#[derive(Clone, Copy, PartialEq)]
pub enum Level {
    Register,
    Cache,
}

/// The way through a plan for one statement.
pub struct Router<'a> {
    root: &'a Node,
    statement: StatementId,
    /// Its loops that take several iterations at a time.
    pub strided: Vec<(&'a Loop, Level)>,
}

/// Which step of each sequence and which iteration of each loop runs an instance.
#[derive(Default)]
pub struct Route {
    /// Orders instances by time.
    pub time: Vec<i64>,
    /// The same for all instances in a register tile. Empty outside one.
    pub register_tile: Vec<i64>,
    /// The same for all instances in a cache tile. Empty outside one.
    pub cache_tile: Vec<i64>,
}

impl<'a> Router<'a> {
    pub fn new(plan: &'a Plan, statement: StatementId) -> Router<'a> {
        let loops = plan.root.descendants().into_iter().filter_map(|node| match node {
            Node::Loop(inner) if inner.step > 1 && runs(node, statement) => {
                Some((&**inner, level(inner)))
            }
            _ => None,
        });
        Router { root: &plan.root, statement, strided: loops.collect() }
    }

    /// `instance` gives parameters and iterators their values.
    pub fn follow(&self, instance: &dyn Fn(Var) -> i64) -> Option<Route> {
        let (mut node, mut route) = (self.root, Route::default());
        let (mut counters, mut coarse) = (Vec::new(), Vec::new());
        loop {
            let value = |var| match var {
                Var::Loop(counter) => counters[counter],
                _ => instance(var),
            };
            node = match node {
                Node::Sequence(steps) => {
                    let position = steps.iter().position(|step| {
                        let mut own = step.parts.iter().filter(|p| p.statement == self.statement);
                        own.any(|part| part.instances.evaluate(&value))
                    })?;
                    route.time.push(position as i64);
                    coarse.push(position as i64);
                    &steps[position].node
                }
                Node::Loop(inner) => {
                    // An aligned loop is drawn as if its first cell were aligned.
                    let origin = match &inner.origin {
                        Origin::Grid(origin) => origin,
                        Origin::Lower | Origin::Aligned(..) => &inner.lower,
                    };
                    let place = inner.axis.get(&self.statement)?.evaluate(&value);
                    let counter = place - (place - origin.evaluate(&value)).rem_euclid(inner.step);
                    counters.push(counter);
                    route.time.push(counter);
                    let is_this = |other: &Loop| std::ptr::eq(other, &**inner);
                    if self.strided.iter().any(|&(l, level)| is_this(l) && level == Level::Cache) {
                        coarse.push(counter);
                        route.cache_tile.clone_from(&coarse);
                    }
                    &inner.body
                }
                Node::If(condition, then, _) if condition.evaluate(&value) => then,
                Node::If(_, _, body)
                | Node::Buffer(_, _, body)
                | Node::Keep(_, body)
                | Node::Accumulate(_, body) => body,
                Node::Pack(pack) => &pack.body,
                Node::Tile(tile) => {
                    route.register_tile.clone_from(&route.time);
                    &tile.body
                }
                Node::Run(_) => return Some(route),
            };
        }
    }
}

/// Whether the node runs the statement, and does not just pack its operand.
fn runs(node: &Node, statement: StatementId) -> bool {
    match node {
        Node::Run(run) => run.statement == statement,
        Node::Pack(pack) => runs(&pack.body, statement),
        _ => node.children().into_iter().any(|child| runs(child, statement)),
    }
}

/// A loop steps through register tiles if rows or lanes are counted from its counter.
fn level(inner: &Loop) -> Level {
    let counts_from_it = |node: &Node| match node {
        Node::Tile(tile) => {
            tile.row.values().chain(tile.lane.values()).any(|i| i.uses(Var::Loop(inner.counter)))
        }
        _ => false,
    };
    if inner.body.descendants().into_iter().any(counts_from_it) {
        Level::Register
    } else {
        Level::Cache
    }
}
