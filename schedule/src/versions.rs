//! A second plan for short loops, which fill no large tile and repay no packing.

use super::*;

impl Planner<'_> {
    /// Puts a plan for a short vector loop beside the general one, where the two would differ.
    pub(crate) fn with_short_version(&self, general: Node) -> Planned {
        let whole = self.whole();
        let Some((iterator, lanes)) = self.wide_loop(whole.main().statement) else {
            return Ok(general);
        };
        let range = self.solver.range(
            &[(&iterator.into(), &whole.main().instances)],
            &whole.context,
            &Var::is_param,
        );
        let is_short = range.map(|(first, last)| {
            self.solver.simplify(&Cond::lt(last - first, 3 * lanes), &whole.context)
        });
        let Some(is_short @ Cond::NonNegative(_)) = is_short else { return Ok(general) };
        let planner = Planner::new(
            self.scop,
            self.target,
            self.tuning,
            self.solver,
            whole.context.and(&is_short),
        );
        let short = planner.guarded(planner.whole(), &|work| planner.plan(work))?;
        self.note("a version for short rows".into());
        Ok(Node::If(is_short, Box::new(short), Box::new(general)))
    }
}
