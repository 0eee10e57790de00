//! Short ways to write nests and plans.

use polynest_model::*;
use polynest_sets::Solver;
use polynest_verify::{Fault, verify};

/// A nest and a plan whose steps name only the conditions that they add.
#[derive(Clone)]
pub struct Case {
    pub scop: Scop,
    pub root: Node,
}

impl Case {
    /// The plan with each step's parts written out.
    pub fn plan(&self) -> Plan {
        let domains = self.scop.statements.iter().map(|statement| statement.domain.clone());
        let parts: Vec<Part> = domains.enumerate().map(|(id, domain)| part(id, domain)).collect();
        let mut root = self.root.clone();
        complete(&mut root, &parts);
        Plan { worthwhile: Cond::TRUE, root, steps: Vec::new(), gain: 1.0 }
    }

    pub fn verdict(&self) -> Result<(), Fault> {
        verify(&self.scop, &self.plan(), &solver())
    }

    pub fn edited(mut self, mut edit: impl FnMut(&mut Node)) -> Case {
        visit(&mut self.root, &mut edit);
        self
    }

    /// With threads for each loop that has this counter.
    pub fn parallel(self, counter: usize) -> Case {
        self.edited(|node| match node {
            Node::Loop(inner) if inner.counter == counter => inner.parallel = Cond::TRUE,
            _ => {}
        })
    }
}

fn complete(node: &mut Node, incoming: &[Part]) {
    match node {
        Node::Sequence(steps) => {
            for step in steps {
                let narrowed = step.parts.iter().flat_map(|added| {
                    let same = incoming.iter().filter(|old| old.statement == added.statement);
                    same.map(|old| part(old.statement, old.instances.and(&added.instances)))
                });
                step.parts = narrowed.collect();
                complete(&mut step.node, &step.parts);
            }
        }
        Node::Loop(inner) => {
            let known = incoming.iter().filter(|old| inner.axis.contains_key(&old.statement));
            let windows: Vec<Part> = known
                .map(|old| part(old.statement, old.instances.and(inner.window(old.statement))))
                .collect();
            complete(&mut inner.body, &windows);
        }
        Node::Pack(pack) => {
            complete(&mut pack.fill, std::slice::from_ref(&pack.cells));
            complete(&mut pack.body, incoming);
        }
        _ => node.children_mut().into_iter().for_each(|child| complete(child, incoming)),
    }
}

pub fn solver() -> Solver {
    Solver::new(10_000_000)
}

/// A nest without statements. Each parameter is at least one, and array `t` is a temporary.
pub fn scop(params: &[&str], arrays: &[&str]) -> Scop {
    let mut scop = Scop::default();
    for (n, &name) in params.iter().enumerate() {
        let value = scop.exprs.add(Op::Input(n), Vec::new(), Scalar::INDEX);
        scop.params.push(Param { name: name.into(), value, defined: Cond::TRUE, after: 0 });
        scop.context = scop.context.and(Cond::le(1, Var::Param(n)));
    }
    for (n, &name) in arrays.iter().enumerate() {
        let pointer = scop.exprs.add(Op::Input(params.len() + n), Vec::new(), Scalar::Pointer);
        let base = if name == "t" { Base::Temporary } else { Base::Pointer(pointer, 0.into()) };
        let strides = Vec::new();
        scop.arrays.push(Array {
            name: name.into(),
            element: Scalar::Double,
            base,
            strides,
            alignment: 8,
        });
    }
    scop
}

/// Adds a statement that writes the sum of the cells that it reads.
pub fn assign(scop: &mut Scop, order: &[usize], domain: Cond, target: Access, reads: &[Access]) {
    let mut value = scop.exprs.constant(0, Scalar::Double);
    for read in reads {
        let operand = load(scop, read);
        value = scop.exprs.apply(Operator::FAdd, vec![value, operand], Scalar::Double);
    }
    let (order, line) = (order.to_vec(), 10 + scop.statements.len() as u32);
    scop.statements.push(Statement { domain, order, target, value, when: None, line });
}

pub fn load(scop: &mut Scop, cell: &Access) -> ExprId {
    scop.exprs.add(Op::Load(cell.clone()), Vec::new(), Scalar::Double)
}

pub fn cell<const N: usize>(array: ArrayId, subscripts: [&Index; N]) -> Access {
    Access::new(array, subscripts.map(Index::clone).to_vec())
}

pub fn variables<const N: usize>(kind: fn(usize) -> Var) -> [Index; N] {
    std::array::from_fn(|n| kind(n).into())
}

/// `0 <= value < count`
pub fn below(value: &Index, count: &Index) -> Cond {
    Cond::within(value, 0, count - 1)
}

pub fn part(statement: StatementId, instances: Cond) -> Part {
    Part { statement, instances }
}

/// The same function for each statement.
pub fn along(function: impl Into<Index>) -> Axis {
    let function = function.into();
    (0..3).map(|statement| (statement, function.clone())).collect()
}

pub fn each(
    counter: usize,
    axis: Axis,
    (lower, upper): (impl Into<Index>, impl Into<Index>),
    step: i64,
    body: Node,
) -> Node {
    let (lower, upper, origin, parallel) = (lower.into(), upper.into(), Origin::Lower, Cond::FALSE);
    Node::Loop(Box::new(Loop { counter, axis, lower, upper, step, origin, parallel, body }))
}

/// Each step runs all that arrives of one statement.
pub fn sequence(steps: impl IntoIterator<Item = (StatementId, Node)>) -> Node {
    let step = |(statement, node)| Step { parts: vec![part(statement, Cond::TRUE)], node };
    Node::Sequence(steps.into_iter().map(step).collect())
}

pub fn tile(rows: i64, lanes: i64, row: Axis, lane: Axis, body: Node) -> Node {
    Node::Tile(Box::new(Tile { shape: Shape { rows, vectors: 1, lanes }, row, lane, body }))
}

pub fn keep(cell: Access, mask: &Cond, conditional: bool, body: Node) -> Node {
    Node::Keep(vec![Kept { cell, mask: mask.clone(), conditional }], Box::new(body))
}

pub fn run<const N: usize>(statement: StatementId, iterators: [&Index; N], mask: &Cond) -> Node {
    Node::Run(Run {
        statement,
        iterators: iterators.map(Index::clone).to_vec(),
        mask: mask.clone(),
    })
}

pub fn extent(dimension: usize, first: impl Into<Index>, count: impl Into<Index>) -> Extent {
    Extent { dimension, first: first.into(), count: count.into() }
}

/// Calls `edit` on each node, children first.
pub fn visit(node: &mut Node, edit: &mut dyn FnMut(&mut Node)) {
    node.children_mut().into_iter().for_each(|child| visit(child, edit));
    edit(node);
}
