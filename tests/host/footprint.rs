//! The stack and the scratch memory that generated code takes.

use crate::support::*;
use polynest_cli::trace;
use std::fs;

/// Kernels whose plans need scratch memory.
const PACKING: [&str; 2] = ["product.c", "transposed.c"];

/// How often the only nest of a traced program took its fast branch, and its original one.
fn branches(finished: &Finished) -> (u64, u64) {
    let (nests, _) = trace::split(&finished.stderr);
    (nests[0].fast, nests[0].original)
}

#[test]
fn a_freestanding_function_asks_for_no_memory() {
    let sandbox = programs();
    for source in PACKING {
        sandbox.run(&format!("clang-22 -O3 main.c {source} -o plain"));
        for flags in ["-fno-builtin", "-fno-builtin-malloc", "-ffreestanding"] {
            sandbox.run(&format!("{CLANG} -O3 {flags} -S {source} -o x.s"));
            let code = fs::read_to_string(sandbox.path("x.s")).unwrap();
            assert!(!code.contains("alloc") && !code.contains("syscall"), "{flags}");
            sandbox.run("clang-22 main.c x.s");
            assert_eq!(sandbox.run("./a.out").stdout, sandbox.run("./plain").stdout, "{flags}");
        }
    }
}

#[test]
fn nests_run_in_signal_handlers_on_several_threads() {
    let sandbox = programs();
    sandbox.run(&format!("{TRACED} -O3 -march=native -c rows.c"));
    let needed = sandbox.run("llvm-nm-22 --undefined-only --just-symbol-name rows.o").stdout;
    assert_eq!(needed, "dprintf\n");
    sandbox.run("clang-22 -O1 -pthread interrupted.c rows.o");
    let finished = sandbox.run("./a.out");
    assert_eq!(finished.stdout, "0 wrong\n");
    assert_eq!(branches(&finished).1, 0);
}

#[test]
fn without_memory_the_original_nest_runs_and_errno_stays() {
    let sandbox = programs();
    let main = r#"#include <errno.h>
        #include <stdio.h>
        #include <sys/resource.h>
        double a[150 * 150] = {3}, c[150 * 150];
        void kernel(int n, double *a, double *b, double *c);
        int main(void) {
          struct rlimit limit;
          getrlimit(RLIMIT_AS, &limit);
          setrlimit(RLIMIT_AS, &(struct rlimit){0, limit.rlim_max});
          errno = 0;
          kernel(150, a, a, c);
          int error = errno;
          setrlimit(RLIMIT_AS, &limit);
          kernel(150, a, a, c);
          printf("%g %d\n", c[0], error);
        }"#;
    sandbox.write("limited.c", main);
    sandbox.run(&format!("{TRACED} -O3 limited.c transposed.c"));
    let finished = sandbox.run("./a.out");
    assert_eq!((&finished.stdout[..], branches(&finished)), ("18 0\n", (1, 1)));
}

#[test]
fn an_unloaded_library_leaves_no_memory_behind() {
    let sandbox = programs();
    let main = r#"#include <dlfcn.h>
        #include <stdio.h>
        double a[150 * 150], c[150 * 150];
        long pages(void) {
          long count = 0;
          FILE *file = fopen("/proc/self/statm", "r");
          fscanf(file, "%ld", &count);
          fclose(file);
          return count;
        }
        void use(void) {
          void *library = dlopen("./kernel.so", RTLD_NOW);
          void (*kernel)(int, double *, double *, double *) = dlsym(library, "kernel");
          kernel(100, a, a, c);
          kernel(150, a, a, c);
          dlclose(library);
        }
        int main(void) {
          use();
          long before = pages();
          for (int n = 0; n < 5; n++) use();
          printf("%ld\n", pages() - before);
        }"#;
    sandbox.write("loader.c", main).run("clang-22 -w loader.c");
    sandbox.run(&format!("{TRACED} -O3 -fPIC -shared transposed.c -o kernel.so"));
    assert_eq!(sandbox.assert_runs_fast("./a.out").stdout, "0\n");
}

/// Unlike the other hosts, flang is not ready for the assembly that makes system calls.
#[test]
fn fortran_gets_scratch_memory_on_both_processors() {
    let sandbox = programs();
    for (processor, instruction) in [("x86_64", "syscall"), ("aarch64", "svc")] {
        let flags = format!("-O3 --target={processor}-linux-gnu -c product.f90 -o x.o");
        sandbox.run(&format!("{FLANG} {flags}"));
        assert_contains(&sandbox.run("llvm-objdump-22 -d x.o").stdout, instruction);
    }
}

