//! Expressions and statements, with only the parentheses that C needs to keep their order.

use super::*;
use std::cell::Cell;

/// Shared subexpressions are printed at each use, which could take exponential space.
const MAX_NODES: usize = 400;

/// How tightly an operator binds, as in C.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Binding {
    Choice,
    Logic,
    Comparison,
    Shift,
    Sum,
    Product,
    Prefix,
    Primary,
}

struct Text(String, Binding);

/// Prints the expressions of one instance of a statement.
struct Values<'a> {
    printer: Printer<'a>,
    /// Empty to leave the iterators as they are.
    iterators: &'a [Index],
    nodes_left: Cell<usize>,
}

impl<'a> Printer<'a> {
    pub fn expr(self, id: ExprId) -> String {
        self.values(&[]).text(id).0
    }

    pub fn statement(self, id: StatementId) -> String {
        self.instance(id, &[])
    }

    pub(super) fn instance(self, id: StatementId, iterators: &'a [Index]) -> String {
        let (statement, values) = (&self.0.statements[id], self.values(iterators));
        let when = statement.when.map(|when| format!("if ({}) ", values.text(when).0));
        let (target, assignment) = (values.cell(&statement.target), values.assignment(statement));
        format!("{}{target} {assignment}", when.unwrap_or_default())
    }

    fn values(self, iterators: &'a [Index]) -> Values<'a> {
        Values { printer: self, iterators, nodes_left: Cell::new(MAX_NODES) }
    }
}

impl Values<'_> {
    fn expr(&self, id: ExprId) -> &Expr {
        &self.printer.0.exprs[id]
    }

    fn cell(&self, access: &Access) -> String {
        self.printer.access(&access.at(self.iterators))
    }

    /// `= value`, or `+= value` and its kin for an update.
    fn assignment(&self, statement: &Statement) -> String {
        let is_target = |id: ExprId| self.expr(id).access() == Some(&statement.target);
        let Expr { op, args, .. } = self.expr(statement.value);
        if let Op::Apply(operator, _) = op {
            match infix(operator) {
                None if is_contraction(operator) && is_target(args[2]) => {
                    let (sign, product) = self.product(args[0], args[1]);
                    return format!("{sign}= {}", product.0);
                }
                Some((_, Binding::Comparison)) => {}
                Some((sign, _)) if is_target(args[0]) => {
                    return format!("{sign}= {}", self.text(args[1]).0);
                }
                Some((sign @ ("+" | "*"), _)) if is_target(args[1]) => {
                    return format!("{sign}= {}", self.text(args[0]).0);
                }
                _ => {}
            }
        }
        format!("= {}", self.text(statement.value).0)
    }

    fn text(&self, id: ExprId) -> Text {
        let Some(left) = self.nodes_left.get().checked_sub(1) else { return primary("...".into()) };
        self.nodes_left.set(left);
        let Expr { op, args, ty } = self.expr(id);
        match op {
            Op::Constant(bits) => primary(constant(*bits, *ty)),
            Op::Input(input) => primary(format!("input{input}")),
            Op::Param(param) => primary(self.printer.var(Var::Param(*param))),
            Op::Peek => prefix("*", self.text(args[0])),
            Op::Allocation(_) => primary(format!("malloc({})", self.text(args[0]).0)),
            Op::Index(index) => {
                let index = index.at(self.iterators);
                let binding = lone_atom(&index).map_or(Binding::Sum, |_| Binding::Primary);
                Text(self.printer.index(&index), binding)
            }
            Op::Test(test) => Text(self.printer.cond(&test.at(self.iterators)), Binding::Logic),
            Op::Load(access) => primary(self.cell(access)),
            Op::Apply(operator, _) => self.apply(operator, args, *ty),
        }
    }

