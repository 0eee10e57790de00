//! Tells a forked child, in which libgomp would wait forever for the threads of the parent.
//!
//! Any code may have started those, and ours may be loaded only after the fork. So the answer comes
//! from Linux, which marks a process from `fork` until `exec`.

use super::*;
use polynest_llvm::SystemCall;
use polynest_model::Operator::*;
use polynest_model::Predicate::{Eq, Ne};

/// `PF_FORKNOEXEC`, among the flags in `/proc/self/stat`.
const FORKED: i64 = 0x40;
/// The flags are the seventh field after the program's name, and end within so many bytes.
const FLAGS_FIELD: i64 = 7;
const STAT_BYTES: i64 = 128;
/// `O_RDONLY | O_CLOEXEC`
const OPEN_MODE: i64 = 0o2000000;
/// `AT_FDCWD`
const CURRENT_DIRECTORY: i64 = -100;

impl<'m> Emitter<'_, 'm> {
    /// Whether this process is a forked child, or cannot tell.
    pub(crate) fn may_be_forked(&mut self) -> Value<'m> {
        // Holds the id of the process that asked last, negated if that was forked.
        let answer = self.b.module.shared_word(c"polynest.process");
        let process = self.b.system_call(SystemCall::GetPid, &[], Scalar::INDEX);
        let (zero, negated) = (self.b.int(0), self.op(Sub, self.b.int(0), process));
        let last = self.b.atomic_add(answer, zero);
        let known = self.variable(last);
        let is_new = self.op(And, self.compare(Ne, last, process), self.compare(Ne, last, negated));
        self.rarely(Some(is_new), |e| {
            let flags = e.process_flags();
            let signs = e.op(Or, e.op(And, flags, e.b.int(FORKED)), last);
            let own = e.select(e.compare(Eq, signs, zero), process, negated);
            e.b.store(own, known);
            e.b.store(own, answer);
        });
        self.compare(Ne, self.load(Scalar::INDEX, known), process)
    }

    /// The kernel's flags of this process, or [`FORKED`] if they cannot be read.
    fn process_flags(&mut self) -> Value<'m> {
        let byte = Scalar::Int(8);
        let text = self.b.slot(self.b.module.scalar_type(byte), STAT_BYTES, 8);
        let path = self.b.string("/proc/self/stat");
        let args = [self.b.int(CURRENT_DIRECTORY), path, self.b.int(OPEN_MODE)];
        let file = self.b.system_call(SystemCall::OpenAt, &args, Scalar::INDEX);
        let (zero, one) = (self.b.int(0), self.b.int(1));
        let (field, flags) = (self.variable(zero), self.variable(self.b.int(FORKED)));
        let is_open = self.compare(Predicate::Sge, file, zero);
        self.when(Some(is_open), |e| {
            let args = [file, text, e.b.int(STAT_BYTES)];
            let length = e.b.system_call(SystemCall::Read, &args, Scalar::INDEX);
            e.b.system_call(SystemCall::Close, &[file], Scalar::INDEX);
            e.count_up(zero, e.op(Sub, length, one), 1, |e, position| {
                let letter =
                    e.cast(ZExt, e.load(byte, e.op(Offset, text, position)), Scalar::INDEX);
                let is = |wanted: u8| e.compare(Eq, letter, e.b.int(wanted.into()));
                let [number, so_far] = [field, flags].map(|slot| e.load(Scalar::INDEX, slot));
                // The name may hold any letter, so fields count from the last parenthesis.
                let next = e.select(is(b' '), e.op(Add, number, one), number);
                let next = e.select(is(b')'), zero, next);
                e.b.store(next, field);
                let digit = e.op(Sub, letter, e.b.int(b'0'.into()));
                let longer = e.op(Add, e.op(Mul, so_far, e.b.int(10)), digit);
                let is_flags = e.compare(Eq, next, e.b.int(FLAGS_FIELD));
                e.b.store(e.select(is_flags, e.select(is(b' '), zero, longer), so_far), flags);
            });
        });
        self.load(Scalar::INDEX, flags)
    }
}
