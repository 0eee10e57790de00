//! Reads a schedule file line by line and word by word.

use crate::{Error, Position};
use std::ops::RangeInclusive;

#[derive(Clone, Debug)]
pub struct Word {
    pub text: String,
    pub at: Position,
}

/// The unread part of a line.
pub struct Line<'t> {
    rest: &'t str,
    at: Position,
}

/// The lines that hold more than blanks and a comment.
pub fn lines(text: &str) -> impl Iterator<Item = Line<'_>> {
    let lines = (1..).zip(text.lines().flat_map(|line| line.split('\r')));
    let lines = lines.map(|(line, rest)| {
        let mut line = Line { rest, at: Position { line, column: 1 } };
        line.advance(0);
        line
    });
    lines.filter(|line| !line.is_done())
}

impl<'t> Line<'t> {
    /// Takes some bytes, and skips the blanks and the comment after them.
    fn advance(&mut self, bytes: usize) -> &'t str {
        let (taken, rest) = self.rest.split_at(bytes);
        let rest = rest.trim_start();
        self.at.column += self.rest[..self.rest.len() - rest.len()].chars().count();
        self.rest = if rest.starts_with('#') { "" } else { rest };
        taken
    }

    pub fn is_done(&self) -> bool {
        self.rest.is_empty()
    }

    /// Whether the words that a command needs have ended.
    pub fn is_at_clause(&self) -> bool {
        matches!(self.rest.split_whitespace().next(), None | Some("in"))
    }

    /// The next word, which may be in double quotes. `what` says what it should be.
    pub fn word(&mut self, what: &str) -> Result<Word, Error> {
        let at = self.at;
        let text = match self.rest.strip_prefix('"') {
            _ if self.is_done() => return Err(at.error(format!("expected {what}"))),
            Some(rest) => {
                let length = rest.find('"').ok_or_else(|| at.error("the quote is not closed"))?;
                &self.advance(length + 2)[1..=length]
            }
            None => {
                let end = self.rest.find(|c: char| c.is_whitespace() || c == '#');
                self.advance(end.unwrap_or(self.rest.len()))
            }
        };
        Ok(Word { text: text.into(), at })
    }

    pub fn number(&mut self, what: &str, range: RangeInclusive<i64>) -> Result<i64, Error> {
        let what = format!("{what} from {} to {}", range.start(), range.end());
        let word = self.word(&what)?;
        word.text.parse().ok().filter(|n| range.contains(n)).ok_or_else(|| word.unexpected(&what))
    }

    /// All that is left before the comment.
    pub fn remainder(&mut self) -> Word {
        let at = self.at;
        Word { text: self.advance(self.rest.find('#').unwrap_or(self.rest.len())).into(), at }
    }

    pub fn finish(&mut self) -> Result<(), Error> {
        if self.is_done() { Ok(()) } else { Err(self.word("")?.unexpected("the end of the line")) }
    }
}

impl Word {
    pub fn unexpected(&self, what: &str) -> Error {
        let shown: String = self.text.chars().take(40).flat_map(char::escape_debug).collect();
        self.at.error(format!("expected {what}, found '{shown}'"))
    }
}
