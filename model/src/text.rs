//! Nests and plans as readable pseudo-C.

use crate::*;
use std::fmt::{self, Write};

/// Prints the parts of one nest under their source names.
#[derive(Clone, Copy)]
pub struct Printer<'a>(pub &'a Scop);

impl Printer<'_> {
    pub fn var(self, var: Var) -> String {
        match var {
            Var::Param(p) => self.0.params.get(p).map_or(format!("p{p}"), |p| p.name.clone()),
            Var::Loop(counter) => format!("c{counter}"),
            Var::Iter(depth) => format!("i{depth}"),
            Var::Other(depth) => format!("i{depth}'"),
            Var::Row => "row".into(),
            Var::Lane => "lane".into(),
        }
    }

    pub fn index(self, index: &Index) -> String {
        let mut terms: Vec<(i64, String)> = Vec::new();
        for (monomial, coefficient) in index.terms().iter().rev() {
            let factor = coefficient.unsigned_abs();
            let factor = (factor != 1).then(|| factor.to_string());
            let factors = factor.into_iter().chain(monomial.iter().map(|atom| self.atom(atom)));
            terms.push((*coefficient, join(factors, "*")));
        }
        terms.sort_by_key(|term| term.0 < 0);
        if index.constant() != 0 || terms.is_empty() {
            terms.push((index.constant(), index.constant().unsigned_abs().to_string()));
        }
        let signed = terms.iter().enumerate().map(|(n, (sign, text))| match (n, *sign < 0) {
            (0, false) => text.clone(),
            (0, true) => format!("-{text}"),
            (_, false) => format!(" + {text}"),
            (_, true) => format!(" - {text}"),
        });
        signed.collect()
    }

    fn atom(self, atom: &Atom) -> String {
        match atom {
            Atom::Var(var) => self.var(*var),
            Atom::Div(div) => format!("floor(({})/{})", self.index(&div.0), div.1),
            Atom::Min(pair) => format!("min({}, {})", self.index(&pair.0), self.index(&pair.1)),
            Atom::Max(pair) => format!("max({}, {})", self.index(&pair.0), self.index(&pair.1)),
            Atom::Select(s) => {
                format!("({} ? {} : {})", self.cond(&s.0), self.index(&s.1), self.index(&s.2))
            }
        }
    }

    pub fn cond(self, condition: &Cond) -> String {
        let comparison = |index: &Index, sign: &str| {
            let positive = index.map_coefficients(|c| c.max(0));
            format!("{} {sign} {}", self.index(&(&positive - index)), self.index(&positive))
        };
        match condition {
            _ if condition.is_true() => "true".into(),
            _ if condition.is_false() => "false".into(),
            Cond::NonNegative(index) => comparison(index, "<="),
            Cond::Zero(index) => comparison(index, "=="),
            Cond::All(members) => join(members.iter().map(|m| self.cond(m)), " && "),
            Cond::Any(members) => {
                format!("({})", join(members.iter().map(|m| self.cond(m)), " || "))
            }
        }
    }

    pub fn access(self, access: &Access) -> String {
        let subscripts = access.subscripts.iter().map(|s| format!("[{}]", self.index(s)));
        format!("{}{}", self.0.arrays[access.array].name, subscripts.collect::<String>())
    }

    pub fn expr(self, id: ExprId) -> String {
        self.expr_to_depth(id, 12)
    }

    /// Shared subexpressions are printed at each use, so the depth is capped.
    fn expr_to_depth(self, id: ExprId, depth: usize) -> String {
        let Expr { op, args, ty } = &self.0.exprs[id];
        let arg = |n: usize| {
            if depth == 0 { "...".into() } else { self.expr_to_depth(args[n], depth - 1) }
        };
        let operator = match op {
            Op::Constant(bits) => {
                return match ty {
                    Scalar::Float => format!("{:?}f", f32::from_bits(*bits as u32)),
                    Scalar::Double => format!("{:?}", f64::from_bits(*bits)),
                    _ => bits.to_string(),
                };
            }
            Op::Input(input) => return format!("input{input}"),
            Op::Param(param) => return self.var(Var::Param(*param)),
            Op::Peek => return format!("*{}", arg(0)),
            Op::Index(index) => return format!("({})", self.index(index)),
            Op::Test(condition) => return format!("({})", self.cond(condition)),
            Op::Load(access) => return self.access(access),
            Op::Apply(operator, _) => operator,
        };
        let count = args.len() - usize::from(operator.has_effects());
        match (operator, infix(operator)) {
            (_, Some(sign)) => format!("({} {sign} {})", arg(0), arg(1)),
            (Operator::FNeg, _) => format!("-{}", arg(0)),
            (Operator::Select, _) => format!("({} ? {} : {})", arg(0), arg(1), arg(2)),
            (Operator::Intrinsic(name) | Operator::Library(name, _), _) => {
                format!("{name}({})", join((0..count).map(arg), ", "))
            }
            _ => format!(
                "{}({})",
                format!("{operator:?}").to_lowercase(),
                join((0..count).map(arg), ", ")
            ),
        }
    }

    pub fn statement(self, id: StatementId) -> String {
        let statement = &self.0.statements[id];
        let when = statement.when.map_or(String::new(), |when| format!("if {} ", self.expr(when)));
        format!("{when}{} = {}", self.access(&statement.target), self.expr(statement.value))
    }

    pub fn scop(self) -> String {
        let mut text = String::new();
        for array in self.0.arrays.iter().filter(|array| array.base != Base::Temporary) {
            let strides = join(array.strides.iter().map(|stride| self.index(stride)), ", ");
            line(
                &mut text,
                0,
                format!("array {}: {:?}, strides ({strides})", array.name, array.element),
            );
        }
        for (id, statement) in self.0.statements.iter().enumerate() {
            line(&mut text, 0, format!("S{id}: {}", self.statement(id)));
            line(&mut text, 2, format!("domain {}", self.cond(&statement.domain)));
            line(&mut text, 2, format!("order ({})", self.indices(&statement.time(Var::Iter))));
        }
        for Assumption { claim, check } in &self.0.assumptions {
            match check {
                Check::Holds(c) => line(&mut text, 0, format!("assume {claim}: {}", self.cond(c))),
                _ => line(&mut text, 0, format!("assume {claim}")),
            }
        }
        text
    }

    pub fn plan(self, plan: &Plan) -> String {
        let mut text = String::new();
        self.node(&plan.root, 0, &mut text);
        text
    }

    fn indices(self, indices: &[Index]) -> String {
        join(indices.iter().map(|index| self.index(index)), ", ")
    }

    fn layout(self, layout: &Layout) -> String {
        layout.extents.iter().map(|extent| format!("[{}]", self.index(&extent.count))).collect()
    }

    fn node(self, node: &Node, indent: usize, text: &mut String) {
        let mut block = |head: String, body: &Node| {
            line(text, indent, head);
            self.node(body, indent + 1, text);
        };
        match node {
            Node::Sequence(steps) => steps.iter().for_each(|s| self.node(&s.node, indent, text)),
            Node::Loop(inner) => {
                let kind = if inner.parallel.is_false() { "for" } else { "parallel for" };
                let (lower, upper) = (self.index(&inner.lower), self.index(&inner.upper));
                let step =
                    if inner.step == 1 { String::new() } else { format!(" step {}", inner.step) };
                block(format!("{kind} c{} = {lower} to {upper}{step}", inner.counter), &inner.body);
            }
            Node::If(condition, then, otherwise) => {
                block(format!("if {}", self.cond(condition)), then);
                if !otherwise.runs().is_empty() {
                    block("else".into(), otherwise);
                }
            }
            Node::Buffer(array, layout, body) => {
                line(
                    text,
                    indent,
                    format!("local {}{}", self.0.arrays[*array].name, self.layout(layout)),
                );
                self.node(body, indent, text);
            }
            Node::Pack(pack) => {
                line(
                    text,
                    indent,
                    format!("pack {} into {}", self.expr(pack.value), self.layout(&pack.layout)),
                );
                self.node(&pack.body, indent, text);
            }
            Node::Tile(tile) => {
                let Shape { rows, vectors, lanes } = tile.shape;
                block(format!("tile {rows} rows x {vectors} vectors x {lanes} lanes"), &tile.body);
            }
            Node::Keep(cells, body) => {
                let cells = join(cells.iter().map(|kept| self.access(&kept.cell)), ", ");
                block(format!("in registers {cells}"), body);
            }
            Node::Run(Run { statement, iterators, mask }) => {
                let mask = if mask.is_true() {
                    String::new()
                } else {
                    format!(" where {}", self.cond(mask))
                };
                line(text, indent, format!("S{statement}({}){mask}", self.indices(iterators)));
            }
        }
    }
}

