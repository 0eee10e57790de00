//! Why a nest has no model, in words that a programmer can act on.

use polynest_llvm::{Location, Value};
use polynest_model::demangle;
use std::fmt;

pub struct Decline<'m> {
    pub reason: Reason,
    /// The instruction at fault.
    pub at: Option<Value<'m>>,
}

#[derive(Clone, PartialEq, Debug)]
pub enum Reason {
    Call(String),
    Ordered,
    Type,
    Instruction,
    ControlFlow,
    TripCount,
    DataExit,
    WriteAddress(String),
    ReadAddress(String),
    Pointer,
    Layout(String),
    Strided(String),
    BlockSize,
    UsesErrno,
    NeverValid(String),
    /// It writes over a size or a pointer that it loads from there.
    Rewrites(String),
    NoWrites,
    /// What the audit found, which is the lifter's fault and not the program's.
    Audit(&'static str),
    /// What there is too much of, and the option that sets the limit.
    Limit(&'static str, &'static str),
}

impl Reason {
    /// Its name in optimization records.
    pub fn name(&self) -> String {
        format!("{self:?}").chars().take_while(char::is_ascii_alphabetic).collect()
    }

    pub fn at(self, at: Value<'_>) -> Decline<'_> {
        Decline { reason: self, at: Some(at) }
    }
}

impl From<Reason> for Decline<'_> {
    fn from(reason: Reason) -> Self {
        Decline { reason, at: None }
    }
}

impl fmt::Display for Reason {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Reason::Call(name) if name.is_empty() => {
                write!(f, "it calls through a pointer or runs assembly; call the function directly")
            }
            Reason::Call(name) if is_allocation(name) => write!(
                f,
                "it allocates or frees memory (in '{}'); make the buffer once, ahead of the loops",
                demangle(name)
            ),
            Reason::Call(name) => write!(
                f,
                "it calls '{}', which may have side effects; move the call out of the loops, \
                 or let it be inlined",
                demangle(name)
            ),
            Reason::Ordered => {
                write!(f, "it has a volatile or atomic access, whose order must stay")
            }
            Reason::Type => write!(
                f,
                "it works on vectors, aggregates or numbers other than float, double and integers \
                 of up to 64 bits"
            ),
            Reason::Instruction => write!(f, "it has an instruction that the model lacks"),
            Reason::ControlFlow => {
                write!(f, "its control flow is too irregular; simplify jumps and conditions")
            }
            Reason::TripCount => write!(
                f,
                "a trip count is not a linear function of sizes and outer counters; use a counter \
                 with a constant step, and keep its bound in a local variable"
            ),
            Reason::DataExit => write!(
                f,
                "it may stop early, depending on data; check the data in a loop of its own"
            ),
            Reason::WriteAddress(name) => write!(
                f,
                "a write to {name} has a subscript that is not linear in the loop counters"
            ),
            Reason::ReadAddress(name) => write!(
                f,
                "{name} is read at a place that depends on data, and may overlap an array that is \
                 written; pass it as an argument that is only read and aliases no other"
            ),
            Reason::Pointer => write!(
                f,
                "an address is not a linear function of the loop counters; index one array by \
                 the counters instead"
            ),
            Reason::UsesErrno => {
                write!(f, "it uses errno between calls that may set it; test errno after the loops")
            }
            Reason::Layout(name) => write!(
                f,
                "{name} is accessed with shapes or element sizes that do not fit one array"
            ),
            Reason::BlockSize => write!(
                f,
                "it fills or copies memory by a length that is not linear in sizes and counters"
            ),
            Reason::Strided(name) => {
                write!(f, "this is the version of the loops for when {name} is not contiguous")
            }
            Reason::NeverValid(claim) => {
                write!(f, "it would have to assume that {claim}, which is never so")
            }
            Reason::Rewrites(name) => write!(
                f,
                "it changes the pointers or sizes that it reads from {name}; set them ahead of the loops"
            ),
            Reason::Audit(finding) => f.write_str(finding),
            Reason::NoWrites => write!(f, "it computes nothing"),
            Reason::Limit(what, option) => {
                write!(f, "it is past the limit on {what} (option '{option}')")
            }
        }
    }
}

/// Whether a symbol belongs to the allocator of C, C++ or Rust.
fn is_allocation(symbol: &str) -> bool {
    matches!(symbol, "malloc" | "calloc" | "realloc" | "aligned_alloc" | "posix_memalign" | "free")
        || ["_Znw", "_Zna", "_Zdl", "_Zda"].iter().any(|operator| symbol.starts_with(operator))
        || symbol.contains("__rust_") && symbol.contains("alloc")
}

/// The position in the user's own code: the innermost one that is not in a system library.
pub fn user_location(location: Location<'_>) -> Location<'_> {
    const LIBRARIES: [&str; 5] =
        ["/usr/include/", "/usr/lib/", "/include/c++/", "/rustc/", "/rustlib/"];
    let is_users = |at: &Location| {
        let file = at.file();
        at.line() != 0
            && !file.starts_with("library/")
            && !LIBRARIES.iter().any(|path| file.contains(path))
    };
    std::iter::successors(Some(location), |at| at.inlined_at()).find(is_users).unwrap_or(location)
}
