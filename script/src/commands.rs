//! The commands that transform loops, and their syntax.

use crate::words::{Line, Word};
use crate::{Error, Position};
use polynest_model::StatementId;

#[derive(Clone, Debug)]
pub struct Command {
    pub at: Position,
    pub action: Action,
    /// The loops that a statement must be in for the command to concern it.
    pub loops: Vec<Word>,
    /// The statements after `in`. If there are none, it may concern any.
    pub statements: Vec<(StatementId, Position)>,
}

#[derive(Clone, Debug)]
pub enum Action {
    Interchange,
    Order,
    /// A size for each loop.
    Tile(Vec<i64>),
    Skew(i64),
    Reverse,
    Shift(i64),
    Fuse,
    Distribute,
    Jam(i64),
    Vectorize(i64),
    Pack(Word),
    Parallel,
    Isl(Word),
}

const KEYWORDS: &str = "one of nest, file, model, set, interchange, order, tile, skew, reverse, \
                        shift, fuse, distribute, unroll-and-jam, vectorize, pack, parallel, isl";

/// Keeps every product of a few factors and sizes far from overflow.
const MAX_FACTOR: i64 = 1000;

impl Command {
    /// Reads the rest of a line that starts with `keyword`.
    pub fn parse(keyword: &Word, line: &mut Line) -> Result<Command, Error> {
        let mut loops: Vec<Word> = Vec::new();
        let mut next_loop = |line: &mut Line| {
            let word = line.word("a loop's name")?;
            if loops.iter().any(|other| other.text == word.text) {
                return Err(word.unexpected("another loop"));
            }
            loops.push(word);
            Ok(())
        };
        let optional = |line: &mut Line, what, range| match line.is_at_clause() {
            true => Ok(1),
            false => line.number(what, range),
        };
        let action = match &keyword.text[..] {
            "interchange" => {
                next_loop(line).and_then(|()| next_loop(line)).map(|()| Action::Interchange)?
            }
            "order" => loop {
                next_loop(line)?;
                if line.is_at_clause() {
                    break Action::Order;
                }
            },
            "tile" => {
                let mut sizes = Vec::new();
                while sizes.is_empty() || !line.is_at_clause() {
                    next_loop(line)?;
                    sizes.push(line.number("a tile size", 1..=1 << 20)?);
                }
                Action::Tile(sizes)
            }
            "skew" => {
                next_loop(line)?;
                next_loop(line)?;
                Action::Skew(optional(line, "a factor", -MAX_FACTOR..=MAX_FACTOR)?)
            }
            "reverse" => next_loop(line).map(|()| Action::Reverse)?,
            "shift" => {
                next_loop(line)?;
                Action::Shift(line.number("a distance", -MAX_FACTOR..=MAX_FACTOR)?)
            }
            "fuse" => next_loop(line).map(|()| Action::Fuse)?,
            "distribute" => next_loop(line).map(|()| Action::Distribute)?,
            "unroll-and-jam" => {
                next_loop(line)?;
                Action::Jam(line.number("a number of iterations", 2..=32)?)
            }
            "vectorize" => {
                next_loop(line)?;
                Action::Vectorize(optional(line, "a number of vectors", 1..=16)?)
            }
            "pack" => {
                let array = line.word("an array's name")?;
                next_loop(line).map(|()| Action::Pack(array))?
            }
            "parallel" => next_loop(line).map(|()| Action::Parallel)?,
            _ => return Err(keyword.unexpected(KEYWORDS)),
        };
        Ok(Command { at: keyword.at, action, loops, statements: statements(line)? })
    }
}

/// The clause `in S0 S2`, if there is one.
fn statements(line: &mut Line) -> Result<Vec<(StatementId, Position)>, Error> {
    let mut statements = Vec::new();
    if line.is_done() || !line.is_at_clause() {
        return Ok(statements);
    }
    line.word("in")?;
    while statements.is_empty() || !line.is_done() {
        const WHAT: &str = "a statement such as S0";
        let word = line.word(WHAT)?;
        statements.push((statement_id(&word.text).ok_or_else(|| word.unexpected(WHAT))?, word.at));
    }
    Ok(statements)
}

pub fn statement_id(name: &str) -> Option<StatementId> {
    name.strip_prefix('S')?.parse().ok()
}
