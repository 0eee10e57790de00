//! The option table. A new option is one row here and one in `docs/options.md`.

use crate::grammar::{Row, Value};

/// Makes the struct and the table from rows `"name" field: Type = default, "help";`.
macro_rules! options {
    ($($name:literal $field:ident: $type:ty = $default:expr, $help:literal;)*) => {
        /// The value of every option.
        #[derive(Clone, PartialEq, Eq, Debug)]
        pub struct Options {
            $(#[doc = $help] pub $field: $type,)*
        }

        impl Default for Options {
            fn default() -> Self {
                Self { $($field: $default,)* }
            }
        }

        /// Every option, in the order of the manual.
        pub const TABLE: &[Row] = &[$(Row {
            name: $name,
            values: <$type as Value>::VALUES,
            help: $help,
            get: |options| options.$field.show(),
            set: |options, text| Value::read(text).map(|value| options.$field = value),
        },)*];
    };
}

options! {
    "optimize" optimize: bool = true,
        "Optimize loop nests";
    "any-level" any_level: bool = false,
        "Optimize at -O1, -Os and -Oz too, and in functions marked for size";
    "before-link" before_link: bool = false,
        "Under ThinLTO, optimize while compiling, for links that cannot load the plugin";
    "force" force: bool = false,
        "Transform whatever is legal, ignoring profitability and the guard's work threshold";
    "parallel" parallel: bool = false,
        "Run outer tile loops on the OpenMP runtime";
    "trace" trace: bool = false,
        "Make the program print at exit how often each optimized nest ran, and why not";
    "canonicalize" canonicalize: bool = true,
        "Put loop nests into a regular form before inlining";
    "inliner" inliner: bool = false,
        "Inline during canonicalization";
    "delay-phi-folding" delay_phi_folding: bool = false,
        "Hoist common code before canonicalization folds phi operands";
}
