//! Function names as the source spells them.

use cpp_demangle::{DemangleOptions, Symbol};

pub fn demangle(symbol: &str) -> String {
    let rust = || rustc_demangle::try_demangle(symbol).ok().map(|name| format!("{name:#}"));
    let options = DemangleOptions::new().no_params().no_return_type();
    let cxx = || {
        Symbol::new(symbol.starts_with("_Z").then_some(symbol)?)
            .ok()?
            .demangle_with_options(&options)
            .ok()
    };
    fortran(symbol).or_else(rust).or_else(cxx).unwrap_or_else(|| symbol.into())
}

/// flang writes `_Q`, then each scope in lower case after a capital that gives its kind.
fn fortran(symbol: &str) -> Option<String> {
    let scopes = symbol.strip_prefix("_Q")?.split(|c: char| c.is_ascii_uppercase());
    Some(scopes.filter(|scope| !scope.is_empty()).collect::<Vec<_>>().join("::"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_language_gets_its_names_back() {
        assert_eq!(demangle("f"), "f");
        assert_eq!(demangle("_ZN4grid4stepEPdi"), "grid::step");
        assert_eq!(demangle("_QMadvectionPkernel"), "advection::kernel");
        assert_eq!(demangle("_ZN5dense6kernel17h0123456789abcdefE"), "dense::kernel");
    }
}
