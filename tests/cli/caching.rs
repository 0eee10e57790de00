//! ccache, in front of the command and behind it.

use std::fs;

use crate::common::{self, Sandbox, run};
use crate::with_product;

/// Compiles the example and returns the number of cache hits so far.
fn hits_after(sandbox: &Sandbox, line: &str, environment: &[(&str, &str)]) -> u32 {
    let in_cache = |line: &str| {
        let mut command = sandbox.command(line);
        command.env_remove("CCACHE_DISABLE").env("CCACHE_DIR", sandbox.path("ccache"));
        // Files made a moment ago would otherwise keep ccache out of its direct mode, which is the
        // one at risk.
        run(command
            .env("CCACHE_SLOPPINESS", "include_file_mtime,include_file_ctime")
            .envs(environment.iter().copied()))
    };
    in_cache(&format!("{line} -O3 -Werror -c product.c"));
    let statistics = in_cache("ccache --print-stats").stdout;
    let counters = statistics.lines().filter_map(|line| line.split_once('\t'));
    counters
        .filter(|(name, _)| name.ends_with("_cache_hit"))
        .map(|(_, count)| count.parse::<u32>().unwrap())
        .sum()
}

fn hits_only_when_nothing_changed(line: &str, compiler: &str) {
    let sandbox = with_product();
    let mut newer = fs::read(common::plugin()).unwrap();
    newer.push(0);
    fs::write(sandbox.path("newer.so"), newer).unwrap();

    let hits = |variable, value| {
        hits_after(&sandbox, line, &[("POLYNEST_CC", compiler), (variable, value)])
    };
    assert_eq!(hits("POLYNEST_OPTIONS", ""), 0);
    assert_eq!(hits("POLYNEST_OPTIONS", ""), 1);
    assert_eq!(hits("POLYNEST_OPTIONS", "trace"), 1);
    assert_eq!(hits("POLYNEST_PLUGIN", "newer.so"), 1);
    assert_eq!(hits("POLYNEST_OPTIONS", "trace"), 2);
}

#[test]
fn in_front_of_the_command() {
    hits_only_when_nothing_changed("ccache polynest cc", "clang-22");
}

#[test]
fn behind_the_command() {
    hits_only_when_nothing_changed("polynest cc", "ccache clang-22");
}
