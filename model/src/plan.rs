//! How to run a nest: an explicit tree of loops, buffers and register tiles.
//!
//! Each node runs a set of statement instances and hands them on to its children, so the tree
//! can be checked from the top down and emitted without any further decision.

use crate::{Access, ArrayId, Cond, ExprId, Index, Scop, StatementId, Var};
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Plan {
    /// The sizes for which the plan beats the original nest.
    pub worthwhile: Cond,
    pub root: Node,
    /// What was done, a phrase each.
    pub steps: Vec<String>,
    /// The cost model's estimate of original time over planned time.
    pub gain: f64,
}

/// Some instances of a statement.
#[derive(Clone, PartialEq, Debug, Serialize, Deserialize)]
pub struct Part {
    pub statement: StatementId,
    /// A conjunction over its iterators, parameters and enclosing loop counters.
    pub instances: Cond,
}

/// A direction through a group of statements: an affine function of each one's iterators.
pub type Axis = BTreeMap<StatementId, Index>;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Node {
    Sequence(Vec<Step>),
    Loop(Box<Loop>),
    /// Two ways to run the same instances.
    If(Cond, Box<Node>, Box<Node>),
    /// Storage for a temporary, which lives for one run of the body.
    Buffer(ArrayId, Layout, Box<Node>),
    Pack(Box<Pack>),
    Tile(Box<Tile>),
    /// Cells that stay in registers while the body runs.
    Keep(Vec<Kept>, Box<Node>),
    /// A reduction whose steps may run in lockstep within the body.
    Accumulate(Shares, Box<Node>),
    Run(Run),
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Step {
    pub parts: Vec<Part>,
    pub node: Node,
}

/// Each iteration runs the instances with `counter <= axis < counter + step`.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Loop {
    /// The number of loops around this one.
    pub counter: usize,
    pub axis: Axis,
    /// The first and last iteration are those whose windows hold these values of the axis.
    pub lower: Index,
    pub upper: Index,
    pub step: i64,
    pub origin: Origin,
    /// Where iterations are worth running on several threads.
    pub parallel: Cond,
    pub body: Node,
}

/// Which values a counter takes, modulo its step.
#[derive(Clone, PartialEq, Debug, Serialize, Deserialize)]
pub enum Origin {
    Lower,
    Grid(Index),
    /// The first value from `lower` on at which this cell, written in terms of the counter,
    /// starts a vector of so many elements in memory.
    Aligned(Access, i64),
}

/// Where each cell of a buffer lies.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Layout {
    /// From the slowest to the fastest changing.
    pub extents: Vec<Extent>,
    /// Cuts the last extent into panels of this width, each stored whole before the next.
    pub panel: Option<i64>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Extent {
    /// The temporary's subscript, or the packed statement's iterator.
    pub dimension: usize,
    pub first: Index,
    /// Depends on parameters only.
    pub count: Index,
}

/// Computes an operand of a statement ahead of the body, into a buffer.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Pack {
    /// The cells to fill, as instances of the statement whose other iterators are zero.
    pub cells: Part,
    pub value: ExprId,
    pub layout: Layout,
    /// A [`Run`] in here stores `value` into the buffer.
    pub fill: Node,
    pub body: Node,
}

/// Runs the body for a block of instances in lockstep.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Tile {
    pub shape: Shape,
    /// The values of `Var::Row` and `Var::Lane` at an instance.
    pub row: Axis,
    pub lane: Axis,
    pub body: Node,
}

#[derive(Clone, Copy, PartialEq, Eq, Debug, Serialize, Deserialize)]
pub struct Shape {
    pub rows: i64,
    /// Vectors in a row.
    pub vectors: i64,
    /// Elements in a vector.
    pub lanes: i64,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Kept {
    /// In terms of the row, the lane and enclosing counters.
    pub cell: Access,
    /// The rows and lanes at which the body touches the cell.
    pub mask: Cond,
    /// Whether every write to it depends on data, so that only changed values may go back.
    pub conditional: bool,
}

/// Each row and lane folds its values into a share of its own, and the shares go into the cell last.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Shares {
    pub cell: Access,
    pub statements: Vec<StatementId>,
}

/// Runs a statement at each row and lane of the enclosing tile where the mask holds.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Run {
    pub statement: StatementId,
    pub iterators: Vec<Index>,
    pub mask: Cond,
}

impl Plan {
    pub fn is_parallel(&self) -> bool {
        self.root
            .descendants()
            .iter()
            .any(|node| matches!(node, Node::Loop(l) if !l.parallel.is_false()))
    }

    /// This plan where its scratch memory `fits`, and elsewhere another one for the same nest.
    pub fn unless_too_large(mut self, fits: Cond, other: Plan) -> Plan {
        self.steps.push("a version with less scratch memory".into());
        Plan { root: Node::If(fits, Box::new(self.root), Box::new(other.root)), ..self }
    }
}

impl Shape {
    pub const SCALAR: Shape = Shape { rows: 1, vectors: 1, lanes: 1 };

    pub fn width(self) -> i64 {
        self.vectors * self.lanes
    }

    /// Whether its rows and a vector's lanes form squares.
    pub fn can_transpose(self) -> bool {
        self.rows >= 2 && self.rows.count_ones() == 1 && self.rows <= self.lanes
    }

