//! The tree of a generated program: one kernel, and the inputs to call it with.
//!
//! Every expression is defined for all operand values, and arrays are sized from the subscripts that
//! reach them. So any tree is a well-defined program on the inputs that its [`Extents`] admit, which
//! lets the generator and the shrinker rearrange it freely.
//!
//! [`Extents`]: crate::extents::Extents

use crate::affine::{Affine, Sizes, Variable};
use crate::dialect::Dialect;

/// A label is less than this power of two. `runtime.c` has the same number.
pub const LABELS: i64 = 4;

#[derive(Clone, Debug, PartialEq)]
pub struct Program {
    /// Names the kernel.
    pub seed: u64,
    pub dialect: Dialect,
    pub container: Container,
    /// The names of the features that it was drawn with, for the report.
    pub features: Vec<&'static str>,
    pub size_type: IndexType,
    pub arrays: Vec<Array>,
    /// Scalars are parameters, so each starts with a value that the compiler does not know.
    pub scalars: Vec<Type>,
    pub body: Vec<Statement>,
    pub inputs: Vec<Input>,
}

impl Program {
    /// Whether the slot has a count and a label beside its pointer.
    pub fn is_record(&self, slot: &Slot) -> bool {
        let array = &self.arrays[slot.array];
        match slot.row {
            Some(_) => array.layout == Layout::RowRecords,
            None => array.holder != Holder::Parameter,
        }
    }

    pub fn type_of(&self, place: &Place) -> Type {
        match *place {
            Place::Scalar(scalar) => self.scalars[scalar],
            Place::Element(array, _) => self.arrays[array].element,
        }
    }
}

/// What holds the cells of an array or a row.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Container {
    /// C's pointers.
    Pointer,
    /// `std::vector` or `Vec`.
    Vector,
    /// `std::vector`, indexed with `.at()`.
    CheckedVector,
    /// `Vec`, passed as a slice.
    Slice,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Type {
    I8,
    U8,
    I16,
    I32,
    U32,
    I64,
    U64,
    F32,
    F64,
}

impl Type {
    pub fn is_float(self) -> bool {
        matches!(self, Type::F32 | Type::F64)
    }

    pub fn bits(self) -> u32 {
        match self {
            Type::I8 | Type::U8 => 8,
            Type::I16 => 16,
            Type::I32 | Type::U32 | Type::F32 => 32,
            Type::I64 | Type::U64 | Type::F64 => 64,
        }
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
    pub holder: Holder,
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
    /// `double **a`, or a vector of vectors.
    RowPointers,
    /// `a[i].data[j]`: each row is a record, with a count and a label beside its cells.
    RowRecords,
}

impl Layout {
    pub fn has_rows(self) -> bool {
        matches!(self, Layout::RowPointers | Layout::RowRecords)
    }
}

/// How the kernel reaches an array.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Holder {
    Parameter,
    /// `a->data`, in a record with a count and a label.
    Record,
    /// `a->inner->data`
    Nested,
}

/// Where a pointer or a container is kept: an array's holder, or an entry of its table of rows.
#[derive(Clone, Debug, PartialEq)]
pub struct Slot {
    pub array: usize,
    pub row: Option<Affine>,
}

/// An integer that is kept beside a pointer.
#[derive(Clone, Debug, PartialEq)]
pub struct Field {
    pub slot: Slot,
    pub member: Member,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Member {
    /// Between zero and the last extent of the array's shape.
    Count,
    /// Below [`LABELS`].
    Label,
    /// The size of a container.
    Length,
}

/// How a statement overwrites a slot. Containers own their cells, so they are only ever swapped.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Transfer {
    /// Assigns the pointer alone.
    Pointer,
    /// Assigns an address that it computes from the row's number.
    Address,
    /// Assigns the whole record.
    Record,
    /// Copies the bytes, with `memmove` where the two slots may be one.
    Memcpy,
    Swap,
}

/// A local table of pointers to consecutive rows of a matrix.
#[derive(Clone, Debug, PartialEq)]
pub struct Window {
    pub array: usize,
    pub first: Affine,
    /// Fills the table. It starts at zero, and its end does not depend on a counter.
    pub rows: Loop,
}

impl Window {
    /// The cell that the loop takes the address of.
    pub fn row_start(&self) -> Place {
        Place::element(self.array, [&self.first + self.rows.variable(), 0.into()])
    }
}

#[derive(Clone, Debug, PartialEq)]
pub enum Statement {
    Loop(Loop, Vec<Statement>),
    If(Condition, Vec<Statement>, Vec<Statement>),
    /// Leaves the innermost loop, or in C and C++ a switch inside it.
    Break,
    Return,
    /// Computes the value in the given type, which has at least 32 bits.
    Assign(Place, Type, Expression),
    /// Exchanges the pointers to two arrays of one class.
    Swap(usize, usize),
    /// Runs the case whose number is the remainder of an unsigned value.
    Switch(Expression, Vec<Vec<Statement>>),
    /// Passes an integer to the runtime, which hashes it.
    Observe(Expression),
    /// Overwrites a slot from another of its class. `aliased` writes through a second pointer.
    Move {
        to: Slot,
        from: Slot,
        transfer: Transfer,
        aliased: bool,
    },
    /// Overwrites an array's holder from a list of spare ones, which point to the arrays of its class
    /// in turn. If nothing uses the holder before that, it starts as null or garbage. C only.
    Bind {
        array: usize,
        spare: Affine,
        transfer: Transfer,
        aliased: bool,
    },
    /// Sets a count, or adds to a label, as far as its range allows.
    SetField {
        field: Field,
        value: Affine,
        aliased: bool,
    },
    /// The block reaches through the table those rows that surely lie in it.
    Window(Window, Vec<Statement>),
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
    /// All but the counted form ignore `step`, `reversed` and `band`.
    pub form: Form,
    pub second_counter: Option<SecondCounter>,
}

