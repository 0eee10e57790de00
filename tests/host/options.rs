//! Options from each of their sources, in each host.

use crate::support::*;
use polynest_options::TABLE;

#[test]
fn the_command_line_overrides_the_environment() {
    let sandbox = programs();
    let compile =
        format!("env POLYNEST_OPTIONS=no-canonicalize;no-optimize {CLANG} {LOG} -O3 -c product.c");
    assert_eq!(sandbox.run(&compile).runs(), [0, 0]);
    let compile = format!("{compile} -mllvm -polynest=optimize");
    assert_eq!(sandbox.run(&compile).runs(), [0, 1]);
    assert_eq!(sandbox.run(&format!("{compile} -mllvm -polynest=canonicalize=on")).runs(), [1, 1]);
}

#[test]
fn pass_parameters_override_the_command_line() {
    let sandbox = programs();
    sandbox.run("clang-22 -O3 -S -emit-llvm product.c");
    let inlines = |pass: &str| {
        let opt = format!("{OPT} -polynest=inliner -passes={pass} -debug-pass-manager");
        sandbox.run(&format!("{opt} -disable-output product.ll")).runs_of("InlinerPass") > 0
    };
    assert!(inlines("polynest-canonicalize"));
    assert!(!inlines("polynest-canonicalize<trace;no-inliner>"));
}

#[test]
fn an_unknown_option_is_an_error_in_every_host() {
    let sandbox = programs();
    sandbox.run("clang-22 -O3 -flto=thin -c product.c -o thin.o");
    sandbox.run("clang-22 -O3 -flto=full -c product.c -o full.o");
    let environment = "env POLYNEST_OPTIONS=trace;fast";
    for command in [
        format!("{CLANG} -O3 -c product.c -mllvm -polynest=fast"),
        format!("{CLANG} -O0 -c product.c -mllvm -polynest=fast"),
        format!("{FLANG} -O3 -c product.f90 -mllvm -polynest=fast"),
        format!("{OPT} -passes=polynest-optimize<fast> -disable-output full.o"),
        format!("{environment} {LINK} -shared thin.o"),
        format!("{environment} {LINK} -shared full.o"),
        format!("{environment} {RUSTC} -O product.rs"),
    ] {
        let message = sandbox.fail(&command);
        assert!(message.contains("unknown option 'fast'"), "{command}\n{message}");
        assert!(TABLE.iter().all(|row| message.contains(row.name)), "{command}\n{message}");
    }
}

#[test]
fn a_bad_value_is_one_error_that_names_its_source() {
    let message =
        programs().fail(&format!("env POLYNEST_OPTIONS=trace=2 {CLANG} -O3 -c product.c"));
    let expected =
        "error: polynest: in POLYNEST_OPTIONS: bad setting 'trace=2'; option 'trace' takes on,";
    assert_eq!(message.matches(expected).count(), 1, "{message}");
}

#[test]
fn only_bitcode_for_a_link_records_the_options() {
    let sandbox = programs();
    let ir =
        |flags: &str| sandbox.run(&format!("{CLANG} {flags} -S -emit-llvm product.c -o -")).stdout;
    for lto in ["-flto=thin", "-flto=full"] {
        assert!(
            ir(&format!("{lto} -O3 -mllvm -polynest=force"))
                .contains(r#""polynest-options"="force""#)
        );
        assert!(ir(&format!("{lto} -O1")).contains(r#""polynest-options"="no-optimize""#));
        assert!(!ir(&format!("{lto} -O3")).contains("polynest-options"));
    }
    assert!(!ir("-O3 -mllvm -polynest=force").contains("polynest-options"));
}

#[test]
fn the_manual_lists_every_option() {
    let manual = include_str!("../../docs/options.md");
    for row in TABLE {
        let line = format!("| `{}` | {} | {}", row.name, row.default_value(), row.help);
        assert!(manual.contains(&line), "docs/options.md lacks: {line}");
    }
}
