//! A plan as loops.

use super::code::Code;
use super::*;

/// A longer statement appears in a plan only by its name, since edge tiles repeat it.
const MAX_INLINED: usize = 100;

impl Printer<'_> {
    pub fn plan(self, plan: &Plan) -> String {
        Code::render(&self.node(&plan.root))
    }

    /// The first line of a node's code.
    pub fn head(self, node: &Node) -> String {
        self.own_code(node).map_or(String::new(), |code| code.head)
    }

    fn node(self, node: &Node) -> Vec<Code> {
        let own = self.own_code(node);
        let around = |own: Option<Code>, body: &Node, otherwise: &Node| {
            let (body, otherwise) = (self.node(body), self.node(otherwise));
            let own = own.filter(|_| !body.is_empty() || !otherwise.is_empty());
            Vec::from_iter(own.map(|code| Code { body, otherwise, ..code }))
        };
        match node {
            Node::Sequence(steps) => steps.iter().flat_map(|step| self.node(&step.node)).collect(),
            Node::Loop(inner) => around(own, &inner.body, &Node::EMPTY),
            Node::If(_, then, otherwise) => around(own, then, otherwise),
            Node::Tile(tile) if tile.shape == Shape::SCALAR => self.node(&tile.body),
            Node::Tile(tile) => around(own, &tile.body, &Node::EMPTY),
            Node::Keep(_, body) | Node::Accumulate(_, body) => around(own, body, &Node::EMPTY),
            Node::Buffer(_, _, body) => own.into_iter().chain(self.node(body)).collect(),
            Node::Pack(pack) => own.into_iter().chain(self.node(&pack.body)).collect(),
            Node::Run(run) => Vec::from_iter(own.map(|code| self.only_if(&run.mask, code))),
        }
    }

    /// The code for a node without its children.
    fn own_code(self, node: &Node) -> Option<Code> {
        Some(match node {
            Node::Sequence(_) => return None,
            Node::Loop(inner) => self.planned_loop(inner),
            Node::If(condition, ..) => Code::line(format!("if ({})", self.cond(condition))),
            Node::Buffer(array, layout, _) => {
                let Array { name, element, .. } = &self.0.arrays[*array];
                let counts = layout.extents.iter().map(|e| format!("[{}]", self.index(&e.count)));
                Code::line(format!("{element} {name}{};", counts.collect::<String>()))
                    .noting(self.corner(layout, |dimension| format!("subscript {dimension}")))
            }
            Node::Pack(pack) => {
                let counts = pack.layout.extents.iter().map(|extent| self.index(&extent.count));
                let corner = self.corner(&pack.layout, |depth| self.var(Var::Iter(depth)));
                Code::line(format!("pack({});", self.expr(pack.value)))
                    .noting(format!("{} {corner}", join(counts, " x ")))
            }
            Node::Tile(tile) => lockstep(tile.shape),
            Node::Keep(cells, _) => {
                let cells = join(cells.iter().map(|kept| self.access(&kept.cell)), ", ");
                Code::line(format!("in_registers ({cells})"))
            }
            Node::Accumulate(shares, _) => {
                Code::line(format!("a_share_per_lane ({})", self.access(&shares.cell)))
            }
            Node::Run(Run { statement, iterators, .. }) => {
                let text = self.instance(*statement, iterators);
                Code::line(match text.len() <= MAX_INLINED {
                    true => format!("S{statement}: {text};"),
                    false => format!("S{statement}({});", self.indices(iterators)),
                })
            }
        })
    }

    fn planned_loop(self, inner: &Loop) -> Code {
        let Loop { lower, upper, step, .. } = inner;
        let mut notes = Vec::new();
        let first = match &inner.origin {
            Origin::Lower => self.index(lower),
            Origin::Grid(origin) if (lower - origin).div_exact(*step).is_some() => {
                self.index(lower)
            }
            Origin::Grid(origin) => {
                notes.push(format!("down to {} plus a multiple of {step}", self.index(origin)));
                format!("align({})", self.index(lower))
            }
            Origin::Aligned(cell, _) => {
                notes.push(format!("down to where {} starts a vector", self.access(cell)));
                format!("align({})", self.index(lower))
            }
        };
        let ends = choices(upper, true).into_iter().map(|last| last + 1);
        let end = ends.reduce(|a, b| a.least(&b)).expect("there is a choice");
        let counter = Var::Loop(inner.counter);
        let test = format!("{} < {}", self.var(counter), self.index(&end));
        let parallel = if inner.parallel.is_false() { "" } else { "parallel " };
        if !inner.parallel.is_false() && !inner.parallel.is_true() {
            notes.push(format!("on threads if {}", self.cond(&inner.parallel)));
        }
        Code::line(format!("{parallel}{}", self.for_head(counter, &first, &test, *step)))
            .noting(notes.join("; "))
    }

    /// Where a buffer starts.
    fn corner(self, layout: &Layout, name: impl Fn(usize) -> String) -> String {
        let first = |e: &Extent| format!("{} = {}", name(e.dimension), self.index(&e.first));
        let panels = layout.panel.map(|width| format!("in panels of {width}"));
        let parts = join(layout.extents.iter().map(first).chain(panels), ", ");
        if parts.is_empty() { parts } else { format!("from {parts}") }
    }
}

fn lockstep(shape: Shape) -> Code {
    let ranges = [("row", shape.rows), ("lane", shape.width())].into_iter();
    let ranges = ranges.filter(|range| range.1 > 1).map(|(name, n)| format!("{name} < {n}"));
    let code = Code::line(format!("lockstep ({})", join(ranges, ", ")));
    match shape.vectors > 1 && shape.lanes > 1 {
        true => code.noting(format!("{} vectors of {}", shape.vectors, shape.lanes)),
        false => code,
    }
}
