//! What the plugin takes from LLVM's IR, and what it leaves there for later passes.

use crate::support::*;
use std::fs;

/// The IR of a C file, as the plugin would meet it.
fn input(sandbox: &Sandbox, flags: &str) -> String {
    sandbox.run(&format!("clang-22 -O1 -S -emit-llvm {flags} -o input.ll"));
    fs::read_to_string(sandbox.path("input.ll")).unwrap()
}

fn optimized(sandbox: &Sandbox) -> String {
    sandbox.run(&format!("{OPT} -passes=polynest-optimize<force> -S input.ll")).stdout
}

/// A function's definition, from its comment on attributes to its last instruction.
#[track_caller]
fn definition<'a>(module: &'a str, name: &str) -> &'a str {
    let is_it = |line: &str| line.starts_with("define") && line.contains(&format!("@{name}("));
    let function = module.split("\n}\n").find(|part| part.lines().any(is_it)).expect(name);
    &function[function.rfind("; Function Attrs:").unwrap()..]
}

/// The metadata nodes that follow each mention of `kind`.
fn attached<'a>(function: &'a str, kind: &str) -> Vec<&'a str> {
    let after = function.split(kind).skip(1);
    after.map(|rest| rest.split([',', '\n', ' ']).nth(1).unwrap()).collect()
}

#[test]
fn generated_code_has_none_of_the_source_s_promises() {
    let sandbox = programs();
    let source = "static void add(double *restrict to, double *restrict from) { *to += *from; }
        void kernel(long n, double *a, double *b) {
          for (long j = 0; j < n; j++)
            for (long i = 0; i < n; i++) add(&a[i * n + j], &b[i * n + j]);
        }";
    input(sandbox.write("add.c", source), "-g add.c");
    let module = optimized(&sandbox);
    let [host, generated] = ["kernel", "kernel.polynest"].map(|name| definition(&module, name));
    for promise in [" inbounds ", " nsw ", " nuw ", "!tbaa"] {
        assert_contains(host, promise);
        assert!(!generated.contains(promise), "{promise}\n{generated}");
    }
    for kind in ["!alias.scope", "!noalias", "!dbg"] {
        let [old, new] = [host, generated].map(|function| attached(function, kind));
        assert!(!old.is_empty() && !new.is_empty(), "{kind}\n{module}");
        assert!(new.iter().all(|node| !old.contains(node)), "{kind}\n{module}");
    }
}

/// The source may never branch on such a value, so it may be poison.
#[test]
fn the_guard_freezes_what_it_hoists() {
    let sandbox = programs();
    let source = "void kernel(long n, long *stride, long *a) {
          for (long j = 0; j < n; j++)
            for (long i = 0; i < n; i++) a[i * *stride + j] += 1;
        }";
    input(sandbox.write("stride.c", source), "stride.c");
    let module = optimized(&sandbox);
    let generated = definition(&module, "kernel.polynest");
    let stride =
        generated.lines().find_map(|line| line.trim().split_once(" = load i64")).unwrap().0;
    assert_contains(generated, &format!("freeze i64 {stride}\n"));
}

#[test]
fn generated_code_is_hardened_like_its_source() {
    let sandbox = programs();
    let flags = "-fstack-protector-strong -mspeculative-load-hardening";
    input(&sandbox, &format!("{flags} transposed.c"));
    let module = optimized(&sandbox);
    let attributes = definition(&module, "kernel.polynest").lines().next().unwrap();
    assert_contains(attributes, "sspstrong");
    assert_contains(attributes, "speculative_load_hardening");
}

/// Under `trace` a function that only read memory writes its counters.
#[test]
fn the_analyses_of_callers_are_renewed() {
    let sandbox = programs();
    let source = "__attribute__((noinline)) long kernel(long n, long *a) {
          long sum = 0;
          for (long j = 0; j < n; j++)
            for (long i = 0; i < n; i++) sum += a[i * n + j];
          return sum;
        }
        long caller(long n, long *a) { return kernel(n, a) + 1; }";
    input(sandbox.write("sum.c", source), "sum.c");
    let print = "function(print<memoryssa>)";
    let passes = format!("-passes={print},polynest-optimize<force;trace>,{print}");
    let printed = sandbox.run(&format!("{OPT} {passes} -disable-output input.ll")).stderr;
    let callers = printed.split("MemorySSA for function: ").filter(|f| f.starts_with("caller"));
    assert_eq!(callers.map(|f| f.contains("MemoryDef")).collect::<Vec<_>>(), [false, true]);
}

#[test]
fn a_debug_record_may_have_no_value() {
    let sandbox = programs();
    let module = input(&sandbox, "-g product.c");
    let constant = module.lines().find(|line| line.contains("#dbg_value(i32 0,")).unwrap();
    let empty = constant.replace("i32 0", "!DIArgList()");
    let empty = empty.replace("!DIExpression()", "!DIExpression(DW_OP_lit0, DW_OP_stack_value)");
    sandbox.write("input.ll", &module.replace(constant, &empty));
    assert_contains(&optimized(&sandbox), "@kernel.polynest(");
}