#[test]
fn the_code_that_runs_at_exit_needs_no_recent_processor() {
    let sandbox = programs();
    sandbox.run(&format!("{TRACED} -O3 -march=x86-64-v4 -S -emit-llvm transposed.c -o x.ll"));
    let module = fs::read_to_string(sandbox.path("x.ll")).unwrap();
    for function in ["@polynest.unmap(", "@kernel.polynest.trace("] {
        let definition = module.lines().find(|line| line.contains(function) && line.ends_with('{'));
        let group = definition.unwrap().split(' ').find(|word| word.starts_with('#')).unwrap();
        let start = format!("attributes {group} ");
        let attributes = module.lines().find(|line| line.starts_with(&start)).unwrap();
        assert!(attributes.contains(r#""target-cpu"="x86-64""#) && !attributes.contains("+avx"));
    }
}

#[test]
fn more_rows_than_the_guard_can_list_are_still_told_apart() {
    let sandbox = programs();
    let source = r#"#include <stdio.h>
        enum { ROWS = 800000, COLUMNS = 32 };
        unsigned cells[ROWS][COLUMNS + 1], *rows[ROWS], sums[COLUMNS];
        __attribute__((noinline)) void kernel(long m, long n, unsigned **a, unsigned *sum) {
          for (long j = 0; j < n; j++)
            for (long i = 0; i < m; i++) sum[j] += a[i][j];
        }
        int main(void) {
          for (long i = 0; i < ROWS; i++) rows[i] = cells[i];
          cells[5][1] = cells[ROWS - 9][1] = 1;
          kernel(ROWS, COLUMNS, rows, sums);
          kernel(ROWS, COLUMNS, rows, cells[ROWS - 9]);
          printf("%u %u\n", sums[1], cells[ROWS - 9][1]);
        }"#;
    sandbox.write("tall.c", source);
    sandbox.run(&format!("{TRACED} -O3 -fPIC -mllvm -polynest=force;only=kernel tall.c"));
    let finished = sandbox.run("./a.out");
    assert_eq!((&finished.stdout[..], branches(&finished)), ("2 4\n", (1, 1)));
}

/// Each kernel spills for another reason. The filter fits with narrower vectors, and the last with none.
#[test]
fn frames_fit_a_small_stack() {
    let sandbox = programs();
    let terms: Vec<_> = (0..300).map(|n| format!("b[{n}] * a[i * n + j + {n}]")).collect();
    let filter = format!(
        "void kernel(long n, float *a, float *b, float *c) {{
          for (long j = 0; j < n - 300; j++)
            for (long i = 0; i < n; i++) c[i * n + j] = {};
        }}",
        terms.join(" + ")
    );
    let product = fs::read_to_string(sandbox.path("transposed.c")).unwrap();
    sandbox.write("filter.c", &filter);
    sandbox.write("complex.c", &product.replace("double", "float _Complex"));
    for (source, options, remark) in [
        ("complex.c", "parallel", "optimized: "),
        ("filter.c", "force", "optimized: register tiles"),
        ("product.c", "tile-rows=32;tile-vectors=16;max-emitted=999999", "KiB of stack"),
    ] {
        let flags =
            format!("-O3 -march=x86-64-v4 -mprefer-vector-width=512 -mllvm -polynest={options}");
        let report = "-fstack-usage -Rpass=polynest -Rpass-missed=polynest";
        let built = sandbox.run(&format!("{CLANG} {flags} {report} -c {source} -o x.o"));
        assert_contains(&built.stderr, remark);
        let usage = fs::read_to_string(sandbox.path("x.su")).unwrap();
        let frames = usage.lines().map(|line| line.split('\t').nth(1).unwrap());
        let bytes: u64 = frames.map(|bytes| bytes.parse::<u64>().unwrap()).sum();
        assert!(bytes <= 24 << 10 && !usage.contains("dynamic"), "{source}\n{usage}");
    }
}

#[test]
fn long_temporaries_run_in_strips() {
    let sandbox = programs();
    sandbox.run("clang-22 -O3 -march=native temporaries.c -o plain");
    sandbox.run(&format!("{TRACED} -O3 -march=native -mllvm -polynest=skip=main temporaries.c"));
    let finished = sandbox.run("./a.out");
    assert_eq!(finished.stdout, sandbox.run("./plain").stdout);
    let (nests, _) = trace::split(&finished.stderr);
    for kernel in ["standardize", "repeat", "filter_rows"] {
        let is_fast = |nest: &&trace::Nest| nest.function == kernel && nest.original == 0;
        assert_eq!(
            nests.iter().find(is_fast).map(|nest| nest.fast),
            Some(2),
            "{}",
            finished.stderr
        );
    }
}
