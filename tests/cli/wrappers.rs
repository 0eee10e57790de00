//! `path`, `flags`, `cc`, `c++`, `fc` and `completions`.

use std::fs;
use std::os::unix::fs::symlink;
use std::process::Stdio;

use crate::common::{self, Sandbox, assert_contains, fail, run};
use crate::{hash, with_product};

const CANONICALIZES: &str = "polynest-canonicalize";

#[test]
fn concurrent_first_uses_agree_on_one_whole_plugin() {
    let sandbox = Sandbox::new();
    let start = |_| {
        sandbox
            .command("polynest path")
            .env("XDG_DATA_HOME", sandbox.path("data"))
            .stdout(Stdio::piped())
            .spawn()
    };
    let children: Vec<_> = (0..8).map(start).collect();
    for child in children {
        let path = String::from_utf8(child.unwrap().wait_with_output().unwrap().stdout).unwrap();
        assert!(fs::read(path.trim_end()).unwrap() == fs::read(common::plugin()).unwrap());
    }
    assert_eq!(sandbox.run("find data -type f").stdout.lines().count(), 1);
}

#[test]
fn c_and_cxx_load_the_plugin() {
    let sandbox = with_product();
    sandbox.write("hello.cpp", "#include <iostream>\nint main() { std::cout << 42; }");
    assert_contains(
        &sandbox.run("polynest cc -O3 -Xclang -fdebug-pass-manager product.c").stderr,
        CANONICALIZES,
    );
    assert_contains(
        &sandbox.run("polynest c++ -O3 -Xclang -fdebug-pass-manager hello.cpp").stderr,
        CANONICALIZES,
    );
    assert_eq!(sandbox.run("./a.out").stdout, "42");
}

#[test]
fn fortran_loads_the_plugin_and_gives_it_options() {
    let sandbox = Sandbox::new();
    sandbox.write("hello.f90", "program hello\nprint '(i0)', 42\nend");
    let flags = "-O3 -Werror -flto -Xflang -fdebug-pass-manager -mllvm -polynest=force";
    let compiled = sandbox.run(&format!("polynest fc {flags} -c hello.f90"));
    assert_contains(&compiled.stderr, CANONICALIZES);
    sandbox.run("polynest fc -O3 -Werror -flto hello.o");
    assert_eq!(sandbox.run("./a.out").stdout, "42\n");
    assert_contains(
        &sandbox.fail("polynest fc -O3 -mllvm -polynest=fierce -c hello.f90"),
        "fierce",
    );
}

#[test]
fn every_kind_of_input_and_output_is_quiet_under_werror() {
    let sandbox = with_product();
    sandbox
        .write("plain.s", "nop\n")
        .write("macros.S", "#define X nop\nX\n")
        .write("all.h", "int f(void);\n");
    let flag = sandbox.run("polynest flags --options 'parallel;force'").stdout;
    for compiler in [
        "polynest cc -mllvm '-polynest=parallel;force'",
        &format!("clang-22 '{}'", flag.trim_end()),
    ] {
        let steps = [
            "-c plain.s",
            "-c macros.S",
            "-E product.c",
            "-M product.c",
            "-fsyntax-only product.c",
        ];
        for step in steps.into_iter().chain([
            "-S product.c",
            "-c product.c",
            "product.o plain.o",
            "-shared plain.o",
        ]) {
            assert_eq!(
                sandbox.run(&format!("{compiler} -Werror {step}")).stderr,
                "",
                "{compiler} {step}"
            );
        }
    }
    sandbox.run("polynest cc -Werror all.h -o all.pch");
    assert_contains(&sandbox.run("polynest cc -v").stderr, "clang version 22");
    assert_contains(&sandbox.run("polynest cc --version").stdout, "clang version 22");
    assert_contains(&sandbox.run("polynest cc --help").stdout, "clang LLVM compiler");
}

#[test]
fn the_linker_gets_the_plugin_even_without_a_flag_for_lto() {
    let sandbox = with_product();
    sandbox.run("polynest cc -O3 -flto=thin -c product.c");
    assert_contains(
        &sandbox.run("polynest cc product.o -Wl,--lto-debug-pass-manager").stderr,
        "polynest-optimize",
    );
}

