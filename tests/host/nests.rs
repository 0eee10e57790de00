//! A nest is optimized once, runs, and gives the same bits, however the program is built.

use crate::support::*;

/// Runs `a.out` against a plain build of the same C sources, and returns how often the fast branch
/// of each optimized nest ran.
#[track_caller]
fn fast_runs(sandbox: &Sandbox, sources: &str) -> Vec<u64> {
    sandbox.run(&format!("clang-22 -O3 main.c {sources} -o plain"));
    compare_with_plain(sandbox)
}

#[track_caller]
fn compare_with_plain(sandbox: &Sandbox) -> Vec<u64> {
    let printed = sandbox.run("./a.out");
    assert_eq!(printed.stdout, sandbox.run("./plain").stdout);
    let (nests, rest) = polynest_cli::trace::split(&printed.stderr);
    assert_eq!(rest, "");
    nests.iter().map(|nest| nest.fast).collect()
}

#[test]
fn under_common_flags() {
    let sandbox = programs();
    for flags in [
        "-O2 -Wall -Wextra -Werror",
        "-O3 -g",
        "-O3 -fPIC",
        "-O3 -x c++ -fno-exceptions",
        "-O3 -ffreestanding",
        "-O3 -fpass-plugin=./plugin.so",
        "-O3 -mllvm -polly",
        "-O1 -mllvm -polynest=any-level",
        "-Os -mllvm -polynest=any-level",
    ] {
        sandbox.run(&format!("{TRACED} {flags} main.c product.c"));
        assert_eq!(fast_runs(&sandbox, "product.c"), [1], "{flags}");
    }
}

#[test]
fn instrumented_programs_stay_right() {
    let sandbox = programs();
    for flags in ["-fsanitize=address", "-fsanitize=memory", "-fsanitize=thread"] {
        sandbox.run(&format!("{TRACED} -O3 {flags} main.c product.c"));
        assert!(fast_runs(&sandbox, "product.c").is_empty(), "{flags}");
    }
    sandbox.run(&format!("{TRACED} -O3 -fsanitize=undefined main.c product.c"));
    assert!(fast_runs(&sandbox, "product.c").len() <= 1);
}

#[test]
fn coverage_counts_are_exact() {
    let sandbox = programs();
    let report = |compiler: &str| {
        sandbox.run(&format!(
            "{compiler} -O3 -fprofile-instr-generate -fcoverage-mapping main.c product.c"
        ));
        sandbox.run("./a.out");
        sandbox.run("llvm-profdata-22 merge default.profraw -o profile");
        sandbox.run("llvm-cov-22 export a.out -instr-profile=profile -format=lcov").stdout
    };
    assert_eq!(report(CLANG), report("clang-22"));
}

#[test]
fn gcov_counts_are_exact() {
    let report = |compiler: &str| {
        let sandbox = programs();
        sandbox.run(&format!("{compiler} -O3 --coverage -c main.c product.c"));
        sandbox.run("clang-22 --coverage main.o product.o");
        sandbox.run("./a.out");
        sandbox.run("llvm-cov-22 gcov --stdout product.c").stdout
    };
    let plain = report("clang-22");
    assert_contains(&plain, "22650:");
    assert_eq!(report(CLANG), plain);
}

#[test]
fn with_a_profile() {
    let sandbox = programs();
    sandbox.run(&format!("{CLANG} -O3 -fprofile-generate=profiles main.c product.c"));
    sandbox.run("./a.out");
    sandbox.run("llvm-profdata-22 merge profiles -o profile");
    sandbox.run(&format!("{TRACED} -O3 -Werror -fprofile-use=profile main.c product.c"));
    assert_eq!(fast_runs(&sandbox, "product.c"), [1]);
    let hot = "-Rpass=polynest -fdiagnostics-show-hotness -fdiagnostics-hotness-threshold=1";
    let remarks = sandbox.run(&format!("{CLANG} -O3 -fprofile-use=profile {hot} -c product.c"));
    assert_contains(&remarks.stderr, "remark: optimized: ");
}

#[test]
fn gdb_stops_on_the_statement() {
    let sandbox = programs();
    sandbox.run(&format!("{TRACED} -O3 -g -no-pie main.c product.c"));
    // Given a line, gdb picks one address per function, which may lie in a remainder loop.
    let mut script = String::new();
    for row in sandbox.run("objdump --dwarf=decodedline a.out").stdout.lines() {
        if let ["product.c", "5", address, ..] = row.split_whitespace().collect::<Vec<_>>()[..] {
            script += &format!("break *{address}\n");
        }
    }
    sandbox.write("script", &(script + "run\nbacktrace\ndelete\ncontinue\n"));
    let session = sandbox.run("gdb -batch -nx -x script ./a.out");
    let frame =
        |at: &str| session.stdout.lines().any(|line| line.starts_with('#') && line.ends_with(at));
    assert!(frame("product.c:5") && frame("main.c:18"), "{}", session.stdout);
    assert!(session.stderr.contains("fast 1, original 0"), "{}", session.stderr);
}

