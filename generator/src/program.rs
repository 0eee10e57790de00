//! The tree of a generated program: one C kernel, and the inputs to call it with.
//!
//! Every expression is defined for all operand values, and arrays are sized from the subscripts that
//! reach them. So any tree is a well-defined program on the inputs that its [`Extents`] admit, which
//! lets the generator and the shrinker rearrange it freely.
//!
//! [`Extents`]: crate::extents::Extents

use crate::affine::{Affine, Sizes, Variable};

#[derive(Clone, Debug, PartialEq)]
pub struct Program {
    /// Names the kernel.
    pub seed: u64,
    pub size_type: IndexType,
    pub arrays: Vec<Array>,
    /// Scalars are parameters, so each starts with a value that the compiler does not know.
    pub scalars: Vec<Type>,
    pub body: Vec<Statement>,
    pub inputs: Vec<Input>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Type {
    I8,
    U8,
    I16,
    I32,
    U32,
    I64,
    F32,
    F64,
}

impl Type {
    pub fn is_float(self) -> bool {
        matches!(self, Type::F32 | Type::F64)
    }

    /// The type in which C computes with this one.
    pub fn promoted(self) -> Type {
        if matches!(self, Type::I8 | Type::U8 | Type::I16) { Type::I32 } else { self }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum IndexType {
    Int,
    Long,
    Unsigned,
    UnsignedLong,
}

impl IndexType {
    pub fn is_signed(self) -> bool {
        matches!(self, IndexType::Int | IndexType::Long)
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Array {
    pub element: Type,
    pub layout: Layout,
    /// The least extent of each dimension. Subscripts that reach further enlarge it.
    pub shape: Vec<Affine>,
    pub restrict: bool,
    /// The array whose extents this one shares, so that the two can be swapped. Usually itself.
    pub class: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Layout {
    /// `a[i * m + j]`
    Flat,
    /// `a[i * a_pitch + j]`
    Pitched,
    /// `double (*a)[m]`
    VariableLength,
    /// `double (*a)[130]`
    Fixed,
    /// `double **a`
    RowPointers,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Statement {
    Loop(Loop, Vec<Statement>),
    If(Condition, Vec<Statement>, Vec<Statement>),
    /// Computes the value in the given type, which is its own promotion.
    Assign(Place, Type, Expression),
    /// Exchanges the pointers to two arrays of one class.
    Swap(usize, usize),
}

/// Runs its counter over a subset of `lower..upper`.
#[derive(Clone, Debug, PartialEq)]
pub struct Loop {
    pub counter: usize,
    pub index_type: IndexType,
    pub lower: Affine,
    pub upper: Affine,
    pub step: i64,
    pub reversed: bool,
    /// A second range to intersect with. Like `step` in a reversed loop, it needs a signed counter.
    pub band: Option<(Affine, Affine)>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Condition {
    NonNegative(Affine),
    Zero(Affine),
    Even(Affine),
    Less(Type, Expression, Expression),
}

#[derive(Clone, Debug, PartialEq)]
pub enum Place {
    Scalar(usize),
    Element(usize, Vec<Subscript>),
}

#[derive(Clone, Debug, PartialEq)]
pub struct Subscript {
    pub index: Affine,
    /// An extent to clamp the index into.
    pub clamp: Option<Affine>,
}

/// Takes its type from its context; leaves are converted to that type.
#[derive(Clone, Debug, PartialEq)]
pub enum Expression {
    /// An integer, or that many sixteenths. Products of such constants are exact, so it does not
    /// matter whether the compiler folds them fused or not.
    Constant(i64),
    Index(Affine),
    Read(Place),
    Apply(Operation, Vec<Expression>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Operation {
    Add,
    Subtract,
    Multiply,
    /// In integers, tests its divisor first.
    Divide,
    Min,
    Max,
    Abs,
    /// Floating point only. Sets `errno` for a negative operand.
    Sqrt,
    /// Integers only.
    Xor,
    /// Integers only.
    Halve,
    /// `a < b ? c : d`
    Select,
    /// Computes its operand in another type.
    Via(Type),
}

/// One call of the kernel.
#[derive(Clone, Debug, PartialEq)]
pub struct Input {
    pub sizes: Sizes,
    /// Whether arrays touch the guard page behind them, or the one in front.
    pub at_end: bool,
    /// Elements between the rows of pitched and row-pointer arrays. Rows overlap if it is negative.
    pub row_gap: i64,
    /// Whether row pointers run from high addresses to low.
    pub descending_rows: bool,
    pub overlap: Option<Overlap>,
}

/// Two arrays of one element type, neither `restrict`, in the same memory.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Overlap {
    pub host: usize,
    pub guest: usize,
    /// Where the guest starts. A negative offset counts back from the end of the host.
    pub offset: i64,
}

impl Loop {
    pub fn variable(&self) -> Variable {
        Variable::Counter(self.counter)
    }
}

impl Place {
    pub fn element(array: usize, indices: impl IntoIterator<Item = Affine>) -> Place {
        Place::Element(
            array,
            indices.into_iter().map(|index| Subscript { index, clamp: None }).collect(),
        )
    }

    pub fn read(&self) -> Expression {
        Expression::Read(self.clone())
    }
}

impl Operation {
    pub fn of(self, operands: impl Into<Vec<Expression>>) -> Expression {
        Expression::Apply(self, operands.into())
    }
}
