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

#[test]
fn accesses_state_the_alignment_of_the_source() {
    let sandbox = programs();
    let product = std::fs::read_to_string(sandbox.path("product.c")).unwrap();
    let packed = product.replace("double *c", "packed *c");
    sandbox
        .write("packed.c", &format!("typedef double packed __attribute__((aligned(1)));{packed}"));
    let has_byte_stores = |source: &str| {
        let flags = "-O3 --target=aarch64-linux-gnu -mstrict-align -S -o -";
        let code = sandbox.run(&format!("{CLANG} {flags} {source}")).stdout;
        code.split_once("kernel.polynest:").expect("it is optimized").1.contains("strb")
    };
    assert!(!has_byte_stores("product.c"));
    assert!(has_byte_stores("packed.c"));
}