fn infix(operator: &Operator) -> Option<&'static str> {
    use {Operator::*, Predicate::*};
    Some(match operator {
        Add | FAdd | Offset => "+",
        Sub | FSub => "-",
        Mul | FMul => "*",
        SDiv | UDiv | FDiv => "/",
        SRem | URem => "%",
        Shl => "<<",
        LShr | AShr => ">>",
        And => "&",
        Or => "|",
        Xor => "^",
        ICmp(Eq) | FCmp(1) => "==",
        ICmp(Ne) | FCmp(14) => "!=",
        ICmp(Ugt | Sgt) | FCmp(2) => ">",
        ICmp(Uge | Sge) | FCmp(3) => ">=",
        ICmp(Ult | Slt) | FCmp(4) => "<",
        ICmp(Ule | Sle) | FCmp(5) => "<=",
        _ => return None,
    })
}

fn join(items: impl Iterator<Item = String>, separator: &str) -> String {
    items.collect::<Vec<_>>().join(separator)
}

fn line(text: &mut String, indent: usize, content: String) {
    writeln!(text, "{:1$}{content}", "", 2 * indent).expect("strings grow");
}

impl fmt::Debug for Index {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&Printer(&Scop::default()).index(self))
    }
}

impl fmt::Debug for Cond {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&Printer(&Scop::default()).cond(self))
    }
}
