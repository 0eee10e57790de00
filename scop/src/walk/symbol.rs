//! What the walk knows of a value.

use super::*;

/// Larger views come from hashing or bit tricks, not from subscripts. Each minimum, maximum or
/// selection can double the work of a question about the view.
const MAX_SIZE: usize = 512;
const MAX_CASES: usize = 8;
const MAX_DEBT: usize = 4 * MAX_SIZE;

#[derive(Clone)]
pub struct Symbol {
    /// Replays the source's operations exactly.
    pub term: TermId,
    view: Option<Guess<View>>,
}

#[derive(Clone, PartialEq, Debug)]
pub enum View {
    /// Equal to the polynomial modulo its width; if exact, equal as a signed number.
    Int {
        index: Index,
        exact: bool,
    },
    Pointer(Root, Index),
    /// A pointer that depends on data, and the range of its byte offset if that is known.
    Indirect(ExprId, Option<(Index, Index)>),
    /// One of two pointers, as a condition on data picks.
    Either(TermId, Box<[View; 2]>),
    Bool(Cond),
    /// An invariant floating-point number.
    Float(ExprId),
}

impl Symbol {
    /// A value whose view has grown too large loses it, and stays a plain operation.
    pub fn new(term: TermId, view: Option<Guess<View>>) -> Symbol {
        Symbol { term, view: view.filter(is_small) }
    }

    pub fn plain(term: TermId) -> Symbol {
        Symbol { term, view: None }
    }

    pub fn view(&self) -> Option<&Guess<View>> {
        self.view.as_ref()
    }

    /// See [`Guess::take`].
    pub fn take(&self, owed: &mut Owed) -> Option<&View> {
        Some(self.view()?.take(owed))
    }

    /// See [`Guess::hint`].
    pub fn hint(&self) -> Option<&View> {
        self.view().map(Guess::hint)
    }

    /// The same value under a better view, if there is one.
    pub fn seen_as(self, view: Option<Guess<View>>) -> Symbol {
        Symbol { term: self.term, view: view.filter(is_small).or(self.view) }
    }

    /// An address so many bytes further on, for an access that the IR does not spell out.
    pub fn advanced(&self, bytes: &Index) -> Symbol {
        let known = self.view().filter(|view| matches!(view.hint(), View::Pointer(..)));
        Symbol::new(self.term, known.map(|view| view.map(|view| view.advanced(bytes))))
    }

    /// The work of copying it.
    pub fn size(&self) -> usize {
        self.view().map_or(0, |view| view.hint().size() + view.debt())
    }
}

fn is_small(view: &Guess<View>) -> bool {
    view.hint().size() <= MAX_SIZE && view.debt() <= MAX_DEBT && view.hint().cases() <= MAX_CASES
}

impl View {
    /// A pointer so many bytes further on.
    pub fn advanced(&self, bytes: &Index) -> View {
        match self {
            View::Pointer(root, offset) => View::Pointer(root.clone(), offset + bytes),
            View::Either(condition, sides) => {
                View::Either(*condition, Box::new(sides.each_ref().map(|s| s.advanced(bytes))))
            }
            _ => unreachable!("only pointers to known places advance"),
        }
    }

    pub fn map(&self, f: &dyn Fn(&Index) -> Index) -> View {
        match self {
            View::Int { index, exact } => View::Int { index: f(index), exact: *exact },
            View::Pointer(Root::Row(table, row), offset) => {
                View::Pointer(Root::Row(*table, f(row)), f(offset))
            }
            View::Pointer(root, offset) => View::Pointer(root.clone(), f(offset)),
            View::Indirect(base, range) => {
                View::Indirect(*base, range.as_ref().map(|(a, b)| (f(a), f(b))))
            }
            View::Either(condition, sides) => {
                View::Either(*condition, Box::new([sides[0].map(f), sides[1].map(f)]))
            }
            View::Bool(condition) => View::Bool(condition.map(f)),
            View::Float(_) => self.clone(),
        }
    }

    fn size(&self) -> usize {
        1 + self.sum(Index::size, Cond::size)
    }

    fn cases(&self) -> usize {
        self.sum(Index::cases, Cond::cases)
    }

    /// Adds up a measure of each polynomial and condition within.
    fn sum(&self, of_index: fn(&Index) -> usize, of_cond: fn(&Cond) -> usize) -> usize {
        match self {
            View::Pointer(Root::Row(_, row), offset) => of_index(row) + of_index(offset),
            View::Int { index, .. } | View::Pointer(_, index) => of_index(index),
            View::Indirect(_, Some((first, last))) => of_index(first).max(of_index(last)),
            View::Either(_, sides) => sides.iter().map(|side| side.sum(of_index, of_cond)).sum(),
            View::Bool(condition) => of_cond(condition),
            View::Indirect(_, None) | View::Float(_) => 0,
        }
    }
}