/// A 32-bit scalar that nothing else assigns. It starts at zero, and no loop is long enough to overflow it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct SecondCounter {
    pub scalar: usize,
    pub step: i16,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Form {
    Counted,
    /// Ends early by as much as the field falls short of the last extent of its array's shape.
    Limited(Field),
    /// Counts from this 32- or 64-bit scalar, which nothing assigns. If the end wraps around, it does not run.
    Offset(usize),
    /// Walks rows with pointers or iterators.
    Walking,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Condition {
    NonNegative(Affine),
    Zero(Affine),
    Even(Affine),
    /// `!=`, on a value that must not be negative.
    NonZero(Affine),
    /// `value % modulus == remainder`, on a value that must not be negative.
    Congruent {
        value: Affine,
        modulus: i64,
        remainder: i64,
    },
    Less(Type, Expression, Expression),
    Not(Box<Condition>),
    /// Two conditions around `&`, `|`, `&&` or `||`.
    Joined(&'static str, Box<[Condition; 2]>),
}

#[derive(Clone, Debug, PartialEq)]
pub enum Place {
    Scalar(usize),
    Element(usize, Vec<Subscript>),
}

#[derive(Clone, Debug, PartialEq)]
pub struct Subscript {
    pub index: Affine,
    pub twist: Option<Twist>,
}

/// What is done to an index before it is used.
#[derive(Clone, Debug, PartialEq)]
pub enum Twist {
    /// Clamps it into this extent.
    Clamp(Affine),
    /// Adds a label to it.
    Label(Field),
    And(i64),
    Xor(i64),
    ShiftRight(i64),
    Remainder(i64),
}

/// Takes its type from its context; leaves are converted to that type.
#[derive(Clone, Debug, PartialEq)]
pub enum Expression {
    /// An integer, or that many sixteenths. Products of such constants are exact, so it does not
    /// matter whether the compiler folds them fused or not.
    Constant(i64),
    Index(Affine),
    /// A division that does not test its divisor, which must be positive.
    Quotient(Affine, Affine),
    /// `dividend / (field / unit)`. An earlier loop must return if the field is less than the unit.
    FieldQuotient {
        dividend: Affine,
        field: Field,
        unit: Affine,
    },
    Read(Place),
    Field(Field),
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
    /// `fmin` and `fmax`, which may return either zero. Floating point in exact programs only.
    LibraryMin,
    LibraryMax,
    /// Integers only, like all down to `CountOnes`.
    Xor,
    And,
    Or,
    /// Shifts take their distance modulo the width.
    ShiftLeft,
    ShiftRight,
    /// By a positive constant.
    Remainder(i64),
    CountOnes,
    /// `a < b ? c : d`
    Select,
    /// Computes its operand in another type.
    Via(Type),
    /// Leaves the last operation of its operand to a helper function.
    Call {
        inlined: bool,
    },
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
    pub variety: Variety,
    /// Unless it is zero, picks values for integer scalars that lie close to wrapping around.
    pub extremes: u32,
}

/// How the records of one array differ. Mirrors `enum variety` in `runtime.c`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Variety {
    None,
    Labels,
    /// Labels, counts and lengths.
    Ragged,
    /// One row differs from all the others.
    OneRow,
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
    /// A loop over all of `lower..upper`.
    pub fn new(counter: usize, index_type: IndexType, lower: Affine, upper: Affine) -> Loop {
        let (step, reversed, band, form) = (1, false, None, Form::Counted);
        Loop { counter, index_type, lower, upper, step, reversed, band, form, second_counter: None }
    }

    pub fn variable(&self) -> Variable {
        Variable::Counter(self.counter)
    }
}

impl Condition {
    /// The values that it compares, each with its type.
    pub fn operands(&self) -> Vec<(Type, &Expression)> {
        match self {
            Condition::Less(ty, left, right) => vec![(*ty, left), (*ty, right)],
            Condition::Not(inner) => inner.operands(),
            Condition::Joined(_, parts) => parts.iter().flat_map(Condition::operands).collect(),
            Condition::NonNegative(_)
            | Condition::Zero(_)
            | Condition::Even(_)
            | Condition::NonZero(_)
            | Condition::Congruent { .. } => Vec::new(),
        }
    }
}

impl Array {
    /// What the counts in its records do not exceed.
    pub fn last_extent(&self) -> &Affine {
        self.shape.last().expect("an array has a dimension")
    }
}

impl Place {
    pub fn element(array: usize, indices: impl IntoIterator<Item = Affine>) -> Place {
        Place::Element(
            array,
            indices.into_iter().map(|index| Subscript { index, twist: None }).collect(),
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
