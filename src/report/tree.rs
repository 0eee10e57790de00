//! Lays out a plan as a tree, with each parent above its first child, so that the root of a
//! wide tree is in view.

use polynest_model::text::Printer;
use polynest_model::{Node, Plan, Scop, Shape};
use serde::Serialize;

/// Sizes in pixels.
const CHARACTER: f64 = 6.7;
const PADDING: f64 = 16.0;
const GAP: f64 = 10.0;
const LEVEL: f64 = 50.0;
/// The characters in a line of a box. Its tooltip has the rest.
const MAX_LINE: usize = 24;

#[derive(Default, Serialize)]
pub struct Tree {
    width: f64,
    height: f64,
    boxes: Vec<Placed>,
}

#[derive(Serialize)]
struct Placed {
    kind: &'static str,
    lines: [String; 2],
    code: String,
    /// The middle of its top edge.
    x: f64,
    y: f64,
    width: f64,
    /// The `x` of each child.
    children: Vec<f64>,
}

pub fn draw(scop: &Scop, plan: &Plan) -> Tree {
    let mut tree = Tree::default();
    tree.width = tree.place(Printer(scop), &plan.root, 0.0, 0.0).1;
    tree
}

impl Tree {
    /// Places a subtree to the right of `left`. Returns its root's `x`, and its right edge.
    fn place(&mut self, printer: Printer, node: &Node, left: f64, y: f64) -> (f64, f64) {
        let children: Vec<&Node> = match node {
            Node::Pack(pack) => vec![&pack.body],
            _ => node.children().into_iter().filter(|child| !child.runs().is_empty()).collect(),
        };
        // What offers no choice is left out.
        if let (Node::Sequence(_) | Node::If(..), [child]) = (node, &children[..]) {
            return self.place(printer, child, left, y);
        }
        let (kind, title, detail) = label(printer, node);
        let lines = [title, detail].map(shortened);
        let characters = lines.iter().map(|line| line.chars().count()).max().unwrap_or(0);
        let width = (characters as f64 * CHARACTER + PADDING).round();

        let (below, mut right, mut middles) = (self.boxes.len(), left, Vec::new());
        for child in children {
            let (middle, edge) = self.place(printer, child, right, y + LEVEL);
            middles.push(middle);
            right = edge;
        }
        let over = middles.first().copied().unwrap_or(left);
        let x = over.max(left + (width + GAP) / 2.0);
        // A box that is wider than what is below it pushes that to the right.
        let shift = x - over;
        for placed in &mut self.boxes[below..] {
            placed.x += shift;
            placed.children.iter_mut().for_each(|child| *child += shift);
        }
        let right = if middles.is_empty() { left } else { right + shift };
        let children = middles.iter().map(|middle| middle + shift).collect();
        self.boxes.push(Placed { kind, lines, code: printer.head(node), x, y, width, children });
        self.height = self.height.max(y + LEVEL);
        (x, right.max(x + (width + GAP) / 2.0))
    }
}

/// A node's kind, title and detail.
fn label(printer: Printer, node: &Node) -> (&'static str, String, String) {
    match node {
        Node::Sequence(_) => ("order", "sequence".into(), "left to right".into()),
        Node::If(condition, ..) => ("order", "if, else".into(), printer.cond(condition)),
        Node::Loop(inner) => {
            let kind = if inner.parallel.is_false() { "loop" } else { "parallel" };
            let step = if inner.step == 1 { String::new() } else { format!(" by {}", inner.step) };
            let mut axes: Vec<_> = inner.axis.values().cloned().collect();
            axes.dedup();
            let axes = axes.iter().map(|axis| printer.index(axis)).collect::<Vec<_>>();
            (
                kind,
                format!("{kind} c{}{step}", inner.counter),
                format!("along {}", axes.join(" | ")),
            )
        }
        Node::Buffer(array, ..) => {
            ("memory", "buffer".into(), printer.0.arrays[*array].name.clone())
        }
        Node::Pack(pack) => ("memory", "pack".into(), printer.expr(pack.value)),
        Node::Accumulate(shares, _) => {
            ("memory", "a share per lane".into(), printer.0.arrays[shares.cell.array].name.clone())
        }
        Node::Keep(cells, _) => {
            let mut names: Vec<_> =
                cells.iter().map(|kept| &*printer.0.arrays[kept.cell.array].name).collect();
            names.dedup();
            ("memory", "in registers".into(), names.join(", "))
        }
        Node::Tile(tile) => {
            let Shape { rows, vectors, lanes } = tile.shape;
            (
                "tile",
                format!("tile {rows} x {}", tile.shape.width()),
                format!("{vectors} x {lanes} lanes"),
            )
        }
        Node::Run(run) => {
            let detail = if run.mask.is_true() { "unmasked" } else { "masked" };
            ("statement", format!("S{}", run.statement), detail.into())
        }
    }
}

fn shortened(line: String) -> String {
    match line.chars().count() > MAX_LINE {
        true => line.chars().take(MAX_LINE - 1).chain(['…']).collect(),
        false => line,
    }
}
