//! Calls of Linux that bypass the C library. For safety, see the parent module.
//!
//! ISO C leaves names such as `open` to the program. The library's functions also set `errno`,
//! and some of them act on a thread's pending cancellation.

use crate::{Builder, Platform, Value};
use llvm_sys::LLVMInlineAsmDialect::LLVMInlineAsmDialectATT;
use llvm_sys::core::LLVMGetInlineAsm;
use polynest_model::Scalar;

#[derive(Clone, Copy)]
pub enum SystemCall {
    Close,
    GetPid,
    Mmap,
    Munmap,
    OpenAt,
    Read,
}

impl SystemCall {
    fn number(self, platform: Platform) -> i64 {
        let (x86_64, aarch64) = match self {
            SystemCall::Close => (3, 57),
            SystemCall::GetPid => (39, 172),
            SystemCall::Mmap => (9, 222),
            SystemCall::Munmap => (11, 215),
            SystemCall::OpenAt => (257, 56),
            SystemCall::Read => (0, 63),
        };
        match platform {
            Platform::X86_64 => x86_64,
            Platform::AArch64 => aarch64,
        }
    }
}

impl<'m> Builder<'m> {
    /// The arguments and the result are pointers or 64-bit integers. A negative result is an error.
    pub fn system_call(&self, call: SystemCall, args: &[Value<'m>], result: Scalar) -> Value<'m> {
        let platform = self.module.platform().expect("other targets are declined");
        crate::host::register_assembler(platform);
        // The first input is the call's number.
        let (instruction, output, inputs, clobbers) = match platform {
            Platform::X86_64 => (
                "syscall",
                "={rax}",
                ["{rax}", "{rdi}", "{rsi}", "{rdx}", "{r10}", "{r8}", "{r9}"],
                "~{rcx},~{r11},~{flags},~{memory}",
            ),
            Platform::AArch64 => (
                "svc #0",
                "={x0}",
                ["{x8}", "{x0}", "{x1}", "{x2}", "{x3}", "{x4}", "{x5}"],
                "~{cc},~{memory}",
            ),
        };
        let args = [&[self.int(call.number(platform))], args].concat();
        let constraints = format!("{output},{},{clobbers}", inputs[..args.len()].join(","));
        let types: Vec<_> = args.iter().map(|arg| arg.ty()).collect();
        let ty = self.module.function_type(&types, Some(result), false);
        let (has_side_effects, aligns_stack, can_throw) = (1, 0, 0);
        // SAFETY: see the parent module; LLVM copies both texts.
        let assembly = unsafe {
            LLVMGetInlineAsm(
                ty.0,
                instruction.as_ptr().cast(),
                instruction.len(),
                constraints.as_ptr().cast(),
                constraints.len(),
                has_side_effects,
                aligns_stack,
                LLVMInlineAsmDialectATT,
                can_throw,
            )
        };
        self.call_as(ty, Value::new(assembly), &args)
    }
}