#[test]
fn another_linker_is_refused_only_under_lto() {
    let sandbox = with_product();
    sandbox.run("polynest cc -O3 -fuse-ld=bfd product.c");
    assert_contains(
        &sandbox.fail("polynest cc -O3 -flto=thin -fuse-ld=bfd product.c"),
        "only lld can load the plugin",
    );
}

#[test]
fn a_distributed_link_warns_unless_nests_are_optimized_before_it() {
    let sandbox = with_product();
    let link = "polynest cc -### -O3 -flto=thin -fthinlto-distributor=true product.c";
    assert_contains(&sandbox.run(link).stderr, "with option before-link");
    let told = sandbox.run(&format!("{link} -mllvm -polynest=before-link"));
    assert!(!told.stderr.contains("polynest: warning"), "{}", told.stderr);
}

#[test]
fn option_parallel_links_one_openmp_runtime() {
    let sandbox = Sandbox::new();
    sandbox.write(
        "main.c",
        "int omp_get_max_threads(void); int main(void) { return !omp_get_max_threads(); }",
    );
    sandbox.run("polynest cc -mllvm -polynest=parallel=on main.c");
    sandbox.run("./a.out");
    assert_contains(
        &sandbox.fail("polynest cc -mllvm '-polynest=parallel;no-parallel' main.c"),
        "omp_get_max_threads",
    );
    let link =
        sandbox.run("polynest cc -mllvm -polynest=parallel -fopenmp=libgomp -### main.c").stderr;
    assert!(link.contains("-lgomp") && !link.contains("-lomp"), "{link}");
}

#[test]
fn paths_may_hold_spaces_quotes_and_commas() {
    let sandbox = with_product();
    let mut compile =
        sandbox.command("polynest cc -O3 -flto=thin -mllvm '-polynest= force ; trace' product.c");
    run(compile.env("XDG_DATA_HOME", sandbox.path("Ann's \"data\", #1")));
    hash(&sandbox.run("./a.out 20").stdout);
}

#[test]
fn a_link_named_after_the_driver_is_that_driver() {
    let sandbox = with_product();
    symlink(common::POLYNEST, sandbox.path("polynest-cc")).unwrap();
    assert_contains(
        &sandbox.run("./polynest-cc -O3 -Xclang -fdebug-pass-manager -c product.c").stderr,
        CANONICALIZES,
    );
}

#[test]
fn errors_name_their_cause() {
    let sandbox = with_product();
    sandbox.write("broken.c", "int main(void) { return missing; }");
    assert_contains(&sandbox.fail("polynest cc broken.c"), "undeclared identifier 'missing'");
    assert_contains(
        &sandbox.fail("polynest cc -mllvm -polynest=fierce product.c"),
        "unknown option 'fierce'",
    );
    assert_contains(
        &sandbox.fail("polynest path --plugin nowhere.so"),
        "cannot read the plugin nowhere.so",
    );
    assert_contains(
        &fail(sandbox.command("polynest cc product.c").env("POLYNEST_CC", "no-clang")),
        "POLYNEST_CC",
    );
    let mut homeless = sandbox.command("polynest path");
    assert_contains(
        &fail(homeless.env("XDG_DATA_HOME", sandbox.path("product.c"))),
        "XDG_DATA_HOME",
    );
}

#[test]
fn bash_completes_commands() {
    let sandbox = Sandbox::new();
    sandbox.write("complete.sh", &sandbox.run("polynest completions bash").stdout);
    let script = "source complete.sh; COMP_WORDS=(polynest doc); COMP_CWORD=1
                  _polynest polynest doc polynest";
    assert_eq!(sandbox.run(&format!("bash -c '{script}; echo $COMPREPLY'")).stdout, "doctor\n");
}

#[test]
fn optimizes_in_every_lto_mode_with_the_same_result() {
    let sandbox = with_product();
    sandbox.run("clang-22 -O3 product.c -o plain");
    let expected = sandbox.run("./plain 200").stdout;
    for flags in ["", "-flto=thin", "-flto=full", "-flto=thin -mllvm -polynest=parallel"] {
        sandbox
            .run(&format!("polynest cc -O3 -Werror {flags} -mllvm -polynest=trace -c product.c"));
        sandbox.run(&format!("polynest cc -O3 -Werror {flags} product.o"));
        assert_eq!(
            hash(&sandbox.assert_runs_fast("./a.out 200").stdout),
            hash(&expected),
            "{flags}"
        );
    }
}
