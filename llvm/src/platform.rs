//! The systems that generated code is made for: those on which the tests run it.

use crate::{Function, Module};
use llvm_sys::core::LLVMDisposeMessage;
use llvm_sys::target_machine::LLVMGetDefaultTargetTriple;
use std::ffi::CStr;

/// A processor under Linux, with glibc or musl.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Platform {
    X86_64,
    AArch64,
}

impl Module<'_> {
    /// `None` for any other processor, operating system or C library.
    pub fn platform(self) -> Option<Platform> {
        // IR that is written by hand often names no target, and LLVM then takes its default.
        let triple = Some(self.triple()).filter(|triple| !triple.is_empty());
        match triple.unwrap_or_else(default_triple).split('-').collect::<Vec<_>>()[..] {
            [processor, .., "linux"] | [processor, .., "linux", "gnu" | "musl"] => {
                match processor {
                    "x86_64" | "amd64" => Some(Platform::X86_64),
                    "aarch64" | "arm64" => Some(Platform::AArch64),
                    _ => None,
                }
            }
            _ => None,
        }
    }

    /// The C library's function that returns the address of `errno`, if the platform is known.
    pub fn errno_function(self) -> Option<&'static str> {
        self.platform().map(|(Platform::X86_64 | Platform::AArch64)| "__errno_location")
    }
}

/// How those target features start that add no instruction, but harden code or reserve a register.
const RESTRICTIONS: &[&str] = &["-", "+harden-", "+lvi-", "+reserve-", "+retpoline"];

impl Function<'_> {
    /// Has the function compiled for the oldest processor of its platform.
    pub(crate) fn target_any_processor(self) {
        let processor = match self.module().platform() {
            Some(Platform::X86_64) => "x86-64",
            Some(Platform::AArch64) => "generic",
            None => return,
        };
        let features = self.string_attribute("target-features").unwrap_or_default();
        let restricts =
            |feature: &&str| RESTRICTIONS.iter().any(|start| feature.starts_with(start));
        let kept: Vec<_> = features.split(',').filter(restricts).collect();
        self.set_string_attribute("target-cpu", processor);
        self.set_string_attribute("target-features", &kept.join(","));
    }
}

fn default_triple() -> String {
    // SAFETY: the result is a C string of ours, which is copied before it is freed.
    unsafe {
        let raw = LLVMGetDefaultTargetTriple();
        let triple = CStr::from_ptr(raw).to_string_lossy().into();
        LLVMDisposeMessage(raw);
        triple
    }
}
