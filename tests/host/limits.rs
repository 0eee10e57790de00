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

/// The remarks for a function whose `EACH` counts up to `n`. Work without bound fails the test.
fn remarks_on(parameters: &str, body: &str, options: &str) -> String {
    let source = format!(
        "#include <math.h>
        #define EACH(i) for (int i = 0; i < n; i++)
        static int least(int x, int y) {{ return x < y ? x : y; }}
        void kernel(int n, {parameters}) {{ {body} }}"
    );
    let flags = format!("-O3 -march=x86-64-v3 -mllvm -polynest={options}");
    let remarks = "-Rpass=polynest -Rpass-missed=polynest -fno-caret-diagnostics";
    let compile = format!("prlimit --cpu=120 {CLANG} {flags} {remarks} -S -emit-llvm hard.c");
    programs().write("hard.c", &source).run(&compile).stderr
}

fn list(count: usize, separator: &str, item: impl Fn(usize) -> String) -> String {
    (0..count).map(item).collect::<Vec<_>>().join(separator)
}

#[test]
fn sets_that_explode_end_the_budget() {
    let cases = list(300, "", |n| format!("case {n}: a[j * n + i] += b[j + {n}]; break;"));
    let holes = list(20, " && ", |n| format!("{} != p{n}", ["i", "j"][n % 2]));
    let quotients = list(20, " + ", |n| format!("(i + {n} * j + k) / {}", 2 * n + 3));
    let parameters = list(20, "", |n| format!("int p{n}, ")) + "double *a, double *b";
    for body in [
        format!("EACH(i) EACH(j) switch ((i + j) % 300) {{ {cases} }}"),
        format!("EACH(j) EACH(i) if ({holes}) a[i * n + j] += b[j];"),
        format!("EACH(i) EACH(j) EACH(k) a[{quotients}] += b[j];"),
    ] {
        assert_contains(&remarks_on(&parameters, &body, "optimize"), "'max-operations'");
    }
}

#[test]
fn a_dependence_with_many_facets_is_kept_from_the_scheduler() {
    let bands = list(3, "", |n| {
        format!("for (int i{0} = i{n} / 2; i{0} < least(n, i{n} + n / 3); i{0}++)", n + 1)
    });
    let body = format!("EACH(i0) {bands} a[i3] += b[i0] * a[i2];");
    assert_contains(&remarks_on("double *a, double *b", &body, "force"), "remark: optimized: ");
}

/// As trees, these expressions have 2^100 nodes.
#[test]
fn shared_operands_are_visited_once() {
    let arrays = "double a[][n], double b[][n], double c[][n]";
    let mixed = "{ double z = x * y; y = x - y; x = z; }".repeat(100);
    let squared = "x = x + x * x; x = x / (x + x);".repeat(100);
    for body in [
        format!(
            "EACH(i) EACH(j) EACH(k) {{ double x = a[i][k], y = b[k][j]; {mixed} c[i][j] += x; }}"
        ),
        format!(
            "EACH(j) EACH(i) {{ double x = fabs(a[i][j]); {squared} if (x > c[0][j]) c[0][j] = x; }}"
        ),
    ] {
        assert_contains(&remarks_on(arrays, &body, "force"), "remark: optimized: ");
    }
}

/// Each of these operations becomes several instructions for each lane.
#[test]
fn calls_and_divisions_count_as_they_are_emitted() {
    for (ty, step) in [("float", "x = sinf(x) + x;"), ("char", "x = x / b[i][j] + 3;")] {
        let steps = step.repeat(450);
        let body = format!("EACH(j) EACH(i) {{ {ty} x = a[i][j]; {steps} a[i][j] = x; }}");
        let arrays = format!("{ty} a[][n], {ty} b[][n]");
        assert_contains(&remarks_on(&arrays, &body, "force"), "'max-emitted'");
    }
}

/// There are billions of ways from the first nest towards the second.
#[test]
fn the_paths_between_neighbours_are_not_listed() {
    let cases = list(200, "", |n| format!("case {n}: call(n * {n}); call({n}); break;"));
    let switches = list(5, "", |n| format!("switch (q[{n}]) {{ {cases} }}"));
    let sweep = "EACH(j) EACH(i) x[j] += a[i][j];";
    let parameters = "int *q, double a[][n], double *x, void call(int)";
    let remarks = remarks_on(parameters, &format!("{sweep} {switches} {sweep}"), "force");
    assert_contains(&remarks, "remark: optimized: ");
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
