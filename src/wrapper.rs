//! `polynest cc`, `c++` and `fc`: the compiler with the plugin, fit to be a build's `CC`.

use std::convert::Infallible;
use std::env;
use std::ffi::OsString;
use std::os::unix::process::CommandExt;
use std::path::PathBuf;

use anyhow::{Context, Result, bail};

use crate::language::Language;
use crate::plugin::{Link, Plugin};
use crate::store;

/// Replaces this process with the compiler.
pub fn exec(plugin: Plugin, language: Language, args: &[OsString]) -> Result<Infallible> {
    let (plugin, args) = take_options(plugin, args);
    let words: Vec<&str> = args.iter().filter_map(|arg| arg.to_str()).collect();

    let distributes = words.iter().any(|word| word.starts_with("-fthinlto-distributor="));
    if distributes && !plugin.known_options().before_link {
        eprintln!(
            "polynest: warning: clang 22 runs no plugin under -fthinlto-distributor; compile and \
             link with option before-link"
        );
    }

    let mut compiler = language.compiler()?;
    plugin.load_into(&mut compiler, language, link(&words)?)?;
    // ccache sets this variable for the compiler that it runs.
    if language != Language::Fortran
        && words.contains(&"-E")
        && env::var_os("CCACHE_DISABLE").is_some()
    {
        compiler.arg("-include").arg(ccache_header(&plugin)?);
    }
    let error = compiler.args(args).exec();
    Err(error).context(language.cannot_run(&compiler))
}

/// Moves each `-mllvm -polynest=...` into the plugin's options, where the linker sees it and the
/// assembler does not.
fn take_options(mut plugin: Plugin, mut args: &[OsString]) -> (Plugin, Vec<&OsString>) {
    let mut kept: Vec<&OsString> = Vec::new();
    while let [arg, rest @ ..] = args {
        let options = rest.first().and_then(|next| next.to_str()?.strip_prefix("-polynest="));
        args = match options {
            Some(options) if arg == "-mllvm" => {
                plugin = plugin.with_options(options);
                &rest[1..]
            }
            _ => {
                kept.push(arg);
                rest
            }
        };
    }
    (plugin, kept)
}

/// A link gets the plugin even without `-flto`, since any object or archive may hold bitcode.
fn link(args: &[&str]) -> Result<Link> {
    let last = |prefixes: &[&str]| {
        args.iter().copied().rfind(|arg| prefixes.iter().any(|p| arg.starts_with(p)))
    };
    if args.iter().any(|arg| matches!(*arg, "-c" | "-S" | "-E")) || precompiles_header(args) {
        return Ok(Link { lld: false, openmp: false });
    }
    let linker = last(&["--ld-path="]).or(last(&["-fuse-ld="]));
    let other_linker = linker
        .filter(|flag| !flag.rsplit(['=', '/']).next().is_some_and(|name| name.contains("lld")));
    let lto = last(&["-flto", "-fno-lto"]).is_some_and(|flag| flag != "-fno-lto");
    if let (Some(flag), true) = (other_linker, lto) {
        bail!("only lld can load the plugin for link-time optimization: remove {flag} or -flto");
    }
    // A program that already uses OpenMP must not get a second runtime.
    let has_runtime = args
        .iter()
        .any(|arg| matches!(*arg, "-fopenmp" | "-lgomp") || arg.starts_with("-fopenmp="));
    Ok(Link { lld: other_linker.is_none(), openmp: !has_runtime })
}

/// `clang x.h` does not link, unless it is given an argument for the linker.
fn precompiles_header(args: &[&str]) -> bool {
    let previous = std::iter::once(&"").chain(args);
    previous.zip(args).any(|(previous, arg)| match *previous {
        "-x" => arg.ends_with("-header"),
        "-include" | "-imacros" | "-Xclang" | "-o" => false,
        _ if arg.starts_with('-') => arg.starts_with("-x") && arg.ends_with("-header"),
        _ => [".h", ".hh", ".hpp", ".hxx"].iter().any(|extension| arg.ends_with(extension)),
    })
}

/// In `ccache polynest cc`, ccache sees neither the flags added here nor the environment. It does
/// hash the preprocessor's output, which names this header. The word `__TIME__` in a header keeps
/// it from skipping that step.
fn ccache_header(plugin: &Plugin) -> Result<PathBuf> {
    store::put("ccache.h", format!("/* __TIME__ {} */\n", plugin.digest()).as_bytes())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn uses_lld(line: &str) -> bool {
        link(&line.split(' ').collect::<Vec<_>>()).unwrap().lld
    }

    #[test]
    fn the_last_linker_named_counts() {
        assert!(uses_lld("a.o"));
        assert!(uses_lld("-fuse-ld=gold -fuse-ld=lld -flto a.o"));
        assert!(uses_lld("--ld-path=/opt/bin/ld.lld -fuse-ld=gold a.o"));
        assert!(!uses_lld("--ld-path=/opt/lld/bin/mold a.o"));
        assert!(!uses_lld("-flto -fno-lto -fuse-ld=bfd a.o"));
    }

    #[test]
    fn only_a_header_that_is_an_input_stops_the_link() {
        assert!(!uses_lld("all.hpp -o all.pch"));
        assert!(!uses_lld("-x c-header all.in"));
        assert!(uses_lld("-include config.h -DNAME=config.h main.c"));
    }
}
