//! Which targets are optimized, and that their code states only what is true there.

use crate::support::*;

const REMARKS: &str = "-O3 -Rpass=polynest -Rpass-missed=polynest -S -emit-llvm";

#[test]
fn only_tested_targets_are_optimized() {
    let sandbox = programs();
    let remarks = |target: &str| {
        sandbox.run(&format!("{TRACED} {REMARKS} --target={target} product.c")).stderr
    };
    for target in ["x86_64-linux-gnu", "x86_64-redhat-linux", "aarch64-linux-musl"] {
        assert_contains(&remarks(target), "remark: optimized");
    }
    for target in [
        "nvptx64",
        "amdgcn -nogpulib",
        "spirv64",
        "bpf",
        "s390x-linux-gnu",
        "i686-linux-gnu",
        "riscv64-linux-gnu",
        "aarch64_be-linux-gnu",
        "aarch64-linux-android",
        "aarch64-none-elf",
        "arm64-apple-macos",
        "x86_64-linux-gnux32",
        "x86_64-unknown-freebsd",
        "x86_64-w64-mingw32",
        "x86_64-windows-msvc",
    ] {
        let remarks = remarks(target);
        assert_contains(&remarks, "not optimized: the target");
        assert!(!remarks.contains("remark: optimized"), "{remarks}");
    }
}
