//! The Debian package and `cargo install`. Each must work from a folder with no checkout in it.

use crate::common::{self, Sandbox, assert_contains, fail, run};
use crate::with_product;

/// Uses an installed command that has to write out its own plugin.
fn check_command(sandbox: &Sandbox, compiler: &str) {
    let compile = |flags: &str| {
        let mut command = sandbox.command(&format!("{compiler} -O3 {flags} product.c"));
        command.env("XDG_DATA_HOME", sandbox.path("data")).env_remove("POLYNEST_PLUGIN");
        command
    };
    assert_contains(
        &run(&mut compile("-flto=thin -Wl,--lto-debug-pass-manager")).stderr,
        "polynest-optimize",
    );
    assert_contains(&sandbox.run("./a.out 20").stdout, "hash ");
    assert_contains(&fail(compile("-c").env("POLYNEST_CC", "clang-19")), "LLVM 22");
}

#[test]
fn the_debian_package_works() {
    let sandbox = with_product();
    run(common::command(format!("{}/packaging/build-deb", common::ROOT))
        .arg(sandbox.path(""))
        .arg(common::POLYNEST));
    sandbox.run("sh -c 'dpkg-deb --extract polynest_*.deb root'");
    check_command(&sandbox, "root/usr/bin/polynest-cc");

    let config = "--config=root/usr/lib/polynest/polynest.cfg -O3 -flto=thin -Werror";
    sandbox.run(&format!("clang-22 {config} -c product.c"));
    let link = sandbox.run(&format!("clang-22 {config} product.o -Wl,--lto-debug-pass-manager"));
    assert_contains(&link.stderr, "polynest-optimize");

    sandbox.copy("examples/cmake", "project");
    let mut cmake = sandbox.command("cmake -L -S project -B build -DCMAKE_C_COMPILER=clang-22");
    let variables = run(cmake.env("CMAKE_PREFIX_PATH", sandbox.path("root/usr"))).stdout;
    assert_contains(&variables, "root/usr/bin/polynest");
}

#[test]
#[ignore = "compiles the last commit from scratch"]
fn cargo_install_works() {
    let sandbox = with_product();
    run(sandbox.command("git clone --quiet").arg(common::ROOT).arg("checkout"));
    let url = format!("file://{}", sandbox.path("checkout").display());
    let mut install = sandbox.command("cargo install --locked --debug --root root polynest --git");
    run(install.arg(url).env("CARGO_PROFILE_DEV_DEBUG", "false"));
    sandbox.run("rm -rf checkout");
    check_command(&sandbox, "root/bin/polynest cc");
}
