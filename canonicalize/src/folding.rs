//! Finds the loops whose results depend on whether the host unrolls them.
//!
//!     for (t = 0; t < 6; t++) .. x + 0.1 * t ..
//!
//! In the loop, the product is fused with its sum. In an unrolled copy it is a constant, rounded at
//! compile time. Likewise `pow(x, t)` becomes `x * x`. Such a loop is the host's to decide on.

use crate::loops::Loops;
use polynest_llvm::{Analyses, Block, Function, Kind, Value};
use polynest_model::fast_math::{CONTRACT, REASSOCIATE};
use polynest_model::{Operator, Scalar};
use std::collections::HashSet;

/// The most instructions that LLVM makes of a loop by unrolling it, at -O3.
const UNROLLED_SIZE: u64 = 300;

/// An operation that rounds otherwise once some operands are constants.
enum Sensitive<'m> {
    /// If both factors are.
    Product([Value<'m>; 2]),
    /// If any argument is.
    Call(Vec<Value<'m>>),
}

fn sensitive<'m>(analyses: &Analyses<'m>, value: Value<'m>) -> Option<Sensitive<'m>> {
    match analyses.kind(value) {
        // The source does not care for its last bits.
        Kind::Apply(_, flags, _) if flags & REASSOCIATE != 0 => None,
        Kind::Apply(Operator::FMul, flags, args) if flags & CONTRACT != 0 => {
            Some(Sensitive::Product([args[0], args[1]]))
        }
        Kind::Apply(Operator::Intrinsic(name), _, args) if name == "fmuladd" => {
            Some(Sensitive::Product([args[0], args[1]]))
        }
        Kind::Apply(operator, _, args) if operator.is_call() => Some(Sensitive::Call(args)),
        Kind::Call { arguments, builtin: true, .. } if is_float(value) => {
            Some(Sensitive::Call(arguments))
        }
        _ => None,
    }
}

fn is_float(value: Value<'_>) -> bool {
    value.ty().scalar().is_some_and(Scalar::is_float)
}

/// Whether unrolling a loop could change its results. Inlining is yet to come, so anything may turn
/// out constant, except what changes along an inner loop of unknown length.
pub fn may_fold_after_inlining<'m>(loops: &Loops<'_, 'm>, header: Block<'m>) -> bool {
    let unbounded = loops.within(header).filter(|&inner| loops.trips(inner).is_none());
    let varying = dependents(loops, header, unbounded.flat_map(Block::phis).collect());
    let counted = dependents(loops, header, header.phis());
    // Fortran passes its counters on the stack.
    let is_fixed = |argument: &Value<'m>| {
        argument.is_stack_slot() || counted.contains(argument) && !varying.contains(argument)
    };
    let (analyses, mut seen) = (loops.analyses, HashSet::new());
    loops.body(header).into_iter().any(|value| match sensitive(analyses, value) {
        Some(Sensitive::Product(factors)) => !factors.iter().any(|f| varying.contains(f)),
        Some(Sensitive::Call(arguments)) => arguments.iter().any(is_fixed),
        None => callee(analyses, value).is_some_and(|callee| {
            value.operands().iter().any(is_fixed) && is_sensitive(analyses, callee, &mut seen)
        }),
    })
}

/// Some values, and what a loop computes from them.
fn dependents<'m>(
    loops: &Loops<'_, 'm>,
    header: Block<'m>,
    mut pending: Vec<Value<'m>>,
) -> HashSet<Value<'m>> {
    let is_inside = |value: &Value<'m>| value.block().is_some_and(|b| loops.contains(header, b));
    let mut found = HashSet::new();
    while let Some(value) = pending.pop() {
        if found.insert(value) {
            pending.extend(value.users().into_iter().filter(is_inside));
        }
    }
    found
}

fn callee<'m>(analyses: &Analyses<'m>, call: Value<'m>) -> Option<Function<'m>> {
    let Kind::Call { name, .. } = analyses.kind(call) else { return None };
    analyses.module().function(&name)
}

/// Whether a function, or one that it calls, has a sensitive operation. Those `seen` have none.
fn is_sensitive<'m>(
    analyses: &Analyses<'m>,
    function: Function<'m>,
    seen: &mut HashSet<Function<'m>>,
) -> bool {
    let mut pending = vec![function];
    while let Some(function) = pending.pop() {
        let blocks = if seen.insert(function) { function.blocks() } else { Vec::new() };
        for value in blocks.into_iter().flat_map(Block::instructions) {
            if sensitive(analyses, value).is_some() {
                return true;
            }
            pending.extend(callee(analyses, value));
        }
    }
    false
}

/// Whether the host may yet unroll one of the loops in `blocks`, after vectorizing it, and so round
/// a product that is fused as the loop stands.
pub fn may_fold_late<'m>(analyses: &Analyses<'m>, blocks: &[Block<'m>], vector_bytes: i64) -> bool {
    let loops = Loops::of(analyses, blocks[0].function());
    let is_header = |block: &Block<'m>| analyses.innermost_loop(*block) == Some(*block);
    blocks.iter().copied().filter(is_header).any(|header| {
        let trips = |inner| loops.trips(inner).filter(|_| !is_kept_rolled(&loops, inner));
        if loops.within(header).any(|inner| trips(inner).is_none()) {
            return false;
        }
        let body = loops.body(header);
        let fixed = fixed_by_unrolling(&loops, header, &body);
        // No copy is without its floating-point operations and stores, whatever else is folded.
        let stays = |value: &&Value<'m>| {
            is_float(**value) || matches!(analyses.kind(**value), Kind::Store { .. })
        };
        let copies = |value: &Value<'m>| {
            let around = value.block().into_iter().flat_map(|block| loops.around(block));
            let inside = around.filter(|&inner| loops.contains(header, inner));
            inside.filter_map(trips).fold(1, u64::saturating_mul)
        };
        let operations = body.iter().filter(stays).map(copies).fold(0, u64::saturating_add);
        body.iter().any(|&value| {
            let Some(Sensitive::Product(factors)) = sensitive(analyses, value) else {
                return false;
            };
            let lanes = vector_bytes / value.ty().scalar().map_or(1, Scalar::bytes);
            factors.iter().all(|factor| factor.is_constant() || fixed.contains(factor))
                && operations <= UNROLLED_SIZE * lanes.max(1) as u64
        })
    })
}

fn is_kept_rolled<'m>(loops: &Loops<'_, 'm>, header: Block<'m>) -> bool {
    let properties = loops.latch(header).map(Value::loop_properties).unwrap_or_default();
    properties.iter().any(|property| property.0 == "llvm.loop.unroll.disable")
}

/// The instructions of a loop that take nothing but its counters, constants and constant tables.
fn fixed_by_unrolling<'m>(
    loops: &Loops<'_, 'm>,
    header: Block<'m>,
    body: &[Value<'m>],
) -> HashSet<Value<'m>> {
    let inside: HashSet<_> = body.iter().copied().collect();
    let is_unknown = |operand: &Value<'m>| {
        let is_pointer = operand.ty().scalar() == Some(Scalar::Pointer);
        let is_known = operand.is_constant() && (!is_pointer || operand.is_immutable());
        !is_known && !inside.contains(operand)
    };
    let inputs = |value: Value<'m>| match loops.analyses.kind(value) {
        Kind::Apply(.., arguments) | Kind::Call { arguments, .. } => arguments,
        _ => value.operands(),
    };
    let open = body.iter().copied().filter(|&value| inputs(value).iter().any(is_unknown));
    &inside - &dependents(loops, header, open.collect())
}