/// The link is given no options, so the trace also shows that those of the compile step hold.
#[test]
fn under_lto() {
    let sandbox = programs();
    for lto in ["-flto=thin", "-flto=full", "-flto=thin -funified-lto"] {
        for (sources, objects) in
            [("product.c", "product.o"), ("across.c accessor.c", "across.o accessor.o")]
        {
            sandbox.run(&format!("{TRACED} -O3 {lto} -c main.c {sources}"));
            sandbox.run(&format!("{LINK} -O3 {lto} main.o {objects}"));
            assert_eq!(fast_runs(&sandbox, sources), [1], "{lto} {sources}");
        }
    }
}

#[test]
fn in_both_halves_of_a_fat_object() {
    let sandbox = programs();
    for lto in ["-flto=thin", "-flto=full"] {
        sandbox.run(&format!("{TRACED} -O3 {lto} -ffat-lto-objects -c main.c product.c"));
        for link in ["clang-22".to_owned(), format!("{LINK} -O3 {lto} -ffat-lto-objects")] {
            sandbox.run(&format!("{link} main.o product.o"));
            assert_eq!(fast_runs(&sandbox, "product.c"), [1], "{lto}, {link}");
        }
    }
}

#[test]
fn before_the_link_on_request() {
    let sandbox = programs();
    sandbox.run(&format!("{TRACED} -mllvm -polynest=before-link -O3 -flto=thin -c product.c"));
    sandbox.run("clang-22 -O3 -c main.c");
    sandbox.run(&format!("{LINK} -O3 -flto=thin main.o product.o"));
    assert_eq!(fast_runs(&sandbox, "product.c"), [1]);

    sandbox.run("clang-22 -fuse-ld=lld -flto=thin -Wl,--thinlto-index-only main.o product.o");
    sandbox.run("clang-22 -O3 -fthinlto-index=product.o.thinlto.bc -x ir -c product.o -o native.o");
    sandbox.run("clang-22 main.o native.o");
    assert_eq!(compare_with_plain(&sandbox), [1]);
}

#[test]
fn the_compile_step_decides_for_its_functions() {
    let sandbox = programs();
    for lto in ["-flto=thin", "-flto=full"] {
        sandbox.run(&format!("clang-22 -O3 {lto} -c main.c"));
        for (compile, expected) in [
            ("clang-22 -O3".to_owned(), &[1][..]),
            (format!("{CLANG} -O3 -mllvm -polynest=no-optimize"), &[]),
            (format!("{CLANG} -O3 -mllvm -polynest=no-trace"), &[]),
            (format!("{CLANG} -O1"), &[]),
            (format!("{CLANG} -Os"), &[]),
            (format!("{CLANG} -Os -mllvm -polynest=any-level"), &[1]),
        ] {
            sandbox.run(&format!("{compile} {lto} -c across.c accessor.c"));
            let link = format!("env POLYNEST_OPTIONS=trace {LINK} -O3 {lto}");
            sandbox.run(&format!("{link} main.o across.o accessor.o"));
            assert_eq!(fast_runs(&sandbox, "across.c accessor.c"), expected, "{compile} {lto}");
        }
    }
}

#[test]
fn thin_lto_gives_one_result_on_any_number_of_threads() {
    let sandbox = programs();
    let mut objects = String::new();
    for copy in 0..8 {
        sandbox.run(&format!(
            "{CLANG} -O3 -flto=thin -fPIC -Dkernel=kernel{copy} -c product.c -o {copy}.o"
        ));
        objects += &format!(" {copy}.o");
    }
    let link =
        |jobs: u32| format!("{LINK} -O3 -flto=thin -shared -Wl,--thinlto-jobs={jobs} {objects}");
    let remarks = sandbox.run(&format!("{} -Rpass=polynest", link(8))).stdout;
    assert_eq!(remarks.matches("optimized: ").count(), 8, "{remarks}");
    assert!(sandbox.output_of(&link(8)) == sandbox.output_of(&link(1)));
}

#[test]
fn in_each_mode_of_rustc() {
    let sandbox = programs();
    sandbox.run("rustc -O product.rs -o plain");
    for flags in ["", "-Ccodegen-units=1", "-Clto=off", "-Clto=thin", "-Clto=fat"] {
        sandbox.run(&format!("env POLYNEST_OPTIONS=trace {RUSTC} -O {flags} product.rs -o a.out"));
        assert_eq!(compare_with_plain(&sandbox).iter().sum::<u64>(), 1, "{flags}");
    }
}
