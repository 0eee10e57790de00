//! Why a plan or a rewrite was refused.

use polynest_model::StatementId;
use polynest_sets::Error;
use std::fmt;

/// Arrays go by their source names.
#[derive(Clone, PartialEq, Debug)]
pub enum Fault {
    /// The solver gave up, so nothing is proven.
    Solver(Error),
    /// The tree breaks a rule of its form.
    Malformed(&'static str),
    /// This piece of a node mentions a variable that has no value there.
    Scope(&'static str),
    Dependence(Box<Conflict>),
    /// Some instance never runs.
    Missed(StatementId),
    /// Something runs that is not an instance, or not one of this node's.
    Extra(StatementId),
    /// Some instance runs twice.
    Repeated(StatementId),
    /// A temporary is used where it has no storage.
    NoBuffer(String),
    /// A cell lies outside the extents of this temporary or packed operand.
    Overflow(String),
    /// A value of a temporary is needed outside the buffer that holds it.
    Escapes(String),
    /// The cells of this packed operand are not those that the body reads.
    PackedCells(String),
    /// The array is written while a packed copy of it is in use.
    Stale(String),
    /// A cell in a register is also reached through memory or through another register.
    Aliased(String),
    /// A register is used at a row or lane where it was not loaded.
    Unloaded(String),
    /// A register is loaded from or stored to a cell that the source may leave alone.
    Speculated(String),
    /// A rewrite differs here in a way that its witness does not explain.
    Changed(&'static str),
    /// A read of this private array may need a value from outside its iteration.
    Carried(String),
    /// A cell of this private array may not get its final value back.
    Unrestored(String),
    /// The guard tests a condition where no instance does.
    StrayTest,
    /// A statement loses a condition that the guard has not shown to hold.
    Untested(StatementId),
}

/// Two instances that touch one cell, which one of them writes, and that the plan may swap.
#[derive(Clone, PartialEq, Debug)]
pub struct Conflict {
    /// The one that the source runs first.
    pub source: Instance,
    pub sink: Instance,
    pub array: String,
    pub params: Vec<(String, i64)>,
    pub breach: Breach,
}

#[derive(Clone, PartialEq, Debug)]
pub struct Instance {
    pub statement: StatementId,
    /// Zero if unknown.
    pub line: u32,
    pub iterators: Vec<i64>,
}

/// How a plan runs the two ends of a dependence.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Breach {
    Reversed,
    Threads,
    Lockstep,
}

pub(crate) fn require(holds: bool, fault: Fault) -> Result<(), Fault> {
    if holds { Ok(()) } else { Err(fault) }
}

impl fmt::Display for Fault {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Fault::Solver(Error::Budget) => f.write_str("the check used up its operations"),
            Fault::Solver(Error::Failed) => f.write_str("isl failed during the check"),
            Fault::Malformed(rule) => f.write_str(rule),
            Fault::Scope(what) => write!(f, "{what} mentions a variable that has no value there"),
            Fault::Dependence(conflict) => conflict.fmt(f),
            Fault::Missed(id) => write!(f, "some iterations of S{id} would not run"),
            Fault::Extra(id) => write!(f, "S{id} would run outside its iterations"),
            Fault::Repeated(id) => write!(f, "some iterations of S{id} would run twice"),
            Fault::NoBuffer(name) => write!(f, "the temporary {name} has no buffer"),
            Fault::Overflow(name) => write!(f, "the buffer for {name} is too small"),
            Fault::Escapes(name) => write!(f, "a value of {name} is needed outside its buffer"),
            Fault::PackedCells(name) => {
                write!(f, "the packed cells of {name} are not those that are read")
            }
            Fault::Stale(name) => write!(f, "{name} is written while its packed copy is in use"),
            Fault::Aliased(name) => {
                write!(f, "a cell of {name} is in a register and is also reached another way")
            }
            Fault::Unloaded(name) => write!(f, "a register for {name} is used outside its mask"),
            Fault::Speculated(name) => {
                write!(f, "a register holds a cell of {name} that the source may leave alone")
            }
            Fault::Changed(what) => write!(f, "{what} has changed"),
            Fault::Carried(name) => write!(f, "an iteration reads {name} before it writes it"),
            Fault::Unrestored(name) => write!(f, "{name} would end with other contents"),
            Fault::StrayTest => f.write_str("the guard would read what the source does not"),
            Fault::Untested(id) => write!(f, "S{id} loses a condition that may be false"),
        }
    }
}

impl std::error::Error for Fault {}

impl fmt::Display for Conflict {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let Conflict { source, sink, array, params, breach } = self;
        let how = match breach {
            Breach::Reversed => "could run after it",
            Breach::Threads => "could run on another thread",
            Breach::Lockstep => "would run in lockstep with it",
        };
        write!(f, "a dependence on {array} is broken: {source} must run before {sink} but {how}")?;
        for (n, (name, value)) in params.iter().enumerate() {
            write!(f, ", {}{name} = {value}", if n == 0 { "when " } else { "" })?;
        }
        Ok(())
    }
}

impl fmt::Display for Instance {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let iterators: Vec<String> = self.iterators.iter().map(i64::to_string).collect();
        write!(f, "S{}({})", self.statement, iterators.join(", "))?;
        if self.line == 0 { Ok(()) } else { write!(f, " on line {}", self.line) }
    }
}
