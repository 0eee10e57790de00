//! `memset`, `memcpy` and `memmove`, as loops again.

use super::memory::table_of;
use super::*;

#[derive(Clone, Copy)]
pub(super) enum Content<'s> {
    CopyOf(&'s Symbol),
    Byte(&'s Symbol),
}

impl<'m> Walker<'_, '_, 'm> {
    /// A copy from a pointer, or a fill with a byte, as a loop over elements.
    pub(super) fn block_write(
        &mut self,
        at: Value<'m>,
        to: &Symbol,
        from: Content,
        length: &Symbol,
    ) -> Walk<'m, ()> {
        let (Content::CopyOf(source) | Content::Byte(source)) = from;
        let mut owed = length.owed.clone();
        let bits = self.trace.terms[length.term].ty.bits();
        let bytes = length.view.as_ref().and_then(|view| numbers::signed(view, bits, &mut owed));
        let bytes = bytes.ok_or(Reason::BlockSize.at(at))?;
        let widest = gcd(gcd(bytes.content(), bytes.constant()), 8);
        let known = [to, source].into_iter().find_map(|pointer| match &pointer.view {
            Some(View::Pointer(root, _)) => self.facts.elements.get(&table_of(root)).copied(),
            _ => None,
        });
        let ty = known.unwrap_or(Scalar::Int(8 * widest as u32));
        if let (Content::CopyOf(_), Some(to), Some(from)) = (from, &to.view, &source.view) {
            self.demand(copies_forward(to, from, &bytes), "copies do not run over their source");
        }
        let bytes = self.invariants.linearize(&bytes);
        let count = bytes.div_floor(ty.bytes());
        if !count.is_affine() {
            return Err(Reason::BlockSize.at(at).into());
        }
        self.demand(
            owed.and(Cond::equal(&count * ty.bytes(), &bytes)),
            "whole elements are filled or copied",
        );
        // Starting the counter at the destination's column keeps subscripts simple.
        let first = match &to.view {
            Some(View::Pointer(_, offset)) => {
                let outer = (0..self.frames.len())
                    .filter(|&d| offset.slope(Var::Iter(d)) == Some(ty.bytes().into()));
                outer.map(Index::iter).sum()
            }
            _ => Index::default(),
        };
        let outer = self.place.scope;
        let step = (self.implicit_loop(first.clone(), count) - first) * ty.bytes();
        let advance = |pointer: &Symbol| match &pointer.view {
            Some(View::Pointer(root, offset)) => Symbol {
                view: Some(View::Pointer(root.clone(), offset + &step)),
                ..pointer.clone()
            },
            _ => Symbol::plain(pointer.term),
        };
        // The guessed type must not pass for the array's own.
        let elements = self.facts.elements.clone();
        let value = match (from, &source.view) {
            (Content::CopyOf(_), _) => self.load(&advance(source), ty, at)?,
            (_, Some(View::Int { index, .. })) if index.as_constant().is_some() => {
                self.constant(u64::from_ne_bytes([index.constant() as u8; 8]), ty)
            }
            _ => return Err(Reason::BlockSize.at(at).into()),
        };
        self.store(&advance(to), value, at)?;
        if known.is_none() {
            self.facts.elements = elements;
        }
        self.place.scope = outer;
        Ok(())
    }

    /// Enters a loop that the IR does not spell out, and returns its counter.
    pub(super) fn implicit_loop(&mut self, first: Index, count: Index) -> Index {
        let (entry, last) = (self.tick(), &first + count - 1);
        let counter = Index::iter(self.trace.depth(entry));
        self.trace.loops.push(crate::trace::Loop {
            entry,
            bounds: Cond::within(&counter, &first, &last),
            first,
            last,
        });
        let within = Some(self.trace.loops.len() - 1);
        self.trace.scopes.push(Scope { within, affine: Cond::TRUE, data: self.trace.data(entry) });
        self.place.scope = self.trace.scopes.len() - 1;
        counter
    }
}

/// When copying upwards reads each byte before it is overwritten. The guard keeps different
/// arrays, and the rows of one, apart.
fn copies_forward(to: &View, from: &View, bytes: &Index) -> Cond {
    let (View::Pointer(root, to), View::Pointer(other, from)) = (to, from) else {
        return Cond::TRUE;
    };
    let apart = match (root, other) {
        (Root::Row(table, a), Root::Row(same, b)) if table == same => Cond::equal(a, b).negated(),
        _ => (root != other).into(),
    };
    apart.or(Cond::le(to, from)).or(Cond::le(from + bytes, to))
}
