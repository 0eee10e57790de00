//! Gathers options from their sources, and carries them from the compiler to the linker.

use polynest_llvm::Function;
use polynest_options::{Options, VARIABLE};
use std::env;

/// The function attribute that holds the options given at compile time.
const ATTRIBUTE: &str = "polynest-options";

/// The options that a user gave, with their spelling.
#[derive(Clone)]
pub struct Settings {
    pub options: Options,
    text: Vec<String>,
}

impl Settings {
    /// Reads the environment, then LLVM's command line, then a pass's parameters. The last wins.
    pub fn gather(parameters: &str) -> Result<Self, String> {
        let variable = env::var_os(VARIABLE).unwrap_or_default();
        let mut settings = Self { options: Options::default(), text: Vec::new() };
        settings.add(VARIABLE, &variable.to_string_lossy())?;
        for value in polynest_llvm::flag_values() {
            settings.add("-polynest", &value)?;
        }
        settings.add("pass parameters", parameters)?;
        Ok(settings)
    }

    /// Turns optimization off, here and at the link.
    pub fn forbid_optimization(&mut self) {
        self.options.optimize = false;
        self.text.push("no-optimize".into());
    }

    /// Stores the settings in a function for the link, and returns whether there were any.
    pub fn record(&self, function: Function) -> bool {
        if !self.text.is_empty() {
            function.set_string_attribute(ATTRIBUTE, &self.text.join(";"));
        }
        !self.text.is_empty()
    }

    /// The options for one function: those recorded when it was compiled win over today's.
    pub fn of(&self, function: Function) -> Result<Options, String> {
        let mut settings = self.clone();
        if let Some(recorded) = function.string_attribute(ATTRIBUTE) {
            settings.add("the options recorded at compile time", &recorded)?;
        }
        Ok(settings.options)
    }

    fn add(&mut self, source: &str, text: &str) -> Result<(), String> {
        self.options.apply(text).map_err(|error| format!("in {source}: {error}"))?;
        self.text.extend((!text.is_empty()).then(|| text.into()));
        Ok(())
    }
}
