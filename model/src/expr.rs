//! Typed expressions: what statements compute and how parameters get their values.

use crate::comparison::UNORDERED;
use crate::{Access, Cond, Index, Var};
use rustc_hash::{FxHashMap, FxHashSet};
use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Debug, Serialize, Deserialize)]
pub enum Scalar {
    Int(u32),
    Float,
    Double,
    Pointer,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Debug, Serialize, Deserialize)]
pub struct ExprId(pub usize);

#[derive(Clone, PartialEq, Eq, Hash, Debug, Serialize, Deserialize)]
pub struct Expr {
    pub op: Op,
    pub args: Vec<ExprId>,
    pub ty: Scalar,
}

#[derive(Clone, PartialEq, Eq, Hash, Debug, Serialize, Deserialize)]
pub enum Op {
    /// The bits of a constant.
    Constant(u64),
    /// A value that the surrounding code computed.
    Input(usize),
    /// The value of a parameter, in its own type.
    Param(usize),
    /// Reads memory that the nest does not change, through the pointer in its first argument.
    /// With a second argument, it does so only where that is true.
    Peek,
    /// Memory of as many bytes as its argument says, freed when the nest ends. The number tells
    /// two of one size apart. It is only ever the value of a parameter.
    Allocation(usize),
    /// A polynomial, truncated to the type.
    Index(Index),
    Test(Cond),
    /// Reads a cell. With an argument, it does so only where that is true.
    Load(Access),
    /// An operator and LLVM's fast-math flags. One that has effects (see
    /// [`Operator::has_effects`]) takes a last argument that says where it runs.
    Apply(Operator, u32),
}

/// The pure operations of LLVM IR, under their names there.
#[derive(Clone, PartialEq, Eq, Hash, Debug, Serialize, Deserialize)]
pub enum Operator {
    Add,
    Sub,
    Mul,
    SDiv,
    UDiv,
    SRem,
    URem,
    Shl,
    LShr,
    AShr,
    And,
    Or,
    Xor,
    FAdd,
    FSub,
    FMul,
    FDiv,
    FNeg,
    Trunc,
    ZExt,
    SExt,
    FPTrunc,
    FPExt,
    FPToSI,
    FPToUI,
    SIToFP,
    UIToFP,
    BitCast,
    PtrToInt,
    IntToPtr,
    Freeze,
    Select,
    /// A pointer plus a number of bytes.
    Offset,
    ICmp(Predicate),
    /// LLVM's code of the predicate: one bit each for equal, greater, less and unordered.
    FCmp(u8),
    /// An element-wise intrinsic, named without `llvm.` and types.
    Intrinsic(String),
    /// A function of libm, and the error that it may leave in `errno`.
    Library(String, Option<Errno>),
    /// The real or imaginary part of `(a + bi)(c + di)`, from the routine that minds infinities.
    ComplexProduct(u32),
}

#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug, Serialize, Deserialize)]
pub enum Predicate {
    Eq,
    Ne,
    Ugt,
    Uge,
    Ult,
    Ule,
    Sgt,
    Sge,
    Slt,
    Sle,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug, Serialize, Deserialize)]
pub enum Errno {
    Domain,
    Range,
    Either,
}

/// An arena in which equal expressions have equal ids.
#[derive(Clone, Default, Debug, Serialize, Deserialize)]
#[serde(from = "Vec<Expr>", into = "Vec<Expr>")]
pub struct Exprs {
    nodes: Vec<Expr>,
    ids: FxHashMap<Expr, ExprId>,
}

impl Scalar {
    pub const BOOL: Scalar = Scalar::Int(1);
    pub const INDEX: Scalar = Scalar::Int(64);

    pub fn bits(self) -> u32 {
        match self {
            Scalar::Int(bits) => bits,
            Scalar::Float => 32,
            Scalar::Double | Scalar::Pointer => 64,
        }
    }

    pub fn bytes(self) -> i64 {
        self.bits().div_ceil(8).next_power_of_two().into()
    }

    /// The bits of a number in this floating-point type.
    pub fn bits_of(self, number: f64) -> u64 {
        if self == Scalar::Float { (number as f32).to_bits().into() } else { number.to_bits() }
    }

    pub fn is_float(self) -> bool {
        matches!(self, Scalar::Float | Scalar::Double)
    }
}

impl Operator {
    /// Whether running it where the source does not could trap, set `errno` or take long.
    pub fn has_effects(&self) -> bool {
        use Operator::*;
        matches!(self, SDiv | UDiv | SRem | URem | Library(..) | ComplexProduct(_))
    }

    pub fn complex_routine(ty: Scalar) -> &'static str {
        if ty == Scalar::Float { "__mulsc3" } else { "__muldc3" }
    }

    pub fn is_square_root(&self) -> bool {
        matches!(self, Operator::Intrinsic(name) | Operator::Library(name, _)
            if name == "sqrt" || name == "sqrtf")
    }

    /// Whether it ends up as a call for each element.
    pub fn is_call(&self) -> bool {
        const STEMS: [&str; 9] = ["sin", "cos", "tan", "asin", "acos", "atan", "exp", "log", "pow"];
        match self {
            Operator::Library(..) => !self.is_square_root(),
            Operator::Intrinsic(name) => STEMS.iter().any(|stem| name.starts_with(stem)),
            _ => false,
        }
    }

    pub fn is_multiply_add(&self) -> bool {
        matches!(self, Operator::Intrinsic(name) if name == "fmuladd" || name == "fma")
    }
}

