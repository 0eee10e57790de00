//! JSCoP, Polly's exchange format: domains, accesses and schedules in isl's notation, in JSON.

mod foreign;
mod own;

pub use foreign::Model;
pub(crate) use own::statements;

use serde::{Deserialize, Serialize};
use std::path::Path;

/// The version in the files that we write. Polly's have none.
const VERSION: u32 = 1;

/// The fields are in the order that Polly writes them.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Jscop {
    #[serde(default)]
    pub arrays: Vec<Array>,
    pub context: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub location: Option<String>,
    #[serde(default)]
    pub name: String,
    pub statements: Vec<Statement>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub version: Option<u32>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Array {
    pub name: String,
    /// Polly's own keys that we have no use for, and our `source`: the name in the program.
    #[serde(flatten)]
    pub more: serde_json::Map<String, serde_json::Value>,
    #[serde(default)]
    pub sizes: Vec<String>,
    #[serde(rename = "type")]
    pub element: String,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Statement {
    pub accesses: Vec<Access>,
    pub domain: String,
    pub name: String,
    pub schedule: String,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Access {
    pub kind: Kind,
    pub relation: String,
}

#[derive(Clone, Copy, PartialEq, Debug, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Kind {
    Read,
    Write,
}

impl Jscop {
    /// The error names the file.
    pub fn read(path: &Path) -> Result<Jscop, String> {
        let name = path.display();
        let bytes = std::fs::read(path).map_err(|error| format!("cannot read {name}: {error}"))?;
        Jscop::parse(&bytes).map_err(|error| format!("{name}: {error}"))
    }

    pub fn parse(bytes: &[u8]) -> Result<Jscop, String> {
        let file: Jscop = serde_json::from_str(&crate::decode(bytes))
            .map_err(|error| format!("not a JSCoP file: {error}"))?;
        match file.version {
            None | Some(VERSION) => Ok(file),
            Some(other) => {
                Err(format!("it has version {other}, and this polynest reads {VERSION}"))
            }
        }
    }

    pub fn text(&self) -> String {
        serde_json::to_string_pretty(self).expect("the keys are strings") + "\n"
    }
}
