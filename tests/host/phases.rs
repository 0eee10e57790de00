//! The phase table, by counting pass runs: `[canonicalization, optimization]`.

use crate::support::*;

/// Each level, and whether it canonicalizes and optimizes unasked.
const LEVELS: [(&str, [usize; 2]); 6] = [
    ("-O0", [0, 0]),
    ("-O1", [1, 0]),
    ("-Os", [1, 0]),
    ("-Oz", [1, 0]),
    ("-O2", [1, 1]),
    ("-O3", [1, 1]),
];
const LINK_LOG: &str = "-shared -Wl,--lto-debug-pass-manager";

#[track_caller]
fn assert_cleans_up_after_optimizing(log: &Finished) {
    let passes = log.passes();
    let last = passes.iter().rposition(|pass| pass.starts_with("polynest-optimize")).unwrap();
    let mut later = passes[last..].iter();
    for wanted in ["LoopVectorizePass", "LoopSinkPass", "DivRemPairsPass", "SimplifyCFGPass"] {
        assert!(later.any(|pass| pass.starts_with(wanted)), "{wanted} does not follow");
    }
}

#[test]
fn without_lto() {
    let sandbox = programs();
    for (level, runs) in LEVELS {
        let compile = format!("{CLANG} {LOG} {level} -c product.c");
        assert_eq!(sandbox.run(&compile).runs(), runs, "{level}");
        let on_request = sandbox.run(&format!("{compile} -mllvm -polynest=any-level"));
        assert_eq!(on_request.runs(), [runs[0]; 2], "{level} on request");
    }
    assert_cleans_up_after_optimizing(&sandbox.run(&format!("{CLANG} {LOG} -O2 -c product.c")));
}

#[test]
fn in_flang() {
    let sandbox = programs();
    for (flags, runs) in [("-O0", [0, 0]), ("-O1", [1, 0]), ("-O3", [1, 1]), ("-O3 -flto", [1, 1])]
    {
        let log =
            sandbox.run(&format!("{FLANG} -Xflang -fdebug-pass-manager {flags} -c product.f90"));
        assert_eq!(log.runs(), runs, "{flags}");
    }
}

#[test]
fn in_opt() {
    let sandbox = programs();
    sandbox.run("clang-22 -O3 -Xclang -disable-llvm-passes -S -emit-llvm product.c");
    let run = |passes: &str| {
        sandbox
            .run(&format!("{OPT} -passes={passes} -debug-pass-manager -disable-output product.ll"))
    };
    for (passes, runs) in [
        ("default<O3>", [1, 1]),
        ("thinlto-pre-link<O3>", [1, 0]),
        ("thinlto<O3>", [0, 1]),
        ("lto-pre-link<O3>", [1, 1]),
        ("lto<O3>", [0, 1]),
        ("lto<O3>,default<O3>", [1, 2]),
        ("polynest-canonicalize,polynest-optimize", [1, 1]),
    ] {
        let log = run(passes);
        // The functions that hold optimized nests pass through a function pipeline too.
        let generated = log.passes().into_iter().filter(|pass| is_generated(pass)).count();
        assert_eq!([log.runs()[0], log.runs()[1] - generated], runs, "{passes}");
    }
    assert_eq!(run("print<polynest-scops>").runs_of("print<polynest-scops>"), 1);
}

fn is_generated(pass: &str) -> bool {
    let unit = pass.strip_prefix("polynest-optimize on ").and_then(|rest| rest.split(' ').next());
    unit.is_some_and(|unit| unit != "[module]" && unit != "kernel")
}

#[test]
fn thin_lto() {
    let sandbox = programs();
    for (level, [canonicalizes, _]) in LEVELS {
        let compile = sandbox.run(&format!("{CLANG} {LOG} {level} -flto=thin -fPIC -c product.c"));
        assert_eq!(compile.runs(), [canonicalizes, 0], "{level}");
        // The pass runs from -O1 up, and looks at each function's level and recorded options.
        let link = sandbox.run(&format!("{LINK} {LINK_LOG} {level} -flto=thin product.o"));
        assert_eq!(link.runs(), [0, canonicalizes], "{level}");
        if level != "-O0" {
            assert_cleans_up_after_optimizing(&link);
        }
    }
}

