//! A loop nest as statements over integer domains, and what must hold for that to be true.

use crate::{Cond, Expr, ExprId, Exprs, Index, Op, Scalar, Var};
use rustc_hash::FxHashSet;
use serde::{Deserialize, Serialize};
use std::cell::RefCell;

pub type ArrayId = usize;
pub type StatementId = usize;

#[derive(Clone, Default, Debug, Serialize, Deserialize)]
pub struct Scop {
    pub exprs: Exprs,
    /// The types of the values that the surrounding code passes in.
    pub inputs: Vec<Scalar>,
    pub params: Vec<Param>,
    pub arrays: Vec<Array>,
    /// In source order.
    pub statements: Vec<Statement>,
    /// Checked in this order before the fast branch runs.
    pub assumptions: Vec<Assumption>,
    /// The affine, convex part of the assumptions, which planning may rely on.
    pub context: Cond,
}

/// A value computed once, before the nest. In an [`Index`] it stands for its signed value.
#[derive(Clone, PartialEq, Debug, Serialize, Deserialize)]
pub struct Param {
    pub name: String,
    pub value: ExprId,
    /// Where the source computes it. Elsewhere that could trap, and the parameter is zero.
    pub defined: Cond,
    /// How many assumptions must have held before `defined` can be trusted.
    pub after: usize,
}

/// Cells with different subscripts, or of different arrays, never overlap if one is written.
#[derive(Clone, PartialEq, Debug, Serialize, Deserialize)]
pub struct Array {
    pub name: String,
    pub element: Scalar,
    pub base: Base,
    /// In bytes, one per subscript, the smallest last. A temporary's come from the plan.
    pub strides: Vec<Index>,
    /// In bytes: the least that the source's accesses state, and at most the element's size.
    #[serde(default = "unaligned")]
    pub alignment: i64,
}

fn unaligned() -> i64 {
    1
}

#[derive(Clone, PartialEq, Eq, Hash, Debug, Serialize, Deserialize)]
pub enum Base {
    /// A pointer and a byte offset from it.
    Pointer(ExprId, Index),
    /// The first subscript picks a pointer from the table at this pointer and offset. The last
    /// field is a byte offset within each row.
    Rows(ExprId, Index, Index),
    /// A scalar of the source, expanded along its loops.
    Temporary,
    /// A value used after the nest.
    Result(usize),
}

#[derive(Clone, PartialEq, Eq, Hash, Debug, Serialize, Deserialize)]
pub struct Access {
    pub array: ArrayId,
    /// Affine, except in arrays that are only read.
    pub subscripts: Vec<Index>,
}

/// One write.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Statement {
    /// A conjunction over parameters and `Var::Iter(0..depth)`.
    pub domain: Cond,
    /// The position among its siblings at each depth, so one longer than the depth.
    pub order: Vec<usize>,
    pub target: Access,
    pub value: ExprId,
    /// A condition on data, without which nothing is written.
    pub when: Option<ExprId>,
    pub line: u32,
}

#[derive(Clone, PartialEq, Debug, Serialize, Deserialize)]
pub struct Assumption {
    /// What is assumed, in the user's terms.
    pub claim: String,
    pub check: Check,
}

#[derive(Clone, PartialEq, Debug, Serialize, Deserialize)]
pub enum Check {
    /// Fails too if evaluating it overflows.
    Holds(Cond),
    /// A boolean expression of iterators is true from the first value of each to its last.
    Each(ExprId, Vec<[Index; 2]>),
    /// No written region overlaps another region.
    Disjoint(Vec<Region>),
}

/// The bytes `start..end` from a pointer, or from each of several row pointers.
#[derive(Clone, PartialEq, Debug, Serialize, Deserialize)]
pub struct Region {
    pub pointer: ExprId,
    pub rows: Option<Rows>,
    pub start: Index,
    pub end: Index,
    pub written: bool,
}

/// The pointers stored `first`, `first + stride`, ... `last` bytes into a table.
#[derive(Clone, PartialEq, Debug, Serialize, Deserialize)]
pub struct Rows {
    pub first: Index,
    pub last: Index,
    pub stride: i64,
}

impl Default for Cond {
    fn default() -> Cond {
        Cond::TRUE
    }
}

impl Param {
    /// The parameters that a search comes across, each once. `search` is given a test of variables
    /// that never holds, as in `Param::visited_by(|found| index.mentions(found))`.
    pub fn visited_by(search: impl Fn(&dyn Fn(Var) -> bool) -> bool) -> Vec<usize> {
        let params = RefCell::new(Vec::new());
        search(&|var| {
            if let Var::Param(param) = var
                && !params.borrow().contains(&param)
            {
                params.borrow_mut().push(param);
            }
            false
        });
        params.into_inner()
    }
}

impl Check {
    /// Whether it reads the pointers of a table.
    pub fn lists_rows(&self) -> bool {
        matches!(self, Check::Disjoint(regions) if regions.iter().any(|region| region.rows.is_some()))
    }

    pub fn mentions(&self, exprs: &Exprs, kind: &dyn Fn(Var) -> bool) -> bool {
        let in_region = |region: &Region| {
            let rows = region.rows.iter().flat_map(|rows| [&rows.first, &rows.last]);
            exprs.mentions(region.pointer, kind)
                || rows.chain([&region.start, &region.end]).any(|i| i.mentions(kind))
        };
        match self {
            Check::Holds(condition) => condition.mentions(kind),
            Check::Each(test, ranges) => {
                exprs.mentions(*test, kind)
                    || ranges.as_flattened().iter().any(|bound| bound.mentions(kind))
            }
            Check::Disjoint(regions) => regions.iter().any(in_region),
        }
    }
}

