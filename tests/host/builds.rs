//! Flags that real builds use, where no nest needs to be optimized.

use crate::support::*;
use std::fs;

#[test]
fn inputs_that_skip_the_optimizer() {
    let sandbox = programs();
    for name in ["data.s", "data.S"] {
        sandbox.write(name, ".data\n.long 7\n");
    }
    for input in ["-E product.c", "-M product.c", "-c data.S"] {
        let with_plugin = sandbox.output_of(&format!("{CLANG} -O3 -Werror {input}"));
        assert!(with_plugin == sandbox.output_of(&format!("clang-22 -O3 {input}")), "{input}");
    }
    // The driver calls the flag unused here, unless it comes from a configuration file.
    sandbox.write("plugin.cfg", "-fpass-plugin=./plugin.so\n");
    let assembled = sandbox.output_of("clang-22 --config=./plugin.cfg -Werror -c data.s");
    assert!(assembled == sandbox.output_of("clang-22 -c data.s"));
}

#[test]
fn unoptimized_functions_are_untouched() {
    let sandbox = programs();
    let source = fs::read_to_string(sandbox.path("product.c")).unwrap();
    sandbox.write("optnone.c", &format!("__attribute__((optnone)) {source}"));
    for input in ["-O0 -c product.c", "-O3 -c optnone.c"] {
        let with_plugin =
            sandbox.output_of(&format!("{CLANG} -mllvm -polynest=force;any-level {input}"));
        assert!(with_plugin == sandbox.output_of(&format!("clang-22 {input}")), "{input}");
    }
}

#[test]
fn output_is_reproducible() {
    let sandbox = programs();
    for flags in ["-c", "-c -g", "-c -flto=full", "-c -mllvm -polynest=trace;parallel"] {
        let build = || sandbox.output_of(&format!("{CLANG} -O3 -march=native {flags} product.c"));
        assert!(build() == build(), "{flags}");
    }
}

#[test]
fn debug_information_changes_no_code() {
    let sandbox = programs();
    let code = |flags: &str| {
        sandbox.run(&format!("{CLANG} -O3 -march=native -DN=331 {flags} -c families.c"));
        sandbox.run("llvm-objdump-22 --disassemble families.o").stdout
    };
    let plain = code("");
    assert_contains(&plain, ".polynest>:");
    assert!(code("-g") == plain);
}
