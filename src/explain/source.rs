//! Source files, and the lines that a nest takes up in them.

use std::collections::HashMap;
use std::ops::RangeInclusive;
use std::path::Path;

use crate::files;

#[derive(Default)]
pub struct Sources(HashMap<String, Vec<String>>);

impl Sources {
    /// Empty if the file is not at hand, as is usual for LLVM IR and the standard library.
    pub fn lines(&mut self, file: &str) -> &[String] {
        // A terminal would obey a control character.
        let shown = |line: &str| line.replace(|c: char| c.is_control() && c != '\t', " ");
        self.0.entry(file.into()).or_insert_with(|| {
            files::read(Path::new(file)).unwrap_or_default().lines().map(shown).collect()
        })
    }
}

/// The line numbers of the loop that starts at `first`, told by indentation. The loops right after
/// it count too, as long as each holds a line of `statements`.
pub fn extent(lines: &[String], first: usize, statements: &[usize]) -> RangeInclusive<usize> {
    let mut last = block_end(lines, first);
    while let Some(next) = (last + 1..=lines.len()).find(|&n| is_code(&lines[n - 1])) {
        let end = block_end(lines, next);
        let is_sibling = indentation(&lines[next - 1]) == indentation(&lines[first - 1]);
        if !is_sibling || !statements.iter().any(|line| (next..=end).contains(line)) {
            break;
        }
        last = end;
    }
    first..=last
}

fn block_end(lines: &[String], first: usize) -> usize {
    let (depth, mut last) = (indentation(&lines[first - 1]), first);
    for (number, line) in (1..).zip(lines).skip(first).filter(|(_, line)| is_code(line)) {
        let text = line.trim_start().to_lowercase().replace(' ', "");
        if indentation(line) > depth || indentation(line) == depth && text.starts_with('{') {
            last = number;
            continue;
        }
        let closes = text.starts_with('}') || text.starts_with("enddo");
        return if indentation(line) == depth && closes { number } else { last };
    }
    last
}

/// Directives and comments are often not indented like the code around them.
fn is_code(line: &str) -> bool {
    let text = line.trim_start();
    !text.is_empty() && !text.starts_with(['#', '!']) && !text.starts_with("//")
}

fn indentation(line: &str) -> usize {
    let blanks = line.chars().take_while(|c| c.is_whitespace());
    blanks.fold(0, |column, c| if c == '\t' { column / 8 * 8 + 8 } else { column + 1 })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn last_line(text: &str, statements: &[usize]) -> usize {
        *extent(&Vec::from_iter(text.lines().map(String::from)), 1, statements).end()
    }

    #[test]
    fn a_nest_ends_where_its_indentation_does() {
        assert_eq!(last_line(" for\n  for\n   s;\n}", &[3]), 3);
        assert_eq!(last_line("for\n{\n#if A\n\ts;\n\n}\nnext;", &[4]), 6);
        assert_eq!(last_line("DO i\n  s\nEND DO\nx = 1", &[2]), 3);
        assert_eq!(last_line("for\n  s;\n\nfor\n  t;\nfor\n  u;", &[2, 5]), 5);
    }
}
