//! Scratch memory for temporaries and packed operands: the stack if small, else one allocation.

use super::*;

const ALIGNMENT: i64 = 64;
/// Scratch memory may take this much, or as much as the nest's arrays.
const FREE_BYTES: i64 = 16 << 20;
/// Room for packed panels, beside a temporary that is as large as the arrays.
const PANEL_BYTES: i64 = 2 << 20;

#[derive(Clone, Default)]
pub(crate) struct State<'a, 'm> {
    /// The offsets of the buffers on the heap, by the address of their layouts.
    offsets: FxHashMap<*const Layout, Index>,
    /// The aligned allocation, or the current thread's share of it.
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
    /// Allocates the buffers that do not fit on the stack, and returns what must be freed.
    pub(crate) fn allocate(&mut self) -> Option<Value<'m>> {
        let mut total = Index::default();
        for (layout, bytes) in self.job.plan.heap_buffers(self.scop) {
            self.buffers.offsets.insert(layout, total.clone());
            total = total
                + (bytes.greatest(&0.into()) + (ALIGNMENT - 1)).div_floor(ALIGNMENT) * ALIGNMENT;
        }
        if total.is_zero() {
            return None;
        }
        let regions = self.scop.assumptions.iter().flat_map(|assumption| match &assumption.check {
            Check::Disjoint(regions) => &regions[..],
            _ => &[],
        });
        let rows = |rows: &Rows| (&rows.last - &rows.first).div_floor(rows.stride) + 1;
        let operands: Index =
            regions.map(|r| (&r.end - &r.start) * r.rows.as_ref().map_or(1.into(), rows)).sum();
        self.check(
            &Cond::le(&total, FREE_BYTES).or(Cond::le(&total, operands + PANEL_BYTES)),
            trace::SCRATCH,
        );
        let [mut bytes] = self.checked_values([&total], trace::SCRATCH);
        if self.job.plan.is_parallel() {
            let threads = self.thread_limit();
            bytes = self.op(Operator::Mul, bytes, threads);
        }
        let memory = self.malloc(self.op(Operator::Add, bytes, self.b.int(ALIGNMENT)));
        let address = self.cast(Operator::PtrToInt, memory, Scalar::INDEX);
        let padding = self.op(
            Operator::And,
            self.op(Operator::Sub, self.b.int(0), address),
            self.b.int(ALIGNMENT - 1),
        );
        self.buffers.heap = Some(self.op(Operator::Offset, memory, padding));
        self.buffers.share = total;
        Some(memory)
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

    /// Takes the original nest if there is no memory.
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
                    (bytes as u32).next_power_of_two().min(ALIGNMENT as u32),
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
