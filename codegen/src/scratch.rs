//! Scratch memory that takes no lock, so that a nest may run in a signal handler.
//!
//! A running nest holds one block of mapped pages, whose first word is its size. New pages cost a
//! fault each, so between runs blocks wait in a table of slots. They enter and leave it only by
//! atomic exchange, and so have one owner at any moment: a handler that interrupts a nest, another
//! thread or a forked child finds that slot empty, and goes on to the next. A block is mapped only
//! if all are empty, or in place of one that is too small. So there are about as many blocks as
//! nests ever ran at once.

use super::*;
use polynest_llvm::SystemCall;
use polynest_model::{Operator::*, Predicate::*};

/// The program's, or the shared library's, table of idle blocks.
const TABLE: &std::ffi::CStr = c"polynest.scratch";
/// A prime, so that the evenly spaced stacks of threads lead to different slots.
const SLOTS: i64 = 251;
/// A cache line for each slot.
const SLOT_BYTES: i64 = 64;
/// Stack addresses that agree above this bit count as one thread's.
const STACK_BITS: i64 = 18;
/// The size of the smallest block, which is a whole page on every platform.
const LEAST_BYTES: i64 = 64 << 10;
/// Linux's `PROT_READ | PROT_WRITE` and `MAP_PRIVATE | MAP_ANONYMOUS`.
const READ_AND_WRITE: i64 = 0x3;
const PRIVATE_AND_ANONYMOUS: i64 = 0x22;
/// The function that empties the table. Each module has its own.
const DESTRUCTOR: &str = "polynest.unmap";

#[derive(Clone, Copy, Default)]
pub(crate) struct State<'m> {
    /// The variable for the block that the function holds, or null.
    held: Option<Value<'m>>,
    pub is_used: bool,
}

impl<'m> Emitter<'_, 'm> {
    /// Comes before any way out of the function.
    pub(crate) fn expect_scratch(&mut self) {
        self.scratch.held = Some(self.variable(self.null()));
    }

    /// Room for `shares` times `bytes`, aligned to a cache line, or else takes the original nest.
    /// It replaces what an earlier call returned. `bytes` is at most [`Target::SCRATCH_BYTES`].
    pub(crate) fn acquire_scratch(&mut self, bytes: Value<'m>, shares: Value<'m>) -> Value<'m> {
        self.scratch.is_used = true;
        let held = self.scratch.held.expect("the function expects scratch memory");
        let needed = self.op(Add, bytes, self.b.int(Target::SCRATCH_HEADER));
        let needed = self.op(Mul, self.block_size(needed), shares);
        let is_missing = self.compare(Eq, self.load(Scalar::Pointer, held), self.null());
        self.when(Some(is_missing), |e| e.exchange_until(held, Ne));
        let block = self.load(Scalar::Pointer, held);
        let exists = self.compare(Ne, block, self.null());
        let size = self
            .value_when(Some(exists), Scalar::INDEX, |e| e.load(Scalar::INDEX, block).aligned(8));
        self.when(Some(self.compare(Slt, size, needed)), |e| {
            e.unmap_block(held);
            let block = e.map_pages(needed);
            e.require(e.compare(Sgt, block, e.null()), trace::SCRATCH);
            e.b.store(needed, block).aligned(8);
            e.b.store(block, held);
        });
        self.offset(self.load(Scalar::Pointer, held), Target::SCRATCH_HEADER)
    }

    /// Puts the block, if there is one, in the table.
    pub(crate) fn release_scratch(&mut self) {
        let State { held: Some(held), is_used: true } = self.scratch else { return };
        self.when(Some(self.compare(Ne, self.load(Scalar::Pointer, held), self.null())), |e| {
            e.exchange_until(held, Eq);
            e.unmap_block(held);
        });
    }

    /// The next power of two, so that slowly growing problems seldom need a new block.
    fn block_size(&self, bytes: Value<'m>) -> Value<'m> {
        let last = self.op(Or, self.op(Sub, bytes, self.b.int(1)), self.b.int(LEAST_BYTES - 1));
        let zeros = self.b.intrinsic("ctlz", &[last.ty()], &[last, self.truth(false)]);
        self.op(Shl, self.b.int(1), self.op(Sub, self.b.int(64), zeros))
    }

    /// Exchanges `held` with each slot in turn, until it compares to null as `done` says. Each
    /// thread starts at a slot of its own, where it finds the block that its cache still has.
    fn exchange_until(&mut self, held: Value<'m>, done: Predicate) {
        let stack = self.b.intrinsic("stacksave", &[held.ty()], &[]);
        let own = self.op(LShr, self.cast(PtrToInt, stack, Scalar::INDEX), self.b.int(STACK_BITS));
        self.repeat(self.b.int(0), self.b.int(SLOTS - 1), |e, step| {
            let block = e.exchange(held, e.op(URem, e.op(Add, own, step), e.b.int(SLOTS)));
            e.select(e.compare(done, block, e.null()), e.b.int(SLOTS), e.op(Add, step, e.b.int(1)))
        });
    }

    /// Swaps `held` with a slot, and returns its new value.
    fn exchange(&self, held: Value<'m>, slot: Value<'m>) -> Value<'m> {
        let table = self.b.module.shared_bytes(TABLE, SLOTS * SLOT_BYTES);
        let slot = self.op(Offset, table, self.op(Mul, slot, self.b.int(SLOT_BYTES)));
        let block = self.b.atomic_exchange(slot, self.load(Scalar::Pointer, held));
        self.b.store(block, held);
        block
    }

    /// The address of new pages, or a negative number.
    fn map_pages(&self, bytes: Value<'m>) -> Value<'m> {
        let [access, flags, no_file] =
            [READ_AND_WRITE, PRIVATE_AND_ANONYMOUS, -1].map(|number| self.b.int(number));
        let args = [self.null(), bytes, access, flags, no_file, self.b.int(0)];
        self.b.system_call(SystemCall::Mmap, &args, Scalar::Pointer)
    }

    fn unmap_block(&mut self, held: Value<'m>) {
        let block = self.load(Scalar::Pointer, held);
        self.when(Some(self.compare(Ne, block, self.null())), |e| {
            let args = [block, e.load(Scalar::INDEX, block).aligned(8)];
            e.b.system_call(SystemCall::Munmap, &args, Scalar::INDEX);
            e.b.store(e.null(), held);
        });
    }

    pub(crate) fn null(&self) -> Value<'m> {
        self.b.module.constant(0, Scalar::Pointer)
    }
}

/// Empties the table at exit, so that a library which is unloaded leaves no block behind.
pub(crate) fn unmap_at_exit(job: Job) {
    if job.host.module().function(DESTRUCTOR).is_some() {
        return;
    }
    let function = job.helper(DESTRUCTOR, &[], None);
    function.set_name(DESTRUCTOR);
    let mut e = Emitter::new(job, function.entry(), Vec::new());
    let held = e.variable(e.null());
    e.count_up(e.b.int(0), e.b.int(SLOTS - 1), 1, |e, slot| {
        e.exchange(held, slot);
        e.unmap_block(held);
    });
    e.b.ret(None);
    function.run_at_exit();
}
