use std::process::ExitCode;

static PLUGIN: &[u8] = include_bytes!(env!("POLYNEST_BUILT_PLUGIN"));

fn main() -> ExitCode {
    polynest_cli::run(PLUGIN).unwrap_or_else(|error| {
        eprintln!("polynest: error: {error:#}");
        ExitCode::FAILURE
    })
}
