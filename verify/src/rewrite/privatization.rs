//! An array of which each outer iteration has a copy.

use super::Comparison;
use crate::{Fault, require};
use polynest_model::{Access, Base, Cond, Index, Op, Privatization, Statement, Var};

impl Comparison<'_> {
    pub(super) fn privatization(&self, privatization: &Privatization) -> Result<(), Fault> {
        let &Privatization { array, depth } = privatization;
        let temporary = self.before.arrays.len();
        let storage = &self.after.arrays[temporary];
        require(
            storage.base == Base::Temporary
                && self.before.arrays.get(array).is_some_and(|own| own.element == storage.element),
            Fault::Malformed("private copies are not a temporary of the array's type"),
        )?;
        let private = |access: &Access| {
            if access.array != array {
                return access.clone();
            }
            let outer = (0..depth).map(Index::iter);
            Access::new(temporary, outer.chain(access.subscripts.iter().cloned()).collect())
        };

        let (moves, others): (Vec<_>, Vec<_>) =
            self.after.statements.iter().partition(|statement| statement.target.array == array);
        let mut reads = Vec::new();
        for (id, (before, after)) in self.counterparts(others.into_iter())? {
            require(after.domain == before.domain, Fault::Changed("a domain"))?;
            require(after.target == private(&before.target), Fault::Changed("a target"))?;
            self.same_values(before, after, &|op| match op {
                Op::Load(access) => Op::Load(private(access)),
                op => op.clone(),
            })?;
            let cells = self.before.reads(id).into_iter().filter(|cell| cell.array == array);
            reads.extend(cells.map(|cell| (before, cell)));
        }
        for &statement in &moves {
            let value = &self.exprs()[statement.value];
            let is_move = value.op == Op::Load(private(&statement.target))
                && value.args.is_empty()
                && value.ty == storage.element
                && statement.when.is_none();
            require(is_move, Fault::Changed("a final value"))?;
            reads.push((statement, &statement.target));
        }

        let writers: Vec<_> =
            self.before.statements.iter().filter(|writer| writer.target.array == array).collect();
        let users: Vec<_> = reads.iter().map(|read| read.0).chain(writers.clone()).collect();
        let is_inside = |user: &&Statement| {
            user.depth() >= depth && user.order[..depth] == users[0].order[..depth]
        };
        let is_local = users.iter().all(is_inside);
        require(is_local, Fault::Malformed("a private array is used outside its loops"))?;
        let name = || self.place.name(array);
        let is_fresh = |&(reader, cell): &(_, _)| self.is_fresh(reader, cell, &writers, depth);
        require(reads.iter().all(is_fresh), Fault::Carried(name()))?;
        let is_restored = |writer: &&Statement| self.is_restored(writer, &moves);
        require(writers.iter().all(is_restored), Fault::Unrestored(name()))
    }

    /// Whether each instance of `reader` follows a sure write of `cell` in its own iteration of the
    /// `depth` outer loops.
    fn is_fresh(
        &self,
        reader: &Statement,
        cell: &Access,
        writers: &[&Statement],
        depth: usize,
    ) -> bool {
        let same_iteration = |var| match var {
            Var::Other(outer) if outer < depth => Some(Index::iter(outer)),
            _ => None,
        };
        let sure = writers.iter().filter(|writer| writer.when.is_none());
        let earlier: Vec<Cond> = sure
            .map(|writer| {
                let is_earlier = Cond::precedes(&writer.time(Var::Other), &reader.time(Var::Iter));
                writes(writer, cell).and(is_earlier).substitute(&same_iteration)
            })
            .collect();
        self.place.is_reached(&reader.domain, &earlier, &is_first_of_pair)
    }

    /// Whether each cell that `writer` writes is moved back, and never before it is written.
    fn is_restored(&self, writer: &Statement, moves: &[&Statement]) -> bool {
        let meetings: Vec<Cond> = moves.iter().map(|one| writes(one, &writer.target)).collect();
        let comes_later = |(one, meeting): (&&Statement, &Cond)| {
            let is_later = Cond::precedes(&writer.time(Var::Iter), &one.time(Var::Other));
            self.place.is_empty(&[&writer.domain, meeting, &is_later.negated()])
        };
        moves.iter().zip(&meetings).all(comes_later)
            && self.place.is_reached(&writer.domain, &meetings, &is_first_of_pair)
    }
}

/// The instances of a statement, as the second of a pair, that write `cell`.
fn writes(statement: &Statement, cell: &Access) -> Cond {
    let target = statement.target.substitute(&Var::to_other);
    statement.domain.substitute(&Var::to_other).and(target.meets(cell))
}

fn is_first_of_pair(var: Var) -> bool {
    !matches!(var, Var::Other(_))
}
