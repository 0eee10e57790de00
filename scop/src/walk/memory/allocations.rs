//! Scratch arrays that each iteration allocates and frees. One allocation serves them all.

use super::*;
use polynest_model::Predicate::{Eq, Ne};

/// What a call of the allocator of C, C++ or Rust does.
enum Request {
    /// The positions of the arguments whose product is the size, and whether the memory is cleared.
    Allocate(&'static [usize], bool),
    Free,
    Nothing,
}

fn request(symbol: &str) -> Option<Request> {
    Some(match symbol {
        "malloc" | "_Znwm" | "_Znam" => Request::Allocate(&[0], false),
        "calloc" => Request::Allocate(&[0, 1], true),
        "free" | "_ZdlPv" | "_ZdlPvm" | "_ZdaPv" | "_ZdaPvm" => Request::Free,
        _ if symbol.ends_with("__rust_alloc") => Request::Allocate(&[0], false),
        _ if symbol.ends_with("__rust_alloc_zeroed") => Request::Allocate(&[0], true),
        _ if symbol.ends_with("__rust_dealloc") => Request::Free,
        _ if symbol.contains("__rust_no_alloc_shim") => Request::Nothing,
        _ => return None,
    })
}

pub fn is_allocator(symbol: &str) -> bool {
    request(symbol).is_some()
}

impl<'m> Walker<'_, '_, 'm> {
    /// Executes a call of the allocator.
    pub fn allocator(
        &mut self,
        call: Value<'m>,
        name: &str,
        arguments: &[Value<'m>],
    ) -> Walk<'m, ()> {
        let decline = || Stop::from(Reason::Call(name.into()).at(call));
        let args = self.symbols_of(arguments)?;
        match request(name).filter(|_| self.trace.data(self.place).is_none()).ok_or_else(decline)? {
            Request::Nothing => self.record_effect(call, Effect::Nothing),
            Request::Free => match args.first().and_then(|pointer| self.rely_on(pointer)) {
                Some(View::Pointer(Root::Fixed(pointer), offset))
                    if offset.is_zero() && self.is_allocation(pointer) =>
                {
                    self.record_effect(call, Effect::Free(self.place, pointer));
                }
                _ => return Err(decline()),
            },
            Request::Allocate(factors, clears) => {
                let factors =
                    factors.iter().map(|&n| args.get(n).cloned()).collect::<Option<Vec<_>>>();
                let factors = factors.ok_or_else(decline)?;
                // `calloc` fails where the product of its arguments would wrap around.
                if let [count, size] = &factors[..] {
                    let fits = Guess::derive(|owed| {
                        let count = self.unsigned(count.take(owed)?, 64, owed)?;
                        let size = self.unsigned(size.take(owed)?, 64, owed)?;
                        owed.require(values::fits(&(count * size), 64));
                        Some(())
                    });
                    self.rely(&fits.ok_or_else(decline)?);
                }
                let product = |a, b| self.compute(Operator::Mul, &[a, b], Scalar::INDEX);
                let size = factors.into_iter().reduce(product).ok_or_else(decline)?;
                let bytes = self.fixed(size.term).ok_or_else(decline)?;
                let memory = self.invariants.allocation(call, bytes);
                let memory = self.hoist(memory);
                self.record_effect(call, Effect::Allocate(self.place, memory));
                let memory = self.invariant(memory);
                if clears {
                    let zero = self.constant(0, Scalar::Int(8));
                    self.block_write(call, &memory, Content::Byte(&zero), &size)?;
                }
                self.symbols.insert(call, memory);
            }
        }
        Ok(())
    }

    fn is_allocation(&self, pointer: ExprId) -> bool {
        let scop = &self.invariants.scop;
        matches!(scop.exprs[pointer].op, Op::Param(param) if scop.is_allocation(param))
    }

    /// The outcome of testing an allocation for failure, which the guard rules out.
    pub fn null_test(&self, operator: &Operator, args: &[Symbol]) -> Option<bool> {
        let (Operator::ICmp(test @ (Eq | Ne)), [pointer, null]) = (operator, args) else {
            return None;
        };
        let (pointer, null) = (self.fixed(pointer.term)?, self.fixed(null.term)?);
        (self.is_allocation(pointer) && self.invariants.scop.exprs[null].op == Op::Constant(0))
            .then_some(*test == Ne)
    }
}
