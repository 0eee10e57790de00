//! Past a limit, a nest is declined with a remark that names the option, and its code stays.

use crate::support::*;

#[test]
fn each_limit_is_named_and_leaves_the_function_as_it_was() {
    let sandbox = programs();
    let source = "void kernel(long n, long m, double *restrict a, double *restrict b, double *c) {
        for (long j = 0; j < m; j++)
          for (long i = 0; i < n; i++) {
            a[i * m + j] += c[i];
            b[i * m + j] *= c[j];
          }
      }";
    sandbox.write("two.c", source);
    let compile = |options: &str| {
        let remarks = "-Rpass=polynest -Rpass-missed=polynest";
        sandbox
            .run(&format!("{CLANG} -O3 {remarks} -mllvm -polynest=force;{options} -S two.c -o -"))
    };
    assert_contains(&compile("").stderr, "remark: optimized: ");
    let untouched = compile("no-optimize").stdout;
    for limit in ["depth", "instructions", "statements", "params", "operations", "emitted"] {
        let limited = compile(&format!("max-{limit}=1"));
        assert_contains(&limited.stderr, &format!("'max-{limit}'"));
        assert!(limited.stdout == untouched, "max-{limit}\n{}", limited.stderr);
    }
}

#[test]
fn a_budget_that_ends_anywhere_is_named_and_changes_nothing() {
    let sandbox = programs();
    let source = "void kernel(long steps, long n, double *restrict a, double *restrict b) {
        for (long t = 0; t < steps; t++) {
          for (long i = 1; i < n; i++) b[i] = a[i - 1] + a[i + 1];
          for (long i = 1; i < n; i++) a[i] = b[i - 1] + b[i + 1];
        }
      }";
    sandbox.write("heat.c", source).run("clang-22 -O1 -S -emit-llvm heat.c");
    let untouched = sandbox.run("opt-22 -S heat.ll").stdout;
    for budget in std::iter::successors(Some(0), |budget| Some(budget * 5 / 4 + 500)) {
        let pass = format!("-passes=polynest-optimize<force;max-operations={budget}>");
        let remarks = "-pass-remarks=polynest -pass-remarks-missed=polynest";
        let limited = sandbox.run(&format!("{OPT} {pass} {remarks} -S heat.ll"));
        if limited.stderr.contains(": optimized: ") {
            return assert!(budget > 0);
        }
        assert!(limited.stderr.lines().all(|line| line.contains("'max-operations'")), "{budget}");
        assert!(!limited.stderr.is_empty() && limited.stdout == untouched, "{budget}");
    }
}

/// Unrolled and scattered lane by lane, this nest would take the back end 15 s.
#[test]
fn conditional_gathers_count_against_the_limit_on_emitted_code() {
    let source = "void kernel(long n, long steps, int (*a)[16], int (*b)[16], short *skip) {
        for (long t = 0; t < steps; t++) {
          for (long j = 1; j < n - 1; j++)
            for (long k = 1; k < 15; k++)
              if (!skip[k * n + j]) b[j][k] += a[j][k + 1] + a[j + 1][k] + a[j + 1][k + 1];
          int (*old)[16] = a;
          a = b, b = old;
        }
      }";
    let compile = format!("{CLANG} -O3 -march=x86-64-v3 -Rpass-missed=polynest -c masked.c");
    assert_contains(&programs().write("masked.c", source).run(&compile).stderr, "'max-emitted'");
}

/// A host may run its passes on a thread with a small stack.
#[test]
fn the_longest_chain_of_instructions_needs_no_large_stack() {
    let sandbox = programs();
    let source = format!(
        "void kernel(long n, double *restrict a, double *restrict b) {{
          for (long j = 0; j < n; j++)
            for (long i = 0; i < n; i++) {{
              double x = a[i * n + j], y = b[j];
              {}
              a[i * n + j] = x;
            }}
        }}",
        "x *= y; x -= y;\n".repeat(1950)
    );
    sandbox.write("chain.c", &source).run("clang-22 -O1 -S -emit-llvm chain.c");
    let opt = format!("{OPT} -passes=polynest-optimize<force> -pass-remarks=polynest");
    let small = sandbox.run(&format!("prlimit --stack=1048576 {opt} -disable-output chain.ll"));
    assert_contains(&small.stderr, ": optimized: ");
}