    /// The range of `Var::Row` and `Var::Lane`.
    pub fn bounds(self) -> Cond {
        Cond::within(&Var::Row.into(), 0, self.rows - 1).and(Cond::within(
            &Var::Lane.into(),
            0,
            self.width() - 1,
        ))
    }
}

impl Loop {
    /// What is known of the counter in the body.
    pub fn range(&self) -> Cond {
        let slack = if self.origin == Origin::Lower { 0 } else { self.step - 1 };
        Cond::within(&Var::Loop(self.counter).into(), &self.lower - slack, &self.upper)
    }

    /// The instances of a statement that belong to the current iteration.
    pub fn window(&self, statement: StatementId) -> Cond {
        let (value, counter) = (&self.axis[&statement], Index::from(Var::Loop(self.counter)));
        match self.step {
            1 => Cond::equal(value, counter),
            step => Cond::within(value, &counter, &counter + (step - 1)),
        }
    }
}

impl Layout {
    pub fn cells(&self) -> Index {
        self.extents.iter().fold(Index::from(1), |cells, extent| cells * &extent.count)
    }

    /// The position of a cell, in elements.
    pub fn position(&self, subscripts: &[Index]) -> Index {
        let offset = |extent: &Extent| &subscripts[extent.dimension] - &extent.first;
        let horner = |outer: Index, extent: &Extent| outer * &extent.count + offset(extent);
        match (self.panel, self.extents.split_last()) {
            (Some(width), Some((last, rest))) => {
                rest.iter().fold(offset(last).div_floor(width), horner) * width
                    + offset(last).rem_floor(width)
            }
            _ => self.extents.iter().fold(Index::default(), horner),
        }
    }
}

impl Node {
    pub const EMPTY: Node = Node::Sequence(Vec::new());

    pub fn children(&self) -> Vec<&Node> {
        match self {
            Node::Sequence(steps) => steps.iter().map(|step| &step.node).collect(),
            Node::Loop(inner) => vec![&inner.body],
            Node::If(_, then, otherwise) => vec![then, otherwise],
            Node::Buffer(_, _, body) | Node::Keep(_, body) | Node::Accumulate(_, body) => {
                vec![body]
            }
            Node::Pack(pack) => vec![&pack.fill, &pack.body],
            Node::Tile(tile) => vec![&tile.body],
            Node::Run(_) => Vec::new(),
        }
    }

    pub fn children_mut(&mut self) -> Vec<&mut Node> {
        match self {
            Node::Sequence(steps) => steps.iter_mut().map(|step| &mut step.node).collect(),
            Node::Loop(inner) => vec![&mut inner.body],
            Node::If(_, then, otherwise) => vec![then, otherwise],
            Node::Buffer(_, _, body) | Node::Keep(_, body) | Node::Accumulate(_, body) => {
                vec![body]
            }
            Node::Pack(pack) => vec![&mut pack.fill, &mut pack.body],
            Node::Tile(tile) => vec![&mut tile.body],
            Node::Run(_) => Vec::new(),
        }
    }

    /// Whether the code for this node, its children aside, needs a variable of the given kind.
    pub fn mentions(&self, kind: &dyn Fn(Var) -> bool) -> bool {
        let in_layout = |layout: &Layout| {
            layout.extents.iter().any(|e| e.first.mentions(kind) || e.count.mentions(kind))
        };
        match self {
            Node::Sequence(_) | Node::Tile(_) => false,
            Node::Loop(inner) => {
                let in_origin = match &inner.origin {
                    Origin::Lower => false,
                    Origin::Grid(origin) => origin.mentions(kind),
                    Origin::Aligned(cell, _) => cell.mentions(kind),
                };
                in_origin
                    || inner.lower.mentions(kind)
                    || inner.upper.mentions(kind)
                    || inner.parallel.mentions(kind)
            }
            Node::If(condition, ..) => condition.mentions(kind),
            Node::Buffer(_, layout, _) => in_layout(layout),
            Node::Pack(pack) => in_layout(&pack.layout),
            Node::Keep(cells, _) => {
                cells.iter().any(|kept| kept.cell.mentions(kind) || kept.mask.mentions(kind))
            }
            Node::Accumulate(shares, _) => shares.cell.mentions(kind),
            Node::Run(run) => {
                run.mask.mentions(kind) || run.iterators.iter().any(|i| i.mentions(kind))
            }
        }
    }

    /// The buffer that this node makes, and its size in bytes.
    pub fn buffer(&self, scop: &Scop) -> Option<(&Layout, Index)> {
        let (layout, element) = match self {
            Node::Buffer(array, layout, _) => (layout, scop.arrays[*array].element),
            Node::Pack(pack) => (&pack.layout, scop.exprs[pack.value].ty),
            _ => return None,
        };
        Some((layout, layout.cells() * element.bytes()))
    }

    /// This node and all below it, parents first.
    pub fn descendants(&self) -> Vec<&Node> {
        let mut nodes = vec![self];
        nodes.extend(self.children().into_iter().flat_map(Node::descendants));
        nodes
    }

    pub fn runs(&self) -> Vec<&Run> {
        let runs = self.descendants().into_iter().filter_map(|node| match node {
            Node::Run(run) => Some(run),
            _ => None,
        });
        runs.collect()
    }
}
