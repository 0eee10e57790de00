//! The option table. A new option is one row here and one in `docs/options.md`.

use crate::Pattern;
use crate::grammar::{Row, Value};

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Schedule {
    Dynamic,
    Static,
}

impl Value for Schedule {
    const VALUES: &str = "dynamic or static";

    fn read(text: &str) -> Option<Self> {
        [Self::Dynamic, Self::Static].into_iter().find(|schedule| schedule.show() == text)
    }

    fn show(&self) -> String {
        format!("{self:?}").to_lowercase()
    }
}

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
    "only" only: Pattern = Pattern::default(),
        "Optimize only functions whose name matches this regular expression";
    "skip" skip: Pattern = Pattern::default(),
        "Leave functions alone whose name matches this regular expression";
    "any-level" any_level: bool = false,
        "Optimize at -O1, -Os and -Oz too, and in functions marked for size";
    "before-link" before_link: bool = false,
        "Under ThinLTO, optimize while compiling, for links that cannot load the plugin";
    "force" force: bool = false,
        "Transform whatever is legal, ignoring profitability and the guard's work threshold";
    "parallel" parallel: bool = false,
        "Run outer tile loops on the OpenMP runtime";
    "schedule" schedule: Schedule = Schedule::Dynamic,
        "How threads share a loop: in chunks as they become free, or in equal parts";
    "trace" trace: bool = false,
        "Make the program print at exit how often each optimized nest ran, and why not";
    "time" time: bool = false,
        "Make the program print at exit how long each nest with a model took";
    "compare" compare: bool = false,
        "Run each optimized nest both ways, and make the program print at exit what differed";
    "export" export: String = String::new(),
        "Write each nest, with its model and plan, to a JSON file in this folder";
    "export-jscop" export_jscop: String = String::new(),
        "Write each nest that has a model to a JSCoP file in this folder";
    "import-jscop" import_jscop: String = String::new(),
        "Follow the schedules of the JSCoP files in this folder";
    "schedule-file" schedule_file: String = String::new(),
        "Follow the schedules in this file";
    "canonicalize" canonicalize: bool = true,
        "Put loop nests into a regular form before inlining";
    "inliner" inliner: bool = false,
        "Inline during canonicalization";
    "delay-phi-folding" delay_phi_folding: bool = false,
        "Hoist common code before canonicalization folds phi operands";
    "fusion" fusion: bool = true,
        "Run statements together where they share data";
    "tile-rows" tile_rows: u64 = 0,
        "Rows in a register tile; 0 lets the planner choose";
    "tile-vectors" tile_vectors: u64 = 0,
        "Vectors in each row of a register tile; 0 lets the planner choose";
    "stream-tile" stream_tile: u64 = 0,
        "Cache tile along the streamed loop; 0 lets the planner choose";
    "vector-tile" vector_tile: u64 = 0,
        "Cache tile across the streamed or time loop; 0 lets the planner choose";
    "time-tile" time_tile: u64 = 0,
        "Time steps in a stencil tile; 0 lets the planner choose";
    "isl-max-coefficient" isl_max_coefficient: u64 = 16,
        "Largest coefficient that isl's scheduler may use";
    "isl-max-constant" isl_max_constant: u64 = 32,
        "Largest shift that isl's scheduler may use";
    "isl-maximize-bands" isl_maximize_bands: bool = false,
        "Make isl's scheduler prefer deep bands to fusion";
    "isl-whole-component" isl_whole_component: bool = true,
        "Make isl's scheduler treat connected statements at once, not cluster by cluster";
    "l1-cache" l1_cache: u64 = 0,
        "First-level data cache in KiB; 0 takes it from the target processor";
    "l2-cache" l2_cache: u64 = 0,
        "Second-level cache in KiB; 0 takes it from the target processor";
    "max-depth" max_depth: u64 = 10,
        "Limit on the loop depth of a nest, at most 15";
    "max-instructions" max_instructions: u64 = 4000,
        "Limit on the IR instructions in a nest";
    "max-statements" max_statements: u64 = 48,
        "Limit on the statements in a model";
    "max-params" max_params: u64 = 24,
        "Limit on the sizes and offsets in a model";
    "max-operations" max_operations: u64 = 10000000,
        "Limit on the work of lifting, planning and checking a nest";
    "max-emitted" max_emitted: u64 = 20000,
        "Limit on the instructions generated for a nest";
}
