//! Register tiles, the cells that they keep, and the runs at the leaves.

use crate::place::sets_of;
use crate::storage::holds;
use crate::{Breach, Dependence, Fault, Place, require};
use polynest_model::{Access, Axis, Cond, Index, Kept, Part, Run, Shape, StatementId, Tile, Var};

impl<'a> Place<'a> {
    pub fn enter_tile(&self, tile: &'a Tile, parts: &[Part]) -> Result<Place<'a>, Fault> {
        require(self.tile.is_none(), Fault::Malformed("register tiles are nested"))?;
        let Shape { rows, vectors, lanes } = tile.shape;
        require(rows.min(vectors).min(lanes) >= 1, Fault::Malformed("a register tile is empty"))?;
        let body = Place { tile: Some(tile), ..self.clone() };
        for &Part { statement, ref instances } in parts {
            let slot = body.slot(statement);
            let unknown = slot.iter().any(|i| i.mentions(&|var| !self.is_bound(var, statement)));
            require(!unknown, Fault::Scope("a row or lane"))?;
            let fits = tile.shape.bounds().substitute(&at_slot(&slot));
            require(self.implies(&[instances], &fits), Fault::Missed(statement))?;
        }
        Ok(body)
    }

    pub fn enter_keep(&self, cells: &'a [Kept], parts: &[Part]) -> Result<Place<'a>, Fault> {
        require(self.tile.is_some(), Fault::Malformed("registers are kept outside a tile"))?;
        let mut body = self.clone();
        for kept in cells {
            let Kept { cell, mask, .. } = kept;
            let unknown = |var| self.is_unknown_in_slot(var);
            require(
                !cell.mentions(&unknown) && !mask.mentions(&unknown),
                Fault::Scope("a register"),
            )?;
            let mut accesses = (0..self.scop.statements.len()).flat_map(|s| self.scop.accesses(s));
            let named = accesses
                .any(|a| a.array == cell.array && a.subscripts.len() == cell.subscripts.len());
            require(named, Fault::Malformed("a register holds no cell of an array"))?;

            let active = self.active(mask);
            let earlier = Cond::precedes(&[Var::Row.into(), Var::Lane.into()], &second_slot());
            if !self.avoids(cell, &active.and(earlier), kept)
                || !self.shares.iter().all(|shares| self.avoids(&shares.cell, &Cond::TRUE, kept))
                || !body.kept.iter().all(|other| self.avoids(cell, &active, other))
            {
                return Err(Fault::Aliased(self.name(cell.array)));
            }
            match self.buffer(cell.array)? {
                // Nobody can see a thread's own cell being loaded and stored back.
                Some(buffer) if !buffer.shared => {
                    let inside = buffer.layout.extents.len() == cell.subscripts.len()
                        && self.implies(&[&active], &holds(buffer.layout, &cell.subscripts));
                    require(inside, Fault::Overflow(self.name(cell.array)))?;
                }
                _ => {
                    let touches = self.sure_touches(kept, parts);
                    let touched = self.is_reached(&active, &touches, &|var| !var.is_iter());
                    require(touched, Fault::Speculated(self.name(cell.array)))?;
                }
            }
            body.kept.push(kept);
        }
        Ok(body)
    }

    pub fn check_run(
        &self,
        run: &Run,
        parts: &[Part],
        pending: &[Dependence],
    ) -> Result<(), Fault> {
        let &Run { statement, ref iterators, ref mask } = run;
        let depth = self.scop.statements.get(statement).map(|source| source.depth());
        require(depth == Some(iterators.len()), Fault::Malformed("a run fits no statement"))?;
        let unknown = |var| self.is_unknown_in_slot(var);
        let unknown = mask.mentions(&unknown) || iterators.iter().any(|i| i.mentions(&unknown));
        require(!unknown, Fault::Scope("a run"))?;

        // Each instance runs in its own slot...
        let slot = self.slot(statement);
        let itself = iterators.iter().enumerate().map(|(d, i)| Cond::equal(Index::iter(d), i));
        let runs = mask.and(Cond::all(itself)).substitute(&at_slot(&slot));
        for part in parts {
            let runs = if part.statement == statement { &runs } else { &Cond::FALSE };
            require(self.implies(&[&part.instances], runs), Fault::Missed(part.statement))?;
        }
        // ...and each active slot runs an instance whose slot it is.
        let active = self.active(mask);
        let sets: Vec<Cond> = sets_of(parts, statement).map(|s| s.at(iterators)).collect();
        require(self.is_within(&[&active], &Vec::from_iter(&sets)), Fault::Extra(statement))?;
        let own = in_slot(&slot).at(iterators);
        require(self.implies(&[&active], &own), Fault::Repeated(statement))?;

        for dependence in pending {
            self.forbid(dependence, &Cond::TRUE, Breach::Lockstep)?;
        }
        if self.filling {
            return Ok(());
        }
        self.scop.accesses(statement).iter().try_for_each(|access| {
            self.buffer(access.array)?;
            self.check_access(&access.at(iterators), &active)
        })
    }

    /// Proves that an access finds its cell's current value, in a register or in memory.
    fn check_access(&self, access: &Access, active: &Cond) -> Result<(), Fault> {
        for kept in &self.kept {
            if kept.cell == *access {
                if !self.implies(&[active], &kept.mask) {
                    return Err(Fault::Unloaded(self.name(access.array)));
                }
            } else if !self.avoids(access, active, kept) {
                return Err(Fault::Aliased(self.name(access.array)));
            }
        }
        Ok(())
    }

    /// Whether an access, in the slots where it is `active`, misses the kept cells of all slots.
    fn avoids(&self, access: &Access, active: &Cond, kept: &Kept) -> bool {
        let second = second_slot();
        access.array != kept.cell.array
            || self.is_empty(&[
                &access.meets(&kept.cell.substitute(&at_slot(&second))),
                active,
                &self.active(&kept.mask).substitute(&at_slot(&second)),
            ])
    }

    /// The instances, with their slots, whose accesses show that the kept cell may be moved.
    fn sure_touches(&self, kept: &Kept, parts: &[Part]) -> Vec<Cond> {
        let mut touches = Vec::new();
        for part in parts {
            let source = &self.scop.statements[part.statement];
            let mut accesses = Vec::from_iter(source.when.is_none().then_some(&source.target));
            if kept.conditional {
                accesses.extend(self.scop.sure_reads(part.statement));
            }
            for access in accesses.iter().filter(|access| access.array == kept.cell.array) {
                let slot = in_slot(&self.slot(part.statement));
                touches.push(Cond::all([part.instances.clone(), slot, access.meets(&kept.cell)]));
            }
        }
        touches
    }

    /// The row and lane of a statement's instances.
    fn slot(&self, statement: StatementId) -> Slot {
        let value = |axis: &Axis| axis.get(&statement).cloned().unwrap_or_default();
        self.tile.map_or_else(Slot::default, |tile| [value(&tile.row), value(&tile.lane)])
    }

    /// The slots at which a mask holds.
    fn active(&self, mask: &Cond) -> Cond {
        self.tile
            .map_or(Shape::SCALAR, |tile| tile.shape)
            .bounds()
            .and(self.solver.without_cases(mask))
    }

    fn is_unknown_in_slot(&self, var: Var) -> bool {
        !var.is_lane() && !self.is_uniform(var)
    }
}

/// A row and a lane.
type Slot = [Index; 2];

fn second_slot() -> Slot {
    [Var::Other(0).into(), Var::Other(1).into()]
}

fn in_slot([row, lane]: &Slot) -> Cond {
    Cond::equal(Var::Row, row).and(Cond::equal(Var::Lane, lane))
}

fn at_slot([row, lane]: &Slot) -> impl Fn(Var) -> Option<Index> {
    move |var| match var {
        Var::Row => Some(row.clone()),
        Var::Lane => Some(lane.clone()),
        _ => None,
    }
}
