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
