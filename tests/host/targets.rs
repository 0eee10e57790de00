//! Targets on which generated code could not work.

use crate::support::*;

const REMARKS: &str = "-O3 -Rpass=polynest -Rpass-missed=polynest -S -emit-llvm";

#[test]
fn accelerators_and_untried_processors_are_left_alone() {
    let sandbox = programs();
    for target in ["nvptx64", "amdgcn -nogpulib", "spirv64", "bpf", "s390x", "i686"] {
        let remarks = sandbox.run(&format!("{CLANG} {REMARKS} --target={target} product.c")).stderr;
        assert_contains(&remarks, "not optimized: the target");
        assert!(!remarks.contains("remark: optimized"), "{remarks}");
    }
}

/// LLVM would replace a call that does not name its handler by `unreachable`.
#[test]
fn a_windows_exception_handler_is_left_alone() {
    let sandbox = programs();
    let source = "void risk();
        void kernel(long n, double *__restrict a) {
          try { risk(); } catch (...) {
            for (long j = 0; j < n; j++)
              for (long i = 0; i < n; i++) a[i * n + j] += 1;
          }
        }";
    sandbox.write("handler.cpp", source);
    let remarks = |target: &str| {
        let flags = format!("--target={target} -fcxx-exceptions -mllvm -polynest=force");
        sandbox.run(&format!("{CLANG} {REMARKS} {flags} handler.cpp")).stderr
    };
    assert_contains(&remarks("x86_64-linux-gnu"), "remark: optimized");
    let windows = remarks("x86_64-windows-msvc");
    assert_contains(&windows, "handles Windows exceptions");
    assert!(!windows.contains("remark: optimized"), "{windows}");
}

#[test]
fn reports_at_exit_need_elf() {
    let message = programs().fail(&format!("{TRACED} -O3 --target=arm64-apple-macos -c product.c"));
    assert_contains(&message, "'trace' and 'time' need an ELF target");
}
