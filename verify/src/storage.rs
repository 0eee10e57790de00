//! Buffers for temporaries and for packed operands.

use crate::place::{Buffer, sets_of};
use crate::{Fault, Place, require};
use polynest_model::text::Printer;
use polynest_model::{ArrayId, Cond, Index, Layout, Op, Operator, Pack, Part, Var};

impl<'a> Place<'a> {
    pub fn enter_buffer(
        &self,
        array: ArrayId,
        layout: &'a Layout,
        parts: &[Part],
    ) -> Result<Place<'a>, Fault> {
        let temporary = array < self.scop.arrays.len() && self.scop.is_temporary(array);
        require(temporary, Fault::Malformed("a buffer is not for a temporary"))?;
        let single = self.buffers.iter().all(|buffer| buffer.array != array);
        require(single, Fault::Malformed("buffers for one temporary are nested"))?;
        self.check_layout(layout, (0..layout.extents.len()).collect())?;
        for part in parts {
            for access in self.scop.accesses(part.statement).iter().filter(|a| a.array == array) {
                let complete = access.subscripts.len() == layout.extents.len();
                require(complete, Fault::Malformed("a buffer has not one extent per subscript"))?;
                if !self.implies(&[&part.instances], &holds(layout, &access.subscripts)) {
                    return Err(Fault::Overflow(self.name(array)));
                }
            }
        }
        for dependence in self.dependences.iter().filter(|dependence| dependence.array == array) {
            let sinks = sets_of(parts, dependence.sink).map(|set| dependence.sink_in(set));
            let sinks: Vec<Cond> = sinks.collect();
            let (sources, sinks) =
                (Vec::from_iter(sets_of(parts, dependence.source)), Vec::from_iter(&sinks));
            let stay = |ends: &[&Cond], others: &[&Cond]| {
                ends.iter().all(|end| self.is_within(&[&dependence.pairs, end], others))
            };
            if !(stay(&sources, &sinks) && stay(&sinks, &sources)) {
                return Err(Fault::Escapes(self.name(array)));
            }
        }
        let mut body = self.clone();
        body.buffers.push(Buffer { array, layout, shared: false });
        Ok(body)
    }

    /// The buffer of a temporary, or `None` for an array that has memory of its own.
    pub fn buffer(&self, array: ArrayId) -> Result<Option<&Buffer<'a>>, Fault> {
        match self.buffers.iter().find(|buffer| buffer.array == array) {
            None if self.scop.is_temporary(array) => Err(Fault::NoBuffer(self.name(array))),
            buffer => Ok(buffer),
        }
    }

    /// Proves that the body may read the packed cells in place of the value.
    pub fn enter_fill(&self, pack: &Pack, parts: &[Part]) -> Result<Place<'a>, Fault> {
        let (Part { statement, instances: cells }, exprs) = (&pack.cells, &self.scop.exprs);
        // The fill reads memory, which is out of date for cells in registers.
        require(self.tile.is_none(), Fault::Malformed("a pack is within a register tile"))?;
        require(self.is_well_formed(&pack.cells), Fault::Scope("a pack"))?;
        let source = &self.scop.statements[*statement];
        let operand = exprs.reachable(source.roots()).contains(&pack.value);
        require(operand, Fault::Malformed("a packed value is no operand of its statement"))?;
        let mut operations = exprs.reachable([pack.value]).into_iter().map(|id| &exprs[id].op);
        let calls = operations.any(|op| matches!(op, Op::Apply(Operator::Library(..), _)));
        require(!calls, Fault::Malformed("a packed value calls a library function"))?;
        let (used, unused): (Vec<usize>, Vec<usize>) = (0..source.depth())
            .partition(|&depth| exprs.mentions(pack.value, &|var| var == Var::Iter(depth)));
        self.check_layout(&pack.layout, used)?;

        let name = || Printer(self.scop).expr(pack.value);
        let keep = |var| !matches!(var, Var::Iter(depth) if unused.contains(&depth));
        let shadow = cells.substitute(&|var| (!keep(var)).then(Index::default));
        let zeros = Cond::all(unused.iter().map(|&depth| Cond::zero(Index::iter(depth))));
        let readers: Vec<Cond> = sets_of(parts, *statement).cloned().collect();
        if !(self.implies(&[cells], &zeros)
            && readers.iter().all(|set| self.implies(&[set], &shadow))
            && self.is_reached(&shadow, &readers, &keep))
        {
            return Err(Fault::PackedCells(name()));
        }
        let iterators: Vec<Index> = (0..source.depth()).map(Index::iter).collect();
        if !self.implies(&[cells], &holds(&pack.layout, &iterators)) {
            return Err(Fault::Overflow(name()));
        }
        let others = cells.substitute(&Var::to_other);
        for load in exprs.loads([pack.value]) {
            self.buffer(load.array)?;
            let load = load.substitute(&Var::to_other);
            for part in parts {
                let clash = self.scop.statements[part.statement].target.meets(&load);
                if !self.is_empty(&[&clash, &part.instances, &others]) {
                    return Err(Fault::Stale(self.name(load.array)));
                }
            }
        }
        Ok(Place { filling: true, ..self.clone() })
    }

    /// Proves that cells which differ in the sorted `dimensions` get different positions.
    fn check_layout(&self, layout: &Layout, dimensions: Vec<usize>) -> Result<(), Fault> {
        let mut named: Vec<usize> = layout.extents.iter().map(|extent| extent.dimension).collect();
        named.sort_unstable();
        require(
            named == dimensions,
            Fault::Malformed("a layout does not name each dimension once"),
        )?;
        for extent in &layout.extents {
            let unknown = extent.first.mentions(&|var| !self.is_uniform(var))
                || extent.count.mentions(&|var| !(var.is_param() && self.is_uniform(var)));
            require(!unknown, Fault::Scope("an extent"))?;
        }
        let whole = layout.panel.is_none_or(|width| {
            let last = layout.extents.last();
            width > 0 && last.is_some_and(|extent| extent.count.div_exact(width).is_some())
        });
        require(whole, Fault::Malformed("a layout does not hold a whole number of panels"))
    }
}

/// When a cell lies within the extents.
pub fn holds(layout: &Layout, subscripts: &[Index]) -> Cond {
    Cond::all(layout.extents.iter().map(|extent| {
        Cond::within(&(&subscripts[extent.dimension] - &extent.first), 0, &extent.count - 1)
    }))
}