impl Scop {
    /// All the memory that the nest touches, as the last overlap check lists it.
    pub fn regions(&self) -> &[Region] {
        let last = self.assumptions.iter().rev().find_map(|assumption| match &assumption.check {
            Check::Disjoint(regions) => Some(&regions[..]),
            _ => None,
        });
        last.unwrap_or_default()
    }

    pub fn reads(&self, statement: StatementId) -> Vec<&Access> {
        self.exprs.loads(self.statements[statement].roots())
    }

    /// Each expression that a statement computes, arguments before their users.
    pub fn exprs_of(&self, statement: StatementId) -> impl Iterator<Item = (ExprId, &Expr)> {
        let ids = self.exprs.reachable(self.statements[statement].roots());
        ids.into_iter().map(|id| (id, &self.exprs[id]))
    }

    /// The reads that do not depend on a condition.
    pub fn sure_reads(&self, statement: StatementId) -> impl Iterator<Item = &Access> {
        self.exprs_of(statement)
            .filter_map(|(_, expr)| expr.access().filter(|_| expr.args.is_empty()))
    }

    /// The pointer and byte offset of a cell, in an array that is one block of memory.
    pub fn address(&self, cell: &Access) -> Option<(ExprId, Index)> {
        let Array { base: Base::Pointer(pointer, start), strides, .. } = &self.arrays[cell.array]
        else {
            return None;
        };
        let terms =
            strides.iter().zip(&cell.subscripts).map(|(stride, subscript)| stride * subscript);
        Some((*pointer, start + terms.sum::<Index>()))
    }

    /// The write, then the reads.
    pub fn accesses(&self, statement: StatementId) -> Vec<&Access> {
        let mut accesses = self.reads(statement);
        accesses.insert(0, &self.statements[statement].target);
        accesses
    }

    pub fn is_temporary(&self, array: ArrayId) -> bool {
        self.arrays[array].base == Base::Temporary
    }

    pub fn is_allocation(&self, param: usize) -> bool {
        matches!(self.exprs[self.params[param].value].op, Op::Allocation(_))
    }

    /// Whether computing any of some parameters involves memory that the nest allocates.
    pub fn need_allocation(&self, params: Vec<usize>) -> bool {
        self.sources(params).into_iter().any(|param| self.is_allocation(param))
    }

    /// The given parameters, and all that computing them involves.
    pub fn sources(&self, mut pending: Vec<usize>) -> FxHashSet<usize> {
        let (mut params, mut seen) = (FxHashSet::default(), FxHashSet::default());
        let mut exprs = Vec::new();
        loop {
            let new = pending.drain(..).filter(|&param| params.insert(param));
            let new: Vec<_> = new.map(|param| &self.params[param]).collect();
            exprs.extend(new.iter().map(|param| param.value));
            pending = Param::visited_by(|found| new.iter().any(|p| p.defined.mentions(found)));
            if !pending.is_empty() {
                continue;
            }
            let Some(id) = exprs.pop() else { return params };
            if seen.insert(id) {
                exprs.extend(&self.exprs[id].args);
                pending = Param::visited_by(|found| self.exprs[id].mentions(found));
            }
        }
    }

    pub fn is_written(&self, array: ArrayId) -> bool {
        self.statements.iter().any(|statement| statement.target.array == array)
    }
}

impl Statement {
    pub fn depth(&self) -> usize {
        self.order.len() - 1
    }

    pub fn roots(&self) -> impl Iterator<Item = ExprId> + use<> {
        std::iter::once(self.value).chain(self.when)
    }

    /// When an instance runs in the source: positions and iterators, interleaved.
    pub fn time(&self, iterator: fn(usize) -> Var) -> Vec<Index> {
        Statement::time_at(&self.order, iterator)
    }

    pub fn time_at(order: &[usize], iterator: fn(usize) -> Var) -> Vec<Index> {
        let mut time = Vec::new();
        for (depth, position) in order.iter().enumerate() {
            time.extend([Index::from(*position as i64), iterator(depth).into()]);
        }
        time.pop();
        time
    }
}

impl Access {
    pub fn new(array: ArrayId, subscripts: Vec<Index>) -> Access {
        Access { array, subscripts }
    }

    pub fn mentions(&self, kind: &dyn Fn(Var) -> bool) -> bool {
        self.subscripts.iter().any(|subscript| subscript.mentions(kind))
    }

    pub fn substitute(&self, value: &dyn Fn(Var) -> Option<Index>) -> Access {
        Access::new(self.array, self.subscripts.iter().map(|s| s.substitute(value)).collect())
    }

    pub fn at(&self, iterators: &[Index]) -> Access {
        self.substitute(&|var| var.at(iterators))
    }

    /// When both name the same cell.
    pub fn meets(&self, other: &Access) -> Cond {
        if self.array != other.array {
            return Cond::FALSE;
        }
        Cond::all(self.subscripts.iter().zip(&other.subscripts).map(|(a, b)| Cond::equal(a, b)))
    }
}
