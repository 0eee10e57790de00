//! Buffers for temporaries and packed operands: on the stack if small, else in scratch memory.

use super::*;

#[derive(Clone, Default)]
pub(crate) struct State<'a, 'm> {
    /// The offsets of the buffers in scratch memory, by the address of their layouts.
    offsets: FxHashMap<*const Layout, Index>,
    /// The scratch memory of all threads.
    pub heap: Option<Value<'m>>,
    /// The bytes in each thread's share.
    pub share: Index,
    /// Where the current thread's share starts, for buffers made within a parallel loop.
    pub own: Option<Value<'m>>,
    pub open: Vec<Buffer<'a, 'm>>,
}

#[derive(Clone, Copy)]
pub(crate) struct Buffer<'a, 'm> {
    pub holds: Content,
    pub layout: &'a Layout,
    pub pointer: Value<'m>,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Content {
    Temporary(ArrayId),
    Operand(StatementId, ExprId),
}

impl<'a, 'm> Emitter<'a, 'm> {
    /// Finds room for the buffers that do not fit on the stack.
    pub(crate) fn allocate(&mut self) {
        let scratch = self.job.plan.scratch(self.scop);
        if scratch.offsets.is_empty() {
            return;
        }
        self.check(&scratch.fits, trace::SCRATCH);
        let [bytes] = self.checked_values([&scratch.bytes], trace::SCRATCH);
        let threads = if self.job.plan.is_parallel() { self.thread_limit() } else { self.b.int(1) };
        self.buffers.heap = Some(self.acquire_scratch(bytes, threads));
        self.buffers.share = scratch.bytes;
        let offsets = scratch.offsets.into_iter();
        self.buffers.offsets =
            offsets.map(|(layout, at)| (std::ptr::from_ref(layout), at)).collect();
    }

    /// Makes a place for each allocation that the guard may come to make.
    pub(crate) fn expect_allocations(&mut self) {
        let scop = self.scop;
        for param in (0..scop.params.len()).filter(|&param| scop.is_allocation(param)) {
            let slot = self.variable(self.b.module.constant(0, Scalar::Pointer));
            self.guard.allocations.insert(scop.params[param].value, slot);
        }
    }

    pub(crate) fn free_allocations(&self) {
        for &slot in self.guard.allocations.values() {
            self.b.call_named("free", &[self.load(Scalar::Pointer, slot)], None);
        }
    }

    /// Stands for the allocations of the source itself. Takes the original nest if it fails.
    pub(crate) fn malloc(&mut self, bytes: Value<'m>) -> Value<'m> {
        self.guard.allocates = true;
        let memory =
            self.keeping_errno(|e| e.b.call_named("malloc", &[bytes], Some(Scalar::Pointer)));
        self.require(
            self.compare(Predicate::Ne, memory, self.b.module.constant(0, Scalar::Pointer)),
            trace::SCRATCH,
        );
        memory
    }

    pub(crate) fn with_buffer(
        &mut self,
        holds: Content,
        layout: &'a Layout,
        element: Scalar,
        body: impl FnOnce(&mut Self),
    ) {
        let pointer = match self.buffers.offsets.get(&std::ptr::from_ref(layout)).cloned() {
            Some(offset) => self.advance(
                self.buffers.own.or(self.buffers.heap).expect("the heap is allocated"),
                &offset,
            ),
            None => {
                let cells =
                    layout.cells().as_constant().expect("a buffer on the stack has a fixed size");
                let bytes = cells * element.bytes();
                self.b.slot(
                    self.b.module.scalar_type(Scalar::Int(8)),
                    bytes,
                    (bytes as u32).next_power_of_two().min(BUFFER_ALIGNMENT as u32),
                )
            }
        };
        self.buffers.open.push(Buffer { holds, layout, pointer });
        body(self);
        self.buffers.open.pop();
    }

    pub(crate) fn buffer(&self, holds: Content) -> Option<Buffer<'a, 'm>> {
        self.buffers.open.iter().rev().find(|buffer| buffer.holds == holds).copied()
    }
}