    fn apply(&self, operator: &Operator, args: &[ExprId], ty: Scalar) -> Text {
        use Operator::*;
        let arg = |n: usize| self.text(args[n]);
        if let Some((sign, binding)) = infix(operator) {
            return binary(arg(0), sign, binding, arg(1));
        }
        let name = match operator {
            Freeze => return arg(0),
            FNeg => return prefix("-", arg(0)),
            ZExt | UIToFP => return prefix(&format!("({ty})(unsigned)"), arg(0)),
            FPToUI => return prefix(&format!("(u{ty})"), arg(0)),
            Trunc | SExt | FPTrunc | FPExt | FPToSI | SIToFP | PtrToInt | IntToPtr => {
                return prefix(&format!("({ty})"), arg(0));
            }
            Select => {
                let [test, then, otherwise] = [0, 1, 2].map(|n| arg(n).above(Binding::Choice));
                return Text(format!("{test} ? {then} : {otherwise}"), Binding::Choice);
            }
            _ if is_contraction(operator) => {
                let (sign, product) = self.product(args[0], args[1]);
                return match (sign, self.unsigned(args[2])) {
                    ("+", (true, rest)) => binary(product, "-", Binding::Sum, rest),
                    (_, (true, rest)) => binary(prefix("-", rest), sign, Binding::Sum, product),
                    (_, (false, rest)) => binary(rest, sign, Binding::Sum, product),
                };
            }
            Intrinsic(name) | Library(name, _) => name.clone(),
            ComplexProduct(part) => if *part == 0 { "product_re" } else { "product_im" }.into(),
            BitCast => format!("bit_cast<{ty}>"),
            // The remaining sets of outcomes have no operator in C.
            FCmp(code) => {
                let outcomes = ["equal", "greater", "less", "unordered"].into_iter().enumerate();
                let outcomes = outcomes.filter(|(bit, _)| code >> bit & 1 == 1);
                format!("is_{}", join(outcomes.map(|outcome| outcome.1.into()), "_or_"))
            }
            _ => unreachable!("{operator:?} is infix"),
        };
        let count = args.len() - usize::from(operator.has_effects());
        primary(format!("{name}({})", join((0..count).map(|n| arg(n).0), ", ")))
    }

    /// A product, with its sign apart.
    fn product(&self, a: ExprId, b: ExprId) -> (&'static str, Text) {
        let ((a_negative, a), (b_negative, b)) = (self.unsigned(a), self.unsigned(b));
        (if a_negative == b_negative { "+" } else { "-" }, binary(a, "*", Binding::Product, b))
    }

    /// Whether a floating-point value is written with a minus sign, and its text without that.
    fn unsigned(&self, id: ExprId) -> (bool, Text) {
        let Expr { op, args, ty } = self.expr(id);
        let sign_bit = 1 << (ty.bits() - 1);
        match op {
            Op::Apply(Operator::FNeg, _) => (true, self.text(args[0])),
            Op::Constant(bits) => (bits & sign_bit != 0, primary(constant(bits & !sign_bit, *ty))),
            _ => (false, self.text(id)),
        }
    }
}

impl Text {
    /// In parentheses, unless it binds more tightly than `binding`.
    fn above(self, binding: Binding) -> String {
        if self.1 > binding { self.0 } else { format!("({})", self.0) }
    }
}

fn primary(text: String) -> Text {
    Text(text, Binding::Primary)
}

fn prefix(sign: &str, operand: Text) -> Text {
    let is_cast = sign.ends_with(')');
    let operand = operand.above(if is_cast { Binding::Product } else { Binding::Prefix });
    Text(format!("{sign}{operand}"), Binding::Prefix)
}

/// Only arithmetic chains without parentheses: few readers know how the other operators bind.
fn binary(left: Text, sign: &str, binding: Binding, right: Text) -> Text {
    let floor = match binding {
        Binding::Logic | Binding::Shift => Binding::Product,
        _ => binding,
    };
    let chains = binding >= Binding::Sum && left.1 == binding;
    let left = if chains { left.0 } else { left.above(floor) };
    Text(format!("{left} {sign} {}", right.above(floor)), binding)
}

fn constant(bits: u64, ty: Scalar) -> String {
    match ty {
        Scalar::Float => format!("{:?}f", f32::from_bits(bits as u32)),
        Scalar::Double => format!("{:?}", f64::from_bits(bits)),
        Scalar::Int(1) => (bits != 0).to_string(),
        _ => ((bits << (64 - ty.bits())) as i64 >> (64 - ty.bits())).to_string(),
    }
}

/// Whether it is what compilers make of `a * b + c`, as opposed to a call of `fma`.
fn is_contraction(operator: &Operator) -> bool {
    matches!(operator, Operator::Intrinsic(name) if name == "fmuladd")
}

fn infix(operator: &Operator) -> Option<(&'static str, Binding)> {
    use {Binding::*, Operator::*, Predicate::*};
    Some(match operator {
        Add | FAdd | Offset => ("+", Sum),
        Sub | FSub => ("-", Sum),
        Mul | FMul => ("*", Product),
        SDiv | UDiv | FDiv => ("/", Product),
        SRem | URem => ("%", Product),
        Shl => ("<<", Shift),
        LShr | AShr => (">>", Shift),
        And => ("&", Logic),
        Or => ("|", Logic),
        Xor => ("^", Logic),
        ICmp(Eq) | FCmp(1) => ("==", Comparison),
        ICmp(Ne) | FCmp(14) => ("!=", Comparison),
        ICmp(Ugt | Sgt) | FCmp(2) => (">", Comparison),
        ICmp(Uge | Sge) | FCmp(3) => (">=", Comparison),
        ICmp(Ult | Slt) | FCmp(4) => ("<", Comparison),
        ICmp(Ule | Sle) | FCmp(5) => ("<=", Comparison),
        _ => return None,
    })
}
