//! Compares the output of the plugin's builds with that of the plain build.

use anyhow::Result;

use super::Settings;
use super::build::Builder;
use super::entrant::Entrant;
use super::program::Program;
use super::row::Agreement;
use super::variant::Variant;

/// What the plugin's builds must print.
pub struct Judge {
    expected: String,
    /// Whether -O3 always prints the same.
    is_stable: bool,
    /// Whether timed builds may round otherwise, so that only traced ones count.
    rounds_freely: bool,
}

impl Judge {
    /// -O3 is the first peer.
    pub fn new(
        builder: &Builder,
        settings: &Settings,
        program: &Program,
        peers: &[Entrant],
        notes: &mut Vec<String>,
    ) -> Result<Judge> {
        let mut expected = peers[0].runs[0].results.clone();
        let is_stable = peers[0].always_gave(&expected);
        let rounds_freely = !program.language.exact_rounding_flags().is_empty();
        if rounds_freely {
            let binary = builder.fresh(program, Variant::Exact)?;
            let mut exact = Entrant::new(builder, settings, Variant::Exact, binary)?;
            exact.run(settings)?;
            exact.remember(builder)?;
            expected = exact.runs.swap_remove(0).results;
        } else if is_stable {
            let differs =
                |p: &&Entrant| p.variant != Variant::OpenBlas && !p.always_gave(&expected);
            let names = peers.iter().filter(differs).map(|peer| peer.variant.name());
            notes.extend(
                names.map(|name| format!("{name} gave other output than {}", settings.baseline())),
            );
        }
        Ok(Judge { expected, is_stable, rounds_freely })
    }

    pub fn compare(&self, timed: &Entrant, traced_results: &str) -> Agreement {
        let is_same = self.rounds_freely || timed.always_gave(&self.expected);
        match (self.is_stable, is_same && traced_results == self.expected) {
            (false, _) => Agreement::Unstable,
            (true, true) => Agreement::Same,
            (true, false) => Agreement::Differs,
        }
    }
}
