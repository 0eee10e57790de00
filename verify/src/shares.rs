//! Reductions in which each row and lane has a share of its own.

use crate::{Dependence, Fault, Place, require};
use polynest_model::{Part, Shares};

impl<'a> Place<'a> {
    /// Proves that the body touches the cell only to fold values into it, all in one way. Returns
    /// the pairs that still need an order.
    pub fn enter_shares(
        &self,
        shares: &'a Shares,
        parts: &[Part],
        pending: &[Dependence],
    ) -> Result<(Place<'a>, Vec<Dependence>), Fault> {
        let Shares { cell, statements } = shares;
        require(self.tile.is_none(), Fault::Malformed("shares are within a register tile"))?;
        require(!cell.mentions(&|var| !self.is_uniform(var)), Fault::Scope("a reduction's cell"))?;
        let is_sound = |&id: &usize| {
            id < self.scop.statements.len()
                && self.scop.commute(statements[0], id)
                && self.scop.statements[id].target.subscripts.len() == cell.subscripts.len()
                && self.shares.iter().all(|outer| !outer.statements.contains(&id))
        };
        let is_reduction = !statements.is_empty() && statements.iter().all(is_sound);
        require(is_reduction, Fault::Malformed("shares are not of one reduction"))?;
        self.buffer(cell.array)?;
        for Part { statement, instances } in parts {
            let accesses = self.scop.accesses(*statement);
            let is_right = accesses.iter().all(|&access| {
                if statements.contains(statement) && access == accesses[0] {
                    self.implies(&[instances], &access.meets(cell))
                } else {
                    self.is_empty(&[instances, &access.meets(cell)])
                }
            });
            require(is_right, Fault::Aliased(self.name(cell.array)))?;
        }
        let is_settled = |pair: &&Dependence| {
            pair.commutes && statements.contains(&pair.source) && statements.contains(&pair.sink)
        };
        let mut body = self.clone();
        body.shares.push(shares);
        Ok((body, pending.iter().filter(|pair| !is_settled(pair)).cloned().collect()))
    }
}
