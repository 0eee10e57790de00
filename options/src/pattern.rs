//! An option that selects names.

use crate::grammar::Value;
use regex_lite::Regex;

/// A regular expression that may match anywhere in a name, or nothing.
#[derive(Clone, Default, Debug)]
pub struct Pattern(Option<Regex>);

impl Pattern {
    /// `None` if the option is off.
    pub fn matches(&self, name: &str) -> Option<bool> {
        self.0.as_ref().map(|pattern| pattern.is_match(name))
    }
}

impl Value for Pattern {
    const VALUES: &str = "a regular expression, as in name=^kernel";

    fn read(text: &str) -> Option<Self> {
        let text = String::read(text)?;
        (!text.is_empty()).then(|| Regex::new(&text)).transpose().ok().map(Pattern)
    }

    fn show(&self) -> String {
        self.0.as_ref().map_or("off", Regex::as_str).into()
    }
}

impl PartialEq for Pattern {
    fn eq(&self, other: &Self) -> bool {
        self.show() == other.show()
    }
}

impl Eq for Pattern {}
