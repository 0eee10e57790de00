//! Reads the `//@` lines of a test program. `main.rs` says what they mean.

use anyhow::{Context, Result, bail, ensure};

#[derive(Default)]
pub struct Directives {
    pub flags: Vec<String>,
    pub marches: Vec<String>,
    pub options: Vec<String>,
    pub environment: Vec<(String, String)>,
    pub compile_only: bool,
    pub expectations: Vec<Expectation>,
}

#[derive(Debug)]
pub enum Expectation {
    Fast(String),
    Original(String),
    NeverFast(String),
    NeverOriginal(String),
    Failed(String),
    Remark(String),
    NoRemark(String),
}

impl Expectation {
    pub fn is_about_remarks(&self) -> bool {
        matches!(self, Expectation::Remark(_) | Expectation::NoRemark(_))
    }
}

impl Directives {
    pub fn parse(program: &str) -> Result<Directives> {
        let mut directives = Directives::default();
        for (number, line) in
            (1..).zip(program.trim_start_matches('\u{feff}').lines().map(str::trim))
        {
            if let Some(directive) = line.strip_prefix("//@").or(line.strip_prefix("!@")) {
                directives.add(directive, program).with_context(|| format!("line {number}"))?;
            }
        }
        if directives.marches.is_empty() {
            directives.marches.push("native".to_owned());
        }
        if directives.options.is_empty() {
            directives.options.push(String::new());
        }
        let needs_run = !directives.expectations.iter().all(Expectation::is_about_remarks);
        ensure!(
            !(directives.compile_only && needs_run),
            "a program that does not run takes no branch"
        );
        Ok(directives)
    }

    fn add(&mut self, directive: &str, program: &str) -> Result<()> {
        let (name, value) = directive.split_once(':').unwrap_or((directive, ""));
        let (name, value) = (name.trim(), value.trim());
        ensure!(
            value.is_empty() == (name == "compile-only"),
            "`compile-only` takes no value, and the others need one"
        );
        let words = value.split_whitespace().map(str::to_owned);
        // A misspelled name would satisfy `never-fast`.
        let mut each_function = |expectation: fn(String) -> Expectation| {
            for function in words.clone() {
                let is_code = |line: &&str| !line.contains("//@") && !line.contains("!@");
                let stem = function.trim_end_matches('_');
                ensure!(
                    program.lines().filter(is_code).any(|line| line.contains(stem)),
                    "there is no `{function}`"
                );
                self.expectations.push(expectation(function));
            }
            Ok(())
        };
        match name {
            "fast" => each_function(Expectation::Fast)?,
            "original" => each_function(Expectation::Original)?,
            "never-fast" => each_function(Expectation::NeverFast)?,
            "never-original" => each_function(Expectation::NeverOriginal)?,
            "failed" => self.expectations.push(Expectation::Failed(value.to_owned())),
            "remark" => self.expectations.push(Expectation::Remark(value.to_owned())),
            "no-remark" => self.expectations.push(Expectation::NoRemark(value.to_owned())),
            "flags" => self.flags.extend(words),
            "march" => self.marches.extend(words),
            "options" => self
                .options
                .extend(words.map(|list| if list == "default" { String::new() } else { list })),
            "compile-only" => self.compile_only = true,
            "env" => {
                for word in words {
                    let (variable, value) = word.split_once('=').context("expected NAME=value")?;
                    self.environment.push((variable.to_owned(), value.to_owned()));
                }
            }
            _ => bail!("unknown directive `{name}`"),
        }
        Ok(())
    }
}
