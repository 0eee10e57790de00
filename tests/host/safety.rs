//! What generated code may assume and use. `tests/files/safety` has the cases that need only a run.

use crate::support::*;
use std::fs;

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
        "\"aarch64_pstate_sm_enabled\"",
        "strictfp",
        "noimplicitfloat",
        "presplitcoroutine",
    ] {
        assert!(!is_changed(attribute), "{attribute}");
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
    for (name, form) in [("GOMP_parallel", ""), ("omp_in_parallel", "(void) { return 0; }")] {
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

#[test]
fn generated_code_stays_in_its_section_and_uninstrumented() {
    let sandbox = programs();
    let attributes = r#"section(".fast"), no_sanitize("coverage"), no_profile_instrument_function"#;
    let source = fs::read_to_string(sandbox.path("product.c")).unwrap();
    sandbox
        .write("fast.c", &source.replace("void ", &format!("__attribute__(({attributes})) void ")));
    let flags = "-O3 -fsanitize-coverage=trace-pc-guard -mllvm -polynest=parallel -S -emit-llvm";
    let module = sandbox.run(&format!("{CLANG} {flags} fast.c -o -")).stdout;
    assert_contains(&module, "@kernel.polynest.worker(");
    assert!(!module.contains("call void @__sanitizer_cov"), "{module}");
    for definition in module.lines().filter(|line| line.starts_with("define")) {
        assert_contains(definition, r#"section ".fast""#);
    }
}

#[test]
fn the_linker_keeps_one_copy_of_an_inline_function() {
    let sandbox = programs();
    let unit = |name: &str| format!("inline\n#include \"product.c\"\nauto {name} = kernel;\n");
    sandbox.write("one.cpp", &unit("one")).write("two.cpp", &unit("two"));
    sandbox.run(&format!("{CLANG} -O3 -fPIC -shared one.cpp two.cpp -o both.so"));
    let symbols = sandbox.run("llvm-nm-22 both.so").stdout;
    assert_eq!(symbols.lines().filter(|line| line.ends_with(".polynest")).count(), 1, "{symbols}");
}

/// The linker keeps the first file's groups, and the code of the others must not need its own.
#[test]
fn inlining_and_merging_leave_no_call_into_a_dropped_group() {
    let sandbox = programs();
    let product = fs::read_to_string(sandbox.path("product.c")).unwrap();
    let instance = |n| format!("template void kernel<{n}>(int, const D *, const D *, D *);\n");
    let first = format!("using D = double;\ntemplate <int> {product}{}", instance(1));
    sandbox.write("first.cpp", &first).write("second.cpp", &(first + &instance(2)));
    let main = r#"extern "C" int printf(const char *, ...);
        template <int> void kernel(int, const double *, const double *, double *);
        double a[200 * 200] = {3}, c[200 * 200];
        __attribute__((flatten)) int main() {
          kernel<1>(200, a, a, c), kernel<2>(200, a, a, c);
          printf("%g", c[0]);
        }"#;
    sandbox.write("main.cpp", main);
    let compile = format!("{CLANG} -O2 -mllvm -polynest=parallel -c");
    sandbox.run(&format!("{compile} first.cpp"));
    for flags in ["-flto", "-Xclang -fmerge-functions"] {
        sandbox.run(&format!("{compile} {flags} second.cpp main.cpp"));
        sandbox.run(&format!("{LINK} -fopenmp first.o second.o main.o"));
        assert_eq!(sandbox.run("./a.out").stdout, "18", "{flags}");
    }
}

/// A program may replace `operator new` and count its calls, except those of new-expressions.
#[test]
fn only_new_expressions_lose_their_calls() {
    let sandbox = programs();
    let remarks = |allocate: &str, free: &str| {
        let source = format!(
            "void kernel(long n, double *a, double *b, double *c) {{
              for (long i = 0; i < n; i++) {{
                double *row = {allocate};
                for (long j = 0; j < n; j++) {{
                  row[j] = 0;
                  for (long k = 0; k < n; k++) row[j] += a[i * n + k] * b[k * n + j];
                }}
                for (long j = 0; j < n; j++) c[i * n + j] = row[j];
                {free};
              }}
            }}"
        );
        sandbox.write("new.cpp", &source);
        sandbox.run(&format!("{CLANG} -O3 -Rpass=polynest -c new.cpp")).stderr
    };
    let whole_nest = "new.cpp:2:15: remark: optimized";
    assert_contains(&remarks("new double[n]", "delete[] row"), whole_nest);
    let direct = remarks("(double *)operator new(8 * n)", "operator delete(row)");
    assert!(!direct.contains(whole_nest), "{direct}");
}