impl Exprs {
    pub fn add(&mut self, op: Op, args: Vec<ExprId>, ty: Scalar) -> ExprId {
        let expr = Expr { op, args, ty };
        *self.ids.entry(expr).or_insert_with_key(|expr| {
            self.nodes.push(expr.clone());
            ExprId(self.nodes.len() - 1)
        })
    }

    pub fn apply(&mut self, operator: Operator, args: Vec<ExprId>, ty: Scalar) -> ExprId {
        self.add(Op::Apply(operator, 0), args, ty)
    }

    pub fn constant(&mut self, bits: u64, ty: Scalar) -> ExprId {
        self.add(Op::Constant(bits & (u64::MAX >> (64 - ty.bits()))), Vec::new(), ty)
    }

    /// Whether each id of an earlier arena means the same in this one.
    pub fn extends(&self, earlier: &Exprs) -> bool {
        self.nodes.starts_with(&earlier.nodes)
    }

    /// Every expression under the roots once, arguments before their users.
    pub fn reachable(&self, roots: impl IntoIterator<Item = ExprId>) -> Vec<ExprId> {
        let mut pending: Vec<ExprId> = roots.into_iter().collect();
        let mut seen = FxHashSet::default();
        while let Some(id) = pending.pop() {
            if seen.insert(id) {
                pending.extend(&self[id].args);
            }
        }
        let mut found: Vec<ExprId> = seen.into_iter().collect();
        found.sort();
        found
    }

    /// The expressions under the roots that pass `test`, or are computed from one that does.
    pub fn depending_on(
        &self,
        roots: impl IntoIterator<Item = ExprId>,
        test: impl Fn(&Expr) -> bool,
    ) -> FxHashSet<ExprId> {
        let mut found = FxHashSet::default();
        for id in self.reachable(roots) {
            if self[id].args.iter().any(|arg| found.contains(arg)) || test(&self[id]) {
                found.insert(id);
            }
        }
        found
    }

    /// Makes an expression anew, arguments first. `change` gets each old id and the new node.
    pub fn rebuild(
        &mut self,
        root: ExprId,
        change: &mut dyn FnMut(ExprId, Expr) -> Expr,
    ) -> ExprId {
        let mut mapped = FxHashMap::default();
        for id in self.reachable([root]) {
            let args = self[id].args.iter().map(|arg| mapped[arg]).collect();
            let Expr { op, args, ty } = change(id, Expr { args, ..self[id].clone() });
            mapped.insert(id, self.add(op, args, ty));
        }
        mapped[&root]
    }

    /// The same expression with each load's cell replaced.
    pub fn map_loads(&mut self, root: ExprId, cell: &dyn Fn(&Access) -> Access) -> ExprId {
        self.rebuild(root, &mut |_, expr| match expr.access() {
            Some(access) => Expr { op: Op::Load(cell(access)), ..expr },
            None => expr,
        })
    }

    /// Whether it is a selection whose first side repairs a complex product, which only NaNs need.
    pub fn is_repair(&self, id: ExprId) -> bool {
        let is_call = |id: ExprId| matches!(self[id].op, Op::Apply(Operator::ComplexProduct(_), _));
        let calls =
            |side: ExprId| self.reachable([side]).into_iter().filter(|&id| is_call(id)).count();
        let Expr { op: Op::Apply(Operator::Select, _), args, .. } = &self[id] else { return false };
        matches!(self[args[0]].op, Op::Apply(Operator::FCmp(UNORDERED), _))
            && calls(args[1]) > calls(args[2])
    }

    pub fn loads(&self, roots: impl IntoIterator<Item = ExprId>) -> Vec<&Access> {
        self.reachable(roots).into_iter().filter_map(|id| self[id].access()).collect()
    }

    pub fn mentions(&self, root: ExprId, kind: &dyn Fn(Var) -> bool) -> bool {
        self.reachable([root]).into_iter().any(|id| self[id].mentions(kind))
    }
}

impl Expr {
    pub fn access(&self) -> Option<&Access> {
        match &self.op {
            Op::Load(access) => Some(access),
            _ => None,
        }
    }

    /// Whether this node, its arguments aside, mentions a variable of the given kind.
    pub fn mentions(&self, kind: &dyn Fn(Var) -> bool) -> bool {
        match &self.op {
            Op::Param(param) => kind(Var::Param(*param)),
            Op::Index(index) => index.mentions(kind),
            Op::Test(condition) => condition.mentions(kind),
            Op::Load(access) => access.mentions(kind),
            _ => false,
        }
    }
}

impl std::ops::Index<ExprId> for Exprs {
    type Output = Expr;
    fn index(&self, id: ExprId) -> &Expr {
        &self.nodes[id.0]
    }
}

impl From<Vec<Expr>> for Exprs {
    fn from(nodes: Vec<Expr>) -> Exprs {
        let ids = nodes.iter().cloned().zip((0..).map(ExprId)).collect();
        Exprs { nodes, ids }
    }
}

impl From<Exprs> for Vec<Expr> {
    fn from(exprs: Exprs) -> Vec<Expr> {
        exprs.nodes
    }
}