#[test]
fn distributed_thin_lto() {
    let sandbox = programs();
    let index = "-fthinlto-index=product.o.thinlto.bc";
    sandbox.write("index.rsp", index);
    for (level, runs) in LEVELS {
        let flags = "-flto=thin -fPIC -Rpass-missed=polynest -mllvm -polynest=before-link";
        let early = sandbox.run(&format!("{CLANG} {LOG} {level} {flags} -c product.c"));
        assert_eq!(early.runs(), runs, "{level}");
        assert!(!early.stderr.contains("load-pass-plugin"));
        sandbox.run("clang-22 -fuse-ld=lld -flto=thin -shared -Wl,--thinlto-index-only product.o");
        for index in [index, "@index.rsp"] {
            let backend =
                sandbox.run(&format!("{CLANG} {LOG} {level} {index} -x ir -c product.o -o x.o"));
            assert_eq!(backend.runs(), [0, 0], "clang runs plugins here now: drop the warning");
            let warnings = backend.stderr.matches("polynest: warning: clang 22 runs no plugin");
            assert_eq!(warnings.count(), 1, "{level} {index}");
        }
    }
}

#[test]
fn full_lto() {
    let sandbox = programs();
    for (level, runs) in LEVELS {
        let compile = sandbox.run(&format!("{CLANG} {LOG} {level} -flto=full -fPIC -c accessor.c"));
        assert_eq!(compile.runs(), runs, "{level}");
        // The linker treats -Os and -Oz as -O2, and has no vectorizer below that.
        let vectorizes = !matches!(level, "-O0" | "-O1");
        let link = sandbox.run(&format!("{LINK} {LINK_LOG} {level} -flto=full accessor.o"));
        assert_eq!(link.runs(), [0, vectorizes.into()], "{level}");
        if vectorizes {
            assert_cleans_up_after_optimizing(&link);
        }
    }
}

#[test]
fn fat_objects() {
    let sandbox = programs();
    for (level, [canonicalizes, optimizes]) in LEVELS {
        let compile = format!("{CLANG} {LOG} {level} -ffat-lto-objects -c product.c");
        let thin = sandbox.run(&format!("{compile} -flto=thin"));
        assert_eq!(thin.runs(), [canonicalizes, optimizes], "{level}");
        let full = sandbox.run(&format!("{compile} -flto=full"));
        assert_eq!(full.runs(), [canonicalizes, 2 * optimizes], "{level}");
    }
}

#[test]
fn in_rustc() {
    let sandbox = programs();
    sandbox.write("one.rs", "#[no_mangle] pub fn one() -> u8 { 1 }");
    for (flags, runs) in [
        ("-Copt-level=0", [0, 0]),
        ("-Copt-level=1 -Clto=off", [1, 0]),
        ("-Copt-level=s -Clto=off", [1, 0]),
        ("-Copt-level=z -Clto=off", [1, 0]),
        ("-Copt-level=2", [1, 1]),
        ("-O", [1, 1]),
        ("-O -Clto=off", [1, 1]),
        ("-O -Ccodegen-units=1", [1, 1]),
        ("-O -Clinker-plugin-lto", [1, 0]),
    ] {
        let log = sandbox.run(&format!(
            "{RUSTC} {flags} -Cllvm-args=-print-pass-numbers --crate-type=lib one.rs"
        ));
        assert_eq!(log.runs(), runs, "{flags}");
    }
}

#[test]
fn a_thin_lto_compile_says_that_the_link_needs_the_plugin() {
    let sandbox = programs();
    let remarks =
        |flags: &str| sandbox.run(&format!("{CLANG} -Rpass-missed=polynest -c {flags}")).stderr;
    let waiting = remarks("-O3 -flto=thin product.c");
    assert!(waiting.starts_with("product.c:2:3: remark: not optimized: "), "{waiting}");
    assert_eq!(waiting.matches("-Wl,--load-pass-plugin=").count(), 1, "{waiting}");
    assert_contains(&waiting, "'before-link'");
    for flags in ["-O3 -flto=full product.c", "-O1 -flto=thin product.c", "-O3 -flto=thin main.c"] {
        assert!(!remarks(flags).contains("load-pass-plugin"), "{flags}");
    }
}
