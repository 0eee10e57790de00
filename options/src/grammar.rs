//! Reading `name;name=value;no-name`.

use crate::{Options, TABLE};
use std::str::FromStr;

/// Why a list of options was rejected.
#[derive(Clone, PartialEq, Eq, Debug, thiserror::Error)]
pub enum Error {
    #[error("unknown option '{0}'; the options are {names}", names = names())]
    Unknown(String),
    #[error("bad setting '{setting}'; option '{name}' takes {values}")]
    BadValue { setting: String, name: &'static str, values: &'static str },
}

/// One option.
pub struct Row {
    pub name: &'static str,
    /// The values that it takes, in words.
    pub values: &'static str,
    pub help: &'static str,
    pub(crate) get: fn(&Options) -> String,
    pub(crate) set: fn(&mut Options, &str) -> Option<()>,
}

impl Row {
    /// The default value, as a user would write it.
    pub fn default_value(&self) -> String {
        (self.get)(&Options::default())
    }
}

impl Options {
    /// Applies settings from left to right. Blanks and empty settings are ignored.
    pub fn apply(&mut self, settings: &str) -> Result<(), Error> {
        for setting in settings.split(';').map(str::trim).filter(|setting| !setting.is_empty()) {
            let (name, value) = match (setting.split_once('='), setting.strip_prefix("no-")) {
                (Some((name, value)), _) => (name.trim(), value.trim()),
                (None, Some(name)) => (name, "off"),
                (None, None) => (setting, "on"),
            };
            let row = TABLE.iter().find(|row| row.name == name);
            let row = row.ok_or_else(|| Error::Unknown(setting.into()))?;
            (row.set)(self, value).ok_or_else(|| Error::BadValue {
                setting: setting.into(),
                name: row.name,
                values: row.values,
            })?;
        }
        Ok(())
    }
}

impl FromStr for Options {
    type Err = Error;

    fn from_str(settings: &str) -> Result<Self, Error> {
        let mut options = Self::default();
        options.apply(settings).map(|()| options)
    }
}

/// A type that an option can have. A bare `name` reads as `on`, and `no-name` as `off`.
pub(crate) trait Value: Sized {
    const VALUES: &str;
    fn read(text: &str) -> Option<Self>;
    fn show(&self) -> String;
}

impl Value for bool {
    const VALUES: &str = "on, off, true, false, 1 or 0";

    fn read(text: &str) -> Option<Self> {
        match text {
            "on" | "true" | "1" => Some(true),
            "off" | "false" | "0" => Some(false),
            _ => None,
        }
    }

    fn show(&self) -> String {
        if *self { "on" } else { "off" }.into()
    }
}

impl Value for u64 {
    const VALUES: &str = "a whole number";

    fn read(text: &str) -> Option<Self> {
        text.parse().ok()
    }

    fn show(&self) -> String {
        self.to_string()
    }
}

/// A path or a pattern. It is empty when the option is off.
impl Value for String {
    const VALUES: &str = "text, as in name=text";

    fn read(text: &str) -> Option<Self> {
        (text != "on").then(|| if text == "off" { "" } else { text }.into())
    }

    fn show(&self) -> String {
        if self.is_empty() { "off" } else { self }.into()
    }
}

fn names() -> String {
    TABLE.iter().map(|row| row.name).collect::<Vec<_>>().join(", ")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn later_settings_win() {
        let options = "trace;force=on; no-trace ;;optimize = 0\r\n".parse();
        assert_eq!(options, Ok(Options { force: true, optimize: false, ..Options::default() }));
    }

    #[test]
    fn an_unknown_option_lists_the_known_ones() {
        let message = "trace;tarce".parse::<Options>().unwrap_err().to_string();
        assert!(message.starts_with("unknown option 'tarce'"), "{message}");
        assert!(TABLE.iter().all(|row| message.contains(row.name)), "{message}");
    }

    #[test]
    fn a_bad_value_lists_the_good_ones() {
        assert_eq!(
            "force=maybe".parse::<Options>().unwrap_err().to_string(),
            "bad setting 'force=maybe'; option 'force' takes on, off, true, false, 1 or 0"
        );
    }

    #[test]
    fn defaults_read_back() {
        for row in TABLE {
            let setting = format!("{}={}", row.name, row.default_value());
            assert_eq!(setting.parse(), Ok(Options::default()));
        }
    }
}
