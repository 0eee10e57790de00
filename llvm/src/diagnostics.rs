//! Remarks, warnings and errors, through the host's own channels.

use crate::shim::*;
use crate::{Analyses, Block, Location};
use std::ffi::CStr;

/// The name that `-Rpass=` matches.
const PASS: &CStr = c"polynest";

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum RemarkKind {
    Passed,
    Missed,
    Analysis,
}

impl<'m> Analyses<'m> {
    /// Whether the user asked for any of our remarks, on the terminal or in a record.
    pub fn wants_remarks(&self) -> bool {
        // SAFETY: the module is alive.
        unsafe { polynest_wants_remarks(self.module.0, PASS.as_ptr()) }
    }

    /// Emits a remark about `block`. `name` identifies its sort in optimization records.
    pub fn remark(
        &self,
        kind: RemarkKind,
        name: &str,
        message: &str,
        block: Block<'m>,
        location: Option<Location<'m>>,
    ) {
        let kind = match kind {
            RemarkKind::Passed => PolynestRemarkKind::PolynestPassed,
            RemarkKind::Missed => PolynestRemarkKind::PolynestMissed,
            RemarkKind::Analysis => PolynestRemarkKind::PolynestAnalysis,
        };
        let location = location.map_or(std::ptr::null_mut(), |location| location.0);
        // SAFETY: the handles are alive, and the remark is consumed before the call returns.
        unsafe {
            polynest_remark(kind, PASS.as_ptr(), name.into(), message.into(), block.0, location)
        }
    }

    /// Makes the compilation fail. The pass goes on.
    pub fn error(&self, message: &str) {
        self.diagnose(true, message);
    }

    pub(crate) fn diagnose(&self, is_error: bool, message: &str) {
        let message = format!("polynest: {message}");
        // SAFETY: the module is alive, and the message is consumed before the call returns.
        unsafe { polynest_diagnose(self.module.0, is_error, message.as_str().into()) }
    }
}
