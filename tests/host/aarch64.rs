//! Code for AArch64, run under qemu.

use crate::support::*;
use polynest_cli::trace;

#[test]
fn neon_code_gives_the_same_bits() {
    let sandbox = programs();
    // Left the choice, LLVM unfuses the sums that it vectorizes in order, on this target only.
    let flags =
        "--target=aarch64-linux-gnu -fuse-ld=lld -static -O3 -ffp-contract=off -DN=101 families.c";
    sandbox.run(&format!("clang-22 {flags} -o plain"));
    sandbox.run(&format!("{TRACED} -mllvm -polynest=force {flags}"));
    let printed = sandbox.run("qemu-aarch64 ./a.out");
    assert_eq!(printed.stdout, sandbox.run("qemu-aarch64 ./plain").stdout);
    let (nests, _) = trace::split(&printed.stderr);
    for kernel in ["product", "update", "factor", "smooth", "apply"] {
        let ran = nests.iter().any(|nest| nest.function == kernel && nest.fast > 0);
        assert!(ran, "{kernel}\n{}", printed.stderr);
    }
    let code = sandbox.run(&format!("{CLANG} --target=aarch64-linux-gnu -O3 -S product.c -o -"));
    assert!(code.stdout.lines().any(|line| line.contains("fmla") && line.contains(".2d")));
}

#[test]
fn idle_lanes_raise_no_exception() {
    let sandbox = programs();
    sandbox.copy("tests/files/safety", "").copy("tests/files/hazards", "");
    let flags = "--target=aarch64-linux-gnu -fuse-ld=lld -static -O3 -fno-vectorize \
                 -fno-slp-vectorize safety/float_flags.c -lm";
    sandbox.run(&format!("clang-22 {flags} -o plain"));
    sandbox.run(&format!("{TRACED} -mllvm -polynest=force {flags}"));
    let printed = sandbox.assert_runs_fast("qemu-aarch64 ./a.out").stdout;
    assert_eq!(printed, sandbox.run("qemu-aarch64 ./plain").stdout);
}
