//! What generated code may assume and use. `tests/files/safety` has the cases that need only a run.

use crate::support::*;
use polynest_cli::trace;
use std::fs;

/// Kernels whose plans need scratch memory.
const PACKING: [&str; 2] = ["product.c", "transposed.c"];

#[test]
fn contraction_rounds_every_cell_alike() {
    let sandbox = programs();
    sandbox.run("flang-22 -c contract.f90");
    for march in ["", "-march=native"] {
        sandbox
            .run(&format!("env POLYNEST_OPTIONS=trace {FLANG} -O3 {march} product.f90 contract.o"));
        assert_eq!(sandbox.assert_runs_fast("./a.out").stdout, "0\n", "{march}");
    }
}

#[test]
fn some_attributes_keep_a_function_as_it_is() {
    let sandbox = programs();
    sandbox.run("clang-22 -O1 -S -emit-llvm product.c");
    let module = fs::read_to_string(sandbox.path("product.ll")).unwrap();
    let optimize = format!("{OPT} -passes=polynest-optimize<force> -S input.ll");
    let is_changed = |attribute: &str| {
        sandbox.write("input.ll", &module.replace("#0 = {", &format!("#0 = {{ {attribute}")));
        sandbox.run(&optimize).stdout != sandbox.run("opt-22 -S input.ll").stdout
    };
    assert!(is_changed(""));
    for attribute in [
        "sanitize_address",
        "sanitize_hwaddress",
        "sanitize_memory",
        "sanitize_memtag",
        "sanitize_thread",
        "sanitize_type",
        "sanitize_numerical_stability",
        "sanitize_realtime",
        "\"interrupt\"",
        "strictfp",
        "noimplicitfloat",
        "presplitcoroutine",
    ] {
        assert!(!is_changed(attribute), "{attribute}");
    }
}

#[test]
fn all_frames_together_fit_in_32_kib() {
    let sandbox = programs();
    for source in PACKING {
        for flags in ["", "-fno-builtin", "-mllvm -polynest=parallel"] {
            sandbox.run(&format!(
                "{CLANG} -O3 -march=native {flags} -fstack-usage -c {source} -o x.o"
            ));
            let usage = fs::read_to_string(sandbox.path("x.su")).unwrap();
            let frames = usage.lines().map(|line| line.split('\t').nth(1).unwrap());
            let bytes: u64 = frames.map(|bytes| bytes.parse::<u64>().unwrap()).sum();
            assert!(bytes <= 32 << 10 && !usage.contains("dynamic"), "{flags}\n{usage}");
        }
    }
}

/// The threads' helpers call each other, so this also tests that none is left behind.
#[test]
fn a_private_symbol_is_never_called_for_a_library_function() {
    let sandbox = programs();
    let product = "void kernel(long n, double *a, double *b, double *c) {
        for (long i = 0; i < n; i++)
          for (long j = 0; j < n; j++)
            for (long k = 0; k < n; k++) c[i * n + j] += a[i * n + k] * b[k * n + j];
      }";
    for (name, form) in [("free", ""), ("malloc", "(void) { return 0; }"), ("getpid", "")] {
        sandbox
            .write("own.c", &format!("__attribute__((used)) static long {name}{form};\n{product}"));
        let flags = "-O3 -w -mllvm -polynest=parallel -Rpass-missed=polynest -S -emit-llvm";
        let built = sandbox.run(&format!("{CLANG} {flags} own.c -o -"));
        assert_contains(&built.stderr, &format!("it needs the library's '{name}'"));
        let calls = format!("@{name}(");
        assert!(
            !built.stdout.lines().any(|line| line.contains(" call ") && line.contains(&calls)),
            "{name}"
        );
    }
}

#[test]
fn no_heap_without_builtins() {
    let sandbox = programs();
    for source in PACKING {
        sandbox.run(&format!("clang-22 -O3 main.c {source} -o plain"));
        for flags in ["-fno-builtin", "-fno-builtin-malloc", "-ffreestanding"] {
            sandbox.run(&format!("{TRACED} -O3 {flags} -c {source} -o x.o"));
            let needed = sandbox.run("llvm-nm-22 --undefined-only x.o").stdout;
            assert!(!needed.contains("alloc") && !needed.contains("free"), "{flags}\n{needed}");
            sandbox.run("clang-22 main.c x.o");
            assert_eq!(sandbox.run("./a.out").stdout, sandbox.run("./plain").stdout, "{flags}");
        }
    }
}

#[test]
fn only_a_large_problem_uses_the_heap() {
    let sandbox = programs();
    let main = "#include <stdlib.h>
        double a[150 * 150], c[150 * 150];
        void kernel(int n, double *a, double *b, double *c);
        void *__wrap_malloc(size_t bytes) { exit(3); }
        int main(int count, char **words) { kernel(atoi(words[1]), a, a, c); }";
    sandbox.write("sized.c", main);
    sandbox.run(&format!("{CLANG} -O3 -Wl,--wrap=malloc sized.c transposed.c"));
    let status = |n| sandbox.command(&format!("./a.out {n}")).status().unwrap().code();
    assert_eq!([0, 1, 4, 150].map(status), [0, 0, 0, 3].map(Some));
}

#[test]
fn a_failed_allocation_takes_the_original_nest() {
    let sandbox = programs();
    sandbox.run("clang-22 -O3 main.c transposed.c -o plain");
    sandbox.run(&format!("{TRACED} -O3 -c main.c transposed.c"));
    for (link, expected) in [("", (1, 0)), ("failing_malloc.c -Wl,--wrap=malloc", (0, 1))] {
        sandbox.run(&format!("clang-22 main.o transposed.o {link}"));
        let printed = sandbox.run("./a.out");
        assert_eq!(printed.stdout, sandbox.run("./plain").stdout);
        let (nests, _) = trace::split(&printed.stderr);
        assert_eq!((nests[0].fast, nests[0].original), expected, "{}", printed.stderr);
    }
}

/// The kernel arrives with `nofree nosync memory(argmem: readwrite)`, and so does its caller.
#[test]
fn attributes_stay_true() {
    let sandbox = programs();
    let caller = "#include \"transposed.c\"\n\
        void caller(int n, double *a, double *c) { [[clang::noinline]] kernel(n, a, a, c); }\n";
    sandbox.write("caller.c", caller);
    let attributes = |compiler: &str, function: &str| {
        let module = sandbox.run(&format!("{compiler} -O3 -S -emit-llvm caller.c -o -")).stdout;
        let (before, _) = module.split_once(&format!("void @{function}(")).unwrap();
        before.rsplit_once("; Function Attrs:").unwrap().1.to_owned()
    };
    let threaded = format!("{CLANG} -mllvm -polynest=parallel");
    for function in ["kernel", "caller"] {
        let (before, after) = (attributes("clang-22", function), attributes(&threaded, function));
        for promise in ["nosync", "memory(argmem: readwrite)"] {
            assert_contains(&before, promise);
            assert!(!after.contains(promise), "{function} is still{after}");
        }
    }
}
