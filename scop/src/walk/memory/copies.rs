//! `memset`, `memcpy` and `memmove`, as loops again.

use super::*;

const WHOLE_ELEMENTS: &str = "whole elements are filled or copied";

#[derive(Clone, Copy)]
pub enum Content<'s> {
    CopyOf(&'s Symbol),
    Byte(&'s Symbol),
}

impl<'m> Walker<'_, '_, 'm> {
    /// A copy from a pointer, or a fill with a byte, as a loop over elements.
    pub fn block_write(
        &mut self,
        at: Value<'m>,
        to: &Symbol,
        from: Content,
        length: &Symbol,
    ) -> Walk<'m, ()> {
        let (Content::CopyOf(source) | Content::Byte(source)) = from;
        let bits = self.trace.terms[length.term].ty.bits();
        let bytes = Guess::derive(|owed| self.signed(length.take(owed)?, bits, owed));
        let bytes = self.rely_claiming(&bytes.ok_or(Reason::BlockSize.at(at))?, WHOLE_ELEMENTS);
        let widest = gcd(gcd(bytes.content(), bytes.constant()), 8);
        let known = [to, source].into_iter().find_map(|pointer| match pointer.hint() {
            Some(View::Pointer(root, _)) => self.facts.element(&all_rows(root)),
            _ => None,
        });
        let ty = known.unwrap_or(Scalar::Int(8 * widest as u32));
        if let Content::CopyOf(_) = from
            && let (Some(to), Some(from)) = (self.rely_on(to), self.rely_on(source))
        {
            self.demand(copies_forward(&to, &from, &bytes), "copies do not run over their source");
        }
        let bytes = self.invariants.linearize(&bytes);
        let count = bytes.div_floor(ty.bytes());
        if !count.is_affine() {
            return Err(Reason::BlockSize.at(at).into());
        }
        self.demand(Cond::equal(&count * ty.bytes(), &bytes), WHOLE_ELEMENTS);
        // Starting the counter at the destination's column keeps subscripts simple.
        let first = match to.hint() {
            Some(View::Pointer(_, offset)) => {
                let outer = (0..self.frames.len())
                    .filter(|&d| offset.slope(Var::Iter(d)) == Some(ty.bytes().into()));
                outer.map(Index::iter).sum()
            }
            _ => Index::default(),
        };
        let (outer, mark) = (self.place.scope, self.trace.ledger.mark());
        let step = (self.implicit_loop(first.clone(), count) - first) * ty.bytes();
        let value = match from {
            Content::CopyOf(_) => self.load(&source.advanced(&step), ty, at)?,
            Content::Byte(_) => match self.rely_on(source) {
                Some(View::Int { index, .. }) if index.as_constant().is_some() => {
                    self.constant(u64::from_ne_bytes([index.constant() as u8; 8]), ty)
                }
                _ => return Err(Reason::BlockSize.at(at).into()),
            },
        };
        self.store(&to.advanced(&step), value, at)?;
        // A type that was made up must not pass for the array's own.
        if known.is_some() {
            self.learn_elements(mark);
        }
        self.place.scope = outer;
        Ok(())
    }

    /// Enters a loop that the IR does not spell out, and returns its counter.
    pub fn implicit_loop(&mut self, first: Index, count: Index) -> Index {
        let (entry, last) = (self.tick(), &first + count - 1);
        let counter = Index::iter(self.trace.depth(entry));
        let bounds = Cond::within(&counter, &first, &last);
        let within = Some(self.add_loop(crate::trace::Loop { entry, first, last, bounds }));
        self.trace.scopes.push(Scope { within, affine: Cond::TRUE, data: self.trace.data(entry) });
        self.place.scope = self.trace.scopes.len() - 1;
        counter
    }
}

/// When copying upwards reads each byte before it is overwritten. The guard keeps different
/// arrays, and the rows of one, apart.
fn copies_forward(to: &View, from: &View, bytes: &Index) -> Cond {
    let (View::Pointer(root, to), View::Pointer(other, from)) = (to, from) else {
        return Cond::FALSE;
    };
    let apart = match (root, other) {
        (Root::Row(table, a), Root::Row(same, b)) if table == same => Cond::equal(a, b).negated(),
        _ => (root != other).into(),
    };
    apart.or(Cond::le(to, from)).or(Cond::le(from + bytes, to))
}
